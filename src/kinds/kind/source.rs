//! One `[[part]]` as it is being loaded.

use super::keys::CommonKeys;
use super::mistakes::{self, Recognition, Scopes};
use crate::language::Language;
use crate::report::Kind;
use crate::spec::read::{At, LabTable, Reader, Text, draws};
use crate::spec::{CaseSpec, Part, Place, Rule};

/// The keys that every part may have.
const ALWAYS: [&str; 4] = ["id", "ask", "hint", "withheld"];

/// The names that a part's formulas may use.
pub struct Names<'a> {
    /// The givens and `[let]`s: what may be shown to a student who has not answered yet.
    pub shown: Vec<&'a str>,
    /// The givens that no variant changes.
    pub fixed: Vec<&'a str>,
    /// The earlier parts that a formula may name, for follow-through.
    pub earlier: Vec<&'a str>,
}

/// The exercise around a part.
pub struct Surroundings<'a> {
    pub reader: &'a Reader<'a>,
    pub names: &'a Names<'a>,
    pub lab: Option<&'a At<LabTable>>,
    pub language: Option<&'a dyn Language>,
    /// Whether this is a students' copy, in which stored results stand in for solutions.
    pub has_results: bool,
}

pub struct PartSource<'a> {
    pub around: Surroundings<'a>,
    /// The part's `kind`.
    pub name: &'a str,
    pub id: &'a str,
    pub keys: &'a CommonKeys,
    /// Every key that the author gave, of whichever kind, with its offset.
    pub given: Vec<(&'static str, usize)>,
    pub at: Place,
}

/// How the formulas of a part's answer, conditions and mistakes are read.
pub struct Formulas<'a> {
    /// What the reference answer may name.
    pub inputs: Vec<&'a str>,
    /// The names of the student's answer.
    pub own: Vec<&'a str>,
    /// Whether a key that defines names was faulty. Unknown names then go unreported, as it may have defined them.
    pub hides_unknown_names: bool,
    pub recognition: Recognition,
}

pub fn is_set(flag: &Option<At<bool>>) -> bool {
    flag.as_deref() == Some(&true)
}

impl<'a> PartSource<'a> {
    /// Reports each key that was given and is not one of these.
    pub fn allow_only(&self, keys: &[&[&str]]) {
        let reader = self.around.reader;
        for (key, offset) in
            self.given.iter().filter(|(key, _)| !ALWAYS.contains(key) && !keys.concat().contains(key))
        {
            let message =
                format!("`{key}` has no effect on this {} part; remove it, or change `kind`", self.name);
            reader.report(&reader.at_offset(*offset), message);
        }
    }

    /// A key that is required, unless the part is withheld.
    pub fn needed_to_judge<'v, T>(&self, value: &'v Option<T>, key: &str) -> Option<&'v T> {
        if is_set(&self.keys.withheld) {
            value.as_ref()
        } else {
            self.around.reader.required(value, key, &self.at)
        }
    }

    /// Reads the `case` tables. `call` is `None` for SQL, and for a lab holds the part's own `call`, if any.
    pub fn cases(&self, call: Option<Option<&Text>>) -> Vec<CaseSpec> {
        let Surroundings { reader, names, .. } = self.around;
        self.needed_to_judge(&self.keys.case.first(), "case");
        self.keys.case.iter().map(|case| draws::case(reader, case, call, &names.fixed)).collect()
    }

    /// Reports a part that needs a `[lab]`, if there is none.
    pub fn require_lab(&self, cause: &str) {
        let Surroundings { reader, lab, .. } = self.around;
        if lab.is_none() && !reader.was_reported(&reader.at_offset(0), &["lab"]) {
            reader.report(&self.at, format!("{cause}; add a [lab] table"));
        }
    }

    /// Formulas that see the givens and the earlier parts, and the student's answer under the part's id.
    pub fn formulas(&self, recognition: Recognition) -> Formulas<'a> {
        let Names { shown, earlier, .. } = self.around.names;
        Formulas {
            inputs: [&shown[..], earlier].concat(),
            own: vec![self.id],
            hides_unknown_names: false,
            recognition,
        }
    }

    /// Reads the keys that kinds share. `details` is the kind's own value.
    pub fn part(
        &self,
        kind: Kind,
        details: impl std::any::Any + Send + Sync,
        formulas: Formulas<'_>,
    ) -> Part {
        let (Surroundings { reader, names, .. }, keys) = (&self.around, self.keys);
        let Formulas { inputs, own, hides_unknown_names, recognition } = formulas;
        let had_lost_names =
            reader.hides_unknown_names.replace(reader.hides_unknown_names.get() || hides_unknown_names);
        let scopes = Scopes { shown: &names.shown, inputs: &inputs, judged: &[&inputs[..], &own].concat() };
        let part = Part {
            id: self.id.to_owned(),
            ask: reader.template(keys.ask.as_ref(), &names.shown).unwrap_or_default(),
            hint: reader.template(keys.hint.as_ref(), &names.shown),
            kind,
            details: Box::new(details),
            file: None,
            cell: keys.cell.as_ref().map(|tag| tag.to_string()),
            answer: reader.formula(keys.answer.as_ref(), &inputs),
            also: keys
                .also
                .iter()
                .filter(|_| !matches!(recognition, Recognition::Expression))
                .filter_map(|source| reader.formula(Some(source), &inputs))
                .collect(),
            conditions: mistakes::conditions(reader, keys, &scopes),
            mistakes: mistakes::mistakes(reader, keys, &scopes, recognition),
            built_in_mistakes: if let Recognition::Check(ids) = recognition { ids } else { &[] },
            withheld: is_set(&keys.withheld),
            rule: Rule::default(),
            at: self.at.clone(),
        };
        reader.hides_unknown_names.set(had_lost_names);
        part
    }
}
