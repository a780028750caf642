//! The zip to hand in, and what is still missing from it.

use std::io::{Cursor, Write};

use anyhow::{Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use maud::html;
use serde_json::{Value as Json, json};
use zip::write::SimpleFileOptions;

use crate::course::handout::SHEETS;
use crate::report::{Report, Status};
use crate::spec::Pack;
use crate::submission::archive;
use crate::submission::files::Files;
use crate::submission::work::{handed_out, wanted};
use crate::text::{count, printable};

/// A larger file goes in only if it is graded.
const MAX_EXTRA_BYTES: u64 = 5 << 20;

pub fn make(pack: &Pack, files: &Files, report: &Report) -> Result<Json> {
    let (given, wanted) = (handed_out(files, pack).chain(SHEETS).collect_vec(), wanted(pack));
    let is_work = |path: &str| wanted.contains(&path) || report.files.iter().any(|own| own == path);
    let is_own = |path: &str| {
        !given.contains(&path)
            && !path.split('/').any(|name| name.starts_with('.'))
            && !path.ends_with('~')
            && archive::stem(path).is_none()
    };
    let (kept, large): (Vec<_>, Vec<_>) = files
        .list()
        .filter(|(path, _)| is_work(path) || is_own(path))
        .partition(|(path, size)| is_work(path) || *size <= MAX_EXTRA_BYTES);
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, _) in &kept {
        zip.start_file(*path, SimpleFileOptions::default())?;
        zip.write_all(&files.read(path).map_err(|why| anyhow!("no zip was made, since {path} {why}"))?)?;
    }
    let name = format!("{}.zip", pack.name);
    let names = |files: &[(&str, u64)]| files.iter().map(|(path, _)| path).join(", ");
    let with = |is_meant: &dyn Fn(&crate::report::PartReport) -> bool| {
        report
            .parts()
            .filter(|(_, part)| is_meant(part))
            .map(|(exercise, part)| format!("{}.{}", exercise.id, part.id))
            .collect_vec()
    };
    let blank = with(&|part| part.status == Status::Missing);
    let unread = with(&|part| part.status == Status::Invalid || part.is_unread);
    let html = html! {
        p { "Your browser has downloaded " b { (name) } ", with " (names(&kept)) ". Upload it where your course asks for it." }
        @if !large.is_empty() { p.note { "Left out for their size: " (names(&large)) "." } }
        @if blank.is_empty() { p { "Nothing is blank." } }
        @for (parts, state) in [(blank, "still blank"), (unread, "that cannot be read")] {
            @if !parts.is_empty() {
                p.note {
                    b { (count(parts.len(), "part")) " " (state) ": " }
                    @for (index, id) in parts.iter().enumerate() { @if index > 0 { ", " } a href={ "#part-" (id) } { (id) } }
                }
            }
        }
    };
    let zip = BASE64_STANDARD.encode(zip.finish()?.into_inner());
    Ok(json!({ "name": name, "zip": zip, "html": printable(&html.into_string()) }))
}
