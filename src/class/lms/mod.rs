//! What each LMS says in its downloads and rosters, and what it takes as an import. A file for each.

pub mod blackboard;
pub mod brightspace;
pub mod canvas;
pub mod gradescope;
pub mod import;
pub mod moodle;

use super::csv_file::{Line, Spreadsheet};
use super::student::{Origin, Student};
use crate::report::points::Points;

/// Parses a name that only an LMS would write. Canvas's names are ambiguous, so [`canvas::Names`] reads those.
pub fn label(name: &str) -> Option<Label> {
    [moodle::label, blackboard::label, brightspace::label].iter().find_map(|read| read(name))
}

/// The LMS that a roster came from.
pub fn of_gradebook(sheet: &Spreadsheet) -> Origin {
    match sheet {
        _ if moodle::Worksheet::of(sheet).is_some() => Origin::Moodle,
        _ if canvas::is_gradebook(sheet) => Origin::Canvas,
        _ if brightspace::is_gradebook(sheet) => Origin::Brightspace,
        _ if blackboard::is_gradebook(sheet) => Origin::Blackboard,
        _ => Origin::Plain,
    }
}

/// An LMS's name for one file or folder, taken apart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    pub origin: Origin,
    pub id: String,
    pub person: String,
    pub late: Option<bool>,
    /// The student's own name for the file; empty for a folder.
    pub file: String,
    /// What a feedback file's name must start with for the LMS to hand it back.
    pub feedback_prefix: Option<String>,
    /// What the files of one attempt have in common, where the name says.
    pub attempt: String,
    /// Grows with the time of the upload: seconds, or Canvas's number for the file.
    pub time: Option<i64>,
}

/// An assignment's column in an LMS's gradebook.
pub struct Assignment<'a> {
    pub column: usize,
    pub title: &'a str,
    pub id: &'a str,
    /// What it is worth, as the gradebook writes that.
    pub points: &'a str,
}

/// A student's final score, on the LMS's scale.
pub struct Grade<'a> {
    pub student: &'a Student,
    /// Their row in the LMS's own sheet.
    pub line: Option<&'a Line>,
    pub score: Points,
}
