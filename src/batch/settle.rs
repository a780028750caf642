//! Brings the instructor's marks and overrides into a report, and says where the student stands.

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::examine::Examined;
use super::marks::{self, Answer, Marks};
use super::outline::Outline;
use super::overrides::{self, Decisions};
use crate::class::{Row, Standing};
use crate::points::Points;
use crate::report::{Kind, PartReport, Report, Status};

/// Applies marks and overrides, notes each override in the row, and returns the written answers.
pub fn apply(
    report: &mut Report,
    row: &mut Row,
    outline: &Outline,
    marks: &Marks,
    decisions: &Decisions,
) -> Result<Vec<Answer>> {
    let mut written = Vec::new();
    for (at, part) in report.exercises.iter_mut().flat_map(|exercise| &mut exercise.parts).enumerate() {
        if let (Kind::Written, Status::Pending, Some(text)) = (part.kind, part.status, &part.answer) {
            let answer = Answer::new(outline, &row.id, at, text);
            // A mark above a lowered maximum returns to the sheet, where the next run refuses it.
            if let Some(mark) = marks.get(&answer)
                && let Some(score) = mark.score.filter(|score| *score <= part.max_score)
            {
                set(part, score, mark.comment.clone());
            }
            written.push(answer);
        }
        if let Some(decided) = decisions.scores.get(&at) {
            let (name, score) = (outline.name(at), decided.score);
            let was = part.score.filter(|_| part.status != Status::Pending);
            ensure!(
                part.status != Status::Marked || was == Some(score),
                "{}, row {}: {name} of {} has another score in {}; keep one",
                overrides::SHEET,
                decided.row,
                row.id,
                marks::SHEET
            );
            let was = was.map_or(part.status.to_string(), |was| was.to_string());
            row.notes.push(format!("{name} overridden from {was} to {score}"));
            set(part, score, format!("Your instructor set this score: {}", decided.reason));
        }
    }
    report.total();
    Ok(written)
}

fn set(part: &mut PartReport, score: Points, message: String) {
    (part.status, part.score, part.message) = (Status::Marked, Some(score), message);
    (part.mistake, part.mistake_title) = (None, None);
}

/// Fills in a row's standing and scores. Nothing that is in doubt or ungraded gets a score.
pub fn stand(row: &mut Row, examined: &Examined, decisions: &Decisions) {
    row.notes.extend(examined.notes.iter().cloned());
    row.causes.extend(examined.doubts.iter().cloned());
    if let Some(reason) = decisions.accepted.as_ref().filter(|_| !row.causes.is_empty()) {
        row.notes.push(format!(
            "accepted ({reason}) though {}",
            std::mem::take(&mut row.causes).iter().join(", and ")
        ));
    }
    row.standing = Standing::Held;
    let Some(report) = &examined.report else { return };
    (row.files, row.lab_source) = (report.files.clone(), report.lab_source);
    let is_held = !row.causes.is_empty();
    if !is_held {
        let is_ungraded = |parts: &[PartReport]| parts.iter().any(|part| part.status == Status::Ungraded);
        row.exercises =
            report.exercises.iter().map(|each| (!is_ungraded(&each.parts)).then_some(each.score)).collect();
        row.pending = Some(report.pending);
    }
    if let Some((_, part)) = report.parts().find(|(_, part)| part.status == Status::Ungraded) {
        row.causes.insert(0, crate::report::cause_in(&part.message).to_owned().into());
        row.standing = Standing::Ungraded;
    } else if !is_held {
        row.score = Some(report.score);
        row.standing = if report.has(Status::Pending) { Standing::Pending } else { Standing::Final };
    }
}
