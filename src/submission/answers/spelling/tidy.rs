//! Takes off what comes along when an answer is pasted from a console, a document or a chat.

use unicode_normalization::UnicodeNormalization;

use crate::text::{is_fence, is_invisible};

/// Calls that Python and R print around a list. `np.` or another module's name may stand before them.
const LIST_TYPES: [&str; 5] = ["array", "c", "tensor", "list", "Index"];
/// The start of each name that they print around a single value, such as `float64`.
const VALUE_TYPES: [&str; 6] = ["float", "int", "uint", "str_", "bool_", "Decimal"];
const MAX_DEPTH: usize = 8;

/// LaTeX that changes only how a number looks, and other spellings of one sign.
const REPLACED: [(&str, &str); 17] = [
    ("\\dfrac", "\\frac"),
    ("\\tfrac", "\\frac"),
    ("\\left", ""),
    ("\\right", ""),
    ("\\(", ""),
    ("\\)", ""),
    ("\\,", " "),
    ("\\%", "%"),
    ("\\$", "$"),
    ("{,}", ","),
    ("\\approx", "≈"),
    ("\\times", "×"),
    ("\\cdot", "×"),
    ("⁄", "/"),
    ("∕", "/"),
    ("np.True_", "True"),
    ("np.False_", "False"),
];

pub fn tidied(text: &str) -> String {
    // Most answers are a plain number, or a list of them.
    if text.bytes().all(|byte| byte.is_ascii_digit() || b" \n,-./[]".contains(&byte))
        && !text.contains("[1] ")
    {
        return text.trim().to_owned();
    }
    let text = REPLACED.iter().fold(plain_characters(text), |text, (from, to)| text.replace(from, to));
    let text = text.lines().filter(|line| !is_fence(line)).collect::<Vec<_>>().join("\n");
    let mut text = text.trim();
    while let Some(inner) =
        ["`", "**", "$"].iter().find_map(|mark| text.strip_prefix(mark)?.strip_suffix(mark))
    {
        text = inner.trim();
    }
    // R numbers the first item that it prints.
    let items = text.strip_prefix("[1] ").filter(|rest| !rest.trim_start().starts_with(['[', ',']));
    without_types(items.unwrap_or(text), 0)
}

/// NFKC normalisation, except that `1½` becomes `1 1/2` and `10²` becomes `10^2`, not `11/2` and `102`.
fn plain_characters(text: &str) -> String {
    let (mut spaced, mut was_raised) = (String::new(), false);
    for c in text.chars().filter(|c| !is_invisible(*c)) {
        let is_raised = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻".contains(c);
        match c {
            '¼'..='¾' | '⅐'..='⅞' if spaced.ends_with(|c: char| c.is_ascii_digit()) => spaced.push(' '),
            _ if is_raised && !was_raised => spaced.push('^'),
            '₀'..='₉' => spaced.push('_'),
            _ => {}
        }
        spaced.push(c);
        was_raised = is_raised;
    }
    spaced.nfkc().map(|c| if "−–‐‑".contains(c) { '-' } else { c }).collect()
}

/// `array([np.float64(1.0), 9], dtype=object)` as `[1.0, 9]`, and `Fraction(3, 4)` as `3/4`.
fn without_types(text: &str, depth: usize) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('(').filter(|_| depth < MAX_DEPTH) {
        let kept = before.trim_end_matches(|c: char| c.is_alphanumeric() || "._".contains(c));
        let call = &before[kept.len()..];
        let name = call.rsplit('.').next().unwrap_or(call);
        let is_value =
            VALUE_TYPES.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit())) && name != "int";
        let is_type = is_value || name == "Fraction" || LIST_TYPES.contains(&name);
        let Some(end) = is_type.then(|| closing(after)).flatten() else {
            plain.extend([before, "("]);
            rest = after;
            continue;
        };
        let inside = without_types(&after[..end], depth + 1);
        let inside = inside.split("dtype").next().unwrap_or_default().trim().trim_end_matches(',');
        plain += kept;
        plain += &match name {
            "Fraction" => inside.replace(',', "/"),
            _ if is_value => inside.trim_matches('\'').to_owned(),
            _ if inside.starts_with('[') => inside.to_owned(),
            _ => format!("[{inside}]"),
        };
        rest = &after[end + 1..];
    }
    plain + rest
}

/// Where the bracket that was opened just before `text` is closed.
fn closing(text: &str) -> Option<usize> {
    let mut open = 1;
    text.bytes().position(|byte| {
        open += i32::from(byte == b'(') - i32::from(byte == b')');
        open == 0
    })
}
