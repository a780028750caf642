//! The options that every command takes, and what follows from them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::grade::Settings;
use crate::render::sheet::{Section, Sheet};
use crate::report::{DEFAULT_PACK, whose_numbers};
use crate::spec::{Course, Pack};
use crate::submission::Submission;
use crate::submission::files::Files;
use crate::submission::work::named_pack;

/// In a workspace: the way from it to its course.
const COURSE_FILE: &str = ".labcheck/course-path";

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Shared {
    /// A course folder, with exercises/ and rubrics/ [default: the built-in packs]
    #[arg(long, global = true, value_name = "DIR", env = "LABCHECK_COURSE", hide_env_values = true)]
    pub course: Option<PathBuf>,
    /// The assignment [default: the `pack` line of the answers, else g15]
    #[arg(long, global = true, value_name = "NAME")]
    pub pack: Option<String>,
    /// Whose numbers to use [default: the `student` line of the answers, else the textbook's]
    #[arg(long, global = true, value_name = "ID")]
    pub student: Option<String>,
    /// The Python that runs labs [default: the one on PATH]
    #[arg(long, global = true, value_name = "PATH", env = "LABCHECK_PYTHON", hide_env_values = true)]
    pub python: Option<std::ffi::OsString>,
    /// The Rscript whose R runs labs [default: the one on PATH]
    #[arg(long, global = true, value_name = "PATH", env = "LABCHECK_RSCRIPT", hide_env_values = true)]
    pub rscript: Option<std::ffi::OsString>,
}

/// A pack, and whose numbers.
pub struct Chosen {
    pub pack: Pack,
    pub student: Option<String>,
    /// Why the submission's `pack` line was not followed.
    pub note: Option<String>,
}

impl Chosen {
    /// Sections under a title that says whose numbers they show.
    pub fn sheet(&self, sections: Vec<Section>) -> Sheet {
        Sheet { title: whose_numbers(&self.pack.name, self.student.as_deref()), sections }
    }
}

impl Shared {
    pub fn course(&self) -> Result<Course> {
        let Some(folder) = &self.course else { return Ok(Course::BuiltIn) };
        ensure!(folder.is_dir(), "there is no course folder {}", folder.display());
        Ok(Course::Folder(folder.clone()))
    }

    /// Has a workspace remember its course, for the commands that a student runs from inside it.
    pub fn remember_course(&self, workspace: &Path) -> Result<()> {
        let Some(course) = &self.course else { return Ok(()) };
        let (course, workspace) = (course.canonicalize()?, workspace.canonicalize()?);
        let path = pathdiff::diff_paths(&course, &workspace).unwrap_or(course);
        super::output::write(&workspace.join(COURSE_FILE), format!("{}\n", path.display()).as_bytes())
    }

    /// These options, with the course that a workspace remembers if they name none. Only for one's own workspace.
    pub fn in_workspace(&self, workspace: &Path) -> Self {
        let remembered =
            || Some(workspace.join(std::fs::read_to_string(workspace.join(COURSE_FILE)).ok()?.trim_end()));
        Self { course: self.course.clone().or_else(remembered), ..self.clone() }
    }

    /// The same for a workspace that may be someone else's, and so must not bring a course of its own.
    pub fn for_submission(&self, workspace: &Path) -> Result<Self> {
        let Some(remembered) = self.in_workspace(workspace).course.filter(|_| self.course.is_none()) else {
            return Ok(self.clone());
        };
        let inside = workspace.canonicalize()?;
        let course = remembered.canonicalize().ok().filter(|course| !course.starts_with(&inside));
        let course = course.with_context(|| {
            format!("{} was made from a course folder; say where that is with --course", workspace.display())
        })?;
        let course = pathdiff::diff_paths(&course, Path::new(".").canonicalize()?).unwrap_or(course);
        Ok(Self {
            course: Some(if course.as_os_str().is_empty() { ".".into() } else { course }),
            ..self.clone()
        })
    }

    /// The pack that `--pack` names or, without it, the course's default.
    pub fn pack_name(&self, course: &Course) -> String {
        let packs = course.packs();
        let only = if let [only] = &packs[..] { Some(only.clone()) } else { None };
        self.pack.clone().or(only).unwrap_or_else(|| DEFAULT_PACK.to_owned())
    }

    /// The pack that `--pack` names, or else all of them. An empty course gives the default, for loading to report.
    pub fn pack_names(&self, course: &Course) -> Vec<String> {
        let packs = course.packs();
        if self.pack.is_some() || packs.is_empty() { vec![self.pack_name(course)] } else { packs }
    }

    pub fn settings(&self, course: &Course) -> Settings {
        let [python, rscript] = [&self.python, &self.rscript]
            .map(|named| named.as_ref().filter(|path| !path.is_empty()).map(PathBuf::from));
        Settings { python, rscript, private: course.private_folders(), ..Settings::default() }
    }

    /// A submission's files, without the course if that lies among them.
    pub fn files(&self, folder: &Path) -> Result<Files> {
        ensure!(!folder.is_file(), "{} is a file; give the folder that holds it", folder.display());
        Files::of_workspace(folder, &self.course()?.private_folders())
    }

    /// The options win over the submission's own lines. With neither, an exercise `id` picks its pack.
    pub fn choose<'f>(&self, files: &'f Files, id: Option<&str>) -> Result<(Chosen, Submission<'f>)> {
        let course = self.course()?;
        let packs = course.packs();
        let line = named_pack(files).filter(|_| self.pack.is_none());
        let known = line.as_ref().and_then(|line| packs.iter().find(|pack| pack.eq_ignore_ascii_case(line)));
        let mut pack = course.load(known.unwrap_or(&self.fallback_pack(&course, line.is_some())))?;
        if let Some(id) = id.filter(|id| self.pack.is_none() && pack.target(id).is_err()) {
            let mut others = packs.iter().filter_map(|name| course.load(name).ok());
            pack = others.find(|other| other.target(id).is_ok()).unwrap_or(pack);
        }
        let note = line.filter(|_| known.is_none()).map(|line| {
            let (line, packs) = (crate::text::clip(&line, 40), packs.join(", "));
            format!("The `pack` line says `{line}`, which is not one of these: {packs}. Correct it, or add --course.")
        });
        let submission = Submission::read(files, &pack);
        let student =
            self.student.clone().or(submission.student.clone()).filter(|student| !student.trim().is_empty());
        Ok((Chosen { pack, student, note }, submission))
    }

    /// The pack to use when the `pack` line is missing or unknown. A student's typo must not end the run.
    fn fallback_pack(&self, course: &Course, has_line: bool) -> String {
        let (name, packs) = (self.pack_name(course), course.packs());
        packs.first().filter(|_| has_line && !packs.contains(&name)).cloned().unwrap_or(name)
    }

    /// For commands with no folder of their own: a workspace in the current one supplies the defaults.
    pub fn choose_here(&self, id: Option<&str>) -> Result<Chosen> {
        let answers = [crate::submission::answers::TOML_FILE, crate::submission::answers::JSON_FILE];
        let is_workspace = answers.iter().any(|name| Path::new(name).is_file());
        let shared = self.in_workspace(Path::new("."));
        let files = if is_workspace { shared.files(Path::new("."))? } else { Files::default() };
        let (chosen, _) = shared.choose(&files, id)?;
        if let Some(note) = &chosen.note {
            anstream::eprintln!("{} This is pack {}.", crate::text::printable(note), chosen.pack.name);
        }
        Ok(chosen)
    }
}
