//! Grades a query by running it on generated tables.

use std::sync::{Mutex, OnceLock, PoisonError};

use super::{Job, score, shrink, unusable};
use crate::instance::Instance;
use crate::judge::Verdict;
use crate::judge::sql::{Difference, Rules, describe, differences, explained};
use crate::report::{Evidence, Location, Status};
use crate::run::sql::dialects::{self, Foreign};
use crate::run::sql::{Database, QueryError, Reference, Row, Rows, Table, tokens};
use crate::spec::{CaseSpec, Exercise, Pack, Part, Problem, Sign, Sql, common};
use crate::submission::answers::Answer;
use crate::submission::find::Found;
use crate::text::{clip, suggest};
use crate::value::{Dict, Value};

const MAX_ROWS_SHOWN: usize = 12;

/// A part's cases, with databases that hold them.
pub struct Bench {
    cases: Vec<Case>,
    /// Sets of databases that no thread is using: one per case, then one to shrink cases in.
    idle: Mutex<Vec<Vec<Database>>>,
    references: OnceLock<Vec<Reference>>,
}

struct Case {
    tables: Vec<Table>,
    expected: Rows,
    hidden: bool,
    /// By mistake: what its queries give.
    faulty: OnceLock<Vec<Vec<Rows>>>,
}

/// How a query failed on one case.
struct Failure {
    position: usize,
    difference: Difference,
    mistake: Option<String>,
    has_other_faults: bool,
}

impl Job<'_> {
    pub(super) fn judge_query(
        &self,
        at: (usize, usize),
        instance: &Instance<'_>,
        sql: &Sql,
        answer: &Answer,
    ) -> Result<Verdict, Problem> {
        let (grader, part) = (self.grader, &instance.exercise.parts[at.1]);
        let judge = |query: &str, start: Option<Location>| {
            let build = || {
                Bench::new(&grader.pack, instance.exercise, part, sql, grader.settings.hidden_seed.as_deref())
            };
            let bench = grader.queries[at.0][at.1].get_or_init(build).as_ref().map_err(Clone::clone)?;
            let mut verdict = bench.judge(instance, part, sql, &tokens::tidied(query), start)?;
            verdict.answer = Some(query.trim().to_owned());
            Ok::<_, Problem>(verdict)
        };
        let file = sql.file.as_ref().map_or(&Found::Absent, |file| self.submission.file(&file.name));
        if let Found::File { path, text, .. } = file {
            let verdict = judge(text, Some(Location::new(path, Some(1))))?;
            if verdict.status != Status::Missing {
                return Ok(verdict);
            }
        }
        let verdict = match unusable(file).or_else(|| Verdict::unusable(answer)) {
            Some(verdict) => verdict,
            None => judge(&answer.text(), None)?,
        };
        Ok(match (verdict.status, &sql.file) {
            (Status::Missing, Some(file)) => {
                Verdict::new(Status::Missing, format!("There is no query in {} yet.", file.name))
            }
            _ => verdict,
        }
        .about(answer))
    }
}

pub(crate) fn database(part: &Part, sql: &Sql, tables: &[Table]) -> Result<Database, Problem> {
    let mut database = Database::new(&sql.schema)
        .map_err(|error| part.at.problem(format!("the schema fails: {error}; correct it")))?;
    database.fill(tables).map_err(|error| {
        part.at.problem(format!("a case's rows do not fit the schema: {error}; correct either"))
    })?;
    Ok(database)
}

/// The schema's tables, each with the rows that the case drew under its name.
fn filled(empty: &[Table], spec: &CaseSpec, values: &Dict) -> Result<Vec<Table>, Problem> {
    let fill = |table: &Table| {
        let Some(rows) = values.get(&table.name) else {
            let remedy = suggest(&table.name, values.keys().map(String::as_str));
            let remedy = if remedy.starts_with("did") { remedy } else { "give it a list of rows".to_owned() };
            return Err(spec
                .draws
                .at
                .problem(format!("the case has no formula for the table `{}`; {remedy}", table.name)));
        };
        let row = |row: &Value| {
            Some(row.as_list().unwrap_or(std::slice::from_ref(row)).to_vec())
                .filter(|row| row.len() == table.columns.len())
        };
        let rows: Option<Vec<Row>> = rows.as_list().and_then(|rows| rows.iter().map(row).collect());
        let remedy = || {
            format!(
                "`{}` does not fit its table; give a list of rows [{}]",
                table.name,
                table.columns.join(", ")
            )
        };
        Ok(Table { rows: rows.ok_or_else(|| spec.draws.at.problem(remedy()))?, ..table.clone() })
    };
    empty.iter().map(fill).collect()
}

impl Bench {
    pub fn new(
        pack: &Pack,
        exercise: &Exercise,
        part: &Part,
        sql: &Sql,
        secret: Option<&str>,
    ) -> Result<Self, Problem> {
        let spare = database(part, sql, &[])?;
        let empty = spare.tables().map_err(|error| part.at.problem(error))?;
        let (mut cases, mut databases) = (Vec::new(), Vec::new());
        let fixed = exercise.fixed_givens();
        for (seed, hidden) in [(Some("cases"), false), (secret, true)] {
            let Some(seed) = seed else { continue };
            let names = ["tables", seed, &pack.seed, &exercise.id.to_lowercase(), &part.id];
            for (spec, values) in CaseSpec::draw_all(&sql.cases, &names, &fixed)? {
                let tables = filled(&empty, spec, &values)?;
                let mut database = database(part, sql, &tables)?;
                let (expected, faulty) = if exercise.results.contains_key(&part.id) {
                    let stored = exercise.stored_result(part, cases.len()).and_then(stored_case);
                    let (expected, faulty) = stored.ok_or_else(|| {
                        part.at.problem("this copy of the course has no rows for a case of this part")
                    })?;
                    (expected, OnceLock::from(faulty))
                } else {
                    let fails =
                        |error| part.at.problem(format!("the reference query fails: {error}; correct it"));
                    (database.query(&sql.query).map_err(fails)?, OnceLock::new())
                };
                cases.push(Case { tables, expected, hidden, faulty });
                databases.push(database);
            }
        }
        databases.push(spare);
        Ok(Self { cases, idle: Mutex::new(vec![databases]), references: OnceLock::new() })
    }

    /// Each case's tables, with the rows that the reference gives on them.
    pub(crate) fn cases(&self) -> impl Iterator<Item = (&[Table], &Rows)> {
        self.cases.iter().map(|case| (&case.tables[..], &case.expected))
    }

    /// For each case, the rows of the reference and of each mistake's queries, as a copy stores them.
    pub(crate) fn results(self, part: &Part) -> Value {
        let rows = |Rows { columns, rows }: &Rows| {
            let columns = columns.iter().map(|name| Value::from(name.as_str())).collect();
            Value::dict([
                ("columns", columns),
                ("rows", rows.iter().map(|row| Value::from(row.clone())).collect()),
            ])
        };
        let databases = self.idle.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().flatten();
        let case = |(case, mut database): (&Case, Database)| {
            let faulty = faulty_rows(part, &mut database)
                .iter()
                .map(|all| all.iter().map(rows).collect::<Value>())
                .collect();
            Value::dict([("expected", rows(&case.expected)), ("faulty", faulty)])
        };
        self.cases.iter().zip(databases).map(case).collect()
    }

    /// `start` is where the query's file begins, if it has one.
    fn judge(
        &self,
        instance: &Instance<'_>,
        part: &Part,
        sql: &Sql,
        query: &str,
        start: Option<Location>,
    ) -> Result<Verdict, Problem> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = idle().pop();
        let contents = self.cases.iter().map(|case| &case.tables[..]).chain([&[][..]]);
        let mut databases =
            taken.map_or_else(|| contents.map(|tables| database(part, sql, tables)).collect(), Ok)?;
        let mut location = start;
        let verdict = match self.first_failure(part, sql, query, &mut databases) {
            Ok(None) if part.withheld => Verdict::withheld(),
            Ok(None) => Verdict::correct(),
            Ok(Some(Failure { position, mistake, .. })) if self.cases[position].hidden => {
                score::from_hidden_case(instance, part, mistake.as_deref())?
            }
            Ok(Some(failure)) => {
                let mut verdict = self.show(&failure, part, sql, query, &mut databases);
                let mut passes =
                    |exact: String| matches!(self.first_failure(part, sql, &exact, &mut databases), Ok(None));
                if tokens::with_exact_division(query).is_some_and(&mut passes) {
                    verdict.detail += " SQLite drops the remainder when it divides one integer by another, even after a cast \
                                       to DECIMAL or NUMERIC. Write `1.0 * a / b`.";
                }
                Verdict { forfeits_credit: failure.has_other_faults, ..verdict }
            }
            Err((true, error)) => score::from_hidden_case(
                instance,
                part,
                matches!(error, QueryError::Timeout).then_some(common::TIMEOUT),
            )?,
            Err((_, QueryError::Empty)) => Verdict::new(Status::Missing, "There is no query yet."),
            Err((_, QueryError::Invalid { message, offset })) => {
                let (line, detail) = refusal(query, &message, offset, location.as_ref());
                location.iter_mut().for_each(|location| location.line = Some(line));
                Verdict::new(Status::Invalid, detail)
            }
            Err(_) if part.withheld => Verdict::withheld(),
            Err((_, QueryError::Timeout)) => {
                Verdict::wrong(Some(common::TIMEOUT), "The query runs on, and was stopped.")
            }
            Err((_, QueryError::Failed(cause))) => {
                Verdict::wrong(None, format!("The query fails as it runs: {}.", clip(&cause, 200)))
            }
        };
        idle().push(databases);
        Ok(Verdict { location, ..verdict })
    }

    /// The error comes with whether its case is hidden.
    fn first_failure(
        &self,
        part: &Part,
        sql: &Sql,
        query: &str,
        databases: &mut [Database],
    ) -> Result<Option<Failure>, (bool, QueryError)> {
        if self.cases.is_empty() {
            return databases[0].query(query).map(|_| None).map_err(|error| (false, error));
        }
        for (position, (case, database)) in self.cases.iter().zip(databases).enumerate() {
            let got = database.query(query).map_err(|error| (case.hidden, error))?;
            let found = differences(&Rules::new(part, sql), &got, &case.expected);
            let Some(first) = found.first() else { continue };
            let faulty = case.faulty.get_or_init(|| faulty_rows(part, database));
            let named = part.mistakes.iter().zip(faulty).find_map(|(mistake, faulty)| {
                let difference = match mistake.sign {
                    Sign::MissingRows => Some(Difference::MissingRows)
                        .filter(|rows| found.contains(rows) && !got.rows.is_empty()),
                    _ => faulty
                        .iter()
                        .find_map(|faulty| explained(&Rules::new(part, sql), &found, &got, faulty)),
                };
                Some((difference?, Some(mistake.id.clone())))
            });
            let (difference, mistake) = named.unwrap_or((*first, None));
            return Ok(Some(Failure { position, difference, mistake, has_other_faults: found.len() > 1 }));
        }
        Ok(None)
    }

    fn show(
        &self,
        failure: &Failure,
        part: &Part,
        sql: &Sql,
        query: &str,
        databases: &mut [Database],
    ) -> Verdict {
        let case = &self.cases[failure.position];
        let spare = &mut databases[self.cases.len()];
        let references = self.references.get_or_init(|| spare.references(&case.tables).unwrap_or_default());
        let mut last = None;
        let mut still_fails = |tables: &[Table]| {
            let results = spare
                .fill(tables)
                .ok()
                .and_then(|()| spare.query(query).ok().zip(spare.query(&sql.query).ok()));
            let shown = results.filter(|(got, expected)| {
                differences(&Rules::new(part, sql), got, expected).contains(&failure.difference)
            });
            shown.map(|shown| last = Some(shown)).is_some()
        };
        let is_about_rows = failure.difference != Difference::ColumnCount;
        // A copy with no reference query can show only the case as it was drawn.
        let tables = if sql.query.is_empty() {
            case.tables.clone()
        } else if is_about_rows {
            shrink::smallest(&case.tables, references, &mut still_fails)
        } else {
            Vec::new()
        };
        let whole = || Some((databases[failure.position].query(query).ok()?, case.expected.clone()));
        // A query that draws random numbers may not fail the same way twice.
        let Some((got, expected)) = last.or_else(whole) else {
            return Verdict::wrong(failure.mistake.as_deref(), "The rows are wrong.");
        };
        let mut verdict =
            Verdict::wrong(failure.mistake.as_deref(), describe(failure.difference, &got, &expected));
        if is_about_rows {
            verdict
                .evidence
                .extend(tables.iter().map(|table| shown_table(&table.name, &table.columns, &table.rows)));
            verdict.evidence.push(shown_table("expected", &expected.columns, &expected.rows));
            // The columns are taken by position, and the student's own headings may be whole expressions.
            verdict.evidence.push(shown_table("your query", &expected.columns, &got.rows));
        }
        verdict
    }
}

/// By mistake: what its queries give.
fn faulty_rows(part: &Part, database: &mut Database) -> Vec<Vec<Rows>> {
    let mut results = |sign: &Sign| match sign {
        Sign::Queries(queries) => queries.iter().filter_map(|query| database.query(query).ok()).collect(),
        _ => Vec::new(),
    };
    part.mistakes.iter().map(|mistake| results(&mistake.sign)).collect()
}

/// Reads back one case of [`Bench::results`].
fn stored_case(case: &Value) -> Option<(Rows, Vec<Vec<Rows>>)> {
    let rows = |stored: &Value| {
        Some(Rows {
            columns: stored.get("columns")?.as_list()?.iter().map(Value::to_string).collect(),
            rows: stored
                .get("rows")?
                .as_list()?
                .iter()
                .map(|row| Some(row.as_list()?.to_vec()))
                .collect::<Option<_>>()?,
        })
    };
    let faulty = case.get("faulty")?.as_list()?.iter().map(|all| all.as_list()?.iter().map(rows).collect());
    Some((rows(case.get("expected")?)?, faulty.collect::<Option<_>>()?))
}

/// The line at which SQLite refused a query, and what to tell the student.
fn refusal(query: &str, message: &str, offset: Option<usize>, file: Option<&Location>) -> (usize, String) {
    // SQLite gives no offset for "no such table: x", so the name is looked for. One that ends too soon has none.
    let (all, name) = (tokens::tokens(query), message.rsplit([' ', '.']).next().unwrap_or_default());
    let named = all.iter().find(|token| query[(*token).clone()].eq_ignore_ascii_case(name));
    let blamed = named.or(if message.starts_with("incomplete") { all.last() } else { all.first() });
    let offset = offset.or(blamed.map(|token| token.start)).unwrap_or(0);
    let line_of = |offset: usize| query.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
    let (line, file) = (line_of(offset), file.map_or("the query", |location| &location.file));
    let advice = dialects::foreign(query, offset).map(|Foreign { offset, written, instead }| {
        format!(
            " Line {} has `{}`, which is another database's spelling. In SQLite, write {instead}.",
            line_of(offset),
            clip(written, 40)
        )
    });
    (
        line,
        format!(
            "SQLite stops at line {line} of {file}: {}.{}",
            clip(message, 200),
            advice.unwrap_or_default()
        ),
    )
}

fn shown_table(label: &str, columns: &[String], rows: &[Row]) -> Evidence {
    let cell = |cell: &Value| match cell {
        Value::None => "NULL".to_owned(),
        Value::Float(number) => format!("{}", format!("{number:.9e}").parse().unwrap_or(*number)),
        cell => clip(&cell.to_string(), 30).into_owned(),
    };
    let mut shown: Vec<Vec<String>> =
        rows.iter().take(MAX_ROWS_SHOWN).map(|row| row.iter().map(cell).collect()).collect();
    shown.extend((rows.len() > MAX_ROWS_SHOWN).then(|| vec!["…".to_owned(); columns.len()]));
    Evidence::Table { label: label.to_owned(), columns: columns.to_vec(), rows: shown }
}
