//! The file to import into an LMS. Only final scores go into it.

use anyhow::{Context, Result, bail, ensure};

use super::moodle::Worksheet;
use super::{Assignment, Grade, blackboard, brightspace, canvas, moodle};
use crate::class::csv_file::{CsvFile, Spreadsheet, decimal, plain};
use crate::class::some_of;
use crate::class::student::{IdKind, Origin, Student};
use crate::report::class::{Standing, StudentRow};
use crate::report::points::Points;
use crate::spec::Pack;

pub const FILES: [&str; 4] = [canvas::IMPORT, moodle::IMPORT, blackboard::IMPORT, brightspace::IMPORT];

/// Where scores go in the LMS. It is settled before grading, so that a wrong option fails at once.
pub struct Import<'a> {
    /// The heading of the column of scores.
    pub heading: String,
    /// What the assignment is worth in the LMS.
    pub out_of: Points,
    max_score: Points,
    /// The assignment's column in the LMS's own sheet, if it is already there.
    column: Option<usize>,
    target: Target<'a>,
}

enum Target<'a> {
    /// With the cell for Points Possible.
    Canvas(Option<&'a Spreadsheet>, String),
    Moodle(&'a Spreadsheet, Worksheet),
    Blackboard(Option<&'a Spreadsheet>),
    Brightspace(&'a Spreadsheet),
}

impl<'a> Import<'a> {
    /// `None` when neither the download nor the roster calls for one.
    pub fn plan(
        pack: &Pack,
        roster: Option<(Origin, &'a Spreadsheet)>,
        class: &[Student],
        wanted: Option<&str>,
    ) -> Result<Option<Self>> {
        let max_score = pack.max_score();
        let title = wanted.unwrap_or(&pack.title);
        let assignment = match roster {
            Some((Origin::Canvas, sheet)) => choose(canvas::assignments(sheet), sheet, pack, wanted)?,
            Some((Origin::Blackboard, sheet)) => choose(blackboard::assignments(sheet), sheet, pack, wanted)?,
            Some((Origin::Brightspace, sheet)) => {
                choose(brightspace::assignments(sheet), sheet, pack, wanted)?
            }
            _ => None,
        };
        let (mut out_of, mut heading) = (max_score, title.to_owned());
        if let Some((Assignment { column, points, .. }, (_, sheet))) = assignment.as_ref().zip(roster) {
            heading.clone_from(&sheet.headings[*column]);
            let most = if points.is_empty() { Some(0.0) } else { decimal(&sheet.without_thousands(points)?) };
            let most = most.with_context(|| {
                format!("{} has `{points}` as the points possible; put a number there", sheet.name)
            })?;
            out_of = if most > 0.0 { most.into() } else { max_score };
        }
        let target = match roster {
            Some((Origin::Canvas, sheet)) => {
                let points = assignment.as_ref().map_or(max_score.to_string(), |own| own.points.to_owned());
                Target::Canvas(Some(sheet), points)
            }
            Some((Origin::Moodle, sheet)) => {
                ensure!(
                    wanted.is_none(),
                    "--column names an assignment in a gradebook, and {} is a Moodle worksheet",
                    sheet.name
                );
                let worksheet = Worksheet::of(sheet).context("the roster is no Moodle worksheet")?;
                out_of = worksheet.out_of(sheet)?;
                heading.clone_from(&sheet.headings[worksheet.grade]);
                Target::Moodle(sheet, worksheet)
            }
            Some((Origin::Blackboard, sheet)) => Target::Blackboard(Some(sheet)),
            Some((Origin::Brightspace, sheet)) => {
                heading =
                    assignment.as_ref().map_or(title, |own| own.title).to_owned() + brightspace::POINTS_GRADE;
                Target::Brightspace(sheet)
            }
            // Points Possible stays blank: with no gradebook to check, the assignment may have its own points.
            _ if class.iter().any(|student| student.alias(IdKind::Canvas).is_some()) => {
                Target::Canvas(None, String::new())
            }
            _ if class.iter().any(|student| student.origin == Origin::Blackboard) => Target::Blackboard(None),
            _ => {
                ensure!(
                    wanted.is_none(),
                    "--column names an assignment in an LMS's gradebook; give that as --roster"
                );
                return Ok(None);
            }
        };
        if matches!(target, Target::Canvas(..)) {
            heading = canvas::importable(&heading);
        }
        Ok(Some(Self { heading, out_of, max_score, column: assignment.map(|own| own.column), target }))
    }

    pub fn file(&self) -> &'static str {
        match self.target {
            Target::Canvas(..) => canvas::IMPORT,
            Target::Moodle(..) => moodle::IMPORT,
            Target::Blackboard(_) => blackboard::IMPORT,
            Target::Brightspace(_) => brightspace::IMPORT,
        }
    }

    /// The import file. `rows[i]` is `class[i]`'s.
    pub fn table(
        &self,
        class: &[Student],
        rows: &[StudentRow],
        warnings: &mut Vec<String>,
    ) -> Result<CsvFile> {
        let grades = |sheet: Option<&'a Spreadsheet>| -> Vec<Grade<'_>> {
            let all = class.iter().zip(rows).filter_map(|(student, row)| {
                let score = row.score.filter(|_| row.standing == Standing::Final)?;
                let scaled =
                    (100.0 * self.out_of.as_f64() * score.as_f64() / self.max_score.as_f64()).round() / 100.0;
                let line = sheet.zip(student.roster_row).map(|(sheet, row)| &sheet.rows[row]);
                Some(Grade {
                    student,
                    line,
                    score: if self.out_of == self.max_score { score } else { scaled.into() },
                })
            });
            all.collect()
        };
        match &self.target {
            Target::Canvas(sheet, points) => {
                canvas::import(*sheet, self.column, [&self.heading, points], &grades(*sheet))
            }
            Target::Moodle(sheet, worksheet) => {
                let grades = grades(Some(sheet));
                let zeros = grades.iter().filter(|own| own.line.is_some() && own.score.is_zero());
                let zeros: Vec<&str> = zeros.map(|own| &*own.student.id).collect();
                if !zeros.is_empty() {
                    warnings.push(format!(
                        "Moodle may skip a score of 0; if its preview leaves these out, type them in: {}",
                        some_of(&zeros)
                    ));
                }
                worksheet.import(sheet, &grades)
            }
            Target::Blackboard(sheet) => {
                blackboard::import(*sheet, self.column, &self.heading, &grades(*sheet))
            }
            Target::Brightspace(sheet) => brightspace::import(sheet, &self.heading, &grades(Some(sheet))),
        }
    }
}

/// Without `wanted`, only an assignment named after the pack is taken: a guess could overwrite another's grades.
fn choose<'s>(
    mut all: Vec<Assignment<'s>>,
    sheet: &Spreadsheet,
    pack: &Pack,
    wanted: Option<&str>,
) -> Result<Option<Assignment<'s>>> {
    let is_meant = |at: &usize| {
        let Assignment { column, title, id, .. } = all[*at];
        match wanted {
            Some(wanted) => [title, id, &sheet.headings[column]].map(plain).contains(&plain(wanted)),
            None => [&pack.title, &pack.name].map(|name| plain(name)).contains(&plain(title)),
        }
    };
    match (&(0..all.len()).filter(is_meant).collect::<Vec<_>>()[..], wanted) {
        ([at], _) => Ok(Some(all.swap_remove(*at))),
        ([], None) => Ok(None),
        ([], Some(_)) if all.is_empty() => Ok(None),
        _ => {
            let headings: Vec<&str> = all.iter().map(|own| &*sheet.headings[own.column]).collect();
            bail!(
                "`{}` is not exactly one assignment of {}; give --column one of: {}",
                wanted.unwrap_or(&pack.title),
                sheet.name,
                headings.join(", ")
            )
        }
    }
}
