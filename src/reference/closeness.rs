//! When two numbers count as the same.

/// Below this size a number is round-off, and all such numbers are equal.
const NEGLIGIBLE: f64 = 1e-12;
/// The reference is first rounded to this many digits, so that 1.4999999999999998 is 1.5.
const WORKING_DIGITS: i32 = 12;

/// The rule for a number that a person typed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Closeness {
    pub relative: f64,
    pub absolute: f64,
    /// The fewest significant digits that a rounded or cut answer may keep.
    pub digits: u8,
}

impl Default for Closeness {
    fn default() -> Self {
        Self { relative: 1e-6, absolute: 0.0, digits: 3 }
    }
}

impl Closeness {
    pub fn accepts(&self, typed: f64, reference: f64) -> bool {
        if !typed.is_finite() || !reference.is_finite() {
            return false;
        }
        (typed - reference).abs() <= (self.relative * reference.abs()).max(self.absolute)
            || typed.abs().max(reference.abs()) < NEGLIGIBLE
            || shortenings(reference).any(|short| short.digits >= self.digits && short.is(typed))
    }

    /// Whether `typed` is the reference, only rounded or cut too far. A lone whole digit is a guess.
    pub fn is_too_short(&self, typed: f64, reference: f64) -> bool {
        shortenings(reference).any(|short| {
            short.digits < self.digits && (short.digits > 1 || short.places > 0) && short.is(typed)
        })
    }

    /// Every rounding and cut of the reference that is accepted.
    pub fn roundings(&self, reference: f64) -> impl Iterator<Item = f64> {
        shortenings(reference).filter(|short| short.digits >= self.digits).map(|short| short.value)
    }

    /// Whether no accepted spelling of one number is accepted for the other.
    pub fn tells_apart(&self, a: f64, b: f64) -> bool {
        let reaches =
            |from: f64, to| self.accepts(from, to) || self.roundings(from).any(|n| self.accepts(n, to));
        // No shortening moves a number by a whole unit of its last kept digit.
        let reach = (10f64.powi(1 - i32::from(self.digits)) + self.relative) * (a.abs() + b.abs());
        (a - b).abs() > reach + self.absolute + 2.0 * NEGLIGIBLE || !(reaches(a, b) || reaches(b, a))
    }
}

/// The rule for a number that a program computed: in a lab or by a query.
pub fn computed_equal(got: f64, expected: f64) -> bool {
    (got - expected).abs() <= (1e-6 * expected.abs()).max(1e-9)
}

struct Shortening {
    value: f64,
    digits: u8,
    places: i32,
}

impl Shortening {
    /// A percentage or fraction reaches the same decimal by another route, a few bits off.
    fn is(&self, typed: f64) -> bool {
        (typed - self.value).abs() <= 1e-14 * self.value.abs()
    }
}

/// The reference cut, and rounded, to each number of decimal places; a half goes either way.
fn shortenings(reference: f64) -> impl Iterator<Item = Shortening> {
    let decimal = format!("{:.*e}", WORKING_DIGITS as usize - 1, reference.abs());
    let (mantissa, exponent) = decimal.split_once('e').unwrap_or_default();
    let mantissa: u64 = mantissa.replace('.', "").parse().unwrap_or(0);
    let exponent: i32 = exponent.parse().unwrap_or(0);
    (1..=WORKING_DIGITS).filter(move |digits| mantissa > 0 && *digits > exponent).flat_map(move |digits| {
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
        ] {
            assert!(rule.accepts(typed, reference), "{typed} for {reference}");
        }
        for (typed, reference) in [
            (0.67, 2.0 / 3.0),
            (0.668, 2.0 / 3.0),
            (1000.0, 999.0),
            (998.9, 999.0),
            (1230.0, 1234.5),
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
