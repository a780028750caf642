//! `labcheck eval`, and through it the formulas and the reference functions.

use std::process::Command;

use crate::support::{Folder, Run, python, repository};

#[test]
fn a_value_is_printed_as_json() {
    let folder = Folder::with(&[("given.json", "\u{feff}{\"train\": [0, 2],\r\n \"name\": \"é\"}")]);
    let run = folder.run(&["eval", "[fit_scaler(train), name, 0.1 + 0.2, None]", "--given", "given.json"]);
    insta::assert_snapshot!(run.exits(0).stdout, @r#"[{"mean":[1.0],"scale":[1.0]},"é",0.30000000000000004,null]"#);
}

#[test]
fn a_formula_may_start_with_a_minus() {
    let folder = Folder::with(&[("given.json", r#"{"height": 3}"#)]);
    for (formula, value) in [("-2**2", -4), ("-height", -3), ("--height", 3), ("- 1", -1)] {
        assert_eq!(folder.run(&["eval", formula, "--given", "given.json"]).exits(0).json(), value);
        assert_eq!(folder.run(&["eval", "--given", "given.json", formula]).exits(0).json(), value);
    }
}

#[test]
fn errors_say_what_to_do() {
    let folder = Folder::with(&[
        ("list.json", "[1]"),
        ("cut.json", "{\"x\":\n [1,"),
        ("huge.json", r#"{"x": 1e999}"#),
    ]);
    let runs: [&[&str]; 6] = [
        &["1 +* 2"],
        &["mean(x)"],
        &["kmeans([1, 2], [[1, 2]])"],
        &["x", "--given", "list.json"],
        &["x", "--given", "cut.json"],
        &["x", "--given", "huge.json"],
    ];
    let errors = runs.map(|args| folder.run(&[&["eval"], args].concat()).exits(2));
    assert!(errors.iter().all(|run| run.stdout.is_empty()));
    insta::assert_snapshot!(errors.map(|run| run.stderr).concat());
    assert!(folder.run(&["eval", "1", "--given", "absent.json"]).exits(2).stderr.contains("absent.json"));
}

pub fn run_differential(script: &str) {
    let script = repository().join("tests/differential").join(script);
    Run::of(Command::new(python()).arg("-B").arg(script).arg(env!("CARGO_BIN_EXE_labcheck"))).exits(0);
}

#[test]
#[ignore = "needs numpy"]
fn formulas_agree_with_python_and_numpy() {
    run_differential("formulas.py");
}

#[test]
#[ignore = "needs scipy, sklearn"]
fn references_agree_with_scipy_and_scikit_learn() {
    run_differential("clustering.py");
}
