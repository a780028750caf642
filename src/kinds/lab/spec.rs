//! What a spec says of a lab part.

use schemars::JsonSchema;
use serde::Deserialize;

use super::settings::CheckSettings;
use crate::kinds::kind::{Formulas, Names, PartSource, Recognition, is_set, keys};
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
        /// lab: the function that `check` calls, or that a withheld part asks for.
        pub function: Option<Text>,
        /// lab: the call that each case makes, such as `f(X, k)`.
        pub call: Option<Text>,
        /// lab: an expression, such as a variable's name, that must have the same value as in the solution.
pub value: Option<Text>,
/// lab: code to run among the student's variables. Beside a `value` these only advise; without one they judge.
pub test: Vec<At<TestTable>>,
/// lab: passing some of the tests earns nothing.
pub all_or_nothing: Option<At<bool>>,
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
    /// An expression or tests, among the program's own variables.
    Value(ValuePart),
}

impl LabPart {
    /// How its results are drawn and compared, unless a built-in check does that.
    pub fn drawn(&self) -> Option<&DrawnCalls> {
        match self {
            Self::Checked { .. } => None,
            Self::Drawn(calls) | Self::Value(ValuePart { calls, .. }) => Some(calls),
        }
    }

    /// Whether it is about a function in the saved file, and not about the variables of a running notebook.
    pub fn has_calls(&self) -> bool {
        !matches!(self, Self::Value(ValuePart { is_function: false, .. }))
    }

    pub fn is_scored_by_tests(&self) -> bool {
        matches!(self, Self::Value(ValuePart { value: None, .. }))
    }

    /// The functions that the part calls, or the variable that it asks for.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Checked { function, .. } => vec![function],
            Self::Value(own) => own.variable().into_iter().collect(),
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
    /// The lab's language cannot tell a single value from a vector of one.
    pub has_only_vectors: bool,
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
    let (reader, lab, language) = (source.around.reader, source.around.lab, source.around.language);
    source.require_lab("a lab part needs a program to call");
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
    let is_withheld_function = is_set(&source.keys.withheld) && keys.function.is_some();
    let is_value = is_withheld_function
        || keys.value.is_some()
        || !keys.test.is_empty()
        || reader.was_reported(&source.at, &["value", "test"]);
    let shared = ["grouping", "extra_keys", "answer", "also", "condition", "ordered", "case", "mistake"];
    match (is_value, &keys.value) {
        _ if is_withheld_function => source.allow_only(&[&["function"]]),
        (false, _) => source.allow_only(&[&["call", "raises", "unchanged"], &shared]),
        (true, Some(_)) => source.allow_only(&[&["value", "cell", "test"], &shared]),
        (true, None) => source.allow_only(&[&["test", "cell", "all_or_nothing"]]),
    }
    if !is_value || keys.value.is_some() {
        check_judges(source, keys);
    }
    let has_call = !reader.was_reported(&source.at, &["call"]);
    let calls = DrawnCalls {
        cases: if is_value && source.keys.case.is_empty() {
            Vec::new()
        } else {
            source.cases((has_call && !is_value).then_some(keys.call.as_ref()))
        },
        raises: keys.raises.as_ref().map(|name| name.to_string()),
        unchanged: is_set(&keys.unchanged),
        grouping: is_set(&keys.grouping),
        extra_keys: is_set(&keys.extra_keys),
        ordered: source.keys.ordered.as_deref().copied(),
        has_only_vectors: language.is_some_and(|language| language.has_only_vectors()),
    };
    let mut functions = calls.cases.iter().filter_map(|case| Some(&case.call.as_ref()?.0));
    if let Some(name) = functions.find(|name| language.is_some_and(|language| !language.is_name(name))) {
        reader.report(&source.at, format!("`{name}` cannot name a function in this lab's language"));
    }
    let names = source.keys.case.iter().take(1).flat_map(|case| case.keys()).map(String::as_str);
    let in_every_case = names.filter(|name| calls.cases.iter().all(|case| case.draws.defines(name)));
    let Names { shown, fixed, .. } = source.around.names;
    let formulas = Formulas {
        inputs: in_every_case.chain(if is_value { shown } else { fixed }.iter().copied()).collect(),
        own: vec![RESULT],
        hides_unknown_names: calls.cases.is_empty() && !is_value,
        recognition: if is_value { Recognition::Expression } else { Recognition::Formula },
    };
    (
        if is_value { LabPart::Value(ValuePart::read(source, keys, calls)) } else { LabPart::Drawn(calls) },
        formulas,
    )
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

/// Code that is run among the student's variables. It fails if it raises, or if it ends in `False`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["code"]))]
pub struct TestTable {
    /// Statements in the lab's language.
    pub code: Option<Text>,
    /// What it must print and end in, as a prompt shows that.
    pub output: Option<String>,
    /// What to tell the student when it fails.
    pub feedback: Option<String>,
    /// Its share of the part's points, against the other tests' weights: 1 unless given.
    pub weight: Option<At<f64>>,
    /// If it ends in a number, that is how much of its weight it earns, as in nbgrader.
    pub gives_points: bool,
    /// Keep it in the students' copy, though the part is hidden.
    pub public: bool,
}

pub struct CodeTest {
    pub code: String,
    pub output: Option<String>,
    pub feedback: String,
    pub weight: f64,
    pub gives_points: bool,
    pub is_public: bool,
}

pub struct ValuePart {
    /// `None` if its tests judge it.
    pub value: Option<String>,
    /// Expressions for further right values.
    pub also: Vec<String>,
    pub calls: DrawnCalls,
    pub tests: Vec<CodeTest>,
    /// Whether `value` is a name alone.
    is_name: bool,
    pub all_or_nothing: bool,
    /// Whether it stands for a part with withheld calls. Its `value` is then the function's name.
    is_function: bool,
}

impl ValuePart {
    fn read(source: &PartSource<'_>, keys: &LabKeys, calls: DrawnCalls) -> Self {
        let reader = source.around.reader;
        if source.around.lab.is_some_and(|lab| lab.command.is_some()) {
            reader.report(&source.at, "a lab with its own `command` answers only calls; use `call`");
        }
        let test = |raw: &At<TestTable>| {
            Some(CodeTest {
                code: reader.required(&raw.code, "code", &reader.at(raw))?.trim_end().to_owned(),
                output: raw.output.clone(),
                feedback: raw.feedback.clone().unwrap_or_default(),
                weight: reader.number(raw.weight.as_ref(), 0.0..=1e6).unwrap_or(1.0),
                gives_points: raw.gives_points,
                is_public: raw.public,
            })
        };
        Self {
            value: keys.value.as_ref().or(keys.function.as_ref()).map(|code| code.trim().to_owned()),
            is_function: keys.function.is_some(),
            also: source.keys.also.iter().map(|code| code.trim().to_owned()).collect(),
            is_name: keys
                .value
                .as_ref()
                .zip(source.around.language)
                .is_some_and(|(code, own)| own.is_name(code.trim())),
            tests: keys.test.iter().filter_map(test).collect(),
            all_or_nothing: is_set(&keys.all_or_nothing),
            calls,
        }
    }

    /// The variable, if the part asks for one and no more. Only these are followed through.
    pub fn variable(&self) -> Option<&str> {
        self.value.as_deref().filter(|_| self.is_name && self.calls.cases.is_empty())
    }
}
