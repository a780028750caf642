//! `labcheck kernel`: what the Python module talks to, a line of JSON at a time. It stays running, so that
//! the solution is run once, and it asks the notebook's own kernel for the values that it judges.

use std::io::stdin;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::formats::Format;
use super::{Args, grade, status, views};
use crate::cli::{Shared, output};
use crate::grade::LastGrader;
use crate::language;
use crate::render::html;
use crate::report::{LabSource, Report};
use crate::run::call::{Call, Message, Replies};
use crate::text::notebook::{Notebook, is_notebook};
use crate::text::{count, decode};

#[derive(Deserialize)]
struct Request {
    /// As for `labcheck check`.
    arguments: Vec<String>,
    /// Whether the kernel's variables are to be judged.
    is_live: bool,
    /// The last cell that the student ran, if this is a notebook.
    last_cell: Option<String>,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Line {
    #[command(flatten)]
    check: Args,
    #[command(flatten)]
    shared: Shared,
}

pub fn run() -> Result<ExitCode> {
    let mut last = LastGrader::default();
    while let Some(line) = next_line()? {
        let answer = answer(&serde_json::from_str(&line)?, &mut last);
        send(&answer.unwrap_or_else(|error| json!({ "error": format!("{error:#}") })))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn next_line() -> Result<Option<String>> {
    Ok(stdin().lines().next().transpose()?)
}

fn send(message: &Json) -> Result<()> {
    output::print(&format!("{message}\n"))
}

fn answer(request: &Request, last: &mut LastGrader) -> Result<Json> {
    let Line { check, shared } = Line::try_parse_from(&request.arguments)?;
    let shared = shared.in_workspace(&check.dir);
    let ask = |calls: &[&Call], imports: &[String]| {
        ask_kernel(calls, imports).map_err(|error| format!("the notebook did not answer: {error}"))
    };
    let mut report = grade(&check, &shared, Some(last), if request.is_live { Some(&ask) } else { None })?;
    if let Some(cell) = request.last_cell.as_ref().filter(|_| report.lab_source != Some(LabSource::Kernel)) {
        note_saved_copies(&mut report, &check.dir, cell);
    }
    // What a whole notebook printed says nothing about one question.
    let has_notebook = report.files.iter().any(|file| is_notebook(file));
    if request.is_live && has_notebook {
        report.printed.clear();
    }
    if report.lab_source == Some(LabSource::Kernel) {
        report.files.clear();
    }
    let text =
        anstream::adapter::strip_str(&views::view(Format::Text, &report, &check.dir, &shared)?).to_string();
    let (text, html) = match text.split_once("\n\n").filter(|_| request.is_live) {
        Some((_title, rest)) => (rest, html::under_a_cell(&report)),
        None => (&*text, html::report(&report)),
    };
    Ok(
        json!({ "data": report, "text": text, "html": html, "passed": status(&check, &report) == ExitCode::SUCCESS }),
    )
}

fn ask_kernel(calls: &[&Call], imports: &[String]) -> Result<Replies> {
    let lines: Vec<String> = calls.iter().map(|call| call.line()).collect();
    send(&json!({ "calls": lines, "imports": imports, "modules": language::for_kernel() }))?;
    let lines: Vec<String> =
        calls.iter().map(|_| next_line().map(Option::unwrap_or_default)).collect::<Result<_>>()?;
    let reply =
        |(call, line): (&&Call, String)| Ok((call.id.clone(), Message::read(line.as_bytes())?.reply()?));
    calls.iter().zip(lines).map(reply).collect::<Result<_, String>>().map_err(anyhow::Error::msg)
}

/// The notebook on the screen may be ahead of its file.
fn note_saved_copies(report: &mut Report, folder: &Path, last_cell: &str) {
    for name in report.files.iter().filter(|name| is_notebook(name)) {
        let path = folder.join(name);
        let age = path.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        let age = match age.unwrap_or_default().as_secs() as usize {
            seconds @ ..120 => count(seconds, "second"),
            seconds => count(seconds / 60, "minute"),
        };
        let saved = std::fs::read(&path).ok().and_then(|bytes| Notebook::read(&decode(&bytes)).ok());
        let has_it = last_cell.is_empty()
            || saved.is_some_and(|own| own.cells.iter().any(|cell| cell.source.trim() == last_cell.trim()));
        let advice = if has_it {
            "If you have changed it since, save"
        } else {
            "The last cell that you ran is not in that copy, so save"
        };
        report
            .notes
            .insert(0, format!("This checked {name} as it was saved {age} ago. {advice} and check again."));
    }
}
