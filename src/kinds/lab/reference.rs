//! The author's side of a lab: its cases with their expected results, and runs of the author's own code.

use std::sync::Arc;

use super::files::LabFiles;
use super::judge::{self, Case, Expectation, Source, Test};
use super::plan::{Plan, Seed};
use crate::kinds::kind::{Context, ReferenceError};
use crate::run::Session;
use crate::run::call::{Call, Need, Outcome, Replies, Reply, Skipped, Stop};
use crate::spec::{Exercise, Lab, Problem};
use crate::submission::files::Files;
use crate::value::Object;

pub struct Reference<'a> {
    pub context: &'a Context,
    pub exercise: &'a Exercise,
    pub lab: &'a Lab,
}

pub struct OwnRun {
    pub replies: Replies,
    skipped: Vec<Arc<Skipped>>,
}

impl Reference<'_> {
    /// The cases with their expected results. A student with an id has cases of their own.
    pub fn plan(&self, seed: Seed<'_>) -> Result<Arc<Plan>, ReferenceError> {
        let make = || self.solve(seed).map(Arc::new);
        match seed {
            Seed::Public(Some(_)) => make(),
            Seed::Public(None) => self.context.once(&[&self.exercise.id], make),
            Seed::Hidden(secret) => self.context.once(&[&self.exercise.id, secret], make),
        }
    }

    /// Draws the cases, and runs the author's solution on those that nothing else judges.
    fn solve(&self, seed: Seed<'_>) -> Result<Plan, ReferenceError> {
        let Self { exercise, lab, .. } = self;
        let mut plan = Plan::draw(&self.context.pack, exercise, seed)?;
        let open = plan.awaiting_solution(exercise);
        if open.is_empty() {
            return Ok(plan);
        }
        let calls = plan.calls(exercise, |position| open.contains(&position));
        let OwnRun { replies, skipped } =
            self.run_own(lab.solution.as_deref().unwrap_or_default(), &calls)?;
        self.ensure_command_works(&calls, &replies)?;
        let source = Source::unlocated("the solution", &*lab.language);
        // The results of a solution that did not run whole may be wrong, and would be taken as right.
        if let Some(statement) = skipped.first() {
            let cause = format!("the solution stops at {}", judge::skipped(statement, &source));
            return Err(trouble(statement.need().as_slice(), lab.at.problem(cause)));
        }
        for position in open {
            let at = &exercise.parts[position].at;
            for Case { calls, test } in &mut plan.cases[position] {
                let reply = &replies[&calls[0].id];
                let (Outcome::Returned(returned), Test::Drawn(Expectation { result, .. })) =
                    (&reply.outcome, test)
                else {
                    let verdict = judge::failure(Some(&calls[0]), reply, None, &source);
                    let cause = format!(
                        "the solution fails on a case of this part; fix the solution or the case. {}",
                        verdict.detail
                    );
                    return Err(trouble(&verdict.needs, at.problem(cause)));
                };
                if let Some(Object::Opaque(kind)) =
                    returned.value.find_object(&|object| matches!(object, Object::Opaque(_)))
                {
                    let remedy = "return numbers, texts, dates, collections or tables";
                    return Err(at
                        .problem(format!(
                            "the solution returns a `{kind}`, which nothing can match; {remedy}"
                        ))
                        .into());
                }
                *result = Some(returned.value.clone());
            }
        }
        Ok(plan)
    }

    pub fn run_own(&self, code: &str, calls: &[&Call]) -> Result<OwnRun, String> {
        let files = LabFiles {
            lab: self.lab,
            path: &self.lab.file.name,
            text: code,
            notebook: None,
            files: &Files::default(),
        };
        let mut session =
            Session::start(&self.context.runner, files.program(self.context.runtime(self.lab)?)?.0, false)?;
        Ok(OwnRun { replies: session.call(calls)?, skipped: session.skipped() })
    }

    /// If a lab's `command` gave no replies, tries it on the author's code. Silence there too is this machine's fault.
    pub fn ensure_command_works(&self, calls: &[&Call], replies: &Replies) -> Result<(), String> {
        let runtime = self.context.runtime(self.lab)?;
        let is_silent = runtime.adapter.is_none() && replies.values().all(|reply| stop(reply).is_some());
        let Some(call) = calls.first().filter(|_| is_silent) else { return Ok(()) };
        let own = self.run_own(self.lab.solution.as_ref().unwrap_or(&self.lab.file.starter), &[call])?;
        let detail = match own.replies.get(&call.id).and_then(stop) {
            None => return Ok(()),
            Some(Stop::Ended { last_words }) if !last_words.is_empty() => format!("it says: {last_words}"),
            Some(_) => "run it by hand to see why".to_owned(),
        };
        Err(format!("{} gives no reply even with the course's own code; {detail}", runtime.name))
    }

    /// Whether a module can be imported with no student's code present.
    pub fn can_import(&self, module: &str) -> bool {
        let Some(line) = self.lab.language.import_line(module) else { return true };
        self.context.once(&[&line], || self.run_own(&line, &[]).is_ok_and(|own| own.skipped.is_empty()))
    }
}

fn stop(reply: &Reply) -> Option<&Stop> {
    if let Outcome::Stopped { why, .. } = &reply.outcome { Some(why) } else { None }
}

/// Blames the machine if the solution lacked a module or disk space, and otherwise the course.
fn trouble(needs: &[Need], problem: Problem) -> ReferenceError {
    match needs.first() {
        Some(Need::Module(module)) => format!("the course's solution needs {module}; install it").into(),
        Some(Need::Disk) => problem.message.into(),
        _ => problem.into(),
    }
}
