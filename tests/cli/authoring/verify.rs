//! `labcheck verify` passes sound courses, and finds each kind of fault.

use insta::assert_snapshot;

use super::{EXAMPLE, EXAMPLE_RUBRIC, RUBRIC, course, example, problems, verify};
use crate::support::Folder;

#[test]
fn the_example_course_passes() {
    assert_snapshot!(verify(&example()).exits(0).stdout);
}

#[test]
fn a_collision_on_the_textbook_numbers_is_only_a_remark() {
    let run = Folder::new().run(&["verify", "--pack", "g15", "--variants", "3"]).exits(0);
    assert!(
        run.stdout.contains("on the textbook's numbers, `variance-not-sd` is graded `correct`"),
        "{run:?}"
    );
}

#[test]
fn a_collision_that_only_rounding_causes_is_measured() {
    let spec = "[given]
        x = 1
        [variant]
        x = 'integers(100, 900)'
        [[part]]
        id = 'third'
        answer = 'x / 3'
        mistake = [{ id = 'near', answer = 'x / 3 + (0.01 if x < 500 else 50)', feedback = 'Near.' }]";
    let run = verify(&course(spec, &["third"])).exits(2);
    assert_snapshot!((run.stdout + &run.stderr).replace('\\', "/"));
}

#[test]
fn faults_in_typed_parts_are_all_found() {
    let spec = "hints = ['{{ 1 / (x - 3) }}']
        [given]
        x = 2
        [variant]
        x = 'integers(2, 5)'
        [figure.unused]
        kind = 'points'
        alt = 'Points'
        points = '\"none\"'
        [[part]]
        id = 'routed'
        answer = '2 * x'
        routes = ['x * x']
        possible = 'routed < 0'
        mistake = [{ id = 'breaks', answer = '[1][x]', feedback = '{{ sqrt(-x) }}' }]
        [[part]]
        id = 'picked'
        kind = 'choice'
        options = ['A', 'B']
        answer = '\"C\"'
        [[part]]
        id = 'truth'
        answer = 'x > 1'
        [[part]]
        id = 'rate'
        share = true
        answer = '50 * x'
        [[part]]
        id = 'groups'
        kind = 'grouping'
        items = '[1, 2, 3]'
        answer = '[0, 1]'
        [[part]]
        id = 'odd'
        kind = 'example'
        answer = '4'
        condition = [{ holds = 'odd % 2 == 1', otherwise = 'That is even.' }]
        [[part]]
        id = 'essay'
        kind = 'written'";
    assert_snapshot!(problems(&course(
        spec,
        &["routed", "picked", "truth", "rate", "groups", "odd", "essay"]
    )));
}

#[test]
fn conditions_that_cannot_be_met_are_an_error() {
    let spec =
        "[given]\nx = 1\n[variant]\nx = 'integers(9)'\nrequire = ['x > 9']\n[[part]]\nid = 'a'\nanswer = 'x'";
    assert!(problems(&course(spec, &["a"])).contains("e.toml:9: in `x > 9`: no draw met this condition"));
}

#[test]
fn a_rubric_may_ask_for_more_digits_than_prose_shows() {
    let folder = course("[[part]]\nid = 'a'\nanswer = '100 / 7'", &["a"]);
    folder.edit(RUBRIC, "title = 'T'", "title = 'T'\ntolerance = { digits = 9, relative = 0 }");
    verify(&folder).exits(0);
    folder.run(&["init", "hw", "--course", "course"]).exits(0);
    assert!(folder.read("hw/answers.toml").contains("to 9 significant digits"));
}

#[test]
fn faults_in_queries_are_all_found() {
    let (folder, spec) = (example(), format!("{EXAMPLE}/03-errors.toml"));
    folder.edit(&spec, "ORDER BY errors DESC, model", "ORDER BY errors DESC");
    folder.edit(&spec, "COUNT(*) AS n", "COUNT(*) AS m");
    folder.edit(&spec, "ORDER BY n, model", "ORDER BY n DESC");
    folder.write(
        &format!("{EXAMPLE}/errors.sql"),
        "SELECT model, SUM(label <> predicted) n FROM review GROUP BY 1 ORDER BY n DESC",
    );
    assert_snapshot!(problems(&folder));
}

#[test]
fn a_tie_at_a_limit_is_found_even_where_order_is_free() {
    let spec = "[[part]]
        id = 'top'
        kind = 'sql'
        schema = 'CREATE TABLE t (id INTEGER PRIMARY KEY, n)'
        query = 'SELECT id FROM t ORDER BY n DESC LIMIT 1;'
        case = [{ t = [[1, 5], [2, 5]] }]";
    assert!(problems(&course(spec, &["top"])).contains("breaks every tie"));
    verify(&course(&spec.replace("n DESC", "n DESC, id"), &["top"])).exits(0);
}

#[test]
fn faults_in_a_lab_and_its_samples_are_all_found() {
    let folder = example();
    folder.edit(&format!("{EXAMPLE}/solution.py"), "key=days.__getitem__", "key=lambda row: row");
    folder.edit(&format!("{EXAMPLE}/04-lab.toml"), "/ sum(predicted)", "/ sum(labels)");
    let stub = "There is at least one.\"\"\"\n    raise NotImplementedError";
    let work = "\"\"\"\n    return sum(a * b for a, b in zip(labels, predicted)) / sum(labels)";
    folder.edit(&format!("{EXAMPLE}/starter.py"), stub, work);
    let expect = format!("{EXAMPLE}/samples/slips/expect.toml");
    folder.edit(&expect, "f1 = \"carried\"", "f1 = \"correct\"\nrecal = \"correct\"\nrecall = 1");
    folder.write(&format!("{EXAMPLE}/samples/bare/answers.toml"), "");
    assert_snapshot!(
        problems(&folder).replace(&std::io::Error::from_raw_os_error(2).to_string(), "not found")
    );
}

#[test]
fn a_sample_is_graded_on_its_students_numbers() {
    let folder = example();
    let expect = "student = 'ann'\nconfusion.precision = 'wrong'";
    folder.write(&format!("{EXAMPLE}/samples/ann/expect.toml"), expect);
    folder.write(&format!("{EXAMPLE}/samples/ann/answers.toml"), "[confusion]\nprecision = 0.75");
    assert!(verify(&folder).exits(0).stdout.contains("2 samples"));
}

#[test]
fn a_lab_that_cannot_be_run_fails_with_one_cause() {
    let run =
        example().run(&["verify", "--course", "course", "--variants", "2", "--python", "no-such-python"]);
    let stderr = run.exits(2).stderr;
    assert!(stderr.lines().count() == 1 && stderr.contains("the lab could not be run"), "{stderr}");
}

#[test]
fn one_broken_pack_does_not_stop_the_others() {
    let folder = example();
    folder.write(
        "course/rubrics/broken.toml",
        folder.read(EXAMPLE_RUBRIC).lines().take(2).collect::<Vec<_>>().join("\n"),
    );
    let run = verify(&folder).exits(2);
    assert!(
        run.stdout.starts_with("evaluation:") && run.stderr.contains("the pack has no exercises"),
        "{run:?}"
    );
}

#[test]
fn a_key_must_be_one_of_the_querys_columns() {
    let spec = "[[part]]
        id = 'all'
        kind = 'sql'
        schema = 'CREATE TABLE t (n, id)'
        query = 'SELECT n, id FROM t'
        key = 3
        case = [{ t = [[5, 1]] }]";
    assert!(
        problems(&course(spec, &["all"])).contains("`key` is 3, but the reference query gives 2 columns")
    );
    verify(&course(&spec.replace("key = 3", "key = 2"), &["all"])).exits(0);
}
