//! Typed answers: spellings, damage, closeness and follow-through.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Folder, Run, edited, parts, utf16, verdict};

const TEXTBOOK: &str = include_str!("../acceptance/answers/textbook.toml");

fn check(file: &str, text: &str) -> Run {
    Folder::with(&[(file, text)]).check(&[])
}

/// The verdicts on an exercise's answered parts, in order.
fn verdicts(exercise: &str, lines: &str) -> String {
    answered(&check("answers.toml", &format!("[\"{exercise}\"]\n{}\n", lines.replace(" | ", "\n"))))
}

fn answered(run: &Run) -> String {
    let verdicts = parts(&run.json()).into_iter().map(|(_, part)| verdict(&part));
    verdicts.filter(|verdict| verdict != "missing").collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_all(exercise: &str, cases: &[(&str, &str)]) {
    for (lines, expected) in cases {
        assert_eq!(verdicts(exercise, lines), *expected, "{lines}");
    }
}

#[test]
fn a_number_has_many_spellings() {
    for spelling in [
        "75 %",
        "'3 / 4'",
        "1.5/2",
        "0,75 # a comma",
        "“0.75”",
        "7.5E−1",
        "[0.75]",
        "0.75,",
        "\"\"\"0.75\"\"\"",
    ] {
        assert_eq!(verdicts("G15.05", &format!("  CONFIDENCE={spelling}")), "correct", "{spelling}");
    }
    for spelling in
        ["three quarters", "1 - 0.25", "true", "[0.75, 1]", "3/0", "__import__('os')", "[0.75", "["]
    {
        assert_eq!(verdicts("G15.05", &format!("confidence = {spelling}")), "invalid", "{spelling}");
    }
}

#[test]
fn lists_and_groupings_have_many_spellings() {
    assert_all(
        "G15.03",
        &[
            ("assignments = 0 0 1 1 | centers = 1, 9", "correct correct"),
            ("assignments = {0, 2}, {8, 10} | centers = [\n  1, # left\n  18/2,\n]", "correct correct"),
            ("assignments = [[10, 8], [2, 0]] | centers = \"1,0; 9,0\"", "correct correct"),
            ("assignments = [1, 1, 0, 0] | centers = [9, 1] | objective = 4", "wrong carried correct"),
            ("assignments = [0, 0, 1] | centers = [1, 9, 5]", "wrong wrong"),
            ("centers = [1, nine]", "invalid"),
            ("assignments = []0, 0, 1, 1 | centers = 1,\n 9", "correct correct"),
            ("centers = [1, 9 | objective = 4", "invalid correct"),
        ],
    );
}

#[test]
fn a_slip_is_charged_once_and_a_guess_earns_nothing() {
    assert_all(
        "G15.01",
        &[
            ("mean = 2 | scale = 1.414 | transformed = 705.8", "wrong wrong:sample-sd carried"),
            ("scale = 1.414 | transformed = 707.2", "wrong:sample-sd wrong:mean-not-subtracted"),
            ("scale = 1.414 | transformed = 999", "wrong:sample-sd correct"),
            ("scale = -1 | transformed = -999", "wrong wrong"),
            ("mean = 0 | transformed = 1000", "wrong wrong:mean-not-subtracted"),
        ],
    );
    assert_all("G15.03", &[("centers = [0, 10] | objective = 8", "wrong:centers-not-updated carried")]);
    assert_all(
        "G15.04",
        &[
            ("a_easy = 0.4 | a_hard = 0.4 | a_equal_mix = 0.4", "wrong wrong wrong"),
            ("a_easy = 1.2 | a_hard = 0.6 | a_equal_mix = 0.9", "wrong correct wrong"),
            (
                "a_equal_mix = 0.4 | b_equal_mix = 0.4 | better_equal_mix = B | a_easy = 0.9",
                "correct wrong wrong wrong",
            ),
            ("a_equal_mix = 0.4 | b_equal_mix = 0.5 | better_equal_mix = b", "wrong wrong carried"),
            ("better_equal_mix = both", "invalid"),
        ],
    );
    let repeated = check("answers.toml", "[G15.04]\na_aggregate = 63\nb_aggregate = 63\n");
    assert_eq!(repeated.json()["score"], 0);
    assert_eq!(check("answers.toml", "[G15.04]\na_aggregate = 63\n").json()["score"], 0.5);
}

#[test]
fn what_follows_from_rightly_rounded_answers_is_correct() {
    let folder = Folder::new();
    folder.copy_pack("g15");
    folder.edit(
        "course/exercises/g15/05-rules.toml",
        "n = 10\na = 4\nb = 5\nboth = 3",
        "n = 30\na = 6\nb = 7\nboth = 4",
    );
    let verdicts = |lines: &str| {
        folder.write("hw/answers.toml", format!("[G15.05]\n{lines}"));
        answered(&folder.check(&["hw", "--course", "course"]))
    };
    assert_eq!(verdicts("confidence = 0.666\nlift = 2.854"), "correct correct");
    assert_eq!(verdicts("support = 0.133\nconfidence = 0.665"), "correct correct");
    assert_eq!(verdicts("lift = 2.854"), "wrong");
    assert_eq!(verdicts("support = 0.1\nconfidence = 0.5"), "wrong:too-few-digits wrong");
    assert_eq!(verdicts("confidence = 0.67\nlift = 2.871"), "wrong:too-few-digits carried");
}

#[test]
fn a_small_key_is_not_swallowed_and_round_off_is_forgiven() {
    let folder = Folder::new();
    folder.copy_pack("g15");
    folder.edit(
        "course/exercises/g15/05-rules.toml",
        "n = 10\na = 4\nb = 5\nboth = 3",
        "n = 138e9\na = 1000\nb = 500\nboth = 138",
    );
    folder.write("hw/answers.toml", "[G15.05]\nsupport = 0\nconfidence = 138/1000\n");
    assert_eq!(answered(&folder.check(&["hw", "--course", "course"])), "wrong correct");
}

#[test]
fn damage_stays_local() {
    let clean = answered(&check("answers.toml", TEXTBOOK));
    let changed = |old: &str, new: &str| {
        let parts = parts(&check("answers.toml", &edited(TEXTBOOK, old, new)).json());
        let verdicts = parts.iter().map(|(id, part)| (id, verdict(part)));
        let odd = verdicts.filter(|(id, verdict)| match verdict.as_str() {
            "missing" => !id.starts_with("G15.06") || id.ends_with("test"),
            verdict => verdict != "correct" && verdict != "pending",
        });
        odd.map(|(id, verdict)| format!("{id} {verdict}")).collect::<Vec<_>>().join(", ")
    };
    assert!(!clean.contains("wrong"));
    assert_eq!(changed("scale = 1\n", "scale 1\n"), "G15.01.scale invalid");
    assert_eq!(changed("scale = 1\n", "scale = 1\nScale = 1\n"), "G15.01.scale invalid");
    assert_eq!(changed("scale = 1\n", "scale =\n"), "G15.01.scale missing");
    assert_eq!(changed("scale = 1\n", "scale = \"\"\"1\n"), "G15.01.scale invalid");
    assert_eq!(changed("scale = 1\n", "scale = { [\n"), "G15.01.scale invalid");
    assert_eq!(changed("[\"G15.03\"]", "[\"G15.03\""), "");
    assert_eq!(changed("[\"G15.03\"]", "My answers, by Ana\n[ G15.03 ] # third"), "");
    assert_eq!(changed("\"The held-out", "\"\"\"The held-out"), "");
    assert_eq!(changed("future use.\"", "future use."), "");
    assert_eq!(changed("centers = [1, 100] }", "centers = [1, 100]"), "");
    assert_eq!(changed("initial = [1, 100], ", ""), "G15.06.empty_cluster_test invalid");
    let as_table =
        "[G15.06.empty_cluster_test]\npoints = [[0], [1], [2]]\ninitial = 1, 100\ncenters = [1, 100]\n#";
    assert_eq!(changed("empty_cluster_test =", as_table), "");
}

#[test]
fn a_message_names_the_line_and_the_likely_key() {
    let run =
        check("answers.toml", "[G15.04]\nsupport = 0.3\n[G15.05]\nlift = 1.5\nlift = 2\nconfidense = 0.75\n");
    insta::assert_snapshot!(
        ["support", "confidence", "lift"].map(|id| run.message(&format!("G15.05.{id}"))).join("\n")
    );
}

#[test]
fn writing_reaches_the_marker_as_written() {
    for (typed, read) in [
        (r#""\mu moves, and so does \sigma""#, r"\mu moves, and so does \sigma"),
        (r#""$\frac{1}{n}$ \times \beta""#, r"$\frac{1}{n}$ \times \beta"),
        (r#""One.\nTwo \"é\".""#, "One.\nTwo \"é\"."),
        (r#""It is "leakage" # really""#, r#"It is "leakage" # really"#),
        ("\"Two\nlines\"", "Two\nlines"),
        ("no quotes, 100% {plain}", "no quotes, 100% {plain}"),
        ("'''\nmean = 334\n[\"G15.02\"]\n'''", "mean = 334\n[\"G15.02\"]"),
        ("\"first\"\nexplanation = \"second\"", "first\n\nsecond"),
        ("\"It is\nx = 2, and\nlift: 3\"", "It is\nx = 2, and\nlift: 3"),
        ("0", "0"),
        (
            "\"Two reasons.\n#1 it leaks\n# 2 it flatters\"\n# The mean.",
            "Two reasons.\n#1 it leaks\n# 2 it flatters",
        ),
        ("\n# Why\nIt leaks.\n[see the notes]\n\n# The mean.", "# Why\nIt leaks.\n[see the notes]"),
        ("\"It leaks.\"\n# And:\nit flatters.", "It leaks.\"\n# And:\nit flatters."),
        ("A case.\nstudent: sees the test rows", "A case.\nstudent: sees the test rows"),
    ] {
        let run = check("answers.toml", &format!("[G15.01]\nexplanation = {typed}\nmean = 1\n"));
        assert_eq!(run.part("G15.01.explanation")["answer"], read, "{typed}");
        assert_eq!(answered(&run), "correct pending", "{typed}");
    }
}

#[test]
fn a_line_of_writing_that_starts_with_a_key_costs_nothing() {
    for quotes in ["\"", "\"\"\"", ""] {
        let run = check(
            "answers.toml",
            &format!("[G15.05]\nlift = 1.5\nexplanation = {quotes}See:\nlift = a / b\nso no.\""),
        );
        assert_eq!(run.verdict("G15.05.lift"), "correct");
        assert_eq!(run.part("G15.05.explanation")["answer"], "See:\nlift = a / b\nso no.");
    }
}

#[test]
fn a_part_with_no_right_answer_is_our_failure() {
    let folder = Folder::with(&[("hw/answers.toml", "[G15.04]\na_easy = 0.8\nbetter_equal_mix = A")]);
    folder.copy_pack("g15");
    folder.edit("course/exercises/g15/04-rates.toml", "a_successes = [9, 54]", "a_successes = [8, 45]");
    assert_eq!(answered(&folder.check(&["hw", "--course", "course"]).exits(2)), "correct ungraded");
}

#[test]
fn slips_that_have_no_name_are_still_described() {
    let text = "studnet = 'ana'\n[G15.03]\nassignments = [1, 1, 0, 0]\ncenters = [1]\n[G15.05]\nlift = 1.503\nsupport = 0.3\nsuport = 3\nconfidence =\n0.75";
    insta::assert_snapshot!(
        Folder::with(&[("answers.toml", text)])
            .run(&["check", "--only", "G15.03", "--only", "G15.05"])
            .stdout
    );
}

#[test]
fn json_is_read_as_kindly() {
    let text = "{\n \"G15.05\": {\n  \"support\": 3/10,\n  \"confidence\": \"0.75,\n  \"lift\": 1.5\n  \"explanation\": \"\\u00e9\\n\\mu\"\n },\n \"g15.03\":\n {\"centers\": [1,\n 9], \"objective\": 4, \"objective\": 4, \"assignments\": null},\n \"G15.06\": {\"empty_cluster_test\": {\"points\": [0, 1], \"initial\": [0, 9], \"centers\": [0.5, 9]}}}";
    assert_eq!(
        answered(&check("answers.json", text)),
        "correct invalid correct invalid correct pending correct"
    );

    let folder = Folder::new();
    folder.run(&["init", "."]).exits(0);
    folder.write("answers.json", r#"{"G15.01": {"mean": 1}}"#);
    assert_eq!(answered(&folder.check(&[])), "correct");
}

#[test]
fn encodings_and_locales_change_nothing() {
    let text = edited(TEXTBOOK, "mean = 1\n", "mean = −1 # é 🎲\n").replace("future use.", "é − 🎲");
    let report = |bytes: &[u8]| {
        let folder = Folder::new();
        folder.write("answers.toml", bytes);
        Run::of(folder.command(&["check", "--format", "json"]).env("LC_ALL", "C")).stdout
    };
    let plain = report(text.as_bytes());
    assert!(plain.contains("é − 🎲"));
    for saved in
        [format!("\u{feff}{text}").into_bytes(), utf16(&text), text.replace('\n', "\r\n").into_bytes()]
    {
        assert_eq!(report(&saved), plain);
    }
}

#[test]
fn a_filled_copy_wins_over_the_blank_form() {
    let folder = Folder::new();
    folder.run(&["init", "."]).exits(0);
    folder.write("answers (1).toml", TEXTBOOK);
    let run = folder.check(&[]);
    assert_eq!(run.verdict("G15.01.mean"), "correct");
    assert_eq!(run.json()["files"][0], "answers (1).toml");
}

#[test]
fn a_slip_in_the_pack_line_is_not_our_failure() {
    let run = check("answers.toml", &format!("pack = \"g51\"\n{TEXTBOOK}")).exits(1);
    assert!(run.json()["notes"][0].as_str().unwrap().contains("g51"));
}

#[test]
fn huge_or_deep_answers_cost_their_own_part() {
    for value in [
        "[".repeat(300_000),
        "{a=".repeat(100_000),
        "9".repeat(1 << 20),
        "1,".repeat(500_000),
        "\"".repeat(99_999),
    ] {
        let run = check("answers.toml", &format!("[G15.03]\ncenters = {value}\nobjective = 4\n")).exits(1);
        assert_eq!(run.verdict("G15.03.objective"), "correct", "{}", &value[..9]);
        assert_ne!(run.verdict("G15.03.centers"), "correct");
        assert!(run.stdout.len() < 100_000);
    }
}

#[test]
fn a_marker_is_told_what_follows_from_the_students_own_work() {
    let answers = "[G15.03]\nassignments = [0, 1, 1, 1]\nobjective = 'about thirty'\n";
    let folder = Folder::with(&[("class/ann/answers.toml", answers)]);
    folder.run(&["grade", "class", "--out", "out"]).exits(0);
    let criteria = &folder.table("out/marks.csv")[0]["criteria"];
    assert!(criteria.ends_with("4 (or 34.6667, from their assignments)"), "{criteria}");
}

#[test]
fn a_slip_carries_across_a_part_that_is_blank_or_unreadable() {
    let folder = Folder::new();
    folder.write_spec(
        "part = [{ id = 'a', ask = 'A', answer = '10' }, { id = 'b', ask = 'B', answer = 'a - 4' }, \
         { id = 'c', ask = 'C', answer = 'b * 2' }, { id = 'd', ask = 'D', answer = 'c + 1' }, \
         { id = 'e', ask = 'E', kind = 'choice', options = ['yes', 'no'], answer = '\"yes\" if b > 5 else \"no\"' }]",
        "",
    );
    for (lines, due) in [
        ("a = 8 | d = 9", "wrong carried"),
        ("a = 7 | d = 13", "wrong correct"),
        ("a = 7 | d = 8", "wrong wrong"),
        ("a = 4 | d = 1", "wrong wrong"),
        ("a = 7 | e = 'no'", "wrong wrong"),
        ("a = 7 | b = 'seven less four' | c = 6", "wrong invalid carried"),
    ] {
        folder.write("class/ann/answers.toml", format!("[e]\n{}\n", lines.replace(" | ", "\n")));
        assert_eq!(answered(&folder.check(&["class/ann", "--course", "course"])), due, "{lines}");
    }
    folder.run(&["grade", "class", "--course", "course", "--out", "out"]).exits(0);
    assert!(folder.table("out/marks.csv")[0]["criteria"].ends_with("Right answer: 6 (or 3, from their a)"));
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Config::default() })]

    #[test]
    fn whatever_is_on_one_line_the_next_exercise_is_graded(junk in r#"[\[\]{}()"'“=:,.#\\/%e0-9a-c é\x00\x1b−-]{0,24}"#, part in 0..4usize) {
        let part = ["assignments", "centers", "objective", "explanation"][part];
        let run = check("answers.toml", &format!("[G15.03]\n{part} = {junk}\n[G15.05]\nlift = 1.5\n")).exits(1);
        prop_assert_eq!(run.verdict("G15.05.lift"), "correct");
    }
}
