//! The submissions of `tests/acceptance/`, each against its stated verdicts.

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Folder, page, parts, verdict};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    name: String,
    copy: IndexMap<String, String>,
    files: IndexMap<String, String>,
    edit: Vec<Edit>,
    append: IndexMap<String, String>,
    encode: IndexMap<String, String>,
    needs: Vec<String>,
    expect: IndexMap<String, String>,
    says: Vec<String>,
    cells: IndexMap<String, Vec<toml::Value>>,
    shows: Vec<String>,
    row: Option<String>,
    verify: Option<bool>,
    /// What `verify` must say as it refuses the course.
    refuses: Option<String>,
    hides: Vec<String>,
    score: Option<f64>,
    part: Option<String>,
    solution: Option<String>,
    spec: Option<String>,
    beside: IndexMap<String, toml::Value>,
    rule: String,
}

#[derive(Deserialize)]
struct Edit {
    file: String,
    old: String,
    new: String,
}

fn submission(case: &Case) -> Folder {
    let folder = Folder::new();
    case.copy.iter().for_each(|(name, source)| folder.copy(&format!("tests/acceptance/{source}"), name));
    case.files.iter().for_each(|(name, text)| folder.write(name, text));
    case.cells.iter().for_each(|(name, cells)| folder.write(name, notebook(cells)));
    case.edit.iter().for_each(|edit| folder.edit(&edit.file, &edit.old, &edit.new));
    case.append.iter().for_each(|(name, tail)| folder.write(name, format!("{}\n{tail}", folder.read(name))));
    for (name, encoding) in &case.encode {
        let text = folder.read(name);
        match encoding.as_str() {
            "crlf" => folder.write(name, text.replace('\n', "\r\n")),
            "utf-16" => folder.write(name, crate::support::utf16(&text)),
            other => panic!("unknown encoding {other}"),
        }
    }
    folder
}

fn notebook(cells: &[toml::Value]) -> String {
    let cell = |cell: &toml::Value| {
        let source = cell.get("code").or(cell.get("text")).unwrap_or(cell).as_str().unwrap();
        let source = source
            .strip_prefix('@')
            .map_or(source.to_owned(), |file| page(&format!("tests/acceptance/{file}")));
        let kind = if cell.get("text").is_some() { "markdown" } else { "code" };
        json!({"cell_type": kind, "source": source, "id": cell.get("id"), "metadata": {"tags": cell.get("tags")}})
    };
    json!({"cells": cells.iter().map(cell).collect::<Value>()}).to_string()
}

/// A folder with the case's submission in `class/ann`, and the options that name its course.
fn set_up(case: &Case) -> (Folder, Vec<&str>) {
    let (folder, own) = (Folder::with(&[("class/bo/answers.toml", "")]), submission(case));
    own.files().iter().for_each(|name| {
        folder.write(&format!("class/ann/{name}"), std::fs::read(own.path().join(name)).unwrap())
    });
    match (&case.part, &case.spec) {
        (_, Some(spec)) => folder.write_spec(spec, &case.rule),
        (Some(part), _) => folder.write_course(part, &case.rule, case.solution.as_deref()),
        _ => return (folder, Vec::new()),
    }
    for (name, file) in &case.beside {
        folder.write(
            &format!("course/exercises/p/{name}"),
            file.as_array().map_or_else(|| file.as_str().unwrap().to_owned(), |cells| notebook(cells)),
        );
    }
    (folder, vec!["--course", "course"])
}

fn differences(case: &Case) -> Vec<String> {
    let (folder, course) = set_up(case);
    if let Some(is_sound) = case.verify {
        folder.run(&[&["verify", "--variants", "3"], &course[..]].concat()).exits(if is_sound {
            0
        } else {
            2
        });
    }
    if let Some(cause) = &case.refuses {
        let said = folder.run(&[&["verify", "--variants", "3"], &course[..]].concat()).exits(2).stderr;
        assert!(said.contains(cause), "{}: {said}", case.name);
    }
    if case.expect.is_empty() {
        return Vec::new();
    }
    let checked = folder.check(&[&["class/ann"], &course[..]].concat());
    let mut found = verdict_differences(case, &checked.json());
    let unshown = case.shows.iter().filter(|text| !checked.stdout.contains(*text));
    found.extend(unshown.map(|text| format!("{}: the report lacks {text:?}", case.name)));
    let shown = case.hides.iter().filter(|text| checked.stdout.contains(*text));
    found.extend(shown.map(|text| format!("{}: the report shows {text:?}", case.name)));
    let score = checked.json()["score"].as_f64();
    found.extend(
        case.score
            .filter(|due| Some(*due) != score)
            .map(|due| format!("{}: its score is {score:?}, not {due}", case.name)),
    );
    if let Some(allowed) = &case.row {
        folder.run(&[&["grade", "class", "--out", "out"], &course[..]].concat()).exits(0);
        let status = &folder.table("out/gradebook.csv")[0]["status"];
        let verdicts =
            |report: &Value| parts(report).iter().map(|(_, part)| verdict(part)).collect::<Vec<_>>();
        let graded = serde_json::from_str(&folder.read("out/students/ann/report.json")).unwrap();
        let agree = |(checked, graded): (&String, &String)| {
            checked == graded || (checked == "invalid" && graded == "pending")
        };
        if !allowed.split('|').any(|one| one == status) {
            found.push(format!("{}: its row is {status}, not {allowed}", case.name));
        } else if !verdicts(&checked.json()).iter().zip(&verdicts(&graded)).all(agree) {
            found.push(format!("{}: check and grade disagree", case.name));
        }
    }
    found
}

fn verdict_differences(case: &Case, report: &Value) -> Vec<String> {
    let parts = parts(report);
    let mut expected = IndexMap::new();
    for (pattern, verdicts) in &case.expect {
        let pattern = glob::Pattern::new(pattern).unwrap();
        let matching: Vec<_> = parts.iter().filter(|(id, _)| pattern.matches(id)).collect();
        assert!(!matching.is_empty(), "{}: no part matches {pattern}", case.name);
        expected.extend(matching.into_iter().map(|(id, part)| (id, (verdict(part), verdicts))));
    }
    let accepts = |allowed: &str, got: &str| {
        allowed.trim_end_matches(':') == got || got.split(':').next() == Some(allowed)
    };
    let wrong =
        expected.into_iter().filter(|(_, (got, allowed))| !allowed.split('|').any(|one| accepts(one, got)));
    let messages = parts.iter().map(|(_, part)| part["message"].as_str().unwrap()).collect::<String>();
    let unsaid = case.says.iter().filter(|text| !messages.contains(*text));
    wrong
        .map(|(id, (got, allowed))| format!("{}: {id} is {got}, not {allowed}", case.name))
        .chain(unsaid.map(|text| format!("{}: no message says {text:?}", case.name)))
        .collect()
}

/// Runs the cases that need modules beyond the standard library, or else those that do not.
fn run(file: &str, with_modules: bool) {
    let corpus: toml::Table = page(&format!("tests/acceptance/{file}")).parse().unwrap();
    let with_defaults = |own: &toml::Value| {
        let mut keys = corpus.get("defaults").and_then(toml::Value::as_table).cloned().unwrap_or_default();
        keys.extend(own.as_table().unwrap().clone());
        keys.try_into().unwrap()
    };
    let cases: Vec<Case> = corpus["case"].as_array().unwrap().iter().map(with_defaults).collect();
    let can_run = |case: &&Case| case.needs.is_empty() != with_modules;
    assert!(cases.iter().any(|case| can_run(&case)));
    let found: Vec<String> = cases.par_iter().filter(can_run).flat_map(differences).collect();
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn typed_answers() {
    run("answers.toml", false);
}

#[test]
fn queries() {
    run("sql.toml", false);
}

#[test]
fn labs() {
    run("lab.toml", false);
}

#[test]
#[ignore = "needs IPython, numpy, pandas, matplotlib"]
fn labs_among_other_code() {
    run("running.toml", true);
}

#[test]
#[ignore = "needs IPython, pandas, matplotlib"]
fn assignments_that_are_notebooks() {
    run("assignments.toml", true);
    run("cells.toml", true);
}

#[test]
fn values_and_tests_in_scripts() {
    run("variables.toml", false);
}

#[test]
#[ignore = "needs R, with the tidyverse"]
fn labs_in_r() {
    run("r.toml", true);
}

#[test]
fn results_beyond_json() {
    run("values.toml", false);
}

#[test]
fn answers_as_people_type_them() {
    run("spellings.toml", false);
}

#[test]
#[ignore = "needs numpy, pandas, scipy, sklearn"]
fn labs_and_results_that_use_libraries() {
    run("lab.toml", true);
    run("values.toml", true);
}
