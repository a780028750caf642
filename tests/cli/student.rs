//! A student's way through the commands.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Folder, LAB, Run, parts, repository, verdict};

#[test]
fn a_new_workspace_earns_nothing_and_needs_no_python() {
    let folder = Folder::new();
    insta::assert_snapshot!(folder.run(&["init", "hw"]).exits(0).stdout.replace('\\', "/"));
    insta::assert_snapshot!(folder.read("hw/answers.toml"));
    assert!(folder.read("hw/answers.toml").parse::<toml::Table>().is_ok());
    let report = folder.check(&["hw", "--python", "no-such-python"]).exits(1).json();
    assert!(parts(&report).iter().all(|(_, part)| verdict(part) == "missing"));
    assert_eq!((&report["score"], &report["max_score"]), (&0.into(), &100.into()));
}

#[test]
fn empty_and_comment_only_files_are_missing() {
    let folder = Folder::with(&[
        ("data.py", "# later\n"),
        ("repair.sql", "/* later */ -- soon\n;"),
        ("answers.toml", ""),
    ]);
    let report = folder.check(&["--python", "no-such-python"]).exits(1).json();
    assert!(parts(&report).iter().all(|(_, part)| verdict(part) == "missing"));
}

#[test]
fn init_never_overwrites() {
    let folder = Folder::with(&[("hw/data.py", "mine"), ("hw/answers.toml", "student = 'ana'")]);
    folder.run(&["init", "hw"]).exits(0);
    assert_eq!(folder.read("hw/data.py") + &folder.read("hw/answers.toml"), "minestudent = 'ana'");
    assert!(folder.read("hw/problems.md").contains("`ana`"));
    assert!(
        folder.run(&["init", "hw", "--student", "ben"]).exits(2).stderr.contains("another pack or student")
    );
}

#[test]
fn finished_work_exits_zero_and_is_left_untouched() {
    let folder = Folder::with(&[
        ("data.py", "from toolkit import *\nopen('log.txt', 'w').write('hi')"),
        ("toolkit.py", LAB),
    ]);
    folder.copy("tests/acceptance/answers/textbook.toml", "answers.toml");
    let before = folder.files();
    let report = folder.check(&[]).exits(0).json();
    assert_eq!((&report["score"], &report["pending"]), (&80.into(), &20.into()));
    assert_eq!(folder.files(), before);
}

#[test]
fn the_bundled_example_names_its_mistakes() {
    let run = Folder::new().run(&["check", repository().join("examples/attempt").to_str().unwrap()]).exits(1);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn only_narrows_the_report_and_still_carries() {
    let folder = Folder::with(&[("answers.toml", "[G15.01]\nscale = 1.414\ntransformed = 706.5\n")]);
    let run = folder.check(&["--only", "g15.01.Transformed", "--only", "G15.05"]).exits(1);
    assert_eq!(run.verdict("G15.01.transformed"), "carried");
    assert_eq!(parts(&run.json()).len(), 5);
    insta::assert_snapshot!(folder.run(&["check", "--only", "G15.01.scail"]).exits(2).stderr);
}

#[test]
fn check_never_prints_a_typed_answer() {
    let folder = Folder::with(&[(
        "answers.toml",
        "[G15.01]\ntransformed = 1000\n[G15.04]\na_aggregate = 0.75\nb_aggregate = 77\n",
    )]);
    let printed = folder.run(&["check"]).stdout + &folder.check(&[]).stdout;
    assert!(!["999", "0.63", "0.77"].iter().any(|answer| printed.contains(answer)), "{printed}");
}

#[test]
fn show_hint_and_solution() {
    let folder = Folder::new();
    let commands = [
        &["show", "G15.04"][..],
        &["hint", "G15.01.scale"],
        &["hint", "G15.01", "-n", "9"],
        &["solution", "G15.03"],
    ];
    insta::assert_snapshot!(commands.map(|args| folder.run(args).exits(0).stdout).join("\n~~~\n"));
    let shown = folder.run(&["show", "G15.01", "--format", "json"]).json();
    assert_eq!(shown["exercises"][0]["given"], serde_json::json!({"train": [0, 2], "held_out": 1000}));
}

#[test]
fn what_we_cannot_do_exits_two() {
    let folder = Folder::with(&[("notes.txt", "")]);
    let commands = [
        &["check", "nowhere"][..],
        &["check", "notes.txt"],
        &["check", "--course", "nowhere"],
        &["show", "--pack", "g16"],
        &["hint", "G15.09"],
    ];
    insta::with_settings!({filters => vec![(r"(nowhere): .*", "$1: [cause]")]}, {
        insta::assert_snapshot!(commands.map(|args| folder.run(args).exits(2).stderr).concat());
    });
}

#[test]
fn student_text_cannot_steer_the_terminal() {
    let folder = Folder::with(&[
        ("answers.toml", "student = \"\u{1b}[2J\"\n[G15.01]\nmean = \u{1b}]0;x\u{7}\n\u{9b}31m = 1\n"),
        ("repair.sql", "SELECT id, char(27) || '[31m', 0 AS \"\u{1b}[1m\" FROM player"),
        ("data.py", "raise Exception('\\x1b[2J\\x08\\r')  # \u{1b}[5m"),
    ]);
    let printed = Run::of(folder.command(&["check"]).env("CLICOLOR_FORCE", "1")).exits(1).stdout;
    assert!(
        !["\u{1b}[2J", "\u{1b}]", "\u{1b}[5m", "\u{7}", "\u{8}", "\r", "\u{9b}"]
            .iter()
            .any(|code| printed.contains(code)),
        "{printed:?}"
    );
}

#[test]
fn watch_checks_again_after_a_save() {
    let folder = Folder::with(&[("answers.toml", "[G15.01]\nmean = 5\n")]);
    let mut command = folder.command(&["check", "--watch", "--only", "G15.01.mean"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut scores = lines.filter(|line| line.starts_with("Score"));
    let first = scores.next().unwrap();
    folder.write("answers.toml", "[G15.01]\nmean = 1\n");
    let second = scores.find(|score| *score != first).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(first.contains("0/2") && second.contains("2/2"), "{first} {second}");
}

#[test]
fn a_workspace_is_never_checked_against_another_course() {
    let folder = Folder::new();
    folder.write_course("answer = '6'", "", None);
    folder.run(&["init", "hw", "--course", "course"]).exits(0);
    folder.write("hw/answers.toml", "pack = 'p'\n[e]\np = 6\n");
    assert_eq!(folder.check(&["hw"]).exits(0).verdict("e.p"), "correct");
    let shown = Run::of(folder.command(&["show"]).current_dir(folder.path().join("hw"))).exits(0);
    assert!(shown.stdout.contains("The problem."));

    // A submission cannot bring the course that it is checked against.
    std::fs::rename(folder.path().join("course"), folder.path().join("hw/course")).unwrap();
    for remembered in ["../course", "course"] {
        folder.write("hw/.labcheck/course-path", remembered);
        assert!(folder.run(&["check", "hw"]).exits(2).stderr.contains("--course"));
    }
    std::fs::remove_dir_all(folder.path().join("hw/.labcheck")).unwrap();
    assert!(folder.run(&["check", "hw"]).exits(2).stderr.contains("add --course"));
}
