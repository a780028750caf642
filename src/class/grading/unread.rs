//! Signs that a submission holds work that was not read.

use itertools::Itertools;

use crate::class::some_of;
use crate::course::handout::SHEET_PAGE;
use crate::report::{Kind, PartReport, Report, Status};
use crate::spec::Pack;
use crate::submission::Submission;
use crate::submission::archive::{self, is_zip};
use crate::submission::find::{file_name, visible};
use crate::submission::work::handed_out;
use crate::text::{clip, decode};

/// Types of file in which people hand in work that labcheck cannot read.
const DOCUMENTS: [&str; 16] = [
    "pdf", "doc", "docx", "odt", "rtf", "pages", "png", "jpg", "jpeg", "heic", "heif", "webp", "gif", "bmp",
    "tif", "tiff",
];
/// File types that also come with ordinary work, so they are suspect only when nothing was answered.
const NOTES: [&str; 3] = ["txt", "html", "gz"];

/// File types that may hold a written answer, unless the name starts with one of `NOT_ANSWERS`.
const PROSE: [&str; 4] = ["md", "txt", "html", "tex"];
const NOT_ANSWERS: [&str; 8] =
    ["notes", "todo", "problems.", "readme", "license", "requirements", "changelog", "contributing"];

/// Why a person should look before the score counts.
pub fn doubts(submission: &Submission<'_>, pack: &Pack, report: &Report) -> Vec<String> {
    let answers = &submission.answers;
    let other_pack = answers
        .pack
        .as_ref()
        .filter(|line| !line.trim().is_empty() && !line.eq_ignore_ascii_case(&pack.name));
    let other_pack = other_pack
        .map(|line| format!("its answers are for the pack `{}`, and this is {}", clip(line, 40), pack.name));
    let places = answers.strays.iter().map(ToString::to_string).collect_vec();
    let stray_text = (report.has(Status::Missing) && !places.is_empty() && other_pack.is_none()).then(|| {
        format!("some work is missing, and text that belongs to no part is at {}", some_of(&places))
    });
    let copies = submission
        .later_copies
        .iter()
        .map(|[graded, copy]| format!("{graded} was graded, and {copy} may be a later version"));
    [other_pack, stray_text, in_other_files(submission, pack, report)]
        .into_iter()
        .flatten()
        .chain(copies)
        .collect()
}

fn in_other_files(
    Submission { files, strays, .. }: &Submission<'_>,
    pack: &Pack,
    report: &Report,
) -> Option<String> {
    if !report.has(Status::Missing) {
        return None;
    }
    let is_blank = report.parts().all(|(_, part)| is_missing(part));
    let lacks_whole_section = lacks_whole_section(report);
    let lacks_writing = report.parts().any(|(_, part)| part.kind == Kind::Written && is_missing(part));
    let may_hold_work = |path: &&str| {
        let name = file_name(path).to_lowercase();
        let kind = name.rsplit_once('.').map_or("", |(_, kind)| kind);
        let is_document = DOCUMENTS.contains(&kind) || archive::stem(&name).is_some();
        (lacks_whole_section && is_document)
            || (lacks_writing
                && PROSE.contains(&kind)
                && !NOT_ANSWERS.iter().any(|start| name.starts_with(start)))
            || (is_blank && NOTES.contains(&kind) && name != SHEET_PAGE)
            || (kind == "txt"
                && lacks_lab(report)
                && files.read(path).is_ok_and(|bytes| has_function(&bytes)))
            || is_named_for_missing_answers(&name, report)
    };
    let given = handed_out(files, pack).collect_vec();
    let others = visible(files).filter(|path| {
        !is_zip(path)
            && !given.contains(path)
            && !strays.iter().chain(&report.files).any(|known| known == path)
    });
    let suspects: Vec<&str> = strays.iter().map(String::as_str).chain(others.filter(may_hold_work)).collect();
    match files.why_incomplete() {
        Some(gap) if strays.is_empty() => Some(gap.to_owned()),
        _ if suspects.is_empty() => None,
        _ => Some(format!("some work is missing, and may be in {}", some_of(&suspects))),
    }
}

fn is_missing(part: &PartReport) -> bool {
    part.status == Status::Missing
}

fn are_all_missing<'a>(kind: Kind, parts: impl IntoIterator<Item = &'a PartReport>) -> bool {
    let mut parts = parts.into_iter().filter(|part| part.kind == kind).peekable();
    parts.peek().is_some() && parts.all(is_missing)
}

fn lacks_lab(report: &Report) -> bool {
    report.exercises.iter().any(|exercise| are_all_missing(Kind::Lab, &exercise.parts))
}

/// Whether a written answer, a query, a whole lab or every typed answer is missing.
fn lacks_whole_section(report: &Report) -> bool {
    report.parts().any(|(_, part)| matches!(part.kind, Kind::Written | Kind::Sql) && is_missing(part))
        || lacks_lab(report)
        || are_all_missing(Kind::Typed, report.parts().map(|(_, part)| part))
}

fn has_function(bytes: &[u8]) -> bool {
    decode(bytes)
        .lines()
        .any(|line| (line.starts_with("def ") && line.contains('(')) || line.contains("<- function("))
}

/// `my_answers.csv` or `explanations.md`, but not the answers that were read, nor an editor's backup of them.
fn is_named_for_missing_answers(name: &str, report: &Report) -> bool {
    let missing = || report.parts().map(|(_, part)| part).filter(|part| is_missing(part));
    let is_sheet = name.contains(".toml") || name.contains(".json");
    let was_graded = || report.files.iter().any(|path| file_name(path).to_lowercase() == name);
    let names_part = |part: &PartReport| match part.kind {
        Kind::Written => name.contains("answer") || name.contains(&part.id.to_lowercase()),
        Kind::Typed => name.contains("answer"),
        Kind::Sql | Kind::Lab => false,
    };
    !is_sheet && missing().any(names_part) && !was_graded()
}
