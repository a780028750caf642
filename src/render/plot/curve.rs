//! One amount against another: the objective by cycle, or inertia by k.

use maud::html;

use super::Drawing;
use super::axes::{Amounts, LABEL_ROW, RIGHT, Scale, Span};
use super::marks::{Px, Stroke, fit, label, line, marker};

/// With more points than this, their markers would hide the line.
const MAX_MARKERS: usize = 30;

pub fn draw(xs: &[f64], ys: &[f64], [x_label, y_label]: [&str; 2], mark: Option<f64>) -> Drawing {
    let Amounts { y, left, markup } = Amounts::new(ys.iter().copied(), y_label, 0.0);
    let span = Span::of(xs.iter().copied());
    let x = Scale { span: span.widen(0.05 * span.size()), from: left, to: RIGHT };
    let least_step = if xs.iter().all(|x| x.fract() == 0.0) { 1.0 } else { 0.0 };
    let step = span.step_across(span.step(10.0).max(least_step), RIGHT - left);
    let places: Vec<[f64; 2]> = xs.iter().zip(ys).map(|(a, b)| [x.at(*a), y.at(*b)]).collect();
    let body = html! {
        (markup)
        (x.across(step, y.to, y.from))
        (label([left.midpoint(RIGHT), y.from + 1.4 * LABEL_ROW], "middle", &fit(x_label, RIGHT - left)))
        (line(places.iter().copied(), Stroke::Data))
        @for (place, x) in places.iter().zip(xs) {
            @if places.len() <= MAX_MARKERS { (marker(*place, 0)) }
            @if mark == Some(*x) {
                circle cx=(Px(place[0])) cy=(Px(place[1])) r="12" fill="none" stroke="currentColor" stroke-width="2" {}
            }
        }
    };
    Drawing { body, height: y.from + LABEL_ROW * if x_label.is_empty() { 1.0 } else { 2.0 } }
}
