//! `[lab.checks]`: what the built-in checks ask for. The defaults are those of the pack `g15`.

use indexmap::IndexMap;
use serde::de::DeserializeOwned;

use crate::spec::read::{Reader, Table};
use crate::text::suggest;

/// The keys of the results that the checks read.
const RESULT_KEYS: [&str; 7] = ["centers", "labels", "sse", "history", "group", "x", "y"];
const SETTINGS: [&str; 8] =
    ["seed", "shares", "keys", "groups", "rows_per_group", "slope", "effect", "noise"];

#[derive(Debug)]
pub struct CheckSettings {
    /// The default of a function's `seed`.
    pub seed: i64,
    /// Each partition of a split, with its percentage of the groups.
    pub shares: IndexMap<String, usize>,
    /// The names that the author gives to some of [`RESULT_KEYS`].
    keys: IndexMap<String, String>,
    /// The default of the fixture's `n_groups`.
    pub groups: usize,
    pub rows_per_group: usize,
    /// A fixture's label is 1 where `x[0] + slope * x[1]`, its group's effect and its own noise add up to more than 0.
    pub slope: f64,
    /// Effect and noise are each uniform, up to this far from 0.
    pub effect: f64,
    pub noise: f64,
}

impl Default for CheckSettings {
    fn default() -> Self {
        let shares =
            [("train", 60), ("validation", 20), ("test", 20)].map(|(name, share)| (name.to_owned(), share));
        Self {
            seed: 21,
            shares: shares.into(),
            keys: IndexMap::new(),
            groups: 30,
            rows_per_group: 4,
            slope: 0.6,
            effect: 0.3,
            noise: 0.4,
        }
    }
}

impl CheckSettings {
    pub fn read(reader: &Reader<'_>, table: &Table) -> Self {
        let mut settings = Self::default();
        for (name, value) in table {
            let Self { seed, shares, keys, groups, rows_per_group, slope, effect, noise } = &mut settings;
            let outcome = match name.as_str() {
                "seed" => set(
                    seed,
                    value,
                    |seed| (1..=1_000_000).contains(seed),
                    "a whole number from 1 to 1000000",
                ),
                "shares" => set(
                    shares,
                    value,
                    |shares| {
                        shares.len() > 1
                            && shares.values().all(|share| (1..100).contains(share))
                            && shares.values().sum::<usize>() == 100
                    },
                    "whole percentages that add up to 100, such as { train = 70, validation = 15, test = 15 }",
                ),
                "keys" => set(
                    keys,
                    value,
                    |keys| keys.keys().all(|key| RESULT_KEYS.contains(&&**key)),
                    &format!(
                        "new names for some of {}, such as {{ centers = \"centroids\" }}",
                        RESULT_KEYS.join(", ")
                    ),
                ),
                "groups" => {
                    set(groups, value, |groups| (1..=1000).contains(groups), "a whole number from 1 to 1000")
                }
                "rows_per_group" => {
                    set(rows_per_group, value, |rows| (2..=20).contains(rows), "a whole number from 2 to 20")
                }
                "slope" => set(slope, value, |slope| slope.abs() <= 3.0, "a number from -3 to 3"),
                "effect" => set(
                    effect,
                    value,
                    |effect| *effect == 0.0 || (0.1..=1.0).contains(effect),
                    "0, or a number from 0.1 to 1",
                ),
                "noise" => set(noise, value, |noise| (0.1..=1.0).contains(noise), "a number from 0.1 to 1"),
                _ => Err(format!("is no setting of the checks; {}", suggest(name, SETTINGS))),
            };
            outcome.unwrap_or_else(|cause| reader.report(&reader.at(value), format!("`{name}` {cause}")));
        }
        settings
    }

    /// What the author calls one of the results' keys.
    pub fn key<'a>(&'a self, usual: &'a str) -> &'a str {
        self.keys.get(usual).map_or(usual, String::as_str)
    }
}

fn set<T: DeserializeOwned>(
    setting: &mut T,
    value: &toml::Value,
    fits: impl Fn(&T) -> bool,
    wanted: &str,
) -> Result<(), String> {
    *setting = value.clone().try_into().ok().filter(fits).ok_or_else(|| format!("must be {wanted}"))?;
    Ok(())
}
