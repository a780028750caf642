//! The built-in pack `pipeline`. Its `verify` is slow, so only .ci/run does that, samples included.

use sha2::{Digest, Sha256};

use crate::support::{Folder, Run, parts};

/// Grades one exercise's answers, on the textbook's numbers.
fn check(exercise: &str, answers: &str) -> Run {
    let answers = format!("pack = \"pipeline\"\n[\"{exercise}\"]\n{answers}\n");
    Folder::with(&[("answers.toml", &answers)]).check(&["--only", exercise])
}

/// The verdict on the last of each case's lines.
fn assert_verdicts(exercise: &str, cases: &[(&str, &str)]) {
    for (lines, expected) in cases {
        let part = lines.lines().last().unwrap().split(' ').next().unwrap();
        assert_eq!(check(exercise, lines).verdict(&format!("{exercise}.{part}")), *expected, "{lines}");
    }
}

/// A change here changes every student's assignment.
#[test]
fn a_students_numbers_never_change() {
    let run = Folder::new().run(&["show", "--pack", "pipeline", "--student", "ada", "--format", "json"]);
    let sheet = run.exits(0).json();
    let givens =
        sheet["exercises"].as_array().unwrap().iter().map(|exercise| format!("{}\n", exercise["given"]));
    let folder = Folder::new();
    folder.run(&["init", ".", "--pack", "pipeline", "--student", "ada"]).exits(0);
    let files = ["customers.csv", "orders.csv", "visits.csv"].map(|name| {
        let text = folder.read(name);
        format!("{name}: {} lines, digest {:?}\n", text.lines().count(), &Sha256::digest(&text)[..8])
    });
    insta::assert_snapshot!(givens.chain(files).collect::<String>());
}

#[test]
fn without_python_only_the_notebook_is_ungraded() {
    let folder = Folder::new();
    let run = |args: &[&str]| Run::of(folder.command(args).env("LABCHECK_PYTHON", "no-such-python"));
    for args in [&["show", "--pack", "pipeline"][..], &["init", ".", "--pack", "pipeline"]] {
        run(args).exits(0);
    }
    for name in ["answers.toml", "spending.sql", "coupon.ipynb"] {
        folder.copy(&format!("exercises/pipeline/samples/right/{name}"), name);
    }
    for (id, part) in parts(&run(&["check", "--pack", "pipeline", "--format", "json"]).json()) {
        let due = match part["kind"].as_str().unwrap() {
            "written" => continue,
            "lab" => "ungraded",
            _ => "correct",
        };
        assert_eq!(part["status"], due, "{id}");
    }
}

#[test]
fn the_notebook_is_handed_out_with_no_solution() {
    let folder = Folder::new();
    folder.run(&["init", ".", "--pack", "pipeline"]).exits(0);
    let starter = folder.read("coupon.ipynb");
    assert_eq!(starter.matches(" = ...").count(), 9);
    for giveaway in ["SOLUTION", "groupby", "sklearn", "106", "random"] {
        assert!(!starter.contains(giveaway), "{giveaway}");
    }
}

#[test]
fn a_key_of_one_name_is_wrong_and_names_run_together_are_unreadable() {
    let cases = [
        ("purchase_key = order_id", "wrong:trusted-the-name"),
        ("purchase_key = [amount]", "wrong"),
        ("purchase_key = order_id product", "invalid"),
        ("purchase_key = order_id_product", "invalid"),
        ("purchase_key = [order_id, product, amount]", "wrong:key-not-smallest"),
        ("purchase_key = [order_id, product, product]", "wrong"),
    ];
    assert_verdicts("PL.01", &cases);
}

#[test]
fn each_faulty_query_is_named() {
    let joined = "FROM customer c LEFT JOIN purchase p ON p.customer_id = c.id";
    let (covered, whole) = ("c.store IN (SELECT store FROM feed)", "COUNT(amount) = COUNT(product)");
    let right = format!("IIF({covered} AND {whole}, TOTAL(amount), NULL)");
    let with_visits = format!("{joined} LEFT JOIN visit v ON v.customer_id = c.id");
    for (total, from, expected) in [
        (right.clone(), joined, "correct"),
        (format!("IIF({whole}, TOTAL(amount), NULL)"), joined, "wrong:no-coverage-as-zero"),
        (right.replace("COUNT(product)", "COUNT(*)"), joined, "wrong:zero-as-unknown"),
        (right.replace("TOTAL", "SUM"), joined, "wrong:zero-as-unknown"),
        (format!("IIF({covered}, IFNULL(SUM(amount), 0), NULL)"), joined, "wrong:null-as-zero"),
        (format!("IIF({covered}, SUM(amount), NULL)"), joined, "wrong:plain-sum"),
        ("SUM(IFNULL(amount, 0))".to_owned(), joined, "wrong:filled-with-zero"),
        (right.clone(), &joined.replace("LEFT ", ""), "wrong:dropped-customers"),
        (right.clone(), &format!("{joined} JOIN feed USING (store)"), "wrong:dropped-customers"),
        (right.clone(), &with_visits, "wrong"),
        (right.replace("TOTAL(", "TOTAL(DISTINCT "), joined, "wrong"),
        // A store can send in its orders and have none.
        (right.replace("FROM feed", "FROM customer JOIN purchase ON id = customer_id"), joined, "wrong"),
    ] {
        let query = format!("SELECT c.id, {total} {from} GROUP BY c.id");
        let run = Folder::with(&[("spending.sql", &query)]).check(&["--pack", "pipeline", "--only", "PL.01"]);
        assert_eq!(run.verdict("PL.01.spending"), expected, "{query}");
    }
}

#[test]
fn nothing_carries_from_rows_that_are_not_in_the_table() {
    let cases = [
        ("labelled = [1, 4, 6]\ncancel_rate = 1", "carried"),
        ("labelled = [0, 1, 4]\ncancel_rate = 1", "wrong"),
        ("labelled = [1, 1, 4]\ncancel_rate = 1", "wrong"),
    ];
    assert_verdicts("PL.02", &cases);
}

#[test]
fn a_direction_has_either_sign_and_later_parts_follow_it() {
    let cases = [
        ("direction = [0.371, 0.928]", "correct"),
        ("direction = [-0.3714, -0.9285]", "correct"),
        ("direction = [0.371, -0.928]", "wrong"),
        ("direction = [0.37, 0.93]", "wrong:too-few-digits"),
        ("direction = [-5, -12.5]", "wrong:not-unit-length"),
        ("direction = [0.928, -0.371]", "wrong:second-direction"),
        ("direction = [-0.928, 0.371]", "wrong:second-direction"),
        ("direction = [0.928, 0.371]", "wrong:swapped-entries"),
        ("direction = [0, 0]", "wrong"),
        ("top_variance = 2\ndirection = [0.928, -0.371]", "carried"),
        ("score = -4.64", "correct"),
        ("direction = [-0.371, -0.928]\nscore = -16.7", "wrong:not-centered"),
        ("direction = [0.928, -0.371]\nscore = 3.527", "carried"),
    ];
    assert_verdicts("PL.05", &cases);
}

#[test]
fn the_sheet_draws_the_data_and_no_answer() {
    let folder = Folder::new();
    folder.run(&["init", "hw", "--pack", "pipeline"]).exits(0);
    let sheet = folder.read("hw/problems.html");
    assert_eq!(sheet.matches("<svg").count(), 5);
    for giveaway in ["not yet ingested", "with A", "marked as", "0.371", "COALESCE"] {
        assert!(!sheet.contains(giveaway), "{giveaway}");
    }
}
