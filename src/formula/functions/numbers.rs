//! Functions of one number, which apply to each item of a list.

use super::{Call, Function, function};
use crate::formula::scalar::{self, Binary, as_int, finite, number, truncate};
use crate::formula::{Result, array, describe, fail};
use crate::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("abs", "x", |call| each(call, abs)),
    function("round", "x, ndigits=", round),
    function("floor", "x", |call| each(call, |x| to_whole(x, f64::floor))),
    function("ceil", "x", |call| each(call, |x| to_whole(x, f64::ceil))),
    function("int", "x", |call| each(call, |x| to_whole(&read::<i64>(x)?, f64::trunc))),
    function("float", "x", |call| each(call, |x| finite(number(&read::<f64>(x)?)?))),
    function("sqrt", "x", |call| real(call, f64::sqrt)),
    function("exp", "x", |call| real(call, libm::exp)),
    function("log", "x", |call| real(call, libm::log)),
    function("log2", "x", |call| real(call, libm::log2)),
    function("log10", "x", |call| real(call, libm::log10)),
    function("sign", "x", |call| each(call, sign)),
    function("isclose", "a, b, rtol=1e-05, atol=1e-08", isclose),
    function("dot", "a, b", dot),
];

/// Rounding to more decimal places than this, either side of the point, changes nothing further.
const MAX_PLACES: i64 = 330;
/// Rounding a float prints and parses its digits, which takes about this many steps.
const STEPS_PER_ROUNDING: usize = 20;

fn each(call: &Call, mut change: impl FnMut(&Value) -> Result<Value>) -> Result<Value> {
    array::map(call.get(0), &mut change)
}

fn real(call: &Call, change: fn(f64) -> f64) -> Result<Value> {
    each(call, |x| finite(change(number(x)?)))
}

fn abs(x: &Value) -> Result<Value> {
    match as_int(x) {
        Some(whole) => scalar::whole(whole.checked_abs()),
        None => finite(number(x)?.abs()),
    }
}

fn sign(x: &Value) -> Result<Value> {
    Ok(match as_int(x) {
        Some(whole) => whole.signum().into(),
        None if number(x)? == 0.0 => Value::Float(0.0),
        None => number(x)?.signum().into(),
    })
}

fn isclose(call: &mut Call) -> Result<Value> {
    let (relative, absolute) =
        (call.optional(2).map_or(Ok(1e-5), number)?, call.optional(3).map_or(Ok(1e-8), number)?);
    if relative < 0.0 || absolute < 0.0 {
        fail!("a tolerance is negative; give `rtol` and `atol` of 0 or more");
    }
    array::broadcast([call.get(0), call.get(1)], call.budget, |[a, b], _| {
        Ok(((number(a)? - number(b)?).abs() <= absolute + relative * number(b)?.abs()).into())
    })
}

fn to_whole(x: &Value, round: fn(f64) -> f64) -> Result<Value> {
    if let Some(whole) = as_int(x) {
        return Ok(whole.into());
    }
    let rounded = round(number(x)?);
    finite(rounded).and_then(|_| truncate(rounded))
}

/// Text as the number that it spells; anything else as it is.
fn read<T: std::str::FromStr + Into<Value>>(x: &Value) -> Result<Value> {
    match x.as_str().map(|text| text.trim().parse::<T>()) {
        None => Ok(x.clone()),
        Some(Ok(number)) => Ok(number.into()),
        Some(Err(_)) => fail!("expected digits, not {}", describe(x)),
    }
}

fn round(call: &mut Call) -> Result<Value> {
    let Some(places) = call.integer(1)? else { return each(call, |x| to_whole(x, f64::round_ties_even)) };
    let places = places.clamp(-MAX_PLACES, MAX_PLACES);
    array::map(call.get(0), &mut |x| {
        call.budget.spend(STEPS_PER_ROUNDING + places.unsigned_abs() as usize)?;
        match (as_int(x), usize::try_from(places)) {
            (Some(whole), Ok(_)) => Ok(whole.into()),
            (Some(whole), Err(_)) => {
                let unit = 10i128.pow(places.unsigned_abs().min(20) as u32);
                let (units, rest) = (i128::from(whole).div_euclid(unit), i128::from(whole).rem_euclid(unit));
                let up = 2 * rest > unit || (2 * rest == unit && units % 2 != 0);
                scalar::whole(i64::try_from((units + i128::from(up)) * unit).ok())
            }
            (None, Ok(_)) if number(x)?.fract() == 0.0 => Ok(x.clone()),
            // Python rounds the exact binary value, as printing does: 2.675 gives 2.67.
            (None, Ok(places)) => finite(format!("{:.places$}", number(x)?).parse().unwrap_or(f64::NAN)),
            (None, Err(_)) => {
                let unit = libm::exp10(-places as f64).min(f64::MAX);
                finite(number(x)? - libm::remainder(number(x)?, unit))
            }
        }
    })
}

fn dot(call: &mut Call) -> Result<Value> {
    let (a, b) = (call.get(0), call.get(1));
    if a.as_list().is_some() && b.as_list().is_some() {
        return array::matrix_product(a, b, call.budget);
    }
    array::broadcast([a, b], call.budget, |[a, b], _| Binary::Multiply.on_numbers(a, b))
}
