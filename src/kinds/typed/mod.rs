//! Numbers, lists, choices and groupings that are typed in the answers file.

mod earlier;
mod judge;
mod reading;
mod self_test;
mod spec;

use include_dir::{Dir, include_dir};

use self::judge::TypedJudge;
use self::reading::Asked;
pub use self::spec::Typed;
use self::spec::{Form, TypedKeys};
use super::kind::{
    Field, Job, Judged, PartCopy, PartKind, PartSource, Recognition, ReferenceError, Solution, Trial, Uses,
};
use crate::report::{Kind, Status};
use crate::spec::instance::Instance;
use crate::spec::{Part, Problem};
use crate::submission::answers::spelling::accepted;

impl PartKind for Typed {
    type Keys = TypedKeys;

    fn templates() -> &'static Dir<'static> {
        static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/kinds/typed/templates");
        &TEMPLATES
    }

    fn load(source: &PartSource<'_>, keys: &TypedKeys) -> Part {
        source.part(Kind::Typed, Self::read(source, keys), source.formulas(Recognition::Formula))
    }

    fn judge(job: &Job<'_>, judged: &mut Judged) -> Result<(), Problem> {
        let mut judge = TypedJudge::new(job.instance, |part| job.answer(part));
        // Judge unwanted parts too, since a wanted one may follow from them.
        for (position, part, typed) in job.instance.exercise.parts_of() {
            let answer = job.answer(part);
            let mut verdict = judge.judge(part, typed, answer)?.about(answer);
            if verdict.status == Status::Invalid {
                verdict.carried_answer = judge.carried_answer(part, typed);
            }
            judged.verdicts[position] = Some(verdict);
        }
        Ok(())
    }

    fn self_test(trial: &mut Trial<'_>) {
        if trial.has_new_numbers() {
            trial.typed_answers();
        }
    }

    fn uses(&self) -> Uses<'_> {
        let to_ask = match &self.form {
            Form::Number | Form::List { .. } => Vec::new(),
            Form::Choice { options } => vec![options],
            Form::Grouping { items, numbered } => [items].into_iter().chain(numbered).collect(),
        };
        let to_judge = self.routes.iter().chain(&self.possible).collect();
        Uses { to_ask, to_judge, figures: &self.figures, is_carried_from: true, ..Uses::default() }
    }

    fn blank(&self) -> Option<String> {
        Some(
            if matches!(self.form, Form::List { .. } | Form::Grouping { .. }) { "[]" } else { "\"\"" }
                .to_owned(),
        )
    }

    fn field(&self, part: &Part, instance: &Instance<'_>) -> Result<Option<Field>, Problem> {
        Ok(Some(Asked::new(&self.form, &instance.shown, instance.answers.get(&part.id))?.field()))
    }

    fn solution(&self, part: &Part, instance: &Instance<'_>) -> Option<Solution> {
        Some(Solution::Typed(accepted(instance.answers.get(&part.id)?, part)))
    }

    fn release(&self, copy: &mut PartCopy<'_>) -> Result<(), ReferenceError> {
        if copy.hide_all_but(&["options", "items", "numbered"]) && matches!(self.form, Form::Number) {
            // The removed answer was the only sign that a list is wanted, so `kind` must now say it.
            let textbook = Instance::new(&copy.context.pack, copy.exercise, None)?;
            if textbook.answers.get(&copy.part.id).is_some_and(|answer| answer.as_list().is_some()) {
                copy.table.insert("kind".to_owned(), "list".into());
            }
        }
        Ok(())
    }
}
