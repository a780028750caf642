//! Values drawn at random until conditions hold: a student's givens, or a test case.

use std::time::Duration;

use super::{Expr, Place, Problem};
use crate::reference::random::Key;
use crate::run::stopwatch::Stopwatch;
use crate::value::Dict;

pub const MAX_ATTEMPTS: u16 = 10_000;
const MAX_TIME: Duration = Duration::from_secs(10);

/// Each student's id picks one of this many variants of an exercise. Being finite, they can be listed
/// in the students' copy in place of conditions that would give answers away.
pub const SLOTS: usize = 1 << 16;

#[derive(Debug)]
pub struct Variant {
    pub draws: Draws,
    /// Takes the place of the conditions in the students' copy.
    pub attempts: Option<Attempts>,
}

/// The attempt that met the conditions, for each slot: one line of decimals, all of one width, so that
/// a slot's is found without reading the others.
#[derive(Debug)]
pub struct Attempts(Vec<u8>);

impl Attempts {
    pub fn write(attempts: &[u16]) -> Vec<u8> {
        let width = attempts.iter().max().unwrap_or(&0).to_string().len();
        attempts.iter().flat_map(|attempt| format!("{attempt:0width$}").into_bytes()).chain(*b"\n").collect()
    }

    /// `None` if the file is damaged.
    pub fn read(mut bytes: Vec<u8>) -> Option<Self> {
        bytes.truncate(bytes.trim_ascii_end().len());
        let widths = 1..=(MAX_ATTEMPTS - 1).to_string().len();
        // `fold` has no early exit, unlike `all`, so the compiler can vectorise it.
        let is_digits = bytes.iter().fold(true, |so_far, byte| so_far & byte.is_ascii_digit());
        (is_digits && bytes.len().is_multiple_of(SLOTS) && widths.contains(&(bytes.len() / SLOTS)))
            .then_some(Self(bytes))
    }

    pub fn of(&self, slot: usize) -> u16 {
        let width = self.0.len() / SLOTS;
        self.0[slot * width..][..width].iter().fold(0, |number, digit| 10 * number + u16::from(digit - b'0'))
    }
}

#[derive(Debug)]
pub struct Draws {
    pub values: Vec<(String, Expr)>,
    pub conditions: Vec<Expr>,
    pub at: Place,
}

/// [`Draws`] with their keys. Every value has its own ChaCha key, and every attempt its own stream, so
/// no value depends on how many words another one used.
pub struct Drawer<'a> {
    draws: &'a Draws,
    fixed: &'a Dict,
    keys: Vec<Option<Key>>,
    /// Each condition, with the number of values to draw before it can be tested.
    conditions: Vec<(usize, &'a Expr)>,
}

enum Rejection<'a> {
    Unmet(&'a Expr),
    Failed(Problem),
}

impl Draws {
    pub fn defines(&self, name: &str) -> bool {
        self.values.iter().any(|(defined, _)| defined == name)
    }

    /// `seed` says what is being drawn; the formulas may also use the `fixed` values.
    pub fn drawer<'a>(&'a self, seed: &[&str], fixed: &'a Dict) -> Drawer<'a> {
        let key = |name: &str| Key::new(&[seed, &[name]].concat());
        let keys = self.values.iter().map(|(name, value)| value.is_random().then(|| key(name))).collect();
        let needed = |condition: &Expr| {
            let last_used =
                self.values.iter().rposition(|(name, _)| condition.names().any(|used| used == name));
            last_used.map_or(0, |position| position + 1)
        };
        let conditions = self.conditions.iter().map(|condition| (needed(condition), condition)).collect();
        Drawer { draws: self, fixed, keys, conditions }
    }
}

impl Drawer<'_> {
    /// The first attempt from `first` on that meets every condition, and its values. An attempt on
    /// which a formula fails, say by dividing by zero, is one that does not meet them.
    pub fn draw(&self, slot: usize, first: u16) -> Result<(u16, Dict), Problem> {
        let mut stopwatch = Stopwatch::start();
        let is_random = self.keys.iter().any(Option::is_some);
        // The attempt that got furthest shows the condition that is hard to meet.
        let mut furthest = None;
        for attempt in first..MAX_ATTEMPTS {
            let mut values = Dict::with_capacity(self.keys.len());
            match self.attempt((slot as u64) << 16 | u64::from(attempt), &mut values) {
                Ok(()) => return Ok((attempt, values)),
                Err(why) if furthest.as_ref().is_none_or(|(drawn, _)| values.len() > *drawn) => {
                    furthest = Some((values.len(), why));
                }
                Err(_) => {}
            }
            if !is_random || stopwatch.elapsed() > MAX_TIME {
                break;
            }
        }
        Err(match furthest {
            Some((_, Rejection::Failed(problem))) => problem,
            Some((_, Rejection::Unmet(condition))) => condition
                .failure("no draw met this condition along with the others; loosen it, or widen the draws"),
            None => self.draws.at.problem("the list of attempts is damaged; release the course again"),
        })
    }

    fn attempt(&self, stream: u64, values: &mut Dict) -> Result<(), Rejection<'_>> {
        for drawn in 0..=self.keys.len() {
            for (_, condition) in self.conditions.iter().filter(|(after, _)| *after == drawn) {
                if !condition.holds(&[values, self.fixed]).map_err(Rejection::Failed)? {
                    return Err(Rejection::Unmet(condition));
                }
            }
            let Some((name, formula)) = self.draws.values.get(drawn) else { break };
            let value = match self.keys[drawn] {
                Some(key) => formula.draw(&[values, self.fixed], &mut key.stream(stream)),
                None => formula.eval(&[values, self.fixed]),
            };
            values.insert(name.clone(), value.map_err(Rejection::Failed)?);
        }
        Ok(())
    }
}
