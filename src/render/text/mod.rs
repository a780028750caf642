//! The terminal report: what went wrong, then each exercise in a line, the score and the next step.

mod finding;
mod next_step;
mod overview;

use anstyle::{AnsiColor, Style};

use super::plain::{self, MAX_PROSE};
use super::words::{self, Finding};
use crate::report::{Evidence, Report, Status};

/// A report of at most this many parts shows each of them in full.
const FEW_PARTS: usize = 4;
/// A longer report shows the evidence of this many failures.
const WITH_EVIDENCE: usize = 2;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

/// The report for a terminal `width` columns wide, with colour codes. `course` is the folder that a
/// suggested command must name, if the course is not built in.
pub fn report(report: &Report, width: usize, course: Option<&str>) -> String {
    let findings: Vec<Finding> = report.exercises.iter().flat_map(words::findings).collect();
    let mut screen = describe(report, &findings, width, WITH_EVIDENCE);
    next_step::suggest(&mut screen, report, &findings, course);
    plain::defuse(&screen.text)
}

/// The report as plain text to hand back: all the evidence and no commands, since the student cannot rerun it.
pub fn handed_back(report: &Report, width: usize) -> String {
    let mut report = report.clone();
    let is_text = |piece: &Evidence| matches!(piece, Evidence::Code { .. } | Evidence::Table { .. });
    report.parts_mut().for_each(|part| part.evidence.retain(is_text));
    let findings: Vec<Finding> = report.exercises.iter().flat_map(words::findings).collect();
    anstream::adapter::strip_str(&describe(&report, &findings, width, usize::MAX).text).to_string()
}

fn describe(report: &Report, findings: &[Finding], width: usize, most_with_evidence: usize) -> Screen {
    let mut screen = Screen { text: String::new(), width };
    let numbers = plain::bounded(&words::numbers(report), MAX_PROSE).replace('\n', " ");
    screen.prose(
        &format!("{}  {}", paint(BOLD, &plain::one_line(&report.title)), paint(DIM, &numbers)),
        "",
        "",
    );

    let in_full = report.parts().count() <= FEW_PARTS;
    let mut with_evidence = 0;
    let mut held_back = None;
    for finding in findings.iter().filter(|finding| in_full || needs_explaining(finding)) {
        screen.line("");
        finding::describe(&mut screen, finding);
        if finding.part.evidence.is_empty() {
            continue;
        }
        if in_full || with_evidence < most_with_evidence {
            finding::evidence(&mut screen, &finding.part.evidence);
            with_evidence += 1;
        } else {
            held_back.get_or_insert(finding.id());
        }
    }
    if let Some(id) = held_back {
        screen.line("");
        screen.prose(&format!("For a part's evidence, add its id: --only {}", plain::one_line(&id)), "", "");
    }
    if !in_full {
        screen.line("");
        overview::exercises(&mut screen, report);
    }

    if !report.printed.is_empty() {
        screen.line("");
        screen.prose("At its top level, your code printed:", "", "");
        finding::printed(&mut screen, &report.printed);
    }

    screen.line("");
    for remark in words::remarks(report) {
        screen.prose(&plain::bounded(remark, MAX_PROSE), "Note: ", "      ");
    }
    let score = paint(BOLD, &format!("{}.", words::score(report)));
    screen.prose(&[vec![score], words::open_points(report)].concat().join(" "), "", "");
    screen
}

/// Whether a part gets a paragraph of its own, and not only a place in its exercise's line.
fn needs_explaining(finding: &Finding) -> bool {
    let part = finding.part;
    match part.status {
        Status::Carried => true,
        Status::Marked => !part.message.is_empty() || part.score < Some(part.max_score),
        status => words::is_failure(status) || part.has_remark,
    }
}

struct Screen {
    text: String,
    width: usize,
}

impl Screen {
    fn line(&mut self, line: &str) {
        self.text.push_str(line);
        self.text.push('\n');
    }

    /// Wrapped text, with a prefix for its first line and one for the rest.
    fn prose(&mut self, text: &str, first: &str, rest: &str) {
        for line in plain::wrap(text, self.width, first, rest) {
            self.line(&line);
        }
    }
}

fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

fn colour(status: Status) -> Style {
    match status {
        Status::Correct => AnsiColor::Green.on_default(),
        Status::Wrong | Status::Invalid => AnsiColor::Red.on_default().bold(),
        Status::Carried | Status::Marked => AnsiColor::Cyan.on_default(),
        Status::Missing => AnsiColor::Yellow.on_default(),
        Status::Ungraded => AnsiColor::Magenta.on_default().bold(),
        Status::Pending => Style::new(),
    }
}
