//! Each student's own numbers.

use std::collections::HashMap;

use serde_json::Value;

use crate::support::{Folder, parts, verdict};

fn givens(folder: &Folder, args: &[&str]) -> Vec<(String, Value)> {
    let shown = folder.run(&[&["show", "--format", "json"], args].concat()).exits(0).json();
    let exercises = shown["exercises"].as_array().unwrap().iter();
    exercises
        .map(|exercise| (exercise["id"].as_str().unwrap().to_owned(), exercise["given"].clone()))
        .collect()
}

/// Students' stored answers depend on these numbers. A change here is a fault, never a snapshot to accept.
#[test]
fn the_numbers_never_change() {
    let mut lines = Vec::new();
    for pack in ["g15"] {
        for student in ["s1042", "ana@example.edu", "Zoë"] {
            let givens = givens(&Folder::new(), &["--pack", pack, "--student", student]);
            lines.extend(givens.iter().map(|(id, given)| format!("{student} {id} {given}")));
        }
    }
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn they_depend_on_the_variant_table_and_not_on_the_ids_case() {
    let folder = Folder::new();
    let before = givens(&folder, &["--student", "s1042"]);
    folder.copy_pack("g15");
    folder.edit(
        "course/exercises/g15/01-scaling.toml",
        "answer = \"var(train)\"",
        "answer = \"2 * var(train)\"",
    );
    folder.edit("course/exercises/g15/01-scaling.toml", "held_out = 1000", "held_out = 77");
    folder.write(
        "course/exercises/g15/00.toml",
        "format = 1\nid = 'A'\ntitle = ''\nprompt = ''\n[[part]]\nid = 'x'\nanswer = '1'",
    );
    folder.edit("course/rubrics/g15.toml", "total = 100", "exercise.A.x.points = 1");
    assert_eq!(givens(&folder, &["--student", " S1042", "--course", "course"])[1..], before);
}

#[test]
fn every_variant_keeps_its_lesson() {
    let folder = Folder::new();
    let mut winners = HashMap::new();
    for student in 0..60 {
        let given: HashMap<String, Value> =
            givens(&folder, &["--student", &format!("s{student}")]).into_iter().collect();
        let list = |id: &str, name: &str| -> Vec<f64> {
            given[id][name].as_array().unwrap().iter().map(|n| n.as_i64().unwrap() as f64).collect()
        };
        let one = |id: &str, name: &str| given[id][name].as_i64().unwrap() as f64;

        assert!(list("G15.01", "train").iter().all(|value| one("G15.01", "held_out") >= 10.0 * value));
        assert!(list("G15.02", "purchases").len() > 1 && one("G15.02", "sessions") > 1.0);

        let (points, initial) = (list("G15.03", "points"), list("G15.03", "initial"));
        let sides = |centers: &[f64]| -> Vec<_> {
            points.iter().map(|x| (x - centers[0]).abs().total_cmp(&(x - centers[1]).abs())).collect()
        };
        let mean = |side| {
            let members: Vec<f64> =
                points.iter().zip(sides(&initial)).filter(|(_, own)| *own == side).map(|(x, _)| *x).collect();
            members.iter().sum::<f64>() / members.len() as f64
        };
        assert!(sides(&initial).iter().all(|side| side.is_ne()));
        assert_eq!(
            sides(&initial),
            sides(&[mean(std::cmp::Ordering::Less), mean(std::cmp::Ordering::Greater)])
        );

        let rates = |method: &str| {
            let (wins, tries) =
                (list("G15.04", &format!("{method}_successes")), list("G15.04", &format!("{method}_totals")));
            [wins[0] / tries[0], wins[1] / tries[1], -(wins[0] + wins[1]) / (tries[0] + tries[1])]
        };
        let a_leads: Vec<bool> = rates("a").iter().zip(rates("b")).map(|(a, b)| *a > b).collect();
        assert!(a_leads.iter().all(|leads| *leads == a_leads[0]));
        *winners.entry(a_leads[0]).or_insert(0) += 1;

        let [n, a, b, both] = ["n", "a", "b", "both"].map(|name| one("G15.05", name));
        assert!(both <= a.min(b) && a + b - both <= n && both * n > a * b);
    }
    assert!(winners[&true] > 15 && winners[&false] > 15);
}

#[test]
fn the_workspace_remembers_whose_numbers_it_has() {
    let folder = Folder::new();
    folder.run(&["init", ".", "--student", "S1042"]).exits(0);
    let solution = folder.run(&["solution", "G15.05"]).stdout;
    let answers = solution.lines().map(str::trim).filter(|line| {
        line.split(" = ").next().is_some_and(|key| ["support", "confidence", "lift"].contains(&key))
    });
    folder.write(
        "answers.toml",
        format!("student = 'S1042'\n[G15.05]\n{}", answers.collect::<Vec<_>>().join("\n")),
    );
    let right = |args: &[&str]| {
        parts(&folder.check(args).json()).iter().filter(|(_, part)| verdict(part) == "correct").count()
    };
    assert_eq!((right(&[]), right(&["--student", "s1043"])), (3, 0));
    assert_eq!(folder.check(&[]).json()["student"], "s1042");
}

#[test]
fn conditions_that_cannot_be_met_are_an_error() {
    let folder = Folder::new();
    folder.copy_pack("g15");
    folder.edit("course/exercises/g15/01-scaling.toml", "\"std(train) > 2\"", "\"std(train) > 2000\"");
    let run = folder.run(&["show", "--course", "course", "--student", "ana"]).exits(2);
    insta::assert_snapshot!(run.stderr.replace('\\', "/"));
}
