//! Brings in what another marker did in their own copy of the results folder.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::Marking;
use crate::class::ledger::journal::{Action, Change, ItemsChange};
use crate::class::ledger::marks::{Entry, Item, Mark};
use crate::class::{OVERRIDES, sheets};
use crate::text::count;

enum Newer {
    Ours,
    Theirs,
    Neither,
}

/// Which of two values to keep, given every value that each side has had.
fn newer<T>(ours: &[T], theirs: &[T], is_same: impl Fn(&T, &T) -> bool) -> Newer {
    // From the last value that they had in common.
    let start = ours.iter().zip(theirs).take_while(|(a, b)| is_same(a, b)).count().saturating_sub(1);
    let has_seen = |own: &[T], other: &[T]| {
        other.last().is_none_or(|last| own[start..].iter().any(|value| is_same(value, last)))
    };
    match (has_seen(ours, theirs), has_seen(theirs, ours)) {
        _ if ours.last().zip(theirs.last()).is_some_and(|(a, b)| is_same(a, b)) => Newer::Ours,
        (true, false) => Newer::Ours,
        (false, true) => Newer::Theirs,
        _ => Newer::Neither,
    }
}

/// A history without the marks that it went through before it came back to its last one.
fn without_detour(mut history: Vec<Mark>) -> Vec<Mark> {
    let first = history.iter().position(|own| history.last().is_some_and(|last| own.is_same(last)));
    history.truncate(first.map_or(0, |at| at + 1));
    history
}

impl Marking {
    /// The keys of the marks that a merge changed, which was then undone.
    fn undone_merges(&self) -> HashSet<String> {
        let undoings = self.ledger.journal.actions.iter().filter(|own| own.is_merge && own.undoes.is_some());
        undoings.flat_map(|own| &own.marks).map(|change| change.key.clone()).collect()
    }

    /// Every form that an item has had here, with `None` while it was not there.
    fn item_history(&self, part: &str, id: &str) -> Vec<Option<Item>> {
        let changes =
            self.ledger.journal.own_history().flat_map(|action| &action.items).filter(|own| own.part == part);
        changes
            .flat_map(|own| [&own.before, &own.after])
            .map(|items| items.iter().find(|item| item.id == id).cloned())
            .dedup()
            .collect()
    }

    /// Returns what to tell the instructor. Marks that differ become conflicts, which the page shows.
    pub fn merge(&mut self, other: &Self) -> Result<Vec<String>> {
        let from = other.out.display();
        ensure!(other.pack.name == self.pack.name, "{from} holds results for the pack {}", other.pack.name);
        ensure!(other.trouble.is_none(), "{}", other.trouble.as_deref().unwrap_or_default());
        ensure!(
            other.ledger.marks.entries.values().all(|own| own.rival.is_none()),
            "{from} has answers with two marks; choose between them there first"
        );
        let (mut action, mut notes) =
            (Action { about: format!("merging {from}"), is_merge: true, ..Action::default() }, Vec::new());
        for (part, theirs) in other.stored_items() {
            let before = self.stored_items().get(part).cloned().unwrap_or_default();
            let mut after = Vec::new();
            for id in before.iter().chain(theirs).map(|item| &item.id).unique() {
                let [ours, theirs] = [&*self, other].map(|side| side.item_history(part, id));
                let kept = match newer(&ours, &theirs, PartialEq::eq) {
                    Newer::Ours => &ours,
                    Newer::Theirs => &theirs,
                    Newer::Neither => anyhow::bail!(
                        "both copies changed the item \"{}\" of {part}; make it the same in both, and merge again",
                        ours.iter().chain(&theirs).flatten().next().map_or("", |item| &item.text)
                    ),
                };
                after.extend(kept.last().cloned().flatten());
            }
            let before = if before.is_empty() { other.first_items(part) } else { before };
            action.items.extend((self.stored_items().get(part) != Some(&after)).then(|| ItemsChange {
                part: part.clone(),
                before,
                after,
            }));
        }
        let (mut conflicts, mut emptied) = (0, 0);
        let undone = [self.undone_merges(), other.undone_merges()];
        for key in self.ledger.marks.entries.keys().chain(other.ledger.marks.entries.keys()).unique() {
            let (ours, theirs) = (self.entry(key), other.entry(key));
            let Entry { student, exercise, part, answer, .. } =
                if theirs.revision() > 0 { theirs } else { ours };
            let name = format!("{exercise}.{part}");
            let items = action
                .items
                .iter()
                .find(|own| own.part == name)
                .map(|own| &own.after)
                .or(self.stored_items().get(&name));
            let summed =
                |mark: &Mark| items.map_or_else(|| mark.clone(), |items| self.resummed(&name, items, mark));
            let [own, other] = [(ours, &undone[0]), (theirs, &undone[1])].map(|(entry, undone)| {
                let history = entry.history().map(summed).dedup_by(|a, b| a.is_same(b)).collect_vec();
                if undone.contains(key) { without_detour(history) } else { history }
            });
            emptied += usize::from(
                [ours, theirs]
                    .iter()
                    .any(|entry| entry.mark.score.is_some() && summed(&entry.mark).score.is_none()),
            );
            let change = |mark: &Mark| Change {
                about: [student, exercise, part, answer].map(String::clone),
                ..self.change(key, answer, summed(mark))
            };
            match newer(&own, &other, Mark::is_same) {
                Newer::Ours if summed(&ours.mark).is_same(&ours.mark) => {}
                _ if ours.rival.is_some() => notes.push(format!(
                    "{name} of {student} has two marks here already; choose one, and merge again"
                )),
                Newer::Ours => action.marks.push(change(&ours.mark)),
                Newer::Theirs => action.marks.push(change(&theirs.mark)),
                Newer::Neither => {
                    conflicts += 1;
                    action.marks.push(Change { seen: Vec::new(), ..change(&theirs.mark) });
                }
            }
        }
        notes.extend((emptied > 0).then(|| {
            format!(
                "{} lost their only item, which one copy removed; mark them again",
                count(emptied, "answer")
            )
        }));
        let known = |side: &Self| {
            side.ledger
                .journal
                .own_history()
                .flat_map(|own| &own.decided)
                .map(|own| own.id.clone())
                .collect_vec()
        };
        let (ours, theirs) = (known(self), known(other));
        let is_withdrawn_there =
            |id: &Option<String>| theirs.contains(id) && other.decisions().iter().all(|own| own.id != *id);
        action.withdrawn =
            self.decisions().iter().filter(|own| is_withdrawn_there(&own.id)).cloned().collect();
        let standing =
            self.decisions().iter().filter(|own| !is_withdrawn_there(&own.id)).cloned().collect_vec();
        for decision in other.decisions().iter().filter(|own| !ours.contains(&own.id)) {
            let is_here = standing
                .iter()
                .any(|own| (&own.student, &own.reason) == (&decision.student, &decision.reason));
            let clashes = sheets::repeats(decision, &standing).is_err()
                || standing.iter().any(|own| own.is_about_the_same(decision));
            match &decision.id {
                None if is_here => {}
                None => notes.push(format!(
                    "row {} of its {OVERRIDES} is not in yours; copy it if you want it",
                    decision.row
                )),
                Some(_) if clashes => notes.push(format!(
                    "its decision \"{}\" was left out, since you have one about the same thing",
                    decision.reason
                )),
                Some(_) => action.decided.push(decision.clone()),
            }
        }
        let taken = format!(
            "{} and {}",
            count(action.marks.len() - conflicts, "mark"),
            count(action.decided.len(), "decision")
        );
        notes.insert(0, format!("Merged {from}: {taken}; {}.", count(conflicts, "conflict")));
        if !(action.marks.is_empty()
            && action.items.is_empty()
            && action.decided.is_empty()
            && action.withdrawn.is_empty())
        {
            self.record(action)?;
            self.reopen()?;
        }
        Ok(notes)
    }

    /// A part's items before anyone changed them.
    fn first_items(&self, part: &str) -> Vec<Item> {
        let mut changes = self.ledger.journal.own_history().flat_map(|action| &action.items);
        changes.find(|own| own.part == part).map(|own| own.before.clone()).unwrap_or_default()
    }
}
