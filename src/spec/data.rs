//! A student's own data file, from what `[variant]` drew under its name.

use itertools::Itertools;

use crate::text::decode;
use crate::value::Value;

/// A dict of columns becomes a new CSV file, and a list of row numbers picks those rows of the course's own.
pub fn file(drawn: &Value, courses_copy: &[u8]) -> Result<Vec<u8>, String> {
    match drawn {
        Value::Str(text) => Ok(text.as_bytes().to_vec()),
        Value::List(rows) => picked(rows, &decode(courses_copy)),
        Value::Dict(columns) => {
            let cells: Option<Vec<&[Value]>> = columns.values().map(Value::as_list).collect();
            let cells = cells.ok_or("each column must be a list")?;
            let rows = cells.iter().map(|column| column.len()).all_equal_value();
            let rows = rows.map_err(|_| "the columns differ in length; make them equal")?;
            let mut table = csv::Writer::from_writer(Vec::new());
            let body = (0..rows).map(|row| cells.iter().map(|column| cell(&column[row])).collect_vec());
            let mut all = [columns.keys().cloned().collect()].into_iter().chain(body);
            all.try_for_each(|row| table.write_record(row)).map_err(|error| error.to_string())?;
            table.into_inner().map_err(|error| error.to_string())
        }
        _ => Err("a file is drawn as a dict of columns, a list of row numbers or a text".to_owned()),
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::None => String::new(),
        Value::Str(text) => text.to_string(),
        other => other.to_python(),
    }
}

/// The first line, and the rows below it that have these numbers, each exactly as it is written.
fn picked(numbers: &[Value], text: &str) -> Result<Vec<u8>, String> {
    let mut reader = csv::ReaderBuilder::new();
    let records = reader.has_headers(false).flexible(true).from_reader(text.as_bytes()).into_byte_records();
    let starts = records.flatten().filter_map(|record| Some(record.position()?.byte() as usize));
    let lines =
        starts.chain([text.len()]).tuple_windows().map(|(start, end)| text[start..end].trim_matches('\n'));
    let lines = lines.collect_vec();
    let (headings, rows) = lines.split_first().ok_or("the course's copy is empty")?;
    let row = |number: &Value| match number {
        Value::Int(at) if (0..rows.len() as i64).contains(at) => Ok(rows[*at as usize]),
        _ => {
            Err(format!("{number} is no row of the course's copy, which has {}, counted from 0", rows.len()))
        }
    };
    let picked: Vec<&str> = [Ok(*headings)].into_iter().chain(numbers.iter().map(row)).try_collect()?;
    Ok((picked.join("\n") + "\n").into_bytes())
}
