//! What judging is given, and what it gives back.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::verdict::Verdict;
use crate::language::Interpreters;
use crate::report::class::Cause;
use crate::report::{LabSource, Protection};
use crate::run::{Runner, Runtime, locked};
use crate::spec::instance::Instance;
use crate::spec::{Exercise, Lab, Pack, Part, Problem};
use crate::submission::Submission;
use crate::submission::answers::Answer;
use crate::text::notebook::Picture;

type Slot = Arc<OnceLock<Box<dyn Any + Send + Sync>>>;

/// What every submission to one pack is graded with.
pub struct Context {
    pub pack: Pack,
    /// A secret that seeds the hidden cases.
    pub hidden_seed: Option<String>,
    /// Whether to show what the code printed on public cases.
    pub shows_prints: bool,
    /// Whether to keep what the solution gives on a student's own data.
    pub keeps_results: bool,
    pub runner: Runner,
    pub interpreters: Interpreters,
    pub cache: Mutex<HashMap<(TypeId, String), Slot>>,
}

impl Context {
    /// A value that is made once for the whole class, under a name that is unique among those of its type.
    pub fn once<T: Clone + Send + Sync + 'static>(&self, name: &[&str], make: impl FnOnce() -> T) -> T {
        let key = (TypeId::of::<T>(), name.join("\n"));
        let slot = Arc::clone(locked(&self.cache).entry(key).or_default());
        slot.get_or_init(|| Box::new(make())).downcast_ref::<T>().expect("the key holds the type").clone()
    }

    pub fn runtime(&self, lab: &Lab) -> Result<Arc<Runtime>, String> {
        self.once(&[&lab.file.name], || {
            self.runner.with_readable_paths(lab.language.runtime(&self.interpreters)?)
        })
    }
}

/// One exercise of one submission.
pub struct Job<'a> {
    pub context: &'a Context,
    pub submission: &'a Submission<'a>,
    pub student: Option<&'a str>,
    pub instance: &'a Instance<'a>,
    /// By part: whether it is reported on.
    pub wanted: &'a [bool],
}

impl<'a> Job<'a> {
    /// The wanted parts of one kind, each with its position.
    pub fn parts<K: Any>(&self) -> impl Iterator<Item = (usize, &'a Part, &'a K)> {
        self.instance.exercise.parts_of().filter(|(position, ..)| self.wanted[*position])
    }

    /// What the answers file has for a part.
    pub fn answer(&self, part: &Part) -> &'a Answer {
        static BLANK: std::sync::LazyLock<Answer> = std::sync::LazyLock::new(Answer::default);
        self.submission.answers.get(&self.instance.exercise.id, &part.id).unwrap_or(&BLANK)
    }
}

/// The result of judging one exercise.
#[derive(Default)]
pub struct Judged {
    /// By part; `None` for a part that was not judged.
    pub verdicts: Vec<Option<Verdict>>,
    pub notes: Vec<String>,
    /// Why a person should look before the score counts.
    pub holds: Vec<Cause>,
    pub lab_source: Option<LabSource>,
    /// The file of outputs, if that was graded.
    pub outputs_file: Option<String>,
    pub protections: Vec<Protection>,
    pub printed: String,
    /// By cell: what the notebook drew when it was run.
    pub pictures: HashMap<usize, Vec<Picture>>,
    /// The notebook's statements that failed, in order.
    pub skipped: Vec<SkippedInCell>,
}

pub struct SkippedInCell {
    /// Counted from 1.
    pub cell: usize,
    /// Its place and its error, in words.
    pub description: String,
    /// What this machine lacked, if that may be why.
    pub lack: Option<Cause>,
}

impl Judged {
    pub fn new(exercise: &Exercise) -> Self {
        Self { verdicts: vec![None; exercise.parts.len()], ..Self::default() }
    }
}

/// Why the author's own code could not give its results.
#[derive(Clone, Debug)]
pub enum ReferenceError {
    Course(Problem),
    Machine(String),
}

impl From<Problem> for ReferenceError {
    fn from(problem: Problem) -> Self {
        Self::Course(problem)
    }
}

impl From<String> for ReferenceError {
    fn from(cause: String) -> Self {
        Self::Machine(cause)
    }
}
