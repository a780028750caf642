//! Course material for a reader: a problem sheet, a hint or a worked solution.

mod mathematics;
mod page;
mod terminal;

use pulldown_cmark::{Event, Options, Parser, Tag};

pub use self::page::html;
pub(crate) use self::page::{STYLE, body};
pub use self::terminal::terminal;
use crate::report::figure::Figure;

/// A title and its sections.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// Plain text; an empty title is left out.
    pub title: String,
    /// The sections, in order.
    pub sections: Vec<Section>,
}

/// One exercise's share of a [`Sheet`].
#[derive(Clone, Debug, Default)]
pub struct Section {
    /// Plain text; an empty heading is left out.
    pub heading: String,
    /// Markdown with tables, `$…$` and `$$…$$` for LaTeX, and `![](figure:NAME)` for a picture.
    pub markdown: String,
    /// The pictures that the Markdown may name.
    pub figures: Vec<(String, Figure)>,
}

impl Section {
    fn parser(&self) -> Parser<'_> {
        Parser::new_ext(&self.markdown, Options::ENABLE_TABLES | Options::ENABLE_MATH)
    }

    /// The figure that an image's address names.
    fn figure(&self, address: &str) -> Option<&Figure> {
        let name = address.strip_prefix("figure:")?;
        self.figures.iter().find(|(known, _)| known == name).map(|(_, figure)| figure)
    }
}

/// The sheet as one Markdown file, with each figure's description in its place.
pub fn markdown(sheet: &Sheet) -> String {
    let heading = |marks: &str, text: &str| (!text.is_empty()).then(|| format!("{marks} {text}"));
    let mut blocks: Vec<String> = heading("#", &sheet.title).into_iter().collect();
    for section in &sheet.sections {
        blocks.extend(heading("##", &section.heading));
        blocks.push(with_descriptions(section).trim_matches('\n').to_owned());
    }
    crate::text::printable(&blocks.join("\n\n")).into_owned() + "\n"
}

fn with_descriptions(section: &Section) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for (event, span) in section.parser().into_offset_iter() {
        if let Event::Start(Tag::Image { dest_url, .. }) = event
            && let Some(figure) = section.figure(&dest_url)
            && span.start >= copied
        {
            text += &section.markdown[copied..span.start];
            text += &description(figure);
            copied = span.end;
        }
    }
    text + &section.markdown[copied..]
}

/// The text that replaces a figure in formats without pictures.
fn description(figure: &Figure) -> String {
    format!("(Figure: {})", figure.alt)
}
