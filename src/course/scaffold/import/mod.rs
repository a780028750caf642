//! Makes an exercise from another grader's source notebook. Each grader's file reads it into a [`Ported`].

mod data;
mod mentions;
mod nbgrader;
mod otter;
mod ported;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value as Json;

use self::ported::Ported;
use super::Draft;
use crate::text::decode;
use crate::text::notebook::Notebook;

pub struct Source {
    path: PathBuf,
    notebook: Json,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        let text = decode(&std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?);
        let notebook = Notebook::read(&text).and_then(|_| serde_json::from_str(&text));
        let notebook: Json = notebook.with_context(|| format!("{} is not a notebook", path.display()))?;
        let language = notebook["metadata"]["kernelspec"]["language"].as_str().unwrap_or("python");
        ensure!(
            language.to_lowercase().starts_with("python"),
            "{} is in {language}, and only Python's tests can be brought over; start with `--kind notebook`",
            path.display()
        );
        Ok(Self { path: path.to_owned(), notebook })
    }

    /// The file's stem, as an id.
    pub fn name(&self) -> String {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        stem.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
    }

    /// The exercise, and what to tell the author about it.
    pub fn draft(&self, id: &str, stem: &str) -> Result<(Draft, String)> {
        let cells = self.notebook["cells"].as_array().map_or(&[][..], Vec::as_slice);
        let folder = self.path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let ported = match cells.iter().any(|cell| cell["metadata"]["nbgrader"]["grade_id"].is_string()) {
            true if !otter::is_source(cells) => nbgrader::read(cells),
            _ => otter::read(cells, folder, id),
        };
        let mut ported: Ported =
            ported.with_context(|| format!("cannot bring {} over", self.path.display()))?;
        if ported.questions.is_empty() {
            bail!(
                "{} has no graded Otter questions or nbgrader cells; give the source notebook, and not the \
                 students' one, or start with `--kind notebook`",
                self.path.display()
            );
        }
        let files = data::gather(folder, &mut ported)?;
        let file = self.path.file_name().unwrap_or_default().to_string_lossy();
        let mut draft = ported.draft(id, &file, (&format!("{stem}_master.ipynb"), &self.notebook))?;
        draft.files.extend(files);
        Ok((draft, ported.summary()))
    }
}
