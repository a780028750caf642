//! One verdict as a paragraph, with its evidence.

use std::mem::discriminant;

use textwrap::core::display_width;

use super::{BOLD, DIM, Screen, colour, paint};
use crate::render::plain::{self, MAX_PROSE, one_line};
use crate::render::words::{self, Finding};
use crate::report::Evidence;
use crate::text::clip;

const INDENT: &str = "  ";
const GAP: &str = "    ";
/// The most characters of a typed answer that its heading repeats.
const MAX_ANSWER: usize = 32;
const MAX_PRINTED_LINES: usize = 12;

pub(super) fn describe(screen: &mut Screen, finding: &Finding) {
    let part = finding.part;
    let mut subject = paint(BOLD, &one_line(&finding.subject()));
    if let Some(answer) = words::typed_answer(part) {
        subject += &format!(" = {}", one_line(&clip(&answer, MAX_ANSWER)));
    }
    let style = colour(part.status);
    let mut heading = vec![subject, paint(style, &one_line(&words::verdict(part))), finding.points()];
    heading.extend(part.location.iter().map(|location| paint(DIM, &one_line(&location.to_string()))));
    screen.prose(&heading.join("  "), &format!("{} ", paint(style, words::sign(part.status))), INDENT);
    if !part.message.is_empty() {
        screen.prose(&plain::bounded(&part.message, MAX_PROSE), INDENT, INDENT);
    }
}

/// Code keeps its lines, so that it can be pasted. Tables stand side by side where they fit.
pub(super) fn evidence(screen: &mut Screen, evidence: &[Evidence]) {
    for run in evidence.chunk_by(|a, b| discriminant(a) == discriminant(b)) {
        let blocks: Vec<_> = run.iter().map(plain::evidence).collect();
        match run[0] {
            Evidence::Code { .. } => labelled(screen, &blocks),
            Evidence::Table { .. } => tables(screen, blocks),
            Evidence::Figure { .. } | Evidence::Image { .. } => {
                screen.prose("For a picture: --format html --output report.html", GAP, GAP)
            }
        }
    }
}

/// The first lines of what a program printed.
pub(super) fn printed(screen: &mut Screen, text: &str) {
    let text = plain::bounded(text.trim_end(), MAX_PROSE);
    text.lines().take(MAX_PRINTED_LINES).for_each(|line| screen.line(format!("{GAP}{line}").trim_end()));
    if text.lines().nth(MAX_PRINTED_LINES).is_some() {
        screen.line(&format!("{GAP}…"));
    }
}

fn labelled(screen: &mut Screen, blocks: &[(String, Vec<String>)]) {
    let width = blocks.iter().map(|(label, _)| display_width(label)).max().unwrap_or(0);
    for (label, lines) in blocks {
        if let [line] = &lines[..] {
            screen.line(&format!("{GAP}{}  {line}", paint(DIM, &plain::pad(label, width))));
            continue;
        }
        screen.line(&format!("{GAP}{}", paint(DIM, label)));
        for line in lines {
            screen.line(format!("{GAP}{INDENT}{line}").trim_end());
        }
    }
}

fn tables(screen: &mut Screen, tables: Vec<(String, Vec<String>)>) {
    let blocks: Vec<Vec<String>> = tables
        .into_iter()
        .map(|(label, rows)| [vec![paint(DIM, &format!("{label}:"))], rows].concat())
        .collect();
    // When the tables do not all fit in a row, the last two stay side by side: they are the ones to compare.
    let needed: usize = blocks.iter().map(|block| widest(block) + GAP.len()).sum();
    let (inputs, results) =
        blocks.split_at(if needed > screen.width { blocks.len().saturating_sub(2) } else { 0 });
    for line in [side_by_side(inputs, screen.width), side_by_side(results, screen.width)].concat() {
        screen.line(format!("{GAP}{line}").trim_end());
    }
}

fn side_by_side(blocks: &[Vec<String>], width: usize) -> Vec<String> {
    let mut bands: Vec<Vec<String>> = Vec::new();
    for block in blocks {
        match bands.last_mut() {
            Some(band) if widest(band) + widest(block) + 2 * GAP.len() <= width => {
                let left = widest(band);
                band.resize(band.len().max(block.len()), String::new());
                for (line, right) in band.iter_mut().zip(block) {
                    *line = format!("{}{GAP}{right}", plain::pad(line, left));
                }
            }
            _ => bands.push(block.clone()),
        }
    }
    bands.concat()
}

fn widest(lines: &[String]) -> usize {
    lines.iter().map(|line| display_width(line)).max().unwrap_or(0)
}
