//! A class in which everyone has their own numbers.

use super::{COURSE, Workspace};
use crate::support::Folder;

/// Right answers for one student's numbers, in the first few exercises.
fn products(student: &str, exercises: usize) -> String {
    let sheet =
        Folder::new().run(&["show", "--format", "json", "--course", COURSE, "--student", student]).json();
    let answer = |exercise: &serde_json::Value| {
        let given = |name: &str| exercise["given"][name].as_i64().unwrap();
        format!("[{}]\nproduct = {}\n", exercise["id"], given("a") * given("b"))
    };
    sheet["exercises"].as_array().unwrap()[..exercises].iter().map(answer).collect()
}

fn signed(student: &str) -> String {
    format!("student = \"{student}\"\n{}", products(student, 3))
}

#[test]
fn the_student_line_must_be_the_submitters_own() {
    let workspace = Workspace::new(&[
        ("ana/answers.toml", &signed("ANA")),
        ("bo/answers.toml", &signed("bo@example.edu")),
        ("cy/answers.toml", &signed("ana")),
        ("di/answers.toml", &products("di", 3)),
    ]);
    workspace.write("roster.csv", "login,email\nana,\nbo,bo@example.edu\ncy,\ndi,\n");
    let options = ["--variants", "--roster", "roster.csv"];
    workspace.grade(&options);
    assert_eq!(workspace.scores(), ["ana|final|6", "bo|final|6", "cy|held|", "di|final|6"]);
    assert!(workspace.gradebook(&["note"])[2].contains("says `ana`"));
    let report: serde_json::Value =
        serde_json::from_str(&workspace.read("out/students/cy/report.json")).unwrap();
    let part = &report["exercises"][0]["parts"][0];
    assert!(part["status"] == "ungraded" && part["score"].is_null() && report["ungraded"] == 20);
    assert!(
        workspace.read("out/students/cy/report.html").contains("cy is held for review: its student line")
    );
    assert_eq!(workspace.feedback(), ["ana.html", "bo.html", "di.html"]);

    workspace.write("out/overrides.csv", "student,exercise,part,score,reason\ncy,,,accept,we spoke\n");
    workspace.grade(&options);
    assert_eq!(workspace.scores()[2], "cy|final|0");
}

#[test]
fn without_variants_the_student_line_is_taken_as_check_takes_it() {
    let workspace = Workspace::new(&[("cy/answers.toml", &signed("ana"))]);
    workspace.grade(&[]);
    assert_eq!(
        workspace.gradebook(&["score", "note"]),
        ["6|graded on the numbers for ana, as its student line says"]
    );
}

#[test]
fn three_exercises_that_fit_one_classmate_are_shown_and_two_are_not() {
    let workspace = Workspace::new(&[
        ("ana/answers.toml", &products("ana", 3)),
        ("bo/answers.toml", &products("ana", 3)),
        ("cy/answers.toml", &products("ana", 2)),
    ]);
    workspace.grade(&["--variants"]);
    let page = workspace.read("out/index.html");
    assert!(page.contains(
        "In A, B, C, answers from <b>bo</b> are wrong for their own numbers and right for those of <b>ana</b>"
    ));
    assert_eq!(page.matches("answers from").count(), 1);
}

#[test]
fn an_accent_is_the_same_however_it_is_encoded() {
    let workspace = Workspace::new(&[
        ("Jose\u{301}/answers.toml", &signed("Jos\u{e9}")),
        ("Rene\u{301}/answers.toml", &products("Ren\u{e9}", 3)),
    ]);
    workspace.grade(&["--variants"]);
    assert_eq!(workspace.gradebook(&["status", "score"]), ["final|6", "final|6"]);
}
