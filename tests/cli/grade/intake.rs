//! The shapes in which a class arrives.

use super::{LAB, SUMS, Workspace, zipped};

#[test]
fn files_are_found_under_other_names_and_the_gradebook_says_which() {
    let notebook =
        serde_json::json!({"cells": [{"cell_type": "code", "source": format!("%pip install x\n{LAB}")}]});
    let workspace = Workspace::new(&[
        ("ana/hw/Answers.TOML", SUMS),
        ("ana/hw/lab (1).py", LAB),
        ("ana/__MACOSX/hw/lab.py", "junk"),
        ("bo/lab.ipynb", &notebook.to_string()),
    ]);
    workspace.write("class/cy.zip", zipped(&[("cy/lab.py", LAB.as_bytes())]));
    workspace.grade(&[]);
    let expected = ["ana|10|hw/Answers.TOML; hw/lab (1).py", "bo|4|lab.ipynb", "cy|4|cy.zip/cy/lab.py"];
    assert_eq!(workspace.gradebook(&["student", "score", "files"]), expected);
}

#[test]
fn a_folder_around_the_class_is_not_a_student() {
    let workspace = Workspace::zipped(&[
        ("week6/ana/answers.toml", SUMS),
        ("week6/bo/answers.toml", ""),
        ("__MACOSX/._week6", ""),
    ]);
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|6", "bo|final|0"]);
}

#[test]
fn a_class_of_one_is_not_a_folder_around_a_class() {
    let workspace = Workspace::new(&[("ana/hw/answers.toml", SUMS)]);
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|6"]);
}

#[test]
fn numbers_in_the_names_of_zips_do_not_make_them_canvas_files() {
    for names in [["ana_2026_03_hw", "bo_2026_03_hw"], ["hw_6_1_ana", "hw_6_1_bo"]] {
        let workspace = Workspace::new(&[]);
        for name in names {
            workspace.write(&format!("class/{name}.zip"), zipped(&[("answers.toml", SUMS.as_bytes())]));
        }
        workspace.grade(&[]);
        assert_eq!(workspace.gradebook(&["student"]), names);
    }
}

#[test]
fn every_member_of_a_gradescope_group_gets_a_row() {
    let metadata = "submission_1:\n  :submitters:\n  - :name: Ana Lee\n    :sid: '0042'\n  - :name: Bo\n    :email: bo@example.edu\n";
    let workspace = Workspace::zipped(&[
        ("assignment_9_export/submission_metadata.yml", metadata),
        ("assignment_9_export/submission_1/answers.toml", SUMS),
        ("assignment_9_export/submission_2/answers.toml", ""),
    ]);
    workspace.grade(&[]);
    assert_eq!(
        workspace.gradebook(&["student", "name", "score"]),
        ["0042|Ana Lee|6", "bo@example.edu|Bo|6", "submission_2||0"]
    );
}

#[test]
fn work_that_could_not_be_read_is_held_and_not_scored_as_zero() {
    let workspace = Workspace::new(&[
        ("copies/lab-1.py", LAB),
        ("copies/lab-2.py", "def double(x): return x"),
        ("cut.zip", "PK\u{3}\u{4} and no more"),
        ("photo/page.jpg", "…"),
        ("renamed/lab6_final.py", LAB),
        ("twice/answers.toml", SUMS),
        ("with_helper/lab.py", LAB),
        ("with_helper/scratch.py", "x = 1"),
    ]);
    workspace.write("class/twice.zip", zipped(&[("lab.py", LAB.as_bytes())]));
    workspace.write("class/bomb.zip", zipped(&[("lab.py", &vec![b' '; 17 << 20])]));
    workspace.grade(&[]);
    insta::assert_snapshot!(workspace.gradebook(&["student", "status", "score", "note"]).join("\n"));
    assert_eq!(workspace.feedback(), ["with_helper.html"]);

    workspace.write("out/overrides.csv", "student,exercise,part,score,reason\nphoto,,,accept,a blank page\n");
    workspace.grade(&[]);
    assert!(workspace.scores().contains(&"photo|final|0".to_owned()));
}

#[test]
fn an_untouched_workspace_scores_zero() {
    let workspace = Workspace::new(&[]);
    workspace.0.run(&["init", "class/ana", "--course", super::COURSE]).exits(0);
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|0"]);
}

#[test]
fn names_that_lead_outside_the_zip_are_left_out() {
    let workspace = Workspace::zipped(&[
        ("ana/answers.toml", SUMS),
        ("bo/x.md", ""),
        ("bo/../ana/lab.py", LAB),
        ("../lab.py", LAB),
    ]);
    assert!(workspace.grade(&[]).contains("bo/../ana/lab.py leads outside"));
    assert_eq!(workspace.scores(), ["ana|final|6", "bo|final|0"]);
    assert!(!workspace.path("lab.py").exists());
}

#[cfg(unix)]
#[test]
fn a_link_to_a_classmates_work_earns_nothing() {
    let workspace = Workspace::new(&[("ana/answers.toml", SUMS), ("bo/notes.md", "")]);
    std::os::unix::fs::symlink("../ana/answers.toml", workspace.path("class/bo/answers.toml")).unwrap();
    std::os::unix::fs::symlink("ana", workspace.path("class/cy")).unwrap();
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|6", "bo|held|", "cy|held|"]);
}

#[test]
fn loose_files_are_named_and_a_single_submission_is_refused() {
    let workspace = Workspace::new(&[("answers.toml", SUMS)]);
    assert!(workspace.exits(2, &[]).contains("labcheck check"));
    workspace.write("class/ana/answers.toml", SUMS);
    assert!(workspace.grade(&[]).contains("in no student's folder or zip: answers.toml"));
}

#[test]
fn answers_under_another_name_or_in_a_document_are_held() {
    let names = "answers.tml|answers.md|answers.pdf|answers.yaml|answers.csv|Answers (1).xlsx|answers.txt\
                 |my_answers.md|essay.md|scan.pdf|explanations.docx|page.JPG|code.tar.gz";
    let beside =
        [("notes.md", ""), ("lab.py", LAB), ("answers.toml", "[A]\nproduct =\n"), ("answers.toml", SUMS)];
    let (workspace, mut expected) = (Workspace::new(&[]), Vec::new());
    for (name, (other, text)) in names.split('|').flat_map(|name| beside.map(|file| (name, file))) {
        let folder = format!("class/s{:02}", expected.len());
        workspace.write(&format!("{folder}/{name}"), "6, 20, 42");
        workspace.write(&format!("{folder}/{other}"), text);
        expected.push(format!("held|some work is missing, and may be in {name}"));
    }
    workspace.grade(&[]);
    assert_eq!(workspace.gradebook(&["status", "note"]), expected);
}

#[test]
fn harmless_extras_hold_nobody() {
    let workspace = Workspace::new(&[]);
    for student in ["ana", "bo"] {
        workspace.0.run(&["init", &format!("class/{student}"), "--course", super::COURSE]).exits(0);
        for name in ["README.md", "notes.txt", "lab.csv", "data.csv", ".gitignore", "pyproject.toml"] {
            workspace.write(&format!("class/{student}/{name}"), "x");
        }
    }
    workspace.write("class/ana/answers.toml", "[A]\nproduct = 6\n");
    workspace.write("class/ana/answers.toml.bak", "[A]\nproduct = 5\n");
    workspace.write("class/bo/lab.py", LAB);
    workspace.write("class/cy/answers.toml", super::with_essay("So.").replace("product = 6", ""));
    workspace.write("class/cy/lab.py", LAB);
    workspace.write("class/cy/plot.png", "x");
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|2", "bo|final|4", "cy|pending|8"]);
}

#[test]
fn nbgraders_timestamp_holds_nobody_unless_it_has_more_in_it() {
    let workspace = Workspace::new(&[
        ("ana/lab.py", LAB),
        ("ana/timestamp.txt", "2027-01-02 14:58:23.948203 UTC"),
        ("bo/lab.py", LAB),
        ("bo/timestamp.txt", "2027-01-02 14:58:23 UTC\nMy essay is here."),
    ]);
    workspace.grade(&[]);
    assert_eq!(workspace.gradebook(&["student", "status"]), ["ana|final", "bo|held"]);
}

#[test]
fn a_starter_with_a_comment_does_not_hide_the_lab() {
    let starter = "# Ana\ndef double(x):  # to do\n    raise NotImplementedError\n";
    let workspace = Workspace::new(&[("ana/lab.py", starter), ("ana/lab (1).py", LAB)]);
    workspace.grade(&[]);
    assert_eq!(workspace.gradebook(&["score", "files"]), ["4|lab (1).py"]);
}

#[test]
fn a_renamed_helper_is_imported_under_its_own_name() {
    let (lab, wrong) = ("from helpers import double\n", "def double(x): return x\n");
    let workspace = Workspace::zipped(&[
        ("ana_1_801_lab-1.py", lab),
        ("ana_1_802_helpers-1.py", LAB),
        ("bo_2_803_lab.py", lab),
        ("bo_2_804_helpers (9).py", wrong),
        ("bo_2_805_helpers (10).py", LAB),
        ("cy_3_806_lab.py", lab),
        ("cy_3_807_helpers.py", LAB),
        ("cy_3_808_helpers-1.py", wrong),
    ]);
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["1|final|4", "2|final|4", "3|final|4"]);
}

#[test]
fn the_students_are_told_from_what_lies_around_and_inside_them() {
    let cases = [
        ("week6/ana/answers.toml week6/bo/answers.toml README.txt", "ana bo", "README.txt"),
        ("class/ana/answers.toml class/bo/lab.py README.txt", "ana bo", "README.txt"),
        ("a/b/ana/answers.toml a/b/bo/hw/answers.toml a/b/list.pdf", "ana bo", "list.pdf"),
        ("ana/written/answers.toml ana/code/lab.py ana/README.md", "ana", "graded as one student"),
        ("class-ana/answers.toml class-ana/old/x.md", "class-ana", "1 submission"),
        ("ana/answers.toml ana/shot_20261001_101500_x.png", "ana", "1 submission"),
        ("ana/answers.toml grades_2026_10_15.csv Screenshot_20260301_101500_x.png", "ana", "Screenshot"),
        ("ana/answers.toml bo/.git/HEAD cy/.DS_Store", "ana bo cy", "3 submissions"),
        ("ana/answers.toml bo.tar.gz cy.7z di.RAR", "ana bo cy di", "3 held"),
        ("ana/answers.toml .bo/lab.py node_modules/answers.toml .git/HEAD", "ana", ".bo, node_modules"),
        ("anon_aB3_801_answers.toml anon_Ab3_802_answers.toml", "anon_Ab3 anon_aB3", "2 final"),
    ];
    for (paths, students, said) in cases {
        let files: Vec<_> = paths.split(' ').map(|path| (path, "A.product = 1")).collect();
        for workspace in [Workspace::new(&files), Workspace::zipped(&files)] {
            let printed = workspace.grade(&[]).split_whitespace().collect::<Vec<_>>().join(" ");
            assert_eq!(workspace.gradebook(&["student"]).join(" "), students);
            assert!(printed.contains(said), "{printed}");
        }
    }
}

#[test]
fn an_empty_folder_in_a_zip_gets_a_row() {
    let workspace = Workspace::zipped(&[("ana/answers.toml", SUMS), ("bo/", "")]);
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|6", "bo|final|0"]);
}

#[test]
fn a_lab_in_a_text_file_is_held() {
    let workspace = Workspace::new(&[("ana/answers.toml", SUMS), ("ana/week6.txt", LAB)]);
    workspace.grade(&[]);
    assert_eq!(
        workspace.gradebook(&["status", "note"]),
        ["held|some work is missing, and may be in week6.txt"]
    );
}

#[test]
fn work_beside_a_python_environment_is_found_in_a_folder_and_in_a_zip() {
    let files = [
        ("ana/hw/pyvenv.cfg", ""),
        ("ana/hw/lab.py", LAB),
        ("bo/env/pyvenv.cfg", ""),
        ("bo/env/lib/lab.py", LAB),
    ];
    for workspace in [Workspace::new(&files), Workspace::zipped(&files)] {
        workspace.grade(&[]);
        assert_eq!(workspace.scores(), ["ana|final|4", "bo|final|0"]);
    }
}
