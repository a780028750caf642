//! Edits a rubric's text, keeping its author's layout and comments.

use std::ops::Range;

use anyhow::{Context, Result};
use toml::de::DeTable;
use toml::{Table, Value};

use crate::report::points::Points;

pub fn start(pack: &str) -> Result<String> {
    reseeded(&include_str!("rubric.toml").replace("@NAME@", pack))
}

pub fn reseeded(rubric: &str) -> Result<String> {
    let seed = crate::reference::random::secret(1)?;
    let mut text = rubric.to_owned();
    match span(rubric, "seed") {
        Some(old) => text.replace_range(old, &format!("\"{seed}\"")),
        None => text.insert_str(0, &format!("seed = \"{seed}\"\n")),
    }
    Ok(text)
}

/// Appends the `rules` for one more exercise, and adds their points to the `total`.
pub fn extended(rubric: &str, id: &str, rules: &str) -> Result<String> {
    let mut text = format!("{}\n\n[exercise.\"{id}\"]\n{rules}", rubric.trim_end());
    let table: Table = text
        .parse()
        .ok()
        .context("the rubric cannot be added to; write its exercises as [exercise.ID] tables")?;
    let number =
        |value: &Value| value.as_float().or(value.as_integer().map(|whole| whole as f64)).map(Points::from);
    if let Some((total, old)) = table.get("total").and_then(number).zip(span(&text, "total")) {
        let rules: Table = rules.parse()?;
        let added = rules.values().filter_map(|rule| number(rule.get("points")?));
        text.replace_range(old, &added.chain([total]).sum::<Points>().to_string());
    }
    Ok(text)
}

/// Where a top-level key's value is written.
fn span(text: &str, key: &str) -> Option<Range<usize>> {
    Some(DeTable::parse(text).ok()?.get_ref().get(key)?.span())
}
