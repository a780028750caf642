//! From numbers to pixels, with ticks at round numbers.

use maud::{Markup, html};

use super::marks::{Stroke, WIDTH, fit, label, line, text_width};
use crate::value::format_number;

/// The right edge of every plot, leaving room for half of its last tick's label.
pub const RIGHT: f64 = WIDTH - 20.0;
/// The height of a plot whose axes are free to stretch.
pub const HEIGHT: f64 = 220.0;
/// The room below a plot for one row of labels.
pub const LABEL_ROW: f64 = 26.0;
/// More ticks than any axis has room for.
const MAX_TICKS: usize = 40;

/// The numbers that an axis covers.
#[derive(Clone, Copy)]
pub struct Span {
    pub low: f64,
    pub high: f64,
}

impl Span {
    /// From the least number to the greatest, widened if they are too close to draw apart.
    pub fn of(numbers: impl IntoIterator<Item = f64>) -> Self {
        let ends = numbers.into_iter().map(|number| (number, number));
        let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let span = Self { low, high };
        if span.size() > (1e-9 * high.abs()).max(1e-100) {
            span
        } else {
            span.widen((1e-3 * high.abs()).max(1.0))
        }
    }

    pub fn size(self) -> f64 {
        self.high - self.low
    }

    pub fn widen(self, margin: f64) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    /// The least step of 1, 2 or 5 times a power of ten that cuts the span into at most `parts`.
    pub fn step(self, parts: f64) -> f64 {
        let least = self.size() / parts;
        let power = libm::exp10(libm::log10(least).floor());
        [1.0, 2.0, 5.0]
            .into_iter()
            .map(|times| times * power)
            .find(|step| *step >= least)
            .unwrap_or(10.0 * power)
    }

    /// Each multiple of `step` inside, with its label.
    fn ticks(self, step: f64) -> impl Iterator<Item = (f64, String)> {
        let first = (self.low / step - 1e-9).ceil();
        let ticks = (0..MAX_TICKS).map(move |taken| (first + taken as f64) * step);
        ticks.take_while(move |tick| *tick <= self.high + 1e-9 * step).map(|tick| (tick, format_number(tick)))
    }

    /// The room that the ticks' labels need side by side, or to the left of a plot.
    pub fn label_width(self, step: f64) -> f64 {
        12.0 + self.ticks(step).map(|(_, words)| text_width(&words)).fold(0.0, f64::max)
    }

    /// A step of at least `least` whose labels fit side by side in `room`.
    pub fn step_across(self, least: f64, room: f64) -> f64 {
        least.max(self.step(room / self.label_width(least)))
    }
}

/// A span laid between two pixel positions.
#[derive(Clone, Copy)]
pub struct Scale {
    pub span: Span,
    pub from: f64,
    pub to: f64,
}

impl Scale {
    pub fn at(&self, number: f64) -> f64 {
        self.from + (number - self.span.low) / self.span.size() * (self.to - self.from)
    }

    /// As the horizontal axis: grid lines from `top` to `bottom`, labelled below.
    pub fn across(&self, step: f64, top: f64, bottom: f64) -> Markup {
        html! {
            @for (tick, words) in self.span.ticks(step) {
                (line([[self.at(tick), top], [self.at(tick), bottom]], Stroke::Grid))
                (label([self.at(tick), bottom + LABEL_ROW / 2.0], "middle", &words))
            }
        }
    }

    /// As the vertical axis: grid lines from `left` to `right`, labelled on the left.
    pub fn upright(&self, step: f64, left: f64, right: f64) -> Markup {
        html! {
            @for (tick, words) in self.span.ticks(step) {
                (line([[left, self.at(tick)], [right, self.at(tick)]], Stroke::Grid))
                (label([left - 7.0, self.at(tick)], "end", &words))
            }
        }
    }
}

/// A vertical axis that always includes zero, so that heights can be compared.
pub struct Amounts {
    pub y: Scale,
    /// Where the plot starts, right of the labels.
    pub left: f64,
    pub markup: Markup,
}

impl Amounts {
    pub fn new(numbers: impl IntoIterator<Item = f64>, title: &str, top: f64) -> Self {
        let mut span = Span::of(numbers.into_iter().chain([0.0]));
        let headroom = 0.09 * span.size();
        span.high += headroom;
        span.low -= if span.low < 0.0 { headroom } else { 0.0 };
        let (step, start) = (span.step(7.0), top + if title.is_empty() { 10.0 } else { 30.0 });
        let (y, left) = (Scale { span, from: start + HEIGHT, to: start }, span.label_width(step));
        let markup = html! {
            (label([2.0, top + 12.0], "start", &fit(title, RIGHT)))
            (y.upright(step, left, RIGHT))
            (line([[left, y.at(0.0)], [RIGHT, y.at(0.0)]], Stroke::Axis))
        };
        Self { y, left, markup }
    }
}
