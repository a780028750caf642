//! A course as read from its TOML files: exercises, with the rubric's rules attached to each part.

pub mod course;
pub mod data;
pub mod draws;
mod expr;
pub mod instance;
mod part;
mod problem;
pub mod read;
pub mod sample;
mod template;

use std::time::Duration;

pub use course::Course;
pub use expr::Expr;
use itertools::Itertools;
pub use part::*;
pub use problem::{Place, Problem, Problems};
pub use template::Template;

use crate::language::Language;
use crate::report::points::Points;
use crate::text::notebook::Notebook;
use crate::value::{Dict, Value};

/// The version of the spec and rubric formats.
pub const FORMAT: u32 = 1;

pub fn is_id(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

/// One assignment.
#[derive(Debug)]
pub struct Pack {
    pub(crate) name: String,
    pub(crate) title: String,
    pub(crate) intro: String,
    pub(crate) seed: String,
    /// Whether a class is graded on each student's own numbers.
    pub(crate) variants: bool,
    /// Whether an answer that cannot be read goes to a marker.
    pub(crate) marks_invalid: bool,
    /// Whether the students' copy is to hold the solutions.
    pub(crate) ships_solutions: bool,
    /// Where the rubric says that this is a students' copy, without solutions.
    pub(crate) released: Option<Place>,
    pub(crate) lab_rules: LabRules,
    pub(crate) exercises: Vec<Exercise>,
    /// Every file that was read, by its path in the course.
    pub(crate) sources: Vec<(String, Vec<u8>)>,
}

#[derive(Debug)]
pub struct Exercise {
    pub id: String,
    pub title: String,
    /// The spec's path in the course.
    pub path: String,
    pub prompt: Template,
    pub hints: Vec<Template>,
    pub solution: Option<Template>,
    /// In a students' copy: by part, what the solution or the reference query gives in each case.
    pub results: Dict,
    /// The textbook numbers.
    pub given: Dict,
    pub variant: Option<draws::Variant>,
    pub lets: Vec<(String, Expr)>,
    pub figures: Vec<FigureSpec>,
    pub lab: Option<Lab>,
    pub parts: Vec<Part>,
}

#[derive(Debug)]
pub struct FigureSpec {
    pub name: String,
    pub kind: String,
    pub alt: Template,
    pub fields: Vec<(String, Expr)>,
    pub at: Place,
}

/// A file that the student edits.
#[derive(Debug)]
pub struct WorkFile {
    pub name: String,
    pub starter: String,
}

/// The program that an exercise's lab parts call.
#[derive(Debug)]
pub struct Lab {
    pub file: WorkFile,
    /// The starter's cells, if the lab is a notebook.
    pub starter: Option<Notebook>,
    /// The text of the solution's file.
    pub solution: Option<String>,
    /// Its cells, if the lab is a notebook.
    pub master: Option<Notebook>,
    pub language: Box<dyn Language>,
    /// The author's files, put beside the student's when the lab runs.
    pub support: Vec<(String, Vec<u8>)>,
    /// Like `support`, but never handed out.
    pub grading_files: Vec<(String, Vec<u8>)>,
    /// The author's versions of files that students write. Only the solution runs with them.
    pub solution_files: Vec<(String, Vec<u8>)>,
    pub before_each_cell: Option<String>,
    pub at: Place,
}

impl Lab {
    pub fn starters_code(&self) -> String {
        self.starter.as_ref().map_or_else(|| self.file.starter.clone(), Notebook::code)
    }

    /// What a part asks if it has no `ask`: the prose that comes last before its cell in the starter.
    pub fn prose_above(&self, part: &Part) -> Option<&str> {
        let (cells, tag) = (&self.starter.as_ref()?.cells, part.cell.as_ref()?);
        let above = &cells[..cells.iter().position(|cell| cell.has_tag(tag))?];
        above
            .iter()
            .rfind(|cell| !cell.is_code && !cell.source.trim().is_empty())
            .map(|cell| cell.source.trim())
    }

    pub fn solutions_code(&self) -> Option<String> {
        self.master.as_ref().map(Notebook::code).or_else(|| self.solution.clone())
    }
}

#[derive(Debug)]
pub struct LabRules {
    pub outputs: bool,
    pub modules: Vec<String>,
    pub call_time: Duration,
    pub import_time: Duration,
    pub memory_bytes: u64,
}

/// An exercise, or one part of it, as named on the command line.
pub struct Target<'a> {
    pub exercise: &'a Exercise,
    pub part: Option<&'a Part>,
}

impl Pack {
    /// Every part, with its exercise.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (&Exercise, &Part)> {
        self.exercises.iter().flat_map(|exercise| exercise.parts.iter().map(move |part| (exercise, part)))
    }

    pub(crate) fn max_score(&self) -> Points {
        self.parts().map(|(_, part)| part.rule.points).sum()
    }

    /// Refuses the students' copy of a pack, for a job that needs its answers.
    pub(crate) fn require_answers(&self) -> Result<(), Problem> {
        let withheld = self.parts().map(|(_, part)| part).find(|part| part.withheld);
        withheld.map(|part| &part.at).or(self.released.as_ref()).map_or(Ok(()), |at| {
            Err(at.problem(
                "this is the students' copy of the course, which withholds answers; \
                 give --course the one that it was released from",
            ))
        })
    }

    /// Finds `EXERCISE`, `EXERCISE.part`, or a `part` that only one exercise has, in any letter case.
    pub(crate) fn target(&self, id: &str) -> Result<Target<'_>, String> {
        let wanted = id.trim().to_lowercase();
        let mut remedy = None;
        for exercise in &self.exercises {
            let Some(rest) = wanted.strip_prefix(&exercise.id.to_lowercase()) else { continue };
            if rest.is_empty() {
                return Ok(Target { exercise, part: None });
            }
            let Some(name) = rest.strip_prefix('.') else { continue };
            if let Some(part) = exercise.parts.iter().find(|part| part.id.eq_ignore_ascii_case(name)) {
                return Ok(Target { exercise, part: Some(part) });
            }
            remedy = Some(crate::text::suggest(name, exercise.parts.iter().map(|part| part.id.as_str())));
        }
        if let Ok((exercise, part)) =
            self.parts().filter(|(_, part)| part.id.eq_ignore_ascii_case(&wanted)).exactly_one()
        {
            return Ok(Target { exercise, part: Some(part) });
        }
        let exercises: Vec<&str> = self.exercises.iter().map(|exercise| exercise.id.as_str()).collect();
        let remedy = remedy.or_else(|| self.notebook_parts());
        let remedy = remedy.unwrap_or_else(|| format!("choose from {}", exercises.join(", ")));
        Err(format!("pack {} has no exercise or part `{id}`; {remedy}", self.name))
    }

    /// In a pack of notebooks, students know the parts' names and not the exercises'.
    fn notebook_parts(&self) -> Option<String> {
        let is_notebook = |own: &Exercise| own.lab.as_ref().is_some_and(|lab| lab.starter.is_some());
        let name = |(exercise, part): (&Exercise, &Part)| match self.exercises.len() {
            1 => part.id.clone(),
            _ => format!("{}.{}", exercise.id, part.id),
        };
        let names = || format!("choose from {}", self.parts().map(name).join(", "));
        self.exercises.iter().all(is_notebook).then(names)
    }
}

impl Exercise {
    /// Whether each student has data files of their own.
    pub fn draws_files(&self) -> bool {
        self.drawn_files().next().is_some()
    }

    /// The lab's `support` files that `[variant]` has a formula for.
    pub fn drawn_files(&self) -> impl Iterator<Item = &str> {
        let names = self.lab.iter().flat_map(|lab| &lab.support).map(|(name, _)| name.as_str());
        names.filter(|name| self.variant.as_ref().is_some_and(|variant| variant.draws.defines(name)))
    }

    pub fn stored_result(&self, part: &Part, case: usize) -> Option<&Value> {
        self.results.get(&part.id)?.as_list()?.get(case)
    }

    /// The files that a student edits for this exercise, besides the answers.
    pub fn work_files(&self) -> impl Iterator<Item = &WorkFile> {
        self.parts.iter().filter_map(|part| part.file.as_ref()).chain(self.lab.iter().map(|lab| &lab.file))
    }

    /// The parts of one kind, each with its position and its details.
    pub fn parts_of<K: 'static>(&self) -> impl Iterator<Item = (usize, &Part, &K)> {
        self.parts
            .iter()
            .enumerate()
            .filter_map(|(position, part)| Some((position, part, part.details.downcast_ref()?)))
    }

    /// The givens that are the same for every student.
    pub fn fixed_givens(&self) -> Dict {
        let drawn = |name: &str| self.variant.as_ref().is_some_and(|variant| variant.draws.defines(name));
        self.given.iter().filter(|(name, _)| !drawn(name)).map(|(k, v)| (k.clone(), v.clone())).collect()
    }
}
