//! Formulas: Python expressions in which lists behave as NumPy arrays. See `docs/formulas.md`.

mod array;
mod budget;
mod evaluate;
mod functions;
mod index;
mod parse;
mod scalar;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::Arc;

pub use parse::has_keyword_arguments;

use crate::reference::random::Stream;
use crate::value::Value;

/// Why a formula cannot be read or has no value: one line, with the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::formula::Error(format!($($message)*)))
    };
}
use fail;

/// A parsed formula. Cloning one is cheap.
#[derive(Clone, Debug)]
pub struct Formula(Arc<tree::Tree>);

impl Formula {
    pub fn parse(source: &str) -> Result<Self> {
        parse::parse(source.trim()).map(|tree| Self(Arc::new(tree)))
    }

    /// The variables that the formula needs from its scope, each listed once.
    pub fn names(&self) -> &[String] {
        &self.0.names
    }

    /// Whether it calls a random function, and so needs [`Formula::draw`].
    pub fn draws(&self) -> bool {
        self.0.draws
    }

    /// Whether a `^` stands next to a number, where the author probably meant `**`.
    pub fn xors_a_number(&self) -> bool {
        self.0.xors_a_number
    }

    pub fn eval(&self, scope: &dyn Fn(&str) -> Option<Value>) -> Result<Value> {
        evaluate::run(&self.0, scope, None)
    }

    pub fn draw(&self, scope: &dyn Fn(&str) -> Option<Value>, stream: &mut Stream) -> Result<Value> {
        evaluate::run(&self.0, scope, Some(stream))
    }
}

/// What a name means when nothing in scope has it.
pub fn constant(name: &str) -> Option<Value> {
    (name == "pi").then_some(Value::Float(std::f64::consts::PI))
}

/// Whether a value counts as true. As in NumPy, a list of several items is neither true nor false.
pub fn truth(value: &Value) -> Result<bool> {
    Ok(match value {
        Value::None => false,
        Value::Bool(flag) => *flag,
        Value::Int(whole) => *whole != 0,
        Value::Float(number) => *number != 0.0,
        Value::Str(text) => !text.is_empty(),
        Value::Dict(entries) => !entries.is_empty(),
        Value::Object(_) => true,
        Value::List(items) => match &items[..] {
            [] => false,
            [only] => truth(only)?,
            _ => fail!("{} is neither true nor false; use all(…) or any(…)", describe(value)),
        },
    })
}

/// A few words for a value, for error messages.
fn describe(value: &Value) -> String {
    match value {
        Value::List(items) => format!("a list of {}", crate::text::count(items.len(), "item")),
        Value::Dict(_) => "a dict".to_owned(),
        Value::Str(text) => format!("the text {}", quote(text)),
        scalar => scalar.to_python(),
    }
}

/// Quotes a piece of a formula for an error message, clipped and on one line.
fn quote(text: &str) -> String {
    let line = crate::text::single_spaced(&crate::text::clip(text, 40));
    format!("`{}`", crate::text::printable(&line))
}
