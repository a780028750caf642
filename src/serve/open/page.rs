//! The problem sheet with a field for each part. `open.js` fills the fields from the files.

use anyhow::Result;
use maud::{Markup, html};

use super::fields::Slot;
use crate::course::handout;
use crate::kinds::kind::Field;
use crate::render::sheet::body;
use crate::report::Kind;
use crate::serve::shell;
use crate::spec::instance::Instance;
use crate::spec::{Pack, Part};
use crate::submission::answers::TOML_FILE;

pub fn draw(pack: &Pack, student: Option<&str>, instances: &[Instance<'_>]) -> Result<String> {
    let content = html! {
        p #replaced.alert hidden { "A save from elsewhere replaced something that you typed here. It is shown below its field, where you can put it back." }
        h1 #title data-student=[student] { (pack.title) }
        (body(&handout::intro(pack, student)))
        @if pack.parts().any(|(_, part)| part.kind != Kind::Lab && part.cell.is_none()) {
            p.note { "You can answer in this page: what you type is saved in " code { (TOML_FILE) } " at once. Press Enter in a field to check it." }
        }
        div #notes role="status" {}
        @for instance in instances { (exercise(instance)?) }
        section.card {
            h2 { "Hand in" }
            div.row { button #hand-in.main type="button" { "Make the zip" } }
            div #handed role="status" {}
        }
    };
    Ok(shell::page(&pack.title, "open", include_str!("open.css"), content))
}

fn exercise(instance: &Instance<'_>) -> Result<Markup> {
    let (exercise, slots, prompt) = (instance.exercise, Slot::all(instance)?, handout::prompt(instance)?);
    Ok(html! {
        section.card.exercise {
            h2 { (prompt.heading) }
            (body(&prompt))
            @if let Some(lab) = &exercise.lab {
                p.note { "Work in " code { (lab.file.name) } ". These results refresh each time you save it." }
            }
            @for own in &exercise.parts {
                (part(instance, own, &slots.iter().filter(|slot| slot.part.id == own.id).collect::<Vec<_>>())?)
            }
            div.lab-notes {}
            div.hints role="status" {}
            div.row {
                button.check.main type="button" { "Check " (exercise.id) }
                @if !exercise.hints.is_empty() { (hint_button(&exercise.id)) }
                span.state.muted role="status" {}
            }
        }
    })
}

fn hint_button(id: &str) -> Markup {
    html! { button.hint type="button" data-id=(id) { "Hint" span.unseen { " for " (id) } } }
}

fn part(instance: &Instance<'_>, part: &Part, slots: &[&Slot<'_>]) -> Result<Markup> {
    let id = format!("{}.{}", instance.exercise.id, part.id);
    Ok(html! {
        div.part.lab[slots.is_empty()] id={ "part-" (id) } data-id=(id) {
            div.ask id={ "ask-" (id) } {
                span.muted { code { (part.id) } " " (handout::points(part)) }
                (body(&handout::ask(instance, part)?))
            }
            @for slot in slots { (control(slot, &format!("ask-{id}"))) }
            div.result role=[(!slots.is_empty()).then_some("status")] {}
            @if part.hint.is_some() { div.hints role="status" {} div { (hint_button(&id)) } }
        }
    })
}

fn control(slot: &Slot<'_>, label: &str) -> Markup {
    let (id, reading) = (slot.id(), format!("reading-{}", slot.id()));
    html! {
        div.slot data-slot=(id) {
            div.row {
                @match &*slot.field {
                    Field::Line(_) => input type="text" disabled aria-labelledby=(label) aria-describedby=(reading) autocomplete="off" spellcheck="false";,
                    Field::Lines(..) => label { code { (slot.line) } " " input type="text" disabled aria-describedby=(reading) autocomplete="off" spellcheck="false"; },
                    Field::Choice(options, _) => div.row.options role="radiogroup" aria-labelledby=(label) {
                        @for option in options { label { input type="radio" disabled name=(id) value=(option); " " (option) } }
                    },
                    Field::Prose => textarea disabled dir="auto" aria-labelledby=(label) {},
                    Field::Code => textarea.code disabled aria-labelledby=(label) spellcheck="false" {},
                }
                span.reading.muted id=(reading) {}
            }
            p.alert role="alert" {}
            div.replaced.alert role="alert" hidden {
                "A save from your editor or another tab replaced what you had typed here:"
                pre {}
                div.row { button.restore type="button" { "Put it back" } button.dismiss type="button" { "Leave it replaced" } }
            }
            div.conflict.alert role="alert" hidden {
                "This was changed in your editor or another tab too, where it now says:"
                pre {}
                div.row { button.theirs type="button" { "Use that" } button.mine type="button" { "Keep what I typed here" } }
            }
        }
    }
}
