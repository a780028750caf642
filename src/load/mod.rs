//! Turns a pack's files into a [`Pack`], finding every problem in one pass.

mod exercise;
mod exercise_keys;
mod lab;
mod rubric;
mod rubric_keys;

use std::collections::HashSet;

pub use self::exercise_keys::ExerciseFile;
pub use self::rubric_keys::RubricFile;
use crate::spec::read::{LoadLog, Reader};
use crate::spec::{Course, Exercise, Pack, Problems};
use crate::text::suggest;

impl Course {
    /// Reads and checks one pack, reporting every problem that it finds.
    pub fn load(&self, name: &str) -> Result<Pack, Problems> {
        pack(self, name)
    }
}

fn pack(course: &Course, name: &str) -> Result<Pack, Problems> {
    let packs = course.packs();
    let Some(name) = packs.iter().find(|pack| pack.eq_ignore_ascii_case(name.trim())) else {
        let remedy = if packs.is_empty() {
            "a course has exercises/NAME/ and rubrics/NAME.toml, and `labcheck new` makes one".to_owned()
        } else {
            suggest(name, packs.iter().map(String::as_str))
        };
        return Err(course.place("rubrics").problem(format!("there is no pack `{name}`; {remedy}")).into());
    };
    let log = LoadLog::default();
    let folder = format!("exercises/{name}");
    let specs: Vec<String> =
        course.list(&folder).into_iter().filter(|file| file.ends_with(".toml")).collect();
    let mut exercises: Vec<Exercise> = specs
        .iter()
        .filter_map(|file| exercise::read(&Reader::open(course, format!("{folder}/{file}"), &log)?))
        .collect();
    if specs.is_empty() {
        log.add(course.place(&folder).problem("the pack has no exercises; add one with `labcheck new`"));
    }
    refuse_repeats(course, &exercises, &log);
    let all_read = exercises.len() == specs.len();
    let pack = Reader::open(course, format!("rubrics/{name}.toml"), &log)
        .and_then(|reader| rubric::read(&reader, name, &mut exercises, all_read));
    Problems::check(log.problems.take())?;
    let pack = pack.ok_or_else(|| course.place(&folder).problem("the pack could not be read"))?;
    Ok(Pack { exercises, sources: log.sources.take(), ..pack })
}

fn refuse_repeats(course: &Course, exercises: &[Exercise], log: &LoadLog) {
    let (mut ids, mut files) = (HashSet::new(), HashSet::new());
    for exercise in exercises {
        let repeated = |what: String| {
            log.add(
                course.place(&exercise.path).problem(format!("{what} is used twice in the pack; rename one")),
            );
        };
        if !ids.insert(exercise.id.to_lowercase()) {
            repeated(format!("the id `{}`", exercise.id));
        }
        for file in exercise.work_files().filter(|file| !files.insert(file.name.to_lowercase())) {
            repeated(format!("the student's file `{}`", file.name));
        }
    }
}
