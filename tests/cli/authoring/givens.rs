//! Givens from CSV files.

use serde_json::json;

use super::{course, problems};
use crate::support::Folder;

fn with_csv(request: &str, csv: &str) -> Folder {
    let folder = course(
        &format!("[given]\nt = {{ csv = 't.csv'{request} }}\n[[part]]\nid = 'a'\nanswer = '1'"),
        &["a"],
    );
    folder.write("course/exercises/p/t.csv", csv);
    folder
}

fn given(folder: &Folder) -> serde_json::Value {
    folder.run(&["show", "--course", "course", "--format", "json"]).exits(0).json()["exercises"][0]["given"]["t"].take()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for csv in [
        "city,rain_mm\nOslo,1.5\nLima,\nRome,3\n",
        "\u{feff}Rainfall\r\n\r\n City ;Rain MM\r\nOslo;1,5\r\n;\r\nLima;\r\nRome;3\r\n",
        "city\train_mm\t\nOslo\t1.5\t\nLima\t\t\nRome\t3.0\t\n",
    ] {
        assert_eq!(
            given(&with_csv("", csv)),
            json!({"city": ["Oslo", "Lima", "Rome"], "rain_mm": [1.5, null, 3]})
        );
        assert_eq!(given(&with_csv(", column = 'rain_mm'", csv)), json!([1.5, null, 3]));
    }
}

#[test]
fn a_point_marks_thousands_only_beside_decimal_commas() {
    let days = |csv| given(&with_csv(", column = 'days'", csv));
    assert_eq!(days("rain;days\n6,8;1.200\n0;15\n"), json!([1200, 15]));
    assert_eq!(days("rain,days\n6,1.200\n"), json!([1.2]));
    assert_eq!(days("rain;days\n6.8;1.200\n"), json!([1.2]));
}

#[test]
fn a_file_that_cannot_be_trusted_is_refused_with_the_cause() {
    let faults = [
        (", column = 'rian'", "city,rain\nOslo,1\n"),
        (", colum = 'rain'", "city,rain\nOslo,1\n"),
        ("", "city,rain\nOslo,1\nLima,n/a\nRome,3\n"),
        ("", "city;rain\nOslo;1,250\n"),
        ("", "city;days\nOslo;1.200\n"),
        ("", "rain;snow;days\n1,5;2.5;1.200\n"),
        ("", "rain\n1,5\n"),
        ("", "rain,Rain\n1,2\n"),
        ("", "1,2\n3,4\n"),
        ("", "city,rain\n"),
        (", column = 'rain'", "city,rain\nOslo,1\nTotal:,1\n"),
    ];
    let last_line = |(request, csv)| problems(&with_csv(request, csv)).lines().last().unwrap().to_owned();
    insta::assert_snapshot!(faults.map(last_line).join("\n"));
}
