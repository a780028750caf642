//! Parts that are judged on a program's variables: by a `value`, or by tests.

mod carry;
mod elsewhere;
mod overwritten;
mod places;
mod release;
mod scripted;
mod solved;
mod statements;

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use self::carry::Attempt;
use self::places::{Layout, Places};
pub use self::places::{as_it_runs, drawn_cells};
pub use self::release::release;
pub use self::solved::{Solved, value_parts};
use super::files::LabFiles;
use super::judge::{self, Case, Expectation, Source, Test};
use super::reference::Reference;
use super::spec::ValuePart;
use crate::kinds::kind::{Job, Judged, ReferenceError, Verdict};
use crate::report::{Location, Status};
use crate::run::call::{Call, Failure, Outcome, Replies, Reply, after_cell};
use crate::spec::{Part, common};
use crate::submission::cells::Cells;
use crate::value::Value;

const MAX_RECORDED: usize = 200;

/// One submission's parts of this sort.
pub struct Values<'a> {
    job: &'a Job<'a>,
    reference: &'a Reference<'a>,
    layout: Option<Layout<'a>>,
    solved: Arc<Solved>,
    asked: Vec<Asked<'a>>,
}

struct Asked<'a> {
    position: usize,
    part: &'a Part,
    own: &'a ValuePart,
    /// Once it is judged, the place at which it was comes first.
    places: Places,
    cases: Vec<Case>,
    /// The cases as they are on the student's own earlier values, if any of those differ.
    own_cases: Option<Vec<Case>>,
    /// Whether it has held the submission.
    is_held: bool,
}

impl Asked<'_> {
    fn calls(&self) -> Vec<Call> {
        self.cases
            .iter()
            .flat_map(|case| case.calls.clone())
            .chain(scripted::calls(self.part, self.own))
            .collect()
    }

    /// What its first case gave where the part is checked.
    fn outcome<'r>(&self, replies: &'r Replies) -> Option<&'r Outcome> {
        Some(&replies.get(&at(&self.cases[0].calls[0], self.places.cells[0]).id)?.outcome)
    }

    /// False in a students' copy that withholds the part, or has no results for this student's data.
    fn can_be_judged(&self) -> bool {
        let is_open = |case: &Case| matches!(case.test, Test::Drawn(Expectation { result: None, .. }));
        !self.part.withheld && (!self.part.conditions.is_empty() || !self.cases.iter().any(is_open))
    }
}

fn at(call: &Call, cell: Option<usize>) -> Call {
    call.at(cell.map(|at| after_cell(at + 1)))
}

fn hold(judged: &mut Judged, source: &Source<'_>, doubt: String) {
    judged.notes.push(format!("In {}, {doubt}.", source.path));
    judged.holds.push(doubt.into());
}

impl<'a> Values<'a> {
    /// With no `files`, the variables are those of a running notebook.
    pub fn new(job: &'a Job<'a>, reference: &'a Reference<'a>, files: Option<&LabFiles<'a>>) -> Self {
        let lab = reference.lab;
        let layout =
            lab.starter.as_ref().zip(files.and_then(|files| files.notebook)).map(|(starter, own)| Layout {
                cells: Cells::new(starter, own),
                language: &*lab.language,
                starters_code: lab.starters_code(),
            });
        // A wanted part may follow from an earlier variable, or use what an earlier test assigned.
        let is_needed = |position: usize, own: &ValuePart| {
            job.wanted[position]
                || (job.wanted[position..].contains(&true) && (files.is_some() || own.variable().is_some()))
        };
        let parts = value_parts(reference.exercise).filter(|(position, _, own)| is_needed(*position, own));
        let cells = layout.as_ref().map(|layout| &layout.cells);
        let asked = parts.map(|(position, part, own)| Asked {
            position,
            part,
            own,
            places: Places::new(cells, part, own),
            cases: Vec::new(),
            own_cases: None,
            is_held: false,
        });
        Self { job, reference, asked: asked.collect(), layout, solved: Arc::default() }
    }

    pub fn pauses(&self) -> Vec<String> {
        self.asked
            .iter()
            .flat_map(|asked| &asked.places.cells)
            .flatten()
            .map(|at| after_cell(at + 1))
            .collect()
    }

    /// Runs the solution if need be, and gives each part's calls at each of its places.
    pub fn calls(&mut self) -> Result<Vec<Call>, ReferenceError> {
        if !self.asked.is_empty() {
            self.solved = self.reference.solved()?;
        }
        let mut calls = Vec::new();
        for asked in &mut self.asked {
            asked.cases = self.reference.value_cases(
                self.job.instance,
                (asked.part, asked.own),
                &self.solved.results,
                false,
            )?;
            calls.extend(
                asked
                    .places
                    .cells
                    .iter()
                    .cartesian_product(&asked.calls())
                    .map(|(cell, call)| at(call, *cell)),
            );
        }
        Ok(calls)
    }

    pub fn judge(
        &mut self,
        replies: &Replies,
        source: &Source<'_>,
        judged: &mut Judged,
    ) -> Result<(), ReferenceError> {
        let (mut attempts, mut doubts) = (Vec::new(), Vec::new());
        for asked in &self.asked {
            let tried = asked
                .places
                .cells
                .iter()
                .map(|place| self.attempt(asked, *place, replies, source))
                .collect_vec();
            let (attempt, doubt) = self.choose(asked, tried);
            attempts.push(attempt);
            doubts.push(doubt);
        }
        let mut followed =
            carry::follow(self.reference, &self.solved, &mut attempts, &self.job.instance.shown, source)?;
        for (asked, Attempt { position, place, mut verdict, .. }, doubt) in
            itertools::izip!(&mut self.asked, attempts, doubts)
        {
            asked.places.cells = vec![place];
            asked.own_cases = followed.remove(&position);
            if let Some(doubt) = doubt.filter(|_| {
                self.job.wanted[position] && matches!(verdict.status, Status::Wrong | Status::Missing)
            }) {
                asked.is_held = true;
                hold(judged, source, doubt);
            }
            verdict.location.get_or_insert_with(|| match place.zip(self.layout.as_ref()) {
                Some((at, layout)) => Location::in_cell(source.path, at + 1, &layout.cells.own[at], 1),
                None => Location::new(source.path, None),
            });
            judged.verdicts[position] = Some(verdict);
        }
        let lacks_results = self.asked.iter().any(|asked| !asked.part.withheld && !asked.can_be_judged());
        if let Some(student) = self.job.student.filter(|_| lacks_results) {
            judged.notes.push(format!("This copy of the course has no results for the data of `{student}`. Check that this is the id that your instructor has for you."));
        }
        judged.notes = judged.notes.drain(..).unique().collect();
        Ok(())
    }

    /// By part: the hidden cases of those that passed their public ones.
    pub fn hidden_cases(&self, passed: &[usize]) -> Result<BTreeMap<usize, Vec<Case>>, ReferenceError> {
        let cases = |Asked { position, part, own, places, .. }: &Asked<'_>| {
            let mut cases =
                self.reference.value_cases(self.job.instance, (part, own), &self.solved.results, true)?;
            cases
                .iter_mut()
                .flat_map(|case| &mut case.calls)
                .for_each(|call| *call = at(call, places.cells[0]));
            Ok((*position, cases))
        };
        self.asked.iter().filter(|asked| passed.contains(&asked.position)).map(cases).collect()
    }

    fn attempt(
        &self,
        asked: &Asked<'a>,
        place: Option<usize>,
        all: &Replies,
        source: &Source<'_>,
    ) -> Attempt<'a> {
        let (Asked { position, part, own, cases, .. }, calls) = (asked, asked.calls());
        let reply =
            |call: &Call| all.get(&at(call, place).id).cloned().unwrap_or_else(|| Outcome::Absent.into());
        let replies: Replies = calls.iter().map(|call| (call.id.clone(), reply(call))).collect();
        let in_order = calls.iter().map(|call| &replies[&call.id]).collect_vec();
        let (of_cases, of_tests) = in_order.split_at(cases.len());
        let failed_test = scripted::judge(part, own, of_tests, source);
        let has_returned = of_cases.iter().all(|reply| matches!(reply.outcome, Outcome::Returned(_)));
        let mut verdict = match failed_test {
            None if !asked.can_be_judged() && has_returned => Verdict::withheld(),
            None if own.value.is_none() => Verdict::correct(),
            Some(failed) if own.value.is_none() || (!asked.can_be_judged() && has_returned) => failed,
            failed => {
                let verdict = judge::judge(part, cases, &replies, &self.job.instance.shown, source);
                match failed.filter(|_| verdict.status == Status::Wrong && has_returned) {
                    Some(advice) => Verdict {
                        detail: format!("{} {}", verdict.detail, advice.detail).trim().to_owned(),
                        ..verdict
                    },
                    None => verdict,
                }
            }
        };
        // A file that does not parse has no tests to fail.
        if let Some(reply) = in_order.iter().find(|reply| matches!(reply.outcome, Outcome::Unparsed(_))) {
            verdict = judge::failure(None, reply, None, source);
        } else if verdict.status != Status::Correct
            && verdict.share.is_none()
            && let Some(what) = in_order.iter().find_map(|reply| unwritten(reply))
        {
            verdict = Verdict::new(Status::Missing, format!("{what} is not written yet."));
        } else if verdict.status == Status::Wrong
            && own.variable().is_some()
            && verdict.mistake.is_none()
            && of_cases[0].follows.is_some()
        {
            verdict.mistake = Some(common::CRASH.to_owned());
        }
        // A short value is recorded, so that an instructor can give credit to all who share it.
        if let (Some(_), [Reply { outcome: Outcome::Returned(returned), .. }]) = (own.variable(), of_cases) {
            verdict.answer = Some(&returned.value)
                .filter(|value| value.as_table().is_none())
                .map(Value::to_rounded)
                .filter(|text| text.len() <= MAX_RECORDED);
        }
        Attempt { position: *position, part, own, place, replies, verdict }
    }

    /// The attempt that counts, and why a person should look if it fails.
    fn choose(&self, asked: &Asked<'_>, mut tried: Vec<Attempt<'a>>) -> (Attempt<'a>, Option<String>) {
        let tag = asked.part.cell.as_deref().unwrap_or_default();
        let first_answered = tried.iter().position(|own| own.verdict.status != Status::Missing).unwrap_or(0);
        let right = tried.iter().position(|own| own.verdict.status == Status::Correct);
        let right_elsewhere = right.and_then(|at| tried[at].place);
        let attempt = tried.swap_remove(right.filter(|_| asked.places.is_lost).unwrap_or(first_answered));
        let Some(layout) = &self.layout else { return (attempt, None) };
        let mut code = asked.own.value.iter().chain(asked.own.tests.iter().map(|test| &test.code));
        let is_answered = attempt.verdict.status != Status::Missing;
        let doubt = match right_elsewhere {
            Some(at) => Some(format!(
                "`{}` is wrong after its own cell, and right after {}",
                asked.part.id,
                layout.cells.own[at].name(at)
            )),
            None if asked.places.is_lost && is_answered && code.any(|code| layout.reuses_names_of(code)) => {
                Some(format!("the cell tagged `{tag}` is gone or has lost its tag"))
            }
            None if is_answered && layout.cells.is_reordered() => {
                Some("the cells are in another order than the starter's".to_owned())
            }
            None => {
                let calls = asked.calls();
                let lacked =
                    calls.iter().find_map(|call| layout.doubt(&attempt.replies[&call.id], attempt.place));
                lacked.or_else(|| layout.deleted_setup(attempt.place).filter(|_| is_answered))
            }
        };
        (attempt, doubt)
    }
}

/// What the student has not started on, if that is why a call failed.
fn unwritten(reply: &Reply) -> Option<String> {
    let name = reply.unwritten.as_ref().map(|name| format!("`{name}`"));
    let raised = match (&reply.follows, &reply.outcome) {
        (Some(skipped), _) if let Failure::Raised(raised) = &skipped.failure => raised,
        (Some(_), _) => return None,
        (None, Outcome::Raised(raised)) if name.is_none() => raised,
        (None, _) => return name,
    };
    raised.is("NotImplementedError").then(|| name.unwrap_or_else(|| "This".to_owned()))
}
