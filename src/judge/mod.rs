//! Verdicts on answers, a file per kind of part. Nothing here reads a file or starts a process.

pub mod example;
pub mod lab;
pub(crate) mod matching;
pub mod reading;
pub mod sql;
pub mod typed;

use crate::call::Need;
use crate::report::{Evidence, Location, Status};
use crate::submission::answers::Answer;

/// What became of one part, before the rubric turns it into points.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub status: Status,
    pub mistake: Option<String>,
    /// What was seen. The mistake's own feedback is put before it.
    pub detail: String,
    /// A named mistake earns no partial credit when it may be a blind guess, or has other faults beside it.
    pub forfeits_credit: bool,
    pub answer: Option<String>,
    pub location: Option<Location>,
    pub evidence: Vec<Evidence>,
    /// What the code lacked here, without which the verdict may not be the student's doing.
    pub needs: Vec<Need>,
    /// Why the part is ungraded, for the instructor.
    pub our_failure: Option<String>,
}

impl Verdict {
    pub fn new(status: Status, detail: impl Into<String>) -> Self {
        Self { status, detail: detail.into(), ..Self::default() }
    }

    pub fn correct() -> Self {
        Self::new(Status::Correct, "Right.")
    }

    pub fn wrong(mistake: Option<&str>, detail: impl Into<String>) -> Self {
        Self { mistake: mistake.map(str::to_owned), ..Self::new(Status::Wrong, detail) }
    }

    pub fn ungraded(cause: &str) -> Self {
        let detail = format!("Not graded, through no fault of yours: {cause}.");
        Self { our_failure: Some(cause.to_owned()), ..Self::new(Status::Ungraded, detail) }
    }

    /// For a readable answer to a part that the students' copy withholds.
    pub fn withheld() -> Self {
        Self::new(Status::Pending, "Readable. Whether it is right is judged after you hand it in.")
    }

    /// For an answer that is blank or damaged; `None` if there is something to judge.
    pub fn unusable(answer: &Answer) -> Option<Self> {
        match &answer.damage {
            Some(damage) => Some(Self::new(Status::Invalid, damage)),
            None => answer.is_blank().then(|| Self::new(Status::Missing, "Not answered yet.")),
        }
    }

    pub fn unreadable(answer: &Answer, cause: &str) -> Self {
        let place = answer.location.as_ref().and_then(|at| Some(format!("Line {} of {}", at.line?, at.file)));
        Self::new(Status::Invalid, format!("{} cannot be read: {cause}.", place.as_deref().unwrap_or("This")))
    }

    pub fn written(answer: &Answer) -> Self {
        if answer.text().is_empty() {
            return Self::new(Status::Missing, "Not answered yet.");
        }
        Self::new(Status::Pending, "A person will mark this.")
    }

    /// Adds what the answers file says: the text, its place, and lines that resemble it.
    pub fn about(mut self, answer: &Answer) -> Self {
        self.answer = Some(answer.text()).filter(|text| !text.is_empty());
        self.location.clone_from(&answer.location);
        for remark in answer.remarks.iter().take(3) {
            self.detail = format!("{} {remark}", self.detail);
        }
        self
    }
}
