//! A pack's rubric file.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::spec::read::{At, Text};

pub type Credit = BTreeMap<String, At<f64>>;

/// A labcheck rubric.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "labcheck rubric", extend("required" = ["format", "title", "exercise"]))]
pub struct RubricFile {
    /// The version of this format: 1.
    pub format: Option<At<u32>>,
    /// The assignment's title.
    pub title: Option<Text>,
    /// Markdown for the top of the problem sheet.
    pub intro: String,
    /// What the points must add up to, as a guard against slips.
    pub total: Option<At<f64>>,
    /// Seeds the students' numbers and the public cases; the pack's name unless given. Changing it changes them all.
    pub seed: Option<String>,
    /// Grade a class on each student's own numbers.
    pub variants: bool,
    /// In a class, send an answer or query that cannot be read to a marker: true unless given.
    pub mark_invalid: Option<bool>,
    /// Withhold every part from the students' copy, unless the part says otherwise.
    pub hidden: bool,
    /// Put worked solutions, solution code, reference queries and criteria into the students' copy.
    pub solutions: bool,
    /// Set by `release`, in a copy that has none of those.
    pub released: Option<At<bool>>,
    /// How close a number must be, whether typed, queried or returned.
    pub tolerance: Tolerance,
    /// The share of a part's points, from 0 to 1, for `carried` (1 unless given) or a mistake (0), in every part.
    pub credit: Credit,
    /// How code is run.
    pub lab: LabRulesTable,
    /// A rule for every part of every exercise.
    #[schemars(with = "BTreeMap<String, BTreeMap<String, RuleTable>>")]
    pub exercise: IndexMap<String, At<IndexMap<String, At<RuleTable>>>>,
}

/// How close a number must be, whether typed, queried or returned.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tolerance {
    /// The error allowed, as a share of the reference: 1e-6 unless given.
    pub relative: Option<At<f64>>,
    /// The error allowed outright: 0 unless given.
    pub absolute: Option<At<f64>>,
    /// The fewest significant digits that a typed answer may keep: 3 unless given.
    pub digits: Option<At<f64>>,
}

/// How code is run.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LabRulesTable {
    /// Accept `outputs.jsonl` in place of code. Outputs cannot meet hidden cases.
    pub outputs: bool,
    /// Modules that students may count on: numpy, pandas, scipy and sklearn unless given.
    pub modules: Option<Vec<String>>,
    /// The time for one call: 5 unless given.
    pub call_seconds: Option<At<f64>>,
    /// The time for one top-level statement: 30 unless given.
    pub import_seconds: Option<At<f64>>,
    /// The memory that the student's process may use: 2048 unless given.
    pub memory_mb: Option<At<f64>>,
}

/// How one part is scored.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["points"]))]
pub struct RuleTable {
    /// What the part is worth.
    pub points: Option<At<f64>>,
    /// The share of the points, from 0 to 1, for `carried` or for one of the part's mistakes.
    pub credit: Credit,
    /// How close a number must be, whether typed, queried or returned.
    pub tolerance: Tolerance,
    /// For a written part: what a full answer says.
    pub criteria: Vec<String>,
    /// Withhold this part from the students' copy.
    pub hidden: Option<bool>,
}
