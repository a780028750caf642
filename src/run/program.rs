//! All that is needed to start a student's program, whatever its language.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

/// An interpreter on this machine, and how to start it.
#[derive(Debug, Default)]
pub struct Runtime {
    /// What messages call it.
    pub name: String,
    pub path: PathBuf,
    /// The folders of its installation. The system's libraries need not be listed.
    pub readable: Vec<PathBuf>,
    pub arguments: Vec<String>,
    pub environment: Vec<(String, OsString)>,
    /// `None` for a lab's own `command`, which loads the student's code by itself.
    pub adapter: Option<Adapter>,
}

/// labcheck's own code in the runtime, which is sent a [`Load`] and reports on each top-level statement.
#[derive(Debug)]
pub struct Adapter {
    /// The last argument on the command line, when the adapter is to run one program.
    pub run: &'static str,
    /// The last argument instead, when it is to stay warm and fork a process for each program.
    pub stay_warm: Option<&'static str>,
    /// The environment variable for the hash seed, so that a program's two processes order sets differently.
    pub hash_seed: Option<&'static str>,
    /// Rewrites each line of JSON that it is sent, if it reads another form.
    pub translate: Option<fn(&str) -> String>,
    /// Whether the student's prints come on its standard output too. Each message then follows a mark.
    pub shares_output: bool,
}

#[derive(Clone)]
pub struct Program {
    pub runtime: Arc<Runtime>,
    /// The contents of its scratch folder.
    pub files: Vec<(String, Vec<u8>)>,
    pub load: Load,
    /// Modules that a warm runtime should have imported already.
    pub imports_ahead: Vec<&'static str>,
}

/// What an adapter is to run.
#[derive(Clone, Default, Serialize)]
pub struct Load {
    /// The lab's file.
    pub file: String,
    /// A notebook's code cells with their numbers, to run in place of that file.
    pub cells: Option<Vec<(usize, String)>>,
    /// The keys of the statements that stopped an earlier process.
    pub skip: Vec<String>,
    /// How much to send back of what each call prints.
    pub print_bytes: usize,
    /// The places at which to stop for calls; see [`Call::pause`](super::call::Call::pause).
    pub pauses: Vec<String>,
    /// The cells whose figures to send back.
    pub drawn_cells: Vec<usize>,
    /// Code to run before each cell.
    pub before_each_cell: Option<String>,
    /// The starter's imports, for an expression that uses a name which the student has not imported.
    pub imports: Vec<String>,
    /// The starter's shell lines, without which the solution is known to work.
    pub shell_lines: Vec<String>,
}
