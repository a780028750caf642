//! A student's typed and written answers, matched to the pack's parts.

pub mod edit;
pub mod matching;
mod scan;
pub mod spelling;

use std::collections::HashMap;

use scan::{Entry, Vocabulary};

use crate::report::Kind;
use crate::report::Location;
use crate::spec::Pack;
use crate::text::{clip, count, is_invisible, likeness};

pub const TOML_FILE: &str = "answers.toml";
pub const JSON_FILE: &str = "answers.json";

const SETTINGS: [&str; 2] = ["pack", "student"];
/// Keys with which people sign their work.
const SIGNATURES: [&str; 9] =
    ["name", "names", "author", "title", "date", "id", "email", "course", "section"];
/// A longer line above the first heading is more than a name or a title.
const MAX_TITLE_BYTES: usize = 100;
const MAX_TITLE_WORDS: usize = 12;
/// Only this many lines that fit no part get a remark each. The rest share one note.
const MAX_UNKNOWN_KEYS: usize = 40;

/// What a student gave for one part.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// The text of each field; a plain value is the field with no name.
    pub fields: Vec<(String, String)>,
    /// Why the answer cannot be used, with its line.
    pub damage: Option<String>,
    /// Remarks on lines that fit no part but may have been meant for this one.
    pub remarks: Vec<String>,
    /// For a written answer: the lines below it that fit no part, so that the marker sees them.
    pub below: Vec<String>,
    pub location: Option<Location>,
    is_written: bool,
}

impl Answer {
    pub fn is_blank(&self) -> bool {
        self.damage.is_none() && self.fields.iter().all(|(_, text)| spelling::is_blank(text))
    }

    /// The answer as one text.
    pub fn text(&self) -> String {
        let filled = self.fields.iter().filter(|(_, text)| !text.is_empty());
        if self.fields.iter().all(|(name, _)| name.is_empty()) {
            return filled.map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("\n\n");
        }
        format!(
            "{{ {} }}",
            filled.map(|(name, text)| format!("{name} = {text}")).collect::<Vec<_>>().join(", ")
        )
    }
}

#[derive(Debug, Default)]
pub struct Answers {
    /// The `pack` and `student` lines.
    pub pack: Option<String>,
    pub student: Option<String>,
    pub notes: Vec<String>,
    /// The places of text that belongs to no part, and may be an answer.
    pub strays: Vec<Location>,
    /// By `exercise.part`, in lower case.
    parts: HashMap<String, Answer>,
}

pub struct AnswersFile<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub is_json: bool,
}

/// Parses a line such as `pack = "g15"`. A value with a space in it is prose, not a setting.
fn setting_line(line: &str) -> Option<(&'static str, String)> {
    let (key, value) = line.split('#').next()?.split_once(['=', ':'])?;
    let bare = |text: &str| {
        text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c) || "{}\"'“”".contains(c)).to_owned()
    };
    let key = SETTINGS.into_iter().find(|setting| setting.eq_ignore_ascii_case(&bare(key)))?;
    Some((key, bare(value))).filter(|(_, value)| !value.is_empty() && !value.contains(' '))
}

/// The pack that an answers file names. It must be known before the file can be read.
pub fn named_pack(file: &AnswersFile<'_>) -> Option<String> {
    let mut settings = file.text.split(['\n', ',']).filter_map(setting_line);
    settings.find_map(|(key, value)| (key == "pack").then_some(value))
}

/// Whether the entry is the setting `key`, in any section: one added at the end of the file lands in the last.
fn is_setting(entry: &Entry, key: &str) -> bool {
    entry.loose.is_none() && entry.path.rsplit('.').next().is_some_and(|name| name.eq_ignore_ascii_case(key))
}

fn setting(entry: &Entry) -> Option<String> {
    Some(entry.text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c) || c == '"').to_owned())
        .filter(|text| !text.is_empty())
}

impl Answers {
    /// Every line becomes part of an answer, a setting, or a remark that names it.
    pub fn read(file: &AnswersFile<'_>, pack: &Pack) -> Self {
        let keys = Keys::of(pack);
        let entries = if file.is_json { scan::json(file.text, &keys) } else { scan::toml(file.text, &keys) };
        let mut answers = Self::default();
        if let Some(last) = entries.get(scan::MAX_ENTRIES - 1) {
            answers.notes.push(format!(
                "{} has far too many lines, and was read up to line {}.",
                file.path, last.line
            ));
            answers.strays.push(location(file, last));
        }
        let mut unknown = Vec::new();
        let (mut last, mut last_written) = (None::<(&Key, usize)>, None::<&Key>);
        for (at, entry) in entries.iter().enumerate() {
            match keys.part_of(&entry.path.to_lowercase()) {
                Some((key, field)) => {
                    last = Some((key, entry.line));
                    last_written = Some(key)
                        .filter(|key| key.is_written)
                        .or(last_written.filter(|own| own.section == key.section));
                    add(answers.parts.entry(key.path.clone()).or_default(), file, entry, key, field)
                }
                None if is_setting(entry, "pack") => answers.pack = answers.pack.take().or(setting(entry)),
                None if is_setting(entry, "student") => answers.add_student(setting(entry)),
                None if spelling::is_blank(&entry.text) && entry.damage.is_none() => {}
                None => {
                    let typed = last.filter(|(key, line)| !key.is_written && line + 1 == entry.line);
                    if let Some((key, _)) =
                        typed.filter(|_| entry.loose.as_deref().is_some_and(goes_on_with_a_number))
                    {
                        let cause = format!(
                            "`{}` seems to go on in line {} of {}; put it on one line.",
                            key.name(),
                            entry.line,
                            file.path
                        );
                        answers.parts.entry(key.path.clone()).or_default().damage.get_or_insert(cause);
                    } else if let Some(key) = last_written.filter(|_| unknown.len() < MAX_UNKNOWN_KEYS) {
                        let end =
                            entries.get(at + 1).map_or(usize::MAX, |next| next.line.max(entry.line + 1));
                        let lines = file.text.lines().take(end - 1).skip(entry.line - 1);
                        let own = lines
                            .take_while(|line| !keys.is_section(line.trim_matches(['[', ']', '"', ' '])));
                        let own = own.filter(|line| {
                            !line.trim().is_empty() && !line.starts_with('#') && !file.is_json
                        });
                        answers
                            .parts
                            .entry(key.path.clone())
                            .or_default()
                            .below
                            .extend(own.map(str::to_owned));
                    }
                    unknown.push(entry);
                }
            }
        }
        let has_answers = !answers.parts.is_empty();
        let strays = unknown.iter().filter(|entry| !is_title(entry, &keys, has_answers));
        answers.strays.extend(strays.take(MAX_UNKNOWN_KEYS).map(|entry| location(file, entry)));
        unknown.iter().take(MAX_UNKNOWN_KEYS).for_each(|entry| answers.remark_on(entry, file, &keys));
        if let Some(entry) = unknown.get(MAX_UNKNOWN_KEYS) {
            let more = count(unknown.len() - MAX_UNKNOWN_KEYS, "more line");
            answers.notes.push(format!(
                "From line {} on, {} has {more} that belong to no part.",
                entry.line, file.path
            ));
        }
        answers
    }

    /// Whether the file holds nothing but what the blank form does.
    pub fn is_blank(&self) -> bool {
        self.strays.is_empty() && !self.has_any()
    }

    pub fn has_any(&self) -> bool {
        !self.parts.values().all(Answer::is_blank)
    }

    /// Adds the answers of a second file.
    pub fn extend(&mut self, other: Self) {
        self.pack = self.pack.take().or(other.pack);
        self.add_student(other.student);
        self.notes.extend(other.notes);
        self.strays.extend(other.strays);
        other.parts.into_iter().for_each(|(path, answer)| self.merge(path, answer));
    }

    pub fn get(&self, exercise: &str, part: &str) -> Option<&Answer> {
        self.parts.get(&format!("{exercise}.{part}").to_lowercase())
    }

    fn add_student(&mut self, id: Option<String>) {
        match (&self.student, id) {
            (Some(first), Some(id)) if first.to_lowercase() != id.to_lowercase() => self.notes.push(format!(
                "There are two `student` lines, `{}` and `{}`; the first was used.",
                clip(first, 40),
                clip(&id, 40)
            )),
            (None, id) => self.student = id,
            _ => {}
        }
    }

    fn remark_on(&mut self, entry: &Entry, file: &AnswersFile<'_>, keys: &Keys) {
        let place = format!("Line {} of {}", entry.line, file.path);
        let (section, name) = entry.path.rsplit_once('.').unwrap_or(("", &entry.path));
        let resemblance = |key: &Key| {
            let is_open = self.parts.get(&key.path).is_none_or(Answer::is_blank);
            2.0 * likeness(name, key.name())
                + likeness(section, &key.section)
                + if is_open { 0.25 } else { 0.0 }
        };
        let nearest = keys.0.iter().map(|key| (resemblance(key), key)).max_by(|a, b| a.0.total_cmp(&b.0));
        let nearest = nearest
            .map(|(_, key)| key)
            .filter(|key| entry.damage.is_none() || likeness(name, key.name()) > 0.6);
        let Some(key) = nearest else {
            let text = file.text.lines().nth(entry.line - 1).unwrap_or_default();
            return self
                .notes
                .push(format!("{place} is not a `key = value` line: `{}`.", clip(text.trim(), 60)));
        };
        let (name, section) = (clip(name, 40), clip(section, 40));
        if let Some(setting) = SETTINGS.into_iter().find(|setting| likeness(&name, setting) > 0.7) {
            return self
                .notes
                .push(format!("{place} has the unknown key `{name}`; is it meant to be `{setting}`?"));
        }
        let is_in_place = key.section.eq_ignore_ascii_case(&section);
        let under = if section.is_empty() { "no exercise".to_owned() } else { format!("`{section}`") };
        let remark = match (likeness(&name, key.name()) > 0.5, is_in_place) {
            (true, true) => {
                format!("{place} has the unknown key `{name}`; is it meant to be `{}`?", key.name())
            }
            (true, false) => format!(
                "{place} has `{name}` under {under}; is it meant to be `{}` under [\"{}\"]?",
                key.name(),
                key.section
            ),
            (false, true) => format!("{place} has the unknown key `{name}`."),
            (false, false) => {
                format!("{place} has `{name}` under {under}, which this pack does not ask for.")
            }
        };
        let answer = self.parts.entry(key.path.clone()).or_default();
        answer.location.get_or_insert_with(|| location(file, entry));
        answer.remarks.push(remark);
    }

    /// Merges one part's answers from the TOML and the JSON file. An answer wins over a blank.
    fn merge(&mut self, path: String, mut answer: Answer) {
        if let Some(earlier) = self.parts.remove(&path) {
            if answer.is_blank() || answer.text() == earlier.text() {
                answer = Answer { remarks: [earlier.remarks, answer.remarks].concat(), ..earlier };
            } else if answer.is_written {
                answer.fields.extend(earlier.fields);
            } else if !earlier.is_blank() {
                answer.damage =
                    Some(format!("{TOML_FILE} and {JSON_FILE} give different answers; keep one."));
            }
        }
        self.parts.insert(path, answer);
    }
}

/// Whether the line is like `/2` or `or 2`, which would change the number on the line above.
fn goes_on_with_a_number(line: &str) -> bool {
    let rest = line.trim().strip_prefix(['/', '*', '+', '^', '×']).or(line.trim().strip_prefix("or "));
    rest.is_some_and(|rest| spelling::number(rest).is_ok())
}

/// Whether a line that fits no part is a name or a title above the first heading.
fn is_title(entry: &Entry, keys: &Keys, has_answers: bool) -> bool {
    let resembles_a_part = keys
        .0
        .iter()
        .any(|key| likeness(entry.path.rsplit('.').next().unwrap_or_default(), key.name()) > 0.7);
    let text = entry.loose.as_ref().unwrap_or(&entry.text).trim();
    let is_sentence =
        text.ends_with(['.', '?', '!', ',']) && text.split_whitespace().count() > MAX_TITLE_WORDS / 2;
    let is_short =
        text.len() <= MAX_TITLE_BYTES && text.split_whitespace().count() <= MAX_TITLE_WORDS && !is_sentence;
    entry.is_above_headings
        && is_short
        && (SIGNATURES.contains(&&*entry.path.to_lowercase()) || (has_answers && !resembles_a_part))
}

fn location(file: &AnswersFile<'_>, entry: &Entry) -> Location {
    Location::new(file.path, Some(entry.line))
}

fn add(answer: &mut Answer, file: &AnswersFile<'_>, entry: &Entry, key: &Key, field: &str) {
    answer.is_written = key.is_written;
    let first_line = answer.location.get_or_insert_with(|| location(file, entry)).line.unwrap_or(0);
    let is_clash = |(name, _): &(String, String)| name == field || name.is_empty() || field.is_empty();
    if key.is_written || answer.damage.is_some() {
        // A written answer goes to the marker even if damaged, and other answers keep their first damage.
    } else if let Some(damage) = entry.damage {
        answer.damage = Some(format!("Line {} of {} cannot be read: {damage}.", entry.line, file.path));
    } else if answer.fields.iter().take(MAX_UNKNOWN_KEYS).any(is_clash) {
        let lines = format!("on line {first_line} and line {} of {}", entry.line, file.path);
        answer.damage = Some(format!("`{}` is given twice, {lines}; keep one.", key.name()));
    }
    let text = if entry.escaped {
        unescaped(&entry.text, key.is_written && !file.is_json)
    } else {
        entry.text.clone()
    };
    answer.fields.push((field.to_owned(), text.trim().to_owned()));
}

/// The text with its escapes applied, or as it stands if its backslashes are not escapes.
fn unescaped(text: &str, may_be_latex: bool) -> String {
    if !text.contains('\\') {
        return text.to_owned();
    }
    let commands = ["\\b", "\\f", "\\r", "\\e", "\\t", "\\ne", "\\nu", "\\nabla", "\\not"];
    let singles = text.replace("\\\\", "");
    let has = |commands: &[&str]| commands.iter().any(|command| singles.contains(command));
    if has(&["\\frac", "\\tfrac", "\\times", "\\right", "\\bar{"]) || (may_be_latex && has(&commands)) {
        return text.replace("\\\"", "\"");
    }
    let as_toml = || {
        let quoted = format!("\"\"\"{text} \"\"\"");
        Some(toml::de::DeValue::parse(&quoted).ok()?.get_ref().as_str()?.to_owned())
    };
    serde_json::from_str(&format!("\"{text}\"")).ok().or_else(as_toml).unwrap_or_else(|| text.to_owned())
}

struct Key {
    section: String,
    /// `exercise.part`, in lower case.
    path: String,
    is_written: bool,
    is_query: bool,
}

impl Key {
    fn name(&self) -> &str {
        &self.path[self.section.len() + 1..]
    }
}

struct Keys(Vec<Key>);

impl Keys {
    fn of(pack: &Pack) -> Self {
        let parts = pack.parts();
        let keys = parts.filter(|(_, part)| part.kind != Kind::Lab).map(|(exercise, part)| Key {
            section: exercise.id.clone(),
            path: format!("{}.{}", exercise.id, part.id).to_lowercase(),
            is_written: part.kind == Kind::Written,
            is_query: part.kind == Kind::Sql,
        });
        Self(keys.collect())
    }

    fn find(&self, path: &str) -> Option<&Key> {
        self.0.iter().find(|key| key.path.eq_ignore_ascii_case(path))
    }

    /// The part that a path names, and the field within it.
    fn part_of<'p>(&self, path: &'p str) -> Option<(&Key, &'p str)> {
        let field = || path.rsplit_once('.').and_then(|(part, field)| Some((self.find(part)?, field)));
        self.find(path).map(|key| (key, "")).or_else(field)
    }
}

impl Vocabulary for Keys {
    fn is_section(&self, name: &str) -> bool {
        self.0.iter().any(|key| key.section.eq_ignore_ascii_case(name))
    }

    fn is_key(&self, name: &str) -> bool {
        self.0.iter().any(|key| key.name().eq_ignore_ascii_case(name) || key.path.eq_ignore_ascii_case(name))
    }

    fn is_prose(&self, path: &str) -> bool {
        self.find(path).is_some_and(|key| key.is_written || key.is_query)
    }
}
