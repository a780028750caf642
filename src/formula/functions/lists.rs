//! Making, ordering and reshaping lists.

use std::cmp::Ordering;

use super::{Call, Function, count, function};
use crate::formula::array::{self, flatten, iterate};
use crate::formula::scalar::{self, Binary};
use crate::formula::{Result, describe, fail, index, truth};
use crate::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("len", "items", len),
    function("range", "start, stop=, step=1", range),
    function("zip", "*lists", zip),
    function("enumerate", "items, start=0", enumerate),
    function("all", "items", |call| Ok((!finds(call.get(0), false)?).into())),
    function("any", "items", |call| Ok(finds(call.get(0), true)?.into())),
    function("sorted", "items, *, reverse=False", sorted),
    function("argsort", "items", |call| argsort(call.get(0), call)),
    function("unique", "items", unique),
    function("concatenate", "lists, *, axis=0", concatenate),
    function("repeat", "items, repeats", repeat),
    function("ravel", "items", |call| Ok(flatten(call.get(0)).into_iter().cloned().collect())),
    function("shape", "items", |call| array::shape(call.get(0)).map(Value::from)),
    function("cumsum", "items", cumsum),
    function("diff", "items", |call| diff(call.get(0))),
    function("where", "condition, a, b", choose),
];

/// Whether anything inside has this truth value.
pub fn finds(value: &Value, wanted: bool) -> Result<bool> {
    match value.as_list() {
        Some(items) => items.iter().try_fold(false, |found, item| Ok(found || finds(item, wanted)?)),
        None => Ok(truth(value)? == wanted),
    }
}

fn len(call: &mut Call) -> Result<Value> {
    Ok(match call.get(0) {
        Value::Dict(entries) => entries.len(),
        Value::Str(text) => text.chars().count(),
        other => iterate(other)?.len(),
    }
    .into())
}

fn range(call: &mut Call) -> Result<Value> {
    let first = scalar::integer(call.get(0))?;
    let (start, stop) = call.integer(1)?.map_or((0, first), |stop| (first, stop));
    let numbers = index::progression(start, stop, call.integer(2)?.unwrap_or(1))?;
    call.budget.reserve(&[numbers.len()])?;
    Ok(numbers.collect())
}

fn zip(call: &mut Call) -> Result<Value> {
    let lists = call.arguments.iter().map(iterate).collect::<Result<Vec<_>>>()?;
    let length = lists.iter().map(|items| items.len()).min().unwrap_or(0);
    call.budget.reserve(&[length, lists.len()])?;
    Ok((0..length)
        .map(|position| lists.iter().map(|items| items[position].clone()).collect::<Value>())
        .collect())
}

fn enumerate(call: &mut Call) -> Result<Value> {
    let (items, start) = (iterate(call.get(0))?, call.integer(1)?.unwrap_or(0));
    call.budget.reserve(&[items.len(), 2])?;
    let pair =
        |(offset, item): (i64, &Value)| Ok(vec![scalar::whole(start.checked_add(offset))?, item.clone()]);
    (0..).zip(items.iter()).map(pair).collect()
}

/// A stable argsort. It is a hand-written merge sort because the standard sort may panic on items that
/// have no order, such as text among numbers.
fn ranking(items: &[&Value], first: Ordering) -> Result<Vec<usize>> {
    let mut positions: Vec<usize> = (0..items.len()).collect();
    let mut run = 1;
    while run < items.len() {
        let mut merged = Vec::with_capacity(items.len());
        for pair in positions.chunks(2 * run) {
            let (mut left, mut right) = pair.split_at(run.min(pair.len()));
            while let ([a, ..], [b, ..]) = (left, right) {
                let source =
                    if scalar::order(items[*b], items[*a])? == first { &mut right } else { &mut left };
                merged.extend(source.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        (positions, run) = (merged, 2 * run);
    }
    Ok(positions)
}

fn rank(items: &[&Value], first: Ordering, call: &mut Call) -> Result<Vec<usize>> {
    let size = items.iter().map(|item| call.budget.weigh(item)).sum::<Result<usize>>()?;
    call.budget.spend(size * items.len().max(1).ilog2() as usize)?;
    ranking(items, first)
}

fn sorted(call: &mut Call) -> Result<Value> {
    let items = iterate(call.get(0))?;
    let first = if truth(call.get(1))? { Ordering::Greater } else { Ordering::Less };
    let positions = rank(&items.iter().collect::<Vec<_>>(), first, call)?;
    Ok(positions.into_iter().map(|position| items[position].clone()).collect())
}

fn argsort(value: &Value, call: &mut Call) -> Result<Value> {
    if array::shape(value)?.len() > 1 {
        return iterate(value)?.iter().map(|row| argsort(row, call)).collect();
    }
    rank(&flatten(value), Ordering::Less, call).map(Value::from)
}

fn unique(call: &mut Call) -> Result<Value> {
    let items = flatten(call.get(0));
    let mut positions = rank(&items, Ordering::Less, call)?;
    positions.dedup_by(|a, b| scalar::equal(items[*a], items[*b]));
    Ok(positions.into_iter().map(|position| items[position].clone()).collect())
}

fn concatenate(call: &mut Call) -> Result<Value> {
    fn along(lists: &[&[Value]], axis: usize) -> Value {
        if axis == 0 {
            return lists.concat().into();
        }
        let rows = |row: usize| lists.iter().filter_map(|list| list[row].as_list()).collect::<Vec<_>>();
        (0..lists[0].len()).map(|row| along(&rows(row), axis - 1)).collect()
    }
    let lists = iterate(call.get(0))?;
    if let Some(other) = lists.iter().find(|list| list.as_list().is_none()) {
        fail!(
            "expected lists, not {}; write concatenate([a, b]), with a single value as [x]",
            describe(other)
        );
    }
    let filled: Vec<&Value> = lists.iter().filter(|list| list.as_list() != Some(&[])).collect();
    let Some(first) = filled.first() else { return Ok(Value::List([].into())) };
    let expected = array::shape(first)?;
    let axis = array::axis(call.integer(1)?.unwrap_or(0), expected.len())?;
    for list in &filled {
        let shape = array::shape(list)?;
        if shape.len() != expected.len() || (0..shape.len()).any(|at| at != axis && shape[at] != expected[at])
        {
            fail!("shapes {expected:?} and {shape:?} do not match; they may differ only along axis {axis}");
        }
    }
    Ok(along(&filled.into_iter().filter_map(Value::as_list).collect::<Vec<_>>(), axis))
}

fn repeat(call: &mut Call) -> Result<Value> {
    let items = flatten(call.get(0));
    let mut counts = flatten(call.get(1)).into_iter().map(count).collect::<Result<Vec<_>>>()?;
    if let [each] = counts[..] {
        counts = vec![each; items.len()];
    }
    if counts.len() != items.len() {
        fail!("there are {} counts for {} items; give one count, or one each", counts.len(), items.len());
    }
    call.budget.reserve(&[counts.iter().copied().fold(0, usize::saturating_add)])?;
    Ok(items
        .into_iter()
        .zip(counts)
        .flat_map(|(item, times)| std::iter::repeat_n(item.clone(), times))
        .collect())
}

fn cumsum(call: &mut Call) -> Result<Value> {
    let mut total = Value::Int(0);
    let running = flatten(call.get(0)).into_iter().map(|item| {
        total = Binary::Add.on_numbers(&total, item)?;
        Ok(total.clone())
    });
    running.collect()
}

fn diff(value: &Value) -> Result<Value> {
    let items = iterate(value)?;
    if array::shape(value)?.len() > 1 {
        return items.iter().map(diff).collect();
    }
    let step = |pair: &[Value]| match pair {
        [Value::Bool(a), Value::Bool(b)] => Ok(Value::Bool(a != b)),
        _ => Binary::Subtract.on_numbers(&pair[1], &pair[0]),
    };
    items.windows(2).map(step).collect()
}

fn choose(call: &mut Call) -> Result<Value> {
    array::broadcast([call.get(0), call.get(1), call.get(2)], call.budget, |[condition, a, b], _| {
        Ok(if truth(condition)? { a } else { b }.clone())
    })
}
