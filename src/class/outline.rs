//! A pack's parts as one list, in the order of [`crate::report::Report::parts`].

use std::ops::Range;

use anyhow::{Result, anyhow, ensure};
use itertools::Itertools;

use super::csv_file::decimal;
use crate::report::points::Points;
use crate::report::{ExerciseReport, PartReport, Report, SCHEMA, Status};
use crate::spec::{Exercise, Pack, Part};

pub struct Outline<'a> {
    pub pack: &'a Pack,
    pub parts: Vec<(&'a Exercise, &'a Part)>,
}

impl<'a> Outline<'a> {
    pub fn new(pack: &'a Pack) -> Self {
        let parts = pack.parts();
        Self { pack, parts: parts.collect() }
    }

    pub fn find(&self, exercise: &str, part: &str) -> Result<usize> {
        ensure!(!part.is_empty(), "it names no exercise and part");
        Ok(self.span(exercise, part)?.start)
    }

    /// The place of a part or, if `part` is empty, those of a whole exercise.
    pub fn span(&self, exercise: &str, part: &str) -> Result<Range<usize>> {
        ensure!(!exercise.is_empty(), "it names no exercise");
        let places = self.places(|id| id.eq_ignore_ascii_case(exercise), part);
        places.first().map(|first| *first..first + places.len()).ok_or_else(|| {
            let why = self.pack.target(format!("{exercise}.{part}").trim_end_matches('.')).err();
            anyhow!(why.unwrap_or_else(|| format!("there is no exercise `{exercise}`")))
        })
    }

    /// The places that these cells may mean, now that a spreadsheet may have turned `1.10` into `1.1`.
    pub fn candidates(&self, exercise: &str, part: &str) -> Vec<usize> {
        let number = decimal(exercise).filter(|number| number.to_string() == exercise.replace(',', "."));
        self.places(
            |id| id.eq_ignore_ascii_case(exercise) || (number.is_some() && decimal(id) == number),
            part,
        )
    }

    fn places(&self, is_exercise: impl Fn(&str) -> bool, part: &str) -> Vec<usize> {
        let is_named = |(exercise, own): &(&Exercise, &Part)| {
            (part.is_empty() || own.id.eq_ignore_ascii_case(part)) && is_exercise(&exercise.id)
        };
        self.parts.iter().positions(is_named).collect()
    }

    /// Whether a report has these very parts and points.
    pub fn fits(&self, report: &Report) -> bool {
        let own = self.parts.iter().map(|(exercise, part)| (&exercise.id, &part.id, part.rule.points));
        own.eq(report.parts().map(|(exercise, part)| (&exercise.id, &part.id, part.max_score)))
    }

    pub fn sum(&self, places: Range<usize>) -> Points {
        places.map(|at| self.points(at)).sum()
    }

    /// `G15.01.scale`.
    pub fn name(&self, at: usize) -> String {
        format!("{}.{}", self.parts[at].0.id, self.parts[at].1.id)
    }

    pub fn points(&self, at: usize) -> Points {
        self.parts[at].1.rule.points
    }

    /// A report in which every part has this status and no points, for the reason given.
    pub fn blank_report(&self, status: Status, why: &str) -> Report {
        let part = |part: &Part| PartReport {
            id: part.id.clone(),
            kind: part.kind,
            status,
            score: (status != Status::Ungraded).then_some(Points::ZERO),
            max_score: part.rule.points,
            message: why.to_owned(),
            ..PartReport::default()
        };
        let exercise = |exercise: &Exercise| ExerciseReport {
            id: exercise.id.clone(),
            title: exercise.title.clone(),
            parts: exercise.parts.iter().map(part).collect(),
            ..ExerciseReport::default()
        };
        let mut report = Report {
            schema: SCHEMA,
            pack: self.pack.name.clone(),
            title: self.pack.title.clone(),
            exercises: self.pack.exercises.iter().map(exercise).collect(),
            notes: vec![why.to_owned()],
            ..Report::default()
        };
        report.total();
        report
    }
}
