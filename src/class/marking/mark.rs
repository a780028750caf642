//! Marks, and the items that they are made of.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::Marking;
use super::queue::{Answer, Question};
use crate::class::csv_file::decimal;
use crate::class::ledger::journal::{Action, Change, ItemsChange};
use crate::class::ledger::marks::{Entry, Item, Mark};
use crate::class::outline::Outline;
use crate::reference::random::secret;
use crate::report::points::Points;
use crate::text::digest;
use crate::text::{clip, count, single_spaced};

/// What a marker does to one answer.
#[derive(serde::Deserialize)]
#[serde(tag = "edit", rename_all = "kebab-case")]
pub enum Edit {
    /// Ticks an item, or unticks it.
    Tick {
        item: String,
    },
    /// Full marks.
    Full,
    /// A blank score takes the mark back.
    Score {
        score: String,
    },
    Comment {
        comment: String,
    },
    /// Ends a conflict.
    Choose {
        rival: bool,
    },
    /// Gives its mark to these answers too, where they have none.
    Share {
        with: Vec<String>,
    },
}

/// A score from 0 to `most`, as a person typed it.
pub fn read_score(text: &str, most: Points) -> Result<Points> {
    let score =
        decimal(text).map(Points::from).map(|own| if own.rounded() == most.rounded() { most } else { own });
    let score = score.filter(|score| (Points::ZERO..=most).contains(score));
    score.with_context(|| format!("`{}` is not a number from 0 to {most}", clip(text, 40)))
}

/// The mark with these of its items, and their sum for its score.
fn summed(mark: &Mark, items: &[Item], is_ticked: impl Fn(&Item) -> bool, most: Points) -> Mark {
    let ticked = items.iter().filter(|item| is_ticked(item)).collect_vec();
    let sum: Points = ticked.iter().map(|item| item.points_of(most)).sum();
    // Thirds that were typed as 0.3333 still add up to full marks.
    let sum = if (sum - most).as_f64().abs() < 1e-3 { most } else { sum.clamp(Points::ZERO, most) };
    let items = ticked.iter().map(|item| item.id.clone()).collect();
    Mark {
        score: (!ticked.is_empty()).then_some(sum),
        items,
        comment: mark.comment.clone(),
        out_of: Some(most),
    }
}

impl Marking {
    pub(super) fn entry(&self, key: &str) -> &Entry {
        static UNMARKED: LazyLock<Entry> = LazyLock::new(Entry::default);
        self.ledger.marks.entries.get(key).unwrap_or(&UNMARKED)
    }

    /// An answer's mark, and someone else's that conflicts with it.
    pub fn mark(&self, answer: &Answer) -> (&Mark, Option<&Mark>) {
        let entry = self.entry(&answer.keys[0]);
        (&entry.mark, entry.rival.as_ref())
    }

    pub fn is_open(&self, answer: &Answer) -> bool {
        let (mark, rival) = self.mark(answer);
        mark.score.is_none() || rival.is_some()
    }

    /// How many students' answers to these questions are marked, and how many there are.
    pub fn progress(&self, questions: &[Question]) -> (usize, usize) {
        let answers = questions.iter().flat_map(|own| &own.answers);
        answers.fold((0, 0), |(marked, all), own| {
            (marked + if self.is_open(own) { 0 } else { own.students.len() }, all + own.students.len())
        })
    }

    pub fn items_version(&self, part: usize) -> String {
        digest([format!("{:?}", self.items(part))])[..12].to_owned()
    }

    /// Changes whenever the answer's mark does, so that an edit can say which mark it is of.
    pub fn version(&self, answer: &Answer) -> String {
        let (mark, rival) = self.mark(answer);
        digest([format!("{mark} {} {:?} {rival:?} {}", mark.comment, mark.items, answer.keys.len())])[..12]
            .to_owned()
    }

    /// The places of a question, and of the answer in it that has this key.
    pub fn find(&self, key: &str) -> Option<(usize, usize)> {
        let place =
            |own: &Question| own.answers.iter().position(|answer| answer.keys.iter().any(|own| own == key));
        self.questions.iter().enumerate().find_map(|(at, question)| Some((at, place(question)?)))
    }

    /// Until a marker changes them, the rubric's criteria share the points.
    pub fn items(&self, part: usize) -> Vec<Item> {
        let outline = Outline::new(&self.pack);
        let (criteria, most) = (&outline.parts[part].1.rule.criteria, outline.points(part));
        let item = |text: &String| Item {
            id: digest([text])[..8].to_owned(),
            text: text.clone(),
            points: most.share(1.0 / criteria.len() as f64),
            out_of: most,
        };
        self.stored_items()
            .get(&outline.name(part))
            .cloned()
            .unwrap_or_else(|| criteria.iter().map(item).collect())
    }

    pub(super) fn change(&self, key: &str, answer: &str, mark: Mark) -> Change {
        let entry = self.entry(key);
        let unlogged = entry.history().skip(entry.revision() - entry.from_sheets);
        let seen =
            unlogged.chain(entry.rival.iter().flat_map(|rival| [rival, &entry.mark])).cloned().collect();
        let about = [&entry.student, &entry.exercise, &entry.part, answer].map(str::to_owned);
        Change { key: key.to_owned(), about, seen, mark }
    }

    /// An action that changes marks of one part. It records the part's items too, which outlast the rubric's criteria.
    pub(super) fn marking(&self, about: String, part: usize, after: Vec<Item>, marks: Vec<Change>) -> Action {
        let part = Outline::new(&self.pack).name(part);
        let before = self.stored_items().get(&part);
        let items = (before != Some(&after)).then(|| ItemsChange {
            before: before.cloned().unwrap_or_else(|| self.items(self.place_of(&part))),
            after,
            part,
        });
        Action { about, marks, items: items.into_iter().collect(), ..Action::default() }
    }

    fn place_of(&self, name: &str) -> usize {
        let outline = Outline::new(&self.pack);
        (0..outline.parts.len()).find(|at| outline.name(*at) == name).unwrap_or_default()
    }

    /// `version` is that of the mark which the marker saw.
    pub fn edit(&mut self, key: &str, version: &str, edit: &Edit) -> Result<()> {
        let (question, at) =
            self.find(key).context("this answer has changed or gone since the page showed it")?;
        let Question { part, answers } = &self.questions[question];
        let (answer, outline) = (&answers[at], Outline::new(&self.pack));
        let ((mark, rival), items, most) = (self.mark(answer), self.items(*part), outline.points(*part));
        ensure!(
            self.version(answer) == version,
            "your change was not made, since this answer's mark was changed elsewhere meanwhile; it is shown as it is now"
        );
        ensure!(rival.is_none() || matches!(edit, Edit::Choose { .. }), "choose between the two marks first");
        let plain =
            |score| Mark { score, comment: mark.comment.clone(), out_of: Some(most), items: Vec::new() };
        let (mut targets, had_plain_score) =
            (vec![answer], mark.items.is_empty() && mark.score > Some(Points::ZERO));
        let new = match edit {
            Edit::Tick { item } => {
                let takes_off = items.iter().any(|own| own.id == *item && own.points < Points::ZERO);
                ensure!(
                    !(takes_off && had_plain_score),
                    "this answer has a plain score, which items do not change; lower that instead"
                );
                summed(mark, &items, |own| mark.items.contains(&own.id) != (own.id == *item), most)
            }
            Edit::Full => Some(summed(mark, &items, |own| own.points > Points::ZERO, most))
                .filter(|own| own.score == Some(most))
                .unwrap_or(plain(Some(most))),
            Edit::Score { score } => {
                plain((!score.trim().is_empty()).then(|| read_score(score, most)).transpose()?)
            }
            Edit::Comment { comment } => Mark { comment: comment.trim().to_owned(), ..mark.clone() },
            Edit::Choose { rival: takes_rival } => rival.filter(|_| *takes_rival).unwrap_or(mark).clone(),
            Edit::Share { with } => {
                ensure!(mark.score.is_some(), "mark this answer first");
                targets = answers
                    .iter()
                    .filter(|own| {
                        with.contains(&own.keys[0])
                            && own.setting == answer.setting
                            && self.mark(own)
                                == (&Mark { out_of: self.mark(own).0.out_of, ..Mark::default() }, None)
                    })
                    .collect();
                ensure!(!targets.is_empty(), "tick the answers that should get this mark");
                mark.clone()
            }
        };
        let changes = targets
            .iter()
            .flat_map(|own| own.keys.iter().unique().map(|key| self.change(key, &own.text, new.clone())))
            .collect_vec();
        let score = new.score.map_or("no score".to_owned(), |score| format!("{score} of {most}"));
        let comment = if new.comment.is_empty() { "" } else { " with a comment" };
        let replaced =
            if had_plain_score && !new.items.is_empty() { " in place of the plain score" } else { "" };
        let about = format!(
            "{score}{comment}{replaced}, for {} to {}",
            count(changes.len(), "answer"),
            outline.name(*part)
        );
        self.record(self.marking(about, *part, items, changes))
    }

    /// Adds an item or, given its `id`, changes it. A blank text removes it. Every mark that has it follows.
    pub fn set_item(
        &mut self,
        part: usize,
        version: &str,
        id: Option<&str>,
        text: &str,
        points: &str,
    ) -> Result<()> {
        let outline = Outline::new(&self.pack);
        let ((exercise, own), most) =
            (outline.parts.get(part).context("there is no such part")?, outline.points(part));
        ensure!(
            id.is_none() || version == self.items_version(part),
            "the items were changed elsewhere meanwhile; look at them again"
        );
        let (mut items, text) = (self.items(part), single_spaced(text));
        let at = id
            .map(|id| items.iter().position(|item| item.id == id).context("that item has been removed"))
            .transpose()?;
        match at {
            Some(at) if text.is_empty() => drop(items.remove(at)),
            _ => {
                ensure!(!text.is_empty(), "give the item a text, which students will see");
                let points = decimal(points)
                    .map(Points::from)
                    .filter(|own| own.as_f64().abs() <= most.rounded().as_f64());
                let points = points
                    .with_context(|| format!("an item's points are a number from -{most} to {most}"))?;
                let item = Item {
                    id: id.map_or_else(|| secret(1), |id| Ok(id.to_owned()))?,
                    text,
                    points,
                    out_of: most,
                };
                match at {
                    // Points that were only shown rounded stay exact.
                    Some(at) if items[at].points_of(most).rounded() == points.rounded() => {
                        items[at].text = item.text
                    }
                    Some(at) => items[at] = item,
                    None => items.push(item),
                }
            }
        }
        let has_it = |entry: &Entry| {
            (&entry.exercise, &entry.part) == (&exercise.id, &own.id)
                && id.is_some_and(|id| entry.mark.items.iter().any(|own| own == id))
        };
        let holders = self.ledger.marks.entries.iter().filter(|(_, entry)| has_it(entry)).collect_vec();
        ensure!(
            holders.iter().all(|(_, entry)| entry.rival.is_none()),
            "an answer with this item has two marks; choose between them first"
        );
        let follow = |(key, entry): (&String, &Entry)| {
            self.change(
                key,
                &entry.answer,
                summed(&entry.mark, &items, |item| entry.mark.items.contains(&item.id), most),
            )
        };
        let changes = holders.into_iter().map(follow).collect_vec();
        let mut about = format!(
            "a change to the items of {}, which {} followed",
            outline.name(part),
            count(changes.len(), "mark")
        );
        if let emptied @ 1.. = changes.iter().filter(|own| own.mark.score.is_none()).count() {
            about += &format!("; {} must be marked again", count(emptied, "answer"));
        }
        self.record(self.marking(about, part, items, changes))
    }

    /// The mark as the sum of its items, after those have changed elsewhere.
    pub(super) fn resummed(&self, part: &str, items: &[Item], mark: &Mark) -> Mark {
        let most = Outline::new(&self.pack).points(self.place_of(part));
        if mark.items.is_empty() {
            mark.clone()
        } else {
            summed(mark, items, |item| mark.items.contains(&item.id), most)
        }
    }
}
