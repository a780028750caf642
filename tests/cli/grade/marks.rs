//! Marks and overrides.

use std::fs;

use super::{Desk, SUMS, with_essay};

/// A graded class in which each student's essay awaits a mark.
fn essays(students: &[(&str, &str)]) -> Desk {
    let desk = Desk::new(&[]);
    for (student, essay) in students {
        desk.write(&format!("class/{student}/answers.toml"), with_essay(essay));
    }
    desk.grade(&[]);
    desk
}

#[test]
fn a_mark_of_zero_is_a_mark() {
    let desk = essays(&[("ana", "One."), ("bo", "Two.")]);
    desk.mark("ana", "0", "=Not yet.");
    for _ in 0..2 {
        desk.grade(&[]);
        assert_eq!(desk.gradebook(&["status", "score", "pending"]), ["final|6|0", "pending|6|10"]);
        assert!(desk.read("out/students/ana/report.json").contains(r#""message":"=Not yet.""#));
    }
}

#[test]
fn marks_survive_excel() {
    let long = "word ".repeat(9000);
    let desk = essays(&[("0042", "=1+1"), ("42", &long), ("123456789012345", "Núñez\n\"said\" so")]);
    let rows = desk.table("marks.csv");
    assert!(rows.iter().all(|row| !row["answer"].starts_with('=') && row["answer"].len() < 32_767));
    let mut saved =
        "\u{feff}Student;Exercise;Part;Answer;max_score;Score;Comment;key\r\n;;;;;;;\r\n".to_owned();
    for (student, mangled, score) in
        [("0042", "42", "8,5"), ("42", "42", "1"), ("123456789012345", "1,23457E+14", " 2 ")]
    {
        let key = &rows.iter().find(|row| row["student"] == student).unwrap()["key"];
        saved += &format!("{mangled};D;essay;#NAME?;10;{score};;{key}\r\n");
    }
    desk.write("out/marks.csv", saved);
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["0042|final|14.5", "123456789012345|final|8", "42|final|7"]);
}

#[test]
fn a_sheet_without_keys_marks_the_answers_that_were_listed() {
    let desk = essays(&[("007", "One."), ("bo", "Two.")]);
    desk.write("out/marks.csv", "student,exercise,part,score\n7,d,Essay,3\nBO,D,essay,4\n");
    desk.write("class/bo/answers.toml", with_essay("Two, revised."));
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["007|final|9", "bo|pending|6"]);
}

#[test]
fn a_mark_whose_answer_changed_goes_on_record() {
    let desk = essays(&[("ana", "First try.")]);
    desk.mark("ana", "7", "Good.");
    desk.grade(&[]);
    desk.write("class/ana/answers.toml", with_essay("First\n  try.").replace("42", "41"));
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|11"]);

    desk.write("class/ana/answers.toml", with_essay("Second try."));
    assert!(desk.grade(&[]).contains("D.essay of ana"));
    assert_eq!(desk.scores(), ["ana|pending|6"]);
    assert!(desk.read("out/old-marks.csv").ends_with("ana,D,essay,\"First\n  try.\",7,Good.\n"));

    desk.write("class/ana/answers.toml", with_essay("First try."));
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|13"]);
}

#[test]
fn only_the_word_pending_takes_a_mark_back() {
    let desk = essays(&[("ana", "One.")]);
    let blank = desk.read("out/marks.csv");
    desk.mark("ana", "7", "");
    desk.grade(&[]);
    desk.write("out/marks.csv", blank);
    desk.grade(&[]);
    fs::remove_file(desk.path("out/marks.csv")).unwrap();
    desk.grade(&[]);
    fs::remove_dir_all(desk.path("out/.labcheck")).unwrap();
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|13"]);
    desk.mark("ana", "pending", "");
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|pending|6"]);
}

#[test]
fn faulty_marks_are_all_refused_with_their_rows_and_nothing_changes() {
    let desk = essays(&[("ana", "One."), ("bo", "Two.")]);
    let key = &desk.table("marks.csv")[0]["key"];
    let rows = format!(
        "ana,D,essay,11,\nana,D,essay,-1,\n\nana,D,essay,good,\nbo,D,essay,1,\nbo,D,essay,2,\ncy,D,essay,1,\nbo,D,esay,1,\nbo,A,product,1,\nbo,D,essay,1,{key}\n"
    );
    desk.write("out/marks.csv", format!("student,exercise,part,score,key\n{rows}"));
    let before = desk.results();
    insta::assert_snapshot!(desk.exits(2, &[]));
    assert!(desk.results() == before);
}

#[test]
fn near_identical_answers_are_neighbours() {
    let point = "each step is best only while the other block is held fixed";
    let desk = essays(&[
        ("ana", &format!("Because {point}")),
        ("bo", "It just does."),
        ("cy", &format!("Since {point}.")),
    ]);
    let order: Vec<String> = desk.table("marks.csv").iter().map(|row| row["student"].clone()).collect();
    assert_eq!(order, ["ana", "cy", "bo"]);
}

#[test]
fn an_override_replaces_a_score_until_it_is_removed() {
    let desk = Desk::new(&[("ana/answers.toml", SUMS)]);
    desk.grade(&[]);
    let blank = desk.read("out/overrides.csv");
    desk.write(
        "out/overrides.csv",
        format!("{blank}ana,A,product,0,Copied\nana,E,doubles,\"3,5\",Shown in person\n"),
    );
    desk.grade(&[]);
    let note = "A.product overridden from 2 to 0; E.doubles overridden from 0 to 3.5";
    assert_eq!(desk.gradebook(&["score", "note"]), [format!("7.5|{note}")]);
    assert!(desk.read("out/students/ana/report.html").contains("Shown in person"));
    desk.write("out/overrides.csv", blank);
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|6"]);
}

#[test]
fn faulty_overrides_are_refused_with_their_rows() {
    let desk = essays(&[("ana", "One.")]);
    desk.mark("ana", "7", "");
    let faulty = [
        "ana,A,product,3,x\nana,A,product,1,\nbo,A,product,1,x\nana,B,product,1,x\nana,B,product,2,x\nana,A,,accept,x",
        "ana,D,essay,8,x",
    ];
    let errors = faulty.map(|rows| {
        desk.write("out/overrides.csv", format!("student,exercise,part,score,reason\n{rows}\n"));
        desk.exits(2, &[])
    });
    insta::assert_snapshot!(errors.concat());
}

#[test]
fn an_old_sheet_without_keys_does_not_mark_a_changed_answer() {
    let desk = essays(&[("ana", "Second try."), ("bo", "=Two,\n  as before."), ("cy", "=Three")]);
    let sheet = "student,exercise,part,answer,max_score,score,comment\nana,D,essay,First try.,10,7,Good.\n\
                 bo,D,essay,\"'=Two, as before.\",10,1,\ncy,D,essay,#NAME?,10,2,\n";
    desk.write("out/marks.csv", sheet);
    assert!(desk.grade(&[]).contains("old-marks.csv"));
    assert_eq!(desk.scores(), ["ana|pending|6", "bo|final|7", "cy|final|8"]);
    assert!(desk.read("out/old-marks.csv").ends_with("ana,D,essay,First try.,7,Good.\n"));
}
