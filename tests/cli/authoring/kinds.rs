//! Each kind of part, written in TOML alone and answered as a student would.

use super::{EXAMPLE, answer, course, example, verify};

#[test]
fn a_selection_of_another_size_is_named_and_carried_from() {
    let folder = course(
        "[given]
         x = [5, 1, 3, 8]
         [[part]]
         id = 'low'
         kind = 'list'
         any_order = true
         answer = 'x[x < 5]'
         mistake = [{ id = 'inclusive', answer = 'x[x <= 5]', feedback = 'Not 5.' }]
         [[part]]
         id = 'doubled'
         answer = '2 * sorted(low)'",
        &["low", "doubled"],
    );
    verify(&folder).exits(0);
    for (low, doubled, verdicts) in [
        ("3, 1", "2, 6", ["correct", "correct"]),
        ("1, 3, 5", "2, 6, 10", ["wrong:inclusive", "carried"]),
        ("1, 3, 8", "2, 6, 16", ["wrong", "carried"]),
        ("1, 1", "6, 2", ["wrong", "wrong"]),
        ("1, 3", "2, 6, 10", ["correct", "wrong"]),
    ] {
        let run = answer(&folder, &format!("low = [{low}]\ndoubled = [{doubled}]"));
        assert_eq!([run.verdict("e.low"), run.verdict("e.doubled")], verdicts, "{low}");
    }
}

#[test]
fn groupings_choices_and_examples_take_every_right_answer() {
    let folder = course(
        "[[part]]
         id = 'groups'
         kind = 'grouping'
         items = '[\"ant\", \"oak\", \"bee\"]'
         answer = '[0, 1, 0]'
         [[part]]
         id = 'k'
         kind = 'choice'
         options = 'range(2, 5)'
         answer = '3'
         [[part]]
         id = 'pair'
         kind = 'example'
         fields = ['a', 'b']
         answer = '{\"a\": 1, \"b\": 4}'
         condition = [{ holds = 'a + b == 5', otherwise = 'Not 5.' }]",
        &["groups", "k", "pair"],
    );
    verify(&folder).exits(0);
    for (part, typed, verdict) in [
        ("groups", "['x', 'y', 'x']", "correct"),
        ("groups", "[['Oak'], ['bee', 'ant']]", "correct"),
        ("groups", "[1, 1, 2]", "wrong"),
        ("k", "3.0", "correct"),
        ("k", "2", "wrong"),
        ("k", "9", "invalid"),
        ("pair", "{ b = 2.5, a = 2.5 }", "correct"),
        ("pair", "{ a = 2, b = 2 }", "wrong"),
        ("pair", "{ a = 2 }", "invalid"),
    ] {
        assert_eq!(
            answer(&folder, &format!("{part} = {typed}")).verdict(&format!("e.{part}")),
            verdict,
            "{typed}"
        );
    }
}

#[test]
fn an_ordered_query_is_judged_on_rows_and_order() {
    let folder = example();
    let errors = "SELECT model, COUNT(CASE WHEN label <> predicted THEN 1 END) n FROM review GROUP BY 1";
    for (query, verdict) in [
        (format!("{errors} ORDER BY 2 DESC, 1"), "correct"),
        (format!("{errors} ORDER BY 2 DESC, 1 DESC"), "wrong"),
        (format!("{errors} ORDER BY 2, 1"), "wrong:ascending"),
        (format!("{errors} HAVING n > 0 ORDER BY 2 DESC, 1"), "wrong:filtered-first"),
        ("SELECT model, COUNT(label <> predicted) FROM review GROUP BY 1".to_owned(), "wrong:counted-rows"),
    ] {
        folder.write("hw/errors.sql", &query);
        assert_eq!(folder.check(&["hw", "--course", "course"]).verdict("errors.ranking"), verdict, "{query}");
    }
}

#[test]
fn a_lab_is_judged_by_formula_by_conditions_and_by_the_solution() {
    let folder = example();
    for (old, new, verdicts) in [
        ("key=days.__getitem__", "key=lambda row: (days[row], -row)", ["correct", "correct", "correct"]),
        ("/ sum(labels)", "/ sum(predicted)", ["wrong:swapped", "correct", "correct"]),
        (
            "    rows = ",
            "    days[:] = [2 * day for day in days]\n    rows = ",
            ["correct", "wrong:mutated-input", "correct"],
        ),
        (
            "{\"train\": rows[:-n_test], \"test\": rows[-n_test:]}",
            "rows",
            ["correct", "wrong:bad-shape", "correct"],
        ),
        ("sorted(scores)", "sorted(scores, reverse=True)", ["correct", "correct", "wrong"]),
    ] {
        folder.write("hw/metrics.py", folder.read(&format!("{EXAMPLE}/solution.py")));
        folder.edit("hw/metrics.py", old, new);
        let run = folder.check(&["hw", "--course", "course"]);
        assert_eq!(
            ["recall", "split", "threshold"].map(|part| run.verdict(&format!("lab.{part}"))),
            verdicts,
            "{new}"
        );
    }
}
