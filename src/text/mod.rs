//! Text as people write it, and the formats that hold it.

pub mod notebook;
pub mod number;
pub mod python;
pub mod r_markdown;
pub mod spreadsheet;

use std::borrow::Cow;

use sha2::{Digest, Sha256};

/// A file's bytes as text with `\n` line ends: UTF-8, or UTF-16 when a byte-order mark says so.
pub fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() }
}

/// At most `limit` characters, ending in an ellipsis when cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Spells out the characters that could steer a terminal, reorder a line or break XML.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    text.chars().map(|c| if steers(c) { c.escape_unicode().to_string() } else { c.to_string() }).collect()
}

/// How alike two names are, from 0 to 1, whatever their letter case.
pub fn likeness(a: &str, b: &str) -> f32 {
    let (a, b) = (clip(a, 80).to_lowercase(), clip(b, 80).to_lowercase());
    similar::TextDiff::from_chars(a.as_str(), b.as_str()).ratio()
}

/// The known name that this one may be a slip for.
pub fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let scored = known.iter().rev().map(|candidate| (likeness(name, candidate), *candidate));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(likeness, _)| *likeness >= 0.7).map(|(_, name)| name)
}

/// What to say after an unknown name: the known one it resembles, or else all of them.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(name, &known) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "none is defined here".to_owned(),
        None => format!("choose from {}", known.join(", ")),
    }
}

/// "1 row", "2 rows".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A lower-case cause as a sentence.
pub fn sentence(cause: &str) -> String {
    let (mut letters, stop) = (cause.chars(), (!cause.ends_with(['.', '?', '!'])).then_some('.'));
    // A file's name keeps its case.
    let is_word = cause
        .split(' ')
        .next()
        .is_some_and(|word| word.trim_end_matches([',', ':']).chars().all(char::is_alphabetic));
    let first = letters.by_ref().take(usize::from(is_word)).flat_map(char::to_uppercase).collect::<String>();
    first.chars().chain(letters).chain(stop).collect()
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether a character has no width, as those that come along with pasted text.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Whether a line opens or closes a Markdown code block.
pub fn is_fence(line: &str) -> bool {
    line.trim().strip_prefix("```").is_some_and(|rest| rest.chars().all(char::is_alphabetic))
}

/// A file's type: in lower case, without the dot.
pub fn extension(name: &str) -> String {
    name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default()
}

/// A number with ten significant digits, since the usual six could hide a difference between two tables.
pub fn ten_digits(number: f64) -> f64 {
    format!("{number:.9e}").parse().unwrap_or(number)
}

/// A hash of several pieces, in hexadecimal.
pub fn digest<T: AsRef<[u8]>>(pieces: impl IntoIterator<Item = T>) -> String {
    let mut hash = Sha256::new();
    for piece in pieces {
        hash.update((piece.as_ref().len() as u64).to_le_bytes());
        hash.update(piece);
    }
    hex(&hash.finalize())
}

pub fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
