//! Whether a typed number matches the reference: within the tolerance, or correctly rounded.

use super::{Number, Tolerance};

/// Below this size a number is round-off, and all such numbers are equal.
const NEGLIGIBLE: f64 = 1e-12;
/// The reference is first rounded to this many digits, so that 1.4999999999999998 is 1.5.
const WORKING_DIGITS: i32 = 12;

/// The rule for a number that a person typed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Closeness {
    pub tolerance: Tolerance,
    /// The fewest significant digits that a rounded or cut answer may keep.
    pub digits: u8,
}

impl Default for Closeness {
    fn default() -> Self {
        Self { tolerance: Tolerance::default(), digits: 3 }
    }
}

impl Closeness {
    pub fn accepts<'n>(&self, typed: impl Into<Number<'n>>, reference: impl Into<Number<'n>>) -> bool {
        let (typed, reference) = (typed.into(), reference.into());
        let (number, due) = (typed.to_f64(), reference.to_f64());
        if (number - due).abs() > self.reach(number, due) {
            return false;
        }
        // 1230 is 1234.5 to three digits, though it has no decimal places.
        let is_rounded_before_the_point =
            || self.shortenings(due).any(|short| short.places < 0 && short.is(number));
        (self.is_close(number, due) || is_rounded_before_the_point())
            && !self.tolerance.whole_numbers_differ(typed, reference)
    }

    /// Whether `typed` is within the tolerance, or is the reference to some number of decimal places.
    /// Students' numbers are drawn under conditions that use this, so it must never change.
    pub fn is_close(&self, typed: f64, reference: f64) -> bool {
        self.tolerance.is_near(typed, reference, 0.0)
            || (!self.tolerance.has_no_floor && typed.abs() < NEGLIGIBLE && reference.abs() < NEGLIGIBLE)
            || self.shortenings(reference).any(|short| short.places >= 0 && short.is(typed))
    }

    /// Whether `typed` is the reference with too few digits kept. A one-digit whole number counts as a guess.
    pub fn is_too_short(&self, typed: f64, reference: f64) -> bool {
        shortenings(reference).filter(|short| short.places >= 0).any(|short| {
            short.digits < self.digits && (short.digits > 1 || short.places > 0) && short.is(typed)
        })
    }

    /// The reference rounded and cut to each number of decimal places that keeps enough digits.
    pub fn roundings(&self, reference: f64) -> impl Iterator<Item = f64> {
        self.shortenings(reference).filter(|short| short.places >= 0).map(|short| short.value)
    }

    /// Whether no rounding of one number is close to the other.
    pub fn tells_apart(&self, a: f64, b: f64) -> bool {
        let reaches =
            |from: f64, to| self.is_close(from, to) || self.roundings(from).any(|n| self.is_close(n, to));
        (a - b).abs() > self.reach(a, b) || !(reaches(a, b) || reaches(b, a))
    }

    /// Numbers further apart than this are not close: rounding moves one by less than a unit of its last kept digit.
    fn reach(&self, a: f64, b: f64) -> f64 {
        let share = 10f64.powi(1 - i32::from(self.digits)) + self.tolerance.relative();
        share * (a.abs() + b.abs()) + self.tolerance.absolute() + 2.0 * NEGLIGIBLE
    }

    fn shortenings(&self, reference: f64) -> impl Iterator<Item = Shortening> {
        shortenings(reference).filter(|short| short.digits >= self.digits)
    }
}

struct Shortening {
    value: f64,
    digits: u8,
    places: i32,
}

impl Shortening {
    /// Allows for round-off, since a typed percentage or fraction may be a few bits off the same decimal.
    fn is(&self, typed: f64) -> bool {
        (typed - self.value).abs() <= 1e-14 * self.value.abs()
    }
}

/// The reference both cut and rounded to each number of digits, so an exact half may go up or down.
fn shortenings(reference: f64) -> impl Iterator<Item = Shortening> {
    let decimal = format!("{:.*e}", WORKING_DIGITS as usize - 1, reference.abs());
    let (mantissa, exponent) = decimal.split_once('e').unwrap_or_default();
    let mantissa: u64 = mantissa.replace('.', "").parse().unwrap_or(0);
    let exponent: i32 = exponent.parse().unwrap_or(0);
    (1..=WORKING_DIGITS).filter(move |_| mantissa > 0).flat_map(move |digits| {
        let places = digits - 1 - exponent;
        let unit = 10u64.pow((WORKING_DIGITS - digits) as u32);
        let cut = mantissa / unit;
        let rounds_up = 2 * (mantissa % unit) >= unit;
        (cut..=cut + u64::from(rounds_up)).map(move |kept| Shortening {
            value: (kept as f64 / libm::exp10(f64::from(places))).copysign(reference),
            digits: digits as u8,
            places,
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roundings_and_cuts_need_three_digits() {
        let rule = Closeness::default();
        for (typed, reference) in [
            (0.667, 2.0 / 3.0),
            (0.666, 2.0 / 3.0),
            (-0.666, -2.0 / 3.0),
            (1.87, 1.875),
            (1.88, 1.875),
            (706.0, 706.4),
            (1230.0, 1234.5),
        ] {
            assert!(rule.accepts(typed, reference), "{typed} for {reference}");
        }
        for (typed, reference) in [
            (0.67, 2.0 / 3.0),
            (0.668, 2.0 / 3.0),
            (1000.0, 999.0),
            (998.9, 999.0),
            (1200.0, 1234.5),
            (1230.0, 1234.0),
            (2_000_001.0, 2e6),
            (1.49, 1.4999999999999998),
            (0.0, 1e-9),
            (f64::NAN, 1.0),
        ] {
            assert!(!rule.accepts(typed, reference), "{typed} for {reference}");
        }
    }

    #[test]
    fn too_short_is_not_a_lone_whole_digit() {
        let rule = Closeness::default();
        assert!(rule.is_too_short(0.67, 2.0 / 3.0) && rule.is_too_short(0.7, 2.0 / 3.0));
        assert!(rule.is_too_short(35.0, 34.67));
        assert!(!rule.is_too_short(1.0, 1.5));
    }

    #[test]
    fn numbers_that_share_a_rounding_are_not_apart() {
        let rule = Closeness::default();
        assert!(
            !rule.tells_apart(10.06, 10.19) && !rule.tells_apart(2.0, 2.0) && !rule.tells_apart(0.0, 0.0)
        );
        assert!(rule.tells_apart(10.04, 10.14) && rule.tells_apart(999.0, 1000.0));
    }
}
