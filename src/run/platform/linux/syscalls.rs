//! The system calls that a confined process may make. No other has any effect, even for root: no
//! network, signal, new process, change of owner or mode, or change of limits.

use std::collections::BTreeMap;

use libc::*;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Files, within what Landlock allows.
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_lseek, SYS_close, SYS_dup, SYS_dup3,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_readlinkat, SYS_faccessat,
    SYS_unlinkat, SYS_renameat, SYS_renameat2, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_pipe2, SYS_flock,
    SYS_fchdir, SYS_fstatfs,
    // For the socket pair with which an event loop wakes itself.
    SYS_sendto, SYS_recvfrom, SYS_getsockname, SYS_getsockopt,
    // Memory and threads.
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_futex, SYS_set_tid_address,
    SYS_set_robust_list, SYS_rseq, SYS_sched_getaffinity, SYS_sched_yield, SYS_exit, SYS_exit_group,
    // Its own signals, and waiting.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall, SYS_setitimer,
    SYS_nanosleep, SYS_clock_nanosleep, SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
    SYS_eventfd2,
    // Facts about itself and the machine.
    SYS_getpid, SYS_gettid, SYS_getppid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getrandom, SYS_uname,
    SYS_sysinfo, SYS_times, SYS_getrusage, SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday,
];

#[rustfmt::skip]
#[cfg(target_arch = "x86_64")]
const OLDER_FORMS: &[c_long] = &[
    SYS_arch_prctl, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_rmdir, SYS_unlink, SYS_rename,
    SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_wait, SYS_alarm, SYS_pause, SYS_time,
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_FORMS: &[c_long] = &[];

/// Copying a file copies its mode and attributes too, so these report success and do nothing.
const IGNORED: &[c_long] = &[
    SYS_fchmod,
    SYS_fchmodat,
    SYS_listxattr,
    SYS_flistxattr,
    #[cfg(target_arch = "x86_64")]
    SYS_chmod,
];

pub fn are_filterable() -> bool {
    // SAFETY: a null filter is never read; a kernel that has filters says so by answering EFAULT.
    let refused = unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, 0usize) } != 0;
    refused && std::io::Error::last_os_error().raw_os_error() == Some(EFAULT)
}

/// The filters to apply, in order; `None` on a processor that the filter compiler does not know. Those
/// applied before the program starts have to allow `exec`.
pub fn filters(allows_exec: bool) -> Option<[BpfProgram; 2]> {
    let mut ignored: Rules = IGNORED.iter().map(|call| (*call, Vec::new())).collect();
    // With no times given, the call must fail: `Path.touch` takes success to mean that the file exists.
    let gives_times = SeccompCondition::new(2, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, 0).ok()?;
    ignored.insert(SYS_utimensat, vec![SeccompRule::new(vec![gives_times]).ok()?]);
    // A filter has one action for all its rules, so there are two: the first fakes success, the second allows.
    let mut allowed = allowed(allows_exec)?;
    allowed.extend(ignored.clone());
    // ENOSYS makes the C library fall back to an older call where there is one, as from clone3 to clone.
    let refusal = SeccompAction::Errno(ENOSYS as u32);
    Some([
        compile(ignored, SeccompAction::Errno(0), SeccompAction::Allow)?,
        compile(allowed, SeccompAction::Allow, refusal)?,
    ])
}

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

fn compile(rules: Rules, on_match: SeccompAction, otherwise: SeccompAction) -> Option<BpfProgram> {
    SeccompFilter::new(rules, otherwise, on_match, std::env::consts::ARCH.try_into().ok()?)
        .ok()?
        .try_into()
        .ok()
}

fn allowed(allows_exec: bool) -> Option<Rules> {
    let mut rules = Rules::new();
    let exec = allows_exec.then_some(&SYS_execve);
    rules.extend(ALLOWED.iter().chain(OLDER_FORMS).chain(exec).map(|call| (*call, Vec::new())));

    // Early Landlock lets a read-only open truncate a file.
    let opens = |flags: u8| {
        let modes = [(O_TRUNC, 0), (O_ACCMODE, O_WRONLY), (O_ACCMODE, O_RDWR)];
        any_of(modes.map(|(mask, value)| (flags, MaskedEq(mask as u64), value as u64)))
    };
    // A folder that its owner cannot list would hide files from the check on the scratch folder's size.
    let makes_folder = |mode: u8| any_of([(mode, MaskedEq(0o700), 0o700)]);
    rules.insert(SYS_openat, opens(2)?);
    rules.insert(SYS_mkdirat, makes_folder(2)?);
    #[cfg(target_arch = "x86_64")]
    rules.extend([(SYS_open, opens(1)?), (SYS_mkdir, makes_folder(1)?)]);

    let commands = [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK];
    rules.insert(SYS_fcntl, any_of(commands.map(|command| (1, Eq, command as u64)))?);
    rules.insert(
        SYS_ioctl,
        any_of([TCGETS, FIOCLEX, FIONCLEX, FIONBIO].map(|request| (1, Eq, u64::from(request as u32))))?,
    );
    rules.insert(SYS_clone, any_of([(0, MaskedEq(CLONE_THREAD as u64), CLONE_THREAD as u64)])?);
    let reads_limit = SeccompCondition::new(2, SeccompCmpArgLen::Qword, Eq, 0).ok()?;
    rules.insert(SYS_prlimit64, vec![SeccompRule::new(vec![reads_limit]).ok()?]);
    // Only stream pairs are allowed: a datagram socket could send to any address.
    rules.insert(SYS_socketpair, any_of([(1, MaskedEq(0xf), SOCK_STREAM as u64)])?);
    // Shared anonymous memory is refused, because it would escape the memory limit.
    let sharing = (MAP_SHARED | MAP_ANONYMOUS) as u64;
    rules.insert(
        SYS_mmap,
        any_of([0, MAP_SHARED, MAP_ANONYMOUS].map(|flags| (3, MaskedEq(sharing), flags as u64)))?,
    );
    Some(rules)
}

/// Allows a call when any one of these tests of an argument holds.
fn any_of<const N: usize>(tests: [(u8, SeccompCmpOp, u64); N]) -> Option<Vec<SeccompRule>> {
    let rule = |(argument, test, value)| {
        SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value).ok()?])
            .ok()
    };
    tests.into_iter().map(rule).collect()
}
