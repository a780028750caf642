//! How well each point sits in its cluster.

use std::array::from_fn;

use super::matrix::Matrix;
use super::panel::{LANES, Panel};
use super::partition::Partition;

/// Each point's `(b - a) / max(a, b)`: 0 for a point alone, and where `a` and `b` are both 0.
/// With only one cluster there is no `b`, and so no result. Memory is linear in the points.
pub fn silhouette(points: &Matrix, clusters: &Partition) -> Option<Vec<f64>> {
    let (labels, sizes) = (clusters.labels(), clusters.sizes());
    if sizes.len() < 2 {
        return None;
    }
    let mut members = vec![Vec::new(); sizes.len()];
    for (point, &label) in points.rows().zip(labels) {
        members[label].extend_from_slice(point);
    }
    let panel = Panel::new(points, points.len());
    let scores = panel.map_blocks(|block| {
        let (mut own, mut nearest) = ([0.0; LANES], [f64::INFINITY; LANES]);
        for (cluster, rows) in members.iter().enumerate() {
            let totals = panel.fold(block, rows, [0.0; LANES], |totals, _, squares| {
                from_fn(|lane| totals[lane] + squares[lane].sqrt())
            });
            for (lane, &label) in labels[block * LANES..].iter().take(LANES).enumerate() {
                if label == cluster {
                    own[lane] = totals[lane];
                } else {
                    nearest[lane] = nearest[lane].min(totals[lane] / sizes[cluster] as f64);
                }
            }
        }
        from_fn::<_, LANES, _>(|lane| (own[lane], nearest[lane]))
    });
    let score = |(&label, &(total, b)): (&usize, &(f64, f64))| {
        let a = total / (sizes[label] - 1) as f64;
        if sizes[label] == 1 || a == b { 0.0 } else { (b - a) / a.max(b) }
    };
    Some(labels.iter().zip(scores.as_flattened()).map(score).collect())
}
