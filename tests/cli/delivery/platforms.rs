use super::{ANSWERS, attempt, json_in};
use crate::support::{Folder, Run};

const CLASSROOM: [(&str, &str); 6] = [
    ("CLASSROOM", "ds"),
    ("ASSIGNMENT", "hw"),
    ("OWNER", "ana"),
    ("SUBMISSION_TAG", "submit/1"),
    ("COMMIT_URL", "https://example.org/commit"),
    ("RELEASE_URL", "https://example.org/release"),
];

fn on(platform: &str, folder: &Folder, options: &[&str]) -> Run {
    Run::of(folder.command(&["check", "hw", "--format", platform]).args(options).envs(CLASSROOM))
}

#[test]
fn a_low_score_is_no_failure_of_the_grader() {
    for (platform, score) in [("gradescope", 5.0), ("prairielearn", 5.0 / 8.0), ("classroom50", 5.0)] {
        assert_eq!(on(platform, &attempt(), &["--only", "G15.01"]).exits(0).json()["score"], score);
    }
}

#[test]
fn our_failures_give_no_score_and_show_nothing_of_the_course() {
    let folder = attempt();
    folder.write("hw/data.py", "def fit_scaler(X): pass");
    folder.copy_pack("g15");
    folder.edit("course/rubrics/g15.toml", "total = 100", "total = 100\nsecret_key = 1");
    for platform in ["gradescope", "prairielearn", "classroom50"] {
        assert_eq!(on(platform, &folder, &["--python", "no-such-python"]).exits(2).json().get("score"), None);
        let run = on(platform, &folder, &["--course", "course"]).exits(2);
        assert_eq!(run.json().get("score"), None);
        assert!(run.stderr.contains("secret_key") && !run.stdout.contains("secret_key"), "{run:?}");
    }
}

#[test]
fn classroom50_repeats_its_runners_variables_and_needs_them() {
    let folder = attempt();
    let result = on("classroom50", &folder, &[]).json();
    assert_eq!([&result["owner"], &result["review"]], ["ana", "https://example.org/commit"]);
    assert_eq!(result["datetime"].as_str().unwrap().replace(char::is_numeric, "0"), "0000-00-00T00:00:00Z");
    let run =
        Run::of(folder.command(&["check", "hw", "--format", "classroom50"]).env_remove("CLASSROOM")).exits(2);
    assert!(run.stderr.contains("needs the variable CLASSROOM") && run.json().get("score").is_none());
}

#[test]
fn the_submission_picks_neither_the_pack_nor_another_students_numbers() {
    let group =
        r#"{"users": [{"email": "Ana@Example.edu", "sid": null}, {"email": "bo@example.edu", "sid": 42}]}"#;
    let folder = Folder::with(&[("group.json", group), ("staff.json", r#"{"users": []}"#)]);
    for (line, options, student, is_told) in [
        ("student = 'cy'", "--gradescope-metadata group.json --variants", Some("ana@example.edu"), true),
        ("", "--gradescope-metadata group.json --variants", Some("ana@example.edu"), true),
        ("student = '42'", "--gradescope-metadata group.json --variants", Some("42"), false),
        ("student = 'BO@example.edu'", "--gradescope-metadata group.json", Some("bo@example.edu"), false),
        ("student = 'cy'", "--gradescope-metadata group.json", None, true),
        ("", "--gradescope-metadata staff.json --variants", None, false),
        ("student = 'cy'", "--format classroom50 -o result --variants", Some("ana"), true),
        ("student = 'cy'", "--format prairielearn -o result --student dee", Some("dee"), true),
        ("pack = 'clustering'", "--format prairielearn -o result", None, true),
    ] {
        folder.write("hw/answers.toml", format!("{line}\n{ANSWERS}"));
        on("json", &folder, &[vec!["-o", "report"], options.split(' ').collect()].concat());
        let report = json_in(&folder, "report");
        let found = (report["pack"].as_str(), report["student"].as_str(), report["notes"][0].is_string());
        assert_eq!(found, (Some("g15"), student, is_told), "{line} {options}");
    }
    assert!(on("prairielearn", &folder, &["--variants"]).exits(2).stderr.contains("pass --student"));
}

#[test]
fn an_empty_secret_is_refused() {
    let folder = attempt();
    folder.write("seed", " \n");
    assert!(on("json", &folder, &["--hidden-seed-file", "seed"]).exits(2).stderr.contains("seed is empty"));
}
