//! `--watch`: runs a check again after each save.

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{Event, RecursiveMode, Watcher};

use super::output;
use crate::submission::files::{is_clutter, is_unwatched};

/// How long events must pause before a check, since one save raises several.
const QUIET: Duration = Duration::from_millis(60);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// Ends only when interrupted, or when the folder can no longer be watched.
pub fn forever(
    folder: &Path,
    course: Option<&Path>,
    mut check: impl FnMut() -> Result<ExitCode>,
) -> Result<ExitCode> {
    let (sender, changes) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(|path| is_work(path))) {
            _ = sender.send(());
        }
    })?;
    for watched in [folder].into_iter().chain(course) {
        watcher
            .watch(watched, RecursiveMode::Recursive)
            .with_context(|| format!("cannot watch {}", watched.display()))?;
    }
    loop {
        if std::io::stdout().is_terminal() {
            print!("{CLEAR_SCREEN}");
        }
        if let Err(error) = check() {
            output::error(&error);
        }
        anstream::eprintln!("\nWatching for changes. Press Ctrl-C to stop.");
        changes.recv()?;
        while changes.recv_timeout(QUIET).is_ok() {}
    }
}

fn is_work(path: &Path) -> bool {
    !is_unwatched(&path.file_name().unwrap_or_default().to_string_lossy())
        && !path.iter().any(|name| is_clutter(&name.to_string_lossy()))
}
