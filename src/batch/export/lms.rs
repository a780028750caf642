//! The file to import into Canvas or Moodle. Only final scores go into it.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};

use crate::batch::ids::whole;
use crate::batch::intake::{Handin, Origin, is_number};
use crate::batch::roster::{Person, Roster};
use crate::batch::sheet::{Sheet, Table, decimal, guard, plain};
use crate::class::{Row, Standing};
use crate::points::Points;
use crate::spec::Pack;

pub const CANVAS: &str = "canvas.csv";
pub const MOODLE: &str = "moodle.csv";
/// The columns that Canvas wants first, in this order.
const IDENTITY: [&str; 9] = [
    "Student",
    "LastName",
    "FirstName",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Root Account",
    "Section",
];
/// Canvas's mark for a student who is excused.
const EXCUSED: &str = "EX";

/// Where scores go in the LMS. It is settled before grading, so that a wrong option fails at once.
pub struct Import<'a> {
    pub file: &'static str,
    /// The heading of the column of scores.
    pub heading: String,
    /// What the assignment is worth in the LMS.
    pub out_of: Points,
    max_score: Points,
    /// The LMS's own sheet, and the column of scores if it is already there.
    sheet: Option<(&'a Sheet, Option<usize>)>,
}

/// A student's final score.
struct Grade<'a> {
    handin: &'a Handin,
    person: Option<&'a Person>,
    score: Points,
}

impl<'a> Import<'a> {
    /// `None` when neither the download nor the roster calls for one.
    pub fn plan(
        pack: &Pack,
        max_score: Points,
        roster: Option<&'a Roster>,
        handins: &[Handin],
        column: Option<&str>,
    ) -> Result<Option<Self>> {
        let heading = column.unwrap_or(&pack.title).to_owned();
        let mut import = Self { file: CANVAS, heading, out_of: max_score, max_score, sheet: None };
        match roster {
            Some(Roster { origin: Origin::Canvas, sheet, .. }) => {
                let at = assignment(sheet, pack, column)?;
                let is_points = |cell: &str| plain(cell) == "pointspossible";
                let points = sheet.rows.iter().find(|line| line.cells.iter().any(is_points));
                if let Some(cell) = points.map(|line| line.get(at)).filter(|cell| !cell.is_empty()) {
                    let most = decimal(cell).with_context(|| {
                        format!("{} has `{cell}` as the points possible; put a number there", sheet.name)
                    })?;
                    import.out_of = if most > 0.0 { most.into() } else { max_score };
                }
                import.heading = at.map_or(import.heading, |at| sheet.headings[at].clone());
                import.sheet = Some((sheet, at));
            }
            Some(Roster { origin: Origin::Moodle, sheet, people }) => {
                ensure!(
                    column.is_none(),
                    "--column names a Canvas assignment, and {} is a Moodle worksheet",
                    sheet.name
                );
                let [grade, most] = sheet.named(["Grade", "Maximum Grade"])?;
                let out_of = decimal(sheet.rows[people[0].row].get(most)).with_context(|| {
                    format!(
                        "{} has no number under `Maximum Grade`; set the assignment's grade type to points",
                        sheet.name
                    )
                })?;
                import = Self {
                    file: MOODLE,
                    heading: "Grade".into(),
                    out_of: out_of.into(),
                    max_score,
                    sheet: Some((sheet, grade)),
                };
            }
            _ if handins.iter().any(has_canvas_id) => {}
            _ => {
                ensure!(
                    column.is_none(),
                    "--column names a Canvas assignment; give the Canvas gradebook as --roster"
                );
                return Ok(None);
            }
        }
        Ok(Some(import))
    }

    /// The file, and how many scores it holds.
    pub fn table(
        &self,
        handins: &[Handin],
        people: &[Option<&Person>],
        rows: &[Row],
    ) -> Result<(Table, usize)> {
        let grades = handins.iter().zip(people).zip(rows).filter_map(|((handin, person), row)| {
            let score = row.score.filter(|_| row.standing == Standing::Final)?;
            let scaled =
                (100.0 * self.out_of.as_f64() * score.as_f64() / self.max_score.as_f64()).round() / 100.0;
            Some(Grade {
                handin,
                person: *person,
                score: if self.out_of == self.max_score { score } else { scaled.into() },
            })
        });
        match self.sheet {
            Some((sheet, Some(column))) if self.file == MOODLE => moodle(sheet, column, grades),
            _ => self.canvas(grades),
        }
    }

    /// Canvas takes a blank cell as a change, so only our column and the graded students are listed.
    fn canvas<'g>(&self, grades: impl Iterator<Item = Grade<'g>>) -> Result<(Table, usize)> {
        let (headings, columns): (Vec<&str>, Vec<usize>) = match self.sheet {
            Some((sheet, _)) => {
                IDENTITY.iter().filter_map(|name| Some((*name, *sheet.columns(&[name]).first()?))).unzip()
            }
            None => (vec!["Student", "ID", "Section"], Vec::new()),
        };
        let mut table = Table::new(headings.iter().copied().chain([&*self.heading]))?;
        let mut points = vec![String::new(); headings.len()];
        points[0] = "    Points Possible".to_owned();
        table.row(points.into_iter().chain([self.out_of.to_string()]))?;
        let mut count = 0;
        for Grade { handin, person, score } in grades {
            let identity: Vec<&str> = match (self.sheet, person) {
                (Some((sheet, column)), Some(person)) if sheet.rows[person.row].get(column) != EXCUSED => {
                    columns.iter().map(|at| whole(sheet.rows[person.row].get(Some(*at)))).collect()
                }
                (None, _) if has_canvas_id(handin) => vec![&handin.name, &handin.id, ""],
                _ => continue,
            };
            table.row(identity.into_iter().chain([&*score.to_string()]))?;
            count += 1;
        }
        Ok((table, count))
    }
}

fn has_canvas_id(handin: &Handin) -> bool {
    handin.origin == Origin::Canvas && is_number(&handin.id)
}

/// The assignment's column in a Canvas gradebook. Without `wanted`, only one named after the pack is taken:
/// a guess could overwrite another assignment's grades.
fn assignment(sheet: &Sheet, pack: &Pack, wanted: Option<&str>) -> Result<Option<usize>> {
    let assignments: Vec<(usize, &str, &str)> = (sheet.headings.iter().enumerate())
        .filter_map(|(at, heading)| {
            heading.strip_suffix(')')?.rsplit_once('(').map(|(title, id)| (at, title, id))
        })
        .filter(|(_, _, id)| is_number(id))
        .collect();
    let is_meant = |(at, title, id): &&(usize, &str, &str)| match wanted {
        Some(wanted) => [title, id, &*sheet.headings[*at]].map(plain).contains(&plain(wanted)),
        None => [&pack.title, &pack.name].map(|name| plain(name)).contains(&plain(title)),
    };
    match (&assignments.iter().filter(is_meant).collect::<Vec<_>>()[..], wanted) {
        ([(at, ..)], _) => Ok(Some(*at)),
        ([], None) => Ok(None),
        _ => {
            let all: Vec<&str> = assignments.iter().map(|(at, ..)| &*sheet.headings[*at]).collect();
            let wanted = wanted.unwrap_or(&pack.title);
            bail!(
                "`{wanted}` is not exactly one assignment of {}; give --column one of: {}",
                sheet.name,
                all.join(", ")
            )
        }
    }
}

/// The worksheet as it was downloaded, with the final scores filled in.
fn moodle<'g>(
    sheet: &Sheet,
    column: usize,
    grades: impl Iterator<Item = Grade<'g>>,
) -> Result<(Table, usize)> {
    let scores: HashMap<usize, Points> =
        grades.filter_map(|grade| Some((grade.person?.row, grade.score))).collect();
    let [most, comments] = sheet.named(["Maximum Grade", "Feedback comments"])?;
    let mut table = Table::new(&sheet.headings)?;
    for (row, line) in sheet.rows.iter().enumerate() {
        let decimal_mark = if line.get(most).contains(',') { "," } else { "." };
        let cell = |at| match (line.cells.get(at).unwrap_or(""), scores.get(&row)) {
            (_, Some(score)) if at == column => score.to_string().replace('.', decimal_mark),
            // These are the staff's own words, and Moodle would store any change to them.
            (text, _) if Some(at) == comments => text.to_owned(),
            (text, _) => guard(text).into_owned(),
        };
        table.row_as_given((0..sheet.headings.len()).map(cell))?;
    }
    Ok((table, scores.len()))
}
