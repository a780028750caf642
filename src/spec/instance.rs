//! An exercise with one student's numbers: its givens, and all that is computed from them.

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use crate::reference::random::Stream;
use crate::report::figure::Figure;
use crate::spec::draws::{Drawer, SLOTS, Variant};
use crate::spec::{Exercise, Pack, Problem, data};
use crate::value::{Dict, Value};

pub struct Instance<'a> {
    pub exercise: &'a Exercise,
    pub given: Dict,
    /// The givens and the `[let]`s.
    pub shown: Dict,
    /// The reference answer of each typed part that has one.
    pub answers: Dict,
    /// The student's own versions of the lab's `support` files.
    pub files: Vec<(String, Vec<u8>)>,
}

/// A student's id as it seeds their numbers.
pub fn normal_id(student: &str) -> String {
    student.trim().to_lowercase().nfc().collect()
}

/// Draws an exercise's variants. Like the slot that an id picks, this must never change.
pub fn variant_drawer<'a>(
    pack: &Pack,
    exercise: &Exercise,
    variant: &'a Variant,
    none: &'a Dict,
) -> Drawer<'a> {
    variant.draws.drawer(&["variant", &pack.seed, &exercise.id.to_lowercase()], none)
}

impl<'a> Instance<'a> {
    /// With no student, the textbook's numbers.
    pub fn new(pack: &Pack, exercise: &'a Exercise, student: Option<&str>) -> Result<Self, Problem> {
        let (mut given, mut files) = (exercise.given.clone(), Vec::new());
        if let (Some(student), Some(variant)) = (student, &exercise.variant) {
            let slot = Stream::new(&["slot", &pack.seed, &normal_id(student), &exercise.id.to_lowercase()])
                .below(SLOTS);
            let first = variant.attempts.as_ref().map_or(0, |attempts| attempts.of(slot));
            let (_, drawn) = variant_drawer(pack, exercise, variant, &Dict::new()).draw(slot, first)?;
            for (name, courses_copy) in exercise.lab.iter().flat_map(|lab| &lab.support) {
                let Some((_, formula)) = variant.draws.values.iter().find(|(own, _)| own == name) else {
                    continue;
                };
                files.push((
                    name.clone(),
                    data::file(&drawn[name], courses_copy).map_err(|cause| formula.failure(cause))?,
                ));
            }
            given.extend(drawn.into_iter().filter(|(name, _)| exercise.given.contains_key(name)));
        }
        let mut shown = given.clone();
        for (name, formula) in &exercise.lets {
            shown.insert(name.clone(), formula.eval(&[&shown])?);
        }
        let mut answers = Dict::new();
        for part in exercise.parts.iter().filter(|part| part.kind != crate::report::Kind::Lab) {
            if let Some(formula) = &part.answer {
                answers.insert(part.id.clone(), formula.eval(&[&answers, &shown])?);
            }
        }
        Ok(Self { exercise, given, shown, answers, files })
    }

    /// The lab's `support` files, as this student has them.
    pub fn support(&self) -> impl Iterator<Item = &(String, Vec<u8>)> {
        let all = self.exercise.lab.iter().flat_map(|lab| &lab.support);
        all.map(|file| self.files.iter().find(|(name, _)| *name == file.0).unwrap_or(file))
    }

    /// A digest of the givens and the files, which is the same for students who have the same numbers.
    pub fn digest(&self) -> String {
        let mut hash = Sha256::new_with_prefix(Value::from(self.given.clone()).to_python());
        self.files.iter().for_each(|(_, bytes)| hash.update(Sha256::digest(bytes)));
        crate::text::hex(&hash.finalize()[..16])
    }

    /// Draws a figure, taking the parts that it names from `answers`.
    pub fn figure(&self, name: &str, answers: &Dict) -> Result<Option<Figure>, Problem> {
        let Some(spec) = self.exercise.figures.iter().find(|figure| figure.name == name) else {
            return Ok(None);
        };
        let scopes = [answers, &self.shown];
        let fields = spec.fields.iter().map(|(key, formula)| Ok((key.clone(), formula.eval(&scopes)?)));
        let fields: Dict = fields.collect::<Result<_, Problem>>()?;
        Figure::new(&spec.kind, spec.alt.render(&scopes)?, &fields)
            .map(Some)
            .map_err(|cause| spec.at.problem(cause))
    }
}
