//! The `PartKind` trait, and the types that its methods take.

mod context;
mod copy;
mod field;
mod keys;
mod mistakes;
mod source;
mod trial;
mod verdict;

use include_dir::Dir;

pub use self::context::{Context, Job, Judged, ReferenceError, SkippedInCell};
pub use self::copy::PartCopy;
pub use self::field::Field;
pub(super) use self::keys::keys;
pub use self::keys::{CommonKeys, Given, Keys};
pub use self::mistakes::Recognition;
pub use self::source::{Formulas, Names, PartSource, Surroundings, is_set};
pub use self::trial::{MadeMistake, Trial, passes_trivially, verdict_name};
pub use self::verdict::Verdict;
use crate::spec::instance::Instance;
use crate::spec::{CaseSpec, Expr, Part, Problem};

/// A kind of part. `Self` holds what one part's own keys said. Nothing has a default, so that a kind which
/// leaves something out does not compile.
pub trait PartKind: std::any::Any + Send + Sync {
    /// The keys of a `[[part]]` that are this kind's alone, declared with [`keys!`].
    type Keys: Keys
    where
        Self: Sized;

    /// For `labcheck new`: a folder for each way to start such an exercise, with `spec.toml`, `rules.toml` and any files
    /// that the spec names.
    fn templates() -> &'static Dir<'static>
    where
        Self: Sized;

    /// Reads one part, and reports each fault in it. It ends with [`PartSource::part`].
    fn load(source: &PartSource<'_>, keys: &Self::Keys) -> Part
    where
        Self: Sized;

    /// Gives a verdict on each wanted part of this kind in one exercise.
    fn judge(job: &Job<'_>, judged: &mut Judged) -> Result<(), Problem>
    where
        Self: Sized;

    /// For `labcheck verify`: shows that the exercise's parts of this kind can be got right, and their mistakes named.
    fn self_test(trial: &mut Trial<'_>)
    where
        Self: Sized;

    fn uses(&self) -> Uses<'_>;

    /// What follows `=` in a new answers file; `None` if the part is answered in a file of its own.
    fn blank(&self) -> Option<String>;

    /// How it is answered in the student's page; `None` if it is answered in a lab.
    fn field(&self, part: &Part, instance: &Instance<'_>) -> Result<Option<Field>, Problem>;

    fn solution(&self, part: &Part, instance: &Instance<'_>) -> Option<Solution>;

    /// Takes the solution out of the students' copy, and if the part is hidden, all that judges it.
    fn release(&self, copy: &mut PartCopy<'_>) -> Result<(), ReferenceError>;
}

/// What a part's own keys name or define, which loading and `release` must know of.
#[derive(Default)]
pub struct Uses<'a> {
    /// Formulas without which the part cannot be asked.
    pub to_ask: Vec<&'a Expr>,
    /// Formulas that only judge it.
    pub to_judge: Vec<&'a Expr>,
    /// Figures drawn from the student's answer.
    pub figures: &'a [String],
    /// Names that stand for the student's answer in its formulas, besides the part's id.
    pub own_names: &'a [String],
    pub cases: &'a [CaseSpec],
    /// Whether later parts' formulas may name it, and so follow from the student's answer.
    pub is_carried_from: bool,
}

/// A right answer, for `labcheck solution` and for a marker.
pub enum Solution {
    /// As it is typed in the answers file.
    Typed(String),
    Code {
        language: &'static str,
        text: String,
    },
    Markdown(String),
}
