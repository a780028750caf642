//! The cases of an exercise's lab parts, for one student or hidden from all.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::judge::{self, Case, Expectation, Test};
use super::spec::{LabPart, is_judged_by_solution};
use crate::run::call::Call;
use crate::spec::{Exercise, Pack, Problem};

/// Whose cases.
#[derive(Clone, Copy)]
pub enum Seed<'a> {
    /// A student's id in its normal form, or none for the textbook's.
    Public(Option<&'a str>),
    Hidden(&'a str),
}

pub struct Plan {
    /// By part; empty for a part that is not of the lab, or was not asked for.
    pub cases: Vec<Vec<Case>>,
}

impl Plan {
    pub fn draw(pack: &Pack, exercise: &Exercise, seed: Seed<'_>) -> Result<Self, Problem> {
        let id = exercise.id.to_lowercase();
        // A students' copy stores the solution's results for one draw only, so every student gets that draw.
        let is_shared = exercise.parts_of::<LabPart>().any(|(_, part, own)| {
            exercise.results.contains_key(&part.id) && !matches!(own, LabPart::Value(_))
        });
        let names = match seed {
            Seed::Public(_) if is_shared => ["cases", &pack.seed, "", &id],
            Seed::Public(student) => ["cases", &pack.seed, student.unwrap_or_default(), &id],
            Seed::Hidden(secret) => ["hidden", &pack.seed, secret, &id],
        };
        let fixed = exercise.fixed_givens();
        let drawn = judge::CaseDrawer::new(&names, &fixed, matches!(seed, Seed::Hidden(_)));
        let mut cases: Vec<Vec<Case>> = exercise.parts.iter().map(|_| Vec::new()).collect();
        for (position, part, lab_part) in exercise.parts_of::<LabPart>() {
            cases[position] = drawn.cases(part, lab_part)?;
            for (at, case) in
                cases[position].iter_mut().enumerate().filter(|_| is_shared && is_judged_by_solution(part))
            {
                let stored = exercise.stored_result(part, at).filter(|_| matches!(seed, Seed::Public(_)));
                let stored = stored.ok_or_else(|| {
                    part.at.problem("this copy of the course has no result for a case of this part")
                })?;
                if let Test::Drawn(Expectation { result, .. }) = &mut case.test {
                    *result = Some(stored.clone());
                }
            }
        }
        if matches!(seed, Seed::Public(_)) {
            add_good_calls(&mut cases);
        }
        Ok(Self { cases })
    }

    /// The positions of the parts that only the solution's results can judge, until it has been run.
    pub fn awaiting_solution(&self, exercise: &Exercise) -> Vec<usize> {
        let is_open = |case: &Case| matches!(case.test, Test::Drawn(Expectation { result: None, .. }));
        let awaits =
            |at: &usize| exercise.parts[*at].conditions.is_empty() && self.cases[*at].iter().any(is_open);
        (0..exercise.parts.len()).filter(awaits).collect()
    }

    /// The calls of the wanted parts, each once, in the order in which to make them.
    pub fn calls(&self, exercise: &Exercise, is_wanted: impl Fn(usize) -> bool) -> Vec<&Call> {
        let parts = exercise.parts_of::<LabPart>().filter(|(position, ..)| is_wanted(*position));
        let cases = parts
            .sorted_by_key(|(.., lab_part)| judge::call_order(lab_part))
            .flat_map(|(position, ..)| &self.cases[position]);
        let cases: Vec<&Case> = cases.collect();
        let good_calls = cases.iter().flat_map(|case| match &case.test {
            Test::Raises { good_calls, .. } => &good_calls[..],
            _ => &[],
        });
        cases.iter().flat_map(|case| &case.calls).chain(good_calls).unique_by(|call| &call.id).collect()
    }
}

/// Gives each case of bad input the other parts' calls of its function, to show that it does not always raise.
fn add_good_calls(cases: &mut [Vec<Case>]) {
    let calls = cases.iter().flatten().flat_map(|case| &case.calls);
    let good = calls.filter(|call| !call.is_bad_input && call.is_listed && !call.in_other_process);
    let by_function =
        good.unique_by(|call| &call.id).cloned().into_group_map_by(|call| call.function.clone());
    let by_function: HashMap<String, Arc<[Call]>> =
        by_function.into_iter().map(|(name, calls)| (name, calls.into())).collect();
    for Case { calls, test } in cases.iter_mut().flatten() {
        if let (Test::Raises { good_calls, .. }, Some(good)) = (test, by_function.get(&calls[0].function)) {
            *good_calls = Arc::clone(good);
        }
    }
}
