//! Singular values and eigenvalues, with their vectors in a fixed order and sign.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

use super::linear::unit_of;

/// Entries this close in size, relatively, tie for the largest, so that round-off does not pick a sign.
const TIE: f64 = 1e-9;
/// Rotations converge in about ten sweeps, and the eigenvalue search in about two steps per row.
const MAX_ROUNDS: usize = 60;
/// A column with a smaller squared length, in a matrix whose largest entry is near 1, is zero.
const NEGLIGIBLE: f64 = 1e-200;

/// `matrix = left @ diag(values) @ transpose(right)`, with the largest value first.
pub struct Svd {
    pub left: DMatrix<f64>,
    pub values: Vec<f64>,
    pub right: DMatrix<f64>,
}

/// With `is_full`, both sets of vectors are square. `None` if the search does not converge.
pub fn svd(matrix: &DMatrix<f64>, is_full: bool) -> Option<Svd> {
    let Svd { mut left, values, mut right } = if matrix.nrows() >= matrix.ncols() {
        tall_svd(matrix.clone(), is_full)?
    } else {
        let Svd { left, values, right } = tall_svd(matrix.transpose(), is_full)?;
        Svd { left: right, values, right: left }
    };
    let signs = fix_signs(&mut right);
    let (paired, spare) = (values.len(), left.ncols() - values.len());
    left.column_iter_mut().zip(&signs[..paired]).for_each(|(mut column, sign)| column *= *sign);
    for mut column in left.columns_mut(paired, spare).column_iter_mut() {
        column *= sign_of_largest(column.as_slice());
    }
    Some(Svd { left, values, right })
}

/// One-sided Jacobi: rotates pairs of columns until all are orthogonal. nalgebra's own SVD is not used,
/// because it can be wrong in the second digit when a matrix lacks full rank.
fn tall_svd(mut matrix: DMatrix<f64>, is_full: bool) -> Option<Svd> {
    let ((height, width), unit) = (matrix.shape(), unit_of(matrix.amax()));
    matrix /= unit;
    let mut right = DMatrix::identity(width, width);
    (0..MAX_ROUNDS).find(|_| !sweep(&mut matrix, &mut right))?;
    for mut column in matrix.column_iter_mut().filter(|column| column.norm_squared() < NEGLIGIBLE) {
        column.fill(0.0);
    }
    let lengths: Vec<f64> = matrix.column_iter().map(|column| column.norm()).collect();
    let order: Vec<usize> = (0..width).sorted_by(|a, b| lengths[*b].total_cmp(&lengths[*a])).collect();
    // QR scales the columns to length 1, and finds directions for those that are zero or missing.
    let factors = matrix.select_columns(&order).qr();
    let left = if is_full {
        let mut transposed = DMatrix::identity(height, height);
        factors.q_tr_mul(&mut transposed);
        transposed.transpose()
    } else {
        factors.q()
    };
    let values = order.iter().map(|column| lengths[*column] * unit).collect();
    Some(Svd { left, values, right: right.select_columns(&order) })
}

/// Makes each pair of columns orthogonal in turn, and says whether any had to move.
fn sweep(matrix: &mut DMatrix<f64>, right: &mut DMatrix<f64>) -> bool {
    let tolerance = 2.0 * f64::EPSILON * (matrix.nrows() as f64).sqrt();
    let mut moved = false;
    for second in 1..matrix.ncols() {
        for first in 0..second {
            let (a, b) = (matrix.column(first), matrix.column(second));
            let (aa, bb, ab) = (a.dot(&a), b.dot(&b), a.dot(&b));
            if aa.min(bb) < NEGLIGIBLE || ab.abs() <= tolerance * aa.sqrt() * bb.sqrt() {
                continue;
            }
            let cotangent = (bb - aa) / (2.0 * ab);
            let tangent = cotangent.signum() / (cotangent.abs() + libm::hypot(1.0, cotangent));
            let cosine = 1.0 / libm::hypot(1.0, tangent);
            for target in [&mut *matrix, &mut *right] {
                let (mut a, mut b) = target.columns_range_pair_mut(first, second);
                for (a, b) in a.as_mut_slice().iter_mut().zip(b.as_mut_slice()) {
                    (*a, *b) = (cosine * (*a - tangent * *b), cosine * (*b + tangent * *a));
                }
            }
            moved = true;
        }
    }
    moved
}

/// A symmetric matrix's eigenvalues, smallest first, and its eigenvectors as columns.
pub fn eigen(matrix: DMatrix<f64>) -> Option<(Vec<f64>, DMatrix<f64>)> {
    let size = matrix.nrows();
    let found = matrix.try_symmetric_eigen(f64::EPSILON, MAX_ROUNDS * size)?;
    let values: &DVector<f64> = &found.eigenvalues;
    let order: Vec<usize> = (0..size).sorted_by(|a, b| values[*a].total_cmp(&values[*b])).collect();
    let mut vectors = found.eigenvectors.select_columns(&order);
    fix_signs(&mut vectors);
    Some((order.iter().map(|position| values[*position]).collect(), vectors))
}

/// Makes each column's largest entry positive, and gives what each was multiplied by.
fn fix_signs(vectors: &mut DMatrix<f64>) -> Vec<f64> {
    let signs: Vec<f64> = vectors.column_iter().map(|column| sign_of_largest(column.as_slice())).collect();
    vectors.column_iter_mut().zip(&signs).for_each(|(mut column, sign)| column *= *sign);
    signs
}

fn sign_of_largest(vector: &[f64]) -> f64 {
    let largest = vector.iter().fold(0.0, |largest: f64, entry| largest.max(entry.abs()));
    vector.iter().find(|entry| entry.abs() >= largest * (1.0 - TIE)).map_or(1.0, |entry| entry.signum())
}
