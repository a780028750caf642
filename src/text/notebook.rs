//! A notebook: Jupyter's, or a document in R Markdown or Quarto taken as cells.

use std::sync::{Arc, LazyLock};

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use regex::Regex;
use serde::{Deserialize, Deserializer};
use serde_json::{Value as Json, json};

use super::r_markdown::{Block, Document};

/// The tag with which Jupyter's own tools leave a cell out of a run, and Otter's.
const SKIP_TAGS: [&str; 2] = ["skip-execution", "otter_ignore"];
/// The types of picture that are kept, the best first.
const PICTURE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/svg+xml"];

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Notebook {
    pub cells: Vec<Cell>,
    /// Whom `labcheck init` made it for.
    #[serde(default, rename = "metadata", deserialize_with = "owner")]
    pub student: Option<String>,
}

fn owner<'de, D: Deserializer<'de>>(metadata: D) -> Result<Option<String>, D::Error> {
    Ok(Json::deserialize(metadata)?["labcheck"]["student"].as_str().map(str::to_owned))
}

/// The notebook's text with its student's id, since it may be handed in with no other file.
pub fn with_owner(text: &str, student: &str) -> Option<String> {
    let mut notebook: Json = serde_json::from_str(text).ok()?;
    notebook
        .get_mut("metadata")?
        .as_object_mut()?
        .insert("labcheck".to_owned(), json!({ "student": student }));
    Some(format!("{notebook:#}\n"))
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "StoredCell")]
pub struct Cell {
    pub is_code: bool,
    /// Whether it is code, and not tagged to be skipped.
    pub runs: bool,
    pub source: String,
    pub id: Option<String>,
    /// Its tags, and the names that nbgrader and Otter know it by.
    pub tags: Vec<String>,
    /// nbgrader's: the cell holds tests, which a part runs in its place.
    pub is_test: bool,
    /// nbgrader's: the starter's text counts, whatever a student makes of it.
    pub is_locked: bool,
    /// The pictures among its saved outputs and attachments.
    pub pictures: Vec<Picture>,
    /// In a document: the line at which it starts, counted from 1. People know a place there by its line.
    pub first_line: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub media_type: &'static str,
    pub base64: Arc<str>,
}

#[derive(Deserialize)]
struct StoredCell {
    cell_type: String,
    source: Option<Source>,
    #[serde(default)]
    id: Json,
    #[serde(default)]
    metadata: Json,
    #[serde(default)]
    outputs: Json,
    #[serde(default)]
    attachments: Json,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Source {
    Whole(String),
    Lines(Vec<String>),
}

/// A text as a notebook stores it: whole, or as a list of lines.
pub fn joined(text: &Json) -> String {
    let lines = text.as_array().map_or(std::slice::from_ref(text), Vec::as_slice);
    lines.iter().filter_map(Json::as_str).collect::<String>().replace("\r\n", "\n")
}

fn picture(bundle: &Json) -> Option<Picture> {
    let (media_type, data) =
        PICTURE_TYPES.iter().find_map(|kind| Some((*kind, joined(bundle.get(kind)?))))?;
    match media_type {
        "image/svg+xml" if data.contains('<') => {
            Some(Picture { media_type, base64: BASE64.encode(data).into() })
        }
        _ => Picture::new(media_type, &data),
    }
}

impl Picture {
    /// `None` unless the data is Base64.
    pub fn new(media_type: &'static str, base64: &str) -> Option<Self> {
        let base64: String = base64.split_ascii_whitespace().collect();
        BASE64
            .decode(&base64)
            .is_ok_and(|bytes| !bytes.is_empty())
            .then(|| Self { media_type, base64: base64.into() })
    }
}

impl From<StoredCell> for Cell {
    fn from(StoredCell { cell_type, source, id, metadata, outputs, attachments }: StoredCell) -> Self {
        static OTTER_CHECK: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(?m)^grader\.check\(\s*['"]([^'"]+)"#).expect("it is valid"));
        let source = match source {
            Some(Source::Whole(text)) => text,
            Some(Source::Lines(lines)) => lines.concat(),
            None => String::new(),
        };
        let (is_code, nbgrader) = (cell_type == "code", &metadata["nbgrader"]);
        let lists = [&metadata["tags"], &metadata["otter"]["tests"]].into_iter().filter_map(Json::as_array);
        let mut tags: Vec<String> = lists
            .flatten()
            .chain([&nbgrader["grade_id"]])
            .filter_map(Json::as_str)
            .map(str::to_owned)
            .collect();
        if is_code && source.contains("grader.check") {
            tags.extend(OTTER_CHECK.captures_iter(&source).map(|check| check[1].to_owned()));
        }
        let shown = outputs.as_array().into_iter().flatten().map(|output| &output["data"]);
        let attached = attachments.as_object().into_iter().flatten();
        let attached = attached.filter(|_| source.contains("attachment:")).map(|(_, bundle)| bundle);
        let is_given = nbgrader["solution"] != true;
        Self {
            is_code,
            runs: is_code && !tags.iter().any(|tag| SKIP_TAGS.contains(&tag.as_str())),
            // Colab keeps a cell's id among its metadata.
            id: id.as_str().or(metadata["id"].as_str()).map(str::to_owned),
            is_test: is_code && is_given && nbgrader["grade"] == true,
            is_locked: is_given && nbgrader["locked"] == true,
            pictures: shown.chain(attached).filter_map(picture).collect(),
            source: source.replace("\r\n", "\n"),
            tags,
            first_line: None,
        }
    }
}

impl Cell {
    /// What a message calls it, given its place among the cells from 0: "cell 3", or "the chunk at line 12".
    pub fn name(&self, at: usize) -> String {
        match self.first_line {
            Some(line) => format!("the {} at line {line}", if self.is_code { "chunk" } else { "text" }),
            None => format!("cell {}", at + 1),
        }
    }

    /// Why a cell that does not run may not, to follow "which".
    pub fn why_idle(&self) -> &'static str {
        match self.first_line {
            Some(_) => "is not an R chunk or is set not to run",
            None => "is not a code cell or is tagged to be skipped",
        }
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own == tag)
    }
}

pub fn is_notebook(name: &str) -> bool {
    super::extension(name) == "ipynb" || is_document(name)
}

pub fn is_document(name: &str) -> bool {
    ["rmd", "qmd"].contains(&super::extension(name).as_str())
}

/// A chunk or a div is one cell, and other prose has a cell for each paragraph.
fn cells_of(document: &Document<'_>, block: &Block) -> Vec<Cell> {
    let cell = |(source, line)| Cell {
        is_code: block.is_code,
        runs: block.runs,
        tags: block.label.iter().cloned().collect(),
        source,
        first_line: Some(line),
        ..Cell::default()
    };
    if block.is_code {
        return vec![cell(document.code(block))];
    } else if block.label.is_some() {
        return vec![cell((document.text(block), block.lines.start + 1))];
    }
    let lines: Vec<usize> = block.lines.clone().collect();
    let is_blank = |at: &usize| document.lines[*at].trim().is_empty();
    let paragraphs = lines.split(is_blank).filter_map(|own| Some(*own.first()?..own.last()? + 1));
    paragraphs.map(|own| cell((document.lines[own.clone()].join("\n"), own.start + 1))).collect()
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

    /// Reads it as the type of file that `name` is.
    pub fn read_as(name: &str, text: &str) -> serde_json::Result<Self> {
        if !is_document(name) {
            return Self::read(text);
        }
        let document = Document::read(text);
        let parameters = document.parameters().map(|source| Cell {
            is_code: true,
            runs: true,
            source,
            first_line: Some(1),
            ..Cell::default()
        });
        let own = document.blocks.iter().flat_map(|block| cells_of(&document, block));
        Ok(Self { cells: parameters.into_iter().chain(own).collect(), student: None })
    }

    /// Whether its kernel is R's.
    pub fn is_in_r(json: &str) -> bool {
        let metadata = &serde_json::from_str::<Json>(json).unwrap_or_default()["metadata"];
        [&metadata["kernelspec"]["language"], &metadata["language_info"]["name"]]
            .iter()
            .any(|name| name.as_str().is_some_and(|name| name.eq_ignore_ascii_case("r")))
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
