//! Right labs and queries lose nothing, and faulty ones lose what their fault costs. The samples are in
//! tests/accuracy/.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::programs::outputs;
use crate::support::{Folder, Run, edited, parts, python, repository, verdict};

const REPAIR: &str = "G15.02.repair";

fn sample(path: &str) -> String {
    fs::read_to_string(repository().join("tests/accuracy").join(path)).unwrap()
}

/// The lab's parts that are not correct, with their verdicts, and the points that those earn.
fn losses(run: &Run) -> (BTreeMap<String, String>, f64) {
    let parts = parts(&run.json()).into_iter().map(|(_, part)| part);
    let lost: Vec<Value> =
        parts.filter(|part| part["kind"] == "lab" && part["status"] != "correct").collect();
    let verdicts = lost.iter().map(|part| (part["id"].as_str().unwrap().to_owned(), verdict(part))).collect();
    (verdicts, lost.iter().filter_map(|part| part["score"].as_f64()).sum())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Change {
    edits: Vec<(String, String)>,
    /// `any` stands for a part that the fault reaches on some students' cases only.
    #[serde(default)]
    costs: BTreeMap<String, String>,
    #[serde(default)]
    points: f64,
}

impl Change {
    fn surprise(&self, lab: &str, student: usize) -> Option<String> {
        let lab = self.edits.iter().fold(lab.to_owned(), |lab, (old, new)| edited(&lab, old, new));
        let run = Folder::with(&[("data.py", &lab)]).check(&[
            "--only",
            "G15.06",
            "--student",
            &format!("s{student}"),
        ]);
        let ((mut got, points), mut due) = (losses(&run), self.costs.clone());
        for (part, _) in due.extract_if(.., |_, verdict| verdict == "any") {
            got.remove(&part);
        }
        (got != due || points != self.points)
            .then(|| format!("{:?}\n  s{student} gets {got:?} and {points} points, not {due:?}", self.edits))
    }
}

/// Each change meets the cases of one student, or of as many as `LABCHECK_TEST_STUDENTS` says.
fn assert_costs(style: &str) {
    let mut table: BTreeMap<String, Vec<Change>> =
        toml::from_str(&sample(&format!("edits/{style}.toml"))).unwrap();
    let (changes, lab) = (table.remove("lab").unwrap(), sample(&format!("right/g15/{style}.py")));
    let students = std::env::var("LABCHECK_TEST_STUDENTS").map_or(1, |count| count.parse().unwrap());
    let first_surprise = |(position, change): (usize, &Change)| {
        (position..position + students).find_map(|student| change.surprise(&lab, student))
    };
    let surprises: Vec<String> = changes.par_iter().enumerate().filter_map(first_surprise).collect();
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

#[test]
fn each_fault_in_a_plain_lab_is_named_and_costs_its_own_part() {
    assert_costs("loops");
}

#[test]
#[ignore = "needs numpy"]
fn each_fault_in_a_numpy_lab_is_named_and_costs_its_own_part() {
    assert_costs("arrays");
}

#[test]
fn each_faulty_query_is_named() {
    let table: BTreeMap<String, Vec<String>> = toml::from_str(&sample("edits/queries.toml")).unwrap();
    for (due, queries) in table {
        for query in queries {
            let run = Folder::with(&[("repair.sql", &query)]).check(&["--only", "G15.02"]);
            assert_eq!(run.verdict(REPAIR), due, "{query}");
        }
    }
}

#[test]
fn a_silhouette_that_skips_equal_points_costs_one_part() {
    let right = include_str!("../../exercises/clustering/solution.py");
    let lab = edited(right, "if i != index]", "if X[i] != X[index]] or [0]");
    let run = Folder::with(&[("clusters.py", &lab)]).check(&["--pack", "clustering"]);
    assert_eq!(json!(losses(&run).0), json!({"silhouette_twins": "wrong"}));
}

#[test]
fn outputs_are_judged_as_code_is() {
    let right = sample("right/g15/loops.py");
    let faulty = edited(&edited(&right, "< least", "<= least"), "[row[:] for row in X]", "X");
    let due = json!({"kmeans_ties": "wrong:ties-to-highest", "scaler_unchanged": "wrong:mutated-input"});
    for (lab, due) in [(right, json!({})), (faulty, due)] {
        let outputs = outputs(&Folder::new(), &lab, &["--student", "ada"]);
        let run = Folder::with(&[("outputs.jsonl", &outputs)]).check(&["--student", "ada"]);
        assert_eq!(json!(losses(&run).0), due);
    }
}

fn assert_passes(script: &str, args: &[&str]) {
    let mut command = Command::new(python());
    command.arg(repository().join("tests/accuracy").join(script)).arg(env!("CARGO_BIN_EXE_labcheck"));
    Run::of(command.args(args)).exits(0);
}

#[test]
#[ignore = "needs IPython, matplotlib, numpy, pandas, scipy, sklearn, tomllib"]
fn right_solutions_in_every_style_get_full_marks() {
    assert_passes("fairness.py", &["--seeds", "1", "--load", "0"]);
}

#[test]
#[ignore = "needs numpy, pandas, sklearn"]
fn answers_worked_from_the_pipeline_sheet_get_their_verdicts() {
    assert_passes("pipeline_answers.py", &["--students", "4"]);
}

#[test]
#[ignore = "needs IPython, matplotlib, pandas, sklearn, tomllib"]
fn slips_in_the_pipeline_notebook_are_named_and_charged_once() {
    assert_passes("notebook_slips.py", &["--last", "2"]);
}

#[test]
#[ignore = "needs pandas"]
fn each_students_data_show_what_the_pipeline_notebook_says() {
    assert_passes("notebook_data.py", &["--students", "10"]);
}

#[test]
#[ignore = "needs IPython, matplotlib, numpy, pandas, scipy, sklearn, tomllib"]
fn a_sample_of_mutants_is_caught_or_known_to_be_equivalent() {
    assert_passes("mutants.py", &["--sample", "40"]);
}
