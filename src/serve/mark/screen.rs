//! A whole screen: the bar with the progress, and the place that the marker is in.

use anyhow::Result;
use maud::html;
use serde_json::json;

use super::controls::{View, button, go, key_cap};
use super::place::{Place, held};
use super::{answer, lists, student};
use crate::class::Summary;
use crate::class::marking::Marking;
use crate::render::html::prose;
use crate::render::plain::one_line;
use crate::text::printable;

pub fn draw(
    marking: &Marking,
    place: &Place,
    shows_names: bool,
    published: Option<&Summary>,
) -> Result<String> {
    let view = View { marking, shows_names };
    let (marked, total) = marking.progress(&marking.questions);
    let undo = marking.last_action().map(|number| json!({ "do": "undo", "number": number }));
    let held = held(marking).count();
    let screen = html! {
        header.bar {
            div.row {
                b.wide { (one_line(&marking.pack.title)) }
                label #progress { (marked) " of " (total) " marked" @if held > 0 { ", " (held) " held" } " "
                    progress value=(marked) max=(total.max(1)) {} }
            }
            nav.row aria-label="Screens" {
                (button("Next to do", "n", json!({ "do": "next" })))
                (button("Questions", "q", go(&Place::Questions)))
                (button("Wrong answers", "w", go(&Place::Shared)))
                (button("Class", "l", go(&Place::Class)))
                (button(if marking.is_published() { "Publish" } else { "Publish •" }, "p", go(&Place::Publish)))
                span.gap {}
                (button("Undo", "u", undo))
                button #names type="button" aria-pressed=(shows_names) data-key="i" aria-keyshortcuts="i" { (key_cap("i")) "Names" }
                button #keys type="button" aria-pressed="true" { "Keys" }
            }
            @if let Some(trouble) = &marking.trouble {
                p.alert { "A sheet cannot be read, so nothing can be published until you correct it: " (prose(trouble)) }
            }
        }
        (match place {
            Place::Questions => lists::questions(&view),
            Place::Answer { key } => answer::draw(&view, key)?,
            Place::Shared => lists::shared(&view),
            Place::Class => lists::class(&view),
            Place::Student { key, files, file } => student::draw(&view, key, *files, file.as_deref())?,
            Place::Publish => lists::publish(&view, published),
        })
    };
    Ok(printable(&screen.into_string()).into_owned())
}
