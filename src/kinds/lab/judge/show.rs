//! A failed call as the student sees it: the call to paste, what came back, and where it broke.

use super::{Case, Fault};
use crate::compare::{Excerpt, TableMismatch};
use crate::kinds::kind::Verdict;
use crate::language::Language;
use crate::report::{Evidence, Location, Status};
use crate::run::call::{
    Action, Call, During, Failure, Frame, Need, Outcome, Raised, Replies, Reply, Skipped, Stop,
};
use crate::spec::common;
use crate::text::{clip, single_spaced, ten_digits};
use crate::value::{Object, Value};

const MAX_SHOWN: usize = 500;
const MAX_ROWS_SHOWN: usize = 5;

/// The student's files, as far as judging needs them.
pub struct Source<'a> {
    /// The main file's path in the submission.
    pub path: &'a str,
    pub language: &'a dyn Language,
    /// Whether the results are plain JSON, with no sets and only texts for keys.
    pub is_plain_json: bool,
    /// For a frame in one of their files: its place in the submission, and the text of its cell or file.
    pub locate: &'a dyn Fn(&Frame) -> Option<(Location, String)>,
}

impl<'a> Source<'a> {
    /// For results with no file to point into.
    pub fn unlocated(path: &'a str, language: &'a dyn Language) -> Self {
        Self { path, language, is_plain_json: language.has_plain_results(), locate: &|_| None }
    }
}

pub fn code(label: &str, text: impl Into<String>) -> Evidence {
    Evidence::Code { label: label.to_owned(), text: text.into() }
}

fn printed(reply: &Reply) -> Option<Evidence> {
    (!reply.printed.trim().is_empty()).then(|| code("printed", reply.printed.trim_end()))
}

/// The verdict on a part that passed, showing the output of the first call that printed.
pub(super) fn passed(cases: &[Case], replies: &Replies, source: &Source<'_>) -> Verdict {
    let mut calls = cases.iter().flat_map(|case| &case.calls);
    let shown = calls.find_map(|call| {
        printed(replies.get(&call.id)?)
            .map(|printed| vec![code("call", source.language.show_call(call)), printed])
    });
    Verdict { evidence: shown.unwrap_or_default(), ..Verdict::correct() }
}

pub(super) fn fault(fault: Fault, calls: &[Call], replies: &[&Reply], source: &Source<'_>) -> Verdict {
    let mut verdict =
        Verdict { doubt: fault.doubt, ..Verdict::wrong(fault.mistake.as_deref(), fault.message) };
    let excerpts = match fault.table.as_deref() {
        Some(TableMismatch::Cells { got, expected, .. } | TableMismatch::Rows { got, expected, .. }) => {
            Some([("your rows that differ", got), ("expected rows that differ", expected)])
        }
        _ => None,
    };
    let looks_right = |position: &usize| {
        matches!((&replies[*position].outcome, &fault.expected),
        (Outcome::Returned(own), Some(due)) if own.value.to_rounded() == due.to_rounded())
    };
    // The difference may lie in digits that rounding would hide.
    let spell = if fault.calls.iter().any(looks_right) { Value::to_python } else { Value::to_rounded };
    for &position in &fault.calls {
        verdict
            .evidence
            .extend((!fault.is_secret).then(|| code("call", source.language.show_call(&calls[position]))));
        verdict.evidence.extend(printed(replies[position]));
        verdict.needs.extend(replies[position].need.clone());
        if let (Outcome::Returned(returned), None) = (&replies[position].outcome, excerpts) {
            verdict.evidence.push(shown_value(
                if fault.is_secret { "yours" } else { "returned" },
                &returned.value,
                spell,
            ));
        }
    }
    match excerpts {
        Some(both) => {
            let filled = both
                .into_iter()
                .take(if fault.is_secret { 1 } else { 2 })
                .filter(|(_, excerpt)| !excerpt.rows.is_empty());
            verdict.evidence.extend(filled.map(|(label, excerpt)| shown_rows(label, excerpt)));
        }
        None => verdict.evidence.extend(
            fault
                .expected
                .filter(|_| !fault.is_secret)
                .map(|expected| shown_value("expected", &expected, spell)),
        ),
    }
    if let Some(skipped) = fault.calls.iter().find_map(|position| replies[*position].follows.as_deref()) {
        blame(&mut verdict, skipped, source);
    }
    verdict
}

fn shown_value(label: &str, value: &Value, spell: fn(&Value) -> String) -> Evidence {
    match value.as_object() {
        Some(Object::Table(table)) => {
            let label = format!("{label}, {}", crate::text::count(table.rows(), "row"));
            shown_rows(&label, &Excerpt::head(table, MAX_ROWS_SHOWN))
        }
        _ => code(label, clip(&spell(value), MAX_SHOWN)),
    }
}

fn shown_rows(label: &str, excerpt: &Excerpt) -> Evidence {
    let cell = |cell: &Value| match cell {
        Value::None => "(missing)".to_owned(),

        Value::Float(number) => format!("{:?}", ten_digits(*number)),
        cell => clip(&cell.to_string(), 40).into_owned(),
    };
    let row = |(position, cells): &(usize, Vec<Value>)| {
        [position.to_string()].into_iter().chain(cells.iter().map(cell)).collect()
    };
    let columns = ["row".to_owned()].into_iter().chain(excerpt.columns.iter().map(cell)).collect();
    Evidence::Table {
        label: label.to_owned(),
        columns,
        rows: excerpt.rows.iter().map(row).collect(),
        wrong: excerpt.wrong.iter().map(|[row, column]| [*row, column + 1]).collect(),
    }
}

/// The verdict on a call that did not return or, if `call` is `None`, on a program that did not load.
/// `wanted` is the exception that the call should have raised.
pub fn failure(call: Option<&Call>, reply: &Reply, wanted: Option<&str>, source: &Source<'_>) -> Verdict {
    let function = &match call {
        Some(Call { action: Action::Test { .. }, .. }) => "The test".to_owned(),
        _ => format!("`{}`", call.map_or("", |call| &call.function)),
    };
    let crash = |detail: String| Verdict::wrong(Some(common::CRASH), detail);
    let is_unwritten = match &reply.outcome {
        Outcome::Raised(raised) => raised.is("NotImplementedError"),
        outcome => matches!(outcome, Outcome::Absent),
    };
    let (mut verdict, frames, shows_call) = match &reply.outcome {
        _ if let Some(name) =
            reply.unwritten.as_ref().filter(|_| is_unwritten && reply.follows.is_some()) =>
        {
            (crash(format!("`{name}` did not get its value.")), &[][..], false)
        }
        _ if is_unwritten && reply.follows.is_some() => {
            (crash(format!("{function} did not get its definition.")), &[][..], false)
        }
        Outcome::Absent => (
            Verdict::new(Status::Missing, format!("{} has no function {function}.", source.path)),
            &[][..],
            false,
        ),
        _ if is_unwritten => {
            (Verdict::new(Status::Missing, format!("{function} is not written yet.")), &[][..], false)
        }
        Outcome::Unanswered(why) => (Verdict::new(Status::Missing, why), &[][..], false),
        Outcome::Unreadable { cause, frames } => (Verdict::new(Status::Invalid, cause), &frames[..], false),
        Outcome::Unparsed(raised) => {
            (Verdict::new(Status::Invalid, error_at(raised, source)), &raised.frames[..], false)
        }
        Outcome::Raised(raised) => {
            let error = error_at(raised, source);
            let verdict = match wanted {
                Some(kind) => {
                    Verdict::wrong(None, format!("This call should raise {kind}, and it raised {error}"))
                }
                None => crash(format!("{function} raised {error}")),
            };
            (Verdict { needs: raised.need.iter().cloned().collect(), ..verdict }, &raised.frames[..], true)
        }
        Outcome::Stopped { why, during } => {
            (stopped(why, *during, function, source.path), &[][..], *during == During::ThisCall)
        }
        Outcome::Returned(_) => return Verdict::correct(),
    };
    verdict
        .evidence
        .extend(call.filter(|_| shows_call).map(|call| code("call", source.language.show_call(call))));
    verdict.evidence.extend(printed(reply));
    add_frames(&mut verdict, frames, source);
    if let Some(skipped) = &reply.follows {
        blame(&mut verdict, skipped, source);
    }
    verdict
}

fn add_frames(verdict: &mut Verdict, frames: &[Frame], source: &Source<'_>) {
    let mut lines = Vec::new();
    for frame in frames {
        let Some((location, text)) = (source.locate)(frame) else { continue };
        let line = text.lines().nth(frame.line.saturating_sub(1)).unwrap_or_default();
        let is_top_level = frame.function.is_empty() || frame.function == "<module>";
        let within = if is_top_level { String::new() } else { format!(" in {}", frame.function) };
        lines.push(format!("{location}{within}: {}", clip(line.trim(), 160)));
        verdict.location = Some(location);
    }
    lines.dedup();
    verdict.evidence.extend((!lines.is_empty()).then(|| code("where", lines.join("\n"))));
}

/// Adds that the failure may come from a top-level statement that did not run.
pub fn blame(verdict: &mut Verdict, statement: &Skipped, source: &Source<'_>) {
    let located = (source.locate)(&statement.place);
    let sentence = skipped(statement, source);
    let full_stop = if verdict.detail.is_empty() || verdict.detail.ends_with(['.', '?']) { "" } else { "." };
    verdict.detail = format!("{}{full_stop} It depends on {sentence}", verdict.detail).trim().to_owned();
    let is_syntax_error = matches!(&statement.failure, Failure::Raised(raised) if raised.is("SyntaxError"));
    let cell = located.as_ref().filter(|(location, _)| is_syntax_error && location.cell.is_some());
    verdict.needs.extend(statement.need().or_else(|| source.language.need_to_parse(&cell?.1)));
    if verdict.location.is_none() {
        verdict.location = located.map(|(location, _)| location);
    }
}

/// "cell 3, line 2 of data.ipynb, which raised KeyError: 'x'".
pub fn skipped(statement: &Skipped, source: &Source<'_>) -> String {
    let place = (source.locate)(&statement.place).map(|(location, _)| location);
    let place = place.unwrap_or_else(|| Location::new(source.path, Some(statement.place.line))).in_words();
    match &statement.failure {
        Failure::Raised(raised) => {
            format!("{place}, which raised {}{}", clip(&raised.name, 80), error_text(raised))
        }
        Failure::Stopped(why) => format!("{place}, which {}.", stop_in_words(why).1),
    }
}

/// "KeyError on line 2 of data.py: 'x'".
fn error_at(raised: &Raised, source: &Source<'_>) -> String {
    let place = raised.frames.iter().rev().find_map(source.locate).map(|(location, _)| {
        format!(" {} {}", if location.cell.is_some() { "in" } else { "on" }, location.in_words())
    });
    format!("{}{}{}", clip(&raised.name, 80), place.unwrap_or_default(), error_text(raised))
}

fn error_text(raised: &Raised) -> String {
    let message = single_spaced(&raised.message);
    if message.is_empty() { ".".to_owned() } else { format!(": {message}") }
}

/// The mistake that a stop counts as, and what the program did.
fn stop_in_words(why: &Stop) -> (&'static str, String) {
    match why {
        Stop::Timeout { seconds } => (common::TIMEOUT, format!("did not finish in {seconds} s")),
        Stop::OutOfTime => {
            (common::TIMEOUT, "was stopped early, since the lab as a whole had taken too long".to_owned())
        }
        Stop::OutOfMemory => (common::CRASH, "ran out of memory".to_owned()),
        Stop::Ended { last_words } => {
            let first_line = last_words.lines().next().map(|line| format!(" ({})", clip(line, 200)));
            (common::CRASH, format!("ended the whole program{}", first_line.unwrap_or_default()))
        }
        Stop::ResultTooLarge => (common::BAD_SHAPE, "returned more than labcheck can take in".to_owned()),
        Stop::TooManyFilesOrThreads => {
            (common::CRASH, "went past the limit on scratch files or threads".to_owned())
        }
    }
}

fn stopped(why: &Stop, during: During, function: &str, file: &str) -> Verdict {
    let (mistake, what) = stop_in_words(why);
    let detail = match during {
        During::Loading => format!("Running {file} {what}."),
        During::ThisCall => format!("{function} {what}."),
        During::EarlierCall => format!("{function} {what} on an earlier call, so it was not called again."),
    };
    let need = why.need().or((during == During::Loading).then_some(Need::Resources));
    Verdict { needs: need.into_iter().collect(), ..Verdict::wrong(Some(mistake), detail) }
}
