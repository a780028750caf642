//! A sheet as wrapped text.

use anstyle::{AnsiColor, Style};
use pulldown_cmark::{Alignment, Event, Tag, TagEnd};
use textwrap::core::display_width;

use super::{Section, Sheet, description, mathematics};
use crate::render::plain;
use crate::text::printable;

const BOLD: Style = Style::new().bold();
const ITALIC: Style = Style::new().italic();
const CODE: Style = AnsiColor::Cyan.on_default();
const SET_OFF: &str = "    ";
/// A table's column is not squeezed below this.
const NARROWEST_COLUMN: usize = 12;

/// The sheet for a terminal `width` columns wide, with colour codes.
pub fn terminal(sheet: &Sheet, width: usize) -> String {
    let mut writer = Writer { width, ..Writer::default() };
    writer.heading(&sheet.title, "=");
    for section in &sheet.sections {
        writer.heading(&section.heading, "-");
        for event in section.parser() {
            writer.take(event, section);
        }
    }
    plain::defuse(&(writer.lines.join("\n").trim_end().to_owned() + "\n"))
}

#[derive(Default)]
struct Writer {
    width: usize,
    lines: Vec<String>,
    /// The text of the block or cell being read.
    inline: String,
    /// What each open list item or quotation puts before its next line.
    margins: Vec<String>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    links: Vec<String>,
    rows: Vec<Vec<String>>,
    alignments: Vec<Alignment>,
}

impl Writer {
    fn take(&mut self, event: Event, section: &Section) {
        match event {
            Event::Start(tag) => self.open(tag, section),
            Event::End(tag) => self.close(tag),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.inline += &printable(&text)
            }
            Event::Code(code) => self.inline += &format!("{CODE}`{}`{CODE:#}", printable(&code)),
            Event::InlineMath(latex) => {
                self.inline += &printable(&mathematics::plain(&latex)).replace('\n', "; ")
            }
            Event::DisplayMath(latex) if self.rows.is_empty() => {
                self.paragraph();
                self.gap();
                for line in printable(&mathematics::plain(&latex)).lines() {
                    self.wrapped(line, SET_OFF);
                }
                self.gap();
            }
            Event::DisplayMath(latex) => self.take(Event::InlineMath(latex), section),
            Event::SoftBreak => self.inline.push(' '),
            Event::HardBreak => self.inline.push('\n'),
            Event::Rule => self.gap(),
            Event::FootnoteReference(_) | Event::TaskListMarker(_) => {}
        }
    }

    fn open(&mut self, tag: Tag, section: &Section) {
        match tag {
            Tag::Strong | Tag::Heading { .. } => self.inline += &BOLD.to_string(),
            Tag::Emphasis => self.inline += &ITALIC.to_string(),
            Tag::Link { dest_url, .. } => self.links.push(printable(&dest_url).into_owned()),
            Tag::Image { dest_url, .. } => {
                self.inline += &printable(&section.figure(&dest_url).map(description).unwrap_or_default());
            }
            Tag::List(first) => {
                self.paragraph();
                self.lists.push(first);
            }
            Tag::Item => match self.lists.last_mut() {
                Some(Some(number)) => {
                    self.margins.push(format!("{number}. "));
                    *number += 1;
                }
                _ => self.margins.push("- ".to_owned()),
            },
            Tag::BlockQuote(_) => {
                self.paragraph();
                self.margins.push("  ".to_owned());
            }
            Tag::Table(alignments) => {
                self.paragraph();
                self.alignments = alignments;
            }
            Tag::TableHead | Tag::TableRow => self.rows.push(Vec::new()),
            Tag::CodeBlock(_) => self.paragraph(),
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong | TagEnd::Emphasis => self.inline += &anstyle::Reset.to_string(),
            TagEnd::Link => {
                if let Some(address) = self.links.pop().filter(|address| !self.inline.ends_with(address)) {
                    self.inline += &format!(" ({address})");
                }
            }
            TagEnd::Heading(_) => {
                self.close(TagEnd::Strong);
                self.close(TagEnd::Paragraph);
            }
            TagEnd::Paragraph | TagEnd::HtmlBlock => {
                self.paragraph();
                self.gap();
            }
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.paragraph();
                self.margins.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                if self.lists.is_empty() {
                    self.gap();
                }
            }
            TagEnd::CodeBlock => {
                for line in std::mem::take(&mut self.inline).lines() {
                    self.line(&format!("{SET_OFF}{line}"));
                }
                self.gap();
            }
            TagEnd::TableCell => {
                if let Some(row) = self.rows.last_mut() {
                    row.push(std::mem::take(&mut self.inline));
                }
            }
            TagEnd::Table => self.table(),
            _ => {}
        }
    }

    fn heading(&mut self, text: &str, rule: &str) {
        if !text.is_empty() {
            let text = printable(text);
            self.wrapped(&format!("{BOLD}{text}{BOLD:#}"), "");
            self.line(&rule.repeat(display_width(&text).min(self.width)));
            self.gap();
        }
    }

    /// Writes out the text read so far.
    fn paragraph(&mut self) {
        let text = std::mem::take(&mut self.inline);
        if !text.trim().is_empty() {
            self.wrapped(text.trim(), "");
        }
    }

    /// Lines the columns up, wrapping the widest until the table fits.
    fn table(&mut self) {
        let rows = std::mem::take(&mut self.rows);
        let mut widths = plain::column_widths(&rows);
        while widths.iter().map(|width| width + 2).sum::<usize>() > self.room() {
            match widths.iter_mut().max() {
                Some(widest) if *widest > NARROWEST_COLUMN => *widest -= 1,
                _ => break,
            }
        }
        let mut lines: Vec<Vec<String>> = Vec::new();
        let mut rule_at = None;
        for row in &rows {
            let cells: Vec<_> =
                row.iter().zip(&widths).map(|(cell, &width)| plain::wrap(cell, width, "", "")).collect();
            for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
                lines.push(cells.iter().map(|cell| cell.get(line).cloned().unwrap_or_default()).collect());
            }
            rule_at.get_or_insert(lines.len());
        }
        let widths = plain::column_widths(&lines);
        lines.insert(rule_at.unwrap_or(0), widths.iter().map(|&width| "-".repeat(width)).collect());
        for line in &mut lines {
            for ((cell, width), alignment) in line.iter_mut().zip(&widths).zip(&self.alignments) {
                if *alignment == Alignment::Right {
                    cell.insert_str(0, &" ".repeat(width - display_width(cell)));
                }
            }
        }
        for line in plain::align(&lines) {
            self.line(&format!("  {line}"));
        }
        self.gap();
    }

    fn room(&self) -> usize {
        self.width.saturating_sub(self.margins.iter().map(String::len).sum())
    }

    fn wrapped(&mut self, text: &str, indent: &str) {
        for line in plain::wrap(text, self.room(), indent, indent) {
            self.line(&line);
        }
    }

    fn line(&mut self, text: &str) {
        self.lines.push(format!("{}{text}", self.margins.concat()).trim_end().to_owned());
        // An item's bullet stands on its first line only.
        for margin in &mut self.margins {
            *margin = " ".repeat(margin.len());
        }
    }

    /// Leaves one empty line.
    fn gap(&mut self) {
        if self.lines.last().is_some_and(|line| !line.is_empty()) {
            self.lines.push(String::new());
        }
    }
}
