//! Blackboard: the names in "Assignment File Download", and the "Work Offline" sheet.

use anyhow::Result;
use chrono::NaiveDateTime;

use super::{Assignment, Grade, Label};
use crate::class::csv_file::{CsvFile, Spreadsheet};
use crate::class::student::{IdKind, Origin};

pub const IMPORT: &str = "blackboard.csv";
/// The `Label::file` of an attempt's receipt, to which the student gave no name.
pub const RECEIPT: &str = "";
/// The name that a receipt has among the student's files, if they typed text into it.
pub const TYPED_TEXT: &str = "typed-text.txt";
const EXEMPT: &str = "exempt";

/// Reads `Lab 6_alee_attempt_2027-01-30-09-00-00_answers.toml`. The id is all that stands before
/// `_attempt`, until [`username`] has taken the assignment's name off.
pub fn label(name: &str) -> Option<Label> {
    name.match_indices("_attempt_").find_map(|(at, word)| {
        let dated = &name[at + word.len()..];
        let (time, rest) = NaiveDateTime::parse_and_remainder(dated, "%Y-%m-%d-%H-%M-%S").ok()?;
        Some(Label {
            origin: Origin::Blackboard,
            id: name[..at].to_owned(),
            file: rest.strip_prefix('_').or((rest == ".txt").then_some(RECEIPT))?.to_owned(),
            attempt: time.to_string(),
            time: Some(time.and_utc().timestamp()),
            ..Label::default()
        })
    })
}

/// The name and the username in a receipt's first line, `Name: Ana Lee (alee)`.
pub fn signature(receipt: &str) -> Option<(&str, &str)> {
    let (_, who) = receipt.lines().next()?.split_once(':')?;
    let (name, username) = who.trim().strip_suffix(')')?.rsplit_once('(')?;
    Some((name.trim(), username))
}

/// Whether the student typed something in place of, or beside, their files.
pub fn has_typed_text(receipt: &str) -> bool {
    receipt.split_once("Submission Field:").is_some_and(|(_, text)| {
        !["There is no", "Comments:"].iter().any(|start| text.trim_start().starts_with(start))
    })
}

/// The username at the end of `stem`. Both it and the assignment's name may hold underscores, so it is
/// the one in a receipt, or else what follows the bytes that the whole class has in common.
pub fn username<'a>(stem: &'a str, signed: Option<&'a str>, shared_bytes: usize) -> &'a str {
    let cut = stem.as_bytes()[..shared_bytes.min(stem.len())].iter().rposition(|byte| *byte == b'_');
    let signed = signed.filter(|username| stem.ends_with(&format!("_{username}")));
    signed.unwrap_or(&stem[cut.or(stem.rfind('_')).map_or(0, |at| at + 1)..])
}

pub fn is_gradebook(sheet: &Spreadsheet) -> bool {
    let has = |names| !sheet.columns(names).is_empty();
    has(&["username"]) && (has(&["last access", "availability"]) || !assignments(sheet).is_empty())
}

/// The columns headed like `Lab 1 [Total Pts: 100 Score] |123456`.
pub fn assignments(sheet: &Spreadsheet) -> Vec<Assignment<'_>> {
    let all = sheet.headings.iter().enumerate().filter_map(|(column, heading)| {
        let (start, id) = heading.rsplit_once('|')?;
        let (title, worth) = start.trim_end().strip_suffix(']')?.rsplit_once('[')?;
        let points = worth.split(' ').find(|word| word.starts_with(|c: char| c.is_ascii_digit()))?;
        Some(Assignment { column, title, id, points })
    });
    all.collect()
}

pub fn import(
    sheet: Option<&Spreadsheet>,
    column: Option<usize>,
    heading: &str,
    grades: &[Grade<'_>],
) -> Result<CsvFile> {
    let mut table = CsvFile::quoted(["Username", heading])?;

    for Grade { student, line, score } in grades {
        let username = match (sheet, line) {
            (Some(_), Some(line)) if line.get(column).eq_ignore_ascii_case(EXEMPT) => None,
            (Some(sheet), line) => line.map(|line| line.get(sheet.columns(&["username"]).first().copied())),
            (None, _) => student.alias(IdKind::Login),
        };
        if let Some(username) = username {
            table.score([username], *score, &[])?;
        }
    }
    Ok(table)
}
