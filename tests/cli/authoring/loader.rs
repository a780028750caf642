//! Each slip in a course is reported once, with its line, and all of them in one run.

use super::{EXAMPLE, EXAMPLE_RUBRIC, RUBRIC, SPEC, course, example, problems, verify};

/// One slip at a time in the example course, each of which must give exactly one problem.
#[test]
fn a_slip_is_reported_once_and_causes_no_other_report() {
    let slips = [
        ("01-confusion.toml", "format = 1", "format = '1'"),
        ("01-confusion.toml", "format = 1", "format = 2"),
        ("01-confusion.toml", "title = \"A confusion matrix\"", "title = 7"),
        ("01-confusion.toml", "title = \"A confusion matrix\"", ""),
        ("01-confusion.toml", "id = \"confusion\"", "id = 1"),
        ("01-confusion.toml", "prompt = '''", "promt = '''"),
        ("01-confusion.toml", "prompt = '''", "prompt = "),
        ("01-confusion.toml", "[given]", "[givens]"),
        ("01-confusion.toml", "tn = 140", "tn = nan"),
        ("01-confusion.toml", "tn = \"integers", "tm = \"integers"),
        ("01-confusion.toml", "integers(20, 80)", "integers(20, 80"),
        ("01-confusion.toml", "{{ f1 }}", "{{ f2 }}"),
        ("01-confusion.toml", "{{ f1 }}", "{{ f1"),
        ("01-confusion.toml", "{{ tp + fp + fn + tn }}", "{{ recall }}"),
        ("01-confusion.toml", "id = \"precision\"", "id = 3"),
        ("01-confusion.toml", "answer = \"2 * precision", "anwser = \"2 * precision"),
        ("01-confusion.toml", "answer = \"(precision + recall) / 2\"", "answer = 0.5"),
        ("01-confusion.toml", "answer = \"(precision + recall) / 2\"", ""),
        ("01-confusion.toml", "(precision + recall) / 2", "integers(2)"),
        ("01-confusion.toml", "kind = \"written\"", "kind = \"writen\""),
        ("01-confusion.toml", "kind = \"written\"", "kind = \"written\"\nshare = true"),
        ("02-split.toml", "any_order = true", "any_order = 'yes'"),
        ("02-split.toml", "[[part.condition]]", "[part.condition]"),
        ("03-errors.toml", "kind = \"sql\"", "kind = \"SQL\""),
        ("03-errors.toml", "starter = \"errors.sql\"", "starter = \"../errors.sql\""),
        ("03-errors.toml", "file = \"errors.sql\"", "file = \"metrics.py\""),
        ("03-errors.toml", "key = 1", "key = 0"),
        ("03-errors.toml", "repeat = 4", "repeat = 0"),
        ("04-lab.toml", "[lab]", "[labs]"),
        ("04-lab.toml", "solution = \"solution.py\"", "solution = true"),
        ("04-lab.toml", "solution = \"solution.py\"", ""),
        ("04-lab.toml", "file = \"metrics.py\"", "file = \"my metrics.py\""),
        ("04-lab.toml", "call = \"recall(labels, predicted)\"", "call = \"recall\""),
        ("04-lab.toml", "call = \"recall(labels, predicted)\"", "call = ['recall']"),
        ("04-lab.toml", "case = [\n  { days", "cases = [\n  { days"),
        ("04-lab.toml", "unchanged = true", "raises = 'ValueError'"),
        ("", "precision = {", "precison = {"),
        ("", "precision = { points = 2 }", "precision = 2"),
        ("", "precision = { points = 2 }", "precision = { points = -2 }"),
        ("", "precision = { points = 2 }\n", ""),
        ("", "[exercise.confusion]", "[exercise.confusoin]"),
        ("", "total = 30", "total = 31"),
        ("", "swapped = 0.25", "swaped = 0.25"),
        ("", "swapped = 0.25", "swapped = 25"),
    ];
    let mut all = String::new();
    for (file, old, new) in slips {
        let folder = example();
        folder.edit(
            &if file.is_empty() { EXAMPLE_RUBRIC.to_owned() } else { format!("{EXAMPLE}/{file}") },
            old,
            new,
        );
        let report = problems(&folder).replace("course/exercises/evaluation/", "");
        let problem = report.strip_prefix("error: ").filter(|problem| problem.lines().count() == 1);
        all += problem.unwrap_or_else(|| panic!("{new}\n{report}"));
    }
    insta::assert_snapshot!(all);
}

#[test]
fn slips_in_several_files_and_lines_are_all_reported() {
    let folder = course(
        "colour = 'red'
         [given]
         x = 1
         [[part]]
         id = 'a'
         share = 1
         answer = 'x +'
         [[part]]
         id = 'A'
         answer = 'y'",
        &["a", "A", "c"],
    );
    folder.write("course/exercises/p/f.toml", "format = 1\nid = f\ntitle = 'F'\nprompt = two words\n");
    folder.write("course/exercises/old/a.toml", "");
    folder.edit(RUBRIC, "title = 'T'", "variants = 'yes'");
    insta::assert_snapshot!(problems(&folder));
}

#[test]
fn a_part_cannot_be_judged_on_the_authors_example() {
    let folder = course(
        "[[part]]
         id = 'odd'
         kind = 'example'
         answer = '3'
         condition = [{ holds = 'odd % 2 == 1', otherwise = 'Even.' }]
         [[part]]
         id = 'twice'
         answer = '2 * odd'",
        &["odd", "twice"],
    );
    assert!(problems(&folder).contains(&format!("{SPEC}:12: in `2 * odd`: `odd` is not known here")));
}

#[test]
fn a_caret_next_to_a_number_is_taken_for_a_slip() {
    let with =
        |formula| course(&format!("given.x = 3\npart = [{{ id = 'a', answer = '{formula}' }}]"), &["a"]);
    for formula in ["mean(abs([x])^2)", "2^x", "x^-1", "x^(1/2)", "x^2 - x", "x * 2^x"] {
        assert!(problems(&with(formula)).contains("for a power, write `**`"), "{formula}");
    }
    for formula in ["int((x > 0) ^ (9 < x))", "len(\"x^2\")"] {
        verify(&with(formula)).exits(0);
    }
    assert_eq!(with("x").run(&["eval", "3^2"]).exits(0).stdout.trim(), "1");
}

#[test]
fn a_call_takes_positional_arguments_only() {
    let with = |arguments: &str| {
        let folder = example();
        let call = |arguments| format!("call = \"recall({arguments})\"");
        folder.edit(&format!("{EXAMPLE}/04-lab.toml"), &call("labels, predicted"), &call(arguments));
        folder
    };
    let report = problems(&with("labels, predicted=predicted"));
    assert!(report.lines().count() == 1 && report.contains("arguments are positional"), "{report}");
    with("labels, round(predicted, ndigits=0)").run(&["show", "--course", "course"]).exits(0);
}

#[test]
fn a_figures_unknown_key_is_named() {
    let folder = crate::support::Folder::new();
    let figure = "[figure.f]\nkind = \"points\"\nalt = \"A\"\npoints = \"[1]\"\nlabel = \"[0]\"\n";
    folder.write_spec(&format!("[[part]]\nid = \"x\"\nask = \"X?\"\nanswer = \"2\"\n{figure}"), "");
    let error = folder.run(&["show", "--course", "course"]).exits(2).stderr;
    assert!(error.contains("did you mean `labels`?"), "{error}");
}
