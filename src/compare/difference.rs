//! How a result differs from the expected one, and the words for that.

use std::fmt;

use itertools::Itertools;

use super::forms::Form;
use super::{Dating, TableMismatch};
use crate::text::{clip, count};
use crate::value::{Object, Value};

/// A difference among this many first items is easy to spot, so the message gives no position for it.
const EASILY_SEEN: usize = 10;

#[derive(Debug)]
pub struct Difference {
    /// The path to the difference within the result, innermost step first.
    pub path: Vec<Step>,
    pub mismatch: Mismatch,
}

#[derive(Debug)]
pub enum Step {
    Item(usize),
    Key(Value),
}

#[derive(Debug)]
pub enum Mismatch {
    Unequal,
    Shape(Shape, Value),
    MissingKey(Value),
    ExtraKey(Value),
    MissingItem(Value),
    ExtraItem(Value),
    Table(Box<TableMismatch>),
    /// A date for the period that it lies in, or the reverse.
    Dating(Dating),
    /// The right values, with more or fewer axes of length 1.
    Axes {
        got: Vec<usize>,
        expected: Vec<usize>,
    },
}

/// What a value should have been.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Number,
    WholeNumber,
    List,
    ListOf(usize),
    Set,
    Dict,
    Table,
}

impl From<Mismatch> for Difference {
    fn from(mismatch: Mismatch) -> Self {
        Self { path: Vec::new(), mismatch }
    }
}

impl Difference {
    pub fn shape(wanted: Shape, got: &Value) -> Self {
        Mismatch::Shape(wanted, got.clone()).into()
    }

    pub fn under(mut self, step: Step) -> Self {
        self.path.push(step);
        self
    }

    /// Whether the result has the wrong form, and not merely wrong values.
    pub fn is_of_shape(&self) -> bool {
        match &self.mismatch {
            Mismatch::Shape(..) | Mismatch::Axes { .. } | Mismatch::MissingKey(_) | Mismatch::ExtraKey(_) => {
                true
            }
            Mismatch::Table(table) => {
                matches!(
                    **table,
                    TableMismatch::Columns { .. }
                        | TableMismatch::Form(Form::RowNumbers | Form::OuterHeading | Form::OtherHeadings, _)
                )
            }
            _ => false,
        }
    }

    /// Why it may be the right answer in another form, which a person should decide.
    pub fn doubt(&self) -> Option<&'static str> {
        const DATING: &str = "may be right, with its dates or periods written in another way";
        match &self.mismatch {
            Mismatch::Dating(_) => Some(DATING),
            Mismatch::Axes { .. } => Some("has the right values in another shape"),
            Mismatch::Table(table) => match **table {
                TableMismatch::Dating { is_all: true, .. } => Some(DATING),
                TableMismatch::Form(form, _) => Some(form.doubt()),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether the message would say only that the result is wrong, with no key or shape to point to.
    pub fn is_bare(&self) -> bool {
        matches!(self.mismatch, Mismatch::Unequal)
            && self.path.iter().all(|step| matches!(step, Step::Item(_)))
    }

    /// A sentence or two for the student. `whole` names the compared value when it is only part of the result.
    pub fn describe(&self, whole: Option<&str>) -> String {
        let what =
            self.path.iter().rev().fold(whole.unwrap_or("the result").to_owned(), |outer, step| match step {
                Step::Item(_) => format!("each item of {outer}"),
                Step::Key(key) => brief(key),
            });
        match &self.mismatch {
            Mismatch::Unequal => match self.path.iter().rev().find(|step| matches!(step, Step::Key(_))) {
                Some(Step::Key(key @ Value::Str(_))) => format!("{} is not right.", brief(key)),
                Some(Step::Key(key)) => format!("The value for the key {} is not right.", brief(key)),
                _ => match self.path.last() {
                    Some(Step::Item(at @ EASILY_SEEN..)) => {
                        format!("The result first differs at position {at}, counting from 0.")
                    }
                    _ => "The result is not right.".to_owned(),
                },
            },
            Mismatch::Shape(wanted, Value::None) if whole.is_none() && self.path.is_empty() => {
                format!("Expected {what} to be {wanted}, and it is None. Is a `return` missing?")
            }
            Mismatch::Shape(wanted, got) => {
                format!("Expected {what} to be {wanted}, and it is {}.", kind_of(got))
            }
            Mismatch::MissingKey(key) => format!("There is no key {} in {what}.", brief(key)),
            Mismatch::ExtraKey(key) => format!("There is an unexpected key {} in {what}.", brief(key)),
            Mismatch::MissingItem(item) => format!("The item {} is missing from {what}.", brief(item)),
            Mismatch::ExtraItem(item) => format!("There is an unexpected item {} in {what}.", brief(item)),
            Mismatch::Axes { got, expected } => {
                let [got, expected] = [got, expected].map(|shape| match &shape[..] {
                    [] => "a single value".to_owned(),
                    [length] => format!("a flat list of {length}"),
                    shape => format!("an array of shape ({})", shape.iter().join(", ")),
                });
                format!("The values are right, but they are {got}, and should be {expected}.")
            }
            Mismatch::Dating(dating) => format!("In {what}, you have {dating}"),
            Mismatch::Table(table) if self.path.is_empty() => table.to_string(),
            Mismatch::Table(table) => format!("In {what}: {table}"),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "a number",
            Self::WholeNumber => "a whole number",
            Self::List => "a list",
            Self::ListOf(length) => return write!(f, "a list of {}", count(*length, "item")),
            Self::Set => "a set",
            Self::Dict => "a dict",
            Self::Table => "a table",
        })
    }
}

pub(super) fn brief(value: &Value) -> String {
    clip(&value.to_python(), 40).into_owned()
}

fn kind_of(value: &Value) -> String {
    match (value, value.as_object()) {
        (Value::List(items), _) => Shape::ListOf(items.len()).to_string(),
        (Value::Dict(_), _) | (_, Some(Object::Map(_))) => Shape::Dict.to_string(),
        (_, Some(Object::Set(_))) => Shape::Set.to_string(),
        (_, Some(Object::Table(table))) => format!("a table of {}", count(table.rows(), "row")),
        (_, Some(Object::Period(_))) => format!("the period {}", brief(value)),
        _ => brief(value),
    }
}
