//! The grammar of one typed number.
//!
//! ```text
//! number = [name "="] form {"=" form}                      the forms must agree
//! form   = [about] [sign] [currency] amount [percent] [unit]
//! amount = [whole] fraction | [decimal times] "10^" whole | decimal
//! ```

use winnow::ascii::{Caseless, dec_int, digit1, space0, space1};
use winnow::combinator::{alt, delimited, not, opt, peek, preceded, separated_pair, terminated};
use winnow::token::{one_of, rest, take_while};
use winnow::{ModalResult, Parser};

use super::units::is_unit;
use crate::compare::Closeness;
use crate::text::number::{self, Unreadable};
use crate::value::Value;

/// With one of these words, the text before an `=` is not just a name: `log x = 2` does not say that x is 2.
const QUALIFIERS: [&str; 12] =
    ["log", "ln", "sqrt", "exp", "not", "no", "or", "if", "than", "least", "most", "never"];

/// A form's value, or why its digits have none.
type Amount = Result<f64, Unreadable>;

pub fn number(text: &str) -> Result<Value, Unreadable> {
    let forms = without_name(text).split(['=', '≈']).map(unbracketed).filter(|form| !form.is_empty());
    let values: Vec<Value> = forms.map(value).collect::<Result<_, _>>()?;
    if let [only] = &values[..] {
        return Ok(only.clone());
    }
    // One form may be a rounding of another, as in `2/3 = 0.67`. The most precise one is the answer.
    let rounding = Closeness { digits: 2, ..Closeness::default() };
    let is_fullest = |fullest: &&Value| {
        values
            .iter()
            .all(|other| other.as_f64().zip(fullest.as_f64()).is_some_and(|(a, b)| rounding.accepts(a, b)))
    };
    let cause = if values.is_empty() { Unreadable::NotANumber } else { Unreadable::FormsDisagree };
    values.iter().find(is_fullest).cloned().ok_or(cause)
}

/// The text after a leading `x =`, `μ ≈` or `P(B|A) =`.
pub fn without_name(text: &str) -> &str {
    let Some((name, after)) = text.split_once(['=', '≈']) else { return text };
    let mut words = name
        .split(|c: char| c.is_whitespace() || "(){}|,&∩⇒→".contains(c))
        .filter(|word| !word.is_empty())
        .peekable();
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_alphabetic() || c == '\\')
            && word.chars().all(|c| c.is_alphanumeric() || "\\_'-\u{302}\u{304}".contains(c))
            && !QUALIFIERS.contains(&&*word.to_lowercase())
    };
    if words.peek().is_some() && words.all(is_word) { after } else { text }
}

fn unbracketed(text: &str) -> &str {
    let text = text.trim_matches(|c: char| c.is_whitespace() || "[]()\"'".contains(c));
    text.strip_suffix([',', ';', '.']).unwrap_or(text)
}

fn value(text: &str) -> Result<Value, Unreadable> {
    // A float would lose the last digits of a very large whole number. R writes `L` after a whole one.
    if let Ok(whole) = text.strip_suffix('L').unwrap_or(text).parse() {
        return Ok(Value::Int(whole));
    }
    let number = form.parse(text).unwrap_or_else(|_| number::read(text))?;
    if number.is_finite() { Ok(Value::whole_if_exact(number)) } else { Err(Unreadable::NotFinite) }
}

fn form(text: &mut &str) -> ModalResult<Amount> {
    let words = ["approximately", "approx.", "approx", "about", "roughly", "~"].map(Caseless);
    let about = opt((alt(words), space0));
    let currency = opt((one_of(['$', '€', '£', '¥', '₹']), space0));
    let percent = opt((space0, alt(("%", Caseless("percent"), Caseless("per cent")))));
    let unit = rest.verify(|unit: &str| unit.is_empty() || is_unit(unit));
    let (_, minus, _, amount, percent, _) =
        (about, opt(terminated('-', (space0, not(one_of(['+', '-']))))), currency, amount, percent, unit)
            .parse_next(text)?;
    let sign = if minus.is_some() { -1.0 } else { 1.0 };
    Ok(amount.map(|amount| sign * amount / if percent.is_some() { 100.0 } else { 1.0 }))
}

fn amount(text: &mut &str) -> ModalResult<Amount> {
    let proper = fraction.verify(|part| part.is_ok_and(|part| (0.0..1.0).contains(&part)));
    let gap = alt((space1, peek("\\")));
    let mixed = separated_pair(digit1.parse_to::<f64>(), gap, proper).map(|(whole, part)| Ok(whole + part?));
    let times = (space0, one_of(['*', 'x', '×', '·']), space0);
    let exponent = alt((delimited(one_of(['(', '{']), dec_int, opt(one_of([')', '}']))), dec_int));
    let power =
        (opt(terminated(decimal, times)), preceded(("10", space0, alt(("^", "**")), space0), exponent)).map(
            |(factor, exponent): (_, i32)| {
                number::read(&format!("{}e{exponent}", factor.unwrap_or(Ok(1.0))?))
            },
        );
    alt((mixed, fraction, power, decimal)).parse_next(text)
}

fn fraction(text: &mut &str) -> ModalResult<Amount> {
    let braced = || delimited(('{', space0), decimal, (space0, '}'));
    let latex = preceded("\\frac", (braced(), braced()));
    alt((latex, separated_pair(decimal, (space0, '/', space0), decimal)))
        .map(|(above, below)| Ok(above? / below?))
        .parse_next(text)
}

/// Digits with their marks for decimals and thousands, which [`number::read`] tells apart.
fn decimal(text: &mut &str) -> ModalResult<Amount> {
    let digits = || take_while(1.., ('0'..='9', '.', ',', '_', '\''));
    let groups = winnow::combinator::repeat::<_, _, (), _, _>(
        0..,
        (space1, digits().verify(|group: &str| group.len() >= 3)),
    );
    let exponent = opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1));
    (opt(one_of(['+', '-'])), digits(), groups, exponent).take().map(number::read).parse_next(text)
}
