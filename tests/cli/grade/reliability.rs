//! Broken runs, repeated runs and submissions that misbehave.

use std::fs;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use super::{COURSE, Desk, LAB, SUMS, with_essay};

const NO_PYTHON: [&str; 2] = ["--python", "no-such-python"];

/// A lab that counts its imports in `log`, and waits at each for as long as `gate` exists.
fn watched_lab(desk: &Desk, log: &str) -> String {
    let (log, gate) = (desk.path(log), desk.path("gate"));
    format!(
        "import os, time\nwith open({log:?}, 'a') as log:\n    log.write('x')\nwhile os.path.exists({gate:?}):\n    time.sleep(0.01)\n{LAB}"
    )
}

/// Starts a run, and returns once it is stuck in the lab that writes `log`.
fn stuck_run(desk: &Desk, log: &str) -> Child {
    desk.write("gate", "");
    let run = desk.command(&["--jobs", "1"]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let deadline = Instant::now() + Duration::from_secs(60);
    while !desk.path(log).exists() {
        assert!(Instant::now() < deadline, "the lab never started");
        std::thread::sleep(Duration::from_millis(10));
    }
    run
}

#[test]
fn without_python_the_other_parts_are_graded_and_nothing_is_exported_as_zero() {
    let desk = Desk::new(&[
        ("ana_1_801_answers.toml", SUMS),
        ("ana_1_802_lab.py", LAB),
        ("bo_2_803_answers.toml", SUMS),
    ]);
    assert!(!desk.exits(2, &NO_PYTHON).contains("yours"));
    assert!(!desk.gradebook(&["note"])[0].ends_with('.'));
    assert_eq!(desk.gradebook(&["status", "score", "A", "E"]), ["ungraded||2|", "final|6|2|0"]);
    assert!(desk.read("out/canvas.csv").ends_with("Possible,,,\nbo,2,,6\n"));
    assert_eq!(desk.feedback(), ["bo_2_803_feedback.toml"]);
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["1|final|10", "2|final|6"]);
}

#[test]
fn a_broken_run_leaves_the_earlier_results_untouched() {
    let desk = Desk::new(&[("ana/answers.toml", &with_essay("One.")), ("ana/lab.py", LAB)]);
    desk.grade(&[]);
    desk.mark("ana", "7", "");
    let before = desk.results();
    assert!(desk.exits(2, &NO_PYTHON).contains("out is unchanged"));
    assert!(desk.results() == before);
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|17"]);
}

#[test]
fn new_work_that_cannot_be_graded_does_not_hold_up_the_class() {
    let desk = Desk::new(&[("ana/answers.toml", &with_essay("One.")), ("bo/lab.py", LAB)]);
    desk.0.copy(COURSE, "course");
    desk.0.edit("course/rubrics/sums.toml", "[lab]", "[lab]\nmodules = ['not_installed']");
    desk.grade(&["--course", "course"]);
    desk.mark("ana", "7", "");
    desk.write("class/bo/lab.py", "from not_installed import double");
    assert!(desk.exits(2, &["--course", "course"]).contains("not_installed"));
    assert_eq!(desk.scores(), ["ana|final|13", "bo|ungraded|"]);
}

#[test]
#[ignore = "needs Landlock"]
fn by_default_code_reads_neither_a_classmate_nor_the_secret_seed() {
    let desk = Desk::new(&[("ana/lab.py", LAB)]);
    for (student, target) in [("bo", "class/ana/lab.py"), ("cy", "out/.labcheck/seed")] {
        desk.write(
            &format!("class/{student}/lab.py"),
            format!("def double(x):\n    return open({:?}).read() and 2 * x", desk.path(target)),
        );
    }
    desk.0.run(&["grade", "class", "--out", "out", "--course", COURSE]).exits(0);
    assert_eq!(desk.scores(), ["ana|final|4", "bo|held|", "cy|held|"]);
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|4", "bo|final|4", "cy|final|4"]);
}

#[test]
fn a_hang_or_an_exit_costs_only_that_lab() {
    let desk = Desk::new(&[
        ("ana/lab.py", "import os\nos._exit(0)"),
        ("bo/answers.toml", SUMS),
        ("bo/lab.py", "def double(x):\n    while True: pass"),
        ("cy/lab.py", LAB),
    ]);
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|0", "bo|final|6", "cy|final|4"]);
}

#[test]
fn the_results_are_the_same_for_any_number_of_jobs() {
    let results = ["1", "4"].map(|jobs| {
        let desk = Desk::new(&[]);
        for student in 0..30 {
            let answers =
                with_essay(&format!("Try {}", student % 7)).replace("42", &(40 + student % 4).to_string());
            desk.write(&format!("class/s{student}/answers.toml"), answers);
        }
        desk.grade(&["--jobs", jobs]);
        desk.results()
    });
    assert!(results[0] == results[1]);
}

#[test]
fn a_submission_runs_again_only_when_something_changed() {
    let desk = Desk::new(&[]);
    desk.write("class/ana/lab.py", watched_lab(&desk, "log"));
    desk.0.copy(COURSE, "course");
    let runs = |options: &[&str]| {
        desk.write("log", "");
        desk.grade(&[&["--course", "course"], options].concat());
        !desk.read("log").is_empty()
    };
    assert_eq!([runs(&[]), runs(&[]), runs(&["--fresh"]), runs(&[])], [true, false, true, false]);
    let seed = desk.read("out/.labcheck/seed");
    desk.write("class/ana/helper.py", "x = 1");
    assert!(runs(&[]));
    desk.write(
        "course/rubrics/sums.toml",
        desk.read("course/rubrics/sums.toml").replace("points = 4", "points = 5"),
    );
    assert!(runs(&[]));
    assert_eq!(desk.scores(), ["ana|final|5"]);
    assert_eq!(desk.read("out/.labcheck/seed"), seed);
    assert!(desk.results().iter().all(|(_, bytes)| !String::from_utf8_lossy(bytes).contains(seed.trim())));
}

#[test]
fn a_killed_run_keeps_others_out_changes_nothing_and_is_resumed() {
    let desk = Desk::new(&[("ana/answers.toml", SUMS)]);
    desk.grade(&[]);
    let before = desk.results();
    desk.write("class/ana/lab.py", format!("open({:?}, 'w').close()\n{LAB}", desk.path("ana.log")));
    desk.write("class/bo/lab.py", watched_lab(&desk, "bo.log"));
    let mut run = stuck_run(&desk, "bo.log");
    assert!(desk.exits(2, &[]).contains("another `labcheck grade` is using out"));
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(desk.results() == before);

    ["gate", "ana.log"].iter().for_each(|name| fs::remove_file(desk.path(name)).unwrap());
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|10", "bo|final|4"]);
    assert!(!desk.path("ana.log").exists());
}

#[test]
fn marks_saved_during_a_run_are_not_overwritten() {
    let desk = Desk::new(&[("ana/answers.toml", &with_essay("One."))]);
    desk.grade(&[]);
    desk.write("class/ana/lab.py", watched_lab(&desk, "log"));
    let run = stuck_run(&desk, "log");
    desk.mark("ana", "7", "");
    fs::remove_file(desk.path("gate")).unwrap();
    assert!(
        String::from_utf8_lossy(&run.wait_with_output().unwrap().stderr).contains("saved during this run")
    );
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|17"]);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_changes_nothing() {
    let desk = Desk::new(&[("ana/answers.toml", SUMS)]);
    desk.grade(&[]);
    let before = desk.results();
    desk.write("class/ana/answers.toml", with_essay("One."));
    // A limit on the size of files stands in for a full disk.
    let grade = desk.command(&[]);
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$@\"", "sh"])
        .arg(grade.get_program())
        .args(grade.get_args());
    let output = limited.current_dir(desk.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write"));
    assert!(desk.results() == before);
}

#[test]
fn a_student_who_left_the_download_leaves_the_results() {
    let desk = Desk::new(&[("ana/answers.toml", SUMS), ("bo/answers.toml", SUMS)]);
    desk.grade(&[]);
    fs::remove_dir_all(desk.path("class/bo")).unwrap();
    assert!(desk.grade(&[]).contains("reports were removed: bo"));
    assert_eq!(desk.scores(), ["ana|final|6"]);
    assert!(!desk.path("out/students/bo").exists());
}

#[test]
fn other_peoples_files_are_not_overwritten() {
    let desk = Desk::new(&[("ana/answers.toml", SUMS)]);
    desk.write("out/index.html", "my page");
    assert!(desk.exits(2, &[]).contains("index.html that labcheck did not write"));
    desk.write("out/canvas.csv", "id\nana\n");
    assert!(desk.exits(2, &["--roster", "out/canvas.csv"]).contains("written over out/canvas.csv"));
}
