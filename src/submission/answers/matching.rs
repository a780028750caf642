//! Whether a typed value is a given reference value.

use super::spelling;
use crate::compare::{Comparison, Number, Tolerance};
use crate::value::Value;

pub type NumberRule<'r> = dyn Fn(Number<'_>, Number<'_>) -> bool + 'r;

pub fn exactly(typed: Number<'_>, reference: Number<'_>) -> bool {
    Tolerance::EXACT.accepts(typed, reference)
}

/// One-dimensional points with their brackets off: `[[1], [9]]` is `[1, 9]`.
pub fn flattened(value: &Value) -> Value {
    let only = |item: &Value| {
        item.as_list().and_then(|row| <&[Value; 1]>::try_from(row).ok()).map(|row| row[0].clone())
    };
    value.as_list().and_then(|items| items.iter().map(only).collect()).unwrap_or_else(|| value.clone())
}

/// Labels renamed 0, 1, 2, … in order of first appearance.
pub fn renumbered(labels: &[Value]) -> Value {
    let mut seen: Vec<&Value> = Vec::new();
    let number = |label| {
        seen.iter().position(|known| same(known, label, &exactly)).unwrap_or_else(|| {
            seen.push(label);
            seen.len() - 1
        })
    };
    labels.iter().map(number).collect()
}

/// Whether two values have one shape, with numbers equal by the rule `numbers` and texts equal in any case.
pub fn same(typed: &Value, reference: &Value, numbers: &NumberRule<'_>) -> bool {
    match (typed, reference) {
        (Value::List(typed), Value::List(reference)) => {
            typed.len() == reference.len()
                && typed.iter().zip(reference.iter()).all(|(a, b)| same(a, b, numbers))
        }
        (Value::Str(typed), Value::Str(reference)) => {
            let plain = |text: &str| spelling::tidied(text).to_lowercase();
            plain(typed) == plain(reference)
        }
        (Value::Object(_), Value::Object(_)) if Number::of(typed).is_none() => {
            Comparison::default().matches(typed, reference)
        }
        (Value::Str(typed), Value::Bool(_)) => typed.eq_ignore_ascii_case(&reference.to_string()),
        (_, Value::Str(reference)) => {
            typed.as_f64().is_some_and(|typed| crate::text::number::read(reference) == Ok(typed))
        }
        _ => Number::of(typed)
            .zip(Number::of(reference))
            .is_some_and(|(typed, reference)| numbers(typed, reference)),
    }
}
