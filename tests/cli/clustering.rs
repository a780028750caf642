//! The built-in pack `clustering`.

use crate::support::{Folder, Run, edited, parts, verdict};

const LAB: &str = include_str!("../../exercises/clustering/solution.py");

/// Grades one exercise's answers, on the textbook's numbers.
fn check(exercise: &str, answers: &str) -> Run {
    let answers = format!("pack = \"clustering\"\n[\"{exercise}\"]\n{answers}\n");
    Folder::with(&[("answers.toml", &answers)]).check(&["--only", exercise])
}

fn assert_verdicts(exercise: &str, part: &str, cases: &[(&str, &str)]) {
    for (typed, expected) in cases {
        let run = check(exercise, &format!("{part} = {typed}"));
        assert_eq!(run.verdict(&format!("{exercise}.{part}")), *expected, "{typed}");
    }
}

#[test]
fn the_pack_and_its_samples_pass_verify() {
    let run = Folder::new().run(&["verify", "--pack", "clustering", "--variants", "10"]).exits(0);
    assert!(run.stdout.contains("2 samples"), "{run:?}");
}

/// A change here changes every student's assignment.
#[test]
fn a_students_numbers_never_change() {
    let run = Folder::new().run(&["show", "--pack", "clustering", "--student", "ada", "--format", "json"]);
    let sheet = run.exits(0).json();
    let givens =
        sheet["exercises"].as_array().unwrap().iter().map(|exercise| format!("{}\n", exercise["given"]));
    insta::assert_snapshot!(givens.collect::<String>());
}

#[test]
fn any_start_that_gets_stuck_is_right() {
    let cases = [
        ("[1, 6, 13]", "correct"),
        ("[[36], [13], [26]]", "correct"),
        ("[0, 100, 200]", "correct"),
        ("[5, 5, 5]", "correct"),
        ("[6, 24, 33]", "wrong:reaches-the-optimum"),
        ("[33, 7, 23]", "wrong:reaches-the-optimum"),
        ("[1, 36]", "wrong"),
        ("[[1, 2], [3, 4], [5, 6]]", "wrong"),
    ];
    assert_verdicts("CL.02", "stuck_start", &cases);
}

#[test]
fn merges_keep_their_order_and_their_members_do_not() {
    let cases = [
        ("[[24, 21], [6, 2], [24, 14, 21], [35, 24, 21, 14], [35, 2, 6, 14, 21, 24]]", "correct"),
        (r#""(21, 24), (2, 6), (14, 21, 24), (14, 21, 24, 35), (2, 6, 14, 21, 24, 35)""#, "correct"),
        ("[[2, 6], [21, 24], [14, 21, 24], [14, 21, 24, 35], [2, 6, 14, 21, 24, 35]]", "wrong"),
        ("[[21, 24], [2, 6], [14, 21, 21], [14, 21, 24, 35], [2, 6, 14, 21, 24, 35]]", "wrong"),
        ("[[21, 24], [2, 6], [14, 21, 24], [14, 21, 24, 35]]", "wrong"),
        ("[21, 24, 2, 6]", "wrong"),
    ];
    assert_verdicts("CL.03", "order", &cases);
}

#[test]
fn heights_carry_only_from_a_possible_order() {
    let all = "[2, 6, 14, 21, 24, 35]";
    let slip =
        format!("order = [[21, 24], [2, 6], [2, 6, 14], [21, 24, 35], {all}]\nheights = [3, 4, 12, 14, 33]");
    assert_eq!(check("CL.03", &slip).verdict("CL.03.heights"), "carried");
    let junk = format!("order = [[2, 6], [2, 6], [2, 6], [2, 6], {all}]\nheights = [4, 4, 4, 4, 33]");
    assert_eq!(check("CL.03", &junk).verdict("CL.03.heights"), "wrong");
}

#[test]
fn a_wrong_clustering_is_drawn_beside_the_data() {
    let answers = "pack = \"clustering\"\n[\"CL.03\"]\nclusters = [0, 0, 0, 1, 1, 1]";
    let page = Folder::with(&[("answers.toml", answers)]).run(&["check", "--format", "html"]).exits(1).stdout;
    assert_eq!(page.matches("role=\"img\" aria-label=\"The points").count(), 2);
}

#[test]
fn the_sheet_draws_the_data_and_no_answer() {
    let folder = Folder::new();
    folder.run(&["init", "hw", "--pack", "clustering"]).exits(0);
    let sheet = folder.read("hw/problems.html");
    assert_eq!(sheet.matches("<svg").count(), 5);
    for giveaway in ["cluster 0", "merge height", "<circle", "1.0947", "2187"] {
        assert!(!sheet.contains(giveaway), "{giveaway}");
    }
}

#[test]
fn each_fault_in_the_lab_costs_its_own_part() {
    let heights = "linkages[method]([dist(X[i], X[j]) for i in pair[0] for j in pair[1]])";
    let average_as = |height: &str| format!("{height} if method == 'average' else {heights}");
    let between_means = average_as("dist(*([mean(c) for c in zip(*(X[i] for i in m))] for m in pair))");
    let mean_square = average_as("mean([dist(X[i], X[j]) ** 2 for i in pair[0] for j in pair[1]])");
    for (old, new, expected) in [
        (
            "center) ** 2 for i in members)",
            "center) ** 2 for i in members) / len(members)",
            "inertia wrong:distortion-for-inertia",
        ),
        ("return total", "X.sort()\n    return total", "inertia wrong:mutated-input"),
        (r#""single": min"#, r#""single": max"#, "single_linkage wrong:wrong-linkage"),
        (r#""complete": max"#, r#""complete": mean"#, "complete_linkage wrong:wrong-linkage"),
        (heights, &between_means, "average_linkage wrong"),
        (heights, &mean_square, "average_linkage wrong"),
        ("len(clusters) > k:", "len(clusters) > k or len(clusters) == len(X):", "extreme_k wrong"),
        ("(b - a) / max", "(a - b) / max", "silhouette wrong:flipped-sign"),
        ("/ max(a, b)", "/ b", "silhouette wrong:divided-by-b"),
        ("min(means.values())", "mean(means.values())", "silhouette wrong:all-other-clusters"),
        ("            return 0\n", "            return 1\n", "silhouette_alone wrong:alone-scored-one"),
        ("if i != index", "if X[i] != X[index]", "silhouette_twins wrong:crash"),
        ("1 <= k <= len(X)", "1 <= k", "bad_input wrong"),
    ] {
        let run = Folder::with(&[("clusters.py", &edited(LAB, old, new))]).check(&[
            "--pack",
            "clustering",
            "--only",
            "CL.06",
        ]);
        let verdicts = parts(&run.json()).into_iter().map(|(id, part)| format!("{id} {}", verdict(&part)));
        let failed: Vec<String> = verdicts.filter(|line| !line.ends_with(" correct")).collect();
        assert!(
            matches!(&failed[..], [only] if only.starts_with(&format!("CL.06.{expected}"))),
            "{new}: {failed:?}"
        );
    }
}
