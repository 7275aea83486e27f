//! How much a test's value moves by itself.

use super::scale::Axis;
use crate::baseline::Past;

/// For normal noise, the mean of the smaller four fifths of the differences, in deviations.
const TRIMMED_DIFFERENCE: f64 = 0.79;
const LEAST_ROUNDING_STEPS: usize = 3;

/// The deviation from run to run, of at least five values.
///
/// It comes from the differences between consecutive runs, so a lasting shift adds only one large one, and that is
/// set aside. Their mean, unlike their median, is not zero when most runs round to the same value.
pub(super) fn deviation(values: &[f64], axis: &Axis) -> f64 {
    let places: Vec<_> = values.iter().map(|&value| axis.place(value)).collect();
    let mut differences: Vec<_> = places.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    differences.sort_unstable_by(f64::total_cmp);
    let count = differences.len();
    // One odd run makes two large differences.
    let kept = &differences[..count - (count / 5).max(2)];
    kept.iter().sum::<f64>() / kept.len() as f64 / TRIMMED_DIFFERENCE * (1.0 + 3.0 / count as f64)
}

/// The size of one step, if the values are rounded so coarsely that most runs repeat the one before.
pub(super) fn rounding_step(level: &[Past]) -> Option<f64> {
    let steps = level.windows(2).map(|pair| (pair[1].value - pair[0].value).abs()).filter(|step| *step > 0.0);
    let is_rounded = (LEAST_ROUNDING_STEPS..level.len() / 2).contains(&steps.clone().count());
    steps.reduce(f64::min).filter(|_| is_rounded)
}
