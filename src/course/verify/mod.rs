//! A course's self-test. It writes submissions whose verdicts are known, and hands them to the real
//! reader and grader.

mod class;
mod samples;
mod starters;
mod texts;

pub use class::{CLASS_SIZE, Measures};

use crate::course::release;
use crate::grade::{Grader, Settings};
use crate::spec::{Course, Problem, Problems};

/// Stands for the secret from which `grade` draws hidden cases.
const SECRET: &str = "verify";

#[derive(Default)]
pub struct SelfTest {
    pub exercises: Vec<Measures>,
    pub samples: usize,
    /// Each of these fails the pack.
    pub problems: Vec<Problem>,
    /// Worth knowing, and no fault.
    pub remarks: Vec<Problem>,
}

/// Tests a pack on the textbook's numbers and on those of `variants` students.
pub fn pack(course: &Course, name: &str, settings: Settings, variants: usize) -> SelfTest {
    let pack = course.load(name).and_then(|pack| Ok(pack.require_answers().map(|()| pack)?));
    let grader = match pack {
        Ok(pack) => {
            Grader::new(pack, Settings { hidden_seed: Some(SECRET.to_owned()), many: true, ..settings })
        }
        Err(problems) => return SelfTest { problems: problems.into_iter().collect(), ..SelfTest::default() },
    };
    let mut outcome = SelfTest::default();
    for exercise in &grader.pack().exercises {
        class::test(&grader, exercise, variants, &mut outcome);
    }
    samples::test(course, &grader, &mut outcome);
    match release::rehearse(&grader).map_err(anyhow::Error::downcast::<Problems>) {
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
