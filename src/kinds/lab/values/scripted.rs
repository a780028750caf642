//! A part's `test`s: code that runs in the student's process, as Otter's and nbgrader's tests do.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::kinds::kind::Verdict;
use crate::kinds::lab::judge::{self, Source, code};
use crate::kinds::lab::spec::{CodeTest, ValuePart};
use crate::run::call::{Action, Call, Outcome, Reply};
use crate::spec::Part;
use crate::text::{clip, count, single_spaced};
use crate::value::Value;

const MAX_OUTPUT_SHOWN: usize = 1000;

pub fn calls(part: &Part, own: &ValuePart) -> Vec<Call> {
    let call = |(number, test): (usize, &CodeTest)| {
        let is_isolated = test.output.is_some() || own.value.is_some();
        Call::of_code(format!("{} test {number}", part.id), &test.code, Action::Test { is_isolated })
    };
    own.tests.iter().enumerate().map(call).collect()
}

/// `None` if every test passes. `replies` are in the order of the tests.
pub fn judge(part: &Part, own: &ValuePart, replies: &[&Reply], source: &Source<'_>) -> Option<Verdict> {
    let outcomes = itertools::izip!(&own.tests, calls(part, own), replies);
    let failures = outcomes
        .filter_map(|(test, call, reply)| Some((test, failure(test, &call, reply, source)?)))
        .collect_vec();
    let is_secret = |test: &CodeTest| part.rule.hidden && !test.is_public;
    let (test, first) = failures.iter().min_by_key(|(test, _)| is_secret(test))?;
    let mut verdict = match is_secret(test) {
        true => Verdict::wrong(first.mistake.as_deref(), "It fails a hidden test."),
        false => first.clone(),
    };
    let tally =
        format!("It passes {} of {}.", own.tests.len() - failures.len(), count(own.tests.len(), "test"));
    let tally = if own.tests.len() > 1 && own.value.is_none() { &*tally } else { "" };
    verdict.detail = single_spaced(&format!("{} {} {tally}", test.feedback, verdict.detail));
    verdict.needs = failures.iter().flat_map(|(_, verdict)| verdict.needs.clone()).dedup().collect();
    let total: f64 = own.tests.iter().map(|test| test.weight).sum();
    let lost: f64 =
        failures.iter().map(|(test, verdict)| test.weight * (1.0 - verdict.share.unwrap_or(0.0))).sum();
    verdict.share = (own.value.is_none() && !own.all_or_nothing && lost < total).then(|| 1.0 - lost / total);
    Some(Verdict { status: crate::report::Status::Wrong, ..verdict })
}

fn failure(test: &CodeTest, call: &Call, reply: &Reply, source: &Source<'_>) -> Option<Verdict> {
    let mut verdict = match &reply.outcome {
        Outcome::Returned(returned) => wrong_result(test, &returned.value)?,
        Outcome::Raised(raised) if raised.is("AssertionError") => {
            Verdict::wrong(None, format!("A test fails. {}", raised.message))
        }
        _ => return Some(judge::failure(Some(call), reply, None, source)),
    };
    verdict.evidence.insert(0, code("test", &test.code));
    verdict.needs.extend(reply.need.clone());
    reply.follows.iter().for_each(|skipped| judge::blame(&mut verdict, skipped, source));
    Some(verdict)
}

fn wrong_result(test: &CodeTest, result: &Value) -> Option<Verdict> {
    let (output, last) =
        (result.get("output").and_then(Value::as_str).unwrap_or_default(), result.get("last"));
    let fails = Verdict::wrong(None, "A test fails.");
    match (&test.output, last) {
        (Some(expected), _) => {
            let shown = |label, text: &str| {
                code(label, if text.is_empty() { "(nothing)".into() } else { clip(text, MAX_OUTPUT_SHOWN) })
            };
            let evidence = vec![shown("it gave", output.trim_end()), shown("expected", expected.trim_end())];
            let (output, expected) = (without_types(output), without_types(expected));
            // Python's doctest takes True for 1.
            let is_flag = matches!((&*output, &*expected), ("True", "1") | ("False", "0"));
            (output != expected && !is_flag).then_some(Verdict { evidence, ..fails })
        }
        (_, Some(Value::Bool(passes))) => (!passes && !test.gives_points).then_some(fails),
        (_, Some(number)) if test.gives_points => {
            let points = number.as_f64().filter(|points| (0.0..test.weight).contains(points))?;
            let detail = format!("A test gives {number} of its {} points.", Value::from(test.weight));
            Some(Verdict { share: Some(points / test.weight), ..Verdict::wrong(None, detail) })
        }
        _ => None,
    }
}

/// Output with `np.float64(1.5)` and `np.True_` written as they were before NumPy 2.
fn without_types(output: &str) -> String {
    static TYPED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"np\.(?:(True|False)_|(?:float|u?int)\d+\(([^()]*)\)|str_\(('[^']*')\))")
            .expect("it is valid")
    });
    TYPED.replace_all(output.trim_end(), "$1$2$3").lines().map(str::trim_end).join("\n")
}
