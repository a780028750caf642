//! The functions that a formula can call: a table per topic.

mod clustering;
mod fitting;
mod lists;
mod marking;
mod matrices;
mod numbers;
mod probability;
mod prose;
mod random;
mod statistics;

pub use lists::finds;
pub use prose::{Format, spell};

use super::budget::Budget;
use super::{Error, Result, describe, fail, scalar};
use crate::reference::random::Stream;
use crate::text;
use crate::value::Value;

const TABLES: [&[Function]; 10] = [
    lists::FUNCTIONS,
    numbers::FUNCTIONS,
    statistics::FUNCTIONS,
    matrices::FUNCTIONS,
    fitting::FUNCTIONS,
    probability::FUNCTIONS,
    clustering::FUNCTIONS,
    marking::FUNCTIONS,
    prose::FUNCTIONS,
    random::FUNCTIONS,
];

#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    /// A Python signature: `x=` is optional, `*rest` takes any number, and those after a star are keyword-only.
    parameters: &'static str,
    run: fn(&mut Call) -> Result<Value>,
}

const fn function(
    name: &'static str,
    parameters: &'static str,
    run: fn(&mut Call) -> Result<Value>,
) -> Function {
    Function { name, parameters, run }
}

pub fn all() -> impl Iterator<Item = &'static Function> {
    TABLES.into_iter().flatten()
}

pub fn find(name: &str) -> Result<&'static Function> {
    match all().find(|function| function.name == name) {
        Some(function) => Ok(function),
        None => fail!("unknown function `{name}`; {}", text::suggest(name, all().map(|known| known.name))),
    }
}

impl Function {
    pub fn draws(&self) -> bool {
        random::FUNCTIONS.iter().any(|function| function.name == self.name)
    }

    /// Puts arguments in the order of the named parameters, followed by those that a star takes.
    pub fn bind<T>(&self, mut positional: Vec<T>, named: Vec<(&str, T)>) -> Result<Vec<Option<T>>> {
        let misuse = |cause: String| Err(Error(format!("{cause}; write {}({})", self.name, self.parameters)));
        let mut parameters: Vec<&str> = self.parameters.split(", ").collect();
        let star = parameters.iter().position(|parameter| parameter.starts_with('*'));
        let takes_more = star.is_some_and(|star| parameters.remove(star) != "*");
        let more = positional.split_off(star.unwrap_or(parameters.len()).min(positional.len()));
        if !more.is_empty() && !takes_more {
            return misuse(format!("`{}` has too many arguments without a name", self.name));
        }
        let mut slots: Vec<Option<T>> = positional.into_iter().map(Some).collect();
        slots.resize_with(parameters.len(), || None);
        for (name, argument) in named {
            match parameters.iter().position(|parameter| parameter.split('=').next() == Some(name)) {
                Some(slot) if slots[slot].is_none() => slots[slot] = Some(argument),
                Some(_) => return misuse(format!("`{}` is given `{name}` twice", self.name)),
                None => return misuse(format!("`{}` has no argument `{name}`", self.name)),
            }
        }
        if let Some((name, _)) =
            parameters.iter().zip(&slots).find(|(name, slot)| slot.is_none() && !name.contains('='))
        {
            return misuse(format!("`{}` is missing its argument `{name}`", self.name));
        }
        slots.extend(more.into_iter().map(Some));
        Ok(slots)
    }

    pub fn call(&self, mut call: Call) -> Result<Value> {
        let mut run = || {
            // `len` is the one function that does not read a list's items, so it does not pay for them.
            for argument in
                call.arguments.iter().filter(|value| self.name != "len" || value.as_str().is_some())
            {
                call.budget.weigh(argument)?;
            }
            let value = (self.run)(&mut call)?;
            call.budget.weigh(&value).map(|_| value)
        };
        run().map_err(|Error(cause)| Error(format!("in {}(…): {cause}", self.name)))
    }
}

pub struct Call<'a> {
    pub arguments: &'a [Value],
    pub budget: &'a mut Budget,
    pub stream: Option<&'a mut Stream>,
}

impl<'a> Call<'a> {
    fn get(&self, slot: usize) -> &'a Value {
        &self.arguments[slot]
    }

    fn optional(&self, slot: usize) -> Option<&'a Value> {
        Some(self.get(slot)).filter(|value| !matches!(value, Value::None))
    }

    fn integer(&self, slot: usize) -> Result<Option<i64>> {
        self.optional(slot).map(scalar::integer).transpose()
    }
}

fn count(value: &Value) -> Result<usize> {
    match usize::try_from(scalar::integer(value)?) {
        Ok(count) => Ok(count),
        Err(_) => fail!("expected a count of 0 or more, not {}", describe(value)),
    }
}
