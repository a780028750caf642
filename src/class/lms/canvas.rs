//! Canvas: the names in "Download Submissions", and the gradebook.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use itertools::Itertools;

use super::{Assignment, Grade, Label};
use crate::class::csv_file::{CsvFile, Spreadsheet, plain};
use crate::class::ids::{is_number, whole};
use crate::class::student::{IdKind, Origin};
use crate::submission::find::original_name;

pub const IMPORT: &str = "canvas.csv";
/// The columns that Canvas wants first, in this order.
const IDENTITY: [&str; 9] = [
    "Student",
    "LastName",
    "FirstName",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Root Account",
    "Section",
];
const EXCUSED: &str = "EX";
/// Words after which a number is likelier a group's than a user's.
const GROUP_WORDS: [&str; 10] =
    ["team", "group", "grp", "gruppe", "groupe", "grupo", "groep", "equipe", "project", "pair"];
/// A gap in upload numbers separates two attempts if it is this many times wider than every other gap.
const ATTEMPT_GAP: i64 = 10;

/// Reads names such as `leeana_LATE_5501_880123_answers.toml`. A group's name may end in a number and a
/// file's may start with one, so the rest of the download helps to decide.
#[derive(Default)]
pub struct Names {
    /// The median number of the uploads whose names read one way only.
    usual_upload: Option<i64>,
    /// Names that stand before several different numbers, as `team` does.
    shared: HashSet<String>,
}

impl Names {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let (mut uploads, mut ids) = (Vec::new(), HashMap::<_, HashSet<_>>::new());
        for (first, second) in names.filter_map(readings) {
            uploads.extend(first.time.filter(|_| second.is_none()));
            ids.entry(first.person).or_default().insert(first.id);
        }
        uploads.sort_unstable();
        let shared = ids.into_iter().filter(|(_, ids)| ids.len() > 1).map(|(name, _)| name).collect();
        Self { usual_upload: uploads.get(uploads.len() / 2).copied(), shared }
    }

    pub fn label(&self, name: &str) -> Option<Label> {
        let (first, second) = readings(name)?;
        let is_groups = |second: &Label| {
            let distance = |label: &Label| Some((label.time? as f64 / self.usual_upload? as f64).ln().abs());
            match distance(&first).zip(distance(second)) {
                _ if GROUP_WORDS.iter().any(|word| first.person.ends_with(word))
                    && second.time > first.time =>
                {
                    true
                }
                Some((first, second)) => second < first,
                None if first.id.len() <= 2 => second.time >= Some(100),
                None => {
                    self.shared.contains(&first.person)
                        && second.time > first.time
                        && first.id.len() < second.id.len()
                }
            }
        };
        second.filter(is_groups).or(Some(first))
    }
}

/// Parses a name with its first number as the user's id and, in case that ends a group's name, with its second.
fn readings(name: &str) -> Option<(Label, Option<Label>)> {
    let words: Vec<&str> = name.split('_').collect();
    let (at, first) = (1..words.len()).find_map(|at| Some((at, reading(&words, at)?)))?;
    let may_be_group = is_number(&first.id) && first.late == Some(false) && first.time.is_some();
    Some((first, reading(&words, at + 1).filter(|second| may_be_group && second.time.is_some())))
}

/// Parses a name with `words[at]` as the user's id. Typed text and anonymous marking have forms of their own.
fn reading(words: &[&str], at: usize) -> Option<Label> {
    let is_anonymous = matches!(words[..at], ["anon"] | ["LATE", "anon"]);
    let (file_at, time) = match words[at..] {
        [id, ..] if !is_number(id) && !is_anonymous => return None,
        // A number that starts with zero is part of a date.
        [_, upload, _, ..] if is_number(upload) && !upload.starts_with('0') => (at + 2, upload.parse().ok()),
        [_, "text.html" | "link.html"] => (at + 1, None),
        _ => return None,
    };
    let (marker, person): (Vec<&str>, Vec<&str>) = words[..at].iter().partition(|word| **word == "LATE");
    Some(Label {
        origin: Origin::Canvas,
        id: if is_anonymous { format!("anon_{}", words[at]) } else { words[at].to_owned() },
        person: if is_anonymous { String::new() } else { person.join("_") },
        late: Some(!marker.is_empty()),
        file: words[file_at..].join("_"),
        feedback_prefix: Some(format!("{}_", words[..file_at].join("_"))),
        attempt: String::new(),
        time,
    })
}

/// Where the latest attempt starts among one student's uploads, which are in the order of their numbers.
/// `None` if the names do not tell. A download holds one attempt, but two get unpacked into one folder.
pub fn latest_attempt(uploads: &[&Label], is_work: impl Fn(&str) -> bool) -> Option<usize> {
    let last = uploads.last()?;
    let start = uploads.iter().rposition(|upload| upload.late != last.late).map_or(0, |at| at + 1);
    let names: Vec<String> = uploads
        .iter()
        .map(|own| original_name(&own.file).unwrap_or(own.file.clone()).to_lowercase())
        .collect();
    let next_copy = |at: usize| (at + 1..names.len()).find(|later| names[*later] == names[at]);
    let mut replaced = (start..names.len()).rev().filter(|at| is_work(&names[*at]));
    let Some((old, new)) = replaced.find_map(|at| Some((at, next_copy(at)?))) else { return Some(start) };
    if new == old + 1 && (start..old).all(|at| next_copy(at).is_some())
        || (start..=old).all(|at| next_copy(at).is_some())
            && (old + 1..new).all(|at| names[..at].contains(&names[at]))
    {
        return Some(old + 1);
    }
    let gap = |at: usize| uploads[at].time.unwrap_or(0) - uploads[at - 1].time.unwrap_or(0);
    let widest = (old + 1..=new).max_by_key(|at| gap(*at))?;
    let mut others = (old + 1..names.len()).chain([old].into_iter().filter(|at| *at > start));
    others.all(|at| at == widest || gap(at) * ATTEMPT_GAP <= gap(widest)).then_some(widest)
}

pub fn is_gradebook(sheet: &Spreadsheet) -> bool {
    [&["student", "last name"][..], &["id"], &["section"]]
        .iter()
        .all(|names| !sheet.columns(names).is_empty())
}

/// The gradebook's row of points, its note on posting, and its test student.
pub fn is_no_student(name: &str, has_id: bool) -> bool {
    !has_id || ["studenttest", "teststudent"].contains(&&*plain(name))
}

pub fn assignments(sheet: &Spreadsheet) -> Vec<Assignment<'_>> {
    let points = sheet.rows.iter().find(|line| line.cells.iter().any(|cell| plain(cell) == "pointspossible"));
    let all = sheet.headings.iter().enumerate().filter_map(|(column, heading)| {
        let (title, id) = heading.strip_suffix(')')?.rsplit_once('(').filter(|(_, id)| is_number(id))?;
        Some(Assignment { column, title, id, points: points.map_or("", |line| line.get(Some(column))) })
    });
    all.collect()
}

/// The heading without the word that would make Canvas take it for one of its own totals, and drop it.
pub fn importable(heading: &str) -> String {
    let pairs = ["Current", "Final", "Override"].into_iter().cartesian_product(["Score", "Points", "Grade"]);
    pairs.chain([("Override", "Status")]).fold(heading.to_owned(), |heading, (first, second)| {
        heading.replace(&format!("{first} {second}s"), first).replace(&format!("{first} {second}"), first)
    })
}

/// Canvas takes a blank cell as a change, so only our column and the graded students are listed. `points`
/// is the cell for Points Possible, and `column` the assignment's in the gradebook.
pub fn import(
    sheet: Option<&Spreadsheet>,
    column: Option<usize>,
    [heading, points]: [&str; 2],
    grades: &[Grade<'_>],
) -> Result<CsvFile> {
    let (headings, columns): (Vec<&str>, Vec<usize>) = match sheet {
        Some(sheet) => {
            IDENTITY.iter().filter_map(|name| Some((*name, *sheet.columns(&[name]).first()?))).unzip()
        }
        None => (vec!["Student", "ID", "Section"], Vec::new()),
    };
    let mut table = CsvFile::new(headings.iter().copied().chain([heading]))?;
    // Canvas matches the heading `LastName` exactly, so no byte-order mark may come before it.
    table.marks_encoding = headings[0] != "LastName";
    let blanks = std::iter::repeat_n("", headings.len() - 1);
    table.row(["    Points Possible"].into_iter().chain(blanks).chain([points]))?;

    for Grade { student, line, score } in grades {
        let identity: Vec<&str> = match (line, student.alias(IdKind::Canvas)) {
            (Some(line), _) if line.get(column) != EXCUSED => {
                columns.iter().map(|at| whole(line.get(Some(*at)))).collect()
            }
            (None, Some(id)) if sheet.is_none() => vec![&student.name, id, ""],
            _ => continue,
        };
        table.score(identity, *score, &[])?;
    }
    Ok(table)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn labels(names: &[&str]) -> Vec<Option<Label>> {
        let class = Names::new(names.iter().copied());
        names.iter().map(|name| class.label(name)).collect()
    }

    #[test]
    fn reads_names() {
        for (name, expected) in [
            ("leeana_LATE_55_880_answers-1.toml", "55|leeana|true|answers-1.toml|leeana_LATE_55_880_"),
            ("de_la_o_5501_880_06_lab.py", "5501|de_la_o|false|06_lab.py|de_la_o_5501_880_"),
            ("owls_1_5501_880123_data.py", "5501|owls_1|false|data.py|owls_1_5501_880123_"),
            ("team_101_5501_880123_data.py", "5501|team_101|false|data.py|team_101_5501_880123_"),
            ("team_101_LATE_5501_880123_a.py", "5501|team_101|true|a.py|team_101_LATE_5501_880123_"),
            ("leeana_5501_text.html", "5501|leeana|false|text.html|leeana_5501_"),
            ("LATE_anon_x7Kq2_880_data.py", "anon_x7Kq2||true|data.py|LATE_anon_x7Kq2_880_"),
            ("lee_5501.zip", "none"),
            ("grades_2026_01_15.csv", "none"),
        ] {
            let facts = |l: Label| {
                [l.id, l.person, l.late.unwrap().to_string(), l.file, l.feedback_prefix.unwrap()].join("|")
            };
            assert_eq!(labels(&[name]).remove(0).map_or("none".into(), facts), expected);
        }
    }

    #[test]
    fn the_class_tells_a_groups_number_from_a_files() {
        let names = ["bo_5502_880100_a.py", "owls_2027_5501_880123_a.py", "cy_5503_880150_7001234_a.py"];
        let ids: Vec<String> = labels(&names).into_iter().map(|label| label.unwrap().id).collect();
        assert_eq!(ids, ["5502", "5501", "5503"]);
    }

    #[test]
    fn finds_where_the_latest_attempt_starts() {
        for (uploads, expected) in [
            ("10_a.py 900_b.py", Some(0)),
            ("10_a.py 11_a-1.py", Some(1)),
            ("10_a.py 11_b.py 12_a-1.py 13_b-1.py", Some(2)),
            ("10_a.py 11_b.py 900_a-1.py", Some(2)),
            ("10_b.py 11_a.py 900_a-1.py", Some(2)),
            ("10_a.py 900_b.py 901_a-1.py", Some(1)),
            ("10_a.py 11_b.py 12_a-1.py", None),
            ("10_b.py 11_a.py 12_a-1.py", None),
        ] {
            let all: Vec<Label> = uploads
                .split(' ')
                .map(|name| labels(&[&format!("bo_555_{name}")]).remove(0).unwrap())
                .collect();
            assert_eq!(latest_attempt(&all.iter().collect_vec(), |_| true), expected, "{uploads}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_file_name_changes_whose_it_is(file in r"(_|[0-9]{1,7}|LATE|anon|text\.html|\PC){1,9}") {
            let label = labels(&[&format!("leeana_5501_880123_{file}")]).remove(0).unwrap();
            prop_assert_eq!((label.id.as_str(), label.late, &label.file), ("5501", Some(false), &file));
        }
    }
}
