//! Sample submissions, each with the verdicts that it must get.

use super::SelfTest;
use crate::grade::Grader;
use crate::kinds::kind::verdict_name;
use crate::report::Status;
use crate::spec::sample::{self, Sample};
use crate::spec::{Course, Problem};
use crate::submission::files::Files;

pub fn test(course: &Course, grader: &Grader, outcome: &mut SelfTest) {
    for folder in sample::folders(course, grader.pack()) {
        outcome.samples += 1;
        let (sample, problems) = Sample::read(course, grader.pack(), &folder);
        outcome.problems.extend(problems);
        match unmet(grader, sample) {
            Ok(unmet) => outcome.problems.extend(unmet),
            Err(problem) if outcome.problems.iter().any(|known| known.at == problem.at) => {}
            Err(problem) => outcome.problems.push(problem),
        }
    }
}

fn unmet(grader: &Grader, sample: Sample) -> Result<Vec<Problem>, Problem> {
    let files = Files::from_memory(sample.files);
    let submission = grader.read(&files);
    let report = grader.grade(&submission, sample.student.as_deref().or(submission.student.as_deref()))?;
    // Ungraded parts are skipped, since the lab's own test has reported why it could not run.
    let graded = report.parts().filter(|(_, part)| part.status != Status::Ungraded);
    let unmet = graded.filter_map(|(exercise, part)| {
        let id = format!("{}.{}", exercise.id, part.id);
        let expected = sample.verdicts.iter().find(|expected| expected.part == id)?;
        let got = verdict_name(part.status, part.mistake.as_deref());
        let cause = format!(
            "{id} is graded `{got}`, not `{}`; fix the sample or the part. {}",
            expected.verdict, part.message
        );
        (got != expected.verdict).then(|| expected.at.problem(cause))
    });
    Ok(unmet.collect())
}
