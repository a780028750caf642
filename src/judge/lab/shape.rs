//! Reads a function's result in the shape that a check expects.

use std::sync::Arc;

use super::Fault;
use crate::reference::closeness::computed_equal;
use crate::text::{clip, count};
use crate::value::{Dict, Value};

/// The adapter's mark on a pandas axis with names, which may stand for a dict or for a list.
const LABELLED: &str = "$labelled";

fn unexpected(what: &str, wanted: &str, got: &Value) -> Fault {
    let got = match got {
        Value::None => "None".to_owned(),
        Value::List(items) => format!("a list of {}", count(items.len(), "item")),
        Value::Dict(_) => "a dict".to_owned(),
        other => clip(&other.to_python(), 40).into_owned(),
    };
    let advice = if what == "the result" && got == "None" { " Is a `return` missing?" } else { "" };
    Fault::bad_shape(format!("Expected {what} to be {wanted}, and it is {got}.{advice}"))
}

pub fn list(value: &Value, what: &str) -> Result<Arc<[Value]>, Fault> {
    match value {
        Value::List(items) => Ok(Arc::clone(items)),
        Value::Dict(entries) if entries.contains_key(LABELLED) => {
            Ok(entries.values().skip(1).cloned().collect())
        }
        other => Err(unexpected(what, "a list", other)),
    }
}

pub fn list_of(length: usize, value: &Value, what: &str) -> Result<Arc<[Value]>, Fault> {
    let items = list(value, what)?;
    if items.len() != length {
        return Err(unexpected(what, &format!("a list of {}", count(length, "item")), &Value::List(items)));
    }
    Ok(items)
}

/// A dict's entry, or a data frame's column.
pub fn field(value: &Value, key: &str, what: &str) -> Result<Value, Fault> {
    let column = || {
        let cell = |row: &Value| row.get(LABELLED).and(row.get(key)).cloned();
        list(value, what).ok().filter(|rows| !rows.is_empty())?.iter().map(cell).collect()
    };
    value.get(key).cloned().or_else(column).ok_or_else(|| match value {
        Value::Dict(_) => Fault::bad_shape(format!("There is no key \"{key}\" in {what}.")),
        other => unexpected(what, &format!("a dict with the key \"{key}\""), other),
    })
}

pub fn number(value: &Value, what: &str) -> Result<f64, Fault> {
    value.as_f64().ok_or_else(|| unexpected(what, "a number", value))
}

pub fn numbers(items: &[Value], what: &str) -> Result<Vec<f64>, Fault> {
    let number = |item: &Value| {
        item.as_f64().ok_or_else(|| unexpected(&format!("each item of {what}"), "a number", item))
    };
    items.iter().map(number).collect()
}

/// Other languages may write an index as `3.0`.
pub fn whole_numbers(items: &[Value], what: &str) -> Result<Vec<i64>, Fault> {
    let whole = |item: &Value| match *item {
        Value::Int(whole) => Ok(whole),
        Value::Float(number) if number.fract() == 0.0 => Ok(number as i64),
        _ => Err(unexpected(&format!("each item of {what}"), "a whole number", item)),
    };
    items.iter().map(whole).collect()
}

/// The value in the shape of `like`, so that the two can be compared leaf by leaf.
pub fn conform(value: &Value, like: &Value, extra_keys: bool, what: &str) -> Result<Value, Fault> {
    match like {
        Value::List(likes) => {
            let inner = format!("each item of {what}");
            let items = list_of(likes.len(), value, what)?;
            items
                .iter()
                .zip(likes.iter())
                .map(|(item, like)| conform(item, like, extra_keys, &inner))
                .collect()
        }
        Value::Dict(likes) => {
            let mut keys = value.as_dict().into_iter().flat_map(Dict::keys);
            let is_extra = |key: &&String| *key != LABELLED && !likes.contains_key(*key);
            if let Some(key) = keys.find(is_extra).filter(|_| !extra_keys) {
                return Err(Fault::bad_shape(format!(
                    "There is an unexpected key \"{}\" in {what}.",
                    clip(key, 40)
                )));
            }
            if likes.is_empty() && value.as_dict().is_none() {
                return Err(unexpected(what, "a dict", value));
            }
            let entry = |(key, like): (&String, &Value)| {
                Ok((
                    key.clone(),
                    conform(&field(value, key, what)?, like, extra_keys, &format!("\"{key}\""))?,
                ))
            };
            Ok(likes.iter().map(entry).collect::<Result<Dict, Fault>>()?.into())
        }
        Value::Int(_) | Value::Float(_) => number(value, what).map(|_| value.clone()),
        _ => Ok(value.clone()),
    }
}

/// Without the adapter's marks: a labelled axis becomes a dict.
pub fn plain(value: &Value) -> Value {
    match value {
        Value::List(items) => items.iter().map(plain).collect(),
        Value::Dict(entries) => Value::dict(
            entries.iter().filter(|(key, _)| *key != LABELLED).map(|(key, item)| (key, plain(item))),
        ),
        leaf => leaf.clone(),
    }
}

fn alike(a: &Value, b: &Value, numbers: fn(f64, f64) -> bool) -> bool {
    match (a, b) {
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| alike(a, b, numbers))
        }
        (Value::Dict(a), Value::Dict(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| alike(a, b, numbers)))
        }
        _ => match a.as_f64().zip(b.as_f64()) {
            Some((a, b)) => a == b || (a.is_nan() && b.is_nan()) || (b.is_finite() && numbers(a, b)),
            None => a == b,
        },
    }
}

pub fn is_close(got: &Value, expected: &Value) -> bool {
    alike(got, expected, computed_equal)
}

/// Equal but for what writing a number out and reading it back may do.
pub fn is_same(a: &Value, b: &Value) -> bool {
    alike(a, b, |a, b| (a - b).abs() <= 1e-13 * b.abs())
}
