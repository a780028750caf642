//! A Jupyter notebook.

use serde::Deserialize;
use serde_json::{Value as Json, json};

/// The tag with which Jupyter's own tools leave a cell out of a run.
const SKIP_TAG: &str = "skip-execution";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Notebook {
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "StoredCell")]
pub struct Cell {
    /// Whether it is code, and not tagged to be skipped.
    pub runs: bool,
    pub source: String,
}

#[derive(Deserialize)]
struct StoredCell {
    cell_type: String,
    source: Option<Source>,
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
struct Metadata {
    #[serde(default)]
    tags: Json,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Source {
    Whole(String),
    Lines(Vec<String>),
}

impl From<StoredCell> for Cell {
    fn from(cell: StoredCell) -> Self {
        let tags = cell.metadata.as_ref().and_then(|metadata| metadata.tags.as_array());
        let is_skipped = tags.is_some_and(|tags| tags.iter().any(|tag| tag == SKIP_TAG));
        let source = match cell.source {
            Some(Source::Whole(text)) => text,
            Some(Source::Lines(lines)) => lines.concat(),
            None => String::new(),
        };
        Self { runs: cell.cell_type == "code" && !is_skipped, source: source.replace("\r\n", "\n") }
    }
}

/// The notebook's text with nothing that its cells printed or drew.
pub fn without_outputs(text: &str) -> Option<String> {
    let mut notebook: Json = serde_json::from_str(text).ok()?;
    let outputs =
        notebook.get_mut("cells")?.as_array_mut()?.iter_mut().filter_map(|cell| cell.get_mut("outputs"));
    outputs.for_each(|outputs| *outputs = json!([]));
    Some(notebook.to_string())
}

/// The notebook's text with a Markdown cell first. Text that is no notebook gives one of that cell alone.
pub fn with_cell_on_top(text: &str, markdown: &str) -> String {
    let own = serde_json::from_str(text).ok().filter(|own: &Json| own["cells"].is_array());
    let mut notebook =
        own.unwrap_or(json!({ "cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 4 }));
    let mut cell = json!({ "cell_type": "markdown", "metadata": {}, "source": markdown });
    if notebook["nbformat_minor"].as_u64() >= Some(5) {
        let ids = notebook["cells"].as_array().map_or(0, Vec::len);
        cell["id"] = format!("labcheck-feedback-{ids}").into();
    }
    notebook["cells"].as_array_mut().into_iter().for_each(|cells| cells.insert(0, cell.take()));
    notebook.to_string()
}

impl Notebook {
    /// An empty file is a notebook with no cells.
    pub fn read(json: &str) -> serde_json::Result<Self> {
        if json.trim().is_empty() { Ok(Self::default()) } else { serde_json::from_str(json) }
    }

    /// Every cell, with its number from 1.
    pub fn numbered(&self) -> impl Iterator<Item = (usize, &Cell)> {
        (1..).zip(&self.cells)
    }

    /// The cells that run, as one text.
    pub fn code(&self) -> String {
        self.cells.iter().filter(|cell| cell.runs).flat_map(|cell| [&cell.source, "\n\n"]).collect()
    }
}
