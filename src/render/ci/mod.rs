//! The files that course platforms and CI services read.

pub mod classroom50;
pub mod github;
pub mod gradescope;
pub mod junit;
pub mod prairielearn;

use super::plain::{self, MAX_PROSE, bounded, one_line};
use super::words;
use crate::report::points::Points;
use crate::report::{Kind, PartReport, Report, Status};
use crate::text::clip;

/// The most bytes for all of a report's details, to stay under PrairieLearn's limit of a megabyte.
const MAX_DETAILS: usize = 800_000;
/// The most notes that a platform is sent.
const MAX_REMARKS: usize = 10;

/// Whether a person scores this part. The automatic score leaves such parts out, answered or not, so that every
/// student has the same total and unmarked points do not look lost.
pub(crate) fn is_for_marker(part: &PartReport) -> bool {
    part.status == Status::Pending || (part.kind == Kind::Written && part.status != Status::Marked)
}

/// The points earned and the points on offer in the parts that need no marker.
pub(crate) fn automatic_score(report: &Report) -> (Points, Points) {
    let parts = || report.parts().map(|(_, part)| part).filter(|part| !is_for_marker(part));
    (parts().map(earned).sum(), parts().map(|part| part.max_score).sum())
}

fn earned(part: &PartReport) -> Points {
    part.score.unwrap_or_default()
}

/// Whether a part counts as a passing test: it is right, or carried, and lost nothing.
fn passed(part: &PartReport) -> bool {
    matches!(part.status, Status::Correct | Status::Carried | Status::Marked)
        && earned(part) >= part.max_score
}

/// A part's verdict, place, message and evidence, within its share of [`MAX_DETAILS`].
fn details(report: &Report, part: &PartReport) -> String {
    let mut heading = one_line(&words::verdict(part));
    if let Some(answer) = words::typed_answer(part) {
        heading += &format!(", answered {}", one_line(&answer));
    }
    if let Some(location) = &part.location {
        heading += &format!(" ({})", one_line(&location.to_string()));
    }
    let mut text = format!("{heading}\n{}", bounded(&part.message, MAX_PROSE));
    for (label, lines) in part.evidence.iter().map(plain::evidence) {
        text += &format!("\n\n{label}:\n{}", lines.join("\n"));
    }
    clip(text.trim_end(), MAX_DETAILS / char::MAX_LEN_UTF8 / report.parts().count()).into_owned()
}

/// What a platform shows above the parts.
fn headline(report: &Report) -> String {
    let (score, max_score) = automatic_score(report);
    let numbers = bounded(&words::numbers(report), MAX_PROSE);
    let mut lines =
        vec![format!("{} ({numbers}): {score}/{max_score} automatic points.", one_line(&report.title))];
    if max_score < report.max_score {
        lines.push(format!(
            "The other {} are scored separately, by your instructor.",
            report.max_score - max_score
        ));
    }
    lines.extend(words::remarks(report).take(MAX_REMARKS).map(|remark| bounded(remark, MAX_PROSE)));
    lines.join("\n")
}

/// Why a report has no score, if one of its parts is ungraded.
pub(crate) fn ungraded_cause(report: &Report) -> Option<&str> {
    report.parts().find(|(_, part)| part.status == Status::Ungraded).map(|(_, part)| part.message.as_str())
}

/// What a student reads when labcheck could not do its job.
fn apology(cause: &str) -> String {
    format!(
        "labcheck could not grade this submission. The fault is not in your work, and no score was given. \
         Please show this to your instructor:\n{}",
        bounded(cause, MAX_PROSE)
    )
}

fn json(value: &serde_json::Value) -> String {
    format!("{value:#}\n")
}
