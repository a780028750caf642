//! The reference functions for scaling and clustering, on a formula's values.

use super::{Call, Function, count, function};
use crate::formula::budget::check_size;
use crate::formula::scalar::{self, finite};
use crate::formula::{Error, Result, array, describe, fail};
use crate::reference::kmeans::{self, Lloyd};
use crate::reference::linkage::{self, Method};
use crate::reference::matrix::{Matrix, squared_distance};
use crate::reference::partition::Partition;
use crate::reference::scaler::Scaler;
use crate::reference::{optimum, silhouette};
use crate::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("fit_scaler", "X", fit_scaler),
    function("transform", "X, scaler", transform),
    function("distances", "X, Y=X", distances),
    function("kmeans", "X, initial, steps=50", run_kmeans),
    function("kmeans_cycles", "X, initial, steps=50", kmeans_cycles),
    function("inertia", "X, labels", |call| {
        labelled(call).and_then(|(x, clusters)| finite(clusters.inertia(&x)))
    }),
    function("distortion", "X, labels", |call| {
        labelled(call).and_then(|(x, clusters)| finite(clusters.distortion(&x)))
    }),
    function("best_clustering", "X, k", best_clustering),
    function("linkage", "X, method", merges),
    function("agglomerative", "X, k, method", agglomerative),
    function("silhouette", "X, labels", silhouettes),
];

const DEFAULT_STEPS: usize = 50;
/// Past this size a squared distance could overflow.
const MAX_COORDINATE: f64 = 1e100;
/// What a distance costs besides its coordinates, in operations.
const PAIR_OVERHEAD: usize = 16;
/// What a look-up in a large table costs, in operations.
const LOOK_UP: usize = 30;

/// A list of rows, or a flat list of one-dimensional points.
fn points(value: &Value) -> Result<Matrix> {
    let width = match array::shape(value)?[..] {
        [_] => 1,
        [_, width] => width,
        _ => fail!("expected a list of rows or of numbers, not {}", describe(value)),
    };
    let numbers = array::flatten(value).into_iter().map(scalar::number).collect::<Result<Vec<_>>>()?;
    if !numbers.iter().all(|number| number.abs() <= MAX_COORDINATE) {
        fail!("a coordinate is too large (over {MAX_COORDINATE:e}); rescale the data");
    }
    Matrix::new(numbers, width).map_err(|error| Error(error.to_string()))
}

fn points_like(value: &Value, others: &Matrix) -> Result<Matrix> {
    let points = points(value)?;
    if points.width() != others.width() {
        fail!("rows of width {} meet rows of width {}; make them equal", others.width(), points.width());
    }
    Ok(points)
}

fn floats(numbers: &[f64]) -> Result<Value> {
    numbers.iter().copied().map(finite).collect()
}

/// The matrix as a value: a flat list if the call's first argument was flat, and otherwise a list of rows.
fn rows(matrix: &Matrix, call: &Call) -> Result<Value> {
    if call.get(0).as_list().is_some_and(|rows| rows[0].as_list().is_none()) {
        return floats(matrix.values());
    }
    matrix.rows().map(floats).collect()
}

fn labelled(call: &Call) -> Result<(Matrix, Partition)> {
    let (points, labels) = (points(call.get(0))?, array::iterate(call.get(1))?);
    if labels.len() != points.len() {
        fail!("there are {} labels for {} points; give one each", labels.len(), points.len());
    }
    let keys = labels.iter().map(|label| match label {
        Value::Str(name) => Ok((0, &**name)),
        Value::Float(number) if number.fract() == 0.0 => {
            Ok((scalar::integer(&scalar::truncate(*number)?)?, "\0"))
        }
        _ => Ok((scalar::integer(label)?, "\0")),
    });
    Ok((points, Partition::new(keys.collect::<Result<Vec<_>>>()?)))
}

fn fit_scaler(call: &mut Call) -> Result<Value> {
    let scaler = Scaler::fit(&points(call.get(0))?);
    Ok(Value::dict([("mean", floats(&scaler.mean)?), ("scale", floats(&scaler.scale)?)]))
}

fn transform(call: &mut Call) -> Result<Value> {
    let points = points(call.get(0))?;
    let column = |key| match call.get(1).get(key).map(array::flatten) {
        Some(numbers) if numbers.len() == points.width() => numbers.into_iter().map(scalar::number).collect(),
        _ => fail!("the scaler needs a `{key}` with one number per column; use fit_scaler on rows as wide"),
    };
    let scaler = Scaler { mean: column("mean")?, scale: column("scale")? };
    if scaler.scale.contains(&0.0) {
        fail!("a scale is zero; use 1 for a constant column");
    }
    rows(&scaler.transform(&points), call)
}

fn distances(call: &mut Call) -> Result<Value> {
    let from = points(call.get(0))?;
    let to = points_like(call.optional(1).unwrap_or(call.get(0)), &from)?;
    call.budget.reserve(&[from.len(), to.len()])?;
    call.budget.compute(&[from.len(), to.len(), from.width(), PAIR_OVERHEAD])?;
    Ok(from.rows().map(|a| to.rows().map(|b| squared_distance(a, b).sqrt()).collect::<Value>()).collect())
}

/// Runs k-means on the call's arguments, showing the state to `record` after each cycle.
fn lloyd<T>(
    call: &mut Call,
    points: &Matrix,
    mut record: impl FnMut(&Lloyd, &Call) -> Result<T>,
) -> Result<(Vec<T>, Matrix, Vec<usize>)> {
    let initial = points_like(call.get(1), points)?;
    let steps = call.optional(2).map_or(Ok(DEFAULT_STEPS), count)?;
    if steps == 0 {
        fail!("`steps` is 0; allow at least one cycle");
    }
    if initial.len() > points.len() {
        fail!("there are {} centers for {} points; use fewer centers", initial.len(), points.len());
    }
    let cost = [points.len() + PAIR_OVERHEAD, initial.len() + PAIR_OVERHEAD, points.width() + PAIR_OVERHEAD];
    call.budget.compute(&cost)?;
    let (mut run, mut records) = (Lloyd::new(points, initial), Vec::new());
    for _ in 0..steps {
        call.budget.compute(&cost)?;
        let moved = run.cycle();
        records.push(record(&run, call)?);
        if !moved {
            break;
        }
    }
    Ok((records, run.centers().clone(), run.labels().to_vec()))
}

fn run_kmeans(call: &mut Call) -> Result<Value> {
    let (history, centers, labels) = lloyd(call, &points(call.get(0))?, |run, _| finite(run.objective()))?;
    Ok(Value::dict([
        ("centers", rows(&centers, call)?),
        ("labels", labels.into()),
        ("sse", history[history.len() - 1].clone()),
        ("history", history.into()),
    ]))
}

fn kmeans_cycles(call: &mut Call) -> Result<Value> {
    let (points, mut size) = (points(call.get(0))?, 0);
    let (cycles, ..) = lloyd(call, &points, |run, call| {
        size += points.len() + run.centers().values().len();
        check_size(size)?;
        Ok(Value::dict([
            ("labels", run.labels_used().iter().copied().collect()),
            ("centers", rows(run.centers(), call)?),
            ("sse", finite(kmeans::objective(&points, run.labels_used(), run.centers()))?),
        ]))
    })?;
    Ok(cycles.into())
}

fn cluster_count(call: &Call, points: &Matrix) -> Result<usize> {
    let k = count(call.get(1))?;
    if !(1..=points.len()).contains(&k) {
        fail!("`k` is {k}; choose from 1 to the number of points, {}", points.len());
    }
    Ok(k)
}

fn labels(clusters: &Partition) -> Value {
    clusters.labels().iter().copied().collect()
}

fn best_clustering(call: &mut Call) -> Result<Value> {
    let points = points(call.get(0))?;
    let k = cluster_count(call, &points)?;
    let Some(splits) = optimum::splits(points.len(), k) else {
        fail!(
            "{} points in {k} clusters are too many to search exactly; use 17 or fewer, or kmeans",
            points.len()
        );
    };
    call.budget.compute(&[splits, LOOK_UP])?;
    let clusters = optimum::best_clustering(&points, k);
    Ok(Value::dict([("labels", labels(&clusters)), ("sse", finite(clusters.inertia(&points))?)]))
}

/// Reads the linkage method from argument `slot`, and pays the budget for running it.
fn method(call: &mut Call, slot: usize, points: &Matrix) -> Result<Method> {
    let method = match call.get(slot).as_str() {
        Some("single") => Method::Single,
        Some("complete") => Method::Complete,
        Some("average") => Method::Average,
        _ => fail!(r#"the method is {}; choose "single", "complete" or "average""#, describe(call.get(slot))),
    };
    if points.len() > linkage::MAX_POINTS {
        fail!("there are too many points (over {}); use a sample", linkage::MAX_POINTS);
    }
    call.budget.compute(&[points.len(), points.len(), points.width() + 2 * LOOK_UP])?;
    Ok(method)
}

fn merges(call: &mut Call) -> Result<Value> {
    let points = points(call.get(0))?;
    let row = |linkage::Merge { clusters: [a, b], height, size }| {
        vec![Value::from(a), b.into(), height.into(), size.into()]
    };
    Ok(linkage::linkage(&points, method(call, 1, &points)?).into_iter().map(row).collect())
}

fn agglomerative(call: &mut Call) -> Result<Value> {
    let points = points(call.get(0))?;
    Ok(labels(&linkage::agglomerative(&points, cluster_count(call, &points)?, method(call, 2, &points)?)))
}

fn silhouettes(call: &mut Call) -> Result<Value> {
    let (points, clusters) = labelled(call)?;
    call.budget.compute(&[points.len(), points.len(), points.width() + PAIR_OVERHEAD])?;
    match silhouette::silhouette(&points, &clusters) {
        Some(scores) => floats(&scores),
        None => fail!("all the points are in one cluster, so none has another to compare; give two or more"),
    }
}
