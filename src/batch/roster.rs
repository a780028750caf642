//! The class list, and which of its people handed in what.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use unicode_normalization::UnicodeNormalization;

use super::ids::{whole, without_zeros};
use super::intake::{Handin, Origin};
use super::sheet::{self, Line, Sheet, intact, plain};
use super::some_of;
use crate::instance::normal_id;
use crate::text;

/// Headings of columns that identify a person; the first that a row fills gives its id.
const ID_HEADINGS: &[&str] = &[
    "identifier",
    "id",
    "student id",
    "student number",
    "sid",
    "id number",
    "user id",
    "SIS user id",
    "login",
    "login id",
    "SIS login id",
    "username",
    "netid",
    "github",
    "github username",
    "email",
    "email address",
];
const NAME_HEADINGS: &[&str] = &["name", "full name", "student name", "student"];
const FIRST_NAME_HEADINGS: &[&str] = &["first name", "given name"];
const LAST_NAME_HEADINGS: &[&str] = &["last name", "surname", "family name"];
/// The most words of a name that are tried in other orders.
const MAX_NAME_WORDS: usize = 8;
/// What Moodle calls everyone under blind marking, as a [`name_key`].
const BLIND_NAME: &str = "participant";
/// The fewest columns of a Moodle worksheet.
const MIN_WORKSHEET_COLUMNS: usize = 5;

/// Someone on the roster.
pub struct Person {
    /// Never empty; the first is the one that the roster's LMS uses.
    pub ids: Vec<String>,
    pub name: String,
    /// Their place in the sheet's rows.
    pub row: usize,
    late: Option<bool>,
}

/// A plain list, a Canvas gradebook or a Moodle worksheet.
pub struct Roster {
    pub origin: Origin,
    pub sheet: Sheet,
    pub people: Vec<Person>,
}

impl Roster {
    pub fn read(path: &Path, handins: &[Handin]) -> Result<Self> {
        let bytes =
            sheet::read_file(path)?.with_context(|| format!("there is no roster at {}", path.display()))?;
        let any_heading =
            [&["id", "login", "email", "name"], ID_HEADINGS, NAME_HEADINGS, LAST_NAME_HEADINGS].concat();
        let sheet = Sheet::parse(path, &bytes, &[&any_heading]);
        let is_worksheet = sheet.as_ref().is_ok_and(|sheet| {
            ["identifier", "grade", "last modified (grade)"]
                .iter()
                .all(|name| !sheet.columns(&[name]).is_empty())
        });
        ensure!(
            is_worksheet || !lists_participants(&text::decode(&bytes), handins),
            "{} is a Moodle worksheet without the English headings Identifier, Grade and Last modified (grade); \
             set your Moodle language to English, and download it again",
            path.display()
        );
        let sheet = sheet?;
        let has = |names: &[&str]| !sheet.columns(names).is_empty();
        let origin = if is_worksheet {
            Origin::Moodle
        } else if has(&["student", "last name"]) && has(&["id"]) && has(&["section"]) {
            Origin::Canvas
        } else {
            Origin::Plain
        };
        let first = |names| sheet.columns(names).first().copied();
        let (name, given, family) =
            (first(NAME_HEADINGS), first(FIRST_NAME_HEADINGS), first(LAST_NAME_HEADINGS));
        let mut id_columns = sheet.columns(ID_HEADINGS);
        if origin == Origin::Plain {
            // In a plain list `student` may hold ids or names; beside a column of names it holds the main id.
            let place = if name == first(&["student"]) { id_columns.len() } else { 0 };
            id_columns.splice(place..place, first(&["student"]));
        }
        let status = first(&["status"]).filter(|_| origin == Origin::Moodle);

        let (mut people, mut rows_seen, mut first_rows) = (Vec::new(), 0, HashMap::new());
        sheet.each(|line| {
            rows_seen += 1;
            let name = match (intact(line.get(name))?, intact(line.get(given))?, intact(line.get(family))?) {
                ("", given, family) => format!("{given} {family}").trim().to_owned(),
                (full, ..) => full.to_owned(),
            };
            let mut ids = ids(line, &id_columns, origin)?;
            let is_canvas_extra = ids.is_empty() || ["studenttest", "teststudent"].contains(&&*plain(&name));
            if (origin == Origin::Canvas && is_canvas_extra) || (ids.is_empty() && name.is_empty()) {
                return Ok(());
            } else if ids.is_empty() {
                ids.push(name.clone());
            }
            let (earlier, earlier_name) =
                first_rows.entry(normal_id(&ids[0])).or_insert((line.number, name.clone()));
            ensure!(
                *earlier_name == name,
                "`{}` is also the id in row {earlier}; give each person their own",
                ids[0]
            );
            // Someone in two sections is listed twice.
            if *earlier == line.number {
                let late = status.map(|_| line.get(status).split_whitespace().any(|word| word == "late"));
                people.push(Person { ids, name, row: rows_seen - 1, late });
            }
            Ok(())
        })?;
        ensure!(!people.is_empty(), "{} lists nobody", sheet.name);
        Ok(Self { origin, sheet, people })
    }

    /// Finds each hand-in's person, and gives the hand-in their name and ids, or a doubt if it could be
    /// several people's. Also returns the people who handed in nothing.
    pub fn identify(&self, handins: &mut [Handin]) -> (Vec<Option<&Person>>, Vec<&Person>) {
        let index = Index::new(self);
        let prefix = shared_prefix(handins);
        let candidates: Vec<Vec<usize>> =
            handins.iter().map(|handin| index.candidates(handin, prefix)).collect();
        let mut claims: HashMap<usize, Vec<String>> = HashMap::new();
        for (handin, found) in handins.iter().zip(&candidates) {
            if let [person] = found[..] {
                claims.entry(person).or_default().push(handin.id.clone());
            }
        }
        let mut matched = Vec::new();
        for (handin, found) in handins.iter_mut().zip(&candidates) {
            let describe = |at: &usize| format!("{} ({})", self.people[*at].name, self.people[*at].ids[0]);
            let person = match found[..] {
                [] => None,
                [only] if claims[&only].len() == 1 => {
                    if index.is_misnamed(handin, only) {
                        handin.doubts.push(format!(
                            "it is from {}, but the worksheet gives its number to {}; accept it only if they are the same person",
                            handin.name, self.people[only].name
                        ));
                    }
                    Some(&self.people[only])
                }
                [only] => {
                    let rivals = some_of(&claims[&only]);
                    handin.doubts.push(format!("{} matches several submissions: {rivals}", describe(&only)));
                    None
                }
                _ => {
                    let people = some_of(&found.iter().map(describe).collect::<Vec<_>>());
                    handin.doubts.push(format!("it matches several people on the roster: {people}"));
                    None
                }
            };
            if let Some(person) = person {
                handin.aliases.extend(person.ids.iter().cloned());
                handin.late = handin.late.or(person.late);
                if !person.name.is_empty() {
                    handin.name.clone_from(&person.name);
                }
            }
            matched.push(person);
        }
        let absent = self.people.iter().enumerate().filter(|(at, _)| !claims.contains_key(at));
        (matched, absent.map(|(_, person)| person).collect())
    }
}

fn ids(line: &Line, columns: &[usize], origin: Origin) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for &column in columns {
        let id = whole(intact(line.get(Some(column)))?);
        let is_rounded = id.to_lowercase().contains("e+") && sheet::decimal(id).is_some();
        ensure!(!is_rounded, "a spreadsheet has rounded the id `{id}`; download the roster again");
        // Moodle writes "Participant 3107".
        let is_participant = origin == Origin::Moodle && column == columns[0];
        let id = if is_participant { id.trim_start_matches(|c: char| !c.is_ascii_digit()) } else { id };
        ids.extend(id.contains(char::is_alphanumeric).then(|| id.to_owned()));
    }
    Ok(ids)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Clue {
    /// The id that the roster's own LMS uses.
    LmsId,
    Id,
    /// An id without its leading zeros, or an email without its domain.
    ShortId,
    Name,
}

struct Index<'a> {
    roster: &'a Roster,
    people: HashMap<(Clue, String), BTreeSet<usize>>,
}

impl<'a> Index<'a> {
    fn new(roster: &'a Roster) -> Self {
        let mut people: HashMap<_, BTreeSet<usize>> = HashMap::new();
        for (at, person) in roster.people.iter().enumerate() {
            let mut add = |clue, key| people.entry((clue, key)).or_default().insert(at);
            add(Clue::LmsId, normal_id(&person.ids[0]));
            // A participant number is no id outside Moodle.
            for id in &person.ids[usize::from(roster.origin == Origin::Moodle)..] {
                add(Clue::Id, normal_id(id));
                add(Clue::ShortId, without_zeros(id.split('@').next().unwrap_or(id)));
            }
            // "Lee, Ana" is also "Ana Lee".
            let mut words: Vec<String> = person.name.split([' ', ',']).map(name_key).collect();
            for _ in 0..words.len().min(MAX_NAME_WORDS) {
                add(Clue::Name, words.concat());
                words.rotate_left(1);
            }
        }
        Self { roster, people }
    }

    /// The people who fit the strongest clue that fits anyone.
    fn candidates(&self, handin: &Handin, prefix: usize) -> Vec<usize> {
        let mut ids: Vec<&str> = handin.aliases.iter().map(String::as_str).collect();
        if handin.origin != Origin::Moodle {
            ids.push(&handin.id);
        }
        // Repositories are named `<assignment>-<login>`, and either part may hold hyphens.
        let cuts = handin.id.match_indices(['-', '_']).filter(|(at, _)| *at < prefix);
        ids.extend(cuts.map(|(at, _)| &handin.id[at + 1..]));
        let names = if handin.name.is_empty() { ids.clone() } else { vec![&*handin.name] };
        let clues: Vec<(Clue, String)> =
            if handin.origin == self.roster.origin && handin.origin != Origin::Plain {
                vec![(Clue::LmsId, normal_id(&handin.id))]
            } else {
                (ids.iter().map(|id| (Clue::Id, normal_id(id))))
                    .chain(ids.iter().map(|id| (Clue::ShortId, without_zeros(id))))
                    .chain(names.iter().map(|name| (Clue::Name, name_key(name))))
                    .collect()
            };
        let found = clues.iter().filter(|(_, key)| !key.is_empty()).find_map(|clue| self.people.get(clue));
        found.into_iter().flatten().copied().collect()
    }

    /// Moodle numbers groups, and the participants of other assignments, from the same range.
    fn is_misnamed(&self, handin: &Handin, person: usize) -> bool {
        let is_named =
            |name: &str| !["", BLIND_NAME].contains(&name_key(name).trim_end_matches(char::is_numeric));
        handin.origin == Origin::Moodle
            && is_named(&handin.name)
            && is_named(&self.roster.people[person].name)
            && !self
                .people
                .get(&(Clue::Name, name_key(&handin.name)))
                .is_some_and(|all| all.contains(&person))
    }
}

/// Whether rows start as a worksheet's do in any language: with a word, and the number of a Moodle hand-in.
fn lists_participants(sheet: &str, handins: &[Handin]) -> bool {
    let from_moodle = handins.iter().filter(|handin| handin.origin == Origin::Moodle);
    let numbers: HashSet<&str> = from_moodle.map(|handin| &*handin.id).collect();
    sheet.lines().any(|line| {
        let mut cells = line.split([',', ';', '\t']);
        let first = cells.next().unwrap_or_default().trim_matches('"');
        let (word, number) = first.split_at(first.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        // A letter or two before a number is a student number.
        word.len() > 3 && numbers.contains(number) && 1 + cells.count() >= MIN_WORKSHEET_COLUMNS
    })
}

/// A name without case, accents, spaces or punctuation.
fn name_key(name: &str) -> String {
    plain(&name.nfkd().collect::<String>())
}

/// How many bytes all the ids of a class of folders have in common at their start.
fn shared_prefix(handins: &[Handin]) -> usize {
    let shared =
        |pair: &[Handin]| pair[0].id.bytes().zip(pair[1].id.bytes()).take_while(|(a, b)| a == b).count();
    let all_plain = handins.iter().all(|handin| handin.origin == Origin::Plain);
    handins.windows(2).map(shared).min().filter(|_| all_plain).unwrap_or(0)
}
