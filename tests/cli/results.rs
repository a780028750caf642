//! What a lab may return, and how it is compared with the solution's result.

use itertools::Itertools;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::support::{Folder, parts};

const STANDARD: &str = "import collections, datetime as dt, decimal, enum, fractions\n";
const LIBRARIES: &str = "import numpy as np, pandas as pd, polars as pl, pyarrow as pa\n";

/// Whether each student's expression is accepted for the solution's. Each pair is a part of one lab.
fn accepted(imports: &str, keys: &str, pairs: &[(String, String)]) -> Vec<bool> {
    let folder = Folder::new();
    let program = |values: Vec<&String>| {
        format!(
            "{imports}def f(n):\n    return [{}][n]()\n",
            values.iter().map(|value| format!("lambda: {value}")).join(",\n")
        )
    };
    let part = |n: usize| format!("kind = 'lab'\n{keys}\ncase = [{{ call = 'f({n})' }}]\n");
    let spec = part(0) + &(1..pairs.len()).map(|n| format!("[[part]]\nid = 'p{n}'\n{}", part(n))).join("");
    let rules = (1..pairs.len()).map(|n| format!("[exercise.e.p{n}]\npoints = 1\n")).join("");
    folder.write_course(&spec, &rules, Some(&program(pairs.iter().map(|pair| &pair.1).collect())));
    folder.write("hw/work.py", program(pairs.iter().map(|pair| &pair.0).collect()));
    parts(&folder.check(&["hw", "--course", "course"]).json())
        .iter()
        .map(|(_, part)| part["status"] == "correct")
        .collect()
}

/// Each inner list spells one value, and no two lists spell the same.
fn assert_equal_only_within(imports: &str, classes: &[&[&str]]) {
    let all = classes
        .iter()
        .enumerate()
        .flat_map(|(class, spellings)| spellings.iter().map(move |text| (class, *text)));
    let (pairs, are_equal): (Vec<_>, Vec<_>) = all
        .clone()
        .cartesian_product(all)
        .map(|(a, b)| ((a.1.to_owned(), b.1.to_owned()), a.0 == b.0))
        .unzip();
    assert_verdicts(&pairs, &accepted(imports, "", &pairs), &are_equal);
}

#[track_caller]
fn assert_verdicts(pairs: &[(String, String)], got: &[bool], expected: &[bool]) {
    let wrong: Vec<_> = pairs.iter().zip(got.iter().zip(expected)).filter(|(_, (a, b))| a != b).collect();
    assert!(wrong.is_empty() && got.len() == pairs.len(), "{wrong:#?}");
}

const PYTHONS_OWN: &[&[&str]] = &[
    &["None"],
    &["0", "0.0", "-0.0"],
    &["float('nan')"],
    &["float('inf')"],
    &["'0'"],
    &["b'0'"],
    &["'None'"],
    &["20240301", "20240301.0", "decimal.Decimal(20240301)"],
    &["20240305"],
    &["10**30", "fractions.Fraction(10**30)"],
    &["10**30 + 1"],
    &["-10**30"],
    &["10**5000"],
    &["10**5000 + 1"],
    &["0.75", "fractions.Fraction(3, 4)", "0.75 + 0j"],
    &["0.75 + 1j"],
    &["dt.date(2020, 1, 2)", "dt.datetime(2020, 1, 2)"],
    &["'2020-01-02'"],
    &["dt.date(1999, 12, 31)"],
    &[
        "dt.datetime.fromisoformat('2020-01-02T00:00+00:00')",
        "dt.datetime.fromisoformat('2020-01-02T01:00+01:00')",
    ],
    &["dt.time(1, 2)"],
    &["dt.timedelta(days=1)", "dt.timedelta(hours=24)"],
    &["[]", "()"],
    &["{}"],
    &["set()"],
    &["[1, 2]", "(1, 2)", "range(1, 3)"],
    &["[2, 1]"],
    &["{1, 2}", "frozenset([2.0, 1])"],
    &["{1: 2}", "collections.Counter([1.0, 1])"],
    &["{'1': 2}"],
    &["{(1, 2): 2}"],
    &["{'$type': 'set', 'value': [1, 2]}"],
];

#[test]
fn two_values_match_only_if_they_are_equal() {
    assert_equal_only_within(STANDARD, PYTHONS_OWN);
}

/// A value of [`PYTHONS_OWN`] inside random collections, and a twin in which it may be another.
fn nested(runner: &mut TestRunner) -> ((String, String), bool) {
    let mut below = |limit: usize| (0..limit).new_tree(runner).unwrap().current();
    let first = below(PYTHONS_OWN.len());
    let second = if below(3) == 0 { first } else { below(PYTHONS_OWN.len()) };
    let mut pair =
        [first, second].map(|class| PYTHONS_OWN[class][below(PYTHONS_OWN[class].len())].to_owned());
    for _ in 0..=below(3) {
        let wrappers = [
            ["[@, 5]", "(@, 5.0)"],
            ["{'a': 1, 'b': @}", "{'b': @, 'a': 1}"],
            ["{(1, 'x'): @, 7: 7}", "{7.0: 7, (1, 'x'): @}"],
        ];
        let wrapper = wrappers[below(wrappers.len())];
        pair = [0, 1].map(|side| wrapper[side].replace('@', &pair[side]));
    }
    (pair.into(), first == second)
}

#[test]
fn a_difference_is_seen_at_any_depth() {
    let mut runner = TestRunner::deterministic();
    let (pairs, are_equal): (Vec<_>, Vec<_>) = (0..400).map(|_| nested(&mut runner)).unzip();
    assert_verdicts(&pairs, &accepted(STANDARD, "", &pairs), &are_equal);
}

#[test]
#[ignore = "needs pandas, polars, pyarrow"]
fn a_value_is_the_same_whichever_library_holds_it() {
    assert_equal_only_within(
        &format!("{STANDARD}{LIBRARIES}"),
        &[
            &[
                "dt.date(2020, 1, 2)",
                "pd.Timestamp('2020-01-02')",
                "np.datetime64('2020-01-02')",
                "np.datetime64('2020-01-02', 'ns')",
            ],
            &["pd.Timestamp('2020-01-02 00:00:00.000000001')"],
            &["1577923200000000000"],
            &["pd.Timestamp('2020-01-02', tz='UTC')", "pd.Timestamp('2020-01-02 09:00', tz='Asia/Tokyo')"],
            &["dt.timedelta(days=1)", "pd.Timedelta('24h')", "np.timedelta64(1, 'D')"],
            &["pd.Period('2020-01')"],
            &["pd.Period('2020Q1')"],
            &["pd.Interval(0, 1)", "pd.Interval(0.0, 1.0)"],
            &["pd.Interval(0, 1, 'left')"],
            &[
                "['a', 'b']",
                "pd.Categorical(['a', 'b'])",
                "np.array(['a', 'b'])",
                "pd.Index(['a', 'b'])",
                "pd.Series(['a', 'b'], dtype='category')",
                "pl.Series(['a', 'b'])",
                "pa.array(['a', 'b'])",
            ],
            &["{1: 'a'}", "{np.int64(1): np.str_('a')}"],
            &["2j", "np.complex128(2j)"],
            &[
                "pd.DataFrame({'k': ['a', None], 'n': [np.nan, 2]})",
                "pd.DataFrame({'n': [pd.NA, 2], 'k': ['a', np.nan]}, index=[7, 3])",
                "pl.DataFrame({'k': ['a', None], 'n': [None, 2]})",
                "pa.table({'k': ['a', None], 'n': [None, 2]})",
            ],
            &["pd.DataFrame({'k': ['a', None], 'n': [0, 2]})"],
        ],
    );
}

#[test]
#[ignore = "needs pandas"]
fn tables_match_by_their_labels_and_columns() {
    let imports = "import pandas as pd\nS, T = pd.Series, pd.DataFrame\nt = T({'k': ['b', 'a', 'b'], 'n': [1, 2, 3]})\nsums = t.groupby('k').n.sum()\n";
    // The student's value, the solution's, and whether it passes in order and in any order.
    let table = [
        ("sums.rename('other')", "sums", true, true),
        ("sums.reset_index()", "sums", true, true),
        ("sums", "sums.reset_index()", true, true),
        ("sums.to_frame()", "sums", true, true),
        ("S({'a': 2, 'b': 4})", "sums", true, true),
        ("{'b': 4, 'a': 2}", "sums", true, true),
        ("sums[::-1]", "sums", false, true),
        ("sums.reset_index()[::-1]", "sums", false, true),
        ("sums.reset_index(drop=True)", "sums", false, false),
        ("[2, 4]", "sums", false, false),
        ("sums", "[2, 4]", true, true),
        ("S([5, 7], index=[3, 9])", "S([5, 7])", true, true),
        ("S([5, 7])", "S([5, 7], index=[3, 9])", true, true),
        ("S([5, 7], index=[3, 8])", "S([5, 7], index=[3, 9])", false, false),
        ("S([5, 7], index=[3, 9]).reset_index()", "S([5, 7], index=[3, 9])", true, true),
        ("S([5, 7])", "S([5, 7]).rename_axis('cluster')", true, true),
        ("S([5, 7])", "S([5, 7], index=[3, 9]).rename_axis('year')", false, false),
        ("S([5, 7])", "T({'id': [0, 1], 'n': [5, 7]})", false, false),
        ("T({'n': [5, 7]})", "T({'id': [0, 1], 'n': [5, 7]})", false, false),
        ("t.rename(columns={'n': 'm'})", "t", false, false),
        ("t.set_index('k').rename_axis('key')", "t.set_index('k')", true, true),
        ("t.set_index('n').rename_axis('k')", "t.set_index('k')", false, false),
        ("t.set_index('k').rename_axis('key')", "t", false, false),
        ("t.assign(more=1)", "t", false, false),
        ("t.iloc[[0, 1, 1]]", "t.iloc[[0, 0, 1]]", false, false),
        ("t.set_index(['n', 'k'])", "t", true, true),
        ("t.assign(n=[2, 1, 3])", "t", false, false),
        ("t.to_dict('records')", "t", true, true),
        ("t", "t.to_dict('list')", true, true),
        ("t[:0]", "t", false, false),
        ("{2, 4}", "[4, 2]", false, true),
    ];
    let pairs: Vec<_> = table.iter().map(|row| (row.0.to_owned(), row.1.to_owned())).collect();
    assert_verdicts(&pairs, &accepted(imports, "ordered = true", &pairs), &table.map(|row| row.2));
    assert_verdicts(&pairs, &accepted(imports, "ordered = false", &pairs), &table.map(|row| row.3));
}

#[test]
#[ignore = "needs pandas"]
fn a_wrong_table_is_told_by_what_differs() {
    let folder = Folder::new();
    let program = |table: &str| {
        format!(
            "import pandas as pd\nt = pd.DataFrame({{'k': list('abc'), 'n': [1.5, 2, None]}})\ndef f():\n    return {table}\n"
        )
    };
    folder.write_course("kind = 'lab'\nordered = true\ncase = [{ call = 'f()' }]", "", Some(&program("t")));
    let shown = ["t.rename(columns={'n': 'm'})", "t[:2]", "t.fillna(0)", "t[::-1]"].map(|table| {
        folder.write("hw/work.py", program(table));
        folder
            .run(&["check", "hw", "--course", "course"])
            .exits(1)
            .stdout
            .split("\n\n")
            .nth(1)
            .unwrap()
            .to_owned()
    });
    insta::assert_snapshot!(shown.join("\n\n"));
}

#[test]
fn also_gives_further_right_answers_that_later_parts_follow() {
    let folder = Folder::new();
    let parts = "answer = '2'\nalso = ['-2']\n[[part]]\nid = 'q'\nanswer = '3 * p'\n\
                 [[part]]\nid = 'r'\nkind = 'lab'\nalso = ['-x']\ncase = [{ call = 'f(x)', x = 4 }]";
    folder.write_course(
        parts,
        "[exercise.e.q]\npoints = 1\n[exercise.e.r]\npoints = 1",
        Some("def f(x): return x"),
    );
    folder.run(&["verify", "--course", "course", "--variants", "2"]).exits(0);
    folder.write("hw/answers.toml", "[e]\np = -2\nq = -6");
    folder.write("hw/work.py", "def f(x): return -x");
    folder.check(&["hw", "--course", "course"]).exits(0);
    folder.write("hw/answers.toml", "[e]\np = 2\nq = -6");
    assert_eq!(folder.check(&["hw", "--course", "course"]).verdict("e.q"), "wrong");
}

#[test]
fn verify_fails_a_part_that_nothing_much_would_pass() {
    let lab = "kind = 'lab'\ncase = [{ call = 'f()' }]\n";
    let condition =
        format!("{lab}condition = [{{ holds = 'all([x > 0 for x in result])', otherwise = 'No.' }}]");
    let query = "kind = 'sql'\nschema = 'CREATE TABLE t (x REAL)'\nquery = 'SELECT max(x) FROM t'\ncase = [{ t = [1e-11] }]";
    for (part, rule, result, is_sound) in [
        ("answer = '0.3'", "tolerance = { absolute = 0.5 }", None, false),
        ("answer = '0'", "tolerance = { absolute = 0.5 }", None, true),
        (query, "", None, false),
        (query, "tolerance = { absolute = 0 }", None, true),
        (lab, "", Some("[1e-12, 2e-12]"), false),
        (lab, "", Some("0"), true),
        (&condition, "", Some("[1]"), false),
    ] {
        let folder = Folder::new();
        folder.write_course(part, rule, result.map(|result| format!("def f(): return {result}")).as_deref());
        let run = folder.run(&["verify", "--course", "course", "--variants", "2"]);
        assert_eq!(
            (run.status == 0, run.stderr.contains("would pass")),
            (is_sound, !is_sound),
            "{part} {run:?}"
        );
    }
}
