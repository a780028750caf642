//! What became of one part, before the rubric turns it into points.

use crate::report::{Evidence, Location, Status};
use crate::run::call::Need;
use crate::spec::instance::Instance;
use crate::spec::{Part, Problem, common};
use crate::submission::answers::Answer;
use crate::submission::find::Found;
use crate::submission::work::trouble;
use crate::text::single_spaced;

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub status: Status,
    pub mistake: Option<String>,
    /// What was seen. The mistake's own feedback is put before it.
    pub detail: String,
    /// A named mistake earns no partial credit when it may be a blind guess, or has other faults beside it.
    pub forfeits_credit: bool,
    /// The share of the points that a wrong part earns by the tests that it passes.
    pub share: Option<f64>,
    /// See [`PartReport::basis`](crate::report::PartReport::basis).
    pub basis: Option<String>,
    /// Whether the detail says more than the status does, so that it is shown even for a part that did not fail.
    pub has_remark: bool,
    pub answer: Option<String>,
    pub location: Option<Location>,
    pub evidence: Vec<Evidence>,
    /// What the code lacked on this machine, such as a module. If any, the failure may not be the student's.
    pub needs: Vec<Need>,
    /// Why a wrong answer may be a right one in another form, which a person should decide.
    pub doubt: Option<&'static str>,
    /// Why the part is ungraded, for the instructor.
    pub our_failure: Option<String>,
    /// See [`PartReport::carried_answer`](crate::report::PartReport::carried_answer).
    pub carried_answer: Option<String>,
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

    /// For the parts of a file that is there and cannot be used.
    pub fn unusable_file(found: &Found) -> Option<Self> {
        let is_ours = matches!(found, Found::Unreadable { why, .. } if why.is_ours());
        let cause = trouble(found)?;
        Some(if is_ours { Self::ungraded(&cause) } else { Self::new(Status::Invalid, format!("{cause}.")) })
    }

    /// All that a student learns from a hidden case: the property, and the mistake's name.
    pub fn from_hidden_case(
        instance: &Instance<'_>,
        part: &Part,
        mistake: Option<&str>,
    ) -> Result<Self, Problem> {
        let property = single_spaced(&part.ask.render(&[&instance.shown])?);
        let how =
            common::ALL.iter().find(|(id, _)| Some(*id) == mistake).map_or("failed", |(_, title)| title);
        Ok(Self::wrong(mistake, format!("It passed the public cases, and {how} on a hidden one. {property}")))
    }

    /// Adds what the answers file says: the text, its place, and lines that resemble it.
    pub fn about(mut self, answer: &Answer) -> Self {
        self.answer = Some(answer.text()).filter(|text| !text.is_empty());
        self.has_remark |= !answer.remarks.is_empty();
        self.location.clone_from(&answer.location);
        for remark in answer.remarks.iter().take(3) {
            self.detail = format!("{} {remark}", self.detail);
        }
        self
    }
}
