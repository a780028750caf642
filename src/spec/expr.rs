//! A formula that knows where it was written.

use super::{Place, Problem};
use crate::formula::{self, Formula};
use crate::random::Stream;
use crate::text::clip;
use crate::value::{Dict, Value};

#[derive(Clone, Debug)]
pub struct Expr {
    pub formula: Formula,
    pub at: Place,
}

/// Looks a name up in each table in turn.
fn lookup(scopes: &[&Dict], name: &str) -> Option<Value> {
    scopes.iter().find_map(|scope| scope.get(name)).cloned()
}

impl Expr {
    pub fn eval(&self, scopes: &[&Dict]) -> Result<Value, Problem> {
        self.formula.eval(&|name| lookup(scopes, name)).map_err(|error| self.failure(error))
    }

    pub fn holds(&self, scopes: &[&Dict]) -> Result<bool, Problem> {
        formula::truth(&self.eval(scopes)?).map_err(|error| self.failure(error))
    }

    pub fn draw(&self, scopes: &[&Dict], stream: &mut Stream) -> Result<Value, Problem> {
        self.formula.draw(&|name| lookup(scopes, name), stream).map_err(|error| self.failure(error))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.formula.names().iter().map(String::as_str)
    }

    /// A problem that quotes this formula.
    pub fn failure(&self, cause: impl std::fmt::Display) -> Problem {
        let source = self.formula.source().split_whitespace().collect::<Vec<_>>().join(" ");
        self.at.problem(format!("in `{}`: {cause}", clip(&source, 60)))
    }
}
