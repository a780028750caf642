//! The files that a source notebook needs beside it.

use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use walkdir::WalkDir;

use super::ported::Ported;
use crate::spec::course::{NewFiles, is_plain_path};
use crate::submission::files::is_clutter;
use crate::text::extension;
use crate::text::notebook::{is_notebook, joined};

/// A notebook may lie in a folder that holds all of someone's files.
const MAX_LOOKED_AT: usize = 5000;

/// The files at or below a path, by their paths from `folder`.
fn below(folder: &Path, path: &str) -> Vec<String> {
    let is_kept = |name: &str| !name.starts_with('.') && !is_clutter(name);
    let entries = WalkDir::new(folder.join(path)).follow_links(true).sort_by_file_name().into_iter();
    let entries =
        entries.filter_entry(|entry| entry.depth() == 0 || is_kept(&entry.file_name().to_string_lossy()));
    let files = entries.take(MAX_LOOKED_AT).flatten().filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| {
        Some(path.strip_prefix(folder).ok()?.iter().map(|step| step.to_string_lossy()).join("/"))
    };
    files.filter_map(|entry| name(entry.path())).collect()
}

/// Reads the files that the notebook lists or mentions, and says which of its neighbours stay behind.
pub fn gather(folder: &Path, ported: &mut Ported) -> Result<NewFiles> {
    let Ported { grader, support, grading_files, notes, cells, questions, .. } = ported;
    for listed in [&mut *support, &mut *grading_files] {
        let mut expand = |path: &String| {
            let path = path.trim_start_matches("./").trim_end_matches('/');
            let files = if is_plain_path(path) { below(folder, path) } else { Vec::new() };
            notes.extend(files.is_empty().then(|| {
                format!("{path} is not in the notebook's folder; put it beside the spec, and in `support`")
            }));
            files
        };
        *listed = listed.iter().flat_map(&mut expand).unique().collect();
    }
    let tests = questions.iter().flat_map(|own| &own.tests).map(|test| test.code.clone());
    let text = cells.iter().map(|cell| joined(&cell["source"])).chain(tests).join("\n");
    let is_mentioned = |path: &str| {
        let first = path.split('/').next().unwrap_or(path).trim_end_matches(".py");
        let mut forms = ["import ", "from "].map(|word| format!("{word}{first}")).into_iter();
        text.contains(path)
            || (first != path
                && (forms.any(|form| text.contains(&form))
                    || text.contains(&format!("{first}/"))
                    || text.contains(&format!("'{first}'"))
                    || text.contains(&format!("\"{first}\""))))
    };
    // nbgrader hands out the whole folder. Otter's authors list their files, and may keep answers beside them.
    let others = below(folder, "")
        .into_iter()
        .filter(|path| !is_notebook(path) && !support.contains(path) && !grading_files.contains(path));
    let (wanted, left): (Vec<_>, Vec<_>) =
        others.partition(|path| *grader == "nbgrader" || is_mentioned(path));
    support.extend(wanted);
    grading_files.retain(|path| !support.contains(path));
    if !left.is_empty() {
        let more = if left.len() > 5 { format!(" and {} more", left.len() - 5) } else { String::new() };
        notes.push(format!(
            "not copied, since the notebook does not name them: {}{more}",
            left.iter().take(5).join(", ")
        ));
    }
    for list in [&mut *support, &mut *grading_files] {
        let specs = list.extract_if(.., |path| extension(path) == "toml" && !path.contains('/'));
        notes.extend(
            specs.map(|path| {
                format!("{path} would be taken for a spec; put it in a folder, and in `support`")
            }),
        );
    }
    let read = |path: &String| {
        Ok((path.clone(), std::fs::read(folder.join(path)).with_context(|| format!("cannot read {path}"))?))
    };
    support.iter().chain(&*grading_files).map(read).collect()
}
