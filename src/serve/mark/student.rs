//! One student: why they are held, what they handed in, and their report with a way to override each part.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};
use serde_json::json;

use super::controls::{View, button, field, go, link};
use super::place::Place;
use crate::class::marking::{Decision, Outline, Ruling, Submitted};
use crate::render::html::{evidence, part_line, prose};
use crate::render::plain::one_line;
use crate::report::class::Standing;
use crate::report::{Evidence, PartReport, Report};
use crate::text::digest;
use crate::text::notebook::{Notebook, is_notebook};
use crate::text::{clip, decode, extension, sentence};

const MAX_FILES: usize = 200;
const MAX_SHOWN_CHARS: usize = 200_000;

/// For each part, what changes when its score does.
pub fn versions(report: Option<&Report>) -> Vec<String> {
    let version = |part: &PartReport| {
        digest([format!("{:?} {} {}", part.score, part.status, part.message)])[..12].to_owned()
    };
    report.iter().flat_map(|report| report.parts()).map(|(_, part)| version(part)).collect()
}

pub fn draw(view: &View<'_>, key: &str, lists_files: bool, file: Option<&str>) -> Result<Markup> {
    let (marking, outline) = (view.marking, Outline::new(&view.marking.pack));
    let at = marking.find_student(key)?;
    let (own, (row, report, _)) = (&marking.class()[at], marking.student(at)?);
    let shown: Vec<&str> = own.doubts.iter().map(|doubt| &*doubt.fingerprint).collect();
    let decisions = marking.decisions().iter().filter(|decision| decision.student.as_ref() == Some(&own.id));
    let parts: Vec<&PartReport> = report.iter().flat_map(|own| own.parts()).map(|(_, part)| part).collect();
    let versions = versions(report.as_ref());
    Ok(html! {
            div.row {
                h1.wide tabindex="-1" { (view.who(at)) " " span.muted { (row.standing.meaning()) } }
                @if let Some(report) = &report { b #total { (report.score) " of " (report.max_score) @if row.standing != Standing::Final { " so far" } } }

            }
            @if !row.causes.is_empty() {
                section.card aria-label="Why it has no score" {
                    @for cause in &row.causes { p.note { (prose(&sentence(&cause.to_string()))) } }
                    @if row.standing == Standing::Held {
                        form.row data-do=(json!({ "do": "accept", "student": key, "shown": shown }).to_string()) {
                            (field(key, "reason", "Reason, if you want to keep one", "r", ""))
                            button #key-a data-key="a" aria-keyshortcuts="a" { (super::controls::key_cap("a")) "Accept as graded" }
    }
    p.muted { "Accepting keeps the scores below as they are. If a part deserves more, override it first." }
     } @else { p { "Put that right and run " code { "labcheck grade" } " again, or override the parts below." } }
                }
            }
            @for note in &row.notes { p.muted { (prose(&sentence(note))) } }
            @for each in decisions { (decision(each)) }
            @if row.standing != Standing::Absent {
                @if lists_files {
                    @match marking.submitted(at) {
                        Ok(submitted) => (files(&submitted, key, &row.files, file)),
                        Err(error) => p.alert { "The files cannot be shown: " (prose(&format!("{error:#}"))) },
                    }
                } @else { div.row { (button("Show the files", "o", go(&Place::Student { key: key.to_owned(), files: true, file: None }))) } }
            }
            section.card aria-label="The parts" {
                @for part in 0..outline.parts.len() {
                    @let (form, name) = (format!("{key}-{part}"), outline.name(part));
                    div.overridable {
                        @if let Some(own) = parts.get(part) { (part_line(&name, own)) } @else { b { (name) } }
                        details id=(form) {
                            summary { "Override" span.unseen { " " (name) } }
                            form.row data-do=(json!({ "do": "overrule", "student": key, "part": part, "version": versions.get(part).map_or("", String::as_str) }).to_string()) {
                                (field(&form, "score", &format!("Score out of {}", outline.points(part)), "", ""))
                                (field(&form, "reason", "Reason, which the student sees", "", ""))
                                button { "Save" }
                            }
                        }
                    }
                }
            }
        })
}

fn decision(Decision { reason, ruling, id, row, .. }: &Decision) -> Markup {
    let what = match ruling {
        Ruling::Accept { .. } => "Accepted".to_owned(),
        Ruling::Score { exercise, part, score, .. } | Ruling::Credit { exercise, part, score, .. } => {
            format!("{score} for {}", format!("{exercise}.{part}").trim_end_matches('.'))
        }
        Ruling::Adjust(points) => format!("{points} on the total"),
        Ruling::Choose { .. } => "Chosen".to_owned(),
    };
    html! {
        div.row.note {
            span.wide { b { (what) } ": " (prose(reason)) }
            @if id.is_some() { (button("Take back", "", json!({ "do": "withdraw", "id": id }))) }
            @else { span.muted { "row " (row) " of " (crate::class::OVERRIDES) } }
        }
    }
}

fn files(submitted: &Submitted, key: &str, graded: &[String], open: Option<&str>) -> Markup {
    let all: Vec<(&str, u64)> = submitted.files.list().collect();
    html! {
        section.card aria-label="The files" {
            @if all.is_empty() { p { "The submission has no files." } }
            @for (path, size) in all.iter().copied().take(MAX_FILES) {
                @let is_open = open == Some(path);
                div.row {
                    span.wide {
                        (link(&one_line(path), &Place::Student { key: key.to_owned(), files: true, file: (!is_open).then(|| path.to_owned()) }))
                        " " span.muted { (size) " bytes" @if graded.iter().any(|own| own == path) { ", graded" } }
                    }
                    @for name in submitted.names_for(path) {
                        (button(&format!("Grade as {name}"), "", json!({ "do": "choose", "student": key, "path": path, "name": name })))
                    }
                }
                @if is_open {
                    @match submitted.files.read(path) {
                        Ok(bytes) => (contents(path, &bytes)),
                        Err(why) => p.note { (one_line(path)) " " (why) },
                    }
                }
            }
            @if all.len() > MAX_FILES { p.muted { "and " (all.len() - MAX_FILES) " more" } }
        }
    }
}

/// As text or as a picture, and never as a page.
fn contents(path: &str, bytes: &[u8]) -> Markup {
    let picture = |media_type: &str, base64: String| {
        evidence(&Evidence::Image { label: path.to_owned(), media_type: media_type.to_owned(), base64 })
    };
    let text = decode(bytes);
    match (&*extension(path), is_notebook(path).then(|| Notebook::read(&text).ok()).flatten()) {
        (_, Some(notebook)) => html! {
            @for (number, cell) in notebook.numbered() {
                figure { figcaption { "cell " (number) } pre { (clip(&cell.source, MAX_SHOWN_CHARS)) } }
                @for own in &cell.pictures { (picture(own.media_type, own.base64.to_string())) }
            }
        },
        ("png", _) => picture("image/png", BASE64_STANDARD.encode(bytes)),
        ("jpg" | "jpeg", _) => picture("image/jpeg", BASE64_STANDARD.encode(bytes)),
        _ if text.contains('\0') || text.starts_with("%PDF") => {
            html! { p.note { "This is not text. Open it from the download." } }
        }
        _ => html! { pre { (clip(&text, MAX_SHOWN_CHARS)) } },
    }
}
