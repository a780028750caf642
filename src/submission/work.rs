//! What one submission holds for a pack.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;

use super::answers::{self, Answers, AnswersFile, JSON_FILE, TOML_FILE};
use super::files::Files;
use super::find::{Found, Wanted, find, later_copy, read, strays};
use super::outputs;
use crate::language::{Edit, file_types};
use crate::run::call::{Call, Replies};
use crate::spec::{Lab, Pack, WorkFile};
use crate::text::extension;

/// Makes calls in a running notebook, given the starter's imports.
pub type Kernel<'a> = dyn Fn(&[&Call], &[String]) -> Result<Replies, String> + Sync + 'a;

/// A student's files, read against a pack.
pub struct Submission<'a> {
    /// The `student` line of the answers, or else the id in a notebook.
    pub student: Option<String>,
    /// Files that may be work under a name that is not looked for.
    pub(crate) strays: Vec<String>,
    /// Why files that are there could not be used.
    pub(crate) troubles: Vec<String>,
    /// Files that were graded, each with a numbered copy that differs from it.
    pub(crate) later_copies: Vec<[String; 2]>,
    pub(crate) answers: Answers,
    pub(crate) files: &'a Files,
    /// The Jupyter kernel whose variables are judged in place of the saved notebook's.
    pub(crate) kernel: Option<&'a Kernel<'a>>,
    /// Each file that the pack asks for, by the name that it asks for.
    found: HashMap<String, Found>,
}

/// The `pack` line, which is needed before any pack is loaded.
pub fn named_pack(files: &Files) -> Option<String> {
    [TOML_FILE, JSON_FILE]
        .into_iter()
        .find_map(|name| answers::named_pack(&answers_file(name, &find(files, Wanted::named(name)))?))
}

/// The names of the files in which a pack's work is handed in.
pub fn wanted(pack: &Pack) -> Vec<&str> {
    let work_files = pack.exercises.iter().flat_map(|exercise| exercise.work_files());
    [TOML_FILE, JSON_FILE, outputs::FILE].into_iter().chain(work_files.map(|file| &*file.name)).collect()
}

/// The paths of the labs' `support` files among a student's.
pub fn handed_out<'f>(files: &'f Files, pack: &Pack) -> impl Iterator<Item = &'f str> {
    let support = || pack.exercises.iter().flat_map(|exercise| &exercise.lab).flat_map(|lab| &lab.support);
    files
        .list()
        .map(|(path, _)| path)
        .filter(move |path| support().any(|(name, _)| Path::new(path).ends_with(name)))
}

fn read_answers(files: &Files, name: &str, pack: &Pack) -> (Found, Answers) {
    let read = |found: Found| {
        let answers = answers_file(name, &found).map(|file| Answers::read(&file, pack));
        (found, answers.unwrap_or_default())
    };
    let first = read(find(files, Wanted::named(name)));
    // The blank form differs by pack and student, so a file with no answers is taken for it and the search repeated.
    match &first {
        (Found::File { text, .. }, answers) if answers.is_blank() => {
            match find(files, Wanted { starter: text, ..Wanted::named(name) }) {
                Found::Starter { .. } => first,
                filled => read(filled),
            }
        }
        _ => first,
    }
}

fn answers_file<'f>(name: &str, found: &'f Found) -> Option<AnswersFile<'f>> {
    let Found::File { path, text, .. } = found else { return None };
    Some(AnswersFile { path, text, is_json: name == JSON_FILE })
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
        let [(toml, mut answers), (json, more)] =
            [TOML_FILE, JSON_FILE].map(|name| read_answers(files, name, pack));
        answers.extend(more);
        let mut found = vec![(TOML_FILE, toml), (JSON_FILE, json)];
        let pair = |found: &Found, copy: Option<String>| Some([path_of(found)?.to_owned(), copy?]);
        let mut later_copies = Vec::new();
        for (name, found) in &found {
            let has_answers = |path: &String| {
                let is_json = *name == JSON_FILE;
                read(files, path, name).is_ok_and(|(text, _)| {
                    !Answers::read(&AnswersFile { path, text: &text, is_json }, pack).is_blank()
                })
            };
            later_copies
                .extend(pair(found, later_copy(files, Wanted::named(name), found).filter(has_answers)));
        }
        for exercise in &pack.exercises {
            for WorkFile { name, starter } in exercise.work_files() {
                let lab = exercise.lab.as_ref().filter(|lab| lab.file.name == *name);
                let starter = &lab.map_or_else(|| starter.clone(), Lab::starters_code);
                let wanted = Wanted {
                    name,
                    starter,
                    language: lab.map(|lab| &*lab.language),
                    cells: lab.and_then(|lab| lab.starter.as_ref()),
                };
                let file = find(files, wanted);
                later_copies.extend(pair(&file, later_copy(files, wanted, &file)));
                found.push((name, file));
            }
        }
        found.push((outputs::FILE, find(files, Wanted::named(outputs::FILE))));

        let is_found = |name: &str| {
            found
                .iter()
                .any(|(own, found)| *own == name && matches!(found, Found::File { edit: Edit::Work, .. }))
        };
        let claimed: Vec<&str> =
            found.iter().filter_map(|(_, found)| path_of(found)).chain(handed_out(files, pack)).collect();
        let is_lost = |name: &str| match name {
            TOML_FILE => !answers.has_any(),
            JSON_FILE => !is_found(TOML_FILE) && !is_found(JSON_FILE),
            outputs::FILE => false,
            name => !(is_found(name) || (file_types::is_script(&extension(name)) && is_found(outputs::FILE))),
        };
        let strays = found.iter().map(|(name, _)| (name, strays(files, name, &claimed)));
        let strays = strays.filter(|(name, paths)| !paths.is_empty() && is_lost(name));
        let strays = strays.flat_map(|(_, paths)| paths).unique().collect();
        let owner = |(_, found): &(_, Found)| match found {
            Found::File { notebook: Some(notebook), .. } => notebook.student.clone(),
            _ => None,
        };
        Self {
            student: answers.student.clone().or_else(|| found.iter().find_map(owner)),
            strays,
            later_copies,
            troubles: found.iter().filter_map(|(_, found)| trouble(found)).collect(),
            found: found.into_iter().map(|(name, found)| (name.to_owned(), found)).collect(),
            answers,
            files,
            kernel: None,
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
