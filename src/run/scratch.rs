//! The folder that a student's program runs in: a copy of their files, and the only place it can write.

use std::fs::File;
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::platform;

/// How much the program may write, beyond the files that it starts with.
const MAX_BYTES: u64 = 512 << 20;
const MAX_ENTRIES: usize = 1000;
const PREFIX: &str = "labcheck-scratch-";
/// A folder that is younger than this may be about to be locked.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

pub struct Scratch {
    folder: TempDir,
    /// Shows other runs that the folder is in use.
    _lock: Option<File>,
    most_bytes: u64,
    most_entries: usize,
}

impl Scratch {
    pub fn new(files: &[(String, Vec<u8>)], user: Option<u32>) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        platform::keep_private(&mut builder);
        let folder = builder.prefix(PREFIX).tempdir()?;
        let _lock = lock(folder.path());
        let (mut most_bytes, mut most_entries) = (MAX_BYTES, MAX_ENTRIES);
        for (name, bytes) in files {
            let path = folder.path().join(name);
            let made_parent = path.parent().filter(|_| name.contains('/')).map_or(Ok(()), fs::create_dir_all);
            match made_parent.and_then(|()| fs::write(&path, bytes)) {
                // An archive can hold names that the file system refuses. Such a file is skipped, not our failure.
                Err(error) if is_bad_name(&error) => continue,
                written => written?,
            }
            most_bytes += bytes.len() as u64;
            most_entries += 1 + name.matches('/').count();
        }
        if let Some(user) = user {
            WalkDir::new(&folder)
                .into_iter()
                .try_for_each(|entry| platform::hand_over(entry?.path(), user))?;
        }
        Ok(Self { folder, _lock, most_bytes, most_entries })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// `deleted_bytes` are in files that the program still holds open.
    pub fn is_overfull(&self, deleted_bytes: u64) -> bool {
        let mut bytes = deleted_bytes;
        for (count, entry) in WalkDir::new(self.path()).into_iter().enumerate() {
            // walkdir's own `metadata` passes a flag that gVisor refuses.
            match entry.map_err(io::Error::from).and_then(|entry| fs::symlink_metadata(entry.path())) {
                Ok(entry) => bytes += if entry.is_file() { entry.len() } else { 0 },
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                // An entry that cannot be measured could be hiding any amount, so it counts as over the limit.
                Err(_) => return true,
            }
            if bytes > self.most_bytes || count > self.most_entries {
                return true;
            }
        }
        false
    }
}

/// `None` if someone else has locked it, or the system cannot lock a folder.
fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|open| open.try_lock().is_ok())
}

/// Removes the folders of runs that were interrupted or killed.
pub fn remove_abandoned() {
    let is_abandoned = |entry: &fs::DirEntry| {
        let is_old = |folder: fs::Metadata| {
            let age = folder.modified().ok().and_then(|time| time.elapsed().ok());
            folder.is_dir() && age > Some(ABANDONED_AFTER)
        };
        entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.metadata().is_ok_and(is_old)
            && lock(&entry.path()).is_some()
    };
    for entry in std::env::temp_dir().read_dir().into_iter().flatten().flatten().filter(is_abandoned) {
        // Another run may be removing it too.
        fs::remove_dir_all(entry.path()).ok();
    }
}

/// Whether the disk that holds scratch folders lacks room for all that a program may write.
pub fn is_disk_full() -> bool {
    platform::free_bytes(&std::env::temp_dir()).is_some_and(|free| free < MAX_BYTES)
}

fn is_bad_name(error: &io::Error) -> bool {
    use io::ErrorKind::*;
    matches!(error.kind(), AlreadyExists | NotADirectory | IsADirectory | InvalidFilename | InvalidInput)
}
