//! Inputs for the k-means checks. Each family tests one check's subject and avoids the others', and no
//! verdict depends on round-off.

use crate::reference::kmeans::{Cycle, assign, cycles};
use crate::reference::matrix::{Matrix, squared_distance};
use crate::reference::random::Stream;
use crate::value::Value;

const DEFAULT_STEPS: usize = 50;
/// Longer runs would fail a student who ignores `steps` in more parts than the one about it.
const MAX_CYCLES: usize = 8;
const LEAST_MOVE: f64 = 0.1;

type Points = Vec<Vec<f64>>;

/// A call, with the reference's run to convergence.
pub struct Run {
    pub args: Vec<Value>,
    pub points: Matrix,
    pub initial: Matrix,
    pub steps: usize,
    pub cycles: Vec<Cycle>,
    /// See [`crate::run::call::Call::is_listed`].
    pub is_listed: bool,
}

fn matrix(rows: &[Vec<f64>]) -> Matrix {
    Matrix::from_rows(rows).expect("generated rows have one width")
}

fn is_whole(matrix: &Matrix) -> bool {
    matrix.values().iter().all(|value| value.fract() == 0.0)
}

fn argument(matrix: &Matrix, as_ints: bool) -> Value {
    let cell = |value: &f64| if as_ints { Value::whole_if_exact(*value) } else { Value::Float(*value) };
    matrix.rows().map(|row| row.iter().map(cell).collect::<Value>()).collect()
}

impl Run {
    fn new(points: &[Vec<f64>], initial: &[Vec<f64>]) -> Self {
        let (points, initial) = (matrix(points), matrix(initial));
        let cycles = cycles(&points, &initial, 2 * DEFAULT_STEPS);
        Self { args: Vec::new(), points, initial, steps: DEFAULT_STEPS, cycles, is_listed: true }
    }

    fn called_with(self, steps: Option<usize>) -> Self {
        let matrices = [&self.points, &self.initial].map(|matrix| argument(matrix, is_whole(matrix)));
        let args = matrices.into_iter().chain(steps.map(Value::from)).collect();
        Self { args, steps: steps.unwrap_or(DEFAULT_STEPS), ..self }
    }

    /// Passes the starts as floats. NumPy truncates means stored in an int array, which should not fail every part.
    fn with_float_starts(mut self) -> Self {
        self.args[1] = argument(&self.initial, false);
        self
    }

    pub fn with_centers_reversed(&self) -> Self {
        let rows = |matrix: &Matrix| matrix.rows().map(<[f64]>::to_vec).collect::<Points>();
        Self::new(&rows(&self.points), &rows(&self.initial).into_iter().rev().collect::<Points>())
    }

    /// The cycles in which a center moves.
    pub fn moving_cycles(&self) -> usize {
        self.cycles.len() - 1
    }

    /// The centers that the call should return.
    pub fn end(&self) -> &Matrix {
        &self.cycles[self.steps.min(self.cycles.len()) - 1].centers
    }

    /// The centers at the start, and after each cycle.
    pub fn stages(&self) -> impl Iterator<Item = &Matrix> {
        [&self.initial].into_iter().chain(self.cycles.iter().map(|cycle| &cycle.centers))
    }

    /// How far one center moves in each cycle, along the axis on which it moves most.
    fn moves(&self, center: usize) -> impl Iterator<Item = f64> {
        self.stages().zip(self.stages().skip(1)).map(move |(from, to)| {
            let steps = to.row(center).iter().zip(from.row(center)).map(|(to, from)| to - from);
            steps.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
        })
    }

    fn moves_plainly(&self) -> bool {
        let mut moves = (0..self.initial.len()).flat_map(|center| self.moves(center));
        self.moving_cycles() > 0 && moves.all(|step| step == 0.0 || step.abs() >= LEAST_MOVE)
    }

    fn is_clear_of_ties(&self) -> bool {
        self.stages().all(|centers| {
            self.points.rows().zip(assign(&self.points, centers)).all(|(point, nearest)| {
                let least = squared_distance(point, centers.row(nearest)) * 1.002 + 0.02;
                centers
                    .rows()
                    .enumerate()
                    .all(|(other, center)| other == nearest || squared_distance(point, center) > least)
            })
        })
    }

    fn has_empty_cluster(&self) -> bool {
        self.cycles.iter().any(|cycle| (0..self.initial.len()).any(|label| !cycle.labels.contains(&label)))
    }

    fn is_ordinary(&self) -> bool {
        !self.has_empty_cluster() && self.moves_plainly() && self.is_clear_of_ties()
    }

    /// Whether a center rests for a cycle after which the others have more to do.
    fn settles_early(&self, center: usize) -> bool {
        self.moves(center).take(self.moving_cycles().saturating_sub(1)).any(|step| step == 0.0)
    }
}

/// Points and whole-number starts, uniform within `reach` of the origin.
#[derive(Clone, Copy)]
struct Cloud {
    points: usize,
    centers: usize,
    width: usize,
    reach: i64,
    /// Coordinates are multiples of 1/`grain`. It is a power of two, so that even float32 sums them exactly.
    grain: i64,
}

impl Cloud {
    const fn new(points: usize, centers: usize, width: usize, reach: i64, grain: i64) -> Self {
        Self { points, centers, width, reach, grain }
    }

    /// Draws until a run fits. Every caller's condition is met at least once in a few hundred draws, so this ends.
    fn until(self, stream: &mut Stream, least_cycles: usize, is_wanted: impl Fn(&Run) -> bool) -> Run {
        loop {
            let mut rows = |count: usize, grain: i64| -> Points {
                let mut value =
                    || stream.integer(-self.reach * grain, self.reach * grain + 1) as f64 / grain as f64;
                (0..count).map(|_| (0..self.width).map(|_| value()).collect()).collect()
            };
            let run = Run::new(&rows(self.points, self.grain), &rows(self.centers, 1));
            if (least_cycles..=MAX_CYCLES).contains(&run.moving_cycles())
                && is_wanted(&run)
                && run.is_ordinary()
            {
                return run;
            }
        }
    }
}

pub fn converging(mut stream: Stream) -> Vec<Run> {
    let stream = &mut stream;
    let any = |_: &Run| true;
    let heads = |sign: f64| {
        move |run: &Run| (0..2).flat_map(|center| run.moves(center)).all(|step| step * sign >= 0.0)
    };
    let has_twins = |run: &Run| {
        let twin = run.points.row(0);
        run.points.rows().skip(1).any(|point| point == twin) && run.end().rows().all(|center| center != twin)
    };
    let creeps = |run: &Run| (0..2).all(|center| run.moves(center).take(2).any(|step| step.abs() < 0.45));
    let runs = [
        Cloud::new(4, 2, 1, 9, 1).until(stream, 1, |run| !is_whole(run.end())),
        Cloud::new(3, 1, 2, 9, 1).until(stream, 1, any),
        Cloud::new(1, 1, 1, 9, 1).until(stream, 1, any),
        Cloud::new(3, 3, 2, 9, 1).until(stream, 1, any),
        Cloud::new(6, 2, 1, 9, 1).until(stream, 2, has_twins),
        // A stopping rule that forgets the absolute value fails in one direction only.
        Cloud::new(7, 2, 1, 20, 1).until(stream, 3, heads(1.0)),
        Cloud::new(7, 2, 1, 20, 8).until(stream, 3, heads(-1.0)),
        Cloud::new(8, 2, 1, 2, 64).until(stream, 3, creeps),
        Cloud::new(9, 3, 2, 12, 1).until(stream, 3, |run| run.settles_early(0)),
        Cloud::new(9, 3, 2, 12, 8).until(stream, 3, |run| run.settles_early(2)),
        Cloud::new(12, 3, 3, 9, 8).until(stream, 4, any),
        Cloud::new(12, 4, 4, 990, 1).until(stream, 3, any),
    ];
    let steps = |position: usize| if position.is_multiple_of(4) { DEFAULT_STEPS } else { 10 + position };
    runs.into_iter().enumerate().map(|(position, run)| run.called_with(Some(steps(position)))).collect()
}

/// The first cycle moves each center by 1/2048, which takes the boundary across the middle point. A run that
/// stops on a move below 0.001 ends there. One that uses `allclose` goes on, since the centers are below 4.
pub fn barely_moving(mut stream: Stream) -> Run {
    let (nudge, gap) = (1.0 / 2048.0, stream.integer(3, 6) as f64 / 64.0);
    let (middle, direction) = (stream.integer(4, 13) as f64 / 4.0, [1.0, -1.0][stream.below(2)]);
    let place = |offset: f64| vec![middle + direction * offset];
    let points = [-gap, 0.0, gap / 2.0 - nudge].map(place);
    let run = Run::new(&points, &[-gap / 2.0 + nudge, gap / 2.0].map(place));
    Run { is_listed: false, ..run.called_with(Some(10)) }
}

/// Two more cycles would each move the centers, so one cycle too many is not mistaken for convergence.
pub fn stopped_early(mut stream: Stream) -> Vec<Run> {
    let clouds = [
        (Cloud::new(6, 2, 1, 15, 1), 1),
        (Cloud::new(8, 2, 2, 9, 8), 1),
        (Cloud::new(9, 3, 1, 30, 1), 2),
        (Cloud::new(12, 3, 3, 9, 8), 2),
        (Cloud::new(14, 3, 2, 20, 1), 3),
    ];
    clouds
        .map(|(cloud, steps)| {
            cloud.until(&mut stream, steps + 2, |_| true).called_with(Some(steps)).with_float_starts()
        })
        .into()
}

/// A run in which one point changes sides in each cycle, for longer than the default `steps`.
pub fn crawling(mut stream: Stream, hidden: bool) -> Run {
    let steps = if hidden { 11 + stream.below(4) } else { DEFAULT_STEPS };
    loop {
        let reach = stream.integer(700, 990) as f64;
        let mut line = vec![0.0; steps + 6];
        (line[0], line[steps + 5]) = (-reach, reach);
        // Each point belongs between the boundaries that two cycles in a row draw, and those depend on the points.
        for _ in 0..40 {
            let (total, mut left): (f64, f64) = (line.iter().sum(), 0.0);
            let mut boundary = |taken: usize| {
                left += line[taken - 1];
                (left / taken as f64 + (total - left) / (line.len() - taken) as f64) / 2.0
            };
            let boundaries: Vec<f64> = (1..steps + 6).map(&mut boundary).collect();
            for point in 1..steps + 5 {
                let below = if point == 1 { -reach } else { boundaries[point - 2] };
                line[point] = ((below + boundaries[point - 1]) * 4.0).round() / 8.0;
            }
        }
        let points: Points = line.iter().map(|value| vec![*value]).collect();
        let run = Run::new(&points, &[vec![-reach], vec![(line[1] + line[2] + reach).round()]]);
        if run.moving_cycles() >= steps + 2 && run.is_ordinary() {
            return run.called_with(hidden.then_some(steps)).with_float_starts();
        }
    }
}

/// A pattern moved, stretched and shuffled by steps that binary floats take exactly. Some gain an axis
/// on which all the points agree. Where the starts are whole numbers, so is every mean.
fn disguised(stream: &mut Stream, position: usize, points: &[&[i8]], initial: &[&[i8]]) -> Run {
    let (scales, offset) = if position % 3 == 2 { ([0.5, 1.5], 0.25) } else { ([2.0, 4.0], 0.0) };
    let scale = scales[stream.below(2)];
    let shifts = [(); 2].map(|()| stream.integer(1, 30) as f64 + offset);
    let width = points[0].len().max(1 + position % 2);
    let place = |rows: &[&[i8]]| -> Points {
        let value =
            |row: &[i8], axis: usize| f64::from(row.get(axis).copied().unwrap_or(0)) * scale + shifts[axis];
        rows.iter().map(|row| (0..width).map(|axis| value(row, axis)).collect()).collect()
    };
    let mut points = place(points);
    stream.shuffle(&mut points);
    Run::new(&points, &place(initial)).called_with(Some(10))
}

type Pattern = (&'static [&'static [i8]], &'static [&'static [i8]]);

fn disguise_all(mut stream: Stream, patterns: &[Pattern]) -> Vec<Run> {
    patterns
        .iter()
        .enumerate()
        .map(|(position, (points, initial))| disguised(&mut stream, position, points, initial))
        .collect()
}

/// The tie decides where each run ends. No cluster has over two points, so every mean is exact.
pub fn tied(stream: Stream) -> Vec<Run> {
    let patterns: [Pattern; 8] = [
        (&[&[0], &[2], &[4]], &[&[0], &[4]]),
        (&[&[0], &[2], &[4]], &[&[4], &[0]]),
        // The tie arises after an update: for a point of the later cluster, then for one of the earlier.
        (&[&[0], &[2], &[6]], &[&[0], &[3]]),
        (&[&[0], &[2], &[6]], &[&[3], &[0]]),
        (&[&[-10], &[0], &[2], &[4]], &[&[-9], &[4], &[0]]),
        (&[&[0, 0], &[3, 0], &[-3, 0], &[0, 3]], &[&[0, 2], &[2, 0], &[-2, 0]]),
        (&[&[0, 0], &[3, 0], &[-3, 0], &[0, 3]], &[&[2, 0], &[-2, 0], &[0, 2]]),
        // The tie is still there for the last labels.
        (&[&[0], &[2], &[3]], &[&[0], &[5]]),
    ];
    disguise_all(stream, &patterns)
}

pub fn emptying(stream: Stream) -> Vec<Run> {
    let patterns: [Pattern; 6] = [
        (&[&[1], &[2], &[6], &[7]], &[&[0], &[5], &[40]]),
        (&[&[1], &[2], &[6], &[7]], &[&[40], &[0], &[5]]),
        (&[&[1], &[2], &[6], &[7]], &[&[0], &[40], &[5]]),
        // The middle center moves, and then loses both its points.
        (&[&[0], &[2], &[10], &[12]], &[&[-2], &[5], &[17]]),
        (&[&[0], &[1], &[5]], &[&[30], &[1], &[50]]),
        // The first center has no points at first, and wins some later.
        (&[&[0], &[1], &[9], &[20]], &[&[-4], &[2]]),
    ];
    disguise_all(stream, &patterns)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_family_holds_its_own_difficulty_and_no_other() {
        for seed in 0..20 {
            let stream = || Stream::new(&[&seed.to_string()]);
            let mut all = Vec::new();
            for run in tied(stream()) {
                let mirrored = run.with_centers_reversed();
                assert!(!run.is_clear_of_ties() && !run.has_empty_cluster() && !mirrored.has_empty_cluster());
                let last = run.initial.len() - 1;
                assert!((0..=last).any(|index| run.end().row(index) != mirrored.end().row(last - index)));
                all.push(run);
            }
            for run in emptying(stream()) {
                assert!(run.is_clear_of_ties() && run.has_empty_cluster());
                all.push(run);
            }
            for run in stopped_early(stream())
                .into_iter()
                .chain([true, false].map(|hidden| crawling(stream(), hidden)))
            {
                assert!(run.moving_cycles() >= run.steps + 2);
                all.push(run);
            }
            all.extend(
                converging(stream()).into_iter().inspect(|run| assert!(run.moving_cycles() + 2 <= run.steps)),
            );
            for run in all {
                assert!(
                    run.moves_plainly()
                        && run.stages().flat_map(Matrix::rows).flatten().all(|x| x.abs() <= 1000.0)
                );
            }
        }
    }
}
