//! What a spec says of a query.

use crate::kinds::kind::{PartSource, is_set, keys};
use crate::spec::CaseSpec;
use crate::spec::read::{At, Text};

keys! {
    /// The keys of a query.
    pub struct SqlKeys {
        /// sql: the name of the student's file. The query may also be typed in the answers.
        pub file: Option<Text>,
        /// sql: the file, beside this spec, that `init` copies to `file`.
        pub starter: Option<Text>,
        /// sql: the CREATE TABLE statements.
        pub schema: Option<Text>,
        /// sql: the reference query.
        pub query: Option<Text>,
        /// sql: NULL and 0 count as equal.
        pub null_is_zero: Option<At<bool>>,
        /// sql: the column, counted from 1, that identifies a row of the result.
        pub key: Option<At<usize>>,
    }
}

pub struct Sql {
    pub has_own_file: bool,
    pub schema: String,
    /// Empty in a students' copy.
    pub query: String,
    pub ordered: bool,
    pub null_is_zero: bool,
    /// The column, counted from 0, that identifies a row.
    pub key: Option<usize>,
    pub cases: Vec<CaseSpec>,
}

impl Sql {
    pub(super) fn read(source: &PartSource<'_>, keys: &SqlKeys) -> Self {
        let reader = source.around.reader;
        let text = |text: Option<&Text>| text.map(|text| text.trim().to_owned()).unwrap_or_default();
        if keys.starter.is_some() {
            reader.required(&keys.file, "file", &source.at);
        }
        if let Some(key) = keys.key.as_ref().filter(|key| ***key == 0) {
            reader.report(&reader.at(key), "columns count from 1; use 1 for the first");
        }
        Self {
            has_own_file: keys.file.is_some(),
            schema: text(reader.required(&keys.schema, "schema", &source.at)),
            query: text(if source.around.has_results {
                keys.query.as_ref()
            } else {
                source.needed_to_judge(&keys.query, "query")
            }),
            ordered: is_set(&source.keys.ordered),
            null_is_zero: is_set(&keys.null_is_zero),
            key: keys.key.as_deref().map(|key| key.saturating_sub(1)),
            cases: source.cases(None),
        }
    }
}
