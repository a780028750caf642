//! One hand-in, from its files to its row and staged reports.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::classmates::Numbers;
use super::examine::{Examiner, Failure, contained};
use super::intake::Handin;
use super::marks::{Answer, Marks};
use super::overrides::Decisions;
use super::store::{REPORT_JSON, Reports, folder_name};
use super::tally::Tally;
use super::{locked, settle};
use crate::class::{Row, Standing};
use crate::render;
use crate::report::{Report, Status};

/// What is kept in memory about a student once their reports are staged.
#[derive(Default, Serialize, Deserialize)]
pub struct Graded {
    pub row: Row,
    pub written: Vec<Answer>,
    /// How many of those await a mark.
    pub unmarked: usize,
    pub numbers: Numbers,
    /// Whether this run failed where an earlier one had succeeded.
    pub is_setback: bool,
}

pub struct Desk<'a> {
    pub examiner: Examiner<'a>,
    pub marks: &'a Marks,
    pub decisions: &'a HashMap<String, Decisions>,
    pub reports: &'a Reports,
    pub tally: &'a Mutex<Tally>,
    /// Whether the course and the interpreter are those of the last results.
    pub same_grader: bool,
}

impl Desk<'_> {
    /// Grades the class in parallel, and calls `done` after each hand-in. Fails only when the whole run
    /// must stop.
    pub fn grade_all(&self, handins: &[Handin], done: impl Fn() + Sync) -> Result<Vec<Graded>> {
        // Results wait as JSON in one buffer. As many small strings among the workers' short-lived ones,
        // they fragment glibc's heap until a class takes three times the memory.
        let finished = Mutex::new(Vec::new());
        // One at a time, so that nothing waits in line behind a submission that hangs.
        handins.par_iter().enumerate().with_max_len(1).try_for_each(|(at, handin)| -> Result<()> {
            let graded = self.grade(handin)?;
            serde_json::to_writer(&mut *locked(&finished), &(at, graded))?;
            done();
            Ok(())
        })?;
        let mut class: Vec<(usize, Graded)> =
            serde_json::Deserializer::from_slice(&locked(&finished)).into_iter().collect::<Result<_, _>>()?;
        class.sort_unstable_by_key(|(at, _)| *at);
        Ok(class.into_iter().map(|(_, graded)| graded).collect())
    }

    fn grade(&self, handin: &Handin) -> Result<Graded> {
        let row = Row {
            id: handin.id.clone(),
            name: handin.name.clone(),
            late: handin.late,
            causes: handin.doubts.iter().cloned().map(Into::into).collect(),
            ..Row::default()
        };
        let folder = folder_name(&handin.id);
        let (cause, is_setback) = match contained(|| self.attempt(handin, row.clone(), &folder))? {
            Ok(graded) => return Ok(graded),
            Err(Failure::Trouble(cause)) => (cause, self.was_graded(&folder)),
            Err(Failure::Panic(cause)) => (cause, false),
        };
        let mut row = Row { standing: Standing::Ungraded, causes: vec![cause.into()], ..row };
        self.stage_unscored(&mut row, &folder)?;
        Ok(Graded { row, is_setback, ..Graded::default() })
    }

    fn attempt(&self, handin: &Handin, mut row: Row, folder: &str) -> Result<Result<Graded, Failure>> {
        let none = Decisions::default();
        let decisions = self.decisions.get(&handin.id).unwrap_or(&none);
        let mut examined = match self.examiner.examine(handin, decisions.accepted.is_some())? {
            Ok(examined) => examined,
            Err(failure) => return Ok(Err(failure)),
        };
        let written = match &mut examined.report {
            Some(report) => settle::apply(report, &mut row, self.examiner.outline, self.marks, decisions)?,
            None => Vec::new(),
        };
        settle::stand(&mut row, &examined, decisions);
        if let Some(report) = &mut examined.report {
            if row.standing == Standing::Held {
                report
                    .notes
                    .push("This submission is held for review, so the score does not count yet.".to_owned());
            } else {
                locked(self.tally).add(report);
            }
            let json = serde_json::to_string(report)? + "\n";
            report.title = format!("{} · {}", report.title, who(&row));
            self.reports.stage(folder, &json, &render::html::report(report))?;
            row.folder = Some(folder.to_owned());
        } else {
            self.stage_unscored(&mut row, folder)?;
        }
        // With the same grader only new work is graded, and that must not hold up the class.
        let is_new_work = self.same_grader && !self.examiner.fresh;
        let is_setback = row.standing == Standing::Ungraded && !is_new_work && self.was_graded(folder);
        let parts = examined.report.iter().flat_map(Report::parts);
        let unmarked = parts.filter(|(_, part)| part.status == Status::Pending).count();
        Ok(Ok(Graded { row, written, unmarked, numbers: examined.numbers, is_setback }))
    }

    /// Stages reports that give only the causes, for a hand-in of which nothing was graded.
    fn stage_unscored(&self, row: &mut Row, folder: &str) -> Result<()> {
        let why = format!(
            "The submission of {} is {}: {}.",
            who(row),
            row.standing.meaning(),
            row.causes.iter().join("; ")
        );
        let json = serde_json::to_string(&self.examiner.outline.unscored(&why))? + "\n";
        row.folder = Some(folder.to_owned());
        self.reports.stage(folder, &json, &render::html::failure(&why))
    }

    fn was_graded(&self, folder: &str) -> bool {
        let earlier = self.reports.earlier(folder, REPORT_JSON).ok();
        earlier
            .and_then(|json| serde_json::from_slice(&json).ok())
            .is_some_and(|old: Report| !old.has(Status::Ungraded))
    }
}

/// "Ana Lee (5501)".
fn who(row: &Row) -> String {
    if row.name.is_empty() { row.id.clone() } else { format!("{} ({})", row.name, row.id) }
}
