//! Matrices, fitting and probability in formulas.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::formulas::run_differential;
use crate::support::Folder;

const FUNCTION_NAMES: &str = "sign log10 isclose comb percentile cov corrcoef polyfit transpose diag norm inv solve \
    svd eigh norm_cdf t_cdf chi2_cdf norm_ppf t_ppf chi2_ppf binom_pmf binom_cdf normal pca";

fn eval(formula: &str) -> Value {
    Folder::new().run(&["eval", formula]).exits(0).json()
}

/// A course whose one exercise, `e`, has these tables and parts.
fn course(spec: &str, parts: &[&str]) -> Folder {
    let rules: String = parts.iter().map(|part| format!("{part} = {{ points = 1 }}\n")).collect();
    Folder::with(&[
        ("course/exercises/p/e.toml", &format!("format = 1\nid = 'e'\ntitle = 'E'\nprompt = 'P'\n{spec}")),
        ("course/rubrics/p.toml", &format!("format = 1\ntitle = 'P'\n[exercise.e]\n{rules}")),
    ])
}

#[test]
#[ignore = "needs numpy, scipy, sklearn"]
fn matrices_agree_with_numpy_and_scikit_learn() {
    run_differential("matrices.py");
}

#[test]
#[ignore = "needs numpy, scipy"]
fn distributions_agree_with_scipy() {
    run_differential("distributions.py");
}

#[test]
fn a_tie_for_the_largest_entry_makes_the_first_positive() {
    let vectors = "[eigh([[2, 1], [1, 2]]).eigenvectors, svd([[2, -1], [-1, 2]]).Vh, pca([[0, 0], [-1, 1]]).components]";
    assert_eq!(
        eval(&format!("int(sign({vectors}))")),
        json!([[[1, 1], [-1, 1]], [[1, -1], [1, 1]], [[1, -1], [1, 1]]])
    );
}

#[test]
fn a_decomposition_unpacks_as_numpys_does() {
    let same = "[all(S == svd(A).S) and all(isclose(U @ diag(S) @ Vh, A)) for A in [[[1, 2], [3, 4]]] for U, S, Vh in [svd(A)]]";
    assert_eq!(eval(same), json!([true]));
}

#[test]
fn bad_arguments_and_runaways_are_refused_with_the_cause() {
    let cases = "
        inv([[1, 2, 3], [4, 5, 6], [7, 8, 9]]) => singular
        solve([[0.1, 0.2], [0.3, 0.6]], [1, 2]) => singular
        inv([[1, 2]]) => 1 by 2; give a square one
        inv([1]) => give a list of rows
        solve([[1]], [1, 2]) => `b` has 2
        eigh([[1, 2], [3, 4]]) => not symmetric
        svd([[]]) => empty
        svd([[1], [2, 3]]) => ragged
        norm([[1, 2], [3, 4]], 2) => `ord` is for vectors
        cov([1, 2], [1, 2, 3]) => make them equal
        cov([1], [2]) => ddof=1 needs more than 1 value
        corrcoef([0.1, 0.1, 0.1], [1, 2, 3]) => constant
        polyfit([1, 2], [1, 2], 2) => do not determine
        polyfit([0.1, 0.1, 0.7, 0.7], [1, 2, 3, 5], 2) => do not determine
        polyfit([0.1, 0.1, 0.1], [1, 2, 3], 1) => do not determine
        pca([[1, 2], [1, 2]]) => no variance
        percentile([1, 2], 101) => from 0 to 100
        isclose(1, 1, -1) => negative
        norm_cdf(1, 0, 0) => above 0
        norm_ppf(1) => infinite
        t_ppf(1e-200, 1) => too large
        chi2_ppf(95, 3) => from 0 to 1
        t_cdf(1, 0) => degrees of freedom
        binom_pmf(1, 2.5, 0.5) => whole number of trials
        binom_cdf(1, 2, 1.5) => from 0 to 1
        comb(-1, 1) => 0 or more
        comb(5000, 2500) => not a finite number
        normal(0, -1) => 0 or more
        normal(0, 1) => nothing can be drawn here
        diag(range(5000)) => too large
        svd(range(5000)[:, None]) => full_matrices=False
        eigh(diag(range(600))) => too much work
        binom_cdf(range(10 ** 4), 10 ** 6, 0.5) => too much work";
    for (formula, cause) in cases.lines().filter_map(|line| line.trim().split_once(" => ")) {
        let error = Folder::new().run(&["eval", formula]).exits(2).stderr;
        assert!(error.contains(cause), "{formula}: {error}");
    }
}

/// A change here changes students' assignments. The digest covers every bit of 20,000 draws, so it also
/// fails if a new `libm` rounds one differently.
#[test]
fn normal_draws_are_normal_and_never_change() {
    let spec = "given = { x = [0], one = 0 }\nvariant = { x = 'normal(0, 1, 20000)', one = 'normal(50, 10)' }\n\
        part = [{ id = 'p', answer = 'one' }]";
    let show = ["show", "--course", "course", "--pack", "p", "--student", "ada", "--format", "json"];
    let sheet = course(spec, &["p"]).run(&show).exits(0).json();
    let given = &sheet["exercises"][0]["given"];
    let x: Vec<f64> = given["x"].as_array().unwrap().iter().map(|draw| draw.as_f64().unwrap()).collect();
    for (bound, share) in [(-3.0, 0.00135), (-2.0, 0.02275), (-1.0, 0.15866), (0.0, 0.5), (1.5, 0.93319)] {
        let seen = x.iter().filter(|draw| **draw < bound).count() as f64 / 20_000.0;
        assert!((seen - share).abs() < 4.0 * f64::sqrt(share * (1.0 - share) / 20_000.0), "{bound}: {seen}");
    }
    let digest = Sha256::digest(x.iter().flat_map(|draw| draw.to_le_bytes()).collect::<Vec<u8>>());
    insta::assert_snapshot!(format!("{} {:?} {:02x?}", given["one"], &x[..2], &digest[..8]), @"48.99474941436266 [0.9927210246837345, 0.2543973994702208] [d5, 53, 10, 38, ca, 6f, be, ca]");
}

#[test]
fn a_given_a_step_or_a_part_may_have_any_of_the_names() {
    let names: Vec<&str> = FUNCTION_NAMES.split_whitespace().chain(["pi"]).collect();
    let each = |line: fn(&str) -> String| names.iter().map(|name| line(name)).collect::<String>();
    let total = format!("[[part]]\nid = 'total'\nanswer = 'sign(1) * ({})'\n", names.join(" + "));
    let as_parts = each(|name| format!("[[part]]\nid = '{name}'\nanswer = '2'\n"));
    for (definitions, parts) in [
        (format!("[given]\n{}", each(|name| format!("{name} = 2\n"))), vec!["total"]),
        (format!("[let]\n{}", each(|name| format!("{name} = '1 + 1'\n"))), vec!["total"]),
        (as_parts, [&names[..], &["total"]].concat()),
    ] {
        let folder = course(&(definitions + &total), &parts);
        folder.run(&["release", "--course", "course", "--out", "copy"]).exits(0);
        folder.write("hw/answers.toml", format!("[e]\ntotal = {}\n", 2 * names.len()));
        for course in ["course", "copy"] {
            let run = folder.run(&["check", "hw", "--course", course, "--pack", "p", "--format", "json"]);
            assert_eq!(run.verdict("e.total"), "correct", "{run:?}");
        }
    }
}

#[test]
fn pi_is_the_constant_only_in_an_exercise_that_does_not_define_it() {
    let area = "[[part]]\nid = 'area'\nanswer = 'pi * r ** 2'\n";
    let folder = course(&format!("given = {{ r = 2 }}\n{area}"), &["area"]);
    folder.write("hw/answers.toml", "[e]\narea = 12.57\n");
    folder.run(&["check", "hw", "--course", "course", "--pack", "p"]).exits(0);

    // Neither a later part nor, in a variant, a given is in scope.
    for (spec, parts) in [
        (format!("given = {{ r = 2 }}\n{area}[[part]]\nid = 'pi'\nanswer = '0.3'"), &["area", "pi"][..]),
        (format!("given = {{ r = 2, pi = 0.3 }}\nvariant = {{ r = 'pi * integers(9)' }}\n{area}"), &["area"]),
    ] {
        let run = course(&spec, parts).run(&["show", "--course", "course", "--pack", "p"]).exits(2);
        assert!(run.stderr.contains("`pi` is not known here"), "{run:?}");
    }
}
