//! Python's syntax, read by Ruff's parser.

use std::ops::Range;

use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, parse_expression, parse_unchecked};
use ruff_text_size::Ranged;

/// Stack per byte of source: parsing, and dropping the tree, recurse at most once for each byte.
const STACK_PER_BYTE: usize = 512;
/// The stack that any thread is assumed to have free.
const SPARE_STACK: usize = 256 * 1024;
/// A longer text is not parsed. No starter or formula comes near it.
pub const MAX_SOURCE_BYTES: usize = 400_000;

/// Runs `parse` on a stack that is deep enough for this source.
pub fn with_stack_for<T>(source: &str, parse: impl FnOnce() -> T) -> T {
    match source.len() * STACK_PER_BYTE {
        ..SPARE_STACK => parse(),
        stack => stacker::grow(stack + 8 * SPARE_STACK, parse),
    }
}

/// The tokens of a script or a cell, even one with errors; `None` if it is too long.
pub fn tokens(source: &str) -> Option<Vec<(TokenKind, Range<usize>)>> {
    let read = || {
        let parsed = parse_unchecked(source, Mode::Ipython.into());
        parsed.tokens().iter().map(|token| (token.kind(), token.as_tuple().1.into())).collect()
    };
    (source.len() <= MAX_SOURCE_BYTES).then(|| with_stack_for(source, read))
}

/// Whether the newest Python would accept this source.
pub fn parses(source: &str) -> bool {
    source.len() <= MAX_SOURCE_BYTES
        && with_stack_for(source, || parse_unchecked(source, Mode::Ipython.into()).has_valid_syntax())
}

/// The name and the arguments, if the source is a plain function's call with no keywords.
pub fn call(source: &str) -> Option<(&str, Vec<&str>)> {
    let read = || {
        let parsed = parse_expression(source).ok()?;
        let call = parsed.expr().as_call_expr().filter(|call| call.arguments.keywords.is_empty())?;
        let arguments = call.arguments.args.iter().map(|argument| &source[argument.range()]);
        Some((&source[call.func.as_name_expr()?.range()], arguments.collect()))
    };
    (source.len() <= MAX_SOURCE_BYTES).then(|| with_stack_for(source, read))?
}

pub fn without_comments(source: &str) -> String {
    let mut code = source.to_owned();
    let comments = tokens(source).into_iter().flatten().filter(|(kind, _)| *kind == TokenKind::Comment);
    comments.rev().for_each(|(_, range)| code.replace_range(range, ""));
    code
}
