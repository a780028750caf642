//! JUnit XML, as GitLab and Jenkins read it: a suite for each exercise and a case for each part.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{apology, details, earned, passed};
use crate::render::plain::{MAX_PROSE, bounded, one_line};
use crate::render::words;
use crate::report::{ExerciseReport, PartReport, Report, Status};

/// The report as XML.
pub fn report(report: &Report) -> String {
    let suite = |exercise: &ExerciseReport| {
        let mut suite = TestSuite::new(one_line(&format!("{} {}", exercise.id, exercise.title)));
        suite.add_test_cases(exercise.parts.iter().map(|part| case(report, exercise, part)));
        suite
    };
    document(&one_line(&report.pack), report.exercises.iter().map(suite))
}

/// One case in error, for a run that made no report.
pub fn failure(cause: &str) -> String {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message("labcheck could not grade this submission").set_description(apology(cause));
    let mut case = TestCase::new("grading", status);
    case.set_classname("labcheck");
    let mut suite = TestSuite::new("labcheck");
    suite.add_test_case(case);
    document("labcheck", [suite])
}

fn document(name: &str, suites: impl IntoIterator<Item = TestSuite>) -> String {
    let mut document = quick_junit::Report::new(name);
    document.add_test_suites(suites);
    document.to_string().expect("writing to memory cannot fail")
}

fn case(report: &Report, exercise: &ExerciseReport, part: &PartReport) -> TestCase {
    let mut status = match part.status {
        Status::Pending => TestCaseStatus::skipped(),
        Status::Ungraded => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ if passed(part) => TestCaseStatus::success(),
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    status.set_type(one_line(&words::verdict(part))).set_description(details(report, part));
    status.set_message(bounded(&part.message, MAX_PROSE).replace(['\n', '\t'], " "));

    let mut case = TestCase::new(one_line(&part.id), status);
    // Jenkins splits the class name at its last dot.
    case.set_classname(one_line(&format!("{}.{}", report.pack, exercise.id.replace('.', "_"))));
    if let Some(location) = &part.location {
        case.extra.insert("file".into(), bounded(&location.file, MAX_PROSE).into());
    }
    if !matches!(part.status, Status::Pending | Status::Ungraded) {
        case.add_property(("score".to_owned(), earned(part).to_string()));
    }
    case.add_property(("max_score".to_owned(), part.max_score.to_string()));
    if passed(part) && part.status != Status::Correct {
        case.set_system_out(details(report, part));
    }
    case
}
