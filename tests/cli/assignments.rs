//! An assignment that is a notebook, from its master to the students' copy.

use serde_json::{Value, json};

use crate::formulas::run_differential;
use crate::support::{Folder, edited, parts, verdict};

const SECRET: &str = "SECRET";

#[test]
fn the_starter_keeps_no_solution_output_or_hidden_test() {
    let code = |source: &str| {
        let outputs = json!([{ "output_type": "stream", "name": "stdout", "text": SECRET }]);
        json!({ "cell_type": "code", "source": source, "outputs": outputs, "metadata": { "colab": SECRET } })
    };
    let prose = |source: &str, tags: &[&str]| {
        let attachments = json!({ "a.png": { "image/png": SECRET } });
        json!({ "cell_type": "markdown", "source": source, "attachments": attachments, "metadata": { "tags": tags } })
    };
    let cells = [
        code(
            "a, b['x'] = f(SECRET, k=1)  # SOLUTION\nc = (\n    SECRET\n)  #SOLUTION\nd = g(  # solution\n  SECRET)",
        ),
        code(
            "plot(x,\n     bins=SECRET,  # SOLUTION\n     kept=1)\nseed(SECRET)  # SEED\nSECRET  # SOLUTION NO PROMPT",
        ),
        code(
            "def f(x):\n    if x == SECRET:  # SOLUTION\n        return SECRET  # SOLUTION\n    ### BEGIN SOLUTION\n    SECRET\n    ### END SOLUTION",
        ),
        code(
            "# BEGIN SOLUTION NO PROMPT\nSECRET\n# END SOLUTION\n''' # BEGIN PROMPT\ny = ...\n'''; # END PROMPT",
        ),
        code("assert a\n### BEGIN HIDDEN TESTS\nassert a == SECRET\n### END HIDDEN TESTS"),
        prose("SECRET ![](attachment:a.png)", &["why"]),
        prose("Discuss.\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ===", &[]),
        prose("<!-- BEGIN SOLUTION -->\nSECRET\n<!-- END SOLUTION -->", &[]),
    ];
    let folder = Folder::new();
    folder.write(
        "course/exercises/p/m.ipynb",
        json!({ "cells": cells, "metadata": { "widgets": SECRET } }).to_string(),
    );
    folder.write("course/exercises/p/key.csv", SECRET);
    let spec = "lab = { file = 'hw.ipynb', solution = 'm.ipynb', grading_files = ['key.csv'] }\npart = [\n\
        { id = 'why', kind = 'written', cell = 'why' },\n\
        { id = 'a', kind = 'lab', value = 'a', also = ['SECRET'], mistake = [{ id = 'm', value = 'SECRET', feedback = 'SECRET' }], \
          test = [{ code = 'len(a) == 15', public = true }, { code = 'SECRET' }] }]";
    folder.write_spec(spec, "hidden = true");
    folder.run(&["release", "--course", "course", "--out", "copy"]).exits(0);
    folder.run(&["init", "hw", "--course", "copy"]).exits(0);
    for name in folder.files().iter().filter(|name| !name.starts_with("course/")) {
        assert!(!folder.read(name).contains(SECRET), "{name}");
    }
    let starter: Value = serde_json::from_str(&folder.read("hw/hw.ipynb")).unwrap();
    let text = |cell: &Value| {
        cell["source"].as_array().unwrap().iter().filter_map(Value::as_str).collect::<String>()
    };
    insta::assert_snapshot!(
        starter["cells"].as_array().unwrap().iter().map(text).collect::<Vec<_>>().join("\n----\n")
    );
}

/// An Otter source notebook with one question, which has tests, and one for a marker.
fn otter_source(config: &str, solution: &str, tests: &[&str]) -> String {
    let cell = |kind: &str, source: &str| json!({ "cell_type": kind, "source": source, "metadata": {} });
    let block = |name: &str, inside: Vec<Value>| {
        let word = name.split('\n').next().unwrap();
        [vec![cell("raw", &format!("# BEGIN {name}"))], inside, vec![cell("raw", &format!("# END {word}"))]]
            .concat()
    };
    let tests = block("TESTS", tests.iter().map(|test| cell("code", test)).collect());
    let plot = "print(x) # SOLUTION NO PROMPT\n\"\"\" # BEGIN PROMPT\nprint(...)\n\"\"\" # END PROMPT";
    let cells = [
        vec![cell("raw", &format!("# ASSIGNMENT CONFIG\n{config}"))],
        block("QUESTION\nname: q1", [block("SOLUTION", vec![cell("code", solution)]), tests].concat()),
        block("QUESTION\nname: q2\nmanual: true", block("SOLUTION", vec![cell("code", plot)])),
    ];
    json!({ "cells": cells.concat(), "metadata": {} }).to_string()
}

#[test]
fn an_import_hands_out_only_the_files_that_students_are_meant_to_have() {
    let source = otter_source(
        "files: [listed.csv]\nstudent_files: [mine.py]",
        "import mine\nopen('data/all_rows.csv')\nx = open('rows.csv') # SOLUTION",
        &["open('public.csv')", "# HIDDEN\nimport soln\nopen('data/key.csv')"],
    );
    let folder = Folder::with(&[("source/hw.ipynb", &source)]);
    for name in ["listed.csv", "public.csv", "data/all_rows.csv"] {
        folder.write(&format!("source/{name}"), "x");
    }
    for name in ["mine.py", "soln.py", "rows.csv", "data/key.csv"] {
        folder.write(&format!("source/{name}"), SECRET);
    }
    let said = folder.run(&["new", "course", "--from", "source/hw.ipynb"]).exits(0).stdout;
    assert!(said.contains("data/key.csv, rows.csv, soln.py") && said.contains(": mine.py"), "{said}");
    folder.run(&["release", "--course", "course", "--out", "copy"]).exits(0);
    folder.run(&["init", "hw", "--course", "copy"]).exits(0);
    let files = folder.files();
    for name in files.iter().filter(|name| name.starts_with("copy/") || name.starts_with("hw/")) {
        assert!(!folder.read(name).contains(SECRET), "{name}");
    }
    assert!(
        ["hw/listed.csv", "hw/public.csv", "hw/data/all_rows.csv"]
            .iter()
            .all(|name| files.iter().any(|own| own == name))
    );
}

#[test]
fn an_import_leaves_out_ignored_lines_and_marks() {
    let test = "x == 1\nSECRET # IGNORE\n# BEGIN IGNORE\nSECRET\n# END IGNORE";
    let folder = Folder::with(&[("hw.ipynb", &otter_source("", "x = 1 # SOLUTION", &[test]))]);
    folder.run(&["new", "course", "--from", "hw.ipynb"]).exits(0);
    assert!(folder.read("course/exercises/hw/01-hw.toml").contains("code = \"x == 1\""));
    assert!(folder.read("course/rubrics/hw.toml").contains("criteria = [\"print(x)\"]"));
    let said = folder.run(&["check", "--course", "course", "--only", "typo"]).exits(2).stderr;
    assert!(said.contains("choose from q1, q2"), "{said}");
}

#[test]
#[ignore = "needs IPython"]
fn verify_says_what_an_imported_starter_earns() {
    let source = otter_source("", "x = 1 # SOLUTION", &["x is not None", "x == 1"]);
    let folder = Folder::with(&[("hw.ipynb", &source)]);
    folder.run(&["new", "course", "--from", "hw.ipynb"]).exits(0);
    let said = folder.run(&["verify", "--course", "course"]).exits(0).stdout;
    for phrase in ["no variants", "the starter earns 0.5 on `q1`", "No problems, but 1 note above"] {
        assert!(said.contains(phrase), "{said}");
    }
}

fn own_data() -> Folder {
    let folder = Folder::with(&[
        (
            "course/exercises/p/solution.py",
            "rows = open('all.csv').read()  # SOLUTION\nnew = open('data/new.csv').read()  # SOLUTION\n",
        ),
        ("course/exercises/p/all.csv", "Id,Note\n007,\"a\nb\"\n008,1.50\n009,c\n"),
        ("course/exercises/p/data/new.csv", "x\n1\n2\n"),
        ("roster.csv", "id,email\nann,ann@example.edu\n"),
    ]);
    let spec = "lab = { file = 'work.py', solution = 'solution.py', support = ['all.csv', 'data/new.csv'] }\n\
        part = [{ id = 'rows', kind = 'lab', value = 'rows' }, { id = 'new', kind = 'lab', value = 'new', \
                  test = [{ code = 'len(new) > 4', feedback = 'It has two rows.', public = true }] }]\n\
        [variant]\n'all.csv' = '[1, 0]'\n'data/new.csv' = \"{'x': integers(10**6, size=2), 'y': [None, 'a,b']}\"";
    folder.write_spec(spec, "");
    folder
}

#[test]
fn each_student_gets_their_own_data_and_is_graded_on_it() {
    let folder = own_data();
    folder.run(&["init", "class/ann", "--course", "course", "--student", "ann"]).exits(0);
    assert_eq!(folder.read("class/ann/all.csv"), "Id,Note\n008,1.50\n007,\"a\nb\"\n");
    let drawn = folder.read("class/ann/data/new.csv");
    insta::assert_snapshot!(drawn);

    // Pasting one's own file is right, even with the copy edited; pasting a classmate's is not.
    for student in ["ann", "bo"] {
        folder.write(
            &format!("class/{student}/work.py"),
            format!("rows = open('all.csv').read()\nnew = {drawn:?}"),
        );
        folder.write(&format!("class/{student}/all.csv"), "edited");
    }
    folder.run(&["grade", "class", "--out", "out", "--course", "course", "--variants"]).exits(0);
    let scores: Vec<String> =
        folder.table("out/gradebook.csv").iter().map(|row| row["score"].clone()).collect();
    assert_eq!(scores, ["2", "1"]);
}

#[test]
fn a_copy_checks_values_for_the_ids_of_its_roster_and_only_tests_for_others() {
    let folder = own_data();
    folder.run(&["release", "--course", "course", "--out", "copy", "--roster", "roster.csv"]).exits(0);
    let verdict = |student: &str, code: &str| {
        folder.write("hw/work.py", code);
        folder.check(&["hw", "--course", "copy", "--student", student]).verdict("e.new")
    };
    let right = "new = open('data/new.csv').read()";
    assert_eq!([verdict("Ann@example.edu", right), verdict("ann", "new = 'x,y,z'")], ["correct", "wrong"]);
    assert_eq!(
        [verdict("cy", right), verdict("cy", "new = 'x'"), verdict("cy", "y = 1")],
        ["pending", "wrong", "missing"]
    );
}

#[test]
#[ignore = "needs IPython, pandas"]
fn a_wrong_table_has_its_cells_marked_and_keeps_the_answer_secret() {
    let folder = Folder::new();
    folder.run(&["new", "course", "--kind", "notebook"]).exits(0);
    folder.run(&["init", "hw", "--course", "course"]).exits(0);
    let wrong = "by_station = rides.groupby('station').minutes.mean().replace(21.0, 20.0)[::-1]";
    folder.edit("hw/lab_hw1_1.ipynb", "\"...\"", &format!("\"{wrong}\""));
    insta::assert_snapshot!(
        folder.run(&["check", "hw", "--course", "course", "--only", "by_station"]).exits(1).stdout
    );
}

#[test]
#[ignore = "needs ipykernel, nbclient, pandas"]
fn a_notebook_checks_its_own_variables() {
    run_differential("kernel.py");
}

#[test]
#[ignore = "needs otter-grader, nbgrader"]
fn scores_agree_with_otter_and_nbgrader() {
    run_differential("graders.py");
}

/// A notebook assignment whose cells are tagged `c0`, `c1`, …, and a student for each change to its master.
fn class_of(cells: &[&str], parts: &str, rule: &str, students: &[(&str, &[(&str, &str)])]) -> Folder {
    let cell = |(at, source): (usize, &&str)| {
        let kind = if source.starts_with("**") { "markdown" } else { "code" };
        json!({ "cell_type": kind, "source": source, "metadata": { "tags": [format!("c{at}")] } })
    };
    let master = json!({ "cells": cells.iter().enumerate().map(cell).collect::<Vec<_>>(), "metadata": {} })
        .to_string();
    let folder = Folder::with(&[("course/exercises/p/m.ipynb", &master)]);
    folder
        .write_spec(&format!("lab = {{ file = 'hw.ipynb', solution = 'm.ipynb' }}\npart = [{parts}]"), rule);
    for (student, edits) in students {
        let own =
            edits.iter().fold(master.replace(" # SOLUTION", ""), |text, (old, new)| edited(&text, old, new));
        folder.write(&format!("class/{student}/hw.ipynb"), own);
    }
    folder
}

/// A line for each student, with their standing, verdicts and note.
fn graded(folder: &Folder) -> String {
    folder.run(&["grade", "class", "--course", "course", "--out", "out"]).exits(0);
    let line = |row: &std::collections::HashMap<String, String>| {
        let report =
            serde_json::from_str(&folder.read(&format!("out/students/{}/report.json", row["student"])))
                .unwrap();
        let verdicts: Vec<_> = parts(&report).iter().map(|(_, part)| verdict(part)).collect();
        format!("{} {}: {} {}", row["student"], row["status"], verdicts.join(" "), row["note"])
            .trim()
            .to_owned()
            + "\n"
    };
    folder.table("out/gradebook.csv").iter().map(line).collect()
}

#[test]
#[ignore = "needs IPython, pandas"]
fn a_slip_is_charged_once_and_a_value_in_another_form_goes_to_a_person() {
    let cells = [
        "import numpy as np, pandas as pd\nraw = pd.DataFrame({'x': [1, None, 4, 8]})",
        "clean = raw.dropna() # SOLUTION",
        "z = clean.x.to_numpy() - clean.x.to_numpy().mean() # SOLUTION",
        "def size(a, b):\n    return np.sqrt(np.sum((a - b) ** 2)) # SOLUTION",
        "gap = size(z, 1) # SOLUTION\npass",
    ];
    let parts = "{ id = 'clean', kind = 'lab', value = 'clean', ordered = true }, { id = 'z', kind = 'lab', value = 'z' }, \
        { id = 'size', kind = 'lab', value = 'size(np.array(a), b)', case = [{ a = '[1, 5]', b = '2' }], \
          mistake = [{ id = 'no-root', value = 'size(np.array(a), b) ** 2', feedback = 'Take the root.' }] }, \
        { id = 'gap', kind = 'lab', value = 'gap' }";
    let students: [(&str, &[_]); 10] = [
        (
            "no-root-unused",
            &[("np.sqrt(", "("), (".dropna()", ".fillna(0)"), ("size(z, 1)", "np.linalg.norm(z - 1)")],
        ),
        ("plot-fails", &[("z = clean.x.to_numpy() -", "z = clean.x +"), ("pass", "z.plot(colour=1)")]),
        ("rounded", &[("size(z, 1)", "round(size(z, 1), 2)")]),
        ("column", &[(".mean()", ".mean()\\nz = z.reshape(-1, 1)")]),
        ("no-root", &[("np.sqrt(", "(")]),
        ("no-root-twice", &[("np.sqrt(", "("), ("size(z, 1)", "size(z, 2)")]),
        ("not-a-number", &[(".dropna()", ""), ("- clean", "* 1000 + clean")]),
        ("numbered", &[(".dropna()", ".dropna().reset_index()")]),
        ("reused", &[(".dropna()", ".fillna(0)"), ("pass", "z = 7")]),
        ("right", &[]),
    ];
    insta::assert_snapshot!(graded(&class_of(&cells, parts, "", &students)));
}

#[test]
#[ignore = "needs IPython, matplotlib"]
fn a_plot_that_fails_says_why_and_its_mark_lapses_once_it_runs() {
    let cells = [
        "**Plot the rides.**",
        "import matplotlib.pyplot as plt\nplt.subplots()\nplt.plot([1, 2]) # SOLUTION",
    ];
    let reads = [("[1, 2]", "list(open('rides.txt'))")];
    let folder = class_of(
        &cells,
        "{ id = 'plot', kind = 'written', cell = 'c1' }",
        "",
        &[("ann", &reads), ("bo", &[])],
    );
    assert!(graded(&folder).starts_with("ann held: pending needs the file rides.txt"));
    let row = folder.table("out/marks.csv").into_iter().find(|row| row["student"] == "ann").unwrap();
    assert!(row["answer"].contains("FileNotFoundError") && row["question"] == cells[0], "{row:?}");
    folder
        .write("out/marks-2.csv", format!("student,exercise,part,score,key\nann,e,plot,0,{}\n", row["key"]));
    folder.write("out/overrides.csv", "student,exercise,part,score,reason\nann,,,accept,\n");
    assert!(graded(&folder).starts_with("ann final: marked accepted though"));
    folder.write("class/ann/rides.txt", "1\n2\n");
    assert!(graded(&folder).starts_with("ann pending: pending\n"));
}

#[test]
#[ignore = "needs IPython, pandas"]
fn a_table_with_the_right_values_in_another_layout_is_held() {
    let cells = [
        "import pandas as pd\nraw = pd.DataFrame({'a': list('xyz'), 'b': list('ppq'), 'n': [1, 2, 4]})",
        "wide = raw.pivot_table(index='a', columns='b', values='n') # SOLUTION",
        "sums = raw.groupby('a').n.sum() # SOLUTION",
    ];
    let parts = "{ id = 'wide', kind = 'lab', value = 'wide', ordered = true }, { id = 'sums', kind = 'lab', value = 'sums', ordered = true }";
    let students: [(&str, &[_]); 4] = [
        ("prefix", &[("values='n')", "values='n').add_prefix('b_')")]),
        ("heading", &[("values='n'", "values=['n']")]),
        ("labels", &[(".sum()", ".sum().rename(str.upper)")]),
        ("swapped", &[(".sum()", ".sum().set_axis(list('yxz'))")]),
    ];
    insta::assert_snapshot!(graded(&class_of(&cells, parts, "", &students)));
}

#[test]
#[ignore = "needs IPython"]
fn a_slip_carries_from_a_variable_that_a_later_cell_changes() {
    let cells = ["rides = [3, 4, 9] # SOLUTION", "total = sum(rides) # SOLUTION", "pass"];
    let parts = "{ id = 'rides', kind = 'lab', value = 'rides' }, { id = 'total', kind = 'lab', value = 'total', \
        mistake = [{ id = 'largest', value = 'max(rides)', feedback = 'Add them up.' }] }";
    let (slip, scratch) = (("4, 9", "4, 8"), ("pass", "rides = rides[:2]"));
    let students: [(&str, &[_]); 4] = [
        ("unnamed", &[slip, scratch, ("sum(", "len(")]),
        ("appends", &[slip, ("pass", "rides.append(1)")]),
        ("scratch", &[slip, scratch]),
        ("two-slips", &[slip, scratch, ("sum(", "max(")]),
    ];
    let folder = class_of(&cells, parts, "", &students);
    insta::assert_snapshot!(graded(&folder), @r"
    appends final: wrong:bad-shape carried
    scratch final: wrong:bad-shape carried
    two-slips final: wrong:bad-shape wrong:largest
    unnamed final: wrong:bad-shape wrong
    ");
    let alone = folder.check(&["class/scratch", "--course", "course", "--only", "e.total"]);
    assert_eq!(alone.verdict("e.total"), "carried");
}

#[test]
#[ignore = "needs IPython"]
fn the_authors_own_shell_line_or_rewording_holds_nobody() {
    let cells = [
        "!wget http://example.test/rides.csv",
        "x = {'a': 1}['a'] # SOLUTION",
        "**Say** in a sentence or two why the mean is above the median.",
        "y = 1",
        "**My answer.**",
    ];
    let parts = "{ id = 'x', kind = 'lab', value = 'x' }, { id = 'why', kind = 'written', cell = 'c4' }";
    let blank = ("**My answer.**", "");
    let students: [(&str, &[_]); 2] = [
        ("answered-above", &[blank, ("median.", "median. Skew.")]),
        ("old-wording", &[blank, ("['a']", "['b']"), ("is above", "exceeds")]),
    ];
    let folder = class_of(&cells, parts, "", &students);
    folder.edit("course/exercises/p/m.ipynb", "[\"c2\"]", "[]");
    let said = graded(&folder);
    assert!(
        said.starts_with("answered-above held") && said.ends_with("old-wording final: wrong:crash missing\n"),
        "{said}"
    );
}

#[test]
#[ignore = "needs IPython, pandas"]
fn a_notebook_that_comes_alone_is_graded_on_its_students_data() {
    let folder = Folder::with(&[("roster.csv", "id,email\nann,a@example.edu\nbo,b@example.edu\n")]);
    folder.run(&["new", "course", "--kind", "notebook"]).exits(0);
    for (student, id) in [("ann", "a@example.edu"), ("bo", "b@example.edu")] {
        folder.run(&["init", student, "--course", "course", "--student", id]).exits(0);
        let rides = folder.table(&format!("{student}/hw1_1_rides.csv"));
        let minutes = rides.iter().map(|row| &*row["minutes"]).collect::<Vec<_>>().join(", ");
        let own = edited(
            &folder.read(&format!("{student}/lab_hw1_1.ipynb")),
            "spread = ...",
            &format!("spread = pd.Series([{minutes}]).std(ddof=0)"),
        );
        // Some editors drop the metadata that they do not know.
        folder.write(
            &format!("class/{student}/lab_hw1_1.ipynb"),
            own.replace("\"student\": \"b@", "\"gone\": \""),
        );
    }
    folder
        .run(&[
            "grade",
            "class",
            "--course",
            "course",
            "--out",
            "out",
            "--variants",
            "--roster",
            "roster.csv",
        ])
        .exits(0);
    let rows: Vec<_> = folder
        .table("out/gradebook.csv")
        .iter()
        .map(|row| format!("{} {}", row["score"], row["note"]))
        .collect();
    assert_eq!(rows, ["2 ", "2 no student line, so graded on the numbers for b@example.edu"]);
}
