//! What a student is given to read and to fill in, with their own numbers.

use std::fmt::Write;

use itertools::Itertools;

use crate::kinds::{self, kind::Solution};
use crate::render::sheet::{self, Section, Sheet};
use crate::report::Kind;
use crate::spec::instance::Instance;
use crate::spec::{Pack, Part, Problem, Template, WorkFile};
use crate::submission::answers::TOML_FILE;
use crate::text::notebook::{is_notebook, with_owner};
use crate::text::single_spaced;
use crate::value::{Dict, Value};

/// The problem sheet as a page.
pub const SHEET_PAGE: &str = "problems.html";
/// The problem sheet in each of its forms.
pub const SHEETS: [&str; 2] = [SHEET_PAGE, "problems.md"];

/// Builds one exercise's Markdown, gathering the figures that it names.
struct Writer<'a> {
    instance: &'a Instance<'a>,
    /// The reference answers in a solution, and nothing anywhere else.
    answers: &'a Dict,
    section: Section,
}

impl<'a> Writer<'a> {
    fn new(instance: &'a Instance<'a>, answers: &'a Dict) -> Self {
        let heading = format!("{} {}", instance.exercise.id, instance.exercise.title);
        Self { instance, answers, section: Section { heading, ..Section::default() } }
    }

    fn render(&mut self, text: &Template) -> Result<String, Problem> {
        for name in text.figures() {
            self.section
                .figures
                .extend(self.instance.figure(name, self.answers)?.map(|figure| (name.to_owned(), figure)));
        }
        text.render(&[self.answers, &self.instance.shown])
    }

    fn add(&mut self, block: impl AsRef<str>) {
        self.section.markdown.extend([block.as_ref().trim_end(), "\n\n"]);
    }

    fn add_template(&mut self, text: &Template) -> Result<(), Problem> {
        self.render(text).map(|block| self.add(block))
    }
}

pub fn points(part: &Part) -> String {
    format!("{} point{}", part.rule.points, if part.rule.points.as_f64() == 1.0 { "" } else { "s" })
}

fn fenced(language: &str, code: &str) -> String {
    format!("````{language}\n{}\n````", code.trim_end())
}

fn section(instance: &Instance<'_>, text: &Template) -> Result<Section, Problem> {
    let none = Dict::new();
    let mut writer = Writer::new(instance, &none);
    writer.add_template(text).map(|()| writer.section)
}

/// The exercise without its questions.
pub fn prompt(instance: &Instance<'_>) -> Result<Section, Problem> {
    section(instance, &instance.exercise.prompt)
}

pub fn ask(instance: &Instance<'_>, part: &Part) -> Result<Section, Problem> {
    let mut ask = section(instance, &part.ask)?;
    if ask.markdown.trim().is_empty() {
        ask.markdown.extend(instance.exercise.lab.as_ref().and_then(|lab| lab.prose_above(part)));
    }
    Ok(ask)
}

pub fn intro(pack: &Pack, student: Option<&str>) -> Section {
    let whose =
        student.map(|id| format!("\n\nThe numbers on this sheet are those of `{}`.", id.replace('`', "'")));
    Section { markdown: pack.intro.trim().to_owned() + &whose.unwrap_or_default(), ..Section::default() }
}

pub fn problem(instance: &Instance<'_>) -> Result<Section, Problem> {
    let none = Dict::new();
    let mut writer = Writer::new(instance, &none);
    writer.add_template(&instance.exercise.prompt)?;
    let mut questions = String::new();
    for part in &instance.exercise.parts {
        let ask = writer.render(&part.ask)?.replace('\n', "\n  ");
        _ = writeln!(questions, "- `{}` ({}). {ask}", part.id, points(part));
    }
    writer.add(questions);
    Ok(writer.section)
}

/// The hints for an exercise, or for one part: its own first, then the exercise's.
pub fn hints(instance: &Instance<'_>, part: Option<&Part>) -> Result<Vec<Section>, Problem> {
    let own = part.and_then(|part| part.hint.as_ref());
    let of_parts =
        instance.exercise.parts.iter().filter(|_| part.is_none()).filter_map(|part| part.hint.as_ref());

    own.into_iter()
        .chain(&instance.exercise.hints)
        .chain(of_parts)
        .map(|text| section(instance, text))
        .collect()
}

/// The working, then the answer to each part or to the one given.
pub fn solution(instance: &Instance<'_>, only: Option<&Part>) -> Result<Section, Problem> {
    let exercise = instance.exercise;
    let mut writer = Writer::new(instance, &instance.answers);
    exercise.solution.iter().try_for_each(|text| writer.add_template(text))?;
    let parts = || exercise.parts.iter().filter(|part| only.is_none_or(|only| only.id == part.id));
    let (mut typed, mut blocks) = (String::new(), Vec::new());
    for part in parts().filter(|part| !part.withheld) {
        match kinds::of(part).solution(part, instance) {
            Some(Solution::Typed(answer)) => _ = writeln!(typed, "{} = {answer}", part.id),
            Some(Solution::Code { language, text }) => {
                blocks.push(format!("`{}`:\n\n{}", part.id, fenced(language, &text)))
            }
            Some(Solution::Markdown(text)) => blocks.push(text),
            None => {}
        }
    }
    (!typed.is_empty())
        .then(|| fenced("toml", &typed))
        .into_iter()
        .chain(blocks)
        .for_each(|block| writer.add(block));
    if let Some(lab) = exercise.lab.as_ref().filter(|_| parts().any(|part| part.kind == Kind::Lab)) {
        let language = lab.language.markdown_name();
        lab.solutions_code().iter().for_each(|code| {
            writer.add(format!("One way to write `{}`:\n\n{}", lab.file.name, fenced(language, code)))
        });
    }
    let withheld: Vec<String> =
        parts().filter(|part| part.withheld).map(|part| format!("`{}`", part.id)).collect();
    if !withheld.is_empty() {
        writer.add(format!("This copy of the course has no answer to {}.", withheld.join(", ")));
    }
    Ok(writer.section)
}

/// The solution as a marker needs it: for a written part, the master's own cell in place of the criteria.
pub fn working(instance: &Instance<'_>, part: &Part) -> Result<Section, Problem> {
    if part.kind != Kind::Written {
        return solution(instance, Some(part));
    }
    let (exercise, mut writer) = (instance.exercise, Writer::new(instance, &instance.answers));
    if let Some((lab, tag)) = exercise.lab.as_ref().zip(part.cell.as_ref()) {
        for cell in lab.master.iter().flat_map(|master| &master.cells).filter(|cell| cell.has_tag(tag)) {
            writer.add(if cell.is_code {
                fenced(lab.language.markdown_name(), &cell.source)
            } else {
                cell.source.clone()
            });
        }
    }
    exercise.solution.iter().try_for_each(|text| writer.add_template(text))?;
    Ok(writer.section)
}

/// The files of a new workspace, by name.
pub fn workspace(pack: &Pack, student: Option<&str>) -> Result<Vec<(String, Vec<u8>)>, Problem> {
    let instances = pack.exercises.iter().map(|exercise| Instance::new(pack, exercise, student));
    let instances: Vec<Instance<'_>> = instances.collect::<Result<_, _>>()?;
    let sections = [Ok(intro(pack, student))]
        .into_iter()
        .chain(instances.iter().map(problem))
        .collect::<Result<_, _>>()?;
    let problems = Sheet { title: pack.title.clone(), sections };
    let mut files = vec![
        (SHEET_PAGE.to_owned(), sheet::html(&problems)),
        (SHEETS[1].to_owned(), sheet::markdown(&problems)),
        (TOML_FILE.to_owned(), blank_answers(pack, student, &instances)?),
    ];
    let starters = pack.exercises.iter().flat_map(|exercise| exercise.work_files());
    files.extend(starters.map(|WorkFile { name, starter }| {
        let own = student.filter(|_| is_notebook(name)).and_then(|student| with_owner(starter, student));
        (name.clone(), own.unwrap_or_else(|| starter.clone()))
    }));
    let support = instances.iter().flat_map(Instance::support).cloned();
    Ok(files
        .into_iter()
        .map(|(name, text)| (name, text.into_bytes()))
        .chain(support)
        .unique_by(|file| file.0.clone())
        .collect())
}

const HOW_TO_ANSWER: &str = r#"# Put each answer after its = sign, and run `labcheck check` as often as you like.
#   a number:  0.125  or  1/8  or  12.5%   (round only at the end, to three significant digits or more;
#              give a whole number exactly)
#   a list:    [3, 1.5, 4]
#   writing:   "On one line."  or  """On as many lines as you need."""
"#;

pub(crate) fn blank_answers(
    pack: &Pack,
    student: Option<&str>,
    instances: &[Instance<'_>],
) -> Result<String, Problem> {
    let quoted = |text: &str| Value::from(text).to_python();
    let parts = instances.iter().flat_map(|instance| &instance.exercise.parts);
    let how = match parts.map(|part| part.rule.closeness.digits).max() {
        Some(3) | None => HOW_TO_ANSWER.to_owned(),
        Some(digits) => HOW_TO_ANSWER.replace("three", &digits.to_string()),
    };
    let mut text = format!("{how}\npack = {}\n", quoted(&pack.name));
    text.extend(student.map(|student| format!("student = {}\n", quoted(student))));
    for Instance { exercise, shown, .. } in instances {
        let mut lines = String::new();
        for part in &exercise.parts {
            let Some(blank) = kinds::of(part).blank() else { continue };
            let sections = vec![Section { markdown: part.ask.render(&[shown])?, ..Section::default() }];
            let ask = sheet::terminal(&Sheet { title: String::new(), sections }, 1000);
            let ask = single_spaced(&anstream::adapter::strip_str(&ask).to_string());
            let comment = textwrap::Options::new(100).initial_indent("# ").subsequent_indent("# ");
            lines.extend((!ask.is_empty()).then(|| textwrap::fill(&ask, comment) + "\n"));
            _ = writeln!(lines, "{} = {blank}", part.id);
        }
        if !lines.is_empty() {
            _ = write!(text, "\n# {}\n[{}]\n{lines}", single_spaced(&exercise.title), quoted(&exercise.id));
        }
    }
    Ok(text)
}
