//! How much a test's value moves by itself.

use super::scale::Axis;
use crate::baseline::{Past, Role};

/// For normal noise, the mean of the smaller four fifths of the differences, in deviations.
const TRIMMED_DIFFERENCE: f64 = 0.79;
/// A difference is a leap if it is this large a change, and this many deviations of the runs that joined.
const LEAST_LEAP: f64 = 0.15;
const LEAP_DEVIATIONS: f64 = 8.0;
/// In a longer history, trimming removes a few leaps, and more than a few are how its host behaves.
const SHORT_HISTORY: usize = 30;
const LEAST_ROUNDING_STEPS: usize = 3;

/// The deviation from run to run, of at least five runs.
///
/// It comes from the differences between consecutive runs, so a lasting shift adds only one large one. A short history
/// has too few differences to trim several shifts away, so a leap into or out of a regression is left out first.
pub(super) fn deviation(runs: &[Past], axis: &Axis, floor: f64) -> f64 {
    let difference = |pair: &[Past]| (axis.place(pair[1].value) - axis.place(pair[0].value)).abs();
    let is_ordinary = |pair: &&[Past]| pair.iter().all(|run| run.role == Role::Joined);
    let calm = trimmed(runs.windows(2).filter(is_ordinary).map(difference).collect());
    let calm = calm.filter(|_| runs.len() <= SHORT_HISTORY);
    let is_leap = |pair: &[Past]| {
        let least = axis.distance(pair[0].value.min(pair[1].value), LEAST_LEAP, floor).max(axis.chance);
        calm.is_some_and(|calm| difference(pair) > least.max(LEAP_DEVIATIONS * calm))
    };
    trimmed(runs.windows(2).filter(|pair| is_ordinary(pair) || !is_leap(pair)).map(difference).collect())
        .unwrap_or_default()
}

/// `None` of fewer than three. Their mean, unlike their median, is not zero when most runs round to the same value.
fn trimmed(mut differences: Vec<f64>) -> Option<f64> {
    differences.sort_unstable_by(f64::total_cmp);
    let count = differences.len();
    // One odd run makes two large differences.
    let kept = &differences[..count.saturating_sub((count / 5).max(2))];
    let mean = (!kept.is_empty()).then(|| kept.iter().sum::<f64>() / kept.len() as f64)?;
    Some(mean / TRIMMED_DIFFERENCE * (1.0 + 3.0 / count as f64))
}

/// The size of one step, if the values are rounded so coarsely that most runs repeat the one before.
pub(super) fn rounding_step(level: &[Past]) -> Option<f64> {
    let steps = level.windows(2).map(|pair| (pair[1].value - pair[0].value).abs()).filter(|step| *step > 0.0);
    let is_rounded = (LEAST_ROUNDING_STEPS..level.len() / 2).contains(&steps.clone().count());
    steps.reduce(f64::min).filter(|_| is_rounded)
}
