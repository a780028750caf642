//! The author's side of a lab: its cases with their expected results, and runs of the author's own code.

use std::sync::Arc;

use super::files::LabFiles;
use super::judge::{self, Case, Expectation, Source, Test};
use super::plan::{Plan, Seed};
use super::spec::is_judged_by_solution;
use crate::kinds::kind::{Context, ReferenceError};
use crate::report::Location;
use crate::run::Session;
use crate::run::call::{Call, Frame, Need, Outcome, Replies, Reply, Returned, Skipped, Stop};
use crate::spec::instance::Instance;
use crate::spec::{Exercise, Lab, Part, Problem};
use crate::submission::files::Files;
use crate::text::notebook::Notebook;
use crate::value::{Object, Value};

pub struct Reference<'a> {
    pub context: &'a Context,
    pub exercise: &'a Exercise,
    pub lab: &'a Lab,
    /// One student's own data files.
    pub drawn: &'a [(String, Vec<u8>)],
}

pub struct OwnRun {
    pub replies: Replies,
    pub skipped: Vec<Arc<Skipped>>,
}

impl<'a> Reference<'a> {
    pub fn new(context: &'a Context, instance: &'a Instance<'_>) -> Option<Self> {
        let Instance { exercise, files, .. } = instance;
        Some(Self { context, exercise, lab: exercise.lab.as_ref()?, drawn: files })
    }

    /// The cases with their expected results. A student with an id has cases of their own.
    pub fn plan(&self, seed: Seed<'_>) -> Result<Arc<Plan>, ReferenceError> {
        let make = || self.solve(seed).map(Arc::new);
        match seed {
            Seed::Public(Some(student)) if self.context.keeps_results => {
                self.context.once(&[&self.exercise.id, "", student], make)
            }
            Seed::Public(Some(_)) => make(),
            _ if !self.drawn.is_empty() && self.exercise.parts.iter().any(is_judged_by_solution) => make(),
            Seed::Public(None) => self.context.once(&[&self.exercise.id], make),
            Seed::Hidden(secret) => self.context.once(&[&self.exercise.id, secret], make),
        }
    }

    /// Draws the cases, and runs the author's solution on those that nothing else judges.
    fn solve(&self, seed: Seed<'_>) -> Result<Plan, ReferenceError> {
        let exercise = self.exercise;
        let mut plan = Plan::draw(&self.context.pack, exercise, seed)?;
        let open = plan.awaiting_solution(exercise);
        if open.is_empty() {
            return Ok(plan);
        }
        let calls = plan.calls(exercise, |position| open.contains(&position));
        let run = self.run_solution(&calls, 0)?;
        self.ensure_command_works(&calls, &run.replies)?;
        self.ensure_whole(&run)?;
        for position in open {
            for Case { calls, test } in &mut plan.cases[position] {
                if let Test::Drawn(Expectation { result, .. }) = test {
                    *result = Some(self.result(&exercise.parts[position], &calls[0], &run)?);
                }
            }
        }
        Ok(plan)
    }

    /// The results of a solution that did not run whole may be wrong, and would be taken as right.
    pub fn ensure_whole(&self, run: &OwnRun) -> Result<(), ReferenceError> {
        let Some(statement) = run.skipped.first() else { return Ok(()) };
        let cause = format!(
            "the solution stops at {}",
            judge::skipped(statement, &self.source(&|frame| self.locate(frame)))
        );
        Err(trouble(statement.need().as_slice(), self.lab.at.problem(cause)))
    }

    fn source<'s>(&'s self, locate: &'s dyn Fn(&Frame) -> Option<(Location, String)>) -> Source<'s> {
        Source { locate, ..Source::unlocated("the solution", &*self.lab.language) }
    }

    fn locate(&self, frame: &Frame) -> Option<(Location, String)> {
        let number = frame.cell?;
        let cell = self.lab.master.as_ref()?.cells.get(number.checked_sub(1)?)?;
        Some((Location::in_cell("the solution", number, cell, frame.line), String::new()))
    }

    /// What the solution gave for one of a part's calls, which must be something that can be matched.
    pub fn result(&self, part: &Part, call: &Call, run: &OwnRun) -> Result<Value, ReferenceError> {
        let reply = &run.replies[&call.id];
        let Outcome::Returned(Returned { value, .. }) = &reply.outcome else {
            if let (Outcome::Absent, Some(name)) = (&reply.outcome, &reply.unwritten) {
                return Err(part
                    .at
                    .problem(format!("the solution gives `{name}` no value; fix the solution or the part"))
                    .into());
            }
            let verdict = judge::failure(Some(call), reply, None, &self.source(&|frame| self.locate(frame)));
            let cause = format!(
                "the solution fails on a case of this part; fix the solution or the case. {}",
                verdict.detail
            );
            return Err(trouble(&verdict.needs, part.at.problem(cause)));
        };
        if let Some(Object::Opaque(kind)) = value.find_object(&|object| matches!(object, Object::Opaque(_))) {
            let remedy = "return numbers, texts, dates, collections or tables";
            return Err(part
                .at
                .problem(format!("the solution returns a `{kind}`, which nothing can match; {remedy}"))
                .into());
        }
        Ok(value.clone())
    }

    /// Each number of `process` has its own hash seed.
    pub fn run_solution(&self, calls: &[&Call], process: usize) -> Result<OwnRun, String> {
        self.run(&self.lab.solutions_code().unwrap_or_default(), self.lab.master.as_ref(), calls, process)
    }

    fn run(
        &self,
        code: &str,
        notebook: Option<&Notebook>,
        calls: &[&Call],
        process: usize,
    ) -> Result<OwnRun, String> {
        let Self { context, lab, drawn, .. } = *self;
        let beside = Files::from_memory(lab.solution_files.iter().cloned());
        let files = LabFiles { lab, path: &lab.file.name, text: code, notebook, files: &beside, drawn };
        let (mut program, _) = files.program(context.runtime(lab)?)?;
        program.load.pauses = calls.iter().filter_map(|call| call.pause.clone()).collect();
        let mut session = Session::start(&context.runner, program, process..process + 1)?;
        Ok(OwnRun { replies: session.call(calls)?, skipped: session.skipped() })
    }

    /// If a lab's `command` gave no replies, tries it on the author's code. Silence there too is this machine's fault.
    pub fn ensure_command_works(&self, calls: &[&Call], replies: &Replies) -> Result<(), String> {
        let runtime = self.context.runtime(self.lab)?;
        let is_silent = runtime.adapter.is_none() && replies.values().all(|reply| stop(reply).is_some());
        let Some(call) = calls.first().filter(|_| is_silent) else { return Ok(()) };
        let own = self.run(self.lab.solution.as_ref().unwrap_or(&self.lab.file.starter), None, &[call], 0)?;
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
        self.context.once(&[&line], || self.run(&line, None, &[], 0).is_ok_and(|own| own.skipped.is_empty()))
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
