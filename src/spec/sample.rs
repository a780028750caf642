//! A sample submission: `exercises/PACK/samples/NAME/`, with the verdicts it must get in `expect.toml`.

use toml::de::{DeTable, DeValue};

use super::read::{LoadLog, Reader};
use super::{Course, Pack, Place, Problem};

const EXPECTATIONS: &str = "expect.toml";

#[derive(Default)]
pub struct Sample {
    pub student: Option<String>,
    pub files: Vec<(String, Vec<u8>)>,
    pub verdicts: Vec<Expected>,
}

pub struct Expected {
    /// As `EXERCISE.part`.
    pub part: String,
    /// `status`, or `status:mistake`.
    pub verdict: String,
    pub at: Place,
}

/// The path in the course of each sample.
pub fn folders(course: &Course, pack: &Pack) -> Vec<String> {
    let folder = format!("exercises/{}/samples", pack.name);
    course
        .list(&folder)
        .iter()
        .filter_map(|name| Some(format!("{folder}/{}", name.strip_suffix('/')?)))
        .collect()
}

impl Sample {
    /// As much of it as can be read, and what is wrong with the rest.
    pub fn read(course: &Course, pack: &Pack, folder: &str) -> (Self, Vec<Problem>) {
        let (log, mut sample) = (LoadLog::default(), Self::default());
        if let Some(reader) = Reader::open(course, format!("{folder}/{EXPECTATIONS}"), &log)
            && let Some(table) = reader.document()
        {
            sample.take(&reader, pack, "", table.get_ref());
            let top = reader.at_offset(0);
            if sample.verdicts.is_empty() && log.problems.borrow().is_empty() {
                reader.report(
                    &top,
                    "nothing is expected; add a table per exercise, with lines like `part = \"correct\"`",
                );
            }
            let names = course.files_under(folder).into_iter().filter(|name| name != EXPECTATIONS);
            sample.files =
                names.filter_map(|name| reader.beside(&name, &top).map(|bytes| (name, bytes))).collect();
        }
        (sample, log.problems.take())
    }

    /// Collects the verdicts. TOML nests an unquoted id at its dots, so `prefix` joins the keys again.
    fn take(&mut self, reader: &Reader<'_>, pack: &Pack, prefix: &str, table: &DeTable<'_>) {
        for (key, value) in table {
            let (id, at) = (format!("{prefix}{}", key.get_ref()), reader.at_offset(key.span().start));
            match (
                value.get_ref(),
                pack.target(&id).map(|target| target.part.map(|part| (target.exercise, part))),
            ) {
                (DeValue::Table(inner), _) => self.take(reader, pack, &format!("{id}."), inner),
                (DeValue::String(student), _) if id == "student" => self.student = Some(student.to_string()),
                (DeValue::String(verdict), Ok(Some((exercise, part)))) => self.verdicts.push(Expected {
                    part: format!("{}.{}", exercise.id, part.id),
                    verdict: verdict.trim().to_owned(),
                    at,
                }),
                (DeValue::String(_), Err(unknown)) => reader.report(&at, unknown),
                _ => reader.report(&at, "this is not a part's verdict; write `part = \"status:mistake\"`"),
            }
        }
    }
}
