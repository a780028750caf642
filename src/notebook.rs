//! A Jupyter notebook, without its outputs.

use serde::Deserialize;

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
    tags: serde_json::Value,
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
