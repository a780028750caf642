//! Nested lists as NumPy arrays: shapes, broadcasting and work along an axis.

use std::sync::Arc;

use super::budget::Budget;
use super::scalar::Binary;
use super::{Result, describe, fail};
use crate::value::Value;

/// What a `for` visits: a list's items, a dict's keys or a text's characters.
pub fn iterate(value: &Value) -> Result<Arc<[Value]>> {
    Ok(match value {
        Value::List(items) => items.clone(),
        Value::Dict(entries) => entries.keys().map(|key| key.as_str().into()).collect(),
        Value::Str(text) => text.chars().map(|letter| letter.to_string().into()).collect(),
        other => fail!("expected a list, not {}", describe(other)),
    })
}

/// The length of each axis. Fails for a ragged list.
pub fn shape(value: &Value) -> Result<Vec<usize>> {
    fn fits(value: &Value, shape: &[usize]) -> bool {
        match (value.as_list(), shape.split_first()) {
            (Some(items), Some((length, inner))) => {
                items.len() == *length && items.iter().all(|item| fits(item, inner))
            }
            (items, axis) => items.is_none() && axis.is_none(),
        }
    }
    let first_items = std::iter::successors(value.as_list(), |items| items.first()?.as_list());
    let shape: Vec<usize> = first_items.map(<[Value]>::len).collect();
    if !fits(value, &shape) {
        fail!("a list is ragged: its rows differ in shape; use a comprehension, or ravel(…)");
    }
    Ok(shape)
}

/// Everything inside that is not a list, in order.
pub fn flatten(value: &Value) -> Vec<&Value> {
    fn visit<'a>(value: &'a Value, flat: &mut Vec<&'a Value>) {
        match value.as_list() {
            Some(items) => items.iter().for_each(|item| visit(item, flat)),
            None => flat.push(value),
        }
    }
    let mut flat = Vec::with_capacity(value.as_list().map_or(1, <[Value]>::len));
    visit(value, &mut flat);
    flat
}

/// An array of this shape, filled row by row.
pub fn build(shape: &[usize], next: &mut impl FnMut() -> Result<Value>) -> Result<Value> {
    match shape.split_first() {
        None => next(),
        Some((length, inner)) => (0..*length).map(|_| build(inner, next)).collect(),
    }
}

pub fn map(value: &Value, change: &mut impl FnMut(&Value) -> Result<Value>) -> Result<Value> {
    match value.as_list() {
        Some(items) => items.iter().map(|item| map(item, change)).collect(),
        None => change(value),
    }
}

/// Combines values element by element, stretching short shapes by NumPy's rule.
pub fn broadcast<const N: usize>(
    operands: [&Value; N],
    budget: &mut Budget,
    mut combine: impl FnMut([&Value; N], &mut Budget) -> Result<Value>,
) -> Result<Value> {
    let mut common: Vec<usize> = Vec::new();
    let mut ranks = [0; N];
    for (operand, rank) in operands.iter().zip(&mut ranks) {
        budget.weigh(operand)?;
        let own = shape(operand)?;
        *rank = own.len();
        if own.iter().rev().zip(common.iter().rev()).any(|(a, b)| a != b && *a != 1 && *b != 1) {
            fail!("shapes {common:?} and {own:?} do not match; each axis needs equal lengths, or length 1");
        }
        let (mut longer, shorter) = if own.len() > common.len() { (own, common) } else { (common, own) };
        for (length, other) in longer.iter_mut().rev().zip(shorter.iter().rev()) {
            *length = if *length == 1 { *other } else { *length };
        }
        common = longer;
    }
    budget.reserve(&common)?;
    stretch(operands, ranks, &common, &mut |items| {
        // Text and dicts cost their size each time that stretching repeats them.
        for item in items.iter().filter(|item| item.as_f64().is_none()) {
            budget.weigh(item)?;
        }
        combine(items, budget)
    })
}

fn stretch<const N: usize>(
    operands: [&Value; N],
    ranks: [usize; N],
    shape: &[usize],
    combine: &mut impl FnMut([&Value; N]) -> Result<Value>,
) -> Result<Value> {
    let Some((length, inner)) = shape.split_first() else { return combine(operands) };
    let at = |position: usize| {
        std::array::from_fn(|which| match operands[which].as_list() {
            Some(items) if ranks[which] >= shape.len() => &items[position.min(items.len() - 1)],
            _ => operands[which],
        })
    };
    (0..*length).map(|position| stretch(at(position), ranks, inner, combine)).collect()
}

/// An axis as counted from the front, given that -1 is the last.
pub fn axis(axis: i64, rank: usize) -> Result<usize> {
    match from_either_end(axis, rank) {
        Some(axis) => Ok(axis),
        None => {
            fail!("there is no axis {axis} in {}; axes count from 0", crate::text::count(rank, "dimension"))
        }
    }
}

/// Turns each line of items along an axis into one value, or all the items when there is no axis.
pub fn reduce(
    value: &Value,
    along: Option<i64>,
    summarise: impl Fn(&[&Value]) -> Result<Value>,
) -> Result<Value> {
    let mut shape = shape(value)?;
    let flat = flatten(value);
    let Some(along) = along else { return summarise(&flat) };
    let along = axis(along, shape.len())?;
    let length = shape.remove(along);
    let stride: usize = shape[along..].iter().product();
    let mut made = 0;
    build(&shape, &mut || {
        let start = made / stride * stride * length + made % stride;
        made += 1;
        summarise(&(0..length).map(|step| flat[start + step * stride]).collect::<Vec<_>>())
    })
}

/// `a @ b`, for vectors and matrices.
pub fn matrix_product(a: &Value, b: &Value, budget: &mut Budget) -> Result<Value> {
    budget.weigh(a)?;
    budget.weigh(b)?;
    let (left, right) = (shape(a)?, shape(b)?);
    let (rows, shared, columns) = match (left.split_last(), right.split_first()) {
        (Some((width, rows)), Some((height, columns)))
            if width == height && rows.len().max(columns.len()) < 2 =>
        {
            (rows, *width, columns)
        }
        _ => fail!("shapes {left:?} and {right:?} have no matrix product; the inner lengths must be equal"),
    };
    let result = [rows, columns].concat();
    budget.reserve(&result)?;
    budget.spend(result.iter().product::<usize>().saturating_mul(shared))?;
    let (a, b, width) = (flatten(a), flatten(b), columns.first().copied().unwrap_or(1));
    let mut made = 0;
    build(&result, &mut || {
        let (row, column) = (made / width, made % width);
        made += 1;
        let mut pairs = (0..shared).map(|step| (a[row * shared + step], b[step * width + column]));
        pairs.try_fold(Value::Int(0), |total, (a, b)| match (a, b) {
            (Value::Bool(a), Value::Bool(b)) => Ok((total == Value::Bool(true) || (*a && *b)).into()),
            _ => Binary::Add.on_numbers(&total, &Binary::Multiply.on_numbers(a, b)?),
        })
    })
}

/// A position among `length` items, where -1 is the last.
pub fn from_either_end(position: i64, length: usize) -> Option<usize> {
    let position = if position < 0 { position + length as i64 } else { position };
    usize::try_from(position).ok().filter(|position| *position < length)
}
