//! What the solution gives for each `value`, its other right answers and its mistakes.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::kinds::kind::ReferenceError;
use crate::kinds::lab::judge::{Case, Expectation, Test};
use crate::kinds::lab::reference::Reference;
use crate::kinds::lab::spec::{LabPart, ValuePart};
use crate::run::call::{Action, Call, Outcome, after_cell};
use crate::spec::instance::Instance;
use crate::spec::{CaseSpec, Exercise, Part, Problem, Symptom};
use crate::text::hex;
use crate::value::{Dict, Value, json};

#[derive(Default)]
pub struct Solved {
    /// By the id of the call.
    pub results: Dict,
    /// By a part's id: the key of the statement that gives its variable, or the function that it calls, its value.
    pub set_by: HashMap<String, String>,
    /// Mistakes that cannot be evaluated. They fail `verify`, and do not stop grading.
    pub faults: Vec<Problem>,
}

/// One case of a `value`, as the solution is asked about it.
pub struct Question {
    pub value: Call,
    also: Vec<Call>,
    /// By mistake.
    mistakes: Vec<Option<Call>>,
}

impl Question {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        [&self.value].into_iter().chain(&self.also).chain(self.mistakes.iter().flatten())
    }

    /// The function that the value calls, and a statement that gives it the mistake at this position.
    pub fn with_mistake(&self, reference: &Reference<'_>, mistake: usize) -> Option<(String, String)> {
        let Action::Evaluate(variables) = &self.value.action else { return None };
        let (variables, result) =
            (variables.keys().map(String::as_str).collect_vec(), self.mistakes[mistake].as_ref()?);
        reference.lab.language.redefine(&self.value.function, &variables, &result.function)
    }

    /// The case, with the solution's `results` as what is expected.
    pub fn case(&self, results: &Dict) -> Case {
        let result = |call: &Call| results.get(&call.id).cloned();
        let expectation = Expectation {
            values: if let Action::Evaluate(values) = &self.value.action {
                values.clone()
            } else {
                Dict::new()
            },
            result: result(&self.value),
            also: self.also.iter().filter_map(result).collect(),
            mistakes: self.mistakes.iter().map(|call| result(call.as_ref()?)).collect(),
        };
        Case { calls: vec![self.value.clone()], test: Test::Drawn(expectation) }
    }
}

pub fn value_parts(exercise: &Exercise) -> impl Iterator<Item = (usize, &Part, &ValuePart)> {
    exercise.parts_of().filter_map(|(position, part, own)| match own {
        LabPart::Value(own) => Some((position, part, own)),
        _ => None,
    })
}

impl Reference<'_> {
    /// The same for every student who has the same data.
    pub fn data_key(&self) -> String {
        self.drawn.iter().map(|(_, bytes)| hex(&Sha256::digest(bytes)[..8])).join("")
    }

    /// Every student has the same cases, so that one run of the solution serves all who share its data.
    pub fn questions(
        &self,
        (part, own): (&Part, &ValuePart),
        is_hidden: bool,
    ) -> Result<Vec<Question>, Problem> {
        let Self { context, exercise, lab, .. } = self;
        let Some(value) = &own.value else { return Ok(Vec::new()) };
        let [whose, secret] = match &context.hidden_seed {
            Some(secret) if is_hidden => ["hidden", secret],
            None if is_hidden => return Ok(Vec::new()),
            _ => ["cases", ""],
        };
        let seed = [whose, &context.pack.seed, secret, &exercise.id.to_lowercase(), &part.id];
        let mut cases = CaseSpec::draw_all(&own.calls.cases, &seed, &exercise.fixed_givens())?
            .into_iter()
            .map(|case| case.1)
            .collect_vec();
        cases.extend((cases.is_empty() && !is_hidden).then(Dict::new));
        let cell = lab.master.as_ref().zip(part.cell.as_ref());
        let pause = cell.and_then(|(master, tag)| master.cells.iter().rposition(|cell| cell.has_tag(tag)));
        let question = |(number, variables): (usize, Dict)| {
            let call = |role: &str, code: &str| {
                let id = format!("{} {whose} {number} {role}", part.id);
                Call::of_code(id, code, Action::Evaluate(variables.clone()))
                    .paused_at(pause.map(|at| after_cell(at + 1)))
            };
            let mistakes = part.mistakes.iter().map(|mistake| match &mistake.symptom {
                Symptom::Value(code) => Some(call(&format!("mistake {}", mistake.id), code.trim())),
                _ => None,
            });
            Question {
                value: call("value", value),
                also: own
                    .also
                    .iter()
                    .enumerate()
                    .map(|(at, code)| call(&format!("also {at}"), code))
                    .collect(),
                mistakes: mistakes.collect(),
            }
        };
        Ok(cases.into_iter().enumerate().map(question).collect())
    }

    pub fn solved(&self) -> Result<Arc<Solved>, ReferenceError> {
        let make = || self.solve_values(0).map(Arc::new);
        match self.drawn.is_empty() || self.context.keeps_results {
            true => self.context.once(&[&self.exercise.id, &self.data_key()], make),
            false => make(),
        }
    }

    /// Runs the solution or, in a students' copy, reads what it gave.
    pub fn solve_values(&self, process: usize) -> Result<Solved, ReferenceError> {
        let mut solved = Solved::default();
        let mut asked = Vec::new();
        for (_, part, own) in value_parts(self.exercise) {
            let stored =
                self.exercise.results.get(&part.id).and_then(|all| json::unpack(all.get(&self.data_key())?));
            solved.results.extend(stored.iter().filter_map(Value::as_dict).flat_map(Dict::clone));
            let both = [self.questions((part, own), false)?, self.questions((part, own), true)?];
            asked.extend(both.into_iter().flatten().map(|question| (part, question)));
        }
        if asked.is_empty() || self.lab.solution.is_none() {
            return Ok(solved);
        }
        let firsts = asked.iter().unique_by(|(part, _)| &part.id);
        let functions = firsts.filter_map(|(part, question)| {
            let (name, _) =
                question.with_mistake(self, question.mistakes.iter().position(Option::is_some)?)?;
            let call = Call::of_code(format!("{} function", part.id), &name, Action::Evaluate(Dict::new()));
            Some((part, call.paused_at(question.value.pause.clone())))
        });
        let functions = functions.collect_vec();
        // Values come first, in case a mistake's expression changes a variable.
        let others = asked.iter().flat_map(|(_, question)| question.calls().skip(1));
        let calls = asked
            .iter()
            .map(|(_, own)| &own.value)
            .chain(others)
            .chain(functions.iter().map(|(_, call)| call));
        let run = self.run_solution(&calls.collect_vec(), process)?;
        self.ensure_whole(&run)?;
        for (part, call) in &functions {
            solved.set_by.extend(run.replies[&call.id].set_by.clone().map(|key| (part.id.clone(), key)));
        }
        for (part, Question { value, also, mistakes }) in &asked {
            for call in [value].into_iter().chain(also) {
                solved.results.insert(call.id.clone(), self.result(part, call, &run)?);
            }
            solved.set_by.extend(run.replies[&value.id].set_by.clone().map(|key| (part.id.clone(), key)));
            for (mistake, call) in
                part.mistakes.iter().zip(mistakes).filter_map(|(own, call)| Some((own, call.as_ref()?)))
            {
                let cause = match (&run.replies[&call.id].outcome, &run.replies[&call.id].unwritten) {
                    (Outcome::Returned(returned), _) => {
                        solved.results.insert(call.id.clone(), returned.value.clone());
                        continue;
                    }
                    // A faulty expression may well fail on some cases, as the faulty program would.
                    _ if matches!(&call.action, Action::Evaluate(values) if !values.is_empty()) => continue,
                    (Outcome::Raised(raised), _) => format!("raises {}: {}", raised.name, raised.message),
                    (_, Some(name)) => format!("uses `{name}`, which has no value there"),
                    _ => "does not finish".to_owned(),
                };
                solved
                    .faults
                    .push(mistake.at.problem(format!("in the solution, this mistake's `value` {cause}")));
            }
        }
        Ok(solved)
    }

    /// A part's cases, each with what its `answer`, or else the solution, gives.
    pub fn value_cases(
        &self,
        instance: &Instance<'_>,
        (part, own): (&Part, &ValuePart),
        results: &Dict,
        is_hidden: bool,
    ) -> Result<Vec<Case>, ReferenceError> {
        let mut cases =
            self.questions((part, own), is_hidden)?.iter().map(|own| own.case(results)).collect_vec();
        for Case { test, .. } in &mut cases {
            let Test::Drawn(Expectation { values, result, .. }) = test else { continue };
            if part.answer.is_some() || !part.conditions.is_empty() {
                *result =
                    part.answer.as_ref().map(|answer| answer.eval(&[values, &instance.shown])).transpose()?;
            }
        }
        Ok(cases)
    }
}
