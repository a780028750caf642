//! The files that a source notebook needs beside it.

use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use walkdir::WalkDir;

use super::mentions::{Mention, Mentions};
use super::ported::Ported;
use crate::spec::course::{NewFiles, is_plain_path};
use crate::submission::files::is_clutter;
use crate::text::extension;
use crate::text::notebook::is_notebook;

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

fn listed(paths: &[String]) -> String {
    let more = if paths.len() > 5 { format!(" and {} more", paths.len() - 5) } else { String::new() };
    paths.iter().take(5).join(", ") + &more
}

/// Reads the files that the notebook lists or mentions, and says who gets those that it does not list.
pub fn gather(folder: &Path, ported: &mut Ported) -> Result<NewFiles> {
    let mentions = Mentions::new(ported);
    let Ported { grader, support, grading_files, solution_files, notes, .. } = ported;
    let keys = ["support", "grading_files", "solution_files"];
    for (listed, key) in [&mut *support, &mut *grading_files, &mut *solution_files].into_iter().zip(keys) {
        let mut expand = |path: &String| {
            let path = path.trim_start_matches("./").trim_end_matches('/');
            let files = if is_plain_path(path) { below(folder, path) } else { Vec::new() };
            notes.extend(files.is_empty().then(|| {
                format!("{path} is not in the notebook's folder; put it beside the spec, and in `{key}`")
            }));
            files
        };
        *listed = listed.iter().flat_map(&mut expand).unique().collect();
    }
    support.retain(|path| !solution_files.contains(path));
    grading_files.retain(|path| !solution_files.contains(path) && !support.contains(path));

    let is_listed =
        |path: &String| [&*support, grading_files, solution_files].iter().any(|own| own.contains(path));
    let others = below(folder, "").into_iter().filter(|path| !is_notebook(path) && !is_listed(path));
    let mut others = others.into_group_map_by(|path| mentions.of(path));
    let [open, secret, unnamed] =
        [Mention::Open, Mention::Secret, Mention::None].map(|own| others.remove(&own).unwrap_or_default());
    let mut note = |paths: &[String], what: &str| {
        notes.extend((!paths.is_empty()).then(|| format!("{what}: {}", listed(paths))));
    };
    note(solution_files, "students hand in their own, and yours are `solution_files`, which they do not get");
    // nbgrader hands out the whole folder. Otter's authors list their files, and may keep answers beside them.
    if *grader == "nbgrader" {
        note(
            &secret,
            "students get these, as in nbgrader, though only solutions or hidden tests name them; move any that hold answers to `grading_files`",
        );
        support.extend([open, secret, unnamed].concat().into_iter().sorted());
    } else {
        note(&open, "not in `files`, but students get them, since their notebook names them");
        note(
            &secret,
            "students do not get these, since only solutions or hidden tests name them; move any that they need from `grading_files` to `support`, and any that they write to `solution_files`",
        );
        note(&unnamed, "not copied, since the notebook does not name them");
        support.extend(open);
        grading_files.extend(secret);
    }
    for (list, key) in [&mut *support, &mut *grading_files, &mut *solution_files].into_iter().zip(keys) {
        let specs = list.extract_if(.., |path| extension(path) == "toml" && !path.contains('/'));
        notes.extend(
            specs.map(|path| format!("{path} would be taken for a spec; put it in a folder, and in `{key}`")),
        );
    }
    let read = |path: &String| {
        Ok((path.clone(), std::fs::read(folder.join(path)).with_context(|| format!("cannot read {path}"))?))
    };
    support.iter().chain(&*grading_files).chain(&*solution_files).map(read).collect()
}
