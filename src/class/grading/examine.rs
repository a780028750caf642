//! The automatic part of grading one hand-in: whose numbers, the report, and any doubts about it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result};
use itertools::Itertools;

use super::{Failure, classmates, unread};
use crate::class::feedback_form::{self, Form};
use crate::class::intake::{Download, Handin};
use crate::class::ledger::decisions::{Decision, Ruling};
use crate::class::ledger::results::{AutoResult, Results};
use crate::class::outline::Outline;
use crate::class::student::{Doubt, Feedback, IdKind, Student};
use crate::grade::{Graded, Grader};
use crate::kinds::{self, kind::Solution};
use crate::report::class::Cause;
use crate::report::{Kind, Report, Status};
use crate::spec::instance::{Instance, normal_id};
use crate::submission::Submission;
use crate::submission::archive::{MAX_UNPACKED_BYTES, is_zip};
use crate::submission::files::{Files, MAX_FILE_BYTES};
use crate::submission::find::{self, file_name};
use crate::text::digest;
use crate::text::notebook;
use crate::text::{clip, decode};

/// The most of a student's own file that is handed back below their feedback, in bytes.
const MAX_OWN_TEXT_BYTES: usize = 1 << 20;

pub struct Examiner<'a> {
    pub grader: &'a Grader,
    pub outline: &'a Outline<'a>,
    pub downloads: &'a [Download],
    pub results: &'a Results,
    pub decisions: &'a [Decision],
    /// A digest of everything that decides a result, other than the submission.
    pub fingerprint: &'a str,
    pub variants: bool,
    /// Whether to ignore earlier results.
    pub fresh: bool,
}

impl Examiner<'_> {
    /// Gives the student their result and doubts. Returns their `student` line if it was not checked against their
    /// ids, and any failure of labcheck's. An error ends the run.
    pub fn examine(
        &self,
        Handin { student, download, items, .. }: &mut Handin,
    ) -> Result<(Option<String>, Option<Failure>)> {
        student.download = Some(*download);
        let files = self.downloads[*download].files(items).map(|files| self.with_choices(student, files));
        let key = files.as_ref().ok().and_then(|files| self.key(student, files));
        let earlier = key.as_ref().filter(|_| !self.fresh).and_then(|key| self.results.get(key));
        let (is_new, mut has_panicked) = (earlier.is_none(), false);
        let result: AutoResult = earlier.unwrap_or_else(|| {
            let graded = match &files {
                Ok(files) => contained(|| self.grade(student, files)).inspect_err(|_| has_panicked = true),
                Err(why) => Err(format!("the submission {why}")),
            };
            let graded = graded.and_then(|graded| graded.map_err(|why| format!("{why:#}")));
            graded.unwrap_or_else(|cause| AutoResult { failure: Some(cause), ..AutoResult::default() })
        });
        // A failed result is stored under a key that no lookup uses, so the next run grades the work again.
        let key = key.filter(|_| result.failure.is_none()).unwrap_or_else(|| digest(["once", &student.id]));
        if is_new {
            self.results.put(&key, &result)?;
        }
        if let (Some(feedback), Ok(files)) = (&mut student.feedback, &files) {
            self.keep_own_text(feedback, files)?;
        }
        student.result = Some(key);
        student.doubts.extend(result.doubts);
        let is_total = result.report.is_none();
        let failure = result.failure.filter(|_| !has_panicked).map(|cause| Failure {
            student: student.id.clone(),
            cause,
            is_total,
        });
        Ok((result.student_line.filter(|_| !self.variants), failure))
    }

    /// The files with each that the instructor chose under the name that it is graded as, in place of its rivals.
    fn with_choices(&self, student: &Student, mut files: Files) -> Files {
        let is_theirs =
            |own: &&Decision| own.student.as_deref().is_some_and(|id| student.ids_with_group().contains(&id));
        for decision in self.decisions.iter().filter(is_theirs) {
            let Ruling::Choose { path, name, digest: chosen } = &decision.ruling else { continue };
            if let Some(bytes) = files.read(path).ok().filter(|bytes| digest([bytes]) == *chosen) {
                let folder = &path[..path.len() - file_name(path).len()];
                files.retain(|other| other != path && !find::is_rival(other, name));
                files.extend([(format!("{folder}{name}"), Ok(bytes))]);
            }
        }
        files
    }

    /// A digest of all that decides the result; `None` if there is too much to read, or it cannot be read.
    fn key(&self, student: &Student, files: &Files) -> Option<String> {
        let whose = self.variants.then(|| student.ids_with_group().collect_vec());
        let mut facts = vec![self.fingerprint.to_owned(), format!("{whose:?} {:?}", files.why_incomplete())];
        let mut room = MAX_UNPACKED_BYTES;
        for (path, size) in files.list().filter(|(path, _)| !is_zip(path)) {
            room = room.checked_sub(if size > MAX_FILE_BYTES { 0 } else { size })?;
            let content = match files.read(path) {
                Ok(bytes) => digest([bytes]),
                Err(why) if why.is_ours() => return None,
                Err(why) => why.to_string(),
            };
            facts.extend([path.to_owned(), content]);
        }
        // A damaged zip unpacks to no files, so its size is the only sign that it changed.
        let zips = files.list().filter(|(path, _)| is_zip(path) && files.why_incomplete().is_some());
        Some(digest(facts.into_iter().chain(zips.map(|(_, size)| size.to_string()))))
    }

    fn grade(&self, student: &Student, files: &Files) -> Result<AutoResult> {
        let submission = self.grader.read(files);
        let mut result = AutoResult { student_line: submission.student.clone(), ..AutoResult::default() };
        let mut causes: Vec<Cause> = Vec::new();
        let (line, own) = (submission.student.as_deref(), &*student.download_id);
        let whose = match line {
            _ if !self.variants => {
                let note =
                    |line| format!("graded on the numbers for {}, as its student line says", clip(line, 60));
                result.notes.extend(line.map(note));
                line
            }
            Some(line) if student.ids_with_group().any(|id| normal_id(id) == normal_id(line)) => Some(line),
            Some(line) => {
                causes.push(
                    format!(
                        "its student line says `{}`, which is not an id of its submitter",
                        clip(line, 60)
                    )
                    .into(),
                );
                result.disputes_numbers = true;
                Some(own)
            }
            None => None,
        };
        let Graded { report, holds } = if self.variants && whose.is_none() {
            let (id, graded) = self.on_likeliest_id(student, &submission)?;
            result.notes.push(format!("no student line, so graded on the numbers for {id}"));
            graded
        } else {
            self.grader.grade_for_class(&submission, whose)?
        };
        if self.variants && !result.disputes_numbers {
            result.numbers = classmates::numbers(self.outline, report.student.as_deref(), &report)?;
        }
        causes.extend(submission.troubles.iter().cloned().map(Cause::from).chain(holds));
        causes.extend(unread::doubts(&submission, self.outline.pack, &report).into_iter().map(Cause::from));
        result.doubts = causes.into_iter().map(|cause| doubt(cause, files)).collect();
        result.unread_answers = self.unread_answers(&report)?;
        let failure = report.parts().find_map(|(_, part)| part.our_failure.clone());
        Ok(AutoResult { report: Some(report), failure, ..result })
    }

    /// Grades work that does not say whose numbers it used, on whichever of the student's ids suits it best.
    fn on_likeliest_id<'s>(
        &self,
        student: &'s Student,
        submission: &Submission<'_>,
    ) -> Result<(&'s str, Graded)> {
        // Students are never shown their Moodle participant number, so it comes last.
        let ids = student
            .ids()
            .unique_by(|id| normal_id(id))
            .sorted_by_key(|id| Some(*id) == student.alias(IdKind::Participant));
        let mut best: Option<(&str, Graded)> = None;
        for id in ids {
            if best.as_ref().is_some_and(|(_, own)| !own.report.has(Status::Wrong)) {
                break;
            }
            let graded = self.grader.grade_for_class(submission, Some(id))?;
            best = best.filter(|(_, own)| own.report.score >= graded.report.score).or(Some((id, graded)));
        }
        best.context("the student has no id")
    }

    /// The unreadable answers and queries that go to a marker, each as its part's position and the right answer.
    fn unread_answers(&self, report: &Report) -> Result<Vec<(usize, String)>> {
        let mut unread = Vec::new();
        for (at, (_, part)) in report.parts().enumerate().filter(|_| self.outline.pack.marks_invalid) {
            let is_there = part.answer.is_some() || part.location.is_some();
            if part.status == Status::Invalid && part.kind != Kind::Lab && is_there {
                let carried =
                    part.carried_answer.as_ref().map(|own| format!(" (or {own})")).unwrap_or_default();
                let (exercise, part) = self.outline.parts[at];
                let instance = Instance::new(self.outline.pack, exercise, report.student.as_deref())?;
                let right = match kinds::of(part).solution(part, &instance) {
                    Some(Solution::Typed(text) | Solution::Code { text, .. } | Solution::Markdown(text)) => {
                        text
                    }
                    None => String::new(),
                };
                unread.push((at, right + &carried));
            }
        }
        Ok(unread)
    }

    fn keep_own_text(&self, feedback: &mut Feedback, files: &Files) -> Result<()> {
        let Some(name) = &feedback.shown_as else { return Ok(()) };
        let read = || files.read(name).ok().map(|bytes| decode(&bytes));
        let text = match feedback_form::of(name) {
            Form::Notebook => read().and_then(|text| {
                if text.len() > MAX_OWN_TEXT_BYTES { notebook::without_outputs(&text) } else { Some(text) }
            }),
            Form::Comments(_) => read(),
            _ => None,
        };
        if let Some(text) = text.filter(|text| text.len() <= MAX_OWN_TEXT_BYTES) {
            let key = feedback.own_text.insert(digest([&text]));
            if self.results.get::<String>(key).is_none() {
                self.results.put(key, &text)?;
            }
        }
        Ok(())
    }
}

fn doubt(cause: Cause, files: &Files) -> Doubt {
    let words = cause.to_string();
    let named = files.list().filter(|(path, _)| words.contains(path) && matches!(cause, Cause::Other(_)));
    let digests = named
        .map(|(path, size)| files.read(path).map_or(size.to_string(), |bytes| digest([bytes])))
        .collect_vec();
    Doubt::new(cause, digests)
}

/// Turns a panic in `work` into a failure of this hand-in alone.
fn contained<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let cause =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("a fault in labcheck stopped its grading: {}", clip(cause.unwrap_or("unknown"), 200))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_one_submissions_failure() {
        let outcome = contained::<()>(|| panic!("index {} is out of range", 3));
        assert_eq!(outcome.unwrap_err(), "a fault in labcheck stopped its grading: index 3 is out of range");
    }
}
