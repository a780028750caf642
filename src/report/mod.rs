//! The result of grading one submission. Every output format renders from this plain data, which
//! holds nothing that the student may not see.

pub(crate) mod class;
pub mod figure;
pub(crate) mod points;

use std::fmt;

use serde::{Deserialize, Serialize};

use self::figure::Figure;
use self::points::Points;

/// The version of the JSON layout.
pub const SCHEMA: u32 = 1;

/// The pack that a command uses when none is named.
pub const DEFAULT_PACK: &str = "g15";

/// "g15, textbook numbers" or "g15, numbers for ann", for headings.
pub(crate) fn whose_numbers(pack: &str, student: Option<&str>) -> String {
    student.map_or_else(
        || format!("{pack}, textbook numbers"),
        |student| format!("{pack}, numbers for {student}"),
    )
}

/// One graded submission.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The version of the JSON layout.
    pub schema: u32,
    /// The pack's name.
    pub pack: String,
    /// The pack's title.
    pub title: String,
    /// Whose numbers were used; `None` means the textbook's.
    pub student: Option<String>,
    /// Points earned so far.
    pub score: Points,
    /// Points on offer.
    pub max_score: Points,
    /// What the instructor added to the total, or took from it. It is part of `score`.
    #[serde(default, skip_serializing_if = "Points::is_zero")]
    pub adjustment: Points,
    /// Points that await a marker.
    pub pending: Points,
    /// Points that labcheck failed to judge. While there are any, `score` is not a result.
    pub ungraded: Points,
    /// The exercises, in the pack's order.
    pub exercises: Vec<ExerciseReport>,
    /// The submission's files that were graded, as the student named them.
    pub files: Vec<String>,
    /// Where the lab's results came from, if there were any.
    pub lab_source: Option<LabSource>,
    /// The guards around the student's code; empty when none was run.
    pub protections: Vec<Protection>,
    /// Remarks that belong to no single part.
    pub notes: Vec<String>,
    /// The start of what the lab's top-level statements printed. Only `check` keeps it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub printed: String,
}

/// One exercise of a [`Report`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExerciseReport {
    /// The exercise's id.
    pub id: String,
    /// The exercise's title.
    pub title: String,
    /// Points earned so far.
    pub score: Points,
    /// Points on offer.
    pub max_score: Points,
    /// The parts, in the spec's order.
    pub parts: Vec<PartReport>,
}

/// One scored part.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PartReport {
    /// The part's id within its exercise.
    pub id: String,
    /// How the part is answered.
    pub kind: Kind,
    /// The verdict.
    pub status: Status,
    /// The id of the known mistake that gives this answer.
    pub mistake: Option<String>,
    /// Points earned: `None` when ungraded, and zero so far when pending.
    pub score: Option<Points>,
    /// Points on offer.
    pub max_score: Points,
    /// Plain text for the student. It may quote them, so each format escapes it.
    pub message: String,
    /// Whether the message is worth showing even though the part did not fail.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_remark: bool,
    /// Whether it is pending because labcheck could not read the answer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unread: bool,
    /// Why the part is ungraded, worded for the instructor. `message` words it for the student.
    #[serde(skip)]
    pub our_failure: Option<String>,
    /// For the marker of an unreadable answer: what would follow from the student's earlier wrong ones.
    #[serde(skip)]
    pub carried_answer: Option<String>,
    /// Whether `labcheck hint` has nothing to say about it.
    #[serde(skip)]
    pub lacks_hints: bool,
    /// The mistake as a past-tense phrase, such as "divided by n − 1".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mistake_title: Option<String>,
    /// What the student typed or wrote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// For an answer with pictures: a digest of what they come from. A mark holds only while this stays the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<String>,
    /// The place in the student's files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// What shows the failure.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
}

/// How a part is answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A number, list, choice, grouping or example in the answers file.
    #[default]
    Typed,
    /// A query.
    Sql,
    /// Calls to the student's functions.
    Lab,
    /// Prose, for a person to mark.
    Written,
}

/// The verdict on a part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// Right.
    Correct,
    /// Right given the student's own earlier wrong answers.
    Carried,
    /// Readable, and not right.
    Wrong,
    /// Blank, absent or still the starter.
    #[default]
    Missing,
    /// Unreadable or ambiguous.
    Invalid,
    /// labcheck's failure, not the student's.
    Ungraded,
    /// Awaits a marker: the answer is written or unreadable, or the students' copy of the course cannot judge it.
    Pending,
    /// Scored by a person.
    Marked,
}

impl Status {
    /// Whether the student has nothing left to do here.
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Correct | Self::Pending | Self::Marked)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A place in a submission.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The path within the submission, with `/` between folders.
    pub file: String,
    /// In a notebook: the cell, counting every cell from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell: Option<usize>,
    /// Counted from 1, within the cell if there is one.
    pub line: Option<usize>,
}

impl Location {
    /// A line of a file, or with `None` the whole file.
    pub fn new(file: &str, line: Option<usize>) -> Self {
        Self { file: file.to_owned(), cell: None, line }
    }

    /// A line of the cell with this number. In a document, people know it by its line in the file.
    pub(crate) fn in_cell(
        file: &str,
        number: usize,
        cell: &crate::text::notebook::Cell,
        line: usize,
    ) -> Self {
        match cell.first_line {
            Some(first) => Self::new(file, Some(first + line.saturating_sub(1))),
            None => Self { cell: Some(number), ..Self::new(file, Some(line)) },
        }
    }

    /// "line 2 of data.py", or "cell 3, line 2 of data.ipynb".
    pub(crate) fn in_words(&self) -> String {
        let cell = self.cell.map(|cell| format!("cell {cell}, ")).unwrap_or_default();
        self.line.map_or(self.file.clone(), |line| format!("{cell}line {line} of {}", self.file))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.cell, self.line) {
            (Some(cell), Some(line)) => write!(f, "{}, cell {cell}, line {line}", self.file),
            (None, Some(line)) => write!(f, "{}:{line}", self.file),
            (_, None) => f.write_str(&self.file),
        }
    }
}

/// Something shown under a message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Evidence {
    /// Text to show exactly, unwrapped: a call to paste, a result, a traceback.
    Code {
        /// What it is, in a word or two.
        label: String,
        /// The text, perhaps of several lines.
        text: String,
    },
    /// Rows of a table.
    Table {
        /// The table's name.
        label: String,
        /// The headings.
        columns: Vec<String>,
        /// The cells, as text.
        rows: Vec<Vec<String>>,
        /// The row and column of each cell that is wrong, counted from 0.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        wrong: Vec<[usize; 2]>,
    },
    /// A picture that the student made, to be shown only as an image.
    Image {
        /// What it is, in a word or two.
        label: String,
        /// Such as `image/png`.
        media_type: String,
        /// Its bytes.
        base64: String,
    },
    /// A picture.
    Figure {
        /// What it is, in a word or two.
        label: String,
        /// What to draw.
        figure: Figure,
    },
}

/// Where a lab's results came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LabSource {
    /// labcheck ran the student's code.
    Code,
    /// The student supplied `outputs.jsonl`, so hidden cases could not be run.
    Outputs,
    /// The variables of a running notebook, which checked itself.
    Kernel,
}

/// One guard around a student's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Protection {
    /// Each call has a time limit.
    Time,
    /// Prints and results are limited in size.
    Output,
    /// None of the user's environment variables are passed on.
    Environment,
    /// Memory is limited.
    Memory,
    /// It reads only its submission and the installation, and writes only to a capped scratch folder.
    Files,
    /// It cannot open a socket.
    Network,
    /// It cannot start or signal a process, or outlive labcheck.
    Processes,
    /// It runs as an unprivileged user.
    User,
}

impl fmt::Display for Protection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Report {
    /// Every part, with its exercise.
    pub fn parts(&self) -> impl Iterator<Item = (&ExerciseReport, &PartReport)> {
        self.exercises.iter().flat_map(|exercise| exercise.parts.iter().map(move |part| (exercise, part)))
    }

    pub(crate) fn parts_mut(&mut self) -> impl Iterator<Item = &mut PartReport> {
        self.exercises.iter_mut().flat_map(|exercise| &mut exercise.parts)
    }

    /// Whether any part has this status.
    pub fn has(&self, status: Status) -> bool {
        self.parts().any(|(_, part)| part.status == status)
    }

    /// Works the totals out from the parts.
    pub fn total(&mut self) {
        for exercise in &mut self.exercises {
            exercise.score = exercise.parts.iter().filter_map(|part| part.score).sum();
            exercise.max_score = exercise.parts.iter().map(|part| part.max_score).sum();
        }
        let earned: Points = self.exercises.iter().map(|exercise| exercise.score).sum();
        self.score = (earned + self.adjustment).max(Points::ZERO);
        self.max_score = self.exercises.iter().map(|exercise| exercise.max_score).sum();
        self.pending = self.points_in(Status::Pending);
        self.ungraded = self.points_in(Status::Ungraded);
    }

    /// The points on offer in the parts with this status.
    pub fn points_in(&self, status: Status) -> Points {
        self.parts().filter(|(_, part)| part.status == status).map(|(_, part)| part.max_score).sum()
    }
}
