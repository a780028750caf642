//! `labcheck completions`

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use super::{Cli, output};

const EXAMPLES: &str = "\
Examples:
  labcheck completions bash > ~/.local/share/bash-completion/completions/labcheck
  labcheck completions zsh > ~/.zfunc/_labcheck
  labcheck completions fish > ~/.config/fish/completions/labcheck.fish
  labcheck completions powershell >> $PROFILE";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell that will read the script
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "labcheck", &mut script);
    output::print(&String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
