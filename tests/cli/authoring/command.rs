//! A lab whose program is not Python.

use super::verify;
use crate::support::{Folder, edited};

const SOLUTION: &str = include_str!("../../../examples/perl/exercises/words/solution.pl");

fn perl_course() -> Folder {
    let folder = Folder::new();
    folder.copy("examples/perl", "course");
    folder
}

fn verdicts(folder: &Folder, code: &str) -> [String; 2] {
    folder.write("hw/words.pl", code);
    let run = folder.check(&["hw", "--course", "course"]);
    ["words.counts", "words.empty"].map(|part| run.verdict(part))
}

#[test]
#[ignore = "needs Perl"]
fn a_perl_lab_is_graded() {
    let folder = perl_course();
    verify(&folder).exits(0);
    for (old, new, expected) in [
        ("my %counts;", "my %counts; print 'thinking';", ["correct", "correct"]),
        ("$counts{$_}++", "$counts{$_} = 1", ["wrong:never-adds", "correct"]),
        (" unless @$words", " if 0", ["correct", "wrong"]),
        ("sub count_words", "sub count", ["missing", "missing"]),
        ("my %counts;", "my %counts; die 'oops';", ["wrong:crash", "correct"]),
        ("use strict;", "exit;", ["wrong:crash", "wrong:crash"]),
    ] {
        assert_eq!(verdicts(&folder, &edited(SOLUTION, old, new)), expected, "{new}");
    }
}

#[test]
#[ignore = "needs Perl, Landlock"]
#[cfg(target_os = "linux")]
fn the_command_runs_inside_the_sandbox() {
    let folder = perl_course();
    let solution = folder.path().join("course/exercises/words/solution.pl");
    folder.write("hw/words.pl", format!("do '{}';\n", solution.display()));
    let run = folder.check(&["hw", "--course", "course"]);
    assert_eq!(run.verdict("words.counts"), "missing");
    assert_eq!(
        folder.check(&["hw", "--course", "course", "--no-sandbox"]).verdict("words.counts"),
        "correct"
    );
}

#[test]
#[ignore = "needs Perl"]
fn a_command_that_cannot_start_is_not_the_students_zero() {
    let folder = perl_course();
    folder.edit("course/exercises/words/calls.pl", "use JSON::PP;", "use Not::Installed;");
    assert_eq!(verdicts(&folder, SOLUTION), ["ungraded", "ungraded"]);
    assert!(verify(&folder).exits(2).stderr.contains("`perl calls.pl` gives no reply"));
}
