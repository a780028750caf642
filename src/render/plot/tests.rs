use super::svg;
use crate::formula::Formula;
use crate::report::figure::{Figure, KINDS};

fn figure(kind: &str, fields: &str) -> Result<Figure, String> {
    let fields = Formula::parse(fields).unwrap().eval(&|_| None).unwrap();
    Figure::new(kind, "A <b>\"picture\"".to_owned(), fields.as_dict().unwrap())
}

/// One ordinary figure of each kind, and then awkward ones.
const SAMPLES: &[(&str, &str)] = &[
    (
        "points",
        r#"{"points": [[1, 1], [2, 3], [8, 2], [9, 5], [4, 9]], "labels": [0, 0, 1, 1, 2], "centers": [[1.5, 2], [8.5, 3.5], [4, 9]], "names": ["A", "B", "C", "D", "E"]}"#,
    ),
    (
        "curve",
        r#"{"x": range(1, 7), "y": [940, 520, 160, 130, 110, 95], "x_label": "k", "y_label": "inertia", "mark": 3}"#,
    ),
    (
        "dendrogram",
        r#"{"linkage": linkage([0, 9, 1, 20, 12], "complete"), "names": ["A", "B", "C", "D", "E"], "cut": 7}"#,
    ),
    (
        "silhouette",
        r#"{"values": [0.7, -0.25, 0.5, 0.8, 0], "labels": [1, 1, 2, 2, 3], "names": ["A", "B", "C", "D", "E"]}"#,
    ),
    (
        "bars",
        r#"{"groups": ["easy", "hard", "aggregate"], "series": ["A", "B"], "values": [[0.9, 0.6, 0.63], [0.8, 0.5, 2 / 3]], "y_label": "success rate"}"#,
    ),
    ("points", r#"{"points": [0, 2, 2, 8, 10], "labels": [0, 0, 0, 2, 2], "centers": [1.3, 5, 9]}"#),
    ("points", r#"{"points": [[5, 5]], "names": ["<script>\u001b"]}"#),
    ("points", r#"{"points": [[i * 1000, 7] for i in range(9)], "labels": range(9)}"#),
    ("curve", r#"{"x": [1], "y": [0]}"#),
    ("curve", r#"{"x": range(200) / 7, "y": 1e90 * (range(200) - 50) ** 2 - 5e93}"#),
    ("dendrogram", r#"{"linkage": linkage(range(60) ** 2 % 97, "average")}"#),
    ("silhouette", r#"{"values": silhouette(range(300), range(300) // 100), "labels": range(300) // 100}"#),
    (
        "bars",
        r#"{"groups": ["a long name for a small group", "<b>"], "series": ["profit"], "values": [[-1200, 5400]]}"#,
    ),
];

#[test]
fn each_kind_is_drawn() {
    for (kind, ..) in KINDS {
        let (_, fields) = SAMPLES.iter().find(|(sampled, _)| sampled == kind).unwrap();
        insta::assert_snapshot!(*kind, svg(&figure(kind, fields).unwrap()).replace("><", ">\n<"));
    }
}

#[test]
fn awkward_data_gives_finite_places_and_plain_text() {
    for (kind, fields) in SAMPLES {
        let figure = figure(kind, fields).unwrap();
        let picture = svg(&figure);
        for fault in ["NaN", "inf", "<b>", "<script", "\u{1b}"] {
            assert!(!picture.contains(fault), "{fault} in {fields}");
        }
        assert_eq!(serde_json::from_value::<Figure>(serde_json::json!(figure)).unwrap(), figure);
    }
}

/// Where each marker and cross is.
fn marks(picture: &str) -> Vec<[f64; 2]> {
    let places =
        picture.split("d=\"M").skip(1).map(|path| path.split_once('m').unwrap().0.split_once(' ').unwrap());
    places.map(|(x, y)| [x, y].map(|n| n.parse().unwrap())).collect()
}

#[test]
fn names_and_the_centers_numbers_keep_clear_of_marks_and_of_each_other() {
    let fields = r#"{"points": [[2, 2], [2, 3], [3, 2], [9, 1], [16, 8]], "centers": [[9, 2], [16, 7]],
        "names": ["A", "B", "C", "D", "E"]}"#;
    let picture = svg(&figure("points", fields).unwrap());
    let mut taken = marks(&picture);
    for name in ["A", "B", "C", "D", "E", "1st", "2nd"] {
        let (before, _) = picture.split_once(&format!(">{name}</text>")).unwrap();
        let values: Vec<&str> = before.rsplit("<text").next().unwrap().split('"').collect();
        let [x, baseline] = [values[1], values[3]].map(|n| n.parse::<f64>().unwrap());
        let (y, reach) = (baseline - 5.0, 8.0 + 4.0 * name.len() as f64);
        assert!(taken.iter().all(|at| (at[0] - x).abs() > reach || (at[1] - y).abs() > 13.0), "{name}");
        taken.push([x, y]);
    }
}

#[test]
fn a_unit_is_as_long_across_as_up() {
    let picture = svg(&figure("points", r#"{"points": [[0, 0], [30, 0], [0, 3]]}"#).unwrap());
    let places = marks(&picture);
    assert!(((places[1][0] - places[0][0]) / 10.0 - (places[0][1] - places[2][1])).abs() < 0.2);
}

#[test]
fn faulty_fields_are_named() {
    for (kind, fields, expected) in [
        ("point", "{}", "did you mean `points`?"),
        ("curve", r#"{"x": [1]}"#, "needs `y`"),
        ("points", r#"{"points": []}"#, "a list of 1 to 2000 points"),
        ("points", r#"{"points": [[1, 2, 3]]}"#, "one coordinate, or all have two"),
        ("points", r#"{"points": [1, 2], "labels": [0]}"#, "one per point, 2 in all"),
        ("curve", r#"{"x": [1], "y": [1], "mark": 2}"#, "one of the numbers in `x`"),
        ("dendrogram", r#"{"linkage": [[0, 1, 1, 2], [0, 2, 2, 3]]}"#, "row 1 of `linkage`"),
        ("silhouette", r#"{"values": [2], "labels": [0]}"#, "from -1 to 1"),
        ("bars", r#"{"groups": [1, 2], "series": [1], "values": [[1]]}"#, "a number per group"),
    ] {
        let message = figure(kind, fields).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}
