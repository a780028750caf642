//! What is around each served page.

use maud::{Markup, html};

use crate::render::html::{Page, Script};
use crate::render::{html, sheet};
use crate::text::printable;

pub fn page(title: &str, command: &str, style: &str, content: Markup) -> String {
    let style = [html::REPORT_STYLE, sheet::STYLE, include_str!("served.css"), style].concat();
    let page = Page { title, style: &style, script: Script::Served }.around(html! {
        p #lost.alert role="alert" hidden {
            b { "labcheck is not answering." }
            " What you typed is still here, but nothing more is being saved. If labcheck has stopped, run "
            code { "labcheck " (command) } " again, and copy any unsaved text to its new page."
        }
        noscript { p.alert { "This page needs JavaScript." } }
        (content)
    });
    printable(&page).into_owned()
}
