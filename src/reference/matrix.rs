//! Points as the rows of a matrix.

/// At least one row and one column, stored row after row.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    values: Vec<f64>,
    width: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShapeError {
    #[error("the matrix is empty; give at least one row with one number")]
    Empty,
    #[error("the matrix is ragged; give every row the same length")]
    Ragged,
}

impl Matrix {
    pub fn new(values: Vec<f64>, width: usize) -> Result<Self, ShapeError> {
        if values.is_empty() {
            return Err(ShapeError::Empty);
        }
        if !values.len().is_multiple_of(width) {
            return Err(ShapeError::Ragged);
        }
        Ok(Self { values, width })
    }

    pub fn from_rows(rows: &[Vec<f64>]) -> Result<Self, ShapeError> {
        let width = rows.first().map_or(0, Vec::len);
        if rows.iter().any(|row| row.len() != width) {
            return Err(ShapeError::Ragged);
        }
        Self::new(rows.concat(), width)
    }

    pub(super) fn zeros(rows: usize, width: usize) -> Self {
        Self { values: vec![0.0; rows * width], width }
    }

    /// The number of rows.
    #[expect(clippy::len_without_is_empty, reason = "a matrix is never empty")]
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn row(&self, position: usize) -> &[f64] {
        &self.values[position * self.width..][..self.width]
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.width)
    }

    pub(super) fn row_mut(&mut self, position: usize) -> &mut [f64] {
        &mut self.values[position * self.width..][..self.width]
    }
}

/// Sums the squared differences in order, so that equal distances between exact coordinates tie exactly.
pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |total, (a, b)| total + (a - b) * (a - b))
}
