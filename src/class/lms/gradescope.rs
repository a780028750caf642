//! Who handed in each folder of a Gradescope export.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::{DateTime, NaiveDateTime};
use yaml_rust2::parser::{Event, Parser};

/// The file beside the folders that names their submitters.
pub const METADATA: &str = "submission_metadata.yml";

#[derive(Debug, Default, PartialEq)]
pub struct Submitter {
    pub name: String,
    pub sid: String,
    pub email: String,
}

#[derive(Debug, Default)]
pub struct Upload {
    pub submitters: Vec<Submitter>,
    /// In seconds.
    pub time: Option<i64>,
}

fn seconds(text: &str) -> Option<i64> {
    let text = text.replacen('T', " ", 1).replace('Z', "+00:00");
    let zoned = DateTime::parse_from_str(&text, "%Y-%m-%d %H:%M:%S%.f %:z").map(|time| time.timestamp());
    zoned
        .or_else(|_| {
            NaiveDateTime::parse_from_str(&text, "%Y-%m-%d %H:%M:%S%.f")
                .map(|time| time.and_utc().timestamp())
        })
        .ok()
}

/// The uploads by folder. Events are read in place of a tree, because the file also holds every
/// earlier autograder result, and because a tree would turn the student number `0042` into 42.
pub fn uploads(yaml: &str) -> Result<BTreeMap<String, Upload>> {
    enum Level {
        List,
        Map { key: Option<String> },
    }
    let mut found: BTreeMap<String, Upload> = BTreeMap::new();
    let (mut parser, mut levels) = (Parser::new_from_str(yaml), Vec::new());
    loop {
        let (event, _) = parser.next_token()?;
        if let (Event::Scalar(text, ..), [Level::Map { key: Some(folder) }, Level::Map { key: Some(key) }]) =
            (&event, &levels[..])
            && key == ":created_at"
        {
            found.entry(folder.clone()).or_default().time = seconds(text);
        }
        let within = match &levels[..] {
            [Level::Map { key: Some(folder) }, Level::Map { key: Some(list) }, Level::List, rest @ ..]
                if list == ":submitters" =>
            {
                Some((&mut found.entry(folder.clone()).or_default().submitters, rest))
            }
            _ => None,
        };
        match (&event, within) {
            (Event::MappingStart(..), Some((people, []))) => people.push(Submitter::default()),
            (Event::Scalar(text, ..), Some((people, [Level::Map { key: Some(key) }]))) => {
                match (key.as_str(), people.last_mut()) {
                    _ if matches!(text.as_str(), "~" | "null") => {}
                    (":name", Some(person)) => person.name = text.trim().to_owned(),
                    (":sid", Some(person)) => person.sid = text.trim().to_owned(),
                    (":email", Some(person)) => person.email = text.trim().to_owned(),
                    _ => {}
                }
            }
            _ => {}
        }
        let finished = match event {
            Event::StreamEnd => return Ok(found),
            Event::MappingStart(..) => {
                levels.push(Level::Map { key: None });
                continue;
            }
            Event::SequenceStart(..) => {
                levels.push(Level::List);
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => {
                levels.pop();
                String::new()
            }
            Event::Scalar(text, ..) => text,
            _ => String::new(),
        };
        // In a map, keys and values take turns.
        if let Some(Level::Map { key }) = levels.last_mut() {
            *key = key.is_none().then_some(finished);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_submitters_and_nothing_that_only_looks_like_one() {
        let yaml = "---\nsubmission_1:\n  :created_at: &1 2026-03-02 18:04:05 Z\n  :seen: *1\n  :results:\n    \
                    output: |\n      :submitters:\n      - :name: Nobody\n  :submitters:\n  - :name: Ana Lee\n    \
                    :sid: 0042\n  - :name: \"N\\xFA\\xF1ez\"\n    :sid:\n    :email: j@example.edu\n\
                    submission_2:\n  :submitters: []\n";
        let found = uploads(yaml).unwrap();
        let ana = Submitter { name: "Ana Lee".into(), sid: "0042".into(), email: String::new() };
        let jose = Submitter { name: "Núñez".into(), sid: String::new(), email: "j@example.edu".into() };
        assert_eq!(found["submission_1"].submitters, [ana, jose]);
        assert_eq!(found["submission_1"].time, Some(1_772_474_645));
        assert_eq!(found["submission_2"].submitters, []);
    }
}
