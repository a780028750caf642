//! A Jupyter notebook's code cells as one Python file.

use ruff_python_ast::token::TokenKind;
use ruff_python_parser::Mode;
use ruff_python_parser::lexer::lex;
use serde::Deserialize;

use super::files::Unreadable;

/// Cell magics whose body is still Python. Any other, such as `%%bash`, drops its cell.
const PYTHON_CELL_MAGICS: [&str; 6] = ["time", "timeit", "capture", "prun", "writefile", "file"];
/// The most bytes that are scanned to tell magics from Python. Later lines are left as they are.
const MAX_SCANNED_BYTES: usize = 32 << 20;

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: Source,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Source {
    Whole(String),
    Lines(Vec<String>),
}

/// The code cells in order, with each magic or shell line turned into `pass`.
pub fn code(json: &str) -> Result<String, Unreadable> {
    if json.trim().is_empty() {
        return Ok(String::new());
    }
    let notebook: Notebook = serde_json::from_str(json)
        .map_err(|error| Unreadable::Damaged(format!("not a notebook: {error}")))?;
    let (mut code, mut budget) = (String::new(), MAX_SCANNED_BYTES);
    for cell in notebook.cells.into_iter().filter(|cell| cell.cell_type == "code") {
        let source = match cell.source {
            Source::Whole(text) => text,
            Source::Lines(lines) => lines.concat(),
        };
        append_cell(&mut code, &source, &mut budget);
    }
    Ok(code)
}

fn append_cell(code: &mut String, mut cell: &str, budget: &mut usize) {
    if let Some(magic) = cell.trim_start().strip_prefix("%%") {
        let (line, body) = magic.split_once('\n').unwrap_or((magic, ""));
        if !line.split_whitespace().next().is_some_and(|name| PYTHON_CELL_MAGICS.contains(&name)) {
            return;
        }
        cell = body;
    }
    let start = code.len();
    for line in textwrap::dedent(cell).lines() {
        let (line_start, words) = (code.len(), line.trim());
        code.push_str(line);
        let is_suspect = words.starts_with(['%', '!', '?']) || words.contains("= !") || words.contains("= %");
        let asks_for_help = words.strip_suffix('?').is_some_and(|name| !name.contains(['#', '"', '\'', ' ']));
        // Only the lexer knows whether the line continues a bracket or a string.
        let so_far = &code[start..];
        if (is_suspect || asks_for_help) && so_far.len() <= *budget {
            *budget -= so_far.len();
            if has_magic(so_far) {
                code.truncate(line_start + line.len() - line.trim_start().len());
                code.push_str("pass");
            }
        }
        code.push('\n');
    }
    code.push('\n');
}

fn has_magic(source: &str) -> bool {
    let mut lexer = lex(source, Mode::Ipython);
    std::iter::repeat_with(|| lexer.next_token())
        .take_while(|token| *token != TokenKind::EndOfFile)
        .any(|token| matches!(token, TokenKind::IpyEscapeCommand | TokenKind::Question))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn from_cells(cells: &[&str]) -> String {
        let cells: Vec<_> =
            cells.iter().map(|source| json!({"cell_type": "code", "source": source})).collect();
        code(&json!({ "cells": cells }).to_string()).unwrap()
    }

    #[test]
    fn keeps_only_code_cells() {
        let cells = json!({"cells": [
            {"cell_type": "markdown", "source": ["# Lab"]},
            {"cell_type": "code", "source": ["a = 1\n", "b = 2"], "outputs": [{"text": "x"}]}]});
        assert_eq!(code(&cells.to_string()).unwrap(), "a = 1\nb = 2\n\n");
    }

    #[test]
    fn magics_and_shell_lines_do_nothing() {
        let cells = ["%matplotlib inline\nif a:\n    !ls\nb = !pwd\nlen?", "%%bash\nls", "%%time\nc = 3"];
        assert_eq!(from_cells(&cells), "pass\nif a:\n    pass\npass\npass\n\nc = 3\n\n");
    }

    #[test]
    fn python_that_looks_like_a_magic_is_kept() {
        let cell = "a = (7\n     % 2\n     != 0)\nb = '''\n% of rows\nwhy?\n'''";
        assert_eq!(from_cells(&[cell]), format!("{cell}\n\n"));
    }

    #[test]
    fn a_broken_notebook_is_not_our_failure() {
        assert!(!code("{\"cells\": [").unwrap_err().is_ours());
    }
}
