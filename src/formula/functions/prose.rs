//! Values as text, for prompts and worked solutions.

use super::{Call, Function, function};
use crate::formula::array::iterate;
use crate::formula::budget::{Budget, check_size};
use crate::formula::{Result, describe, fail, scalar};
use crate::value::Value;

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Plain,
    Fixed(usize),
    Percent(usize),
}

pub const FUNCTIONS: &[Function] = &[
    function("str", "x", |call| spell(call.get(0), Format::Plain, call.budget).map(Value::from)),
    function("join", "items, separator=", join),
    function("table", "header, rows", table),
];

/// Writing a number out takes about as long as reading this many items.
const STEPS_PER_SPELLING: usize = 20;

/// A value as an f-string shows it. A number format applies to each item of a list.
pub fn spell(value: &Value, format: Format, budget: &mut Budget) -> Result<String> {
    let size = budget.weigh(value)?;
    budget.spend(STEPS_PER_SPELLING * if value.as_str().is_some() { 1 } else { size })?;
    let text = match (format, value) {
        (Format::Plain, _) => value.to_string(),
        (_, Value::List(items)) => format!("[{}]", joined(items, ", ", format, budget)?),
        (Format::Fixed(places), _) => format!("{:.places$}", scalar::number(value)?),
        (Format::Percent(places), _) => format!("{:.places$}%", 100.0 * scalar::number(value)?),
    };
    budget.reserve(&[text.len()])?;
    Ok(text)
}

fn joined(items: &[Value], separator: &str, format: Format, budget: &mut Budget) -> Result<String> {
    let mut text = String::new();
    for (position, item) in items.iter().enumerate() {
        text += if position == 0 { "" } else { separator };
        text += &spell(item, format, budget)?;
        check_size(text.len())?;
    }
    Ok(text)
}

fn join(call: &mut Call) -> Result<Value> {
    let separator = match call.get(1) {
        Value::None => ", ",
        Value::Str(separator) => separator,
        other => fail!("the separator must be text, not {}", describe(other)),
    };
    joined(&iterate(call.get(0))?, separator, Format::Plain, call.budget).map(Value::from)
}

fn table(call: &mut Call) -> Result<Value> {
    let header = iterate(call.get(0))?;
    let mut line = |cells: &[Value]| {
        if cells.len() != header.len() {
            fail!("a row has {} cells and the header {}; make them equal", cells.len(), header.len());
        }
        cells.iter().try_fold("|".to_owned(), |line, cell| {
            let cell =
                spell(cell, Format::Plain, call.budget)?.replace('|', "\\|").replace(['\n', '\r'], " ");
            Ok(line + " " + &cell + " |")
        })
    };
    let mut lines = vec![line(&header)?, format!("|{}", " --- |".repeat(header.len()))];
    for row in iterate(&call.arguments[1])?.iter() {
        lines.push(line(&iterate(row)?)?);
    }
    Ok(lines.join("\n").into())
}
