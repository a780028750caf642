//! An example of the student's own: any value that meets the part's conditions.

mod judge;

use include_dir::{Dir, include_dir};

use super::kind::{
    Field, Formulas, Job, Judged, PartCopy, PartKind, PartSource, Recognition, ReferenceError, Solution,
    Trial, Uses, keys,
};
use crate::report::Kind;
use crate::spec::instance::Instance;
use crate::spec::read::At;
use crate::spec::{Part, Problem};
use crate::submission::answers::spelling::{accepted, number_or_list, written};
use crate::text::{clip, is_name};
use crate::value::Value;

keys! {
    /// The keys of an example.
    pub struct ExampleKeys {
        /// example: the keys of the table that the student types. Without them it is a single value.
        pub fields: Option<At<Vec<String>>>,
    }
}

pub struct Example {
    /// The keys of the table that the student types; empty for a single value.
    fields: Vec<String>,
}

impl PartKind for Example {
    type Keys = ExampleKeys;

    fn templates() -> &'static Dir<'static> {
        static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/kinds/example/templates");
        &TEMPLATES
    }

    fn load(source: &PartSource<'_>, keys: &ExampleKeys) -> Part {
        let reader = source.around.reader;
        source.allow_only(&[&["fields", "answer", "condition", "mistake"]]);
        let fields = keys.fields.as_deref().map_or(&[][..], Vec::as_slice);
        for field in fields.iter().filter(|field| !is_name(field)) {
            reader.report(
                &source.at,
                format!("the field `{field}` is not a name; use letters, digits and `_`"),
            );
        }
        source.needed_to_judge(&source.keys.answer, "answer");
        source.needed_to_judge(&source.keys.condition.first(), "condition");
        let formulas = Formulas {
            own: if fields.is_empty() {
                vec![source.id]
            } else {
                fields.iter().map(String::as_str).collect()
            },
            hides_unknown_names: reader.was_reported(&source.at, &["fields"]),
            ..source.formulas(Recognition::Condition)
        };
        source.part(Kind::Typed, Self { fields: fields.to_vec() }, formulas)
    }

    fn judge(job: &Job<'_>, judged: &mut Judged) -> Result<(), Problem> {
        for (position, part, Self { fields }) in job.parts() {
            let answer = job.answer(part);
            judged.verdicts[position] = Some(judge::judge(job.instance, part, fields, answer)?.about(answer));
        }
        Ok(())
    }

    fn self_test(trial: &mut Trial<'_>) {
        let Instance { exercise, answers, .. } = trial.instance;
        let has_new_numbers = trial.has_new_numbers();
        for (position, part, _) in exercise.parts_of::<Self>().filter(|_| has_new_numbers) {
            let Some(typed) = answers.get(&part.id).map(|example| accepted(example, part)) else { continue };
            if let Some(report) = trial.grade_answers([(part, &*typed)]).get(position) {
                trial.expect_correct(part, report, &format!("the reference answer `{}`", clip(&typed, 60)));
            }
        }
    }

    fn uses(&self) -> Uses<'_> {
        // Later parts get no follow-through from an example, since they would be judged on the author's.
        Uses { own_names: &self.fields, ..Uses::default() }
    }

    fn blank(&self) -> Option<String> {
        let table = Value::dict(self.fields.iter().map(|field| (field, Value::from(""))));
        Some(written(&if self.fields.is_empty() { "".into() } else { table }))
    }

    fn field(&self, _: &Part, _: &Instance<'_>) -> Result<Option<Field>, Problem> {
        let read = Box::new(|text: &str| number_or_list(text).map(|value| value.to_rounded()));
        Ok(Some(if self.fields.is_empty() {
            Field::Line(read)
        } else {
            Field::Lines(self.fields.clone(), read)
        }))
    }

    fn solution(&self, part: &Part, instance: &Instance<'_>) -> Option<Solution> {
        Some(Solution::Typed(accepted(instance.answers.get(&part.id)?, part)))
    }

    fn release(&self, copy: &mut PartCopy<'_>) -> Result<(), ReferenceError> {
        copy.hide_all_but(&["fields"]);
        Ok(())
    }
}
