//! Numbers, lists, choices and groupings: closeness, follow-through and named mistakes.

use itertools::Itertools;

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

/// Each earlier answer has a few readings, and their combinations multiply.
const MAX_COMBINATIONS: usize = 256;
/// About as far as rounding the steps to three digits can move a result.
const NEAR: f64 = 0.005;

/// Judges an exercise's typed parts in order, remembering what each can pass on to later ones.
pub struct TypedJudge<'a> {
    instance: &'a Instance<'a>,
    /// The student typed the same number everywhere, which earns no follow-through or partial credit.
    has_one_number_throughout: bool,
    earlier: Vec<Earlier<'a>>,
}

struct Earlier<'a> {
    id: &'a str,
    is_right: bool,
    /// The answer as typed, and the unrounded value that it matched. Empty if nothing carries from it.
    values: Vec<Value>,
}

/// The student's own earlier answers, to stand in a formula for the reference ones.
struct OwnWork {
    values: Dict,
    wrong_parts: Vec<String>,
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
        Self {
            instance,
            has_one_number_throughout: answered > 1 && numbers.iter().all_equal(),
            earlier: Vec::new(),
        }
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
                None => return Ok(self.misshapen(part, cause)),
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
                return Ok(self.misshapen(part, cause));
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
        verdict.forfeits_credit = self.has_one_number_throughout;
        if verdict.status == Status::Wrong {
            verdict.evidence = self.figures(&attempt, typed);
        }
        self.remember(attempt, typed, verdict.status == Status::Correct, matched);
        Ok(verdict)
    }

    fn misshapen(&mut self, part: &'a Part, cause: String) -> Verdict {
        self.earlier.push(Earlier { id: &part.id, is_right: false, values: Vec::new() });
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
        let by_other_routes = typed.routes.iter().flat_map(|route| self.own_values(route));
        let own: Vec<_> = by_other_routes
            .filter(|(_, wrong_parts)| wrong_parts.is_empty())
            .chain(
                [formula].into_iter().chain(&attempt.part.also).flat_map(|formula| self.own_values(formula)),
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
        if let Some((mistake, value)) = self.named_mistake(attempt) {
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
    fn named_mistake<'p>(&self, attempt: &Attempt<'p>) -> Option<(&'p str, Option<Value>)> {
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
                let (value, _) =
                    self.own_values(formula).into_iter().find(|(value, _)| attempt.matches(value))?;
                Some((mistake.id.as_str(), Some(value)))
            })
        })
    }

    /// Each value that a formula gives from the student's earlier answers, with the ids of the wrong parts used.
    fn own_values(&self, formula: &Expr) -> Vec<(Value, Vec<String>)> {
        let Instance { answers, shown, .. } = self.instance;
        let value =
            |own: OwnWork| Some((formula.eval(&[&own.values, answers, shown]).ok()?, own.wrong_parts));
        self.own_work(formula).into_iter().filter_map(value).collect()
    }

    /// The sets of earlier answers to try in a formula, right ones alone first. A blank part keeps its reference value.
    fn own_work(&self, formula: &Expr) -> Vec<OwnWork> {
        let used: Vec<&Earlier<'_>> =
            self.earlier.iter().filter(|part| formula.names().any(|n| n == part.id)).collect();
        let right: Vec<&Earlier<'_>> = used.iter().copied().filter(|part| part.is_right).collect();
        let carries = right.len() < used.len() && !self.has_one_number_throughout;
        let mut work = Vec::new();
        for parts in
            [Some(right), carries.then_some(used)].into_iter().flatten().filter(|parts| !parts.is_empty())
        {
            let wrong_parts: Vec<String> =
                parts.iter().filter(|p| !p.is_right).map(|p| p.id.to_owned()).collect();
            // Try all-as-typed and all-unrounded first, so that the cap on combinations cannot drop the likeliest.
            let extremes = [<[Value]>::first, <[Value]>::last]
                .map(|pick| parts.iter().map(|part| pick(&part.values)).collect::<Option<Vec<_>>>());
            let mixtures =
                parts.iter().map(|part| &part.values).multi_cartesian_product().take(MAX_COMBINATIONS);
            work.extend(extremes.into_iter().flatten().chain(mixtures).map(|values| {
                OwnWork {
                    values: parts
                        .iter()
                        .zip(values)
                        .map(|(part, value)| (part.id.to_owned(), value.clone()))
                        .collect(),
                    wrong_parts: wrong_parts.clone(),
                }
            }));
        }
        work
    }

    fn remember(&mut self, attempt: Attempt<'a>, typed: &Typed, is_right: bool, matched: Option<Value>) {
        let id = attempt.part.id.as_str();
        let reference = &self.instance.answers[id];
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
        let is_measure = matches!(attempt.asked, Asked::Number | Asked::List { .. });
        let is_possible = |value: &Value| {
            let own = Dict::from([(id.to_owned(), value.clone())]);
            !(is_measure && value.leaves().iter().all(|leaf| leaf.as_f64() == Some(0.0)))
                && (!typed.share || is_share(value))
                && typed
                    .possible
                    .iter()
                    .all(|possible| possible.holds(&[&own, &self.instance.shown]) == Ok(true))
        };
        values.retain(|value| is_right || is_possible(value));
        self.earlier.push(Earlier { id, is_right, values });
    }

    /// A figure that cannot be drawn from a wrong answer is left out.
    fn figures(&self, attempt: &Attempt<'_>, typed: &Typed) -> Vec<Evidence> {
        let own = Dict::from([(attempt.part.id.clone(), attempt.readings[0].clone())]);
        let drawn =
            typed.figures.iter().filter_map(|name| Some((name, self.instance.figure(name, &own).ok()??)));
        drawn.map(|(name, figure)| Evidence::Figure { label: name.replace('_', " "), figure }).collect()
    }
}

fn is_share(value: &Value) -> bool {
    value.leaves().iter().filter_map(|leaf| leaf.as_f64()).all(|share| (0.0..=1.0).contains(&share))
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
