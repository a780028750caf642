//! Follow-through: runs the solution again on the student's own values of earlier variables.

use std::collections::HashMap;

use itertools::Itertools;

use super::solved::{Question, Solved};
use crate::compare::Comparison;
use crate::kinds::kind::{ReferenceError, Verdict};
use crate::kinds::lab::judge::{self, Case, Source};
use crate::kinds::lab::reference::Reference;
use crate::kinds::lab::spec::ValuePart;
use crate::report::Status;
use crate::run::call::{Action, Call, Outcome, Replies};
use crate::spec::{Part, common};
use crate::value::{Dict, Object, Value};

/// One part of a submission, once it has been judged on the solution's own values.
pub struct Attempt<'a> {
    pub position: usize,
    pub part: &'a Part,
    pub own: &'a ValuePart,
    /// The cell after which it was judged.
    pub place: Option<usize>,
    /// By the ids of the part's questions.
    pub replies: Replies,
    pub verdict: Verdict,
}

impl Attempt<'_> {
    fn value(&self, question: &Question) -> Option<&Value> {
        if let Outcome::Returned(returned) = &self.replies.get(&question.value.id)?.outcome {
            Some(&returned.value)
        } else {
            None
        }
    }
}

/// A variable whose value is the student's own: wrong, or right in another way than the solution's.
struct Departure<'a> {
    position: usize,
    part: &'a Part,
    name: String,
    /// Puts it into the solution. A function is put there as the author's own code for the mistake that it makes.
    call: Call,
    is_right: bool,
    is_function: bool,
}

/// Whether there is something in a value that is not zero, missing or unreadable.
fn is_substantial(value: &Value) -> bool {
    let counts = |leaf: &&Value| match leaf {
        Value::None | Value::Object(_) => false,
        Value::Str(text) => !text.is_empty(),
        number => number.as_f64().is_some_and(|number| number != 0.0 && !number.is_nan()),
    };
    value.find_object(&|object| matches!(object, Object::Opaque(_))).is_none()
        && value.to_plain().leaves().iter().any(counts)
}

/// Returns, by position, the cases of each wrong part as they are on the student's own earlier values.
pub fn follow(
    reference: &Reference<'_>,
    solved: &Solved,
    attempts: &mut [Attempt<'_>],
    shown: &Dict,
    source: &Source<'_>,
) -> Result<HashMap<usize, Vec<Case>>, ReferenceError> {
    let (mut departures, mut open) = (Vec::new(), Vec::new());
    for attempt in attempts
        .iter_mut()
        .filter(|attempt| matches!(attempt.verdict.status, Status::Wrong | Status::Correct))
    {
        let (Attempt { position, part, own, .. }, is_right) =
            (&*attempt, attempt.verdict.status == Status::Correct);
        let questions = reference.questions((part, own), false)?;
        let values: Option<Vec<&Value>> = questions.iter().map(|question| attempt.value(question)).collect();
        let Some(values @ [value, ..]) = values.as_deref() else { continue };
        let may_follow =
            !is_right && !departures.is_empty() && values.iter().any(|value| **value != Value::None);
        let is_the_same = solved
            .results
            .get(&questions[0].value.id)
            .is_some_and(|due| Comparison::default().matches(value, due));
        let id = format!("{} assign", part.id);
        let mistake = part.mistakes.iter().position(|own| Some(&own.id) == attempt.verdict.mistake.as_ref());
        let departure = match own.variable() {
            Some(name) => (!is_the_same && is_substantial(value))
                .then(|| (name.to_owned(), Call::of_code(id, name, Action::Assign((*value).clone())))),
            None => (mistake
                .filter(|_| values.iter().copied().any(is_substantial))
                .and_then(|at| questions[0].with_mistake(reference, at)))
            .map(|(name, code)| (name, Call::of_code(id, &code, Action::Test { is_isolated: false }))),
        };
        departures.extend(departure.map(|(name, call)| Departure {
            position: *position,
            part,
            name,
            call,
            is_right,
            is_function: own.variable().is_none(),
        }));
        open.extend(may_follow.then_some((attempt, questions)));
    }
    if reference.lab.solution.is_none() {
        // A function that is tried on drawn cases seldom depends on an earlier answer.
        for (attempt, _) in open.into_iter().filter(|(own, _)| own.own.calls.cases.is_empty()) {
            if reference.exercise.results.contains_key(&attempt.part.id) {
                let follows_a_slip = slips_before(attempt.position, &departures).is_some();
                attempt.verdict = awaiting_grade(attempt.verdict.clone(), follows_a_slip);
            }
        }
        return Ok(HashMap::new());
    }
    let mut on_own_values = judge_again(reference, solved, &mut departures, &mut open, shown, source)?;
    // The student may not have used their faulty function where the solution does.
    if departures.iter().any(|own| own.is_function) {
        departures.retain(|own| !own.is_function);
        open.retain(|(attempt, _)| attempt.verdict.status == Status::Wrong);
        on_own_values.extend(judge_again(reference, solved, &mut departures, &mut open, shown, source)?);
    }
    Ok(on_own_values)
}

/// The wrong answers that come before a position, in words.
fn slips_before(position: usize, departures: &[Departure<'_>]) -> Option<String> {
    let wrong = departures.iter().filter(|own| own.position < position && !own.is_right);
    match &wrong.map(|own| &own.name).unique().collect_vec()[..] {
        [] => None,
        [only] => Some(format!("`{only}`")),
        _ => Some("earlier answers".to_owned()),
    }
}

/// Judges the open parts on what the solution gives with these departures, and returns those cases.
fn judge_again(
    reference: &Reference<'_>,
    solved: &Solved,
    departures: &mut [Departure<'_>],
    open: &mut [(&mut Attempt<'_>, Vec<Question>)],
    shown: &Dict,
    source: &Source<'_>,
) -> Result<HashMap<usize, Vec<Case>>, ReferenceError> {
    let mut on_own_values = HashMap::new();
    if !open.iter().any(|(attempt, _)| departures.iter().any(|own| own.position < attempt.position)) {
        return Ok(on_own_values);
    }
    let results = &rerun(reference, solved, departures, open)?;
    for (attempt, questions) in open {
        let wrong = slips_before(attempt.position, departures);
        if !questions
            .iter()
            .all(|question| results.get(&question.value.id).is_some_and(|due| !is_all_missing(due)))
        {
            continue;
        }
        let cases = questions.iter().map(|question| question.case(results)).collect_vec();
        let verdict = judge::judge(attempt.part, &cases, &attempt.replies, shown, source);
        match verdict.status {
            Status::Correct if wrong.is_none() => {
                attempt.verdict = Verdict::correct();
                departures
                    .iter_mut()
                    .filter(|own| own.position == attempt.position)
                    .for_each(|own| own.is_right = true);
            }
            Status::Correct if let Some(wrong) = wrong => {
                attempt.verdict =
                    Verdict::new(Status::Carried, format!("This follows correctly from your {wrong}."))
            }
            _ if attempt.verdict.mistake.as_deref().is_none_or(|own| own == common::BAD_SHAPE)
                && is_explained(attempt.part, &verdict) =>
            {
                attempt.verdict = Verdict { answer: attempt.verdict.answer.take(), ..verdict }
            }
            _ => {}
        }
        on_own_values.insert(attempt.position, cases);
    }
    Ok(on_own_values)
}

/// Whether a verdict names one of the part's own mistakes, or has a doubt for a person.
pub fn is_explained(part: &Part, verdict: &Verdict) -> bool {
    verdict.doubt.is_some() || part.mistakes.iter().any(|own| Some(&own.id) == verdict.mistake.as_ref())
}

/// Any calculation at all gives this from a missing value, so it shows nothing of the student's.
fn is_all_missing(value: &Value) -> bool {
    let plain = value.to_plain();
    let leaves = plain.leaves();
    !leaves.is_empty()
        && leaves.iter().all(|leaf| **leaf == Value::None || leaf.as_f64().is_some_and(f64::is_nan))
}

/// A students' copy has no solution to run.
fn awaiting_grade(verdict: Verdict, follows_a_slip: bool) -> Verdict {
    let (status, remark) = match follows_a_slip {
        true => (
            Status::Wrong,
            "If it is wrong only because an earlier answer is, it may get credit after you hand in.",
        ),
        false => (
            Status::Pending,
            "But an earlier answer of yours is right in its own way, and this may follow from it. That is judged after you hand in.",
        ),
    };
    let detail = format!("{} {remark}", verdict.detail).trim().to_owned();
    Verdict {
        status,
        detail,
        has_remark: true,
        mistake: verdict.mistake.filter(|_| follows_a_slip),
        ..verdict
    }
}

/// What the solution gives for the open parts, when each departure replaces its own value.
fn rerun(
    reference: &Reference<'_>,
    solved: &Solved,
    departures: &[Departure<'_>],
    open: &[(&mut Attempt<'_>, Vec<Question>)],
) -> Result<Dict, String> {
    let set_by = |part: &Part| solved.set_by.get(&part.id).cloned();
    let asked = open.iter().flat_map(|(attempt, questions)| {
        // A variable is asked for before it is replaced, or it would match whatever it is.
        let is_replaced = departures.iter().any(|own| {
            let is_subject = own.position == attempt.position || Some(&*own.name) == attempt.own.variable();
            is_subject && set_by(own.part) == set_by(attempt.part)
        });
        let pause = set_by(attempt.part).filter(|_| is_replaced);
        let calls = questions.iter().flat_map(Question::calls);
        calls.map(move |call| call.clone().paused_at(pause.clone().or(call.pause.clone())))
    });
    let assignments =
        departures.iter().filter_map(|own| Some(own.call.clone().paused_at(Some(set_by(own.part)?))));
    let calls = asked.chain(assignments).collect_vec();
    let replies = reference.run_solution(&calls.iter().collect_vec(), 0)?.replies;
    let sound = replies.into_iter().filter_map(|(id, reply)| match reply.outcome {
        Outcome::Returned(returned) if reply.follows.is_none() => Some((id, returned.value)),
        _ => None,
    });
    Ok(sound.collect())
}
