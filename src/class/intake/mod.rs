//! Sorts downloads into one hand-in per student, and matches those to the roster.

mod attempts;
mod download;
mod groups;
mod layout;
mod listing;
mod matching;
mod roster;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;

pub use self::download::Download;
use self::download::Item;
use self::matching::Index;
pub use self::roster::Roster;
use super::student::Student;
use super::{ids, some_of};

/// What one student handed in.
#[derive(Clone, Debug)]
pub struct Handin {
    pub student: Student,
    /// Its download's place among those given.
    pub download: usize,
    /// The files and folders, each with the name that the student gave it.
    pub items: Vec<(String, Item)>,
    /// Comparable with the times of other hand-ins from the same LMS.
    time: Option<i64>,
    /// The roster row that this and another hand-in both match. That person is not counted as absent.
    contested_row: Option<usize>,
}

impl Handin {
    /// Its name in the download.
    fn source(&self) -> String {
        self.items.first().map_or(&self.student.download_id, |(_, item)| &item.name).clone()
    }
}

pub struct Intake {
    pub downloads: Vec<Download>,
    /// In the order of their ids.
    pub handins: Vec<Handin>,
    /// Those on the roster who handed in nothing.
    pub absent: Vec<Student>,
}

/// `foreign` folders are no part of a download, and `wanted` names the files that work comes in.
pub fn read(
    paths: &[PathBuf],
    foreign: &[PathBuf],
    wanted: &[&str],
    roster: Option<&Roster>,
    warnings: &mut Vec<String>,
) -> Result<Intake> {
    let index = roster.map(Index::new);
    let (mut downloads, mut all) = (Vec::new(), Vec::new());
    for (at, path) in paths.iter().enumerate() {
        // One download may lie in another.
        let others = paths.iter().filter(|other| !crate::class::is_same_file(other, path));
        let foreign: Vec<PathBuf> = foreign.iter().chain(others).cloned().collect();
        let (download, top) = Download::open(path, &foreign, warnings)?;
        let layout = layout::Layout { download: &download, wanted, top: &top };
        let mut handins = attempts::one_each(listing::handins(&layout, path, at, warnings)?);
        if roster.is_none_or(|roster| !roster.has_teams) {
            groups::find_moodle_teams(&mut handins, &download);
        }
        all.extend(match &index {
            Some(index) => index.identify(handins),
            None => handins,
        });
        downloads.push(download);
    }
    let mut handins = attempts::one_each(all);
    let mut absent = Vec::new();
    if let Some(roster) = roster {
        groups::join(&mut handins, roster, warnings);
        note_strangers(&mut handins, warnings);
        let present: HashSet<usize> =
            handins.iter().filter_map(|own| own.student.roster_row.or(own.contested_row)).collect();
        for person in roster.people.iter().filter(|person| !present.contains(&person.row)) {
            let mut student = Student { download_id: person.id().to_owned(), ..Student::default() };
            matching::adopt(&mut student, person);
            absent.push(Student { late: None, ..student });
        }
    }
    handins.sort_by_cached_key(|handin| ids::key(&handin.student.id));
    groups::list_members(&mut handins);
    Ok(Intake { downloads, handins, absent })
}

fn note_strangers(handins: &mut [Handin], warnings: &mut Vec<String>) {
    let mut strangers = Vec::new();
    for Handin { student, .. } in handins.iter_mut().filter(|handin| handin.student.roster_row.is_none()) {
        student.notes.push("not matched to the roster".to_owned());
        strangers.push(&*student.id);
    }
    if !strangers.is_empty() {
        warnings.push(format!("not matched to the roster: {}", some_of(&strangers)));
    }
}
