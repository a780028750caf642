//! One process of a student's program, with a thread for each of its pipes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::platform::{self, Running, Started, Usage};
use super::scratch::Scratch;
use crate::call::{MAX_REPLY_BYTES, Stop};

const MAX_THREADS: u64 = 128;

/// A line that a process wrote, or why no more will come, with the number that it was started under.
pub type Event = (usize, Result<Vec<u8>, Stop>);

pub struct Process {
    /// Declared first, so that it is dead before its folder is removed.
    child: Box<dyn Running>,
    scratch: Scratch,
    input: Sender<String>,
    /// When it was first seen to be taking its time, and what it had used by then.
    stalled: Option<(Instant, Usage)>,
}

impl Process {
    pub fn new(
        started: Started,
        scratch: Scratch,
        number: usize,
        events: SyncSender<Event>,
    ) -> io::Result<Self> {
        let Started { child, input: mut pipe, output } = started;
        let (input, requests) = mpsc::channel::<String>();
        thread::Builder::new()
            .spawn(move || requests.iter().try_for_each(|lines| pipe.write_all(lines.as_bytes())))?;
        thread::Builder::new().spawn(move || {
            let mut output = BufReader::with_capacity(1 << 16, output);
            loop {
                let event = next_line(&mut output);
                let is_last = event.is_err();
                if events.send((number, event)).is_err() || is_last {
                    return;
                }
            }
        })?;
        Ok(Self { child, scratch, input, stalled: None })
    }

    pub fn send(&self, lines: String) {
        // If the process has ended, its output says so.
        let _ = self.input.send(lines);
    }

    /// Starts the time limit afresh.
    pub fn made_progress(&mut self) {
        self.stalled = None;
    }

    /// Whether the process has gone past a limit. Time spent waiting for a core does not count, so
    /// that a busy machine never times a student out.
    pub fn overstep(&mut self, limit: Duration) -> Option<Stop> {
        let now = platform::usage(self.child.id());
        if now.threads > MAX_THREADS || self.scratch.is_overfull(now.deleted_bytes) {
            return Some(Stop::Greedy);
        }
        let (since, then) = *self.stalled.get_or_insert((Instant::now(), now));
        let unhindered = since.elapsed().saturating_sub(now.queued.saturating_sub(then.queued));
        (now.cpu.saturating_sub(then.cpu) > limit || (unhindered > limit && !now.is_runnable))
            .then_some(Stop::Timeout { seconds: limit.as_secs_f64() })
    }

    pub fn kill(&mut self) {
        self.child.kill();
    }

    /// Kills it, and gives the last line that it wrote to standard error.
    pub fn last_words(mut self) -> String {
        self.kill();
        self.child
            .complaint()
            .lines()
            .rfind(|line| !line.trim().is_empty())
            .unwrap_or("it gave no reason")
            .to_owned()
    }
}

fn next_line(output: &mut impl BufRead) -> Result<Vec<u8>, Stop> {
    let mut line = Vec::new();
    match output.take(MAX_REPLY_BYTES as u64).read_until(b'\n', &mut line) {
        Ok(_) if line.ends_with(b"\n") => Ok(line),
        Ok(MAX_REPLY_BYTES) => Err(Stop::ResultTooLarge),
        _ => Err(Stop::Ended),
    }
}
