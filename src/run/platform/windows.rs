//! Starting and ending a process on Windows.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_JOB_MEMORY, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use super::{Limits, Running, Started, with_pipes};

/// `py` is the launcher, which is on `PATH` even when Python is not.
pub const PYTHON_NAMES: &[&str] = &["python", "py", "python3"];

/// Keeps the process off our console, where it could write or see Ctrl-C.
pub fn limit(command: &mut Command, _limits: Limits) {
    command.creation_flags(CREATE_NO_WINDOW);
}

/// The process joins its job object as it starts, long before Python can have read a student's code.
pub fn start(command: &mut Command, limits: Limits) -> io::Result<Started> {
    let job = Job { object: job_object(limits)?, child: command.spawn()? };
    // SAFETY: both handles are open.
    succeeded(unsafe { AssignProcessToJobObject(job.object.as_raw_handle(), job.child.as_raw_handle()) })?;
    with_pipes(job, |job| &mut job.child)
}

/// A job whose processes share the memory limit, crash without a dialog, and die when labcheck does.
fn job_object(limits: Limits) -> io::Result<OwnedHandle> {
    // SAFETY: null asks for the default security and no name.
    let handle = unsafe { CreateJobObjectW(std::ptr::null(), std::ptr::null()) };
    succeeded((!handle.is_null()).into())?;
    // SAFETY: the handle is open, and nothing else owns it.
    let object = unsafe { OwnedHandle::from_raw_handle(handle) };

    let memory = usize::try_from(limits.memory_bytes).unwrap_or(usize::MAX);
    let mut rules = JOBOBJECT_EXTENDED_LIMIT_INFORMATION { JobMemoryLimit: memory, ..Default::default() };
    rules.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_JOB_MEMORY
        | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
        | JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    let (kind, size) = (JobObjectExtendedLimitInformation, size_of_val(&rules) as u32);
    // SAFETY: `rules` is the structure that `kind` names, and `size` is its size.
    succeeded(unsafe { SetInformationJobObject(handle, kind, (&raw const rules).cast(), size) })?;
    Ok(object)
}

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Does nothing: on Windows the temporary folder is already private to the user.
pub fn keep_private(_folder: &mut tempfile::Builder<'_, '_>) {}

/// Free space is not measured on Windows, so a program that meets a full disk is held for review.
pub fn free_bytes(_folder: &Path) -> Option<u64> {
    None
}

pub fn hand_over(_path: &Path, _user: u32) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

struct Job {
    object: OwnedHandle,
    child: Child,
}

impl Running for Job {
    fn id(&self) -> u32 {
        self.child.id()
    }

    fn kill(&mut self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.object.as_raw_handle(), 1) };
        // It may have ended already, or have failed to join the job.
        let _ = self.child.kill();
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
    }
}
