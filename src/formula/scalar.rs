//! Python's operators on single values.

use std::cmp::Ordering;

use super::budget::Budget;
use super::{Result, describe, fail};
use crate::value::Value::{self, Bool, Float, Int, List, Str};

#[derive(Clone, Copy, Debug)]
pub enum Unary {
    Plus,
    Minus,
    Invert,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

pub fn finite(number: f64) -> Result<Value> {
    if !number.is_finite() {
        fail!("a result is not a finite number; check for overflow, or a root or log of a negative or zero");
    }
    Ok(Float(number))
}

/// Turns the `None` of overflowed checked arithmetic into an error.
pub fn whole(result: Option<i64>) -> Result<Value> {
    match result {
        Some(whole) => Ok(Int(whole)),
        None => fail!("a whole number is too large (over 64 bits); use a float, such as 2.0 for 2"),
    }
}

pub fn truncate(number: f64) -> Result<Value> {
    whole(i64::try_from(number as i128).ok())
}

pub fn as_int(value: &Value) -> Option<i64> {
    match *value {
        Bool(flag) => Some(flag.into()),
        Int(whole) => Some(whole),
        _ => None,
    }
}

pub fn integer(value: &Value) -> Result<i64> {
    match as_int(value) {
        Some(whole) => Ok(whole),
        None if matches!(value, Float(_)) => {
            fail!("expected a whole number, not {}; use int(…) or `//`", describe(value))
        }
        None => fail!("expected a whole number, not {}", describe(value)),
    }
}

pub fn number(value: &Value) -> Result<f64> {
    match value.as_f64() {
        Some(number) => Ok(number),
        None => fail!("expected a number, not {}", describe(value)),
    }
}

impl Unary {
    pub fn apply(self, value: &Value) -> Result<Value> {
        match (self, value) {
            (Self::Plus, Float(_)) => Ok(value.clone()),
            (Self::Minus, Float(number)) => Ok(Float(-number)),
            (Self::Plus, _) => integer(value).map(Int),
            (Self::Minus, _) => whole(integer(value)?.checked_neg()),
            // Python gives -2 and NumPy gives False.
            (Self::Invert, Bool(_)) => fail!("`~` is ambiguous on a single True or False; use `not`"),
            (Self::Invert, _) => Ok(Int(!integer(value)?)),
        }
    }

    /// The operator on an item of a list, where NumPy treats True and False as logic.
    pub fn apply_in_list(self, value: &Value) -> Result<Value> {
        match (self, value) {
            (Self::Invert, Bool(flag)) => Ok(Bool(!flag)),
            (_, Bool(_)) => fail!("a mask has no sign; use `~` to invert it, or int(…) for its 0s and 1s"),
            _ => self.apply(value),
        }
    }
}

impl Binary {
    pub fn apply(self, a: &Value, b: &Value, budget: &mut Budget) -> Result<Value> {
        match (self, a, b) {
            (Self::And, Bool(a), Bool(b)) => Ok(Bool(a & b)),
            (Self::Or, Bool(a), Bool(b)) => Ok(Bool(a | b)),
            (Self::Xor, Bool(a), Bool(b)) => Ok(Bool(a ^ b)),
            (Self::Add, Str(a), Str(b)) => {
                budget.reserve(&[a.len() + b.len()])?;
                Ok(format!("{a}{b}").into())
            }
            (Self::Multiply, Str(text), Int(times)) | (Self::Multiply, Int(times), Str(text)) => {
                let times = usize::try_from(*times).unwrap_or(0);
                budget.reserve(&[text.len().saturating_mul(times)])?;
                Ok(text.repeat(times).into())
            }
            _ => self.on_numbers(a, b),
        }
    }

    /// The operator on items of lists, where NumPy treats True and False as logic.
    pub fn apply_in_list(self, a: &Value, b: &Value, budget: &mut Budget) -> Result<Value> {
        match (self, a, b) {
            (Self::Add, Bool(_), Bool(_)) => Self::Or.apply(a, b, budget),
            (Self::Multiply, Bool(_), Bool(_)) => Self::And.apply(a, b, budget),
            (Self::Subtract, Bool(_), Bool(_)) => fail!("masks cannot be subtracted; use `^`, or int(…)"),
            _ => self.apply(a, b, budget),
        }
    }

    pub fn on_numbers(self, a: &Value, b: &Value) -> Result<Value> {
        let (x, y) = (number(a)?, number(b)?);
        let divides = matches!(self, Self::Divide | Self::FloorDivide | Self::Remainder);
        if (divides && y == 0.0) || (self == Self::Power && x == 0.0 && y < 0.0) {
            fail!("division by zero; check the divisor");
        }
        if let Some((a, b)) = as_int(a).zip(as_int(b)) {
            return self.on_integers(a, b);
        }
        finite(match self {
            Self::Add => x + y,
            Self::Subtract => x - y,
            Self::Multiply => x * y,
            Self::Divide => x / y,
            Self::FloorDivide => floor_divide(x, y).0,
            Self::Remainder => floor_divide(x, y).1,
            Self::Power if y == 2.0 => x * x,
            Self::Power => libm::pow(x, y),
            _ => {
                fail!("`& | ^ << >>` need masks or whole numbers; bracket each comparison, as in (a < b) & c")
            }
        })
    }

    fn on_integers(self, a: i64, b: i64) -> Result<Value> {
        let rounds_down = || a.wrapping_rem(b) != 0 && (a < 0) != (b < 0);
        whole(match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => return finite(a as f64 / b as f64),
            Self::FloorDivide => a.checked_div(b).map(|quotient| quotient - i64::from(rounds_down())),
            Self::Remainder => Some(a.wrapping_rem(b) + if rounds_down() { b } else { 0 }),
            Self::Power if b < 0 => return finite(libm::pow(a as f64, b as f64)),
            // Only 0, 1 and -1 have powers past the 64th that fit, so the exponent is capped, keeping its parity.
            Self::Power => a.checked_pow(b.min(64 + b % 2) as u32),
            Self::ShiftLeft | Self::ShiftRight if b < 0 => fail!("a shift is negative; shift the other way"),
            Self::ShiftLeft => i64::try_from(i128::from(a) << b.min(64)).ok(),
            Self::ShiftRight => Some(a >> b.min(63)),
            Self::And => Some(a & b),
            Self::Or => Some(a | b),
            Self::Xor => Some(a ^ b),
        })
    }
}

/// The floored quotient, and the remainder with the divisor's sign.
fn floor_divide(x: f64, y: f64) -> (f64, f64) {
    let remainder = x % y;
    let quotient = ((x - remainder) / y).round();
    if remainder != 0.0 && (remainder < 0.0) != (y < 0.0) {
        (quotient - 1.0, remainder + y)
    } else {
        (quotient, remainder)
    }
}

impl Comparison {
    pub fn holds(self, a: &Value, b: &Value) -> Result<bool> {
        Ok(match self {
            Self::Equal => equal(a, b),
            Self::Unequal => !equal(a, b),
            Self::Less => order(a, b)?.is_lt(),
            Self::AtMost => order(a, b)?.is_le(),
            Self::Greater => order(a, b)?.is_gt(),
            Self::AtLeast => order(a, b)?.is_ge(),
        })
    }
}

/// Python's `==` on whole values, for which 1, 1.0 and True are the same.
pub fn equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (List(a), List(b)) => a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| equal(a, b)),
        (Value::Dict(a), Value::Dict(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| equal(a, b)))
        }
        (Value::Object(_), _) => false,
        _ => order_numbers(a, b).map_or_else(|| a == b, Ordering::is_eq),
    }
}

/// Python's order: numbers by size, and text and lists by their first difference.
pub fn order(a: &Value, b: &Value) -> Result<Ordering> {
    match (a, b) {
        (Str(a), Str(b)) => Ok(a.cmp(b)),
        (List(a), List(b)) => match a.iter().zip(b.iter()).find(|(a, b)| !equal(a, b)) {
            Some((a, b)) => order(a, b),
            None => Ok(a.len().cmp(&b.len())),
        },
        _ => match order_numbers(a, b) {
            Some(ordering) => Ok(ordering),
            None => fail!("{} and {} have no order; compare like with like", describe(a), describe(b)),
        },
    }
}

fn order_numbers(a: &Value, b: &Value) -> Option<Ordering> {
    let (x, y) = (a.as_f64()?, b.as_f64()?);
    // Past 2^53, different whole numbers share a float.
    let exact = |value, float: f64| as_int(value).map_or(float as i128, i128::from);
    Some(x.partial_cmp(&y)?.then_with(|| exact(a, x).cmp(&exact(b, y))))
}
