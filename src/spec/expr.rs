//! A formula that knows where it was written.

use std::sync::OnceLock;

use super::{Place, Problem};
use crate::formula::{self, Formula};
use crate::reference::random::Stream;
use crate::text::{clip, single_spaced};
use crate::value::{Dict, Value};

/// Parsed on first use, since one check needs few of a pack's formulas.
#[derive(Debug)]
pub struct Expr {
    pub source: String,
    pub at: Place,
    parsed: OnceLock<Result<Formula, Box<Problem>>>,
}

/// Looks a name up in each table in turn.
fn lookup(scopes: &[&Dict], name: &str) -> Option<Value> {
    scopes.iter().find_map(|scope| scope.get(name)).cloned()
}

impl Expr {
    pub fn new(source: &str, at: Place) -> Self {
        Self { source: source.trim().to_owned(), at, parsed: OnceLock::new() }
    }

    pub fn formula(&self) -> Result<&Formula, Problem> {
        let unreadable = |error| Box::new(self.at.problem(format!("this formula cannot be read: {error}")));
        self.parsed
            .get_or_init(|| Formula::parse(&self.source).map_err(unreadable))
            .as_ref()
            .map_err(|problem| Problem::clone(problem))
    }

    pub fn eval(&self, scopes: &[&Dict]) -> Result<Value, Problem> {
        self.formula()?.eval(&|name| lookup(scopes, name)).map_err(|error| self.failure(error))
    }

    pub fn holds(&self, scopes: &[&Dict]) -> Result<bool, Problem> {
        formula::truth(&self.eval(scopes)?).map_err(|error| self.failure(error))
    }

    pub fn draw(&self, scopes: &[&Dict], stream: &mut Stream) -> Result<Value, Problem> {
        self.formula()?.draw(&|name| lookup(scopes, name), stream).map_err(|error| self.failure(error))
    }

    pub fn is_random(&self) -> bool {
        self.formula().is_ok_and(Formula::draws)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.formula().map_or(&[][..], Formula::names).iter().map(String::as_str)
    }

    /// A problem that quotes this formula.
    pub fn failure(&self, cause: impl std::fmt::Display) -> Problem {
        let source = single_spaced(&self.source);
        self.at.problem(format!("in `{}`: {cause}", clip(&source, 60)))
    }
}
