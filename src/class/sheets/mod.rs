//! The spreadsheets through which people put marks and decisions into the ledger.

pub mod order;
mod overrides;
mod read_marks;
mod upgrade;
mod write_marks;

use anyhow::Result;

pub use self::overrides::{ACCEPT, Overrides, repeats};
pub use self::read_marks::{MarkSheets, sheet_names};
pub use self::upgrade::{LastRun, give_marks_revisions};
pub use self::write_marks::{Listed, stage as stage_marks};
use super::ids::Ids;
use super::ledger::Ledger;
use super::outline::Outline;

/// Brings every sheet into the ledger.
pub fn read(
    ledger: &mut Ledger,
    outline: &Outline,
    ids: &Ids,
    last_run: Option<&LastRun>,
    warnings: &mut Vec<String>,
) -> Result<(MarkSheets, Overrides)> {
    // A roster may have given a student another id since the marking page named them.
    for id in
        ledger.decisions.iter_mut().filter(|own| own.id.is_some()).filter_map(|own| own.student.as_mut())
    {
        if let Ok(student) = ids.find(id) {
            id.clone_from(&student.id);
        }
    }
    Ok((MarkSheets::read(ledger, outline, ids, warnings)?, Overrides::read(ledger, outline, ids, last_run)?))
}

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
