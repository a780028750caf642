//! Compares tables: columns are paired by name, row labels count as columns, and row order may be free.

use std::fmt;

use itertools::Itertools;

use super::difference::brief;
use super::forms::Form;
use super::{Checked, Comparison, Dating, Difference, Mismatch, Shape, pairing, periods};
use crate::text::count;
use crate::value::{Column, Table, Value};

/// The most differing rows or columns that are shown.
const MAX_SHOWN: usize = 5;

#[derive(Debug)]
pub enum TableMismatch {
    /// The names of columns, and of levels of the index.
    Columns { missing: [Vec<Value>; 2], extra: [Vec<Value>; 2] },
    /// A column, or with `None` the index, writes its periods in another way. `is_all` says that nothing else differs.
    Dating { column: Option<Value>, dating: Dating, is_all: bool },
    /// Nothing differs but for its form. It keeps the mismatch that the form explains.
    Form(Form, Box<Self>),
    /// The rows are all there. `first` is the first that is out of place.
    Order { first: usize },
    /// Rows at the same positions differ in these columns.
    Cells { rows: usize, columns: Vec<Value>, got: Excerpt, expected: Excerpt },
    /// Some rows have no counterpart on the other side.
    Rows { got_rows: usize, expected_rows: usize, got: Excerpt, expected: Excerpt },
}

/// A few rows of a table, each with its position counted from 0.
#[derive(Debug)]
pub struct Excerpt {
    pub columns: Vec<Value>,
    pub rows: Vec<(usize, Vec<Value>)>,
    /// The cells that differ from the other table's, by their places in `rows` and `columns`.
    pub wrong: Vec<[usize; 2]>,
}

impl Excerpt {
    /// A table's first rows, with its index unless that is just 0, 1, 2, ….
    pub fn head(table: &Table, rows: usize) -> Self {
        let columns = || table.index.iter().filter(|_| !counts_from_zero(table)).chain(&table.columns);
        let name = |column: &Column| {
            if column.name == Value::None { "(no name)".into() } else { column.name.clone() }
        };
        let row = |row: usize| (row, columns().map(|column| column.cells[row].clone()).collect());
        Self {
            columns: columns().map(name).collect(),
            rows: (0..rows.min(table.rows())).map(row).collect(),
            wrong: Vec::new(),
        }
    }
}

/// A column of either table, before it has a partner.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    column: &'a Column,
    is_label: bool,
    /// The values of a series, whose name does not count.
    is_values: bool,
}

impl Candidate<'_> {
    fn name(&self) -> Option<&Value> {
        Some(&self.column.name).filter(|name| **name != Value::None && !self.is_values)
    }
}

/// A column of the result, and the expected one that it stands for.
type Pair<'a> = (Candidate<'a>, Candidate<'a>);

type Rule<'a> = dyn Fn(&Candidate<'_>, &Candidate<'_>) -> bool + 'a;

impl Comparison {
    pub(super) fn table(&self, got: &Value, expected: &Table) -> Checked {
        let Some(table) = got.as_table() else {
            return match got {
                Value::List(_) => {
                    // A list has no labels, so against a labelled table its order must match even with `any_order`.
                    let is_labelled = !expected.index.is_empty() && numbering(expected).is_none();
                    match expected.to_collection() {
                        Value::List(rows) if self.any_order && !is_labelled => {
                            self.members(&super::list(got, rows.len())?, &rows)
                        }
                        collection => self.value(got, &collection),
                    }
                }
                _ if super::entries(got, None).is_none() => Err(Difference::shape(Shape::Table, got)),
                _ => {
                    let (labels, items) = (expected.labels(), expected.items());
                    self.dict(
                        got,
                        &labels.into_iter().zip(items.iter().cloned()).map(Into::into).collect_vec(),
                    )
                }
            };
        };
        let Err(mismatch) = self.tables(table, expected) else { return Ok(()) };
        let explains =
            |form: &Form| form.undone(table, expected).is_some_and(|own| self.tables(&own, expected).is_ok());
        let form = Form::ALL
            .into_iter()
            .filter(|_| !matches!(*mismatch, TableMismatch::Dating { .. }))
            .find(explains);
        Err(Mismatch::Table(match form {
            Some(form) => Box::new(TableMismatch::Form(form, mismatch)),
            None => mismatch,
        })
        .into())
    }

    fn tables(&self, got: &Table, expected: &Table) -> Result<(), Box<TableMismatch>> {
        let (pairs, rows) = (pair_columns(got, expected)?, [got.rows(), expected.rows()]);
        self.rows(&pairs, rows[0], rows[1])
            .map_err(|mismatch| self.dating(&pairs, rows).map_or(mismatch, Box::new))
    }

    /// The first column that writes its periods in another way, which makes every row differ.
    fn dating(&self, pairs: &[Pair<'_>], [got_rows, expected_rows]: [usize; 2]) -> Option<TableMismatch> {
        let found = pairs.iter().map(|(own, due)| periods::of_columns(own.column, due.column)).collect_vec();
        let (first, dating) =
            pairs.iter().zip(&found).find_map(|((own, _), found)| Some((own, found.as_ref()?.0)))?;
        let restyled = pairs.iter().zip(&found).map(|((own, due), found)| {
            let column = found.as_ref().and_then(|(_, column)| column.as_ref()).unwrap_or(own.column);
            (Candidate { column, ..*own }, *due)
        });
        let is_all = self.rows(&restyled.collect_vec(), got_rows, expected_rows).is_ok();
        Some(TableMismatch::Dating {
            column: (!first.is_label).then(|| first.column.name.clone()),
            dating,
            is_all,
        })
    }

    fn rows(
        &self,
        pairs: &[Pair<'_>],
        got_rows: usize,
        expected_rows: usize,
    ) -> Result<(), Box<TableMismatch>> {
        // A label names a row, so the rubric's tolerance must not let 2019 pass for 2020.
        let same_cell = |(own, due): &Pair<'_>, a: usize, b: usize| {
            let rule = if due.is_label || own.is_label { &Self::default() } else { self };
            rule.value(&own.column.cells[a], &due.column.cells[b]).is_ok()
        };
        let same_row = |a: usize, b: usize| pairs.iter().all(|pair| same_cell(pair, a, b));
        let differing: Vec<usize> =
            (0..got_rows.min(expected_rows)).filter(|row| !same_row(*row, *row)).collect();
        if got_rows == expected_rows && differing.is_empty() {
            return Ok(());
        }
        let (own, due): (Vec<_>, Vec<_>) = pairs.iter().map(|(own, due)| (own.column, due.column)).unzip();
        let outlines = |columns: &[&Column], rows: usize| -> Vec<Value> {
            (0..rows)
                .map(|row| columns.iter().map(|column| pairing::outline(&column.cells[row])).collect())
                .collect()
        };
        let rest = pairing::unpaired(
            &outlines(&own, got_rows),
            &outlines(&due, expected_rows),
            &self.tolerance,
            same_row,
        );
        let name = |(own, due): &Pair<'_>| match (&due.column.name, &own.column.name) {
            (Value::None, Value::None) => if due.is_label { "index" } else { "value" }.into(),
            (Value::None, name) | (name, _) => name.clone(),
        };
        let excerpt = |columns: &[&Column], rows: &[usize]| Excerpt {
            columns: pairs.iter().map(name).collect(),
            rows: (rows.iter().take(MAX_SHOWN))
                .map(|row| (*row, columns.iter().map(|column| column.cells[*row].clone()).collect()))
                .collect(),
            wrong: Vec::new(),
        };
        // Each row is marked against the likest of its rivals.
        let marked = |rows: &[usize], rivals: &dyn Fn(usize) -> Vec<usize>| {
            let differences = |row: usize, rival: usize| {
                pairs.iter().positions(|pair| !same_cell(pair, row, rival)).collect_vec()
            };
            let fewest = |row: usize| {
                rivals(row).into_iter().map(|rival| differences(row, rival)).min_by_key(Vec::len)
            };
            let wrong = rows
                .iter()
                .take(MAX_SHOWN)
                .enumerate()
                .flat_map(|(at, row)| fewest(*row).into_iter().flatten().map(move |column| [at, column]));
            Excerpt { wrong: wrong.collect(), ..excerpt(&own, rows) }
        };
        let is_aligned = got_rows == expected_rows && (!self.any_order || differing == rest.got);
        Err(Box::new(match differing.first() {
            _ if rest.is_empty() && self.any_order => return Ok(()),
            Some(first) if rest.is_empty() => TableMismatch::Order { first: *first },
            _ if is_aligned => {
                let is_wrong = |pair: &&Pair<'_>| differing.iter().any(|row| !same_cell(pair, *row, *row));
                TableMismatch::Cells {
                    rows: differing.len(),
                    columns: pairs.iter().filter(is_wrong).map(name).collect(),
                    got: marked(&differing, &|row| vec![row]),
                    expected: excerpt(&due, &differing),
                }
            }
            _ => TableMismatch::Rows {
                got_rows,
                expected_rows,
                got: marked(&rest.got, &|_| rest.expected.clone()),
                expected: excerpt(&due, &rest.expected),
            },
        }))
    }
}

/// An index that may be no more than row numbers: one level of whole numbers, with no name.
fn numbering(table: &Table) -> Option<&Column> {
    let [level] = &table.index[..] else { return None };
    (level.name == Value::None && level.cells.iter().all(|cell| matches!(cell, Value::Int(_))))
        .then_some(level)
}

fn counts_from_zero(table: &Table) -> bool {
    let is_position = |(at, cell): (usize, &Value)| *cell == Value::from(at);
    table.index.is_empty()
        || numbering(table).is_some_and(|level| level.cells.iter().enumerate().all(is_position))
}

/// The columns of `table` to compare with `other`: first its index, unless that is only row numbers.
fn candidates<'a>(table: &'a Table, other: &Table) -> Vec<Candidate<'a>> {
    let counts = match (numbering(table), numbering(other)) {
        (None, _) => true,
        // The other side has real labels, so these numbers are labels too, such as cluster numbers.
        (_, None) if table.is_series && !other.index.is_empty() => true,
        _ if counts_from_zero(table) => false,
        _ if table.is_series => !counts_from_zero(other) || other.columns.len() > 1,
        // A series that was made into a data frame keeps its labels.
        _ => other.is_series && !counts_from_zero(other) && table.columns.len() == 1,
    };
    let labels = table.index.iter().filter(|_| counts).map(|column| Candidate {
        column,
        is_label: true,
        is_values: false,
    });
    let data =
        table.columns.iter().map(|column| Candidate { column, is_label: false, is_values: table.is_series });
    labels.chain(data).collect()
}

/// Pairs the columns by name, then each unnamed one with one left over on the other side, and the indexes whatever their names.
fn pair_columns<'a>(got: &'a Table, expected: &'a Table) -> Result<Vec<Pair<'a>>, Box<TableMismatch>> {
    let (mut open, due) = (candidates(got, expected), candidates(expected, got));
    let is_bare_index =
        |one: &Candidate<'_>, other: &Candidate<'_>| one.is_label && one.name().is_none() && !other.is_values;
    let rules: [&Rule<'_>; 3] = [
        &|a, b| a.name().zip(b.name()).is_some_and(|(a, b)| Comparison::default().matches(a, b)),
        // `reset_index` puts the labels first, so an index takes the first column that is left.
        &|a, b| is_bare_index(a, b) || is_bare_index(b, a),
        &|a, b| a.is_label == b.is_label && (a.is_label || a.name().is_none() || b.name().is_none()),
    ];
    let mut partners = vec![None; due.len()];
    for rule in rules {
        for (partner, due) in partners.iter_mut().zip(&due).filter(|(partner, _)| partner.is_none()) {
            *partner = open.iter().position(|own| rule(own, due)).map(|at| open.remove(at));
        }
    }
    let missing = partners.iter().zip(&due).filter(|(partner, _)| partner.is_none());
    let missing = missing.map(|(_, due)| *due).collect_vec();
    if missing.is_empty() && open.is_empty() {
        return Ok(partners.into_iter().flatten().zip(due).collect());
    }
    let names = |all: &[Candidate<'_>]| {
        [false, true].map(|is_label| {
            all.iter().filter(|own| own.is_label == is_label).map(|own| own.column.name.clone()).collect()
        })
    };
    Err(Box::new(TableMismatch::Columns { missing: names(&missing), extra: names(&open) }))
}

fn listed(names: &[Value]) -> String {
    let name = |name: &Value| if *name == Value::None { "one with no name".to_owned() } else { brief(name) };
    let more = names.len().checked_sub(MAX_SHOWN).filter(|more| *more > 0).map(|more| format!("{more} more"));
    names.iter().take(MAX_SHOWN).map(name).chain(more).join(", ")
}

impl fmt::Display for TableMismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Columns { missing, extra } => {
                let sides = [("lacks", missing, ""), ("has", extra, " that it should not")];
                let sentences = sides.into_iter().flat_map(|(verb, [columns, levels], end)| {
                    let index = if levels.len() == 1 {
                        "an index".to_owned()
                    } else {
                        count(levels.len(), "index level")
                    };
                    [(count(columns.len(), "column"), columns), (index, levels)].map(|(what, names)| {
                        (!names.is_empty())
                            .then(|| format!("The table {verb} {what}{end}: {}.", listed(names)))
                    })
                });
                f.write_str(&sentences.flatten().join(" "))
            }
            Self::Dating { column, dating, is_all } => {
                let place = match column {
                    None => "In the index".to_owned(),
                    Some(Value::None) => "In the values".to_owned(),
                    Some(name) => format!("Under {}", brief(name)),
                };
                let rest = if *is_all { "The rest is right." } else { "Something else differs too." };
                write!(f, "{place}, you have {dating} {rest}")
            }
            Self::Form(Form::RowNumbers, _) => {
                write!(f, "The table {}. Use `reset_index(drop=True)`.", Form::RowNumbers.doubt())
            }
            Self::Form(Form::OtherHeadings, columns) => write!(f, "{columns} Its values are right."),
            Self::Form(form, _) => write!(f, "The table {}.", form.doubt()),
            Self::Order { first } => {
                write!(
                    f,
                    "The rows are right, but their order is not, from row {first} on (counting from 0)."
                )
            }
            Self::Cells { rows, columns, .. } => {
                write!(f, "The table is wrong in {}, under {}.", count(*rows, "row"), listed(columns))
            }
            Self::Rows { got_rows, expected_rows, .. } if got_rows != expected_rows => {
                write!(f, "The table has {}, and should have {expected_rows}.", count(*got_rows, "row"))
            }
            Self::Rows { .. } => f.write_str("Some of the table's rows are not among those expected."),
        }
    }
}
