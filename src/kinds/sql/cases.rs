//! A query's cases: the tables, what the reference gives on them, and what the student's query does.

use std::sync::{Mutex, OnceLock, PoisonError};

use super::rows::{Difference, Rules, differences, explained};
use super::shrink;
use super::spec::Sql;
use crate::run::locked;
use crate::run::sql::{Database, QueryError, Reference, Row, Rows, Table, tokens};
use crate::spec::{CaseSpec, Exercise, Pack, Part, Problem, Symptom};
use crate::text::nearest;
use crate::value::{Dict, Value};

/// A part's cases, with databases that hold them.
pub struct Cases {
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

/// The result of running a query on the cases, up to the first that it fails.
pub enum QueryRun {
    Passed,
    Differs(Box<Failure>),
    Stopped { error: QueryError, is_hidden: bool },
}

pub struct Failure {
    position: usize,
    pub is_hidden: bool,
    pub difference: Difference,
    pub mistake: Option<String>,
    pub has_other_faults: bool,
    /// Whether the query would pass if it did not divide whole numbers.
    pub divides_integers: bool,
    /// `None` for a hidden case, or a query that does not fail the same way twice.
    pub example: Option<Example>,
}

/// Tables on which a query is wrong.
pub struct Example {
    pub tables: Vec<Table>,
    pub got: Rows,
    pub expected: Rows,
}

pub fn database(part: &Part, sql: &Sql, tables: &[Table]) -> Result<Database, Problem> {
    let mut database = Database::new(&sql.schema)
        .map_err(|error| part.at.problem(format!("the schema fails: {error}; correct it")))?;
    database.fill(tables).map_err(|error| {
        part.at.problem(format!("a case's rows do not fit the schema: {error}; fix the case or the schema"))
    })?;
    Ok(database)
}

/// The schema's tables, each with the rows that the case drew under its name.
fn filled(empty: &[Table], spec: &CaseSpec, values: &Dict) -> Result<Vec<Table>, Problem> {
    let fill = |table: &Table| {
        let Some(rows) = values.get(&table.name) else {
            let names: Vec<&str> = values.keys().map(String::as_str).collect();
            let remedy = nearest(&table.name, &names)
                .map_or("give it a list of rows".to_owned(), |name| format!("did you mean `{name}`?"));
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

impl Cases {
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
    pub fn all(&self) -> impl Iterator<Item = (&[Table], &Rows)> {
        self.cases.iter().map(|case| (&case.tables[..], &case.expected))
    }

    /// For each case, the rows of the reference and of each mistake's queries, as a copy stores them.
    pub fn results(self, part: &Part) -> Value {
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

    pub fn run(&self, part: &Part, sql: &Sql, query: &str) -> Result<QueryRun, Problem> {
        let idle = || locked(&self.idle);
        let taken = idle().pop();
        let contents = self.cases.iter().map(|case| &case.tables[..]).chain([&[][..]]);
        let mut databases =
            taken.map_or_else(|| contents.map(|tables| database(part, sql, tables)).collect(), Ok)?;
        let mut run = self.first_failure(part, sql, query, &mut databases);
        if let QueryRun::Differs(failure) = &mut run
            && !failure.is_hidden
        {
            failure.example = self.example(failure, part, sql, query, &mut databases);
            let passes = |exact: String| {
                matches!(self.first_failure(part, sql, &exact, &mut databases), QueryRun::Passed)
            };
            failure.divides_integers = tokens::with_exact_division(query).is_some_and(passes);
        }
        idle().push(databases);
        Ok(run)
    }

    fn first_failure(&self, part: &Part, sql: &Sql, query: &str, databases: &mut [Database]) -> QueryRun {
        // A withheld part has no cases, and its query need only compile.
        if let Some(Err(error)) = self.cases.is_empty().then(|| databases[0].query(query)) {
            return QueryRun::Stopped { error, is_hidden: false };
        }
        for (position, (case, database)) in self.cases.iter().zip(databases).enumerate() {
            let got = match database.query(query) {
                Ok(got) => got,
                Err(error) => return QueryRun::Stopped { error, is_hidden: case.hidden },
            };
            let found = differences(&Rules::new(part, sql), &got, &case.expected);
            let Some(first) = found.first() else { continue };
            let faulty = case.faulty.get_or_init(|| faulty_rows(part, database));
            let named = part.mistakes.iter().zip(faulty).find_map(|(mistake, faulty)| {
                let difference = match mistake.symptom {
                    Symptom::MissingRows => Some(Difference::MissingRows)
                        .filter(|rows| found.contains(rows) && !got.rows.is_empty()),
                    _ => faulty
                        .iter()
                        .find_map(|faulty| explained(&Rules::new(part, sql), &found, &got, faulty)),
                };
                Some((difference?, Some(mistake.id.clone())))
            });
            let (difference, mistake) = named.unwrap_or((*first, None));
            return QueryRun::Differs(Box::new(Failure {
                position,
                is_hidden: case.hidden,
                difference,
                mistake,
                has_other_faults: found.len() > 1,
                divides_integers: false,
                example: None,
            }));
        }
        QueryRun::Passed
    }

    /// The smallest tables that were found to show the failure.
    fn example(
        &self,
        failure: &Failure,
        part: &Part,
        sql: &Sql,
        query: &str,
        databases: &mut [Database],
    ) -> Option<Example> {
        let case = &self.cases[failure.position];
        let spare = &mut databases[self.cases.len()];
        let references = self.references.get_or_init(|| spare.references(&case.tables).unwrap_or_default());
        let mut last = None;
        let mut still_fails = |tables: &[Table]| {
            let results = spare
                .fill(tables)
                .ok()
                .and_then(|()| spare.query_again(query).ok().zip(spare.query_again(&sql.query).ok()));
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
        let (got, expected) = last.or_else(whole)?;
        Some(Example { tables, got, expected })
    }
}

/// By mistake: what its queries give.
fn faulty_rows(part: &Part, database: &mut Database) -> Vec<Vec<Rows>> {
    let mut results = |symptom: &Symptom| match symptom {
        Symptom::Queries(queries) => queries.iter().filter_map(|query| database.query(query).ok()).collect(),
        _ => Vec::new(),
    };
    part.mistakes.iter().map(|mistake| results(&mistake.symptom)).collect()
}

/// Reads back one case of [`Cases::results`].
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
