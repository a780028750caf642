//! Makes calls on one student's program, and replaces a process that hangs or dies.

use std::collections::{HashMap, VecDeque};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use super::process::{Event, Process};
use super::runner::{Program, Runner};
use crate::call::{Call, During, MAX_REPLY_BYTES, Outcome, Outcomes, Raised, Returned, Stop, read_reply};

/// How often the limits are checked.
const TICK: Duration = Duration::from_millis(40);
/// What one function may return over all its calls in a round.
const MAX_FUNCTION_BYTES: usize = 4 * MAX_REPLY_BYTES;

/// One or two processes of a program. An `Err` from any method is a failure of ours.
pub struct Session<'a> {
    runner: &'a Runner,
    program: Program<'a>,
    workers: Vec<Worker<'a>>,
    /// The functions in order of first use, which spreads them over the workers.
    functions: Vec<&'a str>,
    outcomes: Outcomes,
    returned_bytes: HashMap<&'a str, usize>,
    started: usize,
    sender: SyncSender<Event>,
    events: Receiver<Event>,
}

#[derive(Default)]
struct Worker<'a> {
    /// The process, and the number that its events carry.
    process: Option<(usize, Process)>,
    stage: Stage,
    waiting: VecDeque<&'a Call>,
}

#[derive(Default)]
enum Stage {
    /// Only our adapter has run, so what goes wrong is not the student's doing.
    #[default]
    Starting,
    Importing,
    /// A command's first call, which includes its start.
    FirstCall,
    Calling,
    ImportFailed(Outcome),
}

impl<'a> Session<'a> {
    /// The processes start at once, and import the program while the calls are being drawn.
    pub fn start(
        runner: &'a Runner,
        program: Program<'a>,
        needs_two_processes: bool,
    ) -> Result<Self, String> {
        let (sender, events) = mpsc::sync_channel(16);
        let workers = (0..=usize::from(needs_two_processes)).map(|_| Worker::default()).collect();
        let (functions, outcomes, returned_bytes) = Default::default();
        let mut session = Self {
            runner,
            program,
            workers,
            functions,
            outcomes,
            returned_bytes,
            started: 0,
            sender,
            events,
        };
        (0..session.workers.len()).try_for_each(|index| session.launch(index))?;
        Ok(session)
    }

    fn launch(&mut self, index: usize) -> Result<(), String> {
        let (started, scratch) = self.runner.start(&self.program, index)?;
        self.started += 1;
        let process = Process::new(started, scratch, self.started, self.sender.clone())
            .map_err(|error| format!("cannot start a thread: {error}"))?;
        let worker = &mut self.workers[index];
        process.send(worker.waiting.iter().map(|call| call.line()).collect());
        worker.stage = if self.program.command.is_some() { Stage::FirstCall } else { Stage::Starting };
        worker.process = Some((self.started, process));
        Ok(())
    }

    /// Begins a round of calls. No process learns of them before the last round has been collected.
    pub fn send(&mut self, calls: &[&'a Call]) -> Result<(), String> {
        for call in calls.iter().filter(|call| !call.is_bad_input).chain(calls) {
            if !self.functions.contains(&call.function.as_str()) {
                self.functions.push(&call.function);
            }
        }
        self.returned_bytes.clear();
        for index in 0..self.workers.len() {
            let home = |call: &Call| {
                self.functions.iter().position(|function| *function == call.function).unwrap_or(0)
            };
            let is_mine = |call: &&Call| {
                (home(call) + usize::from(call.in_other_process)) % self.workers.len() == index
            };
            let mine: VecDeque<&Call> = calls.iter().copied().filter(is_mine).collect();
            let worker = &mut self.workers[index];
            worker.waiting = mine;
            match (&worker.stage, &mut worker.process) {
                (Stage::ImportFailed(failure), _) => {
                    self.outcomes
                        .extend(worker.waiting.drain(..).map(|call| (call.id.clone(), failure.clone())));
                }
                (_, Some((_, process))) => {
                    process.made_progress();
                    process.send(worker.waiting.iter().map(|call| call.line()).collect());
                }
                (_, None) if worker.waiting.is_empty() => {}
                (_, None) => self.launch(index)?,
            }
        }
        Ok(())
    }

    /// Waits for the round to end.
    pub fn collect(&mut self) -> Result<Outcomes, String> {
        let mut next_tick = Instant::now() + TICK;
        while self.workers.iter().any(Worker::is_busy) {
            if let Ok((number, event)) =
                self.events.recv_timeout(next_tick.saturating_duration_since(Instant::now()))
            {
                let is_sender =
                    |worker: &Worker<'_>| worker.process.as_ref().is_some_and(|(own, _)| *own == number);
                match (self.workers.iter().position(is_sender), event) {
                    (Some(index), Ok(line)) => self.take_line(index, &line)?,
                    (Some(index), Err(why)) => self.give_up(index, why)?,
                    (None, _) => {}
                }
            }
            if Instant::now() >= next_tick {
                self.check_limits()?;
                next_tick = Instant::now() + TICK;
            }
        }
        Ok(std::mem::take(&mut self.outcomes))
    }

    /// Kills the processes without waiting, so that they end side by side while other work goes on.
    pub fn end(&mut self) {
        self.workers
            .iter_mut()
            .flat_map(|worker| &mut worker.process)
            .for_each(|(_, process)| process.kill());
    }

    /// Why the program could not be imported, once a round has been collected.
    pub fn import_failure(&self) -> Option<&Outcome> {
        self.workers.iter().find_map(|worker| match &worker.stage {
            Stage::ImportFailed(failure) => Some(failure),
            _ => None,
        })
    }

    fn check_limits(&mut self) -> Result<(), String> {
        for index in 0..self.workers.len() {
            let worker = &mut self.workers[index];
            let settings = &self.runner.settings;
            let limit = if matches!(worker.stage, Stage::Calling) {
                settings.call_time
            } else {
                settings.import_time
            };
            let is_busy = worker.is_busy();
            let Some((_, process)) = &mut worker.process else { continue };
            if let Some(why) = process.overstep(if is_busy { limit } else { Duration::MAX }) {
                self.give_up(index, why)?;
            }
        }
        Ok(())
    }

    /// A line that answers nothing we are waiting for is something the program printed.
    fn take_line(&mut self, index: usize, line: &[u8]) -> Result<(), String> {
        let worker = &mut self.workers[index];
        let awaited = match (&worker.stage, worker.waiting.front()) {
            (Stage::Starting, _) => "started",
            (Stage::Importing, _) => "imported",
            (_, Some(call)) => &call.id,
            (_, None) => return Ok(()),
        };
        let outcome = match read_reply(line) {
            Ok((id, outcome)) if id == awaited => outcome,
            Err(_) if line.starts_with(format!("{{\"id\":\"{awaited}\"").as_bytes()) => {
                Outcome::Returned(Returned {
                    value: "<a value that cannot be read>".into(),
                    ..Returned::default()
                })
            }
            _ => return Ok(()),
        };
        worker.process.iter_mut().for_each(|(_, process)| process.made_progress());
        match (&worker.stage, outcome) {
            (Stage::Starting, _) => worker.stage = Stage::Importing,
            (Stage::Importing, Outcome::Raised(raised)) => {
                self.fail_import(index, Outcome::Raised(Raised { at_import: true, ..raised }));
            }
            (Stage::Importing, _) => worker.stage = Stage::Calling,
            // Whatever took the memory may still hold it, which would cost the other functions.
            (_, Outcome::Raised(raised)) if raised.is("MemoryError") => {
                let id = worker.waiting[0].id.clone();
                worker.stage = Stage::Calling;
                self.give_up(index, Stop::OutOfMemory)?;
                self.outcomes.insert(id, Outcome::Raised(raised));
            }
            (_, outcome) => {
                worker.stage = Stage::Calling;
                let call = worker.waiting[0];
                let bytes = self.returned_bytes.entry(&call.function).or_default();
                *bytes += line.len();
                if *bytes > MAX_FUNCTION_BYTES {
                    return self.give_up(index, Stop::ResultTooLarge);
                }
                worker.waiting.pop_front();
                self.outcomes.insert(call.id.clone(), outcome);
            }
        }
        Ok(())
    }

    fn fail_import(&mut self, index: usize, failure: Outcome) {
        let worker = &mut self.workers[index];
        self.outcomes.extend(worker.waiting.drain(..).map(|call| (call.id.clone(), failure.clone())));
        worker.process = None;
        worker.stage = Stage::ImportFailed(failure);
    }

    /// Ends a process, blames the call that it was making, and goes on in a new one without that function.
    fn give_up(&mut self, index: usize, why: Stop) -> Result<(), String> {
        let worker = &mut self.workers[index];
        let process = worker.process.take();
        match worker.stage {
            Stage::Starting => {
                let reason = process.map(|(_, process)| process.last_words()).unwrap_or_default();
                return Err(format!("Python did not start: {}", crate::text::clip(&reason, 300)));
            }
            Stage::Importing => {
                self.fail_import(index, Outcome::Stopped { why, during: During::Import });
                return Ok(());
            }
            _ => drop(process),
        }
        let Some(blamed) = worker.waiting.pop_front() else { return Ok(()) };
        self.outcomes.insert(blamed.id.clone(), Outcome::Stopped { why, during: During::ThisCall });
        let is_alike =
            |call: &&Call| call.function == blamed.function && call.is_bad_input == blamed.is_bad_input;
        let skipped: VecDeque<&Call>;
        (skipped, worker.waiting) = worker.waiting.iter().copied().partition(is_alike);
        let outcome = Outcome::Stopped { why, during: During::EarlierCall };
        self.outcomes.extend(skipped.iter().map(|call| (call.id.clone(), outcome.clone())));
        if worker.waiting.is_empty() { Ok(()) } else { self.launch(index) }
    }
}

impl Worker<'_> {
    fn is_busy(&self) -> bool {
        self.process.is_some()
            && (!self.waiting.is_empty() || matches!(self.stage, Stage::Starting | Stage::Importing))
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.end();
    }
}
