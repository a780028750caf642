//! Prose, which a person marks.

mod cell;

use include_dir::{Dir, include_dir};

use super::kind::{
    Field, Job, Judged, PartCopy, PartKind, PartSource, Recognition, ReferenceError, Solution, Trial, Uses,
    Verdict, keys,
};
use crate::report::{Evidence, Kind, Status};
use crate::spec::instance::Instance;
use crate::spec::{Part, Problem};
use crate::text::clip;

/// The most characters of the stray lines below an answer that its marker sees.
const MAX_TEXT_BELOW: usize = 10_000;

keys! {
    /// A written part has no keys of its own; its criteria are in the rubric.
    pub struct WrittenKeys {}
}

pub struct Written {
    is_in_cell: bool,
}

impl PartKind for Written {
    type Keys = WrittenKeys;

    fn templates() -> &'static Dir<'static> {
        static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/kinds/written/templates");
        &TEMPLATES
    }

    fn load(source: &PartSource<'_>, _: &WrittenKeys) -> Part {
        source.allow_only(&[&["cell"]]);
        if source.keys.cell.is_some() {
            source.require_lab("a `cell` is in a lab's notebook");
        }
        source.part(
            Kind::Written,
            Self { is_in_cell: source.keys.cell.is_some() },
            source.formulas(Recognition::Formula),
        )
    }

    fn judge(job: &Job<'_>, judged: &mut Judged) -> Result<(), Problem> {
        for (position, part, Self { is_in_cell }) in job.parts() {
            let answer = job.answer(part);
            if *is_in_cell && answer.text().is_empty() {
                judged.verdicts[position] = Some(cell::judge(job, part, judged));
                continue;
            }
            let verdict = match answer.text().is_empty() {
                true => Verdict::new(Status::Missing, "Not answered yet."),
                false => Verdict::new(Status::Pending, "A person will mark this."),
            };
            let below = Some(answer.below.join("\n")).filter(|text| !text.is_empty());
            let below = below.map(|text| Evidence::Code {
                label: "text below it".to_owned(),
                text: clip(&text, MAX_TEXT_BELOW).into_owned(),
            });
            judged.verdicts[position] =
                Some(Verdict { evidence: below.into_iter().collect(), ..verdict.about(answer) });
        }
        Ok(())
    }

    fn self_test(trial: &mut Trial<'_>) {
        for (_, part, _) in
            trial.instance.exercise.parts_of::<Self>().filter(|(_, part, _)| part.rule.criteria.is_empty())
        {
            let cause =
                format!("a marker has nothing to go by; give `{}` its `criteria` in the rubric", part.id);
            trial.problems.push(part.at.problem(cause));
        }
    }

    fn uses(&self) -> Uses<'_> {
        Uses::default()
    }

    fn blank(&self) -> Option<String> {
        (!self.is_in_cell).then(|| "\"\"".to_owned())
    }

    fn field(&self, _: &Part, _: &Instance<'_>) -> Result<Option<Field>, Problem> {
        Ok((!self.is_in_cell).then_some(Field::Prose))
    }

    fn solution(&self, part: &Part, _: &Instance<'_>) -> Option<Solution> {
        let criteria: String =
            part.rule.criteria.iter().map(|criterion| format!("- {criterion}\n")).collect();
        let text = format!("A person marks `{}`. A full answer says that:\n\n{criteria}", part.id);
        (!criteria.is_empty()).then_some(Solution::Markdown(text))
    }

    fn release(&self, copy: &mut PartCopy<'_>) -> Result<(), ReferenceError> {
        copy.hide_all_but(&["cell"]);
        Ok(())
    }
}
