//! Ids as people and spreadsheets write them.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, bail};
use unicode_normalization::UnicodeNormalization;

use super::some_of;
use super::student::Student;
use crate::spec::instance::normal_id;
use crate::text::clip;
use crate::text::spreadsheet::plain;

/// Finds the student that a spreadsheet's cell names.
pub struct Ids<'a> {
    class: &'a [Student],
    /// Positions in `class`, indexed first by gradebook id and second by every id.
    places: OnceCell<[HashMap<String, BTreeSet<usize>>; 2]>,
}

impl<'a> Ids<'a> {
    pub fn new(class: &'a [Student]) -> Self {
        Self { class, places: OnceCell::new() }
    }

    fn index(&self) -> [HashMap<String, BTreeSet<usize>>; 2] {
        let [mut main, mut other] = [(); 2].map(|()| HashMap::<_, BTreeSet<_>>::new());
        for (at, student) in self.class.iter().enumerate() {
            main.entry(without_zeros(&student.id)).or_default().insert(at);
            student.ids().for_each(|id| _ = other.entry(without_zeros(id)).or_default().insert(at));
        }
        [main, other]
    }

    /// The students whose id a spreadsheet could have turned into this cell.
    pub fn candidates(&self, cell: &str) -> Vec<&'a Student> {
        let found = self
            .places
            .get_or_init(|| self.index())
            .iter()
            .find_map(|places| places.get(&without_zeros(cell)));
        found.into_iter().flatten().map(|at| &self.class[*at]).collect()
    }

    pub fn find(&self, cell: &str) -> Result<&'a Student> {
        let candidates = self.candidates(cell);
        // Zeros that are still there show that the spreadsheet left the cell alone.
        let exact =
            candidates.iter().find(|own| own.id == cell && (cell.starts_with('0') || !is_number(cell)));
        match (&candidates[..], exact) {
            ([student], _) | (_, Some(student)) => Ok(student),
            ([], _) if cell.is_empty() => bail!("it names no student"),
            ([], _) => bail!(
                "nobody has the id `{}`; use the id in gradebook.csv, which lists absent students if you give --roster",
                clip(cell, 60)
            ),
            _ => {
                let ids = some_of(&candidates.iter().map(|student| &student.id).collect::<Vec<_>>());
                let why = if is_number(cell) { ", since spreadsheets drop leading zeros" } else { "" };
                bail!("the id `{cell}` could be any of {ids}{why}")
            }
        }
    }
}

/// The form in which ids are compared. Anonymous Canvas ids keep their letter case.
pub fn key(id: &str) -> String {
    if is_anonymous(id) { id.to_owned() } else { normal_id(id) }
}

/// Undoes pandas writing the id `5501` as `5501.0`.
pub fn whole(id: &str) -> &str {
    id.strip_suffix(".0").filter(|digits| is_number(digits)).unwrap_or(id)
}

/// An id as it compares once a spreadsheet has dropped its leading zeros.
pub fn without_zeros(id: &str) -> String {
    let id = whole(id.trim());
    if is_number(id) { id.trim_start_matches('0').to_owned() } else { normal_id(id) }
}

/// What may be the login in a repository's name, `<assignment>-<login>`, of which the class shares `shared_bytes`.
pub fn logins(name: &str, shared_bytes: usize) -> impl Iterator<Item = &str> {
    name.match_indices(['-', '_']).filter(move |(at, _)| *at < shared_bytes).map(|(at, _)| &name[at + 1..])
}

/// A name without case, accents, spaces or punctuation.
pub fn name_key(name: &str) -> String {
    plain(&name.nfkd().collect::<String>())
}

/// Whether this is an id from Canvas's anonymous marking, in which letter case tells students apart.
pub fn is_anonymous(id: &str) -> bool {
    id.starts_with("anon_")
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
