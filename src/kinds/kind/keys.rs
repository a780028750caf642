//! The keys of a `[[part]]`: how a kind declares its own, and those that several kinds share.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::MapAccess;

use crate::spec::read::{AnyTable, At, Table, Text};

/// Some of the keys of a `[[part]]`. No two sets may have a key in common.
pub trait Keys: Default {
    const NAMES: &[&str];

    /// Reads the map's next value into its field, if `key` belongs to this set.
    fn read<'de, M: MapAccess<'de>>(&mut self, key: &str, map: &mut M) -> Result<(), M::Error>;

    /// The keys that the author gave, each with its offset in the file.
    fn given(&self) -> Vec<(&'static str, usize)>;
}

/// A key's value, which has an offset in the file if the author gave it.
pub trait Given {
    fn offset(&self) -> Option<usize>;
}

impl<T> Given for Option<At<T>> {
    fn offset(&self) -> Option<usize> {
        self.as_ref().map(At::offset)
    }
}

impl<T> Given for Vec<At<T>> {
    fn offset(&self) -> Option<usize> {
        self.first().map(At::offset)
    }
}

/// Declares a struct of [`Keys`], each an `Option<At<T>>` or a `Vec<At<T>>`.
macro_rules! keys {
    ($(#[$about:meta])* pub struct $name:ident { $($(#[$meta:meta])* pub $key:ident: $type:ty,)* }) => {
        $(#[$about])*
        #[derive(Debug, Default, schemars::JsonSchema)]
        #[schemars(default, description = "")]
        pub struct $name {
            $($(#[$meta])* pub $key: $type,)*
        }

        #[allow(unused_variables)]
        impl $crate::kinds::kind::Keys for $name {
            const NAMES: &[&str] = &[$(stringify!($key)),*];

            fn read<'de, M: serde::de::MapAccess<'de>>(&mut self, key: &str, map: &mut M) -> Result<(), M::Error> {
                $(if key == stringify!($key) {
                    self.$key = map.next_value()?;
                })*
                Ok(())
            }

            fn given(&self) -> Vec<(&'static str, usize)> {
                let offsets: Vec<Option<usize>> = vec![$($crate::kinds::kind::Given::offset(&self.$key)),*];
                Self::NAMES.iter().zip(offsets).filter_map(|(key, offset)| Some((*key, offset?))).collect()
            }
        }
    };
}

pub(in crate::kinds) use keys;

keys! {
    /// The keys that more than one kind takes.
    pub struct CommonKeys {
        /// Its key in the answers file, and its name in later parts' formulas.
        pub id: Option<Text>,
        /// The question, in Markdown.
        pub ask: Option<Text>,
        /// A hint for this part.
        pub hint: Option<Text>,
        /// The reference answer, as a formula. Naming earlier parts gives follow-through credit.
        pub answer: Option<Text>,
        /// Further right answers, such as an eigenvector's other sign: formulas, or beside a `value` expressions.
        pub also: Vec<Text>,
        /// example, lab: what must hold of the answer, tested in order.
        pub condition: Vec<At<ConditionTable>>,
        /// sql, lab: whether the order of the rows matters. A lab part whose answer is a table must say.
        pub ordered: Option<At<bool>>,
        /// sql, lab: formulas that draw each table or argument, with `require`, `repeat` and `call`. Small ones first.
        #[schemars(with = "Vec<AnyTable>")]
        pub case: Vec<At<Table>>,
        /// lab, written: the tag of the notebook's cell that holds the answer, or after which `value` is taken.
pub cell: Option<Text>,
/// The mistakes to recognise, tried in order.
        pub mistake: Vec<At<MistakeTable>>,
        /// Set by `labcheck release`: this copy holds nothing to judge the part by.
        pub withheld: Option<At<bool>>,
    }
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
    /// lab: an expression for the `value` that this mistake gives, evaluated in the solution.
    pub value: Option<Text>,
    /// sql: queries that make this mistake.
    pub queries: Option<At<Vec<String>>>,
    /// sql: the mistake is to leave rows out.
    pub missing_rows: Option<At<bool>>,
}
