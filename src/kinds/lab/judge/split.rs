//! Checks of `f(groups, seed)`, which splits rows by group. Any shuffle is right.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::repeatable::{self, LARGEST_SEED, Seeded, Twin};
use super::{Case, Fault, shape};
use crate::kinds::lab::settings::CheckSettings;
use crate::reference::random::Stream;
use crate::run::call::Call;
use crate::value::Value;

/// A result: the row indices in each partition.
pub struct Split<'a> {
    rows: Vec<Vec<i64>>,
    settings: &'a CheckSettings,
}

fn read<'a>(result: &Value, settings: &'a CheckSettings) -> Result<Split<'a>, Fault> {
    let partition = |name: &String| {
        let what = format!("\"{name}\"");
        shape::whole_numbers(&shape::list_or_set(&shape::field(result, name, shape::WHOLE)?, &what)?, &what)
    };
    Ok(Split { rows: settings.shares.keys().map(partition).collect::<Result<_, _>>()?, settings })
}

/// How many of each group's rows are in each partition.
fn rows_by_group<'g>(groups: &'g [String], split: &Split) -> BTreeMap<&'g str, Vec<usize>> {
    let mut counts: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (partition, rows) in split.rows.iter().enumerate() {
        for group in rows.iter().filter_map(|row| groups.get(usize::try_from(*row).ok()?)) {
            counts.entry(group).or_insert_with(|| vec![0; split.rows.len()])[partition] += 1;
        }
    }
    counts
}

pub fn disjoint(groups: &[String], split: &Split) -> Result<(), Fault> {
    for (group, counts) in rows_by_group(groups, split) {
        let homes: Vec<usize> = (0..counts.len()).filter(|partition| counts[*partition] > 0).collect();
        if let [first, second, ..] = homes[..] {
            let message = format!(
                "Group \"{group}\" has rows in {} and in {}.",
                split.settings.shares.keys()[first],
                split.settings.shares.keys()[second]
            );
            // A whole group in two partitions comes from overlapping slices instead.
            let size = groups.iter().filter(|name| *name == group).count();
            return Err(
                Fault::new(message).named_if(counts[first] < size || counts[second] < size, "split-by-row")
            );
        }
    }
    Ok(())
}

pub fn coverage(groups: &[String], split: &Split) -> Result<(), Fault> {
    let mut seen = vec![0; groups.len()];
    for row in split.rows.iter().flatten() {
        let count = usize::try_from(*row).ok().and_then(|row| seen.get_mut(row));
        *count.ok_or_else(|| {
            Fault::new(format!("{row} is not a row index; those run from 0 to {}.", groups.len() - 1))
        })? += 1;
    }
    if let Some(row) = seen.iter().position(|count| *count > 1) {
        return Err(Fault::new(format!("Row {row} appears {} times.", seen[row])).named("repeated-rows"));
    }
    match seen.iter().position(|count| *count == 0) {
        Some(row) => Err(Fault::new(format!("Row {row} is in no partition.")).named("dropped-rows")),
        None => Ok(()),
    }
}

pub fn proportions(groups: &[String], split: &Split) -> Result<(), Fault> {
    let total = groups.iter().collect::<BTreeSet<_>>().len();
    let counts = rows_by_group(groups, split);
    // Splitting by row costs another part, and leaves no whole groups to count, so rows are counted instead.
    let is_by_row = disjoint(groups, split).is_err_and(|fault| fault.mistake.is_some());
    for (partition, (name, percent)) in split.settings.shares.iter().enumerate() {
        let (held, of, unit) = if is_by_row {
            (split.rows[partition].len(), groups.len(), "rows")
        } else {
            (counts.values().filter(|rows| rows[partition] > 0).count(), total, "groups")
        };
        // |held / of - percent / 100| < 2 / total, in whole numbers so that round-off cannot decide it.
        let is_far = (100 * held).abs_diff(percent * of) * total >= 200 * of;
        // A partition may be empty only where its share is less than one group.
        if is_far || (held == 0 && percent * total >= 100) {
            return Err(Fault::new(format!(
                "{name} holds {held} of the {of} {unit}, and should hold about {percent}%."
            )));
        }
    }
    Ok(())
}

/// A group's name for each row. Few groups get one letter each, so that a failure is easy to read.
fn draw_groups(
    stream: &mut Stream,
    count: usize,
    size: impl Fn(&mut Stream, usize) -> usize,
    interleaved: bool,
) -> Vec<String> {
    // Some names differ only in letter case, and some begin with another.
    let name = |number: usize| match count {
        ..=9 => char::from(b'a' + number as u8).to_string(),
        _ => format!("{}{}", ["g", "G", "é"][number % 3], number / 3),
    };
    let mut numbers: Vec<usize> = (0..if count <= 9 { 26 } else { count + 12 }).collect();
    stream.shuffle(&mut numbers);
    let mut groups = Vec::new();
    for (position, number) in numbers[..count].iter().enumerate() {
        groups.extend(std::iter::repeat_n(name(*number), size(stream, position)));
    }
    if interleaved {
        stream.shuffle(&mut groups);
    }
    groups
}

fn few(stream: &mut Stream, _: usize) -> usize {
    1 + stream.below(3)
}

pub fn cases(
    function: &str,
    settings: &Arc<CheckSettings>,
    mut stream: Stream,
    test: fn(&[String], &Split) -> Result<(), Fault>,
) -> Vec<Case> {
    let stream = &mut stream;
    let mut tables = vec![draw_groups(stream, 5, |_, _| 1, false), draw_groups(stream, 5, |_, _| 2, false)];
    tables.extend((5..=14).map(|count| draw_groups(stream, count, few, count % 3 != 0)));
    // A few large groups pull a split that counts rows far from one that counts groups.
    tables.push(draw_groups(stream, 12, |_, position| if position % 6 == 0 { 30 } else { 1 }, false));
    tables.push(draw_groups(stream, 30, |_, _| 4, true));
    tables.push(draw_groups(stream, 33, |_, position| [30, 17, 9].get(position).copied().unwrap_or(1), true));
    tables.push(draw_groups(stream, 104, |_, position| 1 + usize::from(position % 9 == 0), true));
    let case = |(position, groups): (usize, Vec<String>)| {
        let seed = if position == 3 { 0 } else { stream.integer(1, 1000) };
        let call = Call::new(function, vec![groups.clone().into(), seed.into()]);
        let settings = Arc::clone(settings);
        Case::new(vec![call], move |results| test(&groups, &read(&results[0].value, &settings)?))
    };
    tables.into_iter().enumerate().map(case).collect()
}

pub fn deterministic(function: &str, settings: &Arc<CheckSettings>, mut stream: Stream) -> Vec<Case> {
    let stream = &mut stream;
    let seeded = |groups: &[String], seed: Option<i64>| {
        let (groups, settings) = (groups.to_vec(), Arc::clone(settings));
        let call =
            Call::new(function, [groups.clone().into()].into_iter().chain(seed.map(Value::from)).collect());
        let decided = move |result: &Value| {
            let homes = rows_by_group(&groups, &read(result, &settings)?);
            Ok(Value::dict(
                homes.into_iter().map(|(group, rows)| (group, rows.iter().map(|n| *n > 0).collect())),
            ))
        };
        Seeded { call, decided: Arc::new(decided) }
    };
    let mut cases = Vec::new();
    for (count, seed) in [(6, stream.integer(1, 100)), (13, 0), (31, settings.seed), (36, LARGEST_SEED)] {
        let groups = draw_groups(stream, count, |_, position| 1 + usize::from(position % 4 == 0), count > 6);
        let reversed: Vec<String> = groups.iter().rev().cloned().collect();
        let message = "The same rows in another order put a group in another partition.".to_owned();
        let mut twins =
            vec![Twin { seeded: seeded(&reversed, Some(seed)), message, mistake: Some("unsorted-groups") }];
        if seed == settings.seed {
            twins.push(Twin {
                seeded: seeded(&groups, None),
                message: format!("The default seed is not {seed}."),
                mistake: None,
            });
        }
        cases.extend(repeatable::repeats(seeded(&groups, Some(seed)), Some("unsorted-groups"), twins));
    }
    let seeds = repeatable::distinct_seeds(stream, settings.seed);
    let sets = [23, 31].map(|count| draw_groups(stream, count, |_, _| 1, false));
    let sets = sets.iter().map(|groups| seeds.iter().map(|seed| seeded(groups, Some(*seed))).collect());
    cases.extend(repeatable::seeds_differ(sets.collect()));
    cases
}
