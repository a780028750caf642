//! A query's rows against the reference's.

use super::matching::paired;
use crate::reference::closeness::computed_equal;
use crate::run::sql::{Row, Rows};
use crate::spec::Sql;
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

fn same_cell(sql: &Sql, got: &Value, expected: &Value) -> bool {
    let number =
        |cell: &Value| if sql.null_is_zero && *cell == Value::None { Some(0.0) } else { cell.as_f64() };
    // `printf('%.2f', …)` gives the number as text.
    let got_number = || number(got).or_else(|| got.as_str()?.parse().ok());
    got == expected
        || number(expected).zip(got_number()).is_some_and(|(expected, got)| computed_equal(got, expected))
}

fn same_row(sql: &Sql, got: &Row, expected: &Row) -> bool {
    got.len() == expected.len()
        && got.iter().zip(expected).all(|(got, expected)| same_cell(sql, got, expected))
}

/// The row of `among` that has this row's key.
fn counterpart<'r>(sql: &Sql, row: &Row, among: &'r Rows) -> Option<&'r Row> {
    let key = sql.key?;
    among
        .rows
        .iter()
        .find(|other| row.get(key).zip(other.get(key)).is_some_and(|(a, b)| same_cell(sql, a, b)))
}

fn has_right_cells(sql: &Sql, column: usize, got: &Rows, expected: &Rows) -> bool {
    got.rows.iter().all(|row| {
        counterpart(sql, row, expected).is_none_or(|other| same_cell(sql, &row[column], &other[column]))
    })
}

/// Empty when the result is right.
pub fn differences(sql: &Sql, got: &Rows, expected: &Rows) -> Vec<Difference> {
    if got.columns.len() != expected.columns.len() {
        return vec![Difference::ColumnCount];
    }
    if paired(&got.rows, &expected.rows, |got, expected| same_row(sql, got, expected)) {
        let in_order =
            got.rows.iter().zip(&expected.rows).all(|(got, expected)| same_row(sql, got, expected));
        return if sql.ordered && !in_order { vec![Difference::Order] } else { Vec::new() };
    }
    let wrong_columns = (0..got.columns.len()).filter(|column| !has_right_cells(sql, *column, got, expected));
    let mut found: Vec<Difference> = wrong_columns.map(Difference::Column).collect();
    let is_among = |row: &Row, rows: &Rows| {
        counterpart(sql, row, rows).is_some() || rows.rows.iter().any(|r| same_row(sql, row, r))
    };
    if got.rows.len() > expected.rows.len() || !got.rows.iter().all(|row| is_among(row, expected)) {
        found.push(Difference::ExtraRows);
    } else if found.is_empty() {
        // Beside wrong values, missing rows do not explain a result, and must not earn their credit.
        found.push(Difference::MissingRows);
    }
    found
}

/// The difference that a faulty query explains: it gives the same rows or, where rows have keys, the
/// same values in one of the wrong columns. So a query with a second fault is still recognised.
pub fn explained(sql: &Sql, found: &[Difference], got: &Rows, faulty: &Rows) -> Option<Difference> {
    let against_faulty = differences(sql, got, faulty);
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
