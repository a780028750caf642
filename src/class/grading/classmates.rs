//! Finds students whose wrong answers are right for one classmate's numbers. Right answers are indexed by
//! value, and each student is compared with a bounded number of classmates.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use crate::class::ledger::results::Numbers;
use crate::class::outline::Outline;
use crate::kinds::typed::Typed;
use crate::report::class::Coincidence;
use crate::report::{Report, Status};
use crate::spec::instance::Instance;
use crate::submission::answers::spelling;
use crate::value::Value;

/// One or two exercises can agree by chance.
const MIN_EXERCISES: usize = 3;
/// The most classmates with whom one student is compared; those who share the rarest values come first.
const MAX_COMPARED: usize = 100;
/// Small whole numbers agree often, so a match is dropped if chance alone would give this many.
const MAX_EXPECTED_BY_CHANCE: f64 = 0.02;

/// The numbers in the typed parts of a report, and the right ones.
pub fn numbers(outline: &Outline, student: Option<&str>, report: &Report) -> Result<Numbers> {
    let mut numbers = Numbers::default();
    let mut parts = outline.parts.iter().zip(report.parts()).enumerate();
    for exercise in &outline.pack.exercises {
        let instance =
            exercise.variant.as_ref().map(|_| Instance::new(outline.pack, exercise, student)).transpose()?;
        for (at, ((_, part), (_, verdict))) in parts.by_ref().take(exercise.parts.len()) {
            // Choices and labels take too few values to tell students apart.
            let is_measure = part.details.downcast_ref().is_some_and(Typed::is_measure);
            let Some(instance) = instance.as_ref().filter(|_| is_measure) else { continue };
            numbers.right.extend(instance.answers.get(&part.id).and_then(flat).map(|value| (at, value)));
            let text = verdict
                .answer
                .as_deref()
                .filter(|_| matches!(verdict.status, Status::Wrong | Status::Carried));
            let typed = text.and_then(|text| spelling::number_or_list(text).ok());
            numbers.wrong.extend(typed.as_ref().and_then(flat).map(|value| (at, value)));
        }
    }
    Ok(numbers)
}

fn flat(value: &Value) -> Option<Vec<f64>> {
    value.leaves().into_iter().map(Value::as_f64).collect()
}

pub fn coincidences(outline: &Outline, class: &[(&str, &Numbers)]) -> Vec<Coincidence> {
    let mut holders: HashMap<(usize, String), Vec<usize>> = HashMap::new();
    for (student, (_, numbers)) in class.iter().enumerate() {
        for (part, value) in &numbers.right {
            for key in BTreeSet::from([rounded(value), cut(value)]) {
                holders.entry((*part, key)).or_default().push(student);
            }
        }
    }
    let mut found = Vec::new();
    for (id, numbers) in class {
        let held = |(part, value): &(usize, Vec<f64>)| {
            holders.get(&(*part, rounded(value))).map_or(&[][..], Vec::as_slice)
        };
        let mut wrong: Vec<_> = numbers.wrong.iter().map(|answer| (answer, held(answer))).collect();
        wrong.retain(|(_, holders)| !holders.is_empty());
        if wrong.len() < MIN_EXERCISES {
            continue;
        }
        wrong.sort_by_key(|(_, holders)| holders.len());
        let rivals: BTreeSet<usize> =
            wrong.iter().flat_map(|(_, holders)| *holders).take(MAX_COMPARED).copied().collect();
        for (classmate, theirs) in rivals.into_iter().map(|rival| class[rival]) {
            // For each exercise that agrees, the share of the class for whom its rarest value is right too.
            let mut shares: BTreeMap<&str, f64> = BTreeMap::new();
            for ((at, typed), holders) in &wrong {
                let (exercise, part) = outline.parts[*at];
                let is_right = |(other, right): &(usize, Vec<f64>)| {
                    other == at
                        && right.len() == typed.len()
                        && typed.iter().zip(right).all(|(a, b)| part.rule.closeness.accepts(*a, *b))
                };
                if theirs.right.iter().any(is_right) {
                    // Count the holders other than this classmate. The 0.1 keeps the estimated chance above zero.
                    let others = (holders.len() - 1) as f64 + 0.1;
                    shares.entry(&exercise.id).or_insert(others / class.len() as f64);
                }
            }
            let expected_by_chance = class.len() as f64 * shares.values().product::<f64>();
            if shares.len() >= MIN_EXERCISES && expected_by_chance <= MAX_EXPECTED_BY_CHANCE {
                let exercises = shares.into_keys().map(str::to_owned).collect();
                found.push(Coincidence {
                    student: (*id).to_owned(),
                    classmate: classmate.to_owned(),
                    exercises,
                });
            }
        }
    }
    found
}

fn rounded(value: &[f64]) -> String {
    value.iter().map(|number| format!("{:.2e} ", number + 0.0)).collect()
}

/// Like `rounded`, but truncated to the three significant digits.
fn cut(value: &[f64]) -> String {
    let cut = |number: &f64| {
        let digits = format!("{:.11e}", number + 0.0);
        let (mantissa, exponent) = digits.split_once('e').unwrap_or_default();
        format!("{}e{exponent} ", &mantissa[..mantissa.len().saturating_sub(9)])
    };
    value.iter().map(cut).collect()
}
