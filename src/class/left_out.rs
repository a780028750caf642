//! Notices when a run's downloads would take a student's work away, or put earlier work in its place.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::intake::Handin;
use super::student::Student;
use super::{ids, some_of};

/// `earlier` and `given` are the real paths of the last run's downloads and of this one's.
pub fn ensure_none(
    (earlier, last_class): (&[PathBuf], &[Student]),
    (given, handins): (&[PathBuf], &[Handin]),
    warnings: &mut Vec<String>,
) -> Result<()> {
    if earlier == given {
        return Ok(());
    }
    let sources: HashMap<String, &PathBuf> = handins
        .iter()
        .flat_map(|handin| handin.student.ids().map(|id| (ids::key(id), &given[handin.download])))
        .collect();
    let graded =
        last_class.iter().filter_map(|own| Some((own, own.download.filter(|at| *at < earlier.len())?)));
    // A new download may be a fresh copy of one earlier download, but not of that and of the late work too.
    let mut replaced: HashMap<&PathBuf, usize> = HashMap::new();
    let (mut lost, mut set_back) = (Vec::new(), Vec::new());
    for (student, at) in graded.sorted_by_key(|(_, at)| *at) {
        let source = student.ids().find_map(|id| sources.get(&ids::key(id)).copied());
        let is_old = source.is_some_and(|now| earlier.contains(now));
        let is_copy = source.is_some_and(|now| !is_old && *replaced.entry(now).or_insert(at) == at);
        match given.contains(&earlier[at]) {
            false if !is_copy => lost.push((&student.id, &earlier[at])),
            true if is_old && source != Some(&earlier[at]) => set_back.push(&student.id),
            _ => {}
        }
    }
    if !set_back.is_empty() {
        warnings.push(format!(
            "the downloads are in another order now, so other work counts for {}; name later work last",
            some_of(&set_back)
        ));
    }
    let (students, downloads): (Vec<_>, Vec<_>) = lost.into_iter().unzip();
    ensure!(
        students.is_empty(),
        "the last run graded work by {} from {}, which this run does not name, so nothing was changed\n\
         Name it too, with later work last. If that work is in another download now, or should no longer count, add --forget-downloads",
        some_of(&students),
        downloads.iter().dedup().map(|path| path.display()).join(" and ")
    );
    Ok(())
}
