//! The automatic part of grading one hand-in: whose numbers, the report, and any doubts about it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::classmates::Numbers;
use super::intake::{Download, Handin};
use super::outline::Outline;
use super::{digest, unread};
use crate::class::Cause;
use crate::grade::{Graded, Grader};
use crate::instance::normal_id;
use crate::report::{Report, Status};
use crate::submission::archive::{MAX_UNPACKED_BYTES, is_zip};
use crate::submission::files::{Files, MAX_FILE_BYTES};
use crate::text::clip;

/// What labcheck found by itself, before any marks or overrides.
#[derive(Default, Serialize, Deserialize)]
pub struct Examined {
    /// `None` when it is not known whose numbers apply.
    pub report: Option<Report>,
    /// Why a person should look before the score counts.
    pub doubts: Vec<Cause>,
    pub notes: Vec<String>,
    pub numbers: Numbers,
}

/// A failure of ours that left a hand-in with no report.
#[derive(Debug, PartialEq)]
pub enum Failure {
    /// Likely to pass, or to affect others too.
    Trouble(String),
    /// A fault in labcheck that this submission brings out.
    Panic(String),
}

pub struct Examiner<'a> {
    pub grader: &'a Grader,
    pub outline: &'a Outline<'a>,
    pub download: &'a Download,
    pub cache: &'a Cache,
    /// Of everything but the submission that decides a result.
    pub fingerprint: &'a str,
    pub variants: bool,
    /// Whether to ignore earlier results.
    pub fresh: bool,
}

impl Examiner<'_> {
    /// The outer error ends the run; the inner one is this hand-in's alone.
    pub fn examine(&self, handin: &Handin, accepted: bool) -> Result<Result<Examined, Failure>> {
        let files = match self.download.files(&handin.items) {
            Ok(files) => files,
            Err(why) => return Ok(Err(Failure::Trouble(format!("the submission {why}")))),
        };
        let key = self.key(handin, &files, accepted);
        if let Some(earlier) = key.as_ref().filter(|_| !self.fresh).and_then(|key| self.cache.get(key)) {
            return Ok(Ok(earlier));
        }
        let examined =
            self.grade(handin, &files, accepted).map_err(|why| Failure::Trouble(format!("{why:#}")));
        if let (Some(key), Ok(examined)) = (key, &examined)
            && !examined.report.as_ref().is_some_and(|report| report.has(Status::Ungraded))
        {
            self.cache.put(&key, examined)?;
        }
        Ok(examined)
    }

    /// A digest of all that decides the result; `None` if there is too much to read, or it cannot be read.
    fn key(&self, handin: &Handin, files: &Files, accepted: bool) -> Option<String> {
        let whose = self.variants.then_some((&handin.id, &handin.aliases, &handin.partners, accepted));
        let mut facts = vec![self.fingerprint.to_owned(), format!("{whose:?} {:?}", files.gap())];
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
        Some(digest(facts))
    }

    fn grade(&self, handin: &Handin, files: &Files, accepted: bool) -> Result<Examined> {
        let submission = self.grader.read(files);
        let mut examined = Examined::default();
        let line = submission.student.as_deref();
        let mut own_ids = std::iter::once(&handin.id).chain(&handin.aliases).chain(&handin.partners);
        let student = match line {
            _ if !self.variants => {
                examined.notes.extend(line.map(|line| {
                    format!("graded on the numbers for {}, as its student line says", clip(line, 60))
                }));
                line
            }
            Some(line) if own_ids.any(|id| normal_id(id) == normal_id(line)) => Some(line),
            Some(line) => {
                examined.doubts.push(
                    format!(
                        "its student line says `{}`, which is not an id of its submitter",
                        clip(line, 60)
                    )
                    .into(),
                );
                if !accepted {
                    return Ok(examined);
                }
                Some(&*handin.id)
            }
            None => {
                examined.notes.push(format!("no student line, so graded on the numbers for {}", handin.id));
                Some(&*handin.id)
            }
        };
        let Graded { report, holds } = self.grader.grade_for_class(&submission, student)?;
        if self.variants {
            examined.numbers = Numbers::new(self.outline, student, &report)?;
        }
        examined.doubts.extend(submission.troubles.iter().cloned().map(Cause::from).chain(holds));
        examined.doubts.extend(unread::work(files, &submission.strays, &report).map(Cause::from));
        examined.report = Some(report);
        Ok(examined)
    }
}

/// Turns a panic in `work` into a failure of this hand-in alone.
pub fn contained<T>(work: impl FnOnce() -> Result<Result<T, Failure>>) -> Result<Result<T, Failure>> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Ok(Err(Failure::Panic(format!(
            "a fault in labcheck stopped its grading: {}",
            clip(cause.unwrap_or("unknown"), 200)
        ))))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_one_submissions_failure() {
        let outcome = contained::<()>(|| panic!("index {} is out of range", 3)).unwrap();
        let expected = "a fault in labcheck stopped its grading: index 3 is out of range";
        assert_eq!(outcome, Err(Failure::Panic(expected.to_owned())));
    }
}
