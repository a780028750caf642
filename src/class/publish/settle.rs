//! Brings people's marks and decisions into one student's report, and says where the student stands.

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::tally::shared_spelling;
use crate::class::ledger::Ledger;
use crate::class::ledger::decisions::{Decision, Ruling};
use crate::class::ledger::marks::{Item, Mark};
use crate::class::ledger::results::AutoResult;
use crate::class::ledger::store::{REPORT_HTML, folder_name};
use crate::class::outline::Outline;
use crate::class::sheets::Listed;
use crate::class::student::Student;
use crate::class::{MARKS, OVERRIDES};
use crate::report::class::{Standing, StudentRow};
use crate::report::points::Points;
use crate::report::{Evidence, Kind, PartReport, Report, Status};
use crate::submission::find::file_name;

/// One student, with all that people have said of their work.
pub struct Settled {
    pub row: StudentRow,
    /// `None` when there is nothing to show but the row's causes.
    pub report: Option<Report>,
    pub listed: Vec<Listed>,
}

/// `decisions` are those for everyone, and then the student's own.
pub fn settle(
    student: &Student,
    result: Option<&mut AutoResult>,
    outline: &Outline,
    ledger: &Ledger,
    decisions: &[&Decision],
) -> Result<Settled> {
    let row = StudentRow {
        id: student.id.clone(),
        name: student.name.clone(),
        late: student.late,
        notes: student.notes.clone(),
        ..StudentRow::default()
    };
    let mut settled = Settled { row, report: None, listed: Vec::new() };
    let is_accepted = accept(student, decisions, &mut settled.row);
    let mut failure = None;
    if let Some(result) = result {
        settled.row.standing = Standing::Held;
        settled.row.notes.append(&mut result.notes);
        settled.report = result.report.take().filter(|_| is_accepted || !result.disputes_numbers);
        settled.mark(student, result, outline, ledger);
        failure = result.failure.take();
    } else if decisions.iter().any(|own| own.student.is_some() && own.ruling.gives_points()) {
        settled.row.notes.push("handed in nothing".to_owned());
        settled.report = Some(outline.blank_report(Status::Missing, "Nothing was handed in."));
    }
    let Settled { row, report, listed } = &mut settled;
    if let Some(report) = report {
        overrule(report, row, outline, decisions)?;
        fill_in(row, report, is_accepted);
        let is_scored =
            decisions.iter().any(|own| own.student.is_some() && matches!(own.ruling, Ruling::Score { .. }));
        row.alerts.extend(
            (is_scored && !is_accepted).then_some("your scores for these count once you also accept them"),
        );
        if student.has_earlier_attempt && report.has(Status::Missing) {
            row.alerts.push("handed in again with some work missing, and only the latest attempt counts");
        }
        let statuses = report.parts().map(|(_, part)| part.status).collect_vec();
        listed.iter_mut().for_each(|answer| answer.is_open = statuses[answer.part] == Status::Pending);
        listed.shrink_to_fit();
    }
    if let Some(cause) = failure.filter(|_| report.as_ref().is_none_or(|report| report.has(Status::Ungraded)))
    {
        row.causes.insert(0, cause.into());
        (row.standing, row.score) = (Standing::Ungraded, None);
    }
    Ok(settled)
}

/// Puts each doubt into the row as a cause, or as a note if it was accepted. Says whether all were.
fn accept(student: &Student, decisions: &[&Decision], row: &mut StudentRow) -> bool {
    let accepts = decisions.iter().filter_map(|own| {
        if let Ruling::Accept { covers } = &own.ruling { Some((&own.reason, covers)) } else { None }
    });
    let mut open = student.doubts.iter().collect_vec();
    for (reason, covers) in accepts.clone() {
        let covered = open
            .extract_if(.., |doubt| covers.contains(&doubt.key(student)))
            .map(|doubt| &doubt.cause)
            .join(", and ");
        let reason = if reason.is_empty() { String::new() } else { format!(" ({reason})") };
        row.notes.extend((!covered.is_empty()).then(|| format!("accepted{reason} though {covered}")));
    }
    if !open.is_empty()
        && decisions.iter().any(|own| own.student.is_some() && matches!(own.ruling, Ruling::Accept { .. }))
    {
        row.notes.push("its `accept` was given before this was shown, so add another".to_owned());
    }
    row.causes = open.into_iter().map(|doubt| doubt.cause.clone()).collect();
    row.causes.is_empty()
}

impl Settled {
    fn mark(
        &mut self,
        student: &Student,
        result: &AutoResult,
        outline: &Outline,
        Ledger { marks, journal, .. }: &Ledger,
    ) {
        for (at, part) in self.report.iter_mut().flat_map(Report::parts_mut).enumerate() {
            let unread = result.unread_answers.iter().find(|(own, _)| *own == at);
            if unread.is_none() && (part.kind, part.status) != (Kind::Written, Status::Pending) {
                continue;
            }
            let mut text = part.answer.clone().unwrap_or_else(|| part.message.clone());
            let key = marks.key_of(
                student,
                &outline.name(at),
                &format!("{text} {}", part.basis.as_deref().unwrap_or_default()),
            );
            for evidence in part.evidence.iter().filter(|_| unread.is_none()) {
                if let Evidence::Code { label, text: more } = evidence {
                    text += &format!("\n\n[{label}]\n{more}");
                }
            }
            if part.basis.is_some() {
                text += &format!("\n\n[pictures]\nstudents/{}/{REPORT_HTML}", folder_name(&student.id));
            }
            let guidance =
                unread.map(|(_, right)| format!("Not read: {} Right answer: {right}", part.message));
            match marks.entries.get(&key).and_then(|entry| Some((entry.mark.score?, &entry.mark))) {
                Some((score, mark)) => {
                    set(part, score, feedback(mark, journal.items.get(&outline.name(at)), part.max_score))
                }
                None if unread.is_some() => {
                    (part.status, part.is_unread, part.score) = (Status::Pending, true, Some(Points::ZERO));
                    part.message += " A marker will read it.";
                }
                None => {}
            }
            self.listed.push(Listed { key, part: at, text, guidance, is_open: false });
        }
    }
}

/// The items that were ticked, a line each, and then the comment.
fn feedback(mark: &Mark, items: Option<&Vec<Item>>, most: Points) -> String {
    let ticked = items.into_iter().flatten().filter(|item| mark.items.contains(&item.id));
    let lines = ticked.map(|item| format!("{} {}", item.points_of(most).signed(), item.text));
    lines.chain((!mark.comment.is_empty()).then(|| mark.comment.clone())).join("\n")
}

fn overrule(
    report: &mut Report,
    row: &mut StudentRow,
    outline: &Outline,
    decisions: &[&Decision],
) -> Result<()> {
    let marked =
        report.parts().map(|(_, part)| part.score.filter(|_| part.status == Status::Marked)).collect_vec();
    for Decision { student, reason, ruling, row: number, id } in decisions.iter().copied() {
        match ruling {
            Ruling::Score { exercise, part, score, out_of, .. } => {
                let span = outline.span(exercise, part)?;
                let name = if part.is_empty() { exercise.clone() } else { outline.name(span.start) };
                ensure!(
                    part.is_empty()
                        || student.is_none()
                        || id.is_some()
                        || marked[span.start].is_none_or(|mark| mark == *score),
                    "{OVERRIDES}, row {number}: {name} of {} has another score in {MARKS}; keep one",
                    row.id
                );
                let mut parts = report.parts_mut().take(span.end).skip(span.start).collect_vec();
                let open =
                    parts.iter().find(|part| matches!(part.status, Status::Pending | Status::Ungraded));
                let earned: Points = parts.iter().filter_map(|part| part.score).sum();
                let was = open.map_or(earned.to_string(), |part| part.status.to_string());
                row.alerts.extend(
                    (student.is_none() && earned > *score)
                        .then_some("an override for everyone lowers the score of"),
                );
                row.notes.push(format!("{name} overridden from {was} to {score}"));
                // Split the score by the parts' points. The last part takes the remainder, so rounding loses nothing.
                let (mut left, mut left_out_of) = (*score, *out_of);
                for part in &mut parts {
                    let is_last = part.max_score >= left_out_of;
                    let share = if is_last {
                        left
                    } else {
                        part.max_score.share(left.as_f64() / left_out_of.as_f64())
                    };
                    (left, left_out_of) = (left - share, left_out_of - part.max_score);
                    set(part, share, format!("Your instructor set this score: {reason}"));
                }
            }
            Ruling::Adjust(points) => {
                report.adjustment = report.adjustment + *points;
                row.notes.push(format!("total changed by {points} ({reason})"));
                report.notes.push(format!("Your instructor changed the total by {points}: {reason}"));
            }
            Ruling::Credit { exercise, part, answer, score, .. } => {
                let own = report.parts_mut().nth(outline.find(exercise, part)?);
                if let Some(own) = own
                    .filter(|own| own.score <= Some(*score) && shared_spelling(own).as_ref() == Some(answer))
                {
                    row.notes.push(format!("{exercise}.{part} given {score} for its answer"));
                    set(own, *score, reason.clone());
                }
            }
            Ruling::Choose { path, name, .. } if report.files.iter().any(|own| file_name(own) == name) => {
                row.notes.push(format!("{path} was chosen as {name}"));
            }
            Ruling::Accept { .. } | Ruling::Choose { .. } => {}
        }
    }
    report.total();
    Ok(())
}

fn set(part: &mut PartReport, score: Points, message: String) {
    (part.status, part.score, part.message) = (Status::Marked, Some(score), message);
    (part.mistake, part.mistake_title, part.is_unread) = (None, None, false);
}

/// Sets the row's scores and standing. A held submission or an ungraded exercise gets no score.
fn fill_in(row: &mut StudentRow, report: &mut Report, is_accepted: bool) {
    (row.files, row.lab_source) = (report.files.clone(), report.lab_source);
    if !is_accepted {
        return report
            .notes
            .push("This submission is held for review, so the score does not count yet.".to_owned());
    }
    let is_ungraded = |parts: &[PartReport]| parts.iter().any(|part| part.status == Status::Ungraded);
    row.exercises =
        report.exercises.iter().map(|each| (!is_ungraded(&each.parts)).then_some(each.score)).collect();
    (row.score, row.pending) = (Some(report.score), Some(report.pending));
    row.standing = if report.has(Status::Pending) { Standing::Pending } else { Standing::Final };
}
