//! One of a program's processes: how far it has come, and what it has still to answer.

use std::collections::VecDeque;
use std::time::Duration;

use super::process::Process;
use crate::run::call::{Call, Frame, Outcome};

#[derive(Default)]
pub struct Worker {
    /// The process, and the number that its events carry.
    pub process: Option<(usize, Process)>,
    pub stage: Stage,
    pub waiting: VecDeque<Call>,
    /// Whether the program has run to its end.
    pub is_loaded: bool,
    /// The top-level statements that this process has begun, each by its key; the last may be running.
    pub statements: Vec<(String, Frame)>,
    /// What the call, or the loading since its last pause, has printed so far.
    pub printed: String,
    /// What the program printed before its last pause.
    pub printed_on_loading: String,
    /// The time that earlier processes spent on loading, before a statement stopped them.
    pub time_lost: Duration,
    /// The time that this process had used when the program was loaded.
    pub loaded_at: Duration,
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

impl Worker {
    pub fn is_busy(&self) -> bool {
        self.process.is_some() && (!self.waiting.is_empty() || !self.is_loaded)
    }

    pub fn made_progress(&mut self) {
        self.process.iter_mut().for_each(|(_, process)| process.made_progress());
    }

    pub fn add_printed(&mut self, text: &str, most_bytes: usize) {
        if self.printed.len() < most_bytes {
            self.printed += &crate::text::clip(text, most_bytes - self.printed.len());
        }
    }

    pub fn send_waiting(&self) {
        self.send(self.waiting.iter().map(Call::line).collect());
    }

    /// Sends the calls that belong at this pause, and then has the program go on.
    pub fn send_for_pause(&mut self, pause: &str) {
        let is_due = |call: &Call| call.pause.as_deref() == Some(pause);
        self.waiting.make_contiguous().sort_by_key(|call| !is_due(call));
        self.send(
            self.waiting.iter().take_while(|call| is_due(call)).map(Call::line).collect::<String>() + "\n",
        );
    }

    fn send(&self, lines: String) {
        if let Some((_, process)) = &self.process {
            process.send(lines);
        }
    }

    pub fn calling_time(&self) -> Duration {
        let process = self.process.as_ref().filter(|_| self.is_loaded);
        process.map_or(Duration::ZERO, |(_, process)| process.time_used().saturating_sub(self.loaded_at))
    }

    pub fn loading_time(&self) -> Duration {
        self.time_lost + self.process.as_ref().map_or(Duration::ZERO, |(_, process)| process.time_used())
    }
}
