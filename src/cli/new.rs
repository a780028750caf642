//! `labcheck new`

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;

use super::{Shared, output};
use crate::course::scaffold::{self, import};
use crate::text::notebook::is_notebook;

use crate::text::printable;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  labcheck new my-course\n  labcheck new my-course --exercise totals --kind sql\n  \
                        labcheck new my-course --pack hw2\n  labcheck new my-course --kind notebook\n  labcheck new my-course --kind r\n  labcheck new my-course --from master.ipynb\n  \
 labcheck new my-course --from g15"
)]
pub struct Args {
    /// The course's folder, new or not [default: --course]
    dir: Option<PathBuf>,
    /// Add an exercise with this id, and its lines in the rubric
    #[arg(long, value_name = "ID")]
    exercise: Option<String>,
    /// How the new exercise is answered
    #[arg(long, value_parser = PossibleValuesParser::new(scaffold::kinds()), default_value = "number")]
    kind: String,
    /// Bring over this Otter or nbgrader source notebook, or copy this built-in pack to edit it
    #[arg(long, value_name = "NOTEBOOK|PACK", conflicts_with = "kind")]
    from: Option<String>,
}

pub fn run(args: &Args, shared: &Shared) -> Result<ExitCode> {
    let root = args.dir.as_ref().or(shared.course.as_ref());
    let root = root.context("name the course's folder, as in `labcheck new my-course`")?;
    let pack = shared.pack.as_deref();
    let (id, mut summary) = (args.exercise.as_deref(), String::new());
    let change = match &args.from {
        Some(from) if is_notebook(from) => {
            let source = import::Source::read(Path::new(from))?;
            let name = source.name();
            scaffold::exercise(
                root,
                pack.or(id.is_none().then_some(&name)),
                id.or(Some(&name)),
                |id, stem| {
                    let (draft, said) = source.draft(id, stem)?;
                    summary = said;
                    Ok(draft)
                },
            )?
        }
        Some(from) => {
            ensure!(id.is_none(), "a built-in pack is copied whole; leave --exercise out");
            scaffold::copy(root, from, pack)?
        }
        None => scaffold::exercise(root, pack, id, |id, stem| scaffold::template(&args.kind, id, stem))?,
    };
    change.apply(root)?;
    let mut text = String::new();
    change.new.keys().try_for_each(|path| writeln!(text, "wrote    {}", root.join(path).display()))?;
    change
        .rubric
        .iter()
        .try_for_each(|(path, _)| writeln!(text, "added to {}", root.join(path).display()))?;
    text += &summary;
    writeln!(text, "\nNext: edit these, and run `labcheck verify --course {}`.", root.display())?;
    output::print(&printable(&text))?;
    Ok(ExitCode::SUCCESS)
}
