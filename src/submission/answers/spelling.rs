//! The text of a typed answer, read as a number or a list. It is never evaluated.

use crate::number::{self, Unreadable};
use crate::text::clip;
use crate::value::Value;

const MAX_DEPTH: usize = 8;
const MAX_BYTES: usize = 100_000;

/// Nothing yet: no text, or an empty list.
pub fn is_blank(text: &str) -> bool {
    let text = text.trim();
    text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text).trim().is_empty()
}

/// One number, which may stand alone in a list, as a one-column scaler's mean does.
pub fn number(text: &str) -> Result<Value, String> {
    if text.matches(['[', '(']).count() != text.matches([']', ')']).count() {
        return Err(format!("a bracket in `{}` has no partner", clip(text.trim(), 40)));
    }
    let bare = text.trim_matches(|c: char| c.is_whitespace() || "[]()\"'".contains(c));
    let bare = bare.strip_suffix([',', ';']).unwrap_or(bare);
    number::read(bare).map(number::to_value).map_err(|why| why.explain(text))
}

/// An answer read with no part to say which of the two it is.
pub fn number_or_list(text: &str) -> Result<Value, String> {
    number(text).or_else(|_| list(text, Commas::Separate))
}

/// Where a list's items end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Commas {
    /// At every comma: `1,5` is two numbers.
    Separate,
    /// A comma between two digits marks decimals: `1,5; 2` is two numbers.
    MarkDecimals,
}

/// A list, perhaps of lists, with or without its outer brackets. An item that is no number is text.
pub fn list(text: &str, commas: Commas) -> Result<Value, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("the list is longer than {MAX_BYTES} characters"));
    }
    let text = text.lines().map(|line| line.split('#').next().unwrap_or(line)).collect::<Vec<_>>().join("\n");
    let mut open: Vec<Vec<Value>> = vec![Vec::new()];
    let (mut start, mut in_quotes) = (0, false);
    for (offset, c) in text.char_indices().chain([(text.len(), ';')]) {
        in_quotes ^= c == '"';
        let is_digit_at = |offset: usize| text.as_bytes().get(offset).is_some_and(u8::is_ascii_digit);
        let is_decimal_mark = commas == Commas::MarkDecimals
            && offset > 0
            && is_digit_at(offset - 1)
            && is_digit_at(offset + 1);
        if !"[](){},;\n".contains(c) || (c == ',' && is_decimal_mark) || (in_quotes && offset < text.len()) {
            continue;
        }
        let innermost = open.len() - 1;
        open[innermost].extend(items(&text[start..offset])?);
        start = offset + 1;
        if "[({".contains(c) {
            open.push(Vec::new());
        } else if "])}".contains(c) {
            let closed = open.pop().unwrap_or_default();
            open.last_mut().ok_or("a bracket is closed and never opened")?.push(closed.into());
        }
        if open.len() > MAX_DEPTH {
            return Err(format!("the lists are nested more than {MAX_DEPTH} deep"));
        }
    }
    match <[Vec<Value>; 1]>::try_from(open) {
        Ok([items]) => Ok(if let [list @ Value::List(_)] = &items[..] { list.clone() } else { items.into() }),
        Err(_) => Err(format!("a bracket in `{}` is never closed", clip(text.trim(), 40))),
    }
}

/// What stands between two separators: one item or, as NumPy prints them, several with spaces between.
fn items(text: &str) -> Result<Vec<Value>, String> {
    let is_quoted = text.trim_start().starts_with(['"', '\'', '“']);
    let text = text.trim_matches(|c: char| c.is_whitespace() || "\"'“”".contains(c));
    let words: Vec<&str> = text.split_whitespace().collect();
    let spaced: Result<Vec<f64>, _> = words.iter().map(|word| number::read(word)).collect();
    // `1 1/2` is a mixed number as readily as it is two items.
    let numbers = spaced.ok().filter(|_| !is_quoted && (words.len() < 2 || !text.contains('/')));
    match numbers.map_or_else(|| number::read(text).map(|number| vec![number]), Ok) {
        Ok(numbers) => Ok(numbers.into_iter().map(number::to_value).collect()),
        Err(Unreadable::NotANumber) if words.iter().all(|word| word.chars().count() == 1) => {
            Ok(words.into_iter().map(Value::from).collect())
        }
        Err(Unreadable::NotANumber) => Ok(vec![text.into()]),
        Err(why) => Err(why.explain(text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, commas: Commas) -> String {
        list(text, commas).map_or_else(|why| why, |list| list.to_string())
    }

    #[test]
    fn a_list_has_many_spellings() {
        for text in [
            "[1, 9]",
            "1, 9",
            "(1, 9)",
            "1,9",
            "1 9",
            "[1. 9.]",
            "1; 9",
            "[\n 1, # low\n 9,\n]",
            "[\"1\", \"18 / 2\"]",
        ] {
            assert_eq!(read(text, Commas::Separate), "[1, 9]", "{text}");
        }
        assert_eq!(read("(0, 2), (8, 10)", Commas::Separate), "[[0, 2], [8, 10]]");
        assert_eq!(read("0,5; 1,5", Commas::MarkDecimals), "[0.5, 1.5]");
        assert_eq!(read("B A, Ward's", Commas::Separate), r#"["B", "A", "Ward's"]"#);
    }

    #[test]
    fn unbalanced_brackets_are_named() {
        assert!(read("[1, 9", Commas::Separate).contains("never closed"));
        assert!(read("1, 9]", Commas::Separate).contains("never opened"));
    }
}
