//! One run of `grade`: take in the downloads and the sheets, grade what is new, and publish.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::grading::{self, Examiner, Failure};
use super::ids::Ids;
use super::intake::{self, Intake, Roster};
use super::ledger::store::{REPORT_JSON, Store, folder_name};
use super::ledger::{ChangedPoints, Ledger, Setup};
use super::lms::import::{self, Import};
use super::outline::Outline;
use super::publish::{self, Exported, Published};
use super::sheets::{self, LastRun};
use super::student::{Doubt, Student};
use super::{FEEDBACK, GRADEBOOK, MARKS, OLD_MARKS, csv_file, is_same_file, left_out, some_of};
use crate::grade::{Grader, Settings, thread_pool};
use crate::report::class::Class;
use crate::report::{Report, Status};
use crate::spec::{Course, Pack};
use crate::submission::files::Files;
use crate::submission::work;
use crate::text::count;
use crate::text::digest;

/// The fingerprint of the grader that made the last results.
const GRADER: &str = ".labcheck/grader";
/// Copies of the last roster, and of the last list of groups.
const LISTS: [&str; 2] = [".labcheck/roster.csv", ".labcheck/groups.csv"];

/// What to grade, and how. An option that is not given stays as it was in the folder's last run.
pub struct Job<'a> {
    pub course: &'a Course,
    /// Folders or zips of submissions.
    pub downloads: &'a [PathBuf],
    /// Whether to go on even if work from a download of the last run would be lost.
    pub forgets_downloads: bool,
    pub out: &'a Path,
    /// A plain list, or an LMS's gradebook or worksheet.
    pub roster: Option<&'a Path>,
    /// A list of who is in which team.
    pub groups: Option<&'a Path>,
    /// The assignment's column in the gradebook.
    pub column: Option<&'a str>,
    /// Whether each student must use their own numbers, whatever the rubric says.
    pub variants: Option<bool>,
    pub changed_points: Option<ChangedPoints>,
    /// Whether to grade unchanged submissions again.
    pub fresh: bool,
    /// Called with the size of the class each time a submission is done.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

pub struct Summary {
    pub class: Class,
    pub submissions: usize,
    /// How many answers await a mark.
    pub unmarked: usize,
    /// The file for the LMS, if there is one.
    pub exported: Option<Exported>,
    /// What the instructor should know that belongs to no one row.
    pub warnings: Vec<String>,
}

/// Grades a class on rayon's current pool. After an error the earlier results stand.
pub fn run(pack: Pack, mut setup: Setup, mut settings: Settings, job: &Job) -> Result<Summary> {
    ensure_apart(job)?;
    let mut warnings = Vec::new();
    settings.private.push(job.out.to_owned());
    let lists = read_lists(job.out, [job.roster, job.groups])?;
    let roster = roster(&lists)?;
    let Intake { downloads, handins, absent } =
        intake::read(job.downloads, &settings.private, &work::wanted(&pack), roster.as_ref(), &mut warnings)?;
    let people = handins.iter().map(|handin| &handin.student).chain(&absent).cloned().collect_vec();
    // The remembered column may be missing from a new roster, and is then forgotten.
    let sheet = roster.as_ref().map(|roster| (roster.origin, &roster.sheet));
    let mut import = Import::plan(&pack, sheet, &people, job.column.or(setup.column.as_deref()));
    if job.column.is_none() && import.is_err() {
        (setup.column, import) = (None, Import::plan(&pack, sheet, &people, None));
    }
    setup.column = job.column.map(str::to_owned).or(setup.column);
    let import = import?;

    let mut ledger = Ledger::open(Store::open(job.out, &pack.name)?)?;
    setup.set_course(job.course, &pack, job.out, &mut warnings)?;
    let last_run = ledger.class.is_none().then(|| LastRun::read(&ledger.store)).flatten();
    setup.variants = job.variants.unwrap_or(
        setup.variants || last_run.as_ref().is_some_and(|last| last.used_variants && !pack.variants),
    );
    let given = job.downloads.iter().map(fs::canonicalize).try_collect()?;
    let earlier = std::mem::replace(&mut setup.downloads, given);
    if let Some(last_class) = ledger.class.as_ref().filter(|_| !job.forgets_downloads) {
        left_out::ensure_none((&earlier, last_class), (&setup.downloads, &handins), &mut warnings)?;
    }
    settings.private.extend(
        job.downloads.iter().map(PathBuf::as_path).chain(job.roster).chain(job.groups).map(PathBuf::from),
    );
    let variants = setup.variants || pack.variants;
    if variants && job.variants == Some(false) {
        warnings.push(
            "own numbers are still required; to stop that, set `variants = false` in the rubric".to_owned(),
        );
    }
    let grader =
        Grader::new(pack, Settings { hidden_seed: Some(ledger.store.seed()?), many: true, ..settings });
    let outline = Outline::new(grader.pack());

    if ledger.class.is_none() {
        sheets::give_marks_revisions(&mut ledger)?;
    }
    let ids = Ids::new(&people);
    let (mark_sheets, overrides) =
        sheets::read(&mut ledger, &outline, &ids, last_run.as_ref(), &mut warnings)?;
    mark_sheets.ensure_agreed()?;
    ledger.follow_points(&outline, job.changed_points)?;

    let shown: Option<HashSet<String>> =
        ledger.class.as_ref().map(|last| last.iter().flat_map(Student::doubt_keys).collect());
    // A new override is about the results that the instructor has seen, and not about this run's.
    for student in ledger.class.iter_mut().flatten().filter(|_| !ledger.decisions.is_empty()) {
        // A roster may have given them another id, which is the one that the overrides now go by.
        if let Ok(now) = ids.find(&student.id) {
            student.id.clone_from(&now.id);
        }
    }
    ledger.review_overrides();
    ledger.class = None;
    drop(people);

    let (fingerprint, submissions) = (digest([this_build(), grader.fingerprint()]), handins.len());
    let examiner = Examiner {
        grader: &grader,
        outline: &outline,
        downloads: &downloads,
        results: &ledger.results,
        decisions: &ledger.decisions,
        fingerprint: &fingerprint,
        variants,
        fresh: job.fresh,
    };
    let (class, mut failures) =
        grading::grade_all(&examiner, handins, absent, || (job.progress)(submissions))?;
    // If the grader is unchanged, a partial failure can only be in new work, and must not stop the run.
    let is_same_grader = fs::read_to_string(ledger.store.path(GRADER)).is_ok_and(|last| last == fingerprint);
    failures.retain(|failure| failure.is_total || job.fresh || !is_same_grader);
    ensure_nothing_lost(&failures, &ledger.store, job.out)?;

    ledger.class = Some(class);
    ledger.review_overrides();
    overrides.bind_accepts(&mut ledger, |student: &Student, doubt: &Doubt| match (&shown, &last_run) {
        (Some(shown), _) => shown.contains(&doubt.key(student)),
        (_, Some(last)) => last.note(student).contains(&doubt.cause.to_string()),
        (None, None) => true,
    });

    setup.stage(&mut ledger.store)?;
    for (list, name) in lists.iter().zip(LISTS) {
        list.iter().try_for_each(|(_, bytes)| ledger.store.stage(name, |file| Ok(file.write_all(bytes)?)))?;
    }
    let Published { class, unmarked, exported } =
        publish::stage(&mut ledger, &outline, import.as_ref(), &mut warnings)?;
    ledger.store.stage(GRADER, |file| Ok(file.write_all(fingerprint.as_bytes())?))?;
    mark_sheets.ensure_unedited(&ledger.store)?;
    let Ledger { store, class: students, .. } = ledger;
    let folders = class.rows.iter().filter_map(|row| row.folder.as_deref()).collect();
    let mut removed = store.commit(&folders, &[&import::FILES[..], &[OLD_MARKS]].concat())?;
    // Reports that only moved, from the download's id to the roster's, need no warning.
    if !removed.is_empty() {
        let handed_in = students.iter().flatten().filter(|own| own.result.is_some());
        let moved: HashSet<String> = handed_in.map(|own| folder_name(&own.download_id)).collect();
        removed.retain(|folder| !moved.contains(folder));
    }
    if !removed.is_empty() {
        warnings
            .push(format!("graded before and not now, so their reports were removed: {}", some_of(&removed)));
    }
    Ok(Summary { class, submissions, unmarked, exported, warnings })
}

/// Publishes the last run's results again, with the marks and decisions made since. No code is run.
pub fn publish_again(pack: &Pack, out: &Path) -> Result<Summary> {
    let (setup, roster) = (Setup::read(out)?, roster(&read_lists(out, [None, None])?)?);
    let (mut ledger, mut warnings) = (Ledger::open(Store::open(out, &pack.name)?)?, Vec::new());
    let (outline, people) = (Outline::new(pack), ledger.class.clone().unwrap_or_default());
    let import = Import::plan(
        pack,
        roster.as_ref().map(|roster| (roster.origin, &roster.sheet)),
        &people,
        setup.column.as_deref(),
    )?;
    let (mark_sheets, overrides) =
        sheets::read(&mut ledger, &outline, &Ids::new(&people), None, &mut warnings)?;
    mark_sheets.ensure_agreed()?;
    ledger.follow_points(&outline, None)?;
    overrides.bind_accepts(&mut ledger, |_, _| true);
    ledger.review_overrides();
    let Published { class, unmarked, exported } =
        publish::stage(&mut ledger, &outline, import.as_ref(), &mut warnings)?;
    mark_sheets.ensure_unedited(&ledger.store)?;
    let Ledger { store, .. } = ledger;
    store.commit(&class.rows.iter().filter_map(|row| row.folder.as_deref()).collect(), &[OLD_MARKS])?;
    let submissions = people.iter().filter(|student| student.result.is_some()).count();
    Ok(Summary { class, submissions, unmarked, exported, warnings })
}

/// Runs `grade` as it was last run.
pub fn grade_again(course: &Course, pack: Pack, settings: Settings, out: &Path) -> Result<Summary> {
    let setup = Setup::read(out)?;
    let downloads = &setup.downloads.clone();
    let job = Job {
        course,
        downloads,
        forgets_downloads: false,
        out,
        roster: None,
        groups: None,
        column: None,
        variants: None,
        changed_points: None,
        fresh: false,
        progress: &|_| (),
    };
    thread_pool(None)?.install(|| run(pack, setup, settings, &job))
}

/// What one student handed in, from the downloads of the last run.
pub fn handed_in(course: &Course, pack: &Pack, out: &Path, student: &str) -> Result<Files> {
    let (setup, roster) = (Setup::read(out)?, roster(&read_lists(out, [None, None])?)?);
    let foreign = [course.private_folders(), vec![out.to_owned()]].concat();
    let Intake { downloads, handins, .. } =
        intake::read(&setup.downloads, &foreign, &work::wanted(pack), roster.as_ref(), &mut Vec::new())?;
    let handin = handins
        .iter()
        .find(|handin| handin.student.id == student)
        .context("the download no longer has this submission")?;
    Ok(downloads[handin.download].files(&handin.items)?)
}

/// Every id that anyone on a roster may give as theirs.
pub fn roster_ids(path: &Path) -> Result<Vec<String>> {
    let bytes =
        csv_file::read_file(path)?.with_context(|| format!("there is no roster at {}", path.display()))?;
    Ok(Roster::parse(path, &bytes)?
        .people
        .into_iter()
        .flat_map(|person| person.ids)
        .map(|(_, id)| id)
        .collect())
}

type List = Option<(PathBuf, Vec<u8>)>;

/// The roster and the list of groups: those given, or else the folder's copies.
fn read_lists(out: &Path, [roster, groups]: [Option<&Path>; 2]) -> Result<[List; 2]> {
    let read = |given: Option<&Path>, copy: &str| -> Result<List> {
        let path = given.map_or_else(|| out.join(copy), Path::to_owned);
        let bytes = csv_file::read_file(&path)?;
        given
            .map(|_| bytes.as_ref().with_context(|| format!("there is no roster at {}", path.display())))
            .transpose()?;
        Ok(bytes.map(|bytes| (path, bytes)))
    };
    Ok([read(roster, LISTS[0])?, read(groups, LISTS[1])?])
}

fn roster([people, groups]: &[List; 2]) -> Result<Option<Roster>> {
    let parse =
        |list: Option<&(PathBuf, Vec<u8>)>| list.map(|(path, bytes)| Roster::parse(path, bytes)).transpose();
    let mut roster = parse(people.as_ref().or(groups.as_ref()))?;
    if let Some((roster, groups)) = roster.as_mut().zip(parse(groups.as_ref())?) {
        roster.take_groups(&groups)?;
    }
    Ok(roster)
}

/// Includes the program's modification time, since two builds of one version may grade differently.
fn this_build() -> String {
    let built = std::env::current_exe().and_then(fs::metadata).and_then(|program| program.modified());
    format!("{} {:?}", env!("CARGO_PKG_VERSION"), built.ok())
}

/// Refuses to write over what the run reads.
fn ensure_apart(job: &Job) -> Result<()> {
    let ours = ["", GRADEBOOK, FEEDBACK, MARKS, "students"]
        .into_iter()
        .chain(import::FILES)
        .map(|name| job.out.join(name))
        .collect_vec();
    for input in job.downloads.iter().map(PathBuf::as_path).chain(job.roster).chain(job.groups) {
        let is_ours = ours.iter().any(|path| is_same_file(path, input));
        ensure!(!is_ours, "the results would be written over {}; choose another --out", input.display());
    }
    Ok(())
}

/// Refuses to replace a grade with a failure of ours.
fn ensure_nothing_lost(failures: &[Failure], store: &Store, out: &Path) -> Result<()> {
    let was_graded = |failure: &&Failure| {
        let earlier = store.reports().earlier(&folder_name(&failure.student), REPORT_JSON).ok();
        earlier
            .and_then(|json| serde_json::from_slice(&json).ok())
            .is_some_and(|old: Report| !old.has(Status::Ungraded))
    };
    let lost = failures.iter().filter(was_graded).collect_vec();
    let Some(first) = lost.first() else { return Ok(()) };
    bail!(
        "this run could not grade {} that an earlier run did ({}), so {} is unchanged\n{}",
        count(lost.len(), "submission"),
        some_of(&lost.iter().map(|failure| &failure.student).collect_vec()),
        out.display(),
        first.cause
    )
}
