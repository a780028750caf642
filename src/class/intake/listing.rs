//! Whose each file or folder of one download is, going by the download alone.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;

use super::download::{Download, Item};
use super::layout::Layout;
use super::{Handin, attempts};
use crate::class::lms::gradescope::{self, Submitter, Upload};
use crate::class::lms::{Label, blackboard, brightspace};
use crate::class::student::{Group, IdKind, Origin, Student};
use crate::class::{ids, shared_bytes, some_of};
use crate::submission::archive;
use crate::text;

/// The largest Gradescope metadata file, in bytes.
const MAX_METADATA_BYTES: u64 = 256 << 20;
/// The largest receipt from Blackboard that is read for the student's name, in bytes.
const MAX_RECEIPT_BYTES: u64 = 1 << 20;

/// `at` is the download's place among those given.
pub fn handins(
    layout: &Layout<'_>,
    path: &Path,
    at: usize,
    warnings: &mut Vec<String>,
) -> Result<Vec<Handin>> {
    let items = layout.class(warnings)?;
    let mut uploads = gradescope_uploads(layout.download, &items)?;
    let labels = layout.labels(&items);
    let (mut found, mut labelled, mut loose) = (Vec::new(), Vec::new(), Vec::new());
    for (item, label) in items.into_iter().zip(labels) {
        let name = item.name.clone();
        let handin = |student, time, file: &str| Handin {
            student,
            download: at,
            time,
            items: vec![(file.to_owned(), item.clone())],
            contested_row: None,
        };
        if let Some(label) = label {
            labelled.push((label, item));
        } else if let Some(upload) = uploads.remove(&name).filter(|upload| !upload.submitters.is_empty()) {
            let group = (upload.submitters.len() > 1).then(|| Group::named(&name));
            let student = |person| Student { group: group.clone(), ..from_gradescope(person, &name) };
            found.extend(upload.submitters.iter().map(|person| handin(student(person), upload.time, "")));
        } else if let Some(id) = archive::stem(&name)
            .filter(|_| !item.is_folder())
            .or((item.is_folder() || item.is_link()).then_some(&name))
        {
            let student = Student {
                id: without_counter(id).to_owned(),
                download_id: id.to_owned(),
                ..Student::default()
            };
            found.push(handin(student, None, &name));
        } else if name != gradescope::METADATA && !name.to_lowercase().ends_with(".csv") {
            loose.push(name);
        }
    }
    if labelled.iter().any(|(label, _)| label.origin == Origin::Brightspace) {
        loose.retain(|name| name != brightspace::INDEX);
    }
    name_blackboard_users(layout.download, &mut labelled);
    let by_student =
        labelled.into_iter().into_group_map_by(|(label, _)| (ids::key(&label.id), label.origin as u8));
    let by_student = by_student.into_iter().sorted_by(|a, b| a.0.cmp(&b.0));
    found.extend(by_student.map(|(_, uploads)| {
        attempts::latest(uploads, at, &|name| layout.is_work(name) || archive::is_zip(name))
    }));
    ensure!(
        !found.is_empty(),
        "{} holds no submissions; give a folder with a folder or zip for each student, or the zip from your \
         LMS or Gradescope (`labcheck check` grades a single submission)",
        path.display()
    );
    if !loose.is_empty() {
        warnings.push(format!("not graded, being in no student's folder or zip: {}", some_of(&loose)));
    }
    Ok(found)
}

/// `ann`, for the `ann (1)` that a browser makes of a second download.
fn without_counter(name: &str) -> &str {
    let split = name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("));
    split.filter(|(_, counter)| counter.len() == 1 && ids::is_number(counter)).map_or(name, |(id, _)| id)
}

fn gradescope_uploads(download: &Download, items: &[Item]) -> Result<BTreeMap<String, Upload>> {
    let Some(file) = items.iter().find(|item| item.name == gradescope::METADATA) else {
        return Ok(BTreeMap::new());
    };
    let bytes = download.read(file, MAX_METADATA_BYTES).map_err(|why| anyhow!("{} {why}", file.name))?;
    let mut uploads =
        gradescope::uploads(&text::decode(&bytes)).with_context(|| format!("cannot read {}", file.name))?;
    // Students type their own numbers, so one that several share names none of them.
    let people = uploads
        .values()
        .flat_map(|upload| &upload.submitters)
        .unique_by(|own| (&own.sid, own.email.to_lowercase()));
    let holders = people.map(|person| person.sid.clone()).counts();
    uploads
        .values_mut()
        .flat_map(|upload| &mut upload.submitters)
        .filter(|own| holders[&own.sid] > 1)
        .for_each(|own| own.sid.clear());
    Ok(uploads)
}

fn from_gradescope(person: &Submitter, folder: &str) -> Student {
    let ids = [(IdKind::StudentNumber, person.sid.clone()), (IdKind::Email, person.email.clone())];
    let aliases: Vec<_> = ids.into_iter().filter(|(_, id)| !id.is_empty()).collect();
    let id =
        aliases.first().map_or(format!("{folder} {}", person.name).trim().to_owned(), |(_, id)| id.clone());
    let name = person.name.clone();
    Student { download_id: id.clone(), id, origin: Origin::Gradescope, name, aliases, ..Student::default() }
}

fn name_blackboard_users(download: &Download, labelled: &mut [(Label, Item)]) {
    let mut own = labelled.iter_mut().filter(|(label, _)| label.origin == Origin::Blackboard).collect_vec();
    let shared = shared_bytes(own.iter().map(|(label, _)| &*label.id)).unwrap_or(usize::MAX);
    let mut receipts = HashMap::new();
    for (label, item) in own.iter_mut().filter(|(label, _)| label.file == blackboard::RECEIPT) {
        let Ok(receipt) = download.read(item, MAX_RECEIPT_BYTES).map(|bytes| text::decode(&bytes)) else {
            continue;
        };
        if blackboard::has_typed_text(&receipt) {
            label.file = blackboard::TYPED_TEXT.to_owned();
        }
        receipts.insert(label.id.clone(), receipt);
    }
    for (label, _) in &mut own {
        let (name, signed) =
            receipts.get(&label.id).and_then(|receipt| blackboard::signature(receipt)).unzip();
        label.person = name.unwrap_or_default().to_owned();
        label.id = blackboard::username(&label.id, signed, shared).to_owned();
    }
}
