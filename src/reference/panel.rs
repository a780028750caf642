//! Many distances at once. Each SIMD lane holds one point and does exactly the arithmetic of
//! [`squared_distance`](super::matrix::squared_distance), so the results, and with them every tie,
//! are the same on any processor and with any number of threads.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use rayon::prelude::*;

use super::matrix::Matrix;

/// The number of points in a block.
pub const LANES: usize = 8;
/// A number for each point of a block.
pub type Lanes = [f64; LANES];

/// Rows measured together, so that a block is read once for all of them.
const ROWS_AT_ONCE: usize = 4;
/// Below this many operations, probing the processor and waking threads cost more than they save.
const LARGE_JOB: usize = 1 << 20;

/// Points in blocks, stored coordinate by coordinate. The last block is padded with zeros.
pub struct Panel {
    columns: Vec<Lanes>,
    width: usize,
    level: Level,
    large: bool,
}

impl Panel {
    /// Packs points that will each be measured against about `rows` others at a time.
    pub fn new(points: &Matrix, rows: usize) -> Self {
        let width = points.width();
        let mut columns = Vec::with_capacity(points.len().div_ceil(LANES) * width);
        for block in points.values().chunks(LANES * width) {
            let column =
                |axis| std::array::from_fn(|lane| block.get(lane * width + axis).copied().unwrap_or(0.0));
            columns.extend((0..width).map(column));
        }
        let large = points.values().len().saturating_mul(rows) >= LARGE_JOB;
        Self { columns, width, level: if large { Level::new() } else { Level::baseline() }, large }
    }

    pub fn blocks(&self) -> usize {
        self.columns.len() / self.width
    }

    /// Does a job for each block, in parallel when the work is large.
    pub fn map_blocks<T: Send>(&self, job: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
        let blocks = 0..self.blocks();
        if self.large { blocks.into_par_iter().map(job).collect() } else { blocks.map(job).collect() }
    }

    /// Folds over `rows`, in order, each with its position and its squared distances to a block.
    pub fn fold<T>(&self, block: usize, rows: &[f64], start: T, step: impl FnMut(T, usize, Lanes) -> T) -> T {
        let columns = &self.columns[block * self.width..][..self.width];
        dispatch!(self.level, simd => fold(simd, columns, rows, start, step))
    }
}

#[inline(always)]
fn fold<S: Simd, T>(
    simd: S,
    columns: &[Lanes],
    mut rows: &[f64],
    mut state: T,
    mut step: impl FnMut(T, usize, Lanes) -> T,
) -> T {
    let mut position = 0;
    while let Some((group, rest)) = rows.split_at_checked(ROWS_AT_ONCE * columns.len()) {
        for squares in measure::<S, ROWS_AT_ONCE>(simd, columns, group) {
            state = step(state, position, squares.to_array());
            position += 1;
        }
        rows = rest;
    }
    while let Some((row, rest)) = rows.split_at_checked(columns.len()) {
        state = step(state, position, measure::<S, 1>(simd, columns, row)[0].to_array());
        (position, rows) = (position + 1, rest);
    }
    state
}

#[inline(always)]
fn measure<S: Simd, const ROWS: usize>(simd: S, columns: &[Lanes], rows: &[f64]) -> [f64x8<S>; ROWS] {
    let width = columns.len();
    let rows: [&[f64]; ROWS] = std::array::from_fn(|row| &rows[row * width..][..width]);
    let mut totals = [f64x8::splat(simd, 0.0); ROWS];
    for (axis, column) in columns.iter().enumerate() {
        let column = f64x8::load_array_ref(simd, column);
        for (total, row) in totals.iter_mut().zip(&rows) {
            let difference = column - row[axis];
            *total += difference * difference;
        }
    }
    totals
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reference::matrix::squared_distance;
    use crate::reference::random::Stream;

    #[test]
    fn every_lane_matches_the_plain_formula_bit_for_bit() {
        let mut stream = Stream::new(&["panel"]);
        let points = Matrix::new((0..19 * 7).map(|_| stream.uniform(-9.0, 9.0)).collect(), 7).unwrap();
        for panel in [Panel::new(&points, 1), Panel::new(&points, LARGE_JOB)] {
            for (position, point) in points.rows().enumerate() {
                let measured =
                    panel.fold(position / LANES, points.values(), Vec::new(), |mut all, row, squares| {
                        all.push((row, squares[position % LANES]));
                        all
                    });
                let plain = points.rows().map(|row| squared_distance(point, row)).enumerate();
                assert_eq!(measured, plain.collect::<Vec<_>>());
            }
        }
    }
}
