//! The README and the docs say what is so.

use std::fs::read_to_string;

use crate::support::{Folder, Run, fenced, page, repository};

/// The text of each fenced block in this language.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    fenced(page).filter(|(own, ..)| *own == language).map(|(.., text)| text).collect()
}

#[test]
fn the_readmes_run_is_real() {
    let (readme, folder) = (page("README.md"), Folder::new());
    folder.copy("examples", "examples");
    let command = blocks(&readme, "sh")[0].split(" -- ").nth(1).unwrap().split('#').next().unwrap();
    let printed = folder.run(&command.split_whitespace().collect::<Vec<_>>()).exits(1).stdout;
    for excerpt in blocks(&readme, "text")[0].split("…\n") {
        assert!(printed.contains(excerpt), "{printed}\nlacks\n{excerpt}");
    }
}

#[test]
fn the_students_commands_run() {
    let (guide, folder) = (page("docs/students.md"), Folder::new());
    let mut here = folder.path().to_owned();
    for line in blocks(&guide, "sh").concat().lines() {
        match line.split('#').next().unwrap().split_whitespace().collect::<Vec<_>>()[..] {
            ["cd", inner] => here.push(inner),
            ["labcheck", ref args @ ..] => {
                Run::of(folder.command(args).current_dir(&here)).exits(i32::from(args[0] == "check"));
            }
            _ => panic!("unknown command: {line}"),
        }
    }
}

#[test]
fn the_recipe_for_a_new_exercise_runs() {
    let (guide, folder) = (page("CONTRIBUTING.md"), Folder::new());
    folder.copy("exercises/g15", "exercises/g15");
    folder.copy("rubrics/g15.toml", "rubrics/g15.toml");
    let command = guide.split("`cargo run -- ").nth(1).unwrap().split('`').next().unwrap();
    folder.run(&command.split_whitespace().collect::<Vec<_>>()).exits(0);
    folder.run(&["show", "G15.07", "--course", "."]).exits(0);
}

#[test]
fn links_and_paths_lead_somewhere() {
    let docs = repository()
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    for name in docs.chain(["README.md", "CONTRIBUTING.md"].map(String::from)) {
        let (text, path) = (page(&name), repository().join(&name));
        let links = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        let links = links.filter(|link| !link.contains(':')).map(|link| path.parent().unwrap().join(link));
        let is_ours =
            |code: &&str| ["src/", "tests/", "benches/", "docs/"].iter().any(|top| code.starts_with(top));
        let paths =
            text.split('`').filter(is_ours).map(|code| repository().join(code.split(' ').next().unwrap()));
        let missing: Vec<_> = links.chain(paths).filter(|path| !path.exists()).collect();
        assert!(missing.is_empty(), "{name}: {missing:?}");
    }
}

#[test]
fn imports_point_down_the_layers() {
    let architecture = page("docs/architecture.md");
    let table = architecture.split("## Layers").nth(1).unwrap().split("\n## ").next().unwrap();
    let rows: Vec<&str> = table
        .lines()
        .filter(|line| line.starts_with("| `"))
        .map(|line| line.split('|').nth(1).unwrap())
        .collect();
    let layer = |module: &str| {
        rows.iter()
            .position(|row| row.contains(&format!("`{module}`")))
            .unwrap_or_else(|| panic!("{module} is in no layer"))
    };
    let source = repository().join("src");
    for entry in walkdir::WalkDir::new(&source).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap().to_string_lossy().into_owned();
        let module = path.split(['/', '\\', '.']).next().unwrap();
        if !path.ends_with(".rs") || ["lib", "main"].contains(&module) {
            continue;
        }
        for rest in read_to_string(entry.path()).unwrap().split("crate::").skip(1) {
            let names = match rest.strip_prefix('{') {
                Some(list) => list.split('}').next().unwrap(),
                None => rest.split(|c: char| !c.is_alphanumeric()).next().unwrap(),
            };
            for used in names.split(',').map(str::trim).filter(|used| *used != module) {
                assert!(layer(used) > layer(module), "{path} imports {used}");
            }
        }
    }
}
