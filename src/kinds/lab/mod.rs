//! Calls to the student's functions, and the `values` of their variables, in three steps: `plan` draws the calls, `grade` gets the replies, and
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
mod values;

use include_dir::{Dir, include_dir};
use itertools::Itertools;

use self::judge::{Case, Expectation, Test};
use self::plan::Seed;
use self::reference::Reference;
use self::spec::LabKeys;
pub use self::spec::LabPart;
use super::kind::{
    Field, Job, Judged, PartCopy, PartKind, PartSource, ReferenceError, Solution, Trial, Uses,
};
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
        // A written part's cell is run too, for its pictures.
        let is_needed = job.parts::<Self>().next().is_some() || !values::drawn_cells(job).is_empty();
        let Some(reference) = Reference::new(job.context, job.instance).filter(|_| is_needed) else {
            return Ok(());
        };
        grade::grade(job, &reference, judged)?;
        holds::review(job, &reference, judged);
        Ok(())
    }

    fn self_test(trial: &mut Trial<'_>) {
        trial.lab();
    }

    fn uses(&self) -> Uses<'_> {
        Uses { cases: self.drawn().map_or(&[], |calls| &calls.cases), ..Uses::default() }
    }

    fn blank(&self) -> Option<String> {
        None
    }

    fn field(&self, _: &Part, _: &Instance<'_>) -> Result<Option<Field>, Problem> {
        Ok(None)
    }

    /// The lab has one solution for all its parts.
    fn solution(&self, _: &Part, _: &Instance<'_>) -> Option<Solution> {
        None
    }

    fn release(&self, copy: &mut PartCopy<'_>) -> Result<(), ReferenceError> {
        if let Self::Value(own) = self {
            return values::release(own, copy);
        }
        if copy.hide_all_but(&[]) {
            // The name lets the copy tell a student whether they have written the function.
            let lab = copy.exercise.lab.as_ref().filter(|lab| lab.language.has_variables());
            let is_known = |name: &&str| lab.is_some_and(|lab| lab.file.starter.contains(name));
            let function = self.names().into_iter().all_equal_value().ok().filter(is_known);
            copy.table.extend(function.map(|name| ("function".to_owned(), name.into())));
            return Ok(());
        }
        let needs_results = spec::is_judged_by_solution(copy.part) && copy.is_kept;
        let Some(lab) = copy.exercise.lab.as_ref().filter(|_| needs_results) else { return Ok(()) };
        if copy.exercise.draws_files() {
            return Err(copy.part.at.problem("a copy cannot store results of calls for each student's own data; give this part a `value` in place of its `call`, or hide it").into());
        }
        let plan = Reference { context: copy.context, exercise: copy.exercise, lab, drawn: &[] }
            .plan(Seed::Public(None))?;
        let own = plan.cases.iter().zip(&copy.exercise.parts).filter(|(_, part)| part.id == copy.part.id);
        let result = |case: &Case| {
            if let Test::Drawn(Expectation { result, .. }) = &case.test { result.clone() } else { None }
        };
        copy.results = Some(own.flat_map(|(cases, _)| cases).filter_map(result).collect());
        Ok(())
    }
}
