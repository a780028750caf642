//! Automatic results, saved as they finish, so that an unchanged submission is graded once and an
//! interrupted run resumes. The file has a line per result: its key, a tab, and JSON.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::store::Store;
use crate::class::student::Doubt;
use crate::report::Report;
use crate::run::locked;

const FILE: &str = ".labcheck/graded.log";

/// What labcheck found in one hand-in by itself, before any marks or overrides.
#[derive(Default, Serialize, Deserialize)]
pub struct AutoResult {
    /// `None` when labcheck failed as a whole.
    pub report: Option<Report>,
    /// Why labcheck failed, in whole or in part.
    pub failure: Option<String>,
    pub doubts: Vec<Doubt>,
    pub notes: Vec<String>,
    /// The `student` line of the answers.
    pub student_line: Option<String>,
    /// The `student` line names someone else. The report uses the submitter's numbers, and is withheld until accepted.
    pub disputes_numbers: bool,
    /// For each answer that could not be read: its part's place in the outline, and the right answer.
    pub unread_answers: Vec<(usize, String)>,
    pub numbers: Numbers,
}

/// The numbers in one student's typed parts, by the part's place in the outline.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Numbers {
    /// The answers for this student's givens.
    pub right: Vec<(usize, Vec<f64>)>,
    /// The student's wrong answers.
    pub wrong: Vec<(usize, Vec<f64>)>,
}

#[derive(Clone, Copy)]
struct Span {
    start: u64,
    length: usize,
    /// Whether this run has read or written it.
    is_used: bool,
}

struct Log {
    file: File,
    length: u64,
    spans: HashMap<String, Span>,
}

impl Log {
    fn line(&mut self, span: Span) -> io::Result<Vec<u8>> {
        let mut line = vec![0; span.length];
        self.file.seek(SeekFrom::Start(span.start))?;
        self.file.read_exact(&mut line)?;
        Ok(line)
    }
}

pub struct Results(Mutex<Log>);

impl Results {
    pub fn open(store: &Store) -> Result<Self> {
        let path = store.path(FILE);
        let open = || -> io::Result<Self> {
            let file = File::options()
                .read(true)
                .write(store.is_locked())
                .create(store.is_locked())
                .truncate(false)
                .open(&path)?;
            let (mut spans, mut length, mut line) = (HashMap::new(), 0, Vec::new());
            let mut reader = BufReader::new(&file);
            while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
                let key = line.split(|byte| *byte == b'\t').next().unwrap_or_default();
                let span = Span { start: length, length: line.len(), is_used: false };
                spans.insert(String::from_utf8_lossy(key).into_owned(), span);
                length += line.len() as u64;
                line.clear();
            }
            // A killed run may have left half a line.
            if store.is_locked() {
                file.set_len(length)?;
            }
            Ok(Self(Mutex::new(Log { file, length, spans })))
        };
        open().with_context(|| format!("cannot open {}", path.display()))
    }

    /// A damaged result counts as absent.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let line = {
            let mut log = locked(&self.0);
            let span = log.spans.get_mut(key)?;
            span.is_used = true;
            let span = *span;
            log.line(span).ok()?
        };
        serde_json::from_slice(line.get(key.len()..)?).ok()
    }

    pub fn put(&self, key: &str, result: &impl Serialize) -> Result<()> {
        let line = format!("{key}\t{}\n", serde_json::to_string(result)?);
        let mut log = locked(&self.0);
        let span = Span { start: log.length, length: line.len(), is_used: true };
        log.file.seek(SeekFrom::Start(span.start))?;
        log.file.write_all(line.as_bytes()).with_context(|| format!("cannot write {FILE}"))?;
        log.length += line.len() as u64;
        log.spans.insert(key.to_owned(), span);
        Ok(())
    }

    /// Stages a file of only the results in use, once most of it is out of date.
    pub fn tidy(&self, store: &mut Store) -> Result<()> {
        let mut log = locked(&self.0);
        let spans: Vec<Span> = log.spans.values().copied().filter(|span| span.is_used).collect();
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
        Results::open(&store).unwrap().put("d", &4).unwrap();
        let results = Results::open(&store).unwrap();
        assert_eq!(["a", "b", "c", "d"].map(|key| results.get::<u8>(key)), [Some(1), None, None, Some(4)]);
    }
}
