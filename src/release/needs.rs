//! What the visible parts of an exercise depend on.

use itertools::Itertools;

use crate::spec::{Exercise, Expr, Part, PartKind, Problem, Sign};

pub fn hides_lab(exercise: &Exercise) -> bool {
    exercise.parts.iter().any(|part| part.rule.hidden && matches!(part.kind, PartKind::Lab(_)))
}

/// A problem for each visible part that cannot be judged without something hidden.
pub fn unmet(exercise: &Exercise) -> Vec<Problem> {
    let is_hidden = |name: &&str| exercise.parts.iter().any(|part| part.rule.hidden && part.id == *name);
    let unmet = |part: &Part| {
        let id = &part.id;
        let cause = match &part.kind {
            PartKind::Lab(_) => return None,
            kind => {
                let is_field = |name: &&str| matches!(kind, PartKind::Example { fields } if fields.iter().any(|f| f == name));
                let used = judging_formulas(part)
                    .flat_map(Expr::names)
                    .filter(|name| is_hidden(name) && !is_field(name));
                let used = Some(used.unique().map(|name| format!("`{name}`")).join(" and "))
                    .filter(|used| !used.is_empty())?;
                format!(
                    "`{id}` is judged from the hidden {used}; hide `{id}` too, or write its formulas from the givens"
                )
            }
        };
        Some(part.at.problem(cause))
    };
    exercise.parts.iter().filter(|part| !part.rule.hidden).filter_map(unmet).collect()
}

fn judging_formulas(part: &Part) -> impl Iterator<Item = &Expr> {
    let typed = if let PartKind::Typed(typed) = &part.kind { Some(typed) } else { None };
    let signs = part.mistakes.iter().filter_map(|mistake| match &mistake.sign {
        Sign::Answer(formula) | Sign::When(formula) => Some(formula),
        _ => None,
    });
    let others = typed.into_iter().flat_map(|typed| typed.routes.iter().chain(&typed.possible));
    part.answer
        .iter()
        .chain(&part.also)
        .chain(others)
        .chain(part.conditions.iter().map(|condition| &condition.holds))
        .chain(signs)
}

/// The figures and names that are still in use once the hidden parts and the worked solution are gone.
pub fn in_use(exercise: &Exercise) -> (Vec<&str>, Vec<&str>) {
    let mut texts = vec![&exercise.prompt];
    texts.extend(&exercise.hints);
    let (mut formulas, mut figures) = (Vec::new(), Vec::new());
    for part in &exercise.parts {
        texts.extend([&part.ask].into_iter().chain(&part.hint));
        if let PartKind::Typed(typed) = &part.kind {
            formulas.extend(typed.form.formulas());
            figures.extend(typed.figures.iter().map(String::as_str).filter(|_| !part.rule.hidden));
        }
        if !part.rule.hidden {
            texts.extend(part.mistakes.iter().map(|mistake| &mistake.feedback));
            texts.extend(part.conditions.iter().flat_map(|condition| &condition.otherwise));
            // A lab's formulas see its cases' values, and no `[let]`.
            formulas.extend(judging_formulas(part).filter(|_| !matches!(part.kind, PartKind::Lab(_))));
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
