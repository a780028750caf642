//! How variables go together: covariances, fitted polynomials and principal components.

use nalgebra::DMatrix;

use super::matrices::{DIRECT_COST, ITERATIVE_COST, columns, converged, entries, list, rows};
use super::{Call, Function, count, function};
use crate::formula::scalar::{self, finite};
use crate::formula::{Result, array, describe, fail};
use crate::reference::{covariance, linear, moments};
use crate::text;
use crate::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("cov", "x, y=, *, ddof=1", cov),
    function("corrcoef", "x, y=", corrcoef),
    function("polyfit", "x, y, deg", polyfit),
    function("pca", "X", pca),
];

fn check_lengths(x: usize, y: usize) -> Result<()> {
    if x != y {
        fail!("`x` has {} and `y` has {y}; make them equal", text::count(x, "value"));
    }
    Ok(())
}

/// A column for each variable of `x` and `y`. As in NumPy, a flat list is one variable, and so is each row.
fn variables(call: &mut Call) -> Result<DMatrix<f64>> {
    let read = |value: &Value| {
        let table = columns(value)?;
        Ok(if array::shape(value)?.len() == 1 { table } else { table.transpose() })
    };
    let mut table = read(call.get(0))?;
    if let Some(more) = call.optional(1).map(read).transpose()? {
        check_lengths(table.nrows(), more.nrows())?;
        let both = table.iter().chain(&more).copied();
        table = DMatrix::from_iterator(table.nrows(), table.ncols() + more.ncols(), both);
    }
    call.budget.reserve(&[table.ncols(), table.ncols()])?;
    call.budget.compute(&[table.len(), table.ncols(), DIRECT_COST])?;
    Ok(table)
}

fn number_or_rows(matrix: &DMatrix<f64>) -> Result<Value> {
    if matrix.len() == 1 { finite(matrix[0]) } else { rows(matrix) }
}

fn cov(call: &mut Call) -> Result<Value> {
    let (table, ddof) = (variables(call)?, call.optional(2).map_or(Ok(1.0), scalar::number)?);
    let freedom = table.nrows() as f64 - ddof;
    if freedom <= 0.0 {
        fail!("ddof={ddof} needs more than {}; give more, or lower it", text::count(table.nrows(), "value"));
    }
    number_or_rows(&(covariance::scatter(table) / freedom))
}

fn corrcoef(call: &mut Call) -> Result<Value> {
    let scatter = covariance::scatter(variables(call)?);
    let spreads = scatter.diagonal().map(f64::sqrt);
    if spreads.min() == 0.0 {
        fail!("a variable is constant, so it has no correlation; give values that vary");
    }
    number_or_rows(&scatter.map_with_location(|a, b, product| {
        if a == b { 1.0 } else { (product / (spreads[a] * spreads[b])).clamp(-1.0, 1.0) }
    }))
}

fn polyfit(call: &mut Call) -> Result<Value> {
    let read = |value: &Value| match array::shape(value)?[..] {
        [_] => entries(value),
        _ => fail!("expected a flat list of numbers, not {}", describe(value)),
    };
    let (x, y, degree) = (read(call.get(0))?, read(call.get(1))?, count(call.get(2))?);
    check_lengths(x.len(), y.len())?;
    if degree < x.len() {
        call.budget.reserve(&[x.len(), degree + 1])?;
        call.budget.compute(&[x.len(), degree + 1, degree + 1, DIRECT_COST])?;
        if let Some(coefficients) = linear::fit_polynomial(&x, &y, degree) {
            return list(&coefficients);
        }
    }
    fail!("the points do not determine a polynomial of degree {degree}; lower it, or give more distinct `x`")
}

fn pca(call: &mut Call) -> Result<Value> {
    let table = columns(call.get(0))?;
    if table.row_iter().all(|row| row == table.row(0)) {
        fail!("the rows have no variance; give two or more that differ");
    }
    call.budget.compute(&[table.len(), table.nrows().min(table.ncols()), ITERATIVE_COST])?;
    let found = converged(covariance::principal_components(table))?;
    let total = moments::sum(found.variances.iter().copied());
    let ratios: Vec<f64> = found.variances.iter().map(|variance| variance / total).collect();
    Ok(Value::dict([
        ("components", rows(&found.directions)?),
        ("variances", list(&found.variances)?),
        ("ratios", list(&ratios)?),
        ("scores", rows(&found.scores)?),
    ]))
}
