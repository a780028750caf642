//! The normal, t, chi-squared and binomial distributions, with small tails right to many digits.

use std::f64::consts::FRAC_1_SQRT_2;

use statrs::function::beta::beta_reg;
use statrs::function::factorial::ln_binomial;
use statrs::function::gamma::{gamma_lr, gamma_ur};

/// Past this many degrees of freedom or trials, differences of log-gammas keep fewer than eight digits.
pub const MAX_SIZE: f64 = 1e6;
/// The square of a larger value could overflow.
pub const MAX_VALUE: f64 = 1e150;

/// Degrees of freedom are above 0, and at most [`MAX_SIZE`].
#[derive(Clone, Copy)]
pub enum Continuous {
    Normal,
    StudentT(f64),
    ChiSquared(f64),
}

impl Continuous {
    pub fn cdf(self, x: f64) -> f64 {
        match self {
            // libm's erfc keeps more digits than that of statrs.
            Self::Normal => 0.5 * libm::erfc(-x * FRAC_1_SQRT_2),
            Self::StudentT(df) => {
                let square = x * x;
                // Near 0, df / (df + x²) rounds to 1 and forgets x.
                let tails = if square < df.min(1.0) {
                    1.0 - beta_reg(0.5, df / 2.0, square / (df + square))
                } else {
                    beta_reg(df / 2.0, 0.5, df / (df + square))
                };
                if x < 0.0 { tails / 2.0 } else { 1.0 - tails / 2.0 }
            }
            Self::ChiSquared(_) if x / 2.0 <= 0.0 => 0.0,
            Self::ChiSquared(df) => gamma_lr(df / 2.0, x / 2.0),
        }
    }

    /// The value with probability `p` below it, or `None` if that is infinite or past [`MAX_VALUE`].
    /// It searches the smaller tail, where a probability has all its digits.
    pub fn quantile(self, p: f64) -> Option<f64> {
        let tail = p.min(1.0 - p);
        match self {
            Self::ChiSquared(_) if p == 0.0 => Some(0.0),
            _ if tail == 0.0 => None,
            Self::ChiSquared(_) if p <= 0.5 => least_where(|x| self.cdf(x) >= tail),
            Self::ChiSquared(df) => least_where(|x| gamma_ur(df / 2.0, x / 2.0) <= tail),
            _ if p == 0.5 => Some(0.0),
            _ => least_where(|x| self.cdf(-x) <= tail).map(|x| x.copysign(p - 0.5)),
        }
    }
}

/// The least positive number from which on `holds` is true. Positive floats are ordered as their bits are,
/// so halving the range of bits finds it in 63 steps, whatever its size.
fn least_where(holds: impl Fn(f64) -> bool) -> Option<f64> {
    let (mut low, mut high) = (f64::MIN_POSITIVE.to_bits(), MAX_VALUE.to_bits());
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if holds(f64::from_bits(middle)) { &mut high } else { &mut low }) = middle;
    }
    holds(MAX_VALUE).then_some(f64::from_bits(high))
}

/// At most [`MAX_SIZE`] trials, which are a whole number, each with a chance from 0 to 1.
#[derive(Clone, Copy)]
pub struct Binomial {
    pub trials: f64,
    pub chance: f64,
}

impl Binomial {
    pub fn pmf(self, k: f64) -> f64 {
        let Self { trials: n, chance: p } = self;
        if k < 0.0 || k > n || k.fract() != 0.0 {
            return 0.0;
        }
        if p == 0.0 || p == 1.0 {
            return f64::from(k == n * p);
        }
        libm::exp(ln_binomial(n as u64, k as u64) + k * libm::log(p) + (n - k) * libm::log1p(-p))
    }

    /// Adds up the tail that lies away from the mean. The incomplete beta function of statrs stops before it
    /// converges when both its parameters are large.
    pub fn cdf(self, k: f64) -> f64 {
        let k = k.floor();
        let tail = |from: f64, step: f64| {
            let mut total = 0.0;
            for term in (0..).map(|steps| self.pmf(from + step * f64::from(steps))) {
                if total + term == total {
                    break;
                }
                total += term;
            }
            total
        };
        if k < self.trials * self.chance { tail(k, -1.0) } else { 1.0 - tail(k + 1.0, 1.0) }
    }
}

/// The ways to choose `k` of `n`, if that fits in 63 bits. `k` is at most `n`.
pub fn combinations(n: u64, k: u64) -> Option<i64> {
    (0..k.min(n - k)).try_fold(1, |ways: i64, taken| {
        i64::try_from(i128::from(ways) * i128::from(n - taken) / i128::from(taken + 1)).ok()
    })
}

/// The same as a float, which is infinite when it is too large.
pub fn many_combinations(n: u64, k: u64) -> f64 {
    // Each factor is 2 or more, so this many overflow.
    let factors = k.min(n - k).min(f64::MAX_EXP as u64 + 1);
    (0..factors).map(|taken| (n - taken) as f64 / (taken + 1) as f64).product()
}
