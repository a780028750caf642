//! Automatic results, saved as they finish, so that an unchanged submission is graded once and an
//! interrupted run resumes. The file has a line per result: its key, a tab, and JSON.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::locked;
use super::store::Store;

const FILE: &str = ".labcheck/graded.log";

/// Where a line is in the file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Span {
    start: u64,
    length: usize,
}

struct Log {
    file: File,
    length: u64,
    /// The lines that this run read or wrote.
    used: HashSet<Span>,
}

impl Log {
    fn line(&mut self, span: Span) -> io::Result<Vec<u8>> {
        let mut line = vec![0; span.length];
        self.file.seek(SeekFrom::Start(span.start))?;
        self.file.read_exact(&mut line)?;
        Ok(line)
    }
}

pub struct Cache {
    earlier: HashMap<String, Span>,
    log: Mutex<Log>,
}

impl Cache {
    pub fn open(store: &Store) -> Result<Self> {
        let path = store.path(FILE);
        let open = || -> io::Result<Self> {
            let file = File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
            let (mut earlier, mut length, mut line) = (HashMap::new(), 0, Vec::new());
            let mut reader = BufReader::new(&file);
            while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
                let key = line.split(|byte| *byte == b'\t').next().unwrap_or_default();
                earlier.insert(
                    String::from_utf8_lossy(key).into_owned(),
                    Span { start: length, length: line.len() },
                );
                length += line.len() as u64;
                line.clear();
            }
            // A killed run may have left half a line.
            file.set_len(length)?;
            Ok(Self { earlier, log: Mutex::new(Log { file, length, used: HashSet::new() }) })
        };
        open().with_context(|| format!("cannot open {}", path.display()))
    }

    /// An earlier run's result. One that is damaged counts as absent.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let span = *self.earlier.get(key)?;
        let line = locked(&self.log).line(span).ok()?;
        let result = serde_json::from_slice(line.get(key.len()..)?).ok()?;
        locked(&self.log).used.insert(span);
        Some(result)
    }

    pub fn put(&self, key: &str, result: &impl Serialize) -> Result<()> {
        let line = format!("{key}\t{}\n", serde_json::to_string(result)?);
        let mut log = locked(&self.log);
        let span = Span { start: log.length, length: line.len() };
        log.file.seek(SeekFrom::Start(span.start))?;
        log.file.write_all(line.as_bytes()).with_context(|| format!("cannot write {FILE}"))?;
        log.length += line.len() as u64;
        log.used.insert(span);
        Ok(())
    }

    /// Stages a file of only the results in use, once most of it is out of date.
    pub fn tidy(self, store: &mut Store) -> Result<()> {
        let mut log = locked(&self.log);
        let spans: Vec<Span> = log.used.iter().copied().collect();
        if log.length <= 2 * spans.iter().map(|span| span.length as u64).sum::<u64>() {
            return Ok(());
        }
        store.stage(FILE, |file| spans.into_iter().try_for_each(|span| Ok(file.write_all(&log.line(span)?)?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torn_line_costs_only_its_own_result() {
        let out = tempfile::tempdir().unwrap();
        let store = Store::open(out.path(), "pack").unwrap();
        std::fs::write(store.path(FILE), "a\t1\nb\t[\nc\t12").unwrap();
        Cache::open(&store).unwrap().put("d", &4).unwrap();
        let cache = Cache::open(&store).unwrap();
        assert_eq!(["a", "b", "c", "d"].map(|key| cache.get::<u8>(key)), [Some(1), None, None, Some(4)]);
    }
}
