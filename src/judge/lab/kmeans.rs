//! Checks of `f(X, initial, steps=50)`, Lloyd's k-means. Each reads only the fields that it judges.

use std::sync::Arc;

use super::kmeans_cases::Run;
use super::{Case, Fault, shape, unchanged};
use crate::call::{Call, Returned};
use crate::reference::closeness::computed_equal;
use crate::reference::kmeans::{assign, objective as squared_error};
use crate::reference::matrix::{Matrix, squared_distance};
use crate::text::count;
use crate::value::{Value, format_number};

type Check = fn(&Run, &Returned) -> Result<(), Fault>;

pub fn cases(function: &str, runs: Vec<Arc<Run>>, check: Check) -> Vec<Case> {
    let case = |run: Arc<Run>| {
        Case::new(vec![Call::new(function, run.args.clone())], move |results| check(&run, results[0]))
    };
    runs.into_iter().map(case).collect()
}

/// The centers and labels that came back.
struct State {
    centers: Vec<Vec<f64>>,
    labels: Vec<usize>,
}

fn field(returned: &Returned, key: &str) -> Result<Value, Fault> {
    shape::field(&returned.value, key, "the result")
}

impl State {
    fn read(run: &Run, returned: &Returned) -> Result<Self, Fault> {
        let center = |row: &Value| {
            shape::numbers(&shape::list_of(run.points.width(), row, "each center")?, "a center")
        };
        let centers = shape::list_of(run.initial.len(), &field(returned, "centers")?, "\"centers\"")?;
        let labels = shape::list_of(run.points.len(), &field(returned, "labels")?, "\"labels\"")?;
        let label = |label: i64| {
            let known = usize::try_from(label).ok().filter(|label| *label < centers.len());
            known.ok_or_else(|| Fault::new(format!("{label} is no center's label; labels count from 0.")))
        };
        Ok(Self {
            labels: shape::whole_numbers(&labels, "\"labels\"")?
                .into_iter()
                .map(label)
                .collect::<Result<_, _>>()?,
            centers: centers.iter().map(center).collect::<Result<_, _>>()?,
        })
    }

    fn has_center(&self, index: usize, expected: &[f64]) -> bool {
        self.centers[index].iter().zip(expected).all(|(got, expected)| computed_equal(*got, *expected))
    }

    fn has_centers(&self, expected: &Matrix) -> bool {
        expected.rows().enumerate().all(|(index, row)| self.has_center(index, row))
    }

    /// Passes when this is where the run should end.
    fn ends(&self, run: &Run, wrong_centers: &str) -> Result<(), Fault> {
        let labels = assign(&run.points, run.end());
        let broke = if !self.has_centers(run.end()) {
            wrong_centers.to_owned()
        } else if let Some(point) = (0..labels.len()).find(|point| labels[*point] != self.labels[*point]) {
            format!("Point {point} has label {}, and should have {}.", self.labels[point], labels[point])
        } else {
            return Ok(());
        };
        let centers = run.end().rows().map(<[f64]>::to_vec).collect();
        Err(Fault::new(broke).expecting(Value::dict([("centers", centers), ("labels", labels.into())])))
    }
}

pub fn update(run: &Run, returned: &Returned) -> Result<(), Fault> {
    State::read(run, returned)?
        .ends(run, "These are not the centers at which assigning and updating converges.")?;
    unchanged(&run.args, returned)
}

pub fn bounded(run: &Run, returned: &Returned) -> Result<(), Fault> {
    let state = State::read(run, returned)?;
    let reached =
        run.cycles.iter().position(|cycle| state.has_centers(&cycle.centers)).map(|cycle| cycle + 1);
    let due = count(run.steps, "cycle");
    let broke = match reached {
        Some(cycles) => format!("It should stop after {due}, and these are the centers after {cycles}."),
        None => format!("These are not the centers after {due}."),
    };
    let is_stale = reached == Some(run.steps) && state.labels == run.cycles[run.steps - 1].labels;
    let ran_on = reached.is_some_and(|cycles| cycles >= run.moving_cycles());
    state
        .ends(run, &broke)
        .map_err(|fault| fault.named_if(ran_on, "ignored-steps").named_if(is_stale, "stale-labels"))
}

pub fn ties(run: &Run, returned: &Returned) -> Result<(), Fault> {
    let state = State::read(run, returned)?;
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

pub fn empty_cluster(run: &Run, returned: &Returned) -> Result<(), Fault> {
    let moved = |broke: String| Fault::new(broke).named("empty-cluster-moved");
    let centers = shape::list(&field(returned, "centers")?, "\"centers\"")?;
    if (1..run.initial.len()).contains(&centers.len()) {
        return Err(moved(format!("Only {} of the {} centers came back.", centers.len(), run.initial.len())));
    }
    let last_labels = assign(&run.points, run.end());
    for index in (0..centers.len().min(run.initial.len())).filter(|index| !last_labels.contains(index)) {
        let place = Value::from(run.end().row(index).to_vec());
        if !shape::conform(&centers[index], &place, false, "")
            .is_ok_and(|center| shape::is_close(&center, &place))
        {
            // A center in the wrong form is a matter of shape, unless the others are in the right one.
            if State::read(run, returned).is_ok() || centers[index].leaves().contains(&&Value::None) {
                return Err(moved(format!(
                    "Center {index} ends with no points, and should have stayed at {place}."
                )));
            }
        }
    }
    State::read(run, returned)?
        .ends(run, "A cluster is empty for a while, and the run ends at the wrong centers.")
}

pub fn objective(run: &Run, returned: &Returned) -> Result<(), Fault> {
    let state = State::read(run, returned)?;
    let sse = shape::number(&field(returned, "sse")?, "\"sse\"")?;
    let history = shape::numbers(&shape::list(&field(returned, "history")?, "\"history\"")?, "\"history\"")?;
    let distances = run
        .points
        .rows()
        .zip(&state.labels)
        .map(|(point, label)| squared_distance(point, &state.centers[*label]));
    let distances: Vec<f64> = distances.collect();
    let true_sse: f64 = distances.iter().sum();
    if !computed_equal(sse, true_sse) {
        let broke = format!(
            "\"sse\" is {}, and the returned labels and centers give {}.",
            format_number(sse),
            format_number(true_sse)
        );
        return Err(name_measure(Fault::new(broke), run, sse, &[distances]));
    }
    check_history(run, &history)
}

/// Names the wrong measure that gives `got` from one of these lists of squared distances.
fn name_measure(fault: Fault, run: &Run, got: f64, candidates: &[Vec<f64>]) -> Fault {
    let gives = |measure: &dyn Fn(&[f64]) -> f64| {
        candidates.iter().any(|squares| computed_equal(got, measure(squares)))
    };
    let mean_over = |count: usize| gives(&|squares| squares.iter().sum::<f64>() / count as f64);
    fault
        .named_if(gives(&|squares| squares.iter().map(|square| square.sqrt()).sum()), "unsquared-distances")
        .named_if(
            mean_over(run.points.len()) || mean_over(run.points.len() * run.points.width()),
            "mean-not-sum",
        )
}

fn check_history(run: &Run, history: &[f64]) -> Result<(), Fault> {
    // An entry may be measured before or after the points are reassigned.
    let labellings = |cycle: usize| {
        let cycle = &run.cycles[cycle.min(run.cycles.len() - 1)];
        ([cycle.labels.clone(), assign(&run.points, &cycle.centers)], &cycle.centers)
    };
    let is_true = |cycle: usize| {
        let (labellings, centers) = labellings(cycle);
        labellings
            .iter()
            .any(|labels| computed_equal(history[cycle], squared_error(&run.points, labels, centers)))
    };
    let (fewest, most) = (run.moving_cycles().min(run.steps), run.steps);
    let rises = history.windows(2).any(|pair| pair[1] > pair[0] && !computed_equal(pair[1], pair[0]));
    let fault = if let Some(cycle) = (0..history.len().min(most)).find(|cycle| !is_true(*cycle)) {
        let (labellings, centers) = labellings(cycle);
        let broke = format!(
            "history[{cycle}] is {}, and the objective after that cycle's update is {}.",
            format_number(history[cycle]),
            format_number(squared_error(&run.points, &labellings[0], centers))
        );
        let squares = labellings.map(|labels| {
            run.points
                .rows()
                .zip(labels)
                .map(|(point, label)| squared_distance(point, centers.row(label)))
                .collect()
        });
        name_measure(Fault::new(broke), run, history[cycle], &squares)
    } else if !(fewest..=most).contains(&history.len()) {
        let due =
            if history.len() < fewest { format!("at least {fewest}") } else { format!("at most {most}") };
        Fault::new(format!(
            "\"history\" has length {}; with an entry per cycle it should be {due}.",
            history.len()
        ))
    } else {
        return Ok(());
    };
    Err(fault.named_if(rises, "objective-increased"))
}
