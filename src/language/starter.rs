//! Makes a starter from a solution, by taking out what is marked as Otter and nbgrader mark it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value as Json, json};

use super::Language;
use crate::text::notebook::joined;

/// The cell metadata that a starter keeps. Other keys may hold outputs, or a checksum of the solution.
const KEPT_METADATA: [&str; 4] = ["tags", "nbgrader", "editable", "deletable"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("it is valid")
}

/// A line that opens or closes a region. Prose has no comments, so there any line with the words in capitals does.
static IN_CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)#[#=\s]*(BEGIN|END)\s+(SOLUTION|HIDDEN\s+TESTS?|MARK\s+SCHEME|PROMPT)\b(\s+NO\s+PROMPT)?")
});
static IN_PROSE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(BEGIN|END)\s+(SOLUTION|HIDDEN\s+TESTS?|MARK\s+SCHEME)\b(\s+NO\s+PROMPT)?"));
static AT_LINE_END: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"#+\s*(?:(?i:SOLUTION)(\s+NO\s+PROMPT)?|(SEED))[\s#]*$"));

/// The text without its marked regions, and whether it had any. A solution leaves `blank` in its place.
fn without_regions(text: &str, marker: &Regex, blank: &str) -> Result<(String, bool), String> {
    let (mut kept, mut open, mut has_any) = (Vec::new(), None::<String>, false);
    for line in text.split('\n') {
        let Some(found) = marker.captures(line) else {
            kept.extend(open.is_none().then(|| line.to_owned()));
            continue;
        };
        let (begins, region) = (found[1].eq_ignore_ascii_case("begin"), found[2].to_uppercase());
        has_any = true;
        match &open {
            // A prompt's own lines stay, as what the student starts from.
            _ if region == "PROMPT" => {}
            None if begins => {
                let indent = &line[..line.len() - line.trim_start().len()];
                let leaves_blank = region == "SOLUTION" && found.get(3).is_none() && !blank.is_empty();
                kept.extend(leaves_blank.then(|| format!("{indent}{blank}")));
                open = Some(region);
            }
            Some(own) if !begins && own[..4] == region[..4] => open = None,
            Some(own) => return Err(format!("`BEGIN {own}` has no `END {own}`")),
            None => return Err(format!("`END {region}` has no `BEGIN {region}`")),
        }
    }
    open.map_or(Ok((kept.join("\n"), has_any)), |own| Err(format!("`BEGIN {own}` has no `END {own}`")))
}

/// A script or a cell without its solutions. The error says which mark has no partner.
pub fn of_code(language: &dyn Language, code: &str) -> Result<String, String> {
    let (code, _) = without_regions(code, &IN_CODE, language.blank())?;
    let (lines, statements): (Vec<&str>, _) = (code.split('\n').collect(), language.statement_lines(&code));
    let (mut kept, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        // A mark on a statement's first or last line takes all of it, and one in between only its own line.
        let whole = statements.iter().find(|own| own.start == at).map_or(at..at + 1, Clone::clone);
        let mark = AT_LINE_END.captures(lines[at]).or_else(|| AT_LINE_END.captures(lines[whole.end - 1]));
        match mark {
            None => kept.push(lines[at].to_owned()),
            Some(ref mark) if mark.get(1).or(mark.get(2)).is_some() => {}
            Some(_) => kept.push(language.blanked(&lines[whole.clone()].join("\n"))),
        }
        at = if mark.is_some() { whole.end } else { at + 1 };
    }
    Ok(kept.join("\n"))
}

/// A notebook without its solutions and outputs. The prose cells with one of the `written` tags are emptied.
pub fn of_notebook(language: &dyn Language, master: &str, written: &[&str]) -> Result<String, String> {
    let master: Json = serde_json::from_str(master).map_err(|error| error.to_string())?;
    let mut cells = Vec::new();
    for (cell, number) in master["cells"].as_array().into_iter().flatten().zip(1..) {
        let own = of_cell(language, cell, written).map_err(|cause| format!("in cell {number}, {cause}"))?;
        cells.extend(own);
    }
    let metadata = only(&master["metadata"], &["kernelspec", "language_info"]);
    let minor = master["nbformat_minor"].as_u64().unwrap_or(4);
    Ok(format!(
        "{:#}\n",
        json!({ "cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": minor })
    ))
}

fn only(table: &Json, keys: &[&str]) -> Json {
    let entries = table.as_object().into_iter().flatten().filter(|(key, _)| keys.contains(&key.as_str()));
    entries.map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// `None` for a cell that held only something for markers.
pub(super) fn of_cell(
    language: &dyn Language,
    cell: &Json,
    written: &[&str],
) -> Result<Option<Json>, String> {
    let (source, nbgrader) = (joined(&cell["source"]), &cell["metadata"]["nbgrader"]);
    let mut tags = cell["metadata"]["tags"].as_array().into_iter().flatten().chain([&nbgrader["grade_id"]]);
    let is_written = tags.any(|tag| written.iter().any(|own| tag == own));
    let mut kept = only(cell, &["cell_type", "id"]);
    let text = if cell["cell_type"] == "code" {
        (kept["outputs"], kept["execution_count"]) = (json!([]), Json::Null);
        let text = of_code(language, &source)?;
        // With no mark in it, the whole of an answer's cell is the solution.
        if text == source && (is_written || nbgrader["solution"] == true) {
            language.blank().to_owned()
        } else {
            text
        }
    } else {
        let is_answer = (is_written && nbgrader["task"] != true) || nbgrader["solution"] == true;
        match without_regions(&source, &IN_PROSE, "")? {
            (_, false) if is_answer => String::new(),
            (text, true) if text.trim().is_empty() && !is_answer => return Ok(None),
            (text, _) => text,
        }
    };
    kept["metadata"] = only(&cell["metadata"], &KEPT_METADATA);
    kept["metadata"].get_mut("nbgrader").and_then(Json::as_object_mut).map(|own| own.remove("checksum"));
    let attached = cell["attachments"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
    let is_shown = |name: &&str| {
        [*name, &name.replace(' ', "%20")].iter().any(|own| text.contains(&format!("attachment:{own}")))
    };
    let shown: Vec<&str> = attached.filter(is_shown).collect();
    if !shown.is_empty() {
        kept["attachments"] = only(&cell["attachments"], &shown);
    }
    kept["source"] = text.split_inclusive('\n').collect();
    Ok(Some(kept))
}
