//! From a verdict to points and a message.

use crate::kinds::kind::Verdict;
use crate::report::points::Points;
use crate::report::{Kind, PartReport, Status};
use crate::spec::instance::Instance;
use crate::spec::{CARRIED, Part, Problem, common};
use crate::text::{clip, single_spaced};

const MAX_TYPED_ANSWER: usize = 2000;
/// Some forty pages.
const MAX_WRITTEN_ANSWER: usize = 100_000;

pub fn part(instance: &Instance<'_>, part: &Part, verdict: Verdict) -> Result<PartReport, Problem> {
    let Verdict { status, mistake, detail, forfeits_credit, answer, location, evidence, .. } = verdict;
    let share = |id: &str| part.rule.credit.get(id).copied();
    let score = match (status, &mistake) {
        (Status::Ungraded, _) => None,
        (Status::Correct, _) => Some(part.rule.points),
        (Status::Carried, _) => Some(part.rule.points.share(share(CARRIED).unwrap_or(1.0))),
        (Status::Wrong, _) if let Some(passed) = verdict.share => Some(part.rule.points.share(passed)),
        (Status::Wrong, Some(id)) if !forfeits_credit => {
            Some(part.rule.points.share(share(id).unwrap_or(0.0)))
        }
        _ => Some(Points::ZERO),
    };
    let known = part.mistakes.iter().find(|known| Some(&known.id) == mistake.as_ref());
    let feedback =
        known.map(|known| known.feedback.render(&[&instance.shown])).transpose()?.unwrap_or_default();
    let message = [single_spaced(&feedback), detail].join(" ").trim().to_owned();
    let title = |id: &String| match (known, common::ALL.iter().find(|(common, _)| common == id)) {
        (Some(known), _) => known.title.clone(),
        (None, Some((_, title))) => (*title).to_owned(),
        (None, None) => id.replace('-', " "),
    };
    let longest = if part.kind == Kind::Written { MAX_WRITTEN_ANSWER } else { MAX_TYPED_ANSWER };
    Ok(PartReport {
        id: part.id.clone(),
        kind: part.kind,
        max_score: part.rule.points,
        message,
        mistake_title: mistake.as_ref().map(title),
        answer: answer.map(|answer| clip(&answer, longest).into_owned()),
        status,
        mistake,
        score,
        location,
        evidence,
        is_unread: false,
        lacks_hints: part.hint.is_none() && instance.exercise.hints.is_empty(),
        basis: verdict.basis,
        has_remark: verdict.has_remark,
        our_failure: verdict.our_failure,
        carried_answer: verdict.carried_answer,
    })
}
