//! Checks of any seeded function: a seed repeats, seeds differ, and the global generators are left alone.

use std::sync::Arc;

use super::{Case, Fault};
use crate::reference::random::Stream;
use crate::run::call::{Call, Returned};
use crate::value::Value;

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
    pub message: String,
    pub mistake: Option<&'static str>,
}

/// Whether two results agree. A key that only one of them has is left to other parts.
fn agree(a: &Value, b: &Value) -> bool {
    match a.as_dict() {
        Some(entries) => entries.iter().all(|(key, a)| b.get(key).is_none_or(|b| a == b)),
        None => a == b,
    }
}

fn leaves_generators(results: &[&Returned]) -> Result<(), Fault> {
    let Some(position) = results.iter().position(|result| result.disturbed_generators) else { return Ok(()) };
    let message = "The call changed the state of `random` or `numpy.random`.";
    Err(Fault::new(message).named("global-rng").in_calls(&[position]))
}

/// Two cases on the same calls, so that use of a global generator hides no other fault.
fn cases(
    seeded: Vec<Seeded>,
    test: impl Fn(&[Value]) -> Result<(), Fault> + Send + Sync + 'static,
) -> [Case; 2] {
    let calls: Vec<Call> = seeded.iter().map(|seeded| seeded.call.clone().watched()).collect();
    let decides_well = move |results: &[&Returned]| {
        let decide = |(position, result): (usize, &&Returned)| {
            (seeded[position].decided)(&result.value).map_err(|fault| fault.in_calls(&[position]))
        };
        test(&results.iter().enumerate().map(decide).collect::<Result<Vec<_>, _>>()?)
    };
    [Case::new(calls.clone(), leaves_generators), Case::new(calls, decides_well)]
}

/// Repeats the call here and under another hash seed. A difference there is named as the mistake `unordered`.
pub fn repeats(first: Seeded, unordered: Option<&'static str>, others: Vec<Twin>) -> [Case; 2] {
    let twin = |call, message: &str, mistake| Twin {
        seeded: Seeded { call, decided: first.decided.clone() },
        message: message.to_owned(),
        mistake,
    };
    let mut twins =
        vec![twin(first.call.again(), "The same call gave two different results.", Some("ignored-seed"))];
    twins.extend(others);
    let message = "The result changes with PYTHONHASHSEED, so from one run of Python to the next.";
    twins.push(twin(first.call.elsewhere(), message, unordered));
    let seeded = [first].into_iter().chain(twins.iter().map(|twin| twin.seeded.clone())).collect();
    cases(seeded, move |decided| match decided.iter().position(|other| !agree(other, &decided[0])) {
        Some(position) => {
            let Twin { message, mistake, .. } = &twins[position - 1];
            Err(Fault { mistake: mistake.map(str::to_owned), ..Fault::new(message).in_calls(&[0, position]) })
        }
        None => Ok(()),
    })
}

/// Seeds that should all differ. The largest is not one, since a sound generator may wrap it round to 0.
pub fn distinct_seeds(stream: &mut Stream, default: i64) -> [i64; 4] {
    let other = stream.integer(100, 100_000);
    [default, other + i64::from(other == default), 0, stream.integer(LARGEST_SEED / 2, LARGEST_SEED)]
}

/// Each set holds the same seeds, on other data. Two seeds must differ on at least one of the sets.
pub fn seeds_differ(sets: Vec<Vec<Seeded>>) -> [Case; 2] {
    let seeds = sets[0].len();
    cases(sets.concat(), move |decided| {
        let mut pairs = (0..seeds).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        match pairs.find(|(a, b)| decided.chunks(seeds).all(|set| agree(&set[*a], &set[*b]))) {
            Some((a, b)) => {
                Err(Fault::new("Two seeds gave the same result.").named("ignored-seed").in_calls(&[a, b]))
            }
            None => Ok(()),
        }
    })
}
