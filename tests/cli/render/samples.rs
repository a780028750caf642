//! Reports to render.

use labcheck::report::{
    Evidence, ExerciseReport, Kind, LabSource, Location, PartReport, Protection, Report, Status,
};

pub fn part(id: &str, kind: Kind, status: Status, score: f64, max_score: f64) -> PartReport {
    let score = (status != Status::Ungraded).then_some(score.into());
    PartReport { id: id.into(), kind, status, score, max_score: max_score.into(), ..PartReport::default() }
}

pub fn report(exercises: Vec<(&str, &str, Vec<PartReport>)>) -> Report {
    let exercise = |(id, title, parts): (&str, &str, _)| ExerciseReport {
        id: id.into(),
        title: title.into(),
        parts,
        ..ExerciseReport::default()
    };
    let mut report = Report {
        pack: "g15".into(),
        title: "Scaling, joins, clusters and rates".into(),
        exercises: exercises.into_iter().map(exercise).collect(),
        ..Report::default()
    };
    report.total();
    report
}

pub fn of_parts(parts: Vec<PartReport>) -> Report {
    report(vec![("E.1", "An exercise", parts)])
}

fn at(file: &str, line: usize) -> Option<Location> {
    Some(Location::new(file, Some(line)))
}

fn code(label: &str, text: &str) -> Evidence {
    Evidence::Code { label: label.into(), text: text.into() }
}

fn table(label: &str, rows: &[&[&str]]) -> Evidence {
    let mut rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(|&cell| cell.into()).collect()).collect();
    Evidence::Table { label: label.into(), columns: rows.remove(0), rows, wrong: Vec::new() }
}

pub const LONG_CALL: &str =
    "kmeans([[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [8.0, 4.0], [9.0, 4.0]], [[0.0, 0.0], [2.0, 0.0]], 1)";

/// An attempt with every status but `ungraded`: 13.5 of 30 automatic points, with 4 pending and 4 not written.
pub fn attempt() -> Report {
    use Status::{Carried, Correct, Invalid, Missing, Pending, Wrong};
    let typed = |answer: &str, line, message: &str, part| PartReport {
        answer: Some(answer.into()),
        location: at("answers.toml", line),
        message: message.into(),
        ..part
    };
    let wrong = |id: &str, kind, mistake: &str, message: &str, evidence| PartReport {
        mistake: Some(mistake.into()),
        message: message.into(),
        evidence,
        ..part(id, kind, Wrong, 0.0, 3.0)
    };
    let sample_sd =
        PartReport { mistake: Some("sample-sd".into()), ..part("scale", Kind::Typed, Wrong, 1.5, 3.0) };
    let scaling = vec![
        typed("1", 3, "", part("mean", Kind::Typed, Correct, 3.0, 3.0)),
        typed(
            "1.414",
            4,
            "You divided by n − 1. A scaler describes the training rows themselves, so it divides by n.",
            sample_sd,
        ),
        typed(
            "706.5",
            5,
            "This follows correctly from your `scale`.",
            part("transformed", Kind::Typed, Carried, 3.0, 3.0),
        ),
        typed(
            "The held-out value\nwould move the mean.",
            6,
            "A person will mark this.",
            part("explanation", Kind::Written, Pending, 0.0, 4.0),
        ),
    ];
    let tables = vec![
        table("purchase", &[&["id", "player_id", "amount"], &["1", "1", "5"]]),
        table("session", &[&["id", "player_id"], &["1", "1"], &["2", "1"]]),
        table("expected", &[&["id", "total", "sessions"], &["1", "5", "2"]]),
        table("your rows", &[&["id", "total", "sessions"]]),
    ];
    let joins = vec![
        typed(
            "1,000",
            9,
            "Line 9 cannot be read: `1,000` could be 1 or 1000.",
            part("joined_sum", Kind::Typed, Invalid, 0.0, 3.0),
        ),
        part("true_sum", Kind::Typed, Missing, 0.0, 3.0),
        PartReport {
            location: at("repair.sql", 1),
            ..wrong("repair", Kind::Sql, "dropped-players", "A player is lost.", tables)
        },
        part("assumption", Kind::Written, Missing, 0.0, 4.0),
    ];
    let ties = vec![code("call", LONG_CALL), code("returned", "{'labels': [0, 1, 1, 1, 1]}")];
    let crash = vec![code("traceback", "File \"data.py\", line 40, in fixture\n    x[2]\nIndexError")];
    let lab = vec![
        part("scaler_fit", Kind::Lab, Correct, 6.0, 6.0),
        wrong("kmeans_ties", Kind::Lab, "ties-to-highest", "A tie went to the highest index.", ties),
        PartReport {
            location: at("data.py", 40),
            ..wrong("fixture", Kind::Lab, "crash", "`fixture` raised IndexError.", crash)
        },
    ];
    Report {
        files: vec!["answers.toml".into(), "repair.sql".into(), "data.py".into()],
        lab_source: Some(LabSource::Code),
        protections: vec![Protection::Time, Protection::Files],
        ..report(vec![
            ("G15.01", "Training-only scaling", scaling),
            ("G15.02", "Join fan-out", joins),
            ("G15.06", "The lab", lab),
        ])
    }
}

/// One right part, and one that labcheck failed to judge.
pub fn ungraded() -> Report {
    let failed = PartReport {
        message: "No Python was found.".into(),
        ..part("fit", Kind::Lab, Status::Ungraded, 0.0, 5.0)
    };
    of_parts(vec![part("mean", Kind::Typed, Status::Correct, 3.0, 3.0), failed])
}

pub const AWKWARD: &str = "\0\x1b[2J\u{202e}\u{fffe}\u{9b}\r::error::a\n  ::warning::b ##[error]c %0A\n\n\
    </pre></title></style><script>alert(1)</script><img src=x>]]>&amp;\"'`|\n\n# [link](https://example.org)\n```\n😀";

/// Forty failures with `text` wherever a student's text can be.
pub fn quoting(text: &str) -> Report {
    let kinds = [Kind::Typed, Kind::Sql, Kind::Lab, Kind::Written];
    let failure = |index: usize| PartReport {
        message: text.into(),
        answer: Some(text.into()),
        location: at(text, index + 1),
        evidence: vec![code(text, text), table(text, &[&[text], &[text]])],
        ..part(&format!("p{index}"), kinds[index % 4], Status::Wrong, 0.0, 1.0)
    };
    Report {
        student: Some(text.into()),
        files: vec![text.into()],
        notes: vec![text.into()],
        ..of_parts((0..40).map(failure).collect())
    }
}

/// Control characters, markup and workflow commands, in a line and by the megabyte.
pub fn awkward() -> [Report; 3] {
    [quoting(AWKWARD), quoting(&AWKWARD.repeat(500)), quoting(&"😀".repeat(25_000))]
}
