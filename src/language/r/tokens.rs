//! Splits R source into tokens and statements. It takes any text, since a student's may not parse.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

const RESERVED: &str = "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA NA_integer_ NA_real_ NA_character_";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// A number or a text.
    Literal,
    Operator,
    Open,
    Close,
    /// A line's end, or `;`.
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

pub fn is_name(text: &str) -> bool {
    matches!(tokens(text)[..], [Token { kind: Kind::Name, text: own, .. }] if own == text)
        && !text.starts_with('`')
        && !RESERVED.split(' ').any(|word| word == text)
}

/// Comments are left out.
pub fn tokens(source: &str) -> Vec<Token<'_>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            r#"#[^\n]*|[rR]["']-*[(\[{]|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`\n]*`"#,
            r"\.?[0-9][0-9A-Za-z.]*|[A-Za-z.\x{c0}-\x{1fff}][0-9A-Za-z._\x{c0}-\x{1fff}]*",
            r"%[^%\n]*%|<<-|->>|<-|->|\|>|:::?|[<>=!:]=|[^ \t\r]",
        ];
        Regex::new(&format!("(?s){}", forms.join("|"))).expect("it is valid")
    });
    let (mut all, mut at) = (Vec::new(), 0);
    while let Some(found) = TOKEN.find_at(source, at) {
        let (start, text) = (found.start(), found.as_str());
        at = found.end();
        let kind = match text.as_bytes() {
            [b'#', ..] => continue,
            [b'r' | b'R', b'"' | b'\'', ..] => {
                let closing = raw_closing(text);
                at = source[at..].find(&closing).map_or(source.len(), |end| at + end + closing.len());
                Kind::Literal
            }
            [b'"' | b'\'', _, ..] | [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Kind::Literal,
            [b'(' | b'[' | b'{'] => Kind::Open,
            [b')' | b']' | b'}'] => Kind::Close,
            [b'\n' | b';'] => Kind::End,
            _ if text.starts_with(|c: char| c.is_alphabetic() || c == '.' || c == '`') => Kind::Name,
            _ => Kind::Operator,
        };
        all.push(Token { kind, text: &source[start..at], start });
    }
    all
}

/// `)--"`, for the raw string that opens with `r"--(`.
fn raw_closing(opening: &str) -> String {
    let mirrored = |c| "([{".find(c).map_or(c, |at| char::from(b")]}"[at]));
    opening[1..].chars().rev().map(mirrored).collect()
}

/// A statement at the top level or between braces.
pub struct Statement {
    /// The positions of its tokens.
    pub tokens: Range<usize>,
    pub is_top_level: bool,
    pub is_in_function: bool,
}

/// The top level, or an open bracket.
#[derive(Default)]
struct Level {
    holds_statements: bool,
    /// The bracket follows `if`, `for`, `while` or `function`, so a body follows it.
    is_header: bool,
    is_in_function: bool,
    /// Whether a function has begun in the current statement or argument.
    has_function: bool,
    start: Option<usize>,
}

/// Every statement, each before those inside it.
pub fn statements(tokens: &[Token<'_>]) -> Vec<Statement> {
    let (mut all, mut outer) = (Vec::new(), Vec::new());
    let mut level = Level { holds_statements: true, ..Level::default() };
    let (mut goes_on, mut end) = (false, 0);
    let mut finish = |level: &mut Level, end: usize, is_top_level: bool| {
        let is_in_function = level.is_in_function;
        all.extend(level.start.take().map(|start| Statement {
            tokens: start..end,
            is_top_level,
            is_in_function,
        }));
        level.has_function = false;
    };
    for (at, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::End => {
                let has_else = || {
                    tokens[at..]
                        .iter()
                        .find(|own| own.kind != Kind::End)
                        .is_some_and(|own| own.text == "else")
                };
                if end == at && !goes_on && !has_else() {
                    finish(&mut level, end, outer.is_empty());
                }
                continue;
            }
            Kind::Close if !outer.is_empty() => {
                finish(&mut level, end, false);
                goes_on = level.is_header;
                level = outer.pop().unwrap_or_default();
            }
            _ => {
                level.start = level.start.or(level.holds_statements.then_some(at));
                level.has_function |= ["function", "\\"].contains(&token.text);
                goes_on = token.kind == Kind::Operator || ["else", "repeat"].contains(&token.text);
            }
        }
        if token.kind == Kind::Open {
            let before = tokens[..end].last().map_or("", |own| own.text);
            let inner = Level {
                holds_statements: token.text == "{",
                is_header: token.text == "(" && ["if", "for", "while", "function", "\\"].contains(&before),
                is_in_function: level.is_in_function || level.has_function,
                ..Level::default()
            };
            outer.push(std::mem::replace(&mut level, inner));
        }
        end = at + 1;
    }
    finish(outer.first_mut().unwrap_or(&mut level), end, true);
    all.sort_by_key(|statement| statement.tokens.start);
    all
}
