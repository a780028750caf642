//! An interpreter that has imported what students will, and forks a confined process for each of them.

use std::ffi::CString;
use std::io::{self, IoSlice, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};
use seccompiler::BpfProgram;

use super::{files, syscalls};
use crate::run::lock::locked;
use crate::run::platform::unix::Group;
use crate::run::platform::{Access, Running, Started};

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Warm {
    socket: Mutex<UnixStream>,
    _server: Group,
}

impl Warm {
    /// Starts `server` with two more arguments: the filters that confine a child, and the modules to import.
    pub fn start(mut server: Command, ahead: &[&str]) -> io::Result<Self> {
        let in_hexadecimal = |filter: BpfProgram| {
            let bytes = filter
                .iter()
                .flat_map(|op| [&op.code.to_ne_bytes()[..], &[op.jt, op.jf], &op.k.to_ne_bytes()].concat());
            bytes.map(|byte| format!("{byte:02x}")).collect::<String>()
        };
        let filters = syscalls::filters(false).ok_or(io::ErrorKind::Unsupported)?.map(in_hexadecimal);
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(PATIENCE))?;
        server.args([filters.join(" "), ahead.join(" ")]);
        server.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { socket: Mutex::new(ours), _server: Group(server.spawn()?) })
    }

    pub fn fork(&self, access: &Access<'_>) -> io::Result<Started> {
        let ruleset = files::ruleset(access)?;
        let ((their_input, mut input), (output, their_output)) = (io::pipe()?, io::pipe()?);
        let (errors, their_errors) = io::pipe()?;
        let descriptors = [their_input.as_fd(), their_output.as_fd(), their_errors.as_fd(), ruleset.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(4))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&descriptors));
        let request = access.scratch.as_os_str().as_bytes();

        let mut id = [0; 4];
        {
            let mut socket = locked(&self.socket);
            sendmsg(&*socket, &[IoSlice::new(request)], &mut control, SendFlags::NOSIGNAL)?;
            socket.read_exact(&mut id)?;
        }
        let id = u32::from_le_bytes(id);
        let process = Pid::from_raw(id as i32).ok_or(io::ErrorKind::InvalidData)?;
        let child = Forked { id, handle: pidfd_open(process, PidfdFlags::empty())? };
        files::allow_own_entries(ruleset.as_fd(), &CString::new(format!("/proc/{id}"))?);
        input.write_all(b"\n")?;
        Ok(Started {
            child: Box::new(child),
            input: Box::new(input),
            output: Box::new(output),
            errors: Box::new(errors),
        })
    }
}

/// A child of the warm server. It is held by a pidfd, because its id may be reused once it ends.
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
