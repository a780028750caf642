//! A lab part's cases, and the verdict that their outcomes earn.

mod drawn;
mod fixture;
mod kmeans;
mod kmeans_cases;
mod repeatable;
mod shape;
mod show;
mod split;

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use kmeans_cases::Run;
pub use shape::plain;
pub use show::{Source, failure};

use super::Verdict;
use crate::call::{Call, Outcome, Outcomes, Returned};
use crate::random::Stream;
use crate::report::Status;
use crate::spec::{Check, LabPart, Part, Problem, common};
use crate::value::{Dict, Value};

/// Calls that are judged together.
pub struct Case {
    pub calls: Vec<Call>,
    pub test: Test,
}

type Property = dyn Fn(&[&Returned]) -> Result<(), Fault> + Send + Sync;

pub enum Test {
    Raises(String),
    Property(Box<Property>),
    /// Judged by the spec: the values that the case drew, and the result if one is expected.
    Drawn {
        values: Dict,
        expected: Option<Value>,
    },
}

impl Case {
    fn new(
        calls: Vec<Call>,
        property: impl Fn(&[&Returned]) -> Result<(), Fault> + Send + Sync + 'static,
    ) -> Self {
        Self { calls, test: Test::Property(Box::new(property)) }
    }
}

/// A property that did not hold.
#[derive(Debug)]
pub struct Fault {
    mistake: Option<String>,
    broke: String,
    /// The positions of the case's calls that show it.
    calls: Vec<usize>,
    expected: Option<Value>,
}

impl Fault {
    fn new(broke: impl Into<String>) -> Self {
        Self { mistake: None, broke: broke.into(), calls: vec![0], expected: None }
    }

    fn bad_shape(broke: impl Into<String>) -> Self {
        Self::new(broke).named(common::BAD_SHAPE)
    }

    fn named(self, mistake: &str) -> Self {
        self.named_if(true, mistake)
    }

    fn named_if(self, is_seen: bool, mistake: &str) -> Self {
        Self { mistake: self.mistake.or(is_seen.then(|| mistake.to_owned())), ..self }
    }

    fn in_calls(self, calls: &[usize]) -> Self {
        Self { calls: calls.to_vec(), ..self }
    }

    fn expecting(self, expected: Value) -> Self {
        Self { expected: Some(expected), ..self }
    }
}

/// Whether the part compares calls made in two processes.
pub fn needs_two_processes(lab_part: &LabPart) -> bool {
    matches!(lab_part, LabPart::Checked { check: Check::SplitDeterministic | Check::GroupedFixture, .. })
}

/// A function that hangs is not called again, so the calls likeliest to hang it go last. Bad input
/// goes first, since a function that hangs on everything else may still refuse that.
pub fn turn(lab_part: &LabPart) -> u8 {
    match lab_part {
        LabPart::Drawn(calls) if calls.raises.is_some() => 0,
        LabPart::Checked { check: Check::KmeansTies | Check::KmeansEmptyCluster, .. } => 2,
        _ => 1,
    }
}

/// Draws the cases of one exercise's parts. Parts that share inputs make the same calls.
pub struct Drawn<'a> {
    seed: &'a [&'a str],
    /// The givens that cases may use.
    fixed: &'a Dict,
    hidden: bool,
    converging: OnceCell<Vec<Arc<Run>>>,
    stopped_early: OnceCell<Vec<Arc<Run>>>,
}

impl<'a> Drawn<'a> {
    pub fn new(seed: &'a [&'a str], fixed: &'a Dict, hidden: bool) -> Self {
        Self { seed, fixed, hidden, converging: OnceCell::new(), stopped_early: OnceCell::new() }
    }

    /// A part's cases, small ones first.
    pub fn cases(&self, part: &Part, lab_part: &LabPart) -> Result<Vec<Case>, Problem> {
        let (check, function) = match lab_part {
            _ if part.withheld => return Ok(Vec::new()),
            LabPart::Drawn(calls) => {
                return drawn::cases(part, calls, &[self.seed, &[&part.id]].concat(), self.fixed);
            }
            LabPart::Checked { check, function } => (*check, function.as_str()),
        };
        let stream = |name: &str| Stream::new(&[self.seed, &[name]].concat());
        let shared = |runs: Vec<Run>| runs.into_iter().map(Arc::new).collect::<Vec<_>>();
        let converging =
            || self.converging.get_or_init(|| shared(kmeans_cases::converging(stream("converging")))).clone();
        let early = || {
            self.stopped_early.get_or_init(|| shared(kmeans_cases::stopped_early(stream("early")))).clone()
        };
        Ok(match check {
            Check::SplitDisjoint => split::cases(function, stream("split"), split::disjoint),
            Check::SplitCoverage => split::cases(function, stream("split"), split::coverage),
            Check::SplitProportions => split::cases(function, stream("split"), split::proportions),
            Check::SplitDeterministic => split::deterministic(function, stream("split again")),
            Check::KmeansUpdate => kmeans::cases(function, converging(), kmeans::update),
            Check::KmeansBounded => {
                let crawling = Arc::new(kmeans_cases::crawling(stream("crawling"), self.hidden));
                kmeans::cases(function, [early(), vec![crawling]].concat(), kmeans::bounded)
            }
            Check::KmeansTies => {
                kmeans::cases(function, shared(kmeans_cases::tied(stream("tied"))), kmeans::ties)
            }
            Check::KmeansEmptyCluster => kmeans::cases(
                function,
                shared(kmeans_cases::emptying(stream("empty"))),
                kmeans::empty_cluster,
            ),
            Check::KmeansObjective => {
                kmeans::cases(function, [converging(), early()].concat(), kmeans::objective)
            }
            Check::GroupedFixture => fixture::cases(function, stream("fixture"), self.hidden),
        })
    }
}

/// The verdict on the first case that shows the mistake seen most often, since one case may show another
/// by chance, or else on the first that fails. A mistake earns its partial credit only if no case shows
/// anything worse.
pub fn judge(part: &Part, cases: &[Case], outcomes: &Outcomes, scope: &Dict, source: &Source<'_>) -> Verdict {
    let mut failures = Vec::new();
    let mut unwritten = Vec::new();
    for case in cases {
        let Some(verdict) = judge_case(part, case, outcomes, scope, source) else { continue };
        let is_excused = verdict.status == Status::Missing
            && matches!(case.test, Test::Raises(_))
            && !is_written(&case.calls[0], outcomes);
        if is_excused { &mut unwritten } else { &mut failures }.push(verdict);
    }
    if unwritten.len() == cases.len() {
        failures = unwritten;
    }
    let credit = |verdict: &Verdict| {
        verdict.mistake.as_ref().and_then(|id| part.rule.credit.get(id)).copied().unwrap_or(0.0)
    };
    let least_credit = failures.iter().map(credit).fold(1.0, f64::min);
    let seen = failures.iter().filter_map(|verdict| verdict.mistake.clone()).counts();
    let first = failures.into_iter().min_by_key(|verdict| {
        (verdict.status != Status::Wrong, Reverse(verdict.mistake.as_ref().map(|id| seen[id])))
    });
    match first {
        Some(verdict) if credit(&verdict) > least_credit => Verdict {
            detail: format!(
                "{} Something else is wrong too, so this earns no partial credit.",
                verdict.detail
            ),
            forfeits_credit: true,
            ..verdict
        },
        first => first.unwrap_or_else(Verdict::correct),
    }
}

/// Whether a function exists beyond its stub. A stub may check its input before it gives up.
fn is_written(call: &Call, outcomes: &Outcomes) -> bool {
    let of_function = |id: &str| id.split('-').next() == Some(&call.function);
    let is_absent = outcomes.get(&call.id).is_none_or(|outcome| matches!(outcome, Outcome::Absent(_)));
    let shows_work = |outcome: &Outcome| match outcome {
        Outcome::Returned(_) => true,
        Outcome::Raised(_) => is_absent,
        _ => false,
    };
    outcomes.iter().any(|(id, outcome)| of_function(id) && shows_work(outcome))
}

/// `None` when the case passes.
fn judge_case(
    part: &Part,
    case: &Case,
    outcomes: &Outcomes,
    scope: &Dict,
    source: &Source<'_>,
) -> Option<Verdict> {
    let absent = Outcome::Absent(String::new());
    let mut results = Vec::new();
    for call in &case.calls {
        match (outcomes.get(&call.id).unwrap_or(&absent), &case.test) {
            (Outcome::Raised(raised), Test::Raises(kind)) if raised.is(kind) && !raised.at_import => {}
            (Outcome::Returned(returned), _) => results.push(returned),
            (outcome, Test::Raises(kind)) => return Some(failure(Some(call), outcome, Some(kind), source)),
            (outcome, _) => return Some(failure(Some(call), outcome, None, source)),
        }
    }
    let judged = match &case.test {
        Test::Raises(_) if results.is_empty() => Ok(()),
        Test::Raises(kind) => Err(Fault::new(format!("This call should raise {kind}, and it returned."))),
        Test::Property(property) => property(&results),
        Test::Drawn { values, expected } => {
            drawn::judge(part, &case.calls[0], results[0], expected.as_ref(), [values, scope])
        }
    };
    judged.err().map(|fault| show::fault(fault, &case.calls, &results))
}

/// Passes when the arguments are as they were, to the last digit.
fn unchanged(call_args: &[Value], returned: &Returned) -> Result<(), Fault> {
    match &returned.args_after {
        Some(after) if !shape::is_same(&plain(after), &call_args.to_vec().into()) => {
            let after = crate::text::clip(&after.to_string(), 200).into_owned();
            Err(Fault::new(format!("After the call, its arguments were {after}."))
                .named(common::MUTATED_INPUT))
        }
        _ => Ok(()),
    }
}
