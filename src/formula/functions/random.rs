//! The draws that variants are made of. Students' numbers depend on how each one uses the stream,
//! so that must never change.

use std::sync::Arc;

use super::{Call, Function, count, function};
use crate::formula::{Result, array, fail, scalar, truth};
use crate::reference::random::Stream;
use crate::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("integers", "low, high=, size=", integers),
    function("uniform", "low, high, size=", uniform),
    function("normal", "mean, sd, size=", normal),
    function("choice", "items, size=, replace=True", choice),
    function("permutation", "items", permutation),
];

fn stream<'a>(call: &'a mut Call) -> Result<&'a mut Stream> {
    match call.stream.as_deref_mut() {
        Some(stream) => Ok(stream),
        None => fail!("nothing can be drawn here; draw the value in a variant, and use its name"),
    }
}

/// One draw, or an array of them whose size is the argument in `slot`.
fn fill(call: &mut Call, slot: usize, mut draw: impl FnMut(&mut Stream) -> Result<Value>) -> Result<Value> {
    let size = call.optional(slot).map(array::flatten).unwrap_or_default();
    let shape = size.into_iter().map(count).collect::<Result<Vec<_>>>()?;
    call.budget.reserve(&shape)?;
    let stream = stream(call)?;
    array::build(&shape, &mut || draw(stream))
}

fn integers(call: &mut Call) -> Result<Value> {
    let first = scalar::integer(call.get(0))?;
    let (low, high) = call.integer(1)?.map_or((0, first), |high| (first, high));
    if low >= high {
        fail!("no whole number is from {low} up to {high}, which is excluded; raise `high`");
    }
    fill(call, 2, |stream| Ok(stream.integer(low, high).into()))
}

fn uniform(call: &mut Call) -> Result<Value> {
    let (low, high) = (scalar::number(call.get(0))?, scalar::number(call.get(1))?);
    if low > high {
        fail!("`low` is {low}, above `high`, which is {high}; swap them");
    }
    fill(call, 2, |stream| scalar::finite(stream.uniform(low, high)))
}

fn normal(call: &mut Call) -> Result<Value> {
    let (mean, sd) = (scalar::number(call.get(0))?, scalar::number(call.get(1))?);
    if sd < 0.0 {
        fail!("`sd` is {sd:?}; give a standard deviation of 0 or more");
    }
    fill(call, 2, |stream| scalar::finite(mean + sd * stream.normal()))
}

/// The first argument's items; a whole number `n` stands for `range(n)`, as in NumPy.
fn population(call: &mut Call) -> Result<Arc<[Value]>> {
    let Value::Int(_) = call.get(0) else { return array::iterate(call.get(0)) };
    let size = count(call.get(0))?;
    call.budget.reserve(&[size])?;
    Ok((0..size).map(Value::from).collect())
}

fn choice(call: &mut Call) -> Result<Value> {
    let mut items = population(call)?.to_vec();
    let (total, replace) = (items.len(), call.optional(2).map_or(Ok(true), truth)?);
    fill(call, 1, |stream| {
        if items.is_empty() {
            fail!(
                "too few to choose from ({}); give more, or lower `size`",
                crate::text::count(total, "item")
            );
        }
        let position = stream.below(items.len());
        Ok(if replace { items[position].clone() } else { items.swap_remove(position) })
    })
}

fn permutation(call: &mut Call) -> Result<Value> {
    let mut items = population(call)?.to_vec();
    stream(call)?.shuffle(&mut items);
    Ok(items.into())
}
