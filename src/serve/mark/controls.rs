//! Buttons and fields. Each carries its request in `data-do`, and its key in `data-key`, for `mark.js`.

use maud::{Markup, html};
use serde_json::{Value as Json, json};

use super::place::Place;
use crate::class::marking::Marking;
use crate::render::plain::one_line;

/// The folder, as one tab shows it.
pub struct View<'a> {
    pub marking: &'a Marking,
    pub shows_names: bool,
}

impl View<'_> {
    pub fn who(&self, student: usize) -> String {
        let own = &self.marking.class()[student];
        if self.shows_names {
            one_line(format!("{} {}", own.name, own.id).trim())
        } else {
            // A number could be taken for part of an id.
            format!("Student {}", letters(student))
        }
    }

    pub fn link_to(&self, student: usize) -> Markup {
        link(&self.who(student), &Place::student(self.marking, student))
    }
}

/// A, B, …, Z, AA, AB, ….
fn letters(number: usize) -> String {
    let last = char::from(b'A' + (number % 26) as u8);
    format!("{}{last}", (number / 26).checked_sub(1).map(letters).unwrap_or_default())
}

pub fn go(place: &Place) -> Json {
    json!({ "do": "show", "place": place })
}

pub fn key_cap(key: &str) -> Markup {
    html! { @if !key.is_empty() { kbd aria-hidden="true" { (key) } } }
}

/// `key` may be empty. With no request, the button is disabled.
pub fn button(label: &str, key: &str, request: impl Into<Option<Json>>) -> Markup {
    let (request, shortcut) = (request.into(), Some(key).filter(|key| !key.is_empty()));
    html! {
        button type="button" id=[shortcut.map(|key| format!("key-{key}"))] data-key=[shortcut] aria-keyshortcuts=[shortcut]
            disabled[request.is_none()] data-do=[request.map(|own| own.to_string())] { (key_cap(key)) (label) }
    }
}

pub fn link(label: &str, place: &Place) -> Markup {
    html! { button.link type="button" data-do=(go(place).to_string()) { (label) } }
}

/// A line of text in a form. `form` tells it from the same field of any other, so that unsaved text can be kept.
pub fn field(form: &str, name: &str, label: &str, key: &str, value: &str) -> Markup {
    let is_number = matches!(name, "score" | "points");
    html! {
        label.field.wide[!is_number] {
            span { (key_cap(key)) (label) }
            input.number[is_number] type="text" id={ (form) "-" (name) } name=(name) value=(value) autocomplete="off"
                data-key=[Some(key).filter(|key| !key.is_empty())];
        }
    }
}
