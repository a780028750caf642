//! A query cut into words and signs, so that nothing inside a string or a comment is taken for SQL.

use std::ops::Range;

use crate::text::{is_fence, is_invisible};

/// The ranges of the tokens, without spaces and comments. A string or a quoted name is one token.
pub fn tokens(query: &str) -> Vec<Range<usize>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut all, mut start) = (Vec::new(), 0);
    while let Some(first) = query[start..].chars().next() {
        let rest = &query[start..];
        let through = |opening: usize, end: &str| {
            rest[opening..].find(end).map_or(rest.len(), |at| opening + at + end.len())
        };
        let (length, counts) = match first {
            _ if rest.starts_with("--") => (through(2, "\n"), false),
            _ if rest.starts_with("/*") => (through(2, "*/"), false),
            '\'' | '"' | '`' => (through(1, &rest[..1]), true),
            _ if is_word(first) => (rest.find(|c| !is_word(c)).unwrap_or(rest.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        all.extend(counts.then_some(start..start + length));
        start += length;
    }
    all
}

/// Strips what pasting adds to a query: code fences, unusual spaces and invisible characters.
/// Strings and line numbers do not change.
pub fn tidied(query: &str) -> String {
    let query =
        query.split('\n').map(|line| if is_fence(line) { "" } else { line }).collect::<Vec<_>>().join("\n");
    let (mut plain, mut end) = (String::new(), 0);
    let space = |c: char| if c.is_whitespace() && !c.is_ascii() { ' ' } else { c };
    for token in tokens(&query).into_iter().chain(std::iter::once(query.len()..query.len())) {
        plain.extend(query[end..token.start].chars().map(space));
        end = token.end;
        plain += query[token].trim_matches(is_invisible);
    }
    plain
}

/// The query with every division made exact; `None` if it has none.
pub fn with_exact_division(query: &str) -> Option<String> {
    let mut exact = query.to_owned();
    tokens(query)
        .into_iter()
        .rev()
        .filter(|token| query[token.clone()] == *"/")
        .for_each(|token| exact.insert_str(token.start, " * 1.0 "));
    (exact != query).then_some(exact)
}
