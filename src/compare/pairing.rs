//! Pairs the items of two collections whose order is free, when numbers need only be close.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Tolerance;
use crate::value::{Object, Value};

/// Once this many items are known to have no partner, the search for more stops.
const ENOUGH_UNPAIRED: usize = 20;

/// The positions of items that have no partner. Both are empty when all are paired.
#[derive(Debug, Default, PartialEq)]
pub struct Unpaired {
    pub got: Vec<usize>,
    pub expected: Vec<usize>,
}

impl Unpaired {
    pub fn is_empty(&self) -> bool {
        self.got.is_empty() && self.expected.is_empty()
    }
}

/// Whether the two lists can be paired one to one so that every pair `fits`.
pub fn paired<A, B>(left: &[A], right: &[B], fits: impl Fn(&A, &B) -> bool) -> bool {
    left.len() == right.len() && pair_up(left.len(), right.len(), |a, b| fits(&left[a], &right[b])).is_empty()
}

/// Pairs large collections quickly, by trying only items whose [`outline`]s are alike in all but the last digits.
pub fn unpaired(
    got: &[Value],
    expected: &[Value],
    tolerance: &Tolerance,
    fits: impl Fn(usize, usize) -> bool,
) -> Unpaired {
    if got.len() == expected.len() && (0..got.len()).all(|at| fits(at, at)) {
        return Unpaired::default();
    }
    let numbers = [got, expected].map(|items| items.iter().map(numbers_in).collect::<Vec<_>>());
    let ranges = Ranges::new(numbers.iter().flatten().flatten().copied().collect(), tolerance);
    let mut groups: HashMap<u64, [Vec<usize>; 2]> = HashMap::new();
    for (side, items) in [got, expected].into_iter().enumerate() {
        for (at, item) in items.iter().enumerate() {
            groups.entry(ranges.key(item)).or_default()[side].push(at);
        }
    }
    let mut all = Unpaired::default();
    for mut group in groups.into_values() {
        for (members, numbers) in group.iter_mut().zip(&numbers) {
            members
                .sort_by(|a, b| numbers[*a].partial_cmp(&numbers[*b]).unwrap_or(std::cmp::Ordering::Equal));
        }
        let [got, expected] = group;
        let rest = pair_up(got.len(), expected.len(), |a, b| fits(got[a], expected[b]));
        all.got.extend(rest.got.into_iter().map(|at| got[at]));
        all.expected.extend(rest.expected.into_iter().map(|at| expected[at]));
    }
    all.got.sort_unstable();
    all.expected.sort_unstable();
    all
}

/// A largest matching, by augmenting paths. Closeness is not transitive, so the first item that fits may
/// be one that another needs.
fn pair_up(got: usize, expected: usize, fits: impl Fn(usize, usize) -> bool) -> Unpaired {
    let mut owner: Vec<Option<usize>> =
        (0..expected).map(|at| (at < got && fits(at, at)).then_some(at)).collect();
    let waiting: Vec<usize> = (0..got).filter(|at| owner.get(*at).is_none_or(Option::is_none)).collect();
    let mut unpaired = Unpaired::default();
    let mut free = owner.iter().filter(|holder| holder.is_none()).count();
    for item in waiting {
        if free > 0 && augment(item, &mut owner, &fits) {
            free -= 1;
        } else {
            unpaired.got.push(item);
        }
        if unpaired.got.len() == ENOUGH_UNPAIRED {
            return unpaired;
        }
    }
    unpaired.expected = (0..expected).filter(|at| owner[*at].is_none()).collect();
    unpaired
}

/// Finds `item` a partner, re-pairing other items if it must. False if there is no way.
fn augment(item: usize, owner: &mut [Option<usize>], fits: &impl Fn(usize, usize) -> bool) -> bool {
    // For each expected item reached: the result item that wants it, and that item's current partner.
    let mut reached: HashMap<usize, (usize, Option<usize>)> = HashMap::new();
    let mut queue = VecDeque::from([(item, None)]);
    while let Some((mover, held)) = queue.pop_front() {
        // Both sides are sorted, so a partner is likeliest nearby.
        let middle = mover.min(owner.len());
        for place in itertools::interleave(middle..owner.len(), (0..middle).rev()) {
            if reached.contains_key(&place) || !fits(mover, place) {
                continue;
            }
            reached.insert(place, (mover, held));
            if let Some(holder) = owner[place] {
                queue.push_back((holder, Some(place)));
                continue;
            }
            let mut next = Some(place);
            while let Some(place) = next {
                let (mover, held) = reached[&place];
                (owner[place], next) = (Some(mover), held);
            }
            return true;
        }
    }
    false
}

/// An item reduced to nested lists of its leaves, by which [`unpaired`] groups it. Keys and types are dropped
/// because collections of different types, such as a dict and a series, can match.
pub fn outline(item: &Value) -> Value {
    let inner: Vec<Value> = match (item, item.as_object()) {
        (Value::List(items), _) => items.iter().map(outline).collect(),
        (Value::Dict(entries), _) => entries.values().map(outline).collect(),
        (_, Some(Object::Set(members))) => members.iter().map(outline).collect(),
        (_, Some(Object::Map(pairs))) => pairs.iter().map(|[_, item]| outline(item)).collect(),
        (_, Some(Object::Table(table))) => table.items().iter().map(outline).collect(),
        (_, Some(Object::Complex(real, _))) => return Value::Float(*real),
        _ => return item.clone(),
    };
    inner.into()
}

fn numbers_in(item: &Value) -> Vec<f64> {
    item.leaves().into_iter().filter_map(Value::as_f64).filter(|number| number.is_finite()).collect()
}

/// The start of each range of numbers in which every one is close to the next.
struct Ranges(Vec<f64>);

impl Ranges {
    fn new(mut numbers: Vec<f64>, tolerance: &Tolerance) -> Self {
        numbers.sort_unstable_by(f64::total_cmp);
        let is_near = |a: f64, b: f64| {
            // Dict keys and row labels are compared with the default tolerance, which may be the wider of the two.
            [tolerance, &Tolerance::default()]
                .iter()
                .any(|rule| rule.is_near(a, b, rule.computed_floor()) || rule.is_near(b, a, 0.0))
        };
        Self(numbers.chunk_by(|a, b| is_near(*a, *b)).map(|range| range[0]).collect())
    }

    /// A hash that is the same for any two items that may match.
    fn key(&self, item: &Value) -> u64 {
        let mut hash = DefaultHasher::new();
        match (item, item.as_f64(), item.as_object()) {
            (_, Some(number), _) if number.is_finite() => {
                self.0.partition_point(|start| *start <= number).hash(&mut hash)
            }
            (Value::Str(text), ..) => text.hash(&mut hash),
            (Value::List(items), ..) => {
                return items.iter().map(|item| self.key(item)).fold(0, u64::wrapping_add);
            }
            (_, _, Some(Object::Moment { time, .. })) => time.hash(&mut hash),
            (_, _, Some(Object::Time(time))) => time.hash(&mut hash),
            (_, _, Some(Object::Duration(nanoseconds))) => nanoseconds.hash(&mut hash),
            (_, _, Some(Object::Period([start, _]))) => return self.key(start),
            _ => {}
        }
        hash.finish()
    }
}
