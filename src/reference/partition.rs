//! A division of points into clusters, and how tight its clusters are.

use std::collections::BTreeMap;

use super::kmeans;
use super::matrix::{Matrix, squared_distance};
use super::moments;

/// Cluster labels, renumbered from 0 in order of first appearance, so that no cluster is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Partition {
    labels: Vec<usize>,
    sizes: Vec<usize>,
}

impl Partition {
    pub fn new<Name: Ord>(names: impl IntoIterator<Item = Name>) -> Self {
        let (mut numbers, mut sizes) = (BTreeMap::new(), Vec::new());
        let number = |name| {
            let label = *numbers.entry(name).or_insert_with(|| {
                sizes.push(0);
                sizes.len() - 1
            });
            sizes[label] += 1;
            label
        };
        Self { labels: names.into_iter().map(number).collect(), sizes }
    }

    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The total squared distance between points and their cluster means.
    pub fn inertia(&self, points: &Matrix) -> f64 {
        kmeans::objective(points, &self.labels, &self.means(points))
    }

    /// The sum over clusters of that cluster's mean squared distance.
    pub fn distortion(&self, points: &Matrix) -> f64 {
        let means = self.means(points);
        let share = |(point, &label)| squared_distance(point, means.row(label)) / self.sizes[label] as f64;
        moments::sum(points.rows().zip(&self.labels).map(share))
    }

    fn means(&self, points: &Matrix) -> Matrix {
        kmeans::update(points, &self.labels, &Matrix::zeros(self.sizes.len(), points.width()))
    }
}
