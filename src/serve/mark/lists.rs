//! The screens that list things: questions, shared wrong answers, the class, and what was published.

use maud::{Markup, html};
use serde_json::json;

use super::controls::{View, button, field, link};
use super::place::{Place, held};
use crate::class::marking::{Outline, Ruling, SharedAnswer};
use crate::class::{self, Summary};
use crate::render::html::prose;
use crate::render::plain::{MAX_PROSE, bounded, one_line};
use crate::report::Kind;
use crate::report::class::Standing;
use crate::text::digest;
use crate::text::{count, sentence};

/// The most wrong answers that are listed, the commonest first.
const MAX_SHARED: usize = 100;

pub fn questions(view: &View<'_>) -> Markup {
    let (marking, outline) = (view.marking, Outline::new(&view.marking.pack));
    html! {
        h1 tabindex="-1" { "Questions" }
        p.muted { "Press " kbd { "n" } "to start, or open a question. Each button shows its key." }
        @if marking.questions.is_empty() { p { "No answer needs a marker." } } @else {
            div.card.scroll { table {
                thead { tr { th { "question" } th { "to mark" } th { "marked" } th { "different answers" } } }
                tbody { @for question in &marking.questions {
                    @let (marked, total) = marking.progress(std::slice::from_ref(question));
                    @let first = question.answers.iter().find(|own| marking.is_open(own)).unwrap_or(&question.answers[0]);
                    @let conflicts = question.answers.iter().filter(|own| marking.mark(own).1.is_some()).count();
                    tr {
                        td { (link(&outline.name(question.part), &Place::answer(first))) }
                        td {
                            (if outline.parts[question.part].1.kind == Kind::Written { "written answers" } else { "unreadable answers" })
                            @if conflicts > 0 { ", " b { (count(conflicts, "conflict")) } }
                        }
                        td { label { progress value=(marked) max=(total) {} " " (marked) " of " (total) } }
                        td { (question.answers.len()) }
                    }
                } }
            } }
        }
        (held_list(view))
    }
}

fn held_list(view: &View<'_>) -> Markup {
    let held: Vec<usize> = held(view.marking).collect();
    html! {
        @if !held.is_empty() {
            h2 { "Held for you to look at" }
            div.card { ul { @for at in held {
                li { (view.link_to(at)) ": " (prose(&view.marking.rows[at].causes.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))) }
            } } }
        }
    }
}

pub fn shared(view: &View<'_>) -> Markup {
    let (marking, outline) = (view.marking, Outline::new(&view.marking.pack));
    let credit = |own: &SharedAnswer| {
        marking.decisions().iter().find_map(|decision| match &decision.ruling {
            Ruling::Credit { exercise, part, answer, score, .. }
                if *answer == own.spelling && outline.find(exercise, part).ok() == Some(own.part) =>
            {
                Some((score, &decision.reason, &decision.id))
            }
            _ => None,
        })
    };
    html! {
        h1 tabindex="-1" { "Wrong answers that several students gave" }
        p.muted { "Credit goes to everyone who gave that answer and was marked wrong, in later downloads too. It never lowers a score." }
        @if marking.shared.is_empty() { p { "There are none." } }
        @for own in marking.shared.iter().take(MAX_SHARED) {
            @let form = format!("credit-{}-{}", own.part, digest([&own.spelling]));
            section.card {
                p { b { (outline.name(own.part)) } " = " code { (bounded(&own.spelling, MAX_PROSE)) } " from " (count(own.students, "student")) }
                p.muted { (prose(&own.message)) }
                @if outline.parts[own.part].0.variant.is_some() { p.muted { "Students who have their own numbers may have come to this in different ways." } }
                @if let Some((score, comment, id)) = credit(own) {
                    div.row {
                        span.wide { b { (score) "/" (outline.points(own.part)) } " " (prose(comment)) }
                        (button("Take back", "", json!({ "do": "withdraw", "id": id })))
                    }
                } @else {
                    form.row data-do=(json!({ "do": "credit", "part": own.part, "answer": own.spelling }).to_string()) {
                        (field(&form, "score", &format!("Score out of {}", outline.points(own.part)), "", ""))
                        (field(&form, "comment", "Comment for the students", "", ""))
                        button { "Give credit" }
                    }
                }
            }
        }
        @if marking.shared.len() > MAX_SHARED { p { "These are the " (MAX_SHARED) " commonest of " (marking.shared.len()) "." } }
    }
}

pub fn class(view: &View<'_>) -> Markup {
    html! {
        h1 tabindex="-1" { "Class" }
        p.muted { "Open a student to read their report, or to override a part." }
        (held_list(view))
        h2 { "Everyone" }
        div.card { ul.class { @for (at, row) in view.marking.rows.iter().enumerate() {
            li { (view.link_to(at)) @if row.standing == Standing::Absent { " " span.muted { "(absent)" } } }
        } } }
    }
}

pub fn publish(view: &View<'_>, published: Option<&Summary>) -> Markup {
    let marking = view.marking;
    let ((marked, total), held) = (marking.progress(&marking.questions), held(marking).count());
    let path = |name: &str| html! { code { (marking.folder().join(name).display()) } };
    html! {
        h1 tabindex="-1" { "Publish" }
        p { "This writes the gradebook, the LMS file and the feedback into " code { (marking.folder().display()) } ". Nothing is sent anywhere." }
        @if marked == total && held == 0 { p { "Everything is marked." } } @else {
            p.note {
                "Still open: " (count(total - marked, "unmarked answer")) " and " (count(held, "held submission"))
                ". Those students get no score in the LMS file until you are done."
            }
        }
        div.row { (button("Write the files", "y", json!({ "do": "publish" }))) }
        @if let Some(Summary { class, exported, warnings, .. }) = published {
            section.card {
                h2 { "Written" }
                ul {
                    @for standing in Standing::ALL {
                        @let students = class.with(standing).count();
                        @if students > 0 { li { (students) " " (standing.meaning()) } }
                    }
                }
                p { "Gradebook: " (path(class::GRADEBOOK)) }
                @if let Some(own) = exported.as_ref().filter(|own| own.scores > 0) {
                    p { "To import: " (path(own.file)) ", with " (count(own.scores, "final score")) " under “" (one_line(&own.heading)) "”" }
                }
                p { "To hand back: " (path(class::FEEDBACK)) }
                @for warning in warnings { p.note { (prose(&sentence(warning))) } }
            }
        } @else if marking.is_published() { p.muted { "The files have every mark so far." } }
    }
}
