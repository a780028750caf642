//! `labcheck mark`: each request does one thing to the results folder, and is answered with a whole screen.

mod answer;
mod controls;
mod lists;
mod place;
mod screen;
mod student;

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use maud::html;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use self::place::Place;
use super::server::{Site, sentence};
use super::shell;
use crate::class::Summary;
use crate::class::marking::{self, Edit, Marking};
use crate::grade::Settings;
use crate::run::locked;

pub struct MarkingSite {
    folder: PathBuf,
    marking: Mutex<Marking>,
    /// For grading a file that a marker chooses.
    settings: Settings,
}

#[derive(Deserialize)]
struct Request {
    #[serde(default)]
    place: Place,
    #[serde(default)]
    names: bool,
    #[serde(flatten)]
    action: Action,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
enum Action {
    Show,
    /// To the next answer that has no mark.
    Next,
    Edit {
        key: String,
        version: String,
        #[serde(flatten)]
        edit: Edit,
    },
    /// With `version`, the digest of the items that the marker saw.
    Item {
        part: usize,
        version: String,
        id: Option<String>,
        text: String,
        points: String,
    },
    Accept {
        student: String,
        shown: Vec<String>,
        reason: String,
    },
    Choose {
        student: String,
        path: String,
        name: String,
    },
    Overrule {
        student: String,
        part: usize,
        version: String,
        score: String,
        reason: String,
    },
    Credit {
        part: usize,
        answer: String,
        score: String,
        comment: String,
    },
    Withdraw {
        id: String,
    },
    Undo {
        number: usize,
    },
    Publish,
}

impl MarkingSite {
    pub fn new(marking: Marking, settings: Settings) -> Self {
        Self { folder: marking.folder().to_owned(), marking: Mutex::new(marking), settings }
    }

    /// Returns a summary if the results were written.
    fn act(&self, marking: &mut Marking, place: &mut Place, action: Action) -> Result<Option<Summary>> {
        let choices = marking.choices();
        match action {
            Action::Show => {}
            Action::Next => *place = place.next_open(marking),
            Action::Edit { key, version, edit } => marking.edit(&key, &version, &edit)?,
            Action::Item { part, version, id, text, points } => {
                marking.set_item(part, &version, id.as_deref(), &text, &points)?;
            }
            Action::Accept { student, shown, reason } => {
                marking.accept(marking.find_student(&student)?, &shown, &reason)?
            }
            Action::Choose { student, path, name } => {
                marking.choose(marking.find_student(&student)?, &path, &name)?
            }
            Action::Overrule { student, part, version, score, reason } => {
                let student = marking.find_student(&student)?;
                let now = student::versions(marking.student(student)?.1.as_ref());
                ensure!(
                    now.get(part).is_none_or(|now| *now == version),
                    "that score was changed elsewhere meanwhile; look at it again"
                );
                marking.overrule(student, part, &score, &reason)?;
            }
            Action::Credit { part, answer, score, comment } => {
                marking.give_credit(part, &answer, &score, &comment)?
            }
            Action::Withdraw { id } => marking.withdraw(&id)?,
            Action::Undo { number } => {
                if let Some(key) = marking.undo(number)?.filter(|_| matches!(place, Place::Answer { .. })) {
                    *place = Place::Answer { key };
                }
            }
            Action::Publish => return marking.publish(self.settings.clone()).map(Some),
        }
        if marking.choices() != choices {
            marking.publish(self.settings.clone())?;
        }
        Ok(None)
    }
}

impl Site for MarkingSite {
    const SCRIPT: &str = include_str!("mark.js");

    fn page(&self) -> Result<String> {
        let title = format!("Marking {}", locked(&self.marking).pack.title);
        let content = html! {
            p #said role="status" {}
            div #screen {}
            p #error.alert role="alert" {}
        };
        Ok(shell::page(&title, "mark", include_str!("mark.css"), content))
    }

    fn answer(&self, request: &[u8]) -> Result<Json> {
        let Request { mut place, names, action } = serde_json::from_slice(request)?;
        let marking = &mut *locked(&self.marking);
        marking.refresh()?;
        let before = marking.actions();
        let (published, error) = match self.act(marking, &mut place, action) {
            Ok(published) => (published, None),
            Err(error) => (None, Some(sentence(&error))),
        };
        let said = marking.last_said().filter(|_| marking.actions() > before && error.is_none());
        let place = place.or_start(marking);
        let html = screen::draw(marking, &place, names, published.as_ref())?;
        Ok(
            json!({ "html": html, "place": place, "stamp": json!(marking.stamp()), "error": error, "said": said }),
        )
    }

    fn stamp(&self) -> Json {
        json!(marking::stamp(&self.folder))
    }
}
