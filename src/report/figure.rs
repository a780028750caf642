//! A picture as plain data: what to draw, and nothing of how.

use serde::{Deserialize, Serialize};

use crate::text;
use crate::value::{Dict, Value};

/// Each kind of figure, with its required fields and its optional ones.
pub(crate) const KINDS: &[(&str, &[&str], &[&str])] = &[
    ("points", &["points"], &["labels", "centers", "names"]),
    ("curve", &["x", "y"], &["x_label", "y_label", "mark"]),
    ("dendrogram", &["linkage"], &["names", "cut"]),
    ("silhouette", &["values", "labels"], &["names"]),
    ("bars", &["groups", "series", "values"], &["y_label"]),
];

/// The most items in one field: more cannot be told apart on a page.
const MAX_ITEMS: usize = 2_000;
/// Past this size the span of an axis could overflow.
const MAX_NUMBER: f64 = 1e100;

/// A picture and its description.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// What the picture shows, for those who cannot see it.
    pub alt: String,
    /// What to draw.
    pub plot: Plot,
}

/// What a figure draws. An optional list or label that was not given is empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[expect(missing_docs, reason = "the fields are those of a spec's figure")]
pub enum Plot {
    /// Points on a line or in the plane. Center `i` belongs to cluster `i`.
    Points { points: Vec<Vec<f64>>, clusters: Clusters, centers: Vec<Vec<f64>>, names: Vec<String> },
    /// `mark` is the `x` of a point to ring.
    Curve { x: Vec<f64>, y: Vec<f64>, x_label: String, y_label: String, mark: Option<f64> },
    /// `cut` is the height of a line across the tree.
    Dendrogram { joins: Vec<Join>, names: Vec<String>, cut: Option<f64> },
    /// A bar for each point, grouped by cluster.
    Silhouette { values: Vec<f64>, clusters: Clusters, names: Vec<String> },
    /// `values` has a row per series, with a number per group.
    Bars { groups: Vec<String>, series: Vec<String>, values: Vec<Vec<f64>>, y_label: String },
}

/// Which points belong together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clusters {
    /// For the legend.
    pub names: Vec<String>,
    /// Each point's cluster, as a position in `names`.
    pub members: Vec<usize>,
}

/// Two branches that meet. With `n` leaves, join `i` becomes branch `n + i`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Join {
    /// Each a leaf or an earlier join.
    pub branches: [usize; 2],
    /// The distance between them.
    pub height: f64,
}

impl Figure {
    /// A figure of one of the [`KINDS`], or what is wrong with its fields. `None` leaves a field out.
    pub(crate) fn new(kind: &str, alt: String, fields: &Dict) -> Result<Self, String> {
        let Some((_, required, _)) = KINDS.iter().find(|(name, ..)| *name == kind) else {
            let advice = text::suggest(kind, KINDS.iter().map(|(name, ..)| *name));
            return Err(format!("there is no figure of kind `{kind}`; {advice}"));
        };

        let fields = Fields(fields);
        if let Some(name) = required.iter().find(|name| fields.get(name).is_none()) {
            return Err(format!("a `{kind}` figure needs `{name}`; add it"));
        }
        let plot = match kind {
            "points" => fields.points(),
            "curve" => fields.curve(),
            "dendrogram" => fields.dendrogram(),
            "silhouette" => fields.silhouette(),
            _ => fields.bars(),
        };
        Ok(Self { alt, plot: plot? })
    }
}

struct Fields<'a>(&'a Dict);

fn number(value: &Value) -> Option<f64> {
    value.as_f64().filter(|number| number.abs() <= MAX_NUMBER)
}

/// A list of numbers, or one number as a list.
fn row(value: &Value) -> Option<Vec<f64>> {
    value.as_list().unwrap_or(std::slice::from_ref(value)).iter().map(number).collect()
}

impl Fields<'_> {
    fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| **value != Value::None)
    }

    fn label(&self, name: &str) -> String {
        self.get(name).map(Value::to_string).unwrap_or_default()
    }

    fn number(&self, name: &str) -> Result<Option<f64>, String> {
        self.get(name).map(|value| number(value).ok_or(format!("`{name}` must be one number"))).transpose()
    }

    fn list<T>(
        &self,
        name: &str,
        holding: &str,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Result<Vec<T>, String> {
        let Some(value) = self.get(name) else { return Ok(Vec::new()) };
        let items = value.as_list().filter(|items| (1..=MAX_ITEMS).contains(&items.len()));
        let items = items.and_then(|items| items.iter().map(read).collect());
        items.ok_or_else(|| format!("`{name}` must be a list of 1 to {MAX_ITEMS} {holding}"))
    }

    fn words(&self, name: &str) -> Result<Vec<String>, String> {
        self.list(name, "names", |item| Some(item.to_string()))
    }

    fn check_length(&self, name: &str, expected: usize, each: &str) -> Result<(), String> {
        match self.get(name).and_then(Value::as_list).map(<[Value]>::len) {
            Some(length) if length != expected => Err(format!(
                "`{name}` has {}; give one per {each}, {expected} in all",
                text::count(length, "item")
            )),
            _ => Ok(()),
        }
    }

    fn names(&self, points: usize) -> Result<Vec<String>, String> {
        self.check_length("names", points, "point")?;
        self.words("names")
    }

    /// The clusters in the order of their labels.
    fn clusters(&self, points: usize, centers: usize) -> Result<Clusters, String> {
        self.check_length("labels", points, "point")?;
        let labels = self.list("labels", "whole numbers or names", |label| match label {
            Value::Str(name) => Some((0, name.to_string())),
            _ => number(label)
                .filter(|n| n.fract() == 0.0)
                .map(|n| (n as i64, format!("cluster {}", n as i64))),
        })?;
        let mut distinct = labels.clone();
        distinct.sort();
        distinct.dedup();
        // If the labels are center numbers, counted from 0 or 1, keep the empty clusters so that colours line up.
        let numbering =
            |first| (first..).take(centers).map(|n| (n, format!("cluster {n}"))).collect::<Vec<_>>();
        if !labels.is_empty() {
            let mut numberings = [0, 1].into_iter().map(numbering);
            distinct =
                numberings.find(|all| distinct.iter().all(|label| all.contains(label))).unwrap_or(distinct);
        }
        let members = labels.iter().map(|label| distinct.partition_point(|other| other < label)).collect();
        Ok(Clusters { names: distinct.into_iter().map(|(_, name)| name).collect(), members })
    }

    fn points(&self) -> Result<Plot, String> {
        let (points, centers) = (self.list("points", "points", row)?, self.list("centers", "points", row)?);
        let width = points[0].len();
        if !(1..=2).contains(&width) || points.iter().chain(&centers).any(|point| point.len() != width) {
            return Err("`points` and `centers` must all have one coordinate, or all have two".to_owned());
        }
        let (clusters, names) = (self.clusters(points.len(), centers.len())?, self.names(points.len())?);
        Ok(Plot::Points { points, clusters, centers, names })
    }

    fn curve(&self) -> Result<Plot, String> {
        let (x, y) = (self.list("x", "numbers", number)?, self.list("y", "numbers", number)?);
        self.check_length("y", x.len(), "`x`")?;
        let mark = self.number("mark")?;
        if mark.is_some_and(|mark| !x.contains(&mark)) {
            return Err("`mark` must be one of the numbers in `x`".to_owned());
        }
        Ok(Plot::Curve { x, y, x_label: self.label("x_label"), y_label: self.label("y_label"), mark })
    }

    fn dendrogram(&self) -> Result<Plot, String> {
        let joins = self.list("linkage", "rows [a, b, height, size]", |value| match row(value)?[..] {
            [a, b, height, _] if [a, b].iter().all(|branch| *branch >= 0.0 && branch.fract() == 0.0) => {
                Some(Join { branches: [a as usize, b as usize], height })
            }
            _ => None,
        })?;
        let mut loose = vec![true; joins.len() + 1];
        for (position, join) in joins.iter().enumerate() {
            if !join.branches.iter().all(|branch| loose.get_mut(*branch).is_some_and(std::mem::take)) {
                return Err(format!(
                    "row {position} of `linkage` joins a cluster that is not there; use linkage(…)"
                ));
            }
            loose.push(true);
        }
        Ok(Plot::Dendrogram { names: self.names(joins.len() + 1)?, joins, cut: self.number("cut")? })
    }

    fn silhouette(&self) -> Result<Plot, String> {
        let values =
            self.list("values", "numbers from -1 to 1", |value| number(value).filter(|n| n.abs() <= 1.0))?;
        Ok(Plot::Silhouette {
            clusters: self.clusters(values.len(), 0)?,
            names: self.names(values.len())?,
            values,
        })
    }

    fn bars(&self) -> Result<Plot, String> {
        let (groups, series) = (self.words("groups")?, self.words("series")?);
        self.check_length("values", series.len(), "series")?;
        let holding = "rows, each with a number per group";
        let values =
            self.list("values", holding, |value| row(value).filter(|row| row.len() == groups.len()))?;
        Ok(Plot::Bars { groups, series, values, y_label: self.label("y_label") })
    }
}
