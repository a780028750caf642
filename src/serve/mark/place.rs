//! Which screen a marker is on. The page keeps it in its address, so the server keeps nothing for a tab.

use serde::{Deserialize, Serialize};

use crate::class::marking::{Answer, Marking};
use crate::report::class::Standing;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "view", rename_all = "kebab-case")]
pub enum Place {
    #[default]
    Questions,
    Answer {
        key: String,
    },
    Shared,
    Class,
    /// `files` lists what they handed in, and `file` shows one.
    Student {
        key: String,
        #[serde(default)]
        files: bool,
        file: Option<String>,
    },
    Publish,
}

impl Place {
    pub fn answer(answer: &Answer) -> Self {
        Self::Answer { key: answer.keys[0].clone() }
    }

    pub fn student(marking: &Marking, at: usize) -> Self {
        Self::Student { key: marking.student_key(at), files: needs_a_look(marking, at), file: None }
    }

    /// This place, unless what it shows has gone.
    pub fn or_start(self, marking: &Marking) -> Self {
        match &self {
            Self::Answer { key } if marking.find(key).is_none() => Self::Questions,
            Self::Student { key, .. } if marking.find_student(key).is_err() => Self::Questions,
            _ => self,
        }
    }

    /// The queue: the rest of this question, then the other questions, then the held submissions.
    pub fn next_open(&self, marking: &Marking) -> Self {
        let here = if let Self::Answer { key } = self { marking.find(key) } else { None };
        let student =
            if let Self::Student { key, .. } = self { marking.find_student(key).ok() } else { None };
        let open = marking.questions.iter().enumerate().flat_map(|(question, own)| {
            let open = own.answers.iter().enumerate().filter(|(_, answer)| marking.is_open(answer));
            open.map(move |(at, answer)| ((question, at), answer))
        });
        let (question, at) = here.unwrap_or_default();
        let answer = open
            .filter(|(place, _)| Some(*place) != here)
            .min_by_key(|((own, place), _)| (*own < question, *own, *own == question && *place < at, *place));
        let mut held = held(marking).filter(|at| Some(*at) > student);
        match (answer, held.next()) {
            (_, Some(at)) if student.is_some_and(|at| needs_a_look(marking, at)) => {
                Self::student(marking, at)
            }
            (Some((_, answer)), _) => Self::answer(answer),
            (None, Some(at)) => Self::student(marking, at),
            (None, None) => Self::Publish,
        }
    }
}

fn needs_a_look(marking: &Marking, student: usize) -> bool {
    matches!(marking.rows[student].standing, Standing::Held | Standing::Ungraded)
}

/// The students whose submissions are held, or could not be graded.
pub fn held(marking: &Marking) -> impl Iterator<Item = usize> {
    (0..marking.rows.len()).filter(|at| needs_a_look(marking, *at))
}
