//! CI for two repositories: a student's, which checks, and the course's, which verifies and grades.

use anyhow::Result;

use super::{fill, install_modules, quoted};
use crate::language::Image;
use crate::spec::Pack;

/// What an export adds to a repository, which is no part of a student's work.
pub const FOLDER: &str = ".labcheck";
/// Where a student's repository keeps the students' copy of a course that is not built in.
pub const STUDENTS_COPY: &str = ".labcheck/course";
const PROGRAM: &str = ".labcheck/labcheck";

#[derive(Clone, Copy)]
pub enum Service {
    GitHub,
    GitLab,
}

/// How a CI job installs labcheck.
pub enum Install {
    /// This Linux program is kept in the repository.
    Program(Vec<u8>),
    /// pip is given this path or address.
    Pip(String),
}

/// The files of the two repositories, by their paths under `student/` and `course/`.
pub fn entries(
    service: Service,
    pack: &Pack,
    is_built_in: bool,
    variants: bool,
    install: &Install,
) -> Result<Vec<(String, Vec<u8>)>> {
    let (path, student, course) = match service {
        Service::GitHub => (
            ".github/workflows/labcheck.yml",
            include_str!("templates/github-student.yml"),
            include_str!("templates/github-course.yml"),
        ),
        Service::GitLab => (
            ".gitlab-ci.yml",
            include_str!("templates/gitlab-student.yml"),
            include_str!("templates/gitlab-course.yml"),
        ),
    };
    let as_root = if matches!(service, Service::GitHub) { "sudo " } else { "" };
    let install_labcheck = match install {
        Install::Pip(source) => format!("python -m pip install --quiet {}", quoted([source.as_str()])?),
        Install::Program(_) => format!("{as_root}install {PROGRAM} /usr/local/bin/"),
    };
    let install_modules = install_modules(&Image { python: "python", as_root }, pack)?;

    let mut entries = Vec::new();
    for (repository, template, folder) in [("student", student, STUDENTS_COPY), ("course", course, ".")] {
        let course = if is_built_in { Vec::new() } else { vec!["--course", folder] };
        let options = quoted(course.into_iter().chain(["--pack", &pack.name]))?;
        let values = [
            ("INSTALL_LABCHECK", install_labcheck.as_str()),
            ("INSTALL_MODULES", &install_modules),
            ("OPTIONS", &options),
            ("VARIANTS", if variants { " --variants" } else { "" }),
        ];
        entries.push((format!("{repository}/{path}"), fill(template, &values).into_bytes()));
        if let Install::Program(program) = install {
            entries.push((format!("{repository}/{PROGRAM}"), program.clone()));
        }
    }
    Ok(entries)
}
