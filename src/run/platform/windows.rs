//! Starting and ending a process on Windows.

use std::io;
use std::path::Path;
use std::process::{Child, Command};

use super::{Limits, Running, Started, pipes, read_complaint};

pub const PYTHON_NAMES: &[&str] = &["python", "py", "python3"];

pub fn limit(_command: &mut Command, _limits: Limits) {}

pub fn start(command: &mut Command, _limits: Limits) -> io::Result<Started> {
    let mut job = Job(command.spawn()?);
    let (input, output) = pipes(&mut job.0)?;
    Ok(Started { child: Box::new(job), input, output })
}

/// The folder for temporary files is the user's own already.
pub fn keep_private(_folder: &mut tempfile::Builder<'_, '_>) {}

pub fn hand_over(_path: &Path, _user: u32) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

struct Job(Child);

impl Running for Job {
    fn id(&self) -> u32 {
        self.0.id()
    }

    fn kill(&mut self) {
        let _ = self.0.kill();
    }

    fn complaint(&mut self) -> String {
        read_complaint(&mut self.0)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.kill();
        let _ = self.0.wait();
    }
}
