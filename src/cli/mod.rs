//! The command line: a file per command. All printing and every exit status are decided here.

mod browser;
mod cases;
mod check;
mod completions;
mod eval;
mod export;
mod grade;
mod hint;
mod init;
mod mark;
mod new;
mod open;
mod output;
mod release;
mod schema;
mod shared;
mod show;
mod solution;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use shared::Shared;

/// The work was graded, and not all of it is right.
const NOT_ALL_RIGHT: u8 = 1;
/// labcheck could not do its job.
const OUR_FAILURE: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  labcheck init hw
  labcheck check hw
  labcheck hint G15.01
  labcheck help check";

/// Grades data-science exercises and labs, and names each mistake.
#[derive(Parser)]
#[command(name = "labcheck", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Subcommand)]
enum Command {
    /// Write a workspace: the problems, a blank answers file and the starters
    Init(init::Args),
    /// Answer and check a workspace in the browser
    Open(open::Args),
    /// Grade one submission
    Check(check::Args),
    /// Grade a class, from the LMS's download to its import file
    Grade(grade::Args),
    /// Mark a graded class in the browser
    Mark(mark::Args),
    /// Print the problems
    Show(show::Args),
    /// Print a hint for an exercise or a part
    Hint(hint::Args),
    /// Print a worked solution
    Solution(solution::Args),
    /// Print the lab's calls as JSON Lines, to answer them in another language
    Cases(cases::Args),
    /// Start a course, or add a pack or an exercise to one
    New(new::Args),
    /// Self-test a course on many students' numbers
    Verify(verify::Args),
    /// Write the students' copy of a course, without the answers that its rubrics hide
    Release(release::Args),
    /// Print a JSON Schema, for an editor to check specs and rubrics with
    Schema(schema::Args),
    /// Write the files that run labcheck on Gradescope, GitHub or GitLab
    Export(export::Args),
    /// Print a script that completes labcheck's commands in a shell
    Completions(completions::Args),
    /// Print a formula's value as JSON
    Eval(eval::Args),
    /// Answer the Python module
    #[command(hide = true)]
    Kernel,
}

/// Runs the command line, and gives its exit status.
pub fn main() -> ExitCode {
    let Cli { command, shared } = Cli::parse();
    let run = || match command {
        Command::Init(args) => init::run(&args, &shared),
        Command::Check(args) => check::run(&args, &shared),
        Command::Grade(args) => grade::run(&args, &shared),
        Command::Open(args) => open::run(&args, &shared),
        Command::Mark(args) => mark::run(&args, &shared),
        Command::Show(args) => show::run(&args, &shared),
        Command::Hint(args) => hint::run(&args, &shared),
        Command::Solution(args) => solution::run(&args, &shared),
        Command::Cases(args) => cases::run(&args, &shared),
        Command::New(args) => new::run(&args, &shared),
        Command::Verify(args) => verify::run(&args, &shared),
        Command::Release(args) => release::run(&args, &shared),
        Command::Schema(args) => schema::run(&args),
        Command::Export(args) => export::run(&args, &shared),
        Command::Completions(args) => completions::run(&args),
        Command::Eval(args) => eval::run(&args),
        Command::Kernel => check::kernel::run(),
    };
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)) {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => {
            output::error(&error);
            OUR_FAILURE.into()
        }
        Err(_) => OUR_FAILURE.into(),
    }
}
