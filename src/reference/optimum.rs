//! The clustering with the least inertia, by dynamic programming over subsets of the points.
//! A subset is a number with one bit per point.

use super::matrix::{Matrix, squared_distance};
use super::partition::Partition;

/// The tables have 2^n entries for n points, which limits n.
const MAX_POINTS: usize = 20;
/// The most splits to try: about a second's work.
const MAX_SPLITS: usize = 600_000_000;

/// An upper bound on the splits that the search tries, or `None` when that is too many.
pub fn splits(points: usize, k: usize) -> Option<usize> {
    if k == 1 || k == points {
        return Some(0);
    }
    let splits =
        || (points << points).saturating_add((k - 2).saturating_mul(3_usize.pow(points as u32 - 1) / 2));
    (points <= MAX_POINTS).then(splits).filter(|splits| *splits <= MAX_SPLITS)
}

/// The best `k` clusters, for a `k` from 1 to the number of points that [`splits`] admits.
/// Among equally good clusterings it always finds the same one.
pub fn best_clustering(points: &Matrix, k: usize) -> Partition {
    if k == 1 || k == points.len() {
        return Partition::new((0..points.len()).map(|point| point % k));
    }
    // `least[j][set]` is the least inertia of that set in j + 1 clusters.
    let mut least = vec![inertias(points)];
    for clusters in 2..k {
        // The `k - clusters` other clusters hold the first points, so sets with those points are skipped.
        let mut table = vec![f64::INFINITY; 1 << points.len()];
        for set in (0..table.len()).step_by(1 << (k - clusters)).skip(1) {
            table[set] = best_split(set, &least[0], &least[clusters - 2]).1;
        }
        least.push(table);
    }
    let (mut labels, mut left) = (vec![0; points.len()], (1 << points.len()) - 1);
    for others in least.iter().rev() {
        left ^= best_split(left, &least[0], others).0;
        members(left).for_each(|point| labels[point] += 1);
    }
    Partition::new(labels)
}

fn members(set: usize) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|rest| *rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

/// Each subset's inertia as one cluster: the sum over its pairs, divided by its size. Unlike sums
/// of squares about the origin, this loses nothing when the points are far from it.
fn inertias(points: &Matrix) -> Vec<f64> {
    let mut totals = vec![0.0];
    for point in points.rows() {
        let mut added = vec![0.0];
        for earlier in points.rows().take(totals.len().ilog2() as usize) {
            let square = squared_distance(point, earlier);
            added.extend(added.clone().iter().map(|sum| sum + square));
        }
        totals.extend(added.iter().zip(&totals).map(|(added, total)| added + total).collect::<Vec<_>>());
    }
    let inertia = |(set, total): (usize, f64)| {
        if set == 0 { f64::INFINITY } else { total / f64::from(set.count_ones()) }
    };
    totals.into_iter().enumerate().map(inertia).collect()
}

/// The best cluster for a set's first point, and the inertia with the rest clustered as in `others`.
fn best_split(set: usize, inertias: &[f64], others: &[f64]) -> (usize, f64) {
    let rest = set & (set - 1);
    let (mut best, mut left) = ((set, f64::INFINITY), 0);
    loop {
        // The next larger subset of `rest`.
        left = (left | !rest).wrapping_add(1) & rest;
        if left == 0 {
            return best;
        }
        let inertia = inertias[set ^ left] + others[left];
        if inertia < best.1 {
            best = (set ^ left, inertia);
        }
    }
}
