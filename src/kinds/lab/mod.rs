//! Calls to the student's functions, in three steps: `plan` draws the calls, `grade` gets the replies, and
//! `judge` turns those into verdicts without any I/O.

mod files;
mod grade;
mod holds;
mod judge;
pub mod plan;
mod reference;
mod self_test;
mod settings;
mod spec;

use include_dir::{Dir, include_dir};

use self::judge::{Case, Expectation, Test};
use self::plan::Seed;
use self::reference::Reference;
use self::spec::LabKeys;
pub use self::spec::LabPart;
use super::kind::{Job, Judged, PartCopy, PartKind, PartSource, ReferenceError, Solution, Trial, Uses};
use crate::report::Kind;
use crate::spec::instance::Instance;
use crate::spec::{Part, Problem};

impl PartKind for LabPart {
    type Keys = LabKeys;

    fn templates() -> &'static Dir<'static> {
        static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/kinds/lab/templates");
        &TEMPLATES
    }

    fn load(source: &PartSource<'_>, keys: &LabKeys) -> Part {
        let (details, formulas) = spec::read(source, keys);
        source.part(Kind::Lab, details, formulas)
    }

    fn judge(job: &Job<'_>, judged: &mut Judged) -> Result<(), Problem> {
        let Some(lab) = job.instance.exercise.lab.as_ref().filter(|_| job.parts::<Self>().next().is_some())
        else {
            return Ok(());
        };
        let reference = Reference { context: job.context, exercise: job.instance.exercise, lab };
        grade::grade(job, &reference, judged)?;
        holds::review(job, &reference, judged);
        Ok(())
    }

    fn self_test(trial: &mut Trial<'_>) {
        trial.lab();
    }

    fn uses(&self) -> Uses<'_> {
        Uses { cases: if let Self::Drawn(calls) = self { &calls.cases } else { &[] }, ..Uses::default() }
    }

    fn blank(&self) -> Option<String> {
        None
    }

    /// The lab has one solution for all its parts.
    fn solution(&self, _: &Part, _: &Instance<'_>) -> Option<Solution> {
        None
    }

    fn release(&self, copy: &mut PartCopy<'_>) -> Result<(), ReferenceError> {
        let needs_results = !copy.hide_all_but(&[]) && spec::is_judged_by_solution(copy.part) && copy.is_kept;
        let Some(lab) = copy.exercise.lab.as_ref().filter(|_| needs_results) else { return Ok(()) };
        let plan =
            Reference { context: copy.context, exercise: copy.exercise, lab }.plan(Seed::Public(None))?;
        let own = plan.cases.iter().zip(&copy.exercise.parts).filter(|(_, part)| part.id == copy.part.id);
        let result = |case: &Case| {
            if let Test::Drawn(Expectation { result, .. }) = &case.test { result.clone() } else { None }
        };
        copy.results = Some(own.flat_map(|(cases, _)| cases).filter_map(result).collect());
        Ok(())
    }
}
