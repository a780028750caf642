//! Splits `answers.toml` or `answers.json` into keys and the text of their values.
//!
//! A TOML or JSON parser will not do: `3/4` and `0,75` need no quotes here, a key given twice must be
//! seen twice, and a broken line must cost that line alone.

use std::ops::Range;

use crate::text::{is_fence, is_invisible};

const MAX_DEPTH: usize = 8;
/// Longer lines are prose, not keys or headers.
const MAX_KEY_BYTES: usize = 200;
/// A bound on how far to search back or ahead: more keys than any section has.
const MAX_KEYS: usize = 200;
/// Reading stops after this many keys and stray lines.
pub const MAX_ENTRIES: usize = 20_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The header and the key, joined by dots, without quotes, in the letter case typed.
    pub path: String,
    pub line: usize,
    /// The value as typed, less its quotes.
    pub text: String,
    /// Where the value is in the file, with its quotes.
    pub span: Range<usize>,
    /// Whether backslashes in `text` are escapes.
    pub escaped: bool,
    /// Why the line could not be read.
    pub damage: Option<&'static str>,
    /// The whole line, if it has no key.
    pub loose: Option<String>,
    pub is_above_headings: bool,
}

/// The pack's sections and keys, by which the scanner tells where a broken answer ends and the next begins.
pub trait Vocabulary {
    fn is_section(&self, name: &str) -> bool;
    fn is_key(&self, name: &str) -> bool;
    fn is_prose(&self, path: &str) -> bool;
}

pub fn toml(text: &str, vocabulary: &dyn Vocabulary) -> Vec<Entry> {
    let mut scanner = Scanner::new(text, vocabulary);
    let mut section = String::new();
    while scanner.skip_blanks(false) {
        if let Some(header) = scanner.header(scanner.line()) {
            section = header;
            scanner.skip(scanner.line().len());
        } else {
            scanner.entry(&section, 0);
        }
    }
    scanner.entries
}

pub fn json(text: &str, vocabulary: &dyn Vocabulary) -> Vec<Entry> {
    let mut scanner = Scanner::new(text, vocabulary);
    scanner.is_json = true;
    while scanner.skip_blanks(true) {
        scanner.skip(usize::from(scanner.rest.starts_with(['{', '}'])));
        scanner.table("", 1);
    }
    scanner.entries
}

struct Scanner<'a> {
    whole: &'a str,
    rest: &'a str,
    line_number: usize,
    /// The length of `rest` after the current line, cached so that a long line is measured only once.
    after_line: usize,
    is_json: bool,
    vocabulary: &'a dyn Vocabulary,
    entries: Vec<Entry>,
}

fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '“' | '”' | '„' | '‘' | '’')
}

/// `"G15"."05"` and `G15 . 05` are both `G15.05`.
fn unquoted(key: &str) -> String {
    let key = key.replace(is_invisible, "");
    let names = key.split('.').map(|name| name.trim_matches(|c: char| is_quote(c) || c.is_whitespace()));
    names.collect::<Vec<_>>().join(".")
}

fn joined(section: &str, key: &str) -> String {
    if section.is_empty() { key.to_owned() } else { format!("{section}.{key}") }
}

/// The key that `text` starts with, and its length with the `=` or `:` after it.
fn leading_key(text: &str) -> Option<(String, usize)> {
    let is_key_char =
        |c: char| c.is_alphanumeric() || is_quote(c) || is_invisible(c) || "_-. \t\u{a0}".contains(c);
    let (end, mark) = text.char_indices().take(MAX_KEY_BYTES).find(|(_, c)| !is_key_char(*c))?;
    let key = unquoted(&text[..end]);
    (matches!(mark, '=' | ':') && !key.is_empty()).then_some((key, end + 1))
}

fn is_comment_or_blank(text: &str) -> bool {
    text.trim_start().chars().next().is_none_or(|c| c == '#')
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str, vocabulary: &'a dyn Vocabulary) -> Self {
        let after_line = text.len() - text.find('\n').unwrap_or(text.len());
        Self {
            whole: text,
            rest: text,
            line_number: 1,
            after_line,
            is_json: false,
            vocabulary,
            entries: Vec::new(),
        }
    }

    /// What is left of the current line.
    fn line(&self) -> &'a str {
        &self.rest[..self.rest.len() - self.after_line]
    }

    fn skip(&mut self, length: usize) -> &'a str {
        let skipped;
        (skipped, self.rest) = self.rest.split_at(length);
        if self.rest.len() < self.after_line {
            self.line_number += skipped.matches('\n').count();
            self.after_line = self.rest.len() - self.rest.find('\n').unwrap_or(self.rest.len());
        }
        skipped
    }

    /// Skips spaces, comments and, in a table, commas. False at the end of the text.
    fn skip_blanks(&mut self, commas: bool) -> bool {
        while self.entries.len() < MAX_ENTRIES {
            let is_blank = |c: char| c.is_whitespace() || is_invisible(c) || (commas && c == ',');
            self.skip(self.rest.len() - self.rest.trim_start_matches(is_blank).len());
            if !self.rest.starts_with('#') && !self.rest.starts_with("//") && !is_fence(self.line()) {
                return !self.rest.is_empty();
            }
            self.skip(self.line().len());
        }
        false
    }

    /// The section that a heading line names. A section that the pack has is recognised even with a bracket missing.
    fn header(&self, line: &str) -> Option<String> {
        let comment = line.bytes().take(MAX_KEY_BYTES).position(|byte| byte == b'#');
        let line = &line[..comment.or((line.len() < MAX_KEY_BYTES).then_some(line.len()))?];
        let line = line.trim_matches(|c: char| c.is_whitespace() || is_invisible(c));
        let name = unquoted(line.trim_matches(['[', ']']));
        let is_whole = line.starts_with('[') && line.ends_with(']') && name.contains(char::is_alphabetic);
        (self.vocabulary.is_section(&name) || (is_whole && !name.contains(','))).then_some(name)
    }

    /// Whether a line begins another of the pack's answers or sections.
    fn starts_afresh(&self, line: &str) -> bool {
        let is_known = |key: &str| self.vocabulary.is_key(key) || self.vocabulary.is_section(key);
        leading_key(line).is_some_and(|(key, _)| is_known(&key))
            || self.header(line).is_some_and(|name| self.vocabulary.is_section(&name))
    }

    /// The length of a value whose quotes are broken. It ends at the next section, at a line that `ends` accepts,
    /// or at a key of this section that has not been given yet. Any other line, such as `lift = a / b`, is part of it.
    fn length_of_broken(&self, path: &str, ends: impl Fn(&str) -> bool) -> usize {
        let section = path.rsplit_once('.').map_or("", |(section, _)| section);
        let is_new_answer = |key: String| {
            let own = joined(section, &key);
            let is_given =
                self.entries.iter().rev().take(MAX_KEYS).any(|entry| entry.path.eq_ignore_ascii_case(&own));
            own.eq_ignore_ascii_case(path) || key.contains('.') || (self.vocabulary.is_key(&own) && !is_given)
        };
        let is_next = |line: &str| {
            self.starts_afresh(line) && leading_key(line).is_none_or(|(key, _)| is_new_answer(key))
        };
        let later = self.rest[self.line().len()..].split('\n').skip(1);
        let kept = later.take_while(|line| !is_next(line) && !ends(line));
        self.line().len() + kept.map(|line| line.len() + 1).sum::<usize>()
    }

    fn offset(&self) -> usize {
        self.whole.len() - self.rest.len()
    }

    /// The value began at `start`, and has just been read.
    fn push(
        &mut self,
        path: String,
        [line, start]: [usize; 2],
        text: &str,
        escaped: bool,
        damage: Option<&'static str>,
    ) {
        let (is_above_headings, read) = (!path.contains('.'), self.whole[start..self.offset()].trim_end());
        let span = start..if text.is_empty() && read.starts_with('#') { start } else { start + read.len() };
        self.entries.push(Entry {
            path,
            line,
            span,
            text: text.to_owned(),
            escaped,
            damage,
            loose: None,
            is_above_headings,
        });
    }

    /// Reads `key = value`. `depth` counts the braces around it.
    fn entry(&mut self, section: &str, depth: usize) {
        let line = self.line_number;
        let Some((key, length)) = leading_key(self.line()) else {
            let text = self.skip(self.line().len()).trim();
            let key = text.split_whitespace().next().unwrap_or(text);
            let path = joined(section, &unquoted(&crate::text::clip(key, MAX_KEY_BYTES)));
            let (damage, loose) = (Some("it has no `=` after the key"), Some(text.to_owned()));
            let text = text[key.len()..].trim().to_owned();
            return self.entries.push(Entry {
                path,
                line,
                span: self.offset()..self.offset(),
                text,
                escaped: false,
                damage,
                loose,
                is_above_headings: section.is_empty(),
            });
        };
        self.skip(length);
        self.skip(self.line().len() - self.line().trim_start().len());
        let continues = |next: &str| next.starts_with(['{', '[']) || (self.is_json && next.starts_with('"'));
        if self.line().is_empty() {
            let next = self.rest.trim_start();
            let next_line = next.split('\n').next().unwrap_or(next);
            if continues(next) && leading_key(next_line).is_none() && self.header(next_line).is_none() {
                self.skip_blanks(false);
            }
        }
        let (path, place) = (joined(section, &key), [line, self.offset()]);
        let is_prose = self.vocabulary.is_prose(&path);
        // `{0, 2}` is a set, not an inline table.
        let is_table = |inside: &str| {
            leading_key(inside).is_some()
                || is_comment_or_blank(inside)
                || inside.trim_start().starts_with('}')
        };
        if self.line().strip_prefix('{').is_some_and(is_table) && depth < MAX_DEPTH && !is_prose {
            self.skip(1);
            let before = self.entries.len();
            self.table(&path, depth + 1);
            if self.entries.len() == before && !self.vocabulary.is_section(&path) {
                self.push(path, place, "", false, None);
            }
            return;
        }
        let (text, escaped, damage) = self.quoted(&path, depth > 0, is_prose).unwrap_or_else(|| {
            if is_prose && depth == 0 {
                (self.prose(&path), false, None)
            } else {
                self.bare(depth > 0, is_prose)
            }
        });
        self.push(path, place, text, escaped, damage);
    }

    /// Reads entries up to the closing brace or, if that was lost, up to what cannot belong here.
    fn table(&mut self, path: &str, depth: usize) {
        while self.skip_blanks(true) {
            if self.rest.starts_with('}') {
                self.skip(1);
                return;
            }
            let mut outer = path.match_indices('.').map(|(dot, _)| &path[..dot]);
            let belongs_outside = leading_key(self.line()).is_some_and(|(key, _)| {
                (!path.is_empty() && self.vocabulary.is_section(&key))
                    || outer.any(|section| self.vocabulary.is_key(&joined(section, &key)))
            });
            if belongs_outside || (!self.is_json && self.header(self.line()).is_some()) {
                return;
            }
            self.entry(path, depth);
        }
    }

    /// A value in quotes, if one starts here and is properly closed, or has triple quotes.
    fn quoted(
        &mut self,
        path: &str,
        in_table: bool,
        is_prose: bool,
    ) -> Option<(&'a str, bool, Option<&'static str>)> {
        if let Some(quotes) = ["\"\"\"", "'''"].into_iter().find(|quotes| self.rest.starts_with(quotes)) {
            self.skip(3);
            return Some(self.long_string(path, quotes, in_table));
        }
        let open = self.line().chars().next().filter(|c| is_quote(*c))?;
        let body = &self.line()[open.len_utf8()..];
        let mut is_escaped = false;
        let (end, close) = body.char_indices().find(|(_, c)| {
            let closes = !is_escaped && if open.is_ascii() { *c == open } else { is_quote(*c) };
            is_escaped = open == '"' && !is_escaped && *c == '\\';
            closes
        })?;
        let after = body[end + close.len_utf8()..].trim_start();
        if !(is_comment_or_blank(after) || after == "," || (in_table && after.starts_with([',', '}']))) {
            return None;
        }
        let mut later = self.rest[self.line().len()..].split('\n').take(MAX_KEYS);
        let next_line = later.find(|line| !is_comment_or_blank(line)).unwrap_or("");
        let goes_on = !next_line.is_empty() && !is_fence(next_line) && leading_key(next_line).is_none();
        if is_prose && !in_table && goes_on && self.header(next_line).is_none() {
            return None;
        }
        self.skip(self.line().len() - if in_table || after.starts_with('#') { after.len() } else { 0 });
        Some((&body[..end], open == '"', None))
    }

    fn long_string(
        &mut self,
        path: &str,
        quotes: &str,
        in_table: bool,
    ) -> (&'a str, bool, Option<&'static str>) {
        let escaped = quotes.starts_with('"');
        let quote = if escaped { '"' } else { '\'' };
        let closing = self.rest.find(quotes).filter(|start| {
            // Quotes that open a later answer do not close this one.
            let on_line = self.rest[..*start].rsplit_once('\n').map(|(_, on_line)| on_line.trim_end());
            !on_line.is_some_and(|on_line| on_line.ends_with('=') && self.starts_afresh(on_line))
        });
        let mut damage = "its opening quotes are never closed";
        if let Some(start) = closing {
            let after = self.rest[start..].trim_start_matches(quote);
            if in_table || is_comment_or_blank(after.split('\n').next().unwrap_or(after)) {
                let text = self.skip(self.rest.len() - after.len());
                let text = &text[..text.len() - 3];
                return (text.strip_prefix('\n').unwrap_or(text), escaped, None);
            }
            damage = "it has text after the closing quotes";
        }
        let text = self.skip(self.length_of_broken(path, |_| false));
        (text.trim_end().trim_end_matches(quote), false, Some(damage))
    }

    /// Reads a written answer whose quotes are missing or broken: everything up to the next answer.
    fn prose(&mut self, path: &str) -> &'a str {
        // A misspelt heading ends the answer too, but a remark in square brackets does not.
        let is_heading = |line: &str| {
            self.header(line).is_some_and(|name| {
                !name.contains(' ') && (line.contains('"') || name.contains(char::is_numeric))
            })
        };
        let is_setting = |line: &str| super::setting_line(line).is_some();
        let whole = &self.rest[..self.length_of_broken(path, |line| is_heading(line) || is_setting(line))];
        // Comments just above the next key are the form's next question. Any other `#` line is part of the answer.
        let is_followed = whole.len() < self.rest.trim_end().len();
        let mut text = whole;
        while let Some((above, last)) = text.rsplit_once('\n')
            && (is_fence(last) || (is_followed && last.starts_with("# ") && !last.ends_with(is_quote)))
        {
            text = above;
        }
        self.skip(text.len());
        // A comment after the `=`, with nothing below it, counts as blank.
        if text.lines().all(is_comment_or_blank) {
            ""
        } else {
            text.trim_matches(|c: char| is_quote(c) || c.is_whitespace())
        }
    }

    /// A value without quotes, or with broken ones. A list may run over several lines.
    fn bare(&mut self, in_table: bool, is_prose: bool) -> (&'a str, bool, Option<&'static str>) {
        let is_broken_string = self.rest.starts_with(is_quote);
        let (mut open, mut length, mut in_comment) = (0usize, self.rest.len(), false);
        for (offset, c) in self.rest.char_indices() {
            let after = &self.rest[offset + c.len_utf8()..];
            let ends = match c {
                '\n' => {
                    in_comment = false;
                    let next = after.split('\n').next().unwrap_or(after);
                    let is_cut = self.rest[..offset].trim_end().ends_with(',')
                        && next.trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '-');
                    (open == 0 && !is_cut)
                        || is_broken_string
                        || self.starts_afresh(next)
                        || leading_key(next).is_some()
                }
                _ if in_comment => false,
                '#' if !is_prose => {
                    in_comment = true;
                    open == 0
                }
                '}' if open == 0 => in_table && !(is_prose && is_broken_string),
                ',' if open == 0 && in_table => {
                    let next = after.trim_start_matches([' ', '\t']);
                    next.starts_with(['\n', '}', '#'])
                        || leading_key(next).is_some_and(|(k, _)| !(is_prose && k.contains(' ')))
                }
                _ => {
                    open = (open + usize::from("[({".contains(c)))
                        .saturating_sub(usize::from("])}".contains(c)));
                    false
                }
            };
            if ends {
                length = offset;
                break;
            }
        }
        let text = self.skip(length).trim();
        // Drops the form's `[]` when the answer was typed beside it and not inside.
        let text = text.strip_prefix("[]").or(text.strip_suffix("[]")).unwrap_or(text);
        match text {
            "null" if self.is_json => ("", false, None),
            _ if is_prose => (text.trim_matches(is_quote), false, None),
            // `"B", "A"` is a list without its brackets.
            _ if is_broken_string && text.matches(is_quote).count() % 2 == 1 => {
                (text, false, Some("its opening quote is never closed"))
            }
            _ => (text, false, None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reference::random::Stream;
    use crate::submission::answers::spelling::{self, Commas};

    struct OnePack;

    impl Vocabulary for OnePack {
        fn is_section(&self, name: &str) -> bool {
            name == "E"
        }

        fn is_key(&self, name: &str) -> bool {
            ["x", "why", "E.x", "E.why"].contains(&name)
        }

        fn is_prose(&self, path: &str) -> bool {
            path == "E.why"
        }
    }

    #[test]
    fn any_text_is_read_to_its_end_and_so_is_any_value_in_it() {
        let pieces: Vec<&str> = "[E]|[|]|{|}|(|)|x|why|E|=|:| = |\n|\n|\"|\"\"\"|'|'''|“|”|\\|#|//|,|;|.| |1|0,5|−|e9|%|/|é|\u{a0}".split('|').collect();
        let mut stream = Stream::new(&["answers"]);
        for _ in 0..20_000 {
            let text: String = (0..stream.below(24)).map(|_| pieces[stream.below(pieces.len())]).collect();
            for entry in [toml, json].iter().flat_map(|read| read(&text, &OnePack)) {
                assert!(entry.line <= text.split('\n').count() && text.contains(&entry.text), "{text:?}");
                let lists = [Commas::Separate, Commas::MarkDecimals]
                    .map(|commas| spelling::list(&entry.text, commas));
                for value in lists.into_iter().chain([spelling::number(&entry.text)]).flatten() {
                    assert!(
                        value.leaves().iter().filter_map(|leaf| leaf.as_f64()).all(f64::is_finite),
                        "{text:?}"
                    );
                }
            }
        }
    }
}
