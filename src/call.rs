//! The calls protocol: one JSON line asks for a call, and one gives what came of it.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use crate::json;
use crate::text::clip;
use crate::value::Value;

/// A longer line is a result that no lab asks for.
pub const MAX_REPLY_BYTES: usize = 1 << 20;

#[derive(Clone, Debug)]
pub struct Call {
    /// Made from the function and its arguments, so that outputs for other calls are never taken for these.
    pub id: String,
    pub function: String,
    pub args: Vec<Value>,
    args_json: String,
    /// To be made in a second process, with another hash seed.
    pub in_other_process: bool,
    /// Asks whether the call disturbs the global random generators.
    pub watches_generators: bool,
    /// The arguments are bad on purpose, so a hang here says nothing about good ones.
    pub is_bad_input: bool,
}

impl Call {
    pub fn new(function: &str, args: Vec<Value>) -> Self {
        let args_json = serde_json::to_string(&args).unwrap_or_default();
        let hash = Sha256::digest(&args_json);
        let id =
            format!("{function}-{:010x}", hash[..5].iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte)));
        let function = function.to_owned();
        Self {
            id,
            function,
            args,
            args_json,
            in_other_process: false,
            watches_generators: false,
            is_bad_input: false,
        }
    }

    /// The same call, to be made once more.
    pub fn again(&self) -> Self {
        Self { id: format!("{}-again", self.id), ..self.clone() }
    }

    pub fn elsewhere(&self) -> Self {
        Self { id: format!("{}-elsewhere", self.id), in_other_process: true, ..self.clone() }
    }

    pub fn watched(self) -> Self {
        Self { watches_generators: true, ..self }
    }

    /// The request, with its line end. A function's name is a plain identifier.
    pub fn line(&self) -> String {
        let watch = if self.watches_generators { r#","watch":true"# } else { "" };
        format!(
            "{{\"id\":\"{}\",\"function\":\"{}\",\"args\":{}{watch}}}\n",
            self.id, self.function, self.args_json
        )
    }

    /// The call as Python source.
    pub fn to_python(&self) -> String {
        format!(
            "{}({})",
            self.function,
            self.args.iter().map(Value::to_python).collect::<Vec<_>>().join(", ")
        )
    }
}

/// What came of each call, by its id.
pub type Outcomes = HashMap<String, Outcome>;

#[derive(Clone, Debug)]
pub enum Outcome {
    Returned(Returned),
    Raised(Raised),
    /// The program has no such function, or the outputs no such line.
    Absent(String),
    /// The file or line that should hold the result cannot be read.
    Unreadable {
        cause: String,
        frames: Vec<Frame>,
    },
    Stopped {
        why: Stop,
        during: During,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Returned {
    pub value: Value,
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
    /// The top-level module whose import failed.
    pub module: Option<String>,
    pub at_import: bool,
}

impl Raised {
    pub fn is(&self, kind: &str) -> bool {
        self.kinds.iter().any(|own| own == kind)
    }
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub file: String,
    pub line: usize,
    pub function: String,
}

/// Why a process had to be given up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Timeout {
        seconds: f64,
    },
    Ended,
    OutOfMemory,
    ResultTooLarge,
    /// It made too many files or threads.
    Greedy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum During {
    Import,
    ThisCall,
    /// An earlier call of this function, after which it was not called again.
    EarlierCall,
}

/// A reply's id and outcome. `NaN` and `Infinity` are read as Python writes them.
pub fn read_reply(line: &[u8]) -> Result<(String, Outcome), String> {
    let reply = json::read(line).map_err(|error| format!("it is not JSON ({})", error.error_type))?;
    let text = |key: &str| reply.get(key).and_then(Value::as_str).map(|text| clip(text, 400).into_owned());
    let list = |key: &str| reply.get(key).and_then(Value::as_list).unwrap_or_default().iter().take(20);
    let id = text("id").ok_or("it has no \"id\"")?;
    let outcome = if let Some(name) = text("error") {
        let kinds: Vec<String> = list("kinds").filter_map(Value::as_str).map(str::to_owned).collect();
        Outcome::Raised(Raised {
            // A line from another language may say "ValueError: too few groups".
            kinds: if kinds.is_empty() {
                vec![name.split(':').next().unwrap_or(&name).trim().to_owned()]
            } else {
                kinds
            },
            message: text("message").unwrap_or_default(),
            frames: list("frames").filter_map(frame).collect(),
            module: text("module"),
            at_import: false,
            name,
        })
    } else if reply.get("absent") == Some(&Value::Bool(true)) {
        Outcome::Absent(String::new())
    } else {
        Outcome::Returned(Returned {
            value: reply.get("value").ok_or("it has neither \"value\" nor \"error\"")?.clone(),
            args_after: reply.get("args_after").filter(|args| **args != Value::None).cloned(),
            disturbed_generators: reply.get("disturbed") == Some(&Value::Bool(true)),
        })
    };
    Ok((id, outcome))
}

fn frame(frame: &Value) -> Option<Frame> {
    let [file, line, function] = frame.as_list()? else { return None };
    let text = |text: &Value| Some(clip(text.as_str()?, 200).into_owned());
    Some(Frame { file: text(file)?, line: line.as_f64()? as usize, function: text(function)? })
}
