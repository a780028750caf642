//! One student's report.

use maud::{Markup, html};

use super::{Page, picture, prose};
use crate::render::plain::{self, MAX_EVIDENCE, MAX_PROSE, MAX_ROWS, bounded, one_line};
use crate::render::words::{self, Finding};
use crate::report::points::Points;
use crate::report::{Evidence, ExerciseReport, Kind, PartReport, Report, Status};

pub const STYLE: &str = include_str!("report.css");

/// The report as a page.
pub fn report(report: &Report) -> String {
    let score = words::score(report);
    let page = Page { title: &format!("{}: {score}", report.title), style: STYLE, ..Page::default() };
    page.around(html! {
        header {
            h1 { (one_line(&report.title)) }
            p.muted { (bounded(&words::numbers(report), MAX_PROSE)) }
            p.score { (score) }
            (meter(report))
            @for sentence in words::open_points(report) { p { (sentence) } }
            @for remark in words::remarks(report) { p.note { (prose(remark)) } }
        }
        @for each in &report.exercises { (exercise(each)) }
        @if !report.printed.is_empty() { (code("printed by your code at its top level", &report.printed)) }
        (footer(report))
    })
}

/// The verdicts alone, for a question that is checked from a notebook's cell.
pub fn under_a_cell(report: &Report) -> String {
    let style = concat!(
        include_str!("report.css"),
        ".labcheck:has(> .brief) { font-size: 14px; margin: 0; padding: 0 }\n",
        ".labcheck .brief { list-style: none; margin: 0; padding: 0 }\n",
        ".labcheck .brief li:first-child { border: 0 }\n",
    );
    Page { title: &report.title, style, ..Page::default() }.around(html! {
        ul.parts.brief { @for each in report.exercises.iter().flat_map(words::findings) { (finding(&each, &names(&each))) } }
        @if !report.printed.is_empty() { (code("printed by your code at its top level", &report.printed)) }
        @for remark in words::remarks(report) { p.muted { (prose(remark)) } }
    })
}

/// The page of a run that made no report.
pub fn failure(cause: &str) -> String {
    let title = "labcheck could not grade this submission";
    Page { title, ..Page::default() }.around(html! { h1 { (title) } pre { (bounded(cause, MAX_EVIDENCE)) } })
}

/// Points earned and points still open, as shares of a bar. The text beside it says the same.
fn meter(report: &Report) -> Markup {
    let shares = [("correct", report.score), ("pending", report.pending), ("ungraded", report.ungraded)];
    html! {
        div.meter aria-hidden="true" {
            @for (class, points) in shares {
                @if points > Points::ZERO {
                    @let percent = 100.0 * points.as_f64() / report.max_score.as_f64();
                    span.(class) style=(format!("width:{percent:.1}%")) {}
                }
            }
        }
    }
}

/// An exercise with nothing to read in it starts folded.
fn exercise(exercise: &ExerciseReport) -> Markup {
    let status = words::exercise_status(exercise);
    let commented = exercise.parts.iter().any(|part| part.status == Status::Marked);
    html! {
        details.card open[commented || !status.is_settled()] {
            summary.(status) {
                span.sign role="img" aria-label=(status) { (words::sign(status)) }
                h2 { (one_line(&exercise.id)) " " (one_line(&exercise.title)) }
                span.points { (words::exercise_points(exercise)) }
            }
            ul.parts { @for each in words::findings(exercise) { (finding(&each, &names(&each))) } }
        }
    }
}

fn names(finding: &Finding) -> String {
    finding.parts().map(|part| one_line(&part.id)).collect::<Vec<_>>().join(", ")
}

/// One part's verdict, for a page that has its own heading for it if `name` is empty.
pub fn part_line(name: &str, part: &PartReport) -> Markup {
    let exercise = ExerciseReport::default();
    html! { ul.parts { (finding(&Finding { exercise: &exercise, part, others: Vec::new() }, name)) } }
}

fn finding(finding: &Finding, name: &str) -> Markup {
    let part = finding.part;
    let answer = part.answer.as_deref().filter(|_| !name.is_empty());
    let is_told = !part.message.is_empty() && (part.status != Status::Correct || part.has_remark);
    html! {
        li.(part.status) {
            div.head {
                span.sign aria-hidden="true" { (words::sign(part.status)) }
                span.what {
                    b { (name) }
                    @if let Some(answer) = answer.and(words::typed_answer(part)) {
                        " = " code { (bounded(&answer, MAX_PROSE)) }
                    }
                    " " span.verdict { (one_line(&words::verdict(part))) }
                    @if let Some(location) = part.location.as_ref().filter(|_| !part.status.is_settled()) {
                        " " span.muted { (one_line(&location.to_string())) }
                    }
                }
                span.points { (finding.points()) }
            }
            @if is_told { p { (prose(&part.message)) } }
            @match (part.kind, answer) {
                (Kind::Written, Some(answer)) => blockquote { (bounded(answer.trim(), MAX_EVIDENCE)) },
                (Kind::Sql, Some(query)) => (code("your query", query)),
                _ => {}
            }
            @for run in part.evidence.chunk_by(|a, b| std::mem::discriminant(a) == std::mem::discriminant(b)) {
                div.figures[!matches!(run[0], Evidence::Code { .. })] { @for piece in run { (evidence(piece)) } }
            }
        }
    }
}

pub fn evidence(evidence: &Evidence) -> Markup {
    match evidence {
        Evidence::Code { label, text } => code(label, text),
        Evidence::Figure { label, figure } => {
            html! { figure { figcaption { (one_line(label)) } (picture(figure)) } }
        }
        Evidence::Image { label, media_type, base64 } => html! {
            figure { figcaption { (one_line(label)) } img src={ "data:" (media_type) ";base64," (base64) } alt=(one_line(label)); }
        },
        Evidence::Table { label, columns, rows, wrong } => html! {
            div.scroll {
                table {
                    caption { (one_line(label)) }
                    thead { tr { @for column in columns { th scope="col" { (one_line(column)) } } } }
                    tbody {
                        @for (row, cells) in rows.iter().enumerate().take(MAX_ROWS) {
                        tr {
                            @for (column, cell) in cells.iter().enumerate() {
                                @let is_wrong = wrong.contains(&[row, column]);
                                td.wrong[is_wrong] { (one_line(cell)) @if is_wrong { " " span role="img" aria-label="wrong" { "✗" } } }
                            }
                        }
                    }
                        @if let Some(remark) = plain::table_remark(rows.len()) {
                            tr { td.muted colspan=(columns.len().max(1)) { (remark) } }
                        }
                    }
                }
            }
        },
    }
}

fn code(label: &str, text: &str) -> Markup {
    html! { figure { figcaption { (one_line(label)) } pre { (bounded(text.trim_end(), MAX_EVIDENCE)) } } }
}

fn footer(report: &Report) -> Markup {
    let files: Vec<String> = report.files.iter().map(|file| one_line(file)).collect();
    let guards: Vec<String> = report.protections.iter().map(ToString::to_string).collect();
    html! {
        footer.muted {
            @if !files.is_empty() { "Files graded: " (files.join(", ")) ". " }
            @if !guards.is_empty() { "Protections around the code: " (guards.join(", ")) "." }
        }
    }
}
