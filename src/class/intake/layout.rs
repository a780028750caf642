//! Which folder of a download holds the class, and which LMS named its files.

use std::collections::HashSet;

use anyhow::Result;

use super::download::{Download, Item};
use crate::class::lms::{self, Label, canvas, gradescope};
use crate::class::some_of;
use crate::submission::archive::{self, is_zip};
use crate::submission::find::could_be;

/// The most folders that may be wrapped around the class.
const MAX_WRAPPERS: usize = 4;
/// A folder with more folders and archives than this, and no work of its own, is a class.
const MAX_OWN_FOLDERS: usize = 8;
/// Words in the name of a folder that holds a class.
const CLASS_WORDS: [&str; 3] = ["submissions", "class", "students"];

pub struct Layout<'a> {
    pub download: &'a Download,
    pub top: &'a Item,
    /// The names of the files that work comes in.
    pub wanted: &'a [&'a str],
}

impl Layout<'_> {
    /// The items of the folder that holds the class, with the loose files of any folders around it.
    pub fn class(&self, warnings: &mut Vec<String>) -> Result<Vec<Item>> {
        let mut items = self.download.children(self.top)?;
        if let Some(inside) = self.unwrapped(&items, MAX_WRAPPERS)? {
            items = inside;
        }
        let has_work = |item: &&Item| !self.download.holds(item, self.wanted).is_empty();
        let skipped = items.iter().filter(|item| item.is_skipped() && item.is_folder()).filter(has_work);
        let skipped: Vec<&str> = skipped.map(|item| &*item.name).collect();
        if !skipped.is_empty() {
            warnings.push(format!(
                "not graded, being hidden or named like a tool's folder; rename any that is a student's: {}",
                some_of(&skipped)
            ));
        }
        items.retain(|item| !item.is_skipped());
        if let Some(only) = self.only_folder(&items)
            && handins(&self.download.children(only)?).filter(has_work).nth(1).is_some()
        {
            warnings.push(format!(
                "{0} was graded as one student; if its folders are students, give {0} itself as the class",
                only.name
            ));
        }
        Ok(items)
    }

    /// The items inside up to `room` wrapper folders, or `None` if no folder wraps the class.
    fn unwrapped(&self, items: &[Item], room: usize) -> Result<Option<Vec<Item>>> {
        let Some(only) = self.only_folder(items).filter(|_| room > 0) else { return Ok(None) };
        let inside = self.download.children(only)?;
        let has_work = inside.iter().any(|item| !item.is_folder() && self.is_work(&item.name));
        let deeper = if has_work { None } else { self.unwrapped(&inside, room - 1)? };
        let is_class = || {
            let name = only.name.to_lowercase();
            let is_named_so = only.name == self.top.name
                || name.split(|c: char| !c.is_alphabetic()).any(|word| CLASS_WORDS.contains(&word));
            match (is_named_so, has_work) {
                (true, false) if handins(&inside).next().is_some() => true,
                (false, true) => false,
                _ => self.is_from_lms(&inside) || self.are_several_people(&inside),
            }
        };
        let is_class = deeper.is_some() || is_class();
        let around = items.iter().filter(|item| item.name != only.name).cloned();
        Ok(is_class.then(|| deeper.unwrap_or(inside).into_iter().chain(around).collect()))
    }

    /// The folder that is either the only student or wrapped around the class.
    fn only_folder<'i>(&self, items: &'i [Item]) -> Option<&'i Item> {
        let mut handins = handins(items);
        let only = handins.next().filter(|only| only.is_folder() && handins.next().is_none())?;
        (!self.is_from_lms(items)).then_some(only)
    }

    /// One student may sort their work into folders, but does not hand in the same file in two.
    fn are_several_people(&self, items: &[Item]) -> bool {
        let mut seen = HashSet::new();
        handins(items).count() > MAX_OWN_FOLDERS
            || handins(items)
                .flat_map(|item| self.download.holds(item, self.wanted))
                .any(|name| !seen.insert(name))
    }

    fn is_from_lms(&self, items: &[Item]) -> bool {
        items.iter().any(|item| item.name == gradescope::METADATA)
            || self.labels(items).iter().any(Option::is_some)
    }

    /// What an LMS says in each item's name.
    pub fn labels(&self, items: &[Item]) -> Vec<Option<Label>> {
        let sure = |item: &Item| lms::label(&item.name);
        let may_be_canvas = |item: &Item| !item.is_folder() && !item.is_skipped() && sure(item).is_none();
        let names =
            canvas::Names::new(items.iter().filter(|item| may_be_canvas(item)).map(|item| &*item.name));
        let from_canvas = |item: &Item| names.label(&item.name).filter(|_| may_be_canvas(item));
        let is_canvas = self.is_canvas(items, from_canvas);
        items.iter().map(|item| sure(item).or_else(|| from_canvas(item).filter(|_| is_canvas))).collect()
    }

    pub fn is_work(&self, name: &str) -> bool {
        self.wanted.iter().any(|wanted| could_be(name, wanted))
    }

    /// Whether Canvas named these files. It gives every upload its own number, which rules out lookalikes such as
    /// `ana_2026_10_lab.zip` beside `bo_2026_10_lab.zip`. A dated screenshot beside students' folders is ignored.
    fn is_canvas(&self, items: &[Item], label: impl Fn(&Item) -> Option<Label> + Copy) -> bool {
        let labels: Vec<Label> = items.iter().filter_map(label).collect();
        let people: HashSet<(&str, &str)> = labels.iter().map(|label| (&*label.id, &*label.person)).collect();
        let ids: HashSet<&str> = labels.iter().map(|label| &*label.id).collect();
        let zips = labels.iter().filter(|label| is_zip(&label.file));
        let zip_stamps: HashSet<_> = zips.clone().map(|label| &label.feedback_prefix).collect();
        let is_flat = handins(items).all(|item| label(item).is_some());
        labels.iter().any(|label| is_flat || self.is_work(&label.file) || is_zip(&label.file))
            && people.len() == ids.len()
            && zip_stamps.len() == zips.count()
    }
}

/// The items that could each be one student's.
fn handins(items: &[Item]) -> impl Iterator<Item = &Item> {
    let could_be_one =
        |item: &&Item| item.is_folder() || item.is_link() || archive::stem(&item.name).is_some();
    items.iter().filter(|item| !item.is_skipped()).filter(could_be_one)
}
