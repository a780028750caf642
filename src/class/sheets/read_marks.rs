//! Reads every copy of the sheet of marks, allowing for cells that spreadsheets rewrite. A row's key
//! says which answer it is about and which revision of the mark it showed.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::{MARK_HEADINGS, NEEDED_MARK_HEADINGS};
use crate::class::csv_file::{self, Line, Spreadsheet, decimal, intact, plain};
use crate::class::ids::{Ids, without_zeros};
use crate::class::ledger::Ledger;
use crate::class::ledger::marks::{self, Edit, Entry, Merge, UNMARK, wording};
use crate::class::ledger::store::Store;
use crate::class::outline::Outline;
use crate::class::{MARKS, OLD_MARKS, some_of};
use crate::report::points::Points;
use crate::text::digest;

/// The most conflicts that one message lists.
const MAX_CONFLICTS: usize = 20;

/// The sheets as this run found them.
pub struct MarkSheets {
    /// A digest of `marks.csv` as it was read, to detect a save during the run.
    seen: Option<String>,
    conflicts: Vec<String>,
}

/// A row with a score or a comment.
struct Filled {
    /// "marks.csv, row 3".
    place: String,
    is_in_main_sheet: bool,
    key: String,
    /// Whose answer it is, in case the ledger does not know the key.
    about: Entry,
    edit: Edit,
}

impl MarkSheets {
    pub fn read(
        ledger: &mut Ledger,
        outline: &Outline,
        ids: &Ids,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let (mut seen, mut rows) = (None, Vec::new());
        let reader = Reader::new(&ledger.marks.entries, outline, ids);
        for name in sheet_names(&ledger.store, warnings)? {
            let path = ledger.store.path(&name);
            let Some(bytes) = csv_file::read_file(&path)? else { continue };
            let sheet = Spreadsheet::parse(&path, &bytes, NEEDED_MARK_HEADINGS);
            if name != MARKS && !Spreadsheet::has_heading(&bytes, "key") {
                warnings.push(format!("{name} has no `key` column, so its marks were not read"));
                continue;
            }
            let (sheet, fingerprint) = (sheet?, digest([&bytes]));
            let filled = reader.rows(&sheet, name == MARKS)?;
            let copy = format!(".labcheck/marks-{}.csv", &fingerprint[..12]);
            let is_extra = |heading: &&String| {
                !heading.is_empty() && !MARK_HEADINGS.map(plain).contains(&plain(heading))
            };
            let extra = sheet.headings.iter().filter(|heading| name == MARKS && is_extra(heading)).join(", ");
            if !extra.is_empty() {
                let copy = ledger.store.path(&copy);
                warnings.push(format!(
                    "{MARKS} does not keep your columns ({extra}); they are in {}",
                    copy.display()
                ));
            }
            if !extra.is_empty() || filled.iter().any(|row| reader.weigh(row).contains(&Merge::Taken)) {
                ledger.store.stage(&copy, |file| Ok(file.write_all(&bytes)?))?;
            }
            seen = seen.or((name == MARKS).then_some(fingerprint));
            rows.extend(filled);
        }
        let entries = &mut ledger.marks.entries;
        let disputed = entries.values().filter_map(|own| Some((own, own.rival.as_ref()?)));
        let in_words = |(own, rival): (&Entry, _)| {
            format!(
                "{}.{} of {} is {} by one marker, and {rival} by another; choose one in `labcheck mark`",
                own.exercise, own.part, own.student, own.mark
            )
        };
        let mut conflicts = disputed.map(in_words).collect_vec();
        conflicts.extend(merge(rows, entries, warnings));
        Ok(Self { seen, conflicts })
    }

    /// Fails if a mark has two different edits.
    pub fn ensure_agreed(&self) -> Result<()> {
        let more = self
            .conflicts
            .len()
            .checked_sub(MAX_CONFLICTS)
            .filter(|more| *more > 0)
            .map(|more| format!("and {more} more"));
        ensure!(
            self.conflicts.is_empty(),
            "{}",
            self.conflicts.iter().take(MAX_CONFLICTS).cloned().chain(more).join("\n")
        );
        Ok(())
    }

    /// Fails if someone saved the sheet during this run, since replacing it would lose their work.
    pub fn ensure_unedited(&self, store: &Store) -> Result<()> {
        let now = csv_file::read_file(&store.path(MARKS))?.map(|bytes| digest([bytes]));
        ensure!(now == self.seen, "{MARKS} was saved during this run, so nothing was replaced; run again");
        Ok(())
    }
}

/// `marks.csv`, and copies such as `marks-bo.csv` or `marks (1).csv`.
pub fn sheet_names(store: &Store, warnings: &mut Vec<String>) -> Result<Vec<String>> {
    let names = fs::read_dir(store.path(""))?.filter_map(|file| file.ok()?.file_name().into_string().ok());
    let is_copy = |name: &String| {
        name.to_lowercase().contains("marks")
            && ![MARKS, OLD_MARKS].contains(&&**name)
            && !name.starts_with(['.', '~'])
    };
    let (copies, others): (Vec<_>, Vec<_>) =
        names.filter(is_copy).sorted().partition(|name| name.to_lowercase().ends_with(".csv"));
    if !others.is_empty() {
        warnings.push(format!("not read; save any marks in them as CSV UTF-8: {}", some_of(&others)));
    }
    Ok([MARKS.to_owned()].into_iter().chain(copies).collect())
}

/// Returns the conflicts.
fn merge(
    mut rows: Vec<Filled>,
    entries: &mut BTreeMap<String, Entry>,
    warnings: &mut Vec<String>,
) -> Vec<String> {
    // Revisions before any merge, so that two rows with no revision conflict and do not overwrite each other.
    let started_at: HashMap<String, usize> =
        rows.iter().map(|row| (row.key.clone(), entries.get(&row.key).map_or(0, Entry::revision))).collect();
    // Newest first, so that an older copy which agrees with the outcome is no conflict.
    rows.sort_by_key(|row| std::cmp::Reverse(row.edit.revision));
    let (mut conflicts, mut superseded, mut sources) = (Vec::new(), Vec::new(), HashMap::new());
    for Filled { place, is_in_main_sheet, key, about, mut edit } in rows {
        let entry = entries.entry(key.clone()).or_insert_with(|| about.clone());
        entry.mark.out_of = entry.mark.out_of.or(edit.out_of);
        if sources.contains_key(&key) && edit.revision.is_none_or(|revision| revision > started_at[&key]) {
            edit.revision = Some(entry.unnumbered_revision.unwrap_or(started_at[&key]));
        }
        let name = format!("{}.{} of {}", entry.exercise, entry.part, entry.student);
        match entry.merge(&edit) {
            Merge::Taken => {
                if entry.answer.is_empty() {
                    entry.answer = about.answer;
                }
                sources.insert(key, place);
            }
            Merge::Superseded if is_in_main_sheet => superseded.push(name),
            Merge::Conflict => {
                let (own, other) = (entry.rival.clone().unwrap_or_default(), &entry.mark);
                conflicts.push(match sources.get(&key) {
                    Some(source) => format!("{place}: {name} is {own} here, and {other} in {source}; keep one"),
                    None => format!(
                        "{place}: {name} is {own} here, and was marked {other} in another copy; delete this row \
                         to keep that, or make its key {key}-{} to replace it",
                        entry.revision()
                    ),
                });
            }
            Merge::Unchanged | Merge::Superseded => {}
        }
    }
    if !superseded.is_empty() {
        warnings.push(format!(
            "{MARKS} was an older copy, so these marks stay as they were last changed: {}",
            some_of(&superseded)
        ));
    }
    conflicts
}

struct Reader<'a> {
    entries: &'a BTreeMap<String, Entry>,
    outline: &'a Outline<'a>,
    ids: &'a Ids<'a>,
    /// The keys in the last sheet, by student, exercise and part.
    listed: HashMap<(&'a str, &'a str, &'a str), &'a str>,
}

impl<'a> Reader<'a> {
    fn new(entries: &'a BTreeMap<String, Entry>, outline: &'a Outline<'a>, ids: &'a Ids<'a>) -> Self {
        let listed = entries.iter().filter(|(_, entry)| entry.listed);
        let listed = listed.map(|(key, own)| ((&*own.student, &*own.exercise, &*own.part), &**key)).collect();
        Self { entries, outline, ids, listed }
    }

    fn weigh(&self, row: &Filled) -> [Merge; 2] {
        self.entries.get(&row.key).unwrap_or(&row.about).weigh(&row.edit)
    }

    fn rows(&self, sheet: &Spreadsheet, is_in_main_sheet: bool) -> Result<Vec<Filled>> {
        let [student, exercise, part, answer, max_score, score, comment, _, _, key, _] =
            sheet.named(MARK_HEADINGS)?;
        let mut rows = Vec::new();
        sheet.each(|line| {
            if line.get(score).is_empty() && line.get(comment).is_empty() {
                return Ok(());
            }
            let cell = line.get(key).to_lowercase();
            let (key, revision) =
                cell.split_once('-').map_or((&*cell, None), |(key, revision)| (key, revision.parse().ok()));
            let (key, about) =
                self.subject(key, [student, exercise, part, answer].map(|column| line.get(column)))?;
            let points =
                self.outline.find(&about.exercise, &about.part).ok().map(|at| self.outline.points(at));
            let shown = decimal(line.get(max_score)).map(Points::from);
            let out_of = points
                .filter(|points| shown.is_none_or(|shown| shown.rounded() == points.rounded()))
                .or(shown);
            let edit = Edit {
                revision,
                score: read_score(sheet, line, score, out_of, &about)?,
                comment: comment.map(|_| intact(line.get(comment)).map(str::to_owned)).transpose()?,
                out_of,
            };
            rows.push(Filled {
                place: format!("{}, row {}", sheet.name, line.number),
                is_in_main_sheet,
                key,
                about,
                edit,
            });
            Ok(())
        })?;
        Ok(rows)
    }

    /// Finds which answer a row marks: by its key or, with no key, by its cells, which a spreadsheet may rewrite.
    fn subject(&self, key: &str, [student, exercise, part, answer]: [&str; 4]) -> Result<(String, Entry)> {
        let about = |student: &str, exercise: &str, part: &str| Entry {
            student: student.to_owned(),
            exercise: exercise.to_owned(),
            part: part.to_owned(),
            answer: answer.to_owned(),
            ..Entry::default()
        };
        let places = self.outline.candidates(exercise, part);
        if let Some(entry) = self.entries.get(key) {
            // A spreadsheet may rewrite the exercise `1.10` or the student `3-4`, but not as someone else's.
            let people = self.ids.candidates(student);
            let same_student = people.is_empty()
                || without_zeros(student) == without_zeros(&entry.student)
                || people.iter().flat_map(|own| own.ids_with_group()).contains(&&*entry.student);
            let own = self.outline.find(&entry.exercise, &entry.part);
            ensure!(
                same_student && (places.is_empty() || own.is_ok_and(|own| places.contains(&own))),
                "the key belongs to {}.{} of {}; were some columns sorted without the others?",
                entry.exercise,
                entry.part,
                entry.student
            );
            return Ok((key.to_owned(), about(&entry.student, &entry.exercise, &entry.part)));
        }
        let ids: Vec<&str> = match self.ids.find(student) {
            Ok(student) => student.ids_with_group().collect(),
            // The student has left the class since the sheet was written.
            Err(_) if !key.is_empty() || self.listed.keys().any(|(own, ..)| *own == student) => vec![student],
            Err(why) => return Err(why),
        };
        let first = places.first().copied().map_or_else(|| self.outline.find(exercise, part), Ok)?;
        let names = |at: usize| (&*self.outline.parts[at].0.id, &*self.outline.parts[at].1.id);
        if !key.is_empty() {
            return Ok((key.to_owned(), about(student, names(first).0, names(first).1)));
        }
        let listed = |at: &usize| {
            Some((*at, *ids.iter().find_map(|id| self.listed.get(&(*id, names(*at).0, names(*at).1)))?))
        };
        // A spreadsheet leaves an error such as `#NAME?` where it took the answer for a formula.
        let is_lost = answer.is_empty() || (answer.starts_with('#') && !answer.contains(char::is_lowercase));
        let all = places.iter().filter_map(listed).collect_vec();
        let fitting = all
            .iter()
            .filter(|(_, key)| is_lost || wording(answer) == self.entries[*key].wording)
            .collect_vec();
        let (at, key) = match (&fitting[..], &all[..]) {
            ([(at, key)], _) => (*at, (*key).to_owned()),
            // The answer has changed since, so the mark is recorded against the text that the marker saw.
            ([], [(at, _)]) => (*at, marks::key(ids[0], &self.outline.name(*at), intact(answer)?)),
            (_, []) => bail!(
                "{student} has no answer to mark in {}; give that score in overrides.csv",
                self.outline.name(first)
            ),
            _ => bail!(
                "a spreadsheet may have shortened the exercise `{exercise}`; use a sheet with its `key` column, from {MARKS} or {OLD_MARKS}"
            ),
        };
        Ok((key, about(ids[0], names(at).0, names(at).1)))
    }
}

/// `None` for a blank cell, and `Some(None)` for a mark that is taken back.
fn read_score(
    sheet: &Spreadsheet,
    line: &Line,
    column: Option<usize>,
    out_of: Option<Points>,
    about: &Entry,
) -> Result<Option<Option<Points>>> {
    let cell = line.get(column);
    Ok(match out_of {
        _ if cell.is_empty() => None,
        _ if cell.eq_ignore_ascii_case(UNMARK) => Some(None),
        Some(most) => {
            Some(Some(csv_file::score(sheet, cell, &format!("{}.{}", about.exercise, about.part), most)?))
        }
        // The part has left the pack, and its marks only go on record.
        None => Some(Some(decimal(cell).context("the score is not a number")?.into())),
    })
}
