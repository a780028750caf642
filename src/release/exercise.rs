//! Takes the solutions, and what is hidden, out of one exercise's spec.

use toml::{Table, Value};

use super::{attempts, needs};
use crate::instance::Instance;
use crate::spec::course::NewFiles;
use crate::spec::{Exercise, Expr, Form, LabPart, Pack, Part, PartKind, Problem};

/// All that a hidden part keeps: what is needed to ask it, and to read an answer to it.
const KEPT: [&str; 11] =
    ["id", "kind", "ask", "hint", "options", "items", "numbered", "fields", "file", "starter", "schema"];
/// The keys whose text is a formula, in a part and in the tables below it.
const FORMULAS: [&str; 10] =
    ["answer", "also", "routes", "possible", "options", "items", "numbered", "holds", "when", "require"];

/// Takes out the worked solution, the lab's solution and the queries.
pub fn remove_solutions(exercise: &Exercise, spec: &mut Table) {
    spec.remove("solution");
    spec.get_mut("lab").and_then(Value::as_table_mut).map(|lab| lab.remove("solution"));
    for part in tables(spec, "part") {
        part.remove("query");
        for queries in tables(part, "mistake").filter_map(|mistake| mistake.get_mut("queries")) {
            *queries = Value::Array(Vec::new());
        }
    }
    let (figures, _) = needs::in_use(exercise);
    if let Some(all) = spec.get_mut("figure").and_then(Value::as_table_mut) {
        all.retain(|name, _| figures.contains(&name));
    }
    exercise.parts.iter().zip(tables(spec, "part")).for_each(|(part, table)| restate_cases(part, table));
    tables(spec, "part").for_each(strip_comments);
    // Tables are written last, which would change the order of these.
    spec.insert("let".to_owned(), formulas(&exercise.lets).into());
    if let Some((table, variant)) =
        spec.get_mut("variant").and_then(Value::as_table_mut).zip(exercise.variant.as_ref())
    {
        table.extend(formulas(&variant.draws.values));
    }
    spec.retain(|_, value| value.as_table().is_none_or(|table| !table.is_empty()));
}

/// Takes out the hidden parts' answers, and gives the new files that the spec names.
pub fn withhold(
    pack: &Pack,
    exercise: &Exercise,
    spec: &mut Table,
    list: attempts::Lister,
) -> Result<NewFiles, Problem> {
    let textbook = Instance::new(pack, exercise, None)?;
    for (part, table) in exercise.parts.iter().zip(tables(spec, "part")).filter(|(part, _)| part.rule.hidden)
    {
        hide(part, &textbook, table);
    }
    let (_, names) = needs::in_use(exercise);
    spec.insert("let".to_owned(), formulas(needs::definitions(&exercise.lets, names)).into());

    let mut files = NewFiles::new();
    if let Some(variant) = &exercise.variant {
        let givens = exercise.given.keys().map(String::as_str).collect();
        let mut draws = formulas(needs::definitions(&variant.draws.values, givens));
        // A value that fails rejects its attempt, as a condition does.
        if !variant.draws.conditions.is_empty() || draws.len() < variant.draws.values.len() {
            let path = name_file(exercise, &mut draws, "attempts");
            files.insert(path, list(pack, exercise, variant)?);
        }
        spec.insert("variant".to_owned(), draws.into());
    }
    spec.retain(|_, value| value.as_table().is_none_or(|table| !table.is_empty()));
    Ok(files)
}

/// Makes `key` name a file beside the spec, and gives that file's path in the course.
pub fn name_file(exercise: &Exercise, table: &mut Table, key: &str) -> String {
    let path = format!("{}.{key}", exercise.path.trim_end_matches(".toml"));
    table.insert(key.to_owned(), path.rsplit('/').next().unwrap_or_default().into());
    path
}

fn tables<'a>(owner: &'a mut Table, key: &str) -> impl Iterator<Item = &'a mut Table> {
    owner.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_table_mut)
}

fn hide(part: &Part, textbook: &Instance<'_>, table: &mut Table) {
    table.retain(|key, _| KEPT.contains(&key));
    let is_list = textbook.answers.get(&part.id).is_some_and(|answer| answer.as_list().is_some());
    if is_list && matches!(&part.kind, PartKind::Typed(typed) if matches!(typed.form, Form::Number)) {
        table.insert("kind".to_owned(), "list".into());
    }
    table.insert("withheld".to_owned(), true.into());
}

/// TOML is written with its tables last, which would change the order of a case's values.
fn restate_cases(part: &Part, table: &mut Table) {
    let cases = match &part.kind {
        PartKind::Sql(sql) => &sql.cases,
        PartKind::Lab(LabPart::Drawn(calls)) => &calls.cases,
        _ => return,
    };
    for (case, table) in cases.iter().zip(tables(table, "case")) {
        table.extend(formulas(&case.draws.values));
    }
}

fn formulas<'a>(definitions: impl IntoIterator<Item = &'a (String, Expr)>) -> Table {
    let entry = |(name, value): &(String, Expr)| (name.clone(), without_comments(&value.source).into());
    definitions.into_iter().map(entry).collect()
}

fn strip_comments(table: &mut Table) {
    for (key, value) in table.iter_mut() {
        // A list of options holds texts, and a list of routes or conditions holds formulas.
        let is_formula = FORMULAS.contains(&key.as_str()) && (key != "options" || value.is_str());
        let items = match value {
            Value::Array(items) => &mut items[..],
            one => std::slice::from_mut(one),
        };
        for item in items {
            match item {
                Value::Table(inner) => strip_comments(inner),
                Value::String(source) if is_formula => *source = without_comments(source),
                _ => {}
            }
        }
    }
}

fn without_comments(formula: &str) -> String {
    crate::syntax::without_comments(formula).trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_in_quotes_is_no_comment() {
        assert_eq!(without_comments("['#1', # it's first\n \"\\\"#\"] # last"), "['#1', \n \"\\\"#\"]");
    }
}
