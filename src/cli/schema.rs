//! `labcheck schema`

use std::process::ExitCode;

use anyhow::Result;
use schemars::generate::SchemaSettings;

use super::output;
use crate::load::{ExerciseFile, RubricFile};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labcheck schema exercise > exercise.schema.json\n  \
                        labcheck schema rubric > rubric.schema.json")]
pub struct Args {
    /// The file to describe
    #[arg(value_enum, default_value = "exercise")]
    file: File,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum File {
    Exercise,
    Rubric,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    // The newest draft that editors' TOML plug-ins read.
    let generator = SchemaSettings::draft07().into_generator();
    output::print_json(&match args.file {
        File::Exercise => generator.into_root_schema_for::<ExerciseFile>(),
        File::Rubric => generator.into_root_schema_for::<RubricFile>(),
    })?;
    Ok(ExitCode::SUCCESS)
}
