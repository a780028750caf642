//! Gathers the files that a lab runs with.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use crate::report::Location;
use crate::run::call::Frame;
use crate::run::{Load, Program, Runtime};
use crate::spec::Lab;
use crate::submission::files::Files;
use crate::submission::find::original_name;
use crate::text::notebook::{Notebook, is_notebook};
use crate::text::{decode, extension};

/// Source files are taken first, so only large data is ever left behind.
const MAX_BYTES: u64 = 512 << 20;
const MAX_FILES: usize = 5000;

/// A lab's main file, under whatever name it came, and the files beside it.
pub struct LabFiles<'a> {
    pub lab: &'a Lab,
    pub path: &'a str,
    pub text: &'a str,
    /// The notebook, if `text` is the code of one.
    pub notebook: Option<&'a Notebook>,
    pub files: &'a Files,
    /// The student's own versions of the lab's `support` files.
    pub drawn: &'a [(String, Vec<u8>)],
}

impl<'a> LabFiles<'a> {
    fn folder(&self) -> &'a str {
        &self.path[..self.path.rfind('/').map_or(0, |slash| slash + 1)]
    }

    /// Whether a file is code in the lab's language.
    fn is_source(&self, name: &str) -> bool {
        [&*extension(&self.lab.file.name), self.lab.language.extension()].contains(&&*extension(name))
            && name.contains('.')
            && !is_notebook(name)
    }

    /// The files beside the main one, each with its path, the name that it runs under, and its size.
    fn beside(&self) -> Vec<(&'a str, String, u64)> {
        let Lab { file, support, grading_files, .. } = self.lab;
        let is_replaced = |name: &str| {
            name.eq_ignore_ascii_case(&file.name)
                || support.iter().chain(grading_files).any(|(own, _)| own == name)
        };
        let others = self.files.list().filter(|(path, _)| *path != self.path);
        let mut beside: Vec<_> = others
            .filter_map(|(path, size)| Some((path, path.strip_prefix(self.folder())?.to_owned(), size)))
            .collect();

        // An LMS or a browser renames `helpers.py` to `helpers-1.py`. The highest number is the latest.
        let taken: HashSet<String> =
            beside.iter().filter_map(|(_, name, _)| name.split('/').next()).map(str::to_lowercase).collect();
        beside.sort_by_key(|(path, ..)| (path.len(), *path));
        let copies = beside.iter().filter(|(_, name, _)| !name.contains('/'));
        let originals: BTreeMap<_, _> = copies
            .filter_map(|(path, name, size)| Some((original_name(name)?, (*path, *size))))
            .filter(|(name, _)| !taken.contains(&name.to_lowercase()))
            .collect();
        beside.extend(originals.into_iter().map(|(name, (path, size))| (path, name, size)));

        beside.retain(|(_, name, _)| !is_replaced(name));
        beside.sort_by_key(|(_, name, size)| (!self.is_source(name), *size));
        beside
    }

    /// The program, and the names of the files that were too large to go with it. The error is ours.
    pub fn program(&self, runtime: Arc<Runtime>) -> Result<(Program, Vec<&'a str>), String> {
        let Lab { file, support, grading_files, language, .. } = self.lab;
        // A notebook may import what the starter provides.
        let main = if self.notebook.is_some() { &file.starter } else { self.text };
        let mut files = vec![(file.name.clone(), main.as_bytes().to_vec())];
        let mut all_code = self.text.to_owned();
        // Of two files with one name, the later is kept.
        files.extend(support.iter().chain(grading_files).chain(self.drawn).cloned());
        let (mut room, mut left_out) = (MAX_BYTES, Vec::new());
        for (path, name, size) in self.beside() {
            match (size <= room && files.len() < MAX_FILES).then(|| self.files.read(path)) {
                Some(Ok(bytes)) => {
                    room -= size;
                    let code = self.is_source(&name).then(|| decode(&bytes));
                    all_code.extend(code.as_deref());
                    files.push((name, code.map_or(bytes, String::into_bytes)));
                }
                Some(Err(why)) if why.is_ours() => {
                    return Err(format!("{path} {why}"));
                }
                _ if left_out.last() == Some(&path) => {}
                _ => left_out.push(path),
            }
        }
        let cells = self.notebook.map(|notebook| {
            notebook
                .numbered()
                .map(|(number, cell)| (number, if cell.runs { cell.source.clone() } else { String::new() }))
                .collect()
        });
        let imports_ahead = language.imports_ahead(&all_code, cells.is_some());
        let starter = self.lab.starters_code();
        let shell_lines = starter.lines().filter_map(|line| line.trim().strip_prefix('!'));
        let load = Load {
            file: file.name.clone(),
            cells,
            before_each_cell: self.lab.before_each_cell.clone(),
            imports: language.imports(&starter),
            shell_lines: shell_lines.map(|line| line.trim().to_owned()).collect(),
            ..Load::default()
        };
        Ok((Program { runtime, files, load, imports_ahead }, left_out))
    }

    /// A frame's place in the submission, and the text of its cell or file.
    pub fn locate(&self, frame: &Frame) -> Option<(Location, String)> {
        let place = |file: &str| Location { cell: frame.cell, ..Location::new(file, Some(frame.line)) };
        match (self.notebook, frame.cell) {
            (Some(notebook), Some(number)) => {
                let cell = notebook.cells.get(number.checked_sub(1)?)?;
                Some((Location::in_cell(self.path, number, cell, frame.line), cell.source.clone()))
            }
            (None, _) if frame.file == self.lab.file.name => Some((place(self.path), self.text.to_owned())),
            _ => {
                let name = frame.file.replace('\\', "/");
                // A file that is not in the submission was written by the notebook, or is the course's.
                let Some((path, ..)) = self.beside().into_iter().find(|(_, own, _)| *own == name) else {
                    return self.notebook.map(|_| (place(&name), String::new()));
                };
                Some((place(path), decode(&self.files.read(path).ok()?)))
            }
        }
    }
}
