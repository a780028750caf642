//! Labs: the cases can be drawn, the solution passes them, and each mistake's formula is named.

use super::{Trial, verdict};
use crate::call::{Outcome, Outcomes, Returned};
use crate::grade::Trouble;
use crate::grade::lab_plan::{Plan, Seed, lab_parts};
use crate::judge::Verdict;
use crate::judge::lab::{self, Case, Source, Test};
use crate::spec::{Part, RESULT, Sign};
use crate::value::{Dict, Value};

impl Trial<'_> {
    /// Programs are run only if `is_full`.
    pub(super) fn lab(&mut self, is_full: bool) {
        let exercise = self.instance.exercise;
        let Some(lab) = &exercise.lab else { return };
        let seed = Seed::Public(self.student);
        let plan = if is_full {
            self.grader.solved_plan(exercise, seed)
        } else {
            Plan::draw(self.grader.pack(), exercise, seed).map_err(Trouble::from)
        };
        let plan = match plan {
            Ok(plan) => plan,
            Err(Trouble::Course(problem)) => return self.problems.push(problem),
            Err(Trouble::Machine(cause)) => return self.could_not_run(&cause),
        };
        for (position, part, _) in lab_parts(exercise) {
            self.faulty_results(position, part, &plan.cases[position]);
        }
        let Some(solution) = lab.solution.as_ref().filter(|_| is_full) else { return };
        let reports = self.grade([(lab.file.name.clone(), solution.clone())]);
        for (position, part, _) in lab_parts(exercise).filter(|_| !reports.is_empty()) {
            self.expect_correct(part, &reports[position], "the lab's solution");
        }
    }

    fn faulty_results(&mut self, position: usize, part: &Part, cases: &[Case]) {
        // Without conditions, a case can be judged only once its result is known.
        let drawn = cases.iter().filter_map(|case| match &case.test {
            Test::Drawn { values, expected } if expected.is_some() || !part.conditions.is_empty() => {
                Some((case, values, expected.as_ref()))
            }
            _ => None,
        });
        let drawn: Vec<_> = drawn.collect();
        let shown = &self.instance.shown;
        for (number, mistake) in part.mistakes.iter().enumerate() {
            let (mut failure, mut evaluates, mut results) = (None, false, Outcomes::new());
            for (case, values, expected) in &drawn {
                let value = match (&mistake.sign, expected) {
                    (Sign::Answer(formula), _) => formula.eval(&[values, shown]).map(Some),
                    (Sign::When(formula), Some(right)) => {
                        let result = Dict::from([(RESULT.to_owned(), (*right).clone())]);
                        formula.holds(&[&result, values, shown]).map(|_| None)
                    }
                    _ => continue,
                };
                evaluates |= value.is_ok();
                let value = value.unwrap_or_else(|problem| failure.replace(problem).and(None));
                results.extend(value.map(|value| (case.calls[0].id.clone(), returned(value))));
            }
            // A faulty formula may well fail on some cases, as the faulty program would.
            self.problems.extend(failure.filter(|_| !evaluates));
            if !results.is_empty() {
                let judged = self.judge_results(part, cases, &results);
                self.made((position, number), [verdict(judged.status, judged.mistake.as_deref())]);
            }
        }
    }

    /// Cases with no result are left out.
    fn judge_results(&self, part: &Part, cases: &[Case], results: &Outcomes) -> Verdict {
        let answered = cases.iter().filter(|case| results.contains_key(&case.calls[0].id));
        let answered = answered.filter_map(|case| match &case.test {
            Test::Drawn { values, expected } => Some(Case {
                calls: case.calls.clone(),
                test: Test::Drawn { values: values.clone(), expected: expected.clone() },
            }),
            _ => None,
        });
        let source = Source { path: "", locate: &|_| None };
        lab::judge(part, &answered.collect::<Vec<_>>(), results, &self.instance.shown, &source)
    }
}

fn returned(value: Value) -> Outcome {
    Outcome::Returned(Returned { value, ..Returned::default() })
}
