//! The files that make a course platform or a CI service run labcheck.

pub mod gradescope;
pub mod linux_program;
pub mod workflows;

use itertools::Itertools;

use crate::language::Image;
use crate::spec::{Lab, Pack};

/// A template with each `@NAME@` filled in, and Unix line ends however it was checked out.
fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let template = template.replace("\r\n", "\n");
    values.iter().fold(template, |text, (name, value)| text.replace(&format!("@{name}@"), value))
}

fn quoted<'a>(words: impl IntoIterator<Item = &'a str>) -> anyhow::Result<String> {
    one_line(shlex::try_join(words)?)
}

fn one_line(line: String) -> anyhow::Result<String> {
    anyhow::ensure!(!line.contains(char::is_control), "{line:?} cannot stand on one line of a script");
    Ok(line)
}

/// A line that installs the labs' languages and what they may import, or does nothing if there is nothing to install.
fn install_modules(image: &Image<'_>, pack: &Pack) -> anyhow::Result<String> {
    let labs = || pack.exercises.iter().filter_map(|exercise| exercise.lab.as_ref());
    let used = |lab: &Lab| {
        lab.language.modules_in(&format!(
            "{}\n{}",
            lab.starters_code(),
            lab.solutions_code().unwrap_or_default()
        ))
    };
    let claimed = labs().filter_map(used).flatten().unique().collect_vec();
    let unclaimed = || pack.lab_rules.modules.iter().filter(|module| !claimed.contains(module));
    // The rubric has one list for all languages. One that cannot tell what its code uses gets the rest of it.
    let can_all_tell = labs().all(|lab| used(lab).is_some());
    let mut commands = Vec::new();
    for lab in labs().unique_by(|lab| lab.language.markdown_name()) {
        let can_tell = used(lab).is_some();
        let own =
            claimed.iter().filter(|_| can_tell).chain(unclaimed().filter(|_| can_all_tell || !can_tell));
        let own = lab.language.install(image, &own.map(String::as_str).collect_vec());
        commands.extend(own.map_err(anyhow::Error::msg)?);
    }
    one_line(if commands.is_empty() { "true".to_owned() } else { commands.join("; ") })
}
