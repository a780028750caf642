//! The one data type that givens, formulas, answers and lab calls share.

pub mod json;
mod object;
mod table;

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
pub use object::Object;
use serde::Serialize;
pub use table::{Column, Table};

/// Values by name, in the order they were written.
pub type Dict = IndexMap<String, Value>;

/// A Python-like value. Cloning one is cheap.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Arc<str>),
    List(Arc<[Value]>),
    Dict(Arc<Dict>),
    /// Something that only a program or a query can give.
    Object(Arc<Object>),
}

impl Value {
    pub fn dict<K: Into<String>>(entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::Dict(Arc::new(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()))
    }

    /// The value as a number, counting `True` as 1 as Python does.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Bool(flag) => Some(f64::from(u8::from(flag))),
            Self::Int(whole) => Some(whole as f64),
            Self::Float(number) => Some(number),
            Self::Object(ref object) => object.as_f64(),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub fn as_dict(&self) -> Option<&Dict> {
        if let Self::Dict(entries) = self { Some(entries) } else { None }
    }

    pub fn as_object(&self) -> Option<&Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    pub fn as_table(&self) -> Option<&Table> {
        if let Object::Table(table) = self.as_object()? { Some(table) } else { None }
    }

    /// The first object, at any depth, that passes the test.
    pub fn find_object(&self, test: &impl Fn(&Object) -> bool) -> Option<&Object> {
        match self {
            Self::List(items) => items.iter().find_map(|item| item.find_object(test)),
            Self::Dict(entries) => entries.values().find_map(|item| item.find_object(test)),
            Self::Object(object) if test(object) => Some(object),
            Self::Object(object) => object.contents().find_map(|item| item.find_object(test)),
            _ => None,
        }
    }

    /// The nearest value that a formula can work with: a set or a table becomes lists and dicts.
    pub fn to_plain(&self) -> Self {
        match self {
            Self::List(items) => items.iter().map(Self::to_plain).collect(),
            Self::Dict(entries) => Self::dict(entries.iter().map(|(key, item)| (key, item.to_plain()))),
            Self::Object(object) => object.to_plain().unwrap_or_else(|| self.clone()),
            scalar => scalar.clone(),
        }
    }

    /// A whole number becomes an integer, so that a formula can index with it.
    pub fn whole_if_exact(number: f64) -> Self {
        if number.fract() == 0.0 && number.abs() < 1e15 {
            Self::Int(number as i64)
        } else {
            Self::Float(number)
        }
    }

    /// The value as a key of a JSON object, which is always a text.
    pub fn to_key(&self) -> String {
        match self {
            Self::Str(text) => text.to_string(),
            Self::None => "null".to_owned(),
            Self::Bool(flag) => flag.to_string(),
            other => other.to_python(),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_dict()?.get(key)
    }

    /// Everything inside that is not itself a list or a dict, in order.
    pub fn leaves(&self) -> Vec<&Value> {
        match self {
            Self::List(items) => items.iter().flat_map(Self::leaves).collect(),
            Self::Dict(entries) => entries.values().flat_map(Self::leaves).collect(),
            leaf => vec![leaf],
        }
    }

    /// The value as Python source that gives it back exactly.
    pub fn to_python(&self) -> String {
        Spelling { value: self, exact: true }.to_string()
    }

    /// The value as Python source, with its numbers rounded by [`format_number`].
    pub fn to_rounded(&self) -> String {
        Spelling { value: self, exact: false }.to_string()
    }
}

/// A number for people to read: six significant digits, or more if its whole part is longer.
pub fn format_number(number: f64) -> String {
    if !number.is_finite() || number.abs() >= 1e15 {
        return format!("{number:e}");
    }
    let rounded = if number.abs() >= 1e5 { format!("{number:.1}") } else { format!("{number:.5e}") };
    // Adding zero turns -0 into 0.
    let rounded = rounded.parse().unwrap_or(number) + 0.0;
    if rounded != 0.0 && rounded.abs() < 1e-6 { format!("{rounded:e}") } else { rounded.to_string() }
}

struct Spelling<'a> {
    value: &'a Value,
    exact: bool,
}

impl fmt::Display for Spelling<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inner = |value| Spelling { value, exact: self.exact };
        let quoted = |text: &str| serde_json::Value::from(text);
        let comma = |position| if position == 0 { "" } else { ", " };
        match self.value {
            Value::None => f.write_str("None"),
            Value::Bool(flag) => f.write_str(if *flag { "True" } else { "False" }),
            Value::Int(whole) => write!(f, "{whole}"),
            Value::Float(number) if !number.is_finite() => f.write_str(&number.to_string().to_lowercase()),
            Value::Float(number) if self.exact => write!(f, "{number:?}"),
            Value::Float(number) => f.write_str(&format_number(*number)),
            Value::Str(text) => write!(f, "{}", quoted(text)),
            Value::List(items) => {
                f.write_str("[")?;
                for (position, item) in items.iter().enumerate() {
                    write!(f, "{}{}", comma(position), inner(item))?;
                }
                f.write_str("]")
            }
            Value::Dict(entries) => {
                f.write_str("{")?;
                for (position, (key, item)) in entries.iter().enumerate() {
                    write!(f, "{}{}: {}", comma(position), quoted(key), inner(item))?;
                }
                f.write_str("}")
            }
            Value::Object(object) if self.exact => f.write_str(&object.spell(Value::to_python)),
            Value::Object(object) => f.write_str(&object.spell(Value::to_rounded)),
        }
    }
}

/// For prose: numbers are rounded by [`format_number`], and a string on its own has no quotes.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Str(text) => f.write_str(text),
            value => Spelling { value, exact: false }.fmt(f),
        }
    }
}

macro_rules! convert {
    ($($source:ty => |$name:ident| $value:expr),* $(,)?) => {
        $(impl From<$source> for Value {
            fn from($name: $source) -> Self {
                $value
            }
        })*
    };
}

convert! {
    bool => |flag| Value::Bool(flag),
    i64 => |whole| Value::Int(whole),
    usize => |count| Value::Int(count as i64),
    f64 => |number| Value::Float(number),
    &str => |text| Value::Str(text.into()),
    String => |text| Value::Str(text.into()),
    Dict => |entries| Value::Dict(Arc::new(entries)),
    Object => |object| Value::Object(Arc::new(object)),
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
