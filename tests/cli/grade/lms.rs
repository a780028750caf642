//! Rosters, and the files that go back to Canvas and Moodle.

use super::{LAB, SUMS, Workspace, with_essay, zipped};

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

fn canvas() -> Workspace {
    let workspace = Workspace::zipped(&[
        ("leeana_LATE_11_801_answers-1.toml", SUMS),
        ("núñezjosé_12_802_answers.toml", &with_essay("Because.")),
        ("ohcy_14_803_answers.toml", SUMS),
        ("ngbo_15_804_answers.toml", SUMS),
    ]);
    workspace.write("roster.csv", CANVAS_GRADEBOOK);
    workspace
}

#[test]
fn canvas_gets_final_scores_only_on_its_own_scale() {
    let (workspace, options) = (canvas(), ["--roster", "roster.csv", "--column", "lab 6"]);
    insta::assert_snapshot!(workspace.grade(&options));
    let rows = [
        "11|Lee, Ana|final|6|yes",
        "12|Núñez, José|pending|6|no",
        "14|Oh, Cy|final|6|no",
        "15|ngbo|final|6|no",
        "13|Ng, Bo|absent||",
    ];
    assert_eq!(workspace.gradebook(&["student", "name", "status", "score", "late"]), rows);
    let import = "Student,ID,SIS User ID,SIS Login ID,Section,Lab 6 (71)\n    Points Possible,,,,,10.00\n\"Lee, Ana\",11,0042,alee,A,3\n";
    assert_eq!(workspace.read("out/canvas.csv"), import);
    assert_eq!(
        workspace.feedback()[..2],
        ["leeana_LATE_11_801_feedback.toml", "núñezjosé_12_802_feedback.toml"]
    );

    workspace.mark("12", "8.5", "");
    workspace.grade(&options);
    assert_eq!(workspace.read("out/canvas.csv"), format!("{import}\"Núñez, José\",12,11,jn,A,7.25\n"));
}

#[test]
fn a_rearranged_gradebook_still_gives_what_canvas_wants() {
    let (workspace, options) = (canvas(), ["--roster", "roster.csv"]);
    let gradebook = |points: &str| {
        format!("Sums (71);section;id;student\n{points};;;Points Possible\n;A;11.0;Lee, Ana\n")
    };
    workspace.write("roster.csv", gradebook("10,5"));
    workspace.grade(&options);
    assert_eq!(
        workspace.read("out/canvas.csv"),
        "Student,ID,Section,Sums (71)\n    Points Possible,,,\"10,5\"\n\"Lee, Ana\",11,A,3.15\n"
    );
    workspace.write("roster.csv", gradebook("#REF!"));
    assert!(workspace.exits(2, &options).contains("`#REF!` as the points possible"));
}

#[test]
fn another_assignments_column_is_never_guessed() {
    let workspace = canvas();
    assert!(
        workspace.exits(2, &["--roster", "roster.csv", "--column", "Lab"]).contains("Quiz (70), Lab 6 (71)")
    );
    workspace.grade(&["--roster", "roster.csv"]);
    assert!(
        workspace.read("out/canvas.csv").starts_with("Student,ID,SIS User ID,SIS Login ID,Section,Sums\n")
    );
    let workspace = canvas();
    workspace.grade(&[]);
    assert!(
        workspace
            .read("out/canvas.csv")
            .starts_with("Student,ID,Section,Sums\n    Points Possible,,,\nleeana,11,,6\n")
    );
}

#[test]
fn a_moodle_worksheet_is_filled_in_and_can_replace_no_comment() {
    let workspace = Workspace::zipped(&[
        ("Ana Lee_31_assignsubmission_file/answers.toml", SUMS),
        ("Team Red_33_assignsubmission_file/answers.toml", SUMS),
        ("Bo Ng_32_assignsubmission_file_answers.toml", &with_essay("Because.")),
    ]);
    let worksheet = |grade: &str, date: &str, [heading, comment, blank]: [&str; 3]| {
        format!(
            "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade){heading}\n\
             Participant 31,Ana Lee,Submitted for grading - 2 hours late,{grade},\"5,00\",{date}{comment}\n\
             Participant 32,Bo Ng,Submitted for grading,,\"5,00\",-{blank}\n\
             Participant 33,Cy Oh,No submission,,\"5,00\",-{blank}\n"
        )
    };
    workspace.write("roster.csv", worksheet("", "-", [",Feedback comments", ",- see me", ","]));
    workspace.grade(&["--roster", "roster.csv"]);
    assert_eq!(
        workspace.read("out/moodle.csv"),
        worksheet("\"1,5\"", "\"Thursday, 31 December 2037, 12:00 AM\"", [""; 3])
    );
    assert_eq!(
        workspace.gradebook(&["student", "status", "late"]),
        ["31|final|yes", "32|pending|no", "33|held|no"]
    );
    assert!(
        workspace.gradebook(&["note"])[2]
            .contains("from Team Red, but the worksheet gives its number to Cy Oh")
    );
    assert!(workspace.read("out/students/31/report.html").contains("<h1>Sums · Ana Lee (31)</h1>"));
    let feedback =
        ["Ana Lee_31_assignsubmission_file/feedback.html", "Bo Ng_32_assignsubmission_file_feedback.html"];
    assert_eq!(workspace.feedback()[..2], feedback);
}

#[test]
fn a_name_that_fits_two_people_is_not_matched() {
    let workspace = Workspace::new(&[
        ("Ana Lee/answers.toml", SUMS),
        ("jose nunez/answers.toml", SUMS),
        ("0042/answers.toml", SUMS),
    ]);
    workspace.write(
        "roster.csv",
        "\u{feff}Class list;\r\n\r\nID;Name\r\n1;Lee, Ana\r\n2;Ana Lee\r\n3;Núñez, José\r\n42;Bo Ng\r\n",
    );
    workspace.grade(&["--roster", "roster.csv"]);
    let rows =
        ["3|Núñez, José|final", "42|Bo Ng|final", "Ana Lee||held", "1|Lee, Ana|absent", "2|Ana Lee|absent"];
    assert_eq!(workspace.gradebook(&["student", "name", "status"]), rows);
    assert!(workspace.gradebook(&["note"])[2].contains("Lee, Ana (1), Ana Lee (2)"));
}

#[test]
fn repositories_match_logins_once_the_assignment_is_taken_off() {
    let workspace = Workspace::new(&[("lab-6-ana-lee/answers.toml", SUMS), ("lab-6-lee/answers.toml", SUMS)]);
    workspace.write("roster.csv", "github,name\nlee,Bo Lee\nana-lee,Ana Lee\n");
    workspace.grade(&["--roster", "roster.csv"]);
    assert_eq!(workspace.gradebook(&["student", "name"]), ["ana-lee|Ana Lee", "lee|Bo Lee"]);
}

#[test]
fn a_roster_that_cannot_be_trusted_is_refused_with_the_cause() {
    let workspace = Workspace::new(&[("ana/answers.toml", SUMS)]);
    let rosters: [&[u8]; 6] = [
        b"ana,Ana\n",
        b"id,name\n",
        b"id,name\n1,Ana\n1,Bo\n",
        b"id\n1.23E+11\n",
        b"id,name\n1,Jos\xe9\n",
        b"PK\x03\x04",
    ];
    let errors = rosters.map(|roster| {
        workspace.write("roster.csv", roster);
        workspace.exits(2, &["--roster", "roster.csv"])
    });
    insta::assert_snapshot!(errors.concat());
}

#[test]
fn blind_marking_joins_by_number() {
    let workspace = Workspace::zipped(&[("Participant_31_assignsubmission_file/answers.toml", SUMS)]);
    workspace.write(
        "roster.csv",
        "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\nParticipant 31,Ana Lee,,20,-\n",
    );
    workspace.grade(&["--roster", "roster.csv"]);
    assert_eq!(workspace.gradebook(&["student", "name", "status"]), ["31|Ana Lee|final"]);
}

#[test]
fn a_worksheet_that_moodle_could_not_import_is_refused() {
    let workspace = Workspace::zipped(&[("Ana Lee_31_assignsubmission_file/answers.toml", SUMS)]);
    for worksheet in [
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung\nTeilnehmer/in31,Ana Lee,x,,20\n",
        "Identifiant,Nom complet,Statut,Note,Note maximale\n\"Participant 31\",Ana Lee,x,,20\n",
    ] {
        workspace.write("roster.csv", worksheet);
        assert!(workspace.exits(2, &["--roster", "roster.csv"]).contains("download it again"));
    }
}

#[test]
fn worksheets_are_read_in_any_language() {
    for (headings, participant, sent, draft) in [
        (
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)",
            "Teilnehmer/in",
            "Zur Bewertung abgegeben - 2 Tage zu spät",
            "Entwurf (nicht abgegeben)",
        ),
        (
            "Identifiant,Nom complet,Adresse de courriel,Statut,Note,Note maximale,Dernière modification (travail remis),Dernière modification (note)",
            "Participant ",
            "Remis - En retard de 2 jours",
            "Brouillon (non remis)",
        ),
        (
            "Identificador,Nombre completo,Dirección de correo,Estado,Calificación,Calificación máxima,Última modificación (entrega),Última modificación (calificación)",
            "Participante",
            "Enviado - 2 días después",
            "Borrador (no enviado)",
        ),
        (
            "Número de identificação,Nome completo,E-mail,Estado,Avaliação,Nota Máxima,Última atualização (submissão),Última atualização (avaliação)",
            "Participante ",
            "Submetido - 2 dias atrasado",
            "Trabalho em curso (não submetido)",
        ),
        (
            "Identificatie,Volledige naam,E-mailadres,Status,Punten,Hoogste aantal,Laatst gewijzigd (inzending),Laatst gewijzigd (beoordeling)",
            "Deelnemer ",
            "Ingestuurd - 2 dagen laat",
            "Kladwerk (nog niet ingestuurd)",
        ),
    ] {
        let workspace = Workspace::new(&[
            ("Ana Lee_31_assignsubmission_file/answers.toml", SUMS),
            ("Bo Ng_32_assignsubmission_file/answers.toml", SUMS),
        ]);
        let row = |id: u8, name: &str, status: &str| {
            format!("{participant}{id},{name},{}@example.org,{status},,\"10,00\",-,-\n", &name[..2])
        };
        workspace.write(
            "roster.csv",
            format!("{headings}\n{}{}", row(31, "Ana Lee", sent), row(32, "Bo Ng", draft)),
        );
        workspace.grade(&["--roster", "roster.csv"]);
        assert_eq!(
            workspace.gradebook(&["student", "status", "late"]),
            ["An@example.org|final|yes", "Bo@example.org|held|no"],
            "{headings}"
        );
        let import = workspace.read("out/moodle.csv");
        assert!(
            import.contains(",3,\"10,00\",-,\"Thursday") && import.ends_with(",,\"10,00\",-,-\n"),
            "{import}"
        );
    }
}

#[test]
fn a_moodle_team_is_marked_once_under_either_kind_of_name() {
    let worksheet = "Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (grade)\n\
                     Participant 11,Ana Lee-Ng,,Team 1,,20,-\nParticipant 12,Bo Ray,,Team 1,,20,-\nParticipant 13,Cy Oh,,Team 2,,20,-\n";
    let essay = with_essay("Ours.");
    for folders in [&["Team 1_13"][..], &["Team 1-Ana Lee-Ng_11", "Team 1-Bo Ray_12"]] {
        let workspace = Workspace::new(&[]);
        folders.iter().for_each(|name| {
            workspace.write(&format!("class/{name}_assignsubmission_file/answers.toml"), &essay)
        });
        workspace.write("roster.csv", worksheet);
        workspace.grade(&["--roster", "roster.csv"]);
        assert_eq!(workspace.table("marks.csv").iter().map(|row| &row["group"]).collect::<Vec<_>>(), ["12"]);
        workspace.mark("11", "4", "");
        workspace.grade(&[]);
        assert_eq!(workspace.scores(), ["11|final|10", "12|final|10", "13|absent|"]);
        assert_eq!(workspace.feedback().len(), folders.len());
    }
}

#[test]
fn a_canvas_group_gets_one_score_and_one_feedback() {
    let workspace = Workspace::new(&[("team_101_13_880123_answers.toml", SUMS)]);
    workspace.write("roster.csv", CANVAS_GRADEBOOK);
    workspace
        .write("groups.csv", "name,canvas_user_id,group_name\nA,11,team_101\nB,13,team_101\nC,12,team_102\n");
    workspace.grade(&["--roster", "roster.csv", "--groups", "groups.csv", "--column", "Lab 6"]);
    assert_eq!(workspace.scores()[..3], ["11|final|6", "13|final|6", "12|absent|"]);
    assert_eq!(
        workspace.table("canvas.csv").iter().map(|row| &row["ID"]).collect::<Vec<_>>(),
        ["", "11", "13"]
    );
    assert_eq!(workspace.feedback(), ["team_101_13_880123_feedback.toml"]);
}

#[test]
fn a_rosters_groups_share_a_score_only_if_they_are_teams() {
    let roster = "id,group\nana,A\nbo,a.\ncy,A\ndi,B\ned,B\n";
    for (uploaders, bo) in [(["ana", "di"], "bo|final|6"), (["ana", "cy"], "bo|absent|")] {
        let workspace = Workspace::new(&[]);
        uploaders.iter().for_each(|id| workspace.write(&format!("class/{id}/answers.toml"), SUMS));
        workspace.write("roster.csv", roster);
        workspace.grade(&["--roster", "roster.csv"]);
        assert!(workspace.scores().contains(&bo.to_owned()), "{:?}", workspace.scores());
    }
}

#[test]
fn a_namesake_with_another_id_is_not_matched() {
    let metadata =
        |sid: &str| format!("submission_1:\n  :submitters:\n  - :name: Ana Lee\n    :sid: '{sid}'\n");
    // 13 is a classmate's number in Canvas, and no student number.
    for (sid, id) in [("6555", "6555"), ("13", "13 (not on the roster)"), ("0042", "11"), ("", "11")] {
        let workspace = Workspace::new(&[
            ("submission_1/answers.toml", SUMS),
            ("submission_metadata.yml", &metadata(sid)),
        ]);
        workspace.write("roster.csv", CANVAS_GRADEBOOK);
        workspace.grade(&["--roster", "roster.csv"]);
        assert_eq!(workspace.scores()[0], format!("{id}|final|6"));
        assert_eq!(workspace.table("canvas.csv").len(), if id == "11" { 2 } else { 1 }, "{sid}");
    }
}

#[test]
fn canvas_feedback_is_of_the_type_that_the_student_uploaded() {
    let notebook = crate::support::notebook(&[LAB]);
    let workspace = Workspace::new(&[
        ("ana_1_801_answers.toml", SUMS),
        ("bo_2_802_answers.toml", SUMS),
        ("bo_2_803_lab.ipynb", &notebook),
        ("cy_3_804_answers.json", r#"{"A": {"product": 5}}"#),
    ]);
    workspace.write("class/di_4_805_lab.zip", zipped(&[("answers.toml", SUMS.as_bytes())]));
    workspace.grade(&[]);
    let names = [
        "ana_1_801_feedback.toml",
        "bo_2_803_feedback.ipynb",
        "cy_3_804_feedback.json",
        "di_4_805_feedback.zip",
    ];
    assert_eq!(workspace.feedback(), names);
    let mut zip =
        zip::ZipArchive::new(std::fs::File::open(workspace.path("out/feedback.zip")).unwrap()).unwrap();
    let [toml, notebook, json, packed] = names.map(|name| {
        let mut bytes = Vec::new();
        std::io::copy(&mut zip.by_name(name).unwrap(), &mut bytes).unwrap();
        bytes
    });
    insta::assert_snapshot!(String::from_utf8(toml).unwrap());
    let [notebook, json] =
        [notebook, json].map(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).unwrap());
    assert!(
        notebook["cells"][0]["source"].as_str().unwrap().contains("Score 10/20")
            && notebook["cells"][1]["cell_type"] == "code"
    );
    assert!(json["feedback"].to_string().contains("Score 0/20"));
    assert!(zip::ZipArchive::new(std::io::Cursor::new(packed)).unwrap().by_name("feedback.html").is_ok());
}

#[test]
fn a_heading_that_canvas_would_drop_is_changed_and_its_id_kept() {
    let workspace = canvas();
    workspace.write("roster.csv", CANVAS_GRADEBOOK.replace("Lab 6", "Lab Final Grade"));
    workspace.grade(&["--roster", "roster.csv", "--column", "71"]);
    assert!(workspace.read("out/canvas.csv").contains("Section,Lab Final (71)\n"));
}

#[test]
fn blackboard_comes_in_and_goes_out() {
    let workspace = Workspace::zipped(&[
        ("Lab_6_a_lee_attempt_2027-01-30-09-00-00_lab.py", LAB),
        ("Lab_6_a_lee_attempt_2027-01-31-02-51-33_answers.toml", SUMS),
        ("Lab_6_a_lee_attempt_2027-01-31-02-51-33.txt", "Name: Ana Lee (a_lee)\n"),
        ("Lab_6_bng_attempt_2027-01-31-02-51-33.txt", "Name: Bo Ng (bng)\n\nSubmission Field:\n6"),
    ]);
    let sheet = "Last Name\tFirst Name\tUsername\tStudent ID\tLast Access\tSums [Total Pts: 10 Score] |77\n\
                 Lee\tAna\ta_lee\t1\t\tNeeds Grading\nNg\tBo\tbng\t2\t\t\nOh\tCy\tcoh\t3\t\t\n";
    workspace.write(
        "roster.xls",
        "\u{feff}".encode_utf16().chain(sheet.encode_utf16()).flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    workspace.grade(&["--roster", "roster.xls"]);
    assert_eq!(workspace.scores(), ["a_lee|final|6", "bng|held|", "coh|absent|"]);
    assert_eq!(
        workspace.read("out/blackboard.csv"),
        "\"Username\",\"Sums [Total Pts: 10 Score] |77\"\n\"a_lee\",\"3\"\n"
    );
}

#[test]
fn brightspace_comes_in_and_goes_out() {
    let workspace = Workspace::zipped(&[
        ("index.html", ""),
        ("101-500 - Ana Lee - Oct 9, 2026 1022 PM/lab.py", LAB),
        ("101-500 - Ana Lee - Oct 11, 2026 905 AM/answers.toml", SUMS),
        ("102-500 - Ng, Bo - Oct 11, 2026 1130 AM - answers.toml", SUMS),
        ("102-500 - Ng, Bo - Oct 11, 2026 1130 AM - lab.py", LAB),
        ("103-500 - Cy Oh - 9 Okt. 2026 2200/lab.py", LAB),
        ("103-500 - Cy Oh - 11 Okt. 2026 0900/lab.py", LAB),
    ]);
    workspace.write(
        "roster.csv",
        "OrgDefinedId,Username,Last Name,First Name,Sums Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator\n\
         #001,#alee,Lee,Ana,,#\n#002,#bng,Ng,Bo,,#\n#003,#coh,Oh,Cy,,#\n",
    );
    assert!(!workspace.grade(&["--roster", "roster.csv"]).contains("in no student's folder"));
    assert_eq!(workspace.scores(), ["001|final|6", "002|final|10", "003|held|"]);
    let import =
        "OrgDefinedId,Username,Sums Points Grade,End-of-Line Indicator\n#001,#alee,3,#\n#002,#bng,5,#\n";
    assert_eq!(workspace.read("out/brightspace.csv"), import);
    assert_eq!(workspace.feedback()[0], "101-500 - Ana Lee - Oct 11, 2026 905 AM/feedback.html");
}

#[test]
fn text_typed_into_moodle_holds_a_missing_written_answer() {
    let files = [
        ("Ana Lee_31_assignsubmission_file/answers.toml", SUMS),
        ("Ana Lee_31_assignsubmission_onlinetext/onlinetext.html", "<p>Rows turn.</p>"),
    ];
    for workspace in [Workspace::new(&files), Workspace::zipped(&files)] {
        workspace.grade(&[]);
        assert_eq!(workspace.scores(), ["31|held|"]);
    }
}
