//! `outputs.jsonl`: a lab's results, made by the student in any language.

use std::collections::HashMap;

use crate::run::call::{Call, Frame, MAX_REPLY_BYTES, Message, Outcome, Replies, weight};

pub const FILE: &str = "outputs.jsonl";

/// An outcome for every call, whether or not the file has a line for it.
pub fn read(path: &str, text: &str, calls: &[&Call]) -> Replies {
    let mut outcomes = HashMap::new();
    let mut lines_by_id: HashMap<&str, Option<(usize, &str)>> =
        calls.iter().map(|call| (call.id.as_str(), None)).collect();
    let unreadable = |line: usize, cause: &str| Outcome::Unreadable {
        cause: format!("Line {line} of {path} cannot be read: {cause}."),
        frames: vec![Frame { file: FILE.to_owned(), line, ..Frame::default() }],
    };
    // The first unreadable line with no id. It is reported for every call that has no line of its own.
    let mut nameless = None;
    let mut has_foreign_ids = false;
    let lines = text.lines().map(|line| line.trim().trim_end_matches(',')).zip(1..);
    for (line, number) in lines.filter(|(line, _)| !line.chars().all(|c| "[]".contains(c))) {
        let reply = if weight(line.as_bytes()) > MAX_REPLY_BYTES {
            Err("it is far too long".to_owned())
        } else {
            Message::read(line.as_bytes())
                .and_then(|message| Ok((message.id().to_owned(), message.outcome()?)))
        };
        let (id, outcome) = match reply {
            Ok(reply) => reply,
            Err(cause) => {
                let Some(id) = line.split(['"', '\'']).find(|word| lines_by_id.contains_key(word)) else {
                    nameless.get_or_insert_with(|| unreadable(number, &cause));
                    continue;
                };
                (id.to_owned(), unreadable(number, &cause))
            }
        };
        match lines_by_id.get_mut(id.as_str()) {
            None => has_foreign_ids = true,
            Some(Some((_, first))) if *first == line => {}
            Some(Some((first, _))) => {
                outcomes.insert(
                    id,
                    unreadable(number, &format!("line {first} gives another result for the same id")),
                );
            }
            Some(unseen) => {
                *unseen = Some((number, line));
                outcomes.insert(id, outcome);
            }
        }
    }
    let advice = if has_foreign_ids {
        "; some of its ids are not among those that `labcheck cases` gives you"
    } else {
        ""
    };
    for call in calls {
        let absent = || {
            Outcome::Unanswered(format!("{path} has no line for some calls of `{}`{advice}.", call.function))
        };
        outcomes.entry(call.id.clone()).or_insert_with(|| nameless.clone().unwrap_or_else(absent));
    }
    outcomes.into_iter().map(|(id, outcome)| (id, outcome.into())).collect()
}
