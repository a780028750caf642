//! Which files a confined process may open.

use std::ffi::CStr;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;

use landlock::{
    ABI, Access as _, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, path_beneath_rules,
};
use rustix::fs::{Mode, OFlags};

use super::Access;

/// Older kernels enforce the rights that they know; the seccomp filter covers the rest.
const RIGHTS: ABI = ABI::V5;

/// Shared libraries, the data of the system's packages, and the few settings that libraries read.
const SYSTEM: &[&str] = &[
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/share",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/usr/local/share",
    "/nix/store",
    "/home/linuxbrew/.linuxbrew",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/timezone",
    "/etc/os-release",
    "/etc/fonts",
    "/etc/matplotlibrc",
    "/etc/ssl/certs",
    // Python's `mimetypes` opens each of these that it can see.
    "/etc/mime.types",
    "/etc/httpd/mime.types",
    "/etc/httpd/conf/mime.types",
    "/etc/apache/mime.types",
    "/etc/apache2/mime.types",
    "/usr/local/etc/mime.types",
    "/dev/zero",
    "/dev/random",
    "/dev/urandom",
    // Libraries count the cores and the memory.
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup/cpu.max",
    "/sys/fs/cgroup/cpu/cpu.cfs_quota_us",
    "/sys/fs/cgroup/cpu/cpu.cfs_period_us",
];

pub fn system_files() -> Vec<PathBuf> {
    let search_path = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let searched = std::env::split_paths(&search_path).filter(|folder| folder.is_absolute());
    SYSTEM.iter().map(PathBuf::from).chain(searched).collect()
}

pub fn have_landlock() -> bool {
    let created = Ruleset::default().handle_access(AccessFs::from_all(ABI::V1)).and_then(Ruleset::create);
    created.is_ok_and(|ruleset| Option::<OwnedFd>::from(ruleset).is_some())
}

pub fn ruleset(access: &Access<'_>) -> io::Result<OwnedFd> {
    let build = || -> Result<Option<OwnedFd>, RulesetError> {
        let scratch = landlock::make_bitflags!(AccessFs::{
            ReadFile | ReadDir | WriteFile | Truncate | MakeReg | MakeDir | RemoveFile | RemoveDir | Refer
        });
        let ruleset = Ruleset::default()
            .handle_access(AccessFs::from_all(RIGHTS))?
            .create()?
            .add_rules(path_beneath_rules(access.readable, AccessFs::from_read(RIGHTS)))?
            .add_rules(path_beneath_rules([access.scratch, "/dev/null".as_ref()], scratch))?;
        Ok(ruleset.into())
    };
    build().map_err(io::Error::other)?.ok_or(io::ErrorKind::Unsupported.into())
}

/// Lets a process read its own memory map and status, as scikit-learn does. These exist only once
/// the process does, so this runs between fork and exec, where it must not allocate.
pub fn allow_own_entries(ruleset: BorrowedFd<'_>, folder: &CStr) {
    #[repr(C, packed)]
    struct PathBeneath {
        allowed: u64,
        parent: i32,
    }
    const RULE_PATH_BENEATH: usize = 1;
    let flags = OFlags::PATH | OFlags::CLOEXEC;
    let Ok(folder) = rustix::fs::open(folder, flags, Mode::empty()) else { return };
    for name in [c"maps", c"status", c"stat", c"statm"] {
        let Ok(entry) = rustix::fs::openat(&folder, name, flags, Mode::empty()) else { continue };
        let rule = PathBeneath { allowed: AccessFs::ReadFile as u64, parent: entry.as_raw_fd() };
        // SAFETY: `rule` has the kernel's layout and outlives the call. A failure only leaves less allowed.
        unsafe {
            libc::syscall(
                libc::SYS_landlock_add_rule,
                ruleset.as_raw_fd(),
                RULE_PATH_BENEATH,
                &raw const rule,
                0,
            )
        };
    }
}

pub fn restrict_self(ruleset: BorrowedFd<'_>) -> io::Result<()> {
    rustix::thread::set_no_new_privs(true)?;
    // SAFETY: the call takes a descriptor and flags, and no pointer.
    match unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
