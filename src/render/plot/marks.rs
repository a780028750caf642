//! Lines, text, markers and legends. A place is `[x, y]` in pixels from the top left.

use std::fmt;

use maud::{Markup, html};

use crate::text;

pub const WIDTH: f64 = 440.0;
/// A generous width for one character.
const CHARACTER: f64 = 8.5;
const LINE_HEIGHT: f64 = 22.0;
const MAX_LEGEND_CHARACTERS: usize = 30;
/// Past this many, a legend would crowd out its plot.
const MAX_LEGEND_ENTRIES: usize = 14;

/// After Okabe and Ito's palette for colour-blind readers, with the blue lifted for dark pages.
const COLOURS: [&str; 6] = ["#1380c4", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];
/// SVG paths from a marker's middle. With 7 shapes and 6 colours, the first 42 series all look different.
const SHAPES: [&str; 7] = [
    "m-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0z",
    "m-5-5h10v10h-10z",
    "m0-7l6.5 11.5h-13z",
    "m0-7l7 7-7 7-7-7z",
    "m0 7l6.5-11.5h-13z",
    "m-2-6.5h4v4.5h4.5v4h-4.5v4.5h-4v-4.5h-4.5v-4h4.5z",
    "m7 0l-11.5 6.5v-13z",
];

/// A length, written to a tenth of a pixel.
#[derive(Clone, Copy)]
pub struct Px(pub f64);

impl fmt::Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", (self.0 * 10.0).round() / 10.0 + 0.0)
    }
}

#[derive(Clone, Copy)]
pub enum Stroke {
    Grid,
    Axis,
    Dashed,
    Data,
}

pub fn line(places: impl IntoIterator<Item = [f64; 2]>, stroke: Stroke) -> Markup {
    let places: Vec<String> = places.into_iter().map(|[x, y]| format!("{},{}", Px(x), Px(y))).collect();
    let (colour, opacity, width, dashes) = match stroke {
        Stroke::Grid => ("currentColor", Some(0.14), None, None),
        Stroke::Axis => ("currentColor", Some(0.6), None, None),
        Stroke::Dashed => ("currentColor", None, Some(1.5), Some("6 4")),
        Stroke::Data => (COLOURS[0], None, Some(2.5), None),
    };
    html! {
        polyline points=(places.join(" ")) fill="none" stroke=(colour) stroke-opacity=[opacity]
            stroke-width=[width] stroke-dasharray=[dashes] {}
    }
}

/// One line of text, whose `anchor` is "start", "middle" or "end", centred on the place's height.
pub fn label([x, y]: [f64; 2], anchor: &str, words: &str) -> Markup {
    html! {
        @if !words.is_empty() {
            text x=(Px(x)) y=(Px(y + 5.0)) text-anchor=(anchor) { (text::printable(words).replace('\n', " ")) }
        }
    }
}

pub fn text_width(words: &str) -> f64 {
    words.chars().count() as f64 * CHARACTER
}

/// The words, cut short if they are wider than `room`.
pub fn fit(words: &str, room: f64) -> String {
    text::clip(words, ((room / CHARACTER) as usize).max(1)).into_owned()
}

fn colour(series: usize) -> &'static str {
    COLOURS[series % COLOURS.len()]
}

pub fn marker([x, y]: [f64; 2], series: usize) -> Markup {
    html! {
        path d={ "M" (Px(x)) " " (Px(y)) (SHAPES[series % SHAPES.len()]) } fill=(colour(series))
            stroke="currentColor" stroke-width="0.8" {}
    }
}

/// The cross that stands for a center, in its cluster's colour if it has one.
pub fn cross([x, y]: [f64; 2], series: Option<usize>) -> Markup {
    html! {
        path d={ "M" (Px(x)) " " (Px(y)) "m-8-8l16 16m0-16l-16 16" } stroke=(series.map_or("currentColor", colour))
            stroke-width="2.5" stroke-linecap="round" {}
    }
}

/// A filled box between two opposite corners.
pub fn bar(from: [f64; 2], to: [f64; 2], series: usize) -> Markup {
    html! {
        rect x=(Px(from[0].min(to[0]))) y=(Px(from[1].min(to[1]))) width=(Px((from[0] - to[0]).abs()))
            height=(Px((from[1] - to[1]).abs())) fill=(colour(series)) {}
    }
}

/// The legend across the top of a plot, and its height. `centers` adds an entry for the centers' crosses.
pub fn legend(series: &[String], centers: bool) -> (Markup, f64) {
    let series = if series.len() > MAX_LEGEND_ENTRIES { &[] } else { series };
    let named = series.iter().enumerate().map(|(position, name)| (Some(position), name.as_str()));
    let (mut entries, mut x, mut y) = (Vec::new(), WIDTH, -LINE_HEIGHT / 2.0);
    for (series, name) in named.chain(centers.then_some((None, "center"))) {
        let name = text::clip(name, MAX_LEGEND_CHARACTERS);
        if x + 14.0 + text_width(&name) > WIDTH {
            (x, y) = (12.0, y + LINE_HEIGHT);
        }
        entries.push(series.map_or_else(|| cross([x, y], None), |series| marker([x, y], series)));
        entries.push(label([x + 13.0, y], "start", &name));
        x += 28.0 + text_width(&name);
    }
    (html! { @for entry in entries { (entry) } }, y + LINE_HEIGHT / 2.0)
}
