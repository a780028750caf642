//! Indexing and slicing, as NumPy does it. Ragged lists work wherever the items exist.

use super::array::from_either_end;
use super::budget::{Budget, check_nesting, check_size};
use super::{Result, array, describe, fail, quote, scalar};
use crate::text;
use crate::value::Value;

#[derive(Debug)]
pub enum Subscript<T> {
    Item(T),
    /// Start, stop and step.
    Slice([T; 3]),
}

pub fn index(target: &Value, subscripts: &[Subscript<Value>], budget: &mut Budget) -> Result<Value> {
    check_nesting(subscripts.len())?;
    if let [Subscript::Item(key @ (Value::Int(_) | Value::Str(_)))] = subscripts
        && target.as_str().is_none()
    {
        return item(target, key).cloned();
    }
    if let (Value::Str(text), [_]) = (target, subscripts) {
        budget.spend(text.len())?;
        let letters = index(&Value::List(array::iterate(target)?), subscripts, budget)?;
        return Ok(array::flatten(&letters).into_iter().filter_map(Value::as_str).collect::<String>().into());
    }
    check_lists(subscripts, budget)?;
    let selected = Selection { budget, items: 0 }.select(target, subscripts)?;
    budget.weigh(&selected)?;
    Ok(selected)
}

fn item<'a>(target: &'a Value, key: &Value) -> Result<&'a Value> {
    match (target, key) {
        (Value::Dict(entries), Value::Str(key)) => match entries.get(&**key) {
            Some(item) => Ok(item),
            None => {
                let advice = text::suggest(key, entries.keys().take(20).map(String::as_str));
                fail!("there is no key {}; {}", quote(key), text::clip(&advice, 200).escape_debug())
            }
        },
        (Value::List(items), Value::Str(key)) if let Some(item) = field(items, key) => Ok(item),
        (_, Value::Str(key)) => fail!("{} has no key {}; only dicts have keys", describe(target), quote(key)),
        (_, Value::Bool(_)) => fail!("a single True or False is not an index; use `a if condition else b`"),
        _ => {
            let (items, position) = (items(target)?, scalar::integer(key)?);
            match from_either_end(position, items.len()) {
                Some(position) => Ok(&items[position]),
                None => fail!("index {position} is outside {}; indices count from 0", describe(target)),
            }
        }
    }
}

/// NumPy's `svd` and `eigh` give tuples whose items also have names. A tuple is a plain list here.
fn field<'a>(items: &'a [Value], name: &str) -> Option<&'a Value> {
    match (items, name) {
        ([item, _, _], "U") | ([_, item, _], "S") | ([_, _, item], "Vh") => Some(item),
        ([item, _], "eigenvalues") | ([_, item], "eigenvectors") => Some(item),
        _ => None,
    }
}

fn items(target: &Value) -> Result<&[Value]> {
    match target.as_list() {
        Some(items) => Ok(items),
        None => fail!("{} cannot be indexed by position; use fewer indices, or a list", describe(target)),
    }
}

fn as_list(subscript: &Subscript<Value>) -> Option<&Value> {
    if let Subscript::Item(list @ Value::List(_)) = subscript { Some(list) } else { None }
}

fn is_mask(list: &Value) -> bool {
    let first = std::iter::successors(Some(list), |value| value.as_list()?.first()).last();
    matches!(first, Some(Value::Bool(_)))
}

/// Refuses the mixes of lists and slices for which NumPy reorders the axes.
fn check_lists(subscripts: &[Subscript<Value>], budget: &mut Budget) -> Result<()> {
    let lists: Vec<&Value> = subscripts.iter().filter_map(as_list).collect();
    for list in &lists {
        budget.weigh(list)?;
        array::shape(list)?;
    }
    let picks =
        |subscript: &Subscript<Value>| matches!(subscript, Subscript::Item(key) if *key != Value::None);
    let runs = subscripts.split(|subscript| !picks(subscript)).filter(|run| !run.is_empty()).count();
    let paired = subscripts.windows(2).any(|pair| pair.iter().all(|subscript| as_list(subscript).is_some()));
    match lists[..] {
        [] => Ok(()),
        [_] if runs == 1 => Ok(()),
        [rows, columns] if runs == 1 && paired && !is_mask(rows) && !is_mask(columns) => Ok(()),
        _ => fail!(
            "this mix of lists in one index is not supported; index in steps, as in X[rows][:, columns]"
        ),
    }
}

struct Selection<'a> {
    budget: &'a mut Budget,
    items: usize,
}

impl Selection<'_> {
    fn select(&mut self, target: &Value, subscripts: &[Subscript<Value>]) -> Result<Value> {
        self.items += 1;
        check_size(self.items)?;
        self.budget.spend(1)?;
        match subscripts {
            [] => Ok(target.clone()),
            [Subscript::Slice(bounds), rest @ ..] => {
                let items = items(target)?;
                slice(bounds, items.len())?.map(|position| self.select(&items[position], rest)).collect()
            }
            [Subscript::Item(Value::None), rest @ ..] => Ok(vec![self.select(target, rest)?].into()),
            [
                Subscript::Item(rows @ Value::List(_)),
                Subscript::Item(columns @ Value::List(_)),
                rest @ ..,
            ] => {
                let picked = array::broadcast([rows, columns], self.budget, |[row, column], _| {
                    Ok(vec![row.clone(), column.clone()].into())
                })?;
                self.select_pairs(target, &picked, rest)
            }
            [Subscript::Item(mask), rest @ ..] if mask.as_list().is_some() && is_mask(mask) => {
                let mut kept = Vec::new();
                self.keep(target, mask, &mut kept)?;
                kept.into_iter().map(|item| self.select(item, rest)).collect()
            }
            [Subscript::Item(keys), rest @ ..] => {
                array::map(keys, &mut |key| self.select(item(target, key)?, rest))
            }
        }
    }

    fn select_pairs(&mut self, target: &Value, pairs: &Value, rest: &[Subscript<Value>]) -> Result<Value> {
        match items(pairs)? {
            [row, column] if row.as_list().is_none() => self.select(item(item(target, row)?, column)?, rest),
            rows => rows.iter().map(|row| self.select_pairs(target, row, rest)).collect(),
        }
    }

    fn keep<'v>(&mut self, target: &'v Value, mask: &Value, kept: &mut Vec<&'v Value>) -> Result<()> {
        self.budget.spend(1)?;
        match (mask, target) {
            (Value::Bool(flag), _) => kept.extend(flag.then_some(target)),
            (Value::List(flags), Value::List(items)) if flags.len() == items.len() => {
                for (item, flag) in items.iter().zip(flags.iter()) {
                    self.keep(item, flag, kept)?;
                }
            }
            _ => fail!(
                "a mask needs one True or False per item, not {} for {}",
                describe(mask),
                describe(target)
            ),
        }
        Ok(())
    }
}

/// The positions that `start:stop:step` takes from `length` items.
fn slice([start, stop, step]: &[Value; 3], length: usize) -> Result<impl Iterator<Item = usize>> {
    let step = if *step == Value::None { 1 } else { scalar::integer(step)? };
    let length = length as i64;
    let (first, end) = if step > 0 { (0, length) } else { (length - 1, -1) };
    let bound = |given: &Value, default: i64| match given {
        Value::None => Ok(default),
        _ => scalar::integer(given)
            .map(|at| if at < 0 { at + length } else { at }.clamp(first.min(end), first.max(end))),
    };
    Ok(progression(bound(start, first)?, bound(stop, end)?, step)?.map(|position| position as usize))
}

/// Python's `range`.
pub fn progression(start: i64, stop: i64, step: i64) -> Result<impl ExactSizeIterator<Item = i64>> {
    if step == 0 {
        fail!("a step is zero; use a positive or a negative one");
    }
    let span = if (start < stop) == (step > 0) { start.abs_diff(stop) } else { 0 };
    let count = usize::try_from(span.div_ceil(step.unsigned_abs())).unwrap_or(usize::MAX);
    Ok((0..count).map(move |taken| start.wrapping_add(step.wrapping_mul(taken as i64))))
}
