//! Lloyd's k-means. Points and centers must be equally wide.

use std::array::from_fn;

use rayon::prelude::*;

use super::matrix::{Matrix, squared_distance};
use super::moments;
use super::panel::{LANES, Panel};

/// From this many coordinates in all, the update sums the points in parallel.
const LARGE_UPDATE: usize = 1 << 17;
/// The number of parallel chunks. It is fixed so that round-off does not depend on the number of threads.
const SHARES: usize = 8;

/// One assign-then-update cycle.
#[derive(Clone, Debug, PartialEq)]
pub struct Cycle {
    /// The assignment that this cycle used.
    pub labels: Vec<usize>,
    /// The centers after its update.
    pub centers: Matrix,
}

/// Each point's nearest center; a tie goes to the lowest index.
pub fn assign(points: &Matrix, centers: &Matrix) -> Vec<usize> {
    nearest(&Panel::new(points, centers.len()), points.len(), centers).0
}

/// The nearest center to each of a panel's `count` points, and their total squared distance.
fn nearest(panel: &Panel, count: usize, centers: &Matrix) -> (Vec<usize>, f64) {
    let start = ([0; LANES], [f64::INFINITY; LANES]);
    let blocks = panel.map_blocks(|block| {
        panel.fold(block, centers.values(), start, |(labels, least), center, squares| {
            let nearer = |lane: usize| squares[lane] < least[lane];
            (
                from_fn(|lane| if nearer(lane) { center } else { labels[lane] }),
                from_fn(|lane| if nearer(lane) { squares[lane] } else { least[lane] }),
            )
        })
    });
    let labels = blocks.iter().flat_map(|(labels, _)| *labels).take(count).collect();
    (labels, moments::sum(blocks.iter().flat_map(|(_, least)| *least).take(count)))
}

/// The mean of each center's points. A center with none stays where it was.
pub fn update(points: &Matrix, labels: &[usize], centers: &Matrix) -> Matrix {
    let add = |sums: &mut Matrix, label: usize, row: &[f64]| {
        sums.row_mut(label).iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
    };
    let sum_from = |first: usize, count: usize| {
        let mut sums = Matrix::zeros(centers.len(), centers.width());
        for (point, &label) in points.rows().zip(labels).skip(first).take(count) {
            add(&mut sums, label, point);
        }
        sums
    };
    let mut sums = if points.values().len() < LARGE_UPDATE {
        sum_from(0, labels.len())
    } else {
        let count = labels.len().div_ceil(SHARES);
        let shares: Vec<Matrix> =
            (0..SHARES).into_par_iter().map(|share| sum_from(share * count, count)).collect();
        let mut sums = Matrix::zeros(centers.len(), centers.width());
        for (label, row) in shares.iter().flat_map(|share| share.rows().enumerate()) {
            add(&mut sums, label, row);
        }
        sums
    };
    let mut sizes = vec![0_usize; centers.len()];
    labels.iter().for_each(|label| sizes[*label] += 1);
    for (label, size) in sizes.into_iter().enumerate() {
        match size {
            0 => sums.row_mut(label).copy_from_slice(centers.row(label)),
            _ => sums.row_mut(label).iter_mut().for_each(|sum| *sum /= size as f64),
        }
    }
    sums
}

/// The total squared distance between points and the centers that their labels name.
pub fn objective(points: &Matrix, labels: &[usize], centers: &Matrix) -> f64 {
    moments::sum(points.rows().zip(labels).map(|(point, &label)| squared_distance(point, centers.row(label))))
}

/// Every cycle up to the first whose centers repeat, and at most `steps` of them.
pub fn cycles(points: &Matrix, initial: &Matrix, steps: usize) -> Vec<Cycle> {
    let (mut run, mut cycles) = (Lloyd::new(points, initial.clone()), Vec::new());
    let mut moved = true;
    while moved && cycles.len() < steps {
        moved = run.cycle();
        cycles.push(Cycle { labels: run.labels_used().to_vec(), centers: run.centers().clone() });
    }
    cycles
}

/// A run of k-means, between cycles.
pub struct Lloyd<'a> {
    points: &'a Matrix,
    panel: Panel,
    centers: Matrix,
    labels: Vec<usize>,
    labels_used: Vec<usize>,
    objective: f64,
}

impl<'a> Lloyd<'a> {
    pub fn new(points: &'a Matrix, centers: Matrix) -> Self {
        let panel = Panel::new(points, centers.len());
        let (labels, objective) = nearest(&panel, points.len(), &centers);
        Self { points, panel, centers, labels, labels_used: Vec::new(), objective }
    }

    /// Moves the centers to their means and reassigns the points. Says whether any center moved.
    pub fn cycle(&mut self) -> bool {
        let centers = update(self.points, &self.labels, &self.centers);
        let moved = centers != self.centers;
        self.labels_used.clone_from(&self.labels);
        if moved {
            (self.labels, self.objective) = nearest(&self.panel, self.points.len(), &centers);
            self.centers = centers;
        }
        moved
    }

    pub fn centers(&self) -> &Matrix {
        &self.centers
    }

    /// Each point's nearest center.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// The labels from which the current centers were computed.
    pub fn labels_used(&self) -> &[usize] {
        &self.labels_used
    }

    /// The total squared distance between points and their nearest centers.
    pub fn objective(&self) -> f64 {
        self.objective
    }
}
