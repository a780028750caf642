//! Moodle: the names in "Download all submissions", and the grading worksheet.

use std::collections::HashMap;

use anyhow::{Context, Result};
use itertools::Itertools;

use super::{Grade, Label};
use crate::class::csv_file::{CsvFile, Line, Spreadsheet, decimal, guard, plain};
use crate::class::ids::{is_number, name_key};
use crate::class::student::Origin;
use crate::report::points::Points;

pub const IMPORT: &str = "moodle.csv";
/// Moodle skips a row that is older than its own record, and reads only English dates.
const NEVER_STALE: &str = "Thursday, 31 December 2037, 12:00 AM";

// Words in English, German, French, Spanish, Portuguese, Dutch and Italian.
const IDENTIFIER: &[&str] =
    &["Identifier", "ID", "Identifiant", "Identificador", "Identificatie", "Identificativo"];
const FULL_NAME: &[&str] =
    &["Full name", "Vollständiger Name", "Nom complet", "Nombre completo", "Nome completo", "Volledige naam"];
const STATUS: &[&str] = &["Status", "Statut", "Estado", "Estatus", "Stato"];
const GROUP: &[&str] = &["Group", "Gruppe", "Groupe", "Grupo", "Groep", "Gruppo"];
const GRADE: &[&str] = &[
    "Grade",
    "Bewertung",
    "Note",
    "Calificación",
    "Nota",
    "Avaliação",
    "Cijfer",
    "Beoordeling",
    "Valutazione",
];
const MAXIMUM: &[&str] = &[
    "Maximum grade",
    "Bestwertung",
    "Note maximale",
    "Calificación máxima",
    "Nota máxima",
    "Maximaal cijfer",
    "Valutazione massima",
];
const ID_NUMBER: &[&str] = &[
    "ID number",
    "ID-Nummer",
    "Numéro d'identification",
    "Número de ID",
    "Número de identificação",
    "Codice identificativo",
];
const DRAFT: &[&str] =
    &["Draft", "Entwurf", "Brouillon", "Borrador", "Rascunho", "Trabalho em curso", "Kladwerk", "Bozza"];
const LATE: &[&str] = &["late", "spät", "retard", "después", "atrasado", "laat", "ritardo"];
/// Moodle's name for the group of students who are in no group.
const DEFAULT_GROUP: &[&str] = &[
    "Default group",
    "Standard-Gruppe",
    "Groupe par défaut",
    "Grupo predeterminado",
    "Grupo por defecto",
    "Grupo predefinido",
    "Grupo padrão",
    "Standaard groep",
    "Gruppo di default",
];

/// Reads `Ana Lee_3107_assignsubmission_file`, which a flat download follows with `_answers.toml`.
pub fn label(name: &str) -> Option<Label> {
    let (who, rest) = name.split_once("_assignsubmission_")?;
    let (person, id) = who.rsplit_once('_').filter(|(_, id)| is_number(id)).unwrap_or((who, who));
    let file = rest.split_once('_').map_or("", |(_, file)| file);
    let joint = if file.is_empty() { "/" } else { "_" };
    let feedback_prefix =
        format!("{who}_assignsubmission_file{}{joint}", if rest.ends_with('_') { "_" } else { "" });
    let (id, person, file) = (id.to_owned(), person.to_owned(), file.to_owned());
    Some(Label {
        origin: Origin::Moodle,
        id,
        person,
        file,
        feedback_prefix: Some(feedback_prefix),
        ..Label::default()
    })
}

/// The columns of a worksheet. Those whose headings are in another language are known by their places.
pub struct Worksheet {
    pub identifier: usize,
    pub name: Option<usize>,
    pub id_number: Option<usize>,
    pub email: Option<usize>,
    group: Option<usize>,
    pub status: Option<usize>,
    pub grade: usize,
    maximum: Option<usize>,
    modified: usize,
}

impl Worksheet {
    pub fn of(sheet: &Spreadsheet) -> Option<Self> {
        let cells = |column: usize| sheet.rows.iter().map(move |line| line.get(Some(column)));
        let is_participant =
            |cell: &&str| !participant(cell).is_empty() && participant(cell).len() + 3 < cell.len();
        let lists_participants =
            |at: &usize| 2 * cells(*at).filter(is_participant).count() >= sheet.rows.len();
        let named = sheet.columns(IDENTIFIER).into_iter().chain([0]).find(lists_participants);
        let english = sheet.columns(&["Last modified (grade)"]).first().copied();
        let identifier =
            named.or(sheet.columns(&["Identifier"]).first().copied().filter(|_| english.is_some()))?;
        let first = |names| sheet.columns(names).into_iter().find(|at| *at != identifier);
        let dates = sheet.headings.iter().positions(|heading| heading.ends_with([')', '）'])).collect_vec();
        let is_of_grade =
            |at: &usize| GRADE.iter().any(|word| plain(&sheet.headings[*at]).ends_with(&plain(word)));
        let modified = dates.iter().copied().find(is_of_grade).or(dates.last().copied())?;
        let is_one_number =
            |at: &usize| cells(*at).map(decimal).all_equal_value().is_ok_and(|most| most.is_some());
        let maximum = first(MAXIMUM).or_else(|| (2..dates[0]).rev().find(is_one_number));
        let grade = first(GRADE).or(maximum.and_then(|at| at.checked_sub(1)))?;
        let [status, id_number, group] = [STATUS, ID_NUMBER, GROUP].map(first);
        let email = (0..sheet.headings.len()).find(|at| {
            2 * cells(*at).filter(|cell| cell.contains('@') && !cell.contains(' ')).count()
                >= sheet.rows.len()
        });
        let name = first(FULL_NAME)
            .or(Some(1).filter(|at| ![status, Some(grade), group, email].contains(&Some(*at))));
        Some(Self { identifier, name, id_number, email, group, status, grade, maximum, modified })
    }

    /// Whether a sheet starts as a worksheet does, though it may lack the columns that Moodle's import needs.
    pub fn may_be(sheet: &Spreadsheet) -> bool {
        sheet
            .rows
            .iter()
            .all(|line| is_blind(line.get(Some(0))) && !participant(line.get(Some(0))).is_empty())
            && !sheet.columns(GRADE).is_empty()
    }

    pub fn is_draft(&self, line: &Line) -> bool {
        DRAFT.iter().any(|word| line.get(self.status).starts_with(word))
    }

    pub fn is_late(&self, line: &Line) -> Option<bool> {
        self.status.map(|_| line.get(self.status).split_whitespace().any(|word| LATE.contains(&word)))
    }

    /// The student's team. Worksheets have this column only for team assignments.
    pub fn team<'l>(&self, line: &'l Line) -> &'l str {
        line.get(self.group)
    }

    pub fn out_of(&self, sheet: &Spreadsheet) -> Result<Points> {
        let most = sheet.rows.iter().find_map(|line| decimal(line.get(self.maximum)));
        most.map(Points::from).with_context(|| {
            format!(
                "{} has no number under `Maximum Grade`; set the assignment's grade type to points",
                sheet.name
            )
        })
    }

    /// The worksheet as it was downloaded, with the final scores filled in. The columns of comments, which come last,
    /// are left out: Moodle would put them in place of any comment that was written since the download.
    pub fn import(&self, sheet: &Spreadsheet, grades: &[Grade<'_>]) -> Result<CsvFile> {
        let scores: HashMap<usize, Points> =
            grades.iter().filter_map(|grade| Some((grade.line?.number, grade.score))).collect();
        let width = self.identifier.max(self.grade).max(self.modified) + 1;
        let mut table = CsvFile::new(&sheet.headings[..width])?;
        for line in &sheet.rows {
            let decimal_mark = if line.get(self.maximum).contains(',') { "," } else { "." };
            let cell = |at| match (line.cells.get(at).unwrap_or(""), scores.get(&line.number)) {
                (_, Some(score)) if at == self.grade => score.to_string().replace('.', decimal_mark),
                (_, Some(_)) if at == self.modified => NEVER_STALE.to_owned(),
                (text, _) => guard(text).into_owned(),
            };
            table.row_as_given((0..width).map(cell))?;
        }
        table.scores = scores.len();
        Ok(table)
    }
}

/// The number in `Participant 3107` or `Teilnehmer/in3107`.
pub fn participant(cell: &str) -> &str {
    &cell[cell.trim_end_matches(|c: char| c.is_ascii_digit()).len()..]
}

/// Whether this stands for a name under blind marking.
pub fn is_blind(name: &str) -> bool {
    let word = name_key(name);
    ["participant", "teilnehmer", "deelnemer", "partecipante"].iter().any(|blind| word.starts_with(blind))
}

pub fn is_default_group(name: &str) -> bool {
    DEFAULT_GROUP.iter().any(|own| name_key(own) == name_key(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_names() {
        for (name, expected) in [
            ("A L_31_assignsubmission_file", "31|A L||A L_31_assignsubmission_file/"),
            ("A L_31_assignsubmission_file_", "31|A L||A L_31_assignsubmission_file_/"),
            ("A L_31_assignsubmission_file_7_lab.py", "31|A L|7_lab.py|A L_31_assignsubmission_file_"),
            ("A L_31_assignsubmission_onlinetext", "31|A L||A L_31_assignsubmission_file/"),
            ("A L_31", "none"),
        ] {
            let facts = |l: Label| [l.id, l.person, l.file, l.feedback_prefix.unwrap()].join("|");
            assert_eq!(label(name).map_or("none".into(), facts), expected);
        }
    }
}
