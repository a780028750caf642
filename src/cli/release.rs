//! `labcheck release`

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::{Shared, output};
use crate::course::release::{self, Release};
use crate::grade::thread_pool;
use crate::grade::{Grader, Settings};
use crate::run::Isolation;
use crate::spec::course::{NewFiles, write_new};
use crate::text::{count, printable};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labcheck release --course my-course --out handout\n  \
                        labcheck release --course my-course --pack hw2 --out handout")]
pub struct Args {
    /// The folder for the students' copy; it may hold other packs already
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A list of the class, so that students who have their own data can check their values
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
}

pub fn run(args: &Args, shared: &Shared) -> Result<ExitCode> {
    ensure!(shared.student.is_none(), "one copy serves every student; leave --student out");
    let (course, out) = (shared.course()?, args.out.display());
    let pool = thread_pool(None)?;
    let students = args.roster.as_deref().map(crate::class::roster_ids).transpose()?.unwrap_or_default();
    let (mut all, mut text) = (NewFiles::new(), String::new());
    for name in shared.pack_names(&course) {
        let grader = Grader::new(
            course.load(&name)?,
            Settings {
                many: true,
                repeats: true,
                isolation: Isolation::IfAvailable,
                ..shared.settings(&course)
            },
        );
        let name = &grader.pack().name;
        // Files left by an earlier release may hold what is now hidden.
        let taken =
            [format!("exercises/{name}"), format!("rubrics/{name}.toml")].map(|path| args.out.join(path));
        ensure!(
            !taken.iter().any(|path| path.exists()),
            "{out} holds the pack {name} already, and was left as it is; give a new folder, or another --pack"
        );
        let copy = || pool.install(|| release::pack(&grader, &students));
        let Release { files, withheld, parts, refuses_outputs } =
            output::while_busy(format!("Copying {name}"), copy)??;
        all.extend(files);
        let solutions = match grader.pack().ships_solutions {
            true => "The copy has the solutions of exercises with no hidden part.",
            false => "The copy has no solutions.",
        };
        writeln!(text, "{name}: {withheld} of {} withheld. {solutions}", count(parts, "part"))?;
        if withheld < parts {
            writeln!(
                text,
                "  note: a determined student can work out the answer to any part that is not `hidden`"
            )?;
        }
        if students.is_empty() && grader.pack().exercises.iter().any(|exercise| exercise.draws_files()) {
            writeln!(
                text,
                "  note: students who have their own data cannot check their values; give --roster to store them"
            )?;
        }
        if refuses_outputs {
            writeln!(
                text,
                "  note: hidden lab parts have no cases to give out, so the copy asks for code, not outputs.jsonl"
            )?;
        }
    }
    write_new(&args.out, &all)?;
    writeln!(
        text,
        "\nWrote {} to {out}. Students run `labcheck init hw --course {out}{}`.",
        count(all.len(), "file"),
        if students.is_empty() { "" } else { " --student ID" }
    )?;
    output::print(&printable(&text))?;
    Ok(ExitCode::SUCCESS)
}
