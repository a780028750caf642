//! SciPy's distributions, and counting. Each function applies item by item.

use super::{Call, Function, function};
use crate::formula::budget::Budget;
use crate::formula::scalar::{self, finite, number};
use crate::formula::{Result, array, describe, fail};
use crate::reference::distributions::Continuous::{self, ChiSquared, Normal, StudentT};
use crate::reference::distributions::{self, Binomial, MAX_SIZE, MAX_VALUE};
use crate::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("norm_cdf", "x, loc=0, scale=1", |call| {
        normal(call, |x, loc, scale, budget| cdf(Normal, (x - loc) / scale, budget))
    }),
    function("norm_ppf", "q, loc=0, scale=1", |call| {
        normal(call, |q, loc, scale, budget| Ok(loc + scale * quantile(Normal, q, budget)?))
    }),
    function("t_cdf", "x, df", |call| with_freedom(call, StudentT, cdf)),
    function("t_ppf", "q, df", |call| with_freedom(call, StudentT, quantile)),
    function("chi2_cdf", "x, df", |call| with_freedom(call, ChiSquared, cdf)),
    function("chi2_ppf", "q, df", |call| with_freedom(call, ChiSquared, quantile)),
    function("binom_pmf", "k, n, p", |call| binomial(call, Binomial::pmf, |_| 1)),
    // The terms of a tail vanish within about five times the root of `n`.
    function("binom_cdf", "k, n, p", |call| binomial(call, Binomial::cdf, |n| 5 * n.sqrt() as usize + 1)),
    function("comb", "n, k", comb),
];

/// A few logarithms and an exponential take about this many steps.
const STEPS_PER_TERM: usize = 10;
/// A quantile is found from this many probabilities.
const TRIES_PER_QUANTILE: usize = 64;
/// With fewer degrees of freedom, nearly every quantile is beyond what a float holds.
const MIN_FREEDOM: f64 = 0.01;

/// What one probability costs. Its series grows with the root of the degrees of freedom.
fn steps(distribution: Continuous) -> usize {
    match distribution {
        Normal => STEPS_PER_TERM,
        StudentT(df) | ChiSquared(df) => 4 * STEPS_PER_TERM + df.sqrt() as usize,
    }
}

fn cdf(distribution: Continuous, x: f64, budget: &mut Budget) -> Result<f64> {
    if x.abs() > MAX_VALUE {
        fail!("`x` is too large (over {MAX_VALUE:e}); rescale it");
    }
    budget.spend(steps(distribution))?;
    Ok(distribution.cdf(x))
}

fn quantile(distribution: Continuous, q: f64, budget: &mut Budget) -> Result<f64> {
    budget.spend(TRIES_PER_QUANTILE * steps(distribution))?;
    match distribution.quantile(probability("q", q)?) {
        Some(x) => Ok(x),
        None => fail!("the quantile at {q:?} is infinite, or too large; keep `q` further from 0 and 1"),
    }
}

fn probability(name: &str, value: f64) -> Result<f64> {
    if !(0.0..=1.0).contains(&value) {
        fail!("`{name}` is {value:?}; give a probability from 0 to 1");
    }
    Ok(value)
}

fn normal(call: &mut Call, find: fn(f64, f64, f64, &mut Budget) -> Result<f64>) -> Result<Value> {
    let (loc, scale) =
        (call.optional(1).unwrap_or(&Value::Int(0)), call.optional(2).unwrap_or(&Value::Int(1)));
    array::broadcast([call.get(0), loc, scale], call.budget, |[x, loc, scale], budget| {
        if number(scale)? <= 0.0 {
            fail!("`scale` is {}; give a standard deviation above 0", describe(scale));
        }
        finite(find(number(x)?, number(loc)?, number(scale)?, budget)?)
    })
}

fn with_freedom(
    call: &mut Call,
    family: fn(f64) -> Continuous,
    find: fn(Continuous, f64, &mut Budget) -> Result<f64>,
) -> Result<Value> {
    array::broadcast([call.get(0), call.get(1)], call.budget, |[x, df], budget| {
        if !(MIN_FREEDOM..=MAX_SIZE).contains(&number(df)?) {
            fail!("`df` is {}; give degrees of freedom from {MIN_FREEDOM} to {MAX_SIZE}", describe(df));
        }
        finite(find(family(number(df)?), number(x)?, budget)?)
    })
}

fn binomial(call: &mut Call, find: fn(Binomial, f64) -> f64, terms: fn(f64) -> usize) -> Result<Value> {
    array::broadcast([call.get(0), call.get(1), call.get(2)], call.budget, |[k, n, p], budget| {
        let trials = number(n)?;
        if !(0.0..=MAX_SIZE).contains(&trials) || trials.fract() != 0.0 {
            fail!("`n` is {}; give a whole number of trials from 0 to {MAX_SIZE}", describe(n));
        }
        budget.spend(STEPS_PER_TERM * terms(trials))?;
        finite(find(Binomial { trials, chance: probability("p", number(p)?)? }, number(k)?))
    })
}

fn comb(call: &mut Call) -> Result<Value> {
    array::broadcast([call.get(0), call.get(1)], call.budget, |[n, k], budget| {
        let Ok(total) = u64::try_from(scalar::integer(n)?) else {
            fail!("`n` is {}; give a count of 0 or more", describe(n));
        };
        let Some(chosen) = u64::try_from(scalar::integer(k)?).ok().filter(|chosen| *chosen <= total) else {
            return Ok(Value::Int(0));
        };
        budget.spend(chosen.min(total - chosen).min(f64::MAX_EXP as u64) as usize)?;
        match distributions::combinations(total, chosen) {
            Some(ways) => Ok(ways.into()),
            None => finite(distributions::many_combinations(total, chosen)),
        }
    })
}
