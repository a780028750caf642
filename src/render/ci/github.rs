//! GitHub Actions: annotations for the log, and Markdown for the step's summary.

use maud::html;

use super::{MAX_REMARKS, apology, details};
use crate::render::plain::{MAX_PROSE, bounded, defuse, one_line};
use crate::render::words::{self, Finding};
use crate::report::{Report, Status};
use crate::text::clip;

/// GitHub shows this many annotations of each level for a step.
const MAX_ANNOTATIONS: usize = 10;
/// GitHub cuts a message at 4,096 UTF-16 units, of which a character takes up to two.
const MAX_MESSAGE: usize = 2_040;
/// GitHub drops a summary of more than 1 MiB.
const MAX_SUMMARY: usize = 900_000;

/// Workflow commands that annotate the student's files. `folder` is the submission's path in the repository:
/// empty, or ending in `/`.
pub fn annotations(report: &Report, folder: &str) -> String {
    let findings: Vec<Finding> = report.exercises.iter().flat_map(words::findings).collect();
    let with = |status| findings.iter().filter(move |finding| finding.part.status == status);
    let annotate = |level: &str, finding: &Finding| {
        let mut properties = Vec::new();
        if let Some(location) = &finding.part.location {
            properties.push(("file", bounded(&format!("{folder}{}", location.file), MAX_PROSE)));
            properties.extend(
                location.line.filter(|_| location.cell.is_none()).map(|line| ("line", line.to_string())),
            );
        }
        properties.push(("title", one_line(&finding.subject())));
        command(level, &properties, &details(report, finding.part))
    };
    let errors = [Status::Ungraded, Status::Invalid, Status::Wrong].into_iter().flat_map(with);
    let errors = errors.map(|finding| annotate("error", finding));
    let notices = with(Status::Carried).map(|finding| annotate("notice", finding));
    let warnings = report.exercises.iter().filter_map(|exercise| {
        let title = one_line(&format!("{} is not finished", exercise.id));
        let names = bounded(&words::missing_names(exercise)?, MAX_PROSE);
        Some(command("warning", &[("title", title)], &format!("To do: {names}")))
    });
    let errors = errors.take(MAX_ANNOTATIONS);
    errors.chain(warnings.take(MAX_ANNOTATIONS)).chain(notices.take(MAX_ANNOTATIONS)).collect()
}

/// An annotation for a run that made no report.
pub fn failure(cause: &str) -> String {
    command("error", &[("title", "labcheck failed".to_owned())], &apology(cause))
}

fn command(level: &str, properties: &[(&str, String)], message: &str) -> String {
    let escape = |text: &str| defuse(text).replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |(name, value): &(&str, String)| {
        format!("{name}={}", escape(value).replace(':', "%3A").replace(',', "%2C"))
    };
    let properties: Vec<String> = properties.iter().map(property).collect();
    format!("::{level} {}::{}\n", properties.join(","), escape(&clip(message, MAX_MESSAGE)))
}

/// The step's summary: the score, a row for each exercise, and each failure folded away.
pub fn summary(report: &Report) -> String {
    let mut text = format!("## {}: {}\n\n", literal(&one_line(&report.title)), words::score(report));
    let remarks = words::remarks(report).take(MAX_REMARKS).map(str::to_owned);
    for sentence in words::open_points(report).into_iter().chain(remarks) {
        text += &format!("{}\n\n", literal(&bounded(&sentence, MAX_PROSE)));
    }
    text += "| | Exercise | Points | To do |\n| --- | --- | ---: | --- |\n";
    for exercise in &report.exercises {
        text += &format!(
            "| {} | {} | {} | {} |\n",
            words::sign(words::exercise_status(exercise)),
            literal(&one_line(&format!("{} {}", exercise.id, exercise.title))),
            words::exercise_points(exercise),
            literal(&bounded(&words::missing_names(exercise).unwrap_or_default(), MAX_PROSE)),
        );
    }
    let findings = report.exercises.iter().flat_map(words::findings);
    for finding in findings.filter(|f| words::is_failure(f.part.status) || f.part.status == Status::Carried) {
        let heading =
            format!("{} {}  {}", words::sign(finding.part.status), finding.subject(), finding.points());
        let folded =
            html! { details { summary { (one_line(&heading)) } pre { (details(report, finding.part)) } } };
        // A blank line would end the HTML block, and the rest would be read as Markdown.
        let folded = folded.into_string().replace('\n', "&#10;");
        if text.len() + folded.len() > MAX_SUMMARY {
            text += "\nThe rest is in the log.\n";
            break;
        }
        text += &format!("\n{folded}\n");
    }
    text
}

/// Escapes text so that Markdown shows it as it is.
fn literal(text: &str) -> String {
    let escape = |c: char| match c {
        '\n' | '\t' => " ".to_owned(),
        _ if c.is_ascii_punctuation() => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.trim().chars().map(escape).collect()
}
