use labcheck::render::text;
use labcheck::report::{Kind, LabSource, PartReport, Report, Status};

use super::samples::{self, part};

fn shown(report: &Report, width: usize) -> String {
    anstream::adapter::strip_str(&text::report(report, width, None)).to_string()
}

#[test]
fn an_attempt() {
    insta::assert_snapshot!(shown(&samples::attempt(), 80));
}

#[test]
fn a_failure_of_ours_gives_no_score() {
    insta::assert_snapshot!(shown(&samples::ungraded(), 80));
}

#[test]
fn only_code_is_wider_than_the_terminal() {
    for width in [60, 72, 80, 100] {
        let text = shown(&samples::attempt(), width);
        let wide: Vec<&str> = text.lines().filter(|line| line.chars().count() > width).collect();
        assert!(matches!(wide[..], [call] if call.ends_with(samples::LONG_CALL)), "{width}: {wide:#?}");
    }
}

#[test]
fn one_cause_of_many_failures_is_told_once() {
    let broken = |index| PartReport {
        message: "data.py has a syntax error.".into(),
        ..part(&format!("p{index}"), Kind::Lab, Status::Invalid, 0.0, 2.0)
    };
    let text = shown(&samples::of_parts((0..13).map(broken).collect()), 80);
    assert_eq!(text.matches("syntax error").count(), 1, "{text}");
    assert!(text.contains("E.1.p0 and 12 more parts  invalid  0/26"), "{text}");
}

#[test]
fn the_next_command_names_a_pack_and_a_student_that_are_not_the_defaults() {
    let wrong = samples::of_parts(vec![part("a", Kind::Typed, Status::Wrong, 0.0, 1.0)]);
    assert!(shown(&wrong, 80).ends_with(" labcheck hint E.1.a\n"));
    let other = Report { pack: "trees".into(), student: Some("ana $lee".into()), ..wrong };
    assert!(shown(&other, 80).ends_with(" labcheck hint E.1.a --pack trees --student 'ana $lee'\n"));
}

#[test]
fn open_points_and_the_source_of_the_lab_are_explained() {
    let parts = vec![
        part("a", Kind::Typed, Status::Pending, 0.0, 1.0),
        part("b", Kind::Written, Status::Pending, 0.0, 4.0),
    ];
    let report = Report { lab_source: Some(LabSource::Outputs), ..samples::of_parts(parts) };
    insta::assert_snapshot!(shown(&report, 80));
}

#[test]
fn a_students_text_steers_neither_a_terminal_nor_a_runner() {
    for (report, width) in samples::awkward().iter().flat_map(|report| [(report, 1), (report, 80)]) {
        let painted = text::report(report, width, None);
        assert!(!painted.contains("\x1b[2J") && !painted.contains(['\0', '\r', '\u{9b}', '\u{202e}']));
        let text = shown(report, width);
        assert!(!text.contains("##[") && !text.lines().any(|line| line.trim_start().starts_with("::")));
        assert!(text.len() < 1_000_000);
    }
}
