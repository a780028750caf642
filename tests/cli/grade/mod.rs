//! `labcheck grade`, from a download to the files that go back to the LMS.

mod intake;
mod lms;
mod marks;
mod page;
mod reliability;
mod term;
mod term_model;
mod variants;

use std::collections::HashMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::process::Command;

use crate::support::{Folder, Run};

/// A pack whose points the tests can rely on: three sums worth 2 each, an essay worth 10, a function worth 4.
const COURSE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/grade/course");
/// Worth 6.
const SUMS: &str = "[A]\nproduct = 6\n[B]\nproduct = 20\n[C]\nproduct = 42\n";
/// Worth 4.
const LAB: &str = "def double(x):\n    return 2 * x\n";

/// Right sums and an essay.
fn with_essay(essay: &str) -> String {
    format!("{SUMS}[D]\nessay = '''{essay}'''\n")
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// An instructor's folder, with the download at `class` and the results in `out`.
struct Workspace(Folder);

type Record = HashMap<String, String>;

impl Workspace {
    /// Each file's path is inside the download.
    fn new(files: &[(&str, &str)]) -> Self {
        let workspace = Self(Folder::new());
        files.iter().for_each(|(path, text)| workspace.write(&format!("class/{path}"), text));
        workspace
    }

    /// The same, with the download as a zip.
    fn zipped(files: &[(&str, &str)]) -> Self {
        let workspace = Self::new(&[]);
        workspace.write(
            "class",
            zipped(&files.iter().map(|(path, text)| (*path, text.as_bytes())).collect::<Vec<_>>()),
        );
        workspace
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        self.0.write(path, bytes);
    }

    fn read(&self, path: &str) -> String {
        self.0.read(path).trim_start_matches('\u{feff}').to_owned()
    }

    fn command(&self, options: &[&str]) -> Command {
        let mut command = self.0.command(&[&["grade", "class", "--out", "out"], options].concat());
        if !options.contains(&"--course") {
            command.args(["--course", COURSE]);
        }
        // Isolation has tests of its own, and these must pass where there is none.
        command.arg("--no-sandbox");
        command
    }

    /// Runs `grade`, checks its exit status, and returns all that it printed.
    fn exits(&self, status: i32, options: &[&str]) -> String {
        let run = Run::of(&mut self.command(options)).exits(status);
        (run.stdout + &run.stderr).replace('\\', "/")
    }

    fn grade(&self, options: &[&str]) -> String {
        self.exits(0, options)
    }

    fn table(&self, name: &str) -> Vec<Record> {
        self.0.table(&format!("out/{name}"))
    }

    /// Some columns of the gradebook, a line per row.
    fn gradebook(&self, columns: &[&str]) -> Vec<String> {
        let line = |row: &Record| columns.iter().map(|column| &*row[*column]).collect::<Vec<_>>().join("|");
        self.table("gradebook.csv").iter().map(line).collect()
    }

    fn scores(&self) -> Vec<String> {
        self.gradebook(&["student", "status", "score"])
    }

    /// Fills in `marks.csv` for one student.
    fn mark(&self, student: &str, score: &str, comment: &str) {
        let text = self.read("out/marks.csv");
        let mut sheet = csv::Writer::from_path(self.path("out/marks.csv")).unwrap();
        for row in csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).records() {
            let row = row.unwrap();
            let mut cells: Vec<&str> = row.iter().collect();
            if cells[0] == student {
                cells[5..7].copy_from_slice(&[score, comment]);
            }
            sheet.write_record(cells).unwrap();
        }
    }

    fn feedback(&self) -> Vec<String> {
        let zip = zip::ZipArchive::new(fs::File::open(self.path("out/feedback.zip")).unwrap()).unwrap();
        zip.file_names().map(|name| name.unwrap().into_owned()).collect()
    }

    /// Every published file, with its bytes.
    fn results(&self) -> Vec<(String, Vec<u8>)> {
        let is_published = |path: &String| path.starts_with("out/") && !path.starts_with("out/.labcheck");
        let published = self.0.files().into_iter().filter(is_published);
        published.map(|path| (path.clone(), fs::read(self.path(&path)).unwrap())).collect()
    }
}

#[test]
fn a_class_gets_a_gradebook_a_sheet_of_marks_and_reports() {
    let workspace = Workspace::new(&[
        ("ana/answers.toml", &with_essay("Because.")),
        ("ana/lab.py", LAB),
        ("bo/answers.toml", "[A]\nproduct = 5\n[B]\nproduct = 20"),
        ("cy/answers.toml", ""),
    ]);
    insta::assert_snapshot!(workspace.grade(&[]));
    insta::assert_snapshot!(workspace.read("out/gradebook.csv") + &workspace.read("out/marks.csv"));
    let report: serde_json::Value =
        serde_json::from_str(&workspace.read("out/students/bo/report.json")).unwrap();
    assert_eq!(report["exercises"][0]["parts"][0]["mistake"], "added");
    assert!(workspace.read("out/students/ana/report.html").contains("Because."));
    assert_eq!(workspace.feedback(), ["ana.html", "bo.html", "cy.html"]);
}
