//! The wording that all formats of a report share.

use crate::report::points::Points;
use crate::report::{ExerciseReport, Kind, LabSource, PartReport, Report, Status, whose_numbers};
use crate::text::single_spaced;

/// Parts that share a verdict and its cause, such as all those that one syntax error fails.
pub struct Finding<'a> {
    pub exercise: &'a ExerciseReport,
    /// The first of the parts; its verdict and message are shown for all of them.
    pub part: &'a PartReport,
    pub others: Vec<&'a PartReport>,
}

impl<'a> Finding<'a> {
    pub fn parts(&self) -> impl Iterator<Item = &'a PartReport> {
        std::iter::once(self.part).chain(self.others.iter().copied())
    }

    /// The first part's full id, as `--only` takes it.
    pub fn id(&self) -> String {
        part_id(self.exercise, self.part)
    }

    /// "G15.01.mean", "G15.01.mean and scale" or "G15.01.mean and 3 more parts".
    pub fn subject(&self) -> String {
        match self.others.len() {
            0 => self.id(),
            1 => format!("{} and {}", self.id(), self.others[0].id),
            others => format!("{} and {others} more parts", self.id()),
        }
    }

    pub fn points(&self) -> String {
        let score = self.parts().filter_map(|part| part.score).sum();
        points(self.part.status, score, self.parts().map(|part| part.max_score).sum())
    }
}

/// An exercise's parts in order, with the failures that say the same thing put together.
pub fn findings(exercise: &ExerciseReport) -> Vec<Finding<'_>> {
    let mut findings: Vec<Finding> = Vec::new();
    for part in &exercise.parts {
        match findings.iter_mut().find(|finding| same_cause(finding.part, part)) {
            Some(finding) => finding.others.push(part),
            None => findings.push(Finding { exercise, part, others: Vec::new() }),
        }
    }
    findings
}

fn same_cause(a: &PartReport, b: &PartReport) -> bool {
    // Answer and location count too: two typed answers can get the same message and still be separate mistakes.
    (is_failure(a.status) || a.status == Status::Missing)
        && (a.status, &a.mistake, &a.message, &a.answer, &a.location)
            == (b.status, &b.mistake, &b.message, &b.answer, &b.location)
}

/// Whether the part was attempted and needs looking into.
pub fn is_failure(status: Status) -> bool {
    matches!(status, Status::Wrong | Status::Invalid | Status::Ungraded)
}

/// What the student typed for a short answer, on one line.
pub fn typed_answer(part: &PartReport) -> Option<String> {
    let answer = part.answer.as_ref().filter(|_| part.kind == Kind::Typed)?;
    Some(single_spaced(answer))
}

pub fn part_id(exercise: &ExerciseReport, part: &PartReport) -> String {
    format!("{}.{}", exercise.id, part.id)
}

/// A sign for the status, so that colour is never the only cue.
pub fn sign(status: Status) -> &'static str {
    match status {
        Status::Correct => "✓",
        Status::Marked => "✎",
        Status::Carried => "→",
        Status::Wrong => "✗",
        Status::Missing => "○",
        Status::Invalid => "?",
        Status::Ungraded => "!",
        Status::Pending => "…",
    }
}

/// Whether the students' copy of the course cannot judge this part.
pub fn is_withheld(part: &PartReport) -> bool {
    part.status == Status::Pending && part.kind != Kind::Written && !part.is_unread
}

/// "wrong: sample-sd", "correct".
pub fn verdict(part: &PartReport) -> String {
    match &part.mistake {
        Some(mistake) => format!("{}: {mistake}", part.status),
        None => status(part),
    }
}

pub fn status(part: &PartReport) -> String {
    if is_withheld(part) { "withheld".to_owned() } else { part.status.to_string() }
}

/// "2/3", or "–/3" while the part is pending or ungraded.
pub fn points(status: Status, score: Points, max_score: Points) -> String {
    match status {
        Status::Pending | Status::Ungraded => format!("–/{max_score}"),
        _ => format!("{score}/{max_score}"),
    }
}

/// An exercise's "7/12", or "–/12" if any part is ungraded or all are pending.
pub fn exercise_points(exercise: &ExerciseReport) -> String {
    points(exercise_status(exercise), exercise.score, exercise.max_score)
}

/// The status that most needs attention among an exercise's parts.
pub fn exercise_status(exercise: &ExerciseReport) -> Status {
    use Status::{Carried, Correct, Invalid, Marked, Missing, Pending, Ungraded, Wrong};
    [Ungraded, Wrong, Invalid, Missing, Carried, Correct, Marked]
        .into_iter()
        .find(|&status| exercise.parts.iter().any(|part| part.status == status))
        .unwrap_or(Pending)
}

/// The ids of the parts still to do, if there are any.
pub fn missing_names(exercise: &ExerciseReport) -> Option<String> {
    let missing = exercise.parts.iter().filter(|part| part.status == Status::Missing);
    let names: Vec<&str> = missing.map(|part| part.id.as_str()).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

/// "g15, textbook numbers" or "g15, numbers for ann".
pub fn numbers(report: &Report) -> String {
    whose_numbers(&report.pack, report.student.as_deref())
}

/// "Score 61/100", qualified while points are open.
pub fn score(report: &Report) -> String {
    let so_far = if report.has(Status::Pending) { " so far" } else { "" };
    if report.has(Status::Ungraded) {
        format!("No score yet ({}/{} so far)", report.score, report.max_score)
    } else {
        format!("Score {}/{}{so_far}", report.score, report.max_score)
    }
}

/// A sentence for each kind of points that are neither earned nor lost.
pub fn open_points(report: &Report) -> Vec<String> {
    let withheld: Points =
        report.parts().filter(|(_, part)| is_withheld(part)).map(|(_, part)| part.max_score).sum();
    let from_marker = match report.parts().any(|(_, part)| part.is_unread) {
        true => "will come from a marker.",
        false => "for written answers will come from a marker.",
    };
    [
        (report.ungraded, "could not be graded. That is labcheck's failure, not a fault in the work."),
        (report.pending - withheld, from_marker),
        (withheld, "will be judged after you hand in: this copy of the course cannot check them."),
    ]
    .into_iter()
    .filter(|(points, _)| *points > Points::ZERO)
    .map(|(points, fate)| format!("{points} point{} {fate}", if points.as_f64() == 1.0 { "" } else { "s" }))
    .collect()
}

/// The report's notes, and where the lab's results came from if not from its code.
pub fn remarks(report: &Report) -> impl Iterator<Item = &str> {
    let outputs = match report.lab_source {
        Some(LabSource::Outputs) => {
            Some("The lab was graded from the outputs you supplied; no code was run.")
        }
        Some(LabSource::Kernel) => Some(
            "This checked your variables as they are now. Before you hand in, save and run `labcheck.check()`, which runs the notebook from the top.",
        ),
        _ => None,
    };
    report.notes.iter().map(String::as_str).chain(outputs)
}
