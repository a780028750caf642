//! Checks that the starters and the blank answers file earn no points.

use crate::course::handout;
use crate::kinds::kind::Trial;
use crate::kinds::lab::LabPart;
use crate::report::Status;
use crate::report::points::Points;
use crate::spec::Lab;
use crate::text::notebook::{is_document, is_notebook, with_cell_on_top};

impl Trial<'_> {
    pub(super) fn starters(&mut self) {
        let exercise = self.instance.exercise;
        let blank =
            handout::blank_answers(&self.context.pack, self.student, std::slice::from_ref(self.instance));
        // `texts` reports a template that fails, with its line.
        let Ok(blank) = blank else { return };
        let blank = (crate::submission::answers::TOML_FILE.to_owned(), blank);
        // An untouched starter is never run, so only a touched one shows what it would earn.
        for is_touched in [false, true] {
            let starters = exercise.work_files().map(|file| {
                let text = match is_touched {
                    false => file.starter.clone(),
                    true if is_document(&file.name) => format!("{}\n\n<!-- touched -->\n", file.starter),
                    true if is_notebook(&file.name) => with_cell_on_top(&file.starter, "<!-- touched -->"),
                    true => format!("{}\n{}\n", file.starter, idle_line(exercise.lab.as_ref(), &file.name)),
                };
                (file.name.clone(), text)
            });
            for (part, report) in exercise.parts.iter().zip(self.grade(starters.chain([blank.clone()]))) {
                match report.score {
                    None => self.could_not_run(report.our_failure.as_ref().unwrap_or(&report.message)),
                    Some(score) if score == Points::ZERO && report.status != Status::Pending => {}
                    // Tests that came from another grader keep the scores that it gave.
                    Some(score) if part.details.downcast_ref().is_some_and(LabPart::is_scored_by_tests) => {
                        self.remarks.push(part.at.problem(format!(
                            "the starter earns {score} on `{}`, by the tests that it passes",
                            part.id
                        )))
                    }
                    Some(_) => self.problems.push(part.at.problem(format!(
                        "the starter earns points on `{}`; take its work out, or add a case that it fails",
                        part.id
                    ))),
                }
            }
        }
    }
}

/// A line that does nothing but makes the file count as edited. In a language that labcheck reads, a comment does not count.
fn idle_line(lab: Option<&Lab>, file: &str) -> &'static str {
    let own = lab.filter(|lab| lab.file.name == file).and_then(|lab| lab.language.idle_statement());
    match crate::text::extension(file).as_str() {
        _ if let Some(statement) = own => statement,
        "sql" => ";",
        "lua" | "hs" => "--",
        "js" | "mjs" | "ts" | "java" | "php" => "//",
        "m" => "%",
        _ => "#",
    }
}
