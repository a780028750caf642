//! A sheet as a page, with its mathematics typeset and its figures drawn.

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{CowStr, Event, Tag, TagEnd};

use super::{Section, Sheet, mathematics};
use crate::render::html::{Page, picture};
use crate::text::printable;

pub const STYLE: &str = include_str!("sheet.css");

/// The sheet as a self-contained page.
pub fn html(sheet: &Sheet) -> String {
    let page = Page { title: &sheet.title, style: STYLE, ..Page::default() };
    let content = html! {
        @if !sheet.title.is_empty() { h1 { (sheet.title) } }
        @for section in &sheet.sections {
            section.card[!section.heading.is_empty()] {
                @if !section.heading.is_empty() { h2 { (section.heading) } }
                (body(section))
            }
        }
    };
    printable(&page.around(content)).into_owned()
}

pub fn body(section: &Section) -> Markup {
    let raw = |markup: Markup| Event::InlineHtml(markup.into_string().into());
    let mut parser = section.parser();
    let mut events = Vec::new();
    while let Some(event) = parser.next() {
        match event {
            Event::InlineMath(latex) => events.push(raw(formula(&latex, false))),
            Event::DisplayMath(latex) => events.push(raw(formula(&latex, true))),
            Event::Html(text) | Event::InlineHtml(text) => events.push(Event::Text(text)),
            Event::Start(Tag::HtmlBlock) => events.push(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => events.push(Event::End(TagEnd::Paragraph)),
            Event::Start(Tag::Table(_)) => {
                events.extend([Event::Html("<div class=\"scroll\">".into()), event])
            }
            Event::End(TagEnd::Table) => events.extend([event, Event::Html("</div>".into())]),
            // Any other image would need the network, so its alternative text stands in for it.
            Event::Start(Tag::Image { dest_url, .. }) => {
                if let Some(figure) = section.figure(&dest_url) {
                    events.push(raw(html! { span.picture { (picture(figure)) } }));
                    parser.by_ref().find(|event| *event == Event::End(TagEnd::Image));
                }
            }
            Event::End(TagEnd::Image) => {}
            Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
                events.push(Event::Start(Tag::Link { link_type, dest_url: harmless(dest_url), title, id }));
            }
            _ => events.push(event),
        }
    }
    let mut text = String::new();
    pulldown_cmark::html::push_html(&mut text, events.into_iter());
    PreEscaped(text)
}

fn formula(latex: &str, display: bool) -> Markup {
    mathematics::mathml(latex, display).map_or_else(|| html! { code { (latex) } }, PreEscaped)
}

/// A link's address, or `#` if its scheme could run code, as `javascript:` does.
fn harmless(address: CowStr) -> CowStr {
    match address.split_once(':') {
        Some((scheme, _)) if !["http", "https", "mailto"].contains(&scheme.to_lowercase().as_str()) => {
            "#".into()
        }
        _ => address,
    }
}
