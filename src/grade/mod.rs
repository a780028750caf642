//! Grades one submission, from its files to its [`Report`].

pub mod lab;
mod score;
mod shrink;
pub mod sql;

use std::path::PathBuf;
use std::sync::OnceLock;

use sha2::{Digest, Sha256};

use self::lab::Labs;
use crate::class::Cause;
use crate::instance::{Instance, normal_id};
use crate::judge::typed::TypedJudge;
use crate::judge::{Verdict, example};
use crate::language::Interpreters;
use crate::report::{ExerciseReport, PartReport, Report, SCHEMA, Status};
use crate::run::{Isolation, RunSettings, Runner};
use crate::spec::{Exercise, Pack, Part, PartKind, Problem};
use crate::submission::Submission;
use crate::submission::answers::{Answer, JSON_FILE, TOML_FILE};
use crate::submission::files::Files;
use crate::submission::find::Found;
use crate::submission::work::trouble;

/// How to grade.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The Python to use in place of the one on `PATH`.
    pub python: Option<PathBuf>,
    /// What to do about isolating code.
    pub isolation: Isolation,
    /// Where there is no sandbox for files, run code as this user id rather than refuse it.
    pub run_as: Option<u32>,
    /// A secret from which as many cases again are drawn. Reports show nothing of them.
    pub hidden_seed: Option<String>,
    /// The exercises or parts to report on; all of them if empty.
    pub only: Vec<String>,
    /// Keep interpreters warm, which pays from a few submissions on.
    pub many: bool,
    /// Show what the code printed on public cases.
    pub shows_prints: bool,
    /// Folders that student code must never read.
    pub private: Vec<PathBuf>,
}

/// Grades submissions to one pack, from any number of threads. Cases and their expected results are
/// worked out once.
pub struct Grader {
    pack: Pack,
    settings: Settings,
    pub(crate) labs: Labs,
    /// By exercise and part.
    queries: Vec<Vec<OnceLock<Result<sql::Bench, Problem>>>>,
}

/// A report, and why a person should look at the submission before its score counts.
pub(crate) struct Graded {
    pub report: Report,
    pub holds: Vec<Cause>,
}

/// One submission being graded.
struct Job<'a> {
    grader: &'a Grader,
    submission: &'a Submission<'a>,
    student: Option<&'a str>,
}

/// An exercise's verdicts by part; `None` for a part that was not judged.
type Verdicts = Vec<Option<Verdict>>;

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
        let per_part = |exercise: &Exercise| exercise.parts.iter().map(|_| OnceLock::new()).collect();
        Self {
            labs: Labs::new(&pack, runner, Interpreters { python: settings.python.clone() }),
            queries: pack.exercises.iter().map(per_part).collect(),
            settings,
            pack,
        }
    }

    pub(crate) fn pack(&self) -> &Pack {
        &self.pack
    }

    /// Changes whenever the same submission might get another report.
    pub(crate) fn fingerprint(&self) -> String {
        let runner = self.labs.stamp(&self.pack);
        let mut hash = Sha256::new_with_prefix(format!(
            "{:?} {:?} {:?} {runner}",
            self.settings.isolation, self.settings.hidden_seed, self.settings.only
        ));
        for (path, bytes) in &self.pack.sources {
            hash.update(format!("{path} {}", bytes.len()));
            hash.update(bytes);
        }
        hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// Finds the pack's files among a student's, and reads the answers.
    pub fn read<'a>(&self, files: &'a Files) -> Submission<'a> {
        Submission::read(files, &self.pack)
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
        Job { grader: self, submission, student: student.as_deref() }.report()
    }

    /// One exercise alone, on numbers that are drawn already. `index` is its position in the pack.
    pub(crate) fn grade_exercise(
        &self,
        submission: &Submission<'_>,
        index: usize,
        instance: &Instance<'_>,
        student: Option<&str>,
    ) -> Result<Vec<PartReport>, Problem> {
        let job = Job { grader: self, submission, student };
        let lab = lab::grade(&job, index, instance)?.verdicts;
        job.score(instance, job.judge_answers(index, instance)?, lab)
    }

    fn is_selected(&self, exercise: &Exercise, part: &Part) -> bool {
        let names_it = |id: &String| {
            let target = self.pack.target(id);
            target.is_ok_and(|target| {
                target.exercise.id == exercise.id && target.part.is_none_or(|own| own.id == part.id)
            })
        };
        self.settings.only.is_empty() || self.settings.only.iter().any(names_it)
    }
}

impl Job<'_> {
    fn report(&self) -> Result<Graded, Problem> {
        let Grader { pack, .. } = self.grader;
        let mut report = Report {
            schema: SCHEMA,
            pack: pack.name.clone(),
            title: pack.title.clone(),
            student: self.student.map(str::to_owned),
            notes: self.submission.answers.notes.clone(),
            ..Report::default()
        };
        let is_selected =
            |exercise: &Exercise| exercise.parts.iter().any(|part| self.grader.is_selected(exercise, part));
        let selected = pack.exercises.iter().enumerate().filter(|(_, exercise)| is_selected(exercise));
        let mut holds = Vec::new();
        for (index, exercise) in selected {
            let instance = &Instance::new(pack, exercise, self.student)?;
            let lab = lab::grade(self, index, instance)?;
            report.lab_source = lab.source.or(report.lab_source);
            report.files.extend(lab.outputs_file);
            report.notes.extend(lab.notes);
            report.printed += &lab.printed;
            if !lab.protections.is_empty() {
                report.protections = lab.protections;
            }
            holds.extend(lab.holds);
            let Exercise { id, title, .. } = exercise;
            let answers = self.judge_answers(index, instance)?;
            let parts = self.score(instance, answers, lab.verdicts)?;
            report.exercises.push(ExerciseReport {
                id: id.clone(),
                title: title.clone(),
                parts,
                ..Default::default()
            });
        }
        self.account_for_files(&mut report);
        report.total();
        Ok(Graded { report, holds })
    }

    fn score(
        &self,
        instance: &Instance<'_>,
        answers: Verdicts,
        lab: Verdicts,
    ) -> Result<Vec<PartReport>, Problem> {
        let verdicts = answers.into_iter().zip(lab).map(|(answer, lab)| answer.or(lab));
        let judged = instance.exercise.parts.iter().zip(verdicts);
        judged
            .filter(|(part, _)| self.grader.is_selected(instance.exercise, part))
            .map(|(part, verdict)| score::part(instance, part, verdict.unwrap_or_default()))
            .collect()
    }

    fn judge_answers(&self, index: usize, instance: &Instance<'_>) -> Result<Verdicts, Problem> {
        let exercise = instance.exercise;
        let blank = Answer::default();
        let answer_to = |part: &Part| self.submission.answers.get(&exercise.id, &part.id).unwrap_or(&blank);
        let unusable_file =
            [TOML_FILE, JSON_FILE].iter().find_map(|name| unusable(self.submission.file(name)));
        let mut typed_judge = TypedJudge::new(instance, answer_to);
        let mut verdicts = Vec::new();
        for (position, part) in exercise.parts.iter().enumerate() {
            let answer = answer_to(part);
            let verdict = match &part.kind {
                // A part that is not reported on may still be carried from.
                PartKind::Typed(typed) => Some(typed_judge.judge(part, typed, answer)?.about(answer)),
                _ if !self.grader.is_selected(exercise, part) => None,
                PartKind::Example { fields } => {
                    Some(example::judge(instance, part, fields, answer)?.about(answer))
                }
                PartKind::Written => Some(Verdict::written(answer).about(answer)),
                PartKind::Sql(sql) => Some(self.judge_query((index, position), instance, sql, answer)?),
                PartKind::Lab(_) => None,
            };
            let blame_file = |verdict: Verdict| {
                unusable_file.clone().filter(|_| verdict.status == Status::Missing).unwrap_or(verdict)
            };
            verdicts.push(verdict.map(blame_file));
        }
        Ok(verdicts)
    }

    fn account_for_files(&self, report: &mut Report) {
        let exercises = self.grader.pack.exercises.iter();
        let work_files = exercises.flat_map(Exercise::work_files).map(|file| file.name.as_str());
        for name in [TOML_FILE, JSON_FILE].into_iter().chain(work_files).collect::<Vec<_>>().into_iter().rev()
        {
            let Found::File { path, .. } = self.submission.file(name) else { continue };
            report.files.insert(0, path.clone());
            if path != name {
                report.notes.push(format!("{path} was graded as {name}."));
            }
        }
        let strays = &self.submission.strays;
        if report.has(Status::Missing) && !strays.is_empty() {
            let named = strays.iter().take(4).map(String::as_str).collect::<Vec<_>>().join(", ");
            report.notes.push(format!(
                "Not graded: {named}. If your work is there, give it the name that `labcheck init` uses."
            ));
        }
        report.notes.extend(self.submission.files.gap().map(score::sentence));
    }
}

/// The verdict on parts whose file is there and cannot be used.
fn unusable(found: &Found) -> Option<Verdict> {
    let is_ours = matches!(found, Found::Unreadable { why, .. } if why.is_ours());
    let cause = trouble(found)?;
    Some(if is_ours { Verdict::ungraded(&cause) } else { Verdict::new(Status::Invalid, format!("{cause}.")) })
}
