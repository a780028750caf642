//! Opens a results folder that has no class record yet: its marks have no revisions, and only its gradebook
//! says which causes the instructor has seen.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::NEEDED_MARK_HEADINGS;
use crate::class::GRADEBOOK;
use crate::class::csv_file::{self, Spreadsheet, decimal};
use crate::class::ids::without_zeros;
use crate::class::ledger::Ledger;
use crate::class::ledger::marks::Mark;
use crate::class::ledger::store::{REPORT_JSON, STATE, Store, folder_name};
use crate::class::student::Student;
use crate::report::Report;

fn read(path: &Path, needed: &[&[&str]]) -> Option<Spreadsheet> {
    Spreadsheet::parse(path, &csv_file::read_file(path).ok()??, needed).ok()
}

/// Each mark's earlier revisions come from the copies that were kept of the sheets.
pub fn give_marks_revisions(ledger: &mut Ledger) -> Result<()> {
    let entries = &mut ledger.marks.entries;
    if entries.values().any(|entry| entry.revision() > 0 || entry.unnumbered_revision.is_some()) {
        return Ok(());
    }
    entries
        .values_mut()
        .filter(|entry| entry.is_marked())
        .for_each(|entry| entry.earlier.push(Mark::default()));
    for file in fs::read_dir(ledger.store.path(STATE))? {
        let path = file?.path();
        let is_copy = path.extension().is_some_and(|extension| extension == "csv");
        let Some(sheet) = is_copy.then(|| read(&path, NEEDED_MARK_HEADINGS)).flatten() else { continue };
        let [key, score, comment] = sheet.named(["key", "score", "comment"])?;
        for line in &sheet.rows {
            let mark = Mark {
                score: decimal(line.get(score)).map(Into::into),
                comment: line.get(comment).to_owned(),
                ..Mark::default()
            };
            let entry = entries.get_mut(line.get(key)).filter(|entry| entry.is_marked());
            if let Some(entry) = entry.filter(|entry| entry.mark != mark && !entry.earlier.contains(&mark)) {
                entry.earlier.push(mark);
            }
        }
    }
    entries.values_mut().for_each(|entry| entry.unnumbered_revision = Some(entry.revision()));
    Ok(())
}

/// What the published files show of the last run.
pub struct LastRun {
    /// The `note` of each row, by its id without leading zeros.
    notes: HashMap<String, String>,
    /// One student's report, for the points that each part had.
    pub report: Option<Report>,
    pub used_variants: bool,
}

impl LastRun {
    /// `None` if there is no gradebook.
    pub fn read(store: &Store) -> Option<Self> {
        let sheet = read(&store.path(GRADEBOOK), &[&["student"], &["note"]])?;
        let [student, note, score] = sheet.named(["student", "note", "score"]).ok()?;
        let scored = sheet.rows.iter().filter(|line| !line.get(score).is_empty());
        let first = scored.into_iter().find_map(|line| {
            let json = store.reports().earlier(&folder_name(line.get(student)), REPORT_JSON).ok()?;
            Some((serde_json::from_slice::<Report>(&json).ok()?, line.get(note)))
        });
        // Without variants, a student had numbers of their own only by their `student` line, which was noted.
        let used_variants = first.as_ref().is_some_and(|(report, note)| {
            report.student.is_some() && !note.contains("as its student line says")
        });
        let notes = sheet
            .rows
            .iter()
            .map(|line| (without_zeros(line.get(student)), line.get(note).to_owned()))
            .collect();
        Some(Self { notes, report: first.map(|(report, _)| report), used_variants })
    }

    pub fn note(&self, student: &Student) -> &str {
        self.notes.get(&without_zeros(&student.download_id)).map_or("", String::as_str)
    }
}
