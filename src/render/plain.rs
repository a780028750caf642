//! Plain text that is safe in a terminal and in a CI log, and bounded in size.

use textwrap::core::display_width;

use crate::report::Evidence;
use crate::text::{clip, printable};

/// The most characters shown of a message, a note or a short answer.
pub const MAX_PROSE: usize = 2_000;
/// The most characters shown of one piece of evidence or one written answer.
pub const MAX_EVIDENCE: usize = 20_000;
/// The most characters shown of a name or a table's cell.
pub const MAX_CELL: usize = 80;
/// The most rows shown of a table.
pub const MAX_ROWS: usize = 40;

/// At most `limit` characters, none of which steers a terminal.
pub fn bounded(text: &str, limit: usize) -> String {
    printable(&clip(text, limit)).into_owned()
}

/// A name or a cell, on one line.
pub fn one_line(text: &str) -> String {
    bounded(text, MAX_CELL).replace(['\n', '\t'], " ")
}

/// Escapes `::`, `##[` and `##vso[`, so that a CI runner cannot take a student's text for a command.
pub fn defuse(text: &str) -> String {
    let defused = text.split_inclusive('\n').map(|line| {
        let unstyled = anstream::adapter::strip_str(line).flat_map(str::chars);
        if unstyled.filter(char::is_ascii_graphic).take(2).eq([':', ':']) {
            line.replacen(':', r"\u{3a}", 1)
        } else {
            line.to_owned()
        }
    });
    defused.collect::<String>().replace("##[", r"##\u{5b}").replace("##vso[", r"##vso\u{5b}")
}

/// Lines of at most `width` columns, broken only at spaces so that names and numbers stay whole.
pub fn wrap(text: &str, width: usize, first: &str, rest: &str) -> Vec<String> {
    let options = textwrap::Options::new(width)
        .initial_indent(first)
        .subsequent_indent(rest)
        .break_words(false)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(|line| line.trim_end().to_owned()).collect()
}

/// `text` and the spaces that make it `width` columns wide.
pub fn pad(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(display_width(text))))
}

/// The width of each column's widest cell.
pub fn column_widths(rows: &[Vec<String>]) -> Vec<usize> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widest =
        |column| rows.iter().filter_map(|row| row.get(column)).map(|c: &String| display_width(c)).max();
    (0..columns).map(|column| widest(column).unwrap_or(0)).collect()
}

/// A line for each row, with the columns lined up.
pub fn align(rows: &[Vec<String>]) -> Vec<String> {
    let widths = column_widths(rows);
    let line = |row: &Vec<String>| {
        let cells: Vec<String> = row.iter().zip(&widths).map(|(cell, &width)| pad(cell, width)).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// What to say under a table of this many rows, if it is empty or was cut.
pub fn table_remark(rows: usize) -> Option<String> {
    match rows {
        0 => Some("(no rows)".to_owned()),
        1..=MAX_ROWS => None,
        _ => Some(format!("({} more not shown)", rows - MAX_ROWS)),
    }
}

/// A piece of evidence as its label and its lines, unwrapped.
pub fn evidence(evidence: &Evidence) -> (String, Vec<String>) {
    match evidence {
        Evidence::Code { label, text } => {
            (one_line(label), bounded(text, MAX_EVIDENCE).lines().map(str::to_owned).collect())
        }
        Evidence::Figure { label, figure } => (one_line(label), vec![bounded(&figure.alt, MAX_PROSE)]),
        Evidence::Image { label, .. } => (one_line(label), vec!["(shown in the HTML report)".to_owned()]),
        Evidence::Table { label, columns, rows, wrong } => {
            let shown = std::iter::once(columns).chain(rows.iter().take(MAX_ROWS));
            let mut cells: Vec<Vec<String>> =
                shown.map(|row| row.iter().map(|cell| one_line(cell)).collect()).collect();
            for [row, column] in wrong {
                if let Some(cell) = cells.get_mut(row + 1).and_then(|row| row.get_mut(*column)) {
                    *cell += " ✗";
                }
            }
            (one_line(label), align(&cells).into_iter().chain(table_remark(rows.len())).collect())
        }
    }
}
