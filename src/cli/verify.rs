//! `labcheck verify`

use std::fmt::Write;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::{Shared, output};
use crate::course::verify::{self, CLASS_SIZE, Measures, SelfTest};
use crate::grade::Settings;
use crate::grade::thread_pool;
use crate::run::Isolation;
use crate::spec::Problems;
use crate::text::{count, printable};

const MAX_VARIANTS: i64 = 100_000;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  labcheck verify --course my-course\n  labcheck verify --pack g15 --variants 1000"
)]
pub struct Args {
    /// How many students' numbers to try
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..=MAX_VARIANTS))]
    variants: u32,
    /// Run the course's code without isolation
    #[arg(long)]
    no_sandbox: bool,
}

pub fn run(args: &Args, shared: &Shared) -> Result<ExitCode> {
    ensure!(shared.student.is_none(), "verify makes up its own students; leave --student out");
    let course = shared.course()?;
    let mut problems = if shared.pack.is_none() { verify::strays(&course) } else { Vec::new() };
    let isolation = if args.no_sandbox { Isolation::Off } else { Isolation::IfAvailable };
    let settings = Settings { isolation, ..shared.settings(&course) };
    let pool = thread_pool(None)?;
    let variants = args.variants as usize;
    let mut notes = 0;
    for name in shared.pack_names(&course) {
        let test = || pool.install(|| verify::pack(&course, &name, settings.clone(), variants));
        let outcome = output::while_busy(format!("Testing {name}"), test)?;
        if !outcome.exercises.is_empty() {
            output::print(&printable(&summary(&name, variants, &outcome)?))?;
        }
        notes += outcome.remarks.len();
        problems.extend(outcome.problems);
    }
    Problems::check(problems)?;
    match shared.course {
        Some(_) if notes > 0 => {
            output::print(&format!("No problems, but {} above.\n", count(notes, "note")))?
        }
        Some(_) => output::print("No problems.\n")?,
        None => {
            output::print("No problems in the built-in packs. For a course of your own, add --course DIR.\n")?
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn summary(name: &str, variants: usize, outcome: &SelfTest) -> Result<String> {
    let has_variants = outcome.exercises.iter().any(|exercise| exercise.has_variants);
    let variants = if has_variants { count(variants, "variant") } else { "no variants".to_owned() };
    let mut text = format!("{name}: {variants}, {}\n", count(outcome.samples, "sample"));
    let width = outcome.exercises.iter().map(|exercise| exercise.id.len()).fold("exercise".len(), usize::max);
    writeln!(
        text,
        "  {:width$}  parts  mistakes tried  worst collision rate  own numbers in {CLASS_SIZE}",
        "exercise"
    )?;
    let percent =
        |share: &Option<f64>| share.map_or("-".to_owned(), |share| format!("{:.1}%", 100.0 * share));
    for Measures { id, parts, mistakes, collision_rate, own_numbers, .. } in &outcome.exercises {
        let (collisions, own) = (percent(collision_rate), percent(own_numbers));
        writeln!(text, "  {id:width$}  {parts:5}  {mistakes:14}  {collisions:>20}  {own:>19}")?;
    }
    outcome.remarks.iter().try_for_each(|remark| writeln!(text, "  note: {remark}"))?;
    Ok(text + "\n")
}
