//! Stores what the solution and the reference queries give, so that a copy can judge without holding them.

use anyhow::{Result, anyhow};

use crate::grade::Grader;
use crate::grade::lab::Trouble;
use crate::grade::lab::plan::Seed;
use crate::grade::sql::Bench;
use crate::judge::lab::{Expectation, Test};
use crate::spec::{Exercise, PartKind};
use crate::value::{Dict, Value};

/// By part, the result for each case; `None` if no visible part needs any.
pub fn of(grader: &Grader, index: usize, exercise: &Exercise) -> Result<Option<Value>> {
    let mut stored = Dict::new();
    for (position, part) in exercise.parts.iter().enumerate().filter(|(_, part)| !part.rule.hidden) {
        let results = match &part.kind {
            PartKind::Sql(sql) => Bench::new(grader.pack(), exercise, part, sql, None)?.results(part),
            _ if part.is_judged_by_solution() => {
                let plan = grader.labs.plan(grader.pack(), index, Seed::Public(None)).map_err(|trouble| {
                    match trouble {
                        Trouble::Course(problem) => anyhow!(problem),
                        Trouble::Machine(cause) => anyhow!(
                            "the solution must run once for the copy to store its results, but {cause}"
                        ),
                    }
                })?;
                let result = |test: &Test| {
                    if let Test::Drawn(Expectation { result, .. }) = test { result.clone() } else { None }
                };
                plan.cases[position].iter().filter_map(|case| result(&case.test)).collect()
            }
            _ => continue,
        };
        stored.insert(part.id.clone(), results);
    }
    Ok((!stored.is_empty()).then(|| stored.into()))
}
