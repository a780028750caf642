//! What was done in the marking page, a line for each action. It is only ever added to, and needs no lock on the
//! results folder, so marking goes on during a run of `grade`. Each run brings the new lines into the ledger.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::decisions::Decision;
use super::marks::{Entry, Item, Mark, Marks};
use super::store::Store;
use crate::class::csv_file::read_file;

pub const FILE: &str = ".labcheck/journal.log";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Action {
    /// For the button that undoes it.
    pub about: String,
    /// The number of the action that this one takes back, counted from 1.
    pub undoes: Option<usize>,
    /// Whether it brought in another copy's work, or took that back.
    pub is_merge: bool,
    pub marks: Vec<Change>,
    pub items: Vec<ItemsChange>,
    pub decided: Vec<Decision>,
    pub withdrawn: Vec<Decision>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Change {
    pub key: String,
    /// The student, the exercise, the part and the answer, in case the answer is gone by the next run.
    pub about: [String; 4],
    /// Each mark that the marker knew of, the one on their screen last. Any other is a conflict.
    pub seen: Vec<Mark>,
    pub mark: Mark,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ItemsChange {
    /// `EXERCISE.part`.
    pub part: String,
    pub before: Vec<Item>,
    pub after: Vec<Item>,
}

pub struct Journal {
    path: PathBuf,
    /// The bytes up to the end of its last whole line.
    length: u64,
    pub actions: Vec<Action>,
    /// By `EXERCISE.part`.
    pub items: BTreeMap<String, Vec<Item>>,
}

impl Journal {
    /// Reads it, and brings the marks and decisions up to date with it.
    pub fn open(store: &Store, marks: &mut Marks, decisions: &mut Vec<Decision>) -> Result<Self> {
        let path = store.path(FILE);
        let bytes = read_file(&path)?.unwrap_or_default();
        let mut journal = Self { path, length: 0, actions: Vec::new(), items: BTreeMap::new() };
        // The ledger's copy of a decision has followed any change of points.
        let (recorded, others): (Vec<_>, Vec<_>) = decisions.drain(..).partition(|own| own.id.is_some());
        *decisions = others;
        // Half a line is from a process that was killed before it showed the action as done.
        for line in bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n")) {
            let damaged = || {
                format!(
                    "line {} of {} is damaged; remove that line",
                    journal.actions.len() + 1,
                    journal.path.display()
                )
            };
            let action = serde_json::from_slice(line).with_context(damaged)?;
            journal.length += line.len() as u64;
            journal.apply(action, marks, decisions);
        }
        for decision in decisions.iter_mut().filter(|own| own.id.is_some()) {
            recorded
                .iter()
                .filter(|own| own.id == decision.id)
                .for_each(|own| decision.ruling = own.ruling.clone());
        }
        Ok(journal)
    }

    /// Changes nothing unless the action is safely on the disk.
    pub fn add(&mut self, action: Action, marks: &mut Marks, decisions: &mut Vec<Decision>) -> Result<()> {
        let line = serde_json::to_string(&action)? + "\n";
        let append = || -> Result<()> {
            let mut file =
                File::options().read(true).write(true).create(true).truncate(false).open(&self.path)?;
            file.lock()?;
            file.seek(SeekFrom::Start(self.length))?;
            ensure!(
                !std::io::read_to_string(&file).is_ok_and(|more| more.contains('\n')),
                "another `labcheck mark` has just written to it; try again"
            );
            file.set_len(self.length)?;
            file.seek(SeekFrom::Start(self.length))?;
            let written = file.write_all(line.as_bytes()).and_then(|()| file.sync_data());
            Ok(written.inspect_err(|_| drop(file.set_len(self.length)))?)
        };
        append()
            .with_context(|| format!("nothing was saved, since {} cannot be written", self.path.display()))?;
        self.length += line.len() as u64;
        self.apply(action, marks, decisions);
        Ok(())
    }

    fn apply(&mut self, action: Action, marks: &mut Marks, decisions: &mut Vec<Decision>) {
        let number = self.actions.len() + 1;
        for Change { key, about, seen, mark } in &action.marks {
            let [student, exercise, part, answer] = about.clone();
            let entry = marks.entries.entry(key.clone()).or_insert_with(|| Entry {
                student,
                exercise,
                part,
                ..Entry::default()
            });
            if entry.last_action < number {
                (entry.last_action, entry.answer) = (number, answer);
                entry.take(seen, mark);
            }
        }
        self.items.extend(action.items.iter().map(|change| (change.part.clone(), change.after.clone())));
        decisions.retain(|own| !action.withdrawn.iter().any(|gone| gone.id == own.id));
        decisions.extend(action.decided.iter().cloned());
        self.actions.push(action);
    }

    /// The actions, less each merge that was undone. Undoing one says nothing about the other marker's work.
    pub fn own_history(&self) -> impl Iterator<Item = &Action> {
        let undone: Vec<usize> =
            self.actions.iter().filter(|own| own.is_merge).filter_map(|own| own.undoes).collect();
        let counts = move |(at, own): &(usize, &Action)| {
            !(own.is_merge && (own.undoes.is_some() || undone.contains(&(at + 1))))
        };
        self.actions.iter().enumerate().filter(counts).map(|(_, own)| own)
    }

    /// The number of the latest action that still stands.
    pub fn last_standing(&self) -> Option<usize> {
        let mut number = self.actions.len();
        while let Some(undone) = self.actions.get(number.checked_sub(1)?)?.undoes {
            number = undone - 1;
        }
        Some(number)
    }
}
