//! A query's rows against the reference's.

use super::spec::Sql;
use crate::compare::{Comparison, Number, paired};
use crate::run::sql::{Row, Rows};
use crate::spec::Part;
use crate::text::count;
use crate::value::Value;

/// One way in which a result is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    ColumnCount,
    /// Some row, found by its key, has a wrong value in this column.
    Column(usize),
    MissingRows,
    ExtraRows,
    Order,
}

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    sql: &'a Sql,
    comparison: Comparison,
}

impl<'a> Rules<'a> {
    pub fn new(part: &Part, sql: &'a Sql) -> Self {
        Self {
            sql,
            comparison: Comparison { tolerance: part.rule.closeness.tolerance, ..Comparison::default() },
        }
    }
}

fn same_cell(rules: &Rules<'_>, got: &Value, expected: &Value) -> bool {
    if let Some((got, expected)) = Number::of(got).zip(Number::of(expected)) {
        return rules.comparison.tolerance.accepts(got, expected);
    }
    let or_zero = |cell: &Value| {
        if rules.sql.null_is_zero && *cell == Value::None { Value::Int(0) } else { cell.clone() }
    };
    let (got, expected) = (or_zero(got), or_zero(expected));
    // `printf('%.2f', …)` gives the number as text.
    let number = |text: &str| text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::Float)).ok();
    let got = got.as_str().filter(|_| expected.as_f64().is_some()).and_then(number).unwrap_or(got);
    rules.comparison.matches(&got, &expected)
}

fn same_row(rules: &Rules<'_>, got: &Row, expected: &Row) -> bool {
    got.len() == expected.len()
        && (rules.sql.key.is_none_or(|key| key >= got.len()) || same_key(rules, got, expected))
        && got.iter().zip(expected).all(|(got, expected)| same_cell(rules, got, expected))
}

/// A key names a row, so the rubric's tolerance is not for it.
fn same_key(rules: &Rules<'_>, a: &Row, b: &Row) -> bool {
    let exact = Rules { comparison: Comparison::default(), ..*rules };
    rules.sql.key.and_then(|key| a.get(key).zip(b.get(key))).is_some_and(|(a, b)| same_cell(&exact, a, b))
}

/// The row of `among` that has this row's key.
fn counterpart<'r>(rules: &Rules<'_>, row: &Row, among: &'r Rows) -> Option<&'r Row> {
    among.rows.iter().find(|other| same_key(rules, row, other))
}

fn has_right_cells(rules: &Rules<'_>, column: usize, got: &Rows, expected: &Rows) -> bool {
    got.rows.iter().all(|row| {
        counterpart(rules, row, expected).is_none_or(|other| same_cell(rules, &row[column], &other[column]))
    })
}

/// Empty when the result is right.
pub fn differences(rules: &Rules<'_>, got: &Rows, expected: &Rows) -> Vec<Difference> {
    if got.columns.len() != expected.columns.len() {
        return vec![Difference::ColumnCount];
    }
    if paired(&got.rows, &expected.rows, |got, expected| same_row(rules, got, expected)) {
        let in_order =
            got.rows.iter().zip(&expected.rows).all(|(got, expected)| same_row(rules, got, expected));
        return if rules.sql.ordered && !in_order { vec![Difference::Order] } else { Vec::new() };
    }
    let wrong_columns =
        (0..got.columns.len()).filter(|column| !has_right_cells(rules, *column, got, expected));
    let mut found: Vec<Difference> = wrong_columns.map(Difference::Column).collect();
    let is_among = |row: &Row, rows: &Rows| {
        counterpart(rules, row, rows).is_some() || rows.rows.iter().any(|r| same_row(rules, row, r))
    };
    if got.rows.len() > expected.rows.len() || !got.rows.iter().all(|row| is_among(row, expected)) {
        found.push(Difference::ExtraRows);
    } else if found.is_empty() {
        // Reported only when no column is wrong, so that wrong values cannot earn the credit for missing rows.
        found.push(Difference::MissingRows);
    }
    found
}

/// The difference that a faulty query explains: it gives the same rows or, where rows have keys, the
/// same values in one of the wrong columns. So a query with a second fault is still recognised.
pub fn explained(rules: &Rules<'_>, found: &[Difference], got: &Rows, faulty: &Rows) -> Option<Difference> {
    let against_faulty = differences(rules, got, faulty);
    let is_shared = |difference: &Difference| match difference {
        Difference::Column(_) => {
            against_faulty.iter().all(|d| d != difference && *d != Difference::ColumnCount)
        }
        _ => against_faulty.is_empty(),
    };
    found.iter().copied().find(is_shared)
}

pub fn describe(difference: Difference, got: &Rows, expected: &Rows) -> String {
    match difference {
        Difference::ColumnCount => format!(
            "The query returns {}, and should return {}: {}.",
            count(got.columns.len(), "column"),
            expected.columns.len(),
            expected.columns.join(", ")
        ),
        Difference::Column(column) => format!("Column {} is wrong on these tables.", column + 1),
        Difference::MissingRows => "Rows are missing on these tables.".to_owned(),
        Difference::ExtraRows => "On these tables it returns rows that it should not.".to_owned(),
        Difference::Order => "The rows are right, but on these tables their order is not.".to_owned(),
    }
}
