//! Writes all that people read, from the ledger alone: reports, the gradebook, the sheet of marks, the class
//! page, an LMS's import file and the feedback.

mod feedback;
mod settle;
mod tally;

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use itertools::Itertools;
use rayon::prelude::*;

pub use self::settle::Settled;
use self::settle::settle;
use self::tally::Tally;
pub use self::tally::shared_spelling;
use super::csv_file::CsvFile;
use super::grading::classmates;
use super::ledger::Ledger;
use super::ledger::decisions::{Decision, Ruling};
use super::ledger::results::{AutoResult, Numbers};
use super::ledger::store::{Reports, folder_name};
use super::lms::import::Import;
use super::outline::Outline;
use super::sheets::{self, Listed};
use super::student::Student;
use super::{CLASS_PAGE, FEEDBACK, GRADEBOOK, cell, some_of};
use crate::render;
use crate::report::class::{Class, Standing, StudentRow};
use crate::report::points::Points;
use crate::report::{LabSource, Status};
use crate::run::locked;
use crate::text::count;

/// An LMS's import file.
pub struct Exported {
    /// Its name in the output folder.
    pub file: &'static str,
    /// The heading over the scores.
    pub heading: String,
    /// What the scores are out of.
    pub out_of: Points,
    /// How many scores the file holds.
    pub scores: usize,
}

pub struct Published {
    pub class: Class,
    /// How many rows of the sheet of marks await a score.
    pub unmarked: usize,
    pub exported: Option<Exported>,
}

/// Reads students' results back from the ledger, with all that people have said of them.
pub struct Settler<'a> {
    ledger: &'a Ledger,
    outline: &'a Outline<'a>,
    /// By the gradebook's id, with `None` for everyone.
    decisions: HashMap<Option<&'a str>, Vec<&'a Decision>>,
}

impl<'a> Settler<'a> {
    pub fn new(ledger: &'a Ledger, outline: &'a Outline<'a>) -> Self {
        Self {
            ledger,
            outline,
            decisions: ledger.decisions.iter().into_group_map_by(|decision| decision.student.as_deref()),
        }
    }

    pub fn result(&self, student: &Student) -> Result<Option<AutoResult>> {
        let read = |key: &String| {
            self.ledger.results.get(key).with_context(|| {
                format!("cannot read back the result of {}; run `labcheck grade` again", student.id)
            })
        };
        student.result.as_ref().map(read).transpose()
    }

    fn decisions_for(&self, student: &Student) -> Vec<&Decision> {
        [None, Some(&*student.id)].iter().filter_map(|id| self.decisions.get(id)).flatten().copied().collect()
    }

    /// Whether an override sets the score of the part at this place, so that a mark would not count.
    pub fn overrides(&self, student: &Student, at: usize) -> bool {
        self.decisions_for(student).iter().any(|own| matches!(&own.ruling, Ruling::Score { exercise, part, .. } if self.outline.span(exercise, part).is_ok_and(|span| span.contains(&at))))
    }

    pub fn settle(&self, student: &Student, result: Option<&mut AutoResult>) -> Result<Settled> {
        self.settle_by(&self.decisions_for(student), student, result)
    }

    pub fn settle_by(
        &self,
        decisions: &[&Decision],
        student: &Student,
        result: Option<&mut AutoResult>,
    ) -> Result<Settled> {
        settle(student, result, self.outline, self.ledger, decisions)
    }
}

struct Reporter<'a> {
    settler: Settler<'a>,
    outline: &'a Outline<'a>,
    reports: Reports,
    tally: Mutex<Tally>,
}

/// Stages everything, the ledger included.
pub fn stage(
    ledger: &mut Ledger,
    outline: &Outline,
    import: Option<&Import>,
    warnings: &mut Vec<String>,
) -> Result<Published> {
    let reporter = Reporter {
        settler: Settler::new(ledger, outline),
        outline,
        reports: ledger.store.reports(),
        tally: Mutex::new(Tally::new(outline)),
    };
    let students = ledger.class.as_deref().unwrap_or_default();
    // Filled in place, since collecting would hold a large class twice.
    let mut rows = vec![StudentRow::default(); students.len()];
    let (mut listed, mut numbers) = (vec![Vec::new(); rows.len()], vec![Numbers::default(); rows.len()]);
    (students, &mut rows, &mut listed, &mut numbers).into_par_iter().try_for_each(
        |(student, row, listed, numbers)| reporter.stage(student).map(|own| (*row, *listed, *numbers) = own),
    )?;
    let coincidences =
        classmates::coincidences(outline, &rows.iter().map(|row| &*row.id).zip(&numbers).collect_vec());
    drop(numbers);
    let class = Class {
        title: outline.pack.title.clone(),
        max_score: outline.pack.max_score(),
        exercises: outline.pack.exercises.iter().map(|exercise| exercise.id.clone()).collect(),
        rows,
        parts: reporter.tally.into_inner().unwrap_or_else(PoisonError::into_inner).finish(),
        coincidences,
    };
    let above =
        class.rows.iter().filter(|row| row.score > Some(class.max_score)).map(|row| &row.id).collect_vec();
    if !above.is_empty() && import.is_some() {
        warnings
            .push(format!("above the points possible, which an LMS may refuse or cap: {}", some_of(&above)));
    }

    let alerts = class.rows.iter().flat_map(|row| row.alerts.iter().unique().map(|alert| (*alert, &row.id)));
    let alerts = alerts.into_group_map().into_iter().sorted();
    warnings.extend(alerts.map(|(alert, ids)| format!("{alert}: {}", some_of(&ids))));

    let unmarked = sheets::stage_marks(ledger, outline, listed, warnings)?;
    let Ledger { store, results, class: students, .. } = ledger;
    let (students, reports) = (students.as_deref().unwrap_or_default(), store.reports());
    store.stage(GRADEBOOK, |file| gradebook(&class)?.write(file))?;
    store.stage(CLASS_PAGE, |file| Ok(render::html::class(&class, file)?))?;
    store
        .stage(FEEDBACK, |file| feedback::write(file, students, &class.rows, &reports, results, warnings))?;
    let export = |import: &Import| -> Result<Exported> {
        let table = import.table(students, &class.rows, warnings)?;
        let scores = table.scores;
        let left_out = class.with(Standing::Final).count() - scores;
        if left_out > 0 {
            warnings.push(format!(
                "{} leaves out {}, of students who are excused or not on the roster",
                import.file(),
                count(left_out, "final score")
            ));
        }
        store.stage(import.file(), |file| table.write(file))?;
        Ok(Exported { file: import.file(), heading: import.heading.clone(), out_of: import.out_of, scores })
    };
    let exported = import.map(export).transpose()?;
    ledger.stage_class()?;
    Ok(Published { class, unmarked, exported })
}

impl Reporter<'_> {
    /// Returns all that stays in memory of the student.
    fn stage(&self, student: &Student) -> Result<(StudentRow, Vec<Listed>, Numbers)> {
        let mut result = self.settler.result(student)?;
        let Settled { mut row, report, listed } = self.settler.settle(student, result.as_mut())?;
        let who = if row.name.is_empty() { row.id.clone() } else { format!("{} ({})", row.name, row.id) };
        let pages = match report {
            Some(mut report) => {
                if row.standing != Standing::Held && result.is_some() {
                    locked(&self.tally).add(&report);
                }
                let json = serde_json::to_string(&report)?;
                report.title = format!("{} · {who}", report.title);
                Some((json, render::html::report(&report)))
            }
            None if row.standing == Standing::Absent => None,
            None => {
                let why = format!(
                    "The submission of {who} is {}: {}.",
                    row.standing.meaning(),
                    row.causes.iter().join("; ")
                );
                Some((
                    serde_json::to_string(&self.outline.blank_report(Status::Ungraded, &why))?,
                    render::html::failure(&why),
                ))
            }
        };
        if let Some((json, html)) = pages {
            self.reports.stage(row.folder.insert(folder_name(&student.id)), &(json + "\n"), &html)?;
        }
        Ok((row, listed, result.map(|result| result.numbers).unwrap_or_default()))
    }
}

fn gradebook(class: &Class) -> Result<CsvFile> {
    let exercises = class.exercises.iter().map(String::as_str);
    let details = ["status", "name", "late", "lab_source", "files", "note"];
    let mut table = CsvFile::new(
        ["student", "score", "max_score", "pending"].into_iter().chain(exercises).chain(details),
    )?;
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
