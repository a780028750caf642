//! Sorts a download into one hand-in per student.

mod download;
mod gradescope;
mod layout;
mod names;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

pub use self::download::Download;
use self::download::Item;
use self::gradescope::Submitter;
use self::layout::Layout;
use self::names::Label;
pub use self::names::{Origin, is_anonymous, is_number};
use super::{ids, some_of};
use crate::submission::archive;
use crate::text;

/// The largest Gradescope metadata file, in bytes.
const MAX_METADATA_BYTES: u64 = 256 << 20;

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

/// Opens a download and lists its hand-ins by id. `foreign` folders are no part of it, and `wanted` names
/// the files that work comes in.
pub fn read(
    path: &Path,
    foreign: &[PathBuf],
    wanted: &[&str],
    warnings: &mut Vec<String>,
) -> Result<(Download, Vec<Handin>)> {
    let (download, top) = Download::open(path, foreign, warnings)?;
    let layout = Layout { download: &download, wanted, top: &top };
    let items = layout.class(warnings)?;
    let mut submitters = match items.iter().find(|item| item.name == gradescope::METADATA) {
        Some(file) => {
            let bytes =
                download.read(file, MAX_METADATA_BYTES).map_err(|why| anyhow!("{} {why}", file.name))?;
            gradescope::submitters(&text::decode(&bytes))
                .with_context(|| format!("cannot read {}", file.name))?
        }
        None => BTreeMap::new(),
    };
    let from_canvas = layout.is_canvas(&items);
    let (mut found, mut loose) = (Vec::new(), Vec::new());
    for item in items {
        let name = item.name.clone();
        let canvas = names::canvas(&name).filter(|_| from_canvas && !item.is_folder());
        if let Some(label) = canvas.or_else(|| names::moodle(&name)) {
            found.push(Handin::labelled(label, item));
        } else if let Some(group) = submitters.remove(&name).filter(|group| !group.is_empty()) {
            found.extend(group.iter().map(|person| from_gradescope(person, &group, &item)));
        } else if let Some(id) = archive::stem(&name).filter(|_| !item.is_folder()) {
            found.push(Handin::new(id, Origin::Plain, &name, item));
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
        match by_id.get_mut(&ids::key(&handin.id)) {
            Some(first) => first.absorb(handin),
            None => drop(by_id.insert(ids::key(&handin.id), handin)),
        }
    }
    Ok((download, by_id.into_values().collect()))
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
