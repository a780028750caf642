//! The instructor's own scores, changes to totals, and held submissions that they accept.

use serde::{Deserialize, Serialize};

use crate::report::points::Points;

#[derive(Clone, Serialize, Deserialize)]
pub struct Decision {
    /// The gradebook's id; `None` for everyone with a score.
    pub student: Option<String>,
    pub reason: String,
    pub ruling: Ruling,
    /// Its row in the sheet of overrides.
    pub row: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Ruling {
    /// The submission counts in spite of the doubts with these fingerprints.
    Accept { covers: Vec<String> },
    /// `part` is empty for a whole exercise. `given` is as it was typed, and `score` follows any change of points.
    Score { exercise: String, part: String, given: Points, score: Points, out_of: Points },
    /// Added to the total.
    Adjust(Points),
}

impl Ruling {
    /// Whether it scores an absent student. A penalty alone must not export a zero for them.
    pub fn gives_points(&self) -> bool {
        match self {
            Self::Accept { .. } => false,
            Self::Score { .. } => true,
            Self::Adjust(points) => *points >= Points::ZERO,
        }
    }
}
