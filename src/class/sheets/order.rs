//! Puts near-identical answers next to each other without comparing every pair. Each answer gets a
//! MinHash signature of its words, and joins an earlier answer whose signature mostly agrees.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Two answers are compared when their signatures agree throughout any one band.
const BANDS: usize = 12;
const BAND_WIDTH: usize = 3;
const SIGNATURE_LENGTH: usize = BANDS * BAND_WIDTH;
/// The share of their words that two answers need in common.
const MIN_OVERLAP: f64 = 0.55;

type Signature = [u32; SIGNATURE_LENGTH];

/// The positions of `answers` in the order in which to mark them.
pub fn alike_together(answers: &[&str]) -> Vec<usize> {
    alike(answers).concat()
}

/// The same, with each group of near-identical answers in a list of its own.
pub fn alike(answers: &[&str]) -> Vec<Vec<usize>> {
    let words: Vec<String> = answers.iter().map(|answer| words(answer)).collect();
    let mut order: Vec<usize> = (0..answers.len()).collect();
    order.sort_by_key(|&at| &words[at]);

    let mut leaders: Vec<Signature> = Vec::new();
    let mut by_band: HashMap<(usize, [u32; BAND_WIDTH]), usize> = HashMap::new();
    let mut groups = vec![0; answers.len()];
    for &at in &order {
        let signature = signature(&words[at]);
        let bands = signature.as_chunks().0.iter().copied().enumerate();
        let agreement =
            |leader: usize| leaders[leader].iter().zip(&signature).filter(|(a, b)| a == b).count();
        let closest =
            bands.clone().filter_map(|band| by_band.get(&band).copied()).max_by_key(|&at| agreement(at));
        groups[at] = match closest {
            Some(leader) if agreement(leader) as f64 >= MIN_OVERLAP * SIGNATURE_LENGTH as f64 => leader,
            _ => {
                by_band.extend(bands.map(|band| (band, leaders.len())));
                leaders.push(signature);
                leaders.len() - 1
            }
        };
    }
    order.sort_by_key(|&at| groups[at]);
    order.chunk_by(|a, b| groups[*a] == groups[*b]).map(<[usize]>::to_vec).collect()
}

fn words(answer: &str) -> String {
    let answer = answer.to_lowercase();
    answer.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn signature(words: &str) -> Signature {
    let mut least = [u32::MAX; SIGNATURE_LENGTH];
    for word in words.split(' ') {
        let mut hasher = DefaultHasher::new();
        word.hash(&mut hasher);
        let mut state = hasher.finish();
        for least in &mut least {
            // Each step of a linear congruential generator stands for another hash function.
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            *least = (*least).min((state >> 32) as u32);
        }
    }
    least
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_that_differ_in_their_first_word_still_meet() {
        let answers = [
            "Because the held-out value would move the mean and the scale, the score stops measuring future use.",
            "No idea.",
            "Each step is best only with the other block fixed.",
            "Well, the held-out value would move the mean and the scale; the score stops measuring future use",
            "no IDEA",
        ];
        assert_eq!(alike_together(&answers), [0, 3, 2, 1, 4]);
    }
}
