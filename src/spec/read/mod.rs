//! Tools for reading a course's TOML files, and reporting each fault with its line.
//!
//! In a struct of keys, every key is optional to serde, so that loading can go on and report all that are
//! missing. Its doc comments are the descriptions in the JSON Schemas.

pub mod draws;
pub mod given;
mod reader;

use std::borrow::Cow;
use std::ops::Deref;

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use toml::Spanned;

pub use self::reader::{LoadLog, Reader};

/// A value with its offset in the file.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct At<T>(Spanned<T>);

pub type Text = At<String>;

/// A table whose keys the author chooses.
pub type Table = IndexMap<String, At<toml::Value>>;

/// How the schemas describe a [`Table`].
pub type AnyTable = std::collections::BTreeMap<String, serde_json::Value>;

impl<T> At<T> {
    pub fn offset(&self) -> usize {
        self.0.span().start
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

/// The program that the lab parts call.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["file"]))]
pub struct LabTable {
    /// The name of the student's file.
    pub file: Option<Text>,
    /// The file, beside this spec, that `init` copies to `file`. Without it, that is `solution` with its solutions taken out.
    pub starter: Option<Text>,
    /// The author's solution, beside this spec. It judges parts with no `answer`, `condition` or `raises`.
    pub solution: Option<Text>,
    /// A program and its arguments that speak the calls protocol, in place of Python or R.
    pub command: Option<At<Vec<String>>>,
    /// Files beside this spec that `init` copies, and that replace the student's copies when the lab runs.
    pub support: Vec<Text>,
    /// Files like `support` that students are not given, for hidden parts.
    pub grading_files: Vec<Text>,
    /// Your versions of files that students write themselves. Only the solution runs with them, and they are not handed out.
    pub solution_files: Vec<Text>,
    /// Code to run before each cell of a notebook, such as setting a seed.
    pub before_each_cell: Option<String>,
    /// Folders that the command must read, beyond its installation.
    pub readable: Vec<String>,
    /// What the built-in checks ask for: `seed`, `shares`, `keys`, `groups`, `rows_per_group`, `slope`, `effect` and `noise`.
    #[schemars(with = "AnyTable")]
    pub checks: Table,
}
