use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::value::json;

fn read(text: &str) -> Value {
    json::read(text.as_bytes()).unwrap()
}

#[test]
fn an_item_gives_up_a_partner_that_another_needs() {
    let tolerance = Tolerance { absolute: Some(1.0), ..Tolerance::default() };
    let comparison = Comparison { tolerance, any_order: true, ..Comparison::default() };
    assert!(comparison.matches(&read("[[1.5, 1.5], [1.6, 0.5]]"), &read("[[1.5, 1.5], [1.6, 2.5]]")));
    assert!(!comparison.matches(&read("[[1.5, 0.1], [1.6, 0.5]]"), &read("[[1.5, 1.5], [1.6, 2.5]]")));
}

#[test]
fn json_may_give_a_list_for_a_set_and_a_text_for_a_key() {
    let expected = read(r#"{"$type": "dict", "value": [[1, {"$type": "set", "value": [2, 3]}]]}"#);
    let got = read(r#"{"1": [3, 2]}"#);
    assert!(Comparison { is_plain_json: true, ..Comparison::default() }.matches(&got, &expected));
    assert!(!Comparison::default().matches(&got, &expected));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    /// Few distinct values, so that round-off decides how the rows would sort.
    #[test]
    fn shuffled_rows_with_round_off_match_until_one_changes(
        (rows, shuffled) in prop::collection::vec((0..3, 0..4, -1..2), 1..40).prop_flat_map(|rows| (Just(rows.clone()), Just(rows).prop_shuffle()))
    ) {
        let row = |a: i32, b: i32, noise: i32| Value::from(vec![f64::from(a) + 0.3 + 1e-12 * f64::from(noise), f64::from(b)]);
        let expected: Value = rows.iter().map(|(a, b, _)| row(*a, *b, 0)).collect();
        let mut got: Vec<Value> = shuffled.iter().map(|(a, b, noise)| row(*a, *b, *noise)).collect();
        let comparison = Comparison { any_order: true, ..Comparison::default() };
        prop_assert!(comparison.matches(&got.clone().into(), &expected));
        got[0] = row(shuffled[0].0, (shuffled[0].1 + 1) % 4, 0);
        prop_assert!(!comparison.matches(&got.into(), &expected));
    }
}
