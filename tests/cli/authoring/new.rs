//! `labcheck new`

use super::{EXAMPLE_RUBRIC, example, verify};
use crate::support::{Folder, repository};

fn seed(rubric: &str) -> String {
    rubric.parse::<toml::Table>().unwrap()["seed"].as_str().unwrap().to_owned()
}

#[test]
fn an_exercise_of_every_kind_passes_verify() {
    let folder = Folder::new();
    folder.run(&["new", "course"]).exits(0);
    for kind in ["list", "choice", "grouping", "example", "sql", "lab", "written"] {
        folder.run(&["new", "course", "--exercise", &format!("1.{kind}"), "--kind", kind]).exits(0);
    }
    let run = verify(&folder).exits(0);
    assert!(run.stdout.contains("1.written") && !run.stdout.contains("note:"), "{run:?}");
}

#[test]
fn each_new_pack_has_a_seed_of_its_own() {
    let folder = Folder::new();
    folder.run(&["new", "course"]).exits(0);
    folder.run(&["new", "--course", "course", "--pack", "hw2"]).exits(0);
    assert_ne!(seed(&folder.read("course/rubrics/hw1.toml")), seed(&folder.read("course/rubrics/hw2.toml")));
    assert!(folder.run(&["new", "course", "--exercise", "x"]).exits(2).stderr.contains("one of hw1, hw2"));
}

#[test]
fn an_exercise_adds_its_rules_and_its_points_to_the_rubric() {
    let folder = example();
    let before = format!("# Mine.\n{}", folder.read(EXAMPLE_RUBRIC));
    folder.write(EXAMPLE_RUBRIC, &before);
    folder.run(&["new", "course", "--exercise", "totals", "--kind", "sql"]).exits(0);
    let after =
        before.replace("total = 30", "total = 34") + "\n[exercise.\"totals\"]\ntotals = { points = 4 }\n";
    assert_eq!(folder.read(EXAMPLE_RUBRIC), after);
    verify(&folder).exits(0);
}

#[test]
fn a_built_in_pack_is_copied_out_with_a_new_seed() {
    let folder = Folder::new();
    folder.run(&["new", "course", "--from", "g15", "--pack", "mine"]).exits(0);
    let original = std::fs::read_to_string(repository().join("rubrics/g15.toml")).unwrap();
    let copy = folder.read("course/rubrics/mine.toml");
    assert_ne!(seed(&copy), seed(&original));
    assert_eq!(copy.replace(&seed(&copy), &seed(&original)), original);
    assert!(
        folder.run(&["verify", "--course", "course", "--variants", "2"]).exits(0).stdout.starts_with("mine:")
    );
}

#[test]
fn nothing_is_overwritten_or_half_written() {
    let folder = example();
    folder.write("course/exercises/evaluation/q_starter.sql", "mine");
    let contents = || folder.files().iter().map(|name| (name.clone(), folder.read(name))).collect::<Vec<_>>();
    let before = contents();
    let refusals = [
        &[][..],
        &["--exercise", "Confusion"],
        &["--exercise", "../up"],
        &["--pack", ".."],
        &["--exercise", "q", "--kind", "sql"],
        &["--from", "g15", "--pack", "evaluation"],
    ]
    .map(|args| folder.run(&[&["new", "course"], args].concat()).exits(2).stderr);
    insta::assert_snapshot!(refusals.concat().replace('\\', "/"));
    assert_eq!(contents(), before);
}
