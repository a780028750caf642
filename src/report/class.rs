//! The result of grading a class, as plain data for the gradebook and the class page.

use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::report::LabSource;
use crate::report::points::Points;

/// A graded class.
#[derive(Clone, Debug, Default)]
pub struct Class {
    pub title: String,
    pub max_score: Points,
    pub exercises: Vec<String>,
    /// The submissions by id, then the people who handed in nothing.
    pub rows: Vec<StudentRow>,
    /// Every part, in the pack's order.
    pub parts: Vec<PartSummary>,
    /// Wrong answers that are right for a classmate's numbers.
    pub coincidences: Vec<Coincidence>,
}

impl Class {
    pub fn with(&self, standing: Standing) -> impl Iterator<Item = &StudentRow> {
        self.rows.iter().filter(move |row| row.standing == standing)
    }
}

/// How far a student's grade has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// Nothing is open. Only these scores go to an LMS.
    Final,
    /// Written answers await a marker.
    Pending,
    /// The instructor must look before there is a score.
    Held,
    /// labcheck failed to grade some of it.
    Ungraded,
    /// On the roster, with no submission.
    #[default]
    Absent,
}

impl Standing {
    /// Every standing, from the most settled.
    pub const ALL: [Self; 5] = [Self::Final, Self::Pending, Self::Held, Self::Ungraded, Self::Absent];

    /// The label after a count of students, as in "3 awaiting marks".
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Final => "final",
            Self::Pending => "awaiting marks",
            Self::Held => "held for review",
            Self::Ungraded => "not graded",
            Self::Absent => "handed in nothing",
        }
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One student of a [`Class`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StudentRow {
    /// The id that the download or the roster gives.
    pub id: String,
    /// Empty when unknown.
    pub name: String,
    pub standing: Standing,
    /// Points earned so far; `None` unless the row is final or pending.
    pub score: Option<Points>,
    /// Points that await a marker.
    pub pending: Option<Points>,
    /// Points earned in each exercise that has a score; empty when none has.
    pub exercises: Vec<Option<Points>>,
    /// Whether it came late, if the LMS says.
    pub late: Option<bool>,
    pub lab_source: Option<LabSource>,
    pub files: Vec<String>,
    /// Why the row is held or ungraded.
    pub causes: Vec<Cause>,
    /// What else the instructor should know.
    pub notes: Vec<String>,
    /// What the run's summary names the student under.
    #[serde(skip)]
    pub alerts: Vec<&'static str>,
    /// The student's folder of reports, if there are any.
    pub folder: Option<String>,
}

impl StudentRow {
    /// The causes and notes as one text.
    pub fn remarks(&self) -> String {
        self.causes.iter().map(Cause::to_string).chain(self.notes.iter().cloned()).join("; ")
    }
}

/// Why a submission has no score yet.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// A part failed because the grading machine lacks or refuses something that the code needs.
    Needs {
        /// Such as "matplotlib".
        what: String,
        /// What the instructor can do about it.
        remedy: String,
    },
    /// Anything else, as a clause.
    #[serde(untagged)]
    Other(String),
}

impl From<String> for Cause {
    fn from(clause: String) -> Self {
        Self::Other(clause)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Needs { what, remedy } => write!(f, "needs {what}: {remedy}"),
            Self::Other(clause) => f.write_str(clause),
        }
    }
}

impl Cause {
    /// "14 need matplotlib: install it and run again".
    pub fn shared_by(&self, students: usize) -> String {
        match self {
            Self::Needs { what, remedy } if students > 1 => format!("{students} need {what}: {remedy}"),
            Self::Needs { .. } => format!("{students} {self}"),
            Self::Other(clause) => format!("{}: {clause}", crate::text::count(students, "submission")),
        }
    }
}

/// Each cause with the rows that have it, the commonest first.
pub fn by_cause<'a>(rows: impl IntoIterator<Item = &'a StudentRow>) -> Vec<(&'a Cause, Vec<&'a StudentRow>)> {
    let mut groups = IndexMap::<&Cause, Vec<&StudentRow>>::new();
    for row in rows {
        row.causes.iter().for_each(|cause| groups.entry(cause).or_default().push(row));
    }
    groups.into_iter().sorted_by_key(|(_, rows)| std::cmp::Reverse(rows.len())).collect()
}

/// How a class did in one part.
#[derive(Clone, Debug, Default)]
pub struct PartSummary {
    pub exercise: String,
    pub id: String,
    /// Students who earned all its points.
    pub full: usize,
    /// Students who answered and earned fewer.
    pub short: usize,
    /// Students who did not answer.
    pub missing: usize,
    /// Students for whom it is pending or ungraded.
    pub open: usize,
    /// Each named mistake's title, and how many made it.
    pub mistakes: Vec<(String, usize)>,
    /// Wrong answers with no known cause that several students gave, and how many did.
    pub unexplained: Vec<(String, usize)>,
}

impl PartSummary {
    /// Students whose score in this part is known.
    pub fn judged(&self) -> usize {
        self.full + self.short + self.missing
    }
}

/// A student whose wrong answers in several exercises are right for one classmate's numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Coincidence {
    pub student: String,
    /// Whose numbers they fit.
    pub classmate: String,
    pub exercises: Vec<String>,
}
