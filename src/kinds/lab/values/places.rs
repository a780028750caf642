//! Where in a student's notebook a part's value is taken, and when the notebook's layout puts that in doubt.

use itertools::Itertools;

use super::solved::value_parts;
use crate::kinds::kind::Job;
use crate::kinds::lab::spec::ValuePart;
use crate::language::Language;
use crate::report::Kind;
use crate::run::call::{Failure, Outcome, Reply};
use crate::spec::{Exercise, Lab, Part};
use crate::submission::cells::{Cells, Place};
use crate::submission::find::Found;
use crate::text::clip;
use crate::text::notebook::{Cell, Notebook};

/// The most places at which one part is tried.
const MAX_PLACES: usize = 4;
/// What shows that a line changes later results, though it assigns nothing.
const EFFECTS: [&str; 2] = ["seed(", "inplace=True"];

pub struct Places {
    /// The cells after which to try the part, the likeliest first and counted from 0. `None` is the end.
    pub cells: Vec<Option<usize>>,
    /// Whether its tag is gone, so that any of those may be meant.
    pub is_lost: bool,
}

impl Places {
    pub fn new(cells: Option<&Cells<'_>>, part: &Part, own: &ValuePart) -> Self {
        let Some((cells, tag)) = cells.zip(part.cell.as_ref()) else {
            return Self { cells: vec![None], is_lost: false };
        };
        let Place { tagged, added, around, likely } = cells.find(tag);
        let last_run = |places: &[usize]| places.iter().copied().rfind(|at| cells.own[*at].runs);
        let is_lost = tagged.is_empty();
        let places = match is_lost {
            true => [last_run(&likely), last_run(&around)]
                .into_iter()
                .flatten()
                .map(Some)
                .chain([None])
                .collect_vec(),
            false => {
                tagged.into_iter().chain(last_run(&added).filter(|_| own.value.is_some())).map(Some).collect()
            }
        };
        Self { cells: places.into_iter().unique().take(MAX_PLACES).collect(), is_lost }
    }
}

/// The notebook with nbgrader's rules applied: locked cells are the starter's, and a part runs its own tests.
pub fn as_it_runs(exercise: &Exercise, lab: &Lab, notebook: &Notebook) -> Notebook {
    let mut notebook = notebook.clone();
    let given =
        lab.starter.iter().flat_map(|starter| &starter.cells).filter(|cell| cell.is_locked || cell.is_test);
    for (given, tag) in given.filter_map(|cell| Some((cell, cell.tags.last()?))) {
        let is_replaced =
            given.is_test && value_parts(exercise).any(|(_, part, _)| part.cell.as_ref() == Some(tag));
        for cell in notebook.cells.iter_mut().filter(|cell| cell.has_tag(tag)).take(1) {
            (cell.runs, cell.source) = (given.runs && !is_replaced, given.source.clone());
        }
    }
    notebook
}

/// The numbers of the code cells that may hold a written part's answer.
pub fn drawn_cells(job: &Job<'_>) -> Vec<usize> {
    let exercise = job.instance.exercise;
    let written =
        exercise.parts.iter().zip(job.wanted).filter(|(part, wanted)| **wanted && part.kind == Kind::Written);
    let tags = written.filter_map(|(part, _)| part.cell.as_ref()).collect_vec();
    let Some(lab) = exercise.lab.as_ref().filter(|_| !tags.is_empty()) else { return Vec::new() };
    let (Some(starter), Found::File { notebook: Some(own), .. }) =
        (&lab.starter, job.submission.file(&lab.file.name))
    else {
        return Vec::new();
    };
    let cells = Cells::new(starter, own);
    tags.iter().flat_map(|tag| cells.answer(tag)).filter(|at| own.cells[*at].runs).map(|at| at + 1).collect()
}

/// A notebook, for working out whether its layout is why a part failed.
pub struct Layout<'a> {
    pub cells: Cells<'a>,
    pub language: &'a dyn Language,
    pub starters_code: String,
}

impl Layout<'_> {
    fn assigns(&self, cell: &Cell, name: &str) -> bool {
        cell.source.contains(name) && self.language.names(&cell.source).assigned.contains(&name)
    }

    /// Whether it matters where this code is run.
    pub fn reuses_names_of(&self, code: &str) -> bool {
        let is_reused = |name: &&str| {
            self.cells.own.iter().filter(|cell| cell.runs && self.assigns(cell, name)).count() > 1
        };
        self.language.names(code).all.iter().any(is_reused)
    }

    /// Whether the starter has a statement that gives the name its first value, and the notebook no longer has it.
    fn lost_its_source(&self, name: &str) -> bool {
        let mut lines = self.starters_code.lines();
        let first =
            lines.find(|line| line.contains(name) && self.language.names(line).assigned.contains(&name));
        let given = self.cells.starter.iter().find(|cell| cell.runs && self.assigns(cell, name));
        match first {
            Some(line) if given.is_some_and(|cell| cell.source.contains(line)) => {
                !line.contains(self.language.blank()) && !self.has_line(line)
            }
            _ => given.is_some_and(|cell| self.cells.deleted().any(|(own, _)| own == cell)),
        }
    }

    fn has_line(&self, line: &str) -> bool {
        self.cells.own.iter().any(|cell| cell.source.contains(line.trim()))
    }

    /// A cell that the starter gave whole, that sets something up before `place`, and whose code is nowhere now.
    pub fn deleted_setup(&self, place: Option<usize>) -> Option<String> {
        let mut deleted = self.cells.deleted().filter(|(_, at)| place.is_none_or(|place| *at <= place));
        deleted.find_map(|(cell, _)| {
            let imports = self.language.imports(&cell.source).join("\n");
            let sets_up = |line: &&str| {
                let has_effect = EFFECTS.iter().any(|word| line.contains(word));
                !imports.contains(line.trim())
                    && (has_effect || !self.language.names(line).assigned.is_empty())
            };
            let lines = cell.source.lines().filter(sets_up).collect_vec();
            let is_gone = !cell.source.contains(self.language.blank())
                && !cell.is_test
                && !cell.source.contains("NotImplementedError")
                && !lines.iter().any(|line| self.has_line(line));
            let first = lines.first().filter(|_| is_gone)?;
            Some(format!("the starter's cell with `{}` is gone", clip(first.trim(), 60)))
        })
    }

    /// A cell that assigns a name which the part lacked at `place`, and that ran too late or not at all.
    pub fn doubt(&self, reply: &Reply, place: Option<usize>) -> Option<String> {
        let first = reply.follows.as_ref().map(|skipped| skipped.follows.as_ref().unwrap_or(skipped));
        let (raised, place) = match (first, &reply.outcome) {
            (Some(first), _) if let Failure::Raised(raised) = &first.failure => {
                (Some(raised), first.place.cell.map(|cell| cell - 1))
            }
            (_, Outcome::Raised(raised)) => (Some(raised), place),
            _ => (None, place),
        };
        let unknown = raised
            .filter(|raised| raised.is("NameError"))
            .and_then(|raised| raised.message.split('\'').nth(1));
        let name = unknown.or(reply.unwritten.as_deref().filter(|_| first.is_none()))?;
        let mut holders =
            self.cells.own.iter().enumerate().filter(|(_, cell)| self.assigns(cell, name)).peekable();
        let is_given = || self.language.names(&self.starters_code).assigned.contains(&name);
        let is_unassigned = holders.peek().is_none() && reply.unwritten.as_deref() != Some(name);
        let is_unknown = unknown.is_some() || holders.peek().is_none();
        if (is_unassigned && is_given()) || (is_unknown && self.lost_its_source(name)) {
            return Some(format!("the starter's cell that assigns `{name}` is gone"));
        }
        holders.find_map(|(at, cell)| match cell.runs {
            false if self.cells.is_written_in(cell) => {
                Some(format!("`{name}` is assigned in {}, which {}", cell.name(at), cell.why_idle()))
            }
            // A later question's cell may well reuse the name.
            true if place.is_some_and(|place| at > place)
                && (first.is_some() || !self.cells.is_given(cell)) =>
            {
                Some(format!("`{name}` is needed before {} assigns it", cell.name(at)))
            }
            _ => None,
        })
    }
}
