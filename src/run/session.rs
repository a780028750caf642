//! Makes calls on one student's program, and replaces a process that hangs or dies.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::process::{Event, Output, Process};
use super::program::Program;
use super::runner::Runner;
use super::worker::{Stage, Worker};
use crate::run::call::{
    Call, During, Failure, MAX_REPLY_BYTES, Message, Outcome, Replies, Reply, Returned, Skipped, Stop, weight,
};
use crate::value::Object;

/// How often the limits are checked.
const TICK: Duration = Duration::from_millis(40);
/// What one function may return over all its calls in a round.
const MAX_FUNCTION_BYTES: usize = 2 * MAX_REPLY_BYTES;
/// All the top-level statements together may take this many times as long as one may.
const LOADING_TIME_FACTOR: u32 = 10;
/// The most top-level statements that may each stop a process.
const MAX_STOPPED_STATEMENTS: usize = 20;
const MAX_STATEMENTS: usize = 100_000;

/// The one or two processes that run a program. An `Err` is always labcheck's failure, never the student's.
pub struct Session<'a> {
    runner: &'a Runner,
    program: Program,
    workers: Vec<Worker<'a>>,
    /// The functions in order of first use. A function's position decides which worker it goes to.
    functions: Vec<&'a str>,
    replies: Replies,
    returned_bytes: HashMap<&'a str, usize>,
    /// By the statement's key.
    skipped: IndexMap<String, Arc<Skipped>>,
    printed_on_loading: Option<String>,
    started: usize,
    sender: SyncSender<Event>,
    events: Receiver<Event>,
}

impl<'a> Session<'a> {
    /// Starts the processes at once, so that they load the program while the caller draws the calls.
    pub fn start(runner: &'a Runner, program: Program, needs_two_processes: bool) -> Result<Self, String> {
        let (sender, events) = mpsc::sync_channel(1);
        let mut session = Self {
            runner,
            program,
            workers: (0..=usize::from(needs_two_processes)).map(|_| Worker::default()).collect(),
            functions: Vec::new(),
            replies: Replies::new(),
            returned_bytes: HashMap::new(),
            skipped: IndexMap::new(),
            printed_on_loading: None,
            started: 0,
            sender,
            events,
        };
        (0..session.workers.len()).try_for_each(|index| session.launch(index))?;
        Ok(session)
    }

    /// Makes a round of calls and waits for the replies. A process never sees a later round's calls early.
    pub fn call(&mut self, calls: &[&'a Call]) -> Result<Replies, String> {
        self.send(calls)?;
        let mut next_tick = Instant::now() + TICK;
        while self.workers.iter().any(Worker::is_busy) {
            if let Ok(event) = self.events.recv_timeout(next_tick.saturating_duration_since(Instant::now())) {
                self.take(event)?;
            }
            if Instant::now() >= next_tick {
                self.check_limits()?;
                next_tick = Instant::now() + TICK;
            }
        }
        Ok(std::mem::take(&mut self.replies))
    }

    /// The top-level statements that have failed so far, in the program's order.
    pub fn skipped(&self) -> Vec<Arc<Skipped>> {
        let mut all: Vec<_> = self.skipped.values().filter(|skipped| !skipped.is_caught).cloned().collect();
        all.sort_by_key(|skipped| (skipped.place.cell, skipped.place.line));
        all
    }

    pub fn printed_on_loading(&self) -> &str {
        self.printed_on_loading.as_deref().unwrap_or_default()
    }

    /// Why the program could not be loaded at all, once a round has ended.
    pub fn load_failure(&self) -> Option<&Outcome> {
        self.workers.iter().find_map(|worker| match &worker.stage {
            Stage::LoadFailed(failure) => Some(failure),
            _ => None,
        })
    }

    fn launch(&mut self, index: usize) -> Result<(), String> {
        let (started, scratch) = self.runner.start(&self.program, index)?;
        self.started += 1;
        let process = Process::new(started, scratch, self.started, self.sender.clone())
            .map_err(|error| format!("cannot start a thread: {error}"))?;
        let has_adapter = self.program.runtime.adapter.is_some();
        if has_adapter {
            process
                .send(serde_json::to_string(&self.program.load).map_err(|error| error.to_string())? + "\n");
        }
        let worker = &mut self.workers[index];
        worker.stage = if has_adapter { Stage::Starting } else { Stage::LongCall };
        worker.process = Some((self.started, process));
        worker.statements.clear();
        worker.printed.clear();
        worker.send_waiting();
        Ok(())
    }

    fn send(&mut self, calls: &[&'a Call]) -> Result<(), String> {
        for call in calls.iter().filter(|call| !call.is_bad_input).chain(calls) {
            if !self.functions.contains(&call.function.as_str()) {
                self.functions.push(&call.function);
            }
        }
        self.returned_bytes.clear();
        for index in 0..self.workers.len() {
            let home =
                |call: &Call| self.functions.iter().position(|name| *name == call.function).unwrap_or(0);
            let is_mine = |call: &&Call| {
                (home(call) + usize::from(call.in_other_process)) % self.workers.len() == index
            };
            let mine: VecDeque<&Call> = calls.iter().copied().filter(is_mine).collect();
            let worker = &mut self.workers[index];
            worker.waiting = mine;
            match &worker.stage {
                Stage::LoadFailed(failure) => {
                    let failure = failure.clone();
                    self.fail_load(index, failure);
                }
                _ if worker.process.is_none() && !worker.waiting.is_empty() => self.launch(index)?,
                _ => {
                    worker.made_progress();
                    worker.send_waiting();
                }
            }
        }
        Ok(())
    }

    fn check_limits(&mut self) -> Result<(), String> {
        let settings = &self.runner.settings;
        for index in 0..self.workers.len() {
            let worker = &mut self.workers[index];
            let limit = match worker.stage {
                _ if !worker.is_busy() => Duration::MAX,
                Stage::Calling => settings.call_time,
                _ => settings.statement_time,
            };
            let Some((_, process)) = &mut worker.process else { continue };
            let passed = process.passed_limit(limit, settings.memory_bytes);
            let most = settings.statement_time * LOADING_TIME_FACTOR;
            if matches!(worker.stage, Stage::Loading) && worker.loading_time() > most {
                let why = Stop::Timeout { seconds: most.as_secs_f64() };
                self.fail_load(index, Outcome::Stopped { why, during: During::Loading });
            } else if let Some(why) = passed {
                self.give_up(index, why)?;
            }
        }
        Ok(())
    }

    fn take(&mut self, (number, output): Event) -> Result<(), String> {
        let mut processes =
            self.workers.iter_mut().enumerate().filter_map(|(index, w)| Some((index, w.process.as_mut()?)));
        let Some((index, (_, process))) = processes.find(|(_, (own, _))| *own == number) else {
            return Ok(());
        };
        match output {
            Output::Line(line) => self.take_line(index, &line),
            Output::LineTooLong => self.give_up(index, Stop::ResultTooLarge),
            Output::Closed => {
                let last_words = process.last_words();
                self.give_up(index, Stop::Ended { last_words })
            }
        }
    }

    /// Handles a line of output. Lines that are no expected message are ignored, since a `command` may print.
    fn take_line(&mut self, index: usize, line: &[u8]) -> Result<(), String> {
        let worker = &mut self.workers[index];
        let awaited = worker.waiting.front().map(|call| call.id.as_str());
        let is_calling = matches!(worker.stage, Stage::Calling | Stage::LongCall);
        let Ok(message) = Message::read(line) else {
            if awaited
                .is_some_and(|id| is_calling && line.starts_with(format!("{{\"id\":\"{id}\"").as_bytes()))
            {
                let value = Object::Opaque("unreadable".to_owned()).into();
                return self.take_reply(
                    index,
                    Outcome::Returned(Returned { value, ..Returned::default() }),
                    None,
                    line,
                );
            }
            return Ok(());
        };
        match (&worker.stage, message.id()) {
            (_, "printed") if worker.printed.len() < self.program.load.print_bytes => {
                worker.printed += &crate::text::clip(
                    message.text("text").unwrap_or_default(),
                    self.program.load.print_bytes,
                );
            }
            (Stage::Starting, "started") => {
                if let Some(refusal) = message.text("error") {
                    return Err(refusal.to_owned());
                }
                worker.stage = Stage::Loading;
                worker.made_progress();
            }
            (Stage::Calling, "returned") => {
                worker.stage = Stage::LongCall;
                worker.made_progress();
            }
            (Stage::Loading, _) => self.take_loading(index, &message),
            (_, id) if is_calling && Some(id) == awaited => {
                let Ok(outcome) = message.outcome() else { return Ok(()) };
                return self.take_reply(index, outcome, Some(&message), line);
            }
            _ => {}
        }
        Ok(())
    }

    fn take_loading(&mut self, index: usize, message: &Message) {
        let worker = &mut self.workers[index];
        let key = crate::text::clip(message.text("key").unwrap_or_default(), 40).into_owned();
        match (message.id(), message.raised()) {
            ("statement", _) if worker.statements.len() < MAX_STATEMENTS => {
                worker.statements.extend(message.frames().pop().map(|place| (key, place)));
                worker.made_progress();
            }
            ("skipped", Some(raised)) => {
                let Some((_, place)) = worker.statements.iter().rfind(|(own, _)| *own == key) else { return };
                // A cell that does not parse was announced at its first line, so use the syntax error's own line.
                let exact = raised.frames.last().filter(|frame| {
                    raised.is("SyntaxError") && frame.cell == place.cell && frame.file == place.file
                });
                let skipped = Skipped {
                    place: exact.unwrap_or(place).clone(),
                    failure: Failure::Raised(raised),
                    follows: message.text("follows").and_then(|key| self.skipped.get(key)).cloned(),
                    is_caught: message.is_set("caught"),
                };
                self.skipped.entry(key).or_insert(Arc::new(skipped));
            }
            ("loaded", Some(raised)) => self.fail_load(index, Outcome::Unparsed(raised)),
            ("loaded", None) => {
                self.printed_on_loading.get_or_insert(std::mem::take(&mut worker.printed));
                (worker.stage, worker.time_lost) = (Stage::Calling, Duration::ZERO);
                worker.made_progress();
            }
            _ => {}
        }
    }

    fn take_reply(
        &mut self,
        index: usize,
        outcome: Outcome,
        message: Option<&Message>,
        line: &[u8],
    ) -> Result<(), String> {
        let worker = &mut self.workers[index];
        worker.stage = Stage::Calling;
        worker.made_progress();
        let call = worker.waiting[0];
        let bytes = self.returned_bytes.entry(&call.function).or_default();
        *bytes += weight(line);
        if *bytes > MAX_FUNCTION_BYTES {
            return self.give_up(index, Stop::ResultTooLarge);
        }
        let follows = message.and_then(|message| self.skipped.get(message.text("follows")?)).cloned();
        let need = message.and_then(Message::need);
        let reply = Reply { outcome, printed: std::mem::take(&mut worker.printed), follows, need };
        match &reply.outcome {
            // The process is replaced, since it may still hold the memory and so fail the other functions.
            Outcome::Raised(raised) if raised.is("MemoryError") => self.give_up(index, Stop::OutOfMemory)?,
            _ => drop(worker.waiting.pop_front()),
        }
        self.replies.insert(call.id.clone(), reply);
        Ok(())
    }

    fn fail_load(&mut self, index: usize, failure: Outcome) {
        let worker = &mut self.workers[index];
        self.replies.extend(worker.waiting.drain(..).map(|call| (call.id.clone(), failure.clone().into())));
        worker.process = None;
        worker.stage = Stage::LoadFailed(failure);
    }

    /// Ends a process, blames the statement or call that it was in, and goes on in a new one without that.
    fn give_up(&mut self, index: usize, why: Stop) -> Result<(), String> {
        let worker = &mut self.workers[index];
        match (&worker.stage, worker.statements.pop()) {
            (Stage::Starting, _) => {
                let said = match why {
                    Stop::Ended { last_words } => last_words,
                    _ => worker.process.as_mut().map(|(_, process)| process.last_words()).unwrap_or_default(),
                };
                let said = if said.is_empty() { "it gave no reason" } else { &said };
                Err(format!("{} did not start: {said}", self.program.runtime.name))
            }
            (Stage::Loading, Some((key, place))) if self.program.load.skip.len() < MAX_STOPPED_STATEMENTS => {
                (worker.time_lost, worker.process) = (worker.loading_time() + TICK, None);
                let skipped =
                    Skipped { place, failure: Failure::Stopped(why), follows: None, is_caught: false };
                self.skipped.insert(key.clone(), Arc::new(skipped));
                if !self.program.load.skip.contains(&key) {
                    self.program.load.skip.push(key);
                }
                self.launch(index)
            }
            (Stage::Loading, _) => {
                self.fail_load(index, Outcome::Stopped { why, during: During::Loading });
                Ok(())
            }
            _ => self.drop_function(index, why),
        }
    }

    fn drop_function(&mut self, index: usize, why: Stop) -> Result<(), String> {
        let worker = &mut self.workers[index];
        worker.process = None;
        let Some(blamed) = worker.waiting.pop_front() else { return Ok(()) };
        let stopped = |during| Reply::from(Outcome::Stopped { why: why.clone(), during });
        let printed = std::mem::take(&mut worker.printed);
        self.replies.insert(blamed.id.clone(), Reply { printed, ..stopped(During::ThisCall) });
        let is_alike =
            |call: &&Call| call.function == blamed.function && call.is_bad_input == blamed.is_bad_input;
        let dropped: VecDeque<&Call>;
        (dropped, worker.waiting) = worker.waiting.iter().copied().partition(is_alike);
        self.replies.extend(dropped.iter().map(|call| (call.id.clone(), stopped(During::EarlierCall))));
        if worker.waiting.is_empty() { Ok(()) } else { self.launch(index) }
    }
}
