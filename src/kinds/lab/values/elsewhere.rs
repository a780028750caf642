//! Finds a value that fails where it is taken, and is right at another place in the program. That happens when
//! questions share a cell, are answered in each other's, or a later one changes the variable.

use itertools::Itertools;

use super::overwritten::Snapshot;
use super::statements::{Statement, statements};
use super::{Asked, Values, hold};
use crate::kinds::kind::{Judged, ReferenceError, Verdict};
use crate::kinds::lab::judge::{self, Source};
use crate::report::Status;
use crate::run::Session;
use crate::run::call::{Call, Outcome, Replies};
use crate::value::Value;

/// The most statements after which one part is tried.
const MAX_TRIED: usize = 24;

impl Values<'_> {
    /// Runs the program again if a failed value may have been right somewhere, and holds the submission if it was.
    pub fn look_elsewhere(
        &self,
        session: &Session<'_>,
        replies: &Replies,
        source: &Source<'_>,
        judged: &mut Judged,
    ) -> Result<(), ReferenceError> {
        let (failed, passed): (Vec<_>, Vec<_>) = self.asked.iter().partition(|asked| {
            judged.verdicts[asked.position]
                .as_ref()
                .is_some_and(|own| matches!(own.status, Status::Wrong | Status::Missing))
        });
        let is_open = |asked: &&Asked<'_>| !asked.is_held && !asked.cases.is_empty() && asked.can_be_judged();
        let failed = failed.into_iter().filter(is_open).collect_vec();
        // A part that is not wanted may be one that a wanted part follows from.
        let is_wanted = |asked: &Asked<'_>| self.job.wanted[asked.position];
        if !failed.iter().copied().any(is_wanted) {
            return Ok(());
        }
        let all = statements(session, source);
        let tries = failed.into_iter().flat_map(|asked| {
            self.worth_trying(asked, &passed, &all, replies).into_iter().map(move |after| (asked, after))
        });
        let tries = tries.collect_vec();
        let calls_after = |asked: &Asked<'_>, after: &Statement<'_>| -> Vec<(String, Call)> {
            let calls = asked.cases.iter().flat_map(|case| &case.calls);
            calls.map(|call| (call.id.clone(), call.at(Some(after.key.to_owned())))).collect()
        };
        let calls = tries.iter().flat_map(|(asked, after)| calls_after(asked, after)).collect_vec();
        if calls.is_empty() {
            return Ok(());
        }
        let again = session.call_again(&calls.iter().map(|(_, call)| call).collect_vec())?;
        let snapshot = |(asked, after)| {
            let own = calls_after(asked, after).into_iter();
            let replies = own.filter_map(|(id, call)| Some((id, again.get(&call.id)?.clone()))).collect();
            Snapshot { asked, after, replies }
        };
        let snapshots = tries.into_iter().map(snapshot).collect_vec();
        self.follow_overwritten(&snapshots, &all, replies, source, judged)?;
        let is_better = |Snapshot { asked, replies: own, .. }: &Snapshot<'_>| {
            let credit = |verdict: &Verdict| {
                verdict.mistake.as_ref().and_then(|id| asked.part.rule.credit.get(id)).copied().unwrap_or(0.0)
            };
            let now =
                credit(judged.verdicts[asked.position].as_ref().filter(|own| own.status != Status::Carried)?);
            [&asked.cases].into_iter().chain(&asked.own_cases).find_map(|cases| {
                let there = judge::judge(asked.part, cases, own, &self.job.instance.shown, source);
                if there.status == Status::Correct {
                    Some("is right")
                } else {
                    (credit(&there) > now).then_some("earns more")
                }
            })
        };
        let better = snapshots
            .iter()
            .filter(|own| is_wanted(own.asked))
            .filter_map(|own| Some((is_better(own)?, own)));
        for (how, Snapshot { asked, after, .. }) in
            better.unique_by(|(_, own)| own.asked.position).collect_vec()
        {
            let place = (source.locate)(after.place).map(|(place, _)| place);
            let (cell, line) = place.map_or((None, None), |place| (place.cell, place.line));
            let cell = cell.map(|cell| format!("cell {cell}, ")).unwrap_or_default();
            let taken = match asked.places.cells[0].zip(self.layout.as_ref()) {
                Some((at, layout)) => format!("at the end of {}", layout.cells.own[at].name(at)),
                None => "at the end".to_owned(),
            };
            let (id, line) = (&asked.part.id, line.unwrap_or(after.place.line));
            hold(
                judged,
                source,
                format!("`{id}` {how} after {cell}line {line}, but not {taken}, where it is checked"),
            );
        }
        Ok(())
    }

    /// The statements after which the part's value may be another than where it was taken.
    fn worth_trying<'s>(
        &self,
        asked: &Asked<'_>,
        passed: &[&Asked<'_>],
        all: &'s [Statement<'s>],
        replies: &Replies,
    ) -> Vec<&'s Statement<'s>> {
        let (language, place) = (&*self.reference.lab.language, asked.places.cells[0]);
        let is_mutable = matches!(asked.outcome(replies), Some(Outcome::Returned(own))
            if asked.own.variable().is_none() || matches!(own.value, Value::List(_) | Value::Dict(_) | Value::Object(_)));
        let imports = all.iter().flat_map(|own| language.imports(&own.code)).join("\n");
        let modules = language.names(&imports).assigned;
        let names = asked.own.value.iter().flat_map(|code| language.names(code).all);
        let mut found = Vec::new();
        for name in names.unique().filter(|name| !modules.contains(name)) {
            let changes = all.iter().filter(|own| own.may_change(name, is_mutable, language)).collect_vec();
            // What another part was given credit for is that part's answer, even if it would suit this one.
            let rivals = passed.iter().filter(|other| other.own.value == asked.own.value);
            let credited = rivals.filter_map(|other| {
                changes.iter().rfind(|own| own.is_before(other.places.cells[0])).map(|own| own.key)
            });
            let credited = credited.collect_vec();
            if changes.len() > 1 || changes.iter().any(|own| !own.is_before(place)) {
                found.extend(
                    changes.into_iter().filter(|own| !own.is_blank(language) && !credited.contains(&own.key)),
                );
            }
        }
        // Those nearest to the part's own cell come first.
        found.sort_by_key(|own| own.place.cell.zip(place).map(|(own, cell)| own.abs_diff(cell + 1)));
        found.into_iter().unique_by(|own| own.key).take(MAX_TRIED).collect()
    }
}
