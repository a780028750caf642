//! Follow-through: what a formula gives on the student's own answers to earlier parts.

use itertools::Itertools;

use super::spec::{Form, Typed};
use crate::spec::instance::Instance;
use crate::spec::{Expr, Part};
use crate::value::{Dict, Value};

/// Each earlier answer has a few readings, and their combinations multiply.
const MAX_COMBINATIONS: usize = 256;

pub struct EarlierAnswers<'a> {
    instance: &'a Instance<'a>,
    /// The student typed the same number everywhere, which earns no follow-through or partial credit.
    pub has_one_number_throughout: bool,
    answers: Vec<Earlier<'a>>,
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

/// An earlier part that is blank or unreadable.
struct Gap<'a> {
    part: &'a Part,
    typed: &'a Typed,
    formula: &'a Expr,
}

impl<'a> EarlierAnswers<'a> {
    pub fn new(instance: &'a Instance<'a>, has_one_number_throughout: bool) -> Self {
        Self { instance, has_one_number_throughout, answers: Vec::new() }
    }

    pub fn add(&mut self, part: &'a Part, typed: &Typed, is_right: bool, mut values: Vec<Value>) {
        values.retain(|value| is_right || self.can_carry(part, typed, value));
        self.answers.push(Earlier { id: &part.id, is_right, values });
    }

    fn can_carry(&self, part: &Part, typed: &Typed, value: &Value) -> bool {
        let own = Dict::from([(part.id.clone(), value.clone())]);
        let is_measure = matches!(typed.form, Form::Number | Form::List { groups: false, .. });
        !(is_measure && value.leaves().iter().all(|leaf| leaf.as_f64() == Some(0.0)))
            && (!typed.share || is_share(value))
            && typed.possible.iter().all(|possible| possible.holds(&[&own, &self.instance.shown]) == Ok(true))
    }

    /// Each value that a part's formula gives from the earlier answers, with the ids of the wrong parts used. A gap
    /// is tried with its reference value, and then as it works out from the answers before it.
    pub fn own_values(&self, formula: &Expr, typed: &Typed) -> Vec<(Value, Vec<String>)> {
        let mut values = self.across(&[], formula);
        let gaps = self.gaps_behind(formula);
        // A choice with no working behind it may be a guess.
        if !gaps.is_empty() && !matches!(typed.form, Form::Choice { .. }) {
            values.extend(self.across(&gaps, formula));
        }
        values
    }

    /// The gaps that a formula uses, itself or through other gaps, in the exercise's order.
    fn gaps_behind(&self, formula: &Expr) -> Vec<Gap<'a>> {
        let (mut gaps, parts) = (Vec::<Gap<'a>>::new(), self.instance.exercise.parts_of().collect_vec());
        for (_, part, typed) in parts.into_iter().rev() {
            if is_used(&part.id, formula, &gaps) && self.answers.iter().all(|own| own.id != part.id) {
                gaps.splice(..0, part.answer.as_ref().map(|formula| Gap { part, typed, formula }));
            }
        }
        gaps
    }

    fn across(&self, gaps: &[Gap<'_>], formula: &Expr) -> Vec<(Value, Vec<String>)> {
        let Instance { answers, shown, .. } = self.instance;
        let value = |OwnWork { mut values, wrong_parts }| {
            for Gap { part, typed, formula } in gaps {
                let value = formula.eval(&[&values, answers, shown]).ok()?;
                let can_carry = answers.get(&part.id) == Some(&value) || self.can_carry(part, typed, &value);
                values.insert(part.id.clone(), can_carry.then_some(value)?);
            }
            Some((formula.eval(&[&values, answers, shown]).ok()?, wrong_parts))
        };
        let used = self.answers.iter().filter(|part| is_used(part.id, formula, gaps)).collect();
        self.own_work(used).into_iter().filter_map(value).collect()
    }

    /// The sets of these answers to try in a formula, right ones alone first.
    fn own_work(&self, used: Vec<&Earlier<'_>>) -> Vec<OwnWork> {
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
}

fn is_used(id: &str, formula: &Expr, gaps: &[Gap<'_>]) -> bool {
    gaps.iter().map(|gap| gap.formula).chain([formula]).flat_map(Expr::names).contains(id)
}

pub fn is_share(value: &Value) -> bool {
    value.leaves().iter().filter_map(|leaf| leaf.as_f64()).all(|share| (0.0..=1.0).contains(&share))
}
