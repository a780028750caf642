//! Makes calls on one student's program, and replaces a process that hangs or dies.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::allowance::Allowance;
use super::process::{Event, Output, Process};
use super::program::Program;
use super::runner::Runner;
use super::worker::{Stage, Worker};
use crate::run::call::{
    Action, Call, During, Failure, Frame, MAX_REPLY_BYTES, Message, Outcome, Replies, Reply, Returned,
    Skipped, Stop, weight,
};
use crate::text::notebook::Picture;
use crate::value::Object;

/// How often the limits are checked.
const TICK: Duration = Duration::from_millis(40);
/// How long to wait for a killed process's next line. Without the sandbox, a grandchild may keep its output open.
const CATCH_UP_WAIT: Duration = Duration::from_secs(2);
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
    workers: Vec<Worker>,
    /// The number of the first worker's process, which decides its hash seed.
    first_process: usize,
    /// The functions in order of first use. A function's position decides which worker it goes to.
    functions: Vec<String>,
    replies: Replies,
    returned_bytes: HashMap<String, usize>,
    allowance: Allowance,
    /// By the statement's key.
    skipped: IndexMap<String, Arc<Skipped>>,
    printed_on_loading: Option<String>,
    /// The figures that the first process to finish a cell drew in it.
    pictures: HashMap<usize, Vec<Picture>>,
    started: usize,
    sender: SyncSender<Event>,
    events: Receiver<Event>,
}

impl<'a> Session<'a> {
    /// Starts the processes at once, so that they load the program while the caller draws the calls.
    pub fn start(runner: &'a Runner, program: Program, processes: Range<usize>) -> Result<Self, String> {
        let (sender, events) = mpsc::sync_channel(1);
        let mut session = Self {
            runner,
            program,
            first_process: processes.start,
            workers: processes.map(|_| Worker::default()).collect(),
            functions: Vec::new(),
            replies: Replies::new(),
            returned_bytes: HashMap::new(),
            allowance: Allowance::default(),
            skipped: IndexMap::new(),
            printed_on_loading: None,
            pictures: HashMap::new(),
            started: 0,
            sender,
            events,
        };
        (0..session.workers.len()).try_for_each(|index| session.launch(index))?;
        Ok(session)
    }

    /// Makes a round of calls and waits for the replies. A process never sees a later round's calls early.
    pub fn call(&mut self, calls: &[&Call]) -> Result<Replies, String> {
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

    /// The top-level statements that the first process began, in order, each with its key unless it failed.
    pub fn statements(&self) -> Vec<(Option<&str>, &Frame)> {
        let has_ended = |key: &&str| self.skipped.get(*key).is_none_or(|skipped| skipped.is_caught);
        let begun = self.workers.iter().take(1).flat_map(|worker| &worker.statements);
        begun.map(|(key, place)| (Some(key.as_str()).filter(has_ended), place)).collect()
    }

    /// Makes calls in another run of the program, which pauses wherever they ask.
    pub fn call_again(&self, calls: &[&Call]) -> Result<Replies, String> {
        let mut program = self.program.clone();
        program.load.pauses = calls.iter().filter_map(|call| call.pause.clone()).collect();
        program.load.drawn_cells.clear();
        Self::start(self.runner, program, self.first_process..self.first_process + 1)?.call(calls)
    }

    pub fn printed_on_loading(&self) -> &str {
        self.printed_on_loading.as_deref().unwrap_or_default()
    }

    /// By cell: the figures that it drew.
    pub fn take_pictures(&mut self) -> HashMap<usize, Vec<Picture>> {
        std::mem::take(&mut self.pictures)
    }

    /// Why the program could not be loaded at all, once a round has ended.
    pub fn load_failure(&self) -> Option<&Outcome> {
        self.workers.iter().find_map(|worker| match &worker.stage {
            Stage::LoadFailed(failure) => Some(failure),
            _ => None,
        })
    }

    fn launch(&mut self, index: usize) -> Result<(), String> {
        let (started, scratch) = self.runner.start(&self.program, self.first_process + index)?;
        self.started += 1;
        let adapter = self.program.runtime.adapter.as_ref();
        let process = Process::new(started, scratch, adapter, self.started, self.sender.clone())
            .map_err(|error| format!("cannot start a thread: {error}"))?;
        let has_adapter = adapter.is_some();
        if has_adapter {
            process
                .send(serde_json::to_string(&self.program.load).map_err(|error| error.to_string())? + "\n");
        }
        let worker = &mut self.workers[index];
        worker.stage = if has_adapter { Stage::Starting } else { Stage::LongCall };
        worker.process = Some((self.started, process));
        worker.statements.clear();
        worker.printed_on_loading.clear();
        worker.printed.clear();
        worker.is_loaded = !has_adapter;
        if worker.is_loaded {
            worker.send_waiting();
        }
        Ok(())
    }

    fn send(&mut self, calls: &[&Call]) -> Result<(), String> {
        for call in calls.iter().filter(|call| !call.is_bad_input).chain(calls) {
            if !self.functions.contains(&call.function) {
                self.functions.push(call.function.clone());
            }
        }
        self.returned_bytes.clear();
        for index in 0..self.workers.len() {
            // A test may use what an earlier one assigned, so all but a function's calls share a process.
            let home = |call: &Call| {
                self.functions
                    .iter()
                    .position(|name| *name == call.function)
                    .filter(|_| matches!(call.action, Action::Call))
                    .unwrap_or(0)
            };
            let is_mine = |call: &&Call| {
                (home(call) + usize::from(call.in_other_process)) % self.workers.len() == index
            };
            let mine: VecDeque<Call> = calls.iter().copied().filter(is_mine).cloned().collect();
            let worker = &mut self.workers[index];
            worker.waiting = mine;
            // A pause that has gone by is reached only by running the program again.
            let is_past = worker.is_loaded && worker.waiting.iter().any(|call| call.pause.is_some());
            match &worker.stage {
                Stage::LoadFailed(failure) => {
                    let failure = failure.clone();
                    self.fail_load(index, failure);
                }
                _ if is_past || (worker.process.is_none() && !worker.waiting.is_empty()) => {
                    self.launch(index)?
                }
                _ => {
                    worker.made_progress();
                    if worker.is_loaded {
                        worker.send_waiting();
                    }
                }
            }
        }
        Ok(())
    }

    fn check_limits(&mut self) -> Result<(), String> {
        let settings = &self.runner.settings;
        for index in 0..self.workers.len() {
            let worker = &mut self.workers[index];
            let call = worker.waiting.front().filter(|_| matches!(worker.stage, Stage::Calling));
            let cut = call.and_then(|call| {
                self.allowance.cut(&call.function, settings.call_time, worker.calling_time())
            });
            let limit = match worker.stage {
                _ if !worker.is_busy() => Duration::MAX,
                Stage::Calling => cut.unwrap_or(settings.call_time),
                _ => settings.statement_time,
            };
            let Some((_, process)) = &mut worker.process else { continue };
            let passed = process.passed_limit(limit, settings.memory_bytes);
            let most = settings.statement_time * LOADING_TIME_FACTOR;
            if matches!(worker.stage, Stage::Loading) && worker.loading_time() > most {
                let why = Stop::Timeout { seconds: most.as_secs_f64() };
                self.fail_load(index, Outcome::Stopped { why, during: During::Loading });
            } else if matches!(passed, Some(Stop::Timeout { .. })) && cut.is_some() {
                self.give_up(index, Stop::OutOfTime)?;
            } else if let Some(why) = passed
                && (matches!(why, Stop::Timeout { .. }) || self.catch_up(index)?)
            {
                self.give_up(index, why)?;
            }
        }
        Ok(())
    }

    /// Kills a process and takes what it has already sent. On a busy machine it may be several calls ahead, and
    /// an earlier one would be blamed. Returns false if that has already led to its replacement.
    fn catch_up(&mut self, index: usize) -> Result<bool, String> {
        let Some((number, process)) = &mut self.workers[index].process else { return Ok(false) };
        let number = *number;
        process.kill();
        while let Ok(event) = self.events.recv_timeout(CATCH_UP_WAIT) {
            if matches!(event, (own, Output::Closed) if own == number) {
                break;
            }
            self.take(event)?;
            if self.workers[index].process.as_ref().is_none_or(|(own, _)| *own != number) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn take(&mut self, (number, output): Event) -> Result<(), String> {
        let mut processes =
            self.workers.iter_mut().enumerate().filter_map(|(index, w)| Some((index, w.process.as_mut()?)));
        let Some((index, (_, process))) = processes.find(|(_, (own, _))| *own == number) else {
            return Ok(());
        };
        match output {
            Output::Line(line) => self.take_line(index, &line),
            Output::Printed(text) => {
                self.workers[index].add_printed(&text, self.program.load.print_bytes);
                Ok(())
            }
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
                    Outcome::Returned(Returned { value, ..Returned::default() }).into(),
                    line,
                );
            }
            return Ok(());
        };
        match (&worker.stage, message.id()) {
            (_, "printed") => {
                worker.add_printed(message.text("text").unwrap_or_default(), self.program.load.print_bytes);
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
            (Stage::Calling, "resumed") if !worker.is_loaded => {
                worker.stage = Stage::Loading;
                worker.made_progress();
            }
            (Stage::Loading, _) => self.take_loading(index, &message),
            (_, id) if is_calling && Some(id) == awaited => {
                let Ok(reply) = message.reply() else { return Ok(()) };
                let follows = message.text("follows").and_then(|key| self.skipped.get(key)).cloned();
                return self.take_reply(index, Reply { follows, ..reply }, line);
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
            ("paused", _) if self.program.load.pauses.contains(&key) => {
                worker.printed_on_loading += &std::mem::take(&mut worker.printed);
                worker.stage = Stage::Calling;
                worker.send_for_pause(&key);
            }
            ("pictures", _) => {
                if let Some(cell) =
                    message.number("cell").filter(|cell| self.program.load.drawn_cells.contains(cell))
                {
                    self.pictures.entry(cell).or_insert_with(|| {
                        message.texts("png").filter_map(|png| Picture::new("image/png", png)).collect()
                    });
                }
            }
            ("loaded", Some(raised)) => self.fail_load(index, Outcome::Unparsed(raised)),
            ("loaded", None) => {
                self.printed_on_loading.get_or_insert(
                    std::mem::take(&mut worker.printed_on_loading) + &std::mem::take(&mut worker.printed),
                );
                (worker.stage, worker.time_lost, worker.is_loaded) = (Stage::Calling, Duration::ZERO, true);
                worker.loaded_at = worker.loading_time();
                worker.made_progress();
                worker.send_waiting();
            }
            _ => {}
        }
    }

    fn take_reply(&mut self, index: usize, reply: Reply, line: &[u8]) -> Result<(), String> {
        let worker = &mut self.workers[index];
        worker.stage = Stage::Calling;
        worker.made_progress();
        let Call { id, function, .. } = &worker.waiting[0];
        self.allowance.answered.insert(function.clone());
        let (id, bytes) = (id.clone(), self.returned_bytes.entry(function.clone()).or_default());
        *bytes += weight(line);
        if *bytes > MAX_FUNCTION_BYTES {
            return self.give_up(index, Stop::ResultTooLarge);
        }
        let reply = Reply { printed: std::mem::take(&mut worker.printed), ..reply };
        match &reply.outcome {
            // The process is replaced, since it may still hold the memory and so fail the other functions.
            Outcome::Raised(raised) if raised.is("MemoryError") => self.give_up(index, Stop::OutOfMemory)?,
            _ => drop(worker.waiting.pop_front()),
        }
        self.replies.insert(id, reply);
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
        self.allowance.timeouts += usize::from(matches!(why, Stop::Timeout { .. }));
        let stopped = |during| Reply::from(Outcome::Stopped { why: why.clone(), during });
        let printed = std::mem::take(&mut worker.printed);
        self.replies.insert(blamed.id.clone(), Reply { printed, ..stopped(During::ThisCall) });
        let is_alike =
            |call: &Call| call.function == blamed.function && call.is_bad_input == blamed.is_bad_input;
        let dropped: VecDeque<Call>;
        (dropped, worker.waiting) = worker.waiting.drain(..).partition(is_alike);
        self.replies.extend(dropped.iter().map(|call| (call.id.clone(), stopped(During::EarlierCall))));
        if worker.waiting.is_empty() { Ok(()) } else { self.launch(index) }
    }
}
