//! `labcheck open`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use super::Shared;
use super::browser::Browser;
use crate::grade::Settings;
use crate::run::Isolation;
use crate::serve::WorkspaceSite;
use crate::spec::instance::normal_id;
use crate::submission::answers::TOML_FILE;
use crate::submission::work::named_pack;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labcheck init hw\n  labcheck open hw")]
pub struct Args {
    /// A folder that `labcheck init` wrote
    #[arg(default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    browser: Browser,
    /// Run code without isolation
    #[arg(long)]
    no_sandbox: bool,
}

pub fn run(args: &Args, shared: &Shared) -> Result<ExitCode> {
    let (shared, dir) = (shared.in_workspace(&args.dir), args.dir.display());
    let files = shared.files(&args.dir)?;
    let is_workspace = args.dir.join(TOML_FILE).exists() || named_pack(&files).is_some();
    ensure!(is_workspace, "{dir} has no {TOML_FILE}; run `labcheck init {dir}` first");
    let (chosen, submission) = shared.choose(&files, None)?;
    // The page must check the numbers that the zip will be graded on.
    if let Some(id) = shared
        .student
        .as_ref()
        .filter(|id| submission.student.as_deref().map(normal_id) != Some(normal_id(id)))
    {
        bail!(
            "{dir} was not made for {id}; run `labcheck init` on a new folder with --student, or correct the `student` line of {TOML_FILE}"
        );
    }
    if chosen.note.is_some() {
        let pack = named_pack(&files).unwrap_or_default();
        bail!("{dir} is for the pack `{pack}`; give its course as --course, or correct the `pack` line");
    }
    let course = shared.course()?;
    let isolation = if args.no_sandbox { Isolation::Off } else { Isolation::IfAvailable };
    let settings = Settings { isolation, ..shared.settings(&course) };
    args.browser.show(WorkspaceSite::new(&args.dir, course, chosen.pack, settings))
}
