//! A zip of the students' feedback, named so that their LMS can hand it back.

use std::io::{Cursor, Seek, Write};

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use zip::ZipWriter;
use zip::write::{PreparedZipFile, SimpleFileOptions};

use crate::class::feedback_form::{self, Form};
use crate::class::ledger::results::Results;
use crate::class::ledger::store::{REPORT_HTML, REPORT_JSON, Reports};
use crate::class::some_of;
use crate::class::student::{Origin, Student};
use crate::render;
use crate::report::class::StudentRow;
use crate::text::{extension, notebook};

/// How many files are in memory at once.
const FILES_AT_ONCE: usize = 256;
/// The width of feedback that is plain text, in characters.
const WIDTH: usize = 96;

struct File<'a> {
    name: String,
    form: Form,
    student: &'a Student,
    folder: &'a str,
}

/// Zips the feedback of every student who has a score. `rows[i]` is `students[i]`'s.
pub fn write(
    to: impl Write + Seek,
    students: &[Student],
    rows: &[StudentRow],
    reports: &Reports,
    results: &Results,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let scored = students.iter().zip(rows).filter(|(_, row)| row.score.is_some());
    // The members of a group share one upload, and the LMS gives each of them its feedback.
    let files = scored
        .filter_map(|(student, row)| file(student, row.folder.as_deref()?))
        .unique_by(|file| file.name.clone())
        .collect_vec();
    let unfit =
        files.iter().filter(|file| file.form == Form::Unwritable).map(|file| &file.student.id).collect_vec();
    if !unfit.is_empty() {
        warnings.push(format!(
            "Canvas will not show the feedback of those who uploaded no text, notebook or zip; send them their report.html: {}",
            some_of(&unfit)
        ));
    }
    let options = SimpleFileOptions::default().compression_level(Some(1));
    let compress = |file: &File| {
        Ok(PreparedZipFile::from_data(&file.name, options, &contents(file, reports, results)?)?)
    };
    let mut zip = ZipWriter::new(to);
    for some in files.chunks(FILES_AT_ONCE) {
        for file in some.par_iter().map(compress).collect::<Result<Vec<_>>>()? {
            zip.add_prepared_file(file)?;
        }
    }
    zip.finish()?;
    Ok(())
}

fn file<'a>(student: &'a Student, folder: &'a str) -> Option<File<'a>> {
    let Some(feedback) = &student.feedback else {
        let is_in_lms_group = student.group.is_some()
            && matches!(student.origin, Origin::Canvas | Origin::Moodle | Origin::Brightspace);
        return (!is_in_lms_group).then(|| File {
            name: format!("{folder}.html"),
            form: Form::Page,
            student,
            folder,
        });
    };
    let (form, extension) = match feedback.shown_as.as_deref().map(|name| (name, feedback_form::of(name))) {
        None => (Form::Page, "html".to_owned()),
        // Typed text and links are no uploads, so Canvas has nothing to attach feedback to.
        Some(("text.html" | "link.html", _) | (_, Form::Unwritable)) => (Form::Unwritable, "html".to_owned()),
        Some((name, form)) => (form, extension(name)),
    };
    Some(File { name: format!("{}feedback.{extension}", feedback.feedback_prefix), form, student, folder })
}

fn contents(file: &File<'_>, reports: &Reports, results: &Results) -> Result<Vec<u8>> {
    let text = || -> Result<String> {
        Ok(render::text::handed_back(
            &serde_json::from_slice(&reports.latest(file.folder, REPORT_JSON)?)?,
            WIDTH,
        ))
    };
    let own = || {
        file.student
            .feedback
            .as_ref()
            .and_then(|feedback| results.get::<String>(feedback.own_text.as_ref()?))
            .unwrap_or_default()
    };
    Ok(match file.form {
        Form::Page | Form::Unwritable => reports.latest(file.folder, REPORT_HTML)?,
        Form::Notebook => {
            let block: String = text()?.lines().flat_map(|line| ["    ", line, "\n"]).collect();
            notebook::with_cell_on_top(&own(), &format!("# Feedback\n\n{block}")).into_bytes()
        }
        Form::Zip => {
            let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
            zip.start_file("feedback.html", SimpleFileOptions::default().compression_level(Some(1)))?;
            zip.write_all(&reports.latest(file.folder, REPORT_HTML)?)?;
            zip.finish()?.into_inner()
        }
        Form::Comments(mark) => {
            let comments =
                text()?.lines().map(|line| format!("{mark}{line}").trim_end().to_owned()).join("\n");
            format!("{comments}\n\n{}", own()).into_bytes()
        }
        Form::Json => {
            serde_json::to_vec_pretty(&serde_json::json!({ "feedback": text()?.lines().collect_vec() }))?
        }
    })
}
