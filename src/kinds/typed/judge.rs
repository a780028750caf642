//! Numbers, lists, choices and groupings: whether one is right, carried, or a named mistake.

use itertools::Itertools;

use super::earlier::{EarlierAnswers, is_share};
use super::reading::{Asked, Misread};
use super::spec::{Form, Typed};
use crate::compare::{Number, paired};
use crate::kinds::kind::Verdict;
use crate::report::{Evidence, Status};
use crate::spec::instance::Instance;
use crate::spec::{Expr, Part, Problem, Symptom, common};
use crate::submission::answers::Answer;
use crate::submission::answers::matching::{NumberRule, flattened, renumbered, same};
use crate::submission::answers::spelling;
use crate::value::{Dict, Value};

/// About as far as rounding the steps to three digits can move a result.
const NEAR: f64 = 0.005;

/// Judges an exercise's typed parts in order, remembering what each can pass on to later ones.
pub struct TypedJudge<'a> {
    instance: &'a Instance<'a>,
    earlier: EarlierAnswers<'a>,
}

/// One typed answer, ready to be compared.
struct Attempt<'a> {
    part: &'a Part,
    asked: Asked,
    readings: Vec<Value>,
}

impl Attempt<'_> {
    fn matches_by(&self, value: &Value, numbers: &NumberRule<'_>) -> bool {
        self.readings.iter().any(|typed| self.asked.matches(typed, value, numbers))
    }

    fn matches(&self, value: &Value) -> bool {
        self.matches_by(value, &|typed, reference| self.part.rule.closeness.accepts(typed, reference))
    }

    /// What can be said of an answer that no named mistake gives.
    fn how_wrong(&self, typed: &Typed, reference: &Value) -> &'static str {
        let is_in_another_order =
            |own: &Value| match (&self.asked, own.as_list(), flattened(reference).as_list()) {
                (Asked::Grouping { .. }, Some(own), Some(right)) => renumbered(own) == renumbered(right),
                (Asked::List { .. }, Some(own), Some(right))
                    if right.iter().all(|item| item.as_str().is_none()) =>
                {
                    paired(own, right, |a, b| same(a, b, &|a, b| self.part.rule.closeness.accepts(a, b)))
                }
                _ => false,
            };
        let is_near = |typed: Number<'_>, reference: Number<'_>| {
            (typed.to_f64() - reference.to_f64()).abs() <= NEAR * reference.to_f64().abs()
        };
        if typed.share && !self.readings.iter().all(is_share) {
            "Not right: a rate or share lies between 0 and 1."
        } else if self.readings.iter().any(is_in_another_order) {
            "Not right as it stands: keep to the order and the numbering that the question gives."
        } else if self.matches_by(reference, &is_near) {
            "Close, but not right. If you rounded along the way, round only at the end."
        } else {
            "Not right, and not one of the usual mistakes."
        }
    }
}

impl<'a> TypedJudge<'a> {
    pub fn new<'s>(instance: &'a Instance<'a>, answer_to: impl Fn(&Part) -> &'s Answer) -> Self {
        let mut answered = 0;
        let mut numbers = Vec::new();
        for (_, part, typed) in instance.exercise.parts_of::<Typed>() {
            if matches!(typed.form, Form::Choice { .. }) {
                continue;
            }
            let text = answer_to(part).text();
            let spelling = spelling::number_or_list(&text);
            let typed: Vec<f64> = spelling.iter().flat_map(Value::leaves).filter_map(Value::as_f64).collect();
            answered += usize::from(!typed.is_empty());
            numbers.extend(typed);
        }
        Self { instance, earlier: EarlierAnswers::new(instance, answered > 1 && numbers.iter().all_equal()) }
    }

    pub fn judge(&mut self, part: &'a Part, typed: &Typed, answer: &Answer) -> Result<Verdict, Problem> {
        if let Some(verdict) = Verdict::unusable(answer) {
            return Ok(verdict);
        }
        let reference = self.instance.answers.get(&part.id);
        let asked = Asked::new(&typed.form, &self.instance.shown, reference)?;
        let (readings, misfit) = match asked.read(&answer.text()) {
            Ok(readings) => (readings, None),
            Err(Misread::Invalid(cause)) => return Ok(Verdict::unreadable(answer, &cause)),
            Err(Misread::Misshapen(cause)) if part.withheld => {
                return Ok(Verdict::new(Status::Invalid, cause));
            }
            // A mistake, or an earlier wrong answer, may give a list of another length.
            Err(Misread::Misshapen(cause)) => match asked.read_in_any_shape(&answer.text()) {
                Some(list) => (vec![list], Some(cause)),
                None => return Ok(self.misshapen(part, typed, cause)),
            },
        };
        let (Some(formula), Some(reference)) = (&part.answer, reference) else {
            return Ok(Verdict::withheld());
        };
        if *reference == Value::None {
            return Ok(Verdict::ungraded("with these numbers the part has no right answer"));
        }
        let attempt = Attempt { part, asked, readings };
        let (mut verdict, matched) = self.compare(&attempt, typed, formula, reference);
        if let Some(cause) = misfit.filter(|_| verdict.status == Status::Wrong && verdict.mistake.is_none()) {
            // Where the order is free the list is a selection, and later parts can follow from one of any size.
            if !matches!(attempt.asked, Asked::List { any_order: true, .. }) {
                return Ok(self.misshapen(part, typed, cause));
            }
            verdict.detail = cause;
        }
        let without_points = answer.text().replace('.', "");
        let has_thousands = answer
            .text()
            .split_once('.')
            .is_some_and(|(head, tail)| !head.trim_start_matches(['-', '0']).is_empty() && tail.len() == 3);
        if verdict.status == Status::Wrong
            && has_thousands
            && spelling::number(&without_points).is_ok_and(|whole| whole.as_f64() == reference.as_f64())
        {
            return Ok(Verdict::unreadable(
                answer,
                "the point may mark decimals or thousands; write thousands with no mark",
            ));
        }
        verdict.forfeits_credit = self.earlier.has_one_number_throughout;
        if verdict.status == Status::Wrong {
            verdict.evidence = self.figures(&attempt, typed);
        }
        self.remember(attempt, typed, verdict.status == Status::Correct, matched);
        Ok(verdict)
    }

    /// What the part comes to on the student's wrong earlier answers, for a marker to go by.
    pub fn carried_answer(&self, part: &Part, typed: &Typed) -> Option<String> {
        let own = self.earlier.own_values(part.answer.as_ref()?, typed);
        let is_other = |value: &Value| self.instance.answers.get(&part.id) != Some(value);
        // The last has any blank step worked out too.
        let (value, wrong_parts) =
            own.into_iter().rfind(|(value, wrong)| !wrong.is_empty() && is_other(value))?;
        Some(format!("{}, from their {}", spelling::accepted(&value, part), wrong_parts.join(" and ")))
    }

    fn misshapen(&mut self, part: &'a Part, typed: &Typed, cause: String) -> Verdict {
        self.earlier.add(part, typed, false, Vec::new());
        Verdict::wrong(None, cause)
    }

    /// The verdict, and the unrounded value that the answer matched.
    fn compare(
        &self,
        attempt: &Attempt<'_>,
        typed: &Typed,
        formula: &Expr,
        reference: &Value,
    ) -> (Verdict, Option<Value>) {
        if attempt.matches(reference) {
            return (Verdict::correct(), Some(reference.clone()));
        }
        let Instance { answers, shown, .. } = self.instance;
        let mut alternatives = attempt.part.also.iter().filter_map(|also| also.eval(&[answers, shown]).ok());
        if let Some(value) = alternatives.find(|value| attempt.matches(value)) {
            return (Verdict::correct(), Some(value));
        }
        let by_other_routes = typed.routes.iter().flat_map(|route| self.earlier.own_values(route, typed));
        let own: Vec<_> = by_other_routes
            .filter(|(_, wrong_parts)| wrong_parts.is_empty())
            .chain(
                [formula]
                    .into_iter()
                    .chain(&attempt.part.also)
                    .flat_map(|formula| self.earlier.own_values(formula, typed)),
            )
            .sorted_by_key(|(_, wrong_parts)| !wrong_parts.is_empty())
            .collect();
        if let Some((value, wrong_parts)) = own.iter().find(|(value, _)| attempt.matches(value)) {
            let verdict = match wrong_parts.iter().map(|id| format!("`{id}`")).join(" and ") {
                earlier if earlier.is_empty() => Verdict::correct(),
                earlier => {
                    Verdict::new(Status::Carried, format!("This follows correctly from your {earlier}."))
                }
            };
            return (verdict, Some(value.clone()));
        }
        if let Some((mistake, value)) = self.named_mistake(attempt, typed) {
            return (Verdict::wrong(Some(mistake), ""), value);
        }

        let closeness = attempt.part.rule.closeness;
        let targets = || [reference].into_iter().chain(own.iter().map(|(value, _)| value));
        let as_percent =
            |typed: Number<'_>, reference: Number<'_>| closeness.accepts(typed.to_f64() / 100.0, reference);
        if let Some(value) = targets().find(|value| typed.share && attempt.matches_by(value, &as_percent)) {
            let detail = "This looks like a percentage. Add the % sign, or give a number between 0 and 1.";
            return (Verdict::wrong(Some(common::PERCENT_WITHOUT_SIGN), detail), Some(value.clone()));
        }
        let shortened = |typed: Number<'_>, reference: Number<'_>| {
            closeness.accepts(typed, reference) || closeness.is_too_short(typed.to_f64(), reference.to_f64())
        };
        if let Some(value) = targets().find(|value| attempt.matches_by(value, &shortened)) {
            let detail = format!(
                "Rounded too far. Keep {} or more significant digits, or give a fraction.",
                closeness.digits
            );
            return (Verdict::wrong(Some(common::TOO_FEW_DIGITS), detail), Some(value.clone()));
        }
        (Verdict::wrong(None, attempt.how_wrong(typed, reference)), None)
    }

    /// A mistake made on the reference values is likelier than one made on the student's own.
    fn named_mistake<'p>(&self, attempt: &Attempt<'p>, typed: &Typed) -> Option<(&'p str, Option<Value>)> {
        let Instance { answers, shown, .. } = self.instance;
        let as_typed = Dict::from([(attempt.part.id.clone(), attempt.readings[0].clone())]);
        let on_reference = attempt.part.mistakes.iter().find_map(|mistake| {
            let value = match &mistake.symptom {
                Symptom::Answer(formula) => {
                    Some(formula.eval(&[answers, shown]).ok().filter(|value| attempt.matches(value))?)
                }
                Symptom::When(formula) if formula.holds(&[&as_typed, answers, shown]) == Ok(true) => None,
                _ => return None,
            };
            Some((mistake.id.as_str(), value))
        });
        on_reference.or_else(|| {
            attempt.part.mistakes.iter().find_map(|mistake| {
                let Symptom::Answer(formula) = &mistake.symptom else { return None };
                let (value, _) = self
                    .earlier
                    .own_values(formula, typed)
                    .into_iter()
                    .find(|(value, _)| attempt.matches(value))?;
                Some((mistake.id.as_str(), Some(value)))
            })
        })
    }

    fn remember(&mut self, attempt: Attempt<'a>, typed: &Typed, is_right: bool, matched: Option<Value>) {
        let reference = &self.instance.answers[&attempt.part.id];
        let mut values = match (&attempt.asked, &matched) {
            // These have no rounding, and only the match shows which order or numbering was meant.
            (
                Asked::Grouping { .. } | Asked::Groups { .. } | Asked::List { any_order: true, .. },
                Some(_),
            ) => Vec::new(),
            _ => attempt.readings.iter().map(|typed| shaped_like(typed, reference)).collect(),
        };
        values.extend(matched);
        values.dedup();
        self.earlier.add(attempt.part, typed, is_right, values);
    }

    /// A figure that cannot be drawn from a wrong answer is left out.
    fn figures(&self, attempt: &Attempt<'_>, typed: &Typed) -> Vec<Evidence> {
        let own = Dict::from([(attempt.part.id.clone(), attempt.readings[0].clone())]);
        let drawn =
            typed.figures.iter().filter_map(|name| Some((name, self.instance.figure(name, &own).ok()??)));
        drawn.map(|(name, figure)| Evidence::Figure { label: name.replace('_', " "), figure }).collect()
    }
}

/// Gives one-dimensional points back their brackets if the formulas expect them.
fn shaped_like(typed: &Value, reference: &Value) -> Value {
    match typed.as_list() {
        Some(points) if flattened(reference) != *reference => {
            points.iter().map(|point| vec![point.clone()]).collect()
        }
        _ => typed.clone(),
    }
}
