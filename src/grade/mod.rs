//! Grades one submission, from its files to its [`Report`].

mod again;
mod score;

use std::path::PathBuf;
use std::sync::Arc;

use sha2::{Digest, Sha256};

pub(crate) use self::again::LastGrader;
use crate::kinds;
use crate::kinds::kind::{Context, Job, Judged, Verdict};
use crate::language::Interpreters;
use crate::report::class::Cause;
use crate::report::{ExerciseReport, Kind, PartReport, Report, SCHEMA, Status};
use crate::run::{Isolation, RunSettings, Runner};
use crate::spec::instance::{Instance, normal_id};
use crate::spec::{Exercise, Lab, Pack, Part, Problem};
use crate::submission::Submission;
use crate::submission::answers::{JSON_FILE, TOML_FILE};
use crate::submission::files::Files;
use crate::submission::find::Found;
use crate::text::notebook::is_notebook;

/// A main thread's stack size, so that a submission grades on any thread as it does in `check`.
pub(crate) const STACK_BYTES: usize = 8 << 20;

/// With no number of `jobs`, a thread for each core.
pub(crate) fn thread_pool(jobs: Option<std::num::NonZeroUsize>) -> anyhow::Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, |jobs| jobs.get()));
    anyhow::Context::context(pool.stack_size(STACK_BYTES).build(), "cannot start that many jobs")
}

/// How to grade.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The Python to use in place of the one on `PATH`.
    pub python: Option<PathBuf>,
    /// The same for R.
    pub rscript: Option<PathBuf>,
    /// What to do about isolating code.
    pub isolation: Isolation,
    /// Where there is no sandbox for files, run code as this user id rather than refuse it.
    pub run_as: Option<u32>,
    /// A secret that seeds hidden cases, as many as the public ones. Reports show nothing of them.
    pub hidden_seed: Option<String>,
    /// The exercises or parts to report on; all of them if empty.
    pub only: Vec<String>,
    /// Keep interpreters warm between submissions, which is faster once there are more than a few.
    pub many: bool,
    /// The same students are graded again and again, so keep what the solution gives on their own data.
    pub repeats: bool,
    /// Show what the code printed on public cases.
    pub shows_prints: bool,
    /// Folders that student code must never read.
    pub private: Vec<PathBuf>,
}

/// Grades submissions to one pack, from any number of threads. Cases and their expected results are
/// worked out once.
pub struct Grader {
    pub(crate) context: Arc<Context>,
    isolation: Isolation,
    only: Vec<String>,
}

/// A report, and why a person should look at the submission before its score counts.
pub(crate) struct Graded {
    pub report: Report,
    pub holds: Vec<Cause>,
}

impl Grader {
    /// Nothing is run until a submission needs it.
    pub fn new(pack: Pack, settings: Settings) -> Self {
        let runner = Runner::new(RunSettings {
            isolation: settings.isolation,
            run_as: settings.run_as,
            keep_warm: settings.many,
            private: settings.private.clone(),
            call_time: pack.lab_rules.call_time,
            statement_time: pack.lab_rules.import_time,
            memory_bytes: pack.lab_rules.memory_bytes,
        });
        let Settings { python, rscript, isolation, hidden_seed, only, shows_prints, repeats, .. } = settings;
        let interpreters = Interpreters { python, rscript };
        let context = Context {
            pack,
            hidden_seed,
            shows_prints,
            keeps_results: repeats,
            runner,
            interpreters,
            cache: Default::default(),
        };
        Self { context: Arc::new(context), isolation, only }
    }

    /// The same grader, with its warm interpreters and all that it has worked out, for other parts.
    pub(crate) fn reporting_on(&self, only: &[String]) -> Self {
        Self { context: Arc::clone(&self.context), only: only.to_vec(), ..*self }
    }

    pub(crate) fn pack(&self) -> &Pack {
        &self.context.pack
    }

    /// Changes whenever the same submission might get another report.
    pub(crate) fn fingerprint(&self) -> String {
        let Self { context, isolation, only } = self;
        let stamp = |lab: &Lab| {
            (context.runner.protections(), context.runtime(lab).map(|runtime| lab.language.stamp(&runtime)))
        };
        let runtimes: Vec<_> =
            self.pack().exercises.iter().flat_map(|exercise| &exercise.lab).map(stamp).collect();
        let mut hash =
            Sha256::new_with_prefix(format!("{isolation:?} {:?} {only:?} {runtimes:?}", context.hidden_seed));
        for (path, bytes) in &self.pack().sources {
            hash.update(format!("{path} {}", bytes.len()));
            hash.update(bytes);
        }
        crate::text::hex(&hash.finalize())
    }

    /// Finds the pack's files among a student's, and reads the answers.
    pub fn read<'a>(&self, files: &'a Files) -> Submission<'a> {
        Submission::read(files, self.pack())
    }

    /// Grades on this student's numbers or, with none, on the textbook's. The error is a fault in the
    /// course; any other failure of ours makes the parts that it touches `ungraded`.
    pub fn grade(&self, submission: &Submission<'_>, student: Option<&str>) -> Result<Report, Problem> {
        self.grade_for_class(submission, student).map(|graded| graded.report)
    }

    pub(crate) fn grade_for_class(
        &self,
        submission: &Submission<'_>,
        student: Option<&str>,
    ) -> Result<Graded, Problem> {
        let student = student.map(normal_id).filter(|student| !student.is_empty());
        let (pack, student) = (self.pack(), student.as_deref());
        let mut report = Report {
            schema: SCHEMA,
            pack: pack.name.clone(),
            title: pack.title.clone(),
            student: student.map(str::to_owned),
            notes: submission.answers.notes.clone(),
            ..Report::default()
        };
        let mut holds = Vec::new();
        for exercise in
            pack.exercises.iter().filter(|own| own.parts.iter().any(|part| self.is_selected(own, part)))
        {
            let (parts, judged) =
                self.grade_exercise(submission, &Instance::new(pack, exercise, student)?, student)?;
            let Exercise { id, title, .. } = exercise;
            report.exercises.push(ExerciseReport {
                id: id.clone(),
                title: title.clone(),
                parts,
                ..Default::default()
            });
            report.lab_source = judged.lab_source.or(report.lab_source);
            report.files.extend(judged.outputs_file);
            report.notes.extend(judged.notes);
            report.printed += &judged.printed;
            if !judged.protections.is_empty() {
                report.protections = judged.protections;
            }
            holds.extend(judged.holds);
        }
        account_for_files(submission, pack, &mut report);
        report.total();
        Ok(Graded { report, holds })
    }

    /// Grades one exercise. The returned `Judged` has no verdicts left, since they became the parts' reports.
    pub(crate) fn grade_exercise(
        &self,
        submission: &Submission<'_>,
        instance: &Instance<'_>,
        student: Option<&str>,
    ) -> Result<(Vec<PartReport>, Judged), Problem> {
        let parts = &instance.exercise.parts;
        let wanted: Vec<bool> = parts.iter().map(|part| self.is_selected(instance.exercise, part)).collect();
        let mut judged =
            kinds::judge(&Job { context: &self.context, submission, student, instance, wanted: &wanted })?;
        let damaged_answers =
            [TOML_FILE, JSON_FILE].iter().find_map(|name| Verdict::unusable_file(submission.file(name)));
        let all =
            itertools::izip!(parts, judged.verdicts.drain(..), wanted).filter(|(.., is_wanted)| *is_wanted);
        let reports = all.map(|(part, verdict, _)| {
            let verdict = verdict.unwrap_or_default();
            let may_be_in_answers =
                verdict.status == Status::Missing && part.kind != Kind::Lab && part.cell.is_none();
            score::part(
                instance,
                part,
                damaged_answers.clone().filter(|_| may_be_in_answers).unwrap_or(verdict),
            )
        });
        Ok((reports.collect::<Result<_, _>>()?, judged))
    }

    fn is_selected(&self, exercise: &Exercise, part: &Part) -> bool {
        let names_it = |id: &String| {
            let target = self.pack().target(id);
            target.is_ok_and(|target| {
                target.exercise.id == exercise.id && target.part.is_none_or(|own| own.id == part.id)
            })
        };
        self.only.is_empty() || self.only.iter().any(names_it)
    }
}

fn account_for_files(submission: &Submission<'_>, pack: &Pack, report: &mut Report) {
    let exercises = pack.exercises.iter();
    let work_files = exercises.flat_map(Exercise::work_files).map(|file| file.name.as_str());
    for name in [TOML_FILE, JSON_FILE].into_iter().chain(work_files).collect::<Vec<_>>().into_iter().rev() {
        let path = match submission.file(name) {
            Found::File { path, .. } => path,
            // A notebook that is untouched may only be unsaved, so the report names it.
            Found::Starter { path } if is_notebook(path) => path,
            _ => continue,
        };
        report.files.insert(0, path.clone());
        if path != name {
            report.notes.push(format!("{path} was graded as {name}."));
        }
    }
    let strays = &submission.strays;
    if report.has(Status::Missing) && !strays.is_empty() {
        let named = strays.iter().take(4).map(String::as_str).collect::<Vec<_>>().join(", ");
        report.notes.push(format!(
            "Not graded: {named}. If your work is there, give it the name that `labcheck init` uses."
        ));
    }
    report.notes.extend(submission.files.why_incomplete().map(crate::text::sentence));
}
