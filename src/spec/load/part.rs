//! A `[[part]]` table.

use super::draws;
use super::exercise::{Names, work_file};
use super::mistake;
use super::reader::Reader;
use crate::spec::raw::{At, KindName, LabTable, PartTable, Text};
use crate::spec::{CaseSpec, DrawnCalls, Form, LabPart, Part, PartKind, Place, RESULT, Rule, Sql, Typed};
use crate::text::is_name;

pub fn read(
    reader: &Reader<'_>,
    raw: &At<PartTable>,
    id: &str,
    names: &Names<'_>,
    lab: Option<&At<LabTable>>,
    has_results: bool,
) -> Part {
    let part = PartReader { reader, raw, has_results, at: reader.at(raw) };
    let name = raw.kind.unwrap_or_default();
    part.refuse_other_kinds_keys(name);
    let kind = match name {
        KindName::Written => PartKind::Written,
        KindName::Example => PartKind::Example { fields: part.fields() },
        KindName::Sql => PartKind::Sql(part.sql(names)),
        KindName::Lab => PartKind::Lab(part.lab(names, lab)),
        _ => PartKind::Typed(part.typed(name, id, names)),
    };
    // With no case, nothing defines the names in a lab part's formulas.
    let lacks_cases = matches!(&kind, PartKind::Lab(LabPart::Drawn(calls)) if calls.cases.is_empty());
    let lost_before = reader
        .lost_names
        .replace(reader.lost_names.get() || lacks_cases || reader.is_spoiled(&part.at, &["fields"]));
    // What the reference answer may use, and what stands for the student's answer.
    let (inputs, own): (Vec<&str>, Vec<&str>) = match &kind {
        PartKind::Lab(LabPart::Drawn(calls)) => {
            ([&in_every(&calls.cases)[..], &names.fixed].concat(), vec![RESULT])
        }
        PartKind::Example { fields } if !fields.is_empty() => {
            ([&names.shown[..], &names.earlier].concat(), fields.iter().map(String::as_str).collect())
        }
        _ => ([&names.shown[..], &names.earlier].concat(), vec![id]),
    };
    if matches!(kind, PartKind::Typed(_) | PartKind::Example { .. }) {
        part.needed_to_judge(&raw.answer, "answer");
    }
    if matches!(kind, PartKind::Example { .. }) {
        part.needed_to_judge(&raw.condition.first(), "condition");
    }
    let scopes =
        mistake::Scopes { shown: &names.shown, inputs: &inputs, judged: &[&inputs[..], &own].concat() };
    let part = Part {
        id: id.to_owned(),
        ask: reader.template(raw.ask.as_ref(), &names.shown).unwrap_or_default(),
        hint: reader.template(raw.hint.as_ref(), &names.shown),
        answer: reader.formula(raw.answer.as_ref(), &inputs),
        also: raw.also.iter().filter_map(|source| reader.formula(Some(source), &inputs)).collect(),
        conditions: mistake::conditions(reader, raw, &scopes),
        mistakes: mistake::mistakes(reader, raw, &scopes),
        withheld: raw.withheld,
        rule: Rule::default(),
        at: part.at,
        kind,
    };
    reader.lost_names.set(lost_before);
    part
}

/// The names that every case draws.
fn in_every(cases: &[CaseSpec]) -> Vec<&str> {
    let first = cases.iter().take(1).flat_map(|case| &case.draws.values).map(|(name, _)| name.as_str());
    first.filter(|name| cases.iter().all(|case| case.draws.defines(name))).collect()
}

fn is_set(flag: &Option<At<bool>>) -> bool {
    flag.as_deref() == Some(&true)
}

struct PartReader<'a> {
    reader: &'a Reader<'a>,
    raw: &'a PartTable,
    /// Whether stored results stand in for the solution and the reference query.
    has_results: bool,
    at: Place,
}

impl PartReader<'_> {
    fn needed_to_judge<'v, T>(&self, value: &'v Option<T>, key: &str) -> Option<&'v T> {
        if self.raw.withheld { value.as_ref() } else { self.reader.required(value, key, &self.at) }
    }

    fn refuse_other_kinds_keys(&self, kind: KindName) {
        use KindName::*;
        fn offset<T>(value: &Option<At<T>>) -> Option<usize> {
            value.as_ref().map(At::offset)
        }
        let raw = self.raw;
        let typed = &[Number, List, Choice, Grouping];
        // A built-in check brings its own cases and judges them itself.
        let drawn: &[KindName] = if raw.check.is_some() { &[] } else { &[Lab] };
        let keys: [(&str, Option<usize>, &[KindName]); 29] = [
            ("answer", offset(&raw.answer), &[typed, drawn, &[Example]].concat()),
            ("also", raw.also.first().map(At::offset), &[typed, drawn].concat()),
            ("routes", raw.routes.first().map(At::offset), &[Number, List]),
            ("share", offset(&raw.share), &[Number, List]),
            ("possible", offset(&raw.possible), typed),
            ("figures", offset(&raw.figures), typed),
            ("any_order", offset(&raw.any_order), &[List]),
            ("groups", offset(&raw.groups), &[List]),
            ("options", offset(&raw.options), &[Choice]),
            ("items", offset(&raw.items), &[Grouping]),
            ("numbered", offset(&raw.numbered), &[Grouping]),
            ("fields", offset(&raw.fields), &[Example]),
            ("condition", raw.condition.first().map(At::offset), &[drawn, &[Example]].concat()),
            ("file", offset(&raw.file), &[Sql]),
            ("starter", offset(&raw.starter), &[Sql]),
            ("schema", offset(&raw.schema), &[Sql]),
            ("query", offset(&raw.query), &[Sql]),
            ("ordered", offset(&raw.ordered), &[drawn, &[Sql]].concat()),
            ("null_is_zero", offset(&raw.null_is_zero), &[Sql]),
            ("key", offset(&raw.key), &[Sql]),
            ("check", offset(&raw.check), &[Lab]),
            ("function", offset(&raw.function), if raw.check.is_some() { &[Lab] } else { &[] }),
            ("call", offset(&raw.call), drawn),
            ("raises", offset(&raw.raises), drawn),
            ("unchanged", offset(&raw.unchanged), drawn),
            ("grouping", offset(&raw.grouping), drawn),
            ("extra_keys", offset(&raw.extra_keys), drawn),
            ("case", raw.case.first().map(At::offset), &[drawn, &[Sql]].concat()),
            ("mistake", raw.mistake.first().map(At::offset), &[&typed[..], &[Example, Sql, Lab]].concat()),
        ];
        for (key, offset, kinds) in keys {
            if let Some(offset) = offset.filter(|_| !kinds.contains(&kind)) {
                let kind = format!("{kind:?}").to_lowercase();
                let message =
                    format!("`{key}` has no effect on this {kind} part; remove it, or change `kind`");
                self.reader.report(&self.reader.at_offset(offset), message);
            }
        }
    }

    fn typed(&self, kind: KindName, id: &str, names: &Names<'_>) -> Typed {
        let (reader, raw) = (self.reader, self.raw);
        let form = match kind {
            KindName::List => {
                Some(Form::List { any_order: is_set(&raw.any_order), groups: is_set(&raw.groups) })
            }
            KindName::Choice => reader.required(&raw.options, "options", &self.at).and_then(|options| {
                let source = draws::source(reader, options)?;
                Some(Form::Choice { options: reader.formula_at(&source, reader.at(options), &names.shown)? })
            }),
            KindName::Grouping => {
                reader.formula(reader.required(&raw.items, "items", &self.at), &names.shown).map(|items| {
                    Form::Grouping { items, numbered: reader.formula(raw.numbered.as_ref(), &names.shown) }
                })
            }
            _ => None,
        };
        let inputs = [&names.shown[..], &names.earlier].concat();
        Typed {
            routes: raw.routes.iter().filter_map(|route| reader.formula(Some(route), &inputs)).collect(),
            form: form.unwrap_or(Form::Number),
            share: is_set(&raw.share),
            possible: reader.formula(raw.possible.as_ref(), &[&names.shown[..], &[id]].concat()),
            figures: raw.figures.as_deref().cloned().unwrap_or_default(),
        }
    }

    fn fields(&self) -> Vec<String> {
        let fields = self.raw.fields.as_deref().cloned().unwrap_or_default();
        for field in fields.iter().filter(|field| !is_name(field)) {
            self.reader
                .report(&self.at, format!("the field `{field}` is not a name; use letters, digits and `_`"));
        }
        fields
    }

    fn cases(&self, call: Option<Option<&Text>>, names: &Names<'_>) -> Vec<CaseSpec> {
        self.needed_to_judge(&self.raw.case.first(), "case");
        self.raw.case.iter().map(|case| draws::case(self.reader, case, call, &names.fixed)).collect()
    }

    fn sql(&self, names: &Names<'_>) -> Sql {
        let (reader, raw) = (self.reader, self.raw);
        let text = |text: Option<&Text>| text.map(|text| text.trim().to_owned()).unwrap_or_default();
        if raw.starter.is_some() {
            reader.required(&raw.file, "file", &self.at);
        }
        if let Some(key) = raw.key.as_ref().filter(|key| ***key == 0) {
            reader.report(&reader.at(key), "columns count from 1; use 1 for the first");
        }
        Sql {
            file: raw.file.as_ref().map(|name| work_file(reader, name, raw.starter.as_ref())),
            schema: text(reader.required(&raw.schema, "schema", &self.at)),
            query: text(if self.has_results {
                raw.query.as_ref()
            } else {
                self.needed_to_judge(&raw.query, "query")
            }),
            ordered: is_set(&raw.ordered),
            null_is_zero: is_set(&raw.null_is_zero),
            key: raw.key.as_deref().map(|key| key.saturating_sub(1)),
            cases: self.cases(None, names),
        }
    }

    fn lab(&self, names: &Names<'_>, lab: Option<&At<LabTable>>) -> LabPart {
        let raw = self.raw;
        if lab.is_none() && !self.reader.is_spoiled(&self.reader.at_offset(0), &["lab"]) {
            self.reader.report(&self.at, "a lab part needs a program to call; add a [lab] table");
        }
        if let Some(check) = &raw.check {
            let function =
                self.reader.required(&raw.function, "function", &self.at).map(|name| name.to_string());
            if function.as_ref().is_some_and(|name| !is_name(name)) {
                self.reader.report(&self.at, "`function` is not a name; use letters, digits and `_`");
            }
            return LabPart::Checked { check: **check, function: function.unwrap_or_default() };
        }
        let has_judge = raw.answer.is_some()
            || raw.raises.is_some()
            || !raw.condition.is_empty()
            || self.reader.is_spoiled(&self.at, &["answer", "raises", "condition"]);
        let lacks_solution = |lab: &At<LabTable>| {
            lab.solution.is_none() && !self.reader.is_spoiled(&self.reader.at(lab), &["solution"])
        };
        if !has_judge && !raw.withheld && !self.has_results && lab.is_some_and(lacks_solution) {
            let remedy =
                "give it an `answer`, a `condition`, `raises` or a `check`, or give [lab] a `solution`";
            self.reader.report(&self.at, format!("nothing judges this part; {remedy}"));
        }
        if let Some(raises) =
            raw.raises.as_ref().filter(|_| raw.answer.is_some() || !raw.condition.is_empty())
        {
            let message =
                "calls that raise have no result to judge; move `answer` and `condition` to another part";
            self.reader.report(&self.reader.at(raises), message);
        }
        if let Some(also) = raw
            .also
            .first()
            .filter(|_| raw.answer.is_none() && (raw.raises.is_some() || !raw.condition.is_empty()))
        {
            let message = "`also` adds to an `answer` or to the solution's result, and this part uses neither; remove it";
            self.reader.report(&self.reader.at(also), message);
        }
        let has_call = !self.reader.is_spoiled(&self.at, &["call"]);
        LabPart::Drawn(DrawnCalls {
            cases: self.cases(has_call.then_some(raw.call.as_ref()), names),
            raises: raw.raises.as_ref().map(|name| name.to_string()),
            unchanged: is_set(&raw.unchanged),
            grouping: is_set(&raw.grouping),
            extra_keys: is_set(&raw.extra_keys),
            ordered: raw.ordered.as_deref().copied(),
        })
    }
}
