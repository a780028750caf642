//! Takes the solutions, and what is hidden, out of one exercise's spec.

use toml::{Table, Value};

use super::{attempts, needs};
use crate::kinds;
use crate::kinds::kind::{Context, PartCopy, ReferenceError};
use crate::spec::course::NewFiles;
use crate::spec::{Exercise, Expr};
use crate::text::extension;
use crate::value::{Dict, json};

/// The keys whose text is a formula, in a part and in the tables below it.
const FORMULAS: [&str; 11] = [
    "value", "answer", "also", "routes", "possible", "options", "items", "numbered", "holds", "when",
    "require",
];

/// Edits the spec, and returns the new files that it names. Unless `is_kept`, slow files get placeholders.
pub fn release(
    context: &Context,
    exercise: &Exercise,
    spec: &mut Table,
    students: &[String],
    is_kept: bool,
) -> Result<NewFiles, ReferenceError> {
    let (mut files, mut results) = (NewFiles::new(), Dict::new());
    spec.remove("solution");
    if let Some((table, lab)) = spec.get_mut("lab").and_then(Value::as_table_mut).zip(exercise.lab.as_ref()) {
        table.retain(|key, _| !["solution", "grading_files", "solution_files"].contains(&key));
        if !table.contains_key("starter") {
            let path =
                name_file(exercise, table, "starter", &format!("starter.{}", extension(&lab.file.name)));
            files.insert(path, lab.file.starter.clone().into_bytes());
        }
    }
    for (part, table) in exercise.parts.iter().zip(tables(spec, "part")) {
        // TOML is written with its tables last, which would change the order of a case's values.
        for (case, table) in kinds::of(part).uses().cases.iter().zip(tables(table, "case")) {
            table.extend(formulas(&case.draws.values));
        }
        strip_comments(table);
        let mut copy = PartCopy { context, exercise, part, table, students, is_kept, results: None };
        kinds::of(part).release(&mut copy)?;
        results.extend(copy.results.map(|own| (part.id.clone(), own)));
    }
    if !results.is_empty() || !is_kept {
        files.insert(
            name_file(exercise, spec, "results", "results"),
            json::write(&results.into()).into_bytes(),
        );
    }
    let (figures, names) = needs::in_use(exercise);
    if let Some(all) = spec.get_mut("figure").and_then(Value::as_table_mut) {
        all.retain(|name, _| figures.contains(&name));
    }
    let hides_some = needs::hides_some(exercise);
    let lets =
        if hides_some { needs::definitions(&exercise.lets, names) } else { exercise.lets.iter().collect() };
    spec.insert("let".to_owned(), formulas(lets).into());
    if let Some((table, variant)) =
        spec.get_mut("variant").and_then(Value::as_table_mut).zip(exercise.variant.as_ref())
    {
        if hides_some {
            let givens = exercise.given.keys().map(String::as_str).chain(exercise.drawn_files()).collect();
            *table = formulas(needs::definitions(&variant.draws.values, givens));
        } else {
            table.extend(formulas(&variant.draws.values));
        }
        // The list is needed if a value was removed too: a formula that fails rejects a draw, as a condition does.
        if hides_some && (!variant.draws.conditions.is_empty() || table.len() < variant.draws.values.len()) {
            let list =
                if is_kept { attempts::list(&context.pack, exercise, variant)? } else { attempts::blank() };
            files.insert(name_file(exercise, table, "attempts", "attempts"), list);
        }
    }
    spec.retain(|_, value| value.as_table().is_none_or(|table| !table.is_empty()));
    Ok(files)
}

/// Makes `key` name a file beside the spec, and gives that file's path in the course.
fn name_file(exercise: &Exercise, table: &mut Table, key: &str, ending: &str) -> String {
    let path = format!("{}.{ending}", exercise.path.trim_end_matches(".toml"));
    table.insert(key.to_owned(), path.rsplit('/').next().unwrap_or_default().into());
    path
}

fn tables<'a>(owner: &'a mut Table, key: &str) -> impl Iterator<Item = &'a mut Table> {
    owner.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_table_mut)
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
    crate::text::python::without_comments(formula).trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_in_quotes_is_no_comment() {
        assert_eq!(without_comments("['#1', # it's first\n \"\\\"#\"] # last"), "['#1', \n \"\\\"#\"]");
    }
}
