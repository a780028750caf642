//! Tries one exercise on a made-up class, and sums up what was seen.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use rayon::prelude::*;

use super::SelfTest;
use crate::grade::Grader;
use crate::kinds;
use crate::kinds::kind::{MadeMistake, Trial};
use crate::report::Kind;
use crate::spec::instance::Instance;
use crate::spec::{Exercise, Problem, Symptom};
use crate::submission::files::Files;

/// The class in which students with numbers of their own are counted.
pub const CLASS_SIZE: usize = 1000;
const ENOUGH_OWN_NUMBERS: f64 = 0.95;
const MAX_COLLISION_RATE: f64 = 0.01;
/// How many students get their programs and queries run, which takes far longer than formulas do.
const FULL_TRIALS: usize = 12;
/// The same, where each student has data files of their own.
const DATA_TRIALS: usize = 30;

pub struct Measures {
    pub id: String,
    pub parts: usize,
    pub has_variants: bool,
    /// How many mistakes were made on purpose.
    pub mistakes: usize,
    /// For the mistake that fared worst, the share of its trials in which it was not named.
    pub collision_rate: Option<f64>,
    /// The share of [`CLASS_SIZE`] students whose givens no other has.
    pub own_numbers: Option<f64>,
}

#[derive(Default)]
struct Seen {
    /// A digest of the givens.
    numbers: Option<String>,
    problems: Vec<Problem>,
    remarks: Vec<Problem>,
    mistakes: Vec<MadeMistake>,
}

/// Number 0 has the textbook's numbers.
fn student(number: usize) -> Option<String> {
    (number > 0).then(|| format!("s{number}"))
}

fn whose(number: usize) -> String {
    student(number).map(|id| format!(" (with --student {id})")).unwrap_or_default()
}

pub fn test(grader: &Grader, exercise: &Exercise, variants: usize, outcome: &mut SelfTest) {
    let size = if exercise.variant.is_some() { variants.max(CLASS_SIZE) } else { variants };
    // A failing draw is slow, as it uses every attempt, so students after the first failure are skipped.
    let first_failure = AtomicUsize::new(usize::MAX);
    let try_unless_failed = |number: usize| {
        if number > first_failure.load(Ordering::Relaxed) {
            return Seen::default();
        }
        try_student(grader, exercise, number, number <= variants).unwrap_or_else(|problem| {
            first_failure.fetch_min(number, Ordering::Relaxed);
            Seen { problems: vec![problem], ..Seen::default() }
        })
    };
    let mut class: Vec<Seen> = (0..=size).into_par_iter().map(try_unless_failed).collect();
    class.truncate(first_failure.into_inner().saturating_add(1));

    // One fault's message varies with the numbers, so each line reports only the first student it fails for.
    let mut first_seen = BTreeMap::new();
    for (number, seen) in class.iter().enumerate() {
        outcome.remarks.extend(seen.remarks.iter().cloned());
        let is_new = |problem: &&Problem| *first_seen.entry(problem.at.clone()).or_insert(number) == number;
        let new = seen.problems.iter().filter(is_new);
        outcome
            .problems
            .extend(new.map(|problem| problem.at.problem(problem.message.clone() + &whose(number))));
    }
    let rates = collision_rates(exercise, &class, outcome);
    let own_numbers = own_numbers(exercise, &class, outcome);
    if let Some(lab) = exercise.lab.as_ref().filter(|lab| lab.solution.is_none()) {
        outcome.remarks.push(lab.at.problem("no program was seen to pass this lab; give it a `solution`"));
    }
    outcome.exercises.push(Measures {
        id: exercise.id.clone(),
        parts: exercise.parts.len(),
        has_variants: exercise.variant.is_some(),
        mistakes: rates.len(),
        collision_rate: rates.into_iter().reduce(f64::max),
        own_numbers,
    });
}

/// Unless `is_tried`, the student's numbers are only drawn.
fn try_student(grader: &Grader, exercise: &Exercise, number: usize, is_tried: bool) -> Result<Seen, Problem> {
    let student = student(number);
    let student = student.as_deref();
    let instance = &Instance::new(grader.pack(), exercise, student)?;
    let grade = |files: &Files| Ok(grader.grade_exercise(&grader.read(files), instance, student)?.0);
    let mut trial = Trial {
        context: &grader.context,
        instance,
        student,
        runs_code: number <= if exercise.draws_files() { DATA_TRIALS } else { FULL_TRIALS },
        grader: &grade,
        problems: Vec::new(),
        remarks: Vec::new(),
        mistakes: Vec::new(),
    };
    if is_tried {
        if trial.has_new_numbers() {
            trial.texts();
        }
        kinds::self_test(&mut trial);
    }
    if number <= 1 && (trial.has_new_numbers() || exercise.lab.iter().all(|lab| lab.starter.is_none())) {
        trial.starters();
    }

    Ok(Seen {
        numbers: Some(instance.digest()),
        remarks: trial.remarks,
        problems: trial.problems,
        mistakes: trial.mistakes,
    })
}

/// For each mistake that was tried, the share of its trials in which it was not named.
fn collision_rates(exercise: &Exercise, class: &[Seen], outcome: &mut SelfTest) -> Vec<f64> {
    let made = class.iter().enumerate().flat_map(|(number, seen)| {
        seen.mistakes.iter().map(move |made| (made.at, (number, made.taken_for.as_deref())))
    });
    let mut rates = Vec::new();
    for ((part, mistake), mut trials) in made.into_group_map() {
        let mistake = &exercise.parts[part].mistakes[mistake];
        let id = &mistake.id;
        // The textbook's numbers count only where every student has them.
        if let [(0, taken_for), _, ..] = trials[..] {
            outcome.remarks.extend(taken_for.map(|verdict| {
                mistake.at.problem(format!("on the textbook's numbers, `{id}` is graded `{verdict}`"))
            }));
            trials.remove(0);
        }
        let missed: Vec<_> =
            trials.iter().filter_map(|(number, verdict)| Some((*number, (*verdict)?))).collect();
        let rate = missed.len() as f64 / trials.len() as f64;
        rates.push(rate);
        let Some((number, verdict)) = missed.first().filter(|_| rate > MAX_COLLISION_RATE) else { continue };
        let remedy = match exercise.parts[part].kind {
            _ if matches!(mistake.symptom, Symptom::Value(_)) => {
                "change it, or choose data that tell them apart"
            }
            kind if kind != Kind::Typed => "add an early case that tells them apart",
            _ if exercise.variant.is_some() => "keep them apart with `apart(…)` in `require`",
            _ => "choose givens that tell them apart",
        };
        let how_often = match number {
            0 => String::new(),
            _ => format!(", and is not named for {} of {} students", missed.len(), trials.len()),
        };
        let cause =
            format!("the mistake `{id}` is graded `{verdict}`{}{how_often}; {remedy}", whose(*number));
        outcome.problems.push(mistake.at.problem(cause));
    }
    rates
}

fn own_numbers(exercise: &Exercise, class: &[Seen], outcome: &mut SelfTest) -> Option<f64> {
    let variant = exercise.variant.as_ref()?;
    let holders = class.get(1..=CLASS_SIZE)?.iter().map(|seen| &seen.numbers).counts();
    let own = holders.values().filter(|holders| **holders == 1).count();
    let share = own as f64 / CLASS_SIZE as f64;
    if share < ENOUGH_OWN_NUMBERS {
        let remark =
            format!("only {own} of {CLASS_SIZE} students have numbers of their own; widen the draws");
        outcome.remarks.push(variant.draws.at.problem(remark));
    }
    Some(share)
}
