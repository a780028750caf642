//! Values as R source. The adapter is sent the very text that a report shows, so a pasted call is the same call.

use itertools::Itertools;

use super::tokens::is_name;
use crate::text::is_invisible;
use crate::value::{Object, Table, Value, json};

/// A request of the calls protocol as an R list, since R has no reader of JSON.
pub fn request(line: &str) -> String {
    let Ok(Value::Dict(fields)) = json::read(line.as_bytes()) else { return String::new() };
    let field = |(key, own): (&String, &Value)| match own {
        Value::List(arguments) if key == "args" => format!("args = {}", list(arguments)),
        _ => format!("{} = {}", name(key), value(own)),
    };
    format!("list({})", fields.iter().map(field).join(", "))
}

pub fn name(name: &str) -> String {
    if is_name(name) && name.is_ascii() && !name.starts_with("..") { name.to_owned() } else { text(name) }
}

/// Every number is a double, as one typed in R is, so that no sum overflows.
pub fn value(own: &Value) -> String {
    match own {
        Value::None => "NULL".to_owned(),
        Value::Bool(flag) => flag.to_string().to_uppercase(),
        Value::Int(whole) => whole.to_string(),
        Value::Float(number) if number.is_nan() => "NA_real_".to_owned(),
        Value::Float(number) if number.is_infinite() => if *number > 0.0 { "Inf" } else { "-Inf" }.to_owned(),
        Value::Float(number) => format!("{number:?}").trim_end_matches(".0").to_owned(),
        Value::Str(own) => text(own),
        Value::List(items) => matrix(items).unwrap_or_else(|| sequence(items)),
        Value::Dict(entries) => {
            named("list", entries.iter().map(|(key, item)| (key.clone(), value(item))).collect())
        }
        Value::Object(object) => match &**object {
            Object::Table(own) => table(own),
            Object::Moment { time, .. } if is_date(own) => format!("as.Date(\"{}\")", time.date()),
            Object::Moment { time, .. } => format!("as.POSIXct(\"{time}\", tz = \"UTC\")"),
            Object::Duration(nanoseconds) => {
                format!("as.difftime({}, units = \"secs\")", *nanoseconds as f64 / 1e9)
            }
            Object::Complex(real, imaginary) => {
                let [real, imaginary] = [real, imaginary].map(|part| value(&Value::Float(*part)));
                format!("complex(real = {real}, imaginary = {imaginary})")
            }
            Object::Opaque(_) => "NULL".to_owned(),
            _ => value(&own.to_plain()),
        },
    }
}

fn text(text: &str) -> String {
    let character = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        '\t' => "\\t".to_owned(),
        // No R text can hold this one.
        '\0' => "\u{fffd}".to_owned(),
        _ if c.is_control() || is_invisible(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(character).collect::<String>())
}

fn is_date(own: &Value) -> bool {
    matches!(own.as_object(), Some(Object::Moment { time, .. }) if time.time() == chrono::NaiveTime::MIN)
}

fn is_missing(item: &Value) -> bool {
    *item == Value::None || item.as_f64().is_some_and(f64::is_nan)
}

/// What a vector can hold. Items of two sorts need a list.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Logical,
    Number,
    Text,
    Moment,
    Duration,
}

fn sort_of(item: &Value) -> Option<Sort> {
    Some(match (item, item.as_object()) {
        (Value::Bool(_), _) => Sort::Logical,
        (Value::Int(_) | Value::Float(_), _) | (_, Some(Object::BigInt(_) | Object::Complex(..))) => {
            Sort::Number
        }
        (Value::Str(_), _) => Sort::Text,
        (_, Some(Object::Moment { .. })) => Sort::Moment,
        (_, Some(Object::Duration(_))) => Sort::Duration,
        _ => return None,
    })
}

fn shared_sort(items: &[Value]) -> Option<Sort> {
    match items.iter().filter(|item| !is_missing(item)).map(sort_of).all_equal_value() {
        Ok(sort) => sort,
        Err(differing) => differing.0.is_none().then_some(Sort::Number),
    }
}

fn list(items: &[Value]) -> String {
    format!("list({})", items.iter().map(value).join(", "))
}

/// A vector if the items are of one sort, and otherwise a list.
fn sequence(items: &[Value]) -> String {
    let vector = |spell: &dyn Fn(&Value) -> String| {
        format!(
            "c({})",
            items.iter().map(|item| if is_missing(item) { "NA".to_owned() } else { spell(item) }).join(", ")
        )
    };
    let has_times = || items.iter().any(|item| !is_missing(item) && !is_date(item));
    let inner = |item: &Value| match item.as_object() {
        Some(Object::Moment { time, .. }) => format!("\"{time}\""),
        Some(Object::Duration(nanoseconds)) => (*nanoseconds as f64 / 1e9).to_string(),
        _ => value(item),
    };
    match shared_sort(items) {
        _ if items.is_empty() => "numeric(0)".to_owned(),
        _ if items.iter().all(is_missing) => format!("rep(NA_real_, {})", items.len()),
        None => list(items),
        Some(Sort::Moment) if has_times() => format!("as.POSIXct({}, tz = \"UTC\")", vector(&inner)),
        Some(Sort::Moment) => format!("as.Date({})", vector(&inner)),
        Some(Sort::Duration) => format!("as.difftime({}, units = \"secs\")", vector(&inner)),
        Some(_) => vector(&value),
    }
}

/// Rows of numbers, all of one length.
fn matrix(rows: &[Value]) -> Option<String> {
    let rows: Vec<&[Value]> = rows.iter().map(Value::as_list).collect::<Option<_>>()?;
    let width = rows.iter().map(|row| row.len()).all_equal_value().ok()?;
    let cells = rows.concat();
    (width > 0 && shared_sort(&cells) == Some(Sort::Number))
        .then(|| format!("matrix({}, nrow = {}, byrow = TRUE)", sequence(&cells), rows.len()))
}

/// `list(a = 1)`, or another function's call with these names and sources.
fn named(function: &str, entries: Vec<(String, String)>) -> String {
    if entries.iter().any(|(key, _)| key.is_empty()) {
        let (keys, items): (Vec<_>, Vec<_>) =
            entries.into_iter().map(|(key, item)| (text(&key), item)).unzip();
        return format!("structure({function}({}), names = c({}))", items.join(", "), keys.join(", "));
    }
    format!("{function}({})", entries.iter().map(|(key, item)| format!("{} = {item}", name(key))).join(", "))
}

fn table(table: &Table) -> String {
    let labels = table.index.first().map(|level| format!("as.character({})", sequence(&level.cells)));
    let labels = labels.unwrap_or_else(|| "NULL".to_owned());
    if table.is_series {
        return format!("structure({}, names = {labels})", sequence(&table.columns[0].cells));
    }
    let columns = table.columns.iter().map(|column| (column.name.to_key(), sequence(&column.cells)));
    format!("`rownames<-`(list2DF({}), {labels})", named("list", columns.collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_become_what_an_r_programmer_expects() {
        for (json, source) in [
            ("[1, 2.5, null, 1e-7, 10.0]", "c(1, 2.5, NA, 1e-7, 10)"),
            (r#"["a\"\n", "é"]"#, r#"c("a\"\n", "é")"#),
            ("[[1, 2], [3, 4]]", "matrix(c(1, 2, 3, 4), nrow = 2, byrow = TRUE)"),
            ("[[1, 2], [3]]", "list(c(1, 2), c(3))"),
            (r#"[1, "a", true]"#, r#"list(1, "a", TRUE)"#),
            (
                r#"{"a.b": [], "if": null, "2": -Infinity}"#,
                r#"list(a.b = numeric(0), "if" = NULL, "2" = -Inf)"#,
            ),
        ] {
            assert_eq!(value(&json::read(json.as_bytes()).unwrap()), source);
        }
    }
}
