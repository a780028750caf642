//! The order of marking: identical answers are one, and near-identical ones stand together.

use std::cmp::Reverse;

use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;

use crate::class::ledger::marks::{Marks, wording};
use crate::class::outline::Outline;
use crate::class::publish::shared_spelling;
use crate::class::sheets::{Listed, order};
use crate::report::{Evidence, Report};
use crate::spec::instance::Instance;
use crate::text::digest;

pub struct Question {
    /// The part's place in the outline.
    pub part: usize,
    pub answers: Vec<Answer>,
}

/// The identical answers of one or more students.
pub struct Answer {
    /// The key of each one's mark, which a group's members share. The first names this answer.
    pub keys: Vec<String>,
    /// Their places in the class.
    pub students: Vec<usize>,
    pub text: String,
    /// For an answer that labcheck could not read: why not, and what is right.
    pub guidance: Option<String>,
    /// A digest of what else the marker goes by: the student's numbers, and the pictures.
    pub setting: String,
    /// The same for the question's near-identical answers.
    pub group: usize,
}

/// A wrong answer that several students gave.
pub struct SharedAnswer {
    pub part: usize,
    pub spelling: String,
    pub students: usize,
    /// What they were told.
    pub message: String,
}

/// What the queue needs of one student.
#[derive(Default)]
pub struct Seen {
    /// Each answer for a marker, with its [`wording`] and its [`Answer::setting`].
    listed: Vec<(Listed, [String; 2])>,
    /// Each wrong answer's part, spelling and message.
    wrong: Vec<(usize, String, String)>,
}

impl Seen {
    pub fn new(outline: &Outline, listed: &[Listed], report: Option<&Report>) -> Result<Self> {
        let Some(report) = report else { return Ok(Self::default()) };
        let parts = report.parts().map(|(_, part)| part).collect_vec();
        let identify = |own: &Listed| {
            let (exercise, part) = (outline.parts[own.part].0, parts[own.part]);
            let text = part.answer.as_deref().filter(|_| part.basis.is_some()).unwrap_or(&own.text);
            // The same figures can be right for one student's numbers and wrong for another's.
            let has_figures = exercise.variant.is_some() && text.contains(|c: char| c.is_ascii_digit());
            let numbers = has_figures
                .then(|| Instance::new(outline.pack, exercise, report.student.as_deref()))
                .transpose()?;
            let pictures = part.evidence.iter().filter_map(|piece| {
                if let Evidence::Image { base64, .. } = piece { Some(base64.clone()) } else { None }
            });
            let facts = own.guidance.clone().into_iter().chain(numbers.map(|own| own.digest()));
            Ok((
                Listed { text: text.to_owned(), ..own.clone() },
                [wording(text), digest(facts.chain(pictures))],
            ))
        };
        let wrong = parts
            .iter()
            .enumerate()
            .filter_map(|(at, part)| Some((at, shared_spelling(part)?, part.message.clone())));
        Ok(Self { listed: listed.iter().map(identify).collect::<Result<_>>()?, wrong: wrong.collect() })
    }
}

pub fn questions(marks: &Marks, class: &[Seen]) -> Vec<Question> {
    let mut answers: IndexMap<(usize, &[String; 2], String), Answer> = IndexMap::new();
    // The members of a group share a key, which must stand in one place.
    let mut identities = std::collections::HashMap::new();
    for (student, (own, identity)) in
        class.iter().enumerate().flat_map(|(at, seen)| seen.listed.iter().map(move |own| (at, own)))
    {
        // Identical answers that were marked differently stay apart, so that no mark is hidden or replaced unseen.
        let marked = marks.entries.get(&own.key).filter(|entry| entry.is_marked() || entry.rival.is_some());
        let marked = marked
            .map(|entry| {
                format!(
                    "{:?} {:?} {:?} {:?}",
                    entry.mark.score, entry.mark.comment, entry.mark.items, entry.rival
                )
            })
            .unwrap_or_default();
        let identity = *identities.entry(&own.key).or_insert(identity);
        let new = || Answer {
            keys: Vec::new(),
            students: Vec::new(),
            text: own.text.clone(),
            guidance: own.guidance.clone(),
            setting: identity[1].clone(),
            group: 0,
        };
        let answer = answers.entry((own.part, identity, marked)).or_insert_with(new);
        answer.keys.push(own.key.clone());
        answer.students.push(student);
    }
    let by_part = answers.into_iter().map(|((part, ..), answer)| (part, answer)).into_group_map();
    let question = |(part, answers): (usize, Vec<Answer>)| {
        let groups = order::alike(&answers.iter().map(|answer| &*answer.text).collect_vec());
        let mut answers = answers.into_iter().map(Some).collect_vec();
        let ordered =
            groups.iter().enumerate().flat_map(|(group, places)| places.iter().map(move |at| (group, *at)));
        let ordered = ordered.filter_map(|(group, at)| answers[at].take().map(|own| Answer { group, ..own }));
        Question { part, answers: ordered.collect() }
    };
    by_part.into_iter().sorted_by_key(|(part, _)| *part).map(question).collect()
}

/// The commonest first.
pub fn shared(class: &[Seen]) -> Vec<SharedAnswer> {
    let all =
        class.iter().flat_map(|seen| &seen.wrong).into_group_map_by(|(part, spelling, _)| (*part, spelling));
    let shared = all.into_iter().filter(|(_, all)| all.len() > 1).map(|((part, spelling), all)| {
        SharedAnswer { part, spelling: spelling.clone(), students: all.len(), message: all[0].2.clone() }
    });
    shared.sorted_by_cached_key(|own| (Reverse(own.students), own.part, own.spelling.clone())).collect()
}
