//! Writes a report, or the reason that there is none, in each format asked for.

use std::io::Write;
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Error, Result};
use serde_json::json;

use super::formats::{Format, Formats};
use crate::cli::{Shared, output};
use crate::render::ci::{classroom50, github, gradescope, junit, prairielearn};
use crate::render::{html, text};
use crate::report::{Report, SCHEMA};

/// Shown in place of an error, which may quote a formula that students must not see.
const SEE_THE_LOG: &str = "The cause is in the grader's log.";

/// Tries every format, even after one fails to be written.
pub fn deliver(
    formats: &Formats,
    outcome: Result<&Report, &Error>,
    folder: &Path,
    shared: &Shared,
) -> Result<()> {
    let deliver_one =
        |format, file: Option<&Path>| match outcome.map(|report| view(format, report, folder, shared)) {
            Ok(Ok(text)) => write(&text, file),
            Ok(Err(error)) => write(&failure(format, &error, file.is_some()), file).and(Err(error)),
            Err(error) => write(&failure(format, error, file.is_some()), file),
        };
    let results: Vec<_> =
        formats.0.iter().map(|(format, file)| deliver_one(*format, file.as_deref())).collect();
    results.into_iter().collect()
}

pub fn view(format: Format, report: &Report, folder: &Path, shared: &Shared) -> Result<String> {
    let course = shared.course.as_deref().map(Path::to_string_lossy);
    let terminal = || text::report(report, output::width(), course.as_deref());
    Ok(match format {
        Format::Text => terminal(),
        Format::Json => serde_json::to_string_pretty(report)? + "\n",
        Format::Html => html::report(report),
        Format::Junit => junit::report(report),
        Format::Github => {
            add_to_summary(report)?;
            terminal() + &github::annotations(report, &within_repository(folder))
        }
        Format::Gradescope => gradescope::report(report),
        Format::Prairielearn => prairielearn::report(report),
        Format::Classroom50 => classroom50::report(report, &classroom_context()?),
    })
}

/// The output for a run that failed. It replaces the file, so that an earlier report is not taken for this run's.
fn failure(format: Format, error: &Error, is_file: bool) -> String {
    let cause = format!("{error:#}");
    match format {
        Format::Text if is_file => format!("error: {}\n", crate::text::printable(&cause)),
        Format::Text => String::new(),
        Format::Json => format!("{:#}\n", json!({ "schema": SCHEMA, "error": cause })),
        Format::Html => html::failure(&cause),
        Format::Junit => junit::failure(&cause),
        Format::Github => github::failure(&cause),
        Format::Gradescope => gradescope::failure(SEE_THE_LOG),
        Format::Prairielearn => prairielearn::failure(SEE_THE_LOG),
        Format::Classroom50 => classroom50::failure(SEE_THE_LOG),
    }
}

fn write(text: &str, file: Option<&Path>) -> Result<()> {
    let Some(file) = file else { return output::print(text) };
    output::write(file, anstream::adapter::strip_str(text).to_string().as_bytes())
}

fn add_to_summary(report: &Report) -> Result<()> {
    let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let file = fs::File::options().append(true).create(true).open(&path);
    file.and_then(|mut file| file.write_all(github::summary(report).as_bytes()))
        .with_context(|| format!("cannot write the step's summary, {}", path.display()))
}

/// The way from the repository's top to the submission, with `/` after each folder.
fn within_repository(folder: &Path) -> String {
    let top = fs::canonicalize(env::var_os("GITHUB_WORKSPACE").unwrap_or(".".into()));
    let inside = || Some(folder.canonicalize().ok()?.strip_prefix(top.ok()?).ok()?.to_owned());
    inside().unwrap_or_default().iter().map(|name| format!("{}/", name.display())).collect()
}

fn classroom_context() -> Result<classroom50::Context> {
    let variable = |name| {
        let value = env::var(name).ok().filter(|value| !value.is_empty());
        value.with_context(|| {
            format!("--format classroom50 needs the variable {name}, which Classroom 50's runner sets")
        })
    };
    Ok(classroom50::Context {
        classroom: variable("CLASSROOM")?,
        assignment: variable("ASSIGNMENT")?,
        assignment_type: variable("ASSIGNMENT_TYPE").unwrap_or("individual".to_owned()),
        owner: variable("OWNER").or_else(|missing| variable("USERNAME").or(Err(missing)))?,
        submission: variable("SUBMISSION_TAG")?,
        commit: variable("COMMIT_URL")?,
        release: variable("RELEASE_URL")?,
        review: variable("REVIEW_URL").or_else(|_| variable("COMMIT_URL"))?,
        datetime: chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true),
    })
}
