//! Reads an example, and tries the conditions on it.

use crate::kinds::kind::Verdict;
use crate::spec::instance::Instance;
use crate::spec::{Part, Problem};
use crate::submission::answers::Answer;
use crate::submission::answers::matching::flattened;
use crate::submission::answers::spelling::{self, Commas};
use crate::text::{clip, suggest};
use crate::value::{Dict, Value};

pub fn judge(
    instance: &Instance<'_>,
    part: &Part,
    fields: &[String],
    answer: &Answer,
) -> Result<Verdict, Problem> {
    if let Some(verdict) = Verdict::unusable(answer) {
        return Ok(verdict);
    }
    let own = match read(part, fields, answer, instance.answers.get(&part.id)) {
        Ok(own) => own,
        Err(cause) => return Ok(Verdict::unreadable(answer, &cause)),
    };
    if part.withheld {
        return Ok(Verdict::withheld());
    }
    // A condition that cannot even be worked out on the student's values does not hold of them.
    let scopes = [&own, &instance.answers, &instance.shown];
    let mut results = part.conditions.iter().map(|condition| (condition, condition.holds.holds(&scopes)));
    let Some((unmet, holds)) = results.find(|(_, holds)| *holds != Ok(true)) else {
        return Ok(Verdict::correct());
    };
    let detail = unmet.otherwise.as_ref().map(|text| text.render(&[&instance.shown])).transpose()?;
    Ok(match holds {
        Ok(_) => Verdict::wrong(unmet.mistake.as_deref(), detail.unwrap_or_default()),
        Err(_) => Verdict::wrong(
            None,
            detail.unwrap_or("These values cannot be tried; check their form and size.".to_owned()),
        ),
    })
}

fn read(part: &Part, fields: &[String], answer: &Answer, sample: Option<&Value>) -> Result<Dict, String> {
    if fields.is_empty() {
        return Ok(Dict::from([(part.id.clone(), value(&answer.text(), sample)?)]));
    }
    let form = || fields.iter().map(|field| format!("{field} = …")).collect::<Vec<_>>().join(", ");
    let mut own = Dict::new();
    for (name, text) in answer.fields.iter().filter(|(_, text)| !spelling::is_blank(text)) {
        let Some(field) = fields.iter().find(|field| field.eq_ignore_ascii_case(name)) else {
            return Err(match name.as_str() {
                "" => format!("write it as {{ {} }}, with no quotes around it", form()),
                name => format!(
                    "unknown key `{}`; {}",
                    clip(name, 40),
                    suggest(name, fields.iter().map(String::as_str))
                ),
            });
        };
        own.insert(field.clone(), value(text, sample.and_then(|sample| sample.get(field)))?);
    }
    match fields.iter().find(|field| !own.contains_key(*field)) {
        Some(field) => Err(format!("`{field}` is not filled in; the form is {{ {} }}", form())),
        None => Ok(own),
    }
}

/// Reads `text` as the same type of value as the author's sample, if there is one.
fn value(text: &str, sample: Option<&Value>) -> Result<Value, String> {
    let list = || spelling::list(text, Commas::Separate).map(|list| flattened(&list));
    match sample {
        Some(Value::Str(_)) => Ok(text.into()),
        Some(sample @ Value::List(_)) => {
            let list = list()?;
            let is_numeric = sample.leaves().iter().all(|leaf| leaf.as_f64().is_some());
            match list.leaves().iter().find_map(|leaf| leaf.as_str()) {
                Some(word) if is_numeric => Err(crate::text::number::Unreadable::NotANumber.explain(word)),
                _ => Ok(list),
            }
        }
        Some(_) => spelling::number(text),
        None => spelling::number(text).or_else(|_| list()),
    }
}
