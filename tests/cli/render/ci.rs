use labcheck::render::ci::{classroom50, github, gradescope, junit, prairielearn};
use labcheck::report::{Kind, Report, Status};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::readers;
use super::samples::{self, part};

type Render = fn(&Report) -> String;

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn classroom(report: &Report) -> String {
    let link = || "https://example.org/commit".to_owned();
    let context = classroom50::Context {
        classroom: "ds".into(),
        assignment: "hw".into(),
        assignment_type: "individual".into(),
        owner: "ana".into(),
        submission: "submit/1".into(),
        commit: link(),
        release: link(),
        review: link(),
        datetime: "2026-03-02T18:04:05Z".into(),
    };
    classroom50::report(report, &context)
}

fn column(result: &Value, key: &str) -> Vec<f64> {
    result["tests"].as_array().unwrap().iter().filter_map(|test| test[key].as_f64()).collect()
}

fn total(result: &Value, key: &str) -> f64 {
    column(result, key).iter().sum()
}

#[test]
#[ignore = "needs junitparser"]
fn junitparser_finds_each_verdict() {
    let cases = "[[c.classname, c.name, [type(r).__name__ for r in c.result]] \
                 for suite in junitparser.JUnitXml.fromstring(text) for c in suite]";
    let read = |xml: String| readers::read("junitparser", cases, &xml);
    let attempt = read(junit::report(&samples::attempt()));
    assert_eq!(
        attempt.as_array().unwrap()[..6],
        [
            json!(["g15.G15_01", "mean", []]),
            json!(["g15.G15_01", "scale", ["Failure"]]),
            json!(["g15.G15_01", "transformed", []]),
            json!(["g15.G15_01", "explanation", ["Skipped"]]),
            json!(["g15.G15_02", "joined_sum", ["Failure"]]),
            json!(["g15.G15_02", "true_sum", ["Failure"]]),
        ]
    );
    assert_eq!(read(junit::report(&samples::ungraded()))[1], json!(["g15.E_1", "fit", ["Error"]]));
    assert_eq!(read(junit::failure(samples::AWKWARD)), json!([["labcheck", "grading", ["Error"]]]));
    for report in samples::awkward() {
        assert_eq!(read(junit::report(&report)).as_array().unwrap().len(), 40);
    }
}

#[test]
fn github_marks_the_students_lines() {
    insta::assert_snapshot!(github::annotations(&samples::attempt(), "week 1, hw/"));
}

#[test]
fn github_summarises() {
    insta::assert_snapshot!(github::summary(&samples::attempt()));
}

#[test]
fn a_students_text_issues_no_workflow_command() {
    for report in samples::awkward() {
        let log = github::annotations(&report, "");
        assert_eq!(log.split_terminator(['\n', '\r']).count(), 10);
        for (index, line) in log.lines().enumerate() {
            let (properties, message) = line.strip_prefix("::error file=").unwrap().split_once("::").unwrap();
            assert_eq!(
                properties.split_once(',').unwrap().1,
                format!("line={},title=E.1.p{index}", index + 1)
            );
            let message = message.replace("%0A", "\n").replace("%25", "%");
            assert!(message.encode_utf16().count() <= 4096 && !line.contains("##["));
        }
    }
}

#[test]
#[ignore = "needs markdown_it"]
fn a_students_text_is_no_markdown_in_the_summary() {
    let tags = "sorted({t.tag for b in markdown_it.MarkdownIt('js-default', {'html': True}).parse(text.decode()) \
                for t in [b, *(b.children or [])] if t.type != 'html_block'})";
    let expected = readers::read("markdown_it", tags, &github::summary(&samples::quoting("a")));
    for summary in samples::awkward().iter().map(github::summary) {
        assert_eq!(readers::read("markdown_it", tags, &summary), expected);
        assert!(!summary.contains("<script>") && summary.len() < 1 << 20);
    }
}

#[test]
fn platforms_score_out_of_the_automatic_points() {
    let attempt = samples::attempt();
    let result = parsed(&gradescope::report(&attempt));
    assert_eq!(
        (&result["score"], total(&result, "score"), total(&result, "max_score")),
        (&json!(13.5), 13.5, 30.0)
    );
    assert_eq!(result["tests"][3]["status"], "passed");

    let result = parsed(&prairielearn::report(&attempt));
    assert_eq!(
        (&result["score"], total(&result, "points"), total(&result, "max_points")),
        (&json!(0.45), 13.5, 30.0)
    );
    assert_eq!(column(&result, "points").len(), attempt.parts().count());

    let result = parsed(&classroom(&attempt));
    assert_eq!((&result["score"], &result["max-score"]), (&json!(14), &json!(30)));
}

#[test]
fn a_failure_of_ours_is_never_a_score() {
    let report = samples::ungraded();
    for text in [gradescope::report(&report), prairielearn::report(&report), classroom(&report)] {
        let result = parsed(&text);
        assert_eq!((result.get("score"), result.get("tests")), (None, None));
        assert!(text.contains("not in your work") && text.contains("No Python was found."), "{text}");
    }
}

#[test]
fn an_unreadable_submission_costs_no_attempt_on_prairielearn() {
    let of = |status| samples::of_parts(vec![part("a", Kind::Typed, status, 0.0, 1.0)]);
    let gradable = |status| parsed(&prairielearn::report(&of(status)))["gradable"].as_bool();
    assert_eq!(
        [Status::Missing, Status::Invalid, Status::Wrong].map(gradable),
        [false, false, true].map(Some)
    );
}

#[test]
#[ignore = "needs jsonschema"]
fn results_fit_their_platforms_schemas_and_a_megabyte() {
    let [small, large, wide] = samples::awkward();
    let reports = [samples::attempt(), small, large, wide];
    let platforms: [(&str, Render); 3] = [
        ("gradescope", gradescope::report),
        ("prairielearn", prairielearn::report),
        ("classroom50", classroom),
    ];
    for (name, render) in platforms {
        let results: Vec<String> = reports.iter().map(render).collect();
        assert!(results.iter().all(|result| result.len() < 1_000_000), "{name}");
        let schema = &parsed(include_str!("platforms.schema.json"))[name];
        let input = format!("[{{\"items\": {schema}}}, [{}]]", results.join(","));
        let faults = "[e.message[:200] for s, r in [json.loads(text)] \
                      for e in jsonschema.Draft202012Validator(s).iter_errors(r)]";
        let faults = readers::read("jsonschema", faults, &input);
        assert_eq!(faults, json!([]), "{name}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn whole_scores_keep_the_total_and_each_parts_bounds(parts in prop::collection::vec((1..40_u8, 0..=4_u8), 1..20)) {
        let scored = |&(halves, quarters): &(u8, u8)| {
            let worth = f64::from(halves) / 2.0;
            part("a", Kind::Typed, Status::Wrong, worth * f64::from(quarters) / 4.0, worth)
        };
        let report = samples::of_parts(parts.iter().map(scored).collect());
        let result = parsed(&classroom(&report));
        let scale = total(&result, "max-score") / report.max_score.as_f64();
        prop_assert!(scale == 1.0 || scale == 10.0);
        prop_assert_eq!(result["score"].as_f64(), Some(total(&result, "score")));
        prop_assert!((total(&result, "score") - report.score.as_f64() * scale).abs() <= 0.5);
        for ((score, most), (_, quarters)) in column(&result, "score").iter().zip(column(&result, "max-score")).zip(parts) {
            let allowed = match quarters { 0 => 0.0..=0.0, 4 => most..=most, _ => 0.0..=most };
            prop_assert!(allowed.contains(score));
        }
    }
}
