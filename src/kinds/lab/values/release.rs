//! A `value` part in the students' copy: the solution's results stand in for all the code that would give them away.

use rayon::prelude::*;
use toml::Table;

use crate::kinds::kind::{PartCopy, ReferenceError};
use crate::kinds::lab::reference::Reference;
use crate::kinds::lab::spec::ValuePart;
use crate::spec::instance::{Instance, normal_id};
use crate::value::{Dict, Value, json};

pub fn release(own: &ValuePart, copy: &mut PartCopy<'_>) -> Result<(), ReferenceError> {
    let kept = ["cell", "test", "value"];
    if copy.hide_all_but(&kept[..2 + usize::from(own.variable().is_some())]) {
        let is_public = |test: &toml::Value| test.get("public").and_then(toml::Value::as_bool) == Some(true);
        items(copy.table, "test").into_iter().for_each(|tests| tests.retain(is_public));
        if !copy.table.contains_key("value") && !own.tests.iter().any(|test| test.is_public) {
            copy.table.retain(|key, _| !kept.contains(&key));
        }
        return Ok(());
    }
    items(copy.table, "also").into_iter().flatten().for_each(|code| *code = "".into());
    let mistakes = items(copy.table, "mistake").into_iter().flatten();
    mistakes.filter_map(|mistake| mistake.get_mut("value")).for_each(|code| *code = "".into());
    if own.value.is_none() || !copy.is_kept {
        return Ok(());
    }
    let PartCopy { context, exercise, part, students, .. } = *copy;
    let students = students.iter().filter(|_| exercise.draws_files()).map(|id| Some(normal_id(id)));
    let results = |student: Option<String>| -> Result<Option<(String, Value)>, ReferenceError> {
        let instance = Instance::new(&context.pack, exercise, student.as_deref())?;
        let Some(reference) = Reference::new(context, &instance) else { return Ok(None) };
        let (solved, questions) = (reference.solved()?, reference.questions((part, own), false)?);
        let ids = questions.iter().flat_map(|question| question.calls()).map(|call| &call.id);
        Ok(Some((
            reference.data_key(),
            // Tables for a whole class are large, and a student needs only their own.
            json::pack(&Value::dict(ids.filter_map(|id| Some((id, solved.results.get(id)?.clone()))))),
        )))
    };
    let all: Vec<_> =
        students.chain([None]).collect::<Vec<_>>().into_par_iter().map(results).collect::<Result<_, _>>()?;
    copy.results = Some(all.into_iter().flatten().collect::<Dict>().into());
    Ok(())
}

fn items<'a>(table: &'a mut Table, key: &str) -> Option<&'a mut Vec<toml::Value>> {
    table.get_mut(key)?.as_array_mut()
}
