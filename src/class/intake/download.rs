//! The folder or zip that an instructor downloaded, seen as a tree whichever it is.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow};

use crate::run::locked;
use crate::submission::archive::{self, Allowance, Archive, Member};
use crate::submission::files::{Files, Unreadable, is_clutter, read_bounded};
use crate::submission::find::could_be;

/// A file or folder of the download.
#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    place: Place,
}

#[derive(Clone, Debug)]
enum Place {
    Folder(PathBuf),
    File(PathBuf),
    /// A symbolic link, or anything else that is neither a file nor a folder.
    Link,
    ZippedFolder(Zipped),
    ZippedFile(Member),
}

/// What a folder in a zip holds, by path inside that folder.
#[derive(Clone, Debug, Default)]
struct Zipped {
    members: Vec<(String, Member)>,
    /// Entries that are never read, but show that a folder is there.
    passed_over: Vec<String>,
}

impl Item {
    pub fn is_folder(&self) -> bool {
        matches!(self.place, Place::Folder(_) | Place::ZippedFolder(_))
    }

    /// Whether it is hidden, or made by a tool.
    pub fn is_skipped(&self) -> bool {
        self.name.starts_with('.') || is_clutter(&self.name)
    }

    pub fn is_link(&self) -> bool {
        matches!(self.place, Place::Link)
    }
}

pub struct Download {
    zip: Option<Mutex<Archive<BufReader<File>>>>,
    /// Folders that may lie in the download without being part of it.
    foreign: Vec<PathBuf>,
}

impl Download {
    /// Opens a folder or zip, and gives its top folder.
    pub fn open(path: &Path, foreign: &[PathBuf], warnings: &mut Vec<String>) -> Result<(Self, Item)> {
        let cannot_open = || format!("cannot open {}", path.display());
        let real = fs::canonicalize(path).with_context(cannot_open)?;
        let name = real.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let foreign = foreign.iter().filter_map(|folder| fs::canonicalize(folder).ok());
        let foreign = foreign.filter(|folder| folder.starts_with(&real)).collect();
        if real.is_dir() {
            return Ok((Self { zip: None, foreign }, Item { name, place: Place::Folder(real) }));
        }
        let zip =
            Archive::open(BufReader::new(File::open(&real).with_context(cannot_open)?)).map_err(|_| {
                anyhow!(
                    "{} is neither a folder nor a whole zip; download it again, or unpack it",
                    path.display()
                )
            })?;
        let (members, escaping) = zip.members();
        warnings.extend(escaping.iter().map(|name| format!("{name} leads outside the zip and was left out")));
        let passed_over = zip.passed_over(&members);
        let members = members.into_iter().map(|member| (member.path.clone(), member)).collect();
        Ok((
            Self { zip: Some(Mutex::new(zip)), foreign },
            Item { name, place: Place::ZippedFolder(Zipped { members, passed_over }) },
        ))
    }

    /// A folder's items, sorted by name.
    pub fn children(&self, folder: &Item) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        match &folder.place {
            Place::Folder(path) => {
                for entry in fs::read_dir(path).with_context(|| format!("cannot list {}", path.display()))? {
                    let entry = entry?;
                    let place = match entry.file_type()? {
                        _ if self.foreign.contains(&entry.path()) => continue,
                        kind if kind.is_dir() => Place::Folder(entry.path()),
                        kind if kind.is_file() => Place::File(entry.path()),
                        _ => Place::Link,
                    };
                    items.push(Item { name: entry.file_name().to_string_lossy().into_owned(), place });
                }
            }
            Place::ZippedFolder(Zipped { members, passed_over }) => {
                let mut folders: BTreeMap<&str, Zipped> = BTreeMap::new();
                for (name, rest) in passed_over.iter().filter_map(|path| path.split_once('/')) {
                    folders.entry(name).or_default().passed_over.push(rest.into());
                }
                for (path, member) in members {
                    match path.split_once('/') {
                        Some((name, rest)) => {
                            folders.entry(name).or_default().members.push((rest.into(), member.clone()))
                        }
                        None => {
                            items.push(Item { name: path.clone(), place: Place::ZippedFile(member.clone()) })
                        }
                    }
                }
                let item = |(name, inside): (&str, _)| Item {
                    name: name.into(),
                    place: Place::ZippedFolder(inside),
                };
                items.extend(folders.into_iter().map(item));
            }
            _ => {}
        }
        items.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(items)
    }

    /// Those of the `wanted` files that a folder or zip holds.
    pub fn holds<'w>(&self, item: &Item, wanted: &[&'w str]) -> Vec<&'w str> {
        // What cannot be read is reported when it is graded.
        let files = self.files(&[(item.name.clone(), item.clone())]).unwrap_or_default();
        let mut paths: Vec<&str> = files.list().map(|(path, _)| path).collect();
        if let Place::ZippedFolder(Zipped { passed_over, .. }) = &item.place {
            paths.extend(
                passed_over.iter().map(String::as_str).filter(|path| !path.split('/').any(is_clutter)),
            );
        }
        wanted.iter().copied().filter(|name| paths.iter().any(|path| could_be(path, name))).collect()
    }

    pub fn read(&self, file: &Item, limit: u64) -> Result<Vec<u8>, Unreadable> {
        match (&file.place, &self.zip) {
            (Place::File(path), _) => read_bounded(File::open(path)?, fs::metadata(path)?.len(), limit),
            (Place::ZippedFile(member), Some(zip)) => locked(zip).read(member, limit),
            _ => Err(Unreadable::Link),
        }
    }

    /// One student's files: the contents of their folders, and their loose files under the names given.
    /// The error is a failure of ours.
    pub fn files(&self, items: &[(String, Item)]) -> Result<Files, Unreadable> {
        let mut files = match items.iter().find(|(_, item)| item.is_folder()).map(|(_, item)| &item.place) {
            Some(Place::Folder(path)) => Files::from_folder(path)?,
            _ => Files::default(),
        };
        self.foreign.iter().for_each(|folder| files.exclude(folder));
        let mut allowance = Allowance::default();
        for (name, item) in items {
            match (&item.place, &self.zip) {
                (Place::ZippedFolder(Zipped { members, .. }), Some(zip)) => {
                    let members = members.iter().map(|(path, member)| (path.clone(), member));
                    locked(zip).copy(members, &mut files, &mut allowance);
                }
                (Place::ZippedFile(member), Some(zip)) => {
                    locked(zip).copy([(name.clone(), member)], &mut files, &mut allowance);
                }
                // Moodle puts typed text in a second folder.
                (Place::Folder(path), _)
                    if items
                        .iter()
                        .find(|(_, own)| own.is_folder())
                        .is_some_and(|(_, first)| first.name != item.name) =>
                {
                    for entry in fs::read_dir(path)?
                        .filter_map(Result::ok)
                        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()))
                    {
                        files.add_from_disk(&entry.file_name().to_string_lossy(), &entry.path())?;
                    }
                }
                (Place::File(path), _) => files.add_from_disk(name, path)?,
                (Place::Link, _) => {
                    files.note_incomplete(format!("{} is a link, which is not followed", item.name))
                }
                _ => {}
            }
        }
        archive::unpack_all(&mut files, &mut allowance)?;
        Ok(files)
    }
}
