//! Writes the ledger, the sheet to fill in, and the record of marks that no longer apply.

use anyhow::Result;

use super::order::alike_together;
use super::{Answer, Entry, LEDGER, Marks, OLD_SHEET, SHEET, wording};
use crate::batch::outline::Outline;
use crate::batch::sheet::Table;
use crate::batch::store::Store;
use crate::batch::{cell, some_of};

pub const HEADINGS: [&str; 10] =
    ["student", "exercise", "part", "answer", "max_score", "score", "comment", "question", "criteria", "key"];

impl Marks {
    /// Stages the ledger first: once it is in place, no later failure can lose a mark.
    pub fn stage(
        &mut self,
        store: &mut Store,
        outline: &Outline,
        answers: &[Answer],
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let counted: Vec<String> = self
            .ledger
            .iter()
            .filter(|(_, e)| e.listed && e.score.is_some())
            .map(|(key, _)| key.clone())
            .collect();
        self.ledger.retain(|_, entry| {
            entry.listed = false;
            entry.is_marked()
        });
        for answer in answers {
            let (exercise, part) = outline.parts[answer.part];
            let entry = self.ledger.entry(answer.key.clone()).or_default();
            (entry.student, entry.exercise, entry.part) =
                (answer.student.clone(), exercise.id.clone(), part.id.clone());
            (entry.listed, entry.wording) = (true, wording(&answer.text));
            if entry.is_marked() {
                entry.answer.clone_from(&answer.text);
            }
        }
        let lapsed = counted.iter().map(|key| &self.ledger[key]).filter(|entry| !entry.listed);
        let lapsed: Vec<String> =
            lapsed.map(|e| format!("{}.{} of {}", e.exercise, e.part, e.student)).collect();
        if !lapsed.is_empty() {
            warnings.push(format!(
                "marks moved to {OLD_SHEET}, as their answers changed or went: {}",
                some_of(&lapsed)
            ));
        }

        store.stage(LEDGER, |file| Ok(serde_json::to_writer(file, &self.ledger)?))?;
        store.stage(SHEET, |file| self.sheet(outline, answers)?.write(file))?;
        let mut old: Vec<&Entry> = self.ledger.values().filter(|entry| !entry.listed).collect();
        old.sort_by_key(|entry| (&entry.student, &entry.exercise, &entry.part));
        if !old.is_empty() {
            let mut table = Table::new(["student", "exercise", "part", "answer", "score", "comment"])?;
            for e in old {
                table.row([&e.student, &e.exercise, &e.part, &e.answer, &cell(e.score), &e.comment])?;
            }
            store.stage(OLD_SHEET, |file| table.write(file))?;
        }
        Ok(())
    }

    fn sheet(&self, outline: &Outline, answers: &[Answer]) -> Result<Table> {
        let mut table = Table::new(HEADINGS)?;
        for (at, (exercise, part)) in outline.parts.iter().enumerate() {
            let answers: Vec<&Answer> = answers.iter().filter(|answer| answer.part == at).collect();
            let texts: Vec<&str> = answers.iter().map(|answer| &*answer.text).collect();
            // A question that needs a student's own numbers is left out.
            let question = part.ask.render(&[&exercise.fixed_givens()]).unwrap_or_default();
            let (points, criteria) = (part.rule.points.to_string(), part.rule.criteria.join(" | "));
            for answer in alike_together(&texts).into_iter().map(|at| answers[at]) {
                let Entry { score, comment, .. } = &self.ledger[&answer.key];
                let Answer { student, text, key, .. } = answer;
                table.row([
                    student,
                    &exercise.id,
                    &part.id,
                    text,
                    &points,
                    &cell(*score),
                    comment,
                    &question,
                    &criteria,
                    key,
                ])?;
            }
        }
        Ok(table)
    }
}
