//! An assignment as another grader had it, and the spec, rubric and master that say the same.

use std::fmt::Write;
use std::sync::LazyLock;

use anyhow::Result;
use itertools::Itertools;
use regex::Regex;
use serde_json::Value as Json;
use toml::Value;

use crate::course::scaffold::Draft;
use crate::report::points::Points;
use crate::text::notebook::joined;
use crate::text::{clip, count, single_spaced};

const MAX_ASK: usize = 400;

#[derive(Default)]
pub struct Ported {
    pub grader: &'static str,
    /// The master's cells.
    pub cells: Vec<Json>,
    pub questions: Vec<Question>,
    /// The paths of the files that students get, that only grading does, and that only the master does.
    pub support: Vec<String>,
    pub grading_files: Vec<String>,
    pub solution_files: Vec<String>,
    pub before_each_cell: Option<String>,
    /// What was left behind, or works otherwise now.
    pub notes: Vec<String>,
}

#[derive(Default)]
pub struct Question {
    pub id: String,
    pub tag: String,
    pub ask: String,
    pub points: f64,
    /// A question with none is for a marker.
    pub tests: Vec<Test>,
    pub all_or_nothing: bool,
    pub criteria: String,
}

#[derive(Default)]
pub struct Test {
    pub code: String,
    pub output: Option<String>,
    pub feedback: Option<String>,
    pub weight: f64,
    pub gives_points: bool,
    pub is_hidden: bool,
}

/// A text as a TOML value; code keeps its lines.
fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// A model answer without the starter's prompts, and without the marks that say what to take out.
fn without_marks(answer: &str) -> String {
    static MARKS: LazyLock<Regex> = LazyLock::new(|| {
        let marks = [
            r"^.*#\s*BEGIN PROMPT(?s:.*?)#\s*END PROMPT.*",
            r"^.*\b(BEGIN|END) (SOLUTION|MARK SCHEME)\b.*",
            r"^.*#\s*SEED[ \t]*$",
            r"#+[ \t]*(?i:SOLUTION( NO PROMPT)?)[ \t#]*$",
            r"(\*\*|<strong>)SOLUTION:?(\*\*|</strong>):?",
        ];
        Regex::new(&format!("(?m){}", marks.join("|"))).expect("it is valid")
    });
    MARKS.replace_all(answer, "").into_owned()
}

impl Ported {
    /// A part's id for a question of this name, unlike any so far.
    pub fn new_id(&self, name: &str) -> String {
        let id = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let mut id = if id.starts_with(|c: char| c.is_ascii_alphabetic()) { id } else { format!("q_{id}") };
        while self.questions.iter().any(|own| own.id.eq_ignore_ascii_case(&id)) {
            id.push('_');
        }
        id
    }

    /// `master` is the name to give the master, and the source notebook.
    pub fn draft(&self, id: &str, file: &str, (master, source): (&str, &Json)) -> Result<Draft> {
        let mut headings = self
            .cells
            .iter()
            .filter(|cell| cell["cell_type"] == "markdown")
            .map(|cell| joined(&cell["source"]));
        let title = headings
            .find_map(|text| Some(text.lines().find_map(|line| line.strip_prefix("# "))?.trim().to_owned()));
        let mut spec =
            format!("format = 1\nid = {}\ntitle = {}\n", quoted(id), quoted(title.as_deref().unwrap_or(id)));
        writeln!(spec, "prompt = {}\n", quoted(&format!("Answer the questions in `{file}`.")))?;
        writeln!(spec, "[lab]\nfile = {}\nsolution = {}", quoted(file), quoted(master))?;
        for (key, paths) in [
            ("support", &self.support),
            ("grading_files", &self.grading_files),
            ("solution_files", &self.solution_files),
        ] {
            spec.extend((!paths.is_empty()).then(|| format!("{key} = {}\n", Value::from(paths.clone()))));
        }
        spec.extend(
            self.before_each_cell.iter().map(|code| format!("before_each_cell = {}\n", quoted(code))),
        );
        let mut rules = String::new();
        for question in &self.questions {
            question.write(&mut spec, &mut rules)?;
        }
        let mut notebook = source.clone();
        notebook["cells"] = self.cells.clone().into();
        // A test may train a model, which the other grader gave minutes.
        let settings = "\n[lab]\ncall_seconds = 60\nimport_seconds = 120\n".to_owned();
        Ok(Draft {
            spec,
            rules,
            settings,
            files: [(master.to_owned(), format!("{notebook:#}\n").into_bytes())].into(),
        })
    }

    pub fn summary(&self) -> String {
        let (written, tested): (Vec<_>, Vec<_>) = self.questions.iter().partition(|own| own.tests.is_empty());
        let tests = || tested.iter().flat_map(|question| &question.tests);
        let points: Points = self.questions.iter().map(|own| Points::from(own.points)).sum();
        let mut text = format!(
            "\nFrom {}: {} with {} ({} hidden), and {} for a marker; {points} points.\n",
            self.grader,
            count(tested.len(), "question"),
            count(tests().count(), "test"),
            tests().filter(|test| test.is_hidden).count(),
            written.len(),
        );
        text.extend(self.notes.iter().unique().map(|note| format!("  note: {note}\n")));
        if let Some(first) = tested.first() {
            text += &format!(
                "\nThese tests run in the student's process, so they are only as strong as they were. To have labcheck\n\
                 compare a variable with your solution's instead, delete a part's [[part.test]] tables and name it:\n\n    \
                 id = \"{}\"\n    value = \"your_variable\"\n\nThat also gives you named mistakes and follow-through.\n",
                first.id
            );
        }
        text
    }
}

impl Question {
    fn write(&self, spec: &mut String, rules: &mut String) -> std::fmt::Result {
        let Self { id, tag, points, tests, .. } = self;
        // In a spec's text, `{{` would start a formula and `figure:` name a picture.
        let ask = single_spaced(&self.ask)
            .replace("{{", "{ {")
            .replace("{{", "{ {")
            .replace("](figure:", "](figure ");
        let kind = if tests.is_empty() { "written" } else { "lab" };
        writeln!(
            spec,
            "\n[[part]]\nid = \"{id}\"\nkind = \"{kind}\"\nask = {}",
            quoted(&clip(ask.trim_start_matches(['#', ' ']), MAX_ASK))
        )?;
        writeln!(spec, "cell = {}", quoted(tag))?;
        spec.extend(self.all_or_nothing.then_some("all_or_nothing = true\n"));
        let is_hidden = tests.iter().any(|test| test.is_hidden);
        for test in tests {
            writeln!(spec, "\n[[part.test]]\ncode = {}", quoted(test.code.trim_matches('\n')))?;
            for (key, text) in [("output", &test.output), ("feedback", &test.feedback)] {
                spec.extend(text.iter().map(|text| format!("{key} = {}\n", quoted(text))));
            }
            let has_weight = test.gives_points || !tests.iter().map(|own| own.weight).all_equal();
            spec.extend(has_weight.then(|| format!("weight = {}\n", test.weight)));
            spec.extend(test.gives_points.then_some("gives_points = true\n"));
            spec.extend((is_hidden && !test.is_hidden).then_some("public = true\n"));
        }
        let more = match without_marks(&self.criteria).trim() {
            _ if is_hidden => ", hidden = true".to_owned(),
            _ if !tests.is_empty() => String::new(),
            "" => ", criteria = [\"does what the question asks\"]".to_owned(),
            criteria => format!(", criteria = [{}]", quoted(&single_spaced(criteria))),
        };
        writeln!(rules, "{id} = {{ points = {points}{more} }}")
    }
}
