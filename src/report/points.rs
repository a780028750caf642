//! Marks, held exactly, so that six sixths are one point.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize, Serializer};

/// The units in a point: the least number that 10,000 and every number up to 32 divide.
const UNITS: i128 = 25 * 144_403_552_893_600;
/// Points are shown to four decimals, and a float that is no simple fraction is rounded to as many.
const SHOWN_PARTS: i128 = 10_000;
/// How a float is recognised as a fraction: pairs of the largest denominator and the error allowed.
/// The first pair is for computed values, and the second for typed ones such as `0.16667`.
const FRACTIONS: [(i128, f64); 2] = [(2000, 1e-9), (32, 5e-6)];

/// A number of points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(from = "f64")]
pub struct Points(i128);

impl Points {
    /// No points.
    pub const ZERO: Self = Self(0);

    /// The points as a float.
    pub fn as_f64(self) -> f64 {
        // With four decimals or fewer, both operands are exact as floats, so 0.1 comes out as 0.1.
        match self.0 % (UNITS / SHOWN_PARTS) {
            0 => (self.0 / (UNITS / SHOWN_PARTS)) as f64 / SHOWN_PARTS as f64,
            _ => self.0 as f64 / UNITS as f64,
        }
    }

    /// Whether these are no points.
    pub fn is_zero(&self) -> bool {
        *self == Self::ZERO
    }

    /// A share of these points, where 1 is all of them.
    pub fn share(self, fraction: f64) -> Self {
        if fraction == 1.0 { self } else { Self::from(self.as_f64() * fraction) }
    }

    /// The points as they are shown, to four decimals.
    pub fn rounded(self) -> Self {
        Self::in_parts(self.as_f64(), SHOWN_PARTS)
    }

    /// "+1.5" or "−1".
    pub(crate) fn signed(self) -> String {
        if self < Self::ZERO { format!("−{}", Self::ZERO - self) } else { format!("+{self}") }
    }

    fn in_parts(points: f64, parts: i128) -> Self {
        // The cast to 64 bits keeps even an absurd number far from overflowing a sum.
        Self(i128::from((points * parts as f64).round() as i64) * (UNITS / parts))
    }
}

impl From<f64> for Points {
    fn from(points: f64) -> Self {
        let is_near = |parts: i128, limit: f64| {
            (points - (points * parts as f64).round() / parts as f64).abs() <= limit
        };
        let fraction = || {
            FRACTIONS.iter().find_map(|(most, limit)| {
                (3..=*most).find(|parts| UNITS % parts == 0 && is_near(*parts, *limit))
            })
        };
        let parts = if is_near(SHOWN_PARTS, 1e-9) { None } else { fraction() };
        Self::in_parts(points, parts.unwrap_or(SHOWN_PARTS))
    }
}

impl Add for Points {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Points {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Self>>(points: I) -> Self {
        points.fold(Self::ZERO, Add::add)
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rounded().as_f64().fmt(f)
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0 % UNITS == 0 {
            serializer.serialize_i64((self.0 / UNITS) as i64)
        } else {
            serializer.serialize_f64(self.as_f64())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_add_up_exactly_and_survive_json() {
        for parts in 1..=32 {
            for written in [1.0 / f64::from(parts), format!("{:.6}", 1.0 / f64::from(parts)).parse().unwrap()]
            {
                let stored = serde_json::to_string(&Points::from(written)).unwrap();
                let each: Points = serde_json::from_str(&stored).unwrap();
                assert_eq!((0..parts).map(|_| each).sum::<Points>(), Points::from(1.0), "{written}");
            }
        }
        assert_eq!(
            [0.1667, 1.0 / 6.0, 0.1].map(|points| Points::from(points).to_string()),
            ["0.1667", "0.1667", "0.1"]
        );
    }
}
