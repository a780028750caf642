//! Opens a results folder that has no class record yet: its marks have no revisions, and only its gradebook
//! says which causes the instructor has seen.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::NEEDED_MARK_HEADINGS;
use crate::class::GRADEBOOK;
use crate::class::csv_file::{self, Sheet, decimal};
use crate::class::ids::without_zeros;
use crate::class::ledger::Ledger;
use crate::class::ledger::marks::Mark;
use crate::class::ledger::store::{STATE, Store};

fn read(path: &Path, needed: &[&[&str]]) -> Option<Sheet> {
    Sheet::parse(path, &csv_file::read_file(path).ok()??, needed).ok()
}

/// Each mark's earlier revisions come from the copies that were kept of the sheets.
pub fn give_marks_revisions(ledger: &mut Ledger) -> Result<()> {
    let entries = &mut ledger.marks.entries;
    if entries.values().any(|entry| entry.revision() > 0 || entry.unnumbered.is_some()) {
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
                out_of: None,
            };
            let entry = entries.get_mut(line.get(key)).filter(|entry| entry.is_marked());
            if let Some(entry) = entry.filter(|entry| entry.mark != mark && !entry.earlier.contains(&mark)) {
                entry.earlier.push(mark);
            }
        }
    }
    entries.values_mut().for_each(|entry| entry.unnumbered = Some(entry.revision()));
    Ok(())
}

/// The `note` of each row, by its id without leading zeros; `None` if there is no gradebook.
pub fn notes_in_gradebook(store: &Store) -> Option<HashMap<String, String>> {
    let sheet = read(&store.path(GRADEBOOK), &[&["student"], &["note"]])?;
    let [student, note] = sheet.named(["student", "note"]).ok()?;
    Some(
        sheet.rows.iter().map(|line| (without_zeros(line.get(student)), line.get(note).to_owned())).collect(),
    )
}
