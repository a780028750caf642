//! Writing to the terminal.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::render::sheet::{self, Sheet};
use crate::text::printable;

/// Colour codes are dropped unless this is a terminal. A reader that has gone away is no failure.
pub fn print(text: &str) -> Result<()> {
    // Stripping first makes this one write, where the stream would make one for each line.
    let is_plain = anstream::AutoStream::choice(&std::io::stdout()) == anstream::ColorChoice::Never;
    let text = if is_plain { &anstream::adapter::strip_str(text).to_string() } else { text };
    let mut stdout = anstream::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(&(serde_json::to_string_pretty(value)? + "\n"))
}

pub fn print_sheet(sheet: &Sheet) -> Result<()> {
    print(&sheet::terminal(sheet, width()))
}

/// Shows in a terminal what is going on, and for how long, until the work is done.
pub fn while_busy<T>(doing: String, work: impl FnOnce() -> T) -> Result<T> {
    let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})")?;
    let line = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
    line.set_message(printable(&doing).into_owned());
    line.enable_steady_tick(Duration::from_millis(200));
    Ok(work())
}

/// Writes a file, and makes its folder.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
    written.with_context(|| format!("cannot write {}", path.display()))
}

pub fn error(error: &anyhow::Error) {
    let style = Style::new().bold().fg_color(Some(AnsiColor::Red.into()));
    // There is nowhere left to report a failure to write this.
    _ = writeln!(anstream::stderr(), "{style}error:{style:#} {}", printable(&format!("{error:#}")));
}

pub fn width() -> usize {
    terminal_size::terminal_size().map_or(100, |(width, _)| usize::from(width.0).clamp(40, 100))
}
