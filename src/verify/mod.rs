//! A course's self-test. It writes submissions whose verdicts are known, and hands them to the real
//! reader and grader.

mod answers;
mod class;
mod lab;
mod samples;
mod sql;
mod starters;
mod texts;

pub use class::{CLASS_SIZE, Measures};

use crate::grade::{Grader, Settings};
use crate::instance::Instance;
use crate::release;
use crate::report::{PartReport, Status};
use crate::spec::{Course, Part, PartKind, Problem, Problems};
use crate::submission::files::Files;
use crate::text::single_spaced;

/// Stands for the secret from which `grade` draws hidden cases.
const SECRET: &str = "verify";

/// What the self-test of one pack found.
#[derive(Default)]
pub struct Outcome {
    pub exercises: Vec<Measures>,
    pub samples: usize,
    /// Each of these fails the pack.
    pub problems: Vec<Problem>,
    /// Worth knowing, and no fault.
    pub remarks: Vec<Problem>,
}

/// Tests a pack on the textbook's numbers and on those of `variants` students.
pub fn pack(course: &Course, name: &str, settings: Settings, variants: usize) -> Outcome {
    let pack = course.load(name).and_then(|pack| Ok(pack.require_answers().map(|()| pack)?));
    let grader = match pack {
        Ok(pack) => {
            Grader::new(pack, Settings { hidden_seed: Some(SECRET.to_owned()), many: true, ..settings })
        }
        Err(problems) => return Outcome { problems: problems.into_iter().collect(), ..Outcome::default() },
    };
    let mut outcome = Outcome::default();
    for (index, exercise) in grader.pack().exercises.iter().enumerate() {
        class::test(&grader, index, variants, &mut outcome);
        let lacks_criteria =
            |part: &&Part| matches!(part.kind, PartKind::Written) && part.rule.criteria.is_empty();
        outcome.problems.extend(exercise.parts.iter().filter(lacks_criteria).map(|part| {
            part.at.problem(format!(
                "a marker has nothing to go by; give `{}` its `criteria` in the rubric",
                part.id
            ))
        }));
    }
    samples::test(course, &grader, &mut outcome);
    match release::rehearse(grader.pack()).map_err(anyhow::Error::downcast::<Problems>) {
        Ok(()) => {}
        Err(Ok(problems)) => outcome.problems.extend(problems),
        // A formula that fails stops the copy too, and has been reported with its line.
        Err(Err(_)) if !outcome.problems.is_empty() => {}
        Err(Err(error)) => {
            let rubric = course.place(&format!("rubrics/{}.toml", grader.pack().name));
            outcome.problems.push(rubric.problem(format!("the pack cannot be released: {error:#}")));
        }
    }
    for found in [&mut outcome.problems, &mut outcome.remarks] {
        found.sort();
        found.dedup();
    }
    outcome
}

/// Folders of exercises that belong to no pack.
pub fn strays(course: &Course) -> Vec<Problem> {
    let packs = course.packs();
    let names = course.list("exercises");
    let stray = |name: &String| {
        let remedy = match name.strip_suffix('/') {
            Some(pack) if packs.iter().any(|known| known == pack) => return None,
            Some(pack) => {
                format!("this folder has no rubric, so it is never graded; add rubrics/{pack}.toml")
            }
            None if name.ends_with(".toml") => {
                "this file is in no pack; move it to exercises/PACK/".to_owned()
            }
            None => return None,
        };
        Some(course.place(&format!("exercises/{name}")).problem(remedy))
    };
    names.iter().filter_map(stray).collect()
}

/// One exercise, on one student's numbers.
struct Trial<'a> {
    grader: &'a Grader,
    /// The exercise's position in the pack.
    index: usize,
    instance: &'a Instance<'a>,
    student: Option<&'a str>,
    problems: Vec<Problem>,
    /// Each mistake that was made on purpose.
    mistakes: Vec<Made>,
}

struct Made {
    /// The positions of the part, and of the mistake in it.
    at: (usize, usize),
    /// The verdict, if it did not name the mistake.
    taken_for: Option<String>,
}

impl Trial<'_> {
    /// Keeps the problem, if there is one.
    fn note<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok()
    }

    /// A report for each part; none if the course is at fault.
    fn grade(&mut self, files: impl IntoIterator<Item = (String, String)>) -> Vec<PartReport> {
        let files = Files::from_memory(files.into_iter().map(|(name, text)| (name, text.into_bytes())));
        let graded =
            self.grader.grade_exercise(&self.grader.read(&files), self.index, self.instance, self.student);
        self.note(graded).unwrap_or_default()
    }

    /// `what` is the work that should have been right.
    fn expect_correct(&mut self, part: &Part, report: &PartReport, what: &str) {
        match report.status {
            Status::Correct => {}
            Status::Ungraded => self.could_not_run(report.our_failure.as_ref().unwrap_or(&report.message)),
            _ => self.problems.push(part.at.problem(format!(
                "{what} is graded `{}`; correct it, or the part. {}",
                verdict(report.status, report.mistake.as_deref()),
                single_spaced(&report.message)
            ))),
        }
    }

    fn could_not_run(&mut self, cause: &str) {
        let lab = self.instance.exercise.lab.iter();
        self.problems.extend(lab.map(|lab| lab.at.problem(format!("the lab could not be run: {cause}"))));
    }

    fn made(&mut self, at: (usize, usize), verdicts: impl IntoIterator<Item = String>) {
        let itself = verdict(Status::Wrong, Some(&self.instance.exercise.parts[at.0].mistakes[at.1].id));
        self.mistakes.push(Made { at, taken_for: verdicts.into_iter().find(|verdict| *verdict != itself) });
    }
}

/// The problem of a part that `result` would pass.
fn passes_trivially(part: &Part, result: &str) -> Problem {
    part.at.problem(format!(
        "{result} would pass `{}`, though it is not the answer; use larger values or a stricter condition, or give \
         the part `tolerance = {{ absolute = 0 }}` in the rubric",
        part.id
    ))
}

/// `status`, or `status:mistake`.
fn verdict(status: Status, mistake: Option<&str>) -> String {
    mistake.map_or_else(|| status.to_string(), |mistake| format!("{status}:{mistake}"))
}
