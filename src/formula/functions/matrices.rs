//! NumPy's linear algebra, on a formula's values.

use nalgebra::DMatrix;

use super::{Call, Function, function};
use crate::formula::scalar::{self, finite};
use crate::formula::{Error, Result, array, describe, fail, truth};
use crate::reference::{linear, moments, spectral};
use crate::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("transpose", "A", transpose),
    function("diag", "A", diag),
    function("norm", "x, ord=2, *, axis=", norm),
    function("inv", "A", inv),
    function("solve", "A, b", solve),
    function("svd", "A, full_matrices=True", svd),
    function("eigh", "A", eigh),
];

/// What a factorisation costs for each of its m × n × n units of work, in operations.
pub const DIRECT_COST: usize = 20;
pub const ITERATIVE_COST: usize = 300;
/// Past this size a sum of squares could overflow.
const MAX_ENTRY: f64 = 1e100;
/// How far round-off may leave a matrix from symmetric, as a share of its largest entry.
const MAX_ASYMMETRY: f64 = 1e-9;

/// Every number inside, of which there must be some.
pub fn entries(value: &Value) -> Result<Vec<f64>> {
    let numbers = array::flatten(value).into_iter().map(scalar::number).collect::<Result<Vec<_>>>()?;
    if numbers.is_empty() {
        fail!("the list is empty; give at least one number");
    }
    if !numbers.iter().all(|number| number.abs() <= MAX_ENTRY) {
        fail!("a number is too large (over {MAX_ENTRY:e}); rescale the data");
    }
    Ok(numbers)
}

/// A list of rows, or a flat list as one column.
pub fn columns(value: &Value) -> Result<DMatrix<f64>> {
    match array::shape(value)?[..] {
        [height] => Ok(DMatrix::from_vec(height, 1, entries(value)?)),
        [height, width] => Ok(DMatrix::from_row_slice(height, width, &entries(value)?)),
        _ => fail!("expected a list of rows or of numbers, not {}", describe(value)),
    }
}

fn matrix(value: &Value) -> Result<DMatrix<f64>> {
    if array::shape(value)?.len() != 2 {
        fail!("expected a matrix, not {}; give a list of rows of numbers", describe(value));
    }
    columns(value)
}

fn square(value: &Value) -> Result<DMatrix<f64>> {
    let matrix = matrix(value)?;
    if !matrix.is_square() {
        fail!("the matrix is {} by {}; give a square one", matrix.nrows(), matrix.ncols());
    }
    Ok(matrix)
}

pub fn list<'a>(numbers: impl IntoIterator<Item = &'a f64>) -> Result<Value> {
    // Adding 0 turns -0, which a sheet would print with its sign, into 0.
    numbers.into_iter().map(|number| finite(number + 0.0)).collect()
}

pub fn rows(matrix: &DMatrix<f64>) -> Result<Value> {
    matrix.row_iter().map(list).collect()
}

pub fn converged<T>(found: Option<T>) -> Result<T> {
    found.ok_or_else(|| Error("the search did not converge; rescale the data".to_owned()))
}

fn transpose(call: &mut Call) -> Result<Value> {
    let (shape, items) = (array::shape(call.get(0))?, array::flatten(call.get(0)));
    match shape[..] {
        [] | [_] => Ok(call.get(0).clone()),
        [_, width] => Ok((0..width)
            .map(|column| items[column..].iter().step_by(width).copied().cloned().collect::<Value>())
            .collect()),
        _ => fail!("the list has {} dimensions; give a list of rows", shape.len()),
    }
}

fn diag(call: &mut Call) -> Result<Value> {
    let (shape, items) = (array::shape(call.get(0))?, array::flatten(call.get(0)));
    items.iter().try_for_each(|item| scalar::number(item).map(drop))?;
    match shape[..] {
        [size] => {
            call.budget.reserve(&[size, size])?;
            let has_floats = items.iter().any(|item| matches!(item, Value::Float(_)));
            let zero = if has_floats { Value::Float(0.0) } else { Value::Int(0) };
            let entry = |row: usize, column| if row == column { items[row] } else { &zero }.clone();
            Ok((0..size).map(|row| (0..size).map(|column| entry(row, column)).collect::<Value>()).collect())
        }
        [height, width] => Ok((0..height.min(width)).map(|at| items[at * width + at].clone()).collect()),
        _ => fail!("expected a list of rows or of numbers, not {}", describe(call.get(0))),
    }
}

fn norm(call: &mut Call) -> Result<Value> {
    let (order, axis) = (call.optional(1).map(scalar::number).transpose()?, call.integer(2)?);
    if order.is_some() && axis.is_none() && array::shape(call.get(0))?.len() > 1 {
        fail!("`ord` is for vectors; give an `axis`, or use svd(A).S[0] for a matrix's 2-norm");
    }
    let order = order.unwrap_or(2.0);
    if order != 1.0 && order != 2.0 {
        fail!("`ord` is {order}; use 1 or 2, or max(abs(x)) for the largest entry");
    }
    array::reduce(call.get(0), axis, |items| {
        let sizes = items.iter().map(|item| Ok(scalar::number(item)?.abs())).collect::<Result<Vec<_>>>()?;
        if order == 1.0 {
            return finite(moments::sum(sizes));
        }
        let unit = linear::unit_of(sizes.iter().copied().fold(0.0, f64::max));
        finite(unit * moments::sum(sizes.iter().map(|size| (size / unit) * (size / unit))).sqrt())
    })
}

fn solved(a: DMatrix<f64>, b: DMatrix<f64>, call: &mut Call) -> Result<DMatrix<f64>> {
    call.budget.compute(&[a.len(), a.ncols() + b.ncols(), DIRECT_COST])?;
    match linear::solve(a, b) {
        Some(x) => Ok(x),
        None => fail!("the matrix is singular, or too nearly so; no row may be a combination of the others"),
    }
}

fn inv(call: &mut Call) -> Result<Value> {
    let a = square(call.get(0))?;
    let identity = DMatrix::identity(a.nrows(), a.ncols());
    rows(&solved(a, identity, call)?)
}

fn solve(call: &mut Call) -> Result<Value> {
    let (a, b) = (square(call.get(0))?, columns(call.get(1))?);
    if a.nrows() != b.nrows() {
        fail!("`A` has {} rows and `b` has {}; make them equal", a.nrows(), b.nrows());
    }
    let x = solved(a, b, call)?;
    if array::shape(call.get(1))?.len() == 1 { list(&x) } else { rows(&x) }
}

fn svd(call: &mut Call) -> Result<Value> {
    let (a, is_full) = (matrix(call.get(0))?, call.optional(1).map_or(Ok(true), truth)?);
    let (shorter, longer) = (a.nrows().min(a.ncols()), a.nrows().max(a.ncols()));
    if is_full {
        let advise = |Error(cause)| Error(format!("{cause}, or pass full_matrices=False"));
        call.budget.reserve(&[longer, longer]).map_err(advise)?;
        call.budget.compute(&[a.len(), longer, DIRECT_COST])?;
    }
    call.budget.compute(&[a.len(), shorter, ITERATIVE_COST])?;
    let found = converged(spectral::svd(&a, is_full))?;
    Ok(vec![rows(&found.left)?, list(&found.values)?, rows(&found.right.transpose())?].into())
}

fn eigh(call: &mut Call) -> Result<Value> {
    let a = square(call.get(0))?;
    // NumPy would read the lower half alone, and answer for a matrix that the author did not mean.
    if (&a - a.transpose()).amax() > MAX_ASYMMETRY * a.amax() {
        fail!("the matrix is not symmetric; give one that equals its transpose");
    }
    call.budget.compute(&[a.len(), a.ncols(), ITERATIVE_COST])?;
    let (values, vectors) = converged(spectral::eigen(a))?;
    Ok(vec![list(&values)?, rows(&vectors)?].into())
}
