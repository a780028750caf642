//! The cases of an exercise's lab parts, for one student or hidden from all.

use itertools::Itertools;

use crate::call::Call;
use crate::judge::lab::{self, Case};
use crate::spec::{Exercise, LabPart, Pack, Part, PartKind, Problem};

/// Whose cases.
#[derive(Clone, Copy)]
pub enum Seed<'a> {
    /// A student's id in its normal form, or none for the textbook's.
    Public(Option<&'a str>),
    Hidden(&'a str),
}

pub struct Plan {
    /// By part; empty for a part that is not of the lab, or was not asked for.
    pub cases: Vec<Vec<Case>>,
}

/// The lab parts, with their positions.
pub fn lab_parts(exercise: &Exercise) -> impl Iterator<Item = (usize, &Part, &LabPart)> {
    exercise.parts.iter().enumerate().filter_map(|(position, part)| match &part.kind {
        PartKind::Lab(lab_part) => Some((position, part, lab_part)),
        _ => None,
    })
}

impl Plan {
    pub fn draw(pack: &Pack, exercise: &Exercise, seed: Seed<'_>) -> Result<Self, Problem> {
        let id = exercise.id.to_lowercase();
        let names = match seed {
            Seed::Public(student) => ["cases", &pack.seed, student.unwrap_or_default(), &id],
            Seed::Hidden(secret) => ["hidden", &pack.seed, secret, &id],
        };
        let fixed = exercise.fixed_givens();
        let drawn = lab::Drawn::new(&names, &fixed, matches!(seed, Seed::Hidden(_)));
        let mut cases: Vec<Vec<Case>> = exercise.parts.iter().map(|_| Vec::new()).collect();
        for (position, part, lab_part) in lab_parts(exercise) {
            cases[position] = drawn.cases(part, lab_part)?;
        }
        Ok(Self { cases })
    }

    /// The calls of the wanted parts, each once, in the order in which to make them.
    pub fn calls(&self, exercise: &Exercise, is_wanted: impl Fn(usize) -> bool) -> Vec<&Call> {
        let parts = lab_parts(exercise).filter(|(position, ..)| is_wanted(*position));
        let cases = parts
            .sorted_by_key(|(.., lab_part)| lab::turn(lab_part))
            .flat_map(|(position, ..)| &self.cases[position]);
        cases.flat_map(|case| &case.calls).unique_by(|call| &call.id).collect()
    }
}
