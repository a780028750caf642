//! The languages in which a lab can be written, a folder or file each. Nothing here judges a result.

mod command;
pub mod file_types;
pub mod markdown_starter;
mod python;
mod r;
pub mod starter;

use std::fmt::Debug;
use std::ops::Range;
use std::path::PathBuf;

use crate::run::Runtime;
use crate::run::call::{Call, Need};
use crate::text::notebook::{Notebook, is_document};

/// What a rubric promises to a lab in Python, unless it lists its own `modules`.
pub const USUAL_MODULES: [&str; 4] = ["numpy", "pandas", "scipy", "sklearn"];

/// The interpreters that the user has named, in place of those on `PATH`.
#[derive(Clone, Debug, Default)]
pub struct Interpreters {
    pub python: Option<PathBuf>,
    pub rscript: Option<PathBuf>,
}

/// A Debian or Ubuntu system that an export sets up, as its shell spells things.
pub struct Image<'a> {
    pub python: &'a str,
    /// What goes before a command that needs root.
    pub as_root: &'a str,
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

    /// Says that the interpreter lacks a module which the rubric promises, and what to do.
    fn lacks_module(&self, module: &str) -> String;

    /// The installable modules that the code uses; `None` if its text does not tell.
    fn modules_in(&self, code: &str) -> Option<Vec<String>>;

    /// The shell commands that install the language and these modules.
    fn install(&self, image: &Image<'_>, modules: &[&str]) -> Result<Vec<String>, String>;

    /// Whether results come as plain JSON, with no sets and only texts for keys.
    fn has_plain_results(&self) -> bool;

    /// Whether a program's variables can be asked for, as a `value` does.
    fn has_variables(&self) -> bool;

    /// Whether a single value is a vector of one item, so that a result cannot tell which it is.
    fn has_only_vectors(&self) -> bool;

    /// Whether a variable or a function can have this name.
    fn is_name(&self, text: &str) -> bool;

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

    /// A statement that does nothing, but makes a file count as edited.
    fn idle_statement(&self) -> Option<&'static str>;

    /// What stands in a starter where a solution was.
    fn blank(&self) -> &'static str;

    /// A statement of a solution, with [`Self::blank`] in place of all but the names that it assigns.
    fn blanked(&self, statement: &str) -> String;

    /// The lines of each simple statement, counted from 0.
    fn statement_lines(&self, code: &str) -> Vec<Range<usize>>;

    /// The global names that the code assigns, and all the names in it.
    fn names<'t>(&self, code: &'t str) -> Names<'t>;

    /// Given a call on a case's `variables`: the function's name, and a statement that makes it return `result`.
    /// `None` unless each variable is in one argument of its own.
    fn redefine(&self, _call: &str, _variables: &[&str], _result: &str) -> Option<(String, String)> {
        None
    }

    /// The top-level statements that only import.
    fn imports(&self, code: &str) -> Vec<String>;
}

#[derive(Default)]
pub struct Names<'a> {
    pub assigned: Vec<&'a str>,
    pub all: Vec<&'a str>,
}

/// The language of a lab's file, going by its name or, for a Jupyter notebook, by the kernel of the `authors` copy.
pub fn of_file(name: &str, authors: impl FnOnce() -> String) -> Result<Box<dyn Language>, &'static str> {
    match name.rsplit_once('.') {
        Some((_, kind)) if kind.eq_ignore_ascii_case("r") || is_document(name) => Ok(Box::new(r::R)),
        Some((_, "ipynb")) if Notebook::is_in_r(&authors()) => Ok(Box::new(r::R)),
        Some((stem, "py")) if crate::text::is_name(stem) => Ok(Box::new(python::Python)),
        Some((_, "ipynb")) => Ok(Box::new(python::Python)),
        _ => Err(
            "labcheck cannot run this file; name it like `lab.py`, `lab.ipynb`, `lab.R` or `lab.Rmd`, or give a `command`",
        ),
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
