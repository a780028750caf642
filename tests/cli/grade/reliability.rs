//! Broken runs, repeated runs and submissions that misbehave.

use std::fs;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use super::{COURSE, LAB, SUMS, Workspace, with_essay};
use crate::support::{Folder, Run};

const NO_PYTHON: [&str; 2] = ["--python", "no-such-python"];

/// A lab that counts its imports in `log`, and waits at each for as long as `gate` exists.
fn watched_lab(workspace: &Workspace, log: &str) -> String {
    let (log, gate) = (workspace.path(log), workspace.path("gate"));
    format!(
        "import os, time\nwith open({log:?}, 'a') as log:\n    log.write('x')\nwhile os.path.exists({gate:?}):\n    time.sleep(0.01)\n{LAB}"
    )
}

/// Starts a run, and returns once it is stuck in the lab that writes `log`.
fn stuck_run(workspace: &Workspace, log: &str) -> Child {
    workspace.write("gate", "");
    let run =
        workspace.command(&["--jobs", "1"]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let deadline = Instant::now() + Duration::from_secs(60);
    while !workspace.path(log).exists() {
        assert!(Instant::now() < deadline, "the lab never started");
        std::thread::sleep(Duration::from_millis(10));
    }
    run
}

#[test]
fn without_python_the_other_parts_are_graded_and_nothing_is_exported_as_zero() {
    let workspace = Workspace::new(&[
        ("ana_1_801_answers.toml", SUMS),
        ("ana_1_802_lab.py", LAB),
        ("bo_2_803_answers.toml", SUMS),
    ]);
    assert!(!workspace.exits(2, &NO_PYTHON).contains("yours"));
    assert!(!workspace.gradebook(&["note"])[0].ends_with('.'));
    assert_eq!(workspace.gradebook(&["status", "score", "A", "E"]), ["ungraded||2|", "final|6|2|0"]);
    assert!(workspace.read("out/canvas.csv").ends_with("Possible,,,\nbo,2,,6\n"));
    assert_eq!(workspace.feedback(), ["bo_2_803_feedback.toml"]);
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["1|final|10", "2|final|6"]);
}

#[test]
fn a_broken_run_leaves_the_earlier_results_untouched() {
    let workspace = Workspace::new(&[("ana/answers.toml", &with_essay("One.")), ("ana/lab.py", LAB)]);
    workspace.grade(&[]);
    workspace.mark("ana", "7", "");
    let before = workspace.results();
    assert!(workspace.exits(2, &NO_PYTHON).contains("out is unchanged"));
    assert!(workspace.results() == before);
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|17"]);
}

#[test]
fn new_work_that_cannot_be_graded_does_not_hold_up_the_class() {
    let workspace = Workspace::new(&[("ana/answers.toml", &with_essay("One.")), ("bo/lab.py", LAB)]);
    workspace.0.copy(COURSE, "course");
    workspace.0.edit("course/rubrics/sums.toml", "[lab]", "[lab]\nmodules = ['not_installed']");
    workspace.grade(&["--course", "course"]);
    workspace.mark("ana", "7", "");
    workspace.write("class/bo/lab.py", "from not_installed import double");
    assert!(workspace.exits(2, &["--course", "course"]).contains("not_installed"));
    assert_eq!(workspace.scores(), ["ana|final|13", "bo|ungraded|"]);
}

#[test]
#[ignore = "needs Landlock"]
fn by_default_code_reads_neither_a_classmate_nor_the_secret_seed() {
    let workspace = Workspace::new(&[("ana/lab.py", LAB)]);
    for (student, target) in [("bo", "class/ana/lab.py"), ("cy", "out/.labcheck/seed")] {
        workspace.write(
            &format!("class/{student}/lab.py"),
            format!("def double(x):\n    return open({:?}).read() and 2 * x", workspace.path(target)),
        );
    }
    workspace.0.run(&["grade", "class", "--out", "out", "--course", COURSE]).exits(0);
    assert_eq!(workspace.scores(), ["ana|final|4", "bo|held|", "cy|held|"]);
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|4", "bo|final|4", "cy|final|4"]);
}

#[test]
fn a_hang_or_an_exit_costs_only_that_lab() {
    let workspace = Workspace::new(&[
        ("ana/lab.py", "import os\nos._exit(0)"),
        ("bo/answers.toml", SUMS),
        ("bo/lab.py", "def double(x):\n    while True: pass"),
        ("cy/lab.py", LAB),
    ]);
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|0", "bo|final|6", "cy|final|4"]);
}

#[test]
fn the_results_are_the_same_for_any_number_of_jobs() {
    let results = ["1", "4"].map(|jobs| {
        let workspace = Workspace::new(&[]);
        for student in 0..30 {
            let answers =
                with_essay(&format!("Try {}", student % 7)).replace("42", &(40 + student % 4).to_string());
            workspace.write(&format!("class/s{student}/answers.toml"), answers);
        }
        workspace.grade(&["--jobs", jobs]);
        workspace.results()
    });
    assert!(results[0] == results[1]);
}

#[test]
fn a_submission_runs_again_only_when_something_changed() {
    let workspace = Workspace::new(&[]);
    workspace.write("class/ana/lab.py", watched_lab(&workspace, "log"));
    workspace.0.copy(COURSE, "course");
    let runs = |options: &[&str]| {
        workspace.write("log", "");
        workspace.grade(&[&["--course", "course"], options].concat());
        !workspace.read("log").is_empty()
    };
    assert_eq!([runs(&[]), runs(&[]), runs(&["--fresh"]), runs(&[])], [true, false, true, false]);
    let seed = workspace.read("out/.labcheck/seed");
    workspace.write("class/ana/helper.py", "x = 1");
    assert!(runs(&[]));
    workspace.write(
        "course/rubrics/sums.toml",
        workspace.read("course/rubrics/sums.toml").replace("points = 4", "points = 5"),
    );
    assert!(runs(&[]));
    assert_eq!(workspace.scores(), ["ana|final|5"]);
    assert_eq!(workspace.read("out/.labcheck/seed"), seed);
    assert!(
        workspace.results().iter().all(|(_, bytes)| !String::from_utf8_lossy(bytes).contains(seed.trim()))
    );
}

#[test]
fn a_killed_run_keeps_others_out_changes_nothing_and_is_resumed() {
    let workspace = Workspace::new(&[("ana/answers.toml", SUMS)]);
    workspace.grade(&[]);
    let before = workspace.results();
    workspace.write("class/ana/lab.py", format!("open({:?}, 'w').close()\n{LAB}", workspace.path("ana.log")));
    workspace.write("class/bo/lab.py", watched_lab(&workspace, "bo.log"));
    let mut run = stuck_run(&workspace, "bo.log");
    assert!(workspace.exits(2, &[]).contains("another `labcheck grade` is using out"));
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(workspace.results() == before);

    ["gate", "ana.log"].iter().for_each(|name| fs::remove_file(workspace.path(name)).unwrap());
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|10", "bo|final|4"]);
    assert!(!workspace.path("ana.log").exists());
}

#[test]
fn marks_saved_during_a_run_are_not_overwritten() {
    let workspace = Workspace::new(&[("ana/answers.toml", &with_essay("One."))]);
    workspace.grade(&[]);
    workspace.write("class/ana/lab.py", watched_lab(&workspace, "log"));
    let run = stuck_run(&workspace, "log");
    workspace.mark("ana", "7", "");
    fs::remove_file(workspace.path("gate")).unwrap();
    assert!(
        String::from_utf8_lossy(&run.wait_with_output().unwrap().stderr).contains("saved during this run")
    );
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|17"]);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_changes_nothing() {
    let workspace = Workspace::new(&[("ana/answers.toml", SUMS)]);
    workspace.grade(&[]);
    let before = workspace.results();
    workspace.write("class/ana/answers.toml", with_essay("One."));
    // A limit on the size of files stands in for a full disk.
    let grade = workspace.command(&[]);
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$@\"", "sh"])
        .arg(grade.get_program())
        .args(grade.get_args());
    let output = limited.current_dir(workspace.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write"));
    assert!(workspace.results() == before);
}

#[test]
fn a_student_who_left_the_download_leaves_the_results() {
    let workspace = Workspace::new(&[("ana/answers.toml", SUMS), ("bo/answers.toml", SUMS)]);
    workspace.grade(&[]);
    fs::remove_dir_all(workspace.path("class/bo")).unwrap();
    assert!(workspace.grade(&[]).contains("reports were removed: bo"));
    assert_eq!(workspace.scores(), ["ana|final|6"]);
    assert!(!workspace.path("out/students/bo").exists());
}

#[test]
fn other_peoples_files_are_not_overwritten() {
    let workspace = Workspace::new(&[("ana/answers.toml", SUMS)]);
    workspace.write("out/index.html", "my page");
    assert!(workspace.exits(2, &[]).contains("index.html that labcheck did not write"));
    workspace.write("out/canvas.csv", "id\nana\n");
    assert!(workspace.exits(2, &["--roster", "out/canvas.csv"]).contains("written over out/canvas.csv"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_removes_the_scratch_folders_of_one_that_was_killed() {
    let (workspace, temporary) = (Workspace::new(&[("ana/lab.py", LAB), ("bo/lab.py", LAB)]), Folder::new());
    let open = |name: &str| {
        temporary.write(&format!("{name}/file"), "");
        let folder = std::fs::File::open(temporary.path().join(name)).unwrap();
        folder.set_modified(std::time::UNIX_EPOCH).unwrap();
        folder
    };
    let folders = ["labcheck-scratch-used", "labcheck-scratch-left", "labcheck-mine"].map(open);
    folders[0].lock().unwrap();
    let mut grade = workspace.0.command(&["grade", "class", "--out", "out", "--course", COURSE]);
    Run::of(grade.env("TMPDIR", temporary.path())).exits(0);
    assert_eq!(temporary.files(), ["labcheck-mine/file", "labcheck-scratch-used/file"]);
}
