//! A tree of merges, each drawn at its height.

use maud::html;

use super::Drawing;
use super::axes::{Amounts, LABEL_ROW, RIGHT};
use super::marks::{Stroke, fit, label, line};
use crate::report::figure::Join;

/// Leaves closer than this go unnamed.
const MIN_NAME_ROOM: f64 = 14.0;

pub fn draw(joins: &[Join], names: &[String], cut: Option<f64>) -> Drawing {
    let Amounts { y, left, markup } =
        Amounts::new(joins.iter().map(|join| join.height).chain(cut), "merge height", 0.0);
    let leaves = joins.len() + 1;
    let room = (RIGHT - left) / leaves as f64;
    let mut tops = vec![[left, y.at(0.0)]; leaves];
    for (position, leaf) in leaf_order(joins).into_iter().enumerate() {
        tops[leaf][0] += (position as f64 + 0.5) * room;
    }
    let mut arches = Vec::new();
    for join in joins {
        let ([a, b], level) =
            (join.branches.map(|branch| tops.get(branch).copied().unwrap_or_default()), y.at(join.height));
        arches.push(line([a, [a[0], level], [b[0], level], b], Stroke::Data));
        tops.push([a[0].midpoint(b[0]), level]);
    }
    let name = |leaf: usize| names.get(leaf).map_or(leaf.to_string(), |name| fit(name, room));
    let body = html! {
        (markup)
        @for arch in arches { (arch) }
        @if let Some(cut) = cut { (line([[left, y.at(cut)], [RIGHT, y.at(cut)]], Stroke::Dashed)) }
        @if room >= MIN_NAME_ROOM {
            @for (leaf, [x, _]) in tops[..leaves].iter().enumerate() {
                (label([*x, y.from + LABEL_ROW / 2.0], "middle", &name(leaf)))
            }
        }
    };
    Drawing { body, height: y.from + LABEL_ROW }
}

/// The leaves from left to right, so that no branches cross.
fn leaf_order(joins: &[Join]) -> Vec<usize> {
    let mut under: Vec<Vec<usize>> = (0..=joins.len()).map(|leaf| vec![leaf]).collect();
    for join in joins {
        let joined =
            join.branches.map(|branch| under.get_mut(branch).map(std::mem::take).unwrap_or_default());
        under.push(joined.concat());
    }
    under.concat()
}
