//! Any language, through a program of the author's that speaks the calls protocol.

use std::ops::Range;
use std::path::PathBuf;

use super::{Edit, Image, Interpreters, Language, Names, edit_by_lines};
use crate::run::Runtime;
use crate::run::call::{Call, Need};

#[derive(Debug)]
pub struct Command {
    pub words: Vec<String>,
    pub readable: Vec<PathBuf>,
}

impl Language for Command {
    fn runtime(&self, _: &Interpreters) -> Result<Runtime, String> {
        let (program, arguments) = self.words.split_first().ok_or("the lab's command is empty")?;
        let path = which::which(program).map_err(|_| {
            format!("the lab needs the program `{program}`, which is not on PATH; install it")
        })?;
        let path = path.canonicalize().unwrap_or(path);
        let own = path
            .ancestors()
            .nth(2)
            .into_iter()
            .flat_map(|prefix| ["lib", "lib64"].map(|lib| prefix.join(lib)));
        Ok(Runtime {
            name: format!("`{}`", self.words.join(" ")),
            readable: own.chain(self.readable.iter().cloned()).collect(),
            arguments: arguments.to_vec(),
            path,
            ..Runtime::default()
        })
    }

    fn stamp(&self, runtime: &Runtime) -> String {
        format!(
            "{} {:?}",
            runtime.path.display(),
            runtime.path.metadata().and_then(|file| file.modified()).ok()
        )
    }

    fn lacks_module(&self, module: &str) -> String {
        format!("the lab's command lacks {module}; install it")
    }

    fn modules_in(&self, _: &str) -> Option<Vec<String>> {
        None
    }

    /// The command may be a Python program.
    fn install(&self, image: &Image<'_>, modules: &[&str]) -> Result<Vec<String>, String> {
        super::python::pip_install(image, modules)
    }

    fn has_variables(&self) -> bool {
        false
    }

    fn has_only_vectors(&self) -> bool {
        false
    }

    fn is_name(&self, text: &str) -> bool {
        crate::text::is_name(text)
    }

    fn idle_statement(&self) -> Option<&'static str> {
        None
    }

    fn has_plain_results(&self) -> bool {
        true
    }

    fn edit(&self, starter: &str, code: &str, _: &dyn Fn(&str) -> bool) -> Edit {
        edit_by_lines(starter, code)
    }

    fn definitions<'t>(&self, _: &'t str, _: &str) -> Vec<&'t str> {
        Vec::new()
    }

    fn need_to_parse(&self, _: &str) -> Option<Need> {
        None
    }

    fn imports_ahead(&self, _: &str, _: bool) -> Vec<&'static str> {
        Vec::new()
    }

    fn import_line(&self, _: &str) -> Option<String> {
        None
    }

    /// Python's spelling reads well enough in most languages.
    fn show_call(&self, call: &Call) -> String {
        super::python::Python.show_call(call)
    }

    fn markdown_name(&self) -> &'static str {
        ""
    }

    fn extension(&self) -> &'static str {
        ""
    }

    fn blank(&self) -> &'static str {
        ""
    }

    fn blanked(&self, _: &str) -> String {
        String::new()
    }

    fn statement_lines(&self, _: &str) -> Vec<Range<usize>> {
        Vec::new()
    }

    fn names<'t>(&self, _: &'t str) -> Names<'t> {
        Names::default()
    }

    fn imports(&self, _: &str) -> Vec<String> {
        Vec::new()
    }
}
