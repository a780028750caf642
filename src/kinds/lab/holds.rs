//! Finds lab failures that may not be the student's fault, and leaves them ungraded or holds them for a person.

use itertools::Itertools;

use super::reference::Reference;
use super::spec::LabPart;
use crate::kinds::kind::{Job, Judged, Verdict};
use crate::report::Status;
use crate::report::class::Cause;
use crate::run::call::Need;
use crate::run::is_disk_full;
use crate::submission::find::{self, Found};
use crate::submission::work::trouble;

pub fn review(job: &Job<'_>, reference: &Reference<'_>, judged: &mut Judged) {
    let is_readable = trouble(job.submission.file(&reference.lab.file.name)).is_none();
    for (position, part, _) in job.parts::<LabPart>() {
        let Some(verdict) = &mut judged.verdicts[position] else { continue };
        if let Some(cause) = verdict.needs.iter().find_map(|need| our_failure(reference, need)) {
            *verdict = Verdict::ungraded(&cause);
        }
        judged.holds.extend(verdict.needs.iter().map(cause));
        judged.holds.extend(verdict.doubt.map(|doubt| format!("`{}` {doubt}", part.id).into()));
        // A file that cannot be read at all holds the submission already.
        if verdict.status == Status::Invalid && is_readable {
            judged
                .holds
                .push(format!("its lab cannot be read: {}", verdict.detail.trim_end_matches('.')).into());
        }
    }
    let is_missing =
        |position: usize| judged.verdicts[position].as_ref().is_some_and(|v| v.status == Status::Missing);
    let missing = job.parts::<LabPart>().filter(|(position, ..)| is_missing(*position));
    let missing: Vec<&str> = missing.flat_map(|(.., part)| part.names()).unique().collect();
    if let Some((function, place)) = defined_elsewhere(job, reference, &missing) {
        judged.notes.push(format!("`{function}` is defined in {place}, so that definition was not run."));
        judged.holds.push(format!("`{function}` is missing, but is defined in {place}").into());
    }
    judged.holds = judged.holds.drain(..).unique().collect();
}

/// Confirms that a need is this machine's fault, without the student's code, whose process could lie.
fn our_failure(reference: &Reference<'_>, need: &Need) -> Option<String> {
    match need {
        Need::Module(module) | Need::Version(module)
            if reference.context.pack.lab_rules.modules.contains(module) && !reference.can_import(module) =>
        {
            Some(reference.lab.language.lacks_module(module))
        }
        Need::Disk if is_disk_full() => {
            Some(format!("the disk that holds {} is full; make room on it", std::env::temp_dir().display()))
        }
        _ => None,
    }
}

pub fn cause(need: &Need) -> Cause {
    let (what, remedy) = match need {
        Need::Module(module) => (module.clone(), "install it and run again"),
        Need::Version(module) => {
            (format!("another version of {module}"), "install that and run again, or accept the score")
        }
        Need::File(name) | Need::FileFromShell(name)
            if name.starts_with(['/', '~']) || name.get(1..2) == Some(":") =>
        {
            (format!("the file {name}"), "correct that path in a copy, and grade the copy as late work")
        }
        Need::File(name) => {
            (format!("the file {name}"), "add it to the submission or to the lab's `support`, and run again")
        }
        Need::FileFromShell(name) => (
            format!("the file {name}"),
            "a shell line may make it, and labcheck runs none, so add it to the lab's `support`, and run again",
        ),
        Need::Shell => (
            "a shell line to run".to_owned(),
            "labcheck runs none, so add the files that it makes to the lab's `support`, and run again",
        ),
        Need::Disk => ("more room on the disk".to_owned(), "make room and run again with --fresh"),
        Need::Permission => (
            "something that the sandbox refuses, such as the network or another program".to_owned(),
            "read the report, and accept the score or set your own",
        ),
        Need::Time => (
            "more time than a whole lab has".to_owned(),
            "raise `call_seconds` in the rubric, or accept the score",
        ),
        Need::Resources => (
            "more time or memory at the top level".to_owned(),
            "raise `import_seconds` or `memory_mb` in the rubric, or accept the score",
        ),
    };
    Cause::Needs { what, remedy: remedy.to_owned() }
}

/// A function that has a definition of the student's own in a cell or a file that was not run, and where.
fn defined_elsewhere<'f>(
    job: &Job<'_>,
    Reference { lab, .. }: &Reference<'_>,
    functions: &[&'f str],
) -> Option<(&'f str, String)> {
    let (submission, file) = (job.submission, &lab.file);
    let graded = if let Found::File { path, .. } = submission.file(&file.name) { path.as_str() } else { "" };
    let written = |text: &str| {
        let is_own = |definition: &&str| {
            !file.starter.contains(definition.trim()) && !definition.contains("NotImplementedError")
        };
        functions.iter().copied().find(|function| lab.language.definitions(text, function).iter().any(is_own))
    };
    let mut rivals =
        submission.files.list().filter(|(path, _)| !functions.is_empty() && find::could_be(path, &file.name));
    rivals.find_map(|(path, _)| {
        let (code, notebook) = find::read(submission.files, path, &file.name).ok()?;
        let mut idle =
            notebook.iter().flat_map(|notebook| notebook.numbered()).filter(|(_, cell)| !cell.runs);
        let in_idle_cell = idle.find_map(|(number, cell)| {
            let why = cell.why_idle();
            Some((written(&cell.source)?, format!("{} of {path}, which {why}", cell.name(number - 1))))
        });
        let is_rival = path != graded && !graded.is_empty();
        in_idle_cell.or_else(|| {
            Some((written(&code).filter(|_| is_rival)?, format!("{path}, while {graded} was graded")))
        })
    })
}
