//! A results folder as a marker works through it: the answers that need a person, and what can be done about them.

mod decide;
mod mark;
mod merge;
mod queue;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

pub use self::decide::Submitted;
pub use self::mark::Edit;
pub use self::queue::{Answer, Question, SharedAnswer};
use super::ids::Ids;
pub use super::ledger::decisions::{Decision, Ruling};
use super::ledger::journal::{self, Action, Change, ItemsChange};
pub use super::ledger::marks::{Item, Mark};
use super::ledger::store::Store;
use super::ledger::{CLASS, DECISIONS, Ledger, PUBLISHED, Setup, marks};
pub use super::outline::Outline;
use super::publish::{Settled, Settler};
use super::student::Student;
use super::{OVERRIDES, Summary, run, sheets};
use crate::grade::Settings;
use crate::report::Report;
use crate::report::class::StudentRow;
use crate::spec::{Course, Pack};
use crate::text::count;
use crate::text::digest;

/// The size and time of each file that can change what the page shows.
pub type Stamp = Vec<Option<(u64, SystemTime)>>;

pub struct Marking {
    pub pack: Pack,
    course: Course,
    out: PathBuf,
    ledger: Ledger,
    stamp: Stamp,
    /// In the order of the class.
    pub rows: Vec<StudentRow>,
    pub questions: Vec<Question>,
    pub shared: Vec<SharedAnswer>,
    /// Why a sheet cannot be read. Marking goes on, but nothing can be published.
    pub trouble: Option<String>,
    published: usize,
    /// The choices of a file that the results have followed.
    graded_choices: Vec<String>,
}

pub fn stamp(out: &Path) -> Stamp {
    let store = Store::look(out);
    let sheets = sheets::sheet_names(&store, &mut Vec::new()).unwrap_or_default();
    let names =
        [journal::FILE, CLASS, marks::FILE, OVERRIDES].into_iter().chain(sheets.iter().map(String::as_str));
    names
        .map(|name| {
            store.path(name).metadata().ok().and_then(|file| Some((file.len(), file.modified().ok()?)))
        })
        .collect()
}

impl Marking {
    pub fn open(out: &Path, course: &Course) -> Result<Self> {
        let (stamp, setup) = (stamp(out), Setup::read(out)?);
        let again = || {
            format!(
                "{} is not ready to mark; run `labcheck grade` with it as --out first, which keeps any marks in it",
                out.display()
            )
        };
        let name = setup.pack.as_ref().filter(|_| out.join(CLASS).exists()).with_context(again)?;
        let pack = course.load(name)?;
        let (mut ledger, outline) = (Ledger::open(Store::look(out))?, Outline::new(&pack));
        let last_class = ledger.class.clone().unwrap_or_default();
        let read = sheets::read(&mut ledger, &outline, &Ids::new(&last_class), None, &mut Vec::new());
        let trouble = read.map(|(_, overrides)| overrides.bind_accepts(&mut ledger, |_, _| true)).err();
        ledger.review_overrides();
        let class = ledger.class.as_deref().unwrap_or_default();
        let settler = Settler::new(&ledger, &outline);
        let seen = class.par_iter().map(|student| {
            let (mut settled, automatic, clash) = settled(&settler, &outline, student)?;
            settled.listed.retain(|own| !settler.overrides(student, own.part));
            Ok((queue::Seen::new(&outline, &settled.listed, automatic.as_ref())?, settled.row, clash))
        });
        let (seen, rows, clashes): (Vec<_>, Vec<_>, Vec<_>) =
            seen.collect::<Result<Vec<_>>>()?.into_iter().multiunzip();
        let (questions, shared) = (queue::questions(&ledger.marks, &seen), queue::shared(&seen));
        let published = ledger.store.read_json(PUBLISHED)?.unwrap_or(0);
        let graded_choices =
            decide::choices(&ledger.store.read_json::<Vec<_>>(DECISIONS)?.unwrap_or_default());
        let trouble = trouble.or(clashes.into_iter().flatten().next()).map(|error| format!("{error:#}"));
        Ok(Self {
            course: course.clone(),
            graded_choices,
            out: out.to_owned(),
            stamp,
            ledger,
            rows,
            questions,
            shared,
            trouble,
            published,
            pack,
        })
    }

    /// Reads the folder again if anything else has changed it.
    pub fn refresh(&mut self) -> Result<()> {
        if self.stamp != stamp(&self.out) {
            self.reopen()?;
        }
        Ok(())
    }

    fn reopen(&mut self) -> Result<()> {
        Self::open(&self.out, &self.course).map(|again| *self = again)
    }

    pub fn stamp(&self) -> &Stamp {
        &self.stamp
    }

    /// Names a student in a page's address without saying who they are.
    pub fn student_key(&self, at: usize) -> String {
        digest([&self.class()[at].id])[..12].to_owned()
    }

    pub fn find_student(&self, key: &str) -> Result<usize> {
        (0..self.class().len())
            .find(|at| self.student_key(*at) == key)
            .context("that student is no longer in the class")
    }

    /// Writes the results. Code is run only for a file that was chosen since they were last written.
    pub fn publish(&mut self, settings: Settings) -> Result<Summary> {
        let summary = if self.choices() == self.graded_choices {
            run::publish_again(&self.pack, &self.out)?
        } else {
            run::grade_again(&self.course, self.course.load(&self.pack.name)?, settings, &self.out)?
        };
        self.reopen().map(|()| summary)
    }

    pub fn actions(&self) -> usize {
        self.ledger.journal.actions.len()
    }

    /// What was done last, for the marker to read.
    pub fn last_said(&self) -> Option<String> {
        let Action { about, undoes, .. } = self.ledger.journal.actions.last()?;
        Some(format!("{}: {about}", if undoes.is_some() { "Undone" } else { "Saved" }))
    }

    pub fn folder(&self) -> &Path {
        &self.out
    }

    pub fn class(&self) -> &[Student] {
        self.ledger.class.as_deref().unwrap_or_default()
    }

    pub fn decisions(&self) -> &[Decision] {
        &self.ledger.decisions
    }

    /// A student's row and report as they would be published now, and their report before anyone marked it.
    pub fn student(&self, at: usize) -> Result<(StudentRow, Option<Report>, Option<Report>)> {
        let outline = Outline::new(&self.pack);
        let (Settled { row, report, .. }, automatic, _) =
            settled(&Settler::new(&self.ledger, &outline), &outline, &self.class()[at])?;
        Ok((row, report, automatic))
    }

    pub fn is_published(&self) -> bool {
        self.published == self.actions() && self.ledger.marks.entries.values().all(|own| own.from_sheets == 0)
    }

    /// Saves an action, which only then takes effect.
    fn record(&mut self, action: Action) -> Result<()> {
        let changes_rows = !action.decided.is_empty() || !action.withdrawn.is_empty();
        let Ledger { journal, marks, decisions, .. } = &mut self.ledger;
        journal.add(action, marks, decisions)?;
        self.stamp[0] = stamp(&self.out)[0];
        if changes_rows {
            self.reopen()?;
        }
        Ok(())
    }

    /// The number of the action that [`Self::undo`] would take back.
    pub fn last_action(&self) -> Option<usize> {
        self.ledger.journal.last_standing()
    }

    /// Returns the key of an answer whose mark it changed.
    pub fn undo(&mut self, number: usize) -> Result<Option<String>> {
        ensure!(
            self.last_action() == Some(number),
            "something else was done meanwhile; look again before you undo"
        );
        let Action { mut about, is_merge, marks, items, decided, withdrawn, .. } =
            self.ledger.journal.actions[number - 1].clone();
        let back = |Change { key, seen, mark, .. }: &Change| {
            let entry = self.entry(key);
            // A mark that came from another copy and never counted leaves the current one as it is.
            let was = seen.last().cloned().unwrap_or_else(|| entry.mark.clone());
            let to = if entry.mark.is_same(mark) { was } else { entry.mark.clone() };
            (entry.mark.is_same(mark) || entry.rival.is_some()).then(|| self.change(key, &entry.answer, to))
        };
        let items = items.into_iter().map(|ItemsChange { part, before, after }| ItemsChange {
            part,
            before: after,
            after: before,
        });
        let (all, marks) = (marks.len(), marks.iter().filter_map(back).collect_vec());
        if marks.len() < all {
            about += &format!(", but for {} changed since", count(all - marks.len(), "mark"));
        }
        let first = marks.first().map(|change| change.key.clone());
        self.record(Action {
            about,
            undoes: Some(number),
            is_merge,
            marks,
            items: items.collect(),
            decided: withdrawn,
            withdrawn: decided,
        })?;
        Ok(first)
    }

    /// The items of each part that has any, by the part's name.
    fn stored_items(&self) -> &BTreeMap<String, Vec<Item>> {
        &self.ledger.journal.items
    }
}

/// The student with people's marks and decisions, their report without those, and why the decisions had to be left out.
fn settled(
    settler: &Settler<'_>,
    outline: &Outline,
    student: &Student,
) -> Result<(Settled, Option<Report>, Option<anyhow::Error>)> {
    let mut result = settler.result(student)?;
    let automatic = result.as_ref().and_then(|result| result.report.clone());
    ensure!(
        automatic.as_ref().is_none_or(|report| outline.fits(report)),
        "the pack's parts or points have changed since the class was graded; run `labcheck grade` again"
    );
    Ok(match settler.settle(student, result.as_mut()) {
        Ok(settled) => (settled, automatic, None),
        Err(clash) => {
            (settler.settle_by(&[], student, settler.result(student)?.as_mut())?, automatic, Some(clash))
        }
    })
}
