//! The `results.json` of a PrairieLearn external grader.

use serde_json::{Value, json};

use super::{apology, automatic_score, details, earned, headline, is_for_marker, ungraded_cause};
use crate::render::plain::one_line;
use crate::render::words;
use crate::report::points::Points;
use crate::report::{ExerciseReport, PartReport, Report, Status};

/// The results, with the score as a fraction of the automatic points.
pub fn report(report: &Report) -> String {
    if let Some(cause) = ungraded_cause(report) {
        return failure(cause);
    }
    if report.parts().all(|(_, part)| matches!(part.status, Status::Missing | Status::Invalid)) {
        return not_gradable(unreadable(report));
    }
    let (score, max_score) = automatic_score(report);
    let fraction = if max_score > Points::ZERO { score.as_f64() / max_score.as_f64() } else { 0.0 };
    let tests: Vec<Value> = report.parts().map(|(exercise, part)| test(report, exercise, part)).collect();
    super::json(&json!({
        "gradable": true,
        "score": fraction.clamp(0.0, 1.0),
        "message": headline(report),
        "tests": tests,
    }))
}

/// Results that give no score and cost no attempt.
pub fn failure(cause: &str) -> String {
    not_gradable(vec![apology(cause)])
}

fn not_gradable(errors: Vec<String>) -> String {
    super::json(&json!({ "gradable": false, "format_errors": errors }))
}

/// Why nothing in a submission could be read.
fn unreadable(report: &Report) -> Vec<String> {
    let findings = report.exercises.iter().flat_map(words::findings);
    let invalid = findings.filter(|finding| finding.part.status == Status::Invalid);
    let causes =
        invalid.map(|finding| format!("{}: {}", one_line(&finding.id()), details(report, finding.part)));
    ["No answer could be read from the submitted files.".to_owned(), headline(report)]
        .into_iter()
        .chain(causes)
        .collect()
}

fn test(report: &Report, exercise: &ExerciseReport, part: &PartReport) -> Value {
    // A marker's part gets 0/0, which is drawn as neutral. Omitting its points would hide those of every test.
    let (points, max_points, description) = if is_for_marker(part) {
        (Points::ZERO, Points::ZERO, format!("Worth {}, scored separately", part.max_score))
    } else {
        (earned(part), part.max_score, one_line(&exercise.title))
    };
    json!({
        "name": one_line(&words::part_id(exercise, part)),
        "description": description,
        "points": points,
        "max_points": max_points,
        "output": details(report, part),
    })
}
