//! What can be told of Python source without running it.

use ruff_python_ast::token::TokenKind;

use crate::language::Edit;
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
