//! When two numbers count as the same, whether typed, queried or returned.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed, ToPrimitive};

use crate::value::{Object, Value};

/// The relative error allowed unless the rubric sets another.
pub const DEFAULT_RELATIVE: f64 = 1e-6;
/// A computed number may be this far off, however small the reference is.
const COMPUTED_FLOOR: f64 = 1e-9;
/// A float this near to a whole number is whole.
const WHOLE_WITHIN: f64 = 1e-9;
/// Floats this large are nearly all whole, so they are compared as estimates and not as whole numbers.
const LARGEST_WHOLE_FLOAT: f64 = 1e15;

/// A number that keeps whole values exact, which an `f64` cannot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number<'a> {
    Int(i64),
    Big(&'a BigInt),
    Float(f64),
}

impl<'a> Number<'a> {
    /// `True` counts as 1, as in Python.
    pub fn of(value: &'a Value) -> Option<Self> {
        match (value, value.as_object()) {
            (Value::Bool(flag), _) => Some(Self::Int((*flag).into())),
            (Value::Int(whole), _) => Some(Self::Int(*whole)),
            (Value::Float(number), _) => Some(Self::Float(*number)),
            (_, Some(Object::BigInt(whole))) => Some(Self::Big(whole)),
            _ => None,
        }
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(whole) => whole as f64,
            Self::Big(whole) => whole.to_f64().unwrap_or(f64::NAN),
            Self::Float(number) => number,
        }
    }

    pub fn is_whole(self) -> bool {
        match self {
            Self::Float(number) => (number - number.round()).abs() <= WHOLE_WITHIN,
            _ => true,
        }
    }

    /// A float is taken as it is written, so `1e30` is ten to the thirtieth.
    fn to_whole(self) -> Option<BigInt> {
        match self {
            Self::Int(whole) => Some(whole.into()),
            Self::Big(whole) => Some(whole.clone()),
            Self::Float(number) => number.round().to_string().parse().ok(),
        }
    }
}

impl From<f64> for Number<'_> {
    fn from(number: f64) -> Self {
        Self::Float(number)
    }
}

/// The error that a rubric allows. A field is `None` if the rubric does not set it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    pub relative: Option<f64>,
    pub absolute: Option<f64>,
    /// Turns off the built-in allowance near zero, because the part's rule sets `absolute` itself.
    pub has_no_floor: bool,
}

impl Tolerance {
    /// Allows only what writing a number out and reading it back may change.
    pub const EXACT: Self = Self { relative: Some(1e-13), absolute: None, has_no_floor: true };

    pub fn relative(&self) -> f64 {
        self.relative.unwrap_or(DEFAULT_RELATIVE)
    }

    pub fn absolute(&self) -> f64 {
        self.absolute.unwrap_or(0.0)
    }

    /// The rule for a number that a program or a query computed. NaN and the infinities match themselves.
    pub fn accepts<'n>(&self, got: impl Into<Number<'n>>, expected: impl Into<Number<'n>>) -> bool {
        let (got, expected) = (got.into(), expected.into());
        got == expected
            || matches!((got, expected), (Number::Float(a), Number::Float(b)) if a.is_nan() && b.is_nan())
            || (self.is_near(got.to_f64(), expected.to_f64(), self.computed_floor())
                && !self.whole_numbers_differ(got, expected))
    }

    pub(super) fn computed_floor(&self) -> f64 {
        if self.has_no_floor { 0.0 } else { COMPUTED_FLOOR }
    }

    /// Whether `got` is within the tolerance or the `floor`, edges included.
    pub(super) fn is_near(&self, got: f64, expected: f64, floor: f64) -> bool {
        let allowed = (self.relative() * expected.abs()).max(self.absolute()).max(floor);
        // In binary, 0.4 - 0.3 is a little more than 0.1.
        let round_off = 2.0 * f64::EPSILON * got.abs().max(expected.abs());
        got.is_finite() && expected.is_finite() && (got - expected).abs() <= allowed + round_off
    }

    /// Whether both are whole and differ by more than the rubric explicitly allows. Defaults do not apply here.
    pub(super) fn whole_numbers_differ(&self, got: Number<'_>, expected: Number<'_>) -> bool {
        let is_estimate = matches!(expected, Number::Float(number) if number.abs() >= LARGEST_WHOLE_FLOAT);
        if is_estimate || got == expected || !got.is_whole() || !expected.is_whole() {
            return false;
        }
        let Some((whole, due)) = got.to_whole().zip(expected.to_whole()) else { return true };
        // A float also stands for its exact binary value, as 2.0 ** 100 does.
        let is_exact =
            matches!(got, Number::Float(number) if BigInt::from_f64(number).as_ref() == Some(&due));
        let allowed = (self.relative.unwrap_or(0.0) * expected.to_f64().abs()).max(self.absolute());
        let difference = (whole - due).abs().to_f64().unwrap_or(f64::INFINITY);
        !is_exact && difference > allowed * (1.0 + 2.0 * f64::EPSILON)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_must_be_equal_unless_the_rubric_allows_more() {
        let (default, huge) = (Tolerance::default(), BigInt::from(10).pow(30));
        assert!(!default.accepts(20_240_305.0, 20_240_301.0) && default.accepts(20_240_301.5, 20_240_301.0));
        assert!(!default.accepts(Number::Int(1 << 53), Number::Int((1 << 53) + 1)));
        assert!(default.accepts(1e30, Number::Big(&huge)) && default.accepts(1.000_000_1e30, 1e30));
        assert!(!default.accepts(Number::Big(&(&huge + 1)), Number::Big(&huge)));
        let cents = Tolerance { absolute: Some(0.01), ..default };
        assert!(!cents.accepts(20_240_305.0, 20_240_301.0));
        assert!(Tolerance { relative: Some(0.01), ..default }.accepts(101.0, 100.0));
    }

    #[test]
    fn edges_count_and_a_parts_own_rule_removes_the_floor() {
        let tenth = Tolerance { absolute: Some(0.1), ..Tolerance::default() };
        assert!(tenth.accepts(0.4, 0.3) && tenth.accepts(0.2, 0.3) && !tenth.accepts(0.400_000_1, 0.3));
        let none = Tolerance { absolute: Some(0.0), has_no_floor: true, ..Tolerance::default() };
        assert!(Tolerance::default().accepts(0.0, 3e-20) && !none.accepts(0.0, 3e-20));
    }
}
