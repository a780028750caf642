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
#[ignore = "needs IPython, pandas"]
fn the_notebook_guide_leads_to_a_gradebook() {
    let (guide, folder) = (page("docs/notebooks.md"), Folder::with(&[("class.csv", "id\nann\n")]));
    for line in blocks(&guide, "sh")[0].lines() {
        folder.run(&line.split_whitespace().skip(1).collect::<Vec<_>>()).exits(0);
    }
    assert_eq!(folder.table("results/gradebook.csv")[0]["score"], "0");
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
    for name in
        docs.filter(|name| name.ends_with(".md")).chain(["README.md", "CONTRIBUTING.md"].map(String::from))
    {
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
    for (from, to) in imports().iter().filter(|(from, to)| from[0] != to[0] && from[0] != "lib") {
        assert!(layer(&to[0]) > layer(&from[0]), "{from:?} imports {to:?}");
    }
}

#[test]
fn no_modules_of_one_folder_import_each_other() {
    // An import joins the two modules at which its ends part ways.
    let mut edges: Vec<(Vec<String>, Vec<String>)> = imports()
        .into_iter()
        .filter_map(|(from, to)| {
            let shared = from.iter().zip(&to).position(|(a, b)| a != b)?;
            Some((from[..=shared].to_vec(), to[..=shared].to_vec()))
        })
        .collect();
    assert!(edges.len() > 100);
    // Taking away the imports that no circle can pass through leaves only circles.
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| {
            before.iter().any(|edge| edge.0 == *to) && before.iter().any(|edge| edge.1 == *from)
        });
        if edges.len() == before.len() {
            break;
        }
    }
    edges.dedup();
    assert!(edges.is_empty(), "{edges:?}");
}

/// Each module's path, with the path of each module that it names.
fn imports() -> Vec<(Vec<String>, Vec<String>)> {
    let source = repository().join("src");
    let is_module = |path: &[String]| {
        source.join(path.join("/")).is_dir() || source.join(path.join("/") + ".rs").is_file()
    };
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(&source).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap().to_string_lossy().into_owned();
        let Some(path) = path.strip_suffix(".rs") else { continue };
        let own: Vec<String> =
            path.split(['/', '\\']).filter(|name| *name != "mod").map(str::to_owned).collect();
        let text = read_to_string(entry.path()).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for (start, base) in [("crate::", &own[..0]), ("super::", &own[..own.len() - 1])] {
            for rest in code.split(start).skip(1) {
                let end = rest.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap();
                let listed = rest[end..].strip_prefix('{').map_or("", |list| list.split('}').next().unwrap());
                for item in listed.split(',') {
                    let mut used = base.to_vec();
                    used.extend(format!("{}{}", &rest[..end], item.trim()).split("::").map(str::to_owned));
                    let module =
                        (1..=used.len()).rev().map(|length| &used[..length]).find(|path| is_module(path));
                    found.extend(module.map(|module| (own.clone(), module.to_vec())));
                }
            }
        }
    }
    found
}
