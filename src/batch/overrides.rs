//! `overrides.csv`: the instructor's own scores, and held rows that they accept. labcheck makes the file
//! once and afterwards only reads it.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};

use super::ids::Ids;
use super::outline::Outline;
use super::sheet::{self, Sheet, Table, intact};
use super::store::Store;
use crate::points::Points;

pub const SHEET: &str = "overrides.csv";
const HEADINGS: [&str; 5] = ["student", "exercise", "part", "score", "reason"];
/// In place of a score: grade this held submission as it is.
pub const ACCEPT: &str = "accept";

/// A score that replaces labcheck's.
pub struct Override {
    pub score: Points,
    pub reason: String,
    pub row: usize,
}

/// The instructor's decisions about one student.
#[derive(Default)]
pub struct Decisions {
    /// By the part's place in the outline.
    pub scores: BTreeMap<usize, Override>,
    /// Why the submission counts in spite of any doubts.
    pub accepted: Option<String>,
}

/// The decisions by student. If there is no sheet yet, an empty one is staged.
pub fn read(store: &mut Store, outline: &Outline, ids: &Ids) -> Result<HashMap<String, Decisions>> {
    let (path, mut all) = (store.path(SHEET), HashMap::<_, Decisions>::new());
    let Some(bytes) = sheet::read_file(&path)? else {
        store.stage(SHEET, |file| Table::new(HEADINGS)?.write(file))?;
        return Ok(all);
    };
    let sheet =
        Sheet::parse(&path, &bytes, &[&["student"], &["exercise"], &["part"], &["score"], &["reason"]])?;
    let [student, exercise, part, score, reason] = sheet.named(HEADINGS)?;
    sheet.each(|line| {
        let decisions = all.entry(ids.find(intact(line.get(student))?)?.to_owned()).or_default();
        let (exercise, part, reason) =
            (line.get(exercise), line.get(part), intact(line.get(reason))?.to_owned());
        ensure!(!reason.is_empty(), "give a reason");
        if line.get(score).eq_ignore_ascii_case(ACCEPT) {
            ensure!(
                exercise.is_empty() && part.is_empty(),
                "`{ACCEPT}` is for a whole submission; leave the exercise and part empty"
            );
            decisions.accepted = Some(reason);
            return Ok(());
        }
        let at = outline.find(exercise, part)?;
        let score = outline.score(at, line.get(score))?;
        let first = decisions.scores.entry(at).or_insert(Override { score, reason, row: line.number });
        ensure!(first.score == score, "row {} gives the same part {}; keep one", first.row, first.score);
        Ok(())
    })?;
    Ok(all)
}
