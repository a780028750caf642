//! `labcheck cases`

use std::process::ExitCode;

use anyhow::Result;

use super::{Shared, output};
use crate::kinds::lab::LabPart;
use crate::kinds::lab::plan::{Plan, Seed};
use crate::spec::instance::normal_id;

#[derive(clap::Args)]
#[command(
    after_help = "Answer each line in outputs.jsonl with {\"id\": …, \"value\": …} or {\"id\": …, \"error\": \"ValueError\"}.\n\n\
    Examples:\n  labcheck cases > cases.jsonl\n  labcheck cases --student s1042 | Rscript lab.R > hw/outputs.jsonl"
)]
pub struct Args {}

pub fn run(_: &Args, shared: &Shared) -> Result<ExitCode> {
    let chosen = shared.choose_here(None)?;
    let student = chosen.student.as_deref().map(normal_id);
    for exercise in &chosen.pack.exercises {
        if exercise.parts_of::<LabPart>().any(|(_, part, _)| part.withheld) {
            anstream::eprintln!(
                "This copy of the course withholds the calls of some or all of {}.",
                exercise.id
            );
        }
        let plan = Plan::draw(&chosen.pack, exercise, Seed::Public(student.as_deref()))?;
        output::print(
            &plan
                .calls(exercise, |_| true)
                .iter()
                .filter(|call| call.is_listed)
                .map(|call| call.line())
                .collect::<String>(),
        )?;
    }
    Ok(ExitCode::SUCCESS)
}
