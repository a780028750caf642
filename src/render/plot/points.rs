//! Points and their centers, on a line or in the plane. Both axes have the same scale.

use maud::{Markup, html};

use super::Drawing;
use super::axes::{LABEL_ROW, RIGHT, Scale, Span};
use super::marks::{Stroke, cross, fit, legend, line, marker};
use super::tags::Tags;
use crate::report::figure::Clusters;

const MAX_HEIGHT: f64 = 340.0;
/// The shorter axis is at least this share of the longer one.
const MIN_ASPECT: f64 = 0.4;
const MAX_NAME_WIDTH: f64 = 64.0;
/// On a line, the room above the points for two rows of names.
const NAME_ROOM: f64 = 45.0;
/// On a line, equal points are stacked this far apart, up to this many.
const STACK: (f64, usize) = (13.0, 10);

/// The grid, and where on it the points and the centers go.
struct Layout {
    grid: Markup,
    points: Vec<[f64; 2]>,
    centers: Vec<[f64; 2]>,
    left: f64,
    bottom: f64,
}

pub fn draw(points: &[Vec<f64>], clusters: &Clusters, centers: &[Vec<f64>], names: &[String]) -> Drawing {
    let (key, top) = legend(&clusters.names, !centers.is_empty());
    let flat = points.iter().all(|point| point.len() < 2);
    let layout =
        if flat { on_a_line(points, centers, top) } else { in_the_plane(points, centers, top + 10.0) };
    // Centers that have no cluster's colour are told apart by their order.
    let is_numbered = clusters.names.is_empty() && centers.len() > 1;
    let ordinals: Vec<String> = (1..=centers.len()).filter(|_| is_numbered).map(ordinal).collect();
    let mut tags = Tags::new(layout.left, [top, layout.bottom], &layout.points, &layout.centers);
    let body = html! {
        (key)
        (layout.grid)
        @for (center, place) in layout.centers.iter().enumerate() {
            (cross(*place, (center < clusters.names.len()).then_some(center)))
        }
        @for (point, place) in layout.points.iter().enumerate() {
            (marker(*place, clusters.members.get(point).copied().unwrap_or(0)))
        }
        @for (name, place) in names.iter().zip(&layout.points) { (tags.of_point(&fit(name, MAX_NAME_WIDTH), *place)) }
        @for (name, place) in ordinals.iter().zip(&layout.centers) { (tags.of_center(name, *place)) }
    };
    Drawing { body, height: layout.bottom + LABEL_ROW }
}

/// "1st", "2nd": unambiguous whether the student counts centers from 0 or from 1.
fn ordinal(number: usize) -> String {
    let suffix = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}

fn coordinate(point: &[f64], axis: usize) -> f64 {
    point.get(axis).copied().unwrap_or(0.0)
}

fn span(points: &[Vec<f64>], centers: &[Vec<f64>], axis: usize) -> Span {
    Span::of(points.iter().chain(centers).map(|point| coordinate(point, axis)))
}

fn on_a_line(points: &[Vec<f64>], centers: &[Vec<f64>], top: f64) -> Layout {
    let span = span(points, centers, 0);
    let x = Scale { span: span.widen(0.06 * span.size()), from: 20.0, to: RIGHT };
    let equals_before =
        |point: usize| points[..point].iter().filter(|other| **other == points[point]).count();
    let lifts: Vec<f64> =
        (0..points.len()).map(|point| equals_before(point).min(STACK.1) as f64 * STACK.0).collect();
    let level = top + NAME_ROOM + lifts.iter().copied().fold(0.0, f64::max);
    let bottom = level + if centers.is_empty() { 12.0 } else { 34.0 };
    let step = x.span.step_across(x.span.step(14.0), x.to - x.from);
    Layout {
        grid: html! { (x.across(step, level - 12.0, bottom)) (line([[x.from, level], [x.to, level]], Stroke::Axis)) },
        points: points
            .iter()
            .zip(lifts)
            .map(|(point, lift)| [x.at(coordinate(point, 0)), level - lift])
            .collect(),
        centers: centers.iter().map(|center| [x.at(coordinate(center, 0)), level + 21.0]).collect(),
        left: 0.0,
        bottom,
    }
}

fn in_the_plane(points: &[Vec<f64>], centers: &[Vec<f64>], top: f64) -> Layout {
    let spans = [0, 1].map(|axis| span(points, centers, axis));
    let longer = spans[0].size().max(spans[1].size());
    let [across, up] =
        spans.map(|span| span.widen((0.1 * longer).max((MIN_ASPECT * longer - span.size()) / 2.0)));
    let step = across.step(15.0).max(up.step(15.0));
    let left = up.label_width(step);
    let unit = ((RIGHT - left) / across.size()).min(MAX_HEIGHT / up.size());
    let x = Scale { span: across, from: left, to: left + unit * across.size() };
    let y = Scale { span: up, from: top + unit * up.size(), to: top };
    let step = across.step_across(step, x.to - x.from);
    let place = |point: &Vec<f64>| [x.at(coordinate(point, 0)), y.at(coordinate(point, 1))];
    Layout {
        grid: html! {
            (x.across(step, y.to, y.from))
            (y.upright(step, x.from, x.to))
            (line([[x.from, y.to], [x.from, y.from], [x.to, y.from]], Stroke::Axis))
        },
        points: points.iter().map(place).collect(),
        centers: centers.iter().map(place).collect(),
        left,
        bottom: y.from,
    }
}
