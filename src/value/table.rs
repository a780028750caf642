//! A data frame or a series, from whichever library.

use std::sync::Arc;

use itertools::Itertools;

use super::Value;

/// A data frame or a series. All its columns have the same length.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// A series has one column, whose name does not count.
    pub is_series: bool,
    /// The row labels, a column for each level. A table with none has only row numbers.
    pub index: Vec<Column>,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// `Value::None` if it has no name.
    pub name: Value,
    /// A missing value is `Value::None`.
    pub cells: Arc<[Value]>,
}

impl Column {
    pub fn new(name: Value, cells: &[Value]) -> Self {
        let is_nan = |cell: &Value| matches!(cell, Value::Float(number) if number.is_nan());
        // With several levels of column names, `reset_index` gives `("x", "")`. That is read as `"x"`.
        let name = match name.as_list() {
            Some([first, rest @ ..]) if rest.iter().all(|level| level.as_str() == Some("")) => first.clone(),
            _ => name,
        };
        Self {
            name,
            cells: cells.iter().map(|cell| if is_nan(cell) { Value::None } else { cell.clone() }).collect(),
        }
    }
}

impl Table {
    /// `None` if the columns differ in length, or a series has not exactly one.
    pub fn new(is_series: bool, index: Vec<Column>, columns: Vec<Column>) -> Option<Self> {
        let is_even = index.iter().chain(&columns).map(|column| column.cells.len()).all_equal();
        (is_even && (!is_series || columns.len() == 1)).then_some(Self { is_series, index, columns })
    }

    pub fn rows(&self) -> usize {
        self.index.iter().chain(&self.columns).next().map_or(0, |column| column.cells.len())
    }

    /// Each row's label: a list where the index has several levels.
    pub fn labels(&self) -> Vec<Value> {
        let label = |row: usize| match &self.index[..] {
            [] => row.into(),
            [level] => level.cells[row].clone(),
            levels => levels.iter().map(|level| level.cells[row].clone()).collect(),
        };
        (0..self.rows()).map(label).collect()
    }

    /// A series' values, or a data frame's rows, each as a series labelled by the columns' names.
    pub fn items(&self) -> Arc<[Value]> {
        if self.is_series {
            return Arc::clone(&self.columns[0].cells);
        }
        let unnamed = |cells| Column { name: Value::None, cells };
        let names = unnamed(self.columns.iter().map(|column| column.name.clone()).collect());
        let row = |row: usize| {
            let cells = unnamed(self.columns.iter().map(|column| column.cells[row].clone()).collect());
            super::Object::Table(Self { is_series: true, index: vec![names.clone()], columns: vec![cells] })
                .into()
        };
        (0..self.rows()).map(row).collect()
    }

    /// A data frame's columns by name, each as a series with the frame's labels.
    pub fn series(&self) -> Vec<[Value; 2]> {
        let series = |column: &Column| {
            let series = Self { is_series: true, index: self.index.clone(), columns: vec![column.clone()] };
            [column.name.clone(), super::Object::Table(series).into()]
        };
        self.columns.iter().map(series).collect()
    }

    /// The table as a dict if its labels are distinct texts, and otherwise as a list.
    pub fn to_collection(&self) -> Value {
        let (labels, items) = (self.labels(), self.items());
        let names: Option<Vec<&str>> = labels.iter().map(Value::as_str).collect();
        match names.filter(|names| !names.is_empty() && names.iter().all_unique()) {
            Some(names) => Value::dict(names.into_iter().zip(items.iter().cloned())),
            None => Value::List(items),
        }
    }
}
