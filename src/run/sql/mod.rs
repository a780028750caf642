//! An in-memory SQLite database on which a student's query can only read, within limits.

pub mod dialects;
mod memory;
pub mod tokens;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::{Value as SqlValue, ValueRef};
use rusqlite::{Batch, Connection, ErrorCode, Statement, params_from_iter};

use crate::run::stopwatch::Stopwatch;
use crate::value::{Object, Value};

/// Work is counted in SQLite's own steps, so the verdict is the same on a slow or busy machine.
const MAX_STEPS: u64 = 50_000_000;
const STEPS_PER_CHECK: u64 = 200;
/// A backstop for single steps that are slow, such as searching a long text.
const MAX_TIME: Duration = Duration::from_secs(20);
const MAX_TEXT_BYTES: i32 = 100_000;
const MAX_RESULT_BYTES: usize = 4 << 20;
const MAX_EXPRESSION_DEPTH: i32 = 200;

pub type Row = Vec<Value>;

#[derive(Clone, Debug)]
pub struct Table {
    pub name: String,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

/// A foreign key: each end is a table and a column.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub from: (usize, usize),
    pub to: (usize, usize),
}

#[derive(Clone, Debug)]
pub struct Rows {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum QueryError {
    #[error("there is no query")]
    Empty,
    /// `offset` is the byte of the query at which SQLite stopped.
    #[error("{message}")]
    Invalid { message: String, offset: Option<usize> },
    #[error("{0}")]
    Failed(String),
    #[error("it runs on without end")]
    Timeout,
}

pub struct Database {
    connection: Connection,
    /// While set, nothing but reading is authorised.
    guarded: Arc<AtomicBool>,
}

impl Database {
    pub fn new(schema: &str) -> rusqlite::Result<Self> {
        memory::install();
        let mut connection = Connection::open_in_memory()?;
        connection.execute_batch("PRAGMA temp_store = MEMORY")?;
        connection.execute_batch(schema)?;
        // Otherwise SQLite reads an unknown name in double quotes, as in `count("typo")`, as a string.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_TEXT_BYTES)?;
        connection.set_limit(Limit::SQLITE_LIMIT_SQL_LENGTH, MAX_TEXT_BYTES)?;
        connection.set_limit(Limit::SQLITE_LIMIT_EXPR_DEPTH, MAX_EXPRESSION_DEPTH)?;
        let guarded = Arc::new(AtomicBool::new(false));
        let is_guarded = Arc::clone(&guarded);
        connection.authorizer(Some(move |context: AuthContext<'_>| match context.action {
            AuthAction::Select
            | AuthAction::Read { .. }
            | AuthAction::Function { .. }
            | AuthAction::Recursive => Authorization::Allow,
            _ if is_guarded.load(Ordering::Relaxed) => Authorization::Deny,
            _ => Authorization::Allow,
        }))?;
        Ok(Self { connection, guarded })
    }

    /// The schema's tables in the order that it creates them, with no rows.
    pub fn tables(&self) -> rusqlite::Result<Vec<Table>> {
        let mut names = self
            .connection
            .prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'")?;
        let table = |name: String| {
            let all = self.connection.prepare(&format!("SELECT * FROM {}", quoted(&name)))?;
            Ok(Table { columns: all.column_names().map(str::to_owned).collect(), name, rows: Vec::new() })
        };
        names.query_map([], |row| row.get(0))?.map(|name| table(name?)).collect()
    }

    /// The schema's foreign keys, by position in `tables`.
    pub fn references(&self, tables: &[Table]) -> rusqlite::Result<Vec<Reference>> {
        let mut keys = self.connection.prepare(
            "SELECT k.\"from\", k.\"table\", ifnull(k.\"to\", (SELECT name FROM pragma_table_info(k.\"table\") WHERE pk))
             FROM pragma_foreign_key_list(?) AS k",
        )?;
        let column = |table: &str, column: &str| {
            let index = tables.iter().position(|known| known.name.eq_ignore_ascii_case(table))?;
            Some((index, tables[index].columns.iter().position(|known| known.eq_ignore_ascii_case(column))?))
        };
        let mut references = Vec::new();
        for table in tables {
            for key in keys.query_map([&table.name], |row| <(String, String, String)>::try_from(row))? {
                let (from, parent, to) = key?;
                let ends = column(&table.name, &from).zip(column(&parent, &to));
                references.extend(ends.map(|(from, to)| Reference { from, to }));
            }
        }
        Ok(references)
    }

    /// Replaces every row. It fails, and changes nothing, if the rows break the schema's constraints.
    pub fn fill(&mut self, tables: &[Table]) -> rusqlite::Result<()> {
        // Deferring makes SQLite compile every statement again, and only a row that refers to a later one needs it.
        self.fill_after("", tables).or_else(|_| self.fill_after("PRAGMA defer_foreign_keys = ON", tables))
    }

    fn fill_after(&mut self, settings: &str, tables: &[Table]) -> rusqlite::Result<()> {
        let transaction = self.connection.transaction()?;
        transaction.execute_batch(settings)?;
        for table in tables.iter().rev() {
            transaction.prepare_cached(&format!("DELETE FROM {}", quoted(&table.name)))?.execute([])?;
        }
        for table in tables {
            let slots = vec!["?"; table.columns.len()].join(",");
            let mut insert = transaction
                .prepare_cached(&format!("INSERT INTO {} VALUES ({slots})", quoted(&table.name)))?;
            table
                .rows
                .iter()
                .try_for_each(|row| insert.execute(params_from_iter(row.iter().map(to_sql))).map(drop))?;
        }
        transaction.commit()
    }

    pub fn query(&mut self, sql: &str) -> Result<Rows, QueryError> {
        self.guarding(|own| read_rows(&mut own.compile(sql)?))
    }

    /// For a query that [`Self::query`] has accepted, and that will be run many times. It is compiled once.
    pub fn query_again(&mut self, sql: &str) -> Result<Rows, QueryError> {
        self.guarding(|own| read_rows(&mut *own.connection.prepare_cached(sql).map_err(failed)?))
    }

    fn guarding(&mut self, run: impl FnOnce(&Self) -> Result<Rows, QueryError>) -> Result<Rows, QueryError> {
        let (mut stopwatch, mut steps) = (Stopwatch::start(), 0);
        let is_over = move || {
            steps += STEPS_PER_CHECK;
            steps > MAX_STEPS || stopwatch.elapsed() > MAX_TIME
        };
        self.connection.progress_handler(STEPS_PER_CHECK as i32, Some(is_over)).map_err(failed)?;
        self.guarded.store(true, Ordering::Relaxed);
        let rows = memory::limited(|| run(self));
        self.guarded.store(false, Ordering::Relaxed);
        self.connection.progress_handler(0, None::<fn() -> bool>).map_err(failed)?;
        rows
    }

    fn compile(&self, sql: &str) -> Result<Statement<'_>, QueryError> {
        let refuse = |message: &str| QueryError::Invalid { message: message.to_owned(), offset: None };
        let read_only = "only a query that reads the tables (SELECT, or WITH … SELECT) is allowed";
        if sql.contains('\0') {
            return Err(refuse("it holds a NUL character; save it as plain text in UTF-8"));
        }
        let mut statements = Batch::new(&self.connection, sql);
        let statement = match statements.next() {
            Ok(statement) => statement.ok_or(QueryError::Empty)?,
            Err(rusqlite::Error::SqlInputError { msg, offset, sql: rest, .. })
                if !msg.contains("authoriz") =>
            {
                let offset =
                    usize::try_from(offset).ok().map(|offset| sql.len().saturating_sub(rest.len()) + offset);
                return Err(QueryError::Invalid { message: msg, offset });
            }
            Err(error) if error.to_string().contains("authoriz") => return Err(refuse(read_only)),
            Err(error) => return Err(refuse(&error.to_string())),
        };
        if !statement.readonly() || statement.is_explain() != 0 || statement.column_count() == 0 {
            return Err(refuse(read_only));
        }
        match statements.next() {
            Ok(None) => Ok(statement),
            _ => {
                let mut second =
                    tokens::tokens(sql).into_iter().skip_while(|token| sql[token.clone()] != *";");
                let message = "there is more after the first statement; give a single query".to_owned();
                Err(QueryError::Invalid { message, offset: second.nth(1).map(|token| token.start) })
            }
        }
    }
}

fn read_rows(statement: &mut Statement<'_>) -> Result<Rows, QueryError> {
    let columns: Vec<String> = statement.column_names().map(str::to_owned).collect();
    let mut cursor = statement.query([]).map_err(failed)?;
    let (mut rows, mut bytes) = (Vec::new(), 0);
    while let Some(row) = cursor.next().map_err(failed)? {
        let row: Row = (0..columns.len())
            .map(|index| row.get_ref(index).map(from_sql))
            .collect::<Result<_, _>>()
            .map_err(failed)?;
        bytes += row.iter().map(size_in_memory).sum::<usize>();
        if bytes > MAX_RESULT_BYTES {
            // Read on to the end, to tell an endless query from one that only returns too many rows.
            while cursor.next().map_err(failed)?.is_some() {}
            return Err(QueryError::Failed("it returns far too many rows".to_owned()));
        }
        rows.push(row);
    }
    Ok(Rows { columns, rows })
}

fn size_in_memory(cell: &Value) -> usize {
    let blob = if let Some(Object::Bytes(digits)) = cell.as_object() { digits.len() } else { 0 };
    size_of::<Value>() + cell.as_str().map_or(blob, str::len)
}

fn failed(error: rusqlite::Error) -> QueryError {
    match error.sqlite_error_code() {
        // The tables are so small that only an endless query can run out of memory.
        Some(ErrorCode::OperationInterrupted | ErrorCode::OutOfMemory) => QueryError::Timeout,
        _ => QueryError::Failed(error.to_string()),
    }
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn to_sql(value: &Value) -> SqlValue {
    match value {
        Value::None => SqlValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(whole) => (*whole).into(),
        Value::Float(number) => (*number).into(),
        other => other.to_string().into(),
    }
}

fn from_sql(cell: ValueRef<'_>) -> Value {
    match cell {
        ValueRef::Null => Value::None,
        ValueRef::Integer(whole) => whole.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).as_ref().into(),
        ValueRef::Blob(bytes) => Object::Bytes(crate::text::hex(bytes)).into(),
    }
}
