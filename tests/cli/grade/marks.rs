//! Marks and overrides.

use std::fs;

use super::{SUMS, Workspace, with_essay};

/// A graded class in which each student's essay awaits a mark.
fn essays(students: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::new(&[]);
    for (student, essay) in students {
        workspace.write(&format!("class/{student}/answers.toml"), with_essay(essay));
    }
    workspace.grade(&[]);
    workspace
}

#[test]
fn a_mark_of_zero_is_a_mark() {
    let workspace = essays(&[("ana", "One."), ("bo", "Two.")]);
    workspace.mark("ana", "0", "=Not yet.");
    for _ in 0..2 {
        workspace.grade(&[]);
        assert_eq!(workspace.gradebook(&["status", "score", "pending"]), ["final|6|0", "pending|6|10"]);
        assert!(workspace.read("out/students/ana/report.json").contains(r#""message":"=Not yet.""#));
    }
}

#[test]
fn marks_survive_excel() {
    let long = "word ".repeat(9000);
    let workspace = essays(&[("0042", "=1+1"), ("42", &long), ("123456789012345", "Núñez\n\"said\" so")]);
    let rows = workspace.table("marks.csv");
    assert!(rows.iter().all(|row| !row["answer"].starts_with('=') && row["answer"].len() < 32_767));
    let mut saved =
        "\u{feff}Student;Exercise;Part;Answer;max_score;Score;Comment;key\r\n;;;;;;;\r\n".to_owned();
    for (student, mangled, score) in
        [("0042", "42", "8,5"), ("42", "42", "1"), ("123456789012345", "1,23457E+14", " 2 ")]
    {
        let key = &rows.iter().find(|row| row["student"] == student).unwrap()["key"];
        saved += &format!("{mangled};D;essay;#NAME?;10;{score};;{key}\r\n");
    }
    workspace.write("out/marks.csv", saved);
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["0042|final|14.5", "123456789012345|final|8", "42|final|7"]);
}

#[test]
fn a_sheet_without_keys_marks_the_answers_that_were_listed() {
    let workspace = essays(&[("007", "One."), ("bo", "Two.")]);
    workspace.write("out/marks.csv", "student,exercise,part,score\n7,d,Essay,3\nBO,D,essay,4\n");
    workspace.write("class/bo/answers.toml", with_essay("Two, revised."));
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["007|final|9", "bo|pending|6"]);
}

#[test]
fn a_mark_whose_answer_changed_goes_on_record() {
    let workspace = essays(&[("ana", "First try.")]);
    workspace.mark("ana", "7", "Good.");
    workspace.grade(&[]);
    workspace.write("class/ana/answers.toml", with_essay("First\n  try.").replace("42", "41"));
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|11"]);

    workspace.write("class/ana/answers.toml", with_essay("Second try."));
    assert!(workspace.grade(&[]).contains("D.essay of ana"));
    assert_eq!(workspace.scores(), ["ana|pending|6"]);
    assert!(workspace.read("out/old-marks.csv").ends_with("ana,D,essay,\"First\n  try.\",7,Good.\n"));

    workspace.write("class/ana/answers.toml", with_essay("First try."));
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|13"]);
}

#[test]
fn only_the_word_pending_takes_a_mark_back() {
    let workspace = essays(&[("ana", "One.")]);
    let blank = workspace.read("out/marks.csv");
    workspace.mark("ana", "7", "");
    workspace.grade(&[]);
    workspace.write("out/marks.csv", blank);
    workspace.grade(&[]);
    fs::remove_file(workspace.path("out/marks.csv")).unwrap();
    workspace.grade(&[]);
    fs::remove_dir_all(workspace.path("out/.labcheck")).unwrap();
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|13"]);
    workspace.mark("ana", "pending", "");
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|pending|6"]);
}

#[test]
fn faulty_marks_are_all_refused_with_their_rows_and_nothing_changes() {
    let workspace = essays(&[("ana", "One."), ("bo", "Two.")]);
    let key = &workspace.table("marks.csv")[0]["key"];
    let rows = format!(
        "ana,D,essay,11,\nana,D,essay,-1,\n\nana,D,essay,good,\nbo,D,essay,1,\nbo,D,essay,2,\ncy,D,essay,1,\nbo,D,esay,1,\nbo,A,product,1,\nbo,D,essay,1,{key}\n"
    );
    workspace.write("out/marks.csv", format!("student,exercise,part,score,key\n{rows}"));
    let before = workspace.results();
    insta::assert_snapshot!(workspace.exits(2, &[]));
    assert!(workspace.results() == before);
}

#[test]
fn near_identical_answers_are_neighbours() {
    let point = "each step is best only while the other block is held fixed";
    let workspace = essays(&[
        ("ana", &format!("Because {point}")),
        ("bo", "It just does."),
        ("cy", &format!("Since {point}.")),
    ]);
    let order: Vec<String> = workspace.table("marks.csv").iter().map(|row| row["student"].clone()).collect();
    assert_eq!(order, ["ana", "cy", "bo"]);
}

#[test]
fn an_override_replaces_a_score_until_it_is_removed() {
    let workspace = Workspace::new(&[("ana/answers.toml", SUMS)]);
    workspace.grade(&[]);
    let blank = workspace.read("out/overrides.csv");
    workspace.write(
        "out/overrides.csv",
        format!("{blank}ana,A,product,0,Copied\nana,E,doubles,\"3,5\",Shown in person\n"),
    );
    workspace.grade(&[]);
    let note = "A.product overridden from 2 to 0; E.doubles overridden from 0 to 3.5";
    assert_eq!(workspace.gradebook(&["score", "note"]), [format!("7.5|{note}")]);
    assert!(workspace.read("out/students/ana/report.html").contains("Shown in person"));
    workspace.write("out/overrides.csv", blank);
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|6"]);
}

#[test]
fn faulty_overrides_are_refused_with_their_rows() {
    let workspace = essays(&[("ana", "One.")]);
    workspace.mark("ana", "7", "");
    let faulty = [
        "ana,A,product,3,x\nana,A,product,1,\nbo,A,product,1,x\nana,B,product,1,x\nana,B,product,2,x\nana,A,,accept,x",
        "ana,D,essay,8,x",
    ];
    let errors = faulty.map(|rows| {
        workspace.write("out/overrides.csv", format!("student,exercise,part,score,reason\n{rows}\n"));
        workspace.exits(2, &[])
    });
    insta::assert_snapshot!(errors.concat());
}

#[test]
fn an_old_sheet_without_keys_does_not_mark_a_changed_answer() {
    let workspace = essays(&[("ana", "Second try."), ("bo", "=Two,\n  as before."), ("cy", "=Three")]);
    let sheet = "student,exercise,part,answer,max_score,score,comment\nana,D,essay,First try.,10,7,Good.\n\
                 bo,D,essay,\"'=Two, as before.\",10,1,\ncy,D,essay,#NAME?,10,2,\n";
    workspace.write("out/marks.csv", sheet);
    assert!(workspace.grade(&[]).contains("old-marks.csv"));
    assert_eq!(workspace.scores(), ["ana|pending|6", "bo|final|7", "cy|final|8"]);
    assert!(workspace.read("out/old-marks.csv").ends_with("ana,D,essay,First try.,7,Good.\n"));
}
