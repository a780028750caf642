//! A line for each exercise, and the names of the parts still to do.

use textwrap::core::display_width;

use super::{Screen, colour, paint};
use crate::render::plain::{self, one_line};
use crate::render::words;
use crate::report::{ExerciseReport, Report, Status};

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
        let missing = exercise.parts.iter().filter(|part| part.status == Status::Missing);
        let names: Vec<String> = missing.map(|part| one_line(&part.id)).collect();
        if !names.is_empty() {
            screen.prose(&names.join(", "), "    to do: ", "           ");
        }
    }
}

/// "2 correct, 1 wrong, 1 pending".
fn tally(exercise: &ExerciseReport) -> String {
    use Status::{Carried, Correct, Invalid, Marked, Missing, Pending, Ungraded, Wrong};
    let counted = [Correct, Carried, Wrong, Invalid, Ungraded, Missing, Pending, Marked].map(|status| {
        let number = exercise.parts.iter().filter(|part| part.status == status).count();
        (number > 0).then(|| paint(colour(status), &format!("{number} {status}")))
    });
    counted.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
