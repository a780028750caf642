//! `labcheck grade`

use std::fmt::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{OUR_FAILURE, Shared, output};
use crate::class::{self, ChangedPoints, Exported, Job, Setup, Summary, some_of};
use crate::grade::{Settings, thread_pool};
use crate::render::plain::wrap;
use crate::report::class::{Standing, StudentRow, by_cause};
use crate::run::Isolation;
use crate::text::{clip, count, printable};

/// The most causes that are printed for one standing. The gradebook has them all.
const MAX_CAUSES: usize = 15;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labcheck grade submissions --out results\n  \
                        labcheck grade submissions.zip --out results --roster gradebook.csv --column \"Lab 6\"")]
pub struct Args {
    /// Downloads from an LMS or Gradescope, or folders or zips with a folder or zip for each student; later work last
    #[arg(required = true)]
    submissions: Vec<PathBuf>,
    /// The folder for the results; it remembers the course, the pack, the roster, the column and --variants
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// An LMS's gradebook, a Moodle worksheet, or any CSV of ids and names
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Grade only the downloads that are named, even if the last run graded work from another
    #[arg(long)]
    forget_downloads: bool,
    /// A CSV of who is in which team, if the roster does not say
    #[arg(long, value_name = "FILE")]
    groups: Option<PathBuf>,
    /// The assignment to fill in the LMS's gradebook [default: the pack's title]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// Require each student to use their own numbers
    #[arg(long)]
    variants: bool,
    /// Stop requiring that, in a folder that was graded with --variants
    #[arg(long, conflicts_with = "variants")]
    no_variants: bool,
    /// What to do with marks and overrides that were given when a part was worth other points
    #[arg(long, value_name = "HOW")]
    changed_points: Option<ChangedPoints>,
    /// Submissions to grade at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Grade unchanged submissions again too
    #[arg(long)]
    fresh: bool,
    /// Run students' code without isolation, with your own rights
    #[arg(long)]
    no_sandbox: bool,
}

pub fn run(args: &Args, shared: &Shared) -> Result<ExitCode> {
    ensure!(
        shared.student.is_none(),
        "--student is for one submission; give a class its own numbers with --variants"
    );
    let setup = Setup::read(&args.out)?;
    let course = if shared.course.is_some() { shared.course()? } else { setup.course(&args.out)? };
    let name = shared.pack.clone().or(setup.pack.clone()).unwrap_or_else(|| shared.pack_name(&course));
    ensure!(
        shared.course.is_some() || setup.pack.as_ref() != Some(&name) || course.packs().contains(&name),
        "{} holds results for the pack {name}; give its course as --course",
        args.out.display()
    );
    let pack = course.load(&name)?;
    pack.require_answers()?;
    let isolation = if args.no_sandbox { Isolation::Off } else { Isolation::Required };
    let settings = Settings { isolation, ..shared.settings(&course) };

    let style = ProgressStyle::with_template("Grading {wide_bar} {pos}/{len}")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let job = Job {
        course: &course,
        downloads: &args.submissions,
        forgets_downloads: args.forget_downloads,
        groups: args.groups.as_deref(),
        changed_points: args.changed_points,
        out: &args.out,
        roster: args.roster.as_deref(),
        column: args.column.as_deref(),
        variants: (args.variants || args.no_variants).then_some(args.variants),
        fresh: args.fresh,
        progress: &|class| {
            bar.set_length(class as u64);
            bar.inc(1);
        },
    };
    let outcome = thread_pool(args.jobs)?.install(|| class::run(pack, setup, settings, &job))?;
    drop(bar);

    output::print(&printable(&summary(&outcome, &args.out)?))?;
    let failed = outcome.class.with(Standing::Ungraded).next().is_some();
    Ok(if failed { OUR_FAILURE.into() } else { ExitCode::SUCCESS })
}

fn summary(outcome: &Summary, out: &Path) -> Result<String> {
    let Summary { class, submissions, unmarked, exported, warnings } = outcome;
    let path = |name: &str| out.join(name).display().to_string();
    let mut text = format!("{}: {}\n\n", class.title, count(*submissions, "submission"));
    for standing in Standing::ALL {
        let rows: Vec<&StudentRow> = class.with(standing).collect();
        if !rows.is_empty() {
            writeln!(text, "{:>6} {}", rows.len(), standing.meaning())?;
            details(standing, &rows).iter().try_for_each(|line| writeln!(text, "{}", wrapped(line, 9)))?;
        }
    }
    text.push('\n');

    let mut lines: Vec<String> = warnings.iter().map(|warning| format!("Note: {warning}")).collect();
    if !class.coincidences.is_empty() {
        lines.push(format!(
            "Note: the class page lists answers that fit a classmate's numbers ({})",
            class.coincidences.len()
        ));
    }
    lines.push(format!("Results: {} and {}", path(class::CLASS_PAGE), path(class::GRADEBOOK)));
    if let Some(Exported { file, heading, out_of, scores: scores @ 1.. }) = exported {
        let scores = count(*scores, "final score");
        lines.push(format!("Import: {} has {scores} out of {out_of}, under \"{heading}\"", path(file)));
    }
    lines.push(if class.with(Standing::Ungraded).next().is_some() {
        "Next: put right what stopped the grading, and run this again".to_owned()
    } else if *unmarked > 0 {
        format!(
            "Next: mark {} with `labcheck mark {}`, or in {}",
            count(*unmarked, "answer"),
            out.display(),
            path(class::MARKS)
        )
    } else if class.with(Standing::Held).next().is_some() {
        format!(
            "Next: settle each held submission with `labcheck mark {}`, or give it `{}` in {}",
            out.display(),
            class::ACCEPT,
            path(class::OVERRIDES)
        )
    } else {
        let import = exported.iter().map(|own| format!("import {} into your LMS, and ", path(own.file)));
        format!("Next: {}hand back {}", import.collect::<String>(), path(class::FEEDBACK))
    });
    lines.iter().try_for_each(|line| writeln!(text, "{}", wrapped(line, 0)))?;
    Ok(text)
}

/// Who is absent, or who shares each cause.
fn details(standing: Standing, rows: &[&StudentRow]) -> Vec<String> {
    if standing == Standing::Absent {
        let names: Vec<String> =
            rows.iter().map(|row| format!("{} {}", row.id, row.name).trim().replace(',', "")).collect();
        return vec![some_of(&names)];
    }
    let causes = by_cause(rows.iter().copied());
    let shown = causes.iter().take(MAX_CAUSES).map(|(cause, rows)| {
        let ids: Vec<&str> = rows.iter().map(|row| &*row.id).collect();
        format!("{}: {}", some_of(&ids), clip(&cause.to_string(), 2000))
    });
    shown.chain((causes.len() > MAX_CAUSES).then(|| "and others, in the gradebook".to_owned())).collect()
}

/// Wraps one line. Line ends become spaces, so that a student's text cannot pose as a line of the summary.
fn wrapped(line: &str, indent: usize) -> String {
    let (first, later) = (" ".repeat(indent), " ".repeat(indent + 2));
    wrap(&line.replace('\n', " "), output::width(), &first, &later).join("\n")
}
