//! A bar per point, cluster by cluster and from best to worst, with a line at the mean.

use maud::html;

use super::Drawing;
use super::axes::{LABEL_ROW, RIGHT, Scale, Span};
use super::marks::{Stroke, bar, fit, label, legend, line, marker, text_width};
use crate::report::figure::Clusters;

const ROW: f64 = 22.0;
/// With many points, the rows shrink to fit this height, and lose their names.
const MAX_HEIGHT: f64 = 440.0;
const MAX_NAME_WIDTH: f64 = 100.0;

pub fn draw(values: &[f64], clusters: &Clusters, names: &[String]) -> Drawing {
    let mut rows: Vec<(usize, (usize, f64))> =
        clusters.members.iter().copied().zip(values.iter().copied()).enumerate().collect();
    rows.sort_by(|(_, a), (_, b)| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let slots = rows.len() as f64 + clusters.names.len() as f64 / 2.0;
    let row = ROW.min(MAX_HEIGHT / slots);
    let roomy = row >= 0.7 * ROW;
    let names: Vec<String> = names.iter().filter(|_| roomy).map(|name| fit(name, MAX_NAME_WIDTH)).collect();
    let (key, top) = legend(&clusters.names, false);
    let (top, left) = (top + LABEL_ROW, 30.0 + names.iter().map(|name| text_width(name)).fold(0.0, f64::max));
    let bottom = top + slots * row;
    let lowest = values.iter().copied().fold(0.0, f64::min);
    let x = Scale { span: Span { low: (lowest * 5.0).floor() / 5.0, high: 1.0 }, from: left, to: RIGHT };
    let mean = x.at(values.iter().sum::<f64>() / values.len() as f64);
    let half = row * if roomy { 0.38 } else { 0.5 };
    let body = html! {
        (key)
        (x.across(x.span.step_across(0.2, RIGHT - left), top, bottom))
        @for (position, (point, (cluster, value))) in rows.into_iter().enumerate() {
            @let y = top + row * (position as f64 + 0.75 + cluster as f64 / 2.0);
            (bar([x.at(0.0), y - half], [x.at(value), y + half], cluster))
            @if roomy { (marker([left - 13.0, y], cluster)) }
            (label([left - 26.0, y], "end", names.get(point).map_or("", String::as_str)))
        }
        (line([[x.at(0.0), top], [x.at(0.0), bottom]], Stroke::Axis))
        (line([[mean, top], [mean, bottom]], Stroke::Dashed))
        (label([mean, top - 10.0], "middle", "mean"))
        (label([left.midpoint(RIGHT), bottom + 1.4 * LABEL_ROW], "middle", "silhouette"))
    };
    Drawing { body, height: bottom + 2.0 * LABEL_ROW }
}
