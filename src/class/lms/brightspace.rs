//! Brightspace: the names in an assignment's download, and the export of grades.

use anyhow::Result;
use chrono::{NaiveDate, NaiveTime};

use super::{Assignment, Grade, Label};
use crate::class::csv_file::{CsvFile, Spreadsheet};
use crate::class::ids::is_number;
use crate::class::student::Origin;

pub const IMPORT: &str = "brightspace.csv";
/// The page that lies beside the submissions.
pub const INDEX: &str = "index.html";
/// What follows an item's name in the heading of its scores.
pub const POINTS_GRADE: &str = " Points Grade";
const KEYS: [&str; 2] = ["OrgDefinedId", "Username"];
const LAST_HEADING: &str = "End-of-Line Indicator";

/// Reads `20417-88123 - Ana Lee - Mar 2, 2026 604 PM`, which a flat download follows with ` - answers.toml`.
pub fn label(name: &str) -> Option<Label> {
    let pieces: Vec<&str> = name.split(" - ").collect();
    let (user, _) = pieces[0].split_once('-').filter(|(user, task)| is_number(user) && is_number(task))?;
    let has_year = |piece: &str| piece.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 4);
    let date_at = (2..pieces.len()).find(|at| has_year(pieces[*at]))?;
    Some(Label {
        origin: Origin::Brightspace,
        id: user.to_owned(),
        person: pieces[1..date_at].join(" - "),
        late: None,
        file: pieces[date_at + 1..].join(" - "),
        feedback_prefix: Some(pieces[..=date_at].join(" - ") + "/"),
        attempt: pieces[date_at].to_owned(),
        time: seconds(pieces[date_at]),
    })
}

/// `Mar 2, 2026 604 PM`, `02 March 2026 612 PM`, or the same on a 24-hour clock.
fn seconds(text: &str) -> Option<i64> {
    let formats = ["%B %d, %Y", "%d %B %Y", "%d %B, %Y", "%Y-%m-%d"];
    let (date, clock) =
        formats.iter().find_map(|format| NaiveDate::parse_and_remainder(text, format).ok())?;
    let digits: String = clock.chars().filter(char::is_ascii_digit).collect();
    let half: String = clock.chars().filter(char::is_ascii_alphabetic).collect();
    let format = if half.is_empty() { "%H%M" } else { "%I%M%p" };
    let time = NaiveTime::parse_from_str(&format!("{digits:0>4}{half}"), format).ok()?;
    Some(date.and_time(time).and_utc().timestamp())
}

pub fn is_gradebook(sheet: &Spreadsheet) -> bool {
    !sheet.columns(&[LAST_HEADING, KEYS[0]]).is_empty()
}

/// The columns headed like `Lab 4 Points Grade <Numeric MaxPoints:10 Weight:20>`.
pub fn assignments(sheet: &Spreadsheet) -> Vec<Assignment<'_>> {
    let all = sheet.headings.iter().enumerate().filter_map(|(column, heading)| {
        let (title, details) = heading.rsplit_once(POINTS_GRADE)?;
        let points = details.split([' ', '>']).find_map(|word| word.strip_prefix("MaxPoints:"));
        Some(Assignment { column, title, id: "", points: points.unwrap_or_default() })
    });
    all.collect()
}

pub fn import(sheet: &Spreadsheet, heading: &str, grades: &[Grade<'_>]) -> Result<CsvFile> {
    let keys = sheet.columns(&KEYS);
    let mut table = CsvFile::new(keys.iter().map(|at| &*sheet.headings[*at]).chain([heading, LAST_HEADING]))?;
    table.marks_encoding = false;

    for (line, score) in grades.iter().filter_map(|grade| Some((grade.line?, grade.score))) {
        table.score(keys.iter().map(|at| line.get(Some(*at))), score, &["#"])?;
    }
    Ok(table)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_come_in_order() {
        let dates =
            ["Oct 9, 2026 1205 AM", "Oct 9, 2026 905 AM", "09 October 2026 1224 PM", "9 Oct 2026 2210"];
        let times =
            dates.map(|date| label(&format!("1-2 - A - B - {date} - a - b.py")).unwrap().time.unwrap());
        assert!(times.is_sorted_by(|a, b| a < b), "{times:?}");
    }
}
