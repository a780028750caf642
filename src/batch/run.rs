//! One run of `grade`: read what the instructor gave, grade every hand-in, publish the results.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail, ensure};

use super::cache::Cache;
use super::examine::Examiner;
use super::export::lms::{CANVAS, Import, MOODLE};
use super::export::{self, Exported, FEEDBACK};
use super::ids::Ids;
use super::marks::{self, Marks};
use super::outline::Outline;
use super::roster::{Person, Roster};
use super::store::Store;
use super::student::{Desk, Graded};
use super::tally::Tally;
use super::{GRADEBOOK, classmates, digest, intake, overrides, some_of};
use crate::class::{Class, Row};
use crate::grade::{Grader, Settings};
use crate::spec::Pack;
use crate::submission::work;
use crate::text::count;

/// The fingerprint of the grader that made the last results.
const GRADER: &str = ".labcheck/grader";

/// What to grade, and how.
pub struct Job<'a> {
    /// The folder or zip of submissions.
    pub submissions: &'a Path,
    /// The output folder.
    pub out: &'a Path,
    /// A plain list, a Canvas gradebook or a Moodle worksheet.
    pub roster: Option<&'a Path>,
    /// The assignment's column in a Canvas gradebook.
    pub column: Option<&'a str>,
    /// Whether each student must use their own numbers, whatever the rubric says.
    pub variants: bool,
    /// Whether to grade unchanged submissions again.
    pub fresh: bool,
    /// Called with the size of the class each time a submission is done.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

/// What a run published.
pub struct Outcome {
    /// The results.
    pub class: Class,
    /// How many written answers await a mark.
    pub unmarked: usize,
    /// The file for the LMS, if there is one.
    pub exported: Option<Exported>,
    /// What the instructor should know that belongs to no one row.
    pub warnings: Vec<String>,
}

/// Grades a class on rayon's current pool. After an error the earlier results stand.
pub fn run(pack: Pack, mut settings: Settings, job: &Job) -> Result<Outcome> {
    let is_withheld = pack.exercises.iter().flat_map(|each| &each.parts).any(|part| part.withheld);
    ensure!(
        !is_withheld,
        "this is the students' copy of the course, which lacks some answers; give your own as --course"
    );
    let mut warnings = Vec::new();
    ensure_apart(job)?;
    settings.private.push(job.out.to_owned());
    let (download, mut handins) =
        intake::read(job.submissions, &settings.private, &work::wanted(&pack), &mut warnings)?;
    let roster = job.roster.map(|path| Roster::read(path, &handins)).transpose()?;
    let (people, absent) = match &roster {
        Some(roster) => roster.identify(&mut handins),
        None => (vec![None; handins.len()], Vec::new()),
    };
    let max_score = pack.exercises.iter().flat_map(|each| &each.parts).map(|part| part.rule.points).sum();
    let import = Import::plan(&pack, max_score, roster.as_ref(), &handins, job.column)?;

    let mut store = Store::open(job.out, &pack.name)?;
    settings.private.extend([Some(job.submissions), job.roster].into_iter().flatten().map(PathBuf::from));
    let variants = job.variants || pack.variants;
    let grader = Grader::new(pack, Settings { hidden_seed: Some(store.seed()?), many: true, ..settings });
    let outline = Outline::new(grader.pack());
    let ids = || handins.iter().map(|handin| &*handin.id);
    let mut marks = Marks::read(&mut store, &outline, ids(), &mut warnings)?;
    let decisions = overrides::read(&mut store, &outline, &Ids::new(ids()))?;

    let (cache, reports, tally) = (Cache::open(&store)?, store.reports(), Mutex::new(Tally::new(&outline)));
    let fingerprint = digest([this_build(), grader.fingerprint()]);
    let same_grader = fs::read_to_string(store.path(GRADER)).is_ok_and(|last| last == fingerprint);
    let examiner = Examiner {
        grader: &grader,
        outline: &outline,
        download: &download,
        cache: &cache,
        fingerprint: &fingerprint,
        variants,
        fresh: job.fresh,
    };
    let desk = Desk {
        examiner,
        marks: &marks,
        decisions: &decisions,
        reports: &reports,
        tally: &tally,
        same_grader,
    };
    let mut graded = desk.grade_all(&handins, || (job.progress)(handins.len()))?;
    ensure_no_setback(&graded, job.out)?;

    let numbers: Vec<_> = graded.iter().map(|each| (&*each.row.id, &each.numbers)).collect();
    let coincidences = classmates::coincidences(&outline, &numbers);
    let written: Vec<_> = graded.iter_mut().flat_map(|each| std::mem::take(&mut each.written)).collect();
    let unmarked = graded.iter().map(|each| each.unmarked).sum();
    let mut rows: Vec<Row> = graded.into_iter().map(|each| each.row).collect();
    if roster.is_some() {
        note_strangers(&mut rows, &people, &mut warnings);
    }
    rows.extend(absent.iter().map(|person| Row {
        id: person.ids[0].clone(),
        name: person.name.clone(),
        ..Row::default()
    }));
    let class = Class {
        title: outline.pack.title.clone(),
        max_score,
        exercises: outline.pack.exercises.iter().map(|exercise| exercise.id.clone()).collect(),
        rows,
        parts: tally.into_inner().unwrap_or_else(PoisonError::into_inner).finish(),
        coincidences,
    };

    marks.stage(&mut store, &outline, &written, &mut warnings)?;
    let exported = export::stage(&mut store, &class, &handins, &people, import)?;
    store.stage(GRADER, |file| Ok(file.write_all(fingerprint.as_bytes())?))?;
    cache.tidy(&mut store)?;
    marks.ensure_unedited(&store)?;
    let folders = class.rows.iter().filter_map(|row| row.folder.as_deref()).collect();
    let removed = store.commit(&folders, &[CANVAS, MOODLE, marks::OLD_SHEET])?;
    if !removed.is_empty() {
        warnings
            .push(format!("graded before and not now, so their reports were removed: {}", some_of(&removed)));
    }
    Ok(Outcome { class, unmarked, exported, warnings })
}

/// Two builds of one version may grade differently.
fn this_build() -> String {
    let built = std::env::current_exe().and_then(fs::metadata).and_then(|program| program.modified());
    format!("{} {:?}", env!("CARGO_PKG_VERSION"), built.ok())
}

/// Refuses to write over what the run reads.
fn ensure_apart(job: &Job) -> Result<()> {
    let Ok(out) = fs::canonicalize(job.out) else { return Ok(()) };
    let ours = ["", GRADEBOOK, FEEDBACK, CANVAS, MOODLE, marks::SHEET, "students"].map(|name| out.join(name));
    for input in [Some(job.submissions), job.roster].into_iter().flatten() {
        let is_ours = fs::canonicalize(input).is_ok_and(|real| ours.contains(&real));
        ensure!(!is_ours, "the results would be written over {}; choose another --out", input.display());
    }
    Ok(())
}

fn ensure_no_setback(graded: &[Graded], out: &Path) -> Result<()> {
    let setbacks: Vec<&Row> = graded.iter().filter(|each| each.is_setback).map(|each| &each.row).collect();
    let Some(first) = setbacks.first() else { return Ok(()) };
    let ids: Vec<&str> = setbacks.iter().map(|row| &*row.id).collect();
    bail!(
        "this run could not grade {} that an earlier run did ({}), so {} is unchanged\n{}",
        count(ids.len(), "submission"),
        some_of(&ids),
        out.display(),
        first.causes[0]
    )
}

fn note_strangers(rows: &mut [Row], people: &[Option<&Person>], warnings: &mut Vec<String>) {
    let mut strangers = Vec::new();
    for (row, _) in rows.iter_mut().zip(people).filter(|(_, person)| person.is_none()) {
        row.notes.push("not matched to the roster".to_owned());
        strangers.push(&*row.id);
    }
    if !strangers.is_empty() {
        warnings.push(format!("not matched to the roster: {}", some_of(&strangers)));
    }
}
