//! What the visible parts of an exercise depend on.

use itertools::Itertools;

use crate::kinds;
use crate::report::Kind;
use crate::spec::{Exercise, Expr, Part, Problem, Symptom};

pub fn hides_some(exercise: &Exercise) -> bool {
    exercise.parts.iter().any(|part| part.rule.hidden)
}

pub fn hides_lab(exercise: &Exercise) -> bool {
    exercise.parts.iter().any(|part| part.rule.hidden && part.kind == Kind::Lab)
}

/// A problem for each visible part that cannot be judged without something hidden.
pub fn unmet(exercise: &Exercise) -> Vec<Problem> {
    let is_hidden = |name: &&str| exercise.parts.iter().any(|part| part.rule.hidden && part.id == *name);
    let unmet = |part: &Part| {
        let (id, own_names) = (&part.id, kinds::of(part).uses().own_names);
        let used = judging_formulas(part)
            .flat_map(Expr::names)
            .filter(|name| is_hidden(name) && !own_names.iter().any(|own| own == name));
        let used = used.unique().map(|name| format!("`{name}`")).join(" and ");
        let cause = format!(
            "`{id}` is judged from the hidden {used}; hide `{id}` too, or write its formulas from the givens"
        );
        (!used.is_empty()).then(|| part.at.problem(cause))
    };
    // A lab's formulas name no other part.
    exercise
        .parts
        .iter()
        .filter(|part| !part.rule.hidden && part.kind != Kind::Lab)
        .filter_map(unmet)
        .collect()
}

fn judging_formulas(part: &Part) -> impl Iterator<Item = &Expr> {
    let symptoms = part.mistakes.iter().filter_map(|mistake| match &mistake.symptom {
        Symptom::Answer(formula) | Symptom::When(formula) => Some(formula),
        _ => None,
    });
    part.answer
        .iter()
        .chain(&part.also)
        .chain(kinds::of(part).uses().to_judge)
        .chain(part.conditions.iter().map(|condition| &condition.holds))
        .chain(symptoms)
}

/// The figures and names that are still in use once the hidden parts and the worked solution are gone.
pub fn in_use(exercise: &Exercise) -> (Vec<&str>, Vec<&str>) {
    let mut texts = vec![&exercise.prompt];
    texts.extend(&exercise.hints);
    let (mut formulas, mut figures) = (Vec::new(), Vec::new());
    for part in &exercise.parts {
        texts.extend([&part.ask].into_iter().chain(&part.hint));
        let uses = kinds::of(part).uses();
        formulas.extend(uses.to_ask);
        if !part.rule.hidden {
            texts.extend(part.mistakes.iter().map(|mistake| &mistake.feedback));
            texts.extend(part.conditions.iter().flat_map(|condition| &condition.otherwise));
            formulas.extend(judging_formulas(part));
            figures.extend(uses.figures.iter().map(String::as_str));
        }
    }
    figures.extend(texts.iter().flat_map(|text| text.figures()));
    for figure in exercise.figures.iter().filter(|figure| figures.contains(&figure.name.as_str())) {
        texts.push(&figure.alt);
        formulas.extend(figure.fields.iter().map(|(_, formula)| formula));
    }
    let names =
        formulas.into_iter().flat_map(Expr::names).chain(texts.into_iter().flat_map(|text| text.names()));
    (figures, names.collect())
}

/// Those of the definitions that the `wanted` names come from, in their own order.
pub fn definitions<'a>(all: &'a [(String, Expr)], mut wanted: Vec<&'a str>) -> Vec<&'a (String, Expr)> {
    let mut needed = Vec::new();
    for definition @ (name, formula) in all.iter().rev() {
        if wanted.contains(&name.as_str()) {
            wanted.extend(formula.names());
            needed.push(definition);
        }
    }
    needed.reverse();
    needed
}
