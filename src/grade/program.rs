//! Gathers the files that a lab runs with.

use std::collections::{BTreeMap, HashSet};

use crate::call::Frame;
use crate::report::Location;
use crate::run::Program;
use crate::spec::Lab;
use crate::submission::files::Files;
use crate::submission::find::original_name;
use crate::text::decode;

/// Source files are taken first, so only large data is ever left behind.
const MAX_BYTES: u64 = 32 << 20;
const MAX_FILES: usize = 500;

/// A lab's main file, under whatever name it came, and the files beside it.
pub struct LabFiles<'a> {
    pub lab: &'a Lab,
    pub path: &'a str,
    pub text: &'a str,
    pub files: &'a Files,
}

impl<'a> LabFiles<'a> {
    fn folder(&self) -> &'a str {
        &self.path[..self.path.rfind('/').map_or(0, |slash| slash + 1)]
    }

    /// The files beside the main one, each with its path, the name that it runs under, and its size.
    fn beside(&self) -> Vec<(&'a str, String, u64)> {
        let Lab { file, support, .. } = self.lab;
        let is_replaced =
            |name: &str| name.eq_ignore_ascii_case(&file.name) || support.iter().any(|(own, _)| own == name);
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
        beside.sort_by_key(|(_, name, size)| (!name.ends_with(".py"), *size));
        beside
    }

    /// The program, and the names of the files that were too large to go with it. The error is ours.
    pub fn program(&self) -> Result<(Program<'a>, Vec<&'a str>), String> {
        let Lab { file, support, command, readable, .. } = self.lab;
        let mut files = vec![(file.name.clone(), self.text.as_bytes().to_vec())];
        files.extend(support.iter().cloned());
        let (mut room, mut left_out) = (MAX_BYTES, Vec::new());
        for (path, name, size) in self.beside() {
            match (size <= room && files.len() < MAX_FILES).then(|| self.files.read(path)) {
                Some(Ok(bytes)) => {
                    room -= size;
                    let bytes = if name.ends_with(".py") { decode(&bytes).into_bytes() } else { bytes };
                    files.push((name, bytes));
                }
                Some(Err(why)) if why.is_ours() && name.ends_with(".py") => {
                    return Err(format!("{path} {why}"));
                }
                _ if left_out.last() == Some(&path) => {}
                _ => left_out.push(path),
            }
        }
        let module = file.name.trim_end_matches(".py");
        Ok((Program { files, module, command: command.as_deref(), readable }, left_out))
    }

    /// A frame's place in the submission, and the text of its line.
    pub fn locate(&self, frame: &Frame) -> Option<(Location, String)> {
        let line = |text: &str| text.lines().nth(frame.line.saturating_sub(1)).unwrap_or_default().to_owned();
        if frame.file == self.lab.file.name {
            // A notebook's lines are counted in its code cells, which no editor shows.
            let is_notebook = self.path.to_lowercase().ends_with(".ipynb");
            return Some((
                Location { file: self.path.to_owned(), line: (!is_notebook).then_some(frame.line) },
                line(self.text),
            ));
        }
        let (path, ..) =
            self.beside().into_iter().find(|(_, name, _)| *name == frame.file.replace('\\', "/"))?;
        Some((
            Location { file: path.to_owned(), line: Some(frame.line) },
            line(&decode(&self.files.read(path).ok()?)),
        ))
    }
}
