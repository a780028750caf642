//! What the instructor takes away: the gradebook, an LMS's import file, and the feedback.

mod feedback;
pub mod lms;

use anyhow::Result;

pub use self::feedback::{FEEDBACK, feedback};
use super::cell;
use super::sheet::Table;
use crate::class::Class;
use crate::report::LabSource;

pub fn gradebook(class: &Class) -> Result<Table> {
    let exercises = class.exercises.iter().map(String::as_str);
    let details = ["status", "name", "late", "lab_source", "files", "note"];
    let mut table =
        Table::new(["student", "score", "max_score", "pending"].into_iter().chain(exercises).chain(details))?;
    for row in &class.rows {
        let totals = [row.id.clone(), cell(row.score), class.max_score.to_string(), cell(row.pending)];
        let exercises = (0..class.exercises.len()).map(|at| cell(row.exercises.get(at).copied().flatten()));
        let late = cell(row.late.map(|late| if late { "yes" } else { "no" }));
        let source =
            cell(row.lab_source.map(|source| if source == LabSource::Code { "code" } else { "outputs" }));
        let details =
            [row.standing.to_string(), row.name.clone(), late, source, row.files.join("; "), row.remarks()];
        table.row(totals.into_iter().chain(exercises).chain(details))?;
    }
    Ok(table)
}
