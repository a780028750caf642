use super::*;

/// Each value with its spellings, which are parted by ` | `.
const NUMBERS: [(f64, &str); 10] = [
    (
        0.75,
        "0.75 | .75 | 3/4 | 75% | 75 % | 75 percent | 7.5e-1 | 0,75 | 1.5 / 2 | +.75 | [0.75] | 0.75, | 0.75. | ０.７５ | ¾ | −3/−4",
    ),
    (
        0.75,
        r"\frac{3}{4} | $\dfrac{3}{4}$ | \(75\%\) | `0.75` | **0.75** | 3/4 = 0.75 | 0.75 = 75% | P(B|A) = 3/4 | ≈ 0.75 | ~0.75 | about 0.75",
    ),
    (
        0.75,
        "np.float64(0.75) | array([0.75], dtype=float32) | tensor(0.75) | Fraction(3, 4) | Decimal('0.75') | [1] 0.75 | c(0.75)",
    ),
    (
        0.75,
        "\u{200b}0.\u{ad}75\u{feff} | ```\n0.75\n``` | ```python\n0.75\n``` | 75\u{a0}% | x̄ = 0.75 | c₁ ≈ 0.75",
    ),
    (0.3, r"3*10^-1 | 3 x 10^(-1) | 3×10⁻¹ | 3 \times 10^{-1} | 3 * 10**-1"),
    (-1.5, r"-1 1/2 | −1½ | -$1.50 | $-1.5 | -1\frac{1}{2} | - 1.5"),
    (
        36.0,
        "$36 | 36 € | 36€ | £ 36.00 | 36 USD | 36 rows | 36 joined rows | 36ms | 36 times | 36L | sum = $36 | np.int64(36)",
    ),
    (1234.5, "1,234.5 | 1.234,5 | 1 234,5 | $1,234.50"),
    (100.0, "10² | 10^2"),
    (2.0 / 3.0, "2/3 = 0.667 | 0.67 ≈ 2/3"),
];

#[test]
fn reads_every_spelling_of_a_number() {
    for (expected, spellings) in NUMBERS {
        for text in spellings.split(" | ") {
            assert_eq!(number(text).map(|number| number.as_f64()), Ok(Some(expected)), "{text}");
        }
    }
    assert_eq!(number("9007199254740993"), Ok(Value::Int(9_007_199_254_740_993)));
}

#[test]
fn drops_nothing_that_changes_the_meaning() {
    let texts = "12k | 12 M | 12 bn | 12 thousand | 12 thousands | 2 hundred rows | 3 quarters | 3 fifths | 36 cents | not 12 | \
                 not x = 12 | x != 12 | x >= 12 | >12 | 5 or 6 | 6 or more | 6 or less | 5-6 | 12? | 12! | 4 squared | 2^3 | 3² | 2*3 | \
                 sqrt(4) | int(2.7) | 1 - 0.25 | 1 3/2 | 1/2/3 | 1 2 | 3/4 = 0.6 | 5 = 6 | x/2 = 3 | 12 ± 1 | 12 (or 13) | --1 | 1,000 | \
                 $1,000 | 1/0 | nan | = | $ | rows | 0x10";
    for text in texts.split(" | ") {
        assert!(number(text).is_err(), "{text} is read as {:?}", number(text));
    }
}

fn read(text: &str, commas: Commas) -> String {
    list(text, commas).map_or_else(|why| why, |list| list.to_string())
}

#[test]
fn reads_every_spelling_of_a_list() {
    let spellings = "[1, 9] | 1, 9 | (1, 9) | 1,9 | 1 9 | [1. 9.] | 1; 9 | [\n 1, # low\n 9,\n] | [\"1\", \"18 / 2\"] | array([1., 9.]) | \
                     np.array([1, 9], dtype=int32) | [np.float64(1.0), np.int64(9)] | c(1, 9) | c(1L, 9L) | [1] 1 9 | 1 and 9 | \
                     centers = [1, 9] | c1 = 1, c2 = 9 | $1, $9 | `[1, 9]` | [1,\u{a0}9\u{200b}]";
    for text in spellings.split(" | ") {
        assert_eq!(read(text, Commas::Separate), "[1, 9]", "{text}");
    }
    for text in [
        "(0, 2), (8, 10)",
        "{0, 2} and {8, 10}",
        "list(c(0, 2), c(8, 10))",
        "[array([0, 2]), array([8, 10])]",
    ] {
        assert_eq!(read(text, Commas::Separate), "[[0, 2], [8, 10]]", "{text}");
    }
    assert_eq!(read("0,5; 1,5", Commas::MarkDecimals), "[0.5, 1.5]");
    assert_eq!(read("[1 1/2, ¾]", Commas::Separate), "[1.5, 0.75]");
    assert_eq!(
        read("B A, Ward's, rain and snow", Commas::Separate),
        r#"["B", "A", "Ward's", "rain and snow"]"#
    );
}

#[test]
fn unbalanced_brackets_are_named() {
    assert!(read("[1, 9", Commas::Separate).contains("never closed"));
    assert!(read("1, 9]", Commas::Separate).contains("never opened"));
}
