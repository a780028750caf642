//! Every mark that was ever given, under a key made from the student, the part and the answer's words. So a
//! mark outlives regrades and lost rows, and never passes to an answer that the marker has not seen.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use serde::{Deserialize, Serialize, Serializer};

use super::store::Store;
use crate::class::ids;
use crate::class::outline::Outline;
use crate::class::student::Student;
use crate::report::points::Points;
use crate::text::digest;
use crate::text::{clip, printable};

pub const FILE: &str = ".labcheck/marks.json";
/// In place of a score: there is none, or it is taken back.
pub const UNMARK: &str = "pending";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mark {
    pub score: Option<Points>,
    pub comment: String,
    /// What the part was worth when the score was given.
    pub out_of: Option<Points>,
    /// The ids of the items that the score is the sum of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<String>,
}

impl Mark {
    pub fn is_same(&self, other: &Self) -> bool {
        let facts = |own: &Self| (own.score.map(Points::rounded), wording(&own.comment));
        facts(self) == facts(other) && self.items == other.items
    }
}

/// Something that a marker ticks. The student sees its text and its points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    pub text: String,
    pub points: Points,
    /// What the part was worth when the points were set.
    pub out_of: Points,
}

impl Item {
    pub fn points_of(&self, most: Points) -> Points {
        if self.out_of == most || self.out_of.is_zero() {
            self.points
        } else {
            most.share(self.points.as_f64() / self.out_of.as_f64())
        }
    }
}

/// An answer that was in the last sheet, or that was ever marked.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub student: String,
    pub exercise: String,
    pub part: String,
    /// Whether it was in the last sheet.
    pub listed: bool,
    /// See [`wording`].
    pub wording: String,
    #[serde(flatten)]
    pub mark: Mark,
    /// Kept once there is a score or comment.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub answer: String,
    /// The mark at each revision before the current one, starting with none at all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<Mark>,
    /// The revision to assume for a row from an older sheet, whose keys have no revision suffix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unnumbered_revision: Option<usize>,
    /// Whether this run changed the mark.
    #[serde(skip)]
    pub is_fresh: bool,
    /// The number of the journal's last action that is in `mark`.
    #[serde(skip_serializing_if = "is_zero")]
    pub last_action: usize,
    /// How many of the revisions come from sheets that only this run has read.
    #[serde(skip)]
    pub from_sheets: usize,
    /// Someone else's mark, given without seeing this one. Nothing is published until one is chosen.
    #[serde(skip)]
    pub rival: Option<Mark>,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// What a marker left in a copy of one answer's mark. A field is `None` where they said nothing.
pub struct Edit {
    /// The revision that their copy showed, if it says.
    pub revision: Option<usize>,
    /// `Some(None)` takes the score back.
    pub score: Option<Option<Points>>,
    pub comment: Option<String>,
    pub out_of: Option<Points>,
}

/// What becomes of an edit, the least troubling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Merge {
    Unchanged,
    /// The edit was applied earlier, and the mark has changed again since.
    Superseded,
    Taken,
    /// Someone else changed the same thing, and the marker had not seen that.
    Conflict,
}

impl Entry {
    pub fn revision(&self) -> usize {
        self.earlier.len()
    }

    pub fn is_marked(&self) -> bool {
        self.mark.score.is_some() || !self.mark.comment.is_empty()
    }

    fn set(&mut self, mark: Mark) {
        self.earlier.push(std::mem::replace(&mut self.mark, mark));
    }

    /// Every mark that it has had, the current one last.
    pub fn history(&self) -> impl Iterator<Item = &Mark> {
        self.earlier.iter().chain([&self.mark])
    }

    /// Takes a mark from someone who knew of the `seen` ones. Those go into the history, so that a sheet which
    /// still has one counts as an older copy.
    pub fn take(&mut self, seen: &[Mark], mark: &Mark) {
        match seen.iter().position(|own| own.is_same(&self.mark)) {
            Some(at) => {
                for own in seen[at..].iter().chain([mark]) {
                    if !own.is_same(&self.mark) {
                        self.set(own.clone());
                    }
                }
                (self.is_fresh, self.from_sheets, self.rival) = (true, 0, None);
            }
            None => self.rival = Some(mark.clone()).filter(|own| !own.is_same(&self.mark)),
        }
    }

    /// What an edit would do to the score, and to the comment.
    pub fn weigh(&self, edit: &Edit) -> [Merge; 2] {
        let score = edit.score.map(|score| score.map(Points::rounded));
        [
            self.weigh_field(edit, score, |mark| mark.score.map(Points::rounded)),
            self.weigh_field(edit, edit.comment.as_deref().map(wording), |mark| wording(&mark.comment)),
        ]
    }

    fn weigh_field<T: PartialEq + Default>(
        &self,
        edit: &Edit,
        new: Option<T>,
        field: impl Fn(&Mark) -> T,
    ) -> Merge {
        let history = self.history().map(field).collect_vec();
        let known = edit.revision.filter(|revision| *revision <= self.revision());
        let base = known.or(self.unnumbered_revision).unwrap_or(self.revision());
        match new {
            Some(new) if new != history[base] && new != history[self.revision()] => {
                // A row with no revision may predate `base`, so a return to an old value counts as a conflict.
                let may_be_stale = known.is_none() && new != T::default() && history[..base].contains(&new);
                match history[base..].contains(&new) {
                    true => Merge::Superseded,
                    false if may_be_stale || history[base] != history[self.revision()] => Merge::Conflict,
                    false => Merge::Taken,
                }
            }
            _ => Merge::Unchanged,
        }
    }

    /// Takes what is new in an edit, unless any of it conflicts.
    pub fn merge(&mut self, edit: &Edit) -> Merge {
        let [score, comment] = self.weigh(edit);
        let mut mark = self.mark.clone();
        if score == Merge::Taken {
            (mark.score, mark.out_of, mark.items) = (edit.score.flatten(), edit.out_of, Vec::new());
        }
        if comment == Merge::Taken {
            mark.comment = edit.comment.clone().unwrap_or_default();
        }
        match score.max(comment) {
            Merge::Taken => {
                self.set(mark);
                (self.is_fresh, self.from_sheets) = (true, self.from_sheets + 1);
            }
            Merge::Conflict => {
                let (score, comment) =
                    (edit.score.unwrap_or(mark.score), edit.comment.clone().unwrap_or(mark.comment));
                self.rival = Some(Mark { score, comment, out_of: edit.out_of, items: Vec::new() });
            }
            Merge::Unchanged | Merge::Superseded => {}
        }
        score.max(comment)
    }
}

impl std::fmt::Display for Mark {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.score.map_or(UNMARK.to_owned(), |score| score.to_string()))?;
        if self.comment.is_empty() { Ok(()) } else { write!(f, " (\"{}\")", clip(&self.comment, 80)) }
    }
}

/// A digest of a text's words as a cell shows them; empty for none.
pub fn wording(cell: &str) -> String {
    let shown = printable(cell);
    let mut words = shown.trim_start_matches('\'').split_whitespace().peekable();
    if words.peek().is_some() { digest(words)[..12].to_owned() } else { String::new() }
}

/// The key of a student's answer to the part with this name.
pub fn key(student: &str, part: &str, text: &str) -> String {
    let about = [ids::key(student), part.to_lowercase()];
    let hash = digest(about.iter().map(String::as_str).chain(text.split_whitespace()));
    // The letter keeps a spreadsheet from reading the key as a number.
    format!("k{}", &hash[..16])
}

pub struct Marks {
    pub entries: BTreeMap<String, Entry>,
}

impl Marks {
    pub fn open(store: &Store) -> Result<Self> {
        Ok(Self { entries: store.read_json(FILE)?.unwrap_or_default() })
    }

    /// `unmarked` are the answers that have no entry. A large class has too many to keep in memory.
    pub fn stage<'a>(
        &'a self,
        store: &mut Store,
        unmarked: impl Iterator<Item = (&'a String, Entry)>,
    ) -> Result<()> {
        let marked = self.entries.iter().map(|(key, entry)| (key, Cow::Borrowed(entry)));
        let all = marked.chain(unmarked.map(|(key, entry)| (key, Cow::Owned(entry))));
        store.stage(FILE, |file| Ok(serde_json::Serializer::new(file).collect_map(all)?))
    }

    /// The key under which an answer was marked, by any id of the student's or their group's, or will be.
    pub fn key_of(&self, student: &Student, part: &str, text: &str) -> String {
        let mut keys = student
            .ids_with_group()
            .filter(|_| !self.entries.is_empty())
            .unique()
            .map(|id| key(id, part, text));
        let marked = keys.find(|key| self.entries.get(key).is_some_and(|entry| entry.revision() > 0));
        let owner =
            student.group.as_ref().and_then(|group| group.ids.first()).unwrap_or(&student.download_id);
        marked.unwrap_or_else(|| key(owner, part, text))
    }

    /// Passes each score through `follow(part name, student, score, old points, new points)`, and keeps the result.
    pub fn follow_points(
        &mut self,
        outline: &Outline,
        mut follow: impl FnMut(String, &str, Points, Points, Points) -> Points,
    ) {
        for entry in self.entries.values_mut() {
            let (Some(score), Ok(at)) = (entry.mark.score, outline.find(&entry.exercise, &entry.part)) else {
                continue;
            };
            let now = outline.points(at);
            let new = follow(
                outline.name(at),
                &entry.student,
                score,
                entry.mark.out_of.unwrap_or(now.max(score)),
                now,
            );
            if new != score {
                entry.set(Mark { score: Some(new), ..entry.mark.clone() });
            }
            entry.mark.out_of = Some(now);
        }
    }
}
