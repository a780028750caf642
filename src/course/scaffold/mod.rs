//! The files with which a new pack or exercise starts.

pub mod import;
mod rubric;

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::kinds;
use crate::spec::course::{NewFiles, write_new};
use crate::spec::sample::{self, Sample};
use crate::spec::{Course, Pack, is_id};
use crate::submission::Submission;
use crate::submission::files::Files;
use crate::text::decode;

const FIRST_PACK: &str = "hw1";

/// What to write in a course.
pub struct Change {
    pub new: NewFiles,
    /// The path of a rubric that is there already, and its text with more lines.
    pub rubric: Option<(String, String)>,
}

impl Change {
    pub fn apply(&self, root: &Path) -> Result<()> {
        write_new(root, &self.new)?;
        let Some((path, text)) = &self.rubric else { return Ok(()) };
        let path = root.join(path);
        // A write that fails half way must not cost the author their rubric.
        let replace = || {
            let path = path.canonicalize()?;
            let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(root))?;
            file.write_all(text.as_bytes())?;
            file.as_file().set_permissions(fs::metadata(&path)?.permissions())?;
            Ok::<_, std::io::Error>(file.persist(path)?)
        };
        replace().map(drop).with_context(|| format!("cannot write {}", path.display()))
    }
}

/// One exercise's files, and its lines in the rubric.
#[derive(Default)]
pub struct Draft {
    pub spec: String,
    pub rules: String,
    /// The files beside the spec.
    pub files: NewFiles,
    /// Further lines for a new rubric.
    pub settings: String,
}

/// The names that `--kind` takes.
pub fn kinds() -> impl Iterator<Item = &'static str> {
    kinds::templates().filter_map(|folder| folder.path().to_str())
}

/// In a template, `@ID@` stands for the exercise's id and `@NAME@` for the stem of its files.
pub fn template(kind: &str, id: &str, stem: &str) -> Result<Draft> {
    let folder = kinds::templates()
        .find(|folder| folder.path() == Path::new(kind))
        .context("this kind has no template")?;
    let mut draft = Draft::default();
    for file in folder.files() {
        let text = decode(file.contents()).replace("@ID@", id).replace("@NAME@", stem);
        match &*file.path().file_name().unwrap_or_default().to_string_lossy() {
            "rules.toml" => draft.rules = text,
            "spec.toml" => draft.spec = text,
            other => _ = draft.files.insert(format!("{stem}_{other}"), text.into_bytes()),
        }
    }
    Ok(draft)
}

/// A new exercise, in a pack that is new or not. Without an `id` the pack must be new. `draft` is given the
/// exercise's id, and the stem for its files.
pub fn exercise(
    root: &Path,
    pack: Option<&str>,
    id: Option<&str>,
    draft: impl FnOnce(&str, &str) -> Result<Draft>,
) -> Result<Change> {
    let course = Course::Folder(root.to_owned());
    let name = match (pack, &course.packs()[..]) {
        (Some(name), _) => name.to_owned(),
        (None, []) => FIRST_PACK.to_owned(),
        (None, [only]) => only.clone(),
        (None, all) => bail!("say which pack with --pack: a new one, or one of {}", all.join(", ")),
    };
    let existing = has_pack(&course, &name)?.then(|| course.load(&name)).transpose()?;
    ensure!(
        existing.is_none() || id.is_some(),
        "{} has the pack {name} already; add to it with --exercise ID, or start another with --pack NAME",
        root.display()
    );
    let name = existing.as_ref().map_or(name, |pack| pack.name.clone());
    let id = id.map_or_else(|| format!("{name}.1"), str::to_owned);
    ensure!(is_id(&id), "`{id}` cannot be an id; use letters, digits, `.`, `_` and `-`");
    let stem = id.to_lowercase().replace(['.', '-'], "_");
    let earlier = existing.as_ref().map_or(&[][..], |pack| &pack.exercises);
    if let Some(taken) = earlier.iter().find(|taken| taken.id.to_lowercase().replace(['.', '-'], "_") == stem)
    {
        bail!("the pack {name} has an exercise `{}` already; give another id", taken.id);
    }

    let Draft { spec, rules, files, settings } = draft(&id, &stem)?;
    let spec = (format!("{:02}-{stem}.toml", earlier.len() + 1), spec.into_bytes());
    let mut new: NewFiles = [spec]
        .into_iter()
        .chain(files)
        .map(|(file, bytes)| (format!("exercises/{name}/{file}"), bytes))
        .collect();
    // Two exercises may share their data.
    new.retain(|path, bytes| !course.read(path).is_ok_and(|there| *there == **bytes));
    let path = format!("rubrics/{name}.toml");
    let Some(pack) = &existing else {
        new.insert(path, rubric::extended(&(rubric::start(&name)? + &settings), &id, &rules)?.into_bytes());
        return Ok(Change { new, rubric: None });
    };
    pack.require_answers()?;
    let text = rubric::extended(&decode(&course.read(&path)?), &id, &rules)?;
    Ok(Change { new, rubric: Some((path, text)) })
}

/// Copies a built-in pack with a new seed, since under the old one any labcheck could print its answers.
pub fn copy(root: &Path, from: &str, name: Option<&str>) -> Result<Change> {
    let built_in = Course::BuiltIn;
    let pack = built_in.load(from)?;
    let name = name.unwrap_or(&pack.name);
    ensure!(
        !has_pack(&Course::Folder(root.to_owned()), name)?,
        "{} has the pack {name} already; name the copy with --pack NAME",
        root.display()
    );
    let folder = format!("exercises/{}", pack.name);
    let left_out = samples_of_students(&built_in, &pack);
    let mut new = NewFiles::new();
    for file in built_in.files_under(&folder) {
        let path = format!("{folder}/{file}");
        if !left_out.iter().any(|sample| path.starts_with(&format!("{sample}/"))) {
            new.insert(format!("exercises/{name}/{file}"), built_in.read(&path)?.into_owned());
        }
    }
    let rules = decode(&built_in.read(&format!("rubrics/{}.toml", pack.name))?);
    new.insert(format!("rubrics/{name}.toml"), rubric::reseeded(&rules)?.into_bytes());
    Ok(Change { new, rubric: None })
}

/// The samples written for one student's numbers, which a new seed would make wrong.
fn samples_of_students(course: &Course, pack: &Pack) -> Vec<String> {
    let names_student = |folder: &String| {
        let (sample, _) = Sample::read(course, pack, folder);
        sample.student.is_some()
            || Submission::read(&Files::from_memory(sample.files), pack).student.is_some()
    };
    sample::folders(course, pack).into_iter().filter(names_student).collect()
}

fn has_pack(course: &Course, name: &str) -> Result<bool> {
    let is_there = course.packs().iter().any(|pack| pack.eq_ignore_ascii_case(name));
    ensure!(
        is_there || (is_id(name) && !name.starts_with('.')),
        "`{name}` cannot name a pack; use letters, digits, `_` and `-`"
    );
    ensure!(
        is_there || course.list(&format!("exercises/{name}")).is_empty(),
        "exercises/{name} has files and no rubric; add rubrics/{name}.toml, or give another --pack"
    );
    Ok(is_there)
}
