//! An nbgrader source notebook. Its cells stay as they are, since labcheck reads nbgrader's marks in a master.

use anyhow::{Context, Result};
use itertools::Itertools;
use serde_json::Value as Json;

use super::ported::{Ported, Question, Test};
use crate::text::notebook::joined;

/// The lines outside the regions with this name, and those inside.
fn split(text: &str, region: &str) -> [String; 2] {
    let (mut sides, mut is_inside) = ([Vec::new(), Vec::new()], false);
    for line in text.lines() {
        match ["BEGIN", "END"].map(|word| line.contains(&format!("{word} {region}"))) {
            [false, false] => sides[usize::from(is_inside)].push(line),
            [begins, _] => is_inside = begins,
        }
    }
    sides.map(|lines| lines.join("\n"))
}

pub fn read(cells: &[Json]) -> Result<Ported> {
    let mut ported = Ported { grader: "nbgrader", cells: cells.to_vec(), ..Ported::default() };
    let mut ask = String::new();
    for (cell, number) in cells.iter().zip(1..) {
        let (text, keys, is_code) =
            (joined(&cell["source"]), &cell["metadata"]["nbgrader"], cell["cell_type"] == "code");
        let [is_graded, is_answer, is_task] = ["grade", "solution", "task"].map(|key| keys[key] == true);
        let [shown, scheme] = split(&text, "MARK SCHEME");
        if !is_code && !is_answer {
            ask = shown;
        }
        if !is_graded && !is_task {
            continue;
        }
        let tag =
            keys["grade_id"].as_str().with_context(|| format!("cell {number} is graded, and has no id"))?;
        let points = keys["points"].as_f64().or_else(|| keys["points"].as_str()?.trim().parse().ok());
        let points = points.with_context(|| format!("cell {number} is graded, and has no points"))?;
        let mut question = Question {
            id: ported.new_id(tag),
            tag: tag.to_owned(),
            ask: ask.clone(),
            points,
            ..Question::default()
        };
        if is_answer || is_task || !is_code {
            let [_, solution] = split(&text, "SOLUTION");
            question.criteria = [scheme, solution]
                .into_iter()
                .find(|own| !own.trim().is_empty())
                .unwrap_or(if is_answer { text } else { String::new() });
        } else {
            if text.lines().any(|line| line.starts_with('#') && line.contains("AUTOTEST")) {
                ported.notes.push(format!(
                    "the AUTOTEST lines of `{tag}` test nothing here, so give `{}` a `value` instead",
                    question.id
                ));
                question.criteria = "passes the AUTOTEST lines in the master".to_owned();
                ported.notes.push(format!("until then, a marker scores `{}`", question.id));
            } else {
                question.tests = tests(&text, points);
            }
        }
        ported.questions.push(question);
    }
    Ok(ported)
}

/// The whole cell earns the points. Students see its visible lines in their notebook, and can run them there.
fn tests(text: &str, points: f64) -> Vec<Test> {
    let code = text.lines().filter(|line| !line.contains(" HIDDEN TESTS")).join("\n");
    vec![Test {
        is_hidden: text.contains("BEGIN HIDDEN TESTS"),
        code,
        weight: points,
        gives_points: true,
        ..Test::default()
    }]
}
