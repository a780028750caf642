//! Counts how a class did in each part, as the reports go by.

use std::collections::BTreeMap;

use crate::class::outline::Outline;
use crate::report::class::PartSummary;
use crate::report::{Kind, PartReport, Report, Status};
use crate::text::{clip, single_spaced};

/// The fewest students who must share an unexplained answer for it to be shown.
const MIN_SHARERS: usize = 2;
const MAX_ANSWER_CHARS: usize = 60;

#[derive(Default)]
struct Counts {
    summary: PartSummary,
    mistakes: BTreeMap<String, usize>,
    unexplained: BTreeMap<String, usize>,
}

/// The result does not depend on the order in which reports are added.
pub struct Tally(Vec<Counts>);

impl Tally {
    pub fn new(outline: &Outline) -> Self {
        let summaries = (outline.parts.iter()).map(|(exercise, part)| PartSummary {
            exercise: exercise.id.clone(),
            id: part.id.clone(),
            ..PartSummary::default()
        });
        Self(summaries.map(|summary| Counts { summary, ..Counts::default() }).collect())
    }

    pub fn add(&mut self, report: &Report) {
        for (counts, (_, part)) in self.0.iter_mut().zip(report.parts()) {
            *match part.status {
                Status::Pending | Status::Ungraded => &mut counts.summary.open,
                Status::Missing => &mut counts.summary.missing,
                Status::Wrong | Status::Invalid => &mut counts.summary.short,
                _ if part.score == Some(part.max_score) => &mut counts.summary.full,
                _ => &mut counts.summary.short,
            } += 1;
            match (part.mistake_title.as_ref().or(part.mistake.as_ref()), &part.answer) {
                _ if part.status != Status::Wrong => {}
                (Some(title), _) => *counts.mistakes.entry(title.clone()).or_default() += 1,
                (None, Some(answer)) if part.kind == Kind::Typed => {
                    *counts.unexplained.entry(one_spelling(answer)).or_default() += 1;
                }
                _ => {}
            }
        }
    }

    pub fn finish(self) -> Vec<PartSummary> {
        let summary = |counts: Counts| PartSummary {
            mistakes: counts.mistakes.into_iter().collect(),
            unexplained: counts
                .unexplained
                .into_iter()
                .filter(|(_, sharers)| *sharers >= MIN_SHARERS)
                .collect(),
            ..counts.summary
        };
        self.0.into_iter().map(summary).collect()
    }
}

/// A wrong answer in a spelling that all who gave it share.
pub fn shared_spelling(part: &PartReport) -> Option<String> {
    let answer = part.answer.as_deref().filter(|_| part.status == Status::Wrong)?;
    Some(match crate::submission::answers::spelling::number(answer) {
        Ok(number) if part.kind == Kind::Typed => number.to_python(),
        _ => single_spaced(&answer.replace(',', ", ")),
    })
}

/// `3/4`, `75%` and `0.75` are one answer.
fn one_spelling(answer: &str) -> String {
    match crate::submission::answers::spelling::number(answer) {
        Ok(number) => number.to_string(),
        Err(_) => clip(&answer.split_whitespace().collect::<String>().replace(',', ", "), MAX_ANSWER_CHARS)
            .into_owned(),
    }
}
