//! Numbers as people type them.

use crate::text::clip;

/// Why a text is not one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    NotANumber,
    /// `1,000` is one in some countries and a thousand in others.
    AmbiguousComma,
    NotFinite,
    /// `3/4 = 0.6`.
    FormsDisagree,
}

impl Unreadable {
    pub fn explain(self, text: &str) -> String {
        let text = clip(text.trim(), 40);
        match self {
            Self::NotANumber => {
                format!("`{text}` is not a number; work it out, and write it like 2.5, 5/2 or 25%")
            }
            Self::NotFinite => format!("`{text}` is not a finite number"),
            Self::FormsDisagree => format!("the two sides of `{text}` differ; keep the one that you mean"),
            Self::AmbiguousComma => format!(
                "the comma in `{text}` is ambiguous; write {} if it marks thousands, or {} if it marks decimals",
                text.replace(',', ""),
                text.replace(',', ".")
            ),
        }
    }
}

/// Reads a decimal, a fraction of two decimals, or a percentage of either.
pub fn read(text: &str) -> Result<f64, Unreadable> {
    let text = text.trim();
    let (text, divisor) = text.strip_suffix(['%', '％']).map_or((text, 1.0), |rest| (rest, 100.0));
    let number = match text.split_once(['/', '⁄', '∕']) {
        Some((above, below)) => decimal(above)? / decimal(below)?,
        None => decimal(text)?,
    };
    finite(number / divisor)
}

fn finite(number: f64) -> Result<f64, Unreadable> {
    if number.is_finite() { Ok(number) } else { Err(Unreadable::NotFinite) }
}

fn decimal(text: &str) -> Result<f64, Unreadable> {
    let text = text.trim().replace(['−', '–', '‐', '‑', '﹣', '－'], "-");
    let (sign, digits) = match text.strip_prefix('-') {
        Some(rest) => (-1.0, rest.trim_start()),
        None => (1.0, text.strip_prefix('+').unwrap_or(&text)),
    };
    if digits.starts_with(['-', '+']) {
        return Err(Unreadable::NotANumber);
    }
    let number = digits.parse().or_else(|_| plain(digits)?.parse().map_err(|_| Unreadable::NotANumber))?;
    finite(sign * finite(number)?)
}

/// Takes out the marks between thousands, and makes the decimal mark a point.
fn plain(digits: &str) -> Result<String, Unreadable> {
    let is_grouped = |whole: &str, mark: char| {
        let mut groups = whole.split(mark);
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        whole.contains(mark)
            && groups
                .next()
                .is_some_and(|g| (1..=3).contains(&g.len()) && is_digits(g) && !g.starts_with('0'))
            && groups.all(|group| group.len() == 3 && is_digits(group))
    };
    if digits.matches(',').count() == 1 && is_grouped(digits, ',') {
        return Err(Unreadable::AmbiguousComma);
    }
    for mark in [',', '.', '_', ' ', '\u{a0}', '\u{202f}', '\''] {
        let whole = digits.split(|c| c != mark && (c == '.' || c == ',')).next().unwrap_or(digits);
        if is_grouped(whole, mark) {
            return Ok(whole.replace(mark, "") + &digits[whole.len()..].replace(',', "."));
        }
    }
    Ok(digits.replace(',', "."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_spelling() {
        for text in [
            "0.75",
            ".75",
            "3/4",
            "75%",
            "75 %",
            "7.5e-1",
            "0,75",
            "0,750",
            " 1.5 / 2 ",
            "1,5/2",
            "+.75",
            "−3/−4",
        ] {
            assert_eq!(read(text), Ok(0.75), "{text}");
        }
        for text in ["1,234.5", "1.234,5", "1 234,5", "1_234.5", "1234,500"] {
            assert_eq!(read(text), Ok(1234.5), "{text}");
        }
        assert_eq!(read("1,000,000"), Ok(1e6));
        assert_eq!(read("−7.5e−1"), Ok(-0.75));
    }

    #[test]
    fn refuses_what_is_not_one_number() {
        assert_eq!(read("1,000"), Err(Unreadable::AmbiguousComma));
        assert_eq!(read("-1,414"), Err(Unreadable::AmbiguousComma));
        for text in ["nan", "inf", "1/0", "1e999", "1/inf"] {
            assert_eq!(read(text), Err(Unreadable::NotFinite), "{text}");
        }
        for text in ["", "%", "--1", "1 1/2", "1/2/3", "1, 9", "1,2,3", "sqrt(2)", "0x10", "1 2"] {
            assert_eq!(read(text), Err(Unreadable::NotANumber), "{text}");
        }
    }
}
