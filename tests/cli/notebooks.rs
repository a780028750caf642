//! Labs among the other things that people leave in a notebook, under `check` and under `grade`.

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::Value;

use crate::programs::failures;
use crate::support::{Folder, LAB, edited, notebook, parts, verdict};

const USES_EXTRA: &str =
    "right = fixture\ndef fixture(*arguments):\n    return [right(*arguments), extra][0]";

fn grade(folder: &Folder) -> Vec<String> {
    folder.run(&["grade", "class", "--out", "out"]).exits(0);
    folder
        .table("out/gradebook.csv")
        .iter()
        .map(|row| format!("{} {} {}", row["student"], row["status"], row["note"]).trim().to_owned())
        .collect()
}

#[test]
#[ignore = "needs IPython"]
fn a_part_lost_to_this_machine_holds_the_submission_and_the_page_groups_the_causes() {
    let folder = Folder::new();
    for (student, cell) in [
        ("a", "import absent_kit as extra"),
        ("b", "try:\n    import absent_kit as extra\nexcept ImportError:\n    pass"),
        ("c", "from absent_kit.plots import *"),
        ("d", "rows = open('rides.csv').readlines()\n%time extra = len(rows)"),
        ("e", "extra = 1 / 0"),
        ("f", "import absent_kit\nextra = 1"),
        ("g", "extra = (1"),
        ("h", "!unzip rides.zip\nimport os\nextra = list(os.walk('rides'))[0]"),
        ("i", "!pip install kit > log\n!ls\nextra = [][0]"),
    ] {
        folder.write(&format!("class/{student}/data.ipynb"), notebook(&[cell, LAB, USES_EXTRA]));
    }
    insta::assert_snapshot!(grade(&folder).join("\n"));
    assert!(folder.read("out/index.html").contains("3 need absent_kit: install it and run again"));
}

#[test]
#[ignore = "needs IPython"]
fn a_report_gives_the_cell_and_the_line() {
    let cells = [
        LAB,
        "%%capture\nx = 1\nextra = {}['rides']\nlater = extra",
        "\n\nx = 1\nfor y in",
        "\n\ndef fixture(*a):\n    return later",
    ];
    let folder = Folder::with(&[("data.ipynb", &notebook(&cells))]);
    insta::assert_snapshot!(folder.run(&["check", "--only", "G15.06.fixture"]).exits(1).stdout);
}

#[test]
#[ignore = "needs IPython"]
fn the_lab_may_stand_in_a_cell_that_writes_its_file() {
    let folder = Folder::with(&[(
        "data.ipynb",
        &notebook(&[&format!("%%writefile data.py\n{LAB}"), "%%bash\ntouch ran"]),
    )]);
    let report = folder.check(&["--no-sandbox"]).json();
    assert_eq!(failures(&report), "");
    assert!(!report["notes"].to_string().contains("Skipped"), "{report}");
}

#[test]
#[ignore = "needs IPython"]
fn a_finished_notebook_beats_a_starter_and_a_half_done_script_is_held() {
    let (folder, starter) = (Folder::new(), include_str!("../../exercises/g15/starter.py"));
    for (student, script) in [
        ("a", format!("import math\n{starter}")),
        ("b", format!("{starter}\ndef fit_scaler(X):\n    return 0")),
    ] {
        folder.write(&format!("class/{student}/data.py"), script);
        folder.write(&format!("class/{student}/data.ipynb"), notebook(&[LAB]));
    }
    assert_eq!(
        grade(&folder),
        [
            "a final",
            "b held `split_groups` is missing, but is defined in data.ipynb, while data.py was graded"
        ]
    );
    assert_eq!(folder.table("out/gradebook.csv")[0]["score"], "32");
}

#[cfg(unix)]
#[test]
fn without_ipython_a_notebook_is_ungraded_with_the_remedy() {
    let folder = Folder::with(&[("hw/data.ipynb", &notebook(&[LAB]))]);
    let mut make_bare = std::process::Command::new(crate::support::python());
    crate::support::Run::of(
        make_bare.args(["-m", "venv", "--without-pip", "bare"]).current_dir(folder.path()),
    )
    .exits(0);
    let run = folder.check(&["hw", "--python", "bare/bin/python"]).exits(2);
    assert!(run.message("G15.06.fixture").contains("pip install ipython"), "{}", run.stdout);
}

/// Things that differ between a new interpreter and a warm one, unless care is taken.
#[test]
#[ignore = "needs IPython, pandas"]
fn check_and_grade_agree_on_random_submissions() {
    let mut runner = TestRunner::deterministic();
    let mut below = |limit: usize| (0..limit).new_tree(&mut runner).unwrap().current();
    let names = ["signal", "json", "socket", "random", "ctypes", "numpy", "ast", "string", "helpers"];
    let extras = [
        "extra = 1",
        "extra = 1 / 0",
        "import tempfile; extra = tempfile.mkstemp()",
        "import pandas as extra",
        "extra = input()",
    ];
    let faults = [LAB.to_owned(), edited(LAB, "math.sqrt(variance)", "variance")];
    let folder = Folder::new();
    for student in 0..16 {
        let (name, extra, lab) = (names[below(names.len())], extras[below(extras.len())], &faults[below(2)]);
        folder.write(&format!("class/s{student}/{name}.py"), "own = 1");
        let cells = [lab, &format!("from {name} import own\nif own: {extra}"), USES_EXTRA];
        match below(3) == 0 {
            true => folder.write(&format!("class/s{student}/data.ipynb"), notebook(&cells)),
            false => folder.write(&format!("class/s{student}/data.py"), cells.join("\n")),
        }
    }
    folder.run(&["grade", "class", "--out", "out"]);
    let verdicts = |report: &Value| parts(report).iter().map(|(_, part)| verdict(part)).collect::<Vec<_>>();
    let mut seen = std::collections::HashSet::new();
    for student in 0..16 {
        let graded =
            serde_json::from_str(&folder.read(&format!("out/students/s{student}/report.json"))).unwrap();
        assert_eq!(
            verdicts(&folder.check(&[&format!("class/s{student}")]).json()),
            verdicts(&graded),
            "s{student}"
        );
        seen.insert(failures(&graded));
    }
    assert!(seen.contains("") && seen.len() > 2, "{seen:?}");
}
