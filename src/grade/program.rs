//! Gathers the files that a lab runs with.

use crate::call::Frame;
use crate::report::Location;
use crate::run::Program;
use crate::spec::Lab;
use crate::submission::files::Files;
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

    /// The program, and the names of the files that were too large to go with it. The error is ours.
    pub fn program(&self) -> Result<(Program<'a>, Vec<&'a str>), String> {
        let Lab { file, support, command, readable, .. } = self.lab;
        let is_replaced =
            |name: &str| name.eq_ignore_ascii_case(&file.name) || support.iter().any(|(own, _)| own == name);
        let beside = self
            .files
            .list()
            .filter_map(|(path, size)| Some((path, path.strip_prefix(self.folder())?, size)));
        let mut beside: Vec<_> =
            beside.filter(|(path, name, _)| *path != self.path && !is_replaced(name)).collect();
        beside.sort_by_key(|(_, name, size)| (!name.ends_with(".py"), *size));

        let mut files = vec![(file.name.clone(), self.text.as_bytes().to_vec())];
        files.extend(support.iter().cloned());
        let (mut room, mut left_out) = (MAX_BYTES, Vec::new());
        for (path, name, size) in beside {
            match (size <= room && files.len() < MAX_FILES).then(|| self.files.read(path)) {
                Some(Ok(bytes)) => {
                    room -= size;
                    files.push((
                        name.to_owned(),
                        if name.ends_with(".py") { decode(&bytes).into_bytes() } else { bytes },
                    ));
                }
                Some(Err(why)) if why.is_ours() && name.ends_with(".py") => {
                    return Err(format!("{path} {why}"));
                }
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
        let (path, _) = self
            .files
            .list()
            .find(|(path, _)| path.strip_prefix(self.folder()) == Some(&frame.file.replace('\\', "/")))?;
        Some((
            Location { file: path.to_owned(), line: Some(frame.line) },
            line(&decode(&self.files.read(path).ok()?)),
        ))
    }
}
