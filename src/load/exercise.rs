//! An exercise's top level: its texts, givens, figures and lab.

use super::exercise_keys::ExerciseFile;
use crate::kinds;
use crate::kinds::kind::{Names, Surroundings};
use crate::report::Kind;
use crate::report::figure::KINDS;
use crate::spec::read::{At, Reader, Table, Text, draws, given};
use crate::spec::{Exercise, FigureSpec, Place, is_id};
use crate::text::{is_name, suggest};
use crate::value::{Dict, json};

/// `None` if too little could be read to match the exercise with the rubric.
pub fn read(reader: &Reader<'_>) -> Option<Exercise> {
    let raw: ExerciseFile = reader.parse()?;
    let top = reader.at_offset(0);
    reader.check_format(&raw.format);
    let lost_ids =
        raw.part.iter().any(|part| part.common.id.is_none()) || reader.was_reported(&top, &["part"]);
    reader.hides_unknown_names.set(lost_ids || reader.was_reported(&top, &["given", "let"]));
    let part_ids = raw.part.iter().filter_map(|part| part.common.id.as_deref());
    reader.own_names.replace(raw.given.keys().chain(raw.lets.keys()).chain(part_ids).cloned().collect());
    let given = given::read(reader, &raw.given);
    let files = raw.lab.iter().flat_map(|lab| &lab.support).map(|name| name.as_str());
    let drawable: Vec<&str> = given.keys().map(String::as_str).chain(files).collect();
    let variant = raw.variant.as_ref().map(|table| draws::variant(reader, table, &drawable));
    let shown: Vec<&str> = raw.given.keys().map(String::as_str).collect();
    let is_drawn = |name: &str| variant.as_ref().is_some_and(|variant| variant.draws.defines(name));
    let fixed = shown.iter().copied().filter(|name| !is_drawn(name)).collect();
    let mut names = Names { shown, fixed, earlier: Vec::new() };

    let mut lets = Vec::new();
    for (name, value) in &raw.lets {
        let formula =
            draws::source(reader, value).and_then(|s| reader.formula_at(&s, reader.at(value), &names.shown));
        lets.extend(formula.map(|formula| (name.clone(), formula)));
        check_new_name(reader, name, &reader.at(value), &names.shown);
        names.shown.push(name);
    }

    let results = raw.results.as_ref().and_then(|name| stored_results(reader, name)).unwrap_or_default();
    let language = raw.lab.as_ref().and_then(|table| super::lab::language(reader, table));
    let (mut parts, mut ids, mut examples) = (Vec::new(), Vec::<&str>::new(), Vec::new());
    for table in &raw.part {
        let Some(id) = reader.required(&table.common.id, "id", &reader.at(table)) else { continue };
        // Letter case does not matter in the answers file.
        let twin = ids.iter().any(|taken| taken.eq_ignore_ascii_case(id)).then_some(id.as_str());
        check_new_name(reader, id, &reader.at(id), &[&names.shown[..], twin.as_slice()].concat());
        ids.push(id.as_str());
        if reader.was_reported(&reader.at(table), &["kind", "check"]) {
            names.earlier.push(id);
            continue;
        }
        let around = Surroundings {
            reader,
            names: &names,
            lab: raw.lab.as_ref(),
            language: language.as_deref(),
            has_results: raw.results.is_some(),
        };
        let part = kinds::load(table, id, around);
        if kinds::of(&part).uses().is_carried_from {
            names.earlier.push(id);
        } else if part.kind == Kind::Typed {
            examples.push(id.as_str());
        }
        parts.push(part);
    }
    if raw.part.is_empty() && !lost_ids {
        reader.report(&top, "the exercise has no parts; add a [[part]]");
    }
    let is_whole = !lost_ids && parts.len() == raw.part.len();

    let solved = [&names.shown[..], &names.earlier, &examples].concat();
    let title = reader.required(&raw.title, "title", &top).map(|title| title.to_string());
    let exercise = Exercise {
        title: title.unwrap_or_default(),
        path: reader.path.clone(),
        prompt: reader
            .template(reader.required(&raw.prompt, "prompt", &top), &names.shown)
            .unwrap_or_default(),
        hints: raw.hints.iter().filter_map(|hint| reader.template(Some(hint), &names.shown)).collect(),
        solution: reader.template(raw.solution.as_ref(), &solved),
        figures: raw.figure.iter().map(|(name, table)| figure(reader, name, table, &solved)).collect(),
        lab: raw.lab.as_ref().and_then(|table| super::lab::read(reader, table, language, &parts)),
        id: id(reader, reader.required(&raw.id, "id", &top)?),
        given,
        variant,
        lets,
        results,
        parts,
    };
    if reader.checks_formulas() && !reader.was_reported(&top, &["figure"]) {
        check_figure_uses(reader, &exercise);
    }
    is_whole.then_some(exercise)
}

fn stored_results(reader: &Reader<'_>, name: &Text) -> Option<Dict> {
    let at = reader.at(name);
    let results = json::read(&reader.beside(name, &at)?).ok().and_then(|all| all.as_dict().cloned());
    if results.is_none() {
        reader.report(&at, "the stored results are damaged; get the copy of the course again");
    }
    results
}

fn id(reader: &Reader<'_>, id: &Text) -> String {
    if !is_id(id) {
        reader.report(&reader.at(id), "an id is made of letters, digits, `.`, `_` and `-`; rename it");
    }
    id.to_string()
}

fn check_new_name(reader: &Reader<'_>, name: &str, at: &Place, taken: &[&str]) {
    if !is_name(name) {
        reader.report(at, format!("`{name}` cannot stand in a formula; use letters, digits and `_`"));
    } else if taken.contains(&name) {
        reader.report(at, format!("the name `{name}` is already taken in this exercise; rename one"));
    }
}

fn figure(reader: &Reader<'_>, name: &str, table: &At<Table>, known: &[&str]) -> FigureSpec {
    let at = reader.at(table);
    let text = |key: &str| reader.required(&table.get(key).filter(|raw| raw.is_str()), key, &at).copied();
    let kind = text("kind").and_then(|raw| raw.as_str()).unwrap_or_default();
    let alt =
        text("alt").map(|raw| reader.template_at(raw.as_str().unwrap_or_default(), raw.offset(), known));
    let mut fields = Vec::new();
    match KINDS.iter().find(|(known_kind, ..)| *known_kind == kind) {
        Some((_, required, optional)) => {
            for key in *required {
                reader.required(&table.get(*key), key, &at);
            }
            for (key, raw) in table.iter().filter(|(key, _)| *key != "kind" && *key != "alt") {
                let keys = required.iter().chain(*optional).copied();
                if !keys.clone().any(|known_key| known_key == key) {
                    reader.report(&reader.at(raw), format!("unknown key `{key}`; {}", suggest(key, keys)));
                }
                let formula =
                    draws::source(reader, raw).and_then(|s| reader.formula_at(&s, reader.at(raw), known));
                fields.extend(formula.map(|formula| (key.clone(), formula)));
            }
        }
        None if kind.is_empty() => {}
        None => {
            reader.report(&at, format!("unknown kind `{kind}`; {}", suggest(kind, KINDS.iter().map(|k| k.0))))
        }
    }
    FigureSpec { name: name.to_owned(), kind: kind.to_owned(), alt: alt.unwrap_or_default(), fields, at }
}

/// Each figure that is asked for exists, and outside the solution none draws an answer.
fn check_figure_uses(reader: &Reader<'_>, exercise: &Exercise) {
    let is_part = |name: &str| exercise.parts.iter().any(|part| part.id == name);
    let top = reader.at_offset(0);
    let check = |name: &str, at: &Place, may_draw: &dyn Fn(&str) -> bool| {
        let Some(figure) = exercise.figures.iter().find(|figure| figure.name == name) else {
            let remedy = suggest(name, exercise.figures.iter().map(|figure| figure.name.as_str()));
            return reader.report(at, format!("there is no [figure.{name}]; {remedy}"));
        };
        let mut used =
            figure.fields.iter().flat_map(|(_, formula)| formula.names()).chain(figure.alt.names());
        if let Some(part) = used.find(|used| is_part(used) && !may_draw(used)) {
            reader
                .report(&figure.at, format!("this figure gives `{part}` away; show it only in the solution"));
        }
    };
    let part_texts = exercise.parts.iter().flat_map(|part| [Some(&part.ask), part.hint.as_ref()]).flatten();
    for text in [&exercise.prompt].into_iter().chain(&exercise.hints).chain(part_texts) {
        text.figures().for_each(|name| check(name, &top, &|_| false));
    }
    exercise.solution.iter().flat_map(|text| text.figures()).for_each(|name| check(name, &top, &|_| true));
    for part in &exercise.parts {
        kinds::of(part).uses().figures.iter().for_each(|name| check(name, &part.at, &|used| used == part.id));
    }
}
