//! Code without its comments, to tell work from a starter that only has a name added.

use std::borrow::Cow;

/// How a language opens and closes comments and strings.
struct Syntax {
    comments: &'static [(&'static str, &'static str)],
    /// Longer ones first.
    quotes: &'static [&'static str],
    has_escapes: bool,
}

const PYTHON: Syntax =
    Syntax { comments: &[("#", "\n")], quotes: &["\"\"\"", "'''", "\"", "'"], has_escapes: true };
const SQL: Syntax =
    Syntax { comments: &[("--", "\n"), ("/*", "*/")], quotes: &["'", "\"", "`"], has_escapes: false };

/// The text of a `.py` or `.sql` file with a line end for each comment. Other files are left as they are.
pub fn removed<'a>(name: &str, text: &'a str) -> Cow<'a, str> {
    let syntax = match name.rsplit_once('.') {
        Some((_, "py")) => PYTHON,
        Some((_, "sql")) => SQL,
        _ => return text.into(),
    };
    // A lone carriage return ends a line too.
    let text = text.replace('\r', "\n");
    let (mut code, mut rest, mut open) = (String::new(), &*text, None);
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match open {
            Some(_) if first == '\\' && syntax.has_escapes => length = rest.ceil_char_boundary(2),
            Some(quote) if rest.starts_with(quote) => (open, length) = (None, str::len(quote)),
            Some(_) => {}
            None if !first.is_ascii_punctuation() => {}
            None => {
                if let Some((start, end)) = syntax.comments.iter().find(|(start, _)| rest.starts_with(start))
                {
                    rest = rest[start.len()..].split_once(end).map_or("", |(_, after)| after);
                    code.push('\n');
                    continue;
                }
                open = syntax.quotes.iter().copied().find(|quote| rest.starts_with(quote));
                length = open.map_or(length, str::len);
            }
        }
        code.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    code.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_and_strings_stay() {
        for (name, text, code) in [
            ("a.py", "x = 1 # it's\ry = '#\\'#' # é", "x = 1 \ny = '#\\'#' \n"),
            ("a.py", "\"\"\"a \" # b\"\"\"# c", "\"\"\"a \" # b\"\"\"\n"),
            ("a.py", "'\\é\\", "'\\é\\"),
            ("a.sql", "/* Ann's */ SELECT '--\\' -- b", "\n SELECT '--\\' \n"),
            ("a.js", "# a", "# a"),
        ] {
            assert_eq!(removed(name, text), code);
        }
    }
}
