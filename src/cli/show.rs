//! `labcheck show`

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use serde_json::json;

use super::{Shared, output};
use crate::course::handout;
use crate::spec::instance::Instance;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labcheck show G15.01\n  labcheck show --student s1042 --format json")]
pub struct Args {
    /// An exercise [default: all of them]
    id: Option<String>,
    /// How to print it
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: &Args, shared: &Shared) -> Result<ExitCode> {
    let chosen = shared.choose_here(args.id.as_deref())?;
    let (pack, student) = (&chosen.pack, chosen.student.as_deref());
    let exercises = match &args.id {
        Some(id) => std::slice::from_ref(pack.target(id).map_err(|unknown| anyhow!(unknown))?.exercise),
        None => &pack.exercises,
    };
    let instances = exercises
        .iter()
        .map(|exercise| Instance::new(pack, exercise, student))
        .collect::<Result<Vec<_>, _>>()?;
    match args.format {
        Format::Text => output::print_sheet(
            &chosen.sheet(instances.iter().map(handout::problem).collect::<Result<_, _>>()?),
        )?,
        Format::Json => {
            let exercises = instances.iter().map(describe).collect::<Result<Vec<_>>>()?;
            output::print_json(&json!({ "pack": pack.name, "student": student, "exercises": exercises }))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(Instance { exercise, given, shown, .. }: &Instance<'_>) -> Result<serde_json::Value> {
    let mut parts = Vec::new();
    for part in &exercise.parts {
        let ask = part.ask.render(&[shown])?;
        parts.push(json!({ "id": part.id, "kind": part.kind, "ask": ask, "max_score": part.rule.points }));
    }
    let prompt = exercise.prompt.render(&[shown])?;
    Ok(
        json!({ "id": exercise.id, "title": exercise.title, "prompt": prompt, "given": given, "parts": parts }),
    )
}
