//! A Python that has imported what students will, and forks a confined process for each of them.

use std::ffi::CString;
use std::io::{self, IoSlice, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

use super::{files, syscalls};
use crate::run::platform::unix::Group;
use crate::run::platform::{Access, Running, Started};

const SERVER: &str = include_str!("../../python/warm.py");
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Warm {
    socket: Mutex<UnixStream>,
    _server: Group,
}

impl Warm {
    /// `python` makes the command that runs the given source; `arguments` are the modules to import
    /// ahead, and then the sources that each child needs.
    pub fn start(python: impl FnOnce(&str) -> Command, arguments: &[&str]) -> io::Result<Self> {
        let filter = syscalls::filter(false).ok_or(io::ErrorKind::Unsupported)?;
        let bytes = filter
            .iter()
            .flat_map(|op| [&op.code.to_ne_bytes()[..], &[op.jt, op.jf], &op.k.to_ne_bytes()].concat());
        let filter: String = bytes.map(|byte| format!("{byte:02x}")).collect();
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(PATIENCE))?;
        let mut command = python(SERVER);
        command
            .arg(filter)
            .args(arguments)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Ok(Self { socket: Mutex::new(ours), _server: Group(command.spawn()?) })
    }

    pub fn fork(&self, module: &str, access: &Access<'_>) -> io::Result<Started> {
        let ruleset = files::ruleset(access)?;
        let ((their_input, mut input), (output, their_output)) = (io::pipe()?, io::pipe()?);
        let descriptors = [their_input.as_fd(), their_output.as_fd(), ruleset.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&descriptors));
        let request = [access.scratch.as_os_str().as_bytes(), b"\0", module.as_bytes()].concat();

        let mut id = [0; 4];
        {
            let mut socket = self.socket.lock().unwrap_or_else(PoisonError::into_inner);
            sendmsg(&*socket, &[IoSlice::new(&request)], &mut control, SendFlags::NOSIGNAL)?;
            socket.read_exact(&mut id)?;
        }
        let id = u32::from_le_bytes(id);
        let process = Pid::from_raw(id as i32).ok_or(io::ErrorKind::InvalidData)?;
        let child = Forked { id, handle: pidfd_open(process, PidfdFlags::empty())? };
        files::allow_own_entries(ruleset.as_fd(), &CString::new(format!("/proc/{id}"))?);
        input.write_all(b"\n")?;
        Ok(Started { child: Box::new(child), input: Box::new(input), output: Box::new(output) })
    }
}

/// The server's child. Its id may be reused once it ends, so it is held by a descriptor.
struct Forked {
    id: u32,
    handle: OwnedFd,
}

impl Running for Forked {
    fn id(&self) -> u32 {
        self.id
    }

    fn kill(&mut self) {
        // It may have ended already.
        let _ = pidfd_send_signal(&self.handle, Signal::KILL);
    }
}

impl Drop for Forked {
    fn drop(&mut self) {
        self.kill();
        let _ = rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&self.handle, PollFlags::IN)], None));
    }
}
