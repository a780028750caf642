//! Lab parts written wholly in a spec: drawn calls, judged by a formula, conditions or a solution.

use super::{Case, Fault, Test, shape, unchanged};
use crate::compare::{Comparison, Difference, Mismatch, Shape, Tolerance, is_single, items};
use crate::kinds::lab::spec::{DrawnCalls, LabPart, RESULT};
use crate::run::call::{Call, Returned};
use crate::spec::{CaseSpec, Part, Problem, Symptom};
use crate::submission::answers::matching::renumbered;
use crate::value::{Dict, Value, format_number};

/// What is expected of one case drawn from the spec.
#[derive(Clone, Default)]
pub struct Expectation {
    /// What the case drew.
    pub values: Dict,
    /// The part's `answer`, or the solution's result once that has been run.
    pub result: Option<Value>,
    pub also: Vec<Value>,
    /// By mistake: what its `value` gives.
    pub mistakes: Vec<Option<Value>>,
}

pub fn cases(part: &Part, calls: &DrawnCalls, seed: &[&str], fixed: &Dict) -> Result<Vec<Case>, Problem> {
    let mut cases = Vec::new();
    for (spec, values) in CaseSpec::draw_all(&calls.cases, seed, fixed)? {
        let Some((function, arguments)) = &spec.call else { continue };
        let mut call =
            Call::new(function, arguments.eval(&[&values, fixed])?.as_list().unwrap_or_default().to_vec());
        call.is_bad_input = calls.raises.is_some();
        let test = match &calls.raises {
            Some(kind) => Test::Raises { kind: kind.clone(), good_calls: [].into() },
            None => {
                let result = part.answer.as_ref().map(|answer| answer.eval(&[&values, fixed])).transpose()?;
                let also =
                    part.also.iter().map(|also| also.eval(&[&values, fixed])).collect::<Result<_, _>>()?;
                Test::Drawn(Expectation { values, result, also, mistakes: Vec::new() })
            }
        };
        cases.push(Case { calls: vec![call], test });
    }
    Ok(cases)
}

/// `shown` holds the exercise's values. `is_plain_json` says that the result came as plain JSON.
pub fn judge(
    part: &Part,
    call: &Call,
    returned: &Returned,
    expected: &Expectation,
    shown: &Dict,
    is_plain_json: bool,
) -> Result<(), Fault> {
    let Some(spec) = part.details.downcast_ref().and_then(LabPart::drawn) else { return Ok(()) };
    let values = &expected.values;
    let result = || {
        let like = expected.result.as_ref().map(Value::to_plain).unwrap_or_default();
        Dict::from([(RESULT.to_owned(), shape::plain_like(&returned.value, &like))])
    };
    let is_given_by = |formulas_value: &Value| compare(part, spec, returned, formulas_value, true).is_ok();
    // A result of the wrong shape shows only a mistake that has a wrong shape too.
    let known_mistake = |misshapen_for: Option<&Value>| {
        let shows = |faulty: &Value| {
            let is_misshapen = |due| {
                let faulty = Returned { value: faulty.clone(), ..Returned::default() };
                compare(part, spec, &faulty, due, true).is_err_and(|difference| difference.is_of_shape())
            };
            is_given_by(faulty) && misshapen_for.is_none_or(is_misshapen)
        };
        let mistake = part.mistakes.iter().enumerate().find(|(at, mistake)| match &mistake.symptom {
            Symptom::Value(_) => matches!(expected.mistakes.get(*at), Some(Some(faulty)) if shows(faulty)),
            Symptom::Answer(formula) => formula.eval(&[values, shown]).is_ok_and(|faulty| shows(&faulty)),
            Symptom::When(formula) => {
                misshapen_for.is_none() && formula.holds(&[&result(), values, shown]) == Ok(true)
            }
            _ => false,
        });
        mistake.map(|(_, mistake)| mistake.id.as_str())
    };
    if let Some(due) = &expected.result
        && let Err(difference) = compare(part, spec, returned, due, is_plain_json || part.answer.is_some())
        && !expected.also.iter().any(is_given_by)
    {
        let mistake = known_mistake(difference.is_of_shape().then_some(due));
        // A function's shape is part of what is asked. A variable's is seldom stated.
        let axes = (spec.cases.is_empty() && difference.is_of_shape())
            .then(|| comparison(part, spec, is_plain_json).only_axes(&returned.value, due));
        let difference = axes.flatten().unwrap_or(difference);
        let mut fault = Fault::of(difference, mistake).expecting(due.clone());
        fault.is_secret = spec.cases.is_empty();
        if fault.is_secret
            && fault.mistake.is_none()
            && may_be_rounded(comparison(part, spec, is_plain_json), &returned.value, due)
        {
            fault.message += " It is close, so if you rounded, do not.";
        }
        return Err(fault);
    }
    for condition in &part.conditions {
        let mut holds = condition.holds.holds(&[&result(), values, shown]);
        if holds.is_err() && spec.has_only_vectors && is_single(&returned.value) {
            let vector = Dict::from([(RESULT.to_owned(), vec![returned.value.to_plain()].into())]);
            holds = condition.holds.holds(&[&vector, values, shown]);
        }
        if holds == Ok(true) {
            continue;
        }
        let message =
            condition.otherwise.as_ref().and_then(|text| text.render(&[shown]).ok()).unwrap_or_default();
        return Err(match (holds, &condition.mistake) {
            (Err(_), _) => Fault::bad_shape(format!("The result is not in the form asked for. {message}")),
            (_, Some(mistake)) => Fault::new(message).named(mistake),
            (_, None) => Fault { mistake: known_mistake(None).map(str::to_owned), ..Fault::new(message) },
        });
    }
    if spec.unchanged { unchanged(&call.args, returned) } else { Ok(()) }
}

/// Whether the result is near, and has fewer decimals than are due.
fn may_be_rounded(comparison: Comparison, got: &Value, due: &Value) -> bool {
    let is_short = |value: &Value| {
        let plain = value.to_plain();
        let mut numbers =
            plain.leaves().into_iter().filter_map(Value::as_f64).filter(|number| number.is_finite());
        numbers.all(|number| {
            (number * 1e4).round() / 1e4 == number || format_number(number).parse() == Ok(number)
        })
    };
    let tolerance = Tolerance { absolute: Some(0.05), ..comparison.tolerance };
    is_short(got) && !is_short(due) && Comparison { tolerance, ..comparison }.matches(got, due)
}

fn comparison(part: &Part, spec: &DrawnCalls, is_plain_json: bool) -> Comparison {
    Comparison {
        tolerance: part.rule.closeness.tolerance,
        any_order: spec.ordered == Some(false),
        extra_keys: spec.extra_keys,
        is_plain_json,
        has_only_vectors: spec.has_only_vectors,
        in_table: false,
    }
}

pub fn compare(
    part: &Part,
    spec: &DrawnCalls,
    returned: &Returned,
    expected: &Value,
    is_plain_json: bool,
) -> Result<(), Difference> {
    // A single value comes apart from its name, which counts only against a dict.
    let named = (spec.has_only_vectors && expected.as_dict().is_some() && is_single(&returned.value))
        .then(|| Value::dict([(returned.name.as_deref().unwrap_or_default(), returned.value.clone())]));
    let Some(labels) = items(expected).filter(|_| spec.grouping) else {
        return comparison(part, spec, is_plain_json)
            .check(named.as_ref().unwrap_or(&returned.value), expected);
    };
    let own = items(&returned.value).filter(|own| own.len() == labels.len());
    let own = own.ok_or_else(|| Difference::shape(Shape::ListOf(labels.len()), &returned.value))?;
    if renumbered(&own) == renumbered(&labels) { Ok(()) } else { Err(Mismatch::Unequal.into()) }
}
