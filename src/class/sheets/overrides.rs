//! `overrides.csv`: the instructor's own scores, and held rows that they accept. labcheck makes the file
//! once and afterwards only reads it.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::upgrade::LastRun;
use crate::class::csv_file::{self, CsvFile, Spreadsheet, decimal, intact};
use crate::class::ids::Ids;
use crate::class::ledger::Ledger;
use crate::class::ledger::decisions::{Decision, Ruling};
use crate::class::outline::Outline;
use crate::class::student::{Doubt, Student};
use crate::class::{OVERRIDES, some_of};
use crate::report::points::Points;
use crate::text::{clip, count};

const HEADINGS: [&str; 5] = ["student", "exercise", "part", "score", "reason"];
/// In place of a score: grade this held submission as it is.
pub const ACCEPT: &str = "accept";
const EVERYONE: &str = "*";

/// The accepts that are new in this run, by their places among the ledger's decisions.
pub struct Overrides {
    new_accepts: Vec<usize>,
}

struct Reader<'a> {
    sheet: &'a Spreadsheet,
    outline: &'a Outline<'a>,
    /// The last run's decisions that no row has yet been found to repeat.
    earlier: Vec<Decision>,
    /// What the last run published, for an older results folder whose ledger records no decisions.
    last_run: Option<&'a LastRun>,
    /// Whether an exercise cell such as `1.10` kept its last zero, which shows that no spreadsheet rewrote the ids.
    ids_are_intact: bool,
}

impl Overrides {
    /// Replaces the ledger's decisions, except the marking page's, with the sheet's. If there is no sheet yet, an empty one is staged.
    pub fn read(
        ledger: &mut Ledger,
        outline: &Outline,
        ids: &Ids,
        last_run: Option<&LastRun>,
    ) -> Result<Self> {
        let (path, earlier) = (
            ledger.store.path(OVERRIDES),
            ledger.decisions.extract_if(.., |own| own.id.is_none()).collect_vec(),
        );
        let mut new_accepts = Vec::new();
        let Some(bytes) = csv_file::read_file(&path)? else {
            ensure!(
                earlier.is_empty(),
                "{} is gone, and it had {}; put it back, or to drop them make a new one with the line {}",
                path.display(),
                count(earlier.len(), "override"),
                HEADINGS.join(",")
            );
            ledger.store.stage(OVERRIDES, |file| CsvFile::new(HEADINGS)?.write(file))?;
            return Ok(Self { new_accepts });
        };
        let sheet = Spreadsheet::parse(
            &path,
            &bytes,
            &[&["student"], &["exercise"], &["part"], &["score"], &["reason"]],
        )?;
        let columns = sheet.named(HEADINGS)?;
        let keeps_zero = |cell: &str| cell.contains('.') && cell.ends_with('0') && decimal(cell).is_some();
        let ids_are_intact = sheet.rows.iter().any(|line| keeps_zero(line.get(columns[1])));
        let mut reader = Reader { sheet: &sheet, outline, earlier, last_run, ids_are_intact };
        sheet.each(|line| {
            let [student, exercise, part, score, reason] = columns.map(|column| line.get(column));
            let student = (student != EVERYONE).then(|| ids.find(intact(student)?)).transpose()?;
            let is_accept = score.eq_ignore_ascii_case(ACCEPT);
            ensure!(!intact(reason)?.is_empty() || is_accept, "give a reason; the student will see it");
            let ruling = if is_accept {
                ensure!(
                    exercise.is_empty() && part.is_empty(),
                    "`{ACCEPT}` is for a whole submission; leave the exercise and part empty"
                );
                let earlier = reader
                    .take(student, |own| own.reason == reason && matches!(own.ruling, Ruling::Accept { .. }));
                new_accepts.extend(earlier.is_none().then_some(ledger.decisions.len()));
                earlier.unwrap_or(Ruling::Accept { covers: Vec::new() })
            } else if exercise.is_empty() && part.is_empty() {
                Ruling::Adjust(reader.adjustment(score)?)
            } else {
                reader.score(student, [exercise, part, score, reason])?
            };
            let student = student.map(|student| student.id.clone());
            let decision =
                Decision { student, reason: reason.to_owned(), ruling, row: line.number, id: None };
            if !repeats(&decision, &ledger.decisions)? {
                ledger.decisions.push(decision);
            }
            Ok(())
        })?;
        Ok(Self { new_accepts })
    }

    /// Ties each new accept to those of the class's doubts that the instructor had been shown.
    pub fn bind_accepts(
        &self,
        Ledger { decisions, class, .. }: &mut Ledger,
        was_shown: impl Fn(&Student, &Doubt) -> bool,
    ) {
        for &at in &self.new_accepts {
            let Decision { student: id, ruling, .. } = &mut decisions[at];
            let students =
                class.iter().flatten().filter(|student| id.as_ref().is_none_or(|id| *id == student.id));
            let shown = students.flat_map(|student| {
                student
                    .doubts
                    .iter()
                    .filter(|doubt| was_shown(student, doubt))
                    .map(|doubt| doubt.key(student))
            });
            *ruling = Ruling::Accept { covers: shown.collect() };
        }
    }
}

/// Whether a row says what an earlier one does. It is an error if they disagree.
pub fn repeats(new: &Decision, earlier: &[Decision]) -> Result<bool> {
    for old in earlier.iter().filter(|old| old.student == new.student) {
        let place = if old.id.is_some() { "the marking page".to_owned() } else { format!("row {}", old.row) };
        match (&old.ruling, &new.ruling) {
            (Ruling::Adjust(first), Ruling::Adjust(second))
                if first == second && old.reason == new.reason =>
            {
                return Ok(true);
            }
            (
                Ruling::Score { exercise, part, given, .. },
                Ruling::Score { exercise: own, part: own_part, given: own_given, .. },
            ) if exercise == own => {
                ensure!(
                    part.is_empty() == own_part.is_empty(),
                    "{place} scores {exercise} too; score the whole of it, or its parts"
                );
                if part == own_part {
                    ensure!(given == own_given, "{place} gives the same part {given}; keep one");
                    return Ok(true);
                }
            }
            _ => {}
        }
    }
    Ok(false)
}

impl Reader<'_> {
    /// Removes and returns the last run's ruling that a row repeats.
    fn take(&mut self, student: Option<&Student>, fits: impl Fn(&Decision) -> bool) -> Option<Ruling> {
        let at = self.earlier.iter().position(|own| is_for(own, student) && fits(own))?;
        Some(self.earlier.remove(at).ruling)
    }

    fn adjustment(&self, cell: &str) -> Result<Points> {
        let number = cell.trim_end_matches('%');
        let amount = decimal(&self.sheet.without_thousands(number)?).with_context(|| {
            format!(
                "`{}` is not a number or a percentage to add to the total, nor `{ACCEPT}`",
                clip(cell, 40)
            )
        })?;
        Ok(if number == cell {
            amount.into()
        } else {
            (self.outline.pack.max_score().as_f64() * amount / 100.0).into()
        })
    }

    fn score(
        &mut self,
        student: Option<&Student>,
        [exercise, part, cell, reason]: [&str; 4],
    ) -> Result<Ruling> {
        let exercise = self.exercise(student, [exercise, part, reason])?;
        let span = self.outline.span(&exercise, part)?;
        let (own, first_part) = self.outline.parts[span.start];
        let (exercise, part) =
            (own.id.clone(), if part.is_empty() { String::new() } else { first_part.id.clone() });
        let typed = decimal(cell).map(|typed| Points::from(typed).rounded());
        let is_same = |old: &Decision| matches!(&old.ruling, Ruling::Score { exercise: a, part: b, given, .. } if (a, b, Some(given.rounded())) == (&exercise, &part, typed));
        if let Some(earlier) = self.take(student, is_same) {
            return Ok(earlier);
        }
        let name = if part.is_empty() { exercise.clone() } else { self.outline.name(span.start) };
        let was_applied = |(student, last): &(&Student, &LastRun)| {
            last.note(student).contains(&format!("{name} overridden"))
        };
        let last_report =
            student.zip(self.last_run).filter(was_applied).and_then(|(_, last)| last.report.as_ref());
        let then =
            last_report.and_then(|report| report.parts().find(|(a, b)| a.id == exercise && b.id == part));
        let out_of = then.map_or(self.outline.sum(span), |(_, part)| part.max_score);
        let given = csv_file::score(self.sheet, cell, &name, out_of)?;
        Ok(Ruling::Score { exercise, part, given, score: given, out_of, replaces: None })
    }

    /// The exercise that a row is about, though a spreadsheet may have made `1.10` into `1.1` or a date.
    fn exercise(&self, student: Option<&Student>, [cell, part, reason]: [&str; 3]) -> Result<String> {
        if let Some(exact) = cell.strip_prefix('#') {
            return Ok(exact.trim().to_owned());
        }
        let places = self.outline.candidates(cell, part);
        let candidates = places.iter().map(|at| &self.outline.parts[*at].0.id).dedup().collect_vec();
        let is_possible = |id: &String| {
            candidates.contains(&id)
                || (candidates.is_empty() && cell.starts_with(|c: char| c.is_ascii_digit()))
        };
        let mut earlier = self.earlier.iter().filter(|old| is_for(old, student) && old.reason == reason);
        let remembered = earlier.find_map(|old| match &old.ruling {
            Ruling::Score { exercise, part: own, .. }
                if own.eq_ignore_ascii_case(part) && is_possible(exercise) =>
            {
                Some(exercise)
            }
            _ => None,
        });
        let notes = student.zip(self.last_run).map(|(student, last)| last.note(student));
        let noted = candidates.iter().filter(|id| {
            notes.is_some_and(|notes| {
                notes.split("; ").any(|note| note.starts_with(&format!("{id}.{part} overridden")))
            })
        });
        Ok(match (&candidates[..], remembered.or(noted.exactly_one().ok().copied())) {
            ([only], _) => (*only).clone(),
            ([_, ..], _) if self.ids_are_intact => cell.to_owned(),
            (_, Some(earlier)) => earlier.clone(),
            ([], None) => cell.to_owned(),
            _ => bail!(
                "`{cell}` could be any of {}, since spreadsheets drop zeros; put a # before the id, as in #{}",
                some_of(&candidates),
                candidates[0]
            ),
        })
    }
}

fn is_for(decision: &Decision, student: Option<&Student>) -> bool {
    match (&decision.student, student) {
        (Some(id), Some(student)) => student.ids().contains(&&**id),
        (id, student) => id.is_none() && student.is_none(),
    }
}
