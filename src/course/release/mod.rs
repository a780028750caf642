//! The students' copy of a pack: what they need to work, without solutions or anything that the rubric hides.

mod attempts;
mod exercise;
mod needs;
mod rubric;

use anyhow::{Context, Result, anyhow};
use indexmap::IndexMap;
use toml::Table;

use crate::grade::Grader;
use crate::kinds::kind::ReferenceError;
use crate::report::Kind;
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

/// `students` are those for whose own data it stores the solution's results.
pub fn pack(grader: &Grader, students: &[String]) -> Result<Release> {
    copy(grader, students, true)
}

/// Fails as [`pack`] would, but without drawing every student's numbers or running the solution.
pub fn rehearse(grader: &Grader) -> Result<()> {
    copy(grader, &[], false).map(drop)
}

fn copy(grader: &Grader, students: &[String], is_kept: bool) -> Result<Release> {
    let pack = grader.pack();
    pack.require_answers()?;
    Problems::check(pack.exercises.iter().flat_map(needs::unmet).collect())?;
    let mut files: NewFiles = pack.sources.iter().cloned().collect();
    for exercise in pack.exercises.iter().filter(|exercise| !ships_solutions(pack, exercise)) {
        let mut spec = table(&files, &exercise.path)?;
        files.extend(exercise::release(&grader.context, exercise, &mut spec, students, is_kept).map_err(
            |trouble| match trouble {
                ReferenceError::Course(problem) => anyhow!(problem),
                ReferenceError::Machine(cause) => {
                    anyhow!("the solution must run once for the copy to store its results, but {cause}")
                }
            },
        )?);
        files.insert(exercise.path.clone(), toml::to_string(&spec)?.into_bytes());
    }
    let parts = || pack.parts().map(|(_, part)| part);
    let withheld = parts().filter(|part| part.rule.hidden).count();
    let refuses_outputs = pack.lab_rules.outputs && pack.exercises.iter().any(needs::hides_lab);
    if withheld > 0 || !pack.ships_solutions {
        let path = format!("rubrics/{}.toml", pack.name);
        let mut rules = table(&files, &path)?;
        rubric::withhold(pack, &mut rules, refuses_outputs);
        files.insert(path, toml::to_string(&rules)?.into_bytes());
    }
    Ok(Release { files: named_files(pack, &files)?, withheld, parts: parts().count(), refuses_outputs })
}

/// An exercise with a hidden part ships no solution, which would give that part away.
fn ships_solutions(pack: &Pack, exercise: &Exercise) -> bool {
    pack.ships_solutions && !needs::hides_some(exercise)
}

/// Parses a file, which drops the author's comments from the copy.
fn table(files: &NewFiles, path: &str) -> Result<Table> {
    decode(&files[path]).parse().with_context(|| format!("cannot read {path}"))
}

/// Loads the copy to check it, and returns only the files that it still refers to.
fn named_files(pack: &Pack, files: &NewFiles) -> Result<NewFiles> {
    let draft = tempfile::tempdir().context("cannot make a temporary folder")?;
    write_new(draft.path(), files)?;
    let copy = Course::Folder(draft.path().to_owned()).load(&pack.name);
    let copy = copy.map_err(|problems| anyhow!("the students' copy would not load: {problems}"))?;
    let named: IndexMap<_, _> = copy.sources.into_iter().collect();
    Problems::check(
        pack.exercises
            .iter()
            .filter(|exercise| !ships_solutions(pack, exercise))
            .filter_map(|exercise| leaked_solution(exercise, &named))
            .collect(),
    )?;
    Ok(named)
}

fn leaked_solution(exercise: &Exercise, files: &NewFiles) -> Option<Problem> {
    let lab = exercise.lab.as_ref()?;
    let solution = lab.solution.as_ref()?;
    // Where all the answers are prose, the code is only there to be read.
    let asks_for_code = exercise.parts.iter().any(|part| part.kind == Kind::Lab);
    if asks_for_code && lab.master.is_some() && lab.solutions_code() == Some(lab.starters_code()) {
        return Some(
            lab.at
                .problem("the starter has all the solution's code; mark what to take out with `# SOLUTION`"),
        );
    }
    let (path, _) = files.iter().find(|(_, bytes)| decode(bytes) == *solution)?;
    Some(lab.at.problem(format!(
        "the students' copy needs {path}, which is this lab's solution; give the solution a file of its own"
    )))
}
