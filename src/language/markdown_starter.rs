//! Makes a starter from a master in R Markdown or Quarto, by the rules for a notebook's cells.

use itertools::Itertools;
use serde_json::json;

use super::Language;
use super::starter::of_cell;
use crate::text::notebook::joined;
use crate::text::r_markdown::Document;

/// The document without its solutions. The chunks and divs with one of the `written` labels are emptied.
pub fn of_document(language: &dyn Language, master: &str, written: &[&str]) -> Result<String, String> {
    let document = Document::read(master);
    let (mut kept, mut at) = (Vec::<String>::new(), 0);
    for block in document.blocks.iter().filter(|block| !block.lines.is_empty()) {
        let text = document.text(block);
        // A chunk's options are no part of its solution.
        let options =
            text.split('\n').take_while(|line| block.is_code && line.starts_with("#|")).collect_vec();
        let source = text.split('\n').skip(options.len()).join("\n");
        let kind = if block.is_code { "code" } else { "markdown" };
        let cell = json!({ "cell_type": kind, "source": source, "metadata": { "tags": [block.label] } });
        let cell = of_cell(language, &cell, written)
            .map_err(|cause| format!("from line {} on, {cause}", block.lines.start + 1))?;
        let source = cell.map(|cell| joined(&cell["source"])).unwrap_or_default();
        kept.extend(document.lines[at..block.lines.start].iter().map(|line| (*line).to_owned()));
        kept.extend(
            options.into_iter().chain(source.split('\n')).map(|line| format!("{}{line}", block.indent)),
        );
        at = block.lines.end;
    }
    Ok(kept.iter().map(String::as_str).chain(document.lines[at..].iter().copied()).join("\n"))
}
