//! What is known of one member of a class, apart from their work.

use serde::{Deserialize, Serialize};

use crate::report::class::Cause;
use crate::text::digest;

/// Where a submission or a roster came from, which says what its ids mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// Folders or zips named for students, or a plain list.
    #[default]
    Plain,
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
    Gradescope,
}

/// Two different ids of the same kind belong to different people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum IdKind {
    Canvas,
    /// Moodle's number for a person in one assignment.
    Participant,
    StudentNumber,
    Login,
    Email,
    Other,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Student {
    /// The id in the gradebook: the roster's, or else the download's.
    pub id: String,
    /// Marks and the student's own numbers go by this id, so that a roster changes neither.
    pub download_id: String,
    pub origin: Origin,
    /// Empty when unknown.
    pub name: String,
    /// Their ids, logins and emails, from the download and the roster.
    pub aliases: Vec<(IdKind, String)>,
    pub group: Option<Group>,
    /// Their place among the rows of the roster.
    pub roster_row: Option<usize>,
    pub late: Option<bool>,
    /// Whether an earlier attempt of theirs was set aside.
    #[serde(default)]
    pub has_earlier_attempt: bool,
    pub feedback: Option<Feedback>,
    pub doubts: Vec<Doubt>,
    pub notes: Vec<String>,
    /// The download that their work came from, by its place among those of the run.
    #[serde(default)]
    pub download: Option<usize>,
    /// The key of their result in the ledger; `None` if they handed in nothing.
    pub result: Option<String>,
}

impl Student {
    /// Every id of their own, the download's first.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let aliases = self.aliases.iter().map(|(_, id)| id);
        [&self.download_id, &self.id].into_iter().chain(aliases).map(String::as_str)
    }

    /// Their own ids, and then their group's.
    pub fn ids_with_group(&self) -> impl Iterator<Item = &str> {
        self.ids().chain(self.group.iter().flat_map(|group| &group.ids).map(String::as_str))
    }

    pub fn alias(&self, kind: IdKind) -> Option<&str> {
        self.aliases.iter().find(|(own, _)| *own == kind).map(|(_, id)| &**id)
    }

    pub fn doubt_keys(&self) -> impl Iterator<Item = String> {
        self.doubts.iter().map(|doubt| doubt.key(self))
    }

    pub fn doubt(&mut self, cause: String) {
        self.doubts.push(Doubt::new(cause.into(), []));
    }
}

/// People who hand in together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    /// Every member's ids. The group's answers are marked under the first.
    pub ids: Vec<String>,
}

impl Group {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ids: Vec::new() }
    }
}

/// How the LMS hands feedback back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Feedback {
    /// What the file's name must start with.
    pub feedback_prefix: String,
    /// The student's own file, whose name Canvas will give to ours.
    pub shown_as: Option<String>,
    /// The ledger's key for that file's text.
    pub own_text: Option<String>,
}

/// A reason for a person to look before a score counts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Doubt {
    pub cause: Cause,
    /// Changes with the cause and with the files that it names, so that an `accept` covers no others.
    pub fingerprint: String,
    /// Whether it is about one of the instructor's own scores, and so lasts only as long as that does.
    #[serde(default)]
    pub is_about_override: bool,
}

impl Doubt {
    pub fn new(cause: Cause, file_digests: impl IntoIterator<Item = String>) -> Self {
        let fingerprint = digest([cause.to_string()].into_iter().chain(file_digests))[..16].to_owned();
        Self { cause, fingerprint, is_about_override: false }
    }

    /// What an `accept` of this doubt about this student records.
    pub fn key(&self, student: &Student) -> String {
        format!("{} {}", self.fingerprint, student.download_id)
    }
}
