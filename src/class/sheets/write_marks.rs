//! Writes the sheet to fill in, and the record of marks that no longer apply.

use anyhow::Result;
use itertools::Itertools;

use super::MARK_HEADINGS;
use super::order::alike_together;
use crate::class::csv_file::CsvFile;
use crate::class::ledger::Ledger;
use crate::class::ledger::marks::{Entry, Marks, wording};
use crate::class::outline::Outline;
use crate::class::{MARKS, OLD_MARKS, cell, some_of};

/// The most characters of an answer in a cell. Excel breaks rows whose cells pass 32,767.
const MAX_CELL_CHARS: usize = 30_000;

/// An answer for a person to mark.
#[derive(Clone)]
pub struct Listed {
    pub key: String,
    pub student: String,
    /// The part's place in the outline.
    pub part: usize,
    pub text: String,
    /// For an answer that labcheck could not read: why not, and what is right.
    pub guidance: Option<String>,
}

impl Listed {
    fn cell(&self) -> String {
        crate::text::clip(self.text.trim(), MAX_CELL_CHARS).into_owned()
    }
}

/// Records which answers are listed, and stages the ledger and then the sheets.
pub fn stage(
    ledger: &mut Ledger,
    outline: &Outline,
    answers: &[Listed],
    warnings: &mut Vec<String>,
) -> Result<()> {
    list(&mut ledger.marks, outline, answers, warnings);
    ledger.stage()?;
    let Ledger { store, marks, .. } = ledger;
    store.stage(MARKS, |file| sheet(marks, outline, answers)?.write(file))?;
    let mut old = marks.entries.values().filter(|entry| !entry.listed && entry.is_marked()).collect_vec();
    old.sort_by_key(|entry| (&entry.student, &entry.exercise, &entry.part));
    if !old.is_empty() {
        let mut table = CsvFile::new(["student", "exercise", "part", "answer", "score", "comment"])?;
        for Entry { student, exercise, part, answer, mark, .. } in old {
            table.row([student, exercise, part, answer, &cell(mark.score), &mark.comment])?;
        }
        store.stage(OLD_MARKS, |file| table.write(file))?;
    }
    Ok(())
}

fn list(marks: &mut Marks, outline: &Outline, answers: &[Listed], warnings: &mut Vec<String>) {
    let was_counted = |entry: &Entry| (entry.listed || entry.is_fresh) && entry.mark.score.is_some();
    let counted = marks
        .entries
        .iter()
        .filter(|(_, entry)| was_counted(entry))
        .map(|(key, _)| key.clone())
        .collect_vec();
    marks.entries.values_mut().for_each(|entry| entry.listed = false);
    for answer in answers.iter().unique_by(|answer| &answer.key) {
        let ((exercise, part), text) = (outline.parts[answer.part], answer.cell());
        let entry = marks.entries.entry(answer.key.clone()).or_default();
        (entry.student, entry.exercise, entry.part) =
            (answer.student.clone(), exercise.id.clone(), part.id.clone());
        (entry.listed, entry.wording) = (true, wording(&text));
        if entry.is_marked() {
            entry.answer = text;
        }
    }
    marks.entries.retain(|_, entry| entry.listed || entry.revision() > 0);
    let lapsed = counted.iter().filter_map(|key| marks.entries.get(key)).filter(|entry| !entry.listed);
    let lapsed = lapsed.map(|own| format!("{}.{} of {}", own.exercise, own.part, own.student)).collect_vec();
    if !lapsed.is_empty() {
        warnings.push(format!(
            "marks moved to {OLD_MARKS}, as their answers changed or went: {}",
            some_of(&lapsed)
        ));
    }
}

fn sheet(marks: &Marks, outline: &Outline, answers: &[Listed]) -> Result<CsvFile> {
    let members = answers.iter().map(|answer| (&*answer.key, &*answer.student)).into_group_map();
    let width = MARK_HEADINGS.len() - usize::from(members.len() == answers.len());
    let mut by_part = answers.iter().unique_by(|answer| &answer.key).into_group_map_by(|answer| answer.part);
    let mut table = CsvFile::new(&MARK_HEADINGS[..width])?;
    for (at, (exercise, part)) in outline.parts.iter().enumerate() {
        let answers = by_part.remove(&at).unwrap_or_default();
        let texts = answers.iter().map(|answer| &*answer.text).collect_vec();
        // A question that needs a student's own numbers is left out.
        let question = part.ask.render(&[&exercise.fixed_givens()]).unwrap_or_default();
        let (points, criteria) = (part.rule.points.to_string(), part.rule.criteria.join(" | "));
        for answer in alike_together(&texts).into_iter().map(|at| answers[at]) {
            let entry = &marks.entries[&answer.key];
            let cells = [
                &answer.student,
                &exercise.id,
                &part.id,
                &answer.cell(),
                &points,
                &cell(entry.mark.score),
                &entry.mark.comment,
                &question,
                answer.guidance.as_ref().unwrap_or(&criteria),
                &format!("{}-{}", answer.key, entry.revision()),
                &members[&*answer.key][1..].join("; "),
            ];
            table.row(&cells[..width])?;
        }
    }
    Ok(table)
}
