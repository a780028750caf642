//! Reads a function's result in the shape that a check expects.

use std::sync::Arc;

use super::Fault;
use crate::compare::{self, Difference, Mismatch, Shape};
use crate::value::{Object, Value};

/// Passed as `what` when a message is about the whole result, and not a piece of it.
pub const WHOLE: Option<&str> = None;

fn unexpected(what: Option<&str>, wanted: Shape, got: &Value) -> Fault {
    Fault::bad_shape(Difference::shape(wanted, got).describe(what))
}

pub fn list(value: &Value, what: Option<&str>) -> Result<Arc<[Value]>, Fault> {
    compare::items(value).ok_or_else(|| unexpected(what, Shape::List, value))
}

pub fn list_or_set(value: &Value, what: &str) -> Result<Arc<[Value]>, Fault> {
    if let Some(Object::Set(members)) = value.as_object() {
        Ok(members[..].into())
    } else {
        list(value, Some(what))
    }
}

pub fn list_of(length: usize, value: &Value, what: Option<&str>) -> Result<Arc<[Value]>, Fault> {
    let items = list(value, what)?;
    if items.len() != length {
        return Err(unexpected(what, Shape::ListOf(length), &Value::List(items)));
    }
    Ok(items)
}

/// A dict's entry, or a data frame's column.
pub fn field(value: &Value, key: &str, what: Option<&str>) -> Result<Value, Fault> {
    if let Some(entry) = value.get(key) {
        return Ok(entry.clone());
    }
    let key = Value::from(key);
    let entries = compare::entries(value, Some(&key)).ok_or_else(|| unexpected(what, Shape::Dict, value))?;
    let entry = entries.into_iter().find_map(|[own, entry]| (own == key).then_some(entry));
    entry.ok_or_else(|| Fault::bad_shape(Difference::from(Mismatch::MissingKey(key)).describe(what)))
}

pub fn number(value: &Value, what: &str) -> Result<f64, Fault> {
    value.as_f64().ok_or_else(|| unexpected(Some(what), Shape::Number, value))
}

pub fn numbers(items: &[Value], what: &str) -> Result<Vec<f64>, Fault> {
    let number = |item: &Value| {
        item.as_f64().ok_or_else(|| unexpected(Some(&format!("each item of {what}")), Shape::Number, item))
    };
    items.iter().map(number).collect()
}

/// Other languages may write an index as `3.0`.
pub fn whole_numbers(items: &[Value], what: &str) -> Result<Vec<i64>, Fault> {
    let whole = |item: &Value| match *item {
        Value::Int(whole) => Ok(whole),
        Value::Float(number) if number.fract() == 0.0 => Ok(number as i64),
        _ => Err(unexpected(Some(&format!("each item of {what}")), Shape::WholeNumber, item)),
    };
    items.iter().map(whole).collect()
}

/// Converts a result to plain data for a formula. A table becomes lists or dicts, whichever `like` has.
pub fn plain_like(value: &Value, like: &Value) -> Value {
    let shaped = match like {
        Value::List(likes) => list_of(likes.len(), value, WHOLE)
            .ok()
            .map(|items| items.iter().zip(likes.iter()).map(|(item, like)| plain_like(item, like)).collect()),
        Value::Dict(likes) => {
            let entry = |(key, like): (&String, _)| {
                Some((key.clone(), plain_like(&field(value, key, WHOLE).ok()?, like)))
            };
            likes.iter().map(entry).collect::<Option<Vec<_>>>().map(Value::dict)
        }
        _ => None,
    };
    shaped.unwrap_or_else(|| value.to_plain())
}
