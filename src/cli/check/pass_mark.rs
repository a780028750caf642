//! `--min-score`

use std::str::FromStr;

use crate::render::ci::automatic_score;
use crate::report::Report;

#[derive(Clone, Copy)]
pub enum PassMark {
    Points(f64),
    /// Of the points that need no marker.
    Percent(f64),
}

impl PassMark {
    pub fn is_met(self, report: &Report) -> bool {
        let (score, max_score) = automatic_score(report);
        score
            >= match self {
                Self::Points(points) => points.into(),
                Self::Percent(percent) => max_score.share(percent / 100.0),
            }
    }
}

impl FromStr for PassMark {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let within =
            |text: &str, most| text.trim().parse().ok().filter(|number| (0.0..=most).contains(number));
        match text.trim().strip_suffix('%') {
            Some(percent) => within(percent, 100.0).map(Self::Percent),
            None => within(text, f64::MAX).map(Self::Points),
        }
        .ok_or("give points, such as 60, or a percentage, such as 75%")
    }
}
