//! The languages in which a lab can be written, a folder or file each. Nothing here judges a result.

mod command;
mod python;
pub mod starter;

use std::fmt::Debug;
use std::ops::Range;
use std::path::PathBuf;

use crate::run::Runtime;
use crate::run::call::{Call, Need};

/// The interpreters that the user has named, in place of those on `PATH`.
#[derive(Clone, Debug, Default)]
pub struct Interpreters {
    pub python: Option<PathBuf>,
}

/// How much a student has changed the starter file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edit {
    /// Blank, or as it was handed out but for comments and spacing.
    None,
    /// Nothing that the starter defines has changed: say an import was added.
    Slight,
    Work,
}

pub trait Language: Debug + Send + Sync {
    /// Finds the interpreter. The error says what to install.
    fn runtime(&self, named: &Interpreters) -> Result<Runtime, String>;

    /// A text that changes when the interpreter is replaced, or a package is installed or removed.
    fn stamp(&self, runtime: &Runtime) -> String;

    /// Whether the lab may be handed in as a Jupyter notebook.
    fn runs_notebooks(&self) -> bool;

    /// Whether results come as plain JSON, with no sets and only texts for keys.
    fn has_plain_results(&self) -> bool;

    /// Compares `code` with the starter. `is_beside` says whether the submission has another file of that name.
    fn edit(&self, starter: &str, code: &str, is_beside: &dyn Fn(&str) -> bool) -> Edit;

    /// The source of each definition of a function in `text`, which need not be code as a whole.
    fn definitions<'t>(&self, text: &'t str, function: &str) -> Vec<&'t str>;

    /// For code that failed to parse when run: what it needs, such as a newer version. `None` if it is just wrong.
    fn need_to_parse(&self, code: &str) -> Option<Need>;

    /// The modules that this code uses and that are worth importing once for a whole class.
    fn imports_ahead(&self, code: &str, is_notebook: bool) -> Vec<&'static str>;

    /// A program that only imports this module, if the language can have one.
    fn import_line(&self, module: &str) -> Option<String>;

    /// The call as source that a student can paste.
    fn show_call(&self, call: &Call) -> String;

    /// The word after the backticks of a Markdown code block.
    fn markdown_name(&self) -> &'static str;

    /// The type of its scripts, in lower case.
    fn extension(&self) -> &'static str;

    /// What stands in a starter where a solution was.
    fn blank(&self) -> &'static str;

    /// A statement of a solution, with [`Self::blank`] in place of all but the names that it assigns.
    fn blanked(&self, statement: &str) -> String;

    /// The lines of each simple statement, counted from 0.
    fn statement_lines(&self, code: &str) -> Vec<Range<usize>>;

    /// The global names that the code assigns, and all the names in it.
    fn names<'t>(&self, code: &'t str) -> Names<'t>;

    /// The top-level statements that only import.
    fn imports(&self, code: &str) -> Vec<String>;
}

#[derive(Default)]
pub struct Names<'a> {
    pub assigned: Vec<&'a str>,
    pub all: Vec<&'a str>,
}

/// The language of a lab's file, going by its name.
pub fn of_file(name: &str) -> Result<Box<dyn Language>, &'static str> {
    match name.rsplit_once('.') {
        Some((stem, "py")) if crate::text::is_name(stem) => Ok(Box::new(python::Python)),
        Some((_, "ipynb")) => Ok(Box::new(python::Python)),
        _ => Err("Python cannot import this file; name it like `lab.py` or `lab.ipynb`, or give a `command`"),
    }
}

/// The language of a lab that gives its own `command`, which may also read the `readable` folders.
pub fn of_command(words: &[String], readable: &[String]) -> Box<dyn Language> {
    Box::new(command::Command {
        words: words.to_vec(),
        readable: readable.iter().map(PathBuf::from).collect(),
    })
}

/// The modules with which a Jupyter kernel evaluates a lab's values, by name, each after those that it imports.
pub fn for_kernel() -> Vec<(&'static str, &'static str)> {
    python::for_kernel()
}

/// How a file in no known language compares with its starter: line by line, with indentation.
pub fn edit_by_lines(starter: &str, text: &str) -> Edit {
    let lines = |text| str::lines(text).map(str::trim_end).filter(|line| !line.is_empty());
    if lines(text).next().is_none() || lines(text).eq(lines(starter)) { Edit::None } else { Edit::Work }
}
