//! Which person on the roster, or which group of them, handed in what.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;

use super::Handin;
use super::roster::{Person, Roster};
use crate::class::ids::{logins, name_key, without_zeros};
use crate::class::lms::moodle;
use crate::class::student::{Group, IdKind, Origin, Student};
use crate::class::{shared_bytes, some_of};
use crate::spec::instance::normal_id;

/// The most words of a name that are tried in other orders.
const MAX_NAME_WORDS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Clue {
    /// The id that the roster's own LMS uses.
    LmsId,
    Id,
    /// An id without its leading zeros, or an email without its domain.
    ShortId,
    Name,
    Group,
}

pub struct Index<'a> {
    roster: &'a Roster,
    people: HashMap<(Clue, String), BTreeSet<usize>>,
}

impl<'a> Index<'a> {
    pub fn new(roster: &'a Roster) -> Self {
        let mut people: HashMap<_, BTreeSet<usize>> = HashMap::new();
        for (at, person) in roster.people.iter().enumerate() {
            let mut add =
                |clue, key: String| !key.is_empty() && people.entry((clue, key)).or_default().insert(at);
            add(Clue::LmsId, normal_id(&person.ids[0].1));
            add(Clue::Group, name_key(&person.group));
            // A participant number is no id outside Moodle.
            for (_, id) in person.ids.iter().filter(|(kind, _)| *kind != IdKind::Participant) {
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

    /// Gives each hand-in of one download its person, or a doubt if it could be several people's. One that
    /// is named for a group becomes a hand-in for each member.
    pub fn identify(&self, handins: Vec<Handin>) -> Vec<Handin> {
        let all_plain = handins.iter().all(|handin| handin.student.origin == Origin::Plain);
        let prefix =
            shared_bytes(handins.iter().map(|handin| &*handin.student.id)).filter(|_| all_plain).unwrap_or(0);
        let by_id: Vec<Vec<usize>> =
            handins.iter().map(|handin| self.by_id(&handin.student, prefix)).collect();
        let alike = self.alike_kinds(&handins, &by_id);
        let mut found = Vec::new();
        for (mut handin, by_id) in handins.into_iter().zip(by_id) {
            let members = self.group_named(&handin.student, &by_id, prefix);
            if let Some(first) = members.first() {
                let student = &mut handin.student;
                student.group = Some(Group::named(&self.roster.people[*first].group));
                // Canvas labels a group's upload with one member's id, which the others must not be exported under.
                student.aliases.clear();
                student.name.clear();
                found.extend(members.iter().map(|member| (handin.clone(), vec![*member])));
            } else if by_id.is_empty() {
                let people = self.by_name(&handin.student, prefix, &alike);
                found.push((handin, people));
            } else {
                found.push((handin, by_id));
            }
        }
        let contested_row = found.iter().filter(|(_, people)| people.len() == 1);
        let contested_row =
            contested_row.map(|(handin, people)| (people[0], handin.student.id.clone())).into_group_map();
        for (Handin { student, contested_row: claimed, .. }, people) in &mut found {
            let describe =
                |at: &usize| format!("{} ({})", self.roster.people[*at].name, self.roster.people[*at].id());
            match people[..] {
                // Two rows of the gradebook must not have one id.
                [] if self.people.contains_key(&(Clue::Id, normal_id(&student.id))) => {
                    student.id += " (not on the roster)"
                }
                [] => {}
                [only] if contested_row[&only].len() == 1 || student.group.is_some() => {
                    self.introduce(student, only)
                }
                [only] => {
                    *claimed = Some(self.roster.people[only].row);
                    student.doubt(format!(
                        "{} matches several submissions: {}",
                        describe(&only),
                        some_of(&contested_row[&only])
                    ));
                }
                _ => {
                    let people = some_of(&people.iter().map(describe).collect_vec());
                    student.doubt(format!("it matches several people on the roster: {people}"));
                    student.notes.push(
                        "to say whose it is, add a download that has it in a folder named by their id"
                            .to_owned(),
                    );
                    if self.people.contains_key(&(Clue::Id, normal_id(&student.id))) {
                        student.id += " (whose?)";
                    }
                }
            }
        }
        found.into_iter().map(|(handin, _)| handin).collect()
    }

    fn introduce(&self, student: &mut Student, at: usize) {
        let person = &self.roster.people[at];
        if self.is_misnamed(student, at) {
            student.doubt(format!(
                "it is from {}, but the worksheet gives its number to {}; accept it only if they are the same person",
                student.name, person.name
            ));
        }
        if person.is_draft {
            student.doubt("Moodle has it as a draft that was never submitted".to_owned());
        }
        adopt(student, person);
    }

    fn first_found(&self, clues: impl IntoIterator<Item = (Clue, String)>) -> Vec<usize> {
        clues.into_iter().find_map(|clue| self.people.get(&clue)).into_iter().flatten().copied().collect()
    }

    /// Whether the roster comes from the LMS that numbered this student, so that only that number counts.
    fn is_numbered_alike(&self, student: &Student) -> bool {
        student.origin == self.roster.origin
            && matches!(student.origin, Origin::Canvas | Origin::Moodle | Origin::Blackboard)
    }

    fn by_id(&self, student: &Student, prefix: usize) -> Vec<usize> {
        if self.is_numbered_alike(student) {
            return self.first_found([(Clue::LmsId, normal_id(&student.id))]);
        }
        let ids = public_ids(student, prefix);
        let exact = ids.iter().map(|id| (Clue::Id, normal_id(id)));
        let mut found =
            self.first_found(exact.chain(ids.iter().map(|id| (Clue::ShortId, without_zeros(id)))));
        // A student number may be another person's number in Canvas.
        let holds_in_kind = |at: &usize| {
            let ids = &self.roster.people[*at].ids;
            let is_held = |(kind, id): &(IdKind, String)| {
                ids.iter().any(|(own_kind, own)| {
                    without_zeros(own) == without_zeros(id)
                        && (*own_kind == IdKind::Canvas) == (*kind == IdKind::Canvas)
                })
            };
            student.aliases.iter().any(is_held)
        };
        if student.origin == Origin::Gradescope && self.roster.origin == Origin::Canvas {
            found.retain(holds_in_kind);
        }
        found
    }

    /// Pairs of id kinds, the download's and the roster's, that hold the same id for some matched student.
    fn alike_kinds(&self, handins: &[Handin], by_id: &[Vec<usize>]) -> HashSet<(IdKind, IdKind)> {
        let matched =
            handins.iter().zip(by_id).flat_map(|(handin, people)| people.iter().map(move |at| (handin, *at)));
        let pairs = matched.flat_map(|(handin, at)| {
            handin.student.aliases.iter().cartesian_product(&self.roster.people[at].ids)
        });
        pairs
            .filter(|(own, listed)| without_zeros(&own.1) == without_zeros(&listed.1))
            .map(|(own, listed)| (own.0, listed.0))
            .collect()
    }

    /// Matches by name once no id has matched. Someone with a different id of the same kind is only a namesake.
    fn by_name(&self, student: &Student, prefix: usize, alike: &HashSet<(IdKind, IdKind)>) -> Vec<usize> {
        let names = if student.name.is_empty() {
            public_ids(student, prefix)
        } else {
            name_endings(student).collect()
        };
        let mut found = self.first_found(names.into_iter().map(|name| (Clue::Name, name_key(name))));
        found.retain(|at| {
            let mut pairs = student.aliases.iter().cartesian_product(&self.roster.people[*at].ids);
            !pairs.any(|((own, _), (listed, _))| {
                (own == listed && *own != IdKind::Other) || alike.contains(&(*own, *listed))
            })
        });
        if self.is_numbered_alike(student) { Vec::new() } else { found }
    }

    /// The members of the group that the hand-in is named for.
    fn group_named(&self, student: &Student, by_id: &[usize], prefix: usize) -> Vec<usize> {
        let names = match student.origin {
            Origin::Canvas | Origin::Moodle | Origin::Brightspace => vec![&*student.name],
            _ if by_id.is_empty() => public_ids(student, prefix),
            _ => Vec::new(),
        };
        self.first_found(names.into_iter().map(|name| (Clue::Group, name_key(name))))
    }

    /// Whether a Moodle number matched a person of another name. Groups and other assignments reuse those numbers.
    fn is_misnamed(&self, student: &Student, person: usize) -> bool {
        let is_named = |name: &str| !name_key(name).is_empty() && !moodle::is_blind(name);
        let fits = |name: &str| {
            !is_named(name) || self.first_found([(Clue::Name, name_key(name))]).contains(&person)
        };
        student.origin == Origin::Moodle
            && is_named(&self.roster.people[person].name)
            && !name_endings(student).any(fits)
    }
}

/// Copies a roster entry's ids, name and lateness to the student.
pub fn adopt(student: &mut Student, person: &Person) {
    (student.id, student.roster_row) = (person.id().to_owned(), Some(person.row));
    student.aliases.extend(person.ids.iter().cloned());
    student.late = student.late.or(person.late);
    if !person.name.is_empty() {
        student.name.clone_from(&person.name);
    }
}

/// The name and, since Moodle writes `Team 1-Ann Lee`, what follows each hyphen in it.
fn name_endings(student: &Student) -> impl Iterator<Item = &str> {
    let cuts = student.name.match_indices('-').filter(|_| student.origin == Origin::Moodle);
    [&*student.name].into_iter().chain(cuts.map(|(at, _)| &student.name[at + 1..]))
}

/// The ids that a roster from elsewhere might hold. `prefix` is how many bytes the class's ids share.
fn public_ids(student: &Student, prefix: usize) -> Vec<&str> {
    match student.origin {
        Origin::Moodle => Vec::new(),
        // Some sites put the student number or the login in the name.
        Origin::Brightspace => student
            .name
            .split([' ', ','])
            .filter(|word| word.contains(|c: char| c.is_ascii_digit()))
            .collect(),
        _ => {
            let aliases = student.aliases.iter().map(|(_, id)| &**id);
            aliases.chain([&*student.id]).chain(logins(&student.id, prefix)).collect()
        }
    }
}
