//! Whether a typed value is a given reference value.

use crate::value::Value;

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
        seen.iter().position(|known| same(known, label, &|a, b| a == b)).unwrap_or_else(|| {
            seen.push(label);
            seen.len() - 1
        })
    };
    labels.iter().map(number).collect()
}

/// The same shape, with `numbers` true of each pair of numbers and texts equal in any letter case.
pub fn same(typed: &Value, reference: &Value, numbers: &dyn Fn(f64, f64) -> bool) -> bool {
    match (typed, reference) {
        (Value::List(typed), Value::List(reference)) => {
            typed.len() == reference.len()
                && typed.iter().zip(reference.iter()).all(|(a, b)| same(a, b, numbers))
        }
        (Value::Str(typed), Value::Str(reference)) => {
            typed.trim().to_lowercase() == reference.trim().to_lowercase()
        }
        (Value::Str(typed), Value::Bool(_)) => typed.eq_ignore_ascii_case(&reference.to_string()),
        (_, Value::Str(reference)) => {
            typed.as_f64().is_some_and(|typed| crate::number::read(reference) == Ok(typed))
        }
        _ => {
            typed.as_f64().zip(reference.as_f64()).is_some_and(|(typed, reference)| numbers(typed, reference))
        }
    }
}

/// Whether each item on the left can be paired with an item of its own on the right.
pub fn paired<A, B>(left: &[A], right: &[B], fits: impl Fn(&A, &B) -> bool) -> bool {
    let mut open: Vec<&B> = right.iter().collect();
    left.len() == right.len()
        && left
            .iter()
            .all(|item| open.iter().position(|other| fits(item, other)).map(|at| open.remove(at)).is_some())
}
