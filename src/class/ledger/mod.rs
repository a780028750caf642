//! All that a results folder knows: the class, its automatic results, its marks and the instructor's decisions.

pub mod decisions;
pub mod journal;
pub mod marks;
mod outdated;
pub mod results;
mod setup;
pub mod store;

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use self::decisions::{Decision, Ruling};
use self::journal::Journal;
use self::marks::Marks;
use self::results::Results;
pub use self::setup::Setup;
use self::store::Store;
use super::outline::Outline;
use super::student::Student;
use super::{MARKS, OVERRIDES, some_of};
use crate::report::points::Points;

/// How many of the journal's actions are in the published files.
pub const PUBLISHED: &str = ".labcheck/published.json";
pub const CLASS: &str = ".labcheck/class.json";
pub const DECISIONS: &str = ".labcheck/decisions.json";

/// What to do with scores that people gave when a part was worth other points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ChangedPoints {
    /// Keep each score's share of the points
    Scale,
    /// Keep each score as it is
    Keep,
}

pub struct Ledger {
    pub store: Store,
    /// Those who handed in, then those who did not. `None` until a run has recorded them.
    pub class: Option<Vec<Student>>,
    pub results: Results,
    pub marks: Marks,
    pub decisions: Vec<Decision>,
    pub journal: Journal,
}

impl Ledger {
    pub fn open(store: Store) -> Result<Self> {
        let (mut marks, mut decisions) =
            (Marks::open(&store)?, store.read_json(DECISIONS)?.unwrap_or_default());
        let journal = Journal::open(&store, &mut marks, &mut decisions)?;
        Ok(Self {
            class: store.read_json(CLASS)?,
            results: Results::open(&store)?,
            marks,
            decisions,
            journal,
            store,
        })
    }

    /// Stage this after the published files: an `accept` covers the doubts recorded here, so they must be shown first.
    pub fn stage_class(&mut self) -> Result<()> {
        self.store.stage_json(PUBLISHED, &self.journal.actions.len())?;
        self.store.stage_json(CLASS, &self.class)?;
        self.results.tidy(&mut self.store)
    }

    /// Brings people's scores to the points that the rubric gives now, or stops to ask how.
    pub fn follow_points(&mut self, outline: &Outline, choice: Option<ChangedPoints>) -> Result<()> {
        let (mut changes, mut excess) = (BTreeMap::new(), Vec::new());
        let mut follow = |name: String, whose: &str, score: Points, was: Points, now: Points| {
            if was.rounded() == now.rounded() {
                return score;
            }
            changes.insert(name.clone(), format!("{name} from {was} to {now}"));
            if choice == Some(ChangedPoints::Scale) && was > Points::ZERO {
                return now.share(score.as_f64() / was.as_f64());
            }
            excess.extend((score > now).then(|| format!("{score} for {name} of {whose}")));
            score
        };
        self.marks.follow_points(outline, &mut follow);
        for Decision { student, ruling, .. } in &mut self.decisions {
            if let Ruling::Score { exercise, part, score, out_of, .. }
            | Ruling::Credit { exercise, part, score, out_of, .. } = ruling
            {
                let now = outline.sum(outline.span(exercise, part)?);
                let name = [&**exercise, part].into_iter().filter(|name| !name.is_empty()).join(".");
                (*score, *out_of) =
                    (follow(name, student.as_deref().unwrap_or("everyone"), *score, *out_of, now), now);
            }
        }
        if choice.is_none() && !changes.is_empty() {
            bail!(
                "the points have changed since people gave their scores: {}\nRun again with `--changed-points scale` to \
                 keep each score's share, or `--changed-points keep` to keep its number",
                some_of(&changes.into_values().collect_vec())
            );
        }
        ensure!(
            excess.is_empty(),
            "these scores are above the new points: {}; lower them in {MARKS} or {OVERRIDES}, or use `--changed-points scale`",
            some_of(&excess)
        );
        Ok(())
    }
}
