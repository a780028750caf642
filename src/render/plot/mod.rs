//! Figures as inline SVG, a file per kind. Lines and text take the page's own text colour, so one
//! picture serves light and dark pages.

mod axes;
mod bars;
mod curve;
mod dendrogram;
mod marks;
mod points;
mod silhouette;
mod tags;

use maud::{Markup, html};

use crate::report::figure::{Figure, Plot};
use crate::text;
use marks::{Px, WIDTH};

/// A plot's elements, which fill the whole width from the top down to `height`.
struct Drawing {
    body: Markup,
    height: f64,
}

/// The figure as SVG to put in a page.
pub fn svg(figure: &Figure) -> String {
    let Drawing { body, height } = match &figure.plot {
        Plot::Points { points, clusters, centers, names } => points::draw(points, clusters, centers, names),
        Plot::Curve { x, y, x_label, y_label, mark } => curve::draw(x, y, [x_label, y_label], *mark),
        Plot::Dendrogram { joins, names, cut } => dendrogram::draw(joins, names, *cut),
        Plot::Silhouette { values, clusters, names } => silhouette::draw(values, clusters, names),
        Plot::Bars { groups, series, values, y_label } => bars::draw(groups, series, values, y_label),
    };
    let (alt, height) = (text::printable(&figure.alt).replace('\n', " "), Px(height));
    let picture = html! {
        svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label=(alt) width=(WIDTH) height=(height)
            viewBox={ "0 0 " (WIDTH) " " (height) } fill="currentColor" font-size="14"
            font-family="system-ui, sans-serif" {
            title { (alt) }
            (body)
        }
    };
    picture.into_string()
}

#[cfg(test)]
mod tests;
