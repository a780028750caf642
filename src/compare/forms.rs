//! Tables that have the right values and are laid out otherwise, which a person should judge.

use itertools::Itertools;

use crate::value::{Column, Table, Value};

#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// It has the column that `reset_index` makes of leftover row numbers.
    RowNumbers,
    /// All its columns lie under one more heading, as `pivot_table` gives for a list of `values`.
    OuterHeading,
    /// It is a series, and has none of the expected labels.
    OtherLabels,
    /// It has none of the expected headings.
    OtherHeadings,
}

impl Form {
    pub const ALL: [Self; 4] = [Self::RowNumbers, Self::OuterHeading, Self::OtherLabels, Self::OtherHeadings];

    /// The table without this peculiarity, if it has it.
    pub fn undone(self, table: &Table, expected: &Table) -> Option<Table> {
        let (mut index, mut columns) = (table.index.clone(), table.columns.clone());
        match self {
            Self::RowNumbers => {
                let first = columns.first().filter(|_| !table.is_series)?;
                first.name.as_str().filter(|name| ["index", "level_0"].contains(name))?;
                first.cells.iter().all(|cell| matches!(cell, Value::Int(_))).then(|| columns.remove(0))?;
            }
            Self::OuterHeading => {
                let names: Vec<&[Value]> =
                    table.columns.iter().map(|own| own.name.as_list()).collect::<Option<_>>()?;
                names.iter().map(|name| name.first()).all_equal_value().ok()?;
                for (column, name) in columns.iter_mut().zip(names) {
                    let [_, inner] = name else { return None };
                    column.name = inner.clone();
                }
            }
            Self::OtherLabels => {
                let (own, due) = (table.labels(), expected.labels());
                let are_other = own.first().is_some_and(|label| !due.contains(label))
                    && due.first().is_some_and(|label| !own.contains(label));
                (table.is_series && expected.is_series && own.len() > 2 && are_other)
                    .then(|| index = expected.index.clone())?;
            }
            Self::OtherHeadings => {
                let is_new = |own: &Column| expected.columns.iter().all(|due| due.name != own.name);
                let is_as_wide = columns.len() > 1 && columns.len() == expected.columns.len();
                (is_as_wide && columns.iter().all(is_new)).then_some(())?;
                columns.iter_mut().zip(&expected.columns).for_each(|(own, due)| own.name = due.name.clone());
            }
        }
        Table::new(table.is_series, index, columns)
    }

    /// To follow a part's name.
    pub fn doubt(self) -> &'static str {
        match self {
            Self::RowNumbers => "is right but for a column of row numbers",
            Self::OuterHeading => "is right but for an extra heading above its columns",
            Self::OtherLabels => "has the right values under other labels",
            Self::OtherHeadings => "has the right values under other headings",
        }
    }
}
