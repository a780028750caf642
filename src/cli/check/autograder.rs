//! The options of a check whose score counts.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::formats::{Format, Formats};
use crate::cli::shared::{Chosen, Shared};
use crate::course::export::gradescope;
use crate::spec::instance::normal_id;
use crate::submission::Submission;
use crate::submission::files::Files;
use crate::text::{clip, decode};

#[derive(clap::Args)]
#[command(next_help_heading = "Options for an autograder")]
pub struct Autograder {
    /// Add hidden cases, drawn from the secret in this file
    #[arg(long, value_name = "FILE")]
    pub hidden_seed_file: Option<PathBuf>,
    /// Take the submitter's id from Gradescope's submission_metadata.json
    #[arg(long, value_name = "FILE")]
    gradescope_metadata: Option<PathBuf>,
    /// Always grade on the submitter's own numbers, as a rubric may also ask
    #[arg(long)]
    variants: bool,
    /// Where the kernel has no Landlock, run code as this unprivileged user id
    #[arg(long, value_name = "UID", value_parser = clap::value_parser!(u32).range(1..i64::from(u32::MAX)))]
    pub run_as: Option<u32>,
}

impl Autograder {
    pub fn is_used(&self) -> bool {
        self.hidden_seed_file.is_some()
            || self.gradescope_metadata.is_some()
            || self.variants
            || self.run_as.is_some()
    }

    pub fn hidden_seed(&self) -> Result<Option<String>> {
        let Some(file) = &self.hidden_seed_file else { return Ok(None) };
        let secret = decode(&std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?);
        ensure!(!secret.trim().is_empty(), "{} is empty; put a long random text in it", file.display());
        Ok(Some(secret.trim().to_owned()))
    }

    /// Takes the pack from the options and the student from the platform. The `student` line only picks among the
    /// platform's ids for this submission, since a person has several and a group has several people.
    pub fn choose<'f>(
        &self,
        shared: &Shared,
        files: &'f Files,
        formats: &Formats,
    ) -> Result<(Chosen, Submission<'f>)> {
        let course = shared.course()?;
        let pack = course.load(&shared.pack_name(&course))?;
        let ids = self.submitters(shared, formats)?;
        let submission = Submission::read(files, &pack);
        let (pack_line, student_line) = (submission.answers.pack.clone(), submission.student.clone());
        let student_line = student_line.map(|line| normal_id(&line)).filter(|line| !line.is_empty());
        let own = student_line.clone().filter(|line| ids.contains(line));

        let student = if shared.student.is_some() {
            ids.first().cloned()
        } else if self.variants || pack.variants {
            let remedy =
                "each student has their own numbers, but the platform named no submitter; pass --student";
            // Gradescope names nobody when staff try an autograder out.
            ensure!(!ids.is_empty() || self.gradescope_metadata.is_some(), remedy);
            own.or_else(|| ids.first().cloned())
        } else {
            own
        };

        let mut notes = Vec::new();
        if let Some(line) = pack_line.filter(|line| !line.eq_ignore_ascii_case(&pack.name)) {
            notes.push(format!(
                "The `pack` line says `{}`, but this assignment is {}.",
                clip(&line, 40),
                pack.name
            ));
        }
        if student_line != student {
            let says = student_line.map_or("There is no `student` line".to_owned(), |line| {
                format!("The `student` line says `{}`", clip(&line, 80))
            });
            notes.push(match &student {
                Some(id) => format!(
                    "{says}, but the work was graded on the numbers of `{id}`, which `--student` shows."
                ),
                None => format!("{says}, but the work was graded on the textbook numbers."),
            });
        }
        Ok((Chosen { pack, student, note: (!notes.is_empty()).then(|| notes.join(" ")) }, submission))
    }

    fn submitters(&self, shared: &Shared, formats: &Formats) -> Result<Vec<String>> {
        let ids = match (&shared.student, &self.gradescope_metadata) {
            (Some(student), _) => vec![student.clone()],
            (None, Some(metadata)) => gradescope::submitters(metadata)?,
            (None, None) if formats.has(Format::Classroom50) => std::env::var("OWNER").into_iter().collect(),
            (None, None) => Vec::new(),
        };
        Ok(ids.iter().map(|id| normal_id(id)).filter(|id| !id.is_empty()).collect())
    }
}
