//! Givens: TOML values, or columns of a CSV file.

use std::path::Path;

use anyhow::{anyhow, bail, ensure};

use super::Table;
use super::reader::Reader;
use crate::text::number::{self, Unreadable};
use crate::text::spreadsheet::{Spreadsheet, intact, plain};
use crate::text::suggest;
use crate::value::{Dict, Value};

pub fn read(reader: &Reader<'_>, table: &Table) -> Dict {
    let mut given = Dict::new();
    for (name, raw) in table {
        let at = reader.at(raw);
        let value = match raw.get("csv").and_then(toml::Value::as_str) {
            Some(file) => reader.beside(file, &at).map_or(Ok(Value::None), |bytes| {
                from_csv(raw, Path::new(file), &bytes).map_err(|cause| cause.to_string())
            }),
            None => from_toml(raw),
        };
        given.insert(name.clone(), value.map_err(|cause| reader.report(&at, cause)).unwrap_or_default());
    }
    given
}

pub fn from_toml(raw: &toml::Value) -> Result<Value, String> {
    Ok(match raw {
        toml::Value::String(text) => text.as_str().into(),
        toml::Value::Integer(whole) => (*whole).into(),
        toml::Value::Float(number) if number.is_finite() => (*number).into(),
        toml::Value::Float(number) => {
            return Err(format!("{number} is not a finite number; use one that is"));
        }
        toml::Value::Boolean(flag) => (*flag).into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.iter().map(from_toml).collect::<Result<_, _>>()?,
        toml::Value::Table(table) => {
            let entries = table.iter().map(|(key, item)| Ok((key.clone(), from_toml(item)?)));
            entries.collect::<Result<Dict, String>>()?.into()
        }
    })
}

fn from_csv(request: &toml::Value, file: &Path, bytes: &[u8]) -> anyhow::Result<Value> {
    const KEYS: [&str; 2] = ["csv", "column"];
    let mut keys = request.as_table().into_iter().flat_map(toml::Table::keys);
    if let Some(key) = keys.find(|key| !KEYS.contains(&key.as_str())) {
        bail!("unknown key `{key}`; {}", suggest(key, KEYS));
    }
    let Some(name) = request.get("column") else { return table(&Spreadsheet::parse(file, bytes, &[])?) };
    let name = name.as_str().ok_or_else(|| anyhow!("`column` is a heading; put it in quotes"))?;
    let sheet =
        Spreadsheet::parse(file, bytes, &[&[name]]).or_else(|_| Spreadsheet::parse(file, bytes, &[]))?;
    let remedy = || suggest(name, sheet.headings.iter().map(String::as_str));
    let [index] = sheet.named([name])?;
    column(&sheet, index.ok_or_else(|| anyhow!("{} has no column `{name}`; {}", sheet.name, remedy()))?)
}

/// The columns that have headings, each under its heading in lower case and with `_` between words.
fn table(sheet: &Spreadsheet) -> anyhow::Result<Value> {
    let mut columns = Dict::new();
    for (index, heading) in sheet.headings.iter().enumerate().filter(|(_, heading)| !heading.is_empty()) {
        let key = intact(heading)?.to_lowercase().split_whitespace().collect::<Vec<_>>().join("_");
        let is_new = columns.insert(key, column(sheet, index)?).is_none();
        ensure!(is_new, "{} has two columns headed `{heading}`; keep one", sheet.name);
    }
    Ok(columns.into())
}

/// A row of totals, or the end of a pasted code block, would pass for data.
fn refuse_footer(sheet: &Spreadsheet) -> anyhow::Result<()> {
    let Some(last) = sheet.rows.last() else {
        bail!("{} has no rows below its headings; add some", sheet.name)
    };
    let first = last.cells.iter().map(str::trim).find(|cell| !cell.is_empty()).unwrap_or_default();
    let is_footer =
        first.starts_with("```") || ["total", "totals", "grandtotal"].contains(&plain(first).as_str());
    ensure!(
        !is_footer,
        "{}, row {}: `{first}` does not start a row of data; remove the row, or rename it",
        sheet.name,
        last.number
    );
    Ok(())
}

/// Numbers if most filled cells are numbers, and else text. A blank cell is `None`.
fn column(sheet: &Spreadsheet, index: usize) -> anyhow::Result<Value> {
    refuse_footer(sheet)?;
    // In a table, `3/4` is a date.
    let read = |cell: &str| if cell.contains('/') { Err(Unreadable::NotANumber) } else { number::read(cell) };
    let filled = sheet.rows.iter().map(|row| row.get(Some(index))).filter(|cell| !cell.is_empty());
    let words = filled.clone().filter(|cell| read(cell) == Err(Unreadable::NotANumber)).count();
    let is_text = 2 * words >= filled.count();
    let mut values = Vec::new();
    sheet.each(|row| {
        values.push(match intact(row.get(Some(index)))? {
            "" => Value::None,
            cell if is_text => cell.into(),
            cell => {
                Value::whole_if_exact(read(&sheet.without_thousands(cell)?).map_err(|why| match why {
                    Unreadable::NotANumber => {
                        anyhow!(
                            "`{cell}` stands among the numbers of `{}`; correct it, or leave it blank",
                            sheet.headings[index]
                        )
                    }
                    why => anyhow!(why.explain(cell)),
                })?)
            }
        });
        Ok(())
    })?;
    Ok(values.into())
}
