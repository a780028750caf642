//! R has no single values and no one empty value, and its vectors pick up names and dimensions on the way.
//! These differences say nothing about whether a result is right.

use super::pairing;
use crate::value::{Column, Object, Table, Value};

pub fn is_single(value: &Value) -> bool {
    !matches!(value, Value::None | Value::List(_) | Value::Dict(_))
        && !matches!(value.as_object(), Some(Object::Table(_) | Object::Set(_) | Object::Map(_)))
}

fn is_empty(value: &Value) -> bool {
    *value == Value::None
        || value.as_list().is_some_and(<[_]>::is_empty)
        || value.as_dict().is_some_and(|own| own.is_empty())
}

fn is_nan(value: &Value) -> bool {
    value.as_f64().is_some_and(f64::is_nan)
}

/// The result one step nearer to the expected one's form, if it differs in such a way.
pub(super) fn reshaped(got: &Value, expected: &Value) -> Option<Value> {
    let is_flat = |items: &[Value]| items.iter().all(|item| is_single(item) || *item == Value::None);
    let wrapped = || Value::from(vec![got.clone()]);
    Some(match (got, expected) {
        _ if is_empty(got) && is_empty(expected) => return (got != expected).then(|| expected.clone()),
        (_, Value::None) if is_nan(got) => Value::None,
        (_, Value::List(due)) if is_single(got) && due.len() == 1 => wrapped(),
        (_, Value::Dict(due)) if is_single(got) && due.len() == 1 => {
            Value::dict(due.keys().map(|key| (key, got.clone())))
        }
        (Value::List(items), _) if items.len() == 1 && is_single(expected) => items[0].clone(),
        (Value::List(items), Value::List(due)) => match (&items[..], &due[..]) {
            // A matrix of one row is as good as a vector.
            ([Value::List(row)], _) if due.len() > 1 && is_flat(due) => Value::List(row.clone()),
            ([_, _, ..], [Value::List(_)]) if is_flat(items) => wrapped(),
            _ => return None,
        },
        // A list keeps its order, with names or without.
        (Value::Dict(entries), Value::List(_)) => entries.values().cloned().collect(),
        _ => return Some(Object::Table(like_table(got, expected.as_table()?)?).into()),
    })
}

fn like_table(got: &Value, expected: &Table) -> Option<Table> {
    match (got, got.as_table()) {
        // A vector with no names is right if its items are in the right places.
        (Value::List(items), _) if expected.is_series => {
            Table::new(true, expected.index.clone(), vec![Column::new(Value::None, items)])
        }
        // Row names that nobody asked for.
        (_, Some(own)) if !own.is_series && !own.index.is_empty() && expected.index.is_empty() => {
            (own.columns.len() == expected.columns.len()).then(|| Table { index: Vec::new(), ..own.clone() })
        }
        _ => None,
    }
}

/// An item's outline for pairing, which is the same for all the forms that [`reshaped`] takes as one.
pub(super) fn outline(item: &Value) -> Value {
    let outline = pairing::outline(item);
    outline.leaves().into_iter().filter(|leaf| **leaf != Value::None && !is_nan(leaf)).cloned().collect()
}
