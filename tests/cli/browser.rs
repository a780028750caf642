//! The two pages, driven in Chromium by the scripts in `tests/browser`.

use std::process::Command;

use crate::support::{Folder, Run, python, repository};

fn drive(module: &str) {
    let mut command = Command::new(python());
    command.args(["-B", "-m", "unittest", module]).current_dir(repository().join("tests/browser"));
    Run::of(command.env("LABCHECK", env!("CARGO_BIN_EXE_labcheck"))).exits(0);
}

#[test]
#[ignore = "needs chromium, playwright, axe-core, pandas, matplotlib"]
fn a_class_is_marked_in_the_browser() {
    drive("marking");
}

#[test]
#[ignore = "needs chromium, playwright, axe-core"]
fn a_pack_is_answered_in_the_browser() {
    drive("answering");
}

#[test]
fn a_page_with_nothing_to_show_says_what_to_do() {
    let folder = Folder::with(&[
        ("empty/notes.txt", ""),
        ("hw/answers.toml", ""),
        ("other/answers.toml", "pack = \"week3\"\n"),
    ]);
    let errors = ["open empty", "open other", "open hw --student ann", "mark empty"]
        .map(|line| folder.run(&line.split(' ').collect::<Vec<_>>()).exits(2).stderr);
    insta::assert_snapshot!(errors.concat());
}
