//! What Canvas and Moodle say in the names of the files they hand out.

/// Where a submission came from, which says what its id means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The id is the name of a folder or zip.
    Plain,
    /// The id is the gradebook's `ID`.
    Canvas,
    /// The id is the worksheet's `Identifier`, and means nothing in another assignment.
    Moodle,
    /// The id is a student number or an email.
    Gradescope,
}

/// An LMS's name for one file or folder, taken apart.
#[derive(Debug, PartialEq)]
pub struct Label {
    pub origin: Origin,
    pub id: String,
    pub person: String,
    pub late: Option<bool>,
    /// The student's own name for the file.
    pub file: String,
    /// What a feedback file's name must start with for the LMS to hand it back.
    pub stamp: String,
}

/// Reads `Ana Lee_3107_assignsubmission_file`, which a flat download follows with `_answers.toml`.
pub fn moodle(name: &str) -> Option<Label> {
    let (who, rest) = name.split_once("_assignsubmission_")?;
    let (person, id) = who.rsplit_once('_').filter(|(_, id)| is_number(id)).unwrap_or((who, who));
    let file = rest.split_once('_').map_or("", |(_, file)| file);
    let joint = if file.is_empty() { "/" } else { "_" };
    let stamp = format!("{who}_assignsubmission_file{}{joint}", if rest.ends_with('_') { "_" } else { "" });
    let (id, person, file) = (id.to_owned(), person.to_owned(), file.to_owned());
    Some(Label { origin: Origin::Moodle, id, person, late: None, file, stamp })
}

/// Reads `leeana_LATE_5501_880123_answers.toml`, and the forms for typed text and anonymous marking.
pub fn canvas(name: &str) -> Option<Label> {
    let words: Vec<&str> = name.split('_').collect();
    let is_anonymous = matches!(words[..], ["anon", ..] | ["LATE", "anon", ..]);
    let (at, file_at) = (1..words.len()).find_map(|at| match words[at..] {
        [id, ..] if !(is_number(id) || is_anonymous && words[at - 1] == "anon") => None,
        // A group called `team_1`: its number is not the user's.
        [group, id, upload, _, ..]
            if group.len() <= 2 && is_number(id) && is_number(upload) && upload.len() > 2 =>
        {
            None
        }
        // A number that starts with zero is part of a date.
        [_, upload, _, ..] if is_number(upload) && !upload.starts_with('0') => Some((at, at + 2)),
        [_, "text.html" | "link.html"] => Some((at, at + 1)),
        _ => None,
    })?;
    let (marker, person): (Vec<&str>, Vec<&str>) = words[..at].iter().partition(|word| **word == "LATE");
    Some(Label {
        origin: Origin::Canvas,
        id: if is_anonymous { format!("anon_{}", words[at]) } else { words[at].to_owned() },
        person: if is_anonymous { String::new() } else { person.join("_") },
        late: Some(!marker.is_empty()),
        file: words[file_at..].join("_"),
        stamp: format!("{}_", words[..file_at].join("_")),
    })
}

/// Whether this is an id from Canvas's anonymous marking, in which letter case tells students apart.
pub fn is_anonymous(id: &str) -> bool {
    id.starts_with("anon_")
}

/// Whether a text is all digits.
pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn facts(label: Option<Label>) -> String {
        label.map_or("none".into(), |l| format!("{}|{}|{:?}|{}|{}", l.id, l.person, l.late, l.file, l.stamp))
    }

    #[test]
    fn reads_canvas_names() {
        for (name, expected) in [
            ("leeana_LATE_55_880_answers-1.toml", "55|leeana|Some(true)|answers-1.toml|leeana_LATE_55_880_"),
            ("de_la_o_5501_880_06_lab.py", "5501|de_la_o|Some(false)|06_lab.py|de_la_o_5501_880_"),
            ("team_1_5501_880123_data.py", "5501|team_1|Some(false)|data.py|team_1_5501_880123_"),
            ("leeana_5501_text.html", "5501|leeana|Some(false)|text.html|leeana_5501_"),
            ("LATE_anon_x7Kq2_880_data.py", "anon_x7Kq2||Some(true)|data.py|LATE_anon_x7Kq2_880_"),
            ("lee_5501.zip", "none"),
            ("grades_2026_01_15.csv", "none"),
        ] {
            assert_eq!(facts(canvas(name)), expected);
        }
    }

    #[test]
    fn reads_moodle_names() {
        for (name, expected) in [
            ("A L_31_assignsubmission_file", "31|A L|None||A L_31_assignsubmission_file/"),
            ("A L_31_assignsubmission_file_", "31|A L|None||A L_31_assignsubmission_file_/"),
            ("A L_31_assignsubmission_file_my_lab.py", "31|A L|None|my_lab.py|A L_31_assignsubmission_file_"),
            ("A L_31_assignsubmission_onlinetext", "31|A L|None||A L_31_assignsubmission_file/"),
            ("A L_31", "none"),
        ] {
            assert_eq!(facts(moodle(name)), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_file_name_changes_whose_it_is(file in r"(_|[0-9]{1,7}|LATE|anon|text\.html|\PC){1,9}") {
            let label = canvas(&format!("leeana_5501_880123_{file}")).unwrap();
            prop_assert_eq!((label.id.as_str(), label.late, &label.file), ("5501", Some(false), &file));
            let label = moodle(&format!("Ana Lee_3107_assignsubmission_file_{file}")).unwrap();
            prop_assert_eq!((label.id.as_str(), &label.file), ("3107", &file));
        }
    }
}
