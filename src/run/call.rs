//! The calls protocol: each request and each reply is one line of JSON.

use std::collections::HashMap;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::text::clip;
use crate::value::{Dict, Value, json};

/// The most memory that one reply may take, by [`weight`]. That is some five million numbers.
pub const MAX_REPLY_BYTES: usize = 256 << 20;

/// About how much memory a line will take once it is read: each item needs a [`Value`].
pub fn weight(line: &[u8]) -> usize {
    line.len() + size_of::<Value>() * line.iter().filter(|byte| matches!(byte, b',' | b'[')).count()
}

#[derive(Clone, Debug)]
pub struct Call {
    /// The function's name and a hash of the arguments, so that an output for other arguments never matches.
    pub id: String,
    /// The function's name, or what the `action` is on: an expression, a test's code or a variable.
    pub function: String,
    pub action: Action,
    pub args: Vec<Value>,
    args_json: String,
    /// The place in the program after which it is made: a statement's key, or [`after_cell`]. `None` is its end.
    pub pause: Option<String>,
    /// To be made in a second process, with another hash seed.
    pub in_other_process: bool,
    /// Asks whether the call disturbs the global random generators.
    pub watches_generators: bool,
    /// The arguments are bad on purpose, so a hang here says nothing about good ones.
    pub is_bad_input: bool,
    /// Whether `labcheck cases` lists it. Calls added later are not listed, so saved outputs keep their grade.
    pub is_listed: bool,
}

#[derive(Clone, Debug)]
pub enum Action {
    Call,
    /// Evaluates an expression, with these variables beside the program's own.
    Evaluate(Dict),
    /// Runs statements. What they assign is kept, unless they are isolated.
    Test {
        is_isolated: bool,
    },
    /// Gives a variable this value, in the type that it has.
    Assign(Value),
}

/// The pause after a notebook's cell, counted from 1.
pub fn after_cell(number: usize) -> String {
    format!("cell {number}")
}

impl Call {
    /// A call that is known by `id`, and not by its arguments.
    pub fn of_code(id: String, code: &str, action: Action) -> Self {
        Self { id, action, ..Self::new(code, Vec::new()) }
    }

    pub fn paused_at(self, pause: Option<String>) -> Self {
        Self { pause, ..self }
    }

    /// The same call at another place, under an id of its own.
    pub fn at(&self, pause: Option<String>) -> Self {
        Self { id: format!("{}@{}", self.id, pause.as_deref().unwrap_or("end")), pause, ..self.clone() }
    }

    pub fn new(function: &str, args: Vec<Value>) -> Self {
        let args_json = serde_json::to_string(&args).unwrap_or_default();
        let hash = Sha256::digest(&args_json);
        let id =
            format!("{function}-{:010x}", hash[..5].iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte)));
        let function = function.to_owned();
        Self {
            id,
            function,
            action: Action::Call,
            args,
            args_json,
            pause: None,
            in_other_process: false,
            watches_generators: false,
            is_bad_input: false,
            is_listed: true,
        }
    }

    pub fn again(&self) -> Self {
        Self { id: format!("{}-again", self.id), ..self.clone() }
    }

    pub fn elsewhere(&self) -> Self {
        Self { id: format!("{}-elsewhere", self.id), in_other_process: true, ..self.clone() }
    }

    pub fn watched(self) -> Self {
        Self { watches_generators: true, ..self }
    }

    /// The request as a line of JSON. A function's name is a plain identifier, so it needs no escaping.
    pub fn line(&self) -> String {
        let code = Value::from(&*self.function);
        let fields = match &self.action {
            Action::Call => None,
            Action::Evaluate(variables) => {
                Some([("evaluate", code), ("variables", variables.clone().into())])
            }
            Action::Test { is_isolated } => Some([("test", code), ("isolated", (*is_isolated).into())]),
            Action::Assign(value) => Some([("assign", code), ("value", value.clone())]),
        };
        if let Some(fields) = fields {
            return json::write(&Value::dict([("id", Value::from(&*self.id))].into_iter().chain(fields)))
                + "\n";
        }
        let watch = if self.watches_generators { r#","watch":true"# } else { "" };
        format!(
            "{{\"id\":\"{}\",\"function\":\"{}\",\"args\":{}{watch}}}\n",
            self.id, self.function, self.args_json
        )
    }
}

/// What came of each call, by its id.
pub type Replies = HashMap<String, Reply>;

#[derive(Clone, Debug)]
pub struct Reply {
    pub outcome: Outcome,
    /// The start of what the call printed, if that was asked for.
    pub printed: String,
    /// A top-level statement that the function depends on, and that did not run.
    pub follows: Option<Arc<Skipped>>,
    /// What the call lacked on this machine, even if it caught the error and went on.
    pub need: Option<Need>,
    /// A name in the evaluated code that has no value yet, or is a function with nothing in it.
    pub unwritten: Option<String>,
    /// For a variable: the key of the statement that last changed it.
    pub set_by: Option<String>,
}

impl From<Outcome> for Reply {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, printed: String::new(), follows: None, need: None, unwritten: None, set_by: None }
    }
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Returned(Returned),
    Raised(Raised),
    /// The program has no such function.
    Absent,
    /// `outputs.jsonl` has no line for the call. Holds the message for the student.
    Unanswered(String),
    /// The line that should hold the result cannot be read.
    Unreadable {
        cause: String,
        frames: Vec<Frame>,
    },
    /// The program's file does not parse.
    Unparsed(Raised),
    Stopped {
        why: Stop,
        during: During,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Returned {
    pub value: Value,
    /// The name that R keeps on a single value.
    pub name: Option<String>,
    /// The arguments after the call, where they may have changed.
    pub args_after: Option<Value>,
    pub disturbed_generators: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Raised {
    pub name: String,
    /// The built-in exceptions that it is a kind of.
    pub kinds: Vec<String>,
    pub message: String,
    /// The student's own frames, outermost first.
    pub frames: Vec<Frame>,
    pub need: Option<Need>,
}

impl Raised {
    pub fn is(&self, kind: &str) -> bool {
        self.kinds.iter().any(|own| own == kind)
    }
}

/// What a program lacked here, and might have had on the student's own computer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    Module(String),
    /// Another version of this module or language.
    Version(String),
    File(String),
    /// A file that a shell line, which did nothing, may have been meant to make.
    FileFromShell(String),
    /// Such a line, where no file is named.
    Shell,
    Disk,
    /// Something that the sandbox refuses, such as the network or another process.
    Permission,
    /// More time for all its calls together.
    Time,
    /// More time or memory for a top-level statement.
    Resources,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    pub file: String,
    /// In a notebook: the cell, counted from 1, within which the line is counted.
    pub cell: Option<usize>,
    pub line: usize,
    pub function: String,
}

/// A top-level statement that did not run to its end.
#[derive(Clone, Debug)]
pub struct Skipped {
    pub place: Frame,
    pub failure: Failure,
    /// The earlier skipped statement that made this one fail.
    pub follows: Option<Arc<Skipped>>,
    /// The statement caught this failure and ran to its end.
    pub is_caught: bool,
}

#[derive(Clone, Debug)]
pub enum Failure {
    Raised(Raised),
    Stopped(Stop),
}

impl Skipped {
    pub fn need(&self) -> Option<Need> {
        match &self.failure {
            Failure::Raised(raised) if raised.is("MemoryError") => Some(Need::Resources),
            Failure::Raised(raised) => raised.need.clone(),
            Failure::Stopped(Stop::Timeout { .. } | Stop::OutOfMemory) => Some(Need::Resources),
            Failure::Stopped(why) => why.need(),
        }
    }
}

/// Why a process had to be given up.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    Timeout {
        seconds: f64,
    },
    /// The whole lab had used up its time, so this call had less than its own.
    OutOfTime,
    /// It exited or died, leaving this on its standard error.
    Ended {
        last_words: String,
    },
    OutOfMemory,
    ResultTooLarge,
    TooManyFilesOrThreads,
}

impl Stop {
    /// A crash with a message may be a native library aborting on a system call that the sandbox refused.
    pub fn need(&self) -> Option<Need> {
        match self {
            Self::Ended { last_words } if !last_words.is_empty() => Some(Need::Permission),
            Self::TooManyFilesOrThreads => Some(Need::Permission),
            Self::OutOfTime => Some(Need::Time),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum During {
    /// The program's top-level statements, taken together.
    Loading,
    ThisCall,
    /// An earlier call of this function, after which it was not called again.
    EarlierCall,
}

/// One line that a program wrote. `NaN` and `Infinity` are read as Python writes them.
pub struct Message(Value);

impl Message {
    pub fn read(line: &[u8]) -> Result<Self, String> {
        let message =
            Self(json::read(line).map_err(|error| format!("it is not JSON ({})", error.error_type))?);
        if message.text("id").is_some() { Ok(message) } else { Err("it has no \"id\"".to_owned()) }
    }

    pub fn id(&self) -> &str {
        self.text("id").unwrap_or_default()
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.as_str()
    }

    pub fn number(&self, key: &str) -> Option<usize> {
        Some(self.0.get(key)?.as_f64()? as usize)
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.0.get(key) == Some(&Value::Bool(true))
    }

    pub fn frames(&self) -> Vec<Frame> {
        self.list("frames").filter_map(frame).collect()
    }

    pub fn outcome(&self) -> Result<Outcome, String> {
        if let Some(raised) = self.raised() {
            return Ok(Outcome::Raised(raised));
        } else if self.is_set("absent") {
            return Ok(Outcome::Absent);
        }
        Ok(Outcome::Returned(Returned {
            value: self.0.get("value").ok_or("it has neither \"value\" nor \"error\"")?.clone(),
            name: self.text("name").map(str::to_owned),
            args_after: self.0.get("args_after").filter(|args| **args != Value::None).cloned(),
            disturbed_generators: self.is_set("disturbed"),
        }))
    }

    /// All that it says of a call, except which skipped statement the call follows.
    pub fn reply(&self) -> Result<Reply, String> {
        let name = |key| self.text(key).map(|name| clip(name, 80).into_owned());
        Ok(Reply {
            need: self.need(),
            unwritten: name("unwritten"),
            set_by: name("set_by"),
            ..self.outcome()?.into()
        })
    }

    pub fn raised(&self) -> Option<Raised> {
        let name = clip(self.text("error")?, 400).into_owned();
        let mut kinds: Vec<String> = self.texts("kinds").map(str::to_owned).collect();
        if kinds.is_empty() {
            // A line from another language may say "ValueError: too few groups".
            kinds.push(name.split(':').next().unwrap_or(&name).trim().to_owned());
        }
        let message = clip(self.text("message").unwrap_or_default(), 400).into_owned();
        Some(Raised { name, kinds, message, frames: self.frames(), need: self.need() })
    }

    fn need(&self) -> Option<Need> {
        let [kind, name] = self.0.get("need")?.as_list()? else { return None };
        let name = clip(name.as_str()?, 80).into_owned();
        Some(match kind.as_str()? {
            "module" => Need::Module(name),
            "version" => Need::Version(name),
            "file" => Need::File(name),
            "shell" if name.is_empty() => Need::Shell,
            "shell" => Need::FileFromShell(name),
            "disk" => Need::Disk,
            _ => Need::Permission,
        })
    }

    pub fn texts(&self, key: &str) -> impl Iterator<Item = &str> {
        self.list(key).filter_map(Value::as_str)
    }

    fn list(&self, key: &str) -> impl Iterator<Item = &Value> {
        self.0.get(key).and_then(Value::as_list).unwrap_or_default().iter().take(20)
    }
}

fn frame(frame: &Value) -> Option<Frame> {
    let [file, line, function, cell @ ..] = frame.as_list()? else { return None };
    let text = |text: &Value| Some(clip(text.as_str()?, 200).into_owned());
    let number = |number: &Value| Some(number.as_f64()? as usize);
    Some(Frame {
        file: text(file)?,
        cell: cell.first().and_then(number),
        line: number(line)?,
        function: text(function)?,
    })
}
