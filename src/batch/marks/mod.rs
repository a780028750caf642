//! Marks for written answers. The instructor fills in `marks.csv`; a ledger keeps every mark under a key
//! made from the student, the part and the answer's words. So a mark outlives regrades and lost rows, and
//! never passes to an answer that the marker has not seen.

mod order;
mod read;
mod write;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::outline::Outline;
use super::sheet;
use super::store::Store;
use super::{digest, ids};
use crate::points::Points;

pub const SHEET: &str = "marks.csv";
/// Marks whose answers are no longer among the submissions.
pub const OLD_SHEET: &str = "old-marks.csv";
const LEDGER: &str = ".labcheck/marks.json";
/// In place of a score: take the mark back.
const UNMARK: &str = "pending";
/// The most characters of an answer in a cell. Excel breaks rows whose cells pass 32,767.
const MAX_CELL_CHARS: usize = 8_000;

/// A written answer in this run's submissions.
#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub key: String,
    pub student: String,
    /// The part's place in the outline.
    pub part: usize,
    text: String,
}

impl Answer {
    pub fn new(outline: &Outline, student: &str, part: usize, text: &str) -> Self {
        let about = [ids::key(student), outline.name(part).to_lowercase()];
        let hash = digest(about.iter().map(String::as_str).chain(text.split_whitespace()));
        // The letter keeps a spreadsheet from reading the key as a number.
        let key = format!("k{}", &hash[..16]);
        Self {
            key,
            student: student.to_owned(),
            part,
            text: crate::text::clip(text.trim(), MAX_CELL_CHARS).into_owned(),
        }
    }
}

/// A digest of an answer's words as its cell shows them.
fn wording(cell: &str) -> String {
    digest(crate::text::printable(cell).trim_start_matches('\'').split_whitespace())[..12].to_owned()
}

/// An answer that was in the last sheet, or that was ever marked.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    student: String,
    exercise: String,
    part: String,
    /// Whether it was in the last sheet.
    listed: bool,
    /// See [`wording`].
    wording: String,
    pub score: Option<Points>,
    pub comment: String,
    /// Kept once there is a score or comment.
    answer: String,
}

impl Entry {
    fn is_marked(&self) -> bool {
        self.score.is_some() || !self.comment.is_empty()
    }
}

pub struct Marks {
    ledger: BTreeMap<String, Entry>,
    /// A digest of the sheet as this run found it.
    seen: Option<String>,
}

impl Marks {
    /// Reads the ledger, and takes in what the sheet adds to it.
    pub fn read<'a>(
        store: &mut Store,
        outline: &Outline,
        students: impl Iterator<Item = &'a str>,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let mut ledger = match sheet::read_file(&store.path(LEDGER))? {
            Some(bytes) => serde_json::from_slice(&bytes).with_context(|| {
                format!(
                    "{} is damaged; remove it, and the marks are read from {SHEET}",
                    store.path(LEDGER).display()
                )
            })?,
            None => BTreeMap::new(),
        };
        let Some(bytes) = sheet::read_file(&store.path(SHEET))? else {
            return Ok(Self { ledger, seen: None });
        };
        let seen = digest([&bytes]);
        let copy = format!(".labcheck/marks-{}.csv", &seen[..12]);
        let intake = read::take_in(&store.path(SHEET), &bytes, outline, students, &mut ledger, warnings)?;
        if !intake.extra_columns.is_empty() {
            let (columns, copy) = (intake.extra_columns.join(", "), store.path(&copy));
            warnings.push(format!(
                "{SHEET} does not keep your columns ({columns}); they are in {}",
                copy.display()
            ));
        }
        if intake.changed || !intake.extra_columns.is_empty() {
            store.stage(&copy, |file| Ok(std::io::Write::write_all(file, &bytes)?))?;
        }
        Ok(Self { ledger, seen: Some(seen) })
    }

    pub fn get(&self, answer: &Answer) -> Option<&Entry> {
        self.ledger.get(&answer.key)
    }

    /// Fails if someone saved the sheet during this run, since replacing it would lose their work.
    pub fn ensure_unedited(&self, store: &Store) -> Result<()> {
        let now = sheet::read_file(&store.path(SHEET))?.map(|bytes| digest([bytes]));
        ensure!(now == self.seen, "{SHEET} was saved during this run, so nothing was replaced; run again");
        Ok(())
    }
}
