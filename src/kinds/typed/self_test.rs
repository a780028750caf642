//! Typed answers: the reference is right however it is rounded, and each mistake is named.

use itertools::Itertools;

use super::reading::Asked;
use super::spec::{Form, Typed};
use crate::compare::Number;
use crate::kinds::kind::{Trial, passes_trivially, verdict_name};
use crate::report::Status;
use crate::spec::instance::Instance;
use crate::spec::{Expr, Part, Problem, Symptom};
use crate::submission::answers::matching::{exactly, flattened};
use crate::submission::answers::spelling::{accepted, written};
use crate::text::clip;
use crate::value::Value;

/// How many short spellings to try: the shortest truncation, and the shortest rounding if it differs.
const SHORTEST: usize = 2;

impl Trial<'_> {
    pub(super) fn typed_answers(&mut self) {
        let Instance { exercise, answers, .. } = self.instance;
        let mut sound = Vec::new();
        for (position, part, typed) in exercise.parts_of::<Typed>() {
            let (Some(formula), Some(reference)) = (&part.answer, answers.get(&part.id)) else { continue };
            if self.keep_problem(check_shape(self.instance, typed, formula, reference)).is_some() {
                self.side_formulas(part, typed, reference);
                sound.push((position, part, spellings(part, reference)));
            }
        }
        let sheet = |choice: usize| {
            sound.iter().map(move |(_, part, all)| (*part, &**all.get(choice).unwrap_or(&all[0])))
        };
        let mut refused = Vec::new();
        for choice in (0..=SHORTEST).unique_by(|choice| sheet(*choice).map(|(_, typed)| typed).collect_vec())
        {
            let reports = self.grade_answers(sheet(choice));
            for ((position, ..), (part, typed)) in
                sound.iter().zip(sheet(choice)).filter(|_| !reports.is_empty())
            {
                if reports[*position].status != Status::Correct && !refused.contains(position) {
                    self.expect_correct(
                        part,
                        &reports[*position],
                        &format!("the reference answer `{}`", clip(typed, 60)),
                    );
                    refused.push(*position);
                }
            }
        }
        for (earlier, (position, part, _)) in
            sound.iter().enumerate().filter(|(_, own)| !refused.contains(&own.0))
        {
            self.typed_mistakes(*position, part, &sheet(0).take(earlier).collect_vec());
        }
    }

    /// `earlier` holds the right answers to the parts before this one.
    fn typed_mistakes(&mut self, position: usize, part: &Part, earlier: &[(&Part, &str)]) {
        let scopes = [&self.instance.answers, &self.instance.shown];
        for (number, mistake) in part.mistakes.iter().enumerate() {
            let value = match &mistake.symptom {
                Symptom::Answer(formula) => self.keep_problem(formula.eval(&scopes)),
                Symptom::When(formula) => self.keep_problem(formula.holds(&scopes)).and(None),
                _ => None,
            };
            // `None` says that the mistake cannot be made on these numbers.
            let Some(value) = value.filter(|value| *value != Value::None) else { continue };
            let mut verdicts = Vec::new();
            for typed in spellings(part, &value) {
                let reports = self.grade_answers(earlier.iter().copied().chain([(part, &*typed)]));
                verdicts.extend(
                    reports
                        .get(position)
                        .map(|report| verdict_name(report.status, report.mistake.as_deref())),
                );
            }
            self.record_mistake((position, number), verdicts);
        }
    }

    fn side_formulas(&mut self, part: &Part, typed: &Typed, reference: &Value) {
        let Instance { answers, shown, .. } = self.instance;
        let Some(asked) = self.keep_problem(Asked::new(&typed.form, shown, Some(reference))) else { return };
        let is_close = |a: Number<'_>, b: Number<'_>| part.rule.closeness.accepts(a, b);
        let zeros = flattened(&with_numbers(reference, &mut std::iter::repeat(Some(0.0))));
        let is_measure = matches!(asked, Asked::Number | Asked::List { .. });
        // Only the textbook's numbers are checked, since a student's may give a near-zero answer by chance.
        if is_measure
            && self.student.is_none()
            && asked.matches(&zeros, reference, &is_close)
            && !asked.matches(&zeros, reference, &exactly)
        {
            self.problems.push(passes_trivially(part, "0"));
        }
        for also in &part.also {
            self.keep_problem(
                also.eval(&[answers, shown])
                    .and_then(|value| check_shape(self.instance, typed, also, &value)),
            );
        }
        for route in &typed.routes {
            let Some(value) = self.keep_problem(route.eval(&[answers, shown])) else { continue };
            if !asked.matches(&flattened(&value), reference, &is_close) {
                let cause = format!(
                    "this route gives {}, and `answer` {}; fix the route or the answer",
                    brief(&value),
                    brief(reference)
                );
                self.problems.push(route.failure(cause));
            }
        }
        if let Some(possible) = &typed.possible
            && self.keep_problem(possible.holds(&[answers, shown])) == Some(false)
        {
            self.problems.push(
                possible.failure("this does not hold of the reference answer; fix `possible` or `answer`"),
            );
        }
    }
}

fn brief(value: &Value) -> String {
    clip(&written(value), 60).into_owned()
}

fn check_shape(instance: &Instance<'_>, typed: &Typed, formula: &Expr, value: &Value) -> Result<(), Problem> {
    let is_number = |leaf: &Value| matches!(leaf, Value::Int(_) | Value::Float(_));
    let leaves = value.leaves();
    let is_filled_list = value.as_list().is_some() && !leaves.is_empty();
    let is_share = |leaf: &&Value| leaf.as_f64().is_some_and(|share| (-1e-9..=1.0 + 1e-9).contains(&share));
    let asked = Asked::new(&typed.form, &instance.shown, Some(value))?;
    let remedy = match (&typed.form, &asked) {
        (Form::Number, _) if !is_number(value) && !is_filled_list => {
            "make it a number, or change `kind`".to_owned()
        }
        (Form::List { .. }, _) if !is_filled_list => "make it a list with something in it".to_owned(),
        (_, Asked::Choice(options))
            if !options.iter().any(|option| asked.matches(option, value, &exactly)) =>
        {
            format!("make it one of the options, {}", brief(&options.clone().into()))
        }
        (_, Asked::Grouping { items, .. }) if value.as_list().map(<[_]>::len) != Some(items.len()) => {
            format!("make it a list of {} labels, one for each item", items.len())
        }
        _ if typed.share && !leaves.iter().all(is_share) => {
            "keep it between 0 and 1, or remove `share`".to_owned()
        }
        _ => return Ok(()),
    };
    Err(formula.failure(format!("this gives {}; {remedy}", brief(value))))
}

/// A value as `solution` prints it, and then at each accepted rounding, the shortest first.
fn spellings(part: &Part, value: &Value) -> Vec<String> {
    let is_measure = part.details.downcast_ref().is_some_and(Typed::is_measure);
    let closeness = part.rule.closeness;
    let roundings = |leaf: &&Value| match **leaf {
        // Longer roundings are within the tolerance, so they get the same verdict as the value itself.
        Value::Float(number) if is_measure => {
            let is_coarse =
                |rounded: &f64| (rounded - number).abs() > closeness.tolerance.relative() * number.abs();
            closeness.roundings(number).take_while(is_coarse).collect()
        }
        _ => Vec::new(),
    };
    let roundings: Vec<Vec<f64>> = value.leaves().iter().map(roundings).collect();
    let rounded = |choice: usize| {
        let mut numbers = roundings.iter().map(|all| all.get(choice).copied());
        with_numbers(value, &mut numbers).to_python()
    };
    let most = roundings.iter().map(Vec::len).max().unwrap_or(0);
    [accepted(value, part)].into_iter().chain((0..most).map(rounded)).unique().collect()
}

/// The value with each leaf replaced by the next of `numbers`, where that is one.
fn with_numbers(value: &Value, numbers: &mut impl Iterator<Item = Option<f64>>) -> Value {
    match value {
        Value::List(items) => items.iter().map(|item| with_numbers(item, numbers)).collect(),
        leaf => numbers.next().flatten().map_or_else(|| leaf.clone(), Value::from),
    }
}
