//! `labcheck schema`, judged by Python's jsonschema.

use std::process::Command;

use crate::support::{Folder, Run, python, repository};

const COUNT_ERRORS: &str = "import json, sys, jsonschema
schema = json.load(open('schema.json', encoding='utf-8'))
jsonschema.Draft7Validator.check_schema(schema)
for document in json.load(open('documents.json', encoding='utf-8')):
    print(len(list(jsonschema.Draft7Validator(schema).iter_errors(document))))";

fn validity(kind: &str, documents: &[String]) -> Vec<bool> {
    let folder = Folder::new();
    folder.write("schema.json", folder.run(&["schema", kind]).exits(0).stdout);
    let documents: Vec<toml::Table> = documents.iter().map(|text| text.parse().unwrap()).collect();
    folder.write("documents.json", serde_json::to_string(&documents).unwrap());
    let run = Run::of(Command::new(python()).args(["-c", COUNT_ERRORS]).current_dir(folder.path())).exits(0);
    run.stdout.lines().map(|errors| errors == "0").collect()
}

#[test]
#[ignore = "needs jsonschema"]
fn our_own_files_are_valid_and_an_unknown_key_is_not() {
    for (kind, folder, depth) in [("exercise", "exercises", 2), ("rubric", "rubrics", 1)] {
        let courses =
            [".", "examples/course", "examples/perl"].map(|course| repository().join(course).join(folder));
        let paths =
            courses.iter().flat_map(|root| walkdir::WalkDir::new(root).min_depth(depth).max_depth(depth));
        let paths = paths
            .map(|entry| entry.unwrap().into_path())
            .filter(|path| path.extension() == Some("toml".as_ref()));
        let sound: Vec<String> = paths.map(|path| std::fs::read_to_string(path).unwrap()).collect();
        assert!(sound.len() >= 3);
        assert_eq!(validity(kind, &sound), vec![true; sound.len()]);
        let faulty = [
            format!("colour = 'red'\n{}", sound[0]),
            format!("{}\ncolour = 'red'", sound[sound.len() - 1].split("case = ").next().unwrap()),
            sound[0].replace("format = 1", ""),
        ];
        assert_eq!(validity(kind, &faulty), [false; 3]);
    }
}
