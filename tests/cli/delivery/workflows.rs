use std::process::Command;

use super::{X86_64, linux_header};
use crate::support::{Folder, LAB, Run, python, repository};

const AWKWARD_SOURCE: &str = "wheels: #1/it's labcheck.whl";

fn exported(service: &str, options: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.write("program", linux_header(X86_64));
    folder.copy_pack("g15");
    folder.run(&["new", "course", "--kind", "r", "--exercise", "r"]).exits(0);
    folder.edit("course/exercises/g15/r_solution.R", "# Return", "library(MASS)\n# Return");
    folder.run(&[&["export", service, "--out", "ci"], options].concat()).exits(0);
    folder
}

#[test]
#[ignore = "needs actionlint"]
fn actionlint_accepts_every_workflow() {
    for options in [
        ["--binary", "program", "--variants"].as_slice(),
        &["--install", AWKWARD_SOURCE, "--course", "course"],
    ] {
        let folder = exported("github", options);
        let workflows = ["student", "course"].map(|name| format!("ci/{name}/.github/workflows/labcheck.yml"));
        let mut lint = Command::new("actionlint");
        lint.args(workflows)
            .args(["release", "test"].map(|name| repository().join(format!(".github/workflows/{name}.yml"))));
        Run::of(lint.current_dir(folder.path())).exits(0);
    }
}

#[test]
#[ignore = "needs check_jsonschema"]
fn gitlabs_schema_accepts_both_pipelines() {
    let folder = exported("gitlab", &["--install", AWKWARD_SOURCE]);
    let mut lint = Command::new(python());
    lint.args(["-m", "check_jsonschema", "--builtin-schema", "vendor.gitlab-ci"]).current_dir(folder.path());
    Run::of(lint.args(["ci/student/.gitlab-ci.yml", "ci/course/.gitlab-ci.yml"])).exits(0);
}

#[test]
fn a_students_repository_gets_the_program_and_nothing_of_the_course() {
    let folder = exported("gitlab", &["--binary", "program", "--course", "course"]);
    let students: Vec<String> =
        folder.files().into_iter().filter(|path| path.starts_with("ci/student")).collect();
    assert_eq!(students, ["ci/student/.gitlab-ci.yml", "ci/student/.labcheck/labcheck"]);
    insta::assert_snapshot!(folder.read("ci/student/.gitlab-ci.yml"));
}

#[test]
fn each_language_is_installed_only_if_a_lab_is_in_it() {
    let folder = Folder::new();
    folder.write("program", linux_header(X86_64));
    folder.run(&["new", "course", "--kind", "r"]).exits(0);
    folder.write("course/exercises/hw1/hw1_1_solution.R", "library(MASS)\nx <- stats::sd(1:2) # SOLUTION");
    let pipeline = |out: &str| {
        folder.run(&["export", "gitlab", "--out", out, "--binary", "program", "--course", "course"]).exits(0);
        folder.read(&format!("{out}/student/.gitlab-ci.yml"))
    };
    let has = |text: &str| {
        ["r-base-core", "r-cran-mass", "r-cran-stats", "r-cran-numpy", "pip install --quiet numpy"]
            .map(|word| text.contains(word))
    };
    assert_eq!(has(&pipeline("alone")), [true, true, false, false, false]);
    folder.run(&["new", "course", "--kind", "lab", "--exercise", "py"]).exits(0);
    assert_eq!(has(&pipeline("both")), [true, true, false, false, true]);
}

#[test]
fn the_exported_program_is_no_part_of_the_work() {
    let folder = Folder::with(&[("data.py", LAB)]);
    folder.write(".labcheck/labcheck", vec![0; 100 << 20]);
    assert_eq!(folder.check(&[]).json()["notes"].to_string().matches(".labcheck").count(), 0);
}

#[test]
fn an_edited_workflow_is_not_replaced() {
    let folder = exported("gitlab", &["--binary", "program"]);
    let again = || folder.run(&["export", "gitlab", "--out", "ci", "--binary", "program"]);
    again().exits(0);
    folder.write("ci/course/.gitlab-ci.yml", "mine");
    again().exits(2);
    assert_eq!(folder.read("ci/course/.gitlab-ci.yml"), "mine");
}
