//! Labs: the cases can be drawn, the solution passes them, and each mistake's formula is named.

use std::collections::HashMap;
use std::sync::Arc;

use super::judge::{self, Case, Expectation, Source, Test};
use super::plan::{Plan, Seed};
use super::reference::Reference;
use super::spec::{LabPart, RESULT};
use super::values::{Solved, value_parts};
use crate::compare::{Comparison, Tolerance};
use crate::kinds::kind::{ReferenceError, Trial, Verdict, passes_trivially, verdict_name};
use crate::report::Status;
use crate::run::call::{Call, Outcome, Replies, Reply, Returned};
use crate::spec::{Lab, Part, Symptom};
use crate::value::{Column, Dict, Object, Table, Value};

impl Trial<'_> {
    pub(super) fn lab(&mut self) {
        let exercise = self.instance.exercise;
        let Some(reference @ Reference { lab, .. }) = Reference::new(self.context, self.instance) else {
            return;
        };
        let seed = Seed::Public(self.student);
        let plan = if self.runs_code {
            reference.plan(seed)
        } else {
            Plan::draw(&self.context.pack, exercise, seed).map(Arc::new).map_err(ReferenceError::from)
        };
        let Some(plan) = self.keep_trouble(plan) else { return };
        let tries_values = self.runs_code && self.has_new_numbers();
        let values = if tries_values { self.value_cases(&reference) } else { Some(HashMap::new()) };
        let Some(values) = values else { return };
        for (position, part, lab_part) in exercise.parts_of::<LabPart>() {
            // Without conditions, a case can be judged only once its result is known.
            let drawn =
                values.get(&position).unwrap_or(&plan.cases[position]).iter().filter_map(|case| match &case
                    .test
                {
                    Test::Drawn(expected) if expected.result.is_some() || !part.conditions.is_empty() => {
                        Some((case, expected))
                    }
                    _ => None,
                });
            let drawn: Vec<_> = drawn.collect();
            self.faulty_results(position, part, lab, &drawn);
            self.table_has_order(part, lab_part, &drawn);
            if self.student.is_none() {
                self.trivial_results(part, lab, &drawn);
            }
        }
        // Calls differ for each student. Values only have to be seen to pass once, since each run gives its own.
        let has_calls = exercise.parts_of().any(|(.., part)| !matches!(part, LabPart::Value(_)));
        let has_tests = exercise
            .parts_of()
            .any(|(.., part)| matches!(part, LabPart::Value(own) if !own.tests.is_empty()));
        let is_due = self.student.is_none() || has_calls || (has_tests && tries_values);
        let Some(solution) = lab.solution.as_ref().filter(|_| self.runs_code && is_due) else { return };
        let main = (lab.file.name.clone(), solution.clone().into_bytes());
        let reports = self.grade(lab.solution_files.iter().cloned().chain([main]));
        for (position, part, _) in exercise.parts_of::<LabPart>().filter(|_| !reports.is_empty()) {
            self.expect_correct(part, &reports[position], "the lab's solution");
        }
    }

    fn keep_trouble<T>(&mut self, result: Result<T, ReferenceError>) -> Option<T> {
        result
            .map_err(|trouble| match trouble {
                ReferenceError::Course(problem) => self.problems.push(problem),
                ReferenceError::Machine(cause) => self.could_not_run(&cause),
            })
            .ok()
    }

    /// By part: the public cases of each `value`. On the textbook's numbers, a second run must give the same.
    fn value_cases(&mut self, reference: &Reference<'_>) -> Option<HashMap<usize, Vec<Case>>> {
        let solved = self.keep_trouble(reference.solved())?;
        self.problems.extend(solved.faults.iter().cloned());
        let again = self.student.is_none().then(|| self.keep_trouble(reference.solve_values(1))).flatten();
        let mut all = HashMap::new();
        for (position, part, own) in value_parts(reference.exercise) {
            let cases =
                self.keep_trouble(reference.value_cases(self.instance, (part, own), &solved.results, false))?;
            let differs = |again: &Solved, case: &Case| {
                let [first, second] =
                    [&*solved, again].map(|run| run.results.get(&case.calls[0].id).cloned());
                first.zip(second).is_some_and(|(first, value)| {
                    judge::compare(
                        part,
                        &own.calls,
                        &Returned { value, ..Returned::default() },
                        &first,
                        false,
                    )
                    .is_err()
                })
            };
            if part.conditions.is_empty()
                && again.as_ref().is_some_and(|again| cases.iter().any(|case| differs(again, case)))
            {
                self.problems.push(part.at.problem(format!("two runs of the solution give different values for `{}`; seed what is random, and sort what has no order", part.id)));
                return None;
            }
            all.insert(position, cases);
        }
        Some(all)
    }

    fn table_has_order(&mut self, part: &Part, lab_part: &LabPart, cases: &[(&Case, &Expectation)]) {
        let mut results = cases.iter().filter_map(|(_, expected)| expected.result.as_ref());
        let has_table =
            results.any(|result| result.find_object(&|object| matches!(object, Object::Table(_))).is_some());
        if has_table && lab_part.drawn().is_some_and(|calls| calls.ordered.is_none()) {
            self.problems.push(part.at.problem(format!(
                "the answer to `{}` is a table; add `ordered = true` if the order of its rows matters, or `ordered = false`",
                part.id
            )));
        }
    }

    /// A function that always returns zero or an empty value must fail, unless that is the answer.
    fn trivial_results(&mut self, part: &Part, lab: &Lab, cases: &[(&Case, &Expectation)]) {
        let has_only_vectors = lab.language.has_only_vectors();
        let exactly = Comparison { tolerance: Tolerance::EXACT, has_only_vectors, ..Comparison::default() };
        let empty = [Value::None, Vec::<Value>::new().into(), Dict::new().into(), "".into()];
        let constants =
            [Value::Int(0)].into_iter().chain(empty).map(|value| (value.to_python(), Some(value)));
        for (name, constant) in constants.chain([("a result of zeros".to_owned(), None)]) {
            let result =
                |expected: &Expectation| constant.clone().or_else(|| expected.result.as_ref().map(zeroed));
            let replies: Option<Replies> = cases
                .iter()
                .map(|(case, expected)| Some((case.calls[0].id.clone(), returned(result(expected)?))))
                .collect();
            let is_the_answer = |(case, expected): &(&Case, &Expectation)| {
                let due = expected.result.clone().or_else(|| self.solutions_result(&case.calls[0]));
                due.zip(result(expected)).is_some_and(|(due, result)| exactly.matches(&result, &due))
            };
            if replies.is_some_and(|replies| {
                self.judge_results(part, lab, cases, &replies).status == Status::Correct
            }) && !cases.iter().all(is_the_answer)
            {
                return self.problems.push(passes_trivially(part, &name));
            }
        }
    }

    fn solutions_result(&self, call: &Call) -> Option<Value> {
        let mut own = Reference::new(self.context, self.instance)?.run_solution(&[call], 0).ok()?;
        if let Outcome::Returned(returned) = own.replies.remove(&call.id)?.outcome {
            Some(returned.value)
        } else {
            None
        }
    }

    fn faulty_results(&mut self, position: usize, part: &Part, lab: &Lab, cases: &[(&Case, &Expectation)]) {
        let shown = &self.instance.shown;
        for (number, mistake) in part.mistakes.iter().enumerate() {
            let (mut failure, mut evaluates, mut results) = (None, false, Replies::new());
            for (case, Expectation { values, result, mistakes, .. }) in cases {
                let value = match (&mistake.symptom, result) {
                    (Symptom::Value(_), _) => Ok(mistakes[number].clone()),
                    (Symptom::Answer(formula), _) => formula.eval(&[values, shown]).map(Some),
                    (Symptom::When(formula), Some(right)) => {
                        let result = Dict::from([(RESULT.to_owned(), right.to_plain())]);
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
                let judged = self.judge_results(part, lab, cases, &results);
                self.record_mistake(
                    (position, number),
                    [verdict_name(judged.status, judged.mistake.as_deref())],
                );
            }
        }
    }

    /// Cases with no result are left out.
    fn judge_results(
        &self,
        part: &Part,
        lab: &Lab,
        cases: &[(&Case, &Expectation)],
        results: &Replies,
    ) -> Verdict {
        let answered = cases.iter().filter(|(case, _)| results.contains_key(&case.calls[0].id));
        let answered = answered.map(|(case, expected)| Case {
            calls: case.calls.clone(),
            test: Test::Drawn((*expected).clone()),
        });
        let source = Source { is_plain_json: true, ..Source::unlocated("", &*lab.language) };
        judge::judge(part, &answered.collect::<Vec<_>>(), results, &self.instance.shown, &source)
    }
}

fn zeroed(value: &Value) -> Value {
    match value {
        Value::List(items) => items.iter().map(zeroed).collect(),
        Value::Dict(entries) => Value::dict(entries.iter().map(|(key, item)| (key, zeroed(item)))),
        Value::Int(_) | Value::Float(_) => Value::Int(0),
        other => other.as_table().map_or_else(
            || other.clone(),
            |table| {
                let column = |own: &Column| Column {
                    name: own.name.clone(),
                    cells: own.cells.iter().map(zeroed).collect(),
                };
                Object::Table(Table { columns: table.columns.iter().map(column).collect(), ..table.clone() })
                    .into()
            },
        ),
    }
}

fn returned(value: Value) -> Reply {
    Outcome::Returned(Returned { value, ..Returned::default() }).into()
}
