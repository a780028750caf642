//! The kinds of part, and what each needs in order to be judged.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::draws::Draws;
use super::{Expr, Place, Problem, Template, WorkFile};
use crate::compare::Closeness;
use crate::points::Points;
use crate::report::Kind;
use crate::value::Dict;

/// The name under which a lab's conditions and mistakes see what the function returned.
pub const RESULT: &str = "result";

/// Mistakes that labcheck recognises in any exercise.
pub mod common {
    pub const TOO_FEW_DIGITS: &str = "too-few-digits";
    pub const PERCENT_WITHOUT_SIGN: &str = "percent-without-sign";
    pub const CRASH: &str = "crash";
    pub const TIMEOUT: &str = "timeout";
    pub const BAD_SHAPE: &str = "bad-shape";
    pub const MUTATED_INPUT: &str = "mutated-input";

    /// Each id with its title.
    pub const ALL: [(&str, &str); 6] = [
        (TOO_FEW_DIGITS, "kept too few digits"),
        (PERCENT_WITHOUT_SIGN, "gave a percentage without its sign"),
        (CRASH, "crashed"),
        (TIMEOUT, "ran out of time"),
        (BAD_SHAPE, "returned the wrong shape"),
        (MUTATED_INPUT, "changed the caller's arguments"),
    ];
}

#[derive(Debug)]
pub struct Part {
    pub id: String,
    pub ask: Template,
    pub hint: Option<Template>,
    pub kind: PartKind,
    /// The reference answer, or for an example one that works. A lab part's may use a case's values.
    pub answer: Option<Expr>,
    /// Further right answers.
    pub also: Vec<Expr>,
    pub conditions: Vec<Condition>,
    pub mistakes: Vec<Mistake>,
    /// The students' copy holds nothing to judge this part by.
    pub withheld: bool,
    pub rule: Rule,
    pub at: Place,
}

impl Part {
    /// Whether only the results of the lab's solution can judge it.
    pub fn is_judged_by_solution(&self) -> bool {
        let is_drawn = matches!(&self.kind, PartKind::Lab(LabPart::Drawn(calls)) if calls.raises.is_none());
        is_drawn && self.answer.is_none() && self.conditions.is_empty() && !self.withheld
    }

    /// All that a rubric may give credit for in this part.
    pub fn credit_keys(&self) -> impl Iterator<Item = &str> {
        let symptoms = match self.kind {
            PartKind::Lab(LabPart::Checked { check, .. }) => check.symptoms(),
            _ => &[],
        };
        let own = self.mistakes.iter().map(|mistake| mistake.id.as_str()).chain(symptoms.iter().copied());
        [CARRIED].into_iter().chain(own).chain(common::ALL.map(|(id, _)| id))
    }
}

#[derive(Debug)]
pub enum PartKind {
    Typed(Typed),
    /// Any value that meets the conditions: a table of these fields or, with none, a single value.
    Example {
        fields: Vec<String>,
    },
    Sql(Sql),
    Lab(LabPart),
    Written,
}

impl PartKind {
    pub fn in_report(&self) -> Kind {
        match self {
            Self::Typed(_) | Self::Example { .. } => Kind::Typed,
            Self::Sql(_) => Kind::Sql,
            Self::Lab(_) => Kind::Lab,
            Self::Written => Kind::Written,
        }
    }
}

#[derive(Debug)]
pub struct Typed {
    pub form: Form,
    /// Other ways to the answer, which take rounded earlier answers and no wrong ones.
    pub routes: Vec<Expr>,
    /// A rate or share, which lies between 0 and 1.
    pub share: bool,
    /// Later parts carry from a wrong answer only when this holds of it.
    pub possible: Option<Expr>,
    /// Figures drawn from a wrong answer.
    pub figures: Vec<String>,
}

#[derive(Debug)]
pub enum Form {
    /// A number or a list, whichever the answer is.
    Number,
    List {
        any_order: bool,
        /// Each item is a list whose own order is free.
        groups: bool,
    },
    Choice {
        options: Expr,
    },
    /// A label for each item. With `numbered` clusters the labels name them; else any names do.
    Grouping {
        items: Expr,
        numbered: Option<Expr>,
    },
}

impl Form {
    /// The formulas that reading an answer needs.
    pub fn formulas(&self) -> Vec<&Expr> {
        match self {
            Self::Number | Self::List { .. } => Vec::new(),
            Self::Choice { options } => vec![options],
            Self::Grouping { items, numbered } => [items].into_iter().chain(numbered).collect(),
        }
    }
}

#[derive(Debug)]
pub struct Sql {
    pub file: Option<WorkFile>,
    pub schema: String,
    pub query: String,
    pub ordered: bool,
    pub null_is_zero: bool,
    /// The column, counted from 0, that identifies a row.
    pub key: Option<usize>,
    pub cases: Vec<CaseSpec>,
}

#[derive(Debug)]
pub enum LabPart {
    /// A built-in property check of one function.
    Checked { check: Check, function: String },
    /// Calls drawn from the spec.
    Drawn(DrawnCalls),
}

impl LabPart {
    /// The functions that the part calls.
    pub fn functions(&self) -> Vec<&str> {
        match self {
            Self::Checked { function, .. } => vec![function],
            Self::Drawn(calls) => {
                calls.cases.iter().filter_map(|case| Some(&*case.call.as_ref()?.0)).collect()
            }
        }
    }
}

#[derive(Debug)]
pub struct DrawnCalls {
    pub cases: Vec<CaseSpec>,
    /// The exception that every call must raise.
    pub raises: Option<String>,
    /// The arguments must be left as they were.
    pub unchanged: bool,
    /// Results are labels, compared up to renaming.
    pub grouping: bool,
    /// A dict may hold keys beyond those expected.
    pub extra_keys: bool,
    /// Whether the order of a table's rows, or of a list, matters. It does unless this says otherwise.
    pub ordered: Option<bool>,
}

#[derive(Debug)]
pub struct CaseSpec {
    pub draws: Draws,
    pub repeat: usize,
    /// For a lab: the function, and the list of its arguments.
    pub call: Option<(String, Expr)>,
}

impl CaseSpec {
    /// The values of each of a part's cases, in order, with the table that drew them.
    pub fn draw_all<'a>(
        specs: &'a [Self],
        seed: &[&str],
        fixed: &Dict,
    ) -> Result<Vec<(&'a Self, Dict)>, Problem> {
        let mut cases = Vec::new();
        for (number, spec) in specs.iter().enumerate() {
            let drawer = spec.draws.drawer(&[seed, &[&number.to_string()]].concat(), fixed);
            for repeat in 0..spec.repeat {
                cases.push((spec, drawer.draw(repeat, 0)?.1));
            }
        }
        Ok(cases)
    }
}

/// The built-in property checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    SplitDisjoint,
    SplitCoverage,
    SplitProportions,
    SplitDeterministic,
    KmeansUpdate,
    KmeansBounded,
    KmeansTies,
    KmeansEmptyCluster,
    KmeansObjective,
    GroupedFixture,
}

impl Check {
    /// The mistakes that this check names from their symptoms.
    pub fn symptoms(self) -> &'static [&'static str] {
        match self {
            Self::SplitDisjoint => &["split-by-row"],
            Self::SplitCoverage => &["dropped-rows", "repeated-rows"],
            Self::SplitProportions | Self::KmeansUpdate => &[],
            Self::SplitDeterministic => &["unsorted-groups", "global-rng", "ignored-seed"],
            Self::KmeansBounded => &["ignored-steps", "stale-labels"],
            Self::KmeansTies => &["ties-to-highest"],
            Self::KmeansEmptyCluster => &["empty-cluster-moved"],
            Self::KmeansObjective => &["unsquared-distances", "mean-not-sum", "objective-increased"],
            Self::GroupedFixture => &["global-rng", "ignored-seed"],
        }
    }
}

#[derive(Debug)]
pub struct Condition {
    pub holds: Expr,
    pub otherwise: Option<Template>,
    pub mistake: Option<String>,
}

#[derive(Debug)]
pub struct Mistake {
    pub id: String,
    pub title: String,
    pub feedback: Template,
    pub sign: Sign,
    pub at: Place,
}

/// How a mistake is recognised.
#[derive(Debug)]
pub enum Sign {
    /// It gives this answer.
    Answer(Expr),
    /// This holds of the wrong answer.
    When(Expr),
    /// The wrong rows are those of one of these queries.
    Queries(Vec<String>),
    /// Rows are left out.
    MissingRows,
    /// A check or a condition names it.
    Named,
}

/// What the rubric says about one part.
#[derive(Debug, Default)]
pub struct Rule {
    pub points: Points,
    /// The share of the points for `carried`, and for each named mistake.
    pub credit: IndexMap<String, f64>,
    pub closeness: Closeness,
    pub criteria: Vec<String>,
    /// To be withheld from the students' copy.
    pub hidden: bool,
}

/// The key in [`Rule::credit`] for follow-through.
pub const CARRIED: &str = "carried";
