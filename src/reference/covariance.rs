//! How the columns of a table vary together: covariances and principal components.

use nalgebra::DMatrix;

use super::{moments, spectral};

/// Each column less its mean. A constant column becomes exactly zero.
pub fn centered(mut table: DMatrix<f64>) -> DMatrix<f64> {
    for mut column in table.column_iter_mut() {
        // Far from the origin the mean itself is rounded, so the first value is taken off before it is found.
        column.add_scalar_mut(-column[0]);
        column.add_scalar_mut(-moments::mean(column.as_slice()));
    }
    table
}

/// For each pair of columns, the sum of the products of their deviations.
pub fn scatter(table: DMatrix<f64>) -> DMatrix<f64> {
    let deviations = centered(table);
    let width = deviations.ncols();
    DMatrix::from_fn(width, width, |a, b| deviations.column(a).dot(&deviations.column(b)))
}

pub struct Components {
    /// A row for each, with the most variance first.
    pub directions: DMatrix<f64>,
    /// Divided by one less than the number of rows.
    pub variances: Vec<f64>,
    pub scores: DMatrix<f64>,
}

/// From the SVD of the rows, since forming their covariance would lose half the digits of a small component.
pub fn principal_components(table: DMatrix<f64>) -> Option<Components> {
    let freedom = table.nrows() as f64 - 1.0;
    let deviations = centered(table);
    let spectral::Svd { values, right, .. } = spectral::svd(&deviations, false)?;
    Some(Components {
        directions: right.transpose(),
        variances: values.iter().map(|value| value * value / freedom).collect(),
        scores: deviations * right,
    })
}
