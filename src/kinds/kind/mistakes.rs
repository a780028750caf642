//! A part's `[[part.mistake]]` and `[[part.condition]]` tables.

use super::keys::{CommonKeys, MistakeTable};
use crate::spec::read::{At, Reader};
use crate::spec::{Condition, Mistake, Symptom, common};
use crate::text::suggest;

/// How a kind of part recognises its mistakes.
#[derive(Clone, Copy)]
pub enum Recognition {
    /// By `answer` or `when`, or a condition names it.
    Formula,
    /// By `value` too.
    Expression,
    Condition,
    /// By `queries` or `missing_rows`.
    Rows,
    /// A built-in check names those with these ids.
    Check(&'static [&'static str]),
}

pub struct Scopes<'a> {
    /// The names that feedback may use. They exclude the answers, which feedback must not give away.
    pub shown: &'a [&'a str],
    /// The names that a mistake's `answer` may use.
    pub inputs: &'a [&'a str],
    /// The names that `holds` and `when` may use, the student's answer among them.
    pub judged: &'a [&'a str],
}

pub fn conditions(reader: &Reader<'_>, part: &CommonKeys, scopes: &Scopes<'_>) -> Vec<Condition> {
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
            None if reader.was_reported(&at, &["mistake"]) => {}
            None => drop(reader.required(&raw.otherwise, "otherwise", &at)),
        }
        let otherwise = reader.template(raw.otherwise.as_ref(), scopes.shown);
        let mistake = raw.mistake.as_ref().map(|id| id.to_string());
        let holds = reader.formula(reader.required(&raw.holds, "holds", &at), scopes.judged);
        conditions.extend(holds.map(|holds| Condition { holds, otherwise, mistake }));
    }
    conditions
}

pub fn mistakes(
    reader: &Reader<'_>,
    part: &CommonKeys,
    scopes: &Scopes<'_>,
    recognition: Recognition,
) -> Vec<Mistake> {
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
            symptom: symptom(reader, part, raw, &id, scopes, recognition),
            id,
            at,
        });
    }
    mistakes
}

fn symptom(
    reader: &Reader<'_>,
    part: &CommonKeys,
    raw: &At<MistakeTable>,
    id: &str,
    scopes: &Scopes<'_>,
    recognition: Recognition,
) -> Symptom {
    let at = reader.at(raw);
    let mut symptoms: Vec<Option<Symptom>> = Vec::new();
    symptoms.extend(
        raw.answer.iter().map(|source| reader.formula(Some(source), scopes.inputs).map(Symptom::Answer)),
    );
    symptoms
        .extend(raw.when.iter().map(|source| reader.formula(Some(source), scopes.judged).map(Symptom::When)));
    let formulas = symptoms.len();
    symptoms.extend(raw.value.iter().map(|code| Some(Symptom::Value(code.to_string()))));
    let with_values = symptoms.len();
    symptoms.extend(raw.queries.iter().map(|queries| Some(Symptom::Queries(queries.to_vec()))));
    symptoms.extend(raw.missing_rows.iter().filter(|flag| ***flag).map(|_| Some(Symptom::MissingRows)));

    let (suits, remedy) = match recognition {
        Recognition::Expression => {
            (with_values == symptoms.len(), "give it one of `value`, `answer` and `when`".to_owned())
        }
        Recognition::Rows => (with_values == 0, "give it one of `queries` and `missing_rows`".to_owned()),
        Recognition::Condition => {
            (symptoms.is_empty(), "name it in a condition's `mistake`, with no formula".to_owned())
        }
        Recognition::Check(ids) => {
            (symptoms.is_empty(), format!("give it no formula, and one of the check's ids: {ids:?}"))
        }
        Recognition::Formula => (formulas == symptoms.len(), "give it one of `answer` and `when`".to_owned()),
    };
    let is_named = matches!(recognition, Recognition::Check(ids) if ids.contains(&id))
        || part
            .condition
            .iter()
            .any(|condition| condition.mistake.as_ref().is_some_and(|named| **named == id))
        || common::ALL.iter().any(|(common, _)| *common == id);
    let was_reported = reader.was_reported(&at, &["answer", "when", "value", "queries", "missing_rows"])
        || part.condition.iter().any(|condition| reader.was_reported(&reader.at(condition), &["mistake"]));
    if !suits || symptoms.len() > 1 || (symptoms.is_empty() && !is_named && !was_reported) {
        reader.report(&at, format!("the mistake `{id}` cannot be recognised as written; {remedy}"));
    }
    symptoms.pop().flatten().unwrap_or(Symptom::Named)
}
