//! Finds a part's cell in a student's notebook, by its tag or else by its place among the starter's cells.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use similar::{Algorithm, DiffOp, TextDiff, capture_diff_slices};

use crate::text::notebook::{Cell, Notebook};
use crate::text::single_spaced;

/// What Otter and nbgrader put where an answer goes, and around a question.
static FILLER: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = r"(?s)<!--.*?-->|_Points:_ [\d.]+|_Type your answer here, replacing this text\._";
    Regex::new(&format!(r"{phrases}|#? ?YOUR (ANSWER|CODE) HERE|raise NotImplementedError(\(\))?|\.\.\."))
        .expect("it is valid")
});

/// The cells that Otter adds to a notebook that it hands out. The author's own instructions may follow the first.
static FROM_OTTER: LazyLock<Regex> = LazyLock::new(|| {
    let cells = [
        r"\A## Submission\s+Make sure you have run all cells(?s:.*)",
        r"\A---\s+To double-check your work, the cell below will rerun all of the autograder tests\.",
        r"^# Save your notebook first, then run this cell to export your submission\.",
        r"^# Initialize Otter\s+import otter$|^%pip install -q otter-grader$",
        r"^grader(\.export|\.check_all| = otter\.Notebook)\(.*\)",
    ];
    Regex::new(&format!("(?m){}", cells.join("|"))).expect("it is valid")
});

/// The share of its words and spaces that a question keeps when it is reworded.
const REWORDED: f32 = 0.85;
const MAX_QUESTION_BYTES: usize = 10_000;

/// A student's notebook, lined up with the starter.
pub struct Cells<'a> {
    pub starter: &'a [Cell],
    pub own: &'a [Cell],
    given_words: HashSet<String>,
    /// The places, in the starter and in the student's notebook, of the cells that are plainly the same.
    pairs: Vec<(usize, usize)>,
}

/// Cells by their places in the student's notebook, counted from 0.
#[derive(Default)]
pub struct Place {
    /// The cells that have the tag, the likeliest first. Empty if it is lost.
    pub tagged: Vec<usize>,
    /// The cells that the student put in right after the first of those.
    pub added: Vec<usize>,
    /// The cells between the neighbours that it had in the starter, except other parts' cells.
    pub around: Vec<usize>,
    /// With the tag lost: those of `around` that are likely to be it.
    pub likely: Vec<usize>,
}

/// A cell's words, without what was only there to be replaced.
fn words(cell: &Cell) -> String {
    single_spaced(&FROM_OTTER.replace_all(FILLER.replace_all(&cell.source, "").trim_start(), ""))
}

impl<'a> Cells<'a> {
    pub fn new(starter: &'a Notebook, own: &'a Notebook) -> Self {
        let (starter, own) = (&starter.cells[..], &own.cells[..]);
        let count = |cells: &[Cell], tag: &str| cells.iter().filter(|cell| cell.has_tag(tag)).count();
        let keys = |cells: &[Cell], side: &str| -> Vec<String> {
            let key = |(at, cell): (usize, &Cell)| {
                match (
                    cell.tags.iter().find(|tag| count(starter, tag) == 1 && count(own, tag) == 1),
                    words(cell),
                ) {
                    (Some(tag), _) => format!("tag {tag}"),
                    // Blank cells are all alike, so they show nothing.
                    (_, words) if words.is_empty() => format!("{side} {at}"),
                    (_, words) => format!("text {words}"),
                }
            };
            cells.iter().enumerate().map(key).collect()
        };
        let steps = capture_diff_slices(Algorithm::Myers, &keys(starter, "given"), &keys(own, "own"));
        let same = steps.into_iter().filter(|step| matches!(step, DiffOp::Equal { .. }));
        Self {
            starter,
            own,
            given_words: starter.iter().map(words).collect(),
            pairs: same.flat_map(|step| step.old_range().zip(step.new_range())).collect(),
        }
    }

    pub fn find(&self, tag: &str) -> Place {
        let given = self.starter.iter().positions(|cell| cell.has_tag(tag)).collect_vec();
        let (Some(&first), Some(&last)) = (given.first(), given.last()) else { return Place::default() };
        let has_its_id = |at: &usize| self.own[*at].id.is_some() && self.own[*at].id == self.starter[last].id;
        // A copy of a cell has its tags and a new id.
        let tagged = self.own.iter().positions(|cell| cell.has_tag(tag)).rev();
        let tagged = tagged.sorted_by_key(|at| !has_its_id(at)).collect_vec();
        let is_added = |at: &usize| !self.is_given(&self.own[*at]);
        let added = tagged.first().map_or(0..0, |at| at + 1..self.own.len()).take_while(is_added).collect();

        let (theirs, ours) = self.gap(first, last);
        let is_free = |cell: &Cell| cell.has_tag(tag) || !self.has_given_tag(cell);
        let around = ours.clone().filter(|at| is_free(&self.own[*at])).collect_vec();
        let of_type = |at: &usize| self.own[*at].is_code == self.starter[last].is_code;
        let likely = match around.iter().copied().filter(of_type).find(has_its_id) {
            _ if theirs.len() == given.len() => around.clone(),
            Some(at) => vec![at],
            None if theirs.len() == ours.len() => {
                given.iter().map(|at| at - theirs.start + ours.start).collect()
            }
            None => around.iter().copied().filter(of_type).collect(),
        };
        Place { tagged, added, around, likely }
    }

    /// The cells that hold a written answer. If its own are blank, it may be in the cells around them.
    pub fn answer(&self, tag: &str) -> Vec<usize> {
        let Place { tagged, added, around, likely } = self.find(tag);
        let is_code = self.starter.iter().any(|cell| cell.has_tag(tag) && cell.is_code);
        let filled = |cells: &[usize], prose_only: bool| {
            let is_filled = |at: &usize| {
                self.is_written_in(&self.own[*at])
                    || (!self.own[*at].is_code
                        && !self.own[*at].pictures.is_empty()
                        && self.own[*at].has_tag(tag))
            };
            cells
                .iter()
                .copied()
                .filter(is_filled)
                .filter(|at| !prose_only || !self.own[*at].is_code)
                .collect_vec()
        };
        let own = filled(if tagged.is_empty() { &likely } else { &tagged }, false);
        let more = filled(&added, !is_code && !own.is_empty());
        if own.is_empty() && more.is_empty() {
            return filled(&around, !is_code)
                .into_iter()
                .filter(|at| !self.is_given(&self.own[*at]) || !self.own[*at].is_code)
                .collect();
        }
        own.into_iter().chain(more).sorted().dedup().collect()
    }

    /// A cell that may hold the answer to a written part whose own cells are blank. `others` are the other such parts' tags.
    pub fn stray_answer(&self, tag: &str, others: &[&str]) -> Option<usize> {
        let first = self.starter.iter().position(|cell| cell.has_tag(tag))?;
        let is_lost = !self.own.iter().any(|cell| cell.has_tag(tag));
        let claimed = others.iter().flat_map(|other| self.claimed_by(other)).collect_vec();
        // A name or a title stands above the work.
        let is_work = |cell: &Cell| self.has_given_tag(cell) || (cell.is_code && self.is_written_in(cell));
        let start = self.own.iter().position(is_work).filter(|_| !is_lost).unwrap_or(0);
        let question =
            self.starter[..first].last().filter(|cell| !cell.is_code).map(words).unwrap_or_default();
        (start..self.own.len()).find(|at| {
            let cell = &self.own[*at];
            let is_of_its_sort = match self.starter[first].is_code {
                true if cell.is_code => !cell.pictures.is_empty() && !self.is_given(cell),
                true => is_lost || !cell.pictures.is_empty(),
                false => !cell.is_code,
            };
            // Merging cells keeps the first one's tag, and the question between the two answers.
            let is_merged = is_lost && !question.is_empty() && words(cell).contains(&question);
            self.is_written_in(cell)
                && !self.is_reworded(cell)
                && words(cell).contains(char::is_alphanumeric)
                && (is_merged || (is_of_its_sort && !claimed.contains(at)))
        })
    }

    /// Whether the cell is one of the starter's questions, as it was before the author reworded it.
    fn is_reworded(&self, cell: &Cell) -> bool {
        let own = words(cell);
        let mut questions =
            self.starter.iter().filter(|given| !given.is_code && given.tags.is_empty()).map(words);
        // A question with an answer typed below it still holds the whole question.
        let is_alike =
            |given: String| !own.contains(&given) && TextDiff::from_words(&given, &own).ratio() >= REWORDED;
        !cell.is_code && own.len() <= MAX_QUESTION_BYTES && questions.any(is_alike)
    }

    /// The cells that surely hold this written part's answer, and no other's.
    fn claimed_by(&self, tag: &str) -> Vec<usize> {
        let given = self.starter.iter().filter(|cell| cell.has_tag(tag)).collect_vec();
        let Place { tagged, likely, .. } = self.find(tag);
        let is_a_copy =
            |at: &usize| !given.iter().any(|cell| cell.id.is_some() && cell.id == self.own[*at].id);
        let own = if tagged.is_empty() { likely } else { tagged };
        let own = own.into_iter().sorted_by_key(|at| (is_a_copy(at), *at)).take(given.len());
        // What follows the last question may answer any of them.
        let is_followed = |at: &usize| self.pairs.iter().any(|(_, own)| own > at);
        let added = self.answer(tag).into_iter().filter(|at| !self.own[*at].has_tag(tag)).filter(is_followed);
        own.chain(added).collect()
    }

    /// The starter's code cells that are no longer there, each with the place where it stood.
    pub fn deleted(&self) -> impl Iterator<Item = (&'a Cell, usize)> {
        let running = |cells: &[Cell]| cells.iter().filter(|cell| cell.runs).count();
        self.starter.iter().enumerate().filter_map(move |(at, cell)| {
            let is_kept = self.pairs.iter().any(|(given, _)| *given == at)
                || (cell.id.is_some() && self.own.iter().any(|own| own.id == cell.id));
            let (theirs, ours) = self.gap(at, at);
            let is_gone =
                cell.runs && !is_kept && running(&self.own[ours.clone()]) < running(&self.starter[theirs]);
            is_gone.then_some((cell, ours.start))
        })
    }

    /// The stretch of each notebook between the nearest plain cells before `first` and after `last`.
    fn gap(&self, first: usize, last: usize) -> (Range<usize>, Range<usize>) {
        let before = self.pairs.iter().rfind(|(given, _)| *given < first);
        let after = self.pairs.iter().find(|(given, _)| *given > last);
        let start = before.map_or((0, 0), |(given, own)| (given + 1, own + 1));
        let end = after.copied().unwrap_or((self.starter.len(), self.own.len()));
        (start.0..end.0, start.1..end.1)
    }

    pub fn has_given_tag(&self, cell: &Cell) -> bool {
        cell.tags.iter().any(|tag| self.starter.iter().any(|given| given.has_tag(tag)))
    }

    /// Whether the cell came with the starter, even if it has been edited since.
    pub fn is_given(&self, cell: &Cell) -> bool {
        let has_its_id = cell.id.is_some() && self.starter.iter().any(|given| given.id == cell.id);
        has_its_id || self.has_given_tag(cell) || (!words(cell).is_empty() && !self.is_written_in(cell))
    }

    /// Whether the cell holds anything that the starter does not.
    pub fn is_written_in(&self, cell: &Cell) -> bool {
        let own = words(cell);
        !own.is_empty() && !self.given_words.contains(&own)
    }

    /// Whether the starter's code cells stand in another order than they were given in.
    pub fn is_reordered(&self) -> bool {
        let given_at = |cell: &Cell| {
            let is_it = |given: &Cell| {
                (cell.id.is_some() && given.id == cell.id)
                    || (!cell.tags.is_empty() && given.tags == cell.tags)
            };
            self.starter.iter().positions(|given| given.runs && is_it(given)).exactly_one().ok()
        };
        !self.own.iter().filter(|cell| cell.runs).filter_map(given_at).unique().is_sorted()
    }
}
