//! The top-level statements that a student's program ran, and which names they may have changed.

use itertools::Itertools;

use crate::kinds::lab::judge::Source;
use crate::language::Language;
use crate::run::Session;
use crate::run::call::Frame;

/// A top-level statement that ran to its end.
pub struct Statement<'a> {
    pub key: &'a str,
    pub place: &'a Frame,
    pub code: String,
}

impl Statement<'_> {
    /// A table or a list may also be changed by a call, or under another name.
    pub fn may_change(&self, name: &str, is_mutable: bool, language: &dyn Language) -> bool {
        if !self.code.contains(name) {
            return false;
        }
        let names = language.names(&self.code);
        let is_call = names.assigned.is_empty() && self.code.contains('(');
        let is_alias =
            names.all.len() == 2 && names.assigned.len() == 1 && self.code.trim_end().ends_with(name);
        names.assigned.contains(&name) || (is_mutable && names.all.contains(&name) && (is_call || is_alias))
    }

    pub fn is_blank(&self, language: &dyn Language) -> bool {
        self.code.lines().next().is_some_and(|line| line.trim_end().ends_with(language.blank()))
    }

    /// Whether it has run by the end of this cell, counted from 0. `None` is the program's end.
    pub fn is_before(&self, cell: Option<usize>) -> bool {
        self.place.cell.zip(cell).is_none_or(|(own, cell)| own <= cell + 1)
    }
}

pub fn statements<'a>(session: &'a Session<'_>, source: &Source<'_>) -> Vec<Statement<'a>> {
    let begun = session.statements();
    let mut all = Vec::new();
    for (_, cell) in &begun.iter().chunk_by(|(_, place)| place.cell) {
        let cell = cell.collect_vec();
        let Some((_, text)) = (source.locate)(cell[0].1) else { continue };
        let lines = text.lines().collect_vec();
        let ends = cell.iter().skip(1).map(|(_, next)| next.line).chain([usize::MAX]);
        // A cell is announced before its statements are, and so has no lines of its own here.
        for ((key, place), end) in cell.iter().zip(ends) {
            let own = lines.iter().take(end.saturating_sub(1)).skip(place.line.saturating_sub(1));
            all.extend(key.map(|key| Statement { key, place, code: own.format("\n").to_string() }));
        }
    }
    all
}
