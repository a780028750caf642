//! Starting and ending a process on Linux and macOS.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process_group, setrlimit};

use super::{Limits, Running, Started, with_pipes};

pub const PYTHON_NAMES: &[&str] = &["python3", "python"];

const MAX_FILE_BYTES: u64 = 512 << 20;
/// Headroom over the memory limit for what libraries allocate and never touch. Real use is measured separately.
const SPARE_DATA: u64 = 1 << 30;
/// Headroom for address space that is only reserved, which costs almost nothing.
const SPARE_ADDRESS_SPACE: u64 = 16 << 30;
const MAX_OPEN_FILES: u64 = 256;

/// Makes the command apply the limits in its child, before any `pre_exec` step that is added later.
pub fn limit(command: &mut Command, limits: Limits) {
    command.process_group(0);
    if let Some(user) = limits.user {
        command.uid(user).gid(user);
    }
    let apply = move || {
        let most = [
            (Resource::Data, limits.memory_bytes + SPARE_DATA),
            (Resource::As, limits.memory_bytes + SPARE_ADDRESS_SPACE),
            (Resource::Fsize, MAX_FILE_BYTES),
            (Resource::Nofile, MAX_OPEN_FILES),
            (Resource::Core, 0),
        ];
        for (resource, most) in most {
            // This fails only if the limit is already lower, or for memory on macOS, which does not enforce it.
            let _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
        }
        #[cfg(target_os = "linux")]
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        Ok(())
    };
    // SAFETY: the closure makes system calls and nothing else.
    unsafe { command.pre_exec(apply) };
}

/// On Linux the process dies with the thread that starts it, so that thread must outlive it.
pub fn start(command: &mut Command, _limits: Limits) -> io::Result<Started> {
    with_pipes(Group(command.spawn()?), |group| &mut group.0)
}

pub fn keep_private(folder: &mut tempfile::Builder<'_, '_>) {
    folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
}

pub fn free_bytes(folder: &Path) -> Option<u64> {
    rustix::fs::statvfs(folder).ok().map(|disk| disk.f_bavail * disk.f_frsize)
}

pub fn hand_over(path: &Path, user: u32) -> io::Result<()> {
    std::os::unix::fs::lchown(path, Some(user), Some(user))
}

/// A child that leads its own process group.
pub(super) struct Group(pub Child);

impl Running for Group {
    fn id(&self) -> u32 {
        self.0.id()
    }

    fn kill(&mut self) {
        // It may have ended already, or have left its group.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.kill();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
        let _ = self.0.wait();
    }
}
