//! An exercise's TOML file.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{AnyTable, At, Table, Text};
use crate::spec::Check;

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

/// The program that the lab parts call.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["file", "starter"]))]
pub struct LabTable {
    /// The name of the student's file.
    pub file: Option<Text>,
    /// The file, beside this spec, that `init` copies to `file`.
    pub starter: Option<Text>,
    /// The author's solution, beside this spec. It judges parts with no `answer`, `condition` or `raises`.
    pub solution: Option<Text>,
    /// A program and its arguments that speak the calls protocol, in place of Python.
    pub command: Option<At<Vec<String>>>,
    /// Files beside this spec to put beside the student's when the lab runs.
    pub support: Vec<Text>,
    /// Folders that the command must read, beyond its installation.
    pub readable: Vec<String>,
}

/// How a part is answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum KindName {
    #[default]
    Number,
    List,
    Choice,
    Grouping,
    Example,
    Sql,
    Lab,
    Written,
}

/// One scored part.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["id"]))]
pub struct PartTable {
    /// Its key in the answers file, and its name in later parts' formulas.
    pub id: Option<Text>,
    /// `number` unless given.
    pub kind: Option<KindName>,
    /// The question, in Markdown.
    pub ask: Option<Text>,
    /// A hint for this part.
    pub hint: Option<Text>,
    /// The reference answer, as a formula. Naming earlier parts gives follow-through credit.
    pub answer: Option<Text>,
    /// Formulas for further right answers, such as an eigenvector's other sign.
    pub also: Vec<Text>,
    /// Other formulas for the answer. What they give from rightly rounded earlier answers is right too.
    pub routes: Vec<Text>,
    /// number, list: a rate or share, between 0 and 1.
    pub share: Option<At<bool>>,
    /// A formula that names this part: later parts carry from a wrong answer only if it holds.
    pub possible: Option<Text>,
    /// Figures to draw from a wrong answer, in HTML reports.
    pub figures: Option<At<Vec<String>>>,
    /// list: the order of the items is free.
    pub any_order: Option<At<bool>>,
    /// list: each item is a group, whose members may come in any order.
    pub groups: Option<At<bool>>,
    /// choice: a list of texts, or a formula that gives one.
    #[schemars(with = "Option<serde_json::Value>")]
    pub options: Option<At<toml::Value>>,
    /// grouping: a formula for what is grouped, so that the groups themselves can be typed.
    pub items: Option<Text>,
    /// grouping: a formula for the number of clusters, when their order matters.
    pub numbered: Option<Text>,
    /// example: the keys of the table that the student types. Without them it is a single value.
    pub fields: Option<At<Vec<String>>>,
    /// example, lab: what must hold of the answer, tested in order.
    pub condition: Vec<At<ConditionTable>>,
    /// sql: the name of the student's file. The query may also be typed in the answers.
    pub file: Option<Text>,
    /// sql: the file, beside this spec, that `init` copies to `file`.
    pub starter: Option<Text>,
    /// sql: the CREATE TABLE statements.
    pub schema: Option<Text>,
    /// sql: the reference query.
    pub query: Option<Text>,
    /// sql, lab: whether the order of the rows matters. A lab part whose answer is a table must say.
    pub ordered: Option<At<bool>>,
    /// sql: NULL and 0 count as equal.
    pub null_is_zero: Option<At<bool>>,
    /// sql: the column, counted from 1, that identifies a row of the result.
    pub key: Option<At<usize>>,
    /// lab: a built-in property check.
    pub check: Option<At<Check>>,
    /// lab: the function that `check` calls.
    pub function: Option<Text>,
    /// lab: the call that each case makes, such as `f(X, k)`.
    pub call: Option<Text>,
    /// lab: the built-in exception that each call must raise.
    pub raises: Option<Text>,
    /// lab: the arguments must be left as they were.
    pub unchanged: Option<At<bool>>,
    /// lab: the result is a list of labels, and any numbering of the groups is right.
    pub grouping: Option<At<bool>>,
    /// lab: a returned dict may hold keys beyond those expected.
    pub extra_keys: Option<At<bool>>,
    /// sql, lab: formulas that draw each table or argument, with `require`, `repeat` and `call`. Small ones first.
    #[schemars(with = "Vec<AnyTable>")]
    pub case: Vec<At<Table>>,
    /// The mistakes to recognise, tried in order.
    pub mistake: Vec<At<MistakeTable>>,
    /// Set by `labcheck release`: this copy holds nothing to judge the part by.
    pub withheld: bool,
}

/// Something that must hold of an answer.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["holds"]))]
pub struct ConditionTable {
    /// A formula. It sees an example's fields, or a lab case's values and `result`.
    pub holds: Option<Text>,
    /// What to tell the student when it does not hold.
    pub otherwise: Option<Text>,
    /// The id of the part's mistake to name when it does not hold.
    pub mistake: Option<Text>,
}

/// A known way of going wrong.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["id", "feedback"]))]
pub struct MistakeTable {
    /// Its name in reports and in the rubric.
    pub id: Option<Text>,
    /// A past-tense phrase for the class report, such as "divided by n − 1".
    pub title: Option<Text>,
    /// What to tell the student, as plain text with `{{ formula }}`.
    pub feedback: Option<Text>,
    /// A formula for the answer that this mistake gives.
    pub answer: Option<Text>,
    /// A formula that holds of an answer with this mistake. It names the part or, in a lab, `result`.
    pub when: Option<Text>,
    /// sql: queries that make this mistake.
    pub queries: Option<At<Vec<String>>>,
    /// sql: the mistake is to leave rows out.
    pub missing_rows: Option<At<bool>>,
}
