//! Linear systems: inverses, solutions and least squares.

use nalgebra::{DMatrix, DVector};

use super::moments;

/// Past this condition number, round-off may leave an answer fewer than three right digits.
const MAX_CONDITION: f64 = 1e13;

/// A power of two near the size of `largest`. Dividing by it loses no digits, and keeps squares in range.
pub fn unit_of(largest: f64) -> f64 {
    if largest == 0.0 { 1.0 } else { libm::scalbn(1.0, libm::ilogb(largest)) }
}

/// The `x` of `a @ x = b` for a square `a`, or `None` if `a` is singular or nearly so.
pub fn solve(mut a: DMatrix<f64>, mut b: DMatrix<f64>) -> Option<DMatrix<f64>> {
    // Rows and columns are brought to one size first, so that their units cannot make `a` look singular.
    for (mut row, mut right) in a.row_iter_mut().zip(b.row_iter_mut()) {
        let unit = unit_of(row.amax());
        row /= unit;
        right /= unit;
    }
    let units: Vec<f64> = a.column_iter().map(|column| unit_of(column.amax())).collect();
    a.column_iter_mut().zip(&units).for_each(|(mut column, unit)| column /= *unit);
    let (size, factors) = (one_norm(&a), a.lu());
    // Round-off seldom leaves a singular matrix a pivot of exactly zero, so the condition number decides.
    let inverse = factors.try_inverse().filter(|inverse| inverse.iter().all(|entry| entry.is_finite()))?;
    if size * one_norm(&inverse) > MAX_CONDITION {
        return None;
    }
    let mut x = factors.solve(&b)?;
    x.row_iter_mut().zip(&units).for_each(|(mut row, unit)| row /= *unit);
    Some(x)
}

fn one_norm(matrix: &DMatrix<f64>) -> f64 {
    matrix.column_iter().map(|column| column.abs().sum()).fold(0.0, f64::max)
}

/// The least-squares polynomial, highest power first, or `None` if the points do not determine it.
/// There must be more points than `degree`.
pub fn fit_polynomial(x: &[f64], y: &[f64], degree: usize) -> Option<Vec<f64>> {
    // Powers of years or timestamps are nearly parallel, so the fit is made in t = (x - middle) / unit.
    let (middle, level) = (moments::mean(x), moments::mean(y));
    let t = DVector::from_column_slice(x).add_scalar(-middle);
    let unit = unit_of(t.amax());
    let powers = DMatrix::from_fn(x.len(), degree + 1, |row, power| libm::pow(t[row] / unit, power as f64));
    let (factors, mut heights) = (powers.qr(), DMatrix::from_column_slice(y.len(), 1, y).add_scalar(-level));
    factors.q_tr_mul(&mut heights);
    let triangle = factors.r();
    let inverse = triangle.solve_upper_triangular(&DMatrix::identity(degree + 1, degree + 1))?;
    if one_norm(&triangle) * one_norm(&inverse) > MAX_CONDITION {
        return None;
    }
    let mut in_t = triangle.solve_upper_triangular(&heights.rows(0, degree + 1))?;
    in_t[0] += level;
    // Horner's rule, on polynomials in x.
    let mut in_x = Vec::new();
    for coefficient in in_t.iter().rev() {
        in_x.iter_mut().for_each(|earlier| *earlier /= unit);
        in_x.push(*coefficient);
        for position in (1..in_x.len()).rev() {
            in_x[position] -= middle * in_x[position - 1];
        }
    }
    Some(in_x)
}
