//! Finds the student that a spreadsheet's cell names.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, bail};

use super::intake::{is_anonymous, is_number};
use super::some_of;
use crate::instance::normal_id;
use crate::text::clip;

/// The ids of a class.
pub struct Ids<'a>(HashMap<String, BTreeSet<&'a str>>);

impl<'a> Ids<'a> {
    pub fn new(ids: impl IntoIterator<Item = &'a str>) -> Self {
        let mut alike: HashMap<_, BTreeSet<_>> = HashMap::new();
        for id in ids {
            alike.entry(without_zeros(id)).or_default().insert(id);
        }
        Self(alike)
    }

    /// The ids that a spreadsheet could have turned into this cell.
    pub fn candidates(&self, cell: &str) -> Vec<&'a str> {
        self.0.get(&without_zeros(cell)).into_iter().flatten().copied().collect()
    }

    /// The one id that this cell stands for.
    pub fn find(&self, cell: &str) -> Result<&'a str> {
        let candidates = self.candidates(cell);
        // Zeros that are still there show that the spreadsheet left the cell alone.
        let exact = candidates.iter().find(|id| **id == cell && (cell.starts_with('0') || !is_number(cell)));
        match (&candidates[..], exact) {
            ([id], _) | (_, Some(id)) => Ok(id),
            ([], _) if cell.is_empty() => bail!("it names no student"),
            ([], _) => bail!("no submission has the id `{}`; use the id in gradebook.csv", clip(cell, 60)),
            _ => bail!(
                "the id `{cell}` could be any of {}, since spreadsheets drop leading zeros",
                some_of(&candidates)
            ),
        }
    }
}

/// What two ids share when they are one student's.
pub fn key(id: &str) -> String {
    if is_anonymous(id) { id.to_owned() } else { normal_id(id) }
}

/// An id that pandas has written as `5501.0`, as it was.
pub fn whole(id: &str) -> &str {
    id.strip_suffix(".0").filter(|digits| is_number(digits)).unwrap_or(id)
}

/// An id as it compares once a spreadsheet has dropped its leading zeros.
pub fn without_zeros(id: &str) -> String {
    let id = whole(id.trim());
    if is_number(id) { id.trim_start_matches('0').to_owned() } else { normal_id(id) }
}
