//! Grades a class. `intake` sorts the downloads, `grading` fills the `ledger`, the `sheets` and `marking` bring people's
//! marks and decisions into it, and `publish` writes everything that is read from the ledger alone.

mod csv_file;
mod feedback_form;
mod grading;
mod ids;
mod intake;
mod ledger;
mod left_out;
mod lms;
pub mod marking;
mod outline;
mod publish;
mod run;
mod sheets;
mod student;

use std::fmt::Display;
use std::path::Path;

use itertools::Itertools;

pub use self::ledger::{ChangedPoints, Setup};
pub use self::publish::Exported;
pub use self::run::{Job, Summary, roster_ids, run};
pub use self::sheets::ACCEPT;

/// A row for each student.
pub const GRADEBOOK: &str = "gradebook.csv";
/// The instructor's page.
pub const CLASS_PAGE: &str = "index.html";
/// The answers that a person marks.
pub const MARKS: &str = "marks.csv";
/// Marks whose answers are no longer among the submissions.
const OLD_MARKS: &str = "old-marks.csv";
/// The instructor's own scores.
pub const OVERRIDES: &str = "overrides.csv";
/// The students' feedback, named for their LMS.
pub const FEEDBACK: &str = "feedback.zip";
/// The most names that one message lists.
const MAX_NAMED: usize = 5;

/// "a, b, c and 12 more".
pub fn some_of(names: &[impl AsRef<str>]) -> String {
    let first: Vec<_> =
        names.iter().take(MAX_NAMED).map(|name| crate::text::clip(name.as_ref(), 100)).collect();
    match names.len() - first.len() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// A cell that is blank, and not zero, when there is no value.
fn cell(value: Option<impl Display>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// How many bytes the texts have in common at their start; `None` unless two of them differ.
fn shared_bytes<'a>(texts: impl Iterator<Item = &'a str>) -> Option<usize> {
    let shared = |(a, b): (&str, &str)| a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    texts.dedup().tuple_windows().map(shared).min()
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
