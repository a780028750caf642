//! `labcheck open`: a student's workspace. The files hold all that is saved, and are read again for each request.

mod fields;
mod hand_in;
mod page;
mod save;

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use maud::html;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use self::fields::Slot;
use super::server::Site;
use crate::course::handout;
use crate::grade::{Grader, Settings};
use crate::render::html::{part_line, prose};
use crate::render::sheet::body;
use crate::report::{Report, Status};
use crate::run::locked;
use crate::spec::instance::Instance;
use crate::spec::{Course, Pack};
use crate::submission::Submission;
use crate::submission::answers::{JSON_FILE, TOML_FILE};
use crate::submission::files::{Files, MAX_ENTRIES, is_unwatched};
use crate::submission::find::Found;
use crate::text::digest;
use crate::text::{printable, sentence};

/// How deep in the folder a saved file is noticed.
const WATCHED_DEPTH: usize = 2;

pub struct WorkspaceSite {
    folder: PathBuf,
    course: Course,

    settings: Settings,
    grader: Mutex<Grader>,
    /// The files that the page writes, by name.
    answer_files: Vec<String>,
    /// Held from reading a file to writing it.
    saving: Mutex<()>,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
enum Request {
    Read,
    /// `seen` is what the page last knew the file to say.
    Save {
        slot: String,
        text: String,
        seen: String,
    },
    Check {
        parts: Vec<String>,
    },
    Hint {
        id: String,
        number: usize,
    },
    HandIn,
}

/// The folder as it is now.
struct Work<'a> {
    pack: &'a Pack,
    submission: Submission<'a>,
    student: Option<String>,
}

impl WorkspaceSite {
    pub fn new(folder: &Path, course: Course, pack: Pack, settings: Settings) -> Self {
        let settings = Settings { many: true, repeats: true, shows_prints: true, ..settings };
        let own_files = pack.parts().filter_map(|(_, part)| Some(part.file.as_ref()?.name.clone()));
        Self {
            answer_files: [TOML_FILE, JSON_FILE].map(str::to_owned).into_iter().chain(own_files).collect(),
            grader: Mutex::new(Grader::new(pack, settings.clone())),
            folder: folder.to_owned(),
            saving: Mutex::default(),
            course,
            settings,
        }
    }

    fn with_work<T>(&self, only: &[String], then: impl FnOnce(&Grader, &Work<'_>) -> Result<T>) -> Result<T> {
        let grader = locked(&self.grader).reporting_on(only);
        let files = Files::of_workspace(&self.folder, &self.settings.private)?;
        let submission = grader.read(&files);
        let is_there = [TOML_FILE, JSON_FILE].iter().any(|name| *submission.file(name) != Found::Absent);
        ensure!(
            is_there,
            "{TOML_FILE} has gone, so nothing can be saved; put it back, or run `labcheck init` again"
        );
        let student = submission.student.clone().filter(|id| !id.trim().is_empty());
        then(&grader, &Work { pack: grader.pack(), submission, student })
    }

    fn grade(&self, grader: &Grader, work: &Work<'_>) -> Result<Report> {
        let report = grader.grade(&work.submission, work.student.as_deref())?;
        // The student may go on to install what was missing, so our failure must not be remembered.
        if report.has(Status::Ungraded) {
            *locked(&self.grader) = Grader::new(self.course.load(&work.pack.name)?, self.settings.clone());
        }
        Ok(report)
    }

    fn check(&self, grader: &Grader, work: &Work<'_>) -> Result<Json> {
        let report = self.grade(grader, work)?;
        let verdicts = report.parts().map(|(exercise, part)| {
            let html = printable(&part_line("", part).into_string()).into_owned();
            json!({ "id": format!("{}.{}", exercise.id, part.id), "status": part.status, "html": html })
        });
        let notes = html! {
            @for note in report.notes.iter().filter(|note| !work.submission.answers.notes.contains(note)) { p.note { (prose(note)) } }
            @if !report.printed.is_empty() { figure { figcaption { "printed by your code" } pre { (report.printed) } } }
        };
        Ok(json!({ "verdicts": verdicts.collect_vec(), "notes": printable(&notes.into_string()) }))
    }
}

impl Work<'_> {
    fn instances(&self) -> Result<Vec<Instance<'_>>> {
        let all =
            self.pack.exercises.iter().map(|own| Instance::new(self.pack, own, self.student.as_deref()));
        Ok(all.try_collect()?)
    }

    fn read(&self) -> Result<Json> {
        let mut slots = serde_json::Map::new();
        for instance in &self.instances()? {
            slots
                .extend(Slot::all(instance)?.iter().map(|slot| (slot.id(), slot.describe(&self.submission))));
        }
        let Submission { answers, troubles, .. } = &self.submission;
        let notes = html! { @for note in answers.notes.iter().chain(troubles) { p.note { (prose(&sentence(note))) } } };
        Ok(json!({ "slots": slots, "student": self.student, "notes": notes.into_string() }))
    }

    fn with_slot<T>(&self, id: &str, then: impl FnOnce(&Slot<'_>) -> Result<T>) -> Result<T> {
        for exercise in self.pack.exercises.iter().filter(|own| id.starts_with(&own.id)) {
            let instance = Instance::new(self.pack, exercise, self.student.as_deref())?;
            if let Some(slot) = Slot::all(&instance)?.iter().find(|slot| slot.id() == id) {
                return then(slot);
            }
        }
        Err(anyhow!("this pack has no `{id}`; reload the page"))
    }

    fn hint(&self, id: &str, number: usize) -> Result<Json> {
        let target = self.pack.target(id).map_err(|unknown| anyhow!(unknown))?;
        let hints = handout::hints(
            &Instance::new(self.pack, target.exercise, self.student.as_deref())?,
            target.part,
        )?;
        let hint = hints.get(number).context("there are no more hints")?;
        let html = html! { div.note { b { "Hint " (number + 1) " of " (hints.len()) } (body(hint)) } };
        Ok(json!({ "html": html.into_string(), "isLast": number + 1 == hints.len() }))
    }
}

impl Site for WorkspaceSite {
    const SCRIPT: &str = include_str!("open.js");

    fn page(&self) -> Result<String> {
        self.with_work(&[], |_, work| page::draw(work.pack, work.student.as_deref(), &work.instances()?))
    }

    fn answer(&self, request: &[u8]) -> Result<Json> {
        match serde_json::from_slice(request)? {
            Request::Read => self.with_work(&[], |_, work| work.read()),
            Request::Save { slot, text, seen } => {
                let _one_at_a_time = locked(&self.saving);
                let is_saved = self.with_work(&[], |_, work| {
                    work.with_slot(&slot, |slot| {
                        save::save(&self.folder, work.pack, &work.submission, slot, &text, &seen)
                    })
                })?;
                let now = self.with_work(&[], |_, work| {
                    work.with_slot(&slot, |slot| Ok(slot.describe(&work.submission)))
                })?;
                Ok(json!({ "isSaved": is_saved, "now": now }))
            }
            Request::Check { parts } => self.with_work(&parts, |grader, work| self.check(grader, work)),
            Request::Hint { id, number } => self.with_work(&[], |_, work| work.hint(&id, number)),
            Request::HandIn => self.with_work(&[], |grader, work| {
                hand_in::make(work.pack, work.submission.files, &self.grade(grader, work)?)
            }),
        }
    }

    /// One stamp for the files that the page writes, and one for the rest, which a lab may use.
    fn stamp(&self) -> Json {
        let walk =
            walkdir::WalkDir::new(&self.folder).min_depth(1).max_depth(WATCHED_DEPTH).follow_links(true);
        let entries = walk
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|own| !is_unwatched(&own.file_name().to_string_lossy()));
        let files = entries.flatten().filter(|own| own.file_type().is_file()).take(MAX_ENTRIES);
        let (mut all, mut code) = (String::new(), String::new());
        for file in files {
            let facts = file.metadata().ok().map(|own| (own.len(), own.modified().ok()));
            let line = format!("{} {facts:?}\n", file.path().display());
            all += &line;
            code.extend((!self.answer_files.iter().any(|name| file.file_name() == &**name)).then_some(line));
        }
        json!({ "all": digest([all]), "code": digest([code]) })
    }
}
