//! Queries: the reference passes, its order is its own, and each faulty query is named.

use super::cases::{Cases, database};
use super::rows::{Rules, differences};
use super::spec::Sql;
use crate::kinds::kind::{Trial, passes_trivially, verdict_name};
use crate::report::{PartReport, Status};
use crate::run::sql::{Rows, Table};
use crate::spec::{Part, Problem, Symptom};
use crate::text::count;
use crate::value::Value;

impl Trial<'_> {
    /// Every student has the same public tables, so each student's id seeds another set of hidden ones to try.
    pub(super) fn queries(&mut self) {
        let exercise = self.instance.exercise;
        for (position, part, sql) in exercise.parts_of::<Sql>() {
            let Some(cases) =
                self.keep_problem(Cases::new(&self.context.pack, exercise, part, sql, self.student))
            else {
                continue;
            };
            self.keep_problem(
                cases.all().try_for_each(|(tables, expected)| check_order(part, sql, tables, expected)),
            );
            if self.student.is_some() {
                continue;
            }
            self.keep_problem(cases.all().try_for_each(|(_, expected)| check_key(part, sql, expected)));
            if cases.all().all(|(_, expected)| expected.rows.is_empty()) {
                self.problems
                    .push(part.at.problem("the reference query gives no rows; add a case on which it does"));
            }
            self.keep_problem(check_not_trivial(part, sql, &cases));
            if let Some(report) = self.grade_query(position, &sql.query) {
                self.expect_correct(part, &report, "the reference query");
            }
            self.faulty_queries(position, part);
        }
    }

    fn faulty_queries(&mut self, position: usize, part: &Part) {
        for (number, mistake) in part.mistakes.iter().enumerate() {
            let Symptom::Queries(queries) = &mistake.symptom else { continue };
            let mut verdicts = Vec::new();
            for query in queries {
                match self.grade_query(position, query) {
                    Some(report) if matches!(report.status, Status::Invalid | Status::Missing) => {
                        let cause = format!(
                            "a query of `{}` does not run; correct it. {}",
                            mistake.id, report.message
                        );
                        self.problems.push(mistake.at.problem(cause));
                    }
                    report => verdicts
                        .extend(report.map(|report| verdict_name(report.status, report.mistake.as_deref()))),
                }
            }
            self.record_mistake((position, number), verdicts);
        }
    }

    fn grade_query(&mut self, position: usize, query: &str) -> Option<PartReport> {
        let part = &self.instance.exercise.parts[position];
        let reports = match &part.file {
            Some(file) => self.grade([(file.name.clone(), query.to_owned())]),
            None => self.grade_answers([(part, &*Value::from(query).to_python())]),
        };
        reports.into_iter().nth(position)
    }
}

/// A query that gives one row of zeros must fail, unless that is the answer.
fn check_not_trivial(part: &Part, sql: &Sql, cases: &Cases) -> Result<(), Problem> {
    let passes = |(_, expected): (_, &Rows)| {
        let zeros = Rows {
            columns: expected.columns.clone(),
            rows: vec![vec![Value::Int(0); expected.columns.len()]],
        };
        differences(&Rules::new(part, sql), &zeros, expected).is_empty()
    };
    let is_zero = |(_, expected): (_, &Rows)| {
        expected.rows.iter().flatten().all(|cell| cell.as_f64().unwrap_or(0.0) == 0.0)
    };
    if cases.all().all(passes) && !cases.all().all(is_zero) {
        return Err(passes_trivially(part, "0"));
    }
    Ok(())
}

fn check_key(part: &Part, sql: &Sql, expected: &Rows) -> Result<(), Problem> {
    let width = expected.columns.len();
    let Some(key) = sql.key.filter(|key| *key >= width) else { return Ok(()) };
    Err(part.at.problem(format!(
        "`key` is {}, but the reference query gives {}; use the number of the one that identifies a row",
        key + 1,
        count(width, "column")
    )))
}

/// Fails if the reference's result depends on storage order or on ties, since a right query could then differ.
fn check_order(part: &Part, sql: &Sql, tables: &[Table], expected: &Rows) -> Result<(), Problem> {
    let backwards =
        |table: &Table| Table { rows: table.rows.iter().rev().cloned().collect(), ..table.clone() };
    let mut database = database(part, sql, &tables.iter().map(backwards).collect::<Vec<_>>())?;
    let query = sql.query.trim_end_matches(';');
    let lower = query.to_ascii_lowercase();
    let mut results = vec![database.query(query).ok()];
    // Add tie-breakers to the ORDER BY, at the query's end or before its LIMIT. SQLite refuses the wrong place.
    let ends = [Some(query.len()), lower.rfind("limit")];
    for direction in ["ASC", "DESC"] {
        let more: String =
            (1..=expected.columns.len()).map(|column| format!(", {column} {direction}")).collect();
        let extended =
            |end: usize| database.query(&format!("{}\n{more} {}", &query[..end], &query[end..])).ok();
        results.push(ends.into_iter().flatten().find_map(extended));
    }
    let is_unordered =
        sql.ordered && !lower.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == "order");
    if is_unordered
        || results.iter().flatten().any(|got| !differences(&Rules::new(part, sql), got, expected).is_empty())
    {
        return Err(part.at.problem(
            "the reference query's result depends on the order in which rows are stored, so a right query \
             could be refused; give it an ORDER BY that breaks every tie, and say so in `ask`",
        ));
    }
    Ok(())
}
