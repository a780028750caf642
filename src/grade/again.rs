//! One student's work, checked again and again.

use super::{Grader, Settings};
use crate::spec::Pack;

/// Keeps a grader for as long as the course and the settings stay the same.
#[derive(Default)]
pub struct LastGrader(Option<(String, Grader)>);

impl LastGrader {
    /// Its warm interpreters end with the thread that first grades with it.
    pub fn get(&mut self, pack: Pack, mut settings: Settings) -> Grader {
        let only = std::mem::take(&mut settings.only);
        let key = format!("{} {settings:?}", pack.name);
        self.0.take_if(|(own, last)| *own != key || last.pack().sources != pack.sources);
        let new = || (key, Grader::new(pack, Settings { many: true, repeats: true, ..settings }));
        self.0.get_or_insert_with(new).1.reporting_on(&only)
    }

    /// After a failure of ours, which the student may go on to put right.
    pub fn forget(&mut self) {
        self.0 = None;
    }
}
