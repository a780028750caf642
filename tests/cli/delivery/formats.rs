use std::process::Command;

use super::{ANSWERS, attempt, json_in};
use crate::support::{Folder, Run};

fn check(folder: &Folder, options: &str) -> Run {
    folder.run(&format!("check hw {options}").split_whitespace().collect::<Vec<_>>())
}

#[test]
fn one_run_writes_each_format_to_the_file_after_it() {
    let folder = attempt();
    let run =
        check(&folder, "--format json --output out/a --format text --format junit -o b --output c.HTML")
            .exits(1);
    assert!(run.stdout.contains("Score 5/100"), "{run:?}");
    assert_eq!(json_in(&folder, "out/a")["score"], 5);
    assert!(folder.read("b").starts_with("<?xml") && folder.read("c.HTML").starts_with("<!DOCTYPE html>"));
}

#[test]
fn a_single_output_may_stand_before_its_format() {
    let folder = attempt();
    assert_eq!(check(&folder, "--output report --format json").exits(1).stdout, "");
    assert_eq!(json_in(&folder, "report")["score"], 5);
    assert_eq!(check(&folder, "--format json --output -").json()["score"], 5);
}

#[test]
fn unclear_or_harmful_outputs_are_refused() {
    let folder = attempt();
    for (options, cause) in [
        ("--format json --format html", "only one format can be printed"),
        ("--format json --format html -o a.json -o a.html", "a.json is named for another format"),
        ("--output report.pdf", "put a --format before"),
        ("--format json -o a --format html -o a", "given twice"),
        ("--format json --output hw/answers.toml", "could replace a student's work"),
        ("--output hw/Answers.json", "could replace a student's work"),
        ("--watch --output a.html", "cannot be used with"),
        ("--min-score 120%", "give points"),
        ("--min-score NaN", "give points"),
    ] {
        let run = check(&folder, options).exits(2);
        assert!(run.stderr.contains(cause), "{options}: {run:?}");
    }
    assert_eq!(
        (folder.files(), folder.read("hw/answers.toml")),
        (vec!["hw/answers.toml".into()], ANSWERS.into())
    );
}

#[test]
fn a_file_that_cannot_be_written_is_our_failure_and_spares_the_others() {
    let folder = attempt();
    let run = check(&folder, "--format html --output hw --format json").exits(2);
    assert!(run.stderr.contains("cannot write hw"), "{run:?}");
    assert_eq!(run.json()["score"], 5);
}

#[test]
fn a_failed_run_replaces_earlier_reports_and_json_stays_json() {
    let folder = attempt();
    let options = "--format json -o a.json --output a.xml --output a.html --output a.txt";
    check(&folder, options).exits(1);
    check(&folder, &format!("{options} --only G99")).exits(2);
    for name in ["a.json", "a.xml", "a.html", "a.txt"] {
        assert!(folder.read(name).contains("G99") && !folder.read(name).contains("transformed"), "{name}");
    }
    let failure = folder.check(&["nowhere"]).exits(2).json();
    assert!(failure["schema"] == 1 && failure["error"].as_str().unwrap().contains("nowhere"));
}

#[test]
fn a_pass_mark_decides_the_status_and_leaves_written_answers_out() {
    let folder = attempt();
    for (mark, status) in [("0", 0), ("5", 0), ("5.01", 1), ("62.5%", 0), ("63%", 1)] {
        check(&folder, &format!("--only G15.01 --min-score {mark}")).exits(status);
    }
    folder.write("hw/data.py", "def fit_scaler(X): pass");
    check(&folder, "--min-score 0 --python no-such-python").exits(2);
}

#[test]
#[ignore = "needs xmllint"]
fn xmllint_reads_junit_that_quotes_control_characters() {
    let raises = "def fit_scaler(X):\n    raise KeyError('\\0\\x1b[2J]]><a>&\\uffff' * 100_000)\n";
    let folder = Folder::with(&[("hw/data.py", raises), ("hw/answers.toml", "[G15.01]\nmean = \x01<b>\n")]);
    check(&folder, "--output report.xml").exits(1);
    let mut xmllint = Command::new("xmllint");
    xmllint.args(["--xpath", "count(//testcase/failure)", "report.xml"]).current_dir(folder.path());
    assert_eq!(Run::of(&mut xmllint).exits(0).stdout.trim(), "41");
}

#[test]
fn github_gets_paths_from_the_repositorys_top_and_a_longer_summary() {
    let folder = attempt();
    folder.write("summary", "earlier\n");
    let mut command = folder.command(&["check", "--format", "github"]);
    command.current_dir(folder.path().join("hw")).env("GITHUB_WORKSPACE", folder.path());
    let run = Run::of(command.env("GITHUB_STEP_SUMMARY", folder.path().join("summary"))).exits(1);
    assert!(
        run.stdout.contains("\n::error file=hw/answers.toml,line=4,title=G15.01.transformed::wrong"),
        "{run:?}"
    );
    assert!(folder.read("summary").starts_with("earlier\n## "));
}

#[test]
fn the_terminal_report_names_a_stray_key_and_the_course() {
    let folder = Folder::with(&[("hw/answers.toml", "[G15.01]\nmean = 1\nscael = 1\n")]);
    folder.copy_pack("g15");
    let text = check(&folder, "--course course").exits(1).stdout;
    assert!(text.contains("scael") && text.ends_with("labcheck show G15.01 --course course\n"), "{text}");
}
