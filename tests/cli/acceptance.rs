//! The submissions of `tests/acceptance/`, each against its stated verdicts.

use indexmap::IndexMap;
use serde::Deserialize;

use crate::support::{Folder, has_modules, parts, repository, verdict};

#[derive(Deserialize)]
struct Corpus {
    case: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    name: String,
    copy: IndexMap<String, String>,
    files: IndexMap<String, String>,
    edit: Vec<Edit>,
    append: IndexMap<String, String>,
    encode: IndexMap<String, String>,
    needs: Vec<String>,
    expect: IndexMap<String, String>,
    says: Vec<String>,
}

#[derive(Deserialize)]
struct Edit {
    file: String,
    old: String,
    new: String,
}

fn submission(case: &Case) -> Folder {
    let folder = Folder::new();
    case.copy.iter().for_each(|(name, source)| folder.copy(&format!("tests/acceptance/{source}"), name));
    case.files.iter().for_each(|(name, text)| folder.write(name, text));
    case.edit.iter().for_each(|edit| folder.edit(&edit.file, &edit.old, &edit.new));
    case.append.iter().for_each(|(name, tail)| folder.write(name, format!("{}\n{tail}", folder.read(name))));
    for (name, encoding) in &case.encode {
        let text = folder.read(name);
        match encoding.as_str() {
            "crlf" => folder.write(name, text.replace('\n', "\r\n")),
            "utf-16" => folder.write(name, crate::support::utf16(&text)),
            other => panic!("unknown encoding {other}"),
        }
    }
    folder
}

fn differences(case: &Case) -> Vec<String> {
    let parts = parts(&submission(case).check(&[]).json());
    let mut expected = IndexMap::new();
    for (pattern, verdicts) in &case.expect {
        let pattern = glob::Pattern::new(pattern).unwrap();
        let matching: Vec<_> = parts.iter().filter(|(id, _)| pattern.matches(id)).collect();
        assert!(!matching.is_empty(), "{}: no part matches {pattern}", case.name);
        expected.extend(matching.into_iter().map(|(id, part)| (id, (verdict(part), verdicts))));
    }
    let accepts = |allowed: &str, got: &str| {
        allowed == "*" || allowed.trim_end_matches(':') == got || got.split(':').next() == Some(allowed)
    };
    let wrong =
        expected.into_iter().filter(|(_, (got, allowed))| !allowed.split('|').any(|one| accepts(one, got)));
    let messages = parts.iter().map(|(_, part)| part["message"].as_str().unwrap()).collect::<String>();
    let unsaid = case.says.iter().filter(|text| !messages.contains(*text));
    wrong
        .map(|(id, (got, allowed))| format!("{}: {id} is {got}, not {allowed}", case.name))
        .chain(unsaid.map(|text| format!("{}: no message says {text:?}", case.name)))
        .collect()
}

fn run(file: &str) {
    let text = std::fs::read_to_string(repository().join("tests/acceptance").join(file)).unwrap();
    let corpus: Corpus = toml::from_str(&text).unwrap();
    let can_run = |case: &&Case| case.needs.iter().all(|module| has_modules(&[module]));
    let found: Vec<String> = corpus.case.iter().filter(can_run).flat_map(differences).collect();
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn typed_answers() {
    run("answers.toml");
}

#[test]
fn queries() {
    run("sql.toml");
}

#[test]
fn labs() {
    run("lab.toml");
}
