//! Sums, means and spreads of at least one number.

/// A sum that carries its own round-off along (Neumaier's method), so long lists lose nothing.
pub fn sum(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let (mut total, mut lost) = (0.0_f64, 0.0);
    for number in numbers {
        let next = total + number;
        lost += if total.abs() >= number.abs() { (total - next) + number } else { (number - next) + total };
        total = next;
    }
    total + lost
}

pub fn mean(numbers: &[f64]) -> f64 {
    sum(numbers.iter().copied()) / numbers.len() as f64
}

/// The squared deviations from the mean, summed and divided by the count less `ddof`.
pub fn variance(numbers: &[f64], ddof: f64) -> f64 {
    let mean = mean(numbers);
    sum(numbers.iter().map(|number| (number - mean) * (number - mean))) / (numbers.len() as f64 - ddof)
}

pub fn median(mut numbers: Vec<f64>) -> f64 {
    let count = numbers.len();
    let (below, &mut middle, _) = numbers.select_nth_unstable_by(count / 2, f64::total_cmp);
    if count % 2 == 1 { middle } else { middle.midpoint(below.iter().copied().fold(f64::MIN, f64::max)) }
}

/// NumPy's default: on the straight line between the two nearest of the sorted numbers.
pub fn percentile(mut numbers: Vec<f64>, percent: f64) -> f64 {
    let place = (numbers.len() - 1) as f64 * percent / 100.0;
    let (_, &mut low, above) = numbers.select_nth_unstable_by(place as usize, f64::total_cmp);
    let high = above.iter().copied().reduce(f64::min).unwrap_or(low);
    low + (high - low) * place.fract()
}
