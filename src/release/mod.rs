//! The students' copy of a pack: all that they need in order to work, and nothing that the rubric hides.

mod attempts;
mod exercise;
mod needs;
mod rubric;

use anyhow::{Context, Result, anyhow};
use indexmap::IndexMap;
use toml::Table;

use crate::spec::course::{NewFiles, write_new};
use crate::spec::{Course, Exercise, Pack, Problem, Problems};
use crate::text::decode;

/// A pack as the students get it.
pub struct Release {
    pub files: NewFiles,
    pub withheld: usize,
    pub parts: usize,
    /// The rubric accepts `outputs.jsonl`, and the copy cannot, having no cases to give out.
    pub refuses_outputs: bool,
}

pub fn pack(pack: &Pack) -> Result<Release> {
    copy(pack, attempts::list)
}

/// Fails as [`pack`] would, but without drawing every student's numbers.
pub fn rehearse(pack: &Pack) -> Result<()> {
    if pack.exercises.iter().any(hides_some) {
        copy(pack, attempts::blank)?;
    }
    Ok(())
}

fn copy(pack: &Pack, list: attempts::Lister) -> Result<Release> {
    pack.require_answers()?;
    Problems::check(pack.exercises.iter().flat_map(needs::unmet).collect())?;
    let mut files: NewFiles = pack.sources.iter().cloned().collect();
    for exercise in pack.exercises.iter().filter(|exercise| hides_some(exercise)) {
        let mut spec = table(&files, &exercise.path)?;
        files.extend(exercise::withhold(pack, exercise, &mut spec, list)?);
        files.insert(exercise.path.clone(), toml::to_string(&spec)?.into_bytes());
    }
    let parts = || pack.exercises.iter().flat_map(|exercise| &exercise.parts);
    let withheld = parts().filter(|part| part.rule.hidden).count();
    let refuses_outputs = pack.lab_rules.outputs && pack.exercises.iter().any(needs::hides_lab);
    if withheld > 0 {
        let path = format!("rubrics/{}.toml", pack.name);
        let mut rules = table(&files, &path)?;
        rubric::withhold(pack, &mut rules, refuses_outputs);
        files.insert(path, toml::to_string(&rules)?.into_bytes());
    }
    Ok(Release { files: named_files(pack, &files)?, withheld, parts: parts().count(), refuses_outputs })
}

fn hides_some(exercise: &Exercise) -> bool {
    exercise.parts.iter().any(|part| part.rule.hidden)
}

/// Writing a parsed file out again leaves its comments behind.
fn table(files: &NewFiles, path: &str) -> Result<Table> {
    decode(&files[path]).parse().with_context(|| format!("cannot read {path}"))
}

/// Loading the copy shows that it is sound, and which of the files it still names.
fn named_files(pack: &Pack, files: &NewFiles) -> Result<NewFiles> {
    let draft = tempfile::tempdir().context("cannot make a temporary folder")?;
    write_new(draft.path(), files)?;
    let copy = Course::Folder(draft.path().to_owned()).load(&pack.name);
    let copy = copy.map_err(|problems| anyhow!("the students' copy would not load: {problems}"))?;
    let named: IndexMap<_, _> = copy.sources.into_iter().collect();
    Problems::check(
        pack.exercises.iter().filter_map(|exercise| leaked_solution(exercise, &named)).collect(),
    )?;
    Ok(named)
}

fn leaked_solution(exercise: &Exercise, files: &NewFiles) -> Option<Problem> {
    let lab = exercise.lab.as_ref().filter(|_| needs::hides_lab(exercise))?;
    let solution = lab.solution.as_ref()?;
    let (path, _) = files.iter().find(|(_, bytes)| decode(bytes) == *solution)?;
    Some(lab.at.problem(format!(
        "the students' copy needs {path}, which is this hidden lab's solution; give the solution a file of its own"
    )))
}
