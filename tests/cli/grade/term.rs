//! What happens to a results folder over a term.

use std::fs;
use std::path::Path;

use super::{COURSE, LAB, SUMS, Workspace, with_essay};
use crate::support::Run;

impl Workspace {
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
    let workspace = Workspace::new(&[]);
    workspace.copy(&crate::support::repository().join("tests/cli/grade/first-release"), "");
    let (scores, seed, sheet) =
        (workspace.scores(), workspace.read("out/.labcheck/seed"), workspace.read("out/marks.csv"));
    assert_eq!(scores, ["ana|final|13", "bo|final|8", "cy|final|6", "di|pending|6", "ed|held|"]);
    let old_marks = workspace.read("out/old-marks.csv");
    workspace.grade(&[]);
    assert_eq!(
        (workspace.scores(), workspace.read("out/.labcheck/seed"), workspace.read("out/old-marks.csv")),
        (scores, seed, old_marks)
    );

    // A marker still holds its last sheet, and another one from before a correction.
    workspace.mark("ana", "9", "Good.");
    workspace.grade(&[]);
    workspace.write("out/marks.csv", sheet);
    workspace.mark("di", "2", "");
    workspace.grade(&[]);
    assert_eq!([&workspace.scores()[0], &workspace.scores()[3]], ["ana|final|15", "di|final|8"]);
    workspace.write("out/marks-bo.csv", workspace.read("before-a-correction.csv"));
    assert!(workspace.exits(2, &[]).contains("D.essay of ana is 5"));
    fs::remove_file(workspace.path("out/marks-bo.csv")).unwrap();

    workspace.write("class/cy/scan.pdf", "%PDF another");
    workspace.grade(&[]);
    assert_eq!(workspace.scores()[2], "cy|held|");
}

#[test]
fn two_edits_of_one_mark_stop_the_run_and_show_both() {
    let workspace = Workspace::new(&[("ana/answers.toml", &with_essay("One."))]);
    workspace.grade(&[]);
    let blank = workspace.read("out/marks.csv");
    workspace.mark("ana", "3", "Thin.");
    workspace.write("out/marks (1).csv", workspace.read("out/marks.csv").replace(",3,Thin.", ",5,"));
    let together = workspace.exits(2, &[]);
    fs::remove_file(workspace.path("out/marks (1).csv")).unwrap();
    workspace.grade(&[]);
    workspace.write("out/marks.csv", blank);
    workspace.mark("ana", "5", "");
    insta::assert_snapshot!(together + &workspace.exits(2, &[]));
    workspace.0.edit("out/marks.csv", "-0\n", "-1\n");
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|11"]);
}

#[test]
fn an_answer_that_cannot_be_read_goes_to_a_marker_unless_the_rubric_says_not() {
    let workspace = Workspace::new(&[("ana/answers.toml", &SUMS.replace("= 20", "= twenty or so"))]);
    workspace.grade(&[]);
    assert_eq!(workspace.gradebook(&["status", "score", "pending"]), ["pending|4|2"]);
    insta::assert_snapshot!(workspace.read("out/marks.csv"));
    workspace.mark("ana", "2", "");
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|6"]);

    workspace.own_course();
    workspace.0.edit("course/rubrics/sums.toml", "format = 1", "format = 1\nmark_invalid = false");
    workspace.grade(&["--course", "course"]);
    assert_eq!(workspace.scores(), ["ana|final|4"]);
}

#[test]
fn a_change_of_points_is_put_to_the_instructor() {
    for (how, scores) in
        [("scale", ["ana|final|14", "bo|final|10"]), ("keep", ["ana|final|10", "bo|final|8"])]
    {
        let workspace =
            Workspace::new(&[("ana/answers.toml", &with_essay("One.")), ("bo/answers.toml", SUMS)]);
        let own = ["--course", "course"];
        workspace.own_course();
        workspace.grade(&own);
        workspace.mark("ana", "4", "");
        workspace.overrule("bo,D,essay,2,Said in person");
        workspace.grade(&own);
        let marked = workspace.read("out/marks.csv");
        workspace.0.edit("course/rubrics/sums.toml", "points = 10", "points = 20");
        assert!(workspace.exits(2, &own).contains("D.essay from 10 to 20"));
        workspace.grade(&["--course", "course", "--changed-points", how]);
        workspace.write("out/marks-old.csv", marked);
        workspace.grade(&own);
        assert_eq!(workspace.scores(), scores);
    }
}

#[test]
fn overrides_reach_everyone_an_exercise_a_total_and_the_absent() {
    let workspace = Workspace::new(&[
        ("ana/answers.toml", SUMS),
        ("bo/answers.toml", "[A]\nproduct = 6"),
        ("di/scan.pdf", "%PDF"),
    ]);
    workspace.write("roster.csv", "id,email\nana,a@x.org\nbo,b@x.org\ncy,c@x.org\ndi,d@x.org\ned,e@x.org\n");
    workspace.grade(&["--roster", "roster.csv"]);
    workspace.overrule(
        "*,E,,1,Broken\na@x.org,E,doubles,3,Shown\nana,,,-10%,Late\nana,,,\"+0,5\",Bonus\nbo,,,-50,Very late\ncy,D,,7,On paper",
    );
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|7.5", "bo|final|0", "di|held|", "cy|final|8", "ed|absent|"]);
    assert!(workspace.read("out/students/ana/report.html").contains("changed the total by -2: Late"));
}

#[test]
fn an_exercise_that_a_spreadsheet_may_have_shortened_is_never_guessed() {
    let workspace = Workspace::new(&[("ana/answers.toml", "")]);
    let mut rubric = "format = 1\ntitle = 'T'\n".to_owned();
    for (file, id) in ["1.1", "1.10"].iter().enumerate() {
        let spec = format!(
            "format = 1\nid = '{id}'\ntitle = 'T'\nprompt = 'P'\npart = [{{ id = 'x', answer = '1' }}]"
        );
        workspace.write(&format!("course/exercises/p/{file}.toml"), spec);
        rubric += &format!("exercise.'{id}'.x.points = 1\n");
    }
    workspace.write("course/rubrics/p.toml", rubric);
    let own = ["--course", "course"];
    workspace.overrule("ana,1.1,x,1,Typed");
    assert!(workspace.exits(2, &own).contains("could be any of 1.1, 1.10"));
    for (cell, scores) in
        [("#1.1", "1|0"), ("1.1", "1|0"), ("1.10", "0|1"), ("\"1,1\"", "0|1"), ("01. Okt", "0|1")]
    {
        workspace.overrule(&format!("ana,{cell},x,1,Typed"));
        workspace.grade(&own);
        assert_eq!(workspace.gradebook(&["1.1", "1.10"]), [scores], "{cell}");
    }
}

#[test]
fn an_accept_covers_what_was_shown_and_no_more() {
    let workspace =
        Workspace::new(&[("ana/answers.toml", SUMS), ("ana/scan.pdf", "%PDF 1"), ("bo/answers.toml", SUMS)]);
    workspace.grade(&[]);
    workspace.overrule("ana,,,accept,Looked\nbo,,,accept,In advance");
    workspace.write("class/bo/scan.pdf", "%PDF");
    for _ in 0..2 {
        workspace.grade(&[]);
        assert_eq!(workspace.scores(), ["ana|final|6", "bo|held|"]);
    }
    workspace.write("class/ana/scan.pdf", "%PDF 2");
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|held|", "bo|held|"]);
    workspace.overrule("ana,,,accept,Looked\nana,,,accept,Looked\n*,,,accept,Looked at all");
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|6", "bo|final|6"]);
}

#[test]
fn the_latest_attempt_counts_whole_whichever_download_is_named_last() {
    let workspace = Workspace::new(&[
        ("ana_1_900_answers-1.toml", SUMS),
        ("bo_2_801_answers.toml", SUMS),
        ("cy_3_802_lab.py", LAB),
    ]);
    workspace.write("earlier/ana_1_803_lab.py", LAB);
    workspace.write("earlier/di_4_804_lab.py", LAB);
    workspace.write("emailed/2/lab.py", LAB);
    workspace.grade(&["earlier", "emailed"]);
    assert_eq!(workspace.scores(), ["1|final|6", "2|final|4", "3|final|4", "4|final|4"]);
    assert_eq!(workspace.table("canvas.csv").len(), 5);
}

#[test]
fn a_download_that_is_left_out_loses_no_work() {
    let workspace = Workspace::new(&[("ana/answers.toml", SUMS), ("bo/answers.toml", SUMS)]);
    workspace.write("late/bo/lab.py", LAB);
    workspace.grade(&["late"]);
    let before = workspace.results();
    assert!(workspace.exits(2, &[]).contains("work by bo from"));
    workspace.0.copy(&workspace.path("class").to_string_lossy(), "again");
    let grade = |downloads: &[&str]| {
        workspace.0.run(&[&["grade", "--out", "out", "--no-sandbox"], downloads].concat())
    };
    assert!(grade(&["late"]).exits(2).stderr.contains("work by ana from"));
    assert!(grade(&["again"]).exits(2).stderr.contains("work by bo from"));
    assert!(workspace.results() == before);
    assert!(grade(&["class", "again"]).exits(2).stderr.contains("work by bo from"));
    assert!(grade(&["late", "class"]).exits(0).stdout.contains("other work counts for bo"));
    assert!(grade(&["class", "late"]).exits(0).stdout.contains("handed in again with some work missing"));
    grade(&["again", "late"]).exits(0);
    assert_eq!(workspace.scores(), ["ana|final|6", "bo|final|4"]);
    workspace.grade(&["--forget-downloads"]);
    assert_eq!(workspace.scores(), ["ana|final|6", "bo|final|6"]);
}

#[test]
fn an_override_does_not_silently_outlive_the_work_that_it_was_for() {
    let wrong = SUMS.replace("20", "21");
    let workspace = Workspace::new(
        &["ana", "bo", "cy", "di"]
            .map(|id| format!("{id}/answers.toml"))
            .iter()
            .map(|path| (&**path, &*wrong))
            .collect::<Vec<_>>(),
    );
    workspace.grade(&[]);
    let overrides = |ids: &[&str]| ids.iter().map(|id| format!("{id},B,,0.5,Close\n")).collect::<String>();
    workspace.overrule(&overrides(&["ana", "bo", "cy", "di"]));
    for id in ["ana", "bo"] {
        workspace.write(&format!("class/{id}/answers.toml"), SUMS);
    }
    workspace.write("class/cy/answers.toml", SUMS.replace("20", "22"));
    for _ in 0..2 {
        workspace.grade(&[]);
        assert_eq!(workspace.scores(), ["ana|held|", "bo|held|", "cy|final|4.5", "di|final|4.5"]);
    }
    workspace.overrule(&(overrides(&["ana", "cy", "di"]) + "ana,,,accept,Too late"));
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|final|4.5", "bo|final|6", "cy|final|4.5", "di|final|4.5"]);

    workspace.overrule(&(overrides(&["cy"]) + "*,A,,1,Half"));
    workspace.write("class/cy/answers.toml", SUMS.replace("20", "four fives"));
    workspace.write("roster.csv", "id,login\n1,ana\n2,bo\n3,cy\n4,di\n");
    assert!(workspace.grade(&["--roster", "roster.csv"]).contains("for everyone lowers the score of"));
    assert_eq!(workspace.scores()[2], "3|held|");
    std::fs::remove_file(workspace.path("out/overrides.csv")).unwrap();
    assert!(workspace.exits(2, &[]).contains("is gone, and it had 2 overrides"));
}

#[test]
fn copies_that_do_not_say_which_is_latest_are_held() {
    let other = SUMS.replace("20", "21");
    let workspace = Workspace::new(&[
        ("ana/answers.toml", SUMS),
        ("ana/answers (1).toml", &other),
        ("bo/answers.toml", SUMS),
        ("bo/answers (1).toml", SUMS),
        ("cy/answers.toml", SUMS),
        ("cy (1)/answers.toml", &other),
    ]);
    workspace.grade(&[]);
    assert_eq!(workspace.scores(), ["ana|held|", "bo|final|6", "cy|held|"]);
}

#[test]
fn a_classmates_file_and_another_packs_answers_are_held() {
    let signed = |line: &str| format!("{line}\n{SUMS}");
    let workspace = Workspace::new(&[
        ("hw-ana/answers.toml", &signed("student = 'ana'")),
        ("hw-bo/answers.toml", &signed("student = 'ANA'")),
        ("hw-cy/answers.toml", &signed("student = 'your id'")),
        ("hw-di/answers.toml", &signed("pack = 'g15'")),
    ]);
    workspace.grade(&[]);
    assert_eq!(workspace.gradebook(&["status"]), ["final", "held", "final", "held"]);
}

#[test]
fn a_results_folder_keeps_its_course_even_when_both_move() {
    let workspace = Workspace::new(&[("ana/answers.toml", SUMS)]);
    workspace.own_course();
    workspace.grade(&["--course", "course"]);
    fs::create_dir(workspace.path("moved")).unwrap();
    ["course", "out"]
        .iter()
        .for_each(|name| fs::rename(workspace.path(name), workspace.path("moved").join(name)).unwrap());
    let bare = |more: &[&str]| {
        Run::of(
            &mut workspace
                .0
                .command(&[&["grade", "class", "--out", "moved/out", "--no-sandbox"], more].concat()),
        )
    };
    assert!(bare(&[]).exits(0).stdout.starts_with("Sums"));
    fs::rename(workspace.path("moved/course"), workspace.path("elsewhere")).unwrap();
    assert!(bare(&[]).exits(2).stderr.contains("give its new place as --course"));
    bare(&["--course", "elsewhere"]).exits(0);
    assert_eq!(workspace.0.table("moved/out/gradebook.csv")[0]["score"], "6");
}

#[test]
fn work_that_may_be_elsewhere_is_held_and_stray_prose_reaches_the_marker() {
    let workspace = Workspace::new(&[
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
    workspace.grade(&[]);
    assert_eq!(workspace.gradebook(&["status"]), ["held", "final", "held", "held", "pending", "held"]);
    let answers: Vec<String> = workspace.table("marks.csv").iter().map(|row| row["answer"].clone()).collect();
    assert_eq!(answers, ["20", "First.\n\n[text below it]\nessay2 = 'Second.'"]);
}

#[test]
fn nobody_is_scored_on_a_strangers_work_or_by_a_penalty_alone() {
    let person = |folder: u8, name: &str| {
        format!(
            "s{folder}:\n  :created_at: 2027-01-0{folder} 10:00:00 Z\n  :submitters:\n  - :sid: N/A\n    :email: {name}@x.org\n"
        )
    };
    let workspace = Workspace::new(&[
        ("s1/answers.toml", SUMS),
        ("s2/lab.py", LAB),
        ("submission_metadata.yml", &(person(1, "ana") + &person(2, "bo"))),
    ]);
    workspace.write("roster.csv", "id,email,section,team\n1,ana@x.org,A,none\n2,bo@x.org,A,1\n3,cy@x.org,A,none\n4,di@x.org,B,1\n5,ed@x.org,A,1\n");
    workspace.overrule("3,,,-10%,Late");
    workspace.grade(&["--roster", "roster.csv"]);
    assert_eq!(workspace.scores(), ["1|final|6", "2|final|4", "5|final|4", "3|absent|", "4|absent|"]);
}
