//! Checks of `f(seed=21, n_groups=30)`, which makes grouped rows with noisy labels. Any generator is right.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::repeatable::{self, DEFAULT_SEED, LARGEST_SEED, Seeded, Twin};
use super::{Case, Fault, shape};
use crate::call::Call;
use crate::random::Stream;
use crate::value::{Value, format_number};

const DEFAULT_GROUPS: usize = 30;
const ROWS_PER_GROUP: usize = 4;
const X_RANGE: f64 = 2.0;
const SLOPE: f64 = 0.6;
const EFFECT: f64 = 0.3;
const NOISE: f64 = 0.4;

/// Four samples of this many groups hold about 19 labels that only effect and noise together can
/// flip, so a right generator shows none of them about once in a hundred million.
const SAMPLE_GROUPS: usize = 250;
/// A right generator strays this many standard deviations about once in a billion.
const MAX_DEVIATIONS: f64 = 7.0;

struct Row {
    group: Arc<str>,
    x: [f64; 2],
    is_positive: bool,
}

impl Row {
    fn score(&self) -> f64 {
        self.x[0] + SLOPE * self.x[1]
    }

    /// Whether effect and noise put the label on the other side from the score.
    fn is_flipped(&self) -> bool {
        (self.score() > 0.0) != self.is_positive
    }

    /// The chance of a positive label: the sum of two uniform values has a trapezoid for its density.
    fn chance(&self) -> f64 {
        let distance = self.score().abs().min(EFFECT + NOISE);
        let flip = if distance < NOISE - EFFECT {
            0.5 - distance / (2.0 * NOISE)
        } else {
            (EFFECT + NOISE - distance).powi(2) / (8.0 * EFFECT * NOISE)
        };
        if self.score() > 0.0 { 1.0 - flip } else { flip }
    }
}

fn read_row(row: &Value) -> Result<Row, Fault> {
    let field = |key| shape::field(row, key, "each row");
    let Value::Str(group) = field("group")? else {
        return Err(Fault::bad_shape("\"group\" should be a string."));
    };
    let x = shape::numbers(&shape::list_of(2, &field("x")?, "\"x\"")?, "\"x\"")?;
    let y = shape::number(&field("y")?, "\"y\"")?;
    let row = Row { group, x: [x[0], x[1]], is_positive: y == 1.0 };
    let shown = || Value::from(x.clone());
    if y != 0.0 && y != 1.0 {
        Err(Fault::new(format!("A row has y = {}, which is neither 0 nor 1.", format_number(y))))
    } else if !x.iter().all(|value| value.abs() <= X_RANGE) {
        Err(Fault::new(format!("A row has x = {}, which is outside ±{X_RANGE}.", shown())))
    } else if row.is_flipped() && row.score().abs() > EFFECT + NOISE + (1.0 + SLOPE) * 0.05 {
        // The margin allows for x being rounded to one decimal after the label was worked out.
        Err(Fault::new(format!(
            "The row with x = {} has y = {y}, which no group effect and noise can give.",
            shown()
        )))
    } else {
        Ok(row)
    }
}

/// The rows of each group.
fn read(result: &Value, n_groups: usize) -> Result<Vec<Vec<Row>>, Fault> {
    let mut groups: BTreeMap<Arc<str>, Vec<Row>> = BTreeMap::new();
    for row in shape::list_of(n_groups * ROWS_PER_GROUP, result, "the result")?.iter() {
        let row = read_row(row)?;
        groups.entry(row.group.clone()).or_default().push(row);
    }
    match groups.iter().find(|(_, rows)| rows.len() != ROWS_PER_GROUP) {
        Some((name, rows)) => {
            let name = crate::text::clip(name, 40);
            Err(Fault::new(format!("Group \"{name}\" has {} rows, not {ROWS_PER_GROUP}.", rows.len())))
        }
        None => Ok(groups.into_values().collect()),
    }
}

/// Whether a sum of terms, each given as its departure from its mean and its variance, is believable.
fn is_believable(terms: impl Iterator<Item = (f64, f64)>) -> bool {
    let (departure, variance) = terms.fold((0.0, 0.0), |sum, term| (sum.0 + term.0, sum.1 + term.1));
    departure.abs() <= MAX_DEVIATIONS * f64::sqrt(variance)
}

fn distribution(groups: &[Vec<Row>]) -> Result<(), Fault> {
    let rows = || groups.iter().flatten();
    let has_share = |is_in: &dyn Fn(&Row) -> bool, share: f64| {
        rows().any(is_in)
            && is_believable(
                rows().map(|row| (f64::from(u8::from(is_in(row))) - share, share * (1.0 - share))),
            )
    };
    // The cuts avoid round numbers, so that rounding x moves no weight across them.
    let is_uniform = |axis: usize| {
        let is_below = |cut: f64| has_share(&|row| row.x[axis] < cut, (cut + X_RANGE) / (2.0 * X_RANGE));
        [-1.85, -1.05, 0.05, 1.05, 1.85].into_iter().all(is_below) && rows().any(|row| row.x[axis] > 1.85)
    };
    let fits_labels = |weight: fn(&Row) -> f64| {
        is_believable(rows().map(|row| {
            let (chance, weight) = (row.chance(), weight(row));
            (
                (f64::from(u8::from(row.is_positive)) - chance) * weight,
                chance * (1.0 - chance) * weight * weight,
            )
        }))
    };
    let has_row_noise = |rows: &Vec<Row>| {
        rows.iter().any(|low| {
            low.is_positive && rows.iter().any(|high| !high.is_positive && high.score() > low.score())
        })
    };
    let broke = if !is_uniform(0) || !is_uniform(1) || !has_share(&|row| row.x[0] < row.x[1], 0.5) {
        "the two values of x are not each uniform in ±2"
    } else if !groups.iter().any(has_row_noise) {
        "no label near the boundary shows noise of its own"
    } else if !rows().any(|row| row.is_flipped() && row.score().abs() > NOISE) {
        "no label is moved further than noise alone would, so the group effect seems to be missing"
    } else if !(fits_labels(|_| 1.0) && fits_labels(|row| row.x[1]) && fits_labels(Row::score)) {
        "the labels near the boundary do not follow the stated rule"
    } else {
        return Ok(());
    };
    Err(Fault::new(format!("Over {} rows from calls like this one, {broke}.", rows().count())))
}

/// Hidden cases are there to catch memorised results, which needs no second large sample.
pub fn cases(function: &str, mut stream: Stream, hidden: bool) -> Vec<Case> {
    let reading = |arguments: &[i64], decided: fn(&Row) -> Value| {
        let n_groups = arguments.get(1).map_or(DEFAULT_GROUPS, |count| *count as usize);
        Seeded {
            call: Call::new(function, arguments.iter().map(|n| Value::from(*n)).collect()),
            decided: Arc::new(move |result| {
                Ok(read(result, n_groups)?.iter().flatten().map(decided).collect())
            }),
        }
    };
    let seeded = |arguments: &[i64]| {
        reading(arguments, |row| {
            vec![Value::Str(row.group.clone()), row.x.to_vec().into(), row.is_positive.into()].into()
        })
    };
    let repeats = |seed, n_groups| repeatable::repeats(seeded(&[seed, n_groups]), None, Vec::new());
    let mut cases = Vec::new();
    cases.extend(repeats(stream.integer(1, 100), 5));
    cases.extend(repeats(0, stream.integer(6, 10)));
    // Names or labels that follow the seed must not hide an x that does not.
    let seeds = repeatable::distinct_seeds(&mut stream);
    let points = seeds.map(|seed| reading(&[seed, 5], |row| row.x.to_vec().into()));
    cases.extend(repeatable::seeds_differ(vec![points.to_vec()]));
    cases.extend(repeats(LARGEST_SEED, 5));
    if hidden {
        cases.extend(repeats(seeds[1], stream.integer(10, 30)));
        return cases;
    }
    let broke = "The defaults are not seed=21 and n_groups=30.";
    let defaults = Twin { seeded: seeded(&[]), broke, mistake: None };
    cases.extend(repeatable::repeats(seeded(&[DEFAULT_SEED, DEFAULT_GROUPS as i64]), None, vec![defaults]));
    // Far-apart seeds give independent samples even from a generator that seeds each group as seed + group.
    let samples = (0..4).map(|quarter| {
        let mut call =
            seeded(&[quarter * 1_000_000 + stream.integer(1000, 500_000), SAMPLE_GROUPS as i64]).call;
        // These are a lab's largest results, so both processes take a share.
        call.in_other_process = quarter == 3;
        call
    });
    cases.push(Case::new(samples.collect(), |results| {
        let mut groups = Vec::new();
        for (position, result) in results.iter().enumerate() {
            groups.extend(read(&result.value, SAMPLE_GROUPS).map_err(|fault| fault.in_calls(&[position]))?);
        }
        distribution(&groups)
    }));
    cases
}
