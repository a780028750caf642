//! `labcheck check`

mod autograder;
mod formats;
pub mod kernel;
mod pass_mark;
mod views;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};

use self::autograder::Autograder;
use self::formats::Formats;
use self::pass_mark::PassMark;
use super::{NOT_ALL_RIGHT, OUR_FAILURE, Shared, watch};
use crate::course::export::workflows;
use crate::grade::{Grader, LastGrader, Settings};
use crate::report::{Report, Status};
use crate::run::Isolation;
use crate::submission::work::Kernel;

const EXAMPLES: &str = "\
Examples:
  labcheck check hw
  labcheck check hw --only G15.01 --watch
  labcheck check hw --output report.html
  labcheck check hw --min-score 80% --format text --format junit --output report.xml

Exit status: 0 when nothing is left to fix, 1 when something is, 2 when labcheck could not do its job.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The submission's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Report on this exercise or part alone; may be repeated
    #[arg(long, value_name = "ID")]
    only: Vec<String>,
    /// Check again whenever a file changes
    #[arg(long, conflicts_with = "output")]
    watch: bool,
    #[command(flatten)]
    formats: Formats,
    /// Exit with 0 from this score up: points, or a percentage of the points that need no marker
    #[arg(long, value_name = "SCORE")]
    min_score: Option<PassMark>,
    /// Run code without isolation
    #[arg(long)]
    no_sandbox: bool,
    #[command(flatten)]
    autograder: Autograder,
}

impl Args {
    /// Whether the score counts, so that the submission chooses nothing and its code is not trusted.
    fn is_official(&self) -> bool {
        self.formats.has_platform() || self.autograder.is_used()
    }
}

pub fn run(args: &Args, shared: &Shared) -> Result<ExitCode> {
    let shared = &if args.is_official() { shared.clone() } else { shared.for_submission(&args.dir)? };
    let mut last = args.watch.then(LastGrader::default);
    let mut check = || {
        let outcome = grade(args, shared, last.as_mut(), None);
        views::deliver(&args.formats, outcome.as_ref(), &args.dir, shared)?;
        Ok(status(args, &outcome?))
    };
    if args.watch { watch::forever(&args.dir, shared.course.as_deref(), check) } else { check() }
}

fn grade(
    args: &Args,
    shared: &Shared,
    mut last: Option<&mut LastGrader>,
    kernel: Option<&Kernel<'_>>,
) -> Result<Report> {
    let Args { autograder, formats, .. } = args;
    let mut files = shared.files(&args.dir)?;
    files.exclude(&args.dir.join(workflows::FOLDER));
    autograder.hidden_seed_file.iter().for_each(|secret| files.exclude(secret));
    let is_official = args.is_official();
    let (chosen, mut submission) = if is_official {
        autograder.choose(shared, &files, formats)?
    } else {
        shared.choose(&files, args.only.first().map(String::as_str))?
    };
    args.only
        .iter()
        .try_for_each(|id| chosen.pack.target(id).map(drop))
        .map_err(|unknown| anyhow!(unknown))?;

    let settings = Settings {
        isolation: match (args.no_sandbox, is_official) {
            (true, _) => Isolation::Off,
            (false, true) => Isolation::Required,
            (false, false) => Isolation::IfAvailable,
        },
        only: args.only.clone(),
        hidden_seed: autograder.hidden_seed()?,
        run_as: autograder.run_as,
        shows_prints: true,
        ..shared.settings(&shared.course()?)
    };
    let grader = match &mut last {
        Some(last) => last.get(chosen.pack, settings),
        None => Grader::new(chosen.pack, settings),
    };
    submission.kernel = kernel;
    let report = grader.grade(&submission, chosen.student.as_deref());
    if let Some(last) = last.filter(|_| !report.as_ref().is_ok_and(|report| !report.has(Status::Ungraded))) {
        last.forget();
    }
    let mut report = report?;
    // Work that another pack asks for would otherwise be shown as a score of 0.
    let is_blank = report.parts().all(|(_, part)| part.status == Status::Missing);
    let has_other_work = !submission.strays.is_empty() || !submission.answers.strays.is_empty();
    if let Some(note) = chosen.note.as_ref().filter(|_| is_blank && has_other_work) {
        bail!("{note}");
    }
    report.notes.extend(chosen.note.map(|note| format!("{note} This is pack {}.", report.pack)));
    if args.min_score.is_some_and(|mark| !mark.is_met(&report)) && !report.has(Status::Ungraded) {
        report.notes.push("The score is below the pass mark.".to_owned());
    }
    Ok(report)
}

fn status(args: &Args, report: &Report) -> ExitCode {
    let passed = match &args.min_score {
        // A course platform takes any other status for a broken grader.
        _ if args.formats.has_platform() => true,
        Some(mark) => mark.is_met(report),
        None => report.parts().all(|(_, part)| part.status.is_settled()),
    };
    match (report.has(Status::Ungraded), passed) {
        (true, _) => OUR_FAILURE.into(),
        (false, true) => ExitCode::SUCCESS,
        (false, false) => NOT_ALL_RIGHT.into(),
    }
}
