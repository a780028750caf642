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
use super::ledger::{CLASS, Ledger, PUBLISHED, Setup, marks};
pub use super::outline::Outline;
use super::publish::{Settled, Settler};
pub use super::student::Student;
use super::{OVERRIDES, sheets};
use crate::report::Report;
use crate::report::class::StudentRow;
use crate::spec::Pack;

/// The size and time of each file that can change what the page shows.
pub type Stamp = Vec<Option<(u64, SystemTime)>>;

pub struct Marking {
    pub pack: Pack,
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
    pub fn open(out: &Path) -> Result<Self> {
        let (stamp, setup) = (stamp(out), Setup::read(out)?);
        let again = || {
            format!("{} has no results to mark; run `labcheck grade` with it as --out first", out.display())
        };
        let name = setup.pack.as_ref().filter(|_| out.join(CLASS).exists()).with_context(again)?;
        let pack = setup.course(out)?.load(name)?;
        let (mut ledger, outline) = (Ledger::open(Store::look(out))?, Outline::new(&pack));
        let class = ledger.class.clone().unwrap_or_default();
        let read = sheets::read(&mut ledger, &outline, &Ids::new(&class), None, &mut Vec::new());
        let trouble = read
            .map(|(_, overrides)| overrides.bind_accepts(&mut ledger.decisions, &class, |_, _| true))
            .err();
        let settler = Settler::new(&ledger, &outline);
        let seen = class.par_iter().map(|student| {
            let (settled, automatic) = settled(&settler, &outline, student)?;
            Ok((queue::Seen::new(&outline, &settled.listed, automatic.as_ref())?, settled.row))
        });
        let (seen, rows): (Vec<_>, Vec<_>) = seen.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let (questions, shared) = (queue::questions(&ledger.marks, &seen), queue::shared(&seen));
        let published = ledger.store.read_json(PUBLISHED)?.unwrap_or(0);
        let trouble = trouble.map(|error| format!("{error:#}"));
        Ok(Self { out: out.to_owned(), stamp, ledger, rows, questions, shared, trouble, published, pack })
    }

    /// Reads the folder again if anything else has changed it.
    pub fn refresh(&mut self) -> Result<()> {
        if self.stamp != stamp(&self.out) {
            *self = Self::open(&self.out)?;
        }
        Ok(())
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
        let (Settled { row, report, .. }, automatic) =
            settled(&Settler::new(&self.ledger, &outline), &outline, &self.class()[at])?;
        Ok((row, report, automatic))
    }

    pub fn is_published(&self) -> bool {
        self.published == self.ledger.journal.actions.len()
            && self.ledger.marks.entries.values().all(|own| own.from_sheets == 0)
    }

    /// Saves an action, which only then takes effect.
    fn record(&mut self, action: Action) -> Result<()> {
        let changes_rows = !action.decided.is_empty() || !action.withdrawn.is_empty();
        let Ledger { journal, marks, decisions, .. } = &mut self.ledger;
        journal.add(action, marks, decisions)?;
        self.stamp[0] = stamp(&self.out)[0];
        if changes_rows {
            *self = Self::open(&self.out)?;
        }
        Ok(())
    }

    /// The number of the action that [`Self::undo`] would take back, and what it was.
    pub fn last_action(&self) -> Option<(usize, &str)> {
        let journal = &self.ledger.journal;
        journal.last_standing().map(|number| (number, &*journal.actions[number - 1].about))
    }

    /// Returns the key of an answer whose mark it changed.
    pub fn undo(&mut self, number: usize) -> Result<Option<String>> {
        ensure!(
            self.last_action().is_some_and(|last| last.0 == number),
            "something else was done meanwhile; look again before you undo"
        );
        let Action { about, marks, items, decided, withdrawn, .. } =
            self.ledger.journal.actions[number - 1].clone();
        let back = |Change { key, seen, mark, .. }: &Change| {
            let entry = self.entry(key);
            // A mark that came from another copy and never counted leaves the current one as it is.
            let was = seen.last().cloned().unwrap_or_else(|| entry.mark.clone());
            ensure!(
                entry.mark.is_same(mark) || entry.rival.is_some(),
                "that mark has been changed since, so it cannot be undone"
            );
            Ok(self.change(
                key,
                &entry.answer,
                if entry.mark.is_same(mark) { was } else { entry.mark.clone() },
            ))
        };
        let items = items.into_iter().map(|ItemsChange { part, before, after }| ItemsChange {
            part,
            before: after,
            after: before,
        });
        let marks: Vec<Change> = marks.iter().map(back).try_collect()?;
        let first = marks.first().map(|change| change.key.clone());
        self.record(Action {
            about,
            undoes: Some(number),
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

/// The student with people's marks and decisions, and their report without those.
fn settled(settler: &Settler<'_>, outline: &Outline, student: &Student) -> Result<(Settled, Option<Report>)> {
    let mut result = settler.result(student)?;
    let automatic = result.as_ref().and_then(|result| result.report.clone());
    ensure!(
        automatic.as_ref().is_none_or(|report| outline.fits(report)),
        "the pack's parts or points have changed since the class was graded; run `labcheck grade` again"
    );
    Ok((settler.settle(student, result.as_mut())?, automatic))
}
