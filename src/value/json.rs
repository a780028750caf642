//! JSON as Python writes it, `NaN` and `Infinity` included, read straight into a [`Value`].
//! A value that JSON lacks is written as an object with a `$type`; `docs/protocol.md` lists them.

use chrono::{DateTime, NaiveDate, NaiveTime};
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

/// A date, or a date and a time with or without an offset from UTC, in ISO 8601.
fn moment(text: &str) -> Option<Object> {
    if let Ok(zoned) = DateTime::parse_from_rfc3339(text) {
        return Some(Object::Moment { time: zoned.naive_utc(), is_utc: true });
    }
    let midnight = || Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN));
    Some(Object::Moment { time: text.parse().ok().or_else(midnight)?, is_utc: false })
}

/// A list of `[name, cells]`.
fn columns(list: &Value) -> Option<Vec<Column>> {
    let column = |column: &Value| {
        let [name, cells] = column.as_list()? else { return None };
        Some(Column::new(name.clone(), cells.as_list()?))
    };
    list.as_list()?.iter().map(column).collect()
}
