//! What the labs of a whole class share: the runtimes, the plans, and the results of the author's own code.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::files::LabFiles;
use super::plan::{Plan, Seed};
use crate::call::{Call, Need, Outcome, Replies, Reply, Skipped, Stop};
use crate::judge::lab::{self, Case, Expectation, Source, Test};
use crate::language::Interpreters;
use crate::run::{Runner, Runtime, Session};
use crate::spec::{Lab, Pack, Problem};
use crate::submission::files::Files;
use crate::value::Object;

/// Why a lab could not be graded.
#[derive(Clone, Debug)]
pub enum Trouble {
    Course(Problem),
    Machine(String),
}

impl From<Problem> for Trouble {
    fn from(problem: Problem) -> Self {
        Self::Course(problem)
    }
}

impl From<String> for Trouble {
    fn from(cause: String) -> Self {
        Self::Machine(cause)
    }
}

pub struct Labs {
    pub runner: Runner,
    interpreters: Interpreters,
    /// By the exercise's position in the pack.
    shared: Vec<Shared>,
    importable: Mutex<HashMap<String, bool>>,
}

#[derive(Default)]
struct Shared {
    runtime: OnceLock<Result<Arc<Runtime>, String>>,
    textbook: OnceLock<Result<Arc<Plan>, Trouble>>,
    hidden: OnceLock<Result<Arc<Plan>, Trouble>>,
}

/// What came of running the author's own code.
pub struct OwnRun {
    pub replies: Replies,
    skipped: Vec<Arc<Skipped>>,
}

impl Labs {
    pub fn new(pack: &Pack, runner: Runner, interpreters: Interpreters) -> Self {
        let shared = pack.exercises.iter().map(|_| Shared::default()).collect();
        Self { runner, interpreters, shared, importable: Mutex::default() }
    }

    pub(super) fn runtime(&self, index: usize, lab: &Lab) -> Result<Arc<Runtime>, String> {
        self.shared[index]
            .runtime
            .get_or_init(|| self.runner.admit(lab.language.runtime(&self.interpreters)?))
            .clone()
    }

    /// Changes whenever the same code might run differently.
    pub fn stamp(&self, pack: &Pack) -> String {
        let labs = pack
            .exercises
            .iter()
            .enumerate()
            .filter_map(|(index, exercise)| Some((index, exercise.lab.as_ref()?)));
        let stamp = |(index, lab): (usize, &Lab)| {
            let runtime = self.runtime(index, lab).map(|runtime| lab.language.stamp(&runtime));
            format!("{:?} {runtime:?}", self.runner.protections())
        };
        labs.map(stamp).collect()
    }

    /// An exercise's cases with their expected results. A student with an id has cases of their own.
    pub fn plan(&self, pack: &Pack, index: usize, seed: Seed<'_>) -> Result<Arc<Plan>, Trouble> {
        let make = || self.solve(pack, index, seed).map(Arc::new);
        match seed {
            Seed::Public(Some(_)) => make(),
            Seed::Public(None) => self.shared[index].textbook.get_or_init(make).clone(),
            Seed::Hidden(_) => self.shared[index].hidden.get_or_init(make).clone(),
        }
    }

    /// Draws the cases, and runs the author's solution on those that nothing else judges.
    fn solve(&self, pack: &Pack, index: usize, seed: Seed<'_>) -> Result<Plan, Trouble> {
        let exercise = &pack.exercises[index];
        let mut plan = Plan::draw(pack, exercise, seed)?;
        let open = plan.awaiting_solution(exercise);
        let Some(lab) = exercise.lab.as_ref().filter(|_| !open.is_empty()) else { return Ok(plan) };
        let calls = plan.calls(exercise, |position| open.contains(&position));
        let OwnRun { replies, skipped } =
            self.run_own(index, lab, lab.solution.as_deref().unwrap_or_default(), &calls)?;
        self.ensure_command_works(index, lab, &calls, &replies)?;
        let source = Source::unlocated("the solution", &*lab.language);
        // The results of a solution that did not run whole may be wrong, and would be taken as right.
        if let Some(statement) = skipped.first() {
            let cause = format!("the solution stops at {}", lab::skipped(statement, &source));
            return Err(trouble(statement.need().as_slice(), lab.at.problem(cause)));
        }
        for position in open {
            let at = &exercise.parts[position].at;
            for Case { calls, test } in &mut plan.cases[position] {
                let reply = &replies[&calls[0].id];
                let (Outcome::Returned(returned), Test::Drawn(Expectation { result, .. })) =
                    (&reply.outcome, test)
                else {
                    let verdict = lab::failure(Some(&calls[0]), reply, None, &source);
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

    pub fn run_own(&self, index: usize, lab: &Lab, code: &str, calls: &[&Call]) -> Result<OwnRun, String> {
        let files =
            LabFiles { lab, path: &lab.file.name, text: code, notebook: None, files: &Files::default() };
        let mut session = Session::start(&self.runner, files.program(self.runtime(index, lab)?)?.0, false)?;
        Ok(OwnRun { replies: session.call(calls)?, skipped: session.skipped() })
    }

    /// A lab's command that gave no reply, and gives none on the author's code either, is broken here.
    pub(super) fn ensure_command_works(
        &self,
        index: usize,
        lab: &Lab,
        calls: &[&Call],
        replies: &Replies,
    ) -> Result<(), String> {
        let runtime = self.runtime(index, lab)?;
        let is_silent = runtime.adapter.is_none() && replies.values().all(|reply| stop(reply).is_some());
        let Some(call) = calls.first().filter(|_| is_silent) else { return Ok(()) };
        let own = self.run_own(index, lab, lab.solution.as_ref().unwrap_or(&lab.file.starter), &[call])?;
        let detail = match own.replies.get(&call.id).and_then(stop) {
            None => return Ok(()),
            Some(Stop::Ended { last_words }) if !last_words.is_empty() => format!("it says: {last_words}"),
            Some(_) => "run it by hand to see why".to_owned(),
        };
        Err(format!("{} gives no reply even with the course's own code; {detail}", runtime.name))
    }

    /// Whether a module can be imported with no student's code present.
    pub(super) fn can_import(&self, index: usize, lab: &Lab, module: &str) -> bool {
        let Some(line) = lab.language.import_line(module) else { return true };
        let mut known = self.importable.lock().unwrap_or_else(PoisonError::into_inner);
        let try_import = || self.run_own(index, lab, &line, &[]).is_ok_and(|own| own.skipped.is_empty());
        *known.entry(module.to_owned()).or_insert_with(try_import)
    }
}

fn stop(reply: &Reply) -> Option<&Stop> {
    if let Outcome::Stopped { why, .. } = &reply.outcome { Some(why) } else { None }
}

/// A solution that lacks a module or disk space is no fault of the course.
fn trouble(needs: &[Need], problem: Problem) -> Trouble {
    match needs.first() {
        Some(Need::Module(module)) => format!("the course's solution needs {module}; install it").into(),
        Some(Need::Disk) => problem.message.into(),
        _ => problem.into(),
    }
}
