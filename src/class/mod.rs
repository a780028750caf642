//! Grades a class. `intake` sorts the downloads, `grading` fills the `ledger`, the `sheets` and `marking` bring people's
//! marks and decisions into it, and `publish` writes everything that is read from the ledger alone.

mod csv_file;
mod feedback_form;
mod grading;
mod ids;
mod intake;
mod ledger;
mod lms;
pub mod marking;
mod outline;
mod publish;
mod run;
mod sheets;
mod student;

use std::fmt::Display;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use itertools::Itertools;
use sha2::{Digest, Sha256};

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

/// A hash of several pieces, in hexadecimal.
pub fn digest<T: AsRef<[u8]>>(pieces: impl IntoIterator<Item = T>) -> String {
    let mut hash = Sha256::new();
    for piece in pieces {
        hash.update((piece.as_ref().len() as u64).to_le_bytes());
        hash.update(piece);
    }
    hash.finalize().as_chunks().0.iter().map(|half| format!("{:032x}", u128::from_be_bytes(*half))).collect()
}

/// A cell that is blank, and not zero, when there is no value.
fn cell(value: Option<impl Display>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Locks even a poisoned mutex, so that one submission's panic does not stop the others.
pub fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How many bytes the texts have in common at their start; `None` unless two of them differ.
fn shared_bytes<'a>(texts: impl Iterator<Item = &'a str>) -> Option<usize> {
    let shared = |(a, b): (&str, &str)| a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    texts.dedup().tuple_windows().map(shared).min()
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
