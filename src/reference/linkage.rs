//! Agglomerative clustering. Single linkage grows a spanning tree, and the others follow chains of
//! nearest neighbours; both scan from the lowest index, so that ties fall as they do in SciPy.

use super::matrix::Matrix;
use super::panel::{LANES, Lanes, Panel};
use super::partition::Partition;

/// Complete and average linkage keep every pair's distance: 400 MB for this many points.
pub const MAX_POINTS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Single,
    Complete,
    Average,
}

/// Two clusters becoming one. As in SciPy, of `n` points, merge `i` makes cluster `n + i`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Merge {
    /// The lower number comes first.
    pub clusters: [usize; 2],
    pub height: f64,
    pub size: usize,
}

/// A merge that names each cluster by one of its points.
type Link = ([usize; 2], f64);

/// Every merge, from the lowest to the highest.
pub fn linkage(points: &Matrix, method: Method) -> Vec<Merge> {
    let mut links = match method {
        Method::Single => spanning_tree(points),
        Method::Complete => neighbour_chain(points, |[a, b], _| if a > b { a } else { b }),
        Method::Average => neighbour_chain(points, |[a, b], [m, n]| (m * a + n * b) / (m + n)),
    };
    links.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (mut forest, mut sizes) = (Forest::new(points.len()), vec![1; points.len()]);
    let merge = |(members, height): Link| {
        let [a, b] = members.map(|point| forest.root(point));
        let size = sizes[a] + sizes[b];
        forest.join([a, b]);
        sizes.push(size);
        Merge { clusters: [a.min(b), a.max(b)], height, size }
    };
    links.into_iter().map(merge).collect()
}

/// The clusters when `k` are left, for `k` from 1 to the number of points.
pub fn agglomerative(points: &Matrix, k: usize, method: Method) -> Partition {
    let mut forest = Forest::new(points.len());
    for merge in &linkage(points, method)[..points.len() - k] {
        forest.join(merge.clusters);
    }
    Partition::new((0..points.len()).map(|point| forest.root(point)))
}

/// A union-find forest: each cluster's parent, or the cluster itself if it is not yet merged.
struct Forest(Vec<usize>);

impl Forest {
    fn new(points: usize) -> Self {
        Self((0..points).collect())
    }

    fn root(&mut self, mut cluster: usize) -> usize {
        while self.0[cluster] != cluster {
            self.0[cluster] = self.0[self.0[cluster]];
            cluster = self.0[cluster];
        }
        cluster
    }

    fn join(&mut self, roots: [usize; 2]) {
        let joined = self.0.len();
        self.0.push(joined);
        for root in roots {
            self.0[root] = joined;
        }
    }
}

/// Prim's algorithm, in memory linear in the points.
fn spanning_tree(points: &Matrix) -> Vec<Link> {
    let panel = Panel::new(points, points.len());
    // Each point's distance to the tree. NaN, which loses every comparison, marks those inside it.
    let mut gaps = vec![[f64::INFINITY; LANES]; panel.blocks()];
    gaps.as_flattened_mut()[points.len()..].fill(f64::NAN);
    let mut newest = 0;
    let grow = |_| {
        gaps.as_flattened_mut()[newest] = f64::NAN;
        let mut nearest = (newest, f64::INFINITY);
        for (block, gaps) in gaps.iter_mut().enumerate() {
            *gaps = panel.fold(block, points.row(newest), *gaps, |gaps, _, squares| {
                let distances = squares.map(f64::sqrt);
                std::array::from_fn(
                    |lane| if distances[lane] < gaps[lane] { distances[lane] } else { gaps[lane] },
                )
            });
            if gaps.iter().fold(false, |nearer, gap| nearer | (*gap < nearest.1)) {
                nearest = first_least(nearest, (block * LANES..).zip(*gaps));
            }
        }
        ([std::mem::replace(&mut newest, nearest.0), nearest.0], nearest.1)
    };
    (1..points.len()).map(grow).collect()
}

fn first_least(start: (usize, f64), others: impl Iterator<Item = (usize, f64)>) -> (usize, f64) {
    others.fold(start, |best, next| if next.1 < best.1 { next } else { best })
}

/// The lower triangle of the distances between clusters, stored by block.
struct Distances(Vec<Vec<Lanes>>);

impl Distances {
    fn new(points: &Matrix) -> Self {
        let panel = Panel::new(points, points.len());
        Self(panel.map_blocks(|block| {
            let count = points.len().min((block + 1) * LANES);
            let mut distances = vec![[0.0; LANES]; count];
            let rows = &points.values()[..count * points.width()];
            panel.fold(block, rows, (), |(), row, squares| distances[row] = squares.map(f64::sqrt));
            distances
        }))
    }

    fn between(&mut self, a: usize, b: usize) -> &mut f64 {
        let (low, high) = (a.min(b), a.max(b));
        &mut self.0[high / LANES][low][high % LANES]
    }
}

/// `merged` gives a cluster's distance to a merged pair from its distances to them and their sizes.
fn neighbour_chain(points: &Matrix, merged: impl Fn([f64; 2], [f64; 2]) -> f64) -> Vec<Link> {
    let mut distances = Distances::new(points);
    let mut active: Vec<usize> = (0..points.len()).collect();
    let mut sizes = vec![1.0; points.len()];
    let (mut chain, mut links) = (Vec::new(), Vec::new());
    while active.len() > 1 {
        let tip = chain.pop().unwrap_or(active[0]);
        // The previous link wins a tie, or the chain could go round for ever.
        let previous = chain.last().copied();
        let start = previous.map_or((tip, f64::INFINITY), |other| (other, *distances.between(tip, other)));
        let others = active.iter().filter(|other| **other != tip);
        let (nearest, height) =
            first_least(start, others.map(|&other| (other, *distances.between(tip, other))));
        if previous != Some(nearest) {
            chain.extend([tip, nearest]);
            continue;
        }
        chain.pop();
        let (gone, kept) = (tip.min(nearest), tip.max(nearest));
        active.remove(active.partition_point(|cluster| *cluster < gone));
        for &other in active.iter().filter(|other| **other != kept) {
            let apart = [*distances.between(other, gone), *distances.between(other, kept)];
            *distances.between(other, kept) = merged(apart, [sizes[gone], sizes[kept]]);
        }
        sizes[kept] += sizes[gone];
        links.push(([gone, kept], height));
    }
    links
}
