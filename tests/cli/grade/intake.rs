//! The shapes in which a class arrives.

use super::{Desk, LAB, SUMS, zipped};

#[test]
fn files_are_found_under_other_names_and_the_gradebook_says_which() {
    let notebook =
        serde_json::json!({"cells": [{"cell_type": "code", "source": format!("%pip install x\n{LAB}")}]});
    let desk = Desk::new(&[
        ("ana/hw/Answers.TOML", SUMS),
        ("ana/hw/lab (1).py", LAB),
        ("ana/__MACOSX/hw/lab.py", "junk"),
        ("bo/lab.ipynb", &notebook.to_string()),
    ]);
    desk.write("class/cy.zip", zipped(&[("cy/lab.py", LAB.as_bytes())]));
    desk.grade(&[]);
    let expected = ["ana|10|hw/Answers.TOML; hw/lab (1).py", "bo|4|lab.ipynb", "cy|4|cy.zip/cy/lab.py"];
    assert_eq!(desk.gradebook(&["student", "score", "files"]), expected);
}

#[test]
fn a_folder_around_the_class_is_not_a_student() {
    let desk = Desk::zipped(&[
        ("week6/ana/answers.toml", SUMS),
        ("week6/bo/answers.toml", ""),
        ("__MACOSX/._week6", ""),
    ]);
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|6", "bo|final|0"]);
}

#[test]
fn a_class_of_one_is_not_a_folder_around_a_class() {
    let desk = Desk::new(&[("ana/hw/answers.toml", SUMS)]);
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|6"]);
}

#[test]
fn numbers_in_the_names_of_zips_do_not_make_them_canvas_files() {
    for names in [["ana_2026_03_hw", "bo_2026_03_hw"], ["hw_6_1_ana", "hw_6_1_bo"]] {
        let desk = Desk::new(&[]);
        for name in names {
            desk.write(&format!("class/{name}.zip"), zipped(&[("answers.toml", SUMS.as_bytes())]));
        }
        desk.grade(&[]);
        assert_eq!(desk.gradebook(&["student"]), names);
    }
}

#[test]
fn every_member_of_a_gradescope_group_gets_a_row() {
    let metadata = "submission_1:\n  :submitters:\n  - :name: Ana Lee\n    :sid: '0042'\n  - :name: Bo\n    :email: bo@example.edu\n";
    let desk = Desk::zipped(&[
        ("assignment_9_export/submission_metadata.yml", metadata),
        ("assignment_9_export/submission_1/answers.toml", SUMS),
        ("assignment_9_export/submission_2/answers.toml", ""),
    ]);
    desk.grade(&[]);
    assert_eq!(
        desk.gradebook(&["student", "name", "score"]),
        ["0042|Ana Lee|6", "bo@example.edu|Bo|6", "submission_2||0"]
    );
}

#[test]
fn work_that_could_not_be_read_is_held_and_not_scored_as_zero() {
    let desk = Desk::new(&[
        ("copies/lab-1.py", LAB),
        ("copies/lab-2.py", "def double(x): return x"),
        ("cut.zip", "PK\u{3}\u{4} and no more"),
        ("photo/page.jpg", "…"),
        ("renamed/lab6_final.py", LAB),
        ("twice/answers.toml", SUMS),
        ("with_helper/lab.py", LAB),
        ("with_helper/scratch.py", "x = 1"),
    ]);
    desk.write("class/twice.zip", zipped(&[("lab.py", LAB.as_bytes())]));
    desk.write("class/bomb.zip", zipped(&[("lab.py", &vec![b' '; 17 << 20])]));
    desk.grade(&[]);
    insta::assert_snapshot!(desk.gradebook(&["student", "status", "score", "note"]).join("\n"));
    assert_eq!(desk.feedback(), ["with_helper.html"]);

    desk.write("out/overrides.csv", "student,exercise,part,score,reason\nphoto,,,accept,a blank page\n");
    desk.grade(&[]);
    assert!(desk.scores().contains(&"photo|final|0".to_owned()));
}

#[test]
fn an_untouched_workspace_scores_zero() {
    let desk = Desk::new(&[]);
    desk.0.run(&["init", "class/ana", "--course", super::COURSE]).exits(0);
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|0"]);
}

#[test]
fn names_that_lead_outside_the_zip_are_left_out() {
    let desk = Desk::zipped(&[
        ("ana/answers.toml", SUMS),
        ("bo/x.md", ""),
        ("bo/../ana/lab.py", LAB),
        ("../lab.py", LAB),
    ]);
    assert!(desk.grade(&[]).contains("bo/../ana/lab.py leads outside"));
    assert_eq!(desk.scores(), ["ana|final|6", "bo|final|0"]);
    assert!(!desk.path("lab.py").exists());
}

#[cfg(unix)]
#[test]
fn a_link_to_a_classmates_work_earns_nothing() {
    let desk = Desk::new(&[("ana/answers.toml", SUMS), ("bo/notes.md", "")]);
    std::os::unix::fs::symlink("../ana/answers.toml", desk.path("class/bo/answers.toml")).unwrap();
    std::os::unix::fs::symlink("ana", desk.path("class/cy")).unwrap();
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|6", "bo|held|", "cy|held|"]);
}

#[test]
fn loose_files_are_named_and_a_single_submission_is_refused() {
    let desk = Desk::new(&[("answers.toml", SUMS)]);
    assert!(desk.exits(2, &[]).contains("labcheck check"));
    desk.write("class/ana/answers.toml", SUMS);
    assert!(desk.grade(&[]).contains("in no student's folder or zip: answers.toml"));
}
