//! Random terms, checked against a model of what each person has said: no mark is lost, and no score is
//! exported that nobody gave.

use std::collections::HashMap;
use std::fs;
use std::process::Stdio;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Record, Workspace, with_essay};
use crate::support::Run;

const STUDENTS: [&str; 3] = ["11", "12", "13"];
const STEPS: usize = 30;

/// A student and the words of their essay.
type Answer = (String, String);

struct Term {
    workspace: Workspace,
    random: ChaCha8Rng,
    essays: HashMap<&'static str, String>,
    /// The last score that a run has taken for each answer.
    marks: HashMap<Answer, u32>,
    adjustments: HashMap<&'static str, u32>,
    /// Every sheet that was ever published, or taken after a marker's edit.
    copies: Vec<Vec<Record>>,
    uploads: u32,
    /// Grows with each mark, so that no two are the same.
    last_score: u32,
}

impl Term {
    fn student(&mut self) -> &'static str {
        STUDENTS[self.random.random_range(0..STUDENTS.len())]
    }

    /// Beside the earlier uploads, as Canvas names them. The words may be those of an earlier attempt.
    fn hand_in(&mut self, student: &'static str) {
        self.uploads += 100;
        let (essay, upload) = (format!("Try {}.", self.random.random_range(0..3)), self.uploads);
        self.workspace.write(
            &format!("class/name{student}_{student}_{upload}_answers-{upload}.toml"),
            with_essay(&essay),
        );
        self.essays.insert(student, essay);
    }

    fn save(&self, name: &str, sheet: &[Record]) {
        let headings = ["key", "student", "exercise", "part", "answer", "score"];
        let line = |row: &Record| headings.map(|heading| &*row[heading]).join(";");
        let lines: Vec<String> = [headings.join(";")].into_iter().chain(sheet.iter().map(line)).collect();
        self.workspace.write(name, lines.join("\r\n"));
    }

    /// A marker changes one row of any copy, however old, and hands it back.
    fn mark(&mut self) {
        let mut sheet = self.copies[self.random.random_range(0..self.copies.len())].clone();
        let at = self.random.random_range(0..sheet.len());
        let answer = (sheet[at]["student"].clone(), sheet[at]["answer"].clone());
        let shown =
            self.copies.iter().flatten().find(|row| row["key"] == sheet[at]["key"]).unwrap()["score"].clone();
        let has_seen_latest =
            shown == self.marks.get(&answer).map(|score| tenths(*score)).unwrap_or_default();
        self.last_score += 1;
        sheet[at].insert("score".to_owned(), tenths(self.last_score));
        let name = if self.random.random() {
            "out/marks.csv".to_owned()
        } else {
            format!("out/marks-{}.csv", self.last_score)
        };
        self.save(&name, &sheet);
        if self.random.random_ratio(1, 3) {
            self.kill_a_run();
        }
        let run = Run::of(&mut self.workspace.command(&[]));
        if has_seen_latest {
            run.exits(0);
            self.marks.insert(answer, self.last_score);
            self.copies.push(sheet);
        } else {
            let stopped = run.exits(2).stderr;
            assert!(
                [self.last_score, self.marks[&answer]]
                    .iter()
                    .all(|score| stopped.contains(&format!(" {} ", tenths(*score)))),
                "{stopped}"
            );
            fs::remove_file(self.workspace.path(&name)).unwrap();
        }
    }

    fn kill_a_run(&mut self) {
        let mut run =
            self.workspace.command(&[]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(self.random.random_range(0..60)));
        run.kill().and_then(|()| run.wait()).unwrap();
    }

    fn step(&mut self) {
        match self.random.random_range(0..8) {
            0 => {
                let student = self.student();
                self.hand_in(student);
            }
            1 => {
                let (student, points) = (self.student(), self.random.random_range(0..3));
                self.adjustments.insert(student, points);
                let rows: Vec<String> =
                    self.adjustments.iter().map(|(id, points)| format!("{id},,,{points},Bonus")).collect();
                self.workspace.overrule(&rows.join("\n"));
            }
            2 => {
                let old = self.random.random_range(0..self.copies.len());
                self.save("out/marks.csv", &self.copies[old]);
            }
            3 => self.kill_a_run(),
            _ => self.mark(),
        }
    }

    fn grade_and_compare(&mut self) {
        self.workspace.grade(&[]);
        self.copies.push(self.workspace.table("marks.csv"));
        let expected = STUDENTS.iter().filter_map(|student| {
            let mark = self.marks.get(&((*student).to_owned(), self.essays[student].clone()))?;
            Some(format!(
                "{student} {}",
                tenths(60 + mark + 10 * self.adjustments.get(student).unwrap_or(&0))
            ))
        });
        let exported = self
            .workspace
            .table("canvas.csv")
            .into_iter()
            .skip(1)
            .map(|row| format!("{} {}", row["ID"], row["Sums"]));
        assert_eq!(exported.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
    }
}

fn tenths(score: u32) -> String {
    (f64::from(score) / 10.0).to_string()
}

#[test]
fn no_term_loses_a_mark_or_exports_a_score_that_nobody_gave() {
    let seeds = std::env::var("LABCHECK_TERMS").map_or(4, |terms| terms.parse().unwrap());
    let mut marks_taken = 0;
    for seed in 0..seeds {
        let mut term = Term {
            workspace: Workspace::new(&[]),
            random: ChaCha8Rng::seed_from_u64(seed),
            essays: HashMap::new(),
            marks: HashMap::new(),
            adjustments: HashMap::new(),
            copies: Vec::new(),
            uploads: 1000,
            last_score: 0,
        };
        STUDENTS.into_iter().for_each(|student| term.hand_in(student));
        for _ in 0..STEPS {
            term.grade_and_compare();
            term.step();
        }
        marks_taken += term.marks.len();
    }
    assert!(marks_taken as u64 >= 2 * seeds);
}
