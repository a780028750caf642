//! The units that may follow a typed number. Other words could change its meaning, so a person reads those.

/// Units that are not plural nouns. `k`, `m` and `b` are left out, since they also mean thousands and more.
const UNITS: &str = "usd eur gbp chf cad aud inr jpy dollar euro pound $ € £ ¥ ₹ mm cm km ft mi kg mg g lb ml ms s sec min h hr \
                     day week month months year row unit point pt time times x × people children feet °c °f ° kb mb gb bit";
/// Plurals and other words that change a number's size, or make it a guess.
const NOT_UNITS: &str = "tens hundreds thousands millions billions trillions dozens lakhs crores halves thirds quarters cents \
                         pairs percents minus plus less unless perhaps towards upwards downwards squares roots hundred squared cubed \
                         millones milhões miles milliers milliards centaines cientos centavos centimes";
/// Words that may stand before the unit, beside those that end in "ed".
const ADJECTIVES: &str = "total us square distinct unique data standard";

fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// "rows", "joined rows", "USD".
pub fn is_unit(text: &str) -> bool {
    let text = text.to_lowercase();
    let words: Vec<&str> = text.split_whitespace().collect();
    let Some((noun, adjectives)) = words.split_last() else { return false };
    let is_word = |word: &str, ending| {
        word.len() > 3 && word.ends_with(ending) && word.chars().all(char::is_alphabetic)
    };
    let is_plural = is_word(noun, "s") && !noun.ends_with("ths");
    (is_among(noun, UNITS) || is_plural)
        && adjectives.iter().all(|word| is_among(word, ADJECTIVES) || is_word(word, "ed"))
        && !words.iter().any(|word| is_among(word, NOT_UNITS))
}
