//! The limits on one evaluation.

use super::{Result, fail};
use crate::value::Value;

/// The most items, at any depth, in one value. A byte of text counts as an item.
pub const MAX_ITEMS: usize = 4_000_000;
/// How deeply lists and dicts may nest.
pub const MAX_NESTING: usize = 32;
/// Reading or making one item is a step.
const MAX_STEPS: usize = 40_000_000;
/// This many float operations in `reference` take about as long as one step.
const OPERATIONS_PER_STEP: usize = 500;

#[derive(Default)]
pub struct Budget {
    steps: usize,
}

impl Budget {
    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_STEPS {
            fail!("this takes too much work (over {MAX_STEPS} steps); use less data or fewer loops");
        }
        Ok(())
    }

    /// Pays for as many float operations as the product of `factors`.
    pub fn compute(&mut self, factors: &[usize]) -> Result<()> {
        self.spend(product(factors) / OPERATIONS_PER_STEP)
    }

    /// Pays for an array of this shape, before it is made.
    pub fn reserve(&mut self, shape: &[usize]) -> Result<()> {
        check_nesting(shape.len())?;
        let items = (1..=shape.len()).map(|axes| product(&shape[..axes])).fold(0, usize::saturating_add);
        check_size(items)?;
        self.spend(items)
    }

    /// Pays for reading a value, and returns its size. A list that appears twice counts twice; otherwise a formula
    /// could cheaply build a value that takes for ever to walk.
    pub fn weigh(&mut self, value: &Value) -> Result<usize> {
        let mut items = 1;
        count(value, 1, &mut items)?;
        self.spend(items)?;
        Ok(items)
    }
}

pub fn check_size(items: usize) -> Result<()> {
    if items > MAX_ITEMS {
        fail!("a value is too large (over {MAX_ITEMS} items); use less data");
    }
    Ok(())
}

pub fn check_nesting(depth: usize) -> Result<()> {
    if depth > MAX_NESTING {
        fail!("a value is nested too deeply (over {MAX_NESTING} levels); use flatter lists");
    }
    Ok(())
}

fn product(factors: &[usize]) -> usize {
    factors.iter().copied().fold(1, usize::saturating_mul)
}

fn count(value: &Value, depth: usize, total: &mut usize) -> Result<()> {
    match value {
        Value::Str(text) => *total += text.len(),
        Value::List(items) => {
            check_nesting(depth)?;
            *total += items.len();
            for item in items.iter().filter(|item| item.as_f64().is_none()) {
                count(item, depth + 1, total)?;
            }
        }
        Value::Dict(entries) => {
            check_nesting(depth)?;
            for (key, item) in entries.iter() {
                *total += 1 + key.len();
                count(item, depth + 1, total)?;
            }
        }
        _ => {}
    }
    check_size(*total)
}
