//! `labcheck export`

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::{Shared, output};
use crate::course::export::workflows::{self, Install, STUDENTS_COPY, Service};
use crate::course::export::{gradescope, linux_program};
use crate::report::points::Points;
use crate::spec::Pack;
use crate::text::printable;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  labcheck export gradescope --pack g15\n  labcheck export github --course ."
)]
pub struct Args {
    #[command(subcommand)]
    platform: Platform,
    /// Grade on each student's own numbers, as a rubric may also ask
    #[arg(long, global = true)]
    variants: bool,
    /// The labcheck that the platform runs: a Linux x86-64 program or wheel [default: this one]
    #[arg(long, global = true, value_name = "FILE")]
    binary: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Platform {
    /// Write an autograder zip, with hidden cases
    #[command(
        after_help = "Examples:\n  labcheck export gradescope\n  labcheck export gradescope --variants --out hw3.zip"
    )]
    Gradescope {
        /// The zip to write; one that labcheck wrote before is replaced, and its hidden cases are kept
        #[arg(long, short, alias = "output", value_name = "FILE", default_value = "autograder.zip")]
        out: PathBuf,
    },
    /// Write GitHub Actions workflows for a student's repository and for the course's
    #[command(
        after_help = "Examples:\n  labcheck export github\n  labcheck export github --course . --out ../ci"
    )]
    Github(Workflows),
    /// Write GitLab CI pipelines for a student's repository and for the course's
    #[command(
        after_help = "Examples:\n  labcheck export gitlab\n  labcheck export gitlab --course . --out ../ci"
    )]
    Gitlab(Workflows),
}

#[derive(clap::Args)]
struct Workflows {
    /// The folder to write student/ and course/ in
    #[arg(long, short, alias = "output", value_name = "DIR", default_value = "labcheck-ci")]
    out: PathBuf,
    /// Have pip install labcheck from this wheel's path or URL, and keep no program in the repositories
    #[arg(long, value_name = "SOURCE", conflicts_with = "binary")]
    install: Option<String>,
}

pub fn run(args: &Args, shared: &Shared) -> Result<ExitCode> {
    ensure!(
        shared.student.is_none(),
        "an export serves a whole class; leave --student out, or use --variants"
    );
    let course = shared.course()?;
    let pack = course.load(&shared.pack_name(&course))?;
    let message = match &args.platform {
        Platform::Gradescope { out } => autograder(args, &pack, out)?,
        Platform::Github(options) => pipelines(args, shared, &pack, Service::GitHub, options)?,
        Platform::Gitlab(options) => pipelines(args, shared, &pack, Service::GitLab, options)?,
    };
    output::print(&printable(&message))?;
    Ok(ExitCode::SUCCESS)
}

fn autograder(args: &Args, pack: &Pack, out: &Path) -> Result<String> {
    let parts = || pack.parts().map(|(_, part)| part);
    pack.require_answers()?;
    let secret = gradescope::secret(out)?;
    let zip =
        gradescope::autograder(pack, args.variants, &linux_program::read(args.binary.as_deref())?, &secret)?;
    output::write(out, &zip)?;

    let points = |written| -> Points {
        parts()
            .filter(|part| (part.kind == crate::report::Kind::Written) == written)
            .map(|part| part.rule.points)
            .sum()
    };
    let mut message = format!(
        "wrote {}\n\nIt holds the answers and the hidden cases' seed: keep it from students.\n",
        out.display()
    );
    message +=
        &format!("Next: upload it to a programming assignment with {} autograder points.\n", points(false));
    if points(true) > Points::ZERO {
        message += &format!("Enable manual grading for the {} points of written answers.\n", points(true));
    }
    Ok(message)
}

fn pipelines(
    args: &Args,
    shared: &Shared,
    pack: &Pack,
    service: Service,
    options: &Workflows,
) -> Result<String> {
    let install = match &options.install {
        Some(source) => Install::Pip(source.clone()),
        None => Install::Program(linux_program::read(args.binary.as_deref())?),
    };
    let entries = workflows::entries(service, pack, shared.course.is_none(), args.variants, &install)?;
    for (path, bytes) in &entries {
        let path = options.out.join(path);
        let is_other = fs::read(&path).is_ok_and(|there| there != *bytes);
        ensure!(
            !is_other,
            "{} is there already and differs; remove it, or give another --out",
            path.display()
        );
    }
    let mut message = String::new();
    for (path, bytes) in &entries {
        let path = options.out.join(path);
        output::write(&path, bytes)?;
        message += &format!("wrote {}\n", path.display());
    }
    message += "\nNext: copy what is in student/ to the students' template repository, and course/ to the course's.\n";
    if shared.course.is_some() {
        message += &format!(
            "Put the students' copy of the course, from `labcheck release`, in the template's {STUDENTS_COPY}.\n"
        );
    }
    Ok(message)
}
