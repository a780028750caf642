//! The mathematical functions that most builds of SQLite have, and the bundled one lacks.

use rusqlite::Connection;
use rusqlite::functions::{Context, FunctionFlags};

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const UNARY: [(&str, Unary); 10] = [
    ("floor", f64::floor),
    ("ceil", f64::ceil),
    ("ceiling", f64::ceil),
    ("trunc", f64::trunc),
    ("sqrt", f64::sqrt),
    ("exp", libm::exp),
    ("ln", libm::log),
    ("log", libm::log10),
    ("log10", libm::log10),
    ("log2", libm::log2),
];
const BINARY: [(&str, Binary); 4] = [
    ("pow", libm::pow),
    ("power", libm::pow),
    ("mod", libm::fmod),
    ("log", |base, x| libm::log(x) / libm::log(base)),
];

pub fn add(connection: &Connection) -> rusqlite::Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    for (name, function) in UNARY {
        connection.create_scalar_function(name, 1, flags, move |call| Ok(number(call, 0).map(function)))?;
    }
    for (name, function) in BINARY {
        let apply = move |call: &mut Context<'_>| {
            Ok(number(call, 0).zip(number(call, 1)).map(|(a, b)| function(a, b)))
        };
        connection.create_scalar_function(name, 2, flags, apply)?;
    }
    Ok(())
}

fn number(call: &Context<'_>, index: usize) -> Option<f64> {
    call.get(index).ok()
}
