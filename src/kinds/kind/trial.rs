//! One exercise's self-test on one student's numbers. It hands submissions whose verdicts are known to the
//! real reader and grader.

use super::context::Context;
use crate::report::{PartReport, Status};
use crate::spec::instance::Instance;
use crate::spec::{Part, Problem};
use crate::submission::answers::TOML_FILE;
use crate::submission::files::Files;
use crate::text::single_spaced;

pub struct Trial<'a> {
    pub context: &'a Context,
    pub instance: &'a Instance<'a>,
    /// `None` for the textbook's numbers.
    pub student: Option<&'a str>,
    /// Whether to run programs and queries, which takes far longer than formulas do.
    pub runs_code: bool,
    pub grader: &'a dyn Fn(&Files) -> Result<Vec<PartReport>, Problem>,
    pub problems: Vec<Problem>,
    /// Worth knowing, and no fault.
    pub remarks: Vec<Problem>,
    pub mistakes: Vec<MadeMistake>,
}

/// A mistake that was made on purpose.
pub struct MadeMistake {
    /// The positions of the part, and of the mistake in it.
    pub at: (usize, usize),
    /// The verdict, if it did not name the mistake.
    pub taken_for: Option<String>,
}

impl Trial<'_> {
    /// False for a student who only has the textbook's numbers again, which need no second trial.
    pub fn has_new_numbers(&self) -> bool {
        self.student.is_none() || self.instance.exercise.variant.is_some()
    }

    /// Records an error among the problems, and returns the value if there was none.
    pub fn keep_problem<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok()
    }

    /// A report for each part; none if the course is at fault.
    pub fn grade(
        &mut self,
        files: impl IntoIterator<Item = (String, impl Into<Vec<u8>>)>,
    ) -> Vec<PartReport> {
        let files = Files::from_memory(files.into_iter().map(|(name, text)| (name, text.into())));
        self.keep_problem((self.grader)(&files)).unwrap_or_default()
    }

    /// Grades an answers file that has these parts, each with what is typed for it.
    pub fn grade_answers<'t>(
        &mut self,
        answers: impl IntoIterator<Item = (&'t Part, &'t str)>,
    ) -> Vec<PartReport> {
        let lines: String =
            answers.into_iter().map(|(part, typed)| format!("{} = {typed}\n", part.id)).collect();
        self.grade([(TOML_FILE.to_owned(), format!("[\"{}\"]\n{lines}", self.instance.exercise.id))])
    }

    /// Records a problem unless the part was graded correct. `what` names the work in the message.
    pub fn expect_correct(&mut self, part: &Part, report: &PartReport, what: &str) {
        match &report.our_failure {
            _ if report.status == Status::Correct => {}
            Some(cause) => self.could_not_run(cause),
            None => self.problems.push(part.at.problem(format!(
                "{what} is graded `{}`; fix it or the part. {}",
                verdict_name(report.status, report.mistake.as_deref()),
                single_spaced(&report.message)
            ))),
        }
    }

    pub fn could_not_run(&mut self, cause: &str) {
        let lab = self.instance.exercise.lab.iter();
        self.problems.extend(lab.map(|lab| lab.at.problem(format!("the lab could not be run: {cause}"))));
    }

    /// Records the verdicts that a mistake got when it was made on purpose.
    pub fn record_mistake(&mut self, at: (usize, usize), verdicts: impl IntoIterator<Item = String>) {
        let itself = verdict_name(Status::Wrong, Some(&self.instance.exercise.parts[at.0].mistakes[at.1].id));
        self.mistakes
            .push(MadeMistake { at, taken_for: verdicts.into_iter().find(|verdict| *verdict != itself) });
    }
}

/// The problem to report when a trivial `result`, such as 0, would pass the part.
pub fn passes_trivially(part: &Part, result: &str) -> Problem {
    part.at.problem(format!(
        "{result} would pass `{}`, though it is not the answer; use larger values or a stricter condition, or give \
         the part `tolerance = {{ absolute = 0 }}` in the rubric",
        part.id
    ))
}

/// `status`, or `status:mistake`.
pub fn verdict_name(status: Status, mistake: Option<&str>) -> String {
    mistake.map_or_else(|| status.to_string(), |mistake| format!("{status}:{mistake}"))
}
