//! Sorts a download into one hand-in per student.

mod download;
mod gradescope;
mod names;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

pub use self::download::Download;
use self::download::Item;
use self::gradescope::Submitter;
use self::names::Label;
pub use self::names::{Origin, is_number};
use super::some_of;
use crate::submission::archive::is_zip;
use crate::text;

/// The largest Gradescope metadata file, in bytes.
const MAX_METADATA_BYTES: u64 = 256 << 20;
/// The most folders that may be wrapped around the class.
const MAX_WRAPPERS: usize = 4;

/// What one student handed in.
#[derive(Clone, Debug)]
pub struct Handin {
    /// Comes from the download alone, so that adding a roster does not cut students off from their marks.
    pub id: String,
    pub origin: Origin,
    /// Empty when unknown.
    pub name: String,
    /// The student's other ids, logins and emails.
    pub aliases: Vec<String>,
    /// The ids and emails of the people who handed in the same files as a group.
    pub partners: Vec<String>,
    pub late: Option<bool>,
    /// The name under which the LMS hands a report back.
    pub feedback_name: Option<String>,
    /// Why a person should look before the score counts.
    pub doubts: Vec<String>,
    /// Each with the student's own name for it.
    pub items: Vec<(String, Item)>,
}

impl Handin {
    fn new(id: &str, origin: Origin, file: &str, item: Item) -> Self {
        Self {
            id: id.to_owned(),
            origin,
            name: String::new(),
            aliases: Vec::new(),
            partners: Vec::new(),
            late: None,
            feedback_name: None,
            doubts: Vec::new(),
            items: vec![(file.to_owned(), item)],
        }
    }

    fn labelled(label: Label, item: Item) -> Self {
        Self {
            name: label.person,
            late: label.late,
            feedback_name: Some(format!("{}feedback.html", label.stamp)),
            ..Self::new(&label.id, label.origin, &label.file, item)
        }
    }

    fn absorb(&mut self, other: Self) {
        if self.origin != other.origin || matches!(self.origin, Origin::Plain | Origin::Gradescope) {
            let (first, second) = (&self.items[0].1.name, &other.items[0].1.name);
            self.doubts.push(format!("{first} and {second} have the same id; only {first} was graded"));
        } else {
            self.items.extend(other.items);
        }
    }
}

/// Opens a download and lists its hand-ins by id. `foreign` folders are no part of it.
pub fn read(path: &Path, foreign: &[PathBuf], warnings: &mut Vec<String>) -> Result<(Download, Vec<Handin>)> {
    let (download, top) = Download::open(path, foreign, warnings)?;
    let items = unwrapped(&download, &top)?;
    let mut submitters = match items.iter().find(|item| item.name == gradescope::METADATA) {
        Some(file) => {
            let bytes =
                download.read(file, MAX_METADATA_BYTES).map_err(|why| anyhow!("{} {why}", file.name))?;
            gradescope::submitters(&text::decode(&bytes))
                .with_context(|| format!("cannot read {}", file.name))?
        }
        None => BTreeMap::new(),
    };
    let from_canvas = is_canvas(&items);
    let (mut found, mut loose) = (Vec::new(), Vec::new());
    for item in items {
        let name = item.name.clone();
        let canvas = names::canvas(&name).filter(|_| from_canvas && !item.is_folder());
        if let Some(label) = canvas.or_else(|| names::moodle(&name)) {
            found.push(Handin::labelled(label, item));
        } else if let Some(group) = submitters.remove(&name).filter(|group| !group.is_empty()) {
            found.extend(group.iter().map(|person| from_gradescope(person, &group, &item)));
        } else if is_zip(&name) && !item.is_folder() {
            found.push(Handin::new(&name[..name.len() - ".zip".len()], Origin::Plain, &name, item));
        } else if item.is_folder() || item.is_link() {
            found.push(Handin::new(&name, Origin::Plain, &name, item));
        } else if name != gradescope::METADATA && !name.to_lowercase().ends_with(".csv") {
            loose.push(name);
        }
    }
    ensure!(
        !found.is_empty(),
        "{} holds no submissions; give a folder with a folder or zip for each student, or the zip from \
         Canvas, Moodle or Gradescope (`labcheck check` grades a single submission)",
        path.display()
    );
    if !loose.is_empty() {
        warnings.push(format!("not graded, being in no student's folder or zip: {}", some_of(&loose)));
    }
    let mut by_id: BTreeMap<String, Handin> = BTreeMap::new();
    for handin in found {
        match by_id.get_mut(&handin.id.to_lowercase()) {
            Some(first) => first.absorb(handin),
            None => drop(by_id.insert(handin.id.to_lowercase(), handin)),
        }
    }
    Ok((download, by_id.into_values().collect()))
}

/// The items of the folder that holds the class, inside any folders wrapped around it.
fn unwrapped(download: &Download, top: &Item) -> Result<Vec<Item>> {
    let mut items = download.children(top)?;
    for _ in 0..MAX_WRAPPERS {
        let mut work = items.iter().filter(|item| !item.name.ends_with(".csv"));
        let (Some(only), None) = (work.next(), work.next()) else { break };
        if !only.is_folder() || names::moodle(&only.name).is_some() {
            break;
        }
        // The folder may instead be a class of one, whose work lies directly in it.
        let inside = download.children(only)?;
        let handins = inside.iter().filter(|item| item.is_folder() || is_zip(&item.name)).count();
        let is_paperwork =
            |item: &&Item| [".csv", ".md", ".txt"].iter().any(|kind| item.name.ends_with(kind));
        let has_work = handins + inside.iter().filter(is_paperwork).count() < inside.len();
        let named_as_a_class = only.name == top.name || only.name.to_lowercase().contains("submissions");
        let from_lms = is_canvas(&inside)
            || inside
                .iter()
                .any(|item| item.name == gradescope::METADATA || names::moodle(&item.name).is_some());
        if !(from_lms || (named_as_a_class && handins > 0) || (handins > 1 && !has_work)) {
            break;
        }
        items = inside;
    }
    Ok(items)
}

/// Canvas numbers every upload, so `ana_2026_03_lab.zip` beside `bo_2026_03_lab.zip` is not its doing.
fn is_canvas(items: &[Item]) -> bool {
    let files = items.iter().filter(|item| !item.is_folder() && names::moodle(&item.name).is_none());
    let labels: Vec<Label> = files.filter_map(|item| names::canvas(&item.name)).collect();
    let people: HashSet<(&str, &str)> = labels.iter().map(|label| (&*label.id, &*label.person)).collect();
    let ids: HashSet<&str> = labels.iter().map(|label| &*label.id).collect();
    let zips = labels.iter().filter(|label| is_zip(&label.file));
    let zip_stamps: HashSet<&str> = zips.clone().map(|label| &*label.stamp).collect();
    !labels.is_empty() && people.len() == ids.len() && zip_stamps.len() == zips.count()
}

fn from_gradescope(person: &Submitter, group: &[Submitter], folder: &Item) -> Handin {
    let ids = |person: &Submitter| {
        [person.sid.clone(), person.email.clone()].into_iter().filter(|id| !id.is_empty())
    };
    let id = ids(person).next().unwrap_or_else(|| format!("{} {}", folder.name, person.name));
    Handin {
        name: person.name.clone(),
        aliases: ids(person).collect(),
        partners: group.iter().filter(|other| *other != person).flat_map(ids).collect(),
        ..Handin::new(id.trim(), Origin::Gradescope, "", folder.clone())
    }
}
