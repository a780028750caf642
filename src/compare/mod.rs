//! Whether a result is the expected one, and if not, how it differs.

mod axes;
mod closeness;
mod difference;
mod forms;
mod pairing;
mod periods;
mod tables;
#[cfg(test)]
mod tests;
mod tolerance;
mod vectors;

use std::collections::HashMap;
use std::sync::Arc;

pub use closeness::Closeness;
pub use difference::{Difference, Mismatch, Shape, Step};
pub use pairing::paired;
pub use periods::Dating;
pub use tables::{Excerpt, TableMismatch};
pub use tolerance::{DEFAULT_RELATIVE, Number, Tolerance};
pub use vectors::is_single;

use crate::value::{Object, Value};

#[derive(Clone, Copy, Debug, Default)]
pub struct Comparison {
    pub tolerance: Tolerance,
    /// The order of a table's rows is free, and so is that of a list that is the whole result.
    pub any_order: bool,
    /// A dict may hold keys beyond those expected.
    pub extra_keys: bool,
    /// One side came through JSON or a formula, where every key is a text and a set is a list.
    pub is_plain_json: bool,
    /// The result comes from a language in which a single value is a vector of one.
    pub has_only_vectors: bool,
    /// One side is a table, where NaN and `None` are one missing value.
    pub in_table: bool,
}

type Checked = Result<(), Difference>;

/// A value's items, if it can stand for a list.
pub fn items(value: &Value) -> Option<Arc<[Value]>> {
    if let Value::List(items) = value { Some(Arc::clone(items)) } else { Some(value.as_table()?.items()) }
}

impl Comparison {
    pub fn matches(&self, got: &Value, expected: &Value) -> bool {
        self.check(got, expected).is_ok()
    }

    pub fn check(&self, got: &Value, expected: &Value) -> Checked {
        if let Some(got) = self.reshaped(got, expected) {
            return self.check(&got, expected);
        }
        // In a list that holds tables, `any_order` applies to the tables' rows and not to the list.
        let holds_table = |due: &[Value]| due.iter().any(|item| item.as_table().is_some());
        match (expected, got.as_object()) {
            (Value::List(due), _) if holds_table(due) && got.as_table().is_none() => {
                self.value(got, expected)
            }
            (_, Some(Object::Table(_))) if !self.in_table => {
                Self { in_table: true, ..*self }.check(got, expected)
            }
            (Value::List(due), Some(Object::Set(members))) if self.any_order => self.members(members, due),
            (Value::List(due), _) if self.any_order => self.members(&list(got, due.len())?, due),
            _ => self.value(got, expected),
        }
    }

    fn reshaped(&self, got: &Value, expected: &Value) -> Option<Value> {
        self.has_only_vectors.then(|| vectors::reshaped(got, expected))?
    }

    fn value(&self, got: &Value, expected: &Value) -> Checked {
        if let Some(got) = self.reshaped(got, expected) {
            return self.value(&got, expected);
        }
        if !self.in_table && got.as_table().or(expected.as_table()).is_some() {
            return Self { in_table: true, ..*self }.value(got, expected);
        }
        let is_missing = |value: &Value| *value == Value::None || value.as_f64().is_some_and(f64::is_nan);
        let is_equal = match expected {
            _ if self.in_table && is_missing(got) && is_missing(expected) => true,
            Value::None | Value::Str(_) => got == expected,
            Value::Bool(flag) => got.as_f64() == Some(f64::from(*flag)),
            Value::Int(_) | Value::Float(_) => return self.number(got, expected),
            Value::List(due) => {
                let items = list(got, due.len())?;
                let pairs = items.iter().zip(due.iter()).enumerate();
                return first(
                    pairs.map(|(at, (item, due))| self.value(item, due).map_err(|d| d.under(Step::Item(at)))),
                );
            }
            Value::Dict(_) => return self.dict(got, &entries(expected, None).unwrap_or_default()),
            Value::Object(object) => return self.object(got, expected, object),
        };
        verdict(is_equal)
    }

    fn number(&self, got: &Value, expected: &Value) -> Checked {
        match (Number::of(got).zip(Number::of(expected)), got.as_object()) {
            (Some((got, expected)), _) => verdict(self.tolerance.accepts(got, expected)),
            (_, Some(Object::Complex(real, imaginary))) if self.tolerance.accepts(*imaginary, 0.0) => {
                self.number(&Value::Float(*real), expected)
            }
            _ => Err(Difference::shape(Shape::Number, got)),
        }
    }

    fn object(&self, got: &Value, expected: &Value, object: &Object) -> Checked {
        match (object, got.as_object()) {
            (Object::BigInt(_), _) => self.number(got, expected),
            (Object::Complex(real, imaginary), own) => {
                let own = match (own, got.as_f64()) {
                    (Some(Object::Complex(real, imaginary)), _) => (*real, *imaginary),
                    (_, Some(real)) => (real, 0.0),
                    _ => return Err(Difference::shape(Shape::Number, got)),
                };
                verdict(self.tolerance.accepts(own.0, *real) && self.tolerance.accepts(own.1, *imaginary))
            }
            (
                Object::Interval { ends, includes },
                Some(Object::Interval { ends: own, includes: own_includes }),
            ) => verdict(
                includes == own_includes && own.iter().zip(ends).all(|(a, b)| self.value(a, b).is_ok()),
            ),
            (Object::Set(due), Some(Object::Set(members))) => self.members(members, due),
            (Object::Set(due), _) => match items(got).filter(|_| self.is_plain_json || self.any_order) {
                Some(members) => self.members(&members, due),
                None => Err(Difference::shape(Shape::Set, got)),
            },
            (Object::Map(due), _) => self.dict(got, due),
            (Object::Table(table), _) => self.table(got, table),
            (Object::Opaque(_), _) => verdict(false),
            (Object::Period(_) | Object::Moment { .. }, _)
                if let Some(dating) = periods::of_pair(got, expected) =>
            {
                Err(Mismatch::Dating(dating).into())
            }
            (_, own) => verdict(own == Some(object)),
        }
    }

    /// Compares as multisets: order is free, but repeats count.
    fn members(&self, got: &[Value], expected: &[Value]) -> Checked {
        let fits = |a: usize, b: usize| self.value(&got[a], &expected[b]).is_ok();
        // An extra key would change an item's outline, so then every pair is tried.
        let outline = |item: &Value| match self {
            Self { extra_keys: true, .. } => Value::None,
            Self { has_only_vectors: true, .. } => vectors::outline(item),
            _ => pairing::outline(item),
        };
        let [own, due] = [got, expected].map(|items| items.iter().map(outline).collect::<Vec<_>>());
        let rest = pairing::unpaired(&own, &due, &self.tolerance, fits);
        let mismatch = match (rest.got.first(), rest.expected.first()) {
            (Some(at), _) => Mismatch::ExtraItem(got[*at].clone()),
            (_, Some(at)) => Mismatch::MissingItem(expected[*at].clone()),
            _ => return Ok(()),
        };
        Err(mismatch.into())
    }

    fn dict(&self, got: &Value, expected: &[[Value; 2]]) -> Checked {
        let own = entries(got, expected.first().map(|[key, _]| key));
        let own = own.ok_or_else(|| Difference::shape(Shape::Dict, got))?;
        let name = |key: &Value| match key {
            Value::Float(number) if self.has_only_vectors => Value::whole_if_exact(*number).to_key(),
            _ if self.is_plain_json => key.to_key(),
            _ => key_name(key),
        };
        let mut unused: HashMap<String, usize> =
            own.iter().enumerate().map(|(at, [key, _])| (name(key), at)).collect();
        if unused.len() < own.len() {
            return Err(Difference::shape(Shape::Dict, got));
        }
        let mut partners: Vec<Option<usize>> =
            expected.iter().map(|[key, _]| unused.remove(&name(key))).collect();
        // Keys that hold computed numbers may differ in their last digits.
        for (partner, [key, _]) in partners.iter_mut().zip(expected).filter(|(partner, _)| partner.is_none())
        {
            let is_alike = |at: &&usize| Self::default().matches(&own[**at][0], key);
            let at = *unused.values().filter(is_alike).min().ok_or(Mismatch::MissingKey(key.clone()))?;
            unused.remove(&name(&own[at][0]));
            *partner = Some(at);
        }
        if let Some(at) = unused.into_values().min().filter(|_| !self.extra_keys) {
            return Err(Mismatch::ExtraKey(own[at][0].clone()).into());
        }
        first(partners.into_iter().flatten().zip(expected).map(|(at, [key, due])| {
            self.value(&own[at][1], due).map_err(|difference| difference.under(Step::Key(key.clone())))
        }))
    }
}

/// A text that is the same for two keys that are exactly equal.
fn key_name(key: &Value) -> String {
    match (key, key.find_object(&|object| matches!(object, Object::Opaque(_)))) {
        // Opaque objects never match, so each is named by its address.
        (_, Some(object)) => format!("{object:p}"),
        (Value::Int(whole), _) => whole.to_string(),
        (Value::Float(number), _) => number.to_string(),
        _ => format!("{key:?}"),
    }
}

/// A value's keys and values, if it can stand for a dict. A data frame is keyed by column if it has one named
/// `wanted`, and otherwise by row.
pub fn entries(value: &Value, wanted: Option<&Value>) -> Option<Vec<[Value; 2]>> {
    Some(match (value, value.as_object()) {
        (Value::Dict(entries), _) => {
            entries.iter().map(|(key, item)| [key.as_str().into(), item.clone()]).collect()
        }
        (_, Some(Object::Map(pairs))) => pairs.clone(),
        (_, Some(Object::Table(table))) => {
            if !table.is_series && table.columns.iter().any(|column| Some(&column.name) == wanted) {
                table.series()
            } else {
                table
                    .labels()
                    .into_iter()
                    .zip(table.items().iter())
                    .map(|(key, item)| [key, item.clone()])
                    .collect()
            }
        }
        _ => return None,
    })
}

fn list(value: &Value, length: usize) -> Result<Arc<[Value]>, Difference> {
    let items = items(value).ok_or_else(|| Difference::shape(Shape::List, value))?;
    if items.len() == length {
        Ok(items)
    } else {
        Err(Difference::shape(Shape::ListOf(length), &Value::List(items)))
    }
}

fn verdict(is_equal: bool) -> Checked {
    if is_equal { Ok(()) } else { Err(Mismatch::Unequal.into()) }
}

/// The first difference of shape, or else the first of any kind.
fn first(outcomes: impl Iterator<Item = Checked>) -> Checked {
    let mut found = Ok(());
    for outcome in outcomes {
        match outcome {
            Err(difference) if difference.is_of_shape() => return Err(difference),
            _ if found.is_ok() => found = outcome,
            _ => {}
        }
    }
    found
}
