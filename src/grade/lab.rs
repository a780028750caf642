//! Grades an exercise's lab, from the student's code or from their outputs.

use std::sync::PoisonError;

use super::lab_plan::{Plan, Seed, lab_parts};
use super::program::LabFiles;
use super::{Grader, Job, Verdicts, score, unusable};
use crate::call::{Call, Frame, Outcome, Outcomes};
use crate::instance::Instance;
use crate::judge::Verdict;
use crate::judge::lab::{self, Case, Source, Test};
use crate::report::{LabSource, Location, Protection, Report, Status};
use crate::run::{Program, Session};
use crate::spec::{Exercise, Lab, Problem, common};
use crate::submission::files::Files;
use crate::submission::find::Found;
use crate::submission::outputs;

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

/// One exercise's lab, for one submission.
struct LabJob<'a> {
    job: &'a Job<'a>,
    index: usize,
    instance: &'a Instance<'a>,
    lab: &'a Lab,
    /// By part: whether it is a lab part to report on.
    wanted: Vec<bool>,
}

impl Job<'_> {
    /// `meanwhile` is called while the student's program starts.
    pub(super) fn judge_lab(
        &self,
        index: usize,
        instance: &Instance<'_>,
        report: &mut Report,
        meanwhile: &dyn Fn(),
    ) -> Result<Verdicts, Problem> {
        let exercise = instance.exercise;
        let mut wanted = vec![false; exercise.parts.len()];
        lab_parts(exercise)
            .for_each(|(position, part, _)| wanted[position] = self.grader.is_selected(exercise, part));
        let Some(lab) = exercise.lab.as_ref().filter(|_| wanted.contains(&true)) else {
            return Ok(vec![None; wanted.len()]);
        };
        let job = LabJob { job: self, index, instance, lab, wanted };
        match job.judge(report, meanwhile) {
            Ok(verdicts) => Ok(verdicts),
            Err(Trouble::Machine(cause)) => Ok(job.for_all(&Verdict::ungraded(&cause))),
            Err(Trouble::Course(problem)) => Err(problem),
        }
    }
}

impl LabJob<'_> {
    fn for_all(&self, verdict: &Verdict) -> Verdicts {
        self.wanted.iter().map(|wanted| wanted.then(|| verdict.clone())).collect()
    }

    fn judge(&self, report: &mut Report, meanwhile: &dyn Fn()) -> Result<Verdicts, Trouble> {
        let Job { grader, submission, .. } = self.job;
        let name = &self.lab.file.name;
        let (code, outputs) = (submission.file(name), submission.file(outputs::FILE));
        let verdict = match (code, outputs) {
            (Found::File { path, text }, _) => {
                let files = LabFiles { lab: self.lab, path, text, files: submission.files };
                return self.judge_code(&files, report, meanwhile);
            }
            (Found::Unreadable { .. } | Found::Unclear { .. }, _) => unusable(code),
            (_, Found::File { path, .. }) if !grader.pack.lab_rules.outputs => Some(Verdict::new(
                Status::Invalid,
                format!("This lab is graded from {name}, and not from {path}."),
            )),
            (_, Found::File { path, text }) => return self.judge_outputs(path, text, report),
            _ => unusable(outputs),
        };
        let missing = if *code == Found::Absent {
            format!("There is no {name}.")
        } else {
            format!("{name} has no work in it yet.")
        };
        Ok(self.for_all(&verdict.unwrap_or_else(|| Verdict::new(Status::Missing, missing))))
    }

    fn judge_outputs(&self, path: &str, text: &str, report: &mut Report) -> Result<Verdicts, Trouble> {
        report.lab_source = Some(LabSource::Outputs);
        report.files.push(path.to_owned());
        let mut own_plan = None;
        let plan = self.public_plan(&mut own_plan)?;
        let outcomes = outputs::read(path, text, &plan.calls(self.instance.exercise, |_| true));
        let locate = |frame: &Frame| {
            let line =
                text.lines().nth(frame.line.checked_sub(1)?).filter(|_| frame.file == outputs::FILE)?;
            Some((Location { file: path.to_owned(), line: Some(frame.line) }, line.to_owned()))
        };
        let source = Source { path, locate: &locate };
        Ok(self.verdicts(|position| self.verdict(position, plan, &outcomes, &source)))
    }

    fn judge_code(
        &self,
        files: &LabFiles<'_>,
        report: &mut Report,
        meanwhile: &dyn Fn(),
    ) -> Result<Verdicts, Trouble> {
        let (grader, exercise) = (self.job.grader, self.instance.exercise);
        let (program, left_out) = files.program()?;
        let needs_two = lab_parts(exercise)
            .any(|(position, _, part)| self.wanted[position] && lab::needs_two_processes(part));
        let mut own_plan = None;
        let mut session = Session::start(&grader.runner, program, needs_two)?;
        let plan = self.public_plan(&mut own_plan)?;
        let calls = plan.calls(exercise, |position| self.wanted[position]);
        session.send(&calls)?;
        meanwhile();
        let outcomes = session.collect()?;
        if grader.settings.hidden_seed.is_none() {
            session.end();
        }
        let has_no_reply = outcomes.values().all(|outcome| matches!(outcome, Outcome::Stopped { .. }));
        if let Some(call) = calls.first().filter(|_| has_no_reply) {
            grader.try_command(self.lab, call)?;
        }
        self.record_run(report, &left_out);

        let source = Source { path: files.path, locate: &|frame| files.locate(frame) };
        let judge = |position: usize, plan: &Plan, outcomes: &Outcomes| {
            let calls = plan.cases[position].iter().flat_map(|case| &case.calls);
            let lacking = calls
                .filter_map(|call| outcomes.get(&call.id))
                .find_map(|outcome| grader.lacking_module(outcome));
            lacking.unwrap_or_else(|| self.verdict(position, plan, outcomes, &source))
        };
        let mut verdicts = self.verdicts(|position| match session.import_failure() {
            Some(failure) if exercise.parts[position].withheld => {
                grader.lacking_module(failure).unwrap_or_else(|| Verdict {
                    status: Status::Invalid,
                    mistake: None,
                    ..lab::failure(None, failure, None, &source)
                })
            }
            _ => judge(position, plan, &outcomes),
        });

        // Hidden calls come strictly after the public ones, so nothing of them can reach what is shown.
        let Some(secret) = &grader.settings.hidden_seed else {
            // Freeing the results takes a millisecond that nobody need wait for.
            _ = std::thread::Builder::new().spawn(move || drop(outcomes));
            return Ok(verdicts);
        };
        let passed: Vec<usize> = (0..verdicts.len())
            .filter(|at| verdicts[*at].as_ref().is_some_and(|v| v.status == Status::Correct))
            .collect();
        let hidden = grader.shared_plan(self.index, Seed::Hidden(secret))?;
        session.send(&hidden.calls(exercise, |position| passed.contains(&position)))?;
        let outcomes = session.collect()?;
        for position in passed {
            let verdict = judge(position, hidden, &outcomes);
            let mistake = if verdict.status == Status::Wrong {
                verdict.mistake.as_deref()
            } else {
                Some(common::CRASH)
            };
            verdicts[position] = Some(match verdict.status {
                Status::Correct | Status::Ungraded => verdict,
                _ => score::from_hidden_case(self.instance, &exercise.parts[position], mistake)?,
            });
        }
        Ok(verdicts)
    }

    fn record_run(&self, report: &mut Report, left_out: &[&str]) {
        report.lab_source = Some(LabSource::Code);
        report.protections = self.job.grader.runner.protections();
        if !report
            .protections
            .iter()
            .any(|protection| matches!(protection, Protection::Files | Protection::User))
        {
            report.notes.push(
                "The code ran under time limits, and without isolation from this computer's files."
                    .to_owned(),
            );
        }
        if let [first, rest @ ..] = left_out {
            let others = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            report
                .notes
                .push(format!("The code ran without {first}{others}: too large, too many, or not readable."));
        }
    }

    fn verdicts(&self, judge: impl Fn(usize) -> Verdict) -> Verdicts {
        self.wanted.iter().enumerate().map(|(position, wanted)| wanted.then(|| judge(position))).collect()
    }

    fn verdict(&self, position: usize, plan: &Plan, outcomes: &Outcomes, source: &Source<'_>) -> Verdict {
        let part = &self.instance.exercise.parts[position];
        if part.withheld {
            return Verdict::withheld();
        }
        let mut verdict = lab::judge(part, &plan.cases[position], outcomes, &self.instance.shown, source);
        verdict.location.get_or_insert_with(|| Location { file: source.path.to_owned(), line: None });
        verdict
    }

    /// A student with an id has cases of their own, which are kept in `own`.
    fn public_plan<'p>(&'p self, own: &'p mut Option<Plan>) -> Result<&'p Plan, Trouble> {
        let Job { grader, student, .. } = self.job;
        match student {
            Some(_) => Ok(own.insert(grader.solved_plan(self.instance.exercise, Seed::Public(*student))?)),
            None => grader.shared_plan(self.index, Seed::Public(None)),
        }
    }
}

impl Grader {
    fn shared_plan(&self, index: usize, seed: Seed<'_>) -> Result<&Plan, Trouble> {
        let plan = &self.lab_plans[index][usize::from(matches!(seed, Seed::Hidden(_)))];
        plan.get_or_init(|| self.solved_plan(&self.pack.exercises[index], seed))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// Draws the cases, and runs the author's solution on those that nothing else judges.
    pub(crate) fn solved_plan(&self, exercise: &Exercise, seed: Seed<'_>) -> Result<Plan, Trouble> {
        let mut plan = Plan::draw(&self.pack, exercise, seed)?;
        let is_open = |case: &Case| matches!(case.test, Test::Drawn { expected: None, .. });
        let needs_solution = |position: usize| {
            exercise.parts[position].conditions.is_empty() && plan.cases[position].iter().any(is_open)
        };
        let open: Vec<usize> =
            (0..exercise.parts.len()).filter(|position| needs_solution(*position)).collect();
        let Some(lab) = exercise.lab.as_ref().filter(|_| !open.is_empty()) else { return Ok(plan) };
        let solution = lab.solution.as_deref().unwrap_or_default();
        let calls = plan.calls(exercise, |position| open.contains(&position));
        let outcomes = self.run_own(lab, solution, &calls)?;
        if let Some(call) = calls.first().filter(|call| matches!(outcomes[&call.id], Outcome::Stopped { .. }))
        {
            self.try_command(lab, call)?;
        }
        for (position, cases) in
            plan.cases.iter_mut().enumerate().filter(|(position, _)| open.contains(position))
        {
            for Case { calls, test } in cases {
                match (&outcomes[&calls[0].id], test) {
                    (Outcome::Returned(returned), Test::Drawn { expected, .. }) => {
                        *expected = Some(lab::plain(&returned.value))
                    }
                    (failure, _) => {
                        let source = Source { path: "the solution", locate: &|_| None };
                        let detail = lab::failure(Some(&calls[0]), failure, None, &source).detail;
                        let cause =
                            format!("the solution fails on a case of this part; mend either. {detail}");
                        return Err(exercise.parts[position].at.problem(cause).into());
                    }
                }
            }
        }
        Ok(plan)
    }

    /// Makes calls on the author's own `code`.
    fn run_own(&self, lab: &Lab, code: &str, calls: &[&Call]) -> Result<Outcomes, String> {
        let files = LabFiles { lab, path: &lab.file.name, text: code, files: &Files::default() };
        let mut session = Session::start(&self.runner, files.program()?.0, false)?;
        session.send(calls)?;
        session.collect()
    }

    /// A lab's command that is silent on the author's code too is broken here, whatever the student wrote.
    fn try_command(&self, lab: &Lab, call: &Call) -> Result<(), String> {
        let Some(command) = &lab.command else { return Ok(()) };
        let outcomes = self.run_own(lab, lab.solution.as_ref().unwrap_or(&lab.file.starter), &[call])?;
        if matches!(outcomes.get(&call.id), Some(Outcome::Stopped { .. })) {
            let command = command.join(" ");
            return Err(format!(
                "`{command}` gives no reply even with the course's own code; run it by hand to see why"
            ));
        }
        Ok(())
    }

    /// The `ungraded` verdict, if this is the failed import of a module that the rubric promises. The
    /// student's process may say anything, so the import is tried again without their code.
    fn lacking_module(&self, outcome: &Outcome) -> Option<Verdict> {
        let Outcome::Raised(raised) = outcome else { return None };
        let module =
            self.pack.lab_rules.modules.iter().find(|module| Some(*module) == raised.module.as_ref())?;
        let try_import = || {
            let files = vec![("probe.py".to_owned(), format!("import {module}").into_bytes())];
            let mut session =
                Session::start(&self.runner, Program { files, module: "probe", ..Program::default() }, false)
                    .ok()?;
            Some(session.collect().is_ok() && session.import_failure().is_none())
        };
        let mut known = self.importable.lock().unwrap_or_else(PoisonError::into_inner);
        let is_importable = *known.entry(module.clone()).or_insert_with(|| try_import() == Some(true));
        let remedy = "install it, or name a Python that has it with --python";
        (!is_importable).then(|| Verdict::ungraded(&format!("this Python cannot import {module}; {remedy}")))
    }
}
