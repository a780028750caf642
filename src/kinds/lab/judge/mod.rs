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

pub use drawn::{Expectation, compare};
use itertools::Itertools;
use kmeans_cases::Run;
pub use show::{Source, blame, code, failure, skipped};

use super::spec::{Check, LabPart};
use crate::compare::{Comparison, Difference, Mismatch, TableMismatch, Tolerance};
use crate::kinds::kind::Verdict;
use crate::reference::random::Stream;
use crate::report::Status;
use crate::run::call::{Call, Outcome, Raised, Replies, Reply, Returned};
use crate::spec::{Part, Problem, common};
use crate::value::{Dict, Value};

/// Calls that are judged together.
pub struct Case {
    pub calls: Vec<Call>,
    pub test: Test,
}

type Property = dyn Fn(&[&Returned]) -> Result<(), Fault> + Send + Sync;

pub enum Test {
    /// The call must raise this exception. It fails if the function's `good_calls` all raise it in the same way too.
    Raises {
        kind: String,
        good_calls: Arc<[Call]>,
    },
    Property(Box<Property>),
    Drawn(Expectation),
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
    message: String,
    /// The positions of the case's calls that show it.
    calls: Box<[usize]>,
    expected: Option<Value>,
    table: Option<Box<TableMismatch>>,
    /// Whether what was expected must not be shown, since a student could just copy it.
    is_secret: bool,
    /// See [`Difference::doubt`].
    doubt: Option<&'static str>,
}

impl Fault {
    /// A result that is not the expected one, perhaps through a known `mistake`.
    fn of(difference: Difference, mistake: Option<&str>) -> Self {
        // A known mistake's feedback says more than that the result is not right.
        let message =
            if mistake.is_some() && difference.is_bare() { String::new() } else { difference.describe(None) };
        let doubt = difference.doubt().filter(|_| mistake.is_none());
        let mistake = mistake.or(difference.is_of_shape().then_some(common::BAD_SHAPE)).map(str::to_owned);
        let table = if let Mismatch::Table(table) = difference.mismatch { Some(table) } else { None };
        Self { mistake, table, doubt, ..Self::new(message) }
    }

    fn new(message: impl Into<String>) -> Self {
        Self {
            mistake: None,
            message: message.into(),
            calls: [0].into(),
            expected: None,
            table: None,
            is_secret: false,
            doubt: None,
        }
    }

    fn bad_shape(message: impl Into<String>) -> Self {
        Self::new(message).named(common::BAD_SHAPE)
    }

    fn named(self, mistake: &str) -> Self {
        self.named_if(true, mistake)
    }

    fn named_if(self, is_seen: bool, mistake: &str) -> Self {
        Self { mistake: self.mistake.or(is_seen.then(|| mistake.to_owned())), ..self }
    }

    fn in_calls(self, calls: &[usize]) -> Self {
        Self { calls: calls.into(), ..self }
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
pub fn call_order(lab_part: &LabPart) -> u8 {
    match lab_part {
        LabPart::Drawn(calls) if calls.raises.is_some() => 0,
        LabPart::Checked { check: Check::KmeansTies | Check::KmeansEmptyCluster, .. } => 2,
        _ => 1,
    }
}

/// Draws the cases of one exercise's parts. Parts that share inputs make the same calls.
pub struct CaseDrawer<'a> {
    seed: &'a [&'a str],
    /// The givens that cases may use.
    fixed: &'a Dict,
    hidden: bool,
    converging: OnceCell<Vec<Arc<Run>>>,
    stopped_early: OnceCell<Vec<Arc<Run>>>,
}

impl<'a> CaseDrawer<'a> {
    pub fn new(seed: &'a [&'a str], fixed: &'a Dict, hidden: bool) -> Self {
        Self { seed, fixed, hidden, converging: OnceCell::new(), stopped_early: OnceCell::new() }
    }

    /// A part's cases, small ones first.
    pub fn cases(&self, part: &Part, lab_part: &LabPart) -> Result<Vec<Case>, Problem> {
        let (check, function, settings) = match lab_part {
            LabPart::Value(_) => return Ok(Vec::new()),
            _ if part.withheld => return Ok(Vec::new()),
            LabPart::Drawn(calls) => {
                return drawn::cases(part, calls, &[self.seed, &[&part.id]].concat(), self.fixed);
            }
            LabPart::Checked { check, function, settings } => (*check, function.as_str(), settings),
        };
        let stream = |name: &str| Stream::new(&[self.seed, &[name]].concat());
        let shared = |runs: Vec<Run>| runs.into_iter().map(Arc::new).collect::<Vec<_>>();
        let converging =
            || self.converging.get_or_init(|| shared(kmeans_cases::converging(stream("converging")))).clone();
        let early = || {
            self.stopped_early.get_or_init(|| shared(kmeans_cases::stopped_early(stream("early")))).clone()
        };
        let kmeans =
            |runs, check| kmeans::cases(function, settings, runs, check, part.rule.closeness.tolerance);
        Ok(match check {
            Check::SplitDisjoint => split::cases(function, settings, stream("split"), split::disjoint),
            Check::SplitCoverage => split::cases(function, settings, stream("split"), split::coverage),
            Check::SplitProportions => split::cases(function, settings, stream("split"), split::proportions),
            Check::SplitDeterministic => split::deterministic(function, settings, stream("split again")),
            Check::KmeansUpdate => {
                let barely_moving = Arc::new(kmeans_cases::barely_moving(stream("barely moving")));
                kmeans([converging(), vec![barely_moving]].concat(), kmeans::update)
            }
            Check::KmeansBounded => {
                let crawling = Arc::new(kmeans_cases::crawling(stream("crawling"), self.hidden));
                kmeans([early(), vec![crawling]].concat(), kmeans::bounded)
            }
            Check::KmeansTies => kmeans(shared(kmeans_cases::tied(stream("tied"))), kmeans::ties),
            Check::KmeansEmptyCluster => {
                kmeans(shared(kmeans_cases::emptying(stream("empty"))), kmeans::empty_cluster)
            }
            Check::KmeansObjective => kmeans([converging(), early()].concat(), kmeans::objective),
            Check::GroupedFixture => fixture::cases(function, settings, stream("fixture"), self.hidden),
        })
    }
}

/// Judges every case, and reports the first that shows the most frequent mistake (one case may show another
/// by chance), or else the first that fails. Partial credit applies only if no case shows anything worse.
pub fn judge(part: &Part, cases: &[Case], replies: &Replies, scope: &Dict, source: &Source<'_>) -> Verdict {
    let mut failures = Vec::new();
    let mut unwritten = Vec::new();
    // A file of outputs answers only the calls that `labcheck cases` prints.
    for case in cases
        .iter()
        .filter(|case| case.calls.iter().all(|call| call.is_listed || replies.contains_key(&call.id)))
    {
        let Some(verdict) = judge_case(part, case, replies, scope, source) else { continue };
        let is_excused = verdict.status == Status::Missing
            && matches!(&case.test, Test::Raises { good_calls, .. } if !is_written(&case.calls[0], good_calls, cases, replies));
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
    let needs = failures.iter().flat_map(|verdict| verdict.needs.clone()).dedup().collect();
    let first = failures.into_iter().min_by_key(|verdict| {
        (
            verdict.needs.is_empty(),
            verdict.status != Status::Wrong,
            Reverse(verdict.mistake.as_ref().map(|id| seen[id])),
        )
    });
    let verdict = match first {
        Some(verdict) if credit(&verdict) > least_credit => Verdict {
            detail: format!(
                "{} Something else is wrong too, so this earns no partial credit.",
                verdict.detail
            ),
            forfeits_credit: true,
            ..verdict
        },
        Some(verdict) => verdict,
        None => show::passed(cases, replies, source),
    };
    Verdict { needs, ..verdict }
}

/// Whether the called function is more than a stub. A stub may still check its input, so raising is not proof.
fn is_written(call: &Call, good_calls: &[Call], cases: &[Case], replies: &Replies) -> bool {
    let is_unanswered = matches!(outcome(call, replies), Outcome::Absent | Outcome::Unanswered(_));
    let bad_calls = cases.iter().flat_map(|case| &case.calls).filter(|other| other.function == call.function);
    bad_calls.chain(good_calls).any(|other| match outcome(other, replies) {
        Outcome::Returned(_) => true,
        Outcome::Raised(_) => is_unanswered,
        _ => false,
    })
}

fn outcome<'r>(call: &Call, replies: &'r Replies) -> &'r Outcome {
    replies.get(&call.id).map_or(&Outcome::Absent, |reply| &reply.outcome)
}

/// Whether every call with good input raised the same exception from the same place.
fn always_raises(raised: &Raised, good_calls: &[Call], replies: &Replies) -> bool {
    let is_alike = |call: &Call| matches!(outcome(call, replies), Outcome::Raised(other) if other.name == raised.name && other.frames == raised.frames);
    !good_calls.is_empty() && good_calls.iter().all(is_alike)
}

/// `None` when the case passes.
fn judge_case(
    part: &Part,
    case: &Case,
    replies: &Replies,
    scope: &Dict,
    source: &Source<'_>,
) -> Option<Verdict> {
    let absent = Reply::from(Outcome::Absent);
    let own: Vec<&Reply> = case.calls.iter().map(|call| replies.get(&call.id).unwrap_or(&absent)).collect();
    let mut results = Vec::new();
    for (call, reply) in case.calls.iter().zip(&own) {
        match (&reply.outcome, &case.test) {
            (Outcome::Raised(raised), Test::Raises { kind, good_calls }) if raised.is(kind) => {
                let message = || {
                    format!(
                        "`{}` raises {kind} whatever its input, so it does not tell bad input from good.",
                        call.function
                    )
                };
                return always_raises(raised, good_calls, replies).then(|| Verdict {
                    detail: message(),
                    ..failure(good_calls.first(), reply, Some(kind), source)
                });
            }
            (Outcome::Returned(returned), _) => results.push(returned),
            (_, Test::Raises { kind, .. }) => return Some(failure(Some(call), reply, Some(kind), source)),
            _ => return Some(failure(Some(call), reply, None, source)),
        }
    }
    let judged = match &case.test {
        Test::Raises { kind, .. } => {
            Err(Fault::new(format!("This call should raise {kind}, and it returned.")))
        }
        Test::Property(property) => property(&results),
        Test::Drawn(expected) => {
            drawn::judge(part, &case.calls[0], results[0], expected, scope, source.is_plain_json)
        }
    };
    judged.err().map(|fault| show::fault(fault, &case.calls, &own, source))
}

/// Passes when the arguments are as they were, to the last digit.
fn unchanged(call_args: &[Value], returned: &Returned) -> Result<(), Fault> {
    let exactly = Comparison { tolerance: Tolerance::EXACT, ..Comparison::default() };
    match &returned.args_after {
        Some(after) if !exactly.matches(after, &call_args.to_vec().into()) => {
            let after = crate::text::clip(&after.to_string(), 200).into_owned();
            Err(Fault::new(format!("After the call, its arguments were {after}."))
                .named(common::MUTATED_INPUT))
        }
        _ => Ok(()),
    }
}
