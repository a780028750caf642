//! Groups of bars, with one bar per series in each.

use maud::html;

use super::Drawing;
use super::axes::{Amounts, LABEL_ROW, RIGHT};
use super::marks::{bar, fit, label, legend, marker, text_width};
use crate::value::format_number;

const MAX_BAR_WIDTH: f64 = 56.0;
/// The room below the bars for their series' markers.
const MARKER_ROW: f64 = 20.0;

pub fn draw(groups: &[String], series: &[String], values: &[Vec<f64>], y_label: &str) -> Drawing {
    let several = series.len() > 1;
    let (key, top) = legend(if several { series } else { &[] }, false);
    let Amounts { y, left, markup } = Amounts::new(values.iter().flatten().copied(), y_label, top);
    let room = (RIGHT - left) / groups.len() as f64;
    let width = (0.84 * room / series.len() as f64).min(MAX_BAR_WIDTH);
    let middle = |group: usize| left + (group as f64 + 0.5) * room;
    let names_from = y.from + if several { MARKER_ROW } else { 0.0 };
    let body = html! {
        (key)
        (markup)
        @for (position, row) in values.iter().enumerate() {
            @for (group, &value) in row.iter().enumerate() {
                @let x = middle(group) + width * (position as f64 - (series.len() as f64 - 1.0) / 2.0);
                (bar([x - 0.46 * width, y.at(0.0)], [x + 0.46 * width, y.at(value)], position))
                @if several { (marker([x, y.from + 0.6 * MARKER_ROW], position)) }
                @let words = brief(value);
                @if text_width(&words) <= width + 2.0 {
                    (label([x, y.at(value) + if value < 0.0 { 10.0 } else { -10.0 }], "middle", &words))
                }
            }
        }
        @for (group, name) in groups.iter().enumerate() {
            (label([middle(group), names_from + LABEL_ROW / 2.0], "middle", &fit(name, room)))
        }
    };
    Drawing { body, height: names_from + LABEL_ROW }
}

/// Rounds to three significant digits, or to a whole number from 100 up.
fn brief(number: f64) -> String {
    format_number(if number.abs() < 100.0 {
        format!("{number:.2e}").parse().unwrap_or(number)
    } else {
        number.round()
    })
}
