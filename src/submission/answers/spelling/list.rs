//! Reads a typed list, with any kind of brackets and separators.

use super::{MAX_BYTES, grammar, tidied};
use crate::text::clip;
use crate::text::number::{self, Unreadable};
use crate::value::Value;

const MAX_DEPTH: usize = 8;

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
    list_of(text, commas, false)
}

/// As [`list`]. With `has_texts`, items such as `5 kg` or `x = 2` stay text, and only bare numbers are read.
pub fn list_of(text: &str, commas: Commas, has_texts: bool) -> Result<Value, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("the list is longer than {MAX_BYTES} characters"));
    }
    let text = text.lines().map(|line| line.split('#').next().unwrap_or(line)).collect::<Vec<_>>().join("\n");
    let text = tidied(&text);
    let named =
        text.split([',', ';', '\n']).filter_map(|item| item.split_once('=')).map(|(name, _)| name.trim());
    let numbers =
        named.filter_map(|name| name.trim_start_matches(|c: char| !c.is_ascii_digit()).parse::<u32>().ok());
    if !has_texts && !numbers.is_sorted() {
        return Err("the items are named in another order than they stand; give the numbers alone, in order"
            .to_owned());
    }
    let text = if has_texts { text } else { without_and(grammar::without_name(&text)) };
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
        open[innermost].extend(items(&text[start..offset], has_texts)?);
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

/// Turns "and" into a separator after a number, bracket or comma: `1 and 9` is two items, `rain and snow` one.
fn without_and(text: &str) -> String {
    let mut pieces = text.split(" and ");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |before, piece| {
        let parts_items = before.ends_with(|c: char| c.is_ascii_digit() || "])},".contains(c));
        before + if parts_items { "; " } else { " and " } + piece
    })
}

/// What stands between two separators: one item or, as NumPy prints them, several with spaces between.
fn items(text: &str, has_texts: bool) -> Result<Vec<Value>, String> {
    let is_quoted = text.trim_start().starts_with(['"', '\'', '“']);
    let text = text.trim_matches(|c: char| c.is_whitespace() || "\"'“”".contains(c));
    let words: Vec<&str> = text.split_whitespace().collect();
    let read = |text: &str| {
        if has_texts { number::read(text).map(Value::whole_if_exact) } else { grammar::number(text) }
    };
    let spaced: Result<Vec<Value>, _> = words.iter().map(|word| read(word)).collect();
    // `1 1/2` is a mixed number, and not two items.
    let numbers = spaced.ok().filter(|_| !is_quoted && (words.len() < 2 || !text.contains('/')));
    match numbers.map_or_else(|| read(text).map(|number| vec![number]), Ok) {
        Ok(numbers) => Ok(numbers),
        Err(Unreadable::NotANumber) if words.iter().all(|word| word.chars().count() == 1) => {
            Ok(words.into_iter().map(Value::from).collect())
        }
        Err(Unreadable::NotANumber) => Ok(vec![text.into()]),
        Err(why) => Err(why.explain(text)),
    }
}
