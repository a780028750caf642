//! A query. `cases` runs it on generated tables, and `judge` turns what was found into a verdict.

mod cases;
mod judge;
mod rows;
mod self_test;
mod shrink;
mod spec;

use std::sync::Arc;

use include_dir::{Dir, include_dir};

use self::cases::Cases;
pub use self::spec::Sql;
use self::spec::SqlKeys;
use super::kind::{
    Field, Job, Judged, Keys, PartCopy, PartKind, PartSource, Recognition, ReferenceError, Solution, Trial,
    Uses, Verdict,
};
use crate::report::{Kind, Location, Status};
use crate::run::sql::tokens;
use crate::spec::instance::Instance;
use crate::spec::{Part, Problem};
use crate::submission::find::Found;

impl PartKind for Sql {
    type Keys = SqlKeys;

    fn templates() -> &'static Dir<'static> {
        static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/kinds/sql/templates");
        &TEMPLATES
    }

    fn load(source: &PartSource<'_>, keys: &SqlKeys) -> Part {
        source.allow_only(&[SqlKeys::NAMES, &["ordered", "case", "mistake"]]);
        let file = keys.file.as_ref().map(|name| source.around.reader.work_file(name, keys.starter.as_ref()));
        Part { file, ..source.part(Kind::Sql, Self::read(source, keys), source.formulas(Recognition::Rows)) }
    }

    fn judge(job: &Job<'_>, judged: &mut Judged) -> Result<(), Problem> {
        for (position, part, sql) in job.parts() {
            judged.verdicts[position] = Some(judge_part(job, part, sql)?);
        }
        Ok(())
    }

    fn self_test(trial: &mut Trial<'_>) {
        if trial.runs_code {
            trial.queries();
        }
    }

    fn uses(&self) -> Uses<'_> {
        Uses { cases: &self.cases, ..Uses::default() }
    }

    fn blank(&self) -> Option<String> {
        (!self.has_own_file).then(|| "\"\"".to_owned())
    }

    fn field(&self, _: &Part, _: &Instance<'_>) -> Result<Option<Field>, Problem> {
        Ok(Some(Field::Code))
    }

    fn solution(&self, _: &Part, _: &Instance<'_>) -> Option<Solution> {
        (!self.query.is_empty()).then(|| Solution::Code { language: "sql", text: self.query.clone() })
    }

    fn release(&self, copy: &mut PartCopy<'_>) -> Result<(), ReferenceError> {
        if copy.hide_all_but(&["file", "starter", "schema"]) {
            return Ok(());
        }
        copy.table.remove("query");
        let mistakes =
            copy.table.get_mut("mistake").and_then(toml::Value::as_array_mut).into_iter().flatten();
        mistakes.filter_map(|mistake| mistake.get_mut("queries")?.as_array_mut()).for_each(Vec::clear);
        copy.results =
            Some(Cases::new(&copy.context.pack, copy.exercise, copy.part, self, None)?.results(copy.part));
        Ok(())
    }
}

/// The query in the part's own file counts, and failing that one in the answers file.
fn judge_part(job: &Job<'_>, part: &Part, sql: &Sql) -> Result<Verdict, Problem> {
    let (context, exercise, answer) = (job.context, job.instance.exercise, job.answer(part));
    let judge = |query: &str, start: Option<Location>| {
        let draw =
            || Cases::new(&context.pack, exercise, part, sql, context.hidden_seed.as_deref()).map(Arc::new);
        let tidied = tokens::tidied(query);
        let run = context.once(&[&exercise.id, &part.id], draw)?.run(part, sql, &tidied)?;
        let verdict = judge::verdict(job.instance, part, run, &tidied, start)?;
        Ok::<_, Problem>(Verdict { answer: Some(query.trim().to_owned()), ..verdict })
    };
    let file = part.file.as_ref().map_or(&Found::Absent, |file| job.submission.file(&file.name));
    if let Found::File { path, text, .. } = file {
        let verdict = judge(text, Some(Location::new(path, Some(1))))?;
        if verdict.status != Status::Missing {
            return Ok(verdict);
        }
    }
    let verdict = Verdict::unusable_file(file)
        .or_else(|| Verdict::unusable(answer))
        .map_or_else(|| judge(&answer.text(), None), Ok)?;
    Ok(match (verdict.status, &part.file) {
        (Status::Missing, Some(file)) => {
            Verdict::new(Status::Missing, format!("There is no query in {} yet.", file.name))
        }
        _ => verdict,
    }
    .about(answer))
}
