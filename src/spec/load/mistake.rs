//! A part's `[[part.mistake]]` and `[[part.condition]]` tables.

use super::reader::Reader;
use crate::spec::raw::{At, KindName, MistakeTable, PartTable};
use crate::spec::{Condition, Mistake, Sign, common};
use crate::text::suggest;

pub struct Scopes<'a> {
    /// For feedback, which must not give an answer away.
    pub shown: &'a [&'a str],
    /// For a mistake's answer.
    pub inputs: &'a [&'a str],
    /// For formulas about the student's answer.
    pub judged: &'a [&'a str],
}

pub fn conditions(reader: &Reader<'_>, part: &PartTable, scopes: &Scopes<'_>) -> Vec<Condition> {
    let ids: Vec<&str> =
        part.mistake.iter().filter_map(|mistake| Some(mistake.id.as_ref()?.as_str())).collect();
    let mut conditions = Vec::new();
    for raw in &part.condition {
        let at = reader.at(raw);
        match &raw.mistake {
            Some(id) if !ids.contains(&id.as_str()) => {
                let remedy = suggest(id, ids.iter().copied());
                reader.report(&reader.at(id), format!("the part has no mistake `{}`; {remedy}", **id));
            }
            Some(_) => {}
            None if reader.is_spoiled(&at, &["mistake"]) => {}
            None => drop(reader.required(&raw.otherwise, "otherwise", &at)),
        }
        let otherwise = reader.template(raw.otherwise.as_ref(), scopes.shown);
        let mistake = raw.mistake.as_ref().map(|id| id.to_string());
        let holds = reader.formula(reader.required(&raw.holds, "holds", &at), scopes.judged);
        conditions.extend(holds.map(|holds| Condition { holds, otherwise, mistake }));
    }
    conditions
}

pub fn mistakes(reader: &Reader<'_>, part: &PartTable, scopes: &Scopes<'_>) -> Vec<Mistake> {
    let mut mistakes: Vec<Mistake> = Vec::new();
    for raw in &part.mistake {
        let at = reader.at(raw);
        let feedback = reader.template(reader.required(&raw.feedback, "feedback", &at), scopes.shown);
        let Some(id) = reader.required(&raw.id, "id", &at).map(|id| id.to_string()) else { continue };
        if mistakes.iter().any(|earlier| earlier.id == id) {
            reader.report(&at, format!("the part already has a mistake `{id}`; rename one"));
        }
        mistakes.push(Mistake {
            title: raw.title.as_ref().map_or_else(|| id.replace('-', " "), |title| title.to_string()),
            feedback: feedback.unwrap_or_default(),
            sign: sign(reader, part, raw, &id, scopes),
            id,
            at,
        });
    }
    mistakes
}

fn sign(
    reader: &Reader<'_>,
    part: &PartTable,
    raw: &At<MistakeTable>,
    id: &str,
    scopes: &Scopes<'_>,
) -> Sign {
    let at = reader.at(raw);
    let mut signs: Vec<Option<Sign>> = Vec::new();
    signs.extend(
        raw.answer.iter().map(|source| reader.formula(Some(source), scopes.inputs).map(Sign::Answer)),
    );
    signs.extend(raw.when.iter().map(|source| reader.formula(Some(source), scopes.judged).map(Sign::When)));
    let formulas = signs.len();
    signs.extend(raw.queries.iter().map(|queries| Some(Sign::Queries(queries.to_vec()))));
    signs.extend(raw.missing_rows.iter().filter(|flag| ***flag).map(|_| Some(Sign::MissingRows)));

    let (suits, remedy) = match (part.kind.unwrap_or_default(), &part.check) {
        (KindName::Sql, _) => (formulas == 0, "give it one of `queries` and `missing_rows`".to_owned()),
        (KindName::Example, _) => {
            (signs.is_empty(), "name it in a condition's `mistake`, with no formula".to_owned())
        }
        (_, Some(check)) => (
            signs.is_empty(),
            format!("give it no formula, and one of the check's ids: {:?}", check.symptoms()),
        ),
        _ => (formulas == signs.len(), "give it one of `answer` and `when`".to_owned()),
    };
    let is_named = part.check.iter().any(|check| check.symptoms().contains(&id))
        || part
            .condition
            .iter()
            .any(|condition| condition.mistake.as_ref().is_some_and(|named| **named == id))
        || common::ALL.iter().any(|(common, _)| *common == id);
    let is_spoiled = reader.is_spoiled(&at, &["answer", "when", "queries", "missing_rows"])
        || part.condition.iter().any(|condition| reader.is_spoiled(&reader.at(condition), &["mistake"]));
    if !suits || signs.len() > 1 || (signs.is_empty() && !is_named && !is_spoiled) {
        reader.report(&at, format!("the mistake `{id}` cannot be recognised as written; {remedy}"));
    }
    signs.pop().flatten().unwrap_or(Sign::Named)
}
