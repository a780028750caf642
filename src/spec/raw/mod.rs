//! The files as they are written. The doc comments here are the JSON Schemas' descriptions.
//!
//! Every key is optional to serde, so that loading can go on and report all that are missing.

mod exercise;
mod rubric;

use std::borrow::Cow;
use std::ops::Deref;

pub use exercise::*;
use indexmap::IndexMap;
pub use rubric::*;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use toml::Spanned;

/// A value with its offset in the file.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct At<T>(Spanned<T>);

pub type Text = At<String>;

/// A table whose keys the author chooses.
pub type Table = IndexMap<String, At<toml::Value>>;

/// How the schemas describe a [`Table`].
type AnyTable = std::collections::BTreeMap<String, serde_json::Value>;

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
