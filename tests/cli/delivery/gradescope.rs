//! The exported autograder, unpacked into Gradescope's layout and run by its own two scripts.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;

use super::{ANSWERS, X86_64, json_in, linux_header};
use crate::support::{Folder, LAB, Run, without_landlock};

fn export(folder: &Folder, options: &[&str]) -> Run {
    folder.run(&[&["export", "gradescope", "--binary", "program"], options].concat())
}

fn unpack(folder: &Folder) {
    let zip = File::open(folder.path().join("autograder.zip")).unwrap();
    zip::ZipArchive::new(zip).unwrap().extract(folder.path().join("source")).unwrap();
}

fn script(folder: &Folder, name: &str) -> Command {
    let mut command = Command::new(folder.path().join("source").join(name));
    command.env_clear().env("PATH", "/usr/bin:/bin").env("AUTOGRADER_ROOT", folder.path());
    command
}

/// A built autograder.
fn autograder() -> Folder {
    let metadata = r#"{"users": [{"email": "ana@example.edu"}]}"#;
    let folder =
        Folder::with(&[("submission_metadata.json", metadata), ("submission/answers.toml", ANSWERS)]);
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
    folder.write("program", linux_header(X86_64));
    folder.copy_pack("g15");
    folder.edit("course/rubrics/g15.toml", "[lab]", "[lab]\nmodules = []");
    assert!(export(&folder, &["--course", "course"]).exits(0).stdout.contains("with 80 autograder points"));
    unpack(&folder);
    // This build may need a newer glibc than an export accepts, so it goes in afterwards.
    fs::remove_file(folder.path().join("source/labcheck")).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_labcheck"), folder.path().join("source/labcheck"))
        .unwrap();
    Run::of(&mut script(&folder, "setup.sh")).exits(0);
    folder
}

fn test_of(folder: &Folder, name: &str) -> Value {
    let results = json_in(folder, "results/results.json");
    results["tests"].as_array().unwrap().iter().find(|test| test["name"] == name).unwrap().clone()
}

#[test]
#[ignore = "needs python3-venv"]
fn it_grades_with_hidden_cases_and_keeps_code_from_its_files() {
    let folder = autograder();
    folder.write("submission/data.py", LAB);
    Run::of(&mut script(&folder, "run_autograder")).exits(0);
    assert_eq!(test_of(&folder, "G15.01.scale")["score"], 3);
    assert_eq!(test_of(&folder, "G15.06.kmeans_ties")["status"], "passed");

    let cases = folder.run(&["cases"]).exits(0).stdout;
    folder.write("submission/public.py", format!("CASES = r'''{cases}'''"));
    let memorised = "\nimport json, public\nright = fit_scaler\n\
        KNOWN = [json.loads(line)['args'] for line in public.CASES.splitlines()]\n\
        def fit_scaler(X): return right(X) if [X] in KNOWN else None\n";
    folder.write("submission/data.py", format!("{LAB}{memorised}"));
    let log = Run::of(&mut script(&folder, "run_autograder")).exits(0).stdout
        + &folder.read("results/results.json");
    assert!(test_of(&folder, "G15.06.scaler_fit")["output"].as_str().unwrap().contains("hidden"));
    assert!(!log.contains(folder.read("source/hidden-seed").trim()));

    let probe = "def fit_scaler(X):\n    reached = 0\n    for name, mode in FILES:\n        try:\n            \
        open(ROOT + name, mode).close()\n            reached += 1\n        except OSError:\n            pass\n    \
        raise KeyError(f'reached {reached}')\n";
    let files = "[('/source/hidden-seed', 'r'), ('/source/course/rubrics/g15.toml', 'r'), ('/results/results.json', 'a')]";
    folder.write("submission/data.py", format!("ROOT = {:?}\nFILES = {files}\n{probe}", folder.path()));
    assert!(folder.check(&["submission", "--no-sandbox"]).stdout.contains("reached 3"));
    let mut runs = vec![script(&folder, "run_autograder")];
    // Only root can run code as another user.
    runs.extend(
        rustix::process::geteuid().is_root().then(|| without_landlock(script(&folder, "run_autograder"))),
    );
    for mut run in runs {
        Run::of(&mut run).exits(0);
        assert!(folder.read("results/results.json").contains("reached 0"));
    }
}

#[test]
fn a_platform_runs_no_code_that_it_cannot_isolate() {
    let folder = Folder::with(&[("data.py", LAB)]);
    let run = Run::of(&mut without_landlock(folder.command(&["check", "--format", "prairielearn"]))).exits(2);
    assert!(run.stdout.contains("cannot isolate"), "{run:?}");
}

#[test]
fn exporting_again_keeps_the_hidden_cases_and_replaces_no_other_file() {
    let secret = |folder: &Folder| {
        folder.write("program", linux_header(X86_64));
        export(folder, &[]).exits(0);
        unpack(folder);
        folder.read("source/hidden-seed")
    };
    let folder = Folder::with(&[("notes.zip", "mine")]);
    assert_eq!(secret(&folder), secret(&folder));
    assert_ne!(secret(&folder), secret(&Folder::new()));
    export(&folder, &["--out", "notes.zip"]).exits(2);
    assert_eq!(folder.read("notes.zip"), "mine");
}

#[test]
fn a_program_that_would_not_start_there_is_refused() {
    let folder = Folder::new();
    let mut programs =
        vec![(b"MZ".to_vec(), "not a Linux program"), (linux_header(183), "another processor")];
    let mut newer = fs::read(env!("CARGO_BIN_EXE_labcheck")).unwrap();
    if let Some(at) = newer.windows(11).position(|name| name == b"GLIBC_2.14\0") {
        newer[at + 8..at + 10].copy_from_slice(b"99");
        programs.push((newer, "needs glibc 2.99"));
    }
    for (program, cause) in programs {
        folder.write("program", program);
        let run = export(&folder, &[]).exits(2);
        assert!(run.stderr.contains(cause) && run.stderr.contains("--binary"), "{run:?}");
    }
    assert_eq!(folder.files(), ["program"]);
}

#[test]
fn the_program_can_come_from_a_wheel() {
    let folder = Folder::new();
    let mut wheel = zip::ZipWriter::new(File::create(folder.path().join("program")).unwrap());
    wheel.start_file("labcheck-1.data/scripts/labcheck", zip::write::SimpleFileOptions::default()).unwrap();
    wheel.write_all(&linux_header(X86_64)).unwrap();
    wheel.finish().unwrap();
    export(&folder, &[]).exits(0);
    unpack(&folder);
    assert_eq!(fs::read(folder.path().join("source/labcheck")).unwrap(), linux_header(X86_64));
}
