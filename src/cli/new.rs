//! `labcheck new`

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::{Shared, output};
use crate::course::scaffold;
use crate::kinds::KindName;
use crate::text::printable;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  labcheck new my-course\n  labcheck new my-course --exercise totals --kind sql\n  \
                        labcheck new my-course --pack hw2\n  labcheck new my-course --from g15"
)]
pub struct Args {
    /// The course's folder, new or not [default: --course]
    dir: Option<PathBuf>,
    /// Add an exercise with this id, and its lines in the rubric
    #[arg(long, value_name = "ID")]
    exercise: Option<String>,
    /// How the new exercise is answered
    #[arg(long, value_enum, default_value = "number")]
    kind: KindName,
    /// Copy this built-in pack into the course, to edit it
    #[arg(long, value_name = "PACK", conflicts_with_all = ["exercise", "kind"])]
    from: Option<String>,
}

pub fn run(args: &Args, shared: &Shared) -> Result<ExitCode> {
    let root = args.dir.as_ref().or(shared.course.as_ref());
    let root = root.context("name the course's folder, as in `labcheck new my-course`")?;
    let pack = shared.pack.as_deref();
    let change = match &args.from {
        Some(from) => scaffold::copy(root, from, pack)?,
        None => scaffold::exercise(root, pack, args.exercise.as_deref(), args.kind)?,
    };
    change.apply(root)?;
    let mut text = String::new();
    change.new.keys().try_for_each(|path| writeln!(text, "wrote    {}", root.join(path).display()))?;
    change
        .rubric
        .iter()
        .try_for_each(|(path, _)| writeln!(text, "added to {}", root.join(path).display()))?;
    writeln!(text, "\nNext: edit these, and run `labcheck verify --course {}`.", root.display())?;
    output::print(&printable(&text))?;
    Ok(ExitCode::SUCCESS)
}
