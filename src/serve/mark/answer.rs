//! One answer, with all that a marker needs beside it.

use std::time::Duration;

use anyhow::{Context, Result};
use itertools::Itertools;
use maud::{Markup, html};
use serde_json::{Value as Json, json};
use similar::{ChangeTag, TextDiff};

use super::controls::{View, button, field, go, key_cap};
use super::place::Place;
use crate::class::marking::{Answer, Item, Mark, Outline, Question};
use crate::course::handout;
use crate::render::html::{evidence, prose};
use crate::render::sheet::body;
use crate::report::points::Points;
use crate::report::{Kind, PartReport};
use crate::spec::instance::Instance;
use crate::text::{count, single_spaced};

/// The most near-identical answers on one screen. A mark is only ever shared with those that are shown.
const MAX_ALIKE: usize = 20;
/// An answer starts ticked if it has this share of the words, in the same order.
const CLOSE: f32 = 0.85;
const MAX_STUDENTS_NAMED: usize = 5;
/// Past this, a comparison settles for marking more as different than is.
const DIFF_TIME: Duration = Duration::from_millis(5);

pub fn draw(view: &View<'_>, key: &str) -> Result<Markup> {
    let (marking, outline) = (view.marking, Outline::new(&view.marking.pack));
    let (question, at) = marking.find(key).context("this answer has gone")?;
    let question = &marking.questions[question];
    let (answer, (exercise, part)) = (&question.answers[at], outline.parts[question.part]);
    let report = marking.student(answer.students[0])?.2.unwrap_or_default();
    let reported = report.parts().nth(question.part).map(|(_, part)| part);
    let instance = Instance::new(&marking.pack, exercise, report.student.as_deref())?;
    let step =
        |to: Option<usize>| to.and_then(|to| question.answers.get(to)).map(|own| go(&Place::answer(own)));
    let (marked, total) = marking.progress(std::slice::from_ref(question));
    let working = handout::working(&instance, part)?;
    Ok(html! {
        div.row {
            h1.wide tabindex="-1" { (outline.name(question.part)) " " span.muted { "answer " (at + 1) " of " (question.answers.len()) } }
            span.muted { (marked) " of " (total) " marked" }
            (button("Back", "k", step(at.checked_sub(1))))
            (button("Forward", "j", step(Some(at + 1))))

        }
        div.columns {
            div {
                div.ask { (body(&handout::ask(&instance, part)?)) }
                (written(view, answer, reported))
                (alike(view, question, at, reported.is_some_and(|part| part.basis.is_some())))
            }
            div {
                (marks(view, question, answer))
                details #problem.card open {
                    summary { "The problem" @if exercise.variant.is_some() && report.student.is_some() { ", with this student’s numbers" } }
                    (body(&handout::prompt(&instance)?))
                }
                @if !working.markdown.trim().is_empty() {
                    details #working.card open { summary { "Worked solution" } (body(&working)) }
                }
            }
        }
    })
}

fn written(view: &View<'_>, answer: &Answer, reported: Option<&PartReport>) -> Markup {
    let students = answer.students.iter().take(MAX_STUDENTS_NAMED);
    let is_code = reported.is_some_and(|part| part.kind != Kind::Written || part.basis.is_some());
    html! {
        section.card aria-label="The answer" {
            @if is_code { pre #answer { (answer.text) } } @else { p #answer.text dir="auto" { (answer.text) } }
            @for piece in reported.iter().flat_map(|part| &part.evidence) { (evidence(piece)) }
            @if let Some(guidance) = &answer.guidance { p.note { (prose(guidance)) } }
            p.muted {
                @if answer.students.len() > 1 { b { (answer.students.len()) " students gave this answer, and get the same mark: " } }
                @for (index, student) in students.enumerate() { @if index > 0 { ", " } (view.link_to(*student)) }
                @if answer.students.len() > MAX_STUDENTS_NAMED { " and others" }
            }
        }
    }
}

fn edit(answer: &Answer, mut details: Json) -> Json {
    (details["do"], details["key"]) = ("edit".into(), answer.keys[0].as_str().into());
    details
}

fn in_words(mark: &Mark, items: &[Item]) -> String {
    let ticked = items.iter().filter(|item| mark.items.contains(&item.id)).map(|item| &item.text);
    [mark.to_string()].iter().chain(ticked).join("; ")
}

fn marks(view: &View<'_>, question: &Question, answer: &Answer) -> Markup {
    let marking = view.marking;
    let ((mark, rival), items) = (marking.mark(answer), marking.items(question.part));
    let (most, key) = (Outline::new(&marking.pack).points(question.part), &answer.keys[0]);
    let score = mark.score.map(|score| score.to_string()).unwrap_or_default();
    html! {
        section #marks.card aria-label="The mark" data-version=(marking.version(answer)) {
            @if let Some(rival) = rival {
                p.alert { "This answer was given two marks, each without the other in sight. Choose one." }
                @for (own, key, is_rival) in [(mark, "1", false), (rival, "2", true)] {
                    div.row { (button(&format!("Keep {}", in_words(own, &items)), key, edit(answer, json!({ "edit": "choose", "rival": is_rival })))) }
                }
            } @else {
                div.row {
                    b #mark.wide.correct[mark.score.is_some()] { @if score.is_empty() { "Not marked" } @else { (score) " of " (most) } }
                    (button("Full marks", "f", edit(answer, json!({ "edit": "full" }))))
                    (button("Zero", "0", edit(answer, json!({ "edit": "score", "score": "0" }))))
                }
                @for (index, item) in items.iter().enumerate() {
                    @let number = if index < 9 { (index + 1).to_string() } else { String::new() };
                    button.item id={ "item-" (item.id) } type="button" aria-pressed=(mark.items.contains(&item.id))
                        data-key=(number) data-do=(edit(answer, json!({ "edit": "tick", "item": item.id })).to_string()) {
                        (key_cap(&number)) span.wide { (prose(&item.text)) }
                        span.points { @if item.points > Points::ZERO { "+" } (item.points_of(most)) }
                    }
                }
                div.row {
                    form data-autosave data-do=(edit(answer, json!({ "edit": "score" })).to_string()) { (field(key, "score", "Plain score", "s", if mark.items.is_empty() { &score } else { "" })) }
                    form.wide data-autosave data-do=(edit(answer, json!({ "edit": "comment" })).to_string()) {
                        (field(key, "comment", "Comment for the student", "c", &single_spaced(&mark.comment)))
                    }
                }
                (item_forms(view, question.part, &items, most))
            }
        }
    }
}

fn item_forms(view: &View<'_>, part: usize, items: &[Item], most: Points) -> Markup {
    let version = view.marking.items_version(part);
    let request =
        |id: Option<&str>| json!({ "do": "item", "part": part, "version": version, "id": id }).to_string();
    let new = format!("new-{part}");
    html! {
        form.row data-do=(request(None)) {
            (field(&new, "text", "New item", "a", "")) (field(&new, "points", "Points", "", "")) button { "Add" }
        }
        @if !items.is_empty() {
            details #change {
                summary data-key="e" { (key_cap("e")) "Change the items" }
                p.muted { "Every answer that has an item follows it. Clear an item’s text to remove it." }
                @for (index, item) in items.iter().enumerate() {
                    @let form = format!("{part}-{}", item.id);
                    form.row data-do=(request(Some(&item.id))) {
                        (field(&form, "text", &format!("Item {}", index + 1), "", &item.text))
                        (field(&form, "points", "Points", "", &item.points_of(most).to_string()))
                        button { "Save" }
                    }
                }
            }
        }
    }
}

/// The others of this answer's group, the unmarked ones first.
fn alike(view: &View<'_>, question: &Question, at: usize, has_pictures: bool) -> Markup {
    let (marking, answer) = (view.marking, &question.answers[at]);
    // Like code that draws another picture is another answer.
    let others = question.answers.iter().enumerate().filter(|(place, own)| {
        *place != at && own.group == answer.group && (!has_pictures || own.setting == answer.setting)
    });
    let others = others.map(|(_, own)| own).sorted_by_key(|own| !marking.is_open(own)).collect_vec();
    let shown = &others[..others.len().min(MAX_ALIKE)];
    // Pictures, and figures from other numbers, can make the same words right for one student and wrong for another.
    let is_offered = |own: &&&Answer| marking.is_open(own) && own.setting == answer.setting;
    let compared = shown.iter().map(|own| (own, differences(&answer.text, &own.text)));
    let compared = compared.sorted_by(|(a, (_, near)), (b, (_, far))| {
        is_offered(b).cmp(&is_offered(a)).then(far.total_cmp(near))
    });
    // As when a late submission repeats an answer that is marked already.
    let model = compared.clone().find(|(own, (_, closeness))| {
        marking.is_open(answer)
            && !marking.is_open(own)
            && own.setting == answer.setting
            && *closeness >= CLOSE
    });
    let model = model.map(|(own, _)| *own);
    let offered = shown.iter().filter(is_offered).count();
    html! {
        @if !others.is_empty() {
            form #alike.card aria-label="Near-identical answers" data-do=(edit(answer, json!({ "edit": "share", "with": [] })).to_string()) {
                div.row {
                    b.wide { (count(others.len(), "near-identical answer")) @if others.len() > shown.len() { ", " (shown.len()) " shown" } }
                    @if offered > 0 {
                        button #key-g data-key="g" aria-keyshortcuts="g" disabled[marking.is_open(answer)] { (key_cap("g")) "Give the ticked ones this mark" }
                    }
                }
                @for (own, (text, closeness)) in compared {
                    div.other {
                        label {
                            @if is_offered(&own) { input type="checkbox" id={ (answer.keys[0]) "-" (own.keys[0]) } name="with" value=(own.keys[0]) checked[closeness >= CLOSE]; }
                            span.text dir="auto" { (text) }
                        }
                        p.muted {
                            (count(own.students.len(), "student")) " · "
                            @if let Some(score) = marking.mark(own).0.score {
                                "marked " (score) " · "
                                @if model.is_some_and(|model| model.keys == own.keys) {
                                    (button("Take its mark", "t", edit(own, json!({ "edit": "share", "with": [answer.keys[0]], "version": marking.version(own) })))) " · "
                                }
                            }
                            @else if own.setting != answer.setting { "other numbers, so mark it by itself · " }
                            (super::controls::link("open", &Place::answer(own)))
                        }
                    }
                }
            }
        }
    }
}

/// The second text with its differences marked, and the share of words that the two have in common.
fn differences(from: &str, to: &str) -> (Markup, f32) {
    // A word keeps its space, or every space between changed words would count as unchanged.
    let [from, to] = [from, to].map(|text| text.split_inclusive(char::is_whitespace).collect_vec());
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_slices(&from, &to);
    let marked = html! {
        @for (tag, run) in &diff.iter_all_changes().chunk_by(|change| change.tag()) {
            @let text: String = run.map(|change| change.value()).collect();
            @match tag {
                ChangeTag::Equal => (text),
                ChangeTag::Delete => del { (text) },
                ChangeTag::Insert => ins { (text) },
            }
        }
    };
    (marked, diff.ratio())
}
