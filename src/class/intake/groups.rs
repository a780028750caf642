//! Gives a group's work to every member.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::download::Download;
use super::roster::{Person, Roster};
use super::{Handin, attempts, matching};
use crate::class::lms::moodle;
use crate::class::some_of;
use crate::class::student::{Group, Origin, Student};
use crate::text::digest;

/// A larger group on a roster is taken for a tutorial or a section.
const MAX_TEAM: usize = 8;

/// Joins the members of the roster's groups, and adds a hand-in for each who uploaded nothing themselves.
pub fn join(handins: &mut Vec<Handin>, roster: &Roster, warnings: &mut Vec<String>) {
    let rows: HashMap<usize, usize> = handins
        .iter()
        .enumerate()
        .filter_map(|(at, handin)| Some((handin.student.roster_row.or(handin.contested_row)?, at)))
        .collect();
    let mut groups: BTreeMap<String, Vec<&Person>> = BTreeMap::new();
    for person in roster
        .people
        .iter()
        .filter(|person| !person.group.is_empty() && !moodle::is_default_group(&person.group))
    {
        // Each section may number its teams from 1.
        let name = format!("{} {}", if roster.has_teams { "" } else { &person.section }, person.group);
        groups.entry(name.trim().to_owned()).or_default().push(person);
    }
    let uploads = |members: &[&Person]| -> Vec<usize> {
        let all = members.iter().filter_map(|member| rows.get(&member.row).copied());
        all.unique_by(|at| &handins[*at].student.download_id).collect()
    };
    let groups: Vec<_> =
        groups.into_iter().map(|(name, members)| (name, uploads(&members), members)).collect();
    let with = |fits: fn(usize) -> bool| {
        groups.iter().filter(|(_, uploads, members)| members.len() > 1 && fits(uploads.len())).count()
    };
    let are_small = groups.iter().all(|(.., members)| members.len() <= MAX_TEAM);
    let look_like_teams = are_small && with(|uploads| uploads == 1) > with(|uploads| uploads > 1);
    if !roster.has_teams && !look_like_teams {
        if groups.iter().any(|(_, uploads, members)| {
            uploads.len() == 1 && members.iter().any(|own| !rows.contains_key(&own.row))
        }) {
            warnings.push("the roster's groups do not look like teams, so no score is shared; if they are, give it as --groups too".to_owned());
        }
        return;
    }
    let uploaded = handins.len();
    for (name, uploads, members) in groups {
        let Some(&first) = uploads.first() else { continue };
        let mut places = Vec::new();
        for member in members {
            let at = rows.get(&member.row).copied().unwrap_or_else(|| {
                let Student { download_id, origin, late, doubts, id: uploader, .. } =
                    handins[first].student.clone();
                let notes = vec![format!("handed in for {name} by {uploader}")];
                let mut student = Student { download_id, origin, late, doubts, notes, ..Student::default() };
                matching::adopt(&mut student, member);
                if uploads.len() > 1 {
                    student.doubt(format!(
                        "several members of {name} handed in, and the work of {uploader} was graded"
                    ));
                }
                handins.push(Handin { student, ..handins[first].clone() });
                handins.len() - 1
            });
            handins[at].student.group = Some(Group::named(&name));
            places.push(at);
        }
        attempts::share_latest(handins, &places, &name);
    }
    let members = handins[uploaded..].iter().map(|handin| &handin.student.id).collect_vec();
    if !roster.has_teams && !members.is_empty() {
        warnings.push(format!(
            "scored on a teammate's work, going by the roster's groups: {}",
            some_of(&members)
        ));
    }
}

/// Finds teams from Moodle's folders, named like `Team 1-Ann Lee`. A person's name may have a hyphen too,
/// so the members' files must also be identical.
pub fn find_moodle_teams(handins: &mut [Handin], download: &Download) {
    let team = |handin: &Handin| {
        let student = &handin.student;
        student
            .name
            .split_once('-')
            .filter(|_| student.origin == Origin::Moodle)
            .map(|(team, _)| team.to_owned())
    };
    let named =
        handins.iter().enumerate().filter_map(|(at, handin)| Some((team(handin)?, at))).into_group_map();
    for (name, members) in named.into_iter().filter(|(_, members)| members.len() > 1) {
        let contents = |at: &usize| {
            let files = download.files(&handins[*at].items).ok()?;
            Some(digest(
                files
                    .list()
                    .map(|(path, _)| files.read(path).map(|bytes| digest([bytes])).unwrap_or_default()),
            ))
        };
        for same in
            members.into_iter().into_group_map_by(contents).into_values().filter(|same| same.len() > 1)
        {
            let group = Group::named(&format!("{name} ({})", handins[same[0]].student.id));
            same.into_iter().for_each(|at| handins[at].student.group = Some(group.clone()));
        }
    }
}

/// Fills in each group's `ids` from its members.
pub fn list_members(handins: &mut [Handin]) {
    let mut ids: HashMap<String, Vec<String>> = HashMap::new();
    for Handin { student, .. } in handins.iter() {
        if let Some(group) = &student.group {
            ids.entry(group.name.clone()).or_default().extend(student.ids().map(str::to_owned));
        }
    }
    for group in handins.iter_mut().filter_map(|handin| handin.student.group.as_mut()) {
        group.ids = ids[&group.name].iter().unique().cloned().collect();
    }
}
