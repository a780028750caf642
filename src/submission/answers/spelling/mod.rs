//! The text of a typed answer, read as a number or a list. It is never evaluated.

mod grammar;
mod list;
#[cfg(test)]
mod tests;
mod tidy;
mod units;

pub use list::{Commas, list, list_of};
pub use tidy::tidied;

use crate::text::{clip, is_invisible};
use crate::value::Value;

const MAX_BYTES: usize = 100_000;

/// Whether the answer is still empty: no text, or `[]`.
pub fn is_blank(text: &str) -> bool {
    let text = text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c));
    text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text).trim().is_empty()
}

/// One number, which may stand alone in a list, as a one-column scaler's mean does.
pub fn number(text: &str) -> Result<Value, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("it is longer than {MAX_BYTES} characters"));
    } else if text.matches(['[', '(']).count() != text.matches([']', ')']).count() {
        return Err(format!("a bracket in `{}` has no partner", clip(text.trim(), 40)));
    }
    grammar::number(&tidied(text)).map_err(|why| why.explain(text))
}

/// Reads an answer when there is no part to say whether it should be a number or a list.
pub fn number_or_list(text: &str) -> Result<Value, String> {
    number(text).or_else(|_| list(text, Commas::Separate))
}

/// A value as it is typed in the answers file.
pub fn written(value: &Value) -> String {
    match value {
        Value::Dict(fields) => {
            let fields: Vec<String> =
                fields.iter().map(|(name, value)| format!("{name} = {}", written(value))).collect();
            format!("{{ {} }}", fields.join(", "))
        }
        Value::Str(_) => value.to_python(),
        value => value.to_string(),
    }
}

/// A value written so that the part accepts it: as [`written`], or in full if the part needs over six digits.
pub fn accepted(value: &Value, part: &crate::spec::Part) -> String {
    if part.rule.closeness.digits > 6 && value.as_dict().is_none() {
        value.to_python()
    } else {
        written(value)
    }
}
