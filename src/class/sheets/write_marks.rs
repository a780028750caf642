//! Writes the sheet to fill in, and the record of marks that no longer apply.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use anyhow::Result;
use itertools::Itertools;

use super::MARK_HEADINGS;
use super::order::alike_together;
use crate::class::csv_file::CsvFile;
use crate::class::ledger::marks::{Entry, Marks, wording};
use crate::class::ledger::{DECISIONS, Ledger};
use crate::class::outline::Outline;
use crate::class::student::Student;
use crate::class::{MARKS, OLD_MARKS, cell, some_of};

/// The most characters of an answer in a cell. Excel breaks rows whose cells pass 32,767.
const MAX_CELL_CHARS: usize = 30_000;

/// An answer for a person to mark.
#[derive(Clone)]
pub struct Listed {
    pub key: String,
    /// The part's place in the outline.
    pub part: usize,
    pub text: String,
    /// For an answer that labcheck could not read: why not, and what is right.
    pub guidance: Option<String>,
    /// Whether it still awaits a score.
    pub is_open: bool,
}

/// A row of the sheet.
struct Row<'a> {
    student: &'a Student,
    answer: &'a Listed,
}

impl Row<'_> {
    fn cell(&self) -> Cow<'_, str> {
        crate::text::clip(self.answer.text.trim(), MAX_CELL_CHARS)
    }

    fn entry(&self, outline: &Outline, earlier: Entry) -> Entry {
        let ((exercise, part), text) = (outline.parts[self.answer.part], self.cell());
        Entry {
            student: self.student.id.clone(),
            exercise: exercise.id.clone(),
            part: part.id.clone(),
            listed: true,
            wording: wording(&text),
            answer: if earlier.is_marked() { text.into_owned() } else { earlier.answer.clone() },
            ..earlier
        }
    }
}

/// The rows, and by key the other members of a group who share one.
struct Rows<'a> {
    all: Vec<Row<'a>>,
    others: HashMap<&'a str, Vec<Row<'a>>>,
}

impl<'a> Rows<'a> {
    fn new(class: &'a [Student], answers: &'a [Vec<Listed>]) -> Self {
        let mut rows = Self { all: Vec::new(), others: HashMap::new() };
        let mut seen = HashSet::new();
        for (student, answer) in class
            .iter()
            .zip(answers)
            .flat_map(|(student, own)| own.iter().map(move |answer| (student, answer)))
        {
            let row = Row { student, answer };
            if seen.insert(&answer.key) {
                rows.all.push(row)
            } else {
                rows.others.entry(&answer.key).or_default().push(row)
            }
        }
        rows
    }

    fn others(&self, row: &Row<'_>) -> &[Row<'a>] {
        self.others.get(&*row.answer.key).map_or(&[], Vec::as_slice)
    }
}

/// Stages the marks and decisions, and then the sheets, so that no failure can lose a mark. `answers[i]` are those
/// of the class's student `i`. Returns how many rows await a score.
pub fn stage(
    ledger: &mut Ledger,
    outline: &Outline,
    answers: Vec<Vec<Listed>>,
    warnings: &mut Vec<String>,
) -> Result<usize> {
    let Ledger { store, marks, class, decisions, .. } = ledger;
    let rows = Rows::new(class.as_deref().unwrap_or_default(), &answers);
    list(marks, outline, &rows.all, warnings);
    let unmarked = rows.all.iter().filter(|row| !marks.entries.contains_key(&row.answer.key));
    marks.stage(store, unmarked.map(|row| (&row.answer.key, row.entry(outline, Entry::default()))))?;
    store.stage_json(DECISIONS, decisions)?;
    store.stage(MARKS, |file| sheet(marks, outline, &rows)?.write(file))?;
    let mut old = marks.entries.values().filter(|entry| !entry.listed && entry.is_marked()).collect_vec();
    old.sort_by_key(|entry| (&entry.student, &entry.exercise, &entry.part));
    if !old.is_empty() {
        let mut table = CsvFile::new(["student", "exercise", "part", "answer", "score", "comment"])?;
        for Entry { student, exercise, part, answer, mark, .. } in old {
            table.row([student, exercise, part, answer, &cell(mark.score), &mark.comment])?;
        }
        store.stage(OLD_MARKS, |file| table.write(file))?;
    }
    Ok(rows
        .all
        .iter()
        .filter(|row| row.answer.is_open || rows.others(row).iter().any(|own| own.answer.is_open))
        .count())
}

/// Records which of the marked answers are listed.
fn list(marks: &mut Marks, outline: &Outline, rows: &[Row<'_>], warnings: &mut Vec<String>) {
    let was_counted = |entry: &Entry| (entry.listed || entry.is_fresh) && entry.mark.score.is_some();
    let counted = marks
        .entries
        .iter()
        .filter(|(_, entry)| was_counted(entry))
        .map(|(key, _)| key.clone())
        .collect_vec();
    marks.entries.values_mut().for_each(|entry| entry.listed = false);
    for row in rows {
        if let Some(entry) = marks.entries.get_mut(&row.answer.key) {
            *entry = row.entry(outline, std::mem::take(entry));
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

fn sheet(marks: &Marks, outline: &Outline, rows: &Rows<'_>) -> Result<CsvFile> {
    let width = MARK_HEADINGS.len() - usize::from(rows.others.is_empty());
    let mut by_part = rows.all.iter().into_group_map_by(|row| row.answer.part);
    let (mut table, unmarked) = (CsvFile::new(&MARK_HEADINGS[..width])?, Entry::default());
    for (at, (exercise, part)) in outline.parts.iter().enumerate() {
        let own = by_part.remove(&at).unwrap_or_default();
        let texts = own.iter().map(|row| &*row.answer.text).collect_vec();
        // A question that needs a student's own numbers is left out.
        let mut question = part.ask.render(&[&exercise.fixed_givens()]).unwrap_or_default();
        question.extend(
            exercise.lab.as_ref().filter(|_| question.is_empty()).and_then(|lab| lab.prose_above(part)),
        );
        let (points, criteria) = (part.rule.points.to_string(), part.rule.criteria.join(" | "));
        for row @ Row { student, answer } in alike_together(&texts).into_iter().map(|at| own[at]) {
            let entry = marks.entries.get(&answer.key).unwrap_or(&unmarked);
            let cells: [&str; _] = [
                &student.id,
                &exercise.id,
                &part.id,
                &row.cell(),
                &points,
                &cell(entry.mark.score),
                &entry.mark.comment,
                &crate::text::clip(&question, MAX_CELL_CHARS),
                answer.guidance.as_ref().unwrap_or(&criteria),
                &format!("{}-{}", answer.key, entry.revision()),
                &rows.others(row).iter().map(|other| &other.student.id).join("; "),
            ];
            table.row(&cells[..width])?;
        }
    }
    Ok(table)
}
