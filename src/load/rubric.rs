//! The rubric: read, matched against the exercises, and attached to their parts.

use std::time::Duration;

use indexmap::IndexMap;
use itertools::Itertools;

use super::rubric_keys::{Credit, LabRulesTable, RubricFile, RuleTable, Tolerance};
use crate::compare::{self, Closeness, DEFAULT_RELATIVE};
use crate::report::Kind;
use crate::report::points::Points;
use crate::spec::read::{At, Reader};
use crate::spec::{Exercise, LabRules, Pack, Part, Rule};
use crate::text::{nearest, suggest};

const MAX_POINTS: f64 = 1e6;

/// The pack, without its exercises. Unless `all_read`, a rule may be for a spec that failed to load.
pub fn read(reader: &Reader<'_>, name: &str, exercises: &mut [Exercise], all_read: bool) -> Option<Pack> {
    let raw: RubricFile = reader.parse()?;
    let top = reader.at_offset(0);
    reader.check_format(&raw.format);
    let mut closeness = closeness(reader, &raw.tolerance, Closeness::default());
    // A pack-wide tolerance equal to the default counts as unset, or it would let 20240305 pass for 20240301.
    closeness.tolerance.relative.take_if(|relative| *relative == DEFAULT_RELATIVE);
    closeness.tolerance.has_no_floor = false;
    let problems = reader.problem_count();
    let ids: Vec<&str> = exercises.iter().map(|exercise| exercise.id.as_str()).collect();
    let meant = if all_read {
        strangers(reader, &raw.exercise, &ids, "the pack has no exercise")
    } else {
        Vec::new()
    };
    for exercise in exercises.iter_mut() {
        match raw.exercise.get(&exercise.id) {
            Some(rules) => attach(reader, &raw, rules, exercise, closeness),
            None if meant.contains(&exercise.id) || reader.was_reported(&top, &["exercise"]) => {}
            None => reader.report(
                &top,
                format!("{0} has no points; add [exercise.\"{0}\"] with a line per part", exercise.id),
            ),
        }
    }
    if all_read {
        let parts = || exercises.iter().flat_map(|exercise| &exercise.parts);
        let has_all_points = reader.problem_count() == problems && !reader.has_reported_keys();
        let sum: Points = parts().map(|part| part.rule.points).sum();
        if let Some(total) =
            raw.total.as_ref().filter(|total| has_all_points && Points::from(***total) != sum)
        {
            reader.report(
                &reader.at(total),
                format!("the points add up to {sum}, not {}; change the points or `total`", **total),
            );
        }
        check_credit(reader, &raw.credit, parts());
    }
    Some(Pack {
        name: name.to_owned(),
        title: reader.required(&raw.title, "title", &top).map(|title| title.to_string()).unwrap_or_default(),
        seed: raw.seed.unwrap_or_else(|| name.to_owned()),
        intro: raw.intro,
        variants: raw.variants,
        ships_solutions: raw.solutions,
        released: raw.released.as_ref().filter(|flag| ***flag).map(|flag| reader.at(flag)),
        marks_invalid: raw.mark_invalid.unwrap_or(true),
        lab_rules: lab_rules(reader, raw.lab),
        exercises: Vec::new(),
        sources: Vec::new(),
    })
}

/// Reports each key that is not a `known` id, and gives the ids that they were meant to be.
fn strangers<T>(
    reader: &Reader<'_>,
    table: &IndexMap<String, At<T>>,
    known: &[&str],
    cause: &str,
) -> Vec<String> {
    let mut meant = Vec::new();
    for (id, value) in table.iter().filter(|(id, _)| !known.contains(&id.as_str())) {
        let remedy = suggest(id, known.iter().copied());
        reader.report(&reader.at(value), format!("{cause} `{id}`; {remedy}"));
        meant.extend(nearest(id, known).map(str::to_owned));
    }
    meant
}

fn attach(
    reader: &Reader<'_>,
    rubric: &RubricFile,
    rules: &At<IndexMap<String, At<RuleTable>>>,
    exercise: &mut Exercise,
    pack_wide: Closeness,
) {
    let ids: Vec<&str> = exercise.parts.iter().map(|part| part.id.as_str()).collect();
    let meant = strangers(reader, rules, &ids, &format!("{} has no part", exercise.id));
    for part in &mut exercise.parts {
        match rules.get(&part.id) {
            Some(table) => part.rule = rule(reader, rubric, table, part, pack_wide),
            None if meant.contains(&part.id) || reader.was_reported(&reader.at(rules), &[&part.id]) => {}
            None => reader.report(
                &reader.at(rules),
                format!("{}.{1} has no points; add `{1} = {{ points = 1 }}`", exercise.id, part.id),
            ),
        }
    }
}

fn rule(
    reader: &Reader<'_>,
    rubric: &RubricFile,
    raw: &At<RuleTable>,
    part: &Part,
    pack_wide: Closeness,
) -> Rule {
    let at = reader.at(raw);
    check_credit(reader, &raw.credit, [part].into_iter());
    if !raw.criteria.is_empty() && part.kind != Kind::Written {
        reader.report(&at, "only a written part has `criteria`; remove them");
    }
    let shares = rubric.credit.iter().chain(&raw.credit);
    Rule {
        points: reader
            .number(reader.required(&raw.points, "points", &at), 0.0..=MAX_POINTS)
            .unwrap_or(0.0)
            .into(),
        credit: shares
            .filter_map(|(id, share)| Some((id.clone(), reader.number(Some(share), 0.0..=1.0)?)))
            .collect(),
        closeness: closeness(reader, &raw.tolerance, pack_wide),
        criteria: raw.criteria.clone(),
        hidden: raw.hidden.unwrap_or(rubric.hidden),
    }
}

fn check_credit<'a>(reader: &Reader<'_>, credit: &Credit, parts: impl Iterator<Item = &'a Part>) {
    if credit.is_empty() {
        return;
    }
    let known: Vec<&str> = parts.flat_map(Part::credit_keys).unique().collect();
    for (id, share) in credit.iter().filter(|(id, _)| !known.contains(&id.as_str())) {
        reader.report(
            &reader.at(share),
            format!("there is no mistake `{id}`; {}", suggest(id, known.iter().copied())),
        );
    }
}

fn closeness(reader: &Reader<'_>, raw: &Tolerance, default: Closeness) -> Closeness {
    Closeness {
        tolerance: compare::Tolerance {
            relative: reader.number(raw.relative.as_ref(), 0.0..=1.0).or(default.tolerance.relative),
            absolute: reader.number(raw.absolute.as_ref(), 0.0..=1e15).or(default.tolerance.absolute),
            has_no_floor: raw.absolute.is_some(),
        },
        digits: reader
            .number(raw.digits.as_ref(), 1.0..=12.0)
            .map_or(default.digits, |digits| digits.ceil() as u8),
    }
}

fn lab_rules(reader: &Reader<'_>, raw: LabRulesTable) -> LabRules {
    let seconds = |value: &Option<At<f64>>, default| {
        Duration::from_secs_f64(reader.number(value.as_ref(), 0.1..=3600.0).unwrap_or(default))
    };
    LabRules {
        outputs: raw.outputs,
        call_time: seconds(&raw.call_seconds, 5.0),
        import_time: seconds(&raw.import_seconds, 30.0),
        // pandas and scikit-learn take a few hundred megabytes between them.
        memory_bytes: (reader.number(raw.memory_mb.as_ref(), 512.0..=1_048_576.0).unwrap_or(2048.0) as u64)
            << 20,
        modules: raw.modules.unwrap_or_else(|| crate::language::USUAL_MODULES.map(String::from).to_vec()),
    }
}
