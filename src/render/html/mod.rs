//! Self-contained pages. `maud` escapes every value, so a student's text stays text.

mod class;
mod report;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub(crate) use self::class::class;

pub(crate) use self::report::{STYLE as REPORT_STYLE, evidence, part_line};

pub use self::report::{failure, report, under_a_cell};

use super::plain::{MAX_PROSE, bounded};
use crate::report::figure::Figure;

/// The shell that every page shares.
///
/// `page.css` styles headings, tables, `.card`, `.muted`, `.scroll` and `.figures`, and gives an element whose
/// class is a status that status's colour as `var(--tone)`. Every rule, in `style` too, begins with `.labcheck`,
/// so that a page shown in a notebook's cell restyles nothing around it.
#[derive(Default)]
pub(crate) struct Page<'a> {
    /// The name of the browser's tab.
    pub title: &'a str,
    /// This page's own CSS.
    pub style: &'a str,
    pub script: Script,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Script {
    #[default]
    None,
    Inline(&'static str),
    /// `page.js` from the page's own server, which is all that it may talk to.
    Served,
}

impl Page<'_> {
    /// The whole HTML document, with `content` as its body.
    pub fn around(&self, content: Markup) -> String {
        let scripts = match self.script {
            Script::None => "",
            Script::Inline(_) => "; script-src 'unsafe-inline'",
            Script::Served => "; script-src 'self'; connect-src 'self'; form-action 'none'; base-uri 'none'",
        };
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="color-scheme" content="light dark";
                    meta http-equiv="Content-Security-Policy"
                        content={ "default-src 'none'; style-src 'unsafe-inline'; img-src data:" (scripts) };
                    title { (bounded(self.title, MAX_PROSE)) }
                    style { (PreEscaped(include_str!("page.css"))) (PreEscaped(self.style)) }
                }
                body {
                    // The second and third classes keep a notebook from typesetting a student's dollar signs.
                    main.labcheck.tex2jax_ignore.mathjax_ignore { (content) }
                    @if let Script::Inline(script) = self.script { script { (PreEscaped(script)) } }
                    @if self.script == Script::Served { script src="page.js" {} }
                }
            }
        };
        page.into_string() + "\n"
    }
}

/// A figure, drawn in place.
pub(super) fn picture(figure: &Figure) -> Markup {
    PreEscaped(super::plot::svg(figure))
}

/// A message, with what it quotes in backticks set as code.
pub(crate) fn prose(text: &str) -> Markup {
    let text = bounded(text, MAX_PROSE);
    let paired = text.matches('`').count().is_multiple_of(2);
    html! {
        @if paired {
            @for (index, piece) in text.split('`').enumerate() {
                @if index % 2 == 1 { code { (piece) } } @else { (piece) }
            }
        } @else { (text) }
    }
}
