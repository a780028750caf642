//! The output folder. A run prepares its files out of sight and moves them into place only when all
//! are written, so a crash or a full disk leaves the earlier results whole.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::class::ids::is_anonymous;
use crate::class::{CLASS_PAGE, GRADEBOOK, MARKS, csv_file};
use crate::run::swap_files;
use crate::text::digest;

/// The folder, inside the output folder, for what only labcheck reads.
pub const STATE: &str = ".labcheck";
pub const REPORT_JSON: &str = "report.json";
pub const REPORT_HTML: &str = "report.html";
const STUDENTS: &str = "students";
/// The longest folder name made from an id, in bytes, before its distinguishing ending.
const MAX_FOLDER_BYTES: usize = 100;

/// The output folder, locked against other runs.
pub struct Store {
    out: PathBuf,
    staging: PathBuf,
    /// The staged files outside `students/`, in the order in which they will be moved.
    staged: Vec<String>,
    /// `None` if the folder is only looked at. Nothing is then staged.
    lock: Option<File>,
}

impl Store {
    /// Makes or opens the folder for this pack's results.
    pub fn open(out: &Path, pack: &str) -> Result<Self> {
        let (state, shown) = (out.join(STATE), out.display());
        if !state.exists() && !out.join(MARKS).exists() {
            let theirs = [GRADEBOOK, CLASS_PAGE, STUDENTS].into_iter().find(|name| out.join(name).exists());
            if let Some(name) = theirs {
                bail!("{shown} holds a {name} that labcheck did not write; choose another --out");
            }
        }
        let lock = fs::create_dir_all(&state).and_then(|()| File::create(state.join("lock")));
        let lock = lock.with_context(|| format!("cannot write in {shown}"))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                bail!("another `labcheck grade` is using {shown}; wait for it to end")
            }
            Err(TryLockError::Error(error)) => return Err(error).context(format!("cannot lock {shown}")),
        }
        let store = Self {
            out: out.to_owned(),
            staging: state.join("staging"),
            staged: Vec::new(),
            lock: Some(lock),
        };
        ignore_absence(fs::remove_dir_all(&store.staging))?;
        fs::create_dir_all(store.staging.join(STUDENTS))?;
        let earlier = store.remembered("pack", || Ok(pack.to_owned()))?;
        ensure!(
            earlier == pack,
            "{shown} holds results for the pack {earlier}; choose another --out for {pack}"
        );
        Ok(store)
    }

    /// The folder as it is, even while a run is using it.
    pub fn look(out: &Path) -> Self {
        Self { out: out.to_owned(), staging: out.join(STATE).join("staging"), staged: Vec::new(), lock: None }
    }

    pub fn is_locked(&self) -> bool {
        self.lock.is_some()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.out.join(name)
    }

    /// The secret from which hidden cases are drawn, the same in every run on this folder.
    pub fn seed(&self) -> Result<String> {
        self.remembered("seed", || crate::reference::random::secret(4))
    }

    /// Reads a one-line state file, first creating it with `make`, readable by its owner alone, if it is missing.
    fn remembered(&self, name: &str, make: impl FnOnce() -> io::Result<String>) -> Result<String> {
        let path = self.out.join(STATE).join(name);
        let remember = || {
            if !path.exists() {
                let mut file = tempfile::NamedTempFile::new_in(&self.staging)?;
                writeln!(file, "{}", make()?)?;
                file.as_file().sync_all()?;
                file.persist(&path)?;
            }
            fs::read_to_string(&path)
        };
        Ok(remember().with_context(|| format!("cannot keep {}", path.display()))?.trim().to_owned())
    }

    /// Prepares a file. Files come into place in the order in which they are staged.
    pub fn stage(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut BufWriter<File>) -> Result<()>,
    ) -> Result<()> {
        if !self.is_locked() {
            return Ok(());
        }
        let prepare = || -> Result<()> {
            let mut file = BufWriter::new(File::create(self.staging.join(self.staged.len().to_string()))?);
            write(&mut file)?;
            Ok(file.into_inner()?.sync_all()?)
        };
        prepare().with_context(|| format!("cannot write {}", self.path(name).display()))?;
        self.staged.push(name.to_owned());
        Ok(())
    }

    pub fn read_json<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        read_json(&self.path(name))
    }

    pub fn stage_json(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.stage(name, |file| Ok(serde_json::to_writer(file, value)?))
    }

    pub fn reports(&self) -> Reports {
        Reports { published: self.out.join(STUDENTS), staged: self.staging.join(STUDENTS) }
    }

    /// Moves everything into place. It removes the `obsolete` files that were not staged, and the reports
    /// in folders that are not `current`, whose names it returns.
    pub fn commit(self, current: &HashSet<&str>, obsolete: &[&str]) -> Result<Vec<String>> {
        let replace = |from: &Path, to: &Path| {
            let advice = || format!("cannot replace {}; close it if it is open, and run again", to.display());
            fs::rename(from, to).with_context(advice)
        };
        for (number, name) in self.staged.iter().enumerate() {
            replace(&self.staging.join(number.to_string()), &self.path(name))?;
        }
        for name in obsolete.iter().filter(|name| !self.staged.iter().any(|staged| staged == *name)) {
            ignore_absence(fs::remove_file(self.path(name)))?;
        }
        let Reports { published, staged } = self.reports();
        let mut removed = Vec::new();
        if !published.exists() {
            return replace(&staged, &published).map(|()| removed);
        }
        for folder in fs::read_dir(&published)? {
            let folder = folder?;
            let name = folder.file_name().to_string_lossy().into_owned();
            if !current.contains(&*name) && folder.path().join(REPORT_JSON).exists() {
                removed.push(name);
                for name in [REPORT_HTML, REPORT_JSON] {
                    ignore_absence(fs::remove_file(folder.path().join(name)))?;
                }
                // This fails, as it should, if the instructor keeps anything else there.
                fs::remove_dir(folder.path()).ok();
            }
        }
        for folder in fs::read_dir(&staged)? {
            let folder = folder?;
            let target = published.join(folder.file_name());
            fs::create_dir_all(&target)?;
            for name in [REPORT_JSON, REPORT_HTML] {
                let (from, to) = (folder.path().join(name), target.join(name));
                // Renaming over a file makes ext4 flush it, which for a large class takes minutes.
                if !(to.is_file() && swap_files(&from, &to)) {
                    replace(&from, &to)?;
                }
            }
        }
        removed.sort();
        Ok(removed)
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // A failure is harmless, since the next run clears the staging folder.
        if self.is_locked() {
            fs::remove_dir_all(&self.staging).ok();
        }
    }
}

/// The students' folders.
pub struct Reports {
    published: PathBuf,
    staged: PathBuf,
}

impl Reports {
    /// Stages a student's reports, unless the same ones are in place. They are not synced to disk: every run
    /// compares them, and so rewrites any that a power cut damaged.
    pub fn stage(&self, folder: &str, json: &str, html: &str) -> Result<()> {
        let files = [(REPORT_JSON, json), (REPORT_HTML, html)];
        if files.iter().all(|(name, text)| self.earlier(folder, name).is_ok_and(|old| old == text.as_bytes()))
        {
            return Ok(());
        }
        let place = self.staged.join(folder);
        fs::create_dir(&place)
            .and_then(|()| files.iter().try_for_each(|(name, text)| fs::write(place.join(name), text)))
            .with_context(|| {
                format!("cannot write the reports for {}", self.published.join(folder).display())
            })
    }

    /// A student's file as the last run left it.
    pub fn earlier(&self, folder: &str, name: &str) -> io::Result<Vec<u8>> {
        fs::read(self.published.join(folder).join(name))
    }

    /// A student's file as this run will leave it.
    pub fn latest(&self, folder: &str, name: &str) -> io::Result<Vec<u8>> {
        fs::read(self.staged.join(folder).join(name)).or_else(|_| self.earlier(folder, name))
    }
}

/// One of the files that only labcheck reads, or `None` if it is not there.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let read = csv_file::read_file(path)?.map(|bytes| serde_json::from_slice(&bytes)).transpose();
    read.with_context(|| {
        format!(
            "{} is damaged; remove it, and it is made again from the sheets and the options",
            path.display()
        )
    })
}

/// The pack that a results folder is for, if it has been used.
pub fn recorded_pack(out: &Path) -> Option<String> {
    Some(fs::read_to_string(out.join(STATE).join("pack")).ok()?.trim().to_owned())
}

/// An id as a folder name that every platform takes. An id that had to change gets an ending of its own.
pub fn folder_name(id: &str) -> String {
    let allowed = |c: char| c.is_alphanumeric() || " -_.,@+'()".contains(c);
    let safe: String = id.chars().map(|c| if allowed(c) { c } else { '_' }).collect();
    let safe = safe[..safe.floor_char_boundary(MAX_FOLDER_BYTES)].trim_matches(['.', ' ']);
    let stem = safe.split('.').next().unwrap_or(safe).to_lowercase();
    let is_device = matches!(stem.as_bytes(), b"con" | b"prn" | b"aux" | b"nul")
        || matches!(stem.as_bytes(), [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']);
    // Some file systems would give `anon_aB` and `anon_Ab` one folder.
    let needs_case = is_anonymous(id) && id.contains(char::is_uppercase);
    if safe == id && !is_device && !needs_case && !id.is_empty() {
        return id.to_owned();
    }
    format!("{}~{}", safe.replace('.', "_"), &digest([id])[..8])
}

fn ignore_absence(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_become_distinct_safe_folder_names() {
        for id in ["s1042", "ana@example.edu", "Núñez, José"] {
            assert_eq!(folder_name(id), id);
        }
        let long = "é".repeat(300);
        let ids = ["", ".", "..", "../x", "a/b", "a\\b", "a:b", "NUL", "com1.txt", "a.", &long];
        let names: HashSet<String> = ids.map(folder_name).into();
        assert_eq!(names.len(), ids.len());
        assert!(
            names
                .iter()
                .all(|name| name.len() < 120 && name.contains('~') && !name.contains(['/', '\\', ':', '.']))
        );
    }

    #[test]
    fn nothing_changes_until_the_commit() {
        let out = tempfile::tempdir().unwrap();
        for (text, commits) in [("first", true), ("second", false)] {
            let mut store = Store::open(out.path(), "pack").unwrap();
            store.stage("gradebook.csv", |file| Ok(file.write_all(text.as_bytes())?)).unwrap();
            store.reports().stage("ana", text, text).unwrap();
            if commits {
                store.commit(&HashSet::from(["ana"]), &[]).unwrap();
            }
        }
        for name in ["gradebook.csv", "students/ana/report.json"] {
            assert_eq!(fs::read_to_string(out.path().join(name)).unwrap(), "first");
        }
    }
}
