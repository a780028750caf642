//! Generates what depends on the list of kinds: their names, the keys of a `[[part]]`, and each dispatch.

/// Each line is `folder::Type: Name, …;`, with the names that a spec's `kind` may have, in camel case.
macro_rules! kinds {
    ($($folder:ident::$kind:ident: $($name:ident),+;)*) => {
        use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};

        use self::kind::{CommonKeys, Job, Judged, Keys, PartKind, PartSource, Surroundings, Trial};
        use crate::spec::read::At;
        use crate::spec::{Part, Problem};

        /// How a part is answered.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema, clap::ValueEnum)]
        #[serde(rename_all = "kebab-case")]
        pub enum KindName {
            $($($name,)+)*
        }

        impl KindName {
            /// As a spec writes it.
            pub fn text(self) -> String {
                clap::ValueEnum::to_possible_value(&self).map(|name| name.get_name().to_owned()).unwrap_or_default()
            }
        }

        /// The folders with which `labcheck new` starts an exercise, each named as `--kind` names it.
        pub fn templates() -> impl Iterator<Item = &'static include_dir::Dir<'static>> {
            [$($folder::$kind::templates()),*].into_iter().flat_map(|all| all.dirs())
        }

        /// One scored part.
        #[derive(Debug, Default, schemars::JsonSchema)]
        #[schemars(deny_unknown_fields, extend("required" = ["id"]))]
        pub struct PartTable {
            /// `number` unless given.
            pub kind: Option<KindName>,
            #[schemars(flatten)]
            pub common: CommonKeys,
            $(#[schemars(flatten)] $folder: <$folder::$kind as PartKind>::Keys,)*
        }

        // Serde's own `flatten` would lose each value's place in the file, and let unknown keys through.
        impl<'de> Deserialize<'de> for PartTable {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_map(Self::default())
            }
        }

        impl<'de> Visitor<'de> for PartTable {
            type Value = Self;

            fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str("a map")
            }

            fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
                while let Some(KnownKey(key)) = map.next_key()? {
                    if key == "kind" {
                        self.kind = map.next_value()?;
                    }
                    self.common.read(&key, &mut map)?;
                    $(self.$folder.read(&key, &mut map)?;)*
                }
                Ok(self)
            }
        }

        struct KnownKey(String);

        impl<'de> Deserialize<'de> for KnownKey {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                static ALL: std::sync::LazyLock<Vec<&str>> = std::sync::LazyLock::new(|| {
                    [&["kind"], CommonKeys::NAMES, $(<$folder::$kind as PartKind>::Keys::NAMES),*].concat()
                });
                let key = String::deserialize(deserializer)?;
                if ALL.contains(&&*key) { Ok(Self(key)) } else { Err(D::Error::unknown_field(&key, &ALL)) }
            }
        }

        pub fn load(table: &At<PartTable>, id: &str, around: Surroundings<'_>) -> Part {
            let name = table.kind.unwrap_or(KindName::Number);
            let given = [table.common.given(), $(table.$folder.given()),*].concat();
            let at = around.reader.at(table);
            let source = PartSource { around, name: &name.text(), id, keys: &table.common, given, at };
            match name {
                $($(KindName::$name)|+ => $folder::$kind::load(&source, &table.$folder),)*
            }
        }

        pub fn of(part: &Part) -> &dyn PartKind {
            let kinds = [$(part.details.downcast_ref::<$folder::$kind>().map(|own| own as &dyn PartKind)),*];
            kinds.into_iter().flatten().next().expect("every part is made by its kind's `load`")
        }

        /// Judges every wanted part of one exercise.
        pub fn judge(job: &Job<'_>) -> Result<Judged, Problem> {
            let mut judged = Judged::new(job.instance.exercise);
            $($folder::$kind::judge(job, &mut judged)?;)*
            Ok(judged)
        }

        pub fn self_test(trial: &mut Trial<'_>) {
            $($folder::$kind::self_test(trial);)*
        }
    };
}

pub(super) use kinds;
