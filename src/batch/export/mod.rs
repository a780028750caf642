//! What the instructor takes away: the gradebook, an LMS's import file, and the feedback.

mod feedback;
pub mod lms;

use std::io::Write;

use anyhow::Result;

pub use self::feedback::FEEDBACK;
use self::lms::Import;
use super::intake::Handin;
use super::roster::Person;
use super::sheet::Table;
use super::store::Store;
use super::{CLASS_PAGE, GRADEBOOK, cell};
use crate::class::Class;
use crate::points::Points;
use crate::render;
use crate::report::LabSource;

/// An LMS's import file.
pub struct Exported {
    /// Its name in the output folder.
    pub file: &'static str,
    /// The heading over the scores.
    pub heading: String,
    /// What the scores are out of.
    pub out_of: Points,
    /// How many scores it holds.
    pub scores: usize,
}

/// Stages them all. `handins` and `people` go with the class's first rows.
pub fn stage(
    store: &mut Store,
    class: &Class,
    handins: &[Handin],
    people: &[Option<&Person>],
    import: Option<Import>,
) -> Result<Option<Exported>> {
    let reports = store.reports();
    store.stage(GRADEBOOK, |file| gradebook(class)?.write(file))?;
    store.stage(CLASS_PAGE, |file| Ok(file.write_all(render::html::class(class).as_bytes())?))?;
    store.stage(FEEDBACK, |file| feedback::feedback(file, handins, &class.rows, &reports))?;
    let Some(import) = import else { return Ok(None) };
    let (table, scores) = import.table(handins, people, &class.rows)?;
    store.stage(import.file, |file| table.write(file))?;
    Ok(Some(Exported { file: import.file, heading: import.heading, out_of: import.out_of, scores }))
}

fn gradebook(class: &Class) -> Result<Table> {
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
