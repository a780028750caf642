//! CSV files, read as spreadsheets save them.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use csv::StringRecord;

use crate::text;

/// The most rows of titles and notes above the headings.
const MAX_TITLE_ROWS: usize = 20;
/// The most faulty rows that one message lists.
const MAX_PROBLEMS: usize = 20;

/// A table that a person may have edited.
pub struct Spreadsheet {
    /// How messages refer to the file.
    pub name: String,
    pub headings: Vec<String>,
    /// The rows below the headings, without empty ones and repeats of the headings.
    pub rows: Vec<Line>,
    marks: DecimalMarks,
}

/// The evidence in a file for which decimal mark it uses.
struct DecimalMarks {
    has_commas: bool,
    has_points: bool,
    /// Spreadsheets separate cells with `;` where the decimal mark is a comma.
    has_semicolons: bool,
}

pub struct Line {
    /// The row's number as a spreadsheet program shows it.
    pub number: usize,
    pub cells: StringRecord,
}

impl Line {
    /// A cell's text, trimmed and without the `'` that guards against formulas; empty if there is no such cell.
    pub fn get(&self, column: Option<usize>) -> &str {
        let cell = column.and_then(|column| self.cells.get(column)).unwrap_or("").trim();
        cell.strip_prefix('\'').filter(|rest| is_formula(rest) || decimal(rest).is_some()).unwrap_or(cell)
    }
}

/// Refuses a cell that was saved in another encoding.
pub fn intact(cell: &str) -> Result<&str> {
    ensure!(
        !cell.contains('\u{fffd}'),
        "`{}` is not UTF-8; save the file as \"CSV UTF-8\"",
        text::clip(cell, 40)
    );
    Ok(cell)
}

impl Spreadsheet {
    /// Finds the row of headings and the separator. Each of `needed` lists the headings that may stand
    /// for one column, the usual ones first.
    pub fn parse(path: &Path, bytes: &[u8], needed: &[&[&str]]) -> Result<Self> {
        let (name, text) = (path.display().to_string(), text::decode(bytes));
        let mut starts = Vec::new();
        for separator in *b",;\t|" {
            let is_headings = |line: &Line| {
                let headings: Vec<String> = line.cells.iter().map(plain).collect();
                needed.iter().all(|names| names.iter().any(|name| headings.contains(&plain(name))))
                    && (!needed.is_empty() || may_be_headings(line))
            };
            let candidates = lines(&text, separator).take(MAX_TITLE_ROWS).filter(is_headings);
            starts.extend(candidates.map(|line| (separator, line)));
        }
        // A title or a row of data may hold one heading by chance, so the row with the most wins.
        let wanted: Vec<String> = needed.concat().into_iter().map(plain).collect();
        let known = |line: &Line| line.cells.iter().filter(|cell| wanted.contains(&plain(cell))).count();
        let filled = |line: &Line| line.cells.iter().filter(|cell| !cell.trim().is_empty()).count();
        let Some((separator, start)) =
            starts.into_iter().rev().max_by_key(|(_, line)| (known(line), filled(line)))
        else {
            ensure!(!bytes.starts_with(b"PK\x03\x04"), "{name} is a workbook; save it as \"CSV UTF-8\"");
            ensure!(!needed.is_empty(), "{name} has no row of headings; name each column in the first row");
            let wanted: Vec<String> =
                needed.iter().map(|names| names[..names.len().min(4)].join(" or ")).collect();
            bail!("{name} has no row of headings; it needs: {}", wanted.join(", "));
        };
        let is_data =
            |line: &Line| line.number > start.number && filled(line) > 0 && line.cells != start.cells;
        let rows: Vec<Line> = lines(&text, separator).filter(is_data).collect();
        let has =
            |mark| rows.iter().flat_map(|row| &row.cells).any(|cell| has_decimal_mark(cell.trim(), mark));
        let marks =
            DecimalMarks { has_commas: has(','), has_points: has('.'), has_semicolons: separator == b';' };
        let sheet = Self {
            name,
            headings: start.cells.iter().map(|cell| cell.trim().to_owned()).collect(),
            rows,
            marks,
        };
        sheet.each(|line| {
            let overflows = line.cells.iter().skip(sheet.headings.len()).any(|cell| !cell.trim().is_empty());
            ensure!(
                !overflows,
                "it has more cells than there are headings; put quotes around a cell that holds `{}`",
                separator as char
            );
            Ok(())
        })?;
        Ok(sheet)
    }

    /// Whether a file has this heading, even if it has faulty rows.
    pub fn has_heading(bytes: &[u8], heading: &str) -> bool {
        let text = text::decode(bytes);
        text.lines()
            .take(MAX_TITLE_ROWS)
            .flat_map(|line| line.split([',', ';', '\t', '|']))
            .any(|cell| plain(cell) == heading)
    }

    /// The columns with any of these headings, whatever their case, spaces and punctuation.
    pub fn columns(&self, names: &[&str]) -> Vec<usize> {
        let at = |name| (0..self.headings.len()).filter(move |&at| plain(&self.headings[at]) == plain(name));
        names.iter().copied().flat_map(at).collect()
    }

    /// The column for each of these headings, if there is one. Fails if a heading appears twice.
    pub fn named<const N: usize>(&self, names: [&str; N]) -> Result<[Option<usize>; N]> {
        if let Some(name) = names.iter().find(|name| self.columns(&[name]).len() > 1) {
            bail!("{} has two columns headed `{name}`; keep one", self.name);
        }
        Ok(names.map(|name| self.columns(&[name]).first().copied()))
    }

    /// A number's cell with `1.200` made `1200`, if this file's decimal mark is the comma.
    pub fn without_thousands(&self, cell: &str) -> Result<String> {
        let DecimalMarks { has_commas, has_points, has_semicolons } = self.marks;
        if !may_mark_thousands(cell, '.') || (!has_commas && (has_points || !has_semicolons)) {
            return Ok(cell.to_owned());
        }
        let (whole, decimal) = (cell.replace('.', ""), cell.replace('.', ",") + "0");
        ensure!(
            has_commas && !has_points,
            "the point in `{cell}` is ambiguous here; write {whole} if it marks thousands, or {decimal} if it marks decimals"
        );
        Ok(whole)
    }

    /// Reads every row, and reports all the faulty ones at once.
    pub fn each(&self, mut read: impl FnMut(&Line) -> Result<()>) -> Result<()> {
        let problem =
            |line: &Line| read(line).err().map(|why| format!("{}, row {}: {why}", self.name, line.number));
        let mut problems: Vec<String> = self.rows.iter().filter_map(problem).collect();
        if problems.len() > MAX_PROBLEMS {
            let more = problems.drain(MAX_PROBLEMS..).count();
            problems.push(format!("and {more} more"));
        }
        ensure!(problems.is_empty(), "{}", problems.join("\n"));
        Ok(())
    }
}

/// Whether the cell is like `1.200`, with this mark.
fn may_mark_thousands(cell: &str, mark: char) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    cell.trim_start_matches(['-', '−']).split_once(mark).is_some_and(|(head, tail)| {
        (1..=3).contains(&head.len())
            && !head.starts_with('0')
            && tail.len() == 3
            && is_digits(head)
            && is_digits(tail)
    })
}

/// Whether the cell is a number in which `mark` can only be the decimal mark.
fn has_decimal_mark(cell: &str, mark: char) -> bool {
    let is_last_mark = cell.rfind(['.', ',']).is_some_and(|at| cell[at..].starts_with(mark));
    is_last_mark
        && cell.matches(mark).count() == 1
        && !may_mark_thousands(cell, mark)
        && crate::text::number::read(cell).is_ok()
}

/// Rejects a row that starts with a number (likely data) or still holds a separator (split at the wrong one).
fn may_be_headings(line: &Line) -> bool {
    let mut filled = line.cells.iter().filter(|cell| !cell.trim().is_empty()).peekable();
    filled.peek().is_some_and(|first| decimal(first).is_none())
        && !filled.any(|cell| cell.contains([';', '\t', '|']))
}

fn lines(text: &str, separator: u8) -> impl Iterator<Item = Line> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(separator);
    // Flexible reading of text in memory cannot fail.
    reader.from_reader(text.as_bytes()).into_records().flatten().scan(0, |number, cells| {
        let start = cells.position().map_or(0, |position| position.byte() as usize);
        *number += 1 + text.as_bytes()[start..].iter().take_while(|byte| **byte == b'\n').count();
        Some(Line { number: *number, cells })
    })
}

/// A heading or name in lower case, with only its letters and digits.
pub fn plain(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A number with either decimal mark.
pub fn decimal(cell: &str) -> Option<f64> {
    let grouped =
        || crate::text::number::read(cell).ok().filter(|_| cell.contains('.') && cell.contains(','));
    cell.trim()
        .replace(',', ".")
        .replace('−', "-")
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .or_else(grouped)
}

/// Whether a spreadsheet would run this cell.
pub fn is_formula(cell: &str) -> bool {
    let cell = cell.trim_start();
    cell.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && cell != "-" && decimal(cell).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Spreadsheet> {
        Spreadsheet::parse(Path::new("m.csv"), text.as_bytes(), &[&["student"], &["score"]])
    }

    #[test]
    fn reads_a_sheet_as_spreadsheets_save_it() {
        let sheet =
            parse("\u{feff}Marks, week 6\r\n\r\n Student ;SCORE\r\n;\r\n\"Núñez; J\r\nosé\";8,5\r\nb;1")
                .unwrap();
        let rows: Vec<_> =
            sheet.rows.iter().map(|row| (row.number, row.get(Some(0)), decimal(row.get(Some(1))))).collect();
        assert_eq!(rows, [(5, "Núñez; J\nosé", Some(8.5)), (6, "b", Some(1.0))]);
    }

    #[test]
    fn a_fuller_row_of_data_is_not_the_headings() {
        let sheet =
            Spreadsheet::parse(Path::new("r.csv"), b"id,student,\n1,Ana,Student\n", &[&["id", "student"]]);
        assert_eq!(sheet.unwrap().rows.len(), 1);
    }

    #[test]
    fn refuses_a_decimal_comma_that_split_a_cell() {
        let error = parse("student,score\na,8,5\n").err().unwrap().to_string();
        assert!(error.starts_with("m.csv, row 2: it has more cells"), "{error}");
    }
}
