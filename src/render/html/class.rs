//! The instructor's page for a whole class.

use std::cmp::Reverse;
use std::io::{self, Write};

use maud::{Markup, html};

use super::{Page, prose};
use crate::render::plain::one_line;
use crate::report::class::{Class, PartSummary, Standing, StudentRow, by_cause};
use crate::report::points::Points;
use crate::text::count;

const BINS: usize = 10;
/// The most entries in a list of mistakes, answers or students to look at.
const MAX_LISTED: usize = 12;
/// The rows that show before the reader asks for all. Laying out thousands takes seconds.
const FIRST_ROWS: usize = 300;

/// Writes the class as a page, to be saved beside `students/`. The rows go out one by one, as there may be very many.
pub fn class(class: &Class, to: &mut impl Write) -> io::Result<()> {
    let page = without_rows(class);
    let (top, bottom) = page.split_at(page.rfind("</tbody>").unwrap_or_default());
    to.write_all(top.as_bytes())?;
    for (position, row) in class.rows.iter().enumerate() {
        to.write_all(student(class, row, position < FIRST_ROWS).0.as_bytes())?;
    }
    to.write_all(bottom.as_bytes())
}

fn without_rows(class: &Class) -> String {
    let title = format!("{}: class results", class.title);
    let page = Page {
        title: &title,
        style: include_str!("class.css"),
        script: super::Script::Inline(include_str!("class.js")),
    };
    page.around(html! {
        header {
            h1 { (one_line(&class.title)) }
            ul.standings {
                @for standing in Standing::ALL {
                    @let number = class.with(standing).count();
                    @if number > 0 { li.(tone(standing)) { b { (number) } " " (standing.meaning()) } }
                }
            }
        }
        (attention(class))
        (distribution(class))
        div.pair {
            (ranking("Commonest mistakes", &class.parts, |part| &part.mistakes, |title| html! { (one_line(title)) }))
            (ranking("Shared answers with no known cause", &class.parts, |part| &part.unexplained, |answer| {
                html! { "answered " code { (one_line(answer)) } }
            }))
        }
        (coincidences(class))
        (parts(class))
        (students(class))
    })
}

/// The CSS class, a status's name, that gives a standing its colour.
fn tone(standing: Standing) -> &'static str {
    match standing {
        Standing::Final => "correct",
        Standing::Pending => "pending",
        Standing::Held => "wrong",
        Standing::Ungraded => "ungraded",
        Standing::Absent => "missing",
    }
}

fn attention(class: &Class) -> Markup {
    let groups = by_cause(class.with(Standing::Held).chain(class.with(Standing::Ungraded)));
    html! {
        @if !groups.is_empty() {
            section.card {
                h2 { "No score until you act" }
                ul {
                    @for (cause, rows) in groups.iter().take(MAX_LISTED) {
                        li {
                            (prose(&cause.shared_by(rows.len()))) br;
                            @for (position, row) in rows.iter().enumerate().take(MAX_LISTED) {
                                @if position > 0 { ", " }
                                b { (link(row)) } @if !row.name.is_empty() { " " (one_line(&row.name)) }
                            }
                            @if rows.len() > MAX_LISTED { " and " (rows.len() - MAX_LISTED) " more" }
                        }
                    }
                    @if groups.len() > MAX_LISTED { li { (groups.len() - MAX_LISTED) " more causes, in the table of students" } }
                }
            }
        }
    }
}

fn distribution(class: &Class) -> Markup {
    let mut scores: Vec<f64> = class.rows.iter().filter_map(|row| row.score).map(Points::as_f64).collect();
    scores.sort_by(f64::total_cmp);
    let (Some(lowest), Some(highest)) = (scores.first(), scores.last()) else { return html! {} };
    let median = f64::midpoint(scores[(scores.len() - 1) / 2], scores[scores.len() / 2]);
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    let edge = |bin: usize| class.max_score.share(bin as f64 / BINS as f64);
    let mut bins = [0; BINS];
    for score in &scores {
        bins[(1..BINS).filter(|bin| edge(*bin).as_f64() <= *score).count()] += 1;
    }
    let tallest = bins.into_iter().max().unwrap_or(1);
    html! {
        section {
            h2 { "Scores" @if class.with(Standing::Pending).next().is_some() { " so far" } }
            p {
                "Median " b { (Points::from(median)) } " of " (class.max_score) ", mean " (format!("{mean:.1}"))
                ", from " (lowest) " to " (highest) ", over " (count(scores.len(), "student")) "."
            }
            ol.histogram {
                @for (bin, students) in bins.into_iter().enumerate() {
                    li {
                        span.range { (edge(bin)) "–" wbr; (edge(bin + 1)) }
                        span.bar style=(format!("--share:{:.3}", students as f64 / tallest as f64)) {}
                        span { (students) span.unseen { " students" } }
                    }
                }
            }
            p.muted { "A score on a boundary counts in the higher range." }
        }
    }
}

fn ranking(
    heading: &str,
    parts: &[PartSummary],
    counts: fn(&PartSummary) -> &[(String, usize)],
    says: fn(&str) -> Markup,
) -> Markup {
    let mut entries: Vec<_> =
        parts.iter().flat_map(|part| counts(part).iter().map(move |(what, n)| (part, what, *n))).collect();
    entries.sort_by_key(|(.., students)| Reverse(*students));
    html! {
        section {
            h2 { (heading) }
            @if entries.is_empty() { p.muted { "None." } } @else {
                ol.ranking {
                    @for (part, what, students) in entries.into_iter().take(MAX_LISTED) {
                        li {
                            b { (percent(students, part.judged())) } " "
                            span {
                                (says(what)) " "
                                span.muted { (count(students, "student")) " in " (one_line(&part.exercise)) "." (one_line(&part.id)) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn coincidences(class: &Class) -> Markup {
    html! {
        @if !class.coincidences.is_empty() {
            section {
                h2 { "Answers that fit a classmate's numbers" }
                p.muted { "This says what agrees, not why. No score is changed by it." }
                ul {
                    @for each in &class.coincidences {
                        li {
                            "In " (one_line(&each.exercises.join(", "))) ", answers from " b { (one_line(&each.student)) }
                            " are wrong for their own numbers and right for those of " b { (one_line(&each.classmate)) } "."
                        }
                    }
                }
            }
        }
    }
}

fn parts(class: &Class) -> Markup {
    html! {
        section {
            h2 { "Success in each part" }
            p.muted {
                "The share with full points, of the students whose score in the part is known. "
                span.key.correct {} " full points " span.key.wrong {} " fewer " span.key.missing {} " no answer "
                span.key.pending {} " still open"
            }
            div.columns {
                @for parts in class.parts.chunk_by(|a, b| a.exercise == b.exercise) {
                    table.rates {
                        caption { (one_line(&parts[0].exercise)) }
                        @for part in parts { (rate(part)) }
                    }
                }
            }
        }
    }
}

fn rate(part: &PartSummary) -> Markup {
    let PartSummary { full, short, missing, open, .. } = *part;
    let counts = format!("{full} full points, {short} fewer, {missing} no answer, {open} open");
    html! {
        tr {
            th scope="row" { (one_line(&part.id)) }
            td {
                div.stack role="img" aria-label=(counts) title=(counts) {
                    @for (tone, students) in [("correct", full), ("wrong", short), ("missing", missing), ("pending", open)] {
                        @if students > 0 { span.(tone) style={ "flex:" (students) } {} }
                    }
                }
            }
            // While only blank answers have a score, 0% would mislead.
            td.number { @if open > 0 && full + short == 0 { "–" } @else { (percent(full, part.judged())) } }
        }
    }
}

fn students(class: &Class) -> Markup {
    let heading = |name: &str, is_number: bool| {
        html! {
            th.number[is_number] scope="col" { button type="button" { (one_line(name)) } }
        }
    };

    html! {
        section {
            h2 #students-heading { "Students" }
            p #controls hidden {
                label { "Filter " input #filter type="search"; } " "
                span #shown .muted role="status" {} " "
                button #all type="button" { "Show all" }
            }
            noscript { style { ".labcheck tr[hidden] { display: table-row }" } }
            div.scroll tabindex="0" role="region" aria-labelledby="students-heading" {
                table #students data-first=(FIRST_ROWS) {
                    thead { tr {
                        @for name in ["Student", "Name", "Status"] { (heading(name, false)) }
                        @for name in ["Score", "Pending"] { (heading(name, true)) }
                        @for name in &class.exercises { (heading(name, true)) }
                        (heading("Notes", false))
                    } }
                    tbody {}
                }
            }
        }
    }
}

fn student(class: &Class, row: &StudentRow, is_shown: bool) -> Markup {
    let points = |points: Option<Points>| html! { td.number { @if let Some(points) = points { (points) } } };
    html! {
        tr hidden[!is_shown] {
            th scope="row" { (link(row)) }
            td { (one_line(&row.name)) }
            td.(tone(row.standing)) { (row.standing) @if row.late == Some(true) { ", late" } }
            (points(row.score))
            (points(row.pending))
            @for at in 0..class.exercises.len() { (points(row.exercises.get(at).copied().flatten())) }
            td { (prose(&row.remarks())) }
        }
    }
}

/// A link to the student's report. Folder names need no URL escaping, except for spaces, which browsers accept.
fn link(row: &StudentRow) -> Markup {
    html! {
        @if let Some(folder) = &row.folder {
            a href={ "students/" (folder) "/report.html" } { (one_line(&row.id)) }
        } @else { (one_line(&row.id)) }
    }
}

fn percent(some: usize, all: usize) -> String {
    match 100.0 * some as f64 / all as f64 {
        _ if all == 0 => "–".to_owned(),
        share if some > 0 && share < 1.0 => "<1%".to_owned(),
        share if some < all && share > 99.0 => ">99%".to_owned(),
        share => format!("{share:.0}%"),
    }
}
