//! Picks each student's latest attempt, whole.

use std::collections::HashMap;

use itertools::Itertools;

use super::Handin;
use super::download::Item;
use crate::class::lms::{Label, blackboard, canvas};
use crate::class::student::{Feedback, IdKind, Origin, Student};
use crate::class::{feedback_form, ids, some_of};

/// One student's hand-in, from all that one download labels with their id.
pub fn latest(mut uploads: Vec<(Label, Item)>, download: usize, is_work: &dyn Fn(&str) -> bool) -> Handin {
    uploads.sort_by_key(|(label, _)| label.time);
    let origin = uploads[0].0.origin;
    let start = if origin == Origin::Canvas {
        // Two downloads in one folder hold an upload twice if the deadline moved between them.
        uploads.dedup_by(|a, b| a.0.time.is_some() && a.0.time == b.0.time);
        canvas::latest_attempt(&uploads.iter().map(|(label, _)| label).collect_vec(), is_work)
    } else {
        let last = &uploads[uploads.len() - 1].0;
        let is_clear = |(label, _): &(Label, Item)| {
            label.attempt == last.attempt || (label.time.is_some() && label.time < last.time)
        };
        uploads
            .iter()
            .position(|(label, _)| label.attempt == last.attempt)
            .filter(|_| uploads.iter().all(is_clear))
    };
    let names =
        |uploads: &[(Label, Item)]| some_of(&uploads.iter().map(|(_, item)| &item.name).collect_vec());
    let (last, _) = &uploads[uploads.len() - 1];
    let kind = match origin {
        Origin::Canvas if ids::is_number(&last.id) => IdKind::Canvas,
        Origin::Moodle => IdKind::Participant,
        Origin::Blackboard => IdKind::Login,
        _ => IdKind::Other,
    };
    let mut student = Student {
        id: last.id.clone(),
        download_id: last.id.clone(),
        origin,
        name: last.person.clone(),
        aliases: vec![(kind, last.id.clone())],
        late: last.late,
        ..Student::default()
    };
    let time = last.time;
    match start {
        Some(0) => {}
        Some(start) => {
            student.notes.push(format!("an earlier attempt was not graded: {}", names(&uploads[..start])));
            student.has_earlier_attempt = true;
            uploads.drain(..start);
        }
        None => {
            student
                .doubt(format!("it is not clear which of these are the latest attempt: {}", names(&uploads)));
            let attempt = last.attempt.clone();
            uploads.retain(|(label, _)| label.attempt == attempt);
        }
    }
    if origin == Origin::Blackboard {
        let receipts = names(&uploads);
        uploads.retain(|(label, _)| label.file != blackboard::RECEIPT);
        if uploads.is_empty() {
            student
                .doubt(format!("its latest attempt has no files, and the work may be typed in {receipts}"));
        }
    }
    let shown_as = |label: &Label| (origin == Origin::Canvas).then(|| label.file.clone());
    let carrier = uploads
        .iter()
        .map(|(label, _)| label)
        .min_by_key(|label| (label.time.is_none(), shown_as(label).map(|name| feedback_form::of(&name))));
    student.feedback = carrier.and_then(|label| {
        Some(Feedback {
            feedback_prefix: label.feedback_prefix.clone()?,
            shown_as: shown_as(label),
            own_text: None,
        })
    });
    let items = uploads.into_iter().map(|(label, item)| (label.file, item)).collect();
    Handin { student, download, time, items, contested_row: None }
}

/// Leaves one hand-in for each student: the latest by its date or, without dates, from the download named last.
pub fn one_each(handins: Vec<Handin>) -> Vec<Handin> {
    // Dates decide first, so that an upload that has been replaced cannot win by being named last.
    let dated =
        latest_by(handins, |handin| format!("{:?} {}", handin.student.origin, ids::key(&handin.student.id)));
    latest_by(dated, |handin| ids::key(&handin.student.id))
}

fn latest_by(handins: Vec<Handin>, key: impl Fn(&Handin) -> String) -> Vec<Handin> {
    let (mut kept, mut places) = (Vec::<Handin>::new(), HashMap::<String, usize>::new());
    for handin in handins {
        match places.get(&key(&handin)) {
            Some(&at) => kept[at] = later(kept[at].clone(), handin),
            None => {
                places.insert(key(&handin), kept.len());
                kept.push(handin);
            }
        }
    }
    kept
}

/// Orders two hand-ins by time if both are from one LMS, and then by the order of the downloads.
fn order(first: &Handin, second: &Handin) -> std::cmp::Ordering {
    let times = first.time.zip(second.time).filter(|_| first.student.origin == second.student.origin);
    times
        .map_or(std::cmp::Ordering::Equal, |(first, second)| first.cmp(&second))
        .then(first.download.cmp(&second.download))
}

fn later(mut first: Handin, second: Handin) -> Handin {
    let (earlier, mut later) = match order(&first, &second) {
        std::cmp::Ordering::Less => (first, second),
        std::cmp::Ordering::Greater => (second, first),
        std::cmp::Ordering::Equal => {
            let (own, other) = (first.source(), second.source());
            first.student.doubt(format!("{own} and {other} have the same id; only {own} was graded"));
            return first;
        }
    };
    if earlier.time.is_none() || earlier.time != later.time {
        later.student.notes.push(format!("an earlier attempt was not graded: {}", earlier.source()));
        later.student.has_earlier_attempt = true;
    }
    // Work that came by email still belongs to the student's record in the LMS.
    let (student, earlier) = (&mut later.student, earlier.student);
    if student.origin == Origin::Plain {
        (student.origin, student.download_id, student.feedback) =
            (earlier.origin, earlier.download_id.clone(), earlier.feedback);
    }
    if student.name.is_empty() {
        student.name = earlier.name;
    }
    student.aliases.extend(earlier.aliases.into_iter().chain([(IdKind::Other, earlier.download_id)]));
    later
}

/// If one member handed in again in a later download, gives the whole group that hand-in.
pub fn share_latest(handins: &mut [Handin], members: &[usize], group: &str) {
    let Some(latest) = members.iter().sorted().map(|at| &handins[*at]).max_by(|a, b| order(a, b)).cloned()
    else {
        return;
    };
    for at in members {
        let member = &mut handins[*at];
        if member.download == latest.download {
            continue;
        }
        member.student.notes.push(format!("handed in again for {group} by {}", latest.student.id));
        (member.student.late, member.student.feedback) = (latest.student.late, None);
        member.student.doubts.clone_from(&latest.student.doubts);
        (member.download, member.time, member.items) = (latest.download, latest.time, latest.items.clone());
    }
}
