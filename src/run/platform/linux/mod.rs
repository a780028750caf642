//! The sandbox: Landlock for files, and seccomp for everything else.

mod files;
mod syscalls;
mod usage;
mod warm;

use std::io;
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

pub use files::system_files;
use rustix::fs::{CWD, RenameFlags, renameat_with};
use seccompiler::BpfProgram;
pub use usage::usage;
pub use warm::Warm;

use super::Access;
use crate::report::Protection;

pub const HIDES_HOME: bool = true;
pub const LIMITS_MEMORY: bool = true;

/// Some installations of Python do not start without these.
pub const INHERITED_VARIABLES: &[&str] = &["LD_LIBRARY_PATH", "PYTHONHOME"];

/// Exchanges two files in one step, and says whether the file system could.
pub fn swap_files(one: &Path, other: &Path) -> bool {
    renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE).is_ok()
}

/// `Sandbox::default()` confines nothing.
#[derive(Default)]
pub struct Sandbox {
    has_landlock: bool,
    filters: Option<[BpfProgram; 2]>,
}

impl Sandbox {
    /// The strongest sandbox that this kernel offers.
    pub fn available() -> Self {
        let filters = syscalls::are_filterable().then(|| syscalls::filters(true)).flatten();
        Self { has_landlock: files::have_landlock(), filters }
    }

    pub fn isolates(&self) -> bool {
        self.has_landlock && self.filters.is_some()
    }

    pub fn protections(&self) -> Vec<Protection> {
        let filtered =
            [Protection::Network, Protection::Processes].into_iter().filter(|_| self.filters.is_some());
        self.isolates().then_some(Protection::Files).into_iter().chain(filtered).collect()
    }

    /// Has the command confine itself just before it starts its program.
    pub fn confine(&self, command: &mut Command, access: &Access<'_>) -> io::Result<()> {
        let ruleset = self.has_landlock.then(|| files::ruleset(access)).transpose()?;
        let filters = self.filters.clone();
        let apply = move || {
            if let Some(ruleset) = &ruleset {
                files::allow_own_entries(ruleset.as_fd(), c"/proc/self");
                files::restrict_self(ruleset.as_fd())?;
            }
            filters.iter().flatten().try_for_each(|filter| {
                seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())
            })
        };
        // SAFETY: the closure makes system calls on data prepared beforehand, and allocates nothing.
        unsafe { command.pre_exec(apply) };
        Ok(())
    }
}
