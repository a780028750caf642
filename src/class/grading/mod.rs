//! Grades every hand-in, and puts the results into the ledger.

pub mod classmates;
mod examine;
mod unread;

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

pub use self::examine::Examiner;
use super::ids::{logins, name_key};
use super::intake::Handin;
use super::shared_bytes;
use super::student::{IdKind, Origin, Student};
use crate::spec::instance::normal_id;
use crate::text::clip;

/// A failure of ours on work that may have been graded before.
pub struct Failure {
    pub student: String,
    pub cause: String,
    /// Whether nothing at all was graded.
    pub is_total: bool,
}

/// Gives the class with their results and doubts, and calls `done` after each hand-in. Fails only when the
/// whole run must stop.
pub fn grade_all(
    examiner: &Examiner<'_>,
    mut handins: Vec<Handin>,
    absent: Vec<Student>,
    done: impl Fn() + Sync,
) -> Result<(Vec<Student>, Vec<Failure>)> {
    // One at a time, so that nothing waits in line behind a submission that hangs.
    let examined =
        handins.par_iter_mut().enumerate().with_max_len(1).filter_map(|(at, handin)| {
            match examiner.examine(handin).inspect(|_| done()) {
                Ok((None, None)) => None,
                remarks => Some(remarks.map(|(line, failure)| (line.map(|line| (at, line)), failure))),
            }
        });
    let (lines, failures): (Vec<_>, Vec<_>) = examined.collect::<Result<_>>()?;
    let mut class = handins.into_iter().map(|handin| handin.student).collect_vec();
    class.extend(absent);
    doubt_borrowed_files(&mut class, &lines.into_iter().flatten().collect_vec());
    Ok((class, failures.into_iter().flatten().collect()))
}

/// Holds each submission whose `student` line names a classmate outside its group.  Each line has its student's place.
fn doubt_borrowed_files(class: &mut [Student], lines: &[(usize, String)]) {
    let folders = class.iter().filter(|student| student.origin == Origin::Plain && student.result.is_some());
    let prefix = shared_bytes(folders.map(|student| &*student.download_id)).unwrap_or(0);
    let names = |student: &Student| -> Vec<String> {
        let participant = student.alias(IdKind::Participant);
        let ids = student.ids().filter(|id| Some(*id) != participant);
        let logins = logins(&student.download_id, prefix);
        let short = ids.chain(logins).flat_map(|id| [id, id.split('@').next().unwrap_or(id)]).map(normal_id);
        let reversed = student.name.split(',').rev().join(" ");
        short.chain([name_key(&student.name), name_key(&reversed)]).filter(|name| !name.is_empty()).collect()
    };
    let mut owners: HashMap<String, Vec<usize>> = HashMap::new();
    for (at, student) in class.iter().enumerate().filter(|_| !lines.is_empty()) {
        names(student).into_iter().for_each(|name| owners.entry(name).or_default().push(at));
    }
    for &(at, ref line) in lines {
        let Some(named) = owners.get(&normal_id(line)).or(owners.get(&name_key(line))) else { continue };
        let group = |at: usize| class[at].group.as_ref().map(|group| &group.name);
        if !named.iter().any(|owner| *owner == at || (group(at).is_some() && group(*owner) == group(at))) {
            class[at].doubt(format!("its student line says `{}`, who is a classmate", clip(line, 60)));
        }
    }
}
