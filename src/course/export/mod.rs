//! The files that make a course platform or a CI service run labcheck.

pub mod gradescope;
pub mod linux_program;
pub mod workflows;

use itertools::Itertools;

use crate::language::Image;
use crate::spec::{Lab, Pack};

/// A template with each `@NAME@` filled in, and Unix line ends however it was checked out.
/// A value of several lines is indented as its name is.
fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let template = template.replace("\r\n", "\n");
    let filled = |line: &str| {
        let next_line = format!("\n{}", &line[..line.len() - line.trim_start_matches(' ').len()]);
        values.iter().fold(line.to_owned(), |line, (name, value)| {
            line.replace(&format!("@{name}@"), &value.replace('\n', &next_line))
        })
    };
    template.split_inclusive('\n').map(filled).collect()
}

fn quoted<'a>(words: impl IntoIterator<Item = &'a str>) -> anyhow::Result<String> {
    one_line(shlex::try_join(words)?)
}

fn one_line(line: String) -> anyhow::Result<String> {
    anyhow::ensure!(!line.contains(char::is_control), "{line:?} cannot stand on one line of a script");
    Ok(line)
}

/// The commands that install the labs' languages and what they may import, or one that does nothing.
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
        for command in own.map_err(anyhow::Error::msg)? {
            commands.push(one_line(command)?);
        }
    }
    Ok(if commands.is_empty() { "true".to_owned() } else { commands.join("\n") })
}
