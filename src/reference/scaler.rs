//! Standardising columns.

use super::matrix::Matrix;
use super::moments;

#[derive(Clone, Debug, PartialEq)]
pub struct Scaler {
    pub mean: Vec<f64>,
    pub scale: Vec<f64>,
}

impl Scaler {
    /// Each column's mean and population standard deviation, with scale 1 for a constant column.
    pub fn fit(points: &Matrix) -> Self {
        let fit_column = |position: usize| {
            let column: Vec<f64> = points.rows().map(|row| row[position]).collect();
            // Round-off in the mean can give a constant column a non-zero deviation, so compare the values.
            if column.iter().all(|value| *value == column[0]) {
                return (column[0], 1.0);
            }
            (moments::mean(&column), moments::variance(&column, 0.0).sqrt())
        };
        let (mean, scale) = (0..points.width()).map(fit_column).unzip();
        Self { mean, scale }
    }

    pub fn transform(&self, points: &Matrix) -> Matrix {
        let mut scaled = points.clone();
        for position in 0..scaled.len() {
            for ((value, mean), scale) in scaled.row_mut(position).iter_mut().zip(&self.mean).zip(&self.scale)
            {
                *value = (*value - mean) / scale;
            }
        }
        scaled
    }
}
