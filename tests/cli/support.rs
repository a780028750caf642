//! Runs the binary on folders that a test makes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// The g15 lab's own solution, for tests to edit.
pub const LAB: &str = include_str!("../../exercises/g15/solution.py");

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The interpreter that runs labs, behind any launcher.
pub fn python() -> &'static Path {
    static PYTHON: std::sync::LazyLock<PathBuf> = std::sync::LazyLock::new(|| {
        let named = std::env::var_os("LABCHECK_PYTHON").unwrap_or_else(|| "python3".into());
        let output = Command::new(named).args(["-c", "import sys; print(sys.executable)"]).output();
        String::from_utf8(output.expect("the tests need Python").stdout).unwrap().trim().into()
    });
    &PYTHON
}

/// `text` with its one `old` replaced.
pub fn edited(text: &str, old: &str, new: &str) -> String {
    assert_eq!(text.matches(old).count(), 1, "{old:?} must occur exactly once");
    text.replace(old, new)
}

/// A temporary folder, in which commands run.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self::new();
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) {
        self.write(name, edited(&self.read(name), old, new));
    }

    /// Every file's path, sorted.
    pub fn files(&self) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.path()).sort_by_file_name().into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| !entry.file_type().is_dir());
        files
            .map(|entry| entry.path().strip_prefix(self.path()).unwrap().to_string_lossy().replace('\\', "/"))
            .collect()
    }

    /// Copies a file or folder of the repository to `to`.
    pub fn copy(&self, from: &str, to: &str) {
        let from = repository().join(from);
        for entry in walkdir::WalkDir::new(&from)
            .into_iter()
            .map(Result::unwrap)
            .filter(|entry| entry.file_type().is_file())
        {
            let below = entry.path().strip_prefix(&from).unwrap().to_string_lossy();
            self.write(format!("{to}/{below}").trim_end_matches('/'), fs::read(entry.path()).unwrap());
        }
    }

    /// Copies a built-in pack to the course `course/`.
    pub fn copy_pack(&self, pack: &str) {
        for path in [format!("exercises/{pack}"), format!("rubrics/{pack}.toml")] {
            self.copy(&path, &format!("course/{path}"));
        }
    }

    /// Writes the course `course/`, with one exercise `e` whose one part `p` is worth a point.
    pub fn write_course(&self, part: &str, rule: &str, solution: Option<&str>) {
        let mut spec = "format = 1\nid = 'e'\ntitle = 'An exercise'\nprompt = 'The problem.'\n".to_owned();
        if let Some(solution) = solution {
            spec += "[lab]\nfile = 'work.py'\nstarter = 'starter.py'\nsolution = 'solution.py'\n";
            self.write("course/exercises/p/starter.py", "# Your code goes here.\n");
            self.write("course/exercises/p/solution.py", solution);
        }
        self.write(
            "course/exercises/p/e.toml",
            format!("{spec}[[part]]\nid = 'p'\nask = 'The part.'\n{part}\n"),
        );
        self.write(
            "course/rubrics/p.toml",
            format!("format = 1\ntitle = 'A pack'\n[exercise.e.p]\npoints = 1\n{rule}\n"),
        );
    }

    /// Writes the course `course/`, with one exercise `e` whose parts are worth a point each.
    pub fn write_spec(&self, body: &str, rule: &str) {
        let spec = format!("format = 1\nid = 'e'\ntitle = 'An exercise'\nprompt = 'The problem.'\n{body}\n");
        let mut rubric = "format = 1\ntitle = 'A pack'\n".to_owned();
        for part in spec.parse::<toml::Table>().unwrap()["part"].as_array().unwrap() {
            let is_written = part.get("kind").and_then(toml::Value::as_str) == Some("written");
            let rule = if is_written { "criteria = ['gives a reason']" } else { rule };
            rubric += &format!("[exercise.e.{}]\npoints = 1\n{rule}\n", part["id"]);
        }
        self.write("course/exercises/p/e.toml", spec);
        self.write("course/rubrics/p.toml", rubric);
    }

    /// The rows of a CSV file, each by its headings.
    pub fn table(&self, name: &str) -> Vec<std::collections::HashMap<String, String>> {
        csv::Reader::from_reader(self.read(name).as_bytes()).deserialize().map(Result::unwrap).collect()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_labcheck"));
        command.args(args).current_dir(self.path()).stdin(Stdio::null()).env("LABCHECK_PYTHON", python());
        for name in ["LABCHECK_COURSE", "CLICOLOR_FORCE", "GITHUB_STEP_SUMMARY"] {
            command.env_remove(name);
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    /// `labcheck check --format json`, with more arguments.
    pub fn check(&self, args: &[&str]) -> Run {
        self.run(&[&["check", "--format", "json"], args].concat())
    }
}

/// A finished command.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// A part of a JSON report, by `EXERCISE.part`.
    #[track_caller]
    pub fn part(&self, id: &str) -> Value {
        parts(&self.json())
            .into_iter()
            .find(|(own, _)| own == id)
            .unwrap_or_else(|| panic!("no part {id}: {self:?}"))
            .1
    }

    /// `status`, or `status:mistake`.
    #[track_caller]
    pub fn verdict(&self, id: &str) -> String {
        verdict(&self.part(id))
    }

    #[track_caller]
    pub fn message(&self, id: &str) -> String {
        self.part(id)["message"].as_str().unwrap().to_owned()
    }
}

/// Each part of a JSON report, under `EXERCISE.part`.
pub fn parts(report: &Value) -> Vec<(String, Value)> {
    let id = |item: &Value| item["id"].as_str().unwrap().to_owned();
    let of_exercise = |exercise: &Value| {
        let parts = exercise["parts"].as_array().unwrap().iter();
        parts.map(|part| (format!("{}.{}", id(exercise), id(part)), part.clone())).collect::<Vec<_>>()
    };
    report["exercises"].as_array().unwrap().iter().flat_map(of_exercise).collect()
}

pub fn verdict(part: &Value) -> String {
    [&part["status"], &part["mistake"]].iter().filter_map(|word| word.as_str()).collect::<Vec<_>>().join(":")
}

/// Text as Notepad saves it under "Unicode".
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// A text file of the repository.
pub fn page(name: &str) -> String {
    fs::read_to_string(repository().join(name)).unwrap().replace("\r\n", "\n")
}

/// Each fenced block's language, the path that follows it if any, and its text.
pub fn fenced(page: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| {
        let (info, text) = block.split_once('\n').unwrap();
        let (language, path) = info.split_once(' ').unwrap_or((info, ""));
        (language, path, text)
    })
}

/// Has the kernel answer this command as one without Landlock does.
#[cfg(target_os = "linux")]
pub fn without_landlock(mut command: Command) -> Command {
    use std::os::unix::process::CommandExt;

    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    let calls = [(libc::SYS_landlock_create_ruleset, Vec::new())].into();
    let (absent, processor) =
        (SeccompAction::Errno(libc::ENOSYS as u32), std::env::consts::ARCH.try_into().unwrap());
    let filter: BpfProgram =
        SeccompFilter::new(calls, SeccompAction::Allow, absent, processor).unwrap().try_into().unwrap();
    // SAFETY: the closure makes two system calls on data prepared beforehand.
    unsafe {
        command
            .pre_exec(move || seccompiler::apply_filter(&filter).map_err(|_| std::io::Error::last_os_error()))
    };
    command
}

/// A notebook of these code cells.
pub fn notebook(cells: &[&str]) -> String {
    let cells: Vec<Value> =
        cells.iter().map(|code| serde_json::json!({"cell_type": "code", "source": code})).collect();
    serde_json::json!({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).to_string()
}
