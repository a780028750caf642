//! One process of a student's program, with a thread for each of its pipes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use super::platform::{self, Running, Started, Usage};
use super::program::Adapter;
use super::scratch::Scratch;
use crate::run::call::{MAX_REPLY_BYTES, Stop, weight};
use crate::run::stopwatch::Stopwatch;

const MAX_THREADS: u64 = 128;
/// What comes before each message, where those share the output with the student's prints.
const MARK: u8 = 0x1e;
/// How much of what is printed between two messages is passed on.
const MAX_PRINTED_BYTES: usize = 8192;
/// How much of the end of standard error is kept.
const LAST_WORDS_BYTES: usize = 1500;
/// How long to wait for standard error to close. Without the sandbox, a grandchild may keep it open.
const LAST_WORDS_WAIT: Duration = Duration::from_secs(2);

/// A process's launch number, and what came from its standard output.
pub type Event = (usize, Output);

pub enum Output {
    Line(Vec<u8>),
    Printed(String),
    LineTooLong,
    Closed,
}

pub struct Process {
    /// Declared before `scratch`, so that the process is killed before its folder is removed.
    child: Box<dyn Running>,
    scratch: Scratch,
    input: Sender<String>,
    last_words: Receiver<String>,
    stopwatch: Stopwatch,
    usage: Usage,
    /// The time since the process last made progress; `None` until the next measurement.
    step: Option<Time>,
    life: Time,
}

/// Time that counts against a process.
#[derive(Clone, Copy, Default)]
struct Time {
    wall: Duration,
    queued: Duration,
    cpu: Duration,
}

impl Time {
    /// Time spent waiting for a core does not count, so that a busy machine never times a student out.
    fn counted(&self, is_runnable: bool) -> Duration {
        if is_runnable { self.cpu } else { self.cpu.max(self.wall.saturating_sub(self.queued)) }
    }
}

impl Process {
    pub fn new(
        started: Started,
        scratch: Scratch,
        adapter: Option<&Adapter>,
        number: usize,
        events: SyncSender<Event>,
    ) -> io::Result<Self> {
        let Started { child, input: mut pipe, output, errors } = started;
        let (input, requests) = mpsc::channel::<String>();
        let translate = adapter.and_then(|adapter| adapter.translate);
        let shares_output = adapter.is_some_and(|adapter| adapter.shares_output);
        let translated = move |lines: String| match translate {
            Some(translate) => lines.lines().map(|line| translate(line) + "\n").collect(),
            None => lines,
        };
        thread::Builder::new().spawn(move || {
            requests.iter().map(translated).try_for_each(|lines| pipe.write_all(lines.as_bytes()))
        })?;
        thread::Builder::new().spawn(move || {
            let mut output = BufReader::with_capacity(1 << 16, output);
            loop {
                if shares_output {
                    pass_prints(&mut output, |text| drop(events.send((number, Output::Printed(text)))));
                }
                let event = next_line(&mut output);
                let is_last = !matches!(event, Output::Line(_));
                if events.send((number, event)).is_err() || is_last {
                    return;
                }
            }
        })?;
        let (sender, last_words) = mpsc::channel();
        thread::Builder::new().spawn(move || sender.send(tail(errors)))?;
        let (usage, life) = Default::default();
        Ok(Self { child, scratch, input, last_words, stopwatch: Stopwatch::start(), usage, step: None, life })
    }

    pub fn send(&self, lines: String) {
        // A failed send means that the process has ended, which `Output::Closed` reports.
        let _ = self.input.send(lines);
    }

    /// Starts the time limit afresh.
    pub fn made_progress(&mut self) {
        self.step = None;
    }

    pub fn time_used(&self) -> Duration {
        self.life.counted(self.usage.is_runnable)
    }

    /// Measures the process, and gives the limit that it has passed, if any.
    pub fn passed_limit(&mut self, time: Duration, memory_bytes: u64) -> Option<Stop> {
        let (before, now) = (self.usage, platform::usage(self.child.id()));
        self.usage = now;
        // Time during which labcheck was suspended is not charged: the process may have been waiting for it.
        if let Some(lap) = self.stopwatch.lap() {
            for time in self.step.iter_mut().chain([&mut self.life]) {
                time.wall += lap;
                time.queued += now.queued.saturating_sub(before.queued);
                time.cpu += now.cpu.saturating_sub(before.cpu);
            }
        }
        if now.memory_bytes > memory_bytes {
            Some(Stop::OutOfMemory)
        } else if now.threads > MAX_THREADS || self.scratch.is_overfull(now.deleted_bytes) {
            Some(Stop::TooManyFilesOrThreads)
        } else {
            let is_late = self.step.get_or_insert_default().counted(now.is_runnable) > time;
            is_late.then_some(Stop::Timeout { seconds: time.as_secs_f64() })
        }
    }

    pub fn kill(&mut self) {
        self.child.kill();
    }

    /// Kills it, and gives the end of what it wrote to standard error.
    pub fn last_words(&mut self) -> String {
        self.kill();
        self.last_words.recv_timeout(LAST_WORDS_WAIT).unwrap_or_default()
    }
}

/// Reads up to the next mark. The start of what it finds is passed on at once, since a hang may follow.
fn pass_prints(output: &mut impl BufRead, mut pass: impl FnMut(String)) {
    let mut room = MAX_PRINTED_BYTES;
    while let Ok(chunk @ [_, ..]) = output.fill_buf() {
        let (mark, length) = (chunk.iter().position(|byte| *byte == MARK), chunk.len());
        let shown = mark.unwrap_or(length).min(room);
        if shown > 0 {
            pass(String::from_utf8_lossy(&chunk[..shown]).into_owned());
            room -= shown;
        }
        output.consume(mark.map_or(length, |at| at + 1));
        if mark.is_some() {
            return;
        }
    }
}

fn next_line(output: &mut impl BufRead) -> Output {
    let mut line = Vec::new();
    match output.take(MAX_REPLY_BYTES as u64 + 1).read_until(b'\n', &mut line) {
        Ok(_) if weight(&line) > MAX_REPLY_BYTES => Output::LineTooLong,
        Ok(_) if line.ends_with(b"\n") => {
            // JSON cannot hold the mark, so any earlier one was printed by the student.
            line.drain(..line.iter().rposition(|byte| *byte == MARK).map_or(0, |at| at + 1));
            Output::Line(line)
        }
        _ => Output::Closed,
    }
}

fn tail(mut stream: impl Read) -> String {
    let (mut kept, mut chunk) = (Vec::new(), [0; 1 << 14]);
    while let Ok(length @ 1..) = stream.read(&mut chunk) {
        kept.extend(&chunk[..length]);
        kept.drain(..kept.len().saturating_sub(LAST_WORDS_BYTES));
    }
    String::from_utf8_lossy(&kept).trim().to_owned()
}
