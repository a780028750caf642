//! `labcheck release`

use super::{EXAMPLE, EXAMPLE_RUBRIC, RUBRIC, SPEC, course, example};
use crate::support::{Folder, Run, parts, verdict};

fn release(folder: &Folder) -> Run {
    folder.run(&["release", "--course", "course", "--out", "copy"])
}

/// Each file of the copy under its name, but for the lists of attempts.
fn copy(folder: &Folder) -> String {
    let files = folder.files().into_iter().filter(|name| name.starts_with("copy/"));
    let text = |name: &str| if name.ends_with(".attempts") { String::new() } else { folder.read(name) };
    files.map(|name| format!("==> {name}\n{}\n", text(&name))).collect()
}

/// What a command prints is the same from the course and from its copy.
fn assert_unchanged(folder: &Folder, args: &[&str]) {
    let [own, copy] =
        ["course", "copy"].map(|course| folder.run(&[args, &["--course", course]].concat()).exits(0).stdout);
    assert!(!own.is_empty() && own == copy, "{args:?}\n{own}\n{copy}");
}

#[test]
fn the_example_course_works_from_its_copy() {
    let folder = example();
    assert!(release(&folder).exits(0).stdout.starts_with("evaluation: 4 of 13 parts withheld."));
    let text = copy(&folder);
    for secret in [
        "precision * recall",
        "2 * p * r",
        "arithmetic-mean",
        "harmonic",
        "ORDER BY",
        "ascending",
        "most messages",
        "def right",
        "solution.py",
        "samples",
        "0.9",
        "GROUP BY",
    ] {
        assert!(!text.contains(secret), "the copy holds {secret}:\n{text}");
    }
    for student in 0..12 {
        assert_unchanged(&folder, &["show", "--format", "json", "--student", &format!("s{student}")]);
    }
    let cases = |course| folder.run(&["cases", "--course", course, "--student", "ann"]).exits(0).stdout;
    let public: String =
        cases("course").split_inclusive('\n').filter(|call| !call.contains("best_threshold")).collect();
    assert!(public.contains("split_by_time") && public == cases("copy"));

    for course in ["course", "copy"] {
        folder.run(&["init", &format!("from-{course}"), "--course", course, "--student", "ann"]).exits(0);
    }
    for name in ["problems.html", "answers.toml", "errors.sql", "metrics.py"] {
        assert_eq!(folder.read(&format!("from-course/{name}")), folder.read(&format!("from-copy/{name}")));
    }
    let blank = folder.check(&["from-copy", "--course", "copy"]).exits(1).json();
    assert!(parts(&blank).iter().all(|(_, part)| verdict(part) == "missing"));
    assert!(folder.run(&["hint", "confusion.f1", "--course", "copy"]).exits(0).stdout.contains("flagged"));
    let solution = folder.run(&["solution", "confusion", "--course", "copy"]).exits(0).stdout;
    assert!(solution.contains("has no solutions") && !solution.contains("0.75"));

    // Right and wrong answers to a withheld part get the same report.
    let check = |f1: &str, query: &str, code: &str| {
        folder.write("hw/answers.toml", format!("[confusion]\nrecall = 0.75\nf1 = {f1}"));
        folder.write("hw/errors.sql", query);
        folder.write("hw/metrics.py", code);
        let run = folder.check(&["hw", "--course", "copy"]);
        assert_eq!(run.verdict("confusion.recall"), "wrong:swapped");
        ["confusion.f1", "errors.ranking", "lab.threshold"].map(|id| (run.verdict(id), run.message(id)))
    };
    let query = "SELECT model, SUM(label != predicted) n FROM review GROUP BY 1 ORDER BY 2 DESC, 1";
    let right = check("0.667", query, &folder.read(&format!("{EXAMPLE}/solution.py")));
    assert!(right.iter().all(|(verdict, _)| verdict == "pending"));
    assert_eq!(right, check("0.1", "SELECT 1", "def best_threshold(*_):\n    return 0\n"));
    assert!(
        check("high", "SELECT modle FROM review", "def (").iter().all(|(verdict, _)| verdict == "invalid")
    );

    for args in [&["verify"][..], &["grade", ".", "--out", "out"], &["release", "--out", "again"]] {
        let run = folder.run(&[args, &["--course", "copy"]].concat()).exits(2);
        assert!(run.stderr.contains("this is the students' copy"), "{run:?}");
    }
    assert!(release(&folder).exits(2).stderr.contains("holds the pack evaluation already"));
}

const SECRETIVE: &str = r#"solution = 'SECRET {{ scaled }} ![](figure:working)'
# SECRET
[given]
x = [1, 2]
[variant]
step = '''integers(1, 40) # SECRET
  + 0'''
x = '[1, 2] * step'
SECRET_ratio = '1 / (step % 2)'
require = ['step > 30 * SECRET_ratio']
[let]
base = 'x + 1'
shown = 'base * 2'
SECRET_factor = 7
[figure.working]
kind = 'points'
alt = 'SECRET'
points = 'x * SECRET_factor'
[[part]]
id = 'total'
ask = '{{ shown }}'
answer = 'sum(x) # SECRET'
[[part]]
id = 'scaled'
answer = 'x * SECRET_factor'
routes = ['SECRET_factor * x']
possible = 'all(scaled > SECRET_factor)'
figures = ['working']
mistake = [{ id = 'SECRET-slip', answer = 'x', feedback = 'SECRET' }]
[[part]]
id = 'odd'
kind = 'example'
answer = 'SECRET_factor'
condition = [{ holds = 'odd % 2 == 1', otherwise = 'SECRET' }]
"#;

#[test]
fn nothing_that_only_hidden_parts_use_is_left_and_no_numbers_change() {
    let folder = course(SECRETIVE, &["total", "scaled", "odd"]);
    folder.edit(
        RUBRIC,
        "title = 'T'",
        "title = 'T' # SECRET\nhidden = true\ncredit = { SECRET-slip = 0.5, carried = 0.5 }",
    );
    folder.edit(RUBRIC, "total = { points = 1", "total = { hidden = false, points = 1");
    folder.write("course/exercises/p/SECRET.txt", "notes");
    release(&folder).exits(0);
    assert!(!copy(&folder).contains("SECRET"), "{}", copy(&folder));
    insta::assert_snapshot!(copy(&folder));
    for student in 0..40 {
        assert_unchanged(&folder, &["show", "--format", "json", "--student", &format!("s{student}")]);
    }
    folder.write("hw/answers.toml", "[e]\ntotal = 3\nscaled = 7, 15\nodd = 2");
    let run = folder.check(&["hw", "--course", "copy"]).exits(0);
    assert_eq!(["e.total", "e.scaled", "e.odd"].map(|id| run.verdict(id)), ["correct", "pending", "pending"]);

    folder.write("copy/exercises/p/e.attempts", "0123");
    assert!(
        folder.run(&["show", "--course", "copy"]).exits(2).stderr.contains("list of attempts is damaged")
    );
}

#[test]
fn a_visible_part_that_needs_hidden_content_is_refused() {
    let folder = example();
    folder.edit(EXAMPLE_RUBRIC, "train = { points = 2", "train = { hidden = true, points = 2");
    insta::assert_snapshot!(release(&folder).exits(2).stderr.replace('\\', "/"));
    assert_eq!(super::verify(&folder).exits(2).stderr, release(&folder).stderr);
    assert_eq!(copy(&folder), "");
}

#[test]
fn a_hidden_lab_keeps_neither_its_check_nor_its_solution_and_takes_no_outputs() {
    let folder = course(
        "lab = { file = 'a.py', starter = 'starter.py', solution = 'solution.py', support = [] }
         part = [{ id = 'a', kind = 'lab', check = 'kmeans-ties', function = 'kmeans' }]",
        &["a"],
    );
    folder.write("course/exercises/p/starter.py", "");
    folder.write("course/exercises/p/solution.py", "kmeans = None");
    folder.edit(RUBRIC, "title = 'T'", "title = 'T'\nhidden = true\nlab.outputs = true");
    folder.edit(SPEC, "support = []", "support = ['solution.py']");
    assert!(release(&folder).exits(2).stderr.contains("which is this lab's solution"));
    assert!(super::problems(&folder).contains("which is this lab's solution"));

    folder.edit(SPEC, "support = ['solution.py']", "support = []");
    assert!(release(&folder).exits(0).stdout.contains("not outputs.jsonl"));
    assert!(!copy(&folder).contains("kmeans"));
    folder.write("hw/outputs.jsonl", "{}");
    assert_eq!(folder.check(&["hw", "--course", "copy"]).verdict("e.a"), "invalid");
}

#[test]
fn a_copy_without_solutions_judges_as_the_course_does() {
    let folder = Folder::new();
    folder.run(&["new", "course", "--from", "g15"]).exits(0);
    release(&folder).exits(0);
    let text = copy(&folder);
    assert!(
        !["\nquery =", "criteria =", "\nsolution =", "solution.py"]
            .iter()
            .any(|secret| text.contains(secret))
    );
    let attempt = crate::support::repository().join("examples/attempt");
    let [own, copy] = ["course", "copy"].map(|course| {
        let report = folder.check(&[attempt.to_str().unwrap(), "--course", course]).json();
        parts(&report)
            .iter()
            .map(|(id, part)| format!("{id} {} {}", verdict(part), part["score"]))
            .collect::<Vec<_>>()
    });
    assert_eq!(own, copy);
}

#[test]
fn stored_results_stand_in_for_the_solution_unless_the_rubric_asks_for_it() {
    let folder = course(
        "solution = 'WORKED'
         lab = { file = 'a.py', starter = 'starter.py', solution = 'solution.py' }
         part = [{ id = 'a', kind = 'lab', call = 'f(x)', case = [{ x = 'integers(1, 9999)', repeat = 3 }] }]",
        &["a"],
    );
    let solution = "def f(x):\n    return {(x, 1): {x / 3, float('inf')}}  # SECRET\n";
    folder.write("course/exercises/p/starter.py", "");
    folder.write("course/exercises/p/solution.py", solution);
    release(&folder).exits(0);
    assert!(!copy(&folder).contains("SECRET") && !copy(&folder).contains("WORKED"));
    for (code, verdict) in [(solution, "correct"), (&solution.replace("/ 3", "/ 4"), "wrong")] {
        folder.write("hw/a.py", code);
        assert_eq!(folder.check(&["hw", "--course", "copy", "--student", "ann"]).verdict("e.a"), verdict);
    }
    assert!(
        folder
            .run(&["grade", ".", "--out", "out", "--course", "copy"])
            .exits(2)
            .stderr
            .contains("students' copy")
    );

    folder.edit(RUBRIC, "title = 'T'", "title = 'T'\nsolutions = true");
    folder.run(&["release", "--course", "course", "--out", "open"]).exits(0);
    let shown = folder.run(&["solution", "e", "--course", "open"]).exits(0).stdout;
    assert!(shown.contains("SECRET") && shown.contains("WORKED"));
}

#[test]
fn outputs_for_the_copys_calls_count_in_the_course() {
    let folder = course(
        "lab = { file = 'a.py', starter = 'starter.py', solution = 'solution.py' }
         part = [{ id = 'a', kind = 'lab', call = 'f(x)', case = [{ x = 'integers(1, 9999)', repeat = 3 }] }]",
        &["a"],
    );
    folder.write("course/exercises/p/starter.py", "");
    folder.write("course/exercises/p/solution.py", "def f(x):\n    return x\n");
    folder.edit(RUBRIC, "title = 'T'", "title = 'T'\nlab.outputs = true");
    release(&folder).exits(0);
    for source in ["copy", "course"] {
        let calls = folder.run(&["cases", "--course", source, "--student", "ann"]).exits(0).stdout;
        folder.write("hw/outputs.jsonl", calls.replace("\"args\":[", "\"value\":").replace("]}", "}"));
        assert_eq!(folder.check(&["hw", "--course", "course", "--student", "ann"]).verdict("e.a"), "correct");
    }
}

#[test]
fn a_hidden_function_that_is_not_there_is_missing_in_the_copy() {
    let folder = Folder::new();
    let part = "kind = 'lab'\ncall = 'modes(x)'\ncase = [{ x = [1, 2] }]";
    folder.write_course(part, "hidden = true", Some("def modes(x):\n    return x\n"));
    folder.write("course/exercises/p/starter.py", "def modes(x):\n    raise NotImplementedError\n");
    release(&folder).exits(0);
    folder.write("hw/helper.py", "modes = sorted\n");
    for (code, due) in [
        ("def mode(x):\n    return x\n", "missing"),
        ("def modes(x):\n    raise NotImplementedError('later')\ndef other():\n    return 1\n", "missing"),
        ("def modes(x):\n    return 0\n", "pending"),
        ("from statistics import multimode as modes\n", "pending"),
        ("def modes(x):\n    raise NotImplementedError\nfrom helper import *\n", "pending"),
        (
            "import functools\n@functools.singledispatch\ndef modes(x):\n    raise NotImplementedError\n",
            "pending",
        ),
        ("def modes(x:\n", "invalid"),
    ] {
        folder.write("hw/work.py", code);
        assert_eq!(folder.check(&["hw", "--course", "copy"]).verdict("e.p"), due, "{code}");
    }
}
