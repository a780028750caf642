//! Checks of `f(seed, n_groups)`, which makes grouped rows with noisy labels. Any generator is right.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::repeatable::{self, LARGEST_SEED, Seeded, Twin};
use super::{Case, Fault, shape};
use crate::kinds::lab::settings::CheckSettings;
use crate::reference::random::Stream;
use crate::run::call::Call;
use crate::value::{Value, format_number};

const X_RANGE: f64 = 2.0;
/// Samples have this many groups, or a multiple of it.
const SAMPLE_GROUPS: usize = 250;
const SAMPLES: usize = 4;
/// The most rows in one sample, which keeps a result within the limit on its size.
const MAX_SAMPLE_ROWS: usize = 50_000;
/// An event expected this many times fails to occur about once in a hundred million samples.
const SURELY_SEEN: f64 = 18.0;
/// A right generator strays this many standard deviations about once in a billion.
const MAX_DEVIATIONS: f64 = 7.0;

struct LabelledRow {
    group: Arc<str>,
    x: [f64; 2],
    /// The label's rule without effect and noise.
    score: f64,
    is_positive: bool,
}

impl LabelledRow {
    /// Whether effect and noise put the label on the other side from the score.
    fn is_flipped(&self) -> bool {
        (self.score > 0.0) != self.is_positive
    }

    fn chance_of_positive(&self, settings: &CheckSettings) -> f64 {
        let flip = chance_above(self.score.abs(), settings.effect, settings.noise);
        if self.score > 0.0 { 1.0 - flip } else { flip }
    }
}

/// The chance that the sum of two values, uniform in ±`a` and ±`b`, is above `level`, which is 0 or more.
/// That sum has a trapezoid for its density.
fn chance_above(level: f64, a: f64, b: f64) -> f64 {
    match level {
        _ if level >= a + b => 0.0,
        _ if level < (a - b).abs() => 0.5 - level / (2.0 * a.max(b)),
        _ => (a + b - level).powi(2) / (8.0 * a * b),
    }
}

/// Per group, the expected number of labels that reveal the group effect, and of row pairs that reveal row noise.
fn expected_signs(CheckSettings { slope, effect, noise, rows_per_group, .. }: &CheckSettings) -> [f64; 2] {
    let rows = *rows_per_group as f64;
    let scores_above = |level: f64| chance_above(level, X_RANGE, X_RANGE * slope.abs());
    let step = effect / 100.0;
    let levels = (0..100).map(|at| noise + step * f64::from(at));
    let flips = levels.map(|level| {
        (scores_above(level) - scores_above(level + step)) * chance_above(level + step / 2.0, *effect, *noise)
    });
    let density = (0.5 - scores_above(*noise)) / noise;
    [2.0 * rows * flips.sum::<f64>(), rows * (rows - 1.0) * (density * noise).powi(2) / 6.0]
}

/// Enough groups for a right generator to reveal both effect and noise, within `MAX_SAMPLE_ROWS`.
fn sample_groups(settings: &CheckSettings) -> usize {
    let rarest =
        expected_signs(settings).into_iter().filter(|signs| *signs > 0.0).fold(f64::INFINITY, f64::min);
    let multiple = (SURELY_SEEN / (rarest * (SAMPLES * SAMPLE_GROUPS) as f64)).ceil() as usize;
    (multiple * SAMPLE_GROUPS).min(MAX_SAMPLE_ROWS / settings.rows_per_group)
}

fn read_row(row: &Value, settings: &CheckSettings) -> Result<LabelledRow, Fault> {
    let [group_key, x_key, y_key] = ["group", "x", "y"].map(|usual| settings.key(usual));
    let (field, quoted) = (|key| shape::field(row, key, Some("each row")), |key| format!("\"{key}\""));
    let Value::Str(group) = field(group_key)? else {
        return Err(Fault::bad_shape(format!("\"{group_key}\" should be a string.")));
    };
    let x = shape::numbers(&shape::list_of(2, &field(x_key)?, Some(&quoted(x_key)))?, &quoted(x_key))?;
    let y = shape::number(&field(y_key)?, &quoted(y_key))?;
    let row =
        LabelledRow { group, x: [x[0], x[1]], score: x[0] + settings.slope * x[1], is_positive: y == 1.0 };
    let shown = || format!("{x_key} = {}", Value::from(x.clone()));
    // This allows for x being rounded to one decimal after the label was worked out.
    let margin = (1.0 + settings.slope.abs()) * 0.05;
    if y != 0.0 && y != 1.0 {
        Err(Fault::new(format!("A row has {y_key} = {}, which is neither 0 nor 1.", format_number(y))))
    } else if !x.iter().all(|value| value.abs() <= X_RANGE) {
        Err(Fault::new(format!("A row has {}, which is outside ±{X_RANGE}.", shown())))
    } else if row.is_flipped() && row.score.abs() > settings.effect + settings.noise + margin {
        Err(Fault::new(format!(
            "The row with {} has {y_key} = {y}, which no group effect and noise can give.",
            shown()
        )))
    } else {
        Ok(row)
    }
}

/// The rows of each group.
fn read(result: &Value, n_groups: usize, settings: &CheckSettings) -> Result<Vec<Vec<LabelledRow>>, Fault> {
    let size = settings.rows_per_group;
    let mut groups: BTreeMap<Arc<str>, Vec<LabelledRow>> = BTreeMap::new();
    for row in shape::list_of(n_groups * size, result, shape::WHOLE)?.iter() {
        let row = read_row(row, settings)?;
        groups.entry(row.group.clone()).or_default().push(row);
    }
    match groups.iter().find(|(_, rows)| rows.len() != size) {
        Some((name, rows)) => {
            let name = crate::text::clip(name, 40);
            Err(Fault::new(format!("Group \"{name}\" has {} rows, not {size}.", rows.len())))
        }
        None => Ok(groups.into_values().collect()),
    }
}

/// Whether a sum of terms, each given as its departure from its mean and its variance, is believable.
fn is_believable(terms: impl Iterator<Item = (f64, f64)>) -> bool {
    let (departure, variance) = terms.fold((0.0, 0.0), |sum, term| (sum.0 + term.0, sum.1 + term.1));
    departure.abs() <= MAX_DEVIATIONS * f64::sqrt(variance)
}

fn distribution(groups: &[Vec<LabelledRow>], settings: &CheckSettings) -> Result<(), Fault> {
    let rows = || groups.iter().flatten();
    let has_share = |is_in: &dyn Fn(&LabelledRow) -> bool, share: f64| {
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
    let fits_labels = |weight: fn(&LabelledRow) -> f64| {
        is_believable(rows().map(|row| {
            let (chance, weight) = (row.chance_of_positive(settings), weight(row));
            (
                (f64::from(u8::from(row.is_positive)) - chance) * weight,
                chance * (1.0 - chance) * weight * weight,
            )
        }))
    };
    let has_row_noise = |rows: &Vec<LabelledRow>| {
        rows.iter()
            .any(|low| low.is_positive && rows.iter().any(|high| !high.is_positive && high.score > low.score))
    };
    let [must_show_effect, must_show_noise] =
        expected_signs(settings).map(|signs| signs * groups.len() as f64 >= SURELY_SEEN);
    let message = if !is_uniform(0) || !is_uniform(1) || !has_share(&|row| row.x[0] < row.x[1], 0.5) {
        "the two values of x are not each uniform in ±2"
    } else if must_show_noise && !groups.iter().any(has_row_noise) {
        "no label near the boundary shows noise of its own"
    } else if must_show_effect && !rows().any(|row| row.is_flipped() && row.score.abs() > settings.noise) {
        "no label is moved further than noise alone would, so the group effect seems to be missing"
    } else if !(fits_labels(|_| 1.0) && fits_labels(|row| row.x[1]) && fits_labels(|row| row.score)) {
        "the labels near the boundary do not follow the stated rule"
    } else {
        return Ok(());
    };
    Err(Fault::new(format!("Over {} rows from calls like this one, {message}.", rows().count())))
}

/// Hidden cases are there to catch memorised results, which needs no second large sample.
pub fn cases(function: &str, settings: &Arc<CheckSettings>, mut stream: Stream, hidden: bool) -> Vec<Case> {
    let reading = |arguments: &[i64], decided: fn(&LabelledRow) -> Value| {
        let n_groups = arguments.get(1).map_or(settings.groups, |count| *count as usize);
        let settings = Arc::clone(settings);
        Seeded {
            call: Call::new(function, arguments.iter().map(|n| Value::from(*n)).collect()),
            decided: Arc::new(move |result| {
                Ok(read(result, n_groups, &settings)?.iter().flatten().map(decided).collect())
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
    // Compare x alone, so that names or labels that vary with the seed cannot hide an x that ignores it.
    let seeds = repeatable::distinct_seeds(&mut stream, settings.seed);
    let points = seeds.map(|seed| reading(&[seed, 5], |row| row.x.to_vec().into()));
    cases.extend(repeatable::seeds_differ(vec![points.to_vec()]));
    cases.extend(repeats(LARGEST_SEED, 5));
    if hidden {
        cases.extend(repeats(seeds[1], stream.integer(10, 30)));
        return cases;
    }
    let message = format!("The defaults are not seed={} and n_groups={}.", settings.seed, settings.groups);
    let defaults = Twin { seeded: seeded(&[]), message, mistake: None };
    cases.extend(repeatable::repeats(seeded(&[settings.seed, settings.groups as i64]), None, vec![defaults]));
    // Far-apart seeds give independent samples even from a generator that seeds each group as seed + group.
    let (size, settings) = (sample_groups(settings), Arc::clone(settings));
    let samples = (0..SAMPLES as i64).map(|quarter| {
        let mut call = seeded(&[quarter * 1_000_000 + stream.integer(1000, 500_000), size as i64]).call;
        // These are a lab's largest results, so both processes take a share.
        call.in_other_process = quarter == 3;
        call
    });
    cases.push(Case::new(samples.collect(), move |results| {
        let mut groups = Vec::new();
        for (position, result) in results.iter().enumerate() {
            groups.extend(read(&result.value, size, &settings).map_err(|fault| fault.in_calls(&[position]))?);
        }
        distribution(&groups, &settings)
    }));
    cases
}
