//! Follow-through from a wrong variable that the program changed after it had been used, as a scratch cell does.

use itertools::Itertools;

use super::statements::Statement;
use super::{Asked, Values, carry};
use crate::kinds::kind::{Judged, ReferenceError, Verdict};
use crate::kinds::lab::judge::Source;
use crate::report::Status;
use crate::run::call::{Outcome, Replies};
use crate::spec::Part;

/// The most times that the solution is run again for this.
const MAX_RUNS: usize = 3;

/// What a part's calls gave after one statement.
pub struct Snapshot<'a> {
    pub asked: &'a Asked<'a>,
    pub after: &'a Statement<'a>,
    pub replies: Replies,
}

impl Values<'_> {
    /// Judges each wrong part again, on the earlier variables as they were when it was assigned.
    pub(super) fn follow_overwritten(
        &self,
        snapshots: &[Snapshot<'_>],
        all: &[Statement<'_>],
        replies: &Replies,
        source: &Source<'_>,
        judged: &mut Judged,
    ) -> Result<(), ReferenceError> {
        let is_wrong = |own: &Verdict| own.status == Status::Wrong;
        let is_changed_later = |own: &&Snapshot<'_>| {
            let then = own.replies.get(&own.asked.cases[0].calls[0].id).map(|reply| &reply.outcome);
            match (then, own.asked.outcome(replies)) {
                (Some(Outcome::Returned(then)), Some(Outcome::Returned(now))) => then.value != now.value,
                _ => false,
            }
        };
        let wrong =
            self.asked.iter().filter(|own| judged.verdicts[own.position].as_ref().is_some_and(is_wrong));
        let states = wrong
            .map(|asked| {
                self.as_seen_by(asked, snapshots, all).into_iter().filter(is_changed_later).collect_vec()
            })
            .filter(|state| !state.is_empty())
            .unique_by(|state| state.iter().map(|own| own.after.key).collect_vec());
        for state in states.take(MAX_RUNS).collect_vec() {
            let earlier = |position| state.iter().find(|own| own.asked.position == position);
            let mut attempts = self
                .asked
                .iter()
                .map(|asked| self.attempt(asked, asked.places.cells[0], replies, source))
                .collect_vec();
            for attempt in &mut attempts {
                attempt
                    .replies
                    .extend(earlier(attempt.position).into_iter().flat_map(|own| own.replies.clone()));
            }
            carry::follow(self.reference, &self.solved, &mut attempts, &self.job.instance.shown, source)?;
            // A changed variable itself still counts as it is where it is checked.
            for attempt in attempts.into_iter().filter(|own| earlier(own.position).is_none()) {
                let says_more = |own: &&mut Verdict| {
                    is_wrong(own) && standing(attempt.part, &attempt.verdict) > standing(attempt.part, own)
                };
                if let Some(verdict) = judged.verdicts[attempt.position].as_mut().filter(says_more) {
                    *verdict = Verdict { location: verdict.location.take(), ..attempt.verdict };
                }
            }
        }
        Ok(())
    }

    /// The last snapshot of each earlier variable before this part's own was assigned.
    fn as_seen_by<'s>(
        &self,
        asked: &Asked<'_>,
        snapshots: &'s [Snapshot<'s>],
        all: &[Statement<'_>],
    ) -> Vec<&'s Snapshot<'s>> {
        let assigns = |own: &Statement<'_>| {
            let changes = |name| own.may_change(name, false, &*self.reference.lab.language);
            own.is_before(asked.places.cells[0]) && asked.own.variable().is_some_and(changes)
        };
        let before = &all[..all.iter().rposition(assigns).unwrap_or(0)];
        let earlier = snapshots
            .iter()
            .filter(|own| own.asked.position < asked.position && own.asked.own.variable().is_some());
        let latest_first = before
            .iter()
            .rev()
            .flat_map(|statement| earlier.clone().filter(|own| own.after.key == statement.key));
        latest_first.unique_by(|own| own.asked.position).collect()
    }
}

/// Orders verdicts: carried, then a named mistake or a doubt for a person, then plainly wrong.
fn standing(part: &Part, verdict: &Verdict) -> (bool, bool) {
    (verdict.status == Status::Carried, carry::is_explained(part, verdict))
}
