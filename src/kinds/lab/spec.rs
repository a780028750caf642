//! What a spec says of a lab part.

use schemars::JsonSchema;
use serde::Deserialize;

use super::settings::CheckSettings;
use crate::kinds::kind::{Formulas, PartSource, Recognition, is_set, keys};
use crate::spec::read::{At, LabTable, Text};
use crate::spec::{CaseSpec, Part};
use crate::text::is_name;

/// The name under which a lab's conditions and mistakes see what the function returned.
pub const RESULT: &str = "result";

keys! {
    /// The keys of a lab part.
    pub struct LabKeys {
        /// lab: a built-in property check.
        pub check: Option<At<Check>>,
        /// lab: the function that `check` calls.
        pub function: Option<Text>,
        /// lab: the call that each case makes, such as `f(X, k)`.
        pub call: Option<Text>,
        /// lab: the built-in exception that each call must raise.
        pub raises: Option<Text>,
        /// lab: the arguments must be left as they were.
        pub unchanged: Option<At<bool>>,
        /// lab: the result is a list of labels, and any numbering of the groups is right.
        pub grouping: Option<At<bool>>,
        /// lab: a returned dict may hold keys beyond those expected.
        pub extra_keys: Option<At<bool>>,
    }
}

pub enum LabPart {
    /// A built-in property check of one function.
    Checked { check: Check, function: String, settings: std::sync::Arc<CheckSettings> },
    /// Calls drawn from the spec.
    Drawn(DrawnCalls),
}

impl LabPart {
    /// The functions that the part calls.
    pub fn functions(&self) -> Vec<&str> {
        match self {
            Self::Checked { function, .. } => vec![function],
            Self::Drawn(calls) => {
                calls.cases.iter().filter_map(|case| Some(&*case.call.as_ref()?.0)).collect()
            }
        }
    }
}

pub struct DrawnCalls {
    pub cases: Vec<CaseSpec>,
    /// The exception that every call must raise.
    pub raises: Option<String>,
    /// The arguments must be left as they were.
    pub unchanged: bool,
    /// Results are labels, compared up to renaming.
    pub grouping: bool,
    /// A dict may hold keys beyond those expected.
    pub extra_keys: bool,
    /// Whether the order of a table's rows, or of a list, matters. It does unless this says otherwise.
    pub ordered: Option<bool>,
}

/// The built-in property checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    SplitDisjoint,
    SplitCoverage,
    SplitProportions,
    SplitDeterministic,
    KmeansUpdate,
    KmeansBounded,
    KmeansTies,
    KmeansEmptyCluster,
    KmeansObjective,
    GroupedFixture,
}

impl Check {
    /// The mistakes that this check names from their symptoms.
    pub fn mistakes(self) -> &'static [&'static str] {
        match self {
            Self::SplitDisjoint => &["split-by-row"],
            Self::SplitCoverage => &["dropped-rows", "repeated-rows"],
            Self::SplitProportions | Self::KmeansUpdate => &[],
            Self::SplitDeterministic => &["unsorted-groups", "global-rng", "ignored-seed"],
            Self::KmeansBounded => &["ignored-steps", "stale-labels"],
            Self::KmeansTies => &["ties-to-highest"],
            Self::KmeansEmptyCluster => &["empty-cluster-moved"],
            Self::KmeansObjective => &["unsquared-distances", "mean-not-sum", "objective-increased"],
            Self::GroupedFixture => &["global-rng", "ignored-seed"],
        }
    }
}

/// Whether only the results of the lab's solution can judge this part.
pub fn is_judged_by_solution(part: &Part) -> bool {
    let is_drawn =
        matches!(part.details.downcast_ref(), Some(LabPart::Drawn(calls)) if calls.raises.is_none());
    is_drawn && part.answer.is_none() && part.conditions.is_empty() && !part.withheld
}

pub fn read<'a>(source: &PartSource<'a>, keys: &LabKeys) -> (LabPart, Formulas<'a>) {
    let (reader, lab) = (source.around.reader, source.around.lab);
    if lab.is_none() && !reader.was_reported(&reader.at_offset(0), &["lab"]) {
        reader.report(&source.at, "a lab part needs a program to call; add a [lab] table");
    }
    if let Some(check) = &keys.check {
        // A built-in check brings its own cases and judges them itself.
        source.allow_only(&[&["check", "function", "mistake"]]);
        let function = reader.required(&keys.function, "function", &source.at).map(|name| name.to_string());
        if function.as_ref().is_some_and(|name| !is_name(name)) {
            reader.report(&source.at, "`function` is not a name; use letters, digits and `_`");
        }
        let settings = lab.map(|lab| CheckSettings::read(reader, &lab.checks)).unwrap_or_default().into();
        let part = LabPart::Checked { check: **check, function: function.unwrap_or_default(), settings };
        return (part, source.formulas(Recognition::Check(check.mistakes())));
    }
    source.allow_only(&[
        &["call", "raises", "unchanged", "grouping", "extra_keys"],
        &["answer", "also", "condition", "ordered", "case", "mistake"],
    ]);
    check_judges(source, keys);
    let has_call = !reader.was_reported(&source.at, &["call"]);
    let calls = DrawnCalls {
        cases: source.cases(has_call.then_some(keys.call.as_ref())),
        raises: keys.raises.as_ref().map(|name| name.to_string()),
        unchanged: is_set(&keys.unchanged),
        grouping: is_set(&keys.grouping),
        extra_keys: is_set(&keys.extra_keys),
        ordered: source.keys.ordered.as_deref().copied(),
    };
    let names = source.keys.case.iter().take(1).flat_map(|case| case.keys()).map(String::as_str);
    let in_every_case = names.filter(|name| calls.cases.iter().all(|case| case.draws.defines(name)));
    let formulas = Formulas {
        inputs: in_every_case.chain(source.around.names.fixed.iter().copied()).collect(),
        own: vec![RESULT],
        hides_unknown_names: calls.cases.is_empty(),
        recognition: Recognition::Formula,
    };
    (LabPart::Drawn(calls), formulas)
}

/// Something must judge the calls, and not two things that contradict each other.
fn check_judges(source: &PartSource<'_>, keys: &LabKeys) {
    let reader = source.around.reader;
    let (has_answer, has_conditions) = (source.keys.answer.is_some(), !source.keys.condition.is_empty());
    let has_judge = has_answer
        || has_conditions
        || keys.raises.is_some()
        || reader.was_reported(&source.at, &["answer", "raises", "condition"]);
    let lacks_solution =
        |lab: &At<LabTable>| lab.solution.is_none() && !reader.was_reported(&reader.at(lab), &["solution"]);
    if !has_judge
        && !is_set(&source.keys.withheld)
        && !source.around.has_results
        && source.around.lab.is_some_and(lacks_solution)
    {
        let remedy = "give it an `answer`, a `condition`, `raises` or a `check`, or give [lab] a `solution`";
        reader.report(&source.at, format!("nothing judges this part; {remedy}"));
    }
    if let Some(raises) = keys.raises.as_ref().filter(|_| has_answer || has_conditions) {
        let message =
            "calls that raise have no result to judge; move `answer` and `condition` to another part";
        reader.report(&reader.at(raises), message);
    }
    if let Some(also) =
        source.keys.also.first().filter(|_| !has_answer && (keys.raises.is_some() || has_conditions))
    {
        let message =
            "`also` adds to an `answer` or to the solution's result, and this part uses neither; remove it";
        reader.report(&reader.at(also), message);
    }
}
