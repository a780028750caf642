//! The values that a program can return and a formula cannot write.

use chrono::{Datelike, Months, NaiveDateTime, NaiveTime, TimeDelta};
use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use serde::{Serialize, Serializer};

use super::{Table, Value};
use crate::text::{clip, count};

/// Writing out a longer whole number would take seconds, and help nobody.
const MAX_SPELLED_BITS: u64 = 2000;

#[derive(Clone, Debug, PartialEq)]
pub enum Object {
    /// A whole number that does not fit in 64 bits.
    BigInt(BigInt),
    Complex(f64, f64),
    /// In lower-case hexadecimal.
    Bytes(String),
    /// A date is held as its midnight. A time with a zone is held in UTC, and never equals one without.
    Moment {
        time: NaiveDateTime,
        is_utc: bool,
    },
    Time(NaiveTime),
    /// In nanoseconds.
    Duration(i128),
    /// The period's start and its exclusive end.
    Period([Value; 2]),
    Interval {
        ends: [Value; 2],
        includes: [bool; 2],
    },
    Set(Vec<Value>),
    /// A dict with some key that is not a text.
    Map(Vec<[Value; 2]>),
    Table(Table),
    /// Anything else, by the name of its type. It matches nothing, not even itself.
    Opaque(String),
}

impl Object {
    pub(super) fn as_f64(&self) -> Option<f64> {
        if let Self::BigInt(whole) = self { whole.to_f64() } else { None }
    }

    /// The values directly inside it.
    pub fn contents(&self) -> Box<dyn Iterator<Item = &Value> + '_> {
        match self {
            Self::Period(ends) | Self::Interval { ends, .. } => Box::new(ends.iter()),
            Self::Set(members) => Box::new(members.iter()),
            Self::Map(pairs) => Box::new(pairs.iter().flatten()),
            Self::Table(table) => Box::new(table.index.iter().chain(&table.columns).flat_map(|c| &*c.cells)),
            _ => Box::new(std::iter::empty()),
        }
    }

    /// `None` for an opaque object, which must not become a text that could match another.
    pub(super) fn to_plain(&self) -> Option<Value> {
        Some(match self {
            Self::Opaque(_) => return None,
            Self::BigInt(_) => self.as_f64()?.into(),
            Self::Set(members) => {
                let size = |member: &Value| member.as_f64().unwrap_or(f64::INFINITY);
                let order =
                    |a: &&Value, b: &&Value| size(a).total_cmp(&size(b)).then(a.as_str().cmp(&b.as_str()));
                members.iter().sorted_by(order).map(Value::to_plain).collect()
            }
            Self::Map(pairs) => Value::dict(pairs.iter().map(|[key, item]| (key.to_key(), item.to_plain()))),
            Self::Table(table) => table.to_collection().to_plain(),
            other => other.spell(Value::to_python).into(),
        })
    }

    /// The object for a person to read, with `inner` spelling the values inside it.
    pub(super) fn spell(&self, inner: fn(&Value) -> String) -> String {
        match self {
            Self::BigInt(whole) if whole.bits() <= MAX_SPELLED_BITS => whole.to_string(),
            Self::BigInt(whole) => {
                format!(
                    "<a whole number of about {:.0} digits>",
                    whole.bits() as f64 * std::f64::consts::LOG10_2
                )
            }
            Self::Complex(real, imaginary) => {
                format!("complex({}, {})", inner(&Value::Float(*real)), inner(&Value::Float(*imaginary)))
            }
            Self::Bytes(digits) => format!("bytes.fromhex(\"{digits}\")"),
            Self::Moment { time, is_utc: false } if time.time() == NaiveTime::MIN => time.date().to_string(),
            Self::Moment { time, is_utc } => format!("{time}{}", if *is_utc { " UTC" } else { "" }),
            Self::Time(time) => time.to_string(),
            Self::Duration(nanoseconds) => format!("{} s", *nanoseconds as f64 / 1e9),
            Self::Period([start, end]) => match (start.as_object(), end.as_object()) {
                (Some(Self::Moment { time: start, .. }), Some(Self::Moment { time: end, .. })) => {
                    period(*start, *end)
                }
                _ => format!("{}/{}", inner(start), inner(end)),
            },
            Self::Interval { ends: [left, right], includes: [has_left, has_right] } => {
                let (open, close) = (if *has_left { '[' } else { '(' }, if *has_right { ']' } else { ')' });
                format!("{open}{}, {}{close}", inner(left), inner(right))
            }
            Self::Set(members) if members.is_empty() => "set()".to_owned(),
            Self::Set(members) => format!("{{{}}}", members.iter().map(inner).join(", ")),
            Self::Map(pairs) => {
                format!(
                    "{{{}}}",
                    pairs.iter().map(|[key, item]| format!("{}: {}", inner(key), inner(item))).join(", ")
                )
            }
            Self::Table(table) if table.rows() > 100 => {
                format!("<a table of {}>", count(table.rows(), "row"))
            }
            Self::Table(table) => inner(&table.to_collection()),
            Self::Opaque(kind) => format!("<{} object>", clip(kind, 60)),
        }
    }
}

/// A period as pandas shows it: `1961`, `1961Q1`, `1961-01`, or a week's first and last days.
fn period(start: NaiveDateTime, end: NaiveDateTime) -> String {
    let lasts_months = |months: u32| {
        start.day() == 1
            && start.month0().is_multiple_of(months)
            && start.checked_add_months(Months::new(months)) == Some(end)
    };
    let (day, length) = (start.date(), end - start);
    match length.num_days() {
        _ if length < TimeDelta::minutes(1) => start.to_string(),
        0 => format!("{day} {}", &start.time().to_string()[..5]),
        1 => day.to_string(),
        _ if lasts_months(12) => start.year().to_string(),
        _ if lasts_months(3) => format!("{}Q{}", start.year(), start.month0() / 3 + 1),
        _ if lasts_months(1) => format!("{}-{:02}", start.year(), start.month()),
        _ => format!("{day}/{}", end.date().pred_opt().unwrap_or(day)),
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_plain().serialize(serializer)
    }
}
