//! One `[[part]]` on its way into the students' copy.

use toml::{Table, Value};

use super::context::Context;
use crate::spec::{Exercise, Part};

pub struct PartCopy<'a> {
    pub context: &'a Context,
    pub exercise: &'a Exercise,
    pub part: &'a Part,
    pub table: &'a mut Table,
    /// The ids for whose own data the copy stores results.
    pub students: &'a [String],
    /// False for a copy that is only tried and thrown away, which needs no results.
    pub is_kept: bool,
    /// What the kind stores in place of the solution: a result for each case.
    pub results: Option<crate::value::Value>,
}

impl PartCopy<'_> {
    /// If the part is hidden, removes all but its question and these keys. Returns whether it is hidden.
    pub fn hide_all_but(&mut self, keys: &[&str]) -> bool {
        if self.part.rule.hidden {
            self.table.retain(|key, _| ["id", "kind", "ask", "hint"].contains(&key) || keys.contains(&key));
            self.table.insert("withheld".to_owned(), Value::Boolean(true));
        }
        self.part.rule.hidden
    }
}
