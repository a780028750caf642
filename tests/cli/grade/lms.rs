//! Rosters, and the files that go back to Canvas and Moodle.

use super::{Desk, SUMS, with_essay};

const CANVAS_GRADEBOOK: &str = "\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (70),Lab 6 (71),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
\"Lee, Ana\",11,0042,alee,A,4.00,,80
\"Núñez, José\",12,11,jn,A,3.00,,60
\"Ng, Bo\",13,0044,bng,B,,,
\"Oh, Cy\",14,0045,coh,B,,EX,
\"Student, Test\",99,,9f2c,A,,,
";

fn canvas() -> Desk {
    let desk = Desk::zipped(&[
        ("leeana_LATE_11_801_answers-1.toml", SUMS),
        ("núñezjosé_12_802_answers.toml", &with_essay("Because.")),
        ("ohcy_14_803_answers.toml", SUMS),
        ("ngbo_15_804_answers.toml", SUMS),
    ]);
    desk.write("roster.csv", CANVAS_GRADEBOOK);
    desk
}

#[test]
fn canvas_gets_final_scores_only_on_its_own_scale() {
    let (desk, options) = (canvas(), ["--roster", "roster.csv", "--column", "lab 6"]);
    insta::assert_snapshot!(desk.grade(&options));
    let rows = [
        "11|Lee, Ana|final|6|yes",
        "12|Núñez, José|pending|6|no",
        "14|Oh, Cy|final|6|no",
        "15|ngbo|final|6|no",
        "13|Ng, Bo|absent||",
    ];
    assert_eq!(desk.gradebook(&["student", "name", "status", "score", "late"]), rows);
    let import = "Student,ID,SIS User ID,SIS Login ID,Section,Lab 6 (71)\n    Points Possible,,,,,10\n\"Lee, Ana\",11,0042,alee,A,3\n";
    assert_eq!(desk.read("out/canvas.csv"), import);
    assert_eq!(desk.feedback()[..2], ["leeana_LATE_11_801_feedback.html", "núñezjosé_12_802_feedback.html"]);

    desk.mark("12", "8.5", "");
    desk.grade(&options);
    assert_eq!(desk.read("out/canvas.csv"), format!("{import}\"Núñez, José\",12,11,jn,A,7.25\n"));
}

#[test]
fn a_rearranged_gradebook_still_gives_what_canvas_wants() {
    let (desk, options) = (canvas(), ["--roster", "roster.csv"]);
    let gradebook = |points: &str| {
        format!("Sums (71);section;id;student\n{points};;;Points Possible\n;A;11.0;Lee, Ana\n")
    };
    desk.write("roster.csv", gradebook("10,5"));
    desk.grade(&options);
    assert_eq!(
        desk.read("out/canvas.csv"),
        "Student,ID,Section,Sums (71)\n    Points Possible,,,10.5\n\"Lee, Ana\",11,A,3.15\n"
    );
    desk.write("roster.csv", gradebook("#REF!"));
    assert!(desk.exits(2, &options).contains("`#REF!` as the points possible"));
}

#[test]
fn another_assignments_column_is_never_guessed() {
    let desk = canvas();
    assert!(desk.exits(2, &["--roster", "roster.csv", "--column", "Lab"]).contains("Quiz (70), Lab 6 (71)"));
    desk.grade(&["--roster", "roster.csv"]);
    assert!(desk.read("out/canvas.csv").starts_with("Student,ID,SIS User ID,SIS Login ID,Section,Sums\n"));
    desk.grade(&[]);
    assert!(
        desk.read("out/canvas.csv")
            .starts_with("Student,ID,Section,Sums\n    Points Possible,,,20\nleeana,11,,6\n")
    );
}

#[test]
fn a_moodle_worksheet_is_filled_in_and_otherwise_left_alone() {
    let desk = Desk::zipped(&[
        ("Ana Lee_31_assignsubmission_file/answers.toml", SUMS),
        ("Team Red_33_assignsubmission_file/answers.toml", SUMS),
        ("Bo Ng_32_assignsubmission_file_answers.toml", &with_essay("Because.")),
    ]);
    let worksheet = |grade: &str| {
        format!(
            "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments\n\
             Participant 31,Ana Lee,Submitted for grading - 2 hours late,{grade},\"5,00\",-,- see me\n\
             Participant 32,Bo Ng,Submitted for grading,,\"5,00\",-,\n\
             Participant 33,Cy Oh,No submission,,\"5,00\",-,\n"
        )
    };
    desk.write("roster.csv", worksheet(""));
    desk.grade(&["--roster", "roster.csv"]);
    assert_eq!(desk.read("out/moodle.csv"), worksheet("\"1,5\""));
    assert_eq!(
        desk.gradebook(&["student", "status", "late"]),
        ["31|final|yes", "32|pending|no", "33|held|no"]
    );
    assert!(
        desk.gradebook(&["note"])[2].contains("from Team Red, but the worksheet gives its number to Cy Oh")
    );
    assert!(desk.read("out/students/31/report.html").contains("<h1>Sums · Ana Lee (31)</h1>"));
    let feedback =
        ["Ana Lee_31_assignsubmission_file/feedback.html", "Bo Ng_32_assignsubmission_file_feedback.html"];
    assert_eq!(desk.feedback()[..2], feedback);
}

#[test]
fn a_name_that_fits_two_people_is_not_matched() {
    let desk = Desk::new(&[
        ("Ana Lee/answers.toml", SUMS),
        ("jose nunez/answers.toml", SUMS),
        ("0042/answers.toml", SUMS),
    ]);
    desk.write(
        "roster.csv",
        "\u{feff}Class list;\r\n\r\nID;Name\r\n1;Lee, Ana\r\n2;Ana Lee\r\n3;Núñez, José\r\n42;Bo Ng\r\n",
    );
    desk.grade(&["--roster", "roster.csv"]);
    let rows = [
        "0042|Bo Ng|final",
        "Ana Lee||held",
        "jose nunez|Núñez, José|final",
        "1|Lee, Ana|absent",
        "2|Ana Lee|absent",
    ];
    assert_eq!(desk.gradebook(&["student", "name", "status"]), rows);
    assert!(desk.gradebook(&["note"])[1].contains("Lee, Ana (1), Ana Lee (2)"));
}

#[test]
fn repositories_match_logins_once_the_assignment_is_taken_off() {
    let desk = Desk::new(&[("lab-6-ana-lee/answers.toml", SUMS), ("lab-6-lee/answers.toml", SUMS)]);
    desk.write("roster.csv", "github,name\nlee,Bo Lee\nana-lee,Ana Lee\n");
    desk.grade(&["--roster", "roster.csv"]);
    assert_eq!(desk.gradebook(&["student", "name"]), ["lab-6-ana-lee|Ana Lee", "lab-6-lee|Bo Lee"]);
}

#[test]
fn a_roster_that_cannot_be_trusted_is_refused_with_the_cause() {
    let desk = Desk::new(&[("ana/answers.toml", SUMS)]);
    let rosters: [&[u8]; 6] = [
        b"ana,Ana\n",
        b"id,name\n",
        b"id,name\n1,Ana\n1,Bo\n",
        b"id\n1.23E+11\n",
        b"id,name\n1,Jos\xe9\n",
        b"PK\x03\x04",
    ];
    let errors = rosters.map(|roster| {
        desk.write("roster.csv", roster);
        desk.exits(2, &["--roster", "roster.csv"])
    });
    insta::assert_snapshot!(errors.concat());
}

#[test]
fn blind_marking_joins_by_number() {
    let desk = Desk::zipped(&[("Participant_31_assignsubmission_file/answers.toml", SUMS)]);
    desk.write(
        "roster.csv",
        "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\nParticipant 31,Ana Lee,,20,-\n",
    );
    desk.grade(&["--roster", "roster.csv"]);
    assert_eq!(desk.gradebook(&["student", "name", "status"]), ["31|Ana Lee|final"]);
}

#[test]
fn a_worksheet_in_another_language_is_refused() {
    let desk = Desk::zipped(&[("Ana Lee_31_assignsubmission_file/answers.toml", SUMS)]);
    for worksheet in [
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung\nTeilnehmer/in31,Ana Lee,x,,20\n",
        "Identifiant,Nom complet,Statut,Note,Note maximale\n\"Participant 31\",Ana Lee,x,,20\n",
    ] {
        desk.write("roster.csv", worksheet);
        assert!(desk.exits(2, &["--roster", "roster.csv"]).contains("English"));
    }
}
