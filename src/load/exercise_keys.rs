//! An exercise's TOML file.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::kinds::PartTable;
use crate::spec::read::{AnyTable, At, LabTable, Table, Text};

/// A labcheck exercise.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "labcheck exercise", extend("required" = ["format", "id", "title", "prompt", "part"]))]
pub struct ExerciseFile {
    /// The version of this format: 1.
    pub format: Option<At<u32>>,
    /// Unique in the pack: letters, digits, `.`, `_` and `-`. Changing it changes every student's numbers.
    pub id: Option<Text>,
    /// A few words.
    pub title: Option<Text>,
    /// The problem, in Markdown, with `$LaTeX$` and `{{ formula }}`.
    pub prompt: Option<Text>,
    /// Hints for the whole exercise, gentlest first.
    pub hints: Vec<Text>,
    /// The worked solution. Its formulas may name the parts.
    pub solution: Option<Text>,
    /// Set by `release`: the file of results that stands in for the solution and the reference queries.
    pub results: Option<Text>,
    /// The textbook numbers. `{ csv = "FILE" }` reads a table of columns, and `column = "NAME"` one of them.
    #[schemars(with = "AnyTable")]
    pub given: Table,
    /// A formula for each given that is drawn per student, and `require`, a list of conditions.
    #[schemars(with = "Option<AnyTable>")]
    pub variant: Option<At<Table>>,
    /// Named formulas of the givens, for use anywhere in the exercise.
    #[serde(rename = "let")]
    #[schemars(with = "AnyTable")]
    pub lets: Table,
    /// Pictures by name, shown with `![](figure:NAME)`: a `kind`, an `alt` text and a formula per field.
    #[schemars(with = "std::collections::BTreeMap<String, AnyTable>")]
    pub figure: IndexMap<String, At<Table>>,
    /// The program that the lab parts call.
    pub lab: Option<At<LabTable>>,
    /// What is scored, in order.
    pub part: Vec<At<PartTable>>,
}
