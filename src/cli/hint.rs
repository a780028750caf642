//! `labcheck hint`

use std::process::ExitCode;

use anyhow::{Result, anyhow};

use super::{Shared, output};
use crate::course::handout;
use crate::render::sheet::Section;
use crate::spec::instance::Instance;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labcheck hint G15.01\n  labcheck hint G15.01.scale --number 2")]
pub struct Args {
    /// An exercise, or one of its parts
    id: String,
    /// Which hint; later ones say more
    #[arg(long, short, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u8).range(1..))]
    number: u8,
}

pub fn run(args: &Args, shared: &Shared) -> Result<ExitCode> {
    let chosen = shared.choose_here(Some(&args.id))?;
    let target = chosen.pack.target(&args.id).map_err(|unknown| anyhow!(unknown))?;
    let hints = handout::hints(
        &Instance::new(&chosen.pack, target.exercise, chosen.student.as_deref())?,
        target.part,
    )?;
    let (total, number) = (hints.len(), usize::from(args.number).min(hints.len()));
    let next = match total {
        0 => "There are no hints for this.".to_owned(),
        _ if number < total => {
            format!("Hint {number} of {total}. For the next, add `--number {}`.", number + 1)
        }
        _ if chosen.pack.released.is_some() || target.exercise.parts.iter().any(|part| part.withheld) => {
            format!("Hint {number} of {total}.")
        }
        _ => format!("Hint {number} of {total}. `labcheck solution {}` has the working.", target.exercise.id),
    };
    let hint = hints.into_iter().take(number).next_back();
    let sections = hint.into_iter().chain([Section { markdown: next, ..Section::default() }]);
    output::print_sheet(&chosen.sheet(sections.collect()))?;
    Ok(ExitCode::SUCCESS)
}
