//! A line for each exercise, and the names of the parts still to do.

use itertools::Itertools;
use textwrap::core::display_width;

use super::{Screen, colour, paint};
use crate::render::plain::{self, one_line};
use crate::render::words;
use crate::report::{ExerciseReport, PartReport, Report, Status};

pub(super) fn exercises(screen: &mut Screen, report: &Report) {
    let widest =
        report.exercises.iter().map(|e| display_width(&words::exercise_points(e))).max().unwrap_or(0);
    let row = |exercise: &ExerciseReport| {
        let status = words::exercise_status(exercise);
        vec![
            format!("{} {}", paint(colour(status), words::sign(status)), one_line(&exercise.id)),
            one_line(&exercise.title),
            format!("{:>widest$}", words::exercise_points(exercise)),
        ]
    };
    let rows: Vec<_> = report.exercises.iter().map(row).collect();
    for (exercise, line) in report.exercises.iter().zip(plain::align(&rows)) {
        let tally = tally(exercise);
        if display_width(&line) + 2 + display_width(&tally) <= screen.width {
            screen.line(&format!("{line}  {tally}"));
        } else {
            screen.line(&line);
            screen.prose(&tally, "    ", "    ");
        }
        if let Some(names) = words::missing_names(exercise) {
            screen.prose(&plain::bounded(&names, plain::MAX_PROSE), "    to do: ", "           ");
        }
    }
}

/// "2 of 3 right, 1 pending". Parts that are not right are described elsewhere in the report.
fn tally(exercise: &ExerciseReport) -> String {
    let number =
        |statuses: &[Status]| exercise.parts.iter().filter(|part| statuses.contains(&part.status)).count();
    if number(&[Status::Missing]) == exercise.parts.len() {
        return "not started".to_owned();
    }
    let not_right = number(&[Status::Wrong, Status::Invalid, Status::Missing]);
    let right = number(&[Status::Correct, Status::Carried]);
    let is_unjudged =
        |part: &&PartReport| matches!(part.status, Status::Ungraded | Status::Pending | Status::Marked);
    let unjudged = exercise.parts.iter().filter(is_unjudged).map(words::status).sorted().dedup_with_count();
    let unjudged = unjudged.map(|(number, status)| format!("{number} {status}"));
    let right = (right + not_right > 0).then(|| format!("{right} of {} right", right + not_right));
    right.into_iter().chain(unjudged).collect::<Vec<_>>().join(", ")
}
