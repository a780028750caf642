//! All that differs between operating systems.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod unconfined;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use unconfined::*;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// What a confined process may touch.
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux confines a process"))]
pub struct Access<'a> {
    pub readable: &'a [PathBuf],
    pub scratch: &'a Path,
}

/// Limits that need no sandbox.
#[derive(Clone, Copy)]
pub struct Limits {
    pub memory_bytes: u64,
    /// The user id to run as.
    pub user: Option<u32>,
}

pub struct Started {
    pub child: Box<dyn Running>,
    pub input: Box<dyn Write + Send>,
    pub output: Box<dyn Read + Send>,
    pub errors: Box<dyn Read + Send>,
}

/// A running process. Dropping it kills it, with any that it started, and waits for its end.
pub trait Running {
    fn id(&self) -> u32;

    /// Kills it without waiting.
    fn kill(&mut self);
}

/// What a process has used so far; zero where the system does not tell.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub cpu: Duration,
    /// Time spent ready to run while other processes had the cores.
    pub queued: Duration,
    /// Whether it is running or waiting for a core now. `queued` does not yet include the current wait.
    pub is_runnable: bool,
    pub threads: u64,
    /// The memory that it has written to. Space that it has only reserved does not count.
    pub memory_bytes: u64,
    /// The size of the files that it has deleted and still holds open.
    pub deleted_bytes: u64,
}

/// Boxes `process` with its three pipes. `child` gets at the `Child` inside it.
fn with_pipes<R: Running + 'static>(
    mut process: R,
    child: fn(&mut R) -> &mut std::process::Child,
) -> std::io::Result<Started> {
    let own = child(&mut process);
    let (Some(input), Some(output), Some(errors)) = (own.stdin.take(), own.stdout.take(), own.stderr.take())
    else {
        return Err(std::io::ErrorKind::BrokenPipe.into());
    };
    Ok(Started {
        child: Box::new(process),
        input: Box::new(input),
        output: Box::new(output),
        errors: Box::new(errors),
    })
}
