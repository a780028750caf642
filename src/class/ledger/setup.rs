//! What a results folder was made with, so that a forgotten option changes no grade.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::store::{self, Store};
use crate::class::is_same_file;
use crate::spec::{Course, Pack};

const FILE: &str = ".labcheck/setup.json";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    #[serde(skip)]
    pub pack: Option<String>,
    /// `None` for the built-in packs.
    course: Option<Place>,
    exercises: Vec<String>,
    pub column: Option<String>,
    pub variants: bool,
    pub downloads: Vec<PathBuf>,
}

/// A course's location, kept both ways because the results folder may be moved with the course or without it.
#[derive(Clone, Serialize, Deserialize)]
struct Place {
    absolute: PathBuf,
    from_results: PathBuf,
}

impl Place {
    fn find(&self, out: &Path) -> Option<PathBuf> {
        [out.join(&self.from_results), self.absolute.clone()]
            .into_iter()
            .filter(|path| path.join("rubrics").is_dir())
            .find_map(|path| path.canonicalize().ok())
    }
}

impl Setup {
    pub fn read(out: &Path) -> Result<Self> {
        let setup: Self = store::read_json(&out.join(FILE))?.unwrap_or_default();
        Ok(Self { pack: store::recorded_pack(out), ..setup })
    }

    /// The course for a run that names none.
    pub fn course(&self, out: &Path) -> Result<Course> {
        let Some(place) = &self.course else { return Ok(Course::BuiltIn) };
        match place.find(out) {
            Some(folder) => Ok(Course::Folder(folder)),
            None => bail!(
                "{} holds results for the course in {}, which is not there now; give its new place as --course",
                out.display(),
                place.absolute.display()
            ),
        }
    }

    /// Records this run's course. If it is not the earlier run's folder, it must have the same exercises.
    pub fn set_course(
        &mut self,
        course: &Course,
        pack: &Pack,
        out: &Path,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let exercises: Vec<String> = pack.exercises.iter().map(|exercise| exercise.id.clone()).collect();
        let folder = if let Course::Folder(folder) = course { Some(folder.canonicalize()?) } else { None };
        let earlier = self.course.as_ref().and_then(|place| place.find(out));
        if let Some(earlier) =
            earlier.filter(|earlier| folder.as_ref().is_none_or(|now| !is_same_file(earlier, now)))
        {
            let (out, earlier) = (out.display(), earlier.display());
            ensure!(
                exercises == self.exercises,
                "{out} holds results for the course in {earlier}; choose another --out for this one"
            );
            warnings
                .push(format!("{out} was graded with the course in {earlier}, and now belongs to this one"));
        }
        let out = out.canonicalize()?;
        let place = |absolute: PathBuf| Place {
            from_results: pathdiff::diff_paths(&absolute, &out).unwrap_or(absolute.clone()),
            absolute,
        };
        (self.course, self.exercises) = (folder.map(place), exercises);
        Ok(())
    }

    pub fn stage(&self, store: &mut Store) -> Result<()> {
        store.stage_json(FILE, self)
    }
}
