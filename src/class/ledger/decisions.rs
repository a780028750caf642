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
    /// `Some` if it was made in the marking page, and so has no row.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Ruling {
    /// The submission counts in spite of the doubts with these fingerprints.
    Accept { covers: Vec<String> },
    /// `part` is empty for a whole exercise. `given` is as it was typed, and `score` follows any change of points.
    Score {
        exercise: String,
        part: String,
        given: Points,
        score: Points,
        out_of: Points,
        /// A digest of the answers and verdicts that one student's score was given in place of.
        #[serde(default)]
        replaces: Option<String>,
    },
    /// Added to the total.
    Adjust(Points),
    /// A score for the wrong answers that are spelt like this one.
    Credit { exercise: String, part: String, answer: String, score: Points, out_of: Points },
    /// The file at `path` is graded as `name`, for as long as it has this digest.
    Choose { path: String, name: String, digest: String },
}

impl Decision {
    /// Whether one of the two must give way to the other.
    pub fn is_about_the_same(&self, other: &Self) -> bool {
        let subject = |own: &Self| match &own.ruling {
            Ruling::Score { exercise, part, .. } => Some(format!("score {exercise} {part}")),
            Ruling::Credit { exercise, part, answer, .. } => {
                Some(format!("credit {exercise} {part} {answer}"))
            }
            Ruling::Choose { name, .. } => Some(format!("file {name}")),
            Ruling::Accept { .. } | Ruling::Adjust(_) => None,
        };
        self.student == other.student && subject(self).is_some() && subject(self) == subject(other)
    }
}

impl Ruling {
    /// Whether it scores an absent student. A penalty alone must not export a zero for them.
    pub fn gives_points(&self) -> bool {
        match self {
            Self::Accept { .. } | Self::Credit { .. } | Self::Choose { .. } => false,
            Self::Score { .. } => true,
            Self::Adjust(points) => *points >= Points::ZERO,
        }
    }
}
