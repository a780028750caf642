//! What every seeded function owes: a seed repeats, seeds differ, and the global generators are left alone.

use std::sync::Arc;

use super::{Case, Fault};
use crate::call::{Call, Returned};
use crate::value::Value;

pub const DEFAULT_SEED: i64 = 21;
pub const LARGEST_SEED: i64 = u32::MAX as i64;

/// A call, with the way to read from its result what the seed decides.
#[derive(Clone)]
pub struct Seeded {
    pub call: Call,
    pub decided: Arc<Decided>,
}

type Decided = dyn Fn(&Value) -> Result<Value, Fault> + Send + Sync;

/// A call that must agree with the first, what to say if it does not, and the mistake that this shows.
pub struct Twin {
    pub seeded: Seeded,
    pub broke: &'static str,
    pub mistake: Option<&'static str>,
}

fn decisions(seeded: &[Seeded], results: &[&Returned]) -> Result<Vec<Value>, Fault> {
    if let Some(position) = results.iter().position(|result| result.disturbed_generators) {
        let broke = "The call changed the state of `random` or `numpy.random`.";
        return Err(Fault::new(broke).named("global-rng").in_calls(&[position]));
    }
    let decide = |(position, result): (usize, &&Returned)| {
        (seeded[position].decided)(&result.value).map_err(|fault| fault.in_calls(&[position]))
    };
    results.iter().enumerate().map(decide).collect()
}

fn case(seeded: Vec<Seeded>, test: impl Fn(&[Value]) -> Result<(), Fault> + Send + Sync + 'static) -> Case {
    let calls = seeded.iter().map(|seeded| seeded.call.clone().watched()).collect();
    Case::new(calls, move |results| test(&decisions(&seeded, results)?))
}

/// The call is made twice here and once under another hash seed, where a difference shows `unordered`.
pub fn repeats(first: Seeded, unordered: Option<&'static str>, others: Vec<Twin>) -> Case {
    let twin = |call, broke, mistake| Twin {
        seeded: Seeded { call, decided: first.decided.clone() },
        broke,
        mistake,
    };
    let mut twins =
        vec![twin(first.call.again(), "The same call gave two different results.", Some("ignored-seed"))];
    twins.extend(others);
    let broke = "The result changes with PYTHONHASHSEED, so from one run of Python to the next.";
    twins.push(twin(first.call.elsewhere(), broke, unordered));
    let seeded = [first].into_iter().chain(twins.iter().map(|twin| twin.seeded.clone())).collect();
    case(seeded, move |decided| match (1..decided.len()).find(|position| decided[*position] != decided[0]) {
        Some(position) => {
            let Twin { broke, mistake, .. } = twins[position - 1];
            Err(Fault { mistake: mistake.map(str::to_owned), ..Fault::new(broke).in_calls(&[0, position]) })
        }
        None => Ok(()),
    })
}

/// Each set holds the same seeds, on other data. Two seeds must differ on at least one of the sets.
pub fn seeds_differ(sets: Vec<Vec<Seeded>>) -> Case {
    let seeds = sets[0].len();
    case(sets.concat(), move |decided| {
        let mut pairs = (0..seeds).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        match pairs.find(|(a, b)| decided.chunks(seeds).all(|set| set[*a] == set[*b])) {
            Some((a, b)) => {
                Err(Fault::new("Two seeds gave the same result.").named("ignored-seed").in_calls(&[a, b]))
            }
            None => Ok(()),
        }
    })
}
