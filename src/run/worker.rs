//! One of a program's processes: how far it has come, and what it has still to answer.

use std::collections::VecDeque;
use std::time::Duration;

use super::process::Process;
use crate::run::call::{Call, Frame, Outcome};

#[derive(Default)]
pub struct Worker<'a> {
    /// The process, and the number that its events carry.
    pub process: Option<(usize, Process)>,
    pub stage: Stage,
    pub waiting: VecDeque<&'a Call>,
    /// The top-level statements that this process has begun, each by its key; the last may be running.
    pub statements: Vec<(String, Frame)>,
    /// What the call, or the loading, has printed so far.
    pub printed: String,
    /// The time that earlier processes spent on loading, before a statement stopped them.
    pub time_lost: Duration,
}

#[derive(Default)]
pub enum Stage {
    /// Only the adapter has run so far, so a failure here is not the student's.
    #[default]
    Starting,
    Loading,
    /// A call under the longer time limit: a `command`'s first call, or one whose result is being encoded.
    LongCall,
    Calling,
    LoadFailed(Outcome),
}

impl Worker<'_> {
    pub fn is_busy(&self) -> bool {
        self.process.is_some()
            && (!self.waiting.is_empty() || matches!(self.stage, Stage::Starting | Stage::Loading))
    }

    pub fn made_progress(&mut self) {
        self.process.iter_mut().for_each(|(_, process)| process.made_progress());
    }

    pub fn send_waiting(&self) {
        self.process
            .iter()
            .for_each(|(_, process)| process.send(self.waiting.iter().map(|call| call.line()).collect()));
    }

    pub fn loading_time(&self) -> Duration {
        self.time_lost + self.process.as_ref().map_or(Duration::ZERO, |(_, process)| process.time_used())
    }
}
