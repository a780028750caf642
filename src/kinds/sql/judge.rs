//! The verdict on a query, from what running it found.

use super::cases::{Example, Failure, QueryRun};
use super::rows::{Difference, describe};
use crate::kinds::kind::Verdict;
use crate::report::{Evidence, Location, Status};
use crate::run::sql::dialects::{self, Foreign};
use crate::run::sql::{QueryError, Row, tokens};
use crate::spec::instance::Instance;
use crate::spec::{Part, Problem, common};
use crate::text::{clip, ten_digits};
use crate::value::Value;

const MAX_ROWS_SHOWN: usize = 12;

/// `location` is where the query's file begins, if it has one.
pub fn verdict(
    instance: &Instance<'_>,
    part: &Part,
    run: QueryRun,
    query: &str,
    mut location: Option<Location>,
) -> Result<Verdict, Problem> {
    let verdict = match run {
        QueryRun::Passed if part.withheld => Verdict::withheld(),
        QueryRun::Passed => Verdict::correct(),
        QueryRun::Differs(_) if let Some(foreign) = dialects::misread(query) => {
            Verdict::new(Status::Invalid, respell(query, &foreign))
        }
        QueryRun::Differs(failure) if failure.is_hidden => {
            Verdict::from_hidden_case(instance, part, failure.mistake.as_deref())?
        }
        QueryRun::Differs(failure) => wrong_rows(&failure),
        QueryRun::Stopped { error, is_hidden: true } => Verdict::from_hidden_case(
            instance,
            part,
            matches!(error, QueryError::Timeout).then_some(common::TIMEOUT),
        )?,
        QueryRun::Stopped { error, .. } => match error {
            QueryError::Empty => Verdict::new(Status::Missing, "There is no query yet."),
            QueryError::Invalid { message, offset } => {
                let (line, detail) = refusal(query, &message, offset, location.as_ref());
                location.iter_mut().for_each(|location| location.line = Some(line));
                Verdict::new(Status::Invalid, detail)
            }
            _ if part.withheld => Verdict::withheld(),
            QueryError::Timeout => {
                Verdict::wrong(Some(common::TIMEOUT), "The query runs on, and was stopped.")
            }
            QueryError::Failed(cause) => {
                Verdict::wrong(None, format!("The query fails as it runs: {}.", clip(&cause, 200)))
            }
        },
    };
    Ok(Verdict { location, ..verdict })
}

fn wrong_rows(failure: &Failure) -> Verdict {
    let mut verdict = Verdict::wrong(failure.mistake.as_deref(), "The rows are wrong.");
    if let Some(Example { tables, got, expected }) = &failure.example {
        verdict.detail = describe(failure.difference, got, expected);
        if failure.difference != Difference::ColumnCount {
            verdict.detail.extend(misplaced_column(&got.columns, &expected.columns));
            verdict
                .evidence
                .extend(tables.iter().map(|table| shown_table(&table.name, &table.columns, &table.rows)));
            verdict.evidence.push(shown_table("expected", &expected.columns, &expected.rows));
            // The columns are taken by position, and the student's own headings may be whole expressions.
            verdict.evidence.push(shown_table("your query", &expected.columns, &got.rows));
        }
    }
    if failure.divides_integers {
        verdict.detail += " SQLite drops the remainder when it divides one integer by another, even after a cast \
                           to DECIMAL or NUMERIC. Write `1.0 * a / b`.";
    }
    Verdict { forfeits_credit: failure.has_other_faults, ..verdict }
}

fn misplaced_column(got: &[String], expected: &[String]) -> Option<String> {
    let place = |name: &String| expected.iter().position(|due| due.eq_ignore_ascii_case(name));
    let mut moved = got.iter().zip(expected).filter(|(own, due)| !own.eq_ignore_ascii_case(due));
    let at = moved.find_map(|(own, _)| place(own))?;
    Some(format!(" Columns count by their position, and `{}` should be column {}.", expected[at], at + 1))
}

/// The line at which SQLite refused a query, and what to tell the student.
fn refusal(query: &str, message: &str, offset: Option<usize>, file: Option<&Location>) -> (usize, String) {
    // SQLite gives no offset for "no such table: x" or "incomplete input", so blame the name or the last token.
    let (all, name) = (tokens::tokens(query), message.rsplit([' ', '.']).next().unwrap_or_default());
    let named = all.iter().find(|token| query[(*token).clone()].eq_ignore_ascii_case(name));
    let blamed = named.or(if message.starts_with("incomplete") { all.last() } else { all.first() });
    let offset = offset.or(blamed.map(|token| token.start)).unwrap_or(0);
    let (line, file) = (line_of(query, offset), file.map_or("the query", |location| &location.file));
    let advice = dialects::foreign(query, offset).map(|foreign| " ".to_owned() + &respell(query, &foreign));
    (
        line,
        format!(
            "SQLite stops at line {line} of {file}: {}.{}",
            clip(message, 200),
            advice.unwrap_or_default()
        ),
    )
}

fn line_of(query: &str, offset: usize) -> usize {
    query.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

fn respell(query: &str, Foreign { offset, written, instead }: &Foreign<'_>) -> String {
    let (line, written) = (line_of(query, *offset), clip(written, 40));
    format!("Line {line} has `{written}`, which is another database's spelling. In SQLite, write {instead}.")
}

fn shown_table(label: &str, columns: &[String], rows: &[Row]) -> Evidence {
    let cell = |cell: &Value| match cell {
        Value::None => "NULL".to_owned(),
        Value::Float(number) => ten_digits(*number).to_string(),
        cell => clip(&cell.to_string(), 30).into_owned(),
    };
    let mut shown: Vec<Vec<String>> =
        rows.iter().take(MAX_ROWS_SHOWN).map(|row| row.iter().map(cell).collect()).collect();
    shown.extend((rows.len() > MAX_ROWS_SHOWN).then(|| vec!["…".to_owned(); columns.len()]));
    Evidence::Table { label: label.to_owned(), columns: columns.to_vec(), rows: shown, wrong: Vec::new() }
}
