//! Tables of formulas: `[variant]`, `[let]` and each `[[part.case]]`.

use super::given::from_toml;
use super::reader::Reader;
use super::{At, Table, Text};
use crate::formula::has_keyword_arguments;
use crate::spec::draws::{Attempts, Draws, Variant};
use crate::spec::{CaseSpec, Expr, Place};
use crate::text::{is_name, suggest};

const MAX_REPEAT: i64 = 1000;

/// A string is a formula, and any other TOML value stands for itself.
pub fn source(reader: &Reader<'_>, raw: &At<toml::Value>) -> Option<String> {
    match raw.as_str() {
        Some(source) => Some(source.to_owned()),
        None => {
            from_toml(raw).map(|value| value.to_python()).map_err(|e| reader.report(&reader.at(raw), e)).ok()
        }
    }
}

/// `drawable` names the givens, and the lab's `support` files.
pub fn variant(reader: &Reader<'_>, table: &At<Table>, drawable: &[&str]) -> Variant {
    let problems = reader.problem_count();
    let draws = draws(reader, table, &["attempts"], &[]);
    if reader.problem_count() == problems && !reader.hides_unknown_names.get() && reader.checks_formulas() {
        check_uses(reader, &draws, drawable);
    }
    let attempts = table.get("attempts").and_then(|name| {
        let bytes = reader.beside(name.as_str().unwrap_or_default(), &reader.at(name))?;
        let attempts = Attempts::read(bytes);
        if attempts.is_none() {
            reader
                .report(&reader.at(name), "the list of attempts is damaged; get a fresh copy of the course");
        }
        attempts
    });
    Variant { draws, attempts }
}

/// Reports drawn names that nothing uses, since a misspelt given would quietly keep its textbook value.
fn check_uses(reader: &Reader<'_>, draws: &Draws, drawable: &[&str]) {
    let formulas = || draws.values.iter().map(|(_, value)| value).chain(&draws.conditions);
    let is_idle =
        |name: &str| !drawable.contains(&name) && formulas().flat_map(Expr::names).all(|used| used != name);
    let idle: Vec<_> = draws.values.iter().filter(|(name, _)| is_idle(name)).collect();
    for (name, value) in &idle {
        let remedy = if name.contains('.') {
            "list the course's own copy of the file in the lab's `support`".to_owned()
        } else {
            suggest(name, drawable.iter().copied())
        };
        reader.report(
            &value.at,
            format!("`{name}` is not a given, and nothing in [variant] uses it; {remedy}"),
        );
    }
    if idle.is_empty() && !drawable.iter().any(|name| draws.defines(name)) {
        reader.report(&draws.at, "[variant] draws none of the givens; give a formula the name of one");
    }
}

/// `call` is the part's own, for a lab; it is `None` for SQL, whose cases make no call.
pub fn case(reader: &Reader<'_>, table: &At<Table>, call: Option<Option<&Text>>, fixed: &[&str]) -> CaseSpec {
    let draws = draws(reader, table, if call.is_some() { &["repeat", "call"] } else { &["repeat"] }, fixed);
    let repeat = table.get("repeat").map_or(1, |raw| {
        raw.as_integer().filter(|repeat| (1..=MAX_REPEAT).contains(repeat)).unwrap_or_else(|| {
            reader.report(&reader.at(raw), format!("`repeat` is out of range; use 1 to {MAX_REPEAT}"));
            1
        })
    });
    let known: Vec<&str> =
        draws.values.iter().map(|(name, _)| name.as_str()).chain(fixed.iter().copied()).collect();
    let call = call.and_then(|default| match (table.get("call"), default) {
        (Some(own), _) => function_call(reader, own.as_str().unwrap_or_default(), reader.at(own), &known),
        (None, Some(default)) => function_call(reader, default, reader.at(default), &known),
        (None, None) => reader.required(&None::<()>, "call", &draws.at).and(None),
    });
    CaseSpec { draws, repeat: repeat as usize, call }
}

fn function_call(reader: &Reader<'_>, call: &str, at: Place, known: &[&str]) -> Option<(String, Expr)> {
    let split = call.trim().strip_suffix(')').and_then(|call| call.split_once('('));
    let Some((function, arguments)) = split.filter(|(function, _)| is_name(&function.replace('.', "_")))
    else {
        reader.report(&at, format!("`{call}` is not a call; write one such as `f(X, 3)`"));
        return None;
    };
    if reader.checks_formulas() && has_keyword_arguments(call.trim()) {
        reader.report(
            &at,
            format!(
                "`{call}` names an argument, but arguments are positional; give only the values, in order"
            ),
        );
        return None;
    }
    Some((function.to_owned(), reader.formula_at(&format!("[{arguments}]"), at, known)?))
}

fn draws(reader: &Reader<'_>, table: &At<Table>, reserved: &[&str], fixed: &[&str]) -> Draws {
    let mut known = fixed.to_vec();
    let mut values = Vec::new();
    for (name, raw) in
        table.iter().filter(|(name, _)| *name != "require" && !reserved.contains(&name.as_str()))
    {
        let formula =
            source(reader, raw).and_then(|source| reader.random_formula(&source, reader.at(raw), &known));
        // A faulty formula still defines its name.
        let formula = formula.or_else(|| reader.formula_at("None", reader.at(raw), &[]));
        values.extend(formula.map(|formula| (name.clone(), formula)));
        known.push(name);
    }
    let mut conditions = Vec::new();
    if let Some(require) = table.get("require") {
        for raw in require.as_array().map_or(std::slice::from_ref(&**require), Vec::as_slice) {
            let Some(source) = raw.as_str() else {
                reader.report(&reader.at(require), "a condition is a formula; put it in quotes");
                continue;
            };
            conditions.extend(reader.formula_at(source, reader.at_text(source, require.offset()), &known));
        }
    }
    Draws { values, conditions, at: reader.at(table) }
}
