//! What every part has, whatever its kind.

use indexmap::IndexMap;

use super::draws::Draws;
use super::{Expr, Place, Problem, Template, WorkFile};
use crate::compare::Closeness;
use crate::report::Kind;
use crate::report::points::Points;
use crate::value::Dict;

/// Mistakes that labcheck recognises in any exercise.
pub mod common {
    pub const TOO_FEW_DIGITS: &str = "too-few-digits";
    pub const PERCENT_WITHOUT_SIGN: &str = "percent-without-sign";
    pub const CRASH: &str = "crash";
    pub const TIMEOUT: &str = "timeout";
    pub const BAD_SHAPE: &str = "bad-shape";
    pub const MUTATED_INPUT: &str = "mutated-input";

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
    /// How it is answered.
    pub kind: Kind,
    /// The kind's own struct, such as `Typed` or `Sql`. Read it with `downcast_ref` or `Exercise::parts_of`.
    pub details: Box<dyn std::any::Any + Send + Sync>,
    /// The file in which it is answered, if it has one to itself.
    pub file: Option<WorkFile>,
    /// The tag of the notebook cell in which it is answered.
    pub cell: Option<String>,
    /// The reference answer; for an `example` part, one that works. In a lab it may name a case's values.
    pub answer: Option<Expr>,
    /// Further right answers.
    pub also: Vec<Expr>,
    pub conditions: Vec<Condition>,
    pub mistakes: Vec<Mistake>,
    /// The ids of further mistakes that its kind names by itself.
    pub built_in_mistakes: &'static [&'static str],
    /// The students' copy holds nothing to judge this part by.
    pub withheld: bool,
    pub rule: Rule,
    pub at: Place,
}

impl Part {
    /// All that a rubric may give credit for in this part.
    pub fn credit_keys(&self) -> impl Iterator<Item = &str> {
        let own = self
            .mistakes
            .iter()
            .map(|mistake| mistake.id.as_str())
            .chain(self.built_in_mistakes.iter().copied());
        [CARRIED].into_iter().chain(own).chain(common::ALL.map(|(id, _)| id))
    }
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
    pub symptom: Symptom,
    pub at: Place,
}

/// How a mistake is recognised.
#[derive(Debug)]
pub enum Symptom {
    /// It gives this answer.
    Answer(Expr),
    /// This holds of the wrong answer.
    When(Expr),
    /// The wrong rows are those of one of these queries.
    Queries(Vec<String>),
    /// It gives what this expression does in the lab's solution.
    Value(String),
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
