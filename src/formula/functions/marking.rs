//! Comparing values by the rule for typed answers.

use super::{Call, Function, function};
use crate::compare::Closeness;
use crate::formula::{Result, scalar};
use crate::value::Value;

pub const FUNCTIONS: &[Function] =
    &[function("close", "typed, reference", close), function("apart", "a, b, *others", apart)];

/// Comparing two numbers may go through all their roundings.
const STEPS_PER_COMPARISON: usize = 30;

fn close(call: &mut Call) -> Result<Value> {
    let same = |typed, reference| Closeness::default().is_close(typed, reference);
    compare(call.get(0), call.get(1), call, &same).map(Value::from)
}

fn apart(call: &mut Call) -> Result<Value> {
    let (values, same) = (call.arguments, |a, b| !Closeness::default().tells_apart(a, b));
    for (position, a) in values.iter().enumerate() {
        for b in &values[..position] {
            if compare(a, b, call, &same)? {
                return Ok(false.into());
            }
        }
    }
    Ok(true.into())
}

fn compare(a: &Value, b: &Value, call: &mut Call, same: &impl Fn(f64, f64) -> bool) -> Result<bool> {
    let size = call.budget.weigh(a)?;
    call.budget.spend(size * STEPS_PER_COMPARISON)?;
    Ok(alike(a, b, same))
}

fn alike(a: &Value, b: &Value, same: &impl Fn(f64, f64) -> bool) -> bool {
    match (a, b) {
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| alike(bare(a), bare(b), same))
        }
        (Value::Dict(a), Value::Dict(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| alike(a, b, same)))
        }
        _ => a.as_f64().zip(b.as_f64()).map_or_else(|| scalar::equal(a, b), |(a, b)| same(a, b)),
    }
}

/// Unwraps `[3]` to `3`, so that a one-dimensional point matches in either form.
fn bare(item: &Value) -> &Value {
    match item.as_list() {
        Some([only]) if only.as_f64().is_some() => only,
        _ => item,
    }
}
