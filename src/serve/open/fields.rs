//! The places in the page where a student types, and what the files say for each.

use std::rc::Rc;

use anyhow::Result;
use serde_json::{Value as Json, json};

use crate::kinds::{self, kind::Field};
use crate::render::html::prose;
use crate::spec::instance::Instance;
use crate::spec::{Exercise, Part};
use crate::submission::Submission;
use crate::submission::answers::{Answer, spelling};
use crate::submission::find::{self, Found};
use crate::text::sentence;

/// A part's field, or one line of a field with several.
pub struct Slot<'a> {
    pub exercise: &'a Exercise,
    pub part: &'a Part,
    pub field: Rc<Field>,
    /// Which of the field's lines; empty if it has one.
    pub line: String,
}

impl<'a> Slot<'a> {
    pub fn all(instance: &Instance<'a>) -> Result<Vec<Self>> {
        let (exercise, mut slots) = (instance.exercise, Vec::new());
        for part in &exercise.parts {
            let Some(field) = kinds::of(part).field(part, instance)?.map(Rc::new) else { continue };
            let lines =
                if let Field::Lines(names, _) = &*field { names.clone() } else { vec![String::new()] };
            slots.extend(lines.into_iter().map(|line| Self {
                exercise,
                part,
                field: Rc::clone(&field),
                line,
            }));
        }
        Ok(slots)
    }

    /// Its key in the exercise's section of the answers.
    pub fn key(&self) -> String {
        if self.line.is_empty() { self.part.id.clone() } else { format!("{}.{}", self.part.id, self.line) }
    }

    pub fn id(&self) -> String {
        format!("{}.{}", self.exercise.id, self.key())
    }

    pub fn answer<'s>(&self, submission: &'s Submission<'_>) -> Option<&'s Answer> {
        submission.answers.get(&self.exercise.id, &self.part.id)
    }

    pub fn text(&self, submission: &Submission<'_>) -> String {
        if let Some(file) = &self.part.file {
            return match submission.file(&file.name) {
                Found::File { text, .. } => text.clone(),
                Found::Starter { path } => {
                    find::read(submission.files, path, &file.name).unwrap_or_default().0
                }
                _ => String::new(),
            };
        }
        let Some(answer) = self.answer(submission) else { return String::new() };
        if self.line.is_empty() {
            return answer.text();
        }
        let own = answer.fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(&self.line));
        own.map(|(_, text)| text.clone()).unwrap_or_default()
    }

    /// Its text, and how that is read.
    pub fn describe(&self, submission: &Submission<'_>) -> Json {
        let text = self.text(submission);
        let reading = match (&*self.field, self.answer(submission).and_then(|own| own.damage.clone())) {
            (_, Some(damage)) => Some(Err(damage)),
            _ if spelling::is_blank(&text) => None,
            (Field::Line(read) | Field::Lines(_, read) | Field::Choice(_, read), _) => Some(read(&text)),
            (Field::Prose | Field::Code, _) => None,
        };
        let is_choice = matches!(*self.field, Field::Choice(..));
        let said = match &reading {
            Some(Ok(value)) if !is_choice => prose(&format!("read as `{value}`")).into_string(),
            Some(Err(why)) => prose(&sentence(why)).into_string(),
            _ => String::new(),
        };
        json!({ "text": text, "reading": said, "chosen": reading.and_then(Result::ok).filter(|_| is_choice) })
    }
}
