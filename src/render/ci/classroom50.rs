//! Classroom 50's `result.json`, whose scores are whole numbers.

use serde::Serialize;
use serde_json::{Value, json};

use super::{apology, details, earned, is_for_marker, passed, ungraded_cause};
use crate::render::plain::one_line;
use crate::render::words;
use crate::report::points::Points;
use crate::report::{Report, Status};

/// What the runner says about the submission, and the result repeats.
#[derive(Clone, Debug, Serialize)]
pub struct Context {
    /// The classroom's short name.
    pub classroom: String,
    /// The assignment's slug.
    pub assignment: String,
    /// `individual`, `group` or `team`.
    pub assignment_type: String,
    /// The login of the repository's owner.
    pub owner: String,
    /// The submission's tag.
    pub submission: String,
    /// The commit's address.
    pub commit: String,
    /// The release's address.
    pub release: String,
    /// The address of the changes since the starter.
    pub review: String,
    /// As `2026-03-02T18:04:05Z`.
    pub datetime: String,
}

/// The result. Its total is the automatic score, rounded once.
pub fn report(report: &Report, context: &Context) -> String {
    if let Some(cause) = ungraded_cause(report) {
        return failure(cause);
    }
    let scale = scale(report);
    let whole = |points: Points| points.share(scale).as_f64().round() as i64;
    let (mut score, mut max_score) = (Points::ZERO, Points::ZERO);
    let mut tests = Vec::new();
    for (exercise, part) in report.parts() {
        let mut name = one_line(&words::part_id(exercise, part));
        let before = (whole(score), whole(max_score));
        if is_for_marker(part) {
            name += &format!(" (worth {}, scored separately)", part.max_score);
        } else {
            (score, max_score) = (score + earned(part), max_score + part.max_score);
        }
        // Rounding the running total, not each part, keeps rounding errors from adding up.
        tests.push(json!({
            "test-name": name,
            "passed": passed(part) || part.status == Status::Pending,
            "score": whole(score) - before.0,
            "max-score": whole(max_score) - before.1,
            "output": details(report, part),
        }));
    }
    let mut result = json!(context);
    result["schema"] = "classroom50/result/v1".into();
    result["score"] = whole(score).into();
    result["max-score"] = whole(max_score).into();
    result["tests"] = Value::Array(tests);
    super::json(&result)
}

/// JSON with no score. It overwrites any earlier result file, which the runner would otherwise record.
pub fn failure(cause: &str) -> String {
    super::json(&json!({ "error": apology(cause) }))
}

/// The least power of ten that makes every part worth a whole number. It depends on the rubric alone.
fn scale(report: &Report) -> f64 {
    let worth = || report.parts().filter(|(_, part)| !is_for_marker(part)).map(|(_, part)| part.max_score);
    let fits = |&scale: &f64| worth().all(|points| points.rounded().share(scale).as_f64().fract() == 0.0);
    [1.0, 10.0, 100.0, 1_000.0].into_iter().find(fits).unwrap_or(10_000.0)
}
