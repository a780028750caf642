//! The one thing to do next.

use super::{BOLD, Screen, paint};
use crate::render::plain::{MAX_PROSE, bounded, one_line};
use crate::render::words::{Finding, is_withheld};
use crate::report::{DEFAULT_PACK, Kind, Report, Status};

pub(super) fn suggest(screen: &mut Screen, report: &Report, findings: &[Finding], course: Option<&str>) {
    use Status::{Carried, Invalid, Missing, Ungraded, Wrong};
    let most_urgent = [Ungraded, Invalid, Wrong, Missing, Carried]
        .into_iter()
        .find_map(|status| findings.iter().find(|finding| finding.part.status == status));
    let Some(finding) = most_urgent else {
        let is_partial = report.parts().any(|(_, part)| is_withheld(part));
        let all_clear = if is_partial {
            "Nothing that this copy can check is left to fix."
        } else {
            "Nothing is left to fix here."
        };
        return screen.prose(all_clear, "", "");
    };
    let id = one_line(&finding.id());
    let (step, command) = match finding.part.status {
        Ungraded => (format!("deal with the cause given for {id}, then check again."), None),
        Invalid => {
            let place = finding.part.location.as_ref().map_or(id, |location| one_line(&location.to_string()));
            let step = if finding.part.kind == Kind::Typed {
                format!("make {place} readable")
            } else {
                format!("fix {place}")
            };
            (format!("{step}, then check again."), None)
        }
        Missing => {
            // Code under the wrong name also counts as missing, and only the part's message says so.
            let is_code = matches!(finding.part.kind, Kind::Sql | Kind::Lab);
            let why = if is_code {
                format!(" {}", bounded(&finding.part.message, MAX_PROSE))
            } else {
                String::new()
            };
            (
                format!("answer {id}.{why} The problem:"),
                Some(command(report, "show", &finding.exercise.id, course)),
            )
        }
        Carried => (format!("correct the answers that {id} builds on, then check again."), None),
        _ if finding.part.lacks_hints => (format!("rework {id}, then check again."), None),
        _ => (format!("rework {id}. For a hint:"), Some(command(report, "hint", &finding.id(), course))),
    };
    let step = format!("{} {step}", paint(BOLD, "Next:"));
    match command {
        // A command stays on one line, so that it can be pasted.
        Some(command) if textwrap::core::display_width(&format!("{step} {command}")) <= screen.width => {
            screen.line(&format!("{step} {command}"));
        }
        _ => {
            screen.prose(&step, "", "      ");
            command.iter().for_each(|command| screen.line(&format!("      {command}")));
        }
    }
}

fn command(report: &Report, name: &str, id: &str, course: Option<&str>) -> String {
    let mut words = vec!["labcheck", name, id];
    words.extend(course.into_iter().flat_map(|course| ["--course", course]));
    if report.pack != DEFAULT_PACK {
        words.extend(["--pack", &report.pack]);
    }
    if let Some(student) = &report.student {
        words.extend(["--student", student]);
    }
    let words: Vec<String> = words.iter().map(|word| bounded(word, MAX_PROSE).replace('\n', " ")).collect();
    let line = shlex::try_join(words.iter().map(String::as_str)).expect("printable text holds no NUL");
    paint(BOLD, &line)
}
