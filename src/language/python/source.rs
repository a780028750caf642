//! What can be told of Python source without running it.

use std::ops::Range;

use itertools::Itertools;
use ruff_python_ast::token::TokenKind;

use crate::language::{Edit, Names};
use crate::text::python;

/// A top-level statement as its tokens. Comments, blank lines and the width of an indent are left out.
type Statement<'a> = Vec<(TokenKind, &'a str)>;

pub fn edit(starter: &str, code: &str, is_beside: &dyn Fn(&str) -> bool) -> Edit {
    let (Some(starter), Some(code)) = (statements(starter), statements(code)) else { return Edit::Work };
    if code.is_empty() || code == starter {
        return Edit::None;
    }
    let names_own_file = |(_, word): &(TokenKind, &str)| is_beside(&format!("{word}.py"));
    let counts = |statement: &&Statement<'_>| match statement[0].0 {
        // Importing one of the student's own files counts as work, since the solution may be in that file.
        TokenKind::Import | TokenKind::From => statement.iter().any(names_own_file),
        TokenKind::Pass | TokenKind::String => false,
        _ => !matches!(statement[0].1, "print" | "display"),
    };
    if code.iter().filter(counts).all(|statement| starter.contains(statement)) {
        Edit::Slight
    } else {
        Edit::Work
    }
}

fn statements(source: &str) -> Option<Vec<Statement<'_>>> {
    let (mut all, mut depth, mut is_ended) = (Vec::<Statement<'_>>::new(), 0_usize, true);
    for (kind, range) in python::tokens(source)? {
        let text = match kind {
            TokenKind::Comment | TokenKind::NonLogicalNewline | TokenKind::EndOfFile => continue,
            TokenKind::Indent | TokenKind::Dedent | TokenKind::Newline => "",
            _ => &source[range],
        };
        match all.last_mut() {
            Some(open) if !is_ended || kind == TokenKind::Indent => open.push((kind, text)),
            _ => all.push(vec![(kind, text)]),
        }
        depth = (depth + usize::from(kind == TokenKind::Indent))
            .saturating_sub(usize::from(kind == TokenKind::Dedent));
        is_ended = depth == 0 && matches!(kind, TokenKind::Newline | TokenKind::Dedent);
    }
    Some(all)
}

/// Each `def` of the function, down to the first line that is indented no further than it.
pub fn definitions<'t>(text: &'t str, function: &str) -> Vec<&'t str> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let definition = |start: usize| {
        let line_start = text[..start].rfind('\n').map_or(0, |end| end + 1);
        let rest = &text[line_start..];
        let is_inside =
            |line: &&str| line.trim().is_empty() || indent(line) > indent(rest) || line.starts_with(')');
        let mut lines = rest.split_inclusive('\n');
        let length = lines.next()?.len() + lines.take_while(is_inside).map(str::len).sum::<usize>();
        text[line_start..start].trim().is_empty().then(|| &rest[..length])
    };
    text.match_indices(&format!("def {function}(")).filter_map(|(start, _)| definition(start)).collect()
}

type Token = (TokenKind, Range<usize>);

/// The tokens of each simple statement or header of a block, each with the number of brackets around it.
fn logical_lines(source: &str) -> Vec<Vec<(Token, usize)>> {
    use TokenKind::*;
    let (mut lines, mut depth) = (vec![Vec::new()], 0_usize);
    for (kind, range) in python::tokens(source).unwrap_or_default() {
        depth = depth.saturating_sub(usize::from(matches!(kind, Rpar | Rsqb | Rbrace)));
        match (kind, lines.last_mut()) {
            (Newline, _) => lines.push(Vec::new()),
            (Comment | NonLogicalNewline | Indent | Dedent | EndOfFile, _) | (_, Option::None) => {}
            (_, Some(line)) => line.push(((kind, range), depth)),
        }
        depth += usize::from(matches!(kind, Lpar | Lsqb | Lbrace));
    }
    lines.retain(|line| !line.is_empty());
    lines
}

fn span(line: &[(Token, usize)]) -> Range<usize> {
    line[0].0.1.start..line[line.len() - 1].0.1.end
}

pub fn statement_lines(source: &str) -> Vec<Range<usize>> {
    let ends: Vec<usize> = source.match_indices('\n').map(|(at, _)| at).collect();
    let number = |offset: usize| ends.partition_point(|end| *end < offset);
    logical_lines(source)
        .iter()
        .map(|line| span(line))
        .map(|span| number(span.start)..number(span.end) + 1)
        .collect()
}

pub fn blanked(statement: &str) -> String {
    use TokenKind::*;
    let (code, indent) =
        (statement.trim_start(), &statement[..statement.len() - statement.trim_start().len()]);
    let tokens = logical_lines(code).concat();
    let Some((((first, word), _), ((last, _), _))) = tokens.first().zip(tokens.last()) else {
        return format!("{indent}...");
    };
    let assignment = tokens
        .iter()
        .take_while(|((kind, _), _)| *kind != Lambda)
        .find(|(token, depth)| token.0 == Equal && *depth == 0);
    let comma = if *last == Comma { "," } else { "" };
    match (first, assignment) {
        (If | Elif | While | With, _) if *last == Colon => format!("{indent}{} ...:", &code[word.clone()]),
        (For, _) if *last == Colon => format!("{indent}for _ in ...:"),
        (Def | Else | Try | Except | Finally | Class, _) if *last == Colon => {
            format!("{indent}{}", &code[span(&tokens)])
        }
        (Return, _) => format!("{indent}return ..."),
        (Name, Some(((_, sign), _))) => format!("{indent}{} ...{comma}", &code[..sign.end]),
        _ => format!("{indent}...{comma}"),
    }
}

pub fn names(source: &str) -> Names<'_> {
    use TokenKind::*;
    let (mut names, mut definition) = (Names::default(), Option::None);
    for line in logical_lines(source) {
        let start = span(&line).start;
        let indent = start - source[..start].rfind('\n').map_or(0, |end| end + 1);
        let is_local = definition.take_if(|outer| indent <= *outer).is_none() && definition.is_some();
        let until = |end: TokenKind| line.iter().rposition(|(token, depth)| token.0 == end && *depth == 0);
        let targets = match line[0].0.0 {
            Def | Class => {
                definition.get_or_insert(indent);
                2
            }
            Import | From => line.len(),
            For => until(In).unwrap_or(0),
            _ => until(Equal).unwrap_or(0),
        };
        for (at, ((_, range), depth)) in line.iter().enumerate().filter(|(_, (token, _))| token.0 == Name) {
            let name = &source[range.clone()];
            if !source[..range.start].ends_with('.') {
                names.all.push(name);
                names.assigned.extend((at < targets && *depth == 0 && !is_local).then_some(name));
            }
        }
    }
    names
}

pub fn imports(source: &str) -> Vec<String> {
    let is_import = |line: &&Vec<(Token, usize)>| matches!(line[0].0.0, TokenKind::Import | TokenKind::From);
    logical_lines(source).iter().filter(is_import).map(|line| source[span(line)].to_owned()).collect()
}

pub fn redefine(call: &str, variables: &[&str], result: &str) -> Option<(String, String)> {
    let (function, arguments) = python::call(call)?;
    let mut parameters = Vec::new();
    for (at, argument) in arguments.into_iter().enumerate() {
        let used = names(argument).all.into_iter().filter(|name| variables.contains(name));
        parameters.push(used.dedup().at_most_one().ok()?.map_or(format!("_{at}"), str::to_owned));
    }
    // The default keeps the right function within reach of a `result` that uses it.
    let statement =
        format!("{function} = lambda {}, {function}={function}: (\n{result}\n)", parameters.join(", "));
    (!variables.is_empty() && parameters.iter().all_unique()).then(|| (function.to_owned(), statement))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_work_from_a_starter() {
        let starter = "def f(xs):\n    for x in xs:\n        s = '#'\n        return s\n";
        for (code, expected) in [
            ("# Ann\n\ndef f( xs ):  # to do\n  for x in xs:\n    s = '#'\n    return s", Edit::None),
            ("# Only a comment", Edit::None),
            (&format!("import numpy as np\n{starter}print(f([]))\n"), Edit::Slight),
            (&format!("{starter}from mine import *\n"), Edit::Work),
            (&starter.replace("        return", "    return"), Edit::Work),
            (&starter.replace("'#'", "'# '"), Edit::Work),
            (&starter.replace("):", ")"), Edit::Work),
        ] {
            assert_eq!(edit(starter, code, &|name| name == "mine.py"), expected, "{code}");
        }
    }
}
