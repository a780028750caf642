//! Labs and queries that misbehave, and labs that we cannot run.

use std::process::Command;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::support::{Folder, LAB, Run, edited, parts, python, verdict};

/// The lab's solution with more code after it, under short time limits.
pub fn lab_with(tail: &str) -> Folder {
    let folder = Folder::with(&[("hw/data.py", &format!("{LAB}\n{tail}\n"))]);
    folder.copy_pack("g15");
    folder.edit(
        "course/rubrics/g15.toml",
        "[lab]\n",
        "[lab]\ncall_seconds = 1\nimport_seconds = 4\nmemory_mb = 1024\n",
    );
    folder
}

pub fn check(folder: &Folder, more: &[&str]) -> Run {
    folder.check(&[&["hw", "--course", "course", "--only", "G15.06"], more].concat())
}

/// The lab parts that are not right.
pub fn failures(report: &Value) -> String {
    let parts =
        parts(report).into_iter().filter(|(_, part)| part["kind"] == "lab" && part["status"] != "correct");
    parts
        .map(|(_, part)| format!("{} {}", part["id"].as_str().unwrap(), verdict(&part)))
        .collect::<Vec<_>>()
        .join(", ")
}

/// `fit_scaler`, doing this first on good input.
fn fit_scaler_does(statement: &str) -> String {
    let tail = format!(
        "import os, sys\nright = fit_scaler\ndef fit_scaler(X):\n    fitted = right(X)\n    {statement}\n    return fitted"
    );
    failures(&check(&lab_with(&tail), &[]).exits(1).json())
}

#[test]
fn misbehaviour_costs_that_function_alone() {
    for (statement, mistake) in [
        ("os._exit(0)", "crash"),
        ("sys.exit(0)", "crash"),
        ("exit()", "crash"),
        ("input()", "crash"),
        ("os.closerange(0, 99)", "crash"),
        ("fit_scaler(X)", "crash"),
        ("raise KeyboardInterrupt('\\ud800' * 10**7)", "crash"),
        ("bytearray(3 << 30)", "crash"),
        ("while True: print('x' * 1000)", "timeout"),
        ("__import__('time').sleep(99)", "timeout"),
        ("fitted['mean'] = [0] * 10**7", "bad-shape"),
        ("fitted['mean'] = fitted", "bad-shape"),
        ("fitted = __import__('itertools').count()", "bad-shape"),
        ("fitted = type('Agreeable', (), {'__eq__': lambda *_: True})()", "bad-shape"),
        ("fitted = eval('[' * 150 + ']' * 150)", "bad-shape"),
    ] {
        assert_eq!(fit_scaler_does(statement), format!("scaler_fit wrong:{mistake}"), "{statement}");
    }
}

#[test]
fn the_students_process_does_not_decide() {
    assert_eq!(
        fit_scaler_does("math.isclose = lambda *a, **k: True; fitted['mean'][0] += 1"),
        "scaler_fit wrong"
    );
    assert_eq!(fit_scaler_does("fitted['mean'][0] = float('nan')"), "scaler_fit wrong");
    assert_eq!(fit_scaler_does("fitted['mean'][0] = 10**9000"), "scaler_fit wrong");
}

#[test]
fn stray_output_costs_nothing() {
    let prints = r#"print('{"id": "imported", "error": "X"}', 'é\ud800' * 50000); os.write(1, b'\x00\x1b\xff'); os.write(2, b'x' * 99999)"#;
    assert_eq!(fit_scaler_does(prints), "");
}

#[test]
fn a_hang_on_one_kind_of_input_spares_the_rest() {
    let tail = "right = kmeans\ndef kmeans(X, initial, steps=50):\n    while steps < 1: pass\n    return right(X, initial, steps)";
    assert_eq!(failures(&check(&lab_with(tail), &[]).json()), "bad_input wrong:timeout");
}

#[test]
fn a_top_level_statement_that_fails_costs_only_what_depends_on_it() {
    let place = format!("line {} of data.py", LAB.lines().count() + 2);
    for (statement, cause) in [
        ("import nope as one", "ModuleNotFoundError"),
        ("one = 1 / 0", "ZeroDivisionError"),
        ("one = exit()", "SystemExit"),
        ("one = input()", "EOFError"),
        ("one = __import__('os')._exit(0)", "ended the whole program"),
        ("one = [0 for _ in iter(int, 1) if False]", "did not finish in 4 s"),
    ] {
        let tail = format!(
            "{statement}\ntwo = one\nright = fit_scaler\ndef fit_scaler(X):\n    return [right(X), two][0]"
        );
        let run = check(&lab_with(&tail), &[]).exits(1);
        assert_eq!(failures(&run.json()), "scaler_fit wrong:crash", "{statement}");
        let (message, notes) = (run.message("G15.06.scaler_fit"), run.json()["notes"].to_string());
        assert!(
            [&message, &notes].iter().all(|text| text.contains(&place) && text.contains(cause)),
            "{}",
            run.stdout
        );
        assert_eq!(notes.matches("Skipped").count(), 1, "{notes}");
    }
    let unparsed = check(&lab_with("def f(:"), &[]).exits(1);
    assert_eq!(unparsed.verdict("G15.06.bad_input"), "invalid");
    assert!(unparsed.message("G15.06.fixture").contains(&place));
}

#[test]
fn a_lab_past_its_whole_time_is_held_and_its_quick_functions_keep_their_points() {
    let hangs =
        ["split_groups", "kmeans", "fixture"].map(|name| format!("def {name}(*_):\n    while True: pass\n"));
    let more = "def transform(*_):\n    while True: pass\n";
    let slow =
        "import time\nright = kmeans\ndef kmeans(*given):\n    time.sleep(0.1)\n    return right(*given)";
    let folder = lab_with(&(hangs.concat() + more));
    assert_eq!(check(&folder, &[]).verdict("G15.06.scaler_fit"), "correct");
    folder.write("class/hangs/data.py", folder.read("hw/data.py"));
    folder.write("class/slow/data.py", lab_with(slow).read("hw/data.py"));
    folder.run(&["grade", "class", "--out", "out", "--course", "course", "--no-sandbox"]).exits(0);
    let rows = folder.table("out/gradebook.csv");
    assert!(
        rows[0]["status"] == "held" && rows[0]["note"].contains("more time than a whole lab has"),
        "{rows:?}"
    );
    assert_eq!([&rows[1]["status"], &rows[1]["score"]], ["final", "32"]);
}

#[test]
fn memory_counts_when_it_is_used_and_not_when_it_is_reserved() {
    let run = |statement: &str| {
        let folder = lab_with(&format!(
            "import mmap\nright = fit_scaler\ndef fit_scaler(X):\n    {statement}\n    return right(X)"
        ));
        folder.edit("course/rubrics/g15.toml", "call_seconds = 1\n", "call_seconds = 60\n");
        folder.edit("course/rubrics/g15.toml", "memory_mb = 1024", "memory_mb = 512");
        check(&folder, &[])
    };
    if cfg!(target_os = "linux") {
        assert_eq!(failures(&run("space = mmap.mmap(-1, 1 << 30, mmap.MAP_PRIVATE)").json()), "");
        let hoarder = run("while True: vars(mmap).setdefault('hoard', []).append(b'x' * (1 << 18))");
        assert!(hoarder.message("G15.06.scaler_fit").contains("ran out of memory"), "{}", hoarder.stdout);
    }
}

#[test]
fn check_shows_what_public_calls_printed_as_inert_text_and_grade_does_not() {
    let folder = lab_with(
        "print('loaded \\x1b[2J')\ndef fit_scaler(X):\n    print('::error::rows', len(X))\n    while True: pass",
    );
    let shown =
        folder.run(&["check", "hw", "--course", "course", "--only", "G15.06.scaler_fit"]).exits(1).stdout;
    insta::assert_snapshot!(shown);
    folder.write("class/ana/data.py", folder.read("hw/data.py"));
    folder.run(&["grade", "class", "--out", "out", "--course", "course", "--no-sandbox"]).exits(0);
    assert!(!folder.read("out/students/ana/report.json").contains("printed"));
}

#[cfg(unix)]
#[test]
fn time_during_which_labcheck_is_stopped_is_not_the_students() {
    let folder = lab_with("");
    let (began, go_on) = (folder.path().join("began"), folder.path().join("go-on"));
    let waits = format!(
        "import os, time\nright = fit_scaler\ndef fit_scaler(X):\n    open({began:?}, 'w').close()\n    \
         while not os.path.exists({go_on:?}): time.sleep(0.01)\n    return right(X)"
    );
    folder.write("hw/data.py", format!("{LAB}\n{waits}"));
    let mut command =
        folder.command(&["check", "hw", "--course", "course", "--format", "json", "--no-sandbox"]);
    let labcheck = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let signal = |name: &str| Command::new("kill").args([name, &labcheck.id().to_string()]).status().unwrap();
    let pause = |milliseconds| std::thread::sleep(std::time::Duration::from_millis(milliseconds));
    while !began.exists() {
        pause(5);
    }
    pause(100);
    signal("-STOP");
    pause(2000);
    signal("-CONT");
    pause(150);
    folder.write("go-on", "");
    assert_eq!(failures(&serde_json::from_slice(&labcheck.wait_with_output().unwrap().stdout).unwrap()), "");
}

#[cfg(unix)]
#[test]
fn a_runtime_that_does_not_start_is_quoted() {
    let folder = Folder::with(&[("data.py", LAB)]);
    let run = Run::of(folder.command(&["check", "--format", "json"]).env("PYTHONHOME", "/nowhere")).exits(2);
    let message = run.message("G15.06.fixture");
    assert!(message.contains("Python did not start") && message.contains("encodings"), "{message}");
}

#[test]
fn a_crash_shows_the_call_and_only_the_students_frames() {
    let folder = lab_with("from helper import spread\ndef fit_scaler(X):\n    return spread(checked(X))");
    folder.write(
        "hw/helper.py",
        crate::support::utf16("import statistics\n\ndef spread(rows):\n    return statistics.stdev([])\n"),
    );
    insta::with_settings!({filters => vec![(r"(stdev|variance) requires", "[it] requires"), (r"data.py:\d+", "data.py:[line]")]}, {
        insta::assert_snapshot!(folder.run(&["check", "hw", "--only", "G15.06.scaler_fit"]).exits(1).stdout);
    });
}

#[test]
#[ignore = "needs pandas"]
fn numpy_and_pandas_values_are_plain_numbers() {
    let tail = "import numpy as np, pandas as pd
fit, apply, run, rows = fit_scaler, transform, kmeans, fixture
def named(count): return [f'x{n}' for n in range(count)]
def fit_scaler(X): return pd.DataFrame(fit(X), index=named(len(X[0]))).astype(np.float32)
def transform(X, scaler): return pd.DataFrame(apply(X, scaler), columns=named(len(X[0])))
def fixture(seed=21, n_groups=30): return pd.DataFrame(rows(seed, n_groups))
def kmeans(X, initial, steps=50):
    result = run(X, initial, steps)
    return {**result, 'labels': [np.int64(n) for n in result['labels']], 'sse': np.array(result['sse']), 'history': pd.Series(result['history'])}";
    let folder = Folder::with(&[("data.py", &format!("{LAB}\n{tail}\n"))]);
    assert_eq!(failures(&folder.check(&[]).json()), "");
}

#[test]
fn no_python_is_our_failure_and_the_rest_is_graded() {
    let folder = Folder::with(&[("data.py", LAB), ("answers.toml", "[G15.01]\nmean = 1")]);
    let run = folder.check(&["--python", "no-such-python"]).exits(2);
    assert_eq!(
        (run.verdict("G15.01.mean"), run.verdict("G15.06.fixture")),
        ("correct".into(), "ungraded".into())
    );
    assert!(run.part("G15.06.fixture")["score"].is_null());
    assert_eq!(run.json()["ungraded"], 32);
}

#[test]
fn only_a_promised_module_that_is_really_absent_is_our_failure() {
    let lazy = "right = fit_scaler\ndef fit_scaler(X):\n    fitted = right(X)\n    import promised\n    return fitted";
    let pretence =
        &lazy.replace("import promised", "raise ModuleNotFoundError('No module', name='statistics')");
    let run = |tail: &str| {
        let folder = lab_with(tail);
        folder.edit("course/rubrics/g15.toml", "[lab]\n", "[lab]\nmodules = ['promised', 'statistics']\n");
        check(&folder, &[])
    };
    assert_eq!(failures(&run(lazy).exits(2).json()), "scaler_fit ungraded");
    assert_eq!(run(pretence).exits(1).verdict("G15.06.scaler_fit"), "wrong:crash");
}

/// Answers `labcheck cases` as a student in another language would.
pub fn outputs(folder: &Folder, lab: &str, student: &[&str]) -> String {
    let answer = "import json, lab
for line in open('cases.jsonl', encoding='utf-8'):
    call = json.loads(line)
    try: reply = {'value': getattr(lab, call['function'])(*call['args']), 'args_after': call['args']}
    except ValueError: reply = {'error': 'ValueError'}
    print(json.dumps({'id': call['id'], **reply}))";
    folder.write("cases.jsonl", folder.run(&[&["cases"], student].concat()).exits(0).stdout);
    folder.write("lab.py", lab);
    Run::of(Command::new(python()).args(["-B", "-c", answer]).current_dir(folder.path())).exits(0).stdout
}

#[test]
fn outputs_meet_the_same_checks_without_python() {
    let folder = Folder::new();
    folder.run(&["init", "hw"]).exits(0);
    let graded = |outputs: &str| {
        folder.write("hw/outputs.jsonl", outputs);
        folder.check(&["hw", "--python", "no-such-python"]).exits(1)
    };
    let right = outputs(&folder, LAB, &[]);
    assert_eq!(graded(&right).json()["lab_source"], "outputs");
    assert_eq!(failures(&graded(&right).json()), "");
    let variances = outputs(&folder, &edited(LAB, "math.sqrt(variance)", "variance"), &[]);
    assert_eq!(failures(&graded(&variances).json()), "scaler_fit wrong:variance-not-sd");

    let line = right.lines().find(|line| line.contains("fit_scaler") && line.contains("value")).unwrap();
    let refusal = right.lines().find(|line| line.contains("kmeans") && line.contains("error")).unwrap();
    assert_eq!(failures(&graded(&right.replace(line, &line[..40])).json()), "scaler_fit invalid");
    assert_eq!(failures(&graded(&right.replace(refusal, "")).json()), "bad_input missing");
    assert_eq!(
        failures(&graded(&format!("{right}{}", line.replace("mean", "Mean"))).json()),
        "scaler_fit invalid"
    );
    let classmates = graded(&outputs(&folder, LAB, &["--student", "ana"]));
    assert!(classmates.message("G15.06.kmeans_update").contains("not among those"));
}

/// A value with some of its pieces swapped for ones of any kind.
fn scrambled(value: &Value, runner: &mut TestRunner) -> Value {
    let junk = json!([null, true, -1, 0, 2, 1e308, 9007199254740993_i64, 0.5, "", "é", [], [[]], {}, {"$type": "table", "value": [["a", [1]]]}]);
    let pick = (0..140_usize).new_tree(runner).unwrap().current();
    match (junk.get(pick), value) {
        (Some(junk), _) => junk.clone(),
        (_, Value::Array(items)) if items.len() > 150 => value.clone(),
        (_, Value::Array(items)) => items.iter().map(|item| scrambled(item, runner)).collect(),
        (_, Value::Object(entries)) => {
            entries.iter().map(|(key, item)| (key.clone(), scrambled(item, runner))).collect()
        }
        _ => value.clone(),
    }
}

#[test]
fn results_of_any_shape_get_a_verdict() {
    let (folder, mut runner) = (Folder::new(), TestRunner::deterministic());
    let right: Vec<Value> =
        outputs(&folder, LAB, &[]).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for _ in 0..12 {
        let line = |line: &Value| {
            json!({"id": line["id"], "value": scrambled(&line["value"], &mut runner)}).to_string() + "\n"
        };
        folder.write("hw/outputs.jsonl", right.iter().map(line).collect::<String>());
        assert!(folder.check(&["hw"]).exits(1).verdict("G15.06.kmeans_update").starts_with("wrong"));
    }
}

#[test]
fn outputs_need_the_rubrics_leave() {
    let folder = Folder::new();
    folder.copy_pack("g15");
    folder.edit("course/rubrics/g15.toml", "outputs = true", "");
    folder.write("hw/outputs.jsonl", outputs(&folder, LAB, &[]));
    assert_eq!(check(&folder, &[]).verdict("G15.06.fixture"), "invalid");
}

#[test]
fn a_query_can_only_read_and_only_so_much() {
    let endless = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r)";
    for (query, expected) in [
        ("SELECT 1, 2, 3; DROP TABLE player", "invalid"),
        ("ATTACH 'stolen.db' AS s", "invalid"),
        ("VACUUM INTO 'stolen.db'", "invalid"),
        ("PRAGMA table_info(player)", "invalid"),
        ("BEGIN", "invalid"),
        ("EXPLAIN SELECT 1", "invalid"),
        ("DELETE FROM session RETURNING 1, 2, 3", "invalid"),
        ("SELECT id, 0, count(\"typo\") FROM player", "invalid"),
        ("SELECT load_extension('x'), 0, 0", "wrong"),
        ("SELECT abs(-9223372036854775807 - 1), 0, 0", "wrong"),
        ("SELECT zeroblob(1e9), 0, 0", "wrong"),
        ("SELECT id, random(), 0 FROM player", "wrong"),
        (&format!("SELECT {}1{}", "(".repeat(9000), ")".repeat(9000)), "invalid|wrong"),
        (&format!("{endless} SELECT n, zeroblob(90000), 0 FROM r ORDER BY 1 DESC"), "wrong:timeout"),
    ] {
        let folder = Folder::with(&[("repair.sql", query)]);
        let verdict = folder.check(&[]).exits(1).verdict("G15.02.repair");
        assert!(expected.split('|').any(|allowed| allowed == verdict), "{verdict}: {:.60}", query);
        assert_eq!(folder.files(), ["repair.sql"]);
    }
}

#[test]
fn a_named_mistake_earns_its_credit_only_when_it_is_the_one_fault() {
    let score = |total: &str| {
        let query = format!(
            "SELECT p.id, {total}, COUNT(*) FROM player p LEFT JOIN session s ON s.player_id = p.id GROUP BY 1"
        );
        let part = Folder::with(&[("repair.sql", &query)]).check(&[]).part("G15.02.repair");
        format!("{} {}", verdict(&part), part["score"])
    };
    assert_eq!(
        score("(SELECT SUM(amount) FROM purchase WHERE player_id = p.id)"),
        "wrong:counted-null-row 4"
    );
    assert_eq!(score("17"), "wrong:counted-null-row 0");
}

#[test]
fn a_wrong_query_is_shown_on_the_smallest_tables() {
    let query = "SELECT p.id, SUM(DISTINCT amount), COUNT(DISTINCT s.id)\nFROM player p\nLEFT JOIN purchase u ON u.player_id = p.id\nLEFT JOIN session s ON s.player_id = p.id GROUP BY 1";
    let shown = |query: &str| {
        Folder::with(&[("repair.sql", query)]).run(&["check", "--only", "G15.02.repair"]).exits(1).stdout
    };
    insta::assert_snapshot!([shown(query), shown(&query.replace("purchase u", "purchases u"))].join("\n"));
}

#[test]
fn another_dialect_gets_sqlites_spelling_and_its_line() {
    let queries = [
        "-- no such table: TOP 3\nSELECT\n  TOP 3 id, 0, 0\nFROM player",
        "SELECT id,\n  '::', id::text\nFROM player",
        "SELECT id, 0,\n\n  NVL(id, 0) FROM player",
        "SELECT id, 0, 0 FROM player\nWHERE id > ALL (SELECT 1)",
        "/* players */\nSELECT id, 0, 0\nFROM players",
        "SELECT id, 0, 0 FROM player;\nGO",
        "SELECT id, 0, 0\nFROM (player",
    ];
    insta::assert_snapshot!(
        queries
            .map(|query| Folder::with(&[("repair.sql", query)]).check(&[]).message("G15.02.repair"))
            .join("\n")
    );
}

#[test]
fn a_pasted_query_may_use_all_of_sqlites_mathematics() {
    let folder = Folder::new();
    folder.write_course("kind = 'sql'\nschema = 'CREATE TABLE t (x)'\nquery = \"SELECT x, 'a\u{a0}b' FROM t\"\ncase = [{ t = [3] }]", "", None);
    let query = "```sql\n\u{200b}SELECT\u{a0}ceil(x) * round(sin(pi() / 2) * degrees(atan2(1, 1)) / 45 * cosh(0)), 'a\u{a0}b' FROM t\n```";
    folder.write("hw/answers.toml", format!("[e]\np = '''{query}'''"));
    folder.check(&["hw", "--course", "course"]).exits(0);
}

#[test]
fn the_built_in_checks_take_their_numbers_and_keys_from_the_spec() {
    let settings = "[lab.checks]\nseed = 7\nshares = { fit = 70, tune = 15, test = 15 }\n\
                    keys = { centers = 'centroids', y = 'label' }\nslope = -1.5\nnoise = 0.2\nrows_per_group = 3\n";
    let other = "
import random
def split_groups(groups, seed=7):
    names = sorted(set(groups))
    if len(names) < 5: raise ValueError
    random.Random(seed).shuffle(names)
    cuts = [0, int(0.7 * len(names)), int(0.85 * len(names)), len(names)]
    return {key: [i for i, g in enumerate(groups) if g in names[a:b]] for key, a, b in zip(['fit', 'tune', 'test'], cuts, cuts[1:])}
usual = kmeans
def kmeans(*arguments):
    return {key.replace('centers', 'centroids'): value for key, value in usual(*arguments).items()}
def fixture(seed=7, n_groups=30):
    draw, rows = random.Random(seed).uniform, []
    for group in range(n_groups):
        effect = draw(-0.3, 0.3)
        for x in [[draw(-2, 2), draw(-2, 2)] for _ in range(3)]:
            rows.append({'group': str(group), 'x': x, 'label': int(x[0] - 1.5 * x[1] + effect + draw(-0.2, 0.2) > 0)})
    return rows
";
    let failed = |tail: &str| {
        let folder = lab_with(tail);
        let spec = "course/exercises/g15/06-lab.toml";
        folder.write(spec, format!("{}\n{settings}", folder.read(spec)));
        failures(&folder.check(&["hw", "--course", "course"]).json())
    };
    assert_eq!(failed(other), "");
    for (old, new, part) in [
        ("0.85", "0.72", "split_proportions"),
        ("- 1.5 * x", "- 1.0 * x", "fixture"),
        ("+ effect", "", "fixture"),
    ] {
        let failures = failed(&edited(other, old, new));
        assert!(failures.contains(part) && failures.matches("wrong").count() == 1, "{new}: {failures}");
    }
    assert!(["split_disjoint", "kmeans_update", "fixture"].iter().all(|part| failed("").contains(part)));
}

#[test]
fn a_result_that_differs_in_a_late_digit_is_shown_in_full() {
    let folder = Folder::with(&[("work.py", "def f(x):\n    return 19.46728\n")]);
    let solution = "def f(x):\n    return 19.46732\n";
    folder.write_course("kind = 'lab'\ncall = 'f(x)'\ncase = [{ x = 1 }]", "", Some(solution));
    let evidence = &folder.check(&["--course", "course"]).part("e.p")["evidence"];
    assert_eq!([&evidence[1]["text"], &evidence[2]["text"]], ["19.46728", "19.46732"]);
}

#[test]
fn a_querys_column_in_another_place_is_named() {
    let folder = Folder::with(&[("answers.toml", "[e]\np = 'SELECT b, a FROM t'\n")]);
    let part = "kind = 'sql'\nschema = 'CREATE TABLE t (a, b)'\nquery = 'SELECT a, b FROM t'\ncase = [{ t = [[1, 2]] }]";
    folder.write_course(part, "", None);
    assert!(folder.check(&["--course", "course"]).message("e.p").ends_with("`b` should be column 2."));
}
