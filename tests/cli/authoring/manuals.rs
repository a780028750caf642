//! The examples in the authors' manuals are real.

use std::fs::read_to_string;

use serde_json::Value;

use super::verify;
use crate::support::{Folder, fenced, page, repository};

#[test]
fn the_references_examples_make_a_course_that_passes_verify() {
    let (folder, manual) = (Folder::new(), page("docs/spec.md"));
    for (_, path, text) in fenced(&manual) {
        assert!(!path.is_empty(), "this example names no file:\n{text}");
        let path = format!("course/{path}");
        let earlier = if folder.files().contains(&path) { folder.read(&path) } else { String::new() };
        folder.write(&path, earlier + text);
    }
    assert!(verify(&folder).exits(0).stdout.contains("1 sample"));
}

fn keys_and_values(schema: &Value, found: &mut Vec<String>) {
    found.extend(schema["properties"].as_object().into_iter().flat_map(|keys| keys.keys().cloned()));
    found.extend(
        schema["enum"].as_array().into_iter().flatten().map(|name| name.as_str().unwrap().to_owned()),
    );
    schema["definitions"]
        .as_object()
        .into_iter()
        .flatten()
        .for_each(|(_, inner)| keys_and_values(inner, found));
}

#[test]
fn the_reference_names_every_key() {
    let (manual, mut names) = (page("docs/spec.md"), Vec::new());
    for kind in ["exercise", "rubric"] {
        keys_and_values(&Folder::new().run(&["schema", kind]).json(), &mut names);
    }
    assert!(names.contains(&"null_is_zero".to_owned()) && names.contains(&"kmeans-ties".to_owned()));
    names.retain(|name| !manual.contains(&format!("`{name}`")));
    assert_eq!(names, [""; 0]);
}

#[test]
fn excerpts_come_from_the_example_courses() {
    for manual in ["docs/authoring.md", "docs/protocol.md"].map(page) {
        let excerpts: Vec<_> = fenced(&manual).filter(|(_, path, _)| !path.is_empty()).collect();
        assert!(!excerpts.is_empty());
        for (_, path, text) in excerpts {
            assert!(read_to_string(repository().join(path)).unwrap().contains(text), "{path} lacks:\n{text}");
        }
    }
}

#[test]
fn the_commands_print_what_the_manuals_show() {
    let folder = Folder::new();
    folder.copy("examples", "examples");
    for manual in ["docs/authoring.md", "docs/protocol.md"].map(page) {
        for (.., text) in fenced(&manual).filter(|(language, ..)| *language == "console") {
            for step in text.split("$ labcheck ").skip(1) {
                let (command, shown) = step.split_once('\n').unwrap();
                let run = folder.run(&command.split_whitespace().collect::<Vec<_>>()).exits(0);
                assert!(run.stdout.replace('\\', "/").starts_with(shown), "{command}\n{}", run.stdout);
            }
        }
    }
}
