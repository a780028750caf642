//! Gets replies to a lab's calls, from the student's code or their file of outputs, and judges them.

use std::sync::Arc;

use itertools::Itertools;

use super::files::LabFiles;
use super::holds;
use super::judge::{self, Source};
use super::plan::{Plan, Seed};
use super::reference::Reference;
use super::spec::{LabPart, is_judged_by_solution};
use super::values::{self, Values};
use crate::kinds::kind::{Job, Judged, ReferenceError, SkippedInCell, Verdict};
use crate::language::Edit;
use crate::report::{LabSource, Location, Protection, Status};
use crate::run::Session;
use crate::run::call::{Frame, Outcome, Replies, Skipped};
use crate::spec::{Problem, common};
use crate::submission::find::{self, Found};
use crate::submission::outputs;
use crate::submission::work::Kernel;
use crate::text::count;
use crate::text::notebook::Notebook;

/// How much of what each call prints is shown under `check`.
const PRINT_BYTES: usize = 2000;
/// The most skipped statements that get a note each.
const MAX_SKIPPED_NOTES: usize = 20;

struct LabJob<'a> {
    job: &'a Job<'a>,
    reference: &'a Reference<'a>,
    judged: &'a mut Judged,
}

pub fn grade(job: &Job<'_>, reference: &Reference<'_>, judged: &mut Judged) -> Result<(), Problem> {
    let mut job = LabJob { job, reference, judged };
    match job.grade() {
        Ok(()) => {}
        Err(ReferenceError::Machine(cause)) => job.give_all(|_| Verdict::ungraded(&cause)),
        Err(ReferenceError::Course(problem)) => return Err(problem),
    }
    Ok(())
}

impl LabJob<'_> {
    /// Gives each wanted lab part the verdict for its position.
    fn give_all(&mut self, verdict: impl Fn(usize) -> Verdict) {
        for (position, ..) in self.job.parts::<LabPart>() {
            self.judged.verdicts[position] = Some(verdict(position));
        }
    }

    /// Picks what to grade: the code, or else a file of outputs.
    fn grade(&mut self) -> Result<(), ReferenceError> {
        let (Job { context, submission, .. }, lab) = (self.job, self.reference.lab);
        let (name, takes_outputs) = (&lab.file.name, context.pack.lab_rules.outputs);
        let (code, outputs) = (submission.file(name), submission.file(outputs::FILE));
        let has_calls = self.job.parts().any(|(.., part)| LabPart::has_calls(part));
        if let Some(kernel) =
            submission.kernel.filter(|_| !has_calls && self.job.parts::<LabPart>().next().is_some())
        {
            return self.grade_kernel(kernel);
        }
        let takes_outputs = takes_outputs && has_calls;
        let verdict = match (code, outputs) {
            (
                Found::File { edit: Edit::Slight, .. } | Found::Starter { .. } | Found::Absent,
                Found::File { path, text, .. },
            ) if takes_outputs => {
                return self.grade_outputs(path, text);
            }
            (Found::File { path, text, notebook, .. }, _) => {
                return self.grade_code(path, text, notebook.as_ref());
            }
            // Otter and nbgrader score the tests that an untouched starter passes.
            (Found::Starter { path }, _)
                if self.job.parts().any(|(.., part)| LabPart::is_scored_by_tests(part))
                    && let Ok((text, notebook)) = find::read(submission.files, path, name) =>
            {
                return self.grade_code(path, &text, notebook.as_ref());
            }
            (Found::Unreadable { .. } | Found::Unclear { .. }, _) => Verdict::unusable_file(code),
            (_, Found::File { path, .. }) => Some(Verdict::new(
                Status::Invalid,
                format!("This lab is graded from {name}, and not from {path}."),
            )),
            _ => Verdict::unusable_file(outputs),
        };
        let missing = if *code == Found::Absent {
            format!("There is no {name}.")
        } else {
            format!("{name} has no work in it yet.")
        };
        self.give_all(|_| verdict.clone().unwrap_or_else(|| Verdict::new(Status::Missing, &missing)));
        Ok(())
    }

    fn grade_outputs(&mut self, path: &str, text: &str) -> Result<(), ReferenceError> {
        let (job, Reference { exercise, lab, .. }) = (self.job, self.reference);
        let read = |student| -> Result<(Arc<Plan>, Replies), ReferenceError> {
            let plan = self.reference.plan(Seed::Public(student))?;
            let mut calls = plan.calls(exercise, |_| true);
            calls.retain(|call| call.is_listed);
            let replies = outputs::read(path, text, &calls);
            Ok((plan, replies))
        };
        let mut graded = read(job.student)?;
        // In a students' copy with no solution, `labcheck cases` prints the textbook's calls, so try those too.
        if !job.context.pack.ships_solutions && exercise.parts.iter().any(is_judged_by_solution) {
            let unanswered = |(_, replies): &(_, Replies)| {
                replies.values().filter(|reply| matches!(reply.outcome, Outcome::Unanswered(_))).count()
            };
            graded = std::cmp::min_by_key(graded, read(None)?, unanswered);
        }
        let (plan, replies) = graded;
        let locate = |frame: &Frame| {
            (frame.file == outputs::FILE).then(|| (Location::new(path, Some(frame.line)), text.to_owned()))
        };
        let source = Source { path, language: &*lab.language, is_plain_json: true, locate: &locate };
        self.give_all(|position| judge_part(job, position, &plan, &replies, &source));
        (self.judged.lab_source, self.judged.outputs_file) =
            (Some(LabSource::Outputs), Some(path.to_owned()));
        Ok(())
    }

    fn grade_kernel(&mut self, kernel: &Kernel<'_>) -> Result<(), ReferenceError> {
        let lab = self.reference.lab;
        let mut values = Values::new(self.job, self.reference, None);
        let replies =
            kernel(&values.calls()?.iter().collect_vec(), &lab.language.imports(&lab.starters_code()))?;
        self.judged.lab_source = Some(LabSource::Kernel);
        values.judge(&replies, &Source::unlocated(&lab.file.name, &*lab.language), self.judged)
    }

    fn grade_code(
        &mut self,
        path: &str,
        text: &str,
        notebook: Option<&Notebook>,
    ) -> Result<(), ReferenceError> {
        let (job, reference @ Reference { context, exercise, lab, drawn }) = (self.job, self.reference);
        let notebook = notebook.map(|own| values::as_it_runs(exercise, lab, own));
        let files =
            LabFiles { lab, path, text, notebook: notebook.as_ref(), files: job.submission.files, drawn };
        let mut values = Values::new(job, reference, Some(&files));
        let (mut program, left_out) = files.program(context.runtime(lab)?)?;
        program.load.print_bytes = if context.shows_prints { PRINT_BYTES } else { 0 };
        (program.load.pauses, program.load.drawn_cells) = (values.pauses(), values::drawn_cells(job));
        let needs_two = job.parts().any(|(.., part)| judge::needs_two_processes(part));

        let mut session = Session::start(&context.runner, program, 0..1 + usize::from(needs_two))?;
        // The cases are drawn, and the solution run, while the interpreter loads.
        let (public, of_values) = (reference.plan(Seed::Public(job.student))?, values.calls()?);

        let calls = public.calls(exercise, |position| job.wanted[position]);
        let replies = session.call(&of_values.iter().chain(calls.iter().copied()).collect_vec())?;
        reference.ensure_command_works(&calls, &replies)?;
        let source =
            Source { locate: &|frame| files.locate(frame), ..Source::unlocated(files.path, &*lab.language) };
        self.give_all(|position| match session.load_failure() {
            // A copy that cannot judge a part can still say that the file does not run.
            Some(failure) if exercise.parts[position].withheld => Verdict {
                status: Status::Invalid,
                mistake: None,
                ..judge::failure(None, &failure.clone().into(), None, &source)
            },
            _ => judge_part(job, position, &public, &replies, &source),
        });
        let judged = &mut *self.judged;
        if session.load_failure().is_none() || !of_values.is_empty() {
            values.judge(&replies, &source, judged)?;
            values.look_elsewhere(&session, &replies, &source, judged)?;
        }
        judged.pictures = session.take_pictures();
        judged.skipped = session.skipped().iter().filter_map(|own| in_cell(own, &source)).collect();
        (judged.lab_source, judged.protections) = (Some(LabSource::Code), context.runner.protections());
        judged.notes.extend(
            [run_notes(&judged.protections, &left_out), skipped_notes(&session.skipped(), &source)].concat(),
        );
        judged.printed += session.printed_on_loading().trim_end();

        // Hidden calls come strictly after the public ones, so nothing of them can reach what is shown.
        let Some(secret) = &context.hidden_seed else { return Ok(()) };
        let hidden = &reference.plan(Seed::Hidden(secret))?;
        let has_passed = |position: &usize| {
            judged.verdicts[*position].as_ref().is_some_and(|own| own.status == Status::Correct)
        };
        let passed: Vec<usize> =
            job.parts::<LabPart>().map(|(position, ..)| position).filter(has_passed).collect();
        let of_values = values.hidden_cases(&passed)?;
        let calls = of_values
            .values()
            .flatten()
            .flat_map(|case| &case.calls)
            .chain(hidden.calls(exercise, |position| passed.contains(&position)));
        let replies = session.call(&calls.collect_vec())?;
        for position in passed {
            let cases = of_values.get(&position).unwrap_or(&hidden.cases[position]);
            let Verdict { status, mistake, needs, .. } =
                judge::judge(&exercise.parts[position], cases, &replies, &job.instance.shown, &source);
            if status != Status::Correct {
                let mistake = if status == Status::Wrong { mistake.as_deref() } else { Some(common::CRASH) };
                let verdict = Verdict::from_hidden_case(job.instance, &exercise.parts[position], mistake)?;
                judged.verdicts[position] = Some(Verdict { needs, ..verdict });
            }
        }
        Ok(())
    }
}

fn judge_part(
    job: &Job<'_>,
    position: usize,
    plan: &Plan,
    replies: &Replies,
    source: &Source<'_>,
) -> Verdict {
    let part = &job.instance.exercise.parts[position];
    if part.withheld {
        return Verdict::withheld();
    }
    if matches!(part.details.downcast_ref(), Some(LabPart::Value(_))) {
        return Verdict::new(Status::Missing, "This part is graded from code, and not from outputs.");
    }
    let mut verdict = judge::judge(part, &plan.cases[position], replies, &job.instance.shown, source);
    verdict.location.get_or_insert_with(|| Location::new(source.path, None));
    verdict
}

fn in_cell(skipped: &Skipped, source: &Source<'_>) -> Option<SkippedInCell> {
    let first = skipped.follows.as_deref().unwrap_or(skipped);
    let (cell, description) = (skipped.place.cell?, judge::skipped(first, source));
    Some(SkippedInCell { cell, description, lack: first.need().as_ref().map(holds::cause) })
}

fn run_notes(protections: &[Protection], left_out: &[&str]) -> Vec<String> {
    let mut notes = Vec::new();
    if !protections.iter().any(|protection| matches!(protection, Protection::Files | Protection::User)) {
        notes.push(
            "The code ran under time limits, and without isolation from this computer's files.".to_owned(),
        );
    }
    if let [first, rest @ ..] = left_out {
        let others = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        notes.push(format!("The code ran without {first}{others}: too large, too many, or not readable."));
    }
    notes
}

/// A note for each top-level statement that failed, counting the later ones that depended on it.
fn skipped_notes(skipped: &[Arc<Skipped>], source: &Source<'_>) -> Vec<String> {
    let firsts: Vec<&Arc<Skipped>> =
        skipped.iter().filter(|each| each.follows.as_ref().is_none_or(|first| first.is_caught)).collect();
    let note = |first: &&Arc<Skipped>| {
        let followers = skipped.iter().filter(|each| {
            each.follows.as_ref().is_some_and(|own| own.place == first.place && !own.is_caught)
        });
        let also = match followers.count() {
            0 => String::new(),
            later => format!("; also {} that needed it", count(later, "later statement")),
        };
        format!("Skipped {}{also}.", judge::skipped(first, source).trim_end_matches('.'))
    };
    let more = firsts.len().saturating_sub(MAX_SKIPPED_NOTES);
    let last = (more > 0).then(|| format!("Skipped {}.", count(more, "more statement")));
    firsts.iter().take(MAX_SKIPPED_NOTES).map(note).chain(last).collect()
}
