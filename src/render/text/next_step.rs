//! The one thing to do next.

use super::{BOLD, Screen, paint};
use crate::render::plain::{MAX_PROSE, bounded, one_line};
use crate::render::words::Finding;
use crate::report::{Report, Status};

/// The pack that a command uses when none is named.
const DEFAULT_PACK: &str = "g15";

pub(super) fn suggest(screen: &mut Screen, report: &Report, findings: &[Finding]) {
    use Status::{Carried, Invalid, Missing, Ungraded, Wrong};
    let most_urgent = [Ungraded, Invalid, Wrong, Missing, Carried]
        .into_iter()
        .find_map(|status| findings.iter().find(|finding| finding.part.status == status));
    let Some(finding) = most_urgent else {
        return screen.prose("Nothing is left to fix here.", "", "");
    };
    let id = one_line(&finding.id());
    let (step, command) = match finding.part.status {
        Ungraded => (format!("deal with the cause given for {id}, then check again."), None),
        Invalid => {
            let place = finding.part.location.as_ref().map_or(id, |location| one_line(&location.to_string()));
            (format!("make {place} readable, then check again."), None)
        }
        Missing => {
            (format!("answer {id}. The problem:"), Some(command(report, "show", &finding.exercise.id)))
        }
        Carried => (format!("correct the answers that {id} builds on, then check again."), None),
        _ => (format!("rework {id}. For a hint:"), Some(command(report, "hint", &finding.id()))),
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

fn command(report: &Report, name: &str, id: &str) -> String {
    let mut words = vec!["labcheck", name, id];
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
