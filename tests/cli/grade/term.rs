//! What happens to a results folder over a term.

use std::fs;
use std::path::Path;

use super::{COURSE, Desk, LAB, SUMS, with_essay};
use crate::support::Run;

impl Desk {
    pub(super) fn overrule(&self, rows: &str) {
        self.write("out/overrides.csv", format!("student,exercise,part,score,reason\n{rows}\n"));
    }

    /// A copy of the course in `course`, which a test may edit.
    fn own_course(&self) {
        self.copy(Path::new(COURSE), "course");
    }

    fn copy(&self, from: &Path, to: &str) {
        for file in walkdir::WalkDir::new(from)
            .into_iter()
            .map(Result::unwrap)
            .filter(|own| own.file_type().is_file())
        {
            let path = Path::new(to).join(file.path().strip_prefix(from).unwrap());
            self.write(path.to_str().unwrap(), fs::read(file.path()).unwrap());
        }
    }
}

#[test]
fn a_folder_made_by_the_first_release_opens_whole() {
    let desk = Desk::new(&[]);
    desk.copy(&crate::support::repository().join("tests/cli/grade/first-release"), "");
    let (scores, seed, sheet) = (desk.scores(), desk.read("out/.labcheck/seed"), desk.read("out/marks.csv"));
    assert_eq!(scores, ["ana|final|13", "bo|final|8", "cy|final|6", "di|pending|6", "ed|held|"]);
    let old_marks = desk.read("out/old-marks.csv");
    desk.grade(&[]);
    assert_eq!(
        (desk.scores(), desk.read("out/.labcheck/seed"), desk.read("out/old-marks.csv")),
        (scores, seed, old_marks)
    );

    // A marker still holds its last sheet, and another one from before a correction.
    desk.mark("ana", "9", "Good.");
    desk.grade(&[]);
    desk.write("out/marks.csv", sheet);
    desk.mark("di", "2", "");
    desk.grade(&[]);
    assert_eq!([&desk.scores()[0], &desk.scores()[3]], ["ana|final|15", "di|final|8"]);
    desk.write("out/marks-bo.csv", desk.read("before-a-correction.csv"));
    assert!(desk.exits(2, &[]).contains("D.essay of ana is 5"));
    fs::remove_file(desk.path("out/marks-bo.csv")).unwrap();

    desk.write("class/cy/scan.pdf", "%PDF another");
    desk.grade(&[]);
    assert_eq!(desk.scores()[2], "cy|held|");
}

#[test]
fn two_edits_of_one_mark_stop_the_run_and_show_both() {
    let desk = Desk::new(&[("ana/answers.toml", &with_essay("One."))]);
    desk.grade(&[]);
    let blank = desk.read("out/marks.csv");
    desk.mark("ana", "3", "Thin.");
    desk.write("out/marks (1).csv", desk.read("out/marks.csv").replace(",3,Thin.", ",5,"));
    let together = desk.exits(2, &[]);
    fs::remove_file(desk.path("out/marks (1).csv")).unwrap();
    desk.grade(&[]);
    desk.write("out/marks.csv", blank);
    desk.mark("ana", "5", "");
    insta::assert_snapshot!(together + &desk.exits(2, &[]));
    desk.0.edit("out/marks.csv", "-0\n", "-1\n");
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|11"]);
}

#[test]
fn an_answer_that_cannot_be_read_goes_to_a_marker_unless_the_rubric_says_not() {
    let desk = Desk::new(&[("ana/answers.toml", &SUMS.replace("= 20", "= twenty or so"))]);
    desk.grade(&[]);
    assert_eq!(desk.gradebook(&["status", "score", "pending"]), ["pending|4|2"]);
    insta::assert_snapshot!(desk.read("out/marks.csv"));
    desk.mark("ana", "2", "");
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|6"]);

    desk.own_course();
    desk.0.edit("course/rubrics/sums.toml", "format = 1", "format = 1\nmark_invalid = false");
    desk.grade(&["--course", "course"]);
    assert_eq!(desk.scores(), ["ana|final|4"]);
}

#[test]
fn a_change_of_points_is_put_to_the_instructor() {
    for (how, scores) in
        [("scale", ["ana|final|14", "bo|final|10"]), ("keep", ["ana|final|10", "bo|final|8"])]
    {
        let desk = Desk::new(&[("ana/answers.toml", &with_essay("One.")), ("bo/answers.toml", SUMS)]);
        let own = ["--course", "course"];
        desk.own_course();
        desk.grade(&own);
        desk.mark("ana", "4", "");
        desk.overrule("bo,D,essay,2,Said in person");
        desk.grade(&own);
        let marked = desk.read("out/marks.csv");
        desk.0.edit("course/rubrics/sums.toml", "points = 10", "points = 20");
        assert!(desk.exits(2, &own).contains("D.essay from 10 to 20"));
        desk.grade(&["--course", "course", "--changed-points", how]);
        desk.write("out/marks-old.csv", marked);
        desk.grade(&own);
        assert_eq!(desk.scores(), scores);
    }
}

#[test]
fn overrides_reach_everyone_an_exercise_a_total_and_the_absent() {
    let desk = Desk::new(&[
        ("ana/answers.toml", SUMS),
        ("bo/answers.toml", "[A]\nproduct = 6"),
        ("di/scan.pdf", "%PDF"),
    ]);
    desk.write("roster.csv", "id,email\nana,a@x.org\nbo,b@x.org\ncy,c@x.org\ndi,d@x.org\ned,e@x.org\n");
    desk.grade(&["--roster", "roster.csv"]);
    desk.overrule(
        "*,E,,1,Broken\na@x.org,E,doubles,3,Shown\nana,,,-10%,Late\nana,,,\"+0,5\",Bonus\nbo,,,-50,Very late\ncy,D,,7,On paper",
    );
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|7.5", "bo|final|0", "di|held|", "cy|final|8", "ed|absent|"]);
    assert!(desk.read("out/students/ana/report.html").contains("changed the total by -2: Late"));
}

#[test]
fn an_exercise_that_a_spreadsheet_may_have_shortened_is_never_guessed() {
    let desk = Desk::new(&[("ana/answers.toml", "")]);
    let mut rubric = "format = 1\ntitle = 'T'\n".to_owned();
    for (file, id) in ["1.1", "1.10"].iter().enumerate() {
        let spec = format!(
            "format = 1\nid = '{id}'\ntitle = 'T'\nprompt = 'P'\npart = [{{ id = 'x', answer = '1' }}]"
        );
        desk.write(&format!("course/exercises/p/{file}.toml"), spec);
        rubric += &format!("exercise.'{id}'.x.points = 1\n");
    }
    desk.write("course/rubrics/p.toml", rubric);
    let own = ["--course", "course"];
    desk.overrule("ana,1.1,x,1,Typed");
    assert!(desk.exits(2, &own).contains("could be any of 1.1, 1.10"));
    for (cell, scores) in
        [("#1.1", "1|0"), ("1.1", "1|0"), ("1.10", "0|1"), ("\"1,1\"", "0|1"), ("01. Okt", "0|1")]
    {
        desk.overrule(&format!("ana,{cell},x,1,Typed"));
        desk.grade(&own);
        assert_eq!(desk.gradebook(&["1.1", "1.10"]), [scores], "{cell}");
    }
}

#[test]
fn an_accept_covers_what_was_shown_and_no_more() {
    let desk =
        Desk::new(&[("ana/answers.toml", SUMS), ("ana/scan.pdf", "%PDF 1"), ("bo/answers.toml", SUMS)]);
    desk.grade(&[]);
    desk.overrule("ana,,,accept,Looked\nbo,,,accept,In advance");
    desk.write("class/bo/scan.pdf", "%PDF");
    for _ in 0..2 {
        desk.grade(&[]);
        assert_eq!(desk.scores(), ["ana|final|6", "bo|held|"]);
    }
    desk.write("class/ana/scan.pdf", "%PDF 2");
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|held|", "bo|held|"]);
    desk.overrule("ana,,,accept,Looked\nana,,,accept,Looked\n*,,,accept,Looked at all");
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|final|6", "bo|final|6"]);
}

#[test]
fn the_latest_attempt_counts_whole_whichever_download_is_named_last() {
    let desk = Desk::new(&[
        ("ana_1_900_answers-1.toml", SUMS),
        ("bo_2_801_answers.toml", SUMS),
        ("cy_3_802_lab.py", LAB),
    ]);
    desk.write("earlier/ana_1_803_lab.py", LAB);
    desk.write("earlier/di_4_804_lab.py", LAB);
    desk.write("emailed/2/lab.py", LAB);
    desk.grade(&["earlier", "emailed"]);
    assert_eq!(desk.scores(), ["1|final|6", "2|final|4", "3|final|4", "4|final|4"]);
    assert_eq!(desk.table("canvas.csv").len(), 5);
    assert!(desk.grade(&[]).contains("left out now"));
}

#[test]
fn copies_that_do_not_say_which_is_latest_are_held() {
    let other = SUMS.replace("20", "21");
    let desk = Desk::new(&[
        ("ana/answers.toml", SUMS),
        ("ana/answers (1).toml", &other),
        ("bo/answers.toml", SUMS),
        ("bo/answers (1).toml", SUMS),
        ("cy/answers.toml", SUMS),
        ("cy (1)/answers.toml", &other),
    ]);
    desk.grade(&[]);
    assert_eq!(desk.scores(), ["ana|held|", "bo|final|6", "cy|held|"]);
}

#[test]
fn a_classmates_file_and_another_packs_answers_are_held() {
    let signed = |line: &str| format!("{line}\n{SUMS}");
    let desk = Desk::new(&[
        ("hw-ana/answers.toml", &signed("student = 'ana'")),
        ("hw-bo/answers.toml", &signed("student = 'ANA'")),
        ("hw-cy/answers.toml", &signed("student = 'your id'")),
        ("hw-di/answers.toml", &signed("pack = 'g15'")),
    ]);
    desk.grade(&[]);
    assert_eq!(desk.gradebook(&["status"]), ["final", "held", "final", "held"]);
}

#[test]
fn a_results_folder_keeps_its_course_even_when_both_move() {
    let desk = Desk::new(&[("ana/answers.toml", SUMS)]);
    desk.own_course();
    desk.grade(&["--course", "course"]);
    fs::create_dir(desk.path("moved")).unwrap();
    ["course", "out"]
        .iter()
        .for_each(|name| fs::rename(desk.path(name), desk.path("moved").join(name)).unwrap());
    let bare = |more: &[&str]| {
        Run::of(
            &mut desk.0.command(&[&["grade", "class", "--out", "moved/out", "--no-sandbox"], more].concat()),
        )
    };
    assert!(bare(&[]).exits(0).stdout.starts_with("Sums"));
    fs::rename(desk.path("moved/course"), desk.path("elsewhere")).unwrap();
    assert!(bare(&[]).exits(2).stderr.contains("give its new place as --course"));
    bare(&["--course", "elsewhere"]).exits(0);
    assert_eq!(desk.0.table("moved/out/gradebook.csv")[0]["score"], "6");
}

#[test]
fn work_that_may_be_elsewhere_is_held_and_stray_prose_reaches_the_marker() {
    let desk = Desk::new(&[
        ("ana/answers.toml", SUMS),
        ("ana/writeup.md", "Rows turn into columns."),
        ("bo/answers.toml", SUMS),
        ("bo/README.md", "Lab 1"),
        ("cy/answers.toml", SUMS),
        ("cy/answers_v2.toml", &with_essay("More.")),
        ("di/answers.toml", &format!("Turning the grid makes its rows into its columns.\n{SUMS}")),
        ("ed/answers.toml", &(with_essay("First.") + "essay2 = 'Second.'\n")),
        ("ed/lab.py", LAB),
        ("fay/answers.toml", &SUMS.replace("= 20", "= 20\n/2")),
    ]);
    desk.grade(&[]);
    assert_eq!(desk.gradebook(&["status"]), ["held", "final", "held", "held", "pending", "held"]);
    let answers: Vec<String> = desk.table("marks.csv").iter().map(|row| row["answer"].clone()).collect();
    assert_eq!(answers, ["20", "First.\n\n[text below it]\nessay2 = 'Second.'"]);
}

#[test]
fn nobody_is_scored_on_a_strangers_work_or_by_a_penalty_alone() {
    let person = |folder: u8, name: &str| {
        format!(
            "s{folder}:\n  :created_at: 2027-01-0{folder} 10:00:00 Z\n  :submitters:\n  - :sid: N/A\n    :email: {name}@x.org\n"
        )
    };
    let desk = Desk::new(&[
        ("s1/answers.toml", SUMS),
        ("s2/lab.py", LAB),
        ("submission_metadata.yml", &(person(1, "ana") + &person(2, "bo"))),
    ]);
    desk.write("roster.csv", "id,email,section,team\n1,ana@x.org,A,none\n2,bo@x.org,A,1\n3,cy@x.org,A,none\n4,di@x.org,B,1\n5,ed@x.org,A,1\n");
    desk.overrule("3,,,-10%,Late");
    desk.grade(&["--roster", "roster.csv"]);
    assert_eq!(desk.scores(), ["1|final|6", "2|final|4", "5|final|4", "3|absent|", "4|absent|"]);
}
