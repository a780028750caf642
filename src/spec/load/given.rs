//! Givens: TOML values, or columns of a CSV file.

use super::reader::Reader;
use crate::spec::raw::Table;
use crate::value::{Dict, Value};

pub fn read(reader: &Reader<'_>, table: &Table) -> Dict {
    let mut given = Dict::new();
    for (name, raw) in table {
        let at = reader.at(raw);
        let value = from_toml(raw);
        given.insert(name.clone(), value.map_err(|cause| reader.report(&at, cause)).unwrap_or_default());
    }
    given
}

pub fn from_toml(raw: &toml::Value) -> Result<Value, String> {
    Ok(match raw {
        toml::Value::String(text) => text.as_str().into(),
        toml::Value::Integer(whole) => (*whole).into(),
        toml::Value::Float(number) if number.is_finite() => (*number).into(),
        toml::Value::Float(number) => {
            return Err(format!("{number} is not a finite number; use one that is"));
        }
        toml::Value::Boolean(flag) => (*flag).into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.iter().map(from_toml).collect::<Result<_, _>>()?,
        toml::Value::Table(table) => {
            let entries = table.iter().map(|(key, item)| Ok((key.clone(), from_toml(item)?)));
            entries.collect::<Result<Dict, String>>()?.into()
        }
    })
}
