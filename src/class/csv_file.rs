//! A class's CSV files: read within a limit, and written so that spreadsheets run nothing in them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::SpooledTempFile;

use crate::report::points::Points;
use crate::submission::files::read_bounded;
use crate::text;
use crate::text::spreadsheet::is_formula;
pub use crate::text::spreadsheet::{Line, Spreadsheet, decimal, intact, plain};

/// The largest roster or sheet of marks, in bytes. It has to be above the sheet that a very large class is given.
const MAX_SHEET_BYTES: u64 = 1024 << 20;

/// A larger table waits in a temporary file until it is written.
const MAX_BYTES_IN_MEMORY: usize = 1 << 20;

/// A file's bytes, or `None` if there is no such file.
pub fn read_file(path: &Path) -> Result<Option<Vec<u8>>> {
    let read = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => Err(error.into()),
        Ok(file) => read_bounded(&file, file.metadata()?.len(), MAX_SHEET_BYTES),
    };
    read.map(Some).map_err(|why| anyhow!("{} {why}", path.display()))
}

/// Reads a score that a person gave to `name`, which is worth `most`.
pub fn score(sheet: &Spreadsheet, cell: &str, name: &str, most: Points) -> Result<Points> {
    // Where the part is worth under 1000, `1.125` can only be a decimal.
    let number =
        if most.as_f64() < 1000.0 { decimal(cell) } else { decimal(&sheet.without_thousands(cell)?) };
    let score = number.map(Points::from);
    let score = score
        .with_context(|| format!("the score `{}` is not a number from 0 to {most}", text::clip(cell, 40)))?;
    // Sheets show rounded points, such as 0.1667 for a sixth, so the rounded maximum counts as full marks.
    let score = if score.rounded() == most.rounded() { most } else { score };
    ensure!((Points::ZERO..=most).contains(&score), "the score {cell} for {name} is not from 0 to {most}");
    Ok(score)
}

/// Text as a cell that a spreadsheet shows and does not run.
pub fn guard(cell: &str) -> Cow<'_, str> {
    let cell = text::printable(cell);
    if is_formula(&cell) { format!("'{cell}").into() } else { cell }
}

pub struct CsvFile {
    writer: csv::Writer<SpooledTempFile>,
    is_ascii: bool,
    /// Excel garbles anything but ASCII unless a byte-order mark comes first, and some importers trip on one.
    pub marks_encoding: bool,
    /// How many of its rows hold a score.
    pub scores: usize,
}

impl CsvFile {
    pub fn new<T: AsRef<str>>(headings: impl IntoIterator<Item = T>) -> Result<Self> {
        Self::styled(headings, csv::QuoteStyle::Necessary)
    }

    pub fn quoted<T: AsRef<str>>(headings: impl IntoIterator<Item = T>) -> Result<Self> {
        Self::styled(headings, csv::QuoteStyle::Always)
    }

    fn styled<T: AsRef<str>>(headings: impl IntoIterator<Item = T>, quotes: csv::QuoteStyle) -> Result<Self> {
        let writer = csv::WriterBuilder::new()
            .flexible(true)
            .quote_style(quotes)
            .from_writer(SpooledTempFile::new(MAX_BYTES_IN_MEMORY));
        let mut table = Self { writer, is_ascii: true, marks_encoding: true, scores: 0 };
        table.row(headings)?;
        Ok(table)
    }

    /// Adds a row, guarding each cell.
    pub fn row<T: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = T>) -> Result<()> {
        self.row_as_given(cells.into_iter().map(|cell| guard(cell.as_ref()).into_owned()))
    }

    /// Adds a row that ends in a score, and then in the cells `after`.
    pub fn score<'c>(
        &mut self,
        before: impl IntoIterator<Item = &'c str>,
        score: Points,
        after: &[&str],
    ) -> Result<()> {
        self.scores += 1;
        self.row([&before.into_iter().collect::<Vec<_>>()[..], &[&score.to_string()], after].concat())
    }

    pub fn row_as_given(&mut self, cells: impl IntoIterator<Item = String>) -> Result<()> {
        Ok(self.writer.write_record(cells.into_iter().inspect(|cell| self.is_ascii &= cell.is_ascii()))?)
    }

    pub fn write(self, to: &mut impl Write) -> Result<()> {
        let mut rows = self.writer.into_inner()?;
        if self.marks_encoding && !self.is_ascii {
            to.write_all("\u{feff}".as_bytes())?;
        }
        rows.rewind()?;
        Ok(io::copy(&mut rows, to).map(drop)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_guarded_and_read_back() {
        for cell in ["=1+1", " @SUM(A1)", "- a point", "\t+x"] {
            let line = Line { number: 1, cells: csv::StringRecord::from(vec![&*guard(cell)]) };
            assert!(line.cells[0].starts_with('\''));
            assert_eq!(line.get(Some(0)).trim(), cell.trim());
        }
        assert_eq!([guard("-"), guard("-1.5"), guard("a=b")], ["-", "-1.5", "a=b"]);
    }
}
