//! `labcheck eval`

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::output;
use crate::formula::Formula;
use crate::submission::files::read_bounded;
use crate::text;
use crate::value::Value;

const MAX_GIVEN_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labcheck eval 'kmeans([0, 2, 8, 10], [0, 10]).centers'\n  \
    labcheck eval 'std(train)' --given numbers.json")]
pub struct Args {
    /// A Python expression, in which lists behave as NumPy arrays
    #[arg(allow_hyphen_values = true)]
    formula: String,
    /// A JSON object that gives the formula's names their values
    #[arg(long, value_name = "FILE.json")]
    given: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let formula = Formula::parse(&args.formula)?;
    let given = match &args.given {
        Some(path) => read(path).with_context(|| format!("cannot read the givens in {}", path.display()))?,
        None => Value::None,
    };
    let value = formula.eval(&|name| given.get(name).cloned())?;
    output::print(&(serde_json::to_string(&value)? + "\n"))?;
    Ok(ExitCode::SUCCESS)
}

fn read(path: &Path) -> Result<Value> {
    let json = match read_bounded(File::open(path)?, 0, MAX_GIVEN_BYTES) {
        Ok(bytes) => text::decode(&bytes),
        Err(cause) => bail!("it {cause}"),
    };
    let advice = r#"write a JSON object, such as {"train": [0, 2]}"#;
    let is_finite = |leaf: &&Value| leaf.as_f64().is_none_or(f64::is_finite);
    match crate::value::json::read(json.as_bytes()) {
        Ok(given) if !given.leaves().iter().all(is_finite) => {
            bail!("it holds a number that is not finite; {advice}")
        }
        Ok(given) if given.find_object(&|_| true).is_some() => {
            bail!("it holds a value that formulas lack; {advice}")
        }
        Ok(object @ Value::Dict(_)) => Ok(object),
        Ok(_) => bail!("its values have no names; {advice}"),
        Err(error) => bail!("{}; {advice}", error.description(&jiter::Jiter::new(json.as_bytes()))),
    }
}
