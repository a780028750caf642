//! One TOML file being read: its lines, its formulas, and the problems found in it.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::{At, Text};
use crate::formula::constant;
use crate::spec::course::is_plain_path;
use crate::spec::template::split_hole;
use crate::spec::{Course, Expr, FORMAT, Place, Problem, Template, WorkFile, is_id};
use crate::text::{decode, nearest, suggest};

/// The most faulty keys reported in one file, since each costs another parse.
const MAX_KEY_PROBLEMS: usize = 50;

#[derive(Default)]
pub struct LoadLog {
    pub problems: RefCell<Vec<Problem>>,
    pub sources: RefCell<Vec<(String, Vec<u8>)>>,
}

impl LoadLog {
    pub fn add(&self, problem: Problem) {
        self.problems.borrow_mut().push(problem);
    }

    fn read(&self, course: &Course, path: &str, named_at: &Place) -> Option<Vec<u8>> {
        let failed =
            |error| self.add(named_at.problem(format!("cannot read {path}: {error}; check the name")));
        let bytes = course.read(path).map_err(failed).ok()?.into_owned();
        self.sources.borrow_mut().push((path.to_owned(), bytes.clone()));
        Some(bytes)
    }
}

pub struct Reader<'a> {
    course: &'a Course,
    log: &'a LoadLog,
    pub path: String,
    file: Place,
    text: String,
    line_ends: Vec<usize>,
    /// Faulty keys that were removed, each with its table's line, so that they are not reported again as missing.
    reported: RefCell<Vec<(usize, String)>>,
    /// Whether a faulty key that defines names was removed. Unknown names then go unreported.
    pub hides_unknown_names: Cell<bool>,
    /// Every name that the exercise defines. Even where it is out of scope, none falls back to a constant.
    pub own_names: RefCell<Vec<String>>,
}

impl<'a> Reader<'a> {
    pub fn open(course: &'a Course, path: String, log: &'a LoadLog) -> Option<Self> {
        let file = course.place(&path);
        let text = decode(&log.read(course, &path, &file)?);
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let (reported, hides_unknown_names, own_names) = Default::default();
        Some(Self { course, log, path, file, text, line_ends, reported, hides_unknown_names, own_names })
    }

    /// The file's tables, if it is valid TOML.
    pub fn document(&self) -> Option<Spanned<DeTable<'_>>> {
        let (table, syntax_errors) = DeTable::parse_recoverable(&self.text);
        let mut errors: Vec<_> = syntax_errors.iter().map(|e| (self.at_error(e), e.message())).collect();
        errors.sort_by_key(|(at, _)| at.line);
        errors.dedup_by_key(|(at, _)| at.line);
        // What follows a slip is often misread, so a later line counts only if it is faulty on its own.
        let is_faulty = |at: &Place| self.text.lines().nth(at.line - 1).is_some_and(is_broken_entry);
        let later = errors.iter().take(MAX_KEY_PROBLEMS).skip(1).filter(|(at, _)| is_faulty(at));
        for (at, message) in errors.first().into_iter().chain(later) {
            self.report(at, format!("this is not valid TOML: {message}; fix the line"));
        }
        errors.is_empty().then_some(table)
    }

    /// Serde stops at the first bad key, so each one is reported and taken out, and serde tries again.
    pub fn parse<T: DeserializeOwned>(&self) -> Option<T> {
        if let Ok(parsed) = T::deserialize(Deserializer::from(self.document()?)) {
            return Some(parsed);
        }
        let mut table = self.document()?;
        for _ in 0..MAX_KEY_PROBLEMS {
            let error = match T::deserialize(Deserializer::from(table.clone())) {
                Ok(parsed) => return Some(parsed),
                Err(error) => error,
            };
            let removed = error.span().and_then(|span| remove_entry(table.get_mut(), 0, span.start));
            let (message, meant) = reworded(error.message(), removed.as_ref().map_or("this", |(_, key)| key));
            self.report(&self.at_error(&error), message);
            let (owner, key) = removed?;
            self.reported.borrow_mut().push((self.at_offset(owner).line, meant.unwrap_or(key)));
        }
        None
    }

    /// Whether one of these keys of the table at `owner` has been reported as faulty or misspelt.
    pub fn was_reported(&self, owner: &Place, keys: &[&str]) -> bool {
        self.reported.borrow().iter().any(|(line, key)| *line == owner.line && keys.contains(&key.as_str()))
    }

    pub fn has_reported_keys(&self) -> bool {
        !self.reported.borrow().is_empty()
    }

    pub fn problem_count(&self) -> usize {
        self.log.problems.borrow().len()
    }

    fn at_error(&self, error: &toml::de::Error) -> Place {
        self.at_offset(error.span().map_or(0, |span| span.start))
    }

    pub fn at_offset(&self, offset: usize) -> Place {
        Place { file: self.file.file.clone(), line: self.line_ends.partition_point(|end| *end < offset) + 1 }
    }

    pub fn at<T>(&self, value: &At<T>) -> Place {
        self.at_offset(value.offset())
    }

    /// Where an item of the list at `offset` is written.
    pub fn at_text(&self, item: &str, offset: usize) -> Place {
        self.at_offset(offset + self.text[offset..].find(item).unwrap_or(0))
    }

    pub fn report(&self, at: &Place, message: impl Display) {
        self.log.add(at.problem(message));
    }

    pub fn required<'v, T>(&self, value: &'v Option<T>, key: &str, owner: &Place) -> Option<&'v T> {
        if value.is_none() && !self.was_reported(owner, &[key]) {
            self.report(owner, format!("`{key}` is missing; add it"));
        }
        value.as_ref()
    }

    pub fn check_format(&self, format: &Option<At<u32>>) {
        match format {
            Some(format) if **format == FORMAT => {}
            Some(format) => self.report(
                &self.at(format),
                format!(
                    "this labcheck reads format {FORMAT}, not {}; correct it, or upgrade labcheck",
                    **format
                ),
            ),
            None if self.was_reported(&self.at_offset(0), &["format"]) => {}
            None => self
                .report(&self.at_offset(0), format!("`format` is missing; start with `format = {FORMAT}`")),
        }
    }

    pub fn number(&self, value: Option<&At<f64>>, range: RangeInclusive<f64>) -> Option<f64> {
        let value = value?;
        if !range.contains(value) {
            let (low, high) = range.into_inner();
            self.report(&self.at(value), format!("{} is out of range; use {low} to {high}", **value));
            return None;
        }
        Some(**value)
    }

    /// The bytes of a file in this spec's folder.
    pub fn beside(&self, name: &str, named_at: &Place) -> Option<Vec<u8>> {
        let folder = self.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        self.log.read(self.course, &format!("{folder}/{name}"), named_at)
    }

    pub fn work_file(&self, name: &Text, starter: Option<&Text>) -> WorkFile {
        if !is_plain_path(name) || name.contains(['/', '\\']) {
            self.report(&self.at(name), "this is not a plain file name; leave folders out of it");
        }
        WorkFile {
            name: name.to_string(),
            starter: starter.and_then(|s| self.text_beside(s)).unwrap_or_default(),
        }
    }

    pub fn text_beside(&self, name: &Text) -> Option<String> {
        self.beside(name, &self.at(name)).map(|bytes| decode(&bytes))
    }

    /// The text of a file beside the spec, with no report if it cannot be read.
    pub fn peek_beside(&self, name: &str) -> Option<String> {
        let folder = self.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let bytes = is_plain_path(name).then(|| self.course.read(&format!("{folder}/{name}")))?;
        Some(decode(&bytes.ok()?))
    }

    /// The built-in packs' formulas are checked by the tests, and not again at every start.
    pub fn checks_formulas(&self) -> bool {
        !matches!(self.course, Course::BuiltIn)
    }

    /// A formula that may use the `known` names, and may draw at random.
    pub fn random_formula(&self, source: &str, at: Place, known: &[&str]) -> Option<Expr> {
        let formula = Expr::new(source, at);
        if !self.checks_formulas() {
            return Some(formula);
        }
        if formula.formula().map_err(|problem| self.log.add(problem)).ok()?.xors_a_number() {
            self.log.add(formula.failure("`^` is exclusive or, as in Python; for a power, write `**`"));
        }
        let is_constant =
            |name: &str| constant(name).is_some() && !self.own_names.borrow().iter().any(|own| own == name);
        let unknown = formula.names().filter(|name| !known.contains(name) && !is_constant(name));
        for name in unknown.filter(|_| !self.hides_unknown_names.get()) {
            let remedy = suggest(name, known.iter().copied());
            self.log.add(formula.failure(format!("`{name}` is not known here; {remedy}")));
        }
        Some(formula)
    }

    pub fn formula_at(&self, source: &str, at: Place, known: &[&str]) -> Option<Expr> {
        let formula = self.random_formula(source, at, known)?;
        if self.checks_formulas() && formula.is_random() {
            self.log.add(formula.failure("nothing is random here; draw the value in [variant] or in a case"));
        }
        Some(formula)
    }

    pub fn formula(&self, source: Option<&Text>, known: &[&str]) -> Option<Expr> {
        source.and_then(|source| self.formula_at(source, self.at(source), known))
    }

    pub fn template(&self, text: Option<&Text>, known: &[&str]) -> Option<Template> {
        text.map(|text| self.template_at(text, text.offset(), known))
    }

    pub fn template_at(&self, mut text: &str, mut offset: usize, known: &[&str]) -> Template {
        let mut holes = Vec::new();
        while let Some((before, hole)) = split_hole(text) {
            // The file holds the same holes in the same order, which gives each its line.
            offset += self.text[offset..].find("{{").unwrap_or(0);
            let Some((source, rest)) = hole else {
                self.report(&self.at_offset(offset), "`{{` is never closed; add `}}`, or write `{ {`");
                break;
            };
            let formula = self.formula_at(source, self.at_offset(offset), known);
            holes.extend(formula.map(|formula| (before.to_owned(), formula)));
            offset += self.text[offset..].find("}}").unwrap_or(0);
            text = rest;
        }
        Template { holes, tail: text.to_owned() }
    }
}

/// Whether a line is a whole `key = value`, and not a valid one.
fn is_broken_entry(line: &str) -> bool {
    let goes_on =
        line.trim_end().ends_with(['[', '{', ',']) || line.contains("'''") || line.contains("\"\"\"");
    !goes_on
        && line.split_once('=').is_some_and(|(key, _)| is_id(key.trim()))
        && DeTable::parse(line).is_err()
}

/// Serde's complaint about `key` in an author's words, and the key that a misspelt one was meant to be.
fn reworded(message: &str, key: &str) -> (String, Option<String>) {
    let mut quoted = message.split('`').skip(1).step_by(2);
    if message.starts_with("unknown")
        && let Some(name) = quoted.next()
    {
        let known: Vec<&str> = quoted.collect();
        let remedy = suggest(name, known.iter().copied());
        if message.starts_with("unknown variant") {
            return (format!("unknown {key} `{name}`; {remedy}"), None);
        }
        return (format!("unknown key `{name}`; {remedy}"), nearest(name, &known).map(str::to_owned));
    }
    let wanted = match message.rsplit_once("expected ").map_or("", |(_, wanted)| wanted) {
        "a string" => "text in quotes",
        "a boolean" => "true or false",
        "f64" => "a number",
        "u32" | "usize" => "a whole number",
        "a sequence" if matches!(key, "part" | "mistake" | "condition" | "case") => {
            "a list of tables, each headed with [[…]]"
        }
        "a sequence" => "a list",
        wanted if wanted == "a map" || wanted.starts_with("struct") => "a table",
        _ => return (format!("`{key}` cannot be read: {message}; correct the value"), None),
    };
    (format!("`{key}` has the wrong type; give {wanted}"), None)
}

/// Removes the innermost entry whose key or value lies at `offset`, and gives its table's offset and its key.
fn remove_entry(table: &mut DeTable<'_>, owner: usize, offset: usize) -> Option<(usize, String)> {
    fn remove_within(value: &mut Spanned<DeValue<'_>>, offset: usize) -> Option<(usize, String)> {
        let start = value.span().start;
        match value.get_mut() {
            DeValue::Table(table) => remove_entry(table, start, offset),
            DeValue::Array(items) => items.iter_mut().find_map(|item| remove_within(item, offset)),
            _ => None,
        }
    }
    let key_at = |(key, _): (&Spanned<_>, _)| key.span().contains(&offset).then(|| Clone::clone(key));
    let mut key = table.iter().find_map(key_at);
    if key.is_none() {
        if let Some(removed) = table.iter_mut().find_map(|(_, value)| remove_within(value, offset)) {
            return Some(removed);
        }
        key = table.iter().find(|(_, value)| value.span().contains(&offset)).map(|(key, _)| key.clone());
    }
    let key = key?;
    table.remove(&key).map(|_| (owner, key.get_ref().to_string()))
}
