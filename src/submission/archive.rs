//! Zip files. They are read into memory within fixed limits and never unpacked to disk.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{Cursor, Read, Seek};

use zip::ZipArchive;
use zip::result::ZipError;

use super::files::{
    ENVIRONMENT_MARKERS, Files, MAX_ENTRIES, MAX_FILE_BYTES, Unreadable, depth, is_clutter, may_be_work,
    read_bounded,
};
use crate::text::clip;

/// The most bytes that are unpacked for one submission, and so the largest zip in one.
pub const MAX_UNPACKED_BYTES: u64 = 512 << 20;
/// How many zips deep a submission's files may lie.
pub const MAX_NESTING: usize = 2;
/// The most entries in a submission's zip, counting those that are skipped, such as an environment's.
const MAX_ZIP_ENTRIES: usize = 100_000;
/// The longest path in a zip, in bytes.
const MAX_PATH_BYTES: usize = 1_024;

#[derive(Clone, Debug)]
pub struct Member {
    /// Relative, with `/` between folders.
    pub path: String,
    index: usize,
}

pub struct Archive<R>(ZipArchive<R>);

/// What is left of one submission's limits.
pub struct Allowance {
    bytes: u64,
    files: usize,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { bytes: MAX_UNPACKED_BYTES, files: MAX_ENTRIES }
    }
}

impl<R: Read + Seek> Archive<R> {
    pub fn open(source: R) -> Result<Self, Unreadable> {
        Ok(Self(ZipArchive::new(source).map_err(|_| Unreadable::Damaged("not a whole zip".to_owned()))?))
    }

    fn names(&self) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
        self.0.file_names_raw().enumerate().map(|(index, raw)| {
            // macOS writes UTF-8 names without the flag that says so.
            match (str::from_utf8(raw), self.0.name_for_index(index)) {
                (Err(_), Some(Ok(name))) => (index, name),
                _ => (index, String::from_utf8_lossy(raw)),
            }
        })
    }

    /// The paths of the entries that are not among `members`. A folder's path ends in `/`.
    pub fn passed_over(&self, members: &[Member]) -> Vec<String> {
        let taken: HashSet<usize> = members.iter().map(|member| member.index).collect();
        let path = |name: &str| Some(enclosed(name)? + if name.ends_with(['/', '\\']) { "/" } else { "" });
        self.names().filter(|(index, _)| !taken.contains(index)).filter_map(|(_, name)| path(&name)).collect()
    }

    /// The files worth reading, shallow ones first; and the names that were refused for leading outside the zip.
    pub fn members(&self) -> (Vec<Member>, Vec<String>) {
        let (mut members, mut escaping) = (Vec::new(), Vec::new());
        for (index, name) in self.names() {
            match enclosed(&name) {
                _ if name.ends_with(['/', '\\']) => {}
                Some(path) if path.split('/').any(is_clutter) => {}
                Some(path) => members.push(Member { path, index }),
                None => escaping.push(name.into_owned()),
            }
        }
        drop_environments(&mut members);
        members.sort_by_cached_key(|member| (depth(&member.path), member.path.clone()));
        (members, escaping)
    }

    /// One member's bytes, if it has no more than `limit`.
    pub fn read(&mut self, member: &Member, limit: u64) -> Result<Vec<u8>, Unreadable> {
        let file = self.0.by_index(member.index).map_err(damaged)?;
        let size = file.size();
        if file.is_symlink() {
            return Err(Unreadable::Link);
        } else if size > limit {
            return Err(Unreadable::TooLarge(limit));
        }
        // A zip bomb may understate its size, so no more than the stated size is read.
        read_bounded(file, size, size).map_err(|why| match why {
            Unreadable::Io(cause) => Unreadable::Damaged(cause),
            _ => Unreadable::Damaged("it holds more than the zip says".to_owned()),
        })
    }

    /// Adds members to `files` under the given paths, until the allowance is spent.
    pub fn copy<'a>(
        &mut self,
        members: impl IntoIterator<Item = (String, &'a Member)>,
        files: &mut Files,
        allowance: &mut Allowance,
    ) {
        let mut copied = Vec::new();
        for (path, member) in members {
            let limit = size_limit(&path);
            let size = self.0.by_index_data(member.index).map_or(0, |entry| entry.size());
            let cost = if size > limit { 0 } else { size };
            if allowance.files == 0 || cost > allowance.bytes {
                let most = MAX_UNPACKED_BYTES >> 20;
                files.note_incomplete(format!(
                    "unpacking stopped at {path}: the limit is {most} MB and {MAX_ENTRIES} files"
                ));
                break;
            }
            *allowance = Allowance { bytes: allowance.bytes - cost, files: allowance.files - 1 };
            copied.push((path, self.read(member, limit)));
        }
        files.extend(copied);
    }
}

/// Adds the contents of each zip among `files`, as if the zip were a folder. A zip that cannot be unpacked is
/// noted with [`Files::note_incomplete`]. An `Err` is labcheck's failure, not the student's.
pub fn unpack_all(files: &mut Files, allowance: &mut Allowance) -> Result<(), Unreadable> {
    let mut seen = HashSet::new();
    for nesting in 0..=MAX_NESTING {
        let paths = files.list().map(|(path, _)| path).filter(|path| is_zip(path)).map(str::to_owned);
        let fresh: Vec<String> = paths.filter(|path| seen.insert(path.clone())).collect();
        for path in fresh {
            if nesting == MAX_NESTING || allowance.files == 0 {
                files.note_incomplete(format!(
                    "{path} was not opened: there are too many zips, or zips within zips"
                ));
                continue;
            }
            match files.read_up_to(&path, MAX_UNPACKED_BYTES).and_then(in_memory) {
                Ok(mut archive) => {
                    let (members, escaping) = archive.members();
                    if let Some(name) = escaping.first() {
                        files.note_incomplete(format!(
                            "{path} holds {}, which leads outside it and was left out",
                            clip(name, 100)
                        ));
                    }
                    let inside = members.iter().map(|member| (format!("{path}/{}", member.path), member));
                    archive.copy(inside, files, allowance);
                }
                Err(why) if why.is_ours() => return Err(why),
                Err(why) => files.note_incomplete(format!("{path} {why}")),
            }
        }
    }
    Ok(())
}

fn in_memory(zip: Vec<u8>) -> Result<Archive<Cursor<Vec<u8>>>, Unreadable> {
    // Opening a zip loads its whole table of contents, so the entries are counted first.
    if zip.windows(4).filter(|bytes| bytes == b"PK\x01\x02").nth(MAX_ZIP_ENTRIES).is_some() {
        return Err(Unreadable::Damaged(format!("it lists more than {MAX_ZIP_ENTRIES} files")));
    }
    Archive::open(Cursor::new(zip))
}

pub fn is_zip(name: &str) -> bool {
    crate::text::extension(name) == "zip"
}

/// The name without its ending, if it is that of an archive, whether or not labcheck can open it.
pub fn stem(name: &str) -> Option<&str> {
    let endings = [".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar.zst", ".7z", ".rar"];
    endings.iter().find_map(|ending| {
        let (stem, own) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        own.eq_ignore_ascii_case(ending).then_some(stem)
    })
}

fn size_limit(name: &str) -> u64 {
    if is_zip(name) { MAX_UNPACKED_BYTES } else { MAX_FILE_BYTES }
}

fn damaged(error: ZipError) -> Unreadable {
    Unreadable::Damaged(error.to_string())
}

/// A member's name as a plain relative path, or `None` if it is absurdly long or could lead outside.
fn enclosed(name: &str) -> Option<String> {
    let steps: Vec<&str> = name.split(['/', '\\']).filter(|step| !matches!(*step, "" | ".")).collect();
    let has_drive =
        |step: &&str| matches!(step.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let escapes = name.starts_with(['/', '\\'])
        || name.len() > MAX_PATH_BYTES
        || name.contains('\0')
        || steps.iter().any(|step| step.trim_matches(['.', ' ']).is_empty() || has_drive(step));
    (!escapes && !steps.is_empty()).then(|| steps.join("/"))
}

fn drop_environments(members: &mut Vec<Member>) {
    fn folders(path: &str) -> impl Iterator<Item = (&str, &str)> {
        path.match_indices('/')
            .map(|(end, _)| (&path[..end], path[end + 1..].split('/').next().unwrap_or("")))
    }
    let mut environments: HashSet<String> = (members.iter().flat_map(|member| folders(&member.path)))
        .filter(|(_, child)| ENVIRONMENT_MARKERS.contains(child))
        .map(|(folder, _)| folder.to_owned())
        .collect();
    if environments.is_empty() {
        return;
    }
    for (folder, _) in
        members.iter().filter_map(|member| member.path.rsplit_once('/')).filter(|at| may_be_work(at.1))
    {
        environments.remove(folder);
    }
    members.retain(|member| !folders(&member.path).any(|(folder, _)| environments.contains(folder)));
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::path::{Component, Path};

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use zip::write::SimpleFileOptions;

    use super::*;

    fn zipped(contents: &[(&str, &[u8])]) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in contents {
            zip.start_file(*name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    fn unpacked(zip: Vec<u8>, mut allowance: Allowance) -> Files {
        let mut files = Files::from_memory([("hw.zip".to_owned(), zip)]);
        unpack_all(&mut files, &mut allowance).unwrap();
        files
    }

    fn paths(files: &Files) -> Vec<&str> {
        files.list().skip(1).map(|(path, _)| path).collect()
    }

    #[test]
    fn unpacks_work_and_nothing_else() {
        let names = ["lab\\data.py", "../up.py", "__MACOSX/._a", "env/pyvenv.cfg", "env/bin/activate.py"];
        let files = unpacked(zipped(&names.map(|name| (name, &b"x"[..]))), Allowance::default());
        assert_eq!(paths(&files), ["hw.zip/lab/data.py"]);
        assert!(files.why_incomplete().unwrap().contains("../up.py"));
    }

    #[test]
    fn stops_when_the_allowance_is_spent() {
        let zip = zipped(&[("a", &[0; 600]), ("b", &[0; 600])]);
        for allowance in [Allowance { bytes: 1000, files: 9 }, Allowance { bytes: 9000, files: 1 }] {
            let files = unpacked(zip.clone(), allowance);
            assert_eq!(paths(&files), ["hw.zip/a"]);
            assert!(files.why_incomplete().unwrap().starts_with("unpacking stopped at hw.zip/b"));
        }
    }

    #[test]
    fn stops_at_deeply_nested_zips() {
        let zip = (0..MAX_NESTING).fold(zipped(&[("data.py", b"x")]), |zip, _| zipped(&[("in.zip", &zip)]));
        assert!(unpacked(zip, Allowance::default()).why_incomplete().unwrap().contains("zips within zips"));
    }

    #[test]
    fn a_member_that_understates_its_size_is_damaged() {
        let mut zip = zipped(&[("data.py", &[b' '; 70_000])]);
        while let Some(at) = zip.windows(4).position(|bytes| bytes == 70_000u32.to_le_bytes()) {
            zip[at..at + 4].copy_from_slice(&9u32.to_le_bytes());
        }
        let read = unpacked(zip, Allowance::default()).read("hw.zip/data.py");
        assert!(matches!(read, Err(Unreadable::Damaged(_))), "{read:?}");
    }

    #[test]
    fn a_zip_of_too_many_entries_is_not_opened() {
        let files = unpacked(b"PK\x01\x02".repeat(MAX_ZIP_ENTRIES + 1), Allowance::default());
        assert!(files.why_incomplete().unwrap().contains("more than 100000 files"));
    }

    #[test]
    fn a_link_is_not_followed() {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        zip.add_symlink("data.py", "../other/data.py", SimpleFileOptions::default()).unwrap();
        let files = unpacked(zip.finish().unwrap().into_inner(), Allowance::default());
        assert_eq!(files.read("hw.zip/data.py"), Err(Unreadable::Link));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_name_leads_outside(name in r"(\.\.|\.|/|\\|C:|\x00| |data\.py|\PC){1,12}") {
            let files = unpacked(zipped(&[(&name, b"x")]), Allowance::default());
            for path in paths(&files) {
                prop_assert!(Path::new(path).components().all(|step| matches!(step, Component::Normal(_))));
                prop_assert!(!path.contains(['\\', '\0']) && !path.contains("/C:"));
                prop_assert_eq!(files.read(path).unwrap(), b"x");
            }
        }

        #[test]
        fn damage_is_never_our_failure(at in any::<prop::sample::Index>(), byte: u8) {
            let mut zip = zipped(&[("data.py", b"x = 1"), ("lab/answers.toml", b"y = 2")]);
            *at.get_mut(&mut zip) = byte;
            let files = unpacked(zip, Allowance::default());
            prop_assert!(paths(&files).iter().all(|path| !files.read(path).is_err_and(|why| why.is_ours())));
        }
    }
}
