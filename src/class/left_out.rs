//! Stops a run that would lose work because a download of the last run was not named again.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::intake::Handin;
use super::student::Student;
use super::{ids, some_of};

/// `earlier` and `given` are the real paths of the last run's downloads and of this one's.
pub fn ensure_none(
    (earlier, last_class): (&[PathBuf], &[Student]),
    (given, handins): (&[PathBuf], &[Handin]),
) -> Result<()> {
    let is_left_out = |at: &usize| earlier.get(*at).is_some_and(|path| !given.contains(path));
    let affected = last_class.iter().filter_map(|own| Some((own, own.download.filter(is_left_out)?)));
    let affected = affected.sorted_by_key(|(_, download)| *download).collect_vec();
    if affected.is_empty() {
        return Ok(());
    }
    let sources: HashMap<String, &PathBuf> = handins
        .iter()
        .flat_map(|handin| handin.student.ids().map(|id| (ids::key(id), &given[handin.download])))
        .collect();
    // A new download may be a fresh copy of one earlier download, but not of that and of the late work too.
    let mut replaced: HashMap<&PathBuf, usize> = HashMap::new();
    let is_lost = |(student, download): &(&Student, usize)| {
        let source = student.ids().find_map(|id| sources.get(&ids::key(id)));
        source
            .is_none_or(|now| earlier.contains(now) || *replaced.entry(now).or_insert(*download) != *download)
    };
    let (students, downloads): (Vec<_>, Vec<_>) =
        affected.into_iter().filter(is_lost).map(|(student, download)| (&student.id, download)).unzip();
    if students.is_empty() {
        return Ok(());
    }
    bail!(
        "the last run graded work by {} from {}, which this run does not name, so nothing was changed\n\
         Name it too, with later work last. To grade only what you named, add --forget-downloads",
        some_of(&students),
        downloads.into_iter().dedup().map(|at| earlier[at].display()).join(" and ")
    )
}
