//! A pack's parts as one list, in the order of [`crate::report::Report::parts`].

use anyhow::{Result, anyhow, ensure};

use super::sheet::decimal;
use crate::points::Points;
use crate::report::{ExerciseReport, PartReport, Report, SCHEMA, Status};
use crate::spec::{Exercise, Pack, Part};
use crate::text::clip;

pub struct Outline<'a> {
    pub pack: &'a Pack,
    pub parts: Vec<(&'a Exercise, &'a Part)>,
}

impl<'a> Outline<'a> {
    pub fn new(pack: &'a Pack) -> Self {
        let parts = pack
            .exercises
            .iter()
            .flat_map(|exercise| exercise.parts.iter().map(move |part| (exercise, part)));
        Self { pack, parts: parts.collect() }
    }

    /// The place in the list of the part that a sheet names.
    pub fn find(&self, exercise: &str, part: &str) -> Result<usize> {
        ensure!(!exercise.is_empty() && !part.is_empty(), "it names no exercise and part");
        let is_named = |at: &(&Exercise, &Part)| {
            at.0.id.eq_ignore_ascii_case(exercise) && at.1.id.eq_ignore_ascii_case(part)
        };
        self.parts.iter().position(is_named).ok_or_else(|| {
            let why = self.pack.target(&format!("{exercise}.{part}")).err();
            anyhow!(why.unwrap_or_else(|| format!("there is no exercise `{exercise}`")))
        })
    }

    /// `G15.01.scale`.
    pub fn name(&self, at: usize) -> String {
        format!("{}.{}", self.parts[at].0.id, self.parts[at].1.id)
    }

    pub fn points(&self, at: usize) -> Points {
        self.parts[at].1.rule.points
    }

    /// A report in which every part is ungraded, for the reason given.
    pub fn unscored(&self, why: &str) -> Report {
        let part = |part: &Part| PartReport {
            id: part.id.clone(),
            kind: part.kind.in_report(),
            status: Status::Ungraded,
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

    /// Reads a score that a person gave to a part.
    pub fn score(&self, at: usize, cell: &str) -> Result<Points> {
        let most = self.points(at);
        let score = decimal(cell).map(Points::from);
        let score = score
            .ok_or_else(|| anyhow!("the score `{}` is not a number from 0 to {most}", clip(cell, 40)))?;
        ensure!(
            (Points::ZERO..=most).contains(&score),
            "the score {cell} for {} is not from 0 to {most}",
            self.name(at)
        );
        Ok(score)
    }
}
