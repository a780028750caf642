//! Systems on which labcheck has no sandbox.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Access, Started, Usage};
use crate::report::Protection;

pub const HIDES_HOME: bool = false;
pub const LIMITS_MEMORY: bool = false;

/// Python finds its system libraries and the user's packages through these.
pub const INHERITED_VARIABLES: &[&str] =
    &["HOME", "PATH", "SYSTEMROOT", "APPDATA", "USERPROFILE", "PYTHONHOME"];

/// Files cannot be exchanged in one step here.
pub fn swap_files(_one: &Path, _other: &Path) -> bool {
    false
}

#[derive(Default)]
pub struct Sandbox {}

impl Sandbox {
    pub fn available() -> Self {
        Self {}
    }

    pub fn isolates(&self) -> bool {
        false
    }

    pub fn protections(&self) -> Vec<Protection> {
        Vec::new()
    }

    pub fn confine(&self, _command: &mut Command, _access: &Access<'_>) -> io::Result<()> {
        Ok(())
    }
}

pub enum Warm {}

impl Warm {
    pub fn start(_server: Command, _ahead: &[&str]) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn fork(&self, _access: &Access<'_>) -> io::Result<Started> {
        match *self {}
    }
}

pub fn system_files() -> Vec<PathBuf> {
    Vec::new()
}

pub fn usage(_process: u32) -> Usage {
    Usage::default()
}
