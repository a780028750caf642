//! The files that make a course platform or a CI service run labcheck.

pub mod gradescope;
pub mod linux_program;
pub mod workflows;

use itertools::Itertools;

use crate::spec::Pack;

/// A template with each `@NAME@` filled in, and Unix line ends however it was checked out.
fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let template = template.replace("\r\n", "\n");
    values.iter().fold(template, |text, (name, value)| text.replace(&format!("@{name}@"), value))
}

fn quoted<'a>(words: impl IntoIterator<Item = &'a str>) -> anyhow::Result<String> {
    let line = shlex::try_join(words)?;
    anyhow::ensure!(!line.contains(char::is_control), "{line:?} cannot stand on one line of a script");
    Ok(line)
}

/// A command that installs what the pack's labs may import, or does nothing if there is nothing to install.
fn install_modules(python: &str, pack: &Pack) -> anyhow::Result<String> {
    let labs = || pack.exercises.iter().filter_map(|exercise| exercise.lab.as_ref());
    let has_lab = labs().next().is_some();
    // IPython runs notebooks, and nearly every notebook draws a plot.
    let for_notebooks =
        ["ipython", "matplotlib"].into_iter().filter(|_| labs().any(|lab| lab.language.runs_notebooks()));
    let packages = pack.lab_rules.modules.iter().map(|module| package(module)).chain(for_notebooks);
    Ok(match quoted(packages.unique())? {
        packages if has_lab && !packages.is_empty() => format!("{python} -m pip install --quiet {packages}"),
        _ => "true".to_owned(),
    })
}

/// The name by which pip knows a module.
fn package(module: &str) -> &str {
    match module {
        "sklearn" => "scikit-learn",
        "skimage" => "scikit-image",
        "IPython" => "ipython",
        "PIL" => "pillow",
        "cv2" => "opencv-python-headless",
        "yaml" => "PyYAML",
        "bs4" => "beautifulsoup4",
        same => same,
    }
}
