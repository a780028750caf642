//! Gradescope's `results.json`.

use serde_json::{Value, json};

use super::{apology, automatic_score, details, earned, headline, is_for_marker, passed, ungraded_cause};
use crate::render::plain::one_line;
use crate::render::words;
use crate::report::{ExerciseReport, PartReport, Report, Status};

/// The results. Every test is visible, since a report holds nothing of a hidden case.
pub fn report(report: &Report) -> String {
    if let Some(cause) = ungraded_cause(report) {
        return failure(cause);
    }
    let tests: Vec<Value> = report.parts().map(|(exercise, part)| test(report, exercise, part)).collect();
    super::json(&json!({
        "score": automatic_score(report).0,
        "output": headline(report),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
    }))
}

/// Results with neither a score nor tests, which Gradescope records as the autograder's failure.
pub fn failure(cause: &str) -> String {
    super::json(&json!({ "output": apology(cause), "output_format": "text", "stdout_visibility": "hidden" }))
}

fn test(report: &Report, exercise: &ExerciseReport, part: &PartReport) -> Value {
    let name = one_line(&words::part_id(exercise, part));
    let status = if passed(part) || part.status == Status::Pending { "passed" } else { "failed" };
    let mut test = json!({ "name": name, "status": status, "output": details(report, part) });
    if is_for_marker(part) {
        // Gradescope shows a test without a score as a notice.
        test["name"] = format!("{name} (worth {}, scored separately)", part.max_score).into();
    } else {
        test["score"] = json!(earned(part));
        test["max_score"] = json!(part.max_score);
    }
    test
}
