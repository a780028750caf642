//! Cuts tables down to the fewest rows on which a query still fails.

use crate::run::sql::{Reference, Table};

/// Each try runs two queries, and a slow query must not make the report slow.
const MAX_TRIES: usize = 200;

/// Drops ever shorter runs of rows for as long as `still_fails`.
pub fn smallest(
    tables: &[Table],
    references: &[Reference],
    mut still_fails: impl FnMut(&[Table]) -> bool,
) -> Vec<Table> {
    let mut best = tables.to_vec();
    let mut tries = 0..MAX_TRIES;
    for index in 0..best.len() {
        let mut run = best[index].rows.len().div_ceil(2);
        while run > 0 {
            let mut start = 0;
            while start < best[index].rows.len() && tries.next().is_some() {
                let mut smaller = best.clone();
                smaller[index].rows.drain(start..(start + run).min(best[index].rows.len()));
                drop_orphans(&mut smaller, references);
                if still_fails(&smaller) {
                    best = smaller;
                } else {
                    start += run;
                }
            }
            run = if run == 1 { 0 } else { run.min(best[index].rows.len()).div_ceil(2) };
        }
    }
    best
}

fn drop_orphans(tables: &mut [Table], references: &[Reference]) {
    for Reference { from, to } in references {
        let keys: Vec<_> = tables[to.0].rows.iter().map(|row| row[to.1].clone()).collect();
        tables[from.0]
            .rows
            .retain(|row| row[from.1] == crate::value::Value::None || keys.contains(&row[from.1]));
    }
}
