//! The Python wrapper, over the program that these tests run.

use std::path::Path;
use std::process::Command;

use super::attempt;
use crate::support::{Run, python, repository};

fn printed(script: &str) -> String {
    let folder = attempt();
    let mut command = Command::new(python());
    command
        .args(["-B", "-X", "utf8", "-c", &format!("import labcheck\n{script}")])
        .current_dir(folder.path());
    command.env("PYTHONPATH", repository().join("python")).env("IPYTHONDIR", folder.path());
    command.env("PATH", Path::new(env!("CARGO_BIN_EXE_labcheck")).parent().unwrap());
    Run::of(&mut command).exits(0).stdout.trim().to_owned()
}

#[test]
fn it_grades_a_folder_or_a_dict() {
    assert_eq!(printed("r = labcheck.check('hw'); print(r.score, r.max_score, r.passed)"), "5.0 100.0 False");
    let script = "from fractions import Fraction\n\
        r = labcheck.check(answers={'G15.05': {'confidence': Fraction(3, 4)}}, only='G15.05.confidence')\n\
        print(r.passed, labcheck.check({'G15.01': {'mean': 1}}).max_score)";
    assert_eq!(printed(script), "True 12.0");
}

#[test]
fn a_failure_of_ours_is_raised() {
    let script =
        "try:\n    labcheck.check('no/where')\nexcept labcheck.LabcheckError as error:\n    print(error)";
    assert!(printed(script).starts_with("cannot open the folder no/where"));
}

#[test]
#[ignore = "needs IPython"]
fn a_cell_checks_a_hidden_function_in_the_saved_file() {
    let script = r#"import pathlib, subprocess, IPython
subprocess.run("labcheck new c --from g15".split(), stdout=subprocess.DEVNULL)
rubric = pathlib.Path("c/rubrics/g15.toml")
rubric.write_text("hidden = true\n" + rubric.read_text())
subprocess.run("labcheck release --course c --out copy".split(), stdout=subprocess.DEVNULL)
pathlib.Path("data.py").write_text("def kmeans(*_):\n    return 1\n")
IPython.InteractiveShell.instance().run_cell("""import labcheck
print(labcheck.check('kmeans_ties', course='copy').data['exercises'][0]['parts'][0]['status'])""")"#;
    assert_eq!(printed(script), "pending");
}

#[test]
#[ignore = "needs nbclient, ipykernel, numpy"]
fn a_kernel_shows_the_page() {
    let script = "import nbclient, nbformat.v4 as v4\n\
            cell = v4.new_code_cell(\"import labcheck, numpy; labcheck.check({'G15.03': {'centers': numpy.array([1., 9])}})\")\n\
            print(nbclient.execute(v4.new_notebook(cells=[cell])).cells[0].outputs[0].data['text/html'])";
    assert!(printed(script).contains("<li class=\"correct\">"));
}
