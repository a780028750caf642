//! JSON as Python writes it, `NaN` and `Infinity` included, read straight into a [`Value`].
//! A value that JSON lacks is written as an object with a `$type`; `docs/protocol.md` lists them.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{DateTime, NaiveDate, NaiveTime};
use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, NumberAny, NumberInt, Peek};
use num_bigint::BigInt;

use super::{Column, Dict, Object, Table, Value};

const MAX_DEPTH: usize = 200;

pub fn read(json: &[u8]) -> Result<Value, JiterError> {
    let mut reader = Jiter::new(json).with_allow_inf_nan();
    let first = reader.peek()?;
    let value = value(&mut reader, first, 0)?;
    reader.finish().map(|()| value)
}

fn value(reader: &mut Jiter<'_>, start: Peek, depth: usize) -> Result<Value, JiterError> {
    if depth > MAX_DEPTH {
        let error_type = JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded);
        return Err(JiterError { error_type, index: reader.current_index() });
    }
    Ok(match start {
        Peek::Null => reader.known_null().map(|()| Value::None)?,
        Peek::True | Peek::False => reader.known_bool(start)?.into(),
        Peek::String => reader.known_str()?.into(),
        Peek::Array => {
            let (mut items, mut next) = (Vec::new(), reader.known_array()?);
            while let Some(start) = next {
                items.push(value(reader, start, depth + 1)?);
                next = reader.array_step()?;
            }
            Value::List(items.into())
        }
        Peek::Object => {
            let (mut entries, mut next) = (Dict::new(), reader.known_object()?.map(str::to_owned));
            while let Some(key) = next {
                let start = reader.peek()?;
                entries.insert(key, value(reader, start, depth + 1)?);
                next = reader.next_key()?.map(str::to_owned);
            }
            match entries.get("$type").and_then(Value::as_str) {
                Some(kind) => typed(kind, &entries).unwrap_or_else(|| Object::Opaque(kind.to_owned()).into()),
                None => entries.into(),
            }
        }
        _ => match reader.known_number(start)? {
            NumberAny::Int(NumberInt::Int(whole)) => whole.into(),
            NumberAny::Int(NumberInt::BigInt(whole)) => whole_number(whole),
            NumberAny::Float(number) => number.into(),
        },
    })
}

fn whole_number(whole: BigInt) -> Value {
    i64::try_from(&whole).map_or_else(|_| Object::BigInt(whole).into(), Value::Int)
}

/// `None` if the type is unknown, or the fields do not fit it.
fn typed(kind: &str, fields: &Dict) -> Option<Value> {
    let value = fields.get("value")?;
    let object = match (kind, value.as_list()) {
        ("hex", _) => return Some(whole_number(BigInt::parse_bytes(value.as_str()?.as_bytes(), 16)?)),
        ("float", _) => return Some(Value::Float(value.as_str()?.parse().ok()?)),
        ("bytes", _) => Object::Bytes(value.as_str()?.to_lowercase()),
        ("complex", Some([real, imaginary])) => Object::Complex(real.as_f64()?, imaginary.as_f64()?),
        ("datetime", _) => moment(value.as_str()?)?,
        ("time", _) => Object::Time(value.as_str()?.parse().ok()?),
        ("duration", _) => Object::Duration(match (value, value.as_object()) {
            (Value::Int(nanoseconds), _) => (*nanoseconds).into(),
            (_, Some(Object::BigInt(nanoseconds))) => nanoseconds.try_into().ok()?,
            _ => return None,
        }),
        ("period", Some([start, end])) => Object::Period([start.clone(), end.clone()]),
        ("interval", Some([left, right, closed])) => Object::Interval {
            ends: [left.clone(), right.clone()],
            includes: ["left", "right"].map(|side| [Some(side), Some("both")].contains(&closed.as_str())),
        },
        ("set", Some(members)) => Object::Set(members.to_vec()),
        ("dict", Some(pairs)) => {
            let pair = |pair: &Value| <&[Value; 2]>::try_from(pair.as_list()?).ok().cloned();
            let pairs: Vec<[Value; 2]> = pairs.iter().map(pair).collect::<Option<_>>()?;
            let named = pairs.iter().map(|[key, item]| Some((key.as_str()?.to_owned(), item.clone())));
            return Some(
                named.collect::<Option<Dict>>().map_or_else(|| Object::Map(pairs).into(), Value::from),
            );
        }
        ("table" | "series", _) => {
            let index = fields.get("index").map_or(Some(Vec::new()), columns)?;
            Object::Table(Table::new(kind == "series", index, columns(value)?)?)
        }
        ("opaque", _) => Object::Opaque(value.as_str()?.to_owned()),
        _ => return None,
    };
    Some(object.into())
}

/// The text that [`read`] turns back into this value.
pub fn write(value: &Value) -> String {
    serde_json::to_string(&tagged(value)).unwrap_or_default()
}

/// The value compressed into one text, which costs little to store and to pass over.
pub fn pack(value: &Value) -> Value {
    let mut packed = Vec::new();
    DeflateEncoder::new(write(value).as_bytes(), Compression::default()).read_to_end(&mut packed).ok();
    BASE64_STANDARD.encode(packed).as_str().into()
}

pub fn unpack(packed: &Value) -> Option<Value> {
    let mut json = Vec::new();
    DeflateDecoder::new(&*BASE64_STANDARD.decode(packed.as_str()?).ok()?).read_to_end(&mut json).ok()?;
    read(&json).ok()
}

/// The value with each thing that JSON lacks as a dict with a `$type`.
fn tagged(value: &Value) -> Value {
    let all = |values: &[Value]| -> Value { values.iter().map(tagged).collect() };
    let columns = |columns: &[Column]| -> Value {
        columns.iter().map(|own| Value::from(vec![tagged(&own.name), all(&own.cells)])).collect()
    };
    let object = match value {
        Value::List(items) => return all(items),
        Value::Dict(entries) if entries.contains_key("$type") => {
            &Object::Map(entries.iter().map(|(key, item)| [key.as_str().into(), item.clone()]).collect())
        }
        Value::Dict(entries) => return Value::dict(entries.iter().map(|(key, item)| (key, tagged(item)))),
        Value::Object(object) => object,
        Value::Float(number) if !number.is_finite() => {
            return Value::dict([("$type", "float".into()), ("value", number.to_string().as_str().into())]);
        }
        plain => return plain.clone(),
    };
    let hex = |whole: &BigInt| {
        Value::dict([("$type", "hex".into()), ("value", whole.to_str_radix(16).as_str().into())])
    };
    let (kind, inner): (&str, Value) = match object {
        Object::BigInt(whole) => return hex(whole),
        Object::Complex(real, imaginary) => {
            ("complex", vec![Value::Float(*real), Value::Float(*imaginary)].into())
        }
        Object::Bytes(bytes) => ("bytes", bytes.as_str().into()),
        Object::Moment { time, is_utc } => {
            ("datetime", format!("{time:?}{}", if *is_utc { "Z" } else { "" }).as_str().into())
        }
        Object::Time(time) => ("time", time.to_string().as_str().into()),
        Object::Duration(nanoseconds) => ("duration", hex(&(*nanoseconds).into())),
        Object::Period(ends) => ("period", all(ends)),
        Object::Interval { ends: [left, right], includes: [has_left, has_right] } => {
            let closed =
                [["neither", "right"], ["left", "both"]][usize::from(*has_left)][usize::from(*has_right)];
            ("interval", all(&[left.clone(), right.clone(), closed.into()]))
        }
        Object::Set(members) => ("set", all(members)),
        Object::Map(pairs) => ("dict", pairs.iter().map(|pair| all(pair)).collect()),
        Object::Table(table) => {
            let kind = if table.is_series { "series" } else { "table" };
            return Value::dict([
                ("$type", kind.into()),
                ("value", columns(&table.columns)),
                ("index", columns(&table.index)),
            ]);
        }
        Object::Opaque(name) => ("opaque", name.as_str().into()),
    };
    Value::dict([("$type", kind.into()), ("value", inner)])
}

/// A date, or a date and a time with or without an offset from UTC, in ISO 8601.
fn moment(text: &str) -> Option<Object> {
    if let Ok(zoned) = DateTime::parse_from_rfc3339(text) {
        return Some(Object::Moment { time: zoned.naive_utc(), is_utc: true });
    }
    let midnight = || Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN));
    Some(Object::Moment { time: text.parse().ok().or_else(midnight)?, is_utc: false })
}

fn columns(list: &Value) -> Option<Vec<Column>> {
    let column = |column: &Value| {
        let [name, cells] = column.as_list()? else { return None };
        Some(Column::new(name.clone(), cells.as_list()?))
    };
    list.as_list()?.iter().map(column).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_is_read_back_as_it_was_written() {
        let typed = |kind: &str, value: &str| format!(r#"{{"$type": "{kind}", "value": {value}}}"#);
        let day = typed("datetime", r#""2027-01-02""#);
        for text in [
            r#"[null, true, 1, 1.0, 1e-300, -Infinity, "é", {"a": []}, 123456789012345678901234567890]"#
                .to_owned(),
            typed("complex", "[1.5, -2]"),
            typed("bytes", r#""00ff""#),
            typed("datetime", r#""2027-01-02T03:04:05.000000006+01:00""#),
            typed("time", r#""03:04:05.5""#),
            typed("duration", "-86400000000000000000000"),
            typed("period", &format!("[{day}, {day}]")),
            typed("interval", r#"[0, 1.5, "right"]"#),
            typed("set", "[1, [2]]"),
            typed("dict", r#"[[1, 2], ["$type", 3]]"#),
            typed("dict", r#"[["$type", 3]]"#),
            typed("series", r#"[[null, [1, NaN]]], "index": [["k", ["a", "b"]]]"#),
        ] {
            let value = read(text.as_bytes()).unwrap();
            assert!(!format!("{value:?}").contains("Opaque"), "{text}");
            assert_eq!(format!("{:?}", read(write(&value).as_bytes()).unwrap()), format!("{value:?}"));
        }
    }
}
