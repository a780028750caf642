//! Writing a course: the loader, `verify`, `new`, `schema`, `release`, and the manuals' examples.

mod command;
mod givens;
mod kinds;
mod loader;
mod manuals;
mod new;
mod release;
mod schema;
mod verify;

use crate::support::{Folder, Run};

const EXAMPLE: &str = "course/exercises/evaluation";
const EXAMPLE_RUBRIC: &str = "course/rubrics/evaluation.toml";
const SPEC: &str = "course/exercises/p/e.toml";
const RUBRIC: &str = "course/rubrics/p.toml";

/// The example course, in `course/`.
fn example() -> Folder {
    let folder = Folder::new();
    folder.copy("examples/course", "course");
    folder
}

/// A course of one exercise, `e`, whose parts are worth a point each. `body` starts on line 5.
fn course(body: &str, parts: &[&str]) -> Folder {
    let rules: String = parts.iter().map(|part| format!("{part} = {{ points = 1 }}\n")).collect();
    Folder::with(&[
        (SPEC, &format!("format = 1\nid = 'e'\ntitle = 'E'\nprompt = 'P'\n{}", body.trim_start())),
        (RUBRIC, &format!("format = 1\ntitle = 'T'\n[exercise.e]\n{rules}")),
    ])
}

fn verify(folder: &Folder) -> Run {
    folder.run(&["verify", "--course", "course", "--variants", "20"])
}

/// What `verify` finds wrong.
fn problems(folder: &Folder) -> String {
    verify(folder).exits(2).stderr.replace('\\', "/")
}

/// Checks these answers to exercise `e`.
fn answer(folder: &Folder, lines: &str) -> Run {
    folder.write("hw/answers.toml", format!("[e]\n{lines}\n"));
    folder.check(&["hw", "--course", "course"])
}
