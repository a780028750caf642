//! The spreadsheets through which people put marks and decisions into the ledger.

mod order;
mod overrides;
mod read_marks;
mod upgrade;
mod write_marks;

pub use self::overrides::{ACCEPT, Overrides};
pub use self::read_marks::MarkSheets;
pub use self::upgrade::{LastRun, give_marks_revisions};
pub use self::write_marks::{Listed, stage as stage_marks};

const MARK_HEADINGS: [&str; 11] = [
    "student",
    "exercise",
    "part",
    "answer",
    "max_score",
    "score",
    "comment",
    "question",
    "criteria",
    "key",
    "group",
];
/// The headings without which a file is no sheet of marks.
const NEEDED_MARK_HEADINGS: &[&[&str]] = &[&["student"], &["exercise"], &["part"], &["score"]];
