//! `labcheck check`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};

use super::{NOT_ALL_RIGHT, OUR_FAILURE, Shared, output, watch};
use crate::grade::{Grader, Settings};
use crate::render;
use crate::report::{Report, Status};
use crate::run::Isolation;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labcheck check hw\n  labcheck check hw --only G15.01 --watch")]
pub struct Args {
    /// The submission's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Report on this exercise or part alone; may be repeated
    #[arg(long, value_name = "ID")]
    only: Vec<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Check again whenever a file changes
    #[arg(long)]
    watch: bool,
    /// Run code without isolation
    #[arg(long)]
    no_sandbox: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: &Args, shared: &Shared) -> Result<ExitCode> {
    let check = || {
        let report = grade(args, shared)?;
        match args.format {
            Format::Text => output::print(&render::text::report(&report, output::width()))?,
            Format::Json => output::print_json(&report)?,
        }
        Ok(status(&report))
    };
    if args.watch { watch::forever(&args.dir, shared.course.as_deref(), check) } else { check() }
}

fn grade(args: &Args, shared: &Shared) -> Result<Report> {
    let files = shared.files(&args.dir)?;
    let chosen = shared.choose(&files, args.only.first().map(String::as_str))?;
    args.only
        .iter()
        .try_for_each(|id| chosen.pack.target(id).map(drop))
        .map_err(|unknown| anyhow!(unknown))?;
    let isolation = if args.no_sandbox { Isolation::Off } else { Isolation::IfAvailable };
    let grader = Grader::new(
        chosen.pack,
        Settings { isolation, only: args.only.clone(), ..shared.settings(&shared.course()?) },
    );
    let mut report = grader.grade(&grader.read(&files), chosen.student.as_deref())?;
    report.notes.extend(chosen.note);
    Ok(report)
}

fn status(report: &Report) -> ExitCode {
    if report.has(Status::Ungraded) {
        OUR_FAILURE.into()
    } else if report.parts().all(|(_, part)| part.status.is_settled()) {
        ExitCode::SUCCESS
    } else {
        NOT_ALL_RIGHT.into()
    }
}
