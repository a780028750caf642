//! Checks of `f(X, initial, steps=50)`, Lloyd's k-means. Each reads only the fields that it judges.

use std::sync::Arc;

use super::kmeans_cases::Run;
use super::{Case, Fault, shape, unchanged};
use crate::compare::Tolerance;
use crate::kinds::lab::settings::CheckSettings;
use crate::reference::kmeans::{Cycle, assign};
use crate::reference::matrix::{Matrix, squared_distance};
use crate::run::call::{Call, Returned};
use crate::text::count;
use crate::value::{Value, format_number};

/// What a call returned, with the names that the author gives to its keys.
pub struct Fit<'a> {
    returned: &'a Returned,
    settings: &'a CheckSettings,
}

impl Fit<'_> {
    /// The value under a key, and the key's name in quotes.
    fn field(&self, usual: &str) -> Result<(Value, String), Fault> {
        let key = self.settings.key(usual);
        Ok((shape::field(&self.returned.value, key, shape::WHOLE)?, format!("\"{key}\"")))
    }
}

type Check = fn(&Run, &Fit<'_>, &Tolerance) -> Result<(), Fault>;

pub fn cases(
    function: &str,
    settings: &Arc<CheckSettings>,
    runs: Vec<Arc<Run>>,
    check: Check,
    tolerance: Tolerance,
) -> Vec<Case> {
    let case = |run: Arc<Run>| {
        let mut call = Call::new(function, run.args.clone());
        call.is_listed = run.is_listed;
        let settings = Arc::clone(settings);
        Case::new(vec![call], move |results| {
            check(&run, &Fit { returned: results[0], settings: &settings }, &tolerance)
        })
    };
    runs.into_iter().map(case).collect()
}

/// The centers and labels that came back.
struct State {
    centers: Vec<Vec<f64>>,
    labels: Vec<usize>,
    tolerance: Tolerance,
    /// The keys of the centers and the labels.
    keys: [String; 2],
}

impl State {
    fn read(run: &Run, fit: &Fit<'_>, tolerance: &Tolerance) -> Result<Self, Fault> {
        let center = |row: &Value| {
            shape::numbers(&shape::list_of(run.points.width(), row, Some("each center"))?, "a center")
        };
        let list = |length, key| {
            fit.field(key).and_then(|(value, name)| Ok((shape::list_of(length, &value, Some(&name))?, name)))
        };
        let ((centers, _), (labels, labels_name)) =
            (list(run.initial.len(), "centers")?, list(run.points.len(), "labels")?);
        let label = |label: i64| {
            let known = usize::try_from(label).ok().filter(|label| *label < centers.len());
            known.ok_or_else(|| Fault::new(format!("{label} is no center's label; labels count from 0.")))
        };
        Ok(Self {
            tolerance: *tolerance,
            keys: ["centers", "labels"].map(|usual| fit.settings.key(usual).to_owned()),
            labels: shape::whole_numbers(&labels, &labels_name)?
                .into_iter()
                .map(label)
                .collect::<Result<_, _>>()?,
            centers: centers.iter().map(center).collect::<Result<_, _>>()?,
        })
    }

    fn has_center(&self, index: usize, expected: &[f64]) -> bool {
        self.centers[index]
            .iter()
            .zip(expected)
            .all(|(got, expected)| self.tolerance.accepts(*got, *expected))
    }

    fn has_centers(&self, expected: &Matrix) -> bool {
        expected.rows().enumerate().all(|(index, row)| self.has_center(index, row))
    }

    /// The fewest cycles after which the reference has these centers.
    fn reached(&self, run: &Run) -> Option<usize> {
        run.stages().position(|centers| self.has_centers(centers))
    }

    /// Checks that the centers and labels are the reference's final ones.
    fn ends(&self, run: &Run, wrong_centers: &str) -> Result<(), Fault> {
        let labels = assign(&run.points, run.end());
        let message = if !self.has_centers(run.end()) {
            wrong_centers.to_owned()
        } else if let Some(point) = (0..labels.len()).find(|point| labels[*point] != self.labels[*point]) {
            format!("Point {point} has label {}, and should have {}.", self.labels[point], labels[point])
        } else {
            return Ok(());
        };
        let centers = run.end().rows().map(<[f64]>::to_vec).collect();
        Err(Fault::new(message).expecting(Value::dict(self.keys.iter().zip([centers, labels.into()]))))
    }
}

pub fn update(run: &Run, fit: &Fit<'_>, tolerance: &Tolerance) -> Result<(), Fault> {
    let state = State::read(run, fit, tolerance)?;
    let message = match state.reached(run) {
        Some(cycles @ 1..) => format!(
            "These are the centers after {}, and they are still moving. Stop only when the centers or the labels repeat.",
            count(cycles, "cycle")
        ),
        _ => "These are not the centers at which assigning and updating converges.".to_owned(),
    };
    state.ends(run, &message)?;
    unchanged(&run.args, fit.returned)
}

pub fn bounded(run: &Run, fit: &Fit<'_>, tolerance: &Tolerance) -> Result<(), Fault> {
    let state = State::read(run, fit, tolerance)?;
    let reached = state.reached(run);
    let due = count(run.steps, "cycle");
    let message = match reached {
        Some(cycles) => format!("It should stop after {due}, and these are the centers after {cycles}."),
        None => format!("These are not the centers after {due}."),
    };
    let is_stale = reached == Some(run.steps) && state.labels == run.cycles[run.steps - 1].labels;
    let ran_on = reached.is_some_and(|cycles| cycles >= run.moving_cycles());
    state
        .ends(run, &message)
        .map_err(|fault| fault.named_if(ran_on, "ignored-steps").named_if(is_stale, "stale-labels"))
}

pub fn ties(run: &Run, fit: &Fit<'_>, tolerance: &Tolerance) -> Result<(), Fault> {
    let state = State::read(run, fit, tolerance)?;
    state.ends(run, "A point is equally far from several centers, and did not go to the first.").map_err(
        |fault| {
            // With the centers in reverse order, the reference sends ties to the highest index.
            let mirrored = run.with_centers_reversed();
            let last = run.initial.len() - 1;
            let went_highest =
                mirrored.end().rows().enumerate().all(|(index, row)| state.has_center(last - index, row));
            let labels_highest = state.has_centers(run.end()) && {
                let distance = |point: &[f64], label| squared_distance(point, run.end().row(label));
                let best = assign(&run.points, run.end());
                run.points
                    .rows()
                    .enumerate()
                    .all(|(at, point)| distance(point, state.labels[at]) == distance(point, best[at]))
            };
            fault.named_if(went_highest || labels_highest, "ties-to-highest")
        },
    )
}

pub fn empty_cluster(run: &Run, fit: &Fit<'_>, tolerance: &Tolerance) -> Result<(), Fault> {
    let moved = |message: String| Fault::new(message).named("empty-cluster-moved");
    let centers = fit.field("centers").and_then(|(value, name)| shape::list(&value, Some(&name)))?;
    if (1..run.initial.len()).contains(&centers.len()) {
        return Err(moved(format!("Only {} of the {} centers came back.", centers.len(), run.initial.len())));
    }
    // The mean of no points, as plain Python or JSON gives it.
    let is_void = |center: &Value| center.leaves().iter().all(|leaf| **leaf == Value::None);
    if let Some(index) = centers.iter().position(is_void).filter(|_| !centers.iter().all(is_void)) {
        return Err(moved(format!("Center {index} came back as {}.", centers[index])));
    }
    let (state, last_labels) = (State::read(run, fit, tolerance)?, assign(&run.points, run.end()));
    for (index, place) in run.end().rows().enumerate() {
        if !last_labels.contains(&index) && !state.has_center(index, place) {
            let place = Value::from(place.to_vec());
            return Err(moved(format!(
                "Center {index} ends with no points, and should have stayed at {place}."
            )));
        }
    }
    state.ends(run, "A cluster is empty for a while, and the run ends at the wrong centers.")
}

pub fn objective(run: &Run, fit: &Fit<'_>, tolerance: &Tolerance) -> Result<(), Fault> {
    let state = State::read(run, fit, tolerance)?;
    let ((sse, sse_name), (history, history_name)) = (fit.field("sse")?, fit.field("history")?);
    let sse = shape::number(&sse, &sse_name)?;
    let history = shape::numbers(&shape::list(&history, Some(&history_name))?, &history_name)?;
    let squares = squares(run, &state.labels, |label| &state.centers[label]);
    let true_sse: f64 = squares.iter().sum();
    if !tolerance.accepts(sse, true_sse) {
        let message = format!(
            "{sse_name} is {}, and the returned labels and centers give {}.",
            format_number(sse),
            format_number(true_sse)
        );
        return Err(name_measure(Fault::new(message), run, sse, &state.labels, &squares, tolerance));
    }
    // Stopping at the wrong cycle costs another part, so the history is checked against the cycles actually run.
    let made = state.reached(run).filter(|cycles| *cycles > 0 || run.steps == 1);
    check_history(run, (fit.settings.key("history"), &history), made.unwrap_or(run.steps), tolerance)
}

/// Each point's squared distance to the center that its label names.
fn squares<'c>(run: &Run, labels: &[usize], center: impl Fn(usize) -> &'c [f64]) -> Vec<f64> {
    run.points.rows().zip(labels).map(|(point, label)| squared_distance(point, center(*label))).collect()
}

/// Names the mistake if `got` is a mean of these squared distances, or uses them unsquared.
fn name_measure(
    fault: Fault,
    run: &Run,
    got: f64,
    labels: &[usize],
    squares: &[f64],
    tolerance: &Tolerance,
) -> Fault {
    // On a line the distances are simple numbers, which fit some measure by chance.
    if run.points.width() == 1 {
        return fault;
    }
    let gives = |measures: &[f64]| measures.iter().any(|measure| tolerance.accepts(got, *measure));
    let [points, width, centers] =
        [run.points.len(), run.points.width(), run.initial.len()].map(|n| n as f64);
    let (total, unsquared): (f64, f64) =
        (squares.iter().sum(), squares.iter().map(|square| square.sqrt()).sum());
    let cluster_size = |label: &usize| labels.iter().filter(|other| *other == label).count() as f64;
    let cluster_means = squares.iter().zip(labels).map(|(square, label)| square / cluster_size(label)).sum();
    let is_unsquared = gives(&[unsquared, unsquared / points, total.sqrt()]);
    let is_mean = gives(&[total / points, total / points / width, total / centers, cluster_means]);
    fault.named_if(is_unsquared, "unsquared-distances").named_if(is_mean, "mean-not-sum")
}

fn check_history(
    run: &Run,
    (name, history): (&str, &[f64]),
    cycles_made: usize,
    tolerance: &Tolerance,
) -> Result<(), Fault> {
    let has_converged = cycles_made >= run.moving_cycles();
    let due = cycles_made.min(run.moving_cycles());
    let entries = history.iter().take(if has_converged { history.len() } else { due });
    let untrue = entries
        .enumerate()
        .find_map(|(position, entry)| untrue_entry(run, name, position, *entry, tolerance));
    // Once the centers have settled, a run may stop at once, or go on.
    let miscounted = || {
        (history.len() < due || (history.len() > due && !has_converged)).then(|| {
            let (length, due) = (history.len(), count(due, "cycle"));
            Fault::new(format!("\"{name}\" has length {length}, and these centers take {due} to reach."))
        })
    };
    let rises = history.windows(2).any(|pair| pair[1] > pair[0] && !tolerance.accepts(pair[1], pair[0]));
    untrue.or_else(miscounted).map_or(Ok(()), |fault| Err(fault.named_if(rises, "objective-increased")))
}

/// The fault in one history entry, if any. It may be measured before or after the points are reassigned.
fn untrue_entry(run: &Run, name: &str, position: usize, entry: f64, tolerance: &Tolerance) -> Option<Fault> {
    let Cycle { labels, centers } = &run.cycles[position.min(run.cycles.len() - 1)];
    let measured = [labels.clone(), assign(&run.points, centers)]
        .map(|labels| (squares(run, &labels, |label| centers.row(label)), labels));
    let totals = measured.each_ref().map(|(squares, _)| squares.iter().sum::<f64>());
    if totals.iter().any(|total| tolerance.accepts(entry, *total)) {
        return None;
    }
    let fault = Fault::new(format!(
        "{name}[{position}] is {}, and the objective after that cycle's update is {}.",
        format_number(entry),
        format_number(totals[0])
    ));
    Some(
        measured.iter().fold(fault, |fault, (squares, labels)| {
            name_measure(fault, run, entry, labels, squares, tolerance)
        }),
    )
}
