//! A failed call as the student sees it: the call to paste, what came back, and where it broke.

use super::{Fault, plain};
use crate::call::{Call, During, Frame, MAX_REPLY_BYTES, Outcome, Raised, Returned, Stop};
use crate::judge::Verdict;
use crate::report::{Evidence, Location, Status};
use crate::spec::common;
use crate::text::{clip, single_spaced};

const MAX_SHOWN: usize = 500;

/// The student's files, as far as messages need them.
pub struct Source<'a> {
    /// The main file's path in the submission.
    pub path: &'a str,
    /// For a frame in one of their files: its place in the submission, and the text of its line.
    pub locate: &'a dyn Fn(&Frame) -> Option<(Location, String)>,
}

fn code(label: &str, text: impl Into<String>) -> Evidence {
    Evidence::Code { label: label.to_owned(), text: text.into() }
}

pub(super) fn fault(fault: Fault, calls: &[Call], results: &[&Returned]) -> Verdict {
    let mut verdict = Verdict::wrong(fault.mistake.as_deref(), fault.broke);
    for position in fault.calls {
        let value = plain(&results[position].value);
        let value = if value.as_str().is_some() { value.to_python() } else { value.to_string() };
        verdict
            .evidence
            .extend([code("call", calls[position].to_python()), code("returned", clip(&value, MAX_SHOWN))]);
    }
    verdict
        .evidence
        .extend(fault.expected.map(|expected| code("expected", clip(&expected.to_string(), MAX_SHOWN))));
    verdict
}

/// The verdict on a call, or an import, that did not return. `wanted` is the exception that was due.
pub fn failure(call: Option<&Call>, outcome: &Outcome, wanted: Option<&str>, source: &Source<'_>) -> Verdict {
    let function = call.map_or("", |call| &call.function);
    let file = source.path;
    let (mut verdict, frames, shows_call) = match outcome {
        Outcome::Absent(why) if why.is_empty() => {
            (Verdict::new(Status::Missing, format!("{file} has no function `{function}`.")), &[][..], false)
        }
        Outcome::Absent(why) => (Verdict::new(Status::Missing, why), &[][..], false),
        Outcome::Unreadable { cause, frames } => (Verdict::new(Status::Invalid, cause), &frames[..], false),
        Outcome::Raised(raised) if !raised.at_import && raised.is("NotImplementedError") => {
            (Verdict::new(Status::Missing, format!("`{function}` is not written yet.")), &[][..], false)
        }
        Outcome::Raised(raised) => {
            (exception(raised, function, wanted, source), &raised.frames[..], !raised.at_import)
        }
        Outcome::Stopped { why, during } => {
            (stop(*why, *during, function, file), &[][..], *during == During::ThisCall)
        }
        Outcome::Returned(_) => return Verdict::correct(),
    };
    verdict.evidence.extend(call.filter(|_| shows_call).map(|call| code("call", call.to_python())));
    let mut lines = Vec::new();
    for frame in frames {
        let Some((location, text)) = (source.locate)(frame) else { continue };
        let within = if matches!(frame.function.as_str(), "" | "<module>") {
            String::new()
        } else {
            format!(" in {}", frame.function)
        };
        lines.push(format!("{location}{within}: {}", clip(text.trim(), 160)));
        verdict.location = Some(location);
    }
    lines.dedup();
    verdict.evidence.extend((!lines.is_empty()).then(|| code("where", lines.join("\n"))));
    verdict
}

fn exception(raised: &Raised, function: &str, wanted: Option<&str>, source: &Source<'_>) -> Verdict {
    let place = raised.frames.iter().rev().find_map(source.locate).map(|(location, _)| match location.line {
        Some(line) => format!(" on line {line} of {}", location.file),
        None => format!(" in {}", location.file),
    });
    let message = single_spaced(&raised.message);
    let message = if message.is_empty() { ".".to_owned() } else { format!(": {message}") };
    let error = format!("{}{}{message}", clip(&raised.name, 80), place.unwrap_or_default());
    match wanted {
        _ if raised.at_import && raised.is("SyntaxError") => Verdict::new(Status::Invalid, error),
        _ if raised.at_import => {
            Verdict::wrong(Some(common::CRASH), format!("Importing {} raised {error}", source.path))
        }
        Some(kind) => Verdict::wrong(None, format!("This call should raise {kind}, and it raised {error}")),
        None => Verdict::wrong(Some(common::CRASH), format!("`{function}` raised {error}")),
    }
}

fn stop(why: Stop, during: During, function: &str, file: &str) -> Verdict {
    let (mistake, what) = match why {
        Stop::Timeout { seconds } => (common::TIMEOUT, format!("did not finish in {seconds} s")),
        Stop::OutOfMemory => (common::CRASH, "ran out of memory".to_owned()),
        Stop::Ended => (common::CRASH, "ended the whole program".to_owned()),
        Stop::ResultTooLarge => {
            (common::BAD_SHAPE, format!("returned more than {} MB", MAX_REPLY_BYTES >> 20))
        }
        Stop::Greedy => (common::CRASH, "went past the limit on scratch files or threads".to_owned()),
    };
    let detail = match during {
        During::Import => format!("Importing {file} {what}."),
        During::ThisCall => format!("`{function}` {what}."),
        During::EarlierCall => format!("`{function}` {what} on an earlier call, so it was not called again."),
    };
    Verdict::wrong(Some(mistake), detail)
}
