//! Lab parts written wholly in a spec: drawn calls, judged by a formula, conditions or a solution.

use super::shape::{self, plain};
use super::{Case, Fault, Test, unchanged};
use crate::call::{Call, Returned};
use crate::judge::matching::renumbered;
use crate::spec::{CaseSpec, DrawnCalls, LabPart, Part, PartKind, Problem, RESULT, Sign};
use crate::value::{Dict, Value};

const NOT_RIGHT: &str = "The result is not right.";

pub fn cases(part: &Part, calls: &DrawnCalls, seed: &[&str], fixed: &Dict) -> Result<Vec<Case>, Problem> {
    let mut cases = Vec::new();
    for (spec, values) in CaseSpec::draw_all(&calls.cases, seed, fixed)? {
        let Some((function, arguments)) = &spec.call else { continue };
        let mut call =
            Call::new(function, arguments.eval(&[&values, fixed])?.as_list().unwrap_or_default().to_vec());
        call.is_bad_input = calls.raises.is_some();
        let test = match &calls.raises {
            Some(kind) => Test::Raises(kind.clone()),
            None => {
                let expected =
                    part.answer.as_ref().map(|answer| answer.eval(&[&values, fixed])).transpose()?;
                Test::Drawn { values, expected }
            }
        };
        cases.push(Case { calls: vec![call], test });
    }
    Ok(cases)
}

/// `scopes` are the case's values and the exercise's.
pub fn judge(
    part: &Part,
    call: &Call,
    returned: &Returned,
    expected: Option<&Value>,
    scopes: [&Dict; 2],
) -> Result<(), Fault> {
    let PartKind::Lab(LabPart::Drawn(spec)) = &part.kind else { return Ok(()) };
    let [values, shown] = scopes;
    let result = || {
        let conformed =
            expected.and_then(|like| shape::conform(&returned.value, like, spec.extra_keys, "").ok());
        Dict::from([(RESULT.to_owned(), conformed.unwrap_or_else(|| plain(&returned.value)))])
    };
    let name = |fault: Fault| {
        let mistake = part.mistakes.iter().find(|mistake| match &mistake.sign {
            Sign::Answer(formula) => {
                formula.eval(&scopes).is_ok_and(|faulty| compare(spec, returned, &faulty).is_ok())
            }
            Sign::When(formula) => formula.holds(&[&result(), values, shown]) == Ok(true),
            _ => false,
        });
        match mistake {
            // Its feedback says what is wrong.
            Some(mistake) if fault.broke == NOT_RIGHT => Fault::new("").named(&mistake.id),
            Some(mistake) => fault.named(&mistake.id),
            None => fault,
        }
    };
    if let Some(expected) = expected {
        compare(spec, returned, expected).map_err(|fault| name(fault).expecting(expected.clone()))?;
    }
    for condition in &part.conditions {
        let holds = condition.holds.holds(&[&result(), values, shown]);
        if holds == Ok(true) {
            continue;
        }
        let broke =
            condition.otherwise.as_ref().and_then(|text| text.render(&[shown]).ok()).unwrap_or_default();
        return Err(match (holds, &condition.mistake) {
            (Err(_), _) => Fault::bad_shape(format!("The result is not in the form asked for. {broke}")),
            (_, Some(mistake)) => Fault::new(broke).named(mistake),
            (_, None) => name(Fault::new(broke)),
        });
    }
    if spec.unchanged { unchanged(&call.args, returned) } else { Ok(()) }
}

fn compare(spec: &DrawnCalls, returned: &Returned, expected: &Value) -> Result<(), Fault> {
    let (got, expected) = match expected.as_list().filter(|_| spec.grouping) {
        Some(labels) => {
            (renumbered(&shape::list_of(labels.len(), &returned.value, "the result")?), renumbered(labels))
        }
        None => (shape::conform(&returned.value, expected, spec.extra_keys, "the result")?, expected.clone()),
    };
    if shape::is_close(&got, &expected) {
        return Ok(());
    }
    let mut entries = got.as_dict().into_iter().flatten();
    let wrong =
        entries.find(|(key, got)| expected.get(key).is_some_and(|expected| !shape::is_close(got, expected)));
    Err(Fault::new(wrong.map_or(NOT_RIGHT.to_owned(), |(key, _)| format!("\"{key}\" is not right."))))
}
