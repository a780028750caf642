//! Picks the file that a student meant, under the names that browsers, editors and LMSs give it.

use itertools::Itertools;

use super::files::{Files, MAX_FILE_BYTES, Unreadable, depth};
use crate::language::{Edit, Language, file_types};
use crate::run::sql::tokens::tokens;
use crate::text;
use crate::text::notebook::{Cell, Notebook, is_notebook};

#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    /// The student's work. A notebook's `text` is its code.
    File { path: String, text: String, notebook: Option<Notebook>, edit: Edit },
    /// Blank, or still as it was handed out, comments aside.
    Starter { path: String },
    /// Nothing has a name like it.
    Absent,
    /// The likeliest file cannot be read.
    Unreadable { path: String, why: Unreadable },
    /// Several files could be it.
    Unclear { why: String },
}

/// How closely a file's name matches the wanted one, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Exact,
    OtherCase,
    Copy,
    Notebook,
    NotebookCopy,
}

/// The largest file of answers, query or script, in bytes.
const MAX_TEXT_BYTES: u64 = 16 << 20;
/// The most rival files that a message names.
const MAX_NAMED: usize = 4;
/// Types of file that hold no code, so that `data.csv` is not taken for a misnamed `data.py`.
const NOT_CODE: [&str; 22] = [
    "csv", "tsv", "json", "jsonl", "xls", "xlsx", "parquet", "npy", "npz", "pkl", "db", "sqlite", "dat",
    "gz", "log", "pyc", "zip", "xml", "rds", "rda", "rdata", "rproj",
];
/// Words with which people name a later version of a file.
const LATER_WORDS: [&str; 8] =
    ["final", "new", "fixed", "revised", "updated", "corrected", "latest", "resubmission"];
/// Tools' TOML files, which must not be taken for misnamed answers.
const SETTINGS: [&str; 4] = ["pyproject.toml", "ruff.toml", "uv.toml", "pixi.toml"];

/// A file that a pack asks for.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub name: &'a str,
    /// The file as it was handed out.
    pub starter: &'a str,
    /// A lab's language; `None` for answers and queries.
    pub language: Option<&'a dyn Language>,
    /// The starter's cells, if the lab is a notebook. `starter` is then their code.
    pub cells: Option<&'a Notebook>,
}

impl<'a> Wanted<'a> {
    pub fn named(name: &'a str) -> Self {
        Self { name, starter: "", language: None, cells: None }
    }

    fn edit(&self, files: &Files, text: &str, notebook: Option<&Notebook>) -> Edit {
        if self.cells.zip(notebook).is_some_and(|(starter, own)| !prose(own).eq(prose(starter))) {
            return Edit::Work;
        }
        if let Some(language) = self.language {
            let is_beside = |name: &str| {
                name != self.name
                    && files
                        .list()
                        .map(|(path, _)| file_name(path))
                        .any(|own| own == name || original_name(own).is_some_and(|own| own == name))
            };
            return language.edit(self.starter, text, &is_beside);
        }
        let words = |text| -> Vec<&str> {
            match self.name.ends_with(".sql") {
                true => tokens(text).into_iter().map(|token| &text[token]).collect(),
                false => str::split_whitespace(text).collect(),
            }
        };
        let own = words(text);
        if own.is_empty() || own == words(self.starter) { Edit::None } else { Edit::Work }
    }

    /// Whether two copies hold different work. Prose counts only in a lab that is a notebook.
    fn differ(
        &self,
        (a, a_cells): (&str, &Option<Notebook>),
        (b, b_cells): (&str, &Option<Notebook>),
    ) -> bool {
        let cells = a_cells.as_ref().zip(b_cells.as_ref()).filter(|_| self.cells.is_some());
        a.trim_end() != b.trim_end() || cells.is_some_and(|(a, b)| !prose(a).eq(prose(b)))
    }
}

fn prose(notebook: &Notebook) -> impl Iterator<Item = &str> {
    notebook.cells.iter().filter(|cell| !cell.is_code).flat_map(|cell| cell.source.split_whitespace())
}

/// The one notebook that was made from the lab's starter and has work in it, whatever it is called now.
fn renamed(files: &Files, wanted: Wanted<'_>) -> Option<Found> {
    let starter = wanted.cells?;
    let is_kept =
        |given: &Cell, own: &Notebook| own.cells.iter().any(|cell| cell.source.trim() == given.source.trim());
    let others = visible(files).filter(|path| is_notebook(path) && !could_be(path, wanted.name));
    let made = others.filter_map(|path| {
        let (text, notebook) = read(files, path, wanted.name).ok()?;
        let given = || starter.cells.iter().filter(|cell| !cell.source.trim().is_empty());
        let kept = given().filter(|cell| notebook.as_ref().is_some_and(|own| is_kept(cell, own))).count();
        let edit = wanted.edit(files, &text, notebook.as_ref());
        (3 * kept > given().count() && edit == Edit::Work).then(|| Found::File {
            path: path.to_owned(),
            text,
            notebook,
            edit,
        })
    });
    made.exactly_one().ok()
}

/// Finds the file. Among those with work in them the closest name wins, and then the shallowest.
pub fn find(files: &Files, wanted: Wanted<'_>) -> Found {
    let rank = |(path, _)| Some(((likeness(path, wanted.name)?, depth(path)), path));
    let mut candidates: Vec<_> = files.list().filter_map(rank).collect();
    candidates.sort_unstable();
    let (mut untouched, mut slight) = (None, None);
    for rivals in candidates.chunk_by(|a, b| a.0 == b.0) {
        let mut edited: Option<Found> = None;
        for &(_, path) in rivals {
            let (text, notebook) = match read(files, path, wanted.name) {
                Ok(contents) => contents,
                Err(why) => return Found::Unreadable { path: path.to_owned(), why },
            };
            let edit = wanted.edit(files, &text, notebook.as_ref());
            let differs = matches!(&edited, Some(Found::File { text: first, notebook: cells, .. }) if wanted.differ((first, cells), (&text, &notebook)));
            let found = Found::File { path: path.to_owned(), text, notebook, edit };
            match edit {
                Edit::None => _ = untouched.get_or_insert(Found::Starter { path: path.to_owned() }),
                Edit::Slight => _ = slight.get_or_insert(found),
                Edit::Work if differs => {
                    return unclear(wanted.name, rivals.iter().map(|rival| rival.1).collect());
                }
                Edit::Work => _ = edited.get_or_insert(found),
            }
        }
        if let Some(found) = edited {
            return found;
        }
    }
    renamed(files, wanted).or(slight).or(untouched).unwrap_or(Found::Absent)
}

/// A file that looks like a later version of the one found and holds other work, such as `data (1).py`.
pub fn later_copy(files: &Files, wanted: Wanted<'_>, found: &Found) -> Option<String> {
    let Found::File { path: graded, text: own, notebook: cells, .. } = found else { return None };
    let is_copy = |path: &&str| {
        let is_numbered = depth(path) <= depth(graded)
            && could_be(path, wanted.name)
            && original_name(file_name(path)).is_some();
        *path != graded
            && (is_numbered
                || (is_named_as_later(path, wanted.name) && !is_named_as_later(graded, wanted.name)))
    };
    let has_other_work = |path: &&str| {
        read(files, path, wanted.name).is_ok_and(|(text, notebook)| {
            let same_prose = !wanted.differ(("", cells), ("", &notebook));
            !(same_prose && text.split_whitespace().eq(own.split_whitespace()))
                && wanted.edit(files, &text, notebook.as_ref()) == Edit::Work
        })
    };
    files.list().map(|(path, _)| path).filter(is_copy).find(has_other_work).map(str::to_owned)
}

/// `answers_v2.toml`, `answers final.toml` or `new/answers.toml`.
fn is_named_as_later(path: &str, wanted: &str) -> bool {
    let (path, wanted) = (path.to_lowercase(), wanted.to_lowercase());
    let (name, folder) = (file_name(&path), path.rsplit('/').nth(1).unwrap_or_default());
    let ((stem, kind), (wanted_stem, wanted_kind)) = (stem_and_type(name), stem_and_type(&wanted));
    let is_later = |word: &str| {
        let word = word.trim_matches(['_', '-', ' ', '.']);
        let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
        LATER_WORDS.contains(&letters) || (letters != word && ["", "v"].contains(&letters))
    };
    kind == wanted_kind
        && stem
            .strip_prefix(wanted_stem)
            .is_some_and(|ending| is_later(if ending.is_empty() { folder } else { ending }))
}

fn unclear(wanted: &str, mut names: Vec<&str>) -> Found {
    if names.len() > MAX_NAMED {
        names.splice(MAX_NAMED.., ["…"]);
    }
    let names = names.join(", ");
    Found::Unclear {
        why: format!("several different files could be {wanted} ({names}); keep one, named {wanted}"),
    }
}

/// Files that may be `wanted` under a wrong name, since they share its type or stem. Leaves out `claimed`,
/// empty and hidden files, and those that [`find`] already considers.
pub fn strays(files: &Files, wanted: &str, claimed: &[&str]) -> Vec<String> {
    let wanted_name = wanted.to_lowercase();
    let (wanted_stem, wanted_type) = stem_and_type(&wanted_name);
    let could_be_work = |path: &str| {
        let name = file_name(path).to_lowercase();
        let (_, kind) = stem_and_type(without_txt(&name));
        let first_stem = name.split('.').next().unwrap_or_default();
        (kind == wanted_type && !SETTINGS.contains(&&*name))
            || (is_copy_of(first_stem, wanted_stem) && !NOT_CODE.contains(&kind))
            || file_types::are_akin(kind, wanted_type)
    };
    visible(files)
        .filter(|path| !claimed.contains(path) && could_be_work(path) && !could_be(path, wanted))
        .map(str::to_owned)
        .collect()
}

/// The files that are not empty, hidden or a tool's timestamp.
pub fn visible(files: &Files) -> impl Iterator<Item = &str> {
    let is_hidden = |path: &str| path.split('/').any(|name| name.starts_with('.'));
    files
        .list()
        .filter(move |&(path, size)| size > 0 && !is_hidden(path) && !files.is_timestamp(path))
        .map(|(path, _)| path)
}

/// Whether [`find`] would consider this file.
pub fn could_be(path: &str, wanted: &str) -> bool {
    likeness(path, wanted).is_some()
}

/// Whether a file could be taken for the one named `chosen`, or for a later version of it.
pub fn is_rival(path: &str, chosen: &str) -> bool {
    let (stem, kind) = (stem_and_type(chosen).0, text::extension(chosen));
    could_be(path, chosen)
        || is_named_as_later(path, chosen)
        || file_types::scripts_of(&kind).any(|script| could_be(path, &format!("{stem}.{script}")))
}

/// `helpers.py`, for `helpers-1.py` or `helpers (1).py`.
pub fn original_name(copy: &str) -> Option<String> {
    let (stem, kind) = copy.rsplit_once('.')?;
    let mut starts = stem.match_indices([' ', '-', '(']).map(|(at, _)| &stem[..at]);
    let original =
        starts.find(|start| !start.is_empty() && is_copy_of(&stem[start.len()..].to_lowercase(), ""))?;
    Some(format!("{original}.{kind}"))
}

/// The text of a file that could be `wanted`, and the notebook if it is one.
pub fn read(files: &Files, path: &str, wanted: &str) -> Result<(String, Option<Notebook>), Unreadable> {
    let is_notebook = is_notebook(wanted) || likeness(path, wanted) >= Some(Likeness::Notebook);
    let limit = if is_notebook || wanted == super::outputs::FILE { MAX_FILE_BYTES } else { MAX_TEXT_BYTES };
    let text = text::decode(&files.read_up_to(path, limit)?);
    if !is_notebook {
        return Ok((text, None));
    }
    let lower = path.to_lowercase();
    let name = Some(without_txt(&lower)).filter(|name| text::notebook::is_notebook(name)).unwrap_or(wanted);
    let notebook = Notebook::read_as(name, &text)
        .map_err(|error| Unreadable::Damaged(format!("not a notebook: {error}")))?;
    Ok((notebook.code(), Some(notebook)))
}

fn likeness(path: &str, wanted: &str) -> Option<Likeness> {
    let name = file_name(path);
    if name == wanted {
        return Some(Likeness::Exact);
    }
    let (name, wanted) = (name.to_lowercase(), wanted.to_lowercase());
    if name == wanted {
        return Some(Likeness::OtherCase);
    }
    let (wanted_stem, wanted_type) = stem_and_type(&wanted);
    // Windows hides extensions, so people save `data.py.py`; Canvas numbers a copy as `data.py-1.txt`.
    let (outer_stem, outer_type) = stem_and_type(&name);
    if (outer_type == "txt" || outer_type == wanted_type) && is_copy_of(outer_stem, &wanted) {
        return Some(Likeness::Copy);
    }
    match stem_and_type(without_txt(&name)) {
        (stem, _) if !is_copy_of(stem, wanted_stem) => None,
        (_, kind) if kind == wanted_type => Some(Likeness::Copy),
        (stem, kind) if file_types::stands_in(kind, wanted_type) => {
            Some(if stem == wanted_stem { Likeness::Notebook } else { Likeness::NotebookCopy })
        }
        _ => None,
    }
}

/// Whether `stem` is `original`, alone or with endings such as ` (1)`, `-2`, ` - copy` or a UUID.
fn is_copy_of(stem: &str, original: &str) -> bool {
    let Some(ending) = stem.strip_prefix(original) else { return false };
    let is_uuid = ending.len() == 37 && ending.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
    let separators = [' ', '-', '(', ')'];
    let is_counter = |word: &str| word == "copy" || word.chars().all(|c| c.is_ascii_digit());
    ending.is_empty()
        || is_uuid
        || (ending.starts_with(separators) && ending.split(separators).all(is_counter))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn without_txt(name: &str) -> &str {
    name.strip_suffix(".txt").unwrap_or(name)
}

fn stem_and_type(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or((name, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(contents: &[(&str, &str)]) -> Files {
        Files::from_memory(contents.iter().map(|(path, text)| (path.to_string(), text.as_bytes().to_vec())))
    }

    fn chosen(contents: &[(&str, &str)]) -> String {
        let python = crate::language::of_file("data.py", String::new).unwrap();
        match find(
            &files(contents),
            Wanted { starter: "def f():\n    ...\n", language: Some(&*python), ..Wanted::named("data.py") },
        ) {
            Found::File { path, .. } => path,
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn finds_a_file_under_its_usual_disguises() {
        let names = "hw/lab/data.py|Data.PY|data (1).py|data-1.py|data (1)-2.py|data - Copy.py|data.py.txt\
                     |data.py-1.txt|data.py.py|data-0b9d3c52-7a41-4c1e-9f60-2d8e5a7b1c34.py";
        for name in names.split('|') {
            assert_eq!(chosen(&[(name, "x = 1")]), name);
        }
        for name in ["database.py", "data2.py", "data.csv", "data.txt", "__MACOSX/data.py"] {
            assert_eq!(chosen(&[(name, "x = 1")]), "Absent");
        }
    }

    #[test]
    fn prefers_edited_then_exact_then_shallow() {
        assert_eq!(chosen(&[("data.py", "import os\ndef f():\n  ..."), ("data-1.py", "x = 1")]), "data-1.py");
        assert_eq!(
            chosen(&[("data.py", "# Ann\ndef f():\n ... # to do"), ("data-1.py", "x = 1")]),
            "data-1.py"
        );
        assert_eq!(chosen(&[("data.py", "x = 2"), ("data-1.py", "x = 1")]), "data.py");
        assert_eq!(chosen(&[("old/data.py", "x = 2"), ("data.py", "x = 1")]), "data.py");
        assert_eq!(chosen(&[("data.py", " \r\n")]), r#"Starter { path: "data.py" }"#);
    }

    #[test]
    fn a_query_file_of_comments_hides_nothing() {
        let all = files(&[("q.sql", "-- Write here.\n/* Ann */"), ("q (1).sql", "SELECT 1")]);
        let query = Found::File {
            path: "q (1).sql".into(),
            text: "SELECT 1".into(),
            notebook: None,
            edit: Edit::Work,
        };
        assert_eq!(find(&all, Wanted { starter: "-- Write here.", ..Wanted::named("q.sql") }), query);
    }

    #[test]
    fn does_not_guess_between_different_copies() {
        assert_eq!(chosen(&[("data-1.py", "x = 1"), ("data-2.py", "x = 1\n")]), "data-1.py");
        assert!(chosen(&[("data-1.py", "x = 1"), ("data-2.py", "x = 2")]).contains("data-1.py, data-2.py"));
    }

    #[test]
    fn strays_are_unclaimed_files_of_the_same_type() {
        let names =
            ["data-1.py", "helper.py", "lab6_final.py", "lab.ipynb", "data.txt", "data.csv", ".ci/a.py"];
        let all = files(&names.map(|name| (name, "x = 1")));
        assert_eq!(strays(&all, "data.py", &["helper.py"]), ["data.txt", "lab.ipynb", "lab6_final.py"]);
    }
}
