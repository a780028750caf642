use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn scope(name: &str) -> Option<Value> {
    let source = match name {
        "x" => "[3, 1, 2]",
        "X" => "[[1, 2], [3, 4], [5, 6]]",
        "ragged" => "[[1], [2, 3]]",
        _ => return None,
    };
    evaluate(source).ok()
}

fn evaluate(source: &str) -> Result<Value> {
    Formula::parse(source)?.eval(&scope)
}

/// Checks lines of `formula => value`.
fn check_values(cases: &str, evaluate: impl Fn(&str) -> Result<Value>) {
    for (source, expected) in cases.lines().filter_map(|line| line.split_once(" => ")) {
        assert_eq!(evaluate(source).map(|value| value.to_python()), Ok(expected.to_owned()), "{source}");
    }
}

/// Checks lines of `formula => part of its error`.
fn check_errors(cases: &str) {
    for (source, expected) in cases.lines().filter_map(|line| line.split_once(" => ")) {
        let message = evaluate(source).expect_err(source).to_string();
        assert!(message.contains(expected), "{source}: {message}");
    }
}

#[test]
fn values_are_pythons_and_numpys() {
    let cases = r#"
        [-2**2, 2**-1, 7 // -2, -7 % 3, 7.5 // 2, 1 < 2 < 2, 0 or "a"] => [-4, 0.5, -4, 2, 3.0, False, "a"]
        [round(2.5), round(2.675, 2), round(1250, -2), round(1350.0, -2)] => [2, 2.67, 1200, 1400.0]
        [(-1) ** 1000001, 2**53 + 1 > 2.0**53, 1 == 1.0] => [-1, True, True]
        X - mean(X, axis=0) => [[-2.0, -2.0], [0.0, 0.0], [2.0, 2.0]]
        [X[:, 0], x[::-1], x[x > 1], x[[2, 0]], X[X > 4]] => [[1, 3, 5], [2, 1, 3], [3, 2], [2, 3], [5, 6]]
        [x[:2, None], X[[0, 1], [1, 0]], X @ [1, 1]] => [[[3], [1]], [2, 3], [3, 7, 11]]
        ~(x > 2) & (x != 1) => [False, False, True]
        [a * b for i, (a, b) in enumerate(X) if i for _ in range(i)] => [12, 30, 30]
        any(1 / n > 0 for n in [1, 0]) => True
        [ragged[1][1], ravel(ragged), [2, 3] in ragged, {"a": {"b": 1}}.a.b] => [3, [1, 2, 3], True, 1]
        [max(x, 2), argsort([2, 1, 2]), unique(X % 3), repeat([7, 8], [2, 1])] => [[3, 2, 2], [1, 0, 2], [0, 1, 2], [7, 7, 8]]
        f"{2 / 3} {2 / 3:.3f} {0.5:.0%} {join(x)}" => "0.666667 0.667 50% 3, 1, 2"
        table(["a", "b"], [[0.5, "c|d"]]) => "| a | b |\n| --- | --- |\n| 0.5 | c\\|d |"
        [close(0.667, 2 / 3), close([[1], [9]], [1, 9]), close([1], [1, 1])] => [True, True, False]
        [apart(1, 2, 3), apart(1, 2, 1.001), apart([1, 2], [1, 3]), apart([1], [1, 1])] => [True, False, True, True]
    "#;
    check_values(cases, evaluate);
}

#[test]
fn reference_functions_define_their_edge_cases() {
    let cases = r#"
        kmeans([0, 2, 8, 10], [0, 10]) => {"centers": [1.0, 9.0], "labels": [0, 0, 1, 1], "sse": 4.0, "history": [4.0, 4.0]}
        kmeans_cycles([[0], [2]], [[1], [1]]) => [{"labels": [0, 0], "centers": [[1.0], [1.0]], "sse": 2.0}]
        fit_scaler([[0.1, 0], [0.1, 0], [0.1, 0]]) => {"mean": [0.1, 0.0], "scale": [1.0, 1.0]}
        linkage([0, 1, 5, 5], "complete") => [[2, 3, 0.0, 2], [0, 1, 1.0, 2], [4, 5, 5.0, 4]]
        [linkage([7], "single"), agglomerative([7], 1, "average")] => [[], [0]]
        [agglomerative([9, 0, 8], k, "single") for k in [1, 2, 3]] => [[0, 0, 0], [0, 1, 0], [0, 1, 2]]
        [silhouette([0, 1, 4], [0, 0, 1]), silhouette([1, 1, 1], [0, 0, 1])] => [[0.75, 0.6666666666666666, 0.0], [0.0, 0.0, 0.0]]
        silhouette([0, 1], [0, 1]) => [0.0, 0.0]
        best_clustering([0, 1, 2], 2) => {"labels": [0, 0, 1], "sse": 0.5}
        [len(unique(best_clustering([4] * (range(5) > -1), k).labels)) for k in range(1, 6)] => [1, 2, 3, 4, 5]
        best_clustering(range(14) + 10 ** 9, 7).sse => 3.5
        transform([1000], fit_scaler([0, 2])) => [999.0]
        [inertia([0, 2, 9], ["a", "a", "b"]), distortion([0, 2, 9], [5, 5, -1])] => [2.0, 1.0]
    "#;
    check_values(cases, evaluate);
}

#[test]
fn errors_name_their_cause() {
    check_errors(
        r#"
        1 + => syntax error at the end
        1) + (2 => syntax error
        y => unknown name `y`
        maen(x) => did you mean `mean`?
        std(x, 1) => write std(x, *, axis=, ddof=0)
        std(x, dof=1) => no argument `dof`
        kmeans(x) => missing its argument `initial`
        x.mean() => plain names
        x + [1, 2] => shapes [3] and [2] do not match
        ragged + 1 => ragged
        1 if x else 2 => use all(…) or any(…)
        x[3] => index 3 is outside
        x[[True]] => one True or False per item
        fit_scaler(x).sacle => did you mean `scale`?
        x / 0 => division by zero
        log(0) => not a finite number
        (-8) ** 0.5 => not a finite number
        2 ** 63 => too large
        sum([2 ** 62, 2 ** 62]) => too large
        int(1e19) => too large
        sorted([1, "a"]) => have no order
        silhouette(x, [1, 1, 1]) => one cluster
        agglomerative(x, 4, "single") => `k` is 4
        linkage(x, "ward") => choose "single"
        best_clustering(range(40), 3) => too many to search exactly
        kmeans(X, [1, 2]) => rows of width 2 meet rows of width 1
        kmeans([[]], [[]]) => the matrix is empty
        inertia(x, [0]) => give one each
        integers(3) => nothing can be drawn here
        "#,
    );
}

#[test]
fn runaways_are_refused() {
    check_errors(
        r#"
        range(10 ** 12) => too large
        "a" * 10 ** 12 => too large
        range(10 ** 4)[:, None] * range(10 ** 4) => too large
        [a for a in [range(10 ** 4)] for _ in a] => too large
        repeat("a" * 10 ** 5, 10 ** 5) => too large
        [0 for a in [range(10 ** 4)] for b in a for c in a if False] => too much work
        "#,
    );
    let doubling: String =
        (0..50).map(|level| format!(" for a{} in [[a{level}, a{level}]]", level + 1)).collect();
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(20_000), close.repeat(20_000));
    let sources = [
        format!("[0 for a0 in [1]{doubling}]"),
        nested("[", "]"),
        nested("-", ""),
        nested("1+", ""),
        nested("abs(", ")"),
    ];
    for source in sources {
        assert!(evaluate(&source).unwrap_err().to_string().contains(" too "), "{}", &source[..20]);
    }
}

#[test]
fn names_are_the_free_variables() {
    let formula = Formula::parse("\n  [mean(a) + mean for a in a]  # per row\n  + b + mean\n").unwrap();
    assert_eq!(formula.names(), ["a", "mean", "b"]);
    assert!(!formula.draws() && Formula::parse("1 + choice(3)").unwrap().draws());
}

/// Students' numbers come from these draws. A change here changes everyone's assignment.
#[test]
fn draws_never_change() {
    let cases = r#"
        [integers(100), integers(-5, 5, size=(2, 3)), uniform(1, 2, size=2), choice(["a", "b", "c"], size=4), choice(9, size=5, replace=False), choice(X), permutation(6), permutation(x)] => [60, [[0, -4, 1], [2, -1, -4]], [1.6998882595197884, 1.8197332962052142], ["c", "a", "b", "c"], [4, 0, 6, 2, 3], [1, 2], [2, 0, 1, 4, 3, 5], [1, 3, 2]]
    "#;
    check_values(cases, |source| Formula::parse(source)?.draw(&scope, &mut Stream::new(&["golden"])));
}

/// Well-formed formulas that put awkward values into every operator and function.
fn any_formula() -> impl Strategy<Value = String> {
    let words = |text: &'static str, between: &str| select(text.split(between).collect::<Vec<_>>());
    let atoms = r#"0 1 2 -1 3 0.5 -0.0 1e308 1e-320 9223372036854775807 (-9223372036854775807-1) True None
        "" "é" "single" "average" [] [[]] [[],[]] [0] [0,1,0] [True,False,True] x X X [X,X] ragged {} {"a":x}"#;
    let atoms = select(atoms.split_whitespace().collect::<Vec<_>>()).prop_map(str::to_owned);
    atoms.prop_recursive(3, 12, 3, move |inner| {
        let operators = words("+ - * / // % ** @ & | ^ << >> < == in and or", " ");
        let forms = r#"(-A);(~A);(not A);A[B];A[B:C];A[::B];A[B, C];A[:, B];A[None, B];[A, B];(A).a;(A if B else C);[x for x in A if B];[C for x, X in A];f"{(A):.2f}";sum(A, axis=B);argmin(A, axis=B);concatenate([A, B], axis=C)"#;
        let names = select(functions::all().map(|function| function.name).collect::<Vec<_>>());
        prop_oneof![
            (inner.clone(), operators, inner.clone()).prop_map(|(a, operator, b)| format!("({a} {operator} {b})")),
            (words(forms, ";"), inner.clone(), inner.clone(), inner.clone())
                .prop_map(|(form, a, b, c)| form.replace('A', &a).replace('B', &b).replace('C', &c)),
            (names, prop::collection::vec(inner, 1..4))
                .prop_map(|(name, arguments)| format!("{name}({})", arguments.join(", "))),
        ]
    })
}

fn check_outcome(source: &str) {
    match Formula::parse(source).and_then(|formula| formula.draw(&scope, &mut Stream::new(&["any"]))) {
        Ok(value) => assert!(value.leaves().iter().filter_map(|leaf| leaf.as_f64()).all(f64::is_finite)),
        Err(error) => assert!(!error.to_string().contains(char::is_control), "{error}"),
    }
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_formula_has_a_finite_value_or_a_one_line_error(source in any_formula()) {
        check_outcome(&source);
    }

    #[test]
    fn so_does_a_damaged_one(source in any_formula(), at: prop::sample::Index, damage in select(&['(', ']', '"', '{', '\\', '\n', '\0', ':', '*', '#', 'é', '\u{1b}', '\u{feff}'][..])) {
        let mut letters: Vec<char> = source.chars().collect();
        *at.get_mut(&mut letters) = damage;
        check_outcome(&String::from_iter(letters));
    }
}

#[test]
fn the_manual_lists_every_function() {
    let manual = include_str!("../../docs/formulas.md");
    for function in functions::all() {
        assert!(manual.contains(&format!("`{}(", function.name)), "{}", function.name);
    }
}

#[test]
fn the_manuals_examples_hold() {
    let examples = include_str!("../../docs/formulas.md").lines().filter_map(|line| line.split_once("  # "));
    let checked = examples.map(|(source, shown)| assert_eq!(evaluate(source).unwrap().to_string(), shown));
    assert!(checked.count() > 5);
}
