//! What one submission holds for a pack.

use std::collections::HashMap;

use itertools::Itertools;

use super::answers::{Answers, JSON_FILE, Sheet, TOML_FILE};
use super::files::Files;
use super::find::{Found, Wanted, find, strays};
use super::outputs;
use crate::language::Edit;
use crate::spec::{Pack, WorkFile};

/// A student's files, read against a pack.
pub struct Submission<'a> {
    /// The `student` line of the answers.
    pub student: Option<String>,
    /// Files that may be work under a name that is not looked for.
    pub(crate) strays: Vec<String>,
    /// Why files that are there could not be used.
    pub(crate) troubles: Vec<String>,
    pub(crate) answers: Answers,
    pub(crate) files: &'a Files,
    /// Each file that the pack asks for, by the name that it asks for.
    found: HashMap<String, Found>,
}

/// The `pack` and `student` lines, which are needed before any pack is loaded.
pub fn declared(files: &Files) -> (Option<String>, Option<String>) {
    let found = answer_files(files);
    let outlines = sheets(&found).into_iter().map(|sheet| sheet.outline());
    outlines.fold((None, None), |(pack, student), own| (pack.or(own.pack), student.or(own.student)))
}

/// The names of the files in which a pack's work is handed in.
pub fn wanted(pack: &Pack) -> Vec<&str> {
    let work_files = pack.exercises.iter().flat_map(|exercise| exercise.work_files());
    [TOML_FILE, JSON_FILE, outputs::FILE].into_iter().chain(work_files.map(|file| &*file.name)).collect()
}

fn answer_files(files: &Files) -> [(&'static str, Found); 2] {
    [TOML_FILE, JSON_FILE].map(|name| {
        let first = find(files, Wanted::named(name));
        // The blank form differs by pack and student, so it is known by having no answers.
        let filled = sheet(name, &first).and_then(|sheet| {
            let other = find(files, Wanted { starter: sheet.text, ..Wanted::named(name) });
            (!matches!(other, Found::Starter { .. }) && sheet.outline().is_blank).then_some(other)
        });
        (name, filled.unwrap_or(first))
    })
}

fn sheet<'f>(name: &str, found: &'f Found) -> Option<Sheet<'f>> {
    let Found::File { path, text, .. } = found else { return None };
    Some(Sheet { path, text, is_json: name == JSON_FILE })
}

fn sheets<'f>(found: &'f [(&str, Found)]) -> Vec<Sheet<'f>> {
    found.iter().filter_map(|(name, found)| sheet(name, found)).collect()
}

/// Why a file that is there cannot be used, as a sentence.
pub fn trouble(found: &Found) -> Option<String> {
    match found {
        Found::Unreadable { path, why } => Some(format!("{path} {why}")),
        Found::Unclear { why } => Some(why.clone()),
        _ => None,
    }
}

impl<'a> Submission<'a> {
    pub(crate) fn read(files: &'a Files, pack: &Pack) -> Self {
        let answer_files = answer_files(files);
        let answers = Answers::read(&sheets(&answer_files), pack);
        let mut found: Vec<(&str, Found)> = answer_files.into();
        for exercise in &pack.exercises {
            for WorkFile { name, starter } in exercise.work_files() {
                let language =
                    exercise.lab.iter().find(|lab| lab.file.name == *name).map(|lab| &*lab.language);
                found.push((name, find(files, Wanted { name, starter, language })));
            }
        }
        found.push((outputs::FILE, find(files, Wanted::named(outputs::FILE))));

        let is_found = |name: &str| {
            found
                .iter()
                .any(|(own, found)| *own == name && matches!(found, Found::File { edit: Edit::Work, .. }))
        };
        let claimed: Vec<&str> = found.iter().filter_map(|(_, found)| path_of(found)).collect();
        // The blank form is no answer. Telling means parsing it again, so that waits for a stray.
        let is_blank = || sheets(&found[..2]).iter().all(|sheet| sheet.outline().is_blank);
        let is_lost = |name: &str| match name {
            TOML_FILE => is_blank(),
            JSON_FILE => !is_found(TOML_FILE) && !is_found(JSON_FILE),
            outputs::FILE => false,
            name => !(is_found(name) || (name.ends_with(".py") && is_found(outputs::FILE))),
        };
        let strays = found.iter().map(|(name, _)| (name, strays(files, name, &claimed)));
        let strays = strays.filter(|(name, paths)| !paths.is_empty() && is_lost(name));
        let strays = strays.flat_map(|(_, paths)| paths).unique().collect();
        Self {
            student: answers.student.clone(),
            strays,
            troubles: found.iter().filter_map(|(_, found)| trouble(found)).collect(),
            found: found.into_iter().map(|(name, found)| (name.to_owned(), found)).collect(),
            answers,
            files,
        }
    }

    pub(crate) fn file(&self, name: &str) -> &Found {
        self.found.get(name).unwrap_or(&Found::Absent)
    }
}

pub fn path_of(found: &Found) -> Option<&str> {
    match found {
        Found::File { path, .. } | Found::Starter { path } | Found::Unreadable { path, .. } => Some(path),
        Found::Absent | Found::Unclear { .. } => None,
    }
}
