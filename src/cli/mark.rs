//! `labcheck mark`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::browser::Browser;
use super::{Shared, output};
use crate::class::Setup;
use crate::class::marking::Marking;
use crate::grade::Settings;
use crate::run::Isolation;
use crate::serve::MarkingSite;
use crate::text::printable;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labcheck mark results\n  labcheck mark results --merge results-sam")]
pub struct Args {
    /// The results folder of `labcheck grade`
    dir: PathBuf,
    /// Take in what another marker did in their copy of the folder, and stop; may be repeated
    #[arg(long, value_name = "DIR")]
    merge: Vec<PathBuf>,
    #[command(flatten)]
    browser: Browser,
    /// When you choose a file to grade, run it without isolation, with your own rights
    #[arg(long)]
    no_sandbox: bool,
}

pub fn run(args: &Args, shared: &Shared) -> Result<ExitCode> {
    ensure!(shared.student.is_none(), "--student is for one submission; the page has the whole class");
    let course =
        if shared.course.is_some() { shared.course()? } else { Setup::read(&args.dir)?.course(&args.dir)? };
    let mut marking = Marking::open(&args.dir, &course)?;
    let name = &marking.pack.name;
    ensure!(
        shared.pack.as_ref().is_none_or(|pack| pack == name),
        "{} holds results for the pack {name}",
        args.dir.display()
    );
    if args.merge.is_empty() {
        let isolation = if args.no_sandbox { Isolation::Off } else { Isolation::Required };
        return args
            .browser
            .show(MarkingSite::new(marking, Settings { isolation, ..shared.settings(&course) }));
    }
    for other in &args.merge {
        let notes = marking.merge(&Marking::open(other, &course)?)?;
        output::print(&printable(&(notes.join("\nNote: ") + "\n")))?;
    }
    output::print(&format!(
        "Next: run `labcheck mark {}`, settle any conflicts, and publish\n",
        args.dir.display()
    ))?;
    Ok(ExitCode::SUCCESS)
}
