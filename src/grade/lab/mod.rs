//! Grades an exercise's lab in three steps: plan the calls, have them answered, and judge the replies.

mod files;
mod holds;
pub mod plan;
mod reference;

use std::sync::Arc;

use self::files::LabFiles;
use self::plan::{Plan, Seed, lab_parts};
pub use self::reference::{Labs, Trouble};
use super::{Job, Verdicts, score, unusable};
use crate::call::{Frame, Outcome, Replies, Skipped};
use crate::class::Cause;
use crate::instance::Instance;
use crate::judge::Verdict;
use crate::judge::lab::{self, Source};
use crate::language::Edit;
use crate::report::{LabSource, Location, Protection, Status};
use crate::run::Session;
use crate::spec::{Lab, Part, Problem, common};
use crate::submission::find::Found;
use crate::submission::outputs;
use crate::text::count;

/// How much of what each call prints is shown under `check`.
const PRINT_BYTES: usize = 2000;
/// The most skipped statements that get a note each.
const MAX_SKIPPED_NOTES: usize = 20;

/// What grading one lab came to.
#[derive(Default)]
pub struct GradedLab {
    pub verdicts: Verdicts,
    pub source: Option<LabSource>,
    /// The file of outputs, if that was graded.
    pub outputs_file: Option<String>,
    pub protections: Vec<Protection>,
    pub notes: Vec<String>,
    pub printed: String,
    /// Why a person should look before the score counts.
    pub holds: Vec<Cause>,
}

/// One exercise's lab, for one submission.
struct LabJob<'a> {
    job: &'a Job<'a>,
    /// The exercise's position in the pack.
    index: usize,
    instance: &'a Instance<'a>,
    lab: &'a Lab,
    /// By part: whether it is a lab part to report on.
    wanted: Vec<bool>,
}

pub(super) fn grade(job: &Job<'_>, index: usize, instance: &Instance<'_>) -> Result<GradedLab, Problem> {
    let exercise = instance.exercise;
    let mut wanted = vec![false; exercise.parts.len()];
    lab_parts(exercise)
        .for_each(|(position, part, _)| wanted[position] = job.grader.is_selected(exercise, part));
    let Some(lab) = exercise.lab.as_ref().filter(|_| wanted.contains(&true)) else {
        return Ok(GradedLab { verdicts: vec![None; wanted.len()], ..GradedLab::default() });
    };
    let job = LabJob { job, index, instance, lab, wanted };
    let mut graded = match job.grade() {
        Ok(graded) => graded,
        Err(Trouble::Machine(cause)) => job.for_all(&Verdict::ungraded(&cause)),
        Err(Trouble::Course(problem)) => return Err(problem),
    };
    holds::review(&job, &mut graded);
    Ok(graded)
}

impl LabJob<'_> {
    fn for_all(&self, verdict: &Verdict) -> GradedLab {
        GradedLab { verdicts: self.verdicts(|_| verdict.clone()), ..GradedLab::default() }
    }

    fn verdicts(&self, judge: impl Fn(usize) -> Verdict) -> Verdicts {
        self.wanted.iter().enumerate().map(|(position, wanted)| wanted.then(|| judge(position))).collect()
    }

    /// Picks what to grade: the code, or else a file of outputs.
    fn grade(&self) -> Result<GradedLab, Trouble> {
        let Job { grader, submission, .. } = self.job;
        let (name, takes_outputs) = (&self.lab.file.name, grader.pack.lab_rules.outputs);
        let (code, outputs) = (submission.file(name), submission.file(outputs::FILE));
        let verdict = match (code, outputs) {
            (
                Found::File { edit: Edit::Slight, .. } | Found::Starter { .. } | Found::Absent,
                Found::File { path, text, .. },
            ) if takes_outputs => {
                return self.grade_outputs(path, text);
            }
            (Found::File { path, text, notebook, .. }, _) => {
                let notebook = notebook.as_ref();
                return self.grade_code(&LabFiles {
                    lab: self.lab,
                    path,
                    text,
                    notebook,
                    files: submission.files,
                });
            }
            (Found::Unreadable { .. } | Found::Unclear { .. }, _) => unusable(code),
            (_, Found::File { path, .. }) => Some(Verdict::new(
                Status::Invalid,
                format!("This lab is graded from {name}, and not from {path}."),
            )),
            _ => unusable(outputs),
        };
        let missing = if *code == Found::Absent {
            format!("There is no {name}.")
        } else {
            format!("{name} has no work in it yet.")
        };
        Ok(self.for_all(&verdict.unwrap_or_else(|| Verdict::new(Status::Missing, missing))))
    }

    fn plan(&self, seed: Seed<'_>) -> Result<Arc<Plan>, Trouble> {
        self.job.grader.labs.plan(&self.job.grader.pack, self.index, seed)
    }

    fn grade_outputs(&self, path: &str, text: &str) -> Result<GradedLab, Trouble> {
        let exercise = self.instance.exercise;
        let read = |student| -> Result<(Arc<Plan>, Replies), Trouble> {
            let plan = self.plan(Seed::Public(student))?;
            let mut calls = plan.calls(exercise, |_| true);
            calls.retain(|call| call.is_printed);
            let replies = outputs::read(path, text, &calls);
            Ok((plan, replies))
        };
        let mut graded = read(self.job.student)?;
        // The students' copy of such a lab prints the textbook's calls for everyone.
        if !self.job.grader.pack.ships_solutions && exercise.parts.iter().any(Part::is_judged_by_solution) {
            let unanswered = |(_, replies): &(_, Replies)| {
                replies.values().filter(|reply| matches!(reply.outcome, Outcome::Unanswered(_))).count()
            };
            graded = std::cmp::min_by_key(graded, read(None)?, unanswered);
        }
        let (plan, replies) = graded;
        let locate = |frame: &Frame| {
            (frame.file == outputs::FILE).then(|| (Location::new(path, Some(frame.line)), text.to_owned()))
        };
        let source = Source { path, language: &*self.lab.language, is_plain: true, locate: &locate };
        Ok(GradedLab {
            verdicts: self.verdicts(|position| self.judge(position, &plan, &replies, &source)),
            source: Some(LabSource::Outputs),
            outputs_file: Some(path.to_owned()),
            ..GradedLab::default()
        })
    }

    fn grade_code(&self, files: &LabFiles<'_>) -> Result<GradedLab, Trouble> {
        let (grader, exercise) = (self.job.grader, self.instance.exercise);
        let (mut program, left_out) = files.program(grader.labs.runtime(self.index, self.lab)?)?;
        program.load.print_bytes = if grader.settings.shows_prints { PRINT_BYTES } else { 0 };
        let needs_two = lab_parts(exercise)
            .any(|(position, _, part)| self.wanted[position] && lab::needs_two_processes(part));
        let hidden =
            grader.settings.hidden_seed.as_ref().map(|secret| self.plan(Seed::Hidden(secret))).transpose()?;
        let public;
        let mut session = Session::start(&grader.labs.runner, program, needs_two)?;
        public = self.plan(Seed::Public(self.job.student))?;

        let calls = public.calls(exercise, |position| self.wanted[position]);
        let replies = session.call(&calls)?;
        grader.labs.ensure_command_works(self.index, self.lab, &calls, &replies)?;
        let source = Source {
            locate: &|frame| files.locate(frame),
            ..Source::unlocated(files.path, &*self.lab.language)
        };
        let verdicts = self.verdicts(|position| match session.load_failure() {
            // A copy that cannot judge a part can still say that the file does not run.
            Some(failure) if exercise.parts[position].withheld => Verdict {
                status: Status::Invalid,
                mistake: None,
                ..lab::failure(None, &failure.clone().into(), None, &source)
            },
            _ => self.judge(position, &public, &replies, &source),
        });
        let protections = grader.labs.runner.protections();
        let mut graded = GradedLab {
            verdicts,
            source: Some(LabSource::Code),
            notes: [run_notes(&protections, &left_out), skipped_notes(&session.skipped(), &source)].concat(),
            printed: session.printed_on_loading().trim_end().to_owned(),
            protections,
            ..GradedLab::default()
        };

        // Hidden calls come strictly after the public ones, so nothing of them can reach what is shown.
        if let Some(hidden) = &hidden {
            let has_passed =
                |verdict: &Option<Verdict>| verdict.as_ref().is_some_and(|v| v.status == Status::Correct);
            let replies =
                session.call(&hidden.calls(exercise, |position| has_passed(&graded.verdicts[position])))?;
            for (position, verdict) in
                graded.verdicts.iter_mut().enumerate().filter(|(_, verdict)| has_passed(verdict))
            {
                let Verdict { status, mistake, needs, .. } = self.judge(position, hidden, &replies, &source);
                if status != Status::Correct {
                    let mistake =
                        if status == Status::Wrong { mistake.as_deref() } else { Some(common::CRASH) };
                    *verdict = Some(Verdict {
                        needs,
                        ..score::from_hidden_case(self.instance, &exercise.parts[position], mistake)?
                    });
                }
            }
        }
        Ok(graded)
    }

    fn judge(&self, position: usize, plan: &Plan, replies: &Replies, source: &Source<'_>) -> Verdict {
        let part = &self.instance.exercise.parts[position];
        if part.withheld {
            return Verdict::withheld();
        }
        let mut verdict = lab::judge(part, &plan.cases[position], replies, &self.instance.shown, source);
        verdict.location.get_or_insert_with(|| Location::new(source.path, None));
        verdict
    }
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

/// A note for each statement that failed by itself, with those that failed for want of it.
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
        format!("Skipped {}{also}.", lab::skipped(first, source).trim_end_matches('.'))
    };
    let more = firsts.len().saturating_sub(MAX_SKIPPED_NOTES);
    let last = (more > 0).then(|| format!("Skipped {}.", count(more, "more statement")));
    firsts.iter().take(MAX_SKIPPED_NOTES).map(note).chain(last).collect()
}
