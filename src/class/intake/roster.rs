//! The class list.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::class::csv_file::{Line, Spreadsheet, decimal, intact, plain};
use crate::class::ids::{name_key, whole, without_zeros};
use crate::class::lms::moodle::{self, Worksheet};
use crate::class::lms::{self, canvas};
use crate::class::student::{IdKind, Origin};
use crate::spec::instance::normal_id;

/// Headings of columns that identify a person; the first that a row fills gives its id.
const ID_HEADINGS: &[(IdKind, &[&str])] = &[
    (IdKind::Canvas, &["canvas user id"]),
    (IdKind::Other, &["identifier"]),
    (
        IdKind::StudentNumber,
        &["id", "student id", "student number", "sid", "id number", "user id", "SIS user id", "OrgDefinedId"],
    ),
    (IdKind::Login, &["login", "login id", "SIS login id", "username", "netid"]),
    (IdKind::Other, &["github", "github username"]),
    (IdKind::Email, &["email", "email address"]),
];
const NAME_HEADINGS: &[&str] = &["name", "full name", "student name", "student"];
const FIRST_NAME_HEADINGS: &[&str] = &["first name", "given name"];
const LAST_NAME_HEADINGS: &[&str] = &["last name", "surname", "family name"];
const GROUP_HEADINGS: &[&str] = &["team", "team name", "group", "group name"];

/// What people write for someone who is in no group, as [`plain`] gives it.
const NO_GROUP: [&str; 15] = [
    "",
    "0",
    "na",
    "nan",
    "null",
    "none",
    "no",
    "tba",
    "tbd",
    "alone",
    "solo",
    "individual",
    "unassigned",
    "nogroup",
    "noteam",
];

pub struct Person {
    /// Never empty; the first is the one that the roster's LMS uses.
    pub ids: Vec<(IdKind, String)>,
    pub name: String,
    /// Empty if they are in none.
    pub group: String,
    pub section: String,
    /// Their place in the sheet's rows.
    pub row: usize,
    pub late: Option<bool>,
    pub is_draft: bool,
}

impl Person {
    /// Their id in the gradebook. Moodle's participant number changes with each assignment, so it is the last resort.
    pub fn id(&self) -> &str {
        &self.ids.iter().find(|(kind, _)| *kind != IdKind::Participant).unwrap_or(&self.ids[0]).1
    }
}

/// A plain list, or an LMS's gradebook or worksheet.
pub struct Roster {
    pub origin: Origin,
    pub sheet: Spreadsheet,
    pub people: Vec<Person>,
    /// Whether its groups are known to be those that hand in together, and not, say, tutorials.
    pub has_teams: bool,
}

impl Roster {
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let id_headings = ID_HEADINGS.iter().flat_map(|(_, names)| *names).copied().collect::<Vec<_>>();
        let any_heading =
            [&["id", "login", "email", "name"], &id_headings[..], NAME_HEADINGS, LAST_NAME_HEADINGS].concat();
        // A worksheet may have none of those headings in its language.
        let sheet = match Spreadsheet::parse(path, bytes, &[]) {
            Ok(sheet) if Worksheet::of(&sheet).is_some() => sheet,
            Ok(sheet) if Worksheet::may_be(&sheet) => bail!(
                "{} is a Moodle worksheet without its column Last modified (grade); download it again",
                sheet.name
            ),
            _ => Spreadsheet::parse(path, bytes, &[&any_heading])?,
        };
        let worksheet = Worksheet::of(&sheet);
        let origin = lms::of_gradebook(&sheet);
        let first = |names| sheet.columns(names).first().copied();
        let name = worksheet.as_ref().map_or(first(NAME_HEADINGS), |worksheet| worksheet.name);
        let [given, family, group, section] =
            [FIRST_NAME_HEADINGS, LAST_NAME_HEADINGS, GROUP_HEADINGS, &["section"]].map(first);
        let id_columns = id_columns(&sheet, origin, worksheet.as_ref());

        let (mut people, mut rows_seen, mut first_rows) = (Vec::new(), 0, HashMap::new());
        sheet.each(|line| {
            rows_seen += 1;
            let name = match (intact(line.get(name))?, intact(line.get(given))?, intact(line.get(family))?) {
                ("", given, family) => format!("{given} {family}").trim().to_owned(),
                (full, ..) => full.to_owned(),
            };
            let mut ids = ids(line, &id_columns, origin)?;
            if origin == Origin::Moodle && ids.first().is_none_or(|(kind, _)| *kind != IdKind::Participant) {
                return Ok(());
            }
            if (origin == Origin::Canvas && canvas::is_no_student(&name, !ids.is_empty()))
                || (ids.is_empty() && name.is_empty())
            {
                return Ok(());
            } else if ids.is_empty() {
                ids.push((IdKind::Other, name.clone()));
            }
            let id = &ids[0].1;
            let (earlier, earlier_name) =
                first_rows.entry(normal_id(id)).or_insert((line.number, name.clone()));
            ensure!(
                *earlier_name == name,
                "`{id}` is also the id in row {earlier}; give each person their own"
            );
            // Someone in two sections is listed twice.
            if *earlier == line.number {
                let group = worksheet.as_ref().map_or(line.get(group), |worksheet| worksheet.team(line));
                people.push(Person {
                    ids,
                    name,
                    group: if !NO_GROUP.contains(&&*plain(group)) { group.to_owned() } else { String::new() },
                    section: line.get(section).to_owned(),
                    row: rows_seen - 1,
                    late: worksheet.as_ref().and_then(|worksheet| worksheet.is_late(line)),
                    is_draft: worksheet.as_ref().is_some_and(|worksheet| worksheet.is_draft(line)),
                });
            }
            Ok(())
        })?;
        ensure!(!people.is_empty(), "{} lists nobody", sheet.name);
        // `Red` and `red.` are one group.
        let mut spellings = HashMap::new();
        for Person { group, .. } in &mut people {
            *group = spellings.entry(name_key(group)).or_insert(group.clone()).clone();
        }
        Ok(Self { origin, sheet, people, has_teams: origin == Origin::Moodle })
    }

    /// Takes each person's group from another list, which names them by any id.
    pub fn take_groups(&mut self, groups: &Self) -> Result<()> {
        ensure!(
            groups.people.iter().any(|person| !person.group.is_empty()),
            "{} names no groups; it needs a column headed `group` or `team`",
            groups.sheet.name
        );
        let keys =
            |person: &Person| -> Vec<_> { person.ids.iter().map(|(_, id)| without_zeros(id)).collect() };
        let by_id: HashMap<String, &str> = groups
            .people
            .iter()
            .flat_map(|own| keys(own).into_iter().map(|key| (key, &*own.group)))
            .collect();
        for person in &mut self.people {
            person.group =
                keys(person).iter().find_map(|key| by_id.get(key)).copied().unwrap_or_default().to_owned();
        }
        self.has_teams = true;
        Ok(())
    }
}

fn id_columns(sheet: &Spreadsheet, origin: Origin, worksheet: Option<&Worksheet>) -> Vec<(IdKind, usize)> {
    let of_kind = |(kind, names): &(IdKind, &[&str])| {
        sheet.columns(names).into_iter().map(|at| (*kind, at)).collect::<Vec<_>>()
    };
    let mut columns: Vec<(IdKind, usize)> = ID_HEADINGS.iter().flat_map(of_kind).collect();
    let first = |name| sheet.columns(&[name]).first().copied();
    let main = match (origin, worksheet) {
        (_, Some(worksheet)) => {
            let known = [(IdKind::StudentNumber, worksheet.id_number), (IdKind::Email, worksheet.email)];
            columns.extend(known.into_iter().filter_map(|(kind, at)| Some((kind, at?))));
            Some((IdKind::Participant, worksheet.identifier))
        }
        (Origin::Canvas, _) => first("id").map(|at| (IdKind::Canvas, at)),
        (Origin::Blackboard, _) => first("username").map(|at| (IdKind::Login, at)),
        // In a plain list `student` may hold ids or names; beside a column of names it holds the main id.
        (Origin::Plain, _) if sheet.columns(NAME_HEADINGS).len() > 1 => {
            first("student").map(|at| (IdKind::Other, at))
        }
        (Origin::Plain, _) => {
            columns.extend(first("student").map(|at| (IdKind::Other, at)));
            None
        }
        _ => None,
    };
    columns.retain(|(_, at)| main.is_none_or(|(_, own)| own != *at));
    main.into_iter().chain(columns).collect()
}

fn ids(line: &Line, columns: &[(IdKind, usize)], origin: Origin) -> Result<Vec<(IdKind, String)>> {
    let mut ids = Vec::new();
    for &(kind, column) in columns {
        let id = whole(intact(line.get(Some(column)))?);
        let is_rounded = id.to_lowercase().contains("e+") && decimal(id).is_some();
        ensure!(!is_rounded, "a spreadsheet has rounded the id `{id}`; download the roster again");
        let id = match origin {
            _ if kind == IdKind::Participant => moodle::participant(id),
            Origin::Brightspace => id.trim_start_matches('#'),
            _ => id,
        };
        // Many sites use the email as the login.
        let kind = if id.contains('@') { IdKind::Email } else { kind };
        ids.extend(id.contains(char::is_alphanumeric).then(|| (kind, id.to_owned())));
    }
    Ok(ids)
}
