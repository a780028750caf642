//! Changes one answer in the text of `answers.toml`, and leaves every other character as it is.

use super::scan::{self, Entry};
use super::{Keys, unescaped};
use crate::spec::Pack;

/// The file with `value` under `key` in an exercise's section. `None` if it would not read back as that and nothing
/// else changed, as when the key is given twice or a quote above it is never closed.
pub fn with_answer(file: &str, pack: &Pack, section: &str, key: &str, value: &str) -> Option<String> {
    let (keys, path, value) = (Keys::of(pack), format!("{section}.{key}"), value.trim());
    let is_prose = keys.find(&path).is_some_and(|key| key.is_written);
    let read = |text: &str| -> (Vec<Entry>, Vec<Entry>) {
        scan::toml(text, &keys).into_iter().partition(|entry| entry.path.eq_ignore_ascii_case(&path))
    };
    let (own, others) = read(file);
    let is_in_section =
        |entry: &&Entry| entry.path.to_lowercase().starts_with(&format!("{section}.").to_lowercase());
    let (span, before, after) = match (&own[..], others.iter().rfind(is_in_section)) {
        ([only], _) if only.loose.is_none() => {
            (only.span.clone(), String::new(), if file[only.span.end..].starts_with('#') { " " } else { "" })
        }
        ([], Some(last)) => {
            let end = file[last.span.end..].find('\n').map_or(file.len(), |length| last.span.end + length);
            (end..end, format!("\n{key} = "), "")
        }
        ([], None) => (file.len()..file.len(), format!("\n[\"{section}\"]\n{key} = "), "\n"),
        _ => return None,
    };
    let reads_back = |text: &String| {
        let (own, rest) = read(text);
        let is_value = |own: &Entry| {
            own.damage.is_none()
                && if own.escaped { unescaped(&own.text, is_prose) } else { own.text.clone() }.trim() == value
        };
        let facts = |entry: &Entry| (entry.path.clone(), entry.text.trim().to_owned(), entry.damage);
        matches!(&own[..], [only] if is_value(only)) && rest.iter().map(facts).eq(others.iter().map(facts))
    };
    spellings(value, is_prose)
        .map(|spelling| [&file[..span.start], &before, &spelling, after, &file[span.end..]].concat())
        .find(reads_back)
}

/// The ways to write a text as a TOML value, the plainest first.
fn spellings(value: &str, is_prose: bool) -> impl Iterator<Item = String> {
    let bare = Some(value.to_owned()).filter(|_| !is_prose);
    let quoted = ["\"", "'"].map(|quote| format!("{quote}{value}{quote}"));
    let long = ["\"\"\"", "'''"].map(|quotes| format!("{quotes}\n{value}\n{quotes}"));
    let means_it = move |spelling: &String| {
        let parsed = toml::de::DeValue::parse(spelling);
        parsed.is_ok_and(|parsed| parsed.get_ref().as_str().is_none_or(|text| text.trim() == value))
    };
    let escaped = serde_json::Value::from(value).to_string();
    bare.into_iter().chain(quoted).chain(long).filter(means_it).chain([escaped])
}

#[cfg(test)]
mod tests {
    use super::super::{Answers, AnswersFile};
    use super::*;
    use crate::reference::random::Stream;
    use crate::spec::Course;

    #[test]
    fn whatever_is_typed_reads_back_and_the_file_stays_toml_with_its_comments() {
        let pack = Course::BuiltIn.load("g15").unwrap();
        let pieces: Vec<&str> =
            "1|0,5|/|[|]|{|}|\"|'|\"\"\"|'''|\\|\\frac|\\n|#| |\n|é|“|scale = 2|[\"G15.02\"]|word|=|,"
                .split('|')
                .collect();
        let mut file =
            "# mine\n[\"G15.01\"]\nmean = \"\" # to do\n# above\nexplanation = \"\"  # later\n".to_owned();
        let mut stream = Stream::new(&["edits"]);
        for _ in 0..3_000 {
            let (section, key) =
                [("G15.01", "mean"), ("G15.01", "scale"), ("G15.01", "explanation"), ("G15.02", "true_sum")]
                    [stream.below(4)];
            let value: String = (0..stream.below(6)).map(|_| pieces[stream.below(pieces.len())]).collect();
            file = with_answer(&file, &pack, section, key, &value)
                .unwrap_or_else(|| panic!("{value:?} in {file}"));
            let answers = Answers::read(&AnswersFile { path: "", text: &file, is_json: false }, &pack);
            assert_eq!(answers.get(section, key).unwrap().text(), value.trim(), "{file}");
            assert!(file.parse::<toml::Table>().is_ok(), "{file}");
            assert!(
                ["# mine\n", " # to do\n# above\n", "  # later\n"]
                    .iter()
                    .all(|comment| file.contains(comment))
            );
        }
    }
}
