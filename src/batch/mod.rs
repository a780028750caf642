//! Grades a class: from an LMS's download to the gradebook, the sheet of marks and the feedback.

mod cache;
mod classmates;
mod examine;
mod export;
mod ids;
mod intake;
mod marks;
mod outline;
mod overrides;
mod roster;
mod run;
mod settle;
mod sheet;
mod store;
mod student;
mod tally;
mod unread;

use std::fmt::Display;
use std::sync::{Mutex, MutexGuard, PoisonError};

use sha2::{Digest, Sha256};

pub use self::export::{Exported, FEEDBACK};
pub use self::marks::SHEET as MARKS;
pub use self::overrides::{ACCEPT, SHEET as OVERRIDES};
pub use self::run::{Job, Outcome, run};

/// A row for each student.
pub const GRADEBOOK: &str = "gradebook.csv";
/// The instructor's page.
pub const CLASS_PAGE: &str = "index.html";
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
fn digest<T: AsRef<[u8]>>(pieces: impl IntoIterator<Item = T>) -> String {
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

/// One submission's panic must not stop the others.
fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
