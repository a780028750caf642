//! Takes in a sheet of marks after a spreadsheet has had its way with it. The key says which answer a row is
//! about; the answer's cell, which a spreadsheet may rewrite, counts only where there is no key.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::write::HEADINGS;
use super::{Answer, Entry, OLD_SHEET, UNMARK, wording};
use crate::batch::ids::Ids;
use crate::batch::outline::Outline;
use crate::batch::sheet::{Sheet, decimal, intact, plain};
use crate::batch::some_of;
use crate::points::Points;

pub struct Intake {
    /// Whether the sheet held anything that the ledger did not.
    pub changed: bool,
    /// Headings that the instructor added.
    pub extra_columns: Vec<String>,
}

/// What one row says about its answer.
struct Filled {
    row: usize,
    /// `Some(None)` takes a mark back; `None` leaves it as it is.
    score: Option<Option<Points>>,
    entry: Entry,
}

pub fn take_in<'a>(
    path: &Path,
    bytes: &[u8],
    outline: &Outline,
    students: impl Iterator<Item = &'a str>,
    ledger: &mut BTreeMap<String, Entry>,
    warnings: &mut Vec<String>,
) -> Result<Intake> {
    let sheet = Sheet::parse(path, bytes, &[&["student"], &["exercise"], &["part"], &["score"]])?;
    let [student, exercise, part, answer, max_score, score, comment, .., key] = sheet.named(HEADINGS)?;
    let mut known: Vec<&str> = ledger.values().map(|entry| &*entry.student).collect();
    students.for_each(|id| known.push(id));
    let ids = Ids::new(known);
    let listed = ledger.iter().filter(|(_, entry)| entry.listed);
    let listed: HashMap<_, _> =
        listed.map(|(key, e)| ((&*e.student, &*e.exercise, &*e.part), &**key)).collect();

    let (mut filled, mut reweighed) = (BTreeMap::<String, Filled>::new(), BTreeMap::new());
    let mut outdated = Vec::new();
    sheet.each(|line| {
        let (score, key) = (line.get(score), line.get(key).to_lowercase());
        if score.is_empty() && line.get(comment).is_empty() {
            return Ok(());
        }
        let (student, exercise, part) = (line.get(student), line.get(exercise), line.get(part));
        let recorded = ledger.get(&key);
        // A spreadsheet may rewrite the exercise `1.10` or the student `3-4`, but not as someone else's.
        let named = outline.find(exercise, part);
        let at = match recorded.map(|entry| (entry, outline.find(&entry.exercise, &entry.part))) {
            Some((entry, at)) => {
                let candidates = ids.candidates(student);
                let same_student = candidates.is_empty() || candidates.contains(&&*entry.student);
                let same_part = named.is_err() || at.as_ref().ok() == named.as_ref().ok();
                ensure!(
                    same_student && same_part,
                    "the key belongs to {}.{} of {}; were some columns sorted without the others?",
                    entry.exercise,
                    entry.part,
                    entry.student
                );
                at.ok()
            }
            None => Some(named?),
        };
        let (key, mut entry) = match (recorded, at) {
            (None, Some(at)) => {
                let (student, (exercise, part)) = (ids.find(student)?, outline.parts[at]);
                let key = if key.is_empty() {
                    let key = listed.get(&(student, &*exercise.id, &*part.id)).with_context(|| {
                        format!(
                            "{student} has no written answer to {}; give that score in overrides.csv",
                            outline.name(at)
                        )
                    })?;
                    let cell = line.get(answer);
                    // A spreadsheet leaves an error such as `#NAME?` where it took the answer for a formula.
                    let is_lost =
                        cell.is_empty() || (cell.starts_with('#') && !cell.contains(char::is_lowercase));
                    if is_lost || wording(cell) == ledger[*key].wording {
                        (*key).to_owned()
                    } else {
                        outdated.push(format!("{} of {student}", outline.name(at)));
                        Answer::new(outline, student, at, intact(cell)?).key
                    }
                } else {
                    key
                };
                (
                    key,
                    Entry {
                        student: student.into(),
                        exercise: exercise.id.clone(),
                        part: part.id.clone(),
                        ..Entry::default()
                    },
                )
            }
            _ => (key, Entry::default()),
        };
        let score = match at {
            _ if score.is_empty() => None,
            _ if score.eq_ignore_ascii_case(UNMARK) => Some(None),
            Some(at) => {
                if let Some(was) =
                    decimal(line.get(max_score)).map(Points::from).filter(|was| *was != outline.points(at))
                {
                    reweighed.insert(at, was);
                }
                Some(Some(outline.score(at, score)?))
            }
            // The part has left the pack, and its marks only go on record.
            None => Some(Some(decimal(score).context("the score is not a number")?.into())),
        };
        entry.comment = intact(line.get(comment))?.to_owned();
        entry.answer = line.get(answer).to_owned();
        let row = Filled { row: line.number, score, entry };
        match filled.get(&key) {
            Some(first) => ensure!(
                (first.score, &first.entry.comment) == (row.score, &row.entry.comment),
                "row {} marks the same answer differently; keep one",
                first.row
            ),
            None => drop(filled.insert(key, row)),
        }
        Ok(())
    })?;

    if !outdated.is_empty() {
        warnings.push(format!(
            "marks for answers other than those last listed are in {OLD_SHEET}: {}",
            some_of(&outdated)
        ));
    }
    for (at, was) in reweighed {
        let (name, now) = (outline.name(at), outline.points(at));
        warnings.push(format!(
            "{name} was marked out of {was} and is now worth {now}; its marks were kept as they are"
        ));
    }
    let mut changed = false;
    for (key, Filled { score, entry: new, .. }) in filled {
        let entry = ledger.entry(key).or_insert_with(|| Entry { comment: String::new(), ..new.clone() });
        let score = score.unwrap_or(entry.score);
        changed |= (score, &new.comment) != (entry.score, &entry.comment);
        (entry.score, entry.comment) = (score, new.comment);
        if entry.answer.is_empty() {
            entry.answer = new.answer;
        }
    }
    let is_extra = |heading: &&String| !heading.is_empty() && !HEADINGS.map(plain).contains(&plain(heading));
    Ok(Intake { changed, extra_columns: sheet.headings.iter().filter(is_extra).cloned().collect() })
}
