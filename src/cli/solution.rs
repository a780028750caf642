//! `labcheck solution`

use std::process::ExitCode;

use anyhow::{Result, anyhow};

use super::{Shared, output};
use crate::course::handout;
use crate::render::sheet::{self, Section};
use crate::spec::instance::Instance;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  labcheck solution G15.01\n  labcheck solution G15.03 --format html > solution.html"
)]
pub struct Args {
    /// An exercise, or one of its parts
    id: String,
    /// How to print it; the page has the pictures
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Html,
}

pub fn run(args: &Args, shared: &Shared) -> Result<ExitCode> {
    let chosen = shared.choose_here(Some(&args.id))?;
    let target = chosen.pack.target(&args.id).map_err(|unknown| anyhow!(unknown))?;
    let instance = Instance::new(&chosen.pack, target.exercise, chosen.student.as_deref())?;
    let section = match chosen.pack.released {
        Some(_) => Section {
            markdown:
                "This copy of the course has no solutions. `labcheck hint` and `labcheck check` still work."
                    .to_owned(),
            ..Section::default()
        },
        None => handout::solution(&instance, target.part)?,
    };
    let solution = chosen.sheet(vec![section]);
    match args.format {
        Format::Text => output::print_sheet(&solution)?,
        Format::Html => output::print(&sheet::html(&solution))?,
    }
    Ok(ExitCode::SUCCESS)
}
