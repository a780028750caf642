//! One student's files, on disk or in memory. Nothing outside the submission can be read through them.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use anyhow::Context;

use crate::language::file_types;
use crate::text::{decode, extension};

/// The largest file that is read, in bytes. Data and notebooks full of pictures are the big ones.
pub const MAX_FILE_BYTES: u64 = 256 << 20;
/// The most files and folders that are looked at in one submission.
pub const MAX_ENTRIES: usize = 5_000;

/// Folders that tools make, and that never hold a student's work.
const CLUTTER: [&str; 7] =
    [".git", "__MACOSX", "__pycache__", ".ipynb_checkpoints", "node_modules", "site-packages", ".Rproj.user"];
/// What a virtual or conda environment has at its top.
pub(super) const ENVIRONMENT_MARKERS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

/// Why a file could not be read. The text follows the file's name: "data.py is larger than …".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("is larger than {} MB; hand in a smaller file", .0 >> 20)]
    TooLarge(u64),
    #[error("is a link that does not lead to a file in the submission; hand in the file itself")]
    Link,
    #[error("is damaged ({0}); save it again")]
    Damaged(String),
    #[error("could not be read ({0})")]
    Io(String),
}

impl Unreadable {
    /// Whether this is our failure, which must not cost the student anything.
    pub fn is_ours(&self) -> bool {
        matches!(self, Self::Io(_))
    }
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        Self::Io(error.to_string())
    }
}

#[derive(Debug)]
enum Content {
    Disk(PathBuf),
    Memory(Vec<u8>),
    Refused(Unreadable),
}

#[derive(Debug)]
struct Entry {
    path: String,
    size: u64,
    content: Content,
}

/// One student's files, by relative path with `/` between folders.
#[derive(Debug, Default)]
pub struct Files {
    /// In the order of [`shallow_first`].
    entries: Vec<Entry>,
    root: Option<PathBuf>,
    why_incomplete: Option<String>,
}

impl Files {
    /// Lists a folder. Fails only when the folder itself cannot be opened.
    pub fn from_folder(folder: &Path) -> io::Result<Self> {
        let mut files = Self { root: Some(folder.to_owned()), ..Self::default() };
        let mut waiting = VecDeque::from([(folder.to_owned(), String::new())]);
        let mut room = MAX_ENTRIES;
        while let Some((place, prefix)) = waiting.pop_front() {
            let listing = fs::read_dir(&place).and_then(|all| all.take(room + 1).collect());
            let mut listing: Vec<fs::DirEntry> = match listing {
                Ok(listing) => listing,
                Err(error) if prefix.is_empty() => return Err(error),
                Err(error) => {
                    files.why_incomplete = Some(format!("{prefix} {}", Unreadable::from(error)));
                    continue;
                }
            };
            let is_marker = |item: &fs::DirEntry| ENVIRONMENT_MARKERS.iter().any(|m| item.file_name() == *m);
            let is_own = |item: &fs::DirEntry| may_be_work(&item.file_name().to_string_lossy());
            if !prefix.is_empty() && listing.iter().any(is_marker) && !listing.iter().any(is_own) {
                continue;
            }
            listing.sort_by_cached_key(fs::DirEntry::file_name);
            for item in &listing {
                let name = item.file_name().to_string_lossy().into_owned();
                if is_clutter(&name) {
                    continue;
                }
                if item.file_type().is_ok_and(|kind| kind.is_dir()) {
                    waiting.push_back((item.path(), format!("{prefix}{name}/")));
                } else if let Some((size, content)) = on_disk(item, folder) {
                    files.entries.push(Entry { path: format!("{prefix}{name}"), size, content });
                }
            }
            let Some(left) = room.checked_sub(listing.len()) else {
                files.why_incomplete =
                    Some(format!("only the first {MAX_ENTRIES} files and folders were looked at"));
                break;
            };
            room = left;
        }
        files.sort();
        Ok(files)
    }

    /// Takes files that are already in memory, as paths and their bytes.
    pub fn from_memory(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        let mut all = Self::default();
        all.extend(files.into_iter().map(|(path, bytes)| (path, Ok(bytes))));
        all
    }

    /// Adds files held in memory, each with its bytes or the reason that it has none.
    pub(crate) fn extend(&mut self, files: impl IntoIterator<Item = (String, Result<Vec<u8>, Unreadable>)>) {
        for (path, bytes) in files.into_iter().filter(|(path, _)| !path.split('/').any(is_clutter)) {
            let size = match &bytes {
                Ok(bytes) => bytes.len() as u64,
                Err(Unreadable::TooLarge(limit)) => limit + 1,
                Err(_) => 0,
            };
            let content = bytes.map_or_else(Content::Refused, Content::Memory);
            self.entries.push(Entry { path, size, content });
        }
        self.sort();
    }

    /// Adds one file from disk, under another name.
    pub(crate) fn add_from_disk(&mut self, path: &str, place: &Path) -> io::Result<()> {
        let size = fs::metadata(place)?.len();
        self.entries.push(Entry { path: path.to_owned(), size, content: Content::Disk(place.to_owned()) });
        self.sort();
        Ok(())
    }

    pub(crate) fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.entries.retain(|entry| is_kept(&entry.path));
    }

    /// One's own folder, without the `private` ones that may lie in it.
    pub fn of_workspace(folder: &Path, private: &[PathBuf]) -> anyhow::Result<Self> {
        let mut files = Self::from_folder(folder)
            .with_context(|| format!("cannot open the folder {}", folder.display()))?;
        private.iter().for_each(|private| files.exclude(private));
        Ok(files)
    }

    /// Drops the files under `folder`, when that lies inside the submission.
    pub fn exclude(&mut self, folder: &Path) {
        let Some(Ok(root)) = self.root.as_ref().map(fs::canonicalize) else { return };
        let Ok(folder) = fs::canonicalize(folder) else { return };
        if folder == root || !folder.starts_with(&root) {
            return;
        }
        self.entries.retain(|entry| {
            let leads_there = matches!(&entry.content, Content::Disk(place) if place.starts_with(&folder));
            !leads_there && !root.join(&entry.path).starts_with(&folder)
        });
    }

    /// Each file's path and size, shallow files first.
    pub(crate) fn list(&self) -> impl Iterator<Item = (&str, u64)> {
        self.entries.iter().map(|entry| (entry.path.as_str(), entry.size))
    }

    /// Whether this is the `timestamp.txt` that nbgrader puts in each submission, with nothing else in it.
    pub(crate) fn is_timestamp(&self, path: &str) -> bool {
        static TIME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.]* ?([A-Z]{1,5}|[+-][\d:]+)?$")
                .expect("it is valid")
        });
        path.rsplit('/').next() == Some("timestamp.txt")
            && self.read_up_to(path, 100).is_ok_and(|bytes| TIME.is_match(decode(&bytes).trim()))
    }

    /// Why [`Self::list`] may be incomplete, such as a folder that could not be read.
    pub(crate) fn why_incomplete(&self) -> Option<&str> {
        self.why_incomplete.as_deref()
    }

    /// Records a reason why [`Self::list`] may lack some files. The first one is kept.
    pub(crate) fn note_incomplete(&mut self, why: String) {
        self.why_incomplete.get_or_insert(why);
    }

    pub(crate) fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        self.read_up_to(path, MAX_FILE_BYTES)
    }

    pub(super) fn read_up_to(&self, path: &str, limit: u64) -> Result<Vec<u8>, Unreadable> {
        let found =
            self.entries.binary_search_by(|entry| shallow_first(&entry.path).cmp(&shallow_first(path)));
        let entry = &self.entries[found.map_err(|_| io::Error::from(io::ErrorKind::NotFound))?];
        match &entry.content {
            Content::Refused(why) => Err(why.clone()),
            _ if entry.size > limit => Err(Unreadable::TooLarge(limit)),
            Content::Memory(bytes) => Ok(bytes.clone()),
            Content::Disk(place) => read_bounded(File::open(place)?, entry.size, limit),
        }
    }

    fn sort(&mut self) {
        self.entries.sort_by(|a, b| shallow_first(&a.path).cmp(&shallow_first(&b.path)));
        self.entries.dedup_by(|a, b| a.path == b.path);
    }
}

/// Reads a file, failing past `limit` bytes. The claimed `size` is not trusted, since the source may hold more.
pub fn read_bounded(source: impl Read, size: u64, limit: u64) -> Result<Vec<u8>, Unreadable> {
    if size > limit {
        return Err(Unreadable::TooLarge(limit));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    source.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(Unreadable::TooLarge(limit)) } else { Ok(bytes) }
}

/// Whether a file or folder of this name was made by a tool.
pub fn is_clutter(name: &str) -> bool {
    name.starts_with("._") || CLUTTER.contains(&name)
}

/// Whether a change to a file of this name is no change to the work, as with an editor's swap file or Git's own.
pub fn is_unwatched(name: &str) -> bool {
    name.starts_with('.') || name.ends_with('~') || is_clutter(name)
}

/// A Python environment's folder is passed over, unless the student also keeps such a file in it.
pub fn may_be_work(path: &str) -> bool {
    let kind = extension(path);
    ["toml", "sql"].contains(&kind.as_str()) || file_types::is_code(&kind)
}

pub fn depth(path: &str) -> usize {
    path.matches('/').count()
}

fn shallow_first(path: &str) -> (usize, &str) {
    (depth(path), path)
}

/// A file's size and where its bytes are; `None` for a FIFO, a device or a link to a folder inside.
fn on_disk(item: &fs::DirEntry, root: &Path) -> Option<(u64, Content)> {
    let (mut place, mut facts) = (item.path(), item.metadata());
    if facts.as_ref().is_ok_and(fs::Metadata::is_symlink) {
        match (fs::canonicalize(&place), fs::canonicalize(root)) {
            (Ok(target), Ok(root)) if target.starts_with(&root) => {
                facts = fs::metadata(&target);
                place = target;
            }
            _ => return Some((0, Content::Refused(Unreadable::Link))),
        }
    }
    match facts {
        Ok(facts) => facts.is_file().then_some((facts.len(), Content::Disk(place))),
        Err(error) => Some((0, Content::Refused(error.into()))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(paths: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for path in paths {
            let place = folder.path().join(path);
            fs::create_dir_all(place.parent().unwrap()).unwrap();
            fs::write(place, path).unwrap();
        }
        folder
    }

    fn paths(files: &Files) -> Vec<&str> {
        files.list().map(|(path, _)| path).collect()
    }

    #[test]
    fn lists_shallow_files_first_and_skips_clutter() {
        let folder =
            folder_with(&["a/data.py", "z.py", "._z.py", ".git/HEAD", "env/pyvenv.cfg", "env/lib/data.py"]);
        let files = Files::from_folder(folder.path()).unwrap();
        assert_eq!(paths(&files), ["z.py", "a/data.py"]);
        assert_eq!(files.read("a/data.py").unwrap(), b"a/data.py");
    }

    #[test]
    fn excludes_only_a_folder_inside() {
        let folder = folder_with(&["course/data.py", "data.py"]);
        let mut files = Files::from_folder(folder.path()).unwrap();
        files.exclude(folder.path().parent().unwrap());
        files.exclude(&folder.path().join("course"));
        assert_eq!(paths(&files), ["data.py"]);
    }

    #[test]
    fn refuses_a_huge_file_unread() {
        let folder = folder_with(&[]);
        File::create(folder.path().join("data.py")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
        assert_eq!(
            Files::from_folder(folder.path()).unwrap().read("data.py"),
            Err(Unreadable::TooLarge(MAX_FILE_BYTES))
        );
    }

    #[cfg(unix)]
    #[test]
    fn follows_only_links_that_stay_inside() {
        use std::os::unix::fs::symlink;
        let folder = folder_with(&["other/data.py", "own/real.py"]);
        let own = folder.path().join("own");
        symlink("real.py", own.join("inside.py")).unwrap();
        symlink("../other/data.py", own.join("outside.py")).unwrap();
        symlink("../other", own.join("folder")).unwrap();
        let files = Files::from_folder(&own).unwrap();
        assert_eq!(files.read("inside.py").unwrap(), b"own/real.py");
        assert_eq!(files.read("outside.py"), Err(Unreadable::Link));
        assert!(!paths(&files).contains(&"folder/data.py"));
    }
}
