//! Labs in R. `tests/acceptance/r.toml` has whole submissions, and `sandbox.rs` the guards.

use itertools::Itertools;

use crate::support::{Folder, Run, fenced, page, parts, verdict};

const LAB: &str = "[lab]\nfile = 'work.R'\nstarter = 'starter.R'\nsolution = 'solution.R'\n";

/// A course whose parts `p0`, `p1`, … have these keys, and the submission `class/ann`.
fn course(keys: &[String], solution: &str, work: &str) -> Folder {
    let folder = Folder::with(&[
        ("course/exercises/p/starter.R", "# Your code goes here.\n"),
        ("course/exercises/p/solution.R", solution),
        ("class/ann/work.R", work),
    ]);
    let part = |(at, keys)| format!("[[part]]\nid = 'p{at}'\nkind = 'lab'\nask = 'The part.'\n{keys}\n");
    folder.write_spec(&(LAB.to_owned() + &keys.iter().enumerate().map(part).join("")), "");
    folder
}

fn check(folder: &Folder) -> Run {
    folder.check(&["class/ann", "--course", "course"])
}

fn verdicts(run: &Run) -> Vec<String> {
    assert!(run.json()["exercises"].is_array(), "{run:?}");
    parts(&run.json()).iter().map(|(_, part)| verdict(part)).collect()
}

/// Each row is the solution's value, the student's, and whether they match.
fn assert_matches(rows: &[(&str, &str, bool)], ordered: bool) {
    let keys = (0..rows.len()).map(|at| format!("value = 'v{at}'\nordered = {ordered}")).collect_vec();
    let [solution, work] = [0, 1].map(|side| {
        rows.iter().enumerate().map(|(at, row)| format!("v{at} <- {}\n", [row.0, row.1][side])).join("")
    });
    let run = check(&course(&keys, &solution, &work));
    assert!(!run.stdout.contains("Skipped"), "{}", run.json()["notes"]);
    let unexpected = rows.iter().zip(verdicts(&run)).filter(|(row, got)| got.starts_with("wrong") == row.2);
    assert_eq!(unexpected.collect_vec(), []);
}

#[test]
#[ignore = "needs R"]
fn values_match_whichever_type_holds_them() {
    let slope = "coef(lm(mpg ~ wt, mtcars))";
    assert_matches(
        &[
            ("c(1, 2, 3)", "1:3", true),
            ("c(1, 2, 3)", "list(1, 2, 3L)", true),
            ("c(1, 2, 3)", "c(1, 3, 2)", false),
            ("c(1, 1)", "1", false),
            ("2^53", "2^53 - 1", true),
            ("123456789", "123456790", false),
            ("c(1, NA, Inf)", "c(1, NaN, Inf)", true),
            ("c(1, NA)", "c(1, 0)", false),
            ("c('NA', 'b')", "c(NA, 'b')", false),
            ("NA_real_", "c()", false),
            ("numeric(0)", "c()", true),
            ("0", "numeric(0)", false),
            ("'é\\n\"\\\\\\001'", "paste0('\\u00e9\\n\"\\\\', '\\u0001')", true),
            ("4", "'4'", false),
            ("c(TRUE, FALSE)", "c(2 > 1, 1 > 2)", true),
            ("1 + 2i", "complex(real = 1, imaginary = 2)", true),
            ("median(1:4)", "quantile(1:4, 0.5)", true),
            ("14", "t(1:3) %*% 1:3", true),
            (slope, "with(mtcars, solve(crossprod(cbind(1, wt)), crossprod(cbind(1, wt), mpg)))", true),
            (slope, "rev(unname(coef(lm(mpg ~ wt, mtcars))))", false),
            ("c(a = 1, b = 2)", "list(b = 2, a = 1)", true),
            ("c(a = 1, b = 2)", "c(b = 1, a = 2)", false),
            ("list(n = 3)", "c(n = 3)", true),
            ("list(n = 3)", "c(m = 3)", false),
            ("list(a = 1:2, b = list(c = 'x'))", "list(b = list(c = 'x'), a = c(1, 2))", true),
            ("matrix(1:4, 2)", "rbind(a = c(1, 3), b = c(2, 4))", true),
            ("matrix(1:4, 2)", "t(matrix(1:4, 2))", false),
            ("matrix(1:2, 1)", "matrix(1:2, 2)", false),
            ("array(1:8, c(2, 2, 2))", "aperm(array(1:8, c(2, 2, 2)), c(1, 3, 2))", false),
            ("c(-1, 0, 1)", "scale(1:3)", true),
            ("c('b', 'a')", "factor(c('b', 'a'))", true),
            ("c(10, 20)", "as.numeric(factor(c(10, 20)))", false),
            ("as.Date('2024-02-29')", "as.POSIXlt('2024-02-29')", true),
            ("as.Date('2024-02-29')", "as.Date('2024-03-01')", false),
            ("as.Date('2024-02-29')", "'2024-02-29'", false),
            ("as.POSIXct('2024-01-01 12:00', 'UTC')", "as.POSIXct('2024-01-01 07:00', 'America/Lima')", true),
            ("as.difftime(2, units = 'days')", "as.difftime(48, units = 'hours')", true),
            ("head(iris)", "iris[1:6, 5:1]", true),
            ("head(iris)", "iris[6:1, ]", false),
            ("mtcars[1:2, ]", "`rownames<-`(mtcars[1:2, ], c('a', 'b'))", false),
            ("data.frame(x = c(21, 21))", "setNames(mtcars[1:2, 1, drop = FALSE], 'x')", true),
            ("1", "mean", false),
            ("1", "lm(mpg ~ wt, mtcars)", false),
        ],
        true,
    );
}

#[test]
#[ignore = "needs R, with dplyr"]
fn summaries_by_group_match_in_any_order_but_keep_their_labels() {
    let by_am = "aggregate(mpg ~ am, mtcars, mean)";
    let named = "tapply(mtcars$mpg, mtcars$am, mean)";
    assert_matches(
        &[
            (by_am, named, true),
            (named, by_am, true),
            (named, "sapply(split(mtcars$mpg, mtcars$am), mean)[2:1]", true),
            (named, "setNames(tapply(mtcars$mpg, mtcars$am, mean), 1:0)", false),
            (named, "rev(as.vector(tapply(mtcars$mpg, mtcars$am, mean)))", false),
            (by_am, "data.frame(am = 0:1, mpg = tapply(mtcars$mpg, mtcars$am, mean))", true),
            (by_am, "dplyr::summarise(dplyr::group_by(mtcars, am = factor(am)), mpg = mean(mpg))", true),
            (by_am, "aggregate(mpg ~ vs, mtcars, mean)", false),
            ("table(iris$Species)", "dplyr::count(iris, Species)", true),
            ("table(c(1, NA, 1), useNA = 'ifany')", "dplyr::count(data.frame(x = c(1, NA, 1)), x)", true),
            ("list(1, 2:3)", "list(2:3, list(1))", true),
        ],
        false,
    );
}

#[test]
#[ignore = "needs R"]
fn arguments_arrive_as_the_call_that_is_shown() {
    let rows = [
        ("[1, 2]", "c(1, 2)"),
        ("[]", "numeric(0)"),
        ("[1, None]", "c(1, NA)"),
        ("None", "NULL"),
        (r#"["é\\", "\n\u202e"]"#, r#"c("\u00e9\\", "\n\u202e")"#),
        ("[[1, 2, 3], [4, 5, 6]]", "rbind(c(1, 2, 3), c(4, 5, 6))"),
        (r#"{"a b": [True], "n": [[1], []]}"#, "list(`a b` = TRUE, n = list(1, numeric(0)))"),
    ];
    let keys = rows
        .iter()
        .enumerate()
        .map(|(at, row)| format!("answer = 'True'\ncase = [{{ call = 'is.{at}({})' }}]", row.0));
    let work = rows
        .iter()
        .enumerate()
        .map(|(at, row)| format!("is.{at} <- function(x) identical(x, {})\n", row.1))
        .join("");
    let folder = course(&keys.collect_vec(), "", &work);
    assert_eq!(verdicts(&check(&folder)), ["correct"; 7]);

    folder.write("class/ann/work.R", work.replace("identical", "!identical"));
    let calls =
        parts(&check(&folder).json()).into_iter().map(|(_, part)| part["evidence"][0]["text"].clone());
    let pasted = calls.map(|call| format!("stopifnot({})\n", call.as_str().unwrap())).join("");
    folder.write("pasted.R", work + &pasted);
    Run::of(
        std::process::Command::new("Rscript")
            .arg("pasted.R")
            .env("LC_ALL", "C.UTF-8")
            .current_dir(folder.path()),
    )
    .exits(0);
}

#[test]
#[ignore = "needs R"]
fn calls_conditions_errors_and_tests_are_judged_as_in_python() {
    let keys = [
        "answer = 'x'\ncase = [{ x = '[3]' }, { x = '[]' }, { x = '[1, 2]' }]\ncall = 'same(x)'",
        "case = [{ call = 'same([3])' }]\ncondition = [{ holds = 'len(result) == 1', otherwise = 'One.' }]",
        "raises = 'ValueError'\ncase = [{ call = 'refuses(1)' }]",
        "raises = 'error'\ncase = [{ call = 'breaks(1)' }]",
        "raises = 'ValueError'\ncase = [{ call = 'breaks(2)' }]",
        "answer = '1'\ncase = [{ call = 'later(1)' }]",
        "value = 'same(x) * 2'\ncase = [{ x = 'uniform(0, 1, size=3)' }]",
        "answer = '{\"b\": 2}'\ncase = [{ call = 'drops({\"a\": 1, \"b\": 2})' }]",
        "value = 'never + 1'",
        "value = 'df'",
        "test = [{ code = 'stopifnot(same(1) == 1)' }, { code = 'same(1:2)', output = '[1] 1 2' }]",
        "test = [{ code = 'same(1:2) == c(1, 3)' }]",
        "test = [{ code = 'same(NULL) == 1' }]",
        "test = [{ code = 'all.equal(same(1), 2)' }]",
    ];
    let work = "same <- function(x) { out <- c(); for (item in x) out <- c(out, item); out }
refuses <- function(x) stop('no')\nbreaks <- function(x) x + 'a'\ndrops <- function(x) { x$a <- NULL; x }\nlater <- function(x) stop('Not implemented yet')";
    let folder = course(&keys.map(String::from), "same <- identity\nnever <- df <- 1", work);
    let expected = "correct correct correct correct wrong missing correct correct missing missing correct wrong wrong wrong";
    assert_eq!(verdicts(&check(&folder)).join(" "), expected);
}

#[test]
#[ignore = "needs R, with dplyr"]
fn a_slip_carries_in_the_form_that_the_solution_uses() {
    for (first, slip, second) in [
        ("factor(c('a', 'b'))", "factor(c('b', 'b', 'c'))", "sum(a == 'b') + is.factor(a)"),
        ("as.Date('2024-01-01') + 0:1", "as.Date('2024-03-01') + 0:1", "months(a)"),
        ("cor(mtcars[1:2])", "cov(mtcars[1:2])", "a['mpg', 'cyl']"),
        ("table(mtcars$cyl)", "table(mtcars$gear)", "a[['4']]"),
        ("list(n = 1, x = 1:2)", "list(x = c(5, NA), n = 2)", "a$n * a$x"),
        ("dplyr::group_by(iris, Species)", "iris[-1, ]", "dplyr::summarise(a, n = dplyr::n())"),
    ] {
        let keys = ["a", "b"].map(|name| format!("value = '{name}'\nordered = true"));
        let own = second.replace("(a, n", "(dplyr::group_by(a, Species), n");
        let folder =
            course(&keys, &format!("a <- {first}\nb <- {second}"), &format!("a <- {slip}\nb <- {own}"));
        assert_eq!(verdicts(&check(&folder))[1], "carried", "{slip}");
    }
}

#[test]
#[ignore = "needs R"]
fn misbehaviour_costs_what_it_would_in_python() {
    let rows = [
        ("quit()", "wrong:crash"),
        ("base::q('no', 3)", "wrong:crash"),
        (".Internal(quit('no', 0L, FALSE))", "wrong:crash"),
        ("Recall(x)", "wrong:crash"),
        ("numeric(1e10)", "wrong:crash"),
        ("repeat {}", "wrong:timeout"),
        ("repeat try(cat(strrep('x', 1e4)))", "wrong:timeout"),
        ("Sys.sleep(99)", "wrong:timeout"),
        ("1:1e9", "wrong:bad-shape"),
        ("rep(list(1:1e6), 1e6)", "wrong:bad-shape"),
        ("Reduce(function(inner, at) list(inner, 1), 1:500)", "wrong:bad-shape"),
        ("environment()", "wrong:bad-shape"),
        ("{ cat(rep('\\036\\xff', 5e4)); warning('w'); message('m'); x }", "correct"),
    ];
    let keys = (0..rows.len()).map(|at| format!("answer = '7'\ncase = [{{ call = 'f{at}(7)' }}]"));
    let keys = keys.chain(["value = 'late'".to_owned()]).collect_vec();
    let work = rows.iter().enumerate().map(|(at, row)| format!("f{at} <- function(x) {}\n", row.0)).join("");
    let folder = course(&keys, "late <- 1", &work);
    folder.write(
        "course/rubrics/p.toml",
        folder.read("course/rubrics/p.toml") + "[lab]\ncall_seconds = 1\nimport_seconds = 3\n",
    );
    assert_eq!(verdicts(&check(&folder))[..rows.len()], rows.map(|row| row.1));

    folder.write("class/ann/work.R", "while (TRUE) late <- 1\nf0 <- identity\n");
    let run = check(&folder);
    assert_eq!([run.verdict("e.p0"), run.verdict("e.p13")], ["correct", "wrong:crash"]);
    assert!(run.message("e.p13").contains("line 1 of work.R, which did not finish in 3 s"), "{run:?}");
}

#[test]
fn with_no_r_the_lab_is_ungraded() {
    let folder = course(&["value = 'x'".to_owned()], "x <- 1", "x <- 1");
    let args = ["check", "class/ann", "--course", "course", "--format", "json"];
    let (mut unnamed, mut misnamed) = (folder.command(&args), folder.command(&args));
    unnamed.env("PATH", folder.path()).env_remove("LABCHECK_RSCRIPT");
    misnamed.arg("--rscript").arg(crate::support::python());
    for mut command in [unnamed, misnamed] {
        let run = Run::of(&mut command).exits(2);
        assert_eq!(run.verdict("e.p0"), "ungraded");
        assert!(run.message("e.p0").contains("install R 4.1 or later"), "{run:?}");
    }
}

#[test]
#[ignore = "needs R"]
fn a_promised_package_that_is_missing_leaves_the_lab_ungraded() {
    let folder = course(&["value = 'x'".to_owned()], "x <- 1", "library(absent)\nx <- its_one()");
    assert_eq!(check(&folder).verdict("e.p0"), "wrong:crash");
    folder.write(
        "course/rubrics/p.toml",
        folder.read("course/rubrics/p.toml") + "[lab]\nmodules = ['absent']\n",
    );
    let run = check(&folder).exits(2);
    assert!(run.message("e.p0").contains("R cannot load the package absent"), "{run:?}");
}

#[test]
#[ignore = "needs R"]
fn a_students_startup_files_are_never_run() {
    let folder = course(&["value = 'x'".to_owned()], "x <- 1", "x <- 1");
    let mark = folder.path().join("ran");
    folder.write("class/ann/.Rprofile", format!("file.create({mark:?})"));
    folder.write("class/ann/.Renviron", "R_PROFILE=.Rprofile\n");
    let mut command = folder.command(&["check", "--course", "../../course", "--no-sandbox"]);
    Run::of(command.current_dir(folder.path().join("class/ann"))).exits(0);
    assert!(!mark.exists());
}

#[test]
#[ignore = "needs R, with ggplot2"]
fn a_document_is_handed_out_without_solutions_and_its_prose_and_plots_reach_a_marker() {
    let folder = Folder::new();
    folder.run(&["new", "course", "--kind", "rmarkdown"]).exits(0);
    folder.run(&["new", "course", "--kind", "r", "--exercise", "script"]).exits(0);
    folder.run(&["verify", "--course", "course", "--variants", "2"]).exits(0);
    folder.run(&["release", "--course", "course", "--out", "handout"]).exits(0);
    folder.run(&["init", "ann", "--course", "handout"]).exits(0);
    let file = "ann/lab_hw1_1.Rmd";
    insta::assert_snapshot!(folder.read(file) + &folder.read("ann/lab_script.R"));

    folder.edit(file, "typical <- NULL", "typical <- mean(faithful$waiting)");
    folder.edit(file, "longer <- NULL", "longer <- mean(faithful$waiting > typical)");
    let plots =
        "hist(faithful$waiting)\nggplot2::ggplot(faithful, ggplot2::aes(waiting)) + ggplot2::geom_density()";
    folder.edit(file, "histogram}\nNULL", &format!("histogram}}\n{plots}"));
    folder.write(file, folder.read(file) + "\nNo, there are two peaks.\n");
    let run = folder.check(&["ann", "--course", "course", "--only", "hw1.1"]);
    assert_eq!(verdicts(&run), ["wrong:mean", "carried", "pending", "pending"]);
    assert_eq!(run.part("hw1.1.why")["answer"], "No, there are two peaks.");
    let drawn = run.part("hw1.1.histogram");
    let is_png =
        |picture: &&serde_json::Value| picture["base64"].as_str().unwrap().starts_with("iVBORw0KGgo");
    assert_eq!(drawn["evidence"].as_array().unwrap().iter().filter(is_png).count(), 2);
    assert_eq!(drawn["location"], serde_json::json!({ "file": "lab_hw1_1.Rmd", "line": 16 }));
    assert_eq!(folder.check(&["ann", "--course", "handout"]).verdict("hw1.1.typical"), "wrong:mean");
}

#[test]
#[ignore = "needs R"]
fn a_master_notebook_with_rs_kernel_is_in_r() {
    let notebook = |first: &str| {
        let cells = [(first, "q1"), ("x <- 5", "q2")]
            .map(|(code, tag)| serde_json::json!({ "cell_type": "code", "source": code, "metadata": { "tags": [tag] } }));
        serde_json::json!({ "cells": cells, "metadata": { "kernelspec": { "language": "R" } } }).to_string()
    };
    let folder = Folder::with(&[
        ("course/exercises/p/master.ipynb", &notebook("x <- sum(1:3) # SOLUTION")),
        ("class/ann/work.ipynb", &notebook("x <- 6L")),
    ]);
    let part = "[[part]]\nid = 'p0'\nkind = 'lab'\nask = 'The part.'\nvalue = 'x'\ncell = 'q1'";
    folder.write_spec(&format!("[lab]\nfile = 'work.ipynb'\nsolution = 'master.ipynb'\n{part}"), "");
    assert_eq!(verdicts(&check(&folder)), ["correct"]);
}

#[test]
#[ignore = "needs R"]
fn the_guides_run_is_real() {
    let (guide, folder) = (page("docs/r.md"), Folder::new());
    folder.copy("examples/r", "examples/r");
    let block = |language: &str| fenced(&guide).find(|(own, ..)| *own == language).unwrap().2;
    let run = |line: &str| folder.run(&line.split_whitespace().skip(1).collect_vec());
    let runs = block("sh").lines().map(run).collect_vec();
    assert_eq!(runs.iter().map(|run| run.status).collect_vec(), [0, 0, 1]);
    assert!(runs[2].stdout.contains(block("text")), "{}", runs[2].stdout);
    for (_, path, text) in fenced(&guide).filter(|(_, path, _)| !path.is_empty()) {
        assert!(page(path).contains(text), "{path}");
    }
}

#[test]
#[ignore = "needs R"]
fn an_argument_that_an_old_dplyr_ignores_is_never_a_final_zero() {
    let work = "library(dplyr)\nmeans <- summarise(mtcars, mpg = mean(mpg), .by = cyl)\n";
    let keys = ["value = 'means'\nordered = false".to_owned()];
    let folder = course(&keys, "means <- aggregate(mpg ~ cyl, mtcars, mean)\n", work);
    folder.run(&["grade", "class", "--course", "course", "--out", "out"]).exits(0);
    let row = &folder.table("out/gradebook.csv")[0];
    assert!(row["score"] == "1" || row["note"].contains("needs another version of dplyr"), "{row:?}");
}
