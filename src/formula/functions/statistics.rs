//! NumPy's summaries, of a whole array or along one axis.

use std::cmp::Ordering;

use super::{Call, Function, function};
use crate::formula::scalar::{self, Binary, finite};
use crate::formula::{Result, array, fail};
use crate::reference::moments;
use crate::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("sum", "x, *, axis=", |call| reduce(call, sum)),
    function("mean", "x, *, axis=", |call| reduce(call, |items| finite(moments::mean(&numbers(items)?)))),
    function("median", "x, *, axis=", |call| reduce(call, |items| finite(moments::median(numbers(items)?)))),
    function("percentile", "x, q, *, axis=", percentile),
    function("var", "x, *, axis=, ddof=0", |call| spread(call, |variance| variance)),
    function("std", "x, *, axis=, ddof=0", |call| spread(call, f64::sqrt)),
    function("min", "x, *others, axis=", |call| extreme(call, Ordering::Less)),
    function("max", "x, *others, axis=", |call| extreme(call, Ordering::Greater)),
    function("argmin", "x, *, axis=", |call| reduce(call, |items| Ok(best(items, Ordering::Less)?.into()))),
    function("argmax", "x, *, axis=", |call| {
        reduce(call, |items| Ok(best(items, Ordering::Greater)?.into()))
    }),
];

fn reduce(call: &Call, summarise: impl Fn(&[&Value]) -> Result<Value>) -> Result<Value> {
    array::reduce(call.get(0), call.integer(1)?, summarise)
}

fn check_filled(items: &[&Value]) -> Result<()> {
    if items.is_empty() {
        fail!("the list is empty; give at least one item");
    }
    Ok(())
}

fn numbers(items: &[&Value]) -> Result<Vec<f64>> {
    check_filled(items)?;
    items.iter().copied().map(scalar::number).collect()
}

fn sum(items: &[&Value]) -> Result<Value> {
    if items.iter().any(|item| matches!(item, Value::Float(_))) {
        return finite(moments::sum(numbers(items)?));
    }
    items.iter().try_fold(Value::Int(0), |total, item| Binary::Add.on_numbers(&total, item))
}

fn percentile(call: &mut Call) -> Result<Value> {
    let (x, axis) = (call.get(0), call.integer(2)?);
    array::map(call.get(1), &mut |q| {
        let percent = scalar::number(q)?;
        if !(0.0..=100.0).contains(&percent) {
            fail!("`q` is {percent:?}; give a percentage from 0 to 100");
        }
        call.budget.weigh(x)?;
        array::reduce(x, axis, |items| finite(moments::percentile(numbers(items)?, percent)))
    })
}

fn spread(call: &Call, finish: fn(f64) -> f64) -> Result<Value> {
    let ddof = call.optional(2).map_or(Ok(0.0), scalar::number)?;
    reduce(call, |items| {
        let numbers = numbers(items)?;
        if ddof >= numbers.len() as f64 {
            fail!(
                "ddof={ddof} needs more than {}; give more, or lower it",
                crate::text::count(numbers.len(), "value")
            );
        }
        finite(finish(moments::variance(&numbers, ddof)))
    })
}

/// The first position of the least or the greatest item.
fn best(items: &[&Value], wanted: Ordering) -> Result<usize> {
    check_filled(items)?;
    (0..items.len()).try_fold(0, |best, next| {
        Ok(if scalar::order(items[next], items[best])? == wanted { next } else { best })
    })
}

fn extreme(call: &mut Call, wanted: Ordering) -> Result<Value> {
    let pick = |items: &[&Value]| Ok(items[best(items, wanted)?].clone());
    let others = &call.arguments[2..];
    if others.is_empty() {
        return reduce(call, pick);
    }
    if call.optional(1).is_some() {
        fail!("`axis` goes with one list; drop it to compare several arguments item by item");
    }
    others.iter().try_fold(call.get(0).clone(), |so_far, next| {
        array::broadcast([&so_far, next], call.budget, |pair, _| pick(&pair))
    })
}
