//! Where a course's files are: built into the binary, or in a folder.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, bail};
use include_dir::{Dir, include_dir};
use indexmap::IndexMap;

use super::Place;

static EXERCISES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/exercises");
static RUBRICS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/rubrics");

const MAX_FILE_BYTES: u64 = 256 << 20;

/// A set of packs: `exercises/NAME/*.toml` with `rubrics/NAME.toml`.
#[derive(Clone, Debug)]
pub enum Course {
    /// The packs that come with labcheck.
    BuiltIn,
    /// The packs in a folder.
    Folder(PathBuf),
}

impl Course {
    /// The packs' names, sorted.
    pub fn packs(&self) -> Vec<String> {
        self.list("rubrics").iter().filter_map(|name| name.strip_suffix(".toml")).map(str::to_owned).collect()
    }

    /// The names in a folder of the course, sorted, with `/` after each folder's. Hidden names, which
    /// editors and macOS leave behind, are passed over.
    pub(crate) fn list(&self, folder: &str) -> Vec<String> {
        let name = |path: &Path, is_folder: bool| {
            format!(
                "{}{}",
                path.file_name().unwrap_or_default().to_string_lossy(),
                if is_folder { "/" } else { "" }
            )
        };
        let mut names: Vec<String> = match self {
            Self::BuiltIn => {
                let (top, rest) = built_in(folder);
                let entries = if rest.is_empty() { Some(top) } else { top.get_dir(rest) }.map(Dir::entries);
                entries
                    .into_iter()
                    .flatten()
                    .map(|entry| name(entry.path(), entry.as_dir().is_some()))
                    .collect()
            }
            Self::Folder(root) => {
                let paths =
                    root.join(folder).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
                paths.map(|path| name(&path, path.is_dir())).collect()
            }
        };
        names.retain(|name| !name.starts_with('.') && name != "__pycache__/");
        names.sort();
        names
    }

    /// Every file below a folder, by its path from that folder.
    pub(crate) fn files_under(&self, folder: &str) -> Vec<String> {
        let below = |name: String| match name.strip_suffix('/') {
            Some(inner) => self
                .files_under(&format!("{folder}/{inner}"))
                .iter()
                .map(|file| format!("{name}{file}"))
                .collect(),
            None => vec![name],
        };
        self.list(folder).into_iter().flat_map(below).collect()
    }

    pub(crate) fn read(&self, path: &str) -> io::Result<Cow<'static, [u8]>> {
        if !is_plain_path(path) {
            return Err(io::Error::other("the path leaves its folder"));
        }
        match self {
            Self::BuiltIn => {
                let (top, rest) = built_in(path);
                Ok(top.get_file(rest).ok_or(io::ErrorKind::NotFound)?.contents().into())
            }
            Self::Folder(root) => {
                let mut bytes = Vec::new();
                File::open(root.join(path))?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
                if bytes.len() as u64 > MAX_FILE_BYTES {
                    return Err(io::Error::other(format!(
                        "it is over the limit of {} MB",
                        MAX_FILE_BYTES >> 20
                    )));
                }
                Ok(bytes.into())
            }
        }
    }

    /// A whole file, named as the user would open it.
    pub(crate) fn place(&self, path: &str) -> Place {
        let file = match self {
            Self::Folder(root) if root != Path::new(".") => root.join(path).display().to_string().into(),
            _ => path.into(),
        };
        Place { file, line: 0 }
    }

    /// The folders that hold answers, which student code must never read.
    pub(crate) fn private_folders(&self) -> Vec<PathBuf> {
        match self {
            Self::BuiltIn => Vec::new(),
            Self::Folder(root) => vec![root.join("exercises"), root.join("rubrics")],
        }
    }
}

/// Files to add to a course, by their paths in it.
pub type NewFiles = IndexMap<String, Vec<u8>>;

/// Writes nothing if any of the files is there already.
pub fn write_new(root: &Path, files: &NewFiles) -> anyhow::Result<()> {
    if let Some(taken) = files.keys().map(|name| root.join(name)).find(|path| path.symlink_metadata().is_ok())
    {
        bail!("{} is there already, so nothing was written; move it away", taken.display());
    }
    files.iter().try_for_each(|(name, bytes)| {
        let path = root.join(name);
        let folder = fs::create_dir_all(path.parent().unwrap_or(root));
        let written = folder.and_then(|()| File::create_new(&path)?.write_all(bytes));
        written.with_context(|| format!("cannot write {}", path.display()))
    })
}

/// Whether a path stays below the folder that it is joined to.
pub fn is_plain_path(path: &str) -> bool {
    !path.is_empty() && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

fn built_in(path: &str) -> (&'static Dir<'static>, &str) {
    let (top, rest) = path.split_once('/').unwrap_or((path, ""));
    (if top == "rubrics" { &RUBRICS } else { &EXERCISES }, rest)
}
