//! The `regression` rule: a band around the baseline, as wide as this test's own noise calls for.

mod scale;

use self::scale::Axis;
pub(crate) use self::scale::Scale;
use crate::Baseline;
use crate::baseline::{BASELINE_RUNS, Past, present_level};

pub(crate) const LEAST_RUNS: usize = 5;
const LEAST_CHANGE: f64 = 0.03;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Settings {
    pub scale: Scale,
    pub lower_is_worse: bool,
    /// The smallest change that matters: in the value's own unit, and as a fraction.
    pub floor: f64,
    pub least_change: Option<f64>,
    pub confirm: u32,
    /// How many criteria share the budget of false alarms.
    pub sharing: usize,
}

/// The baseline, and the value beyond which a run is suspect. `past` is oldest first.
pub(crate) fn band(past: &[Past], settings: &Settings) -> Option<(Baseline, f64)> {
    let (axis, noise) = learn(past, settings)?;
    let least = |value| axis.distance(value, settings.least_change.unwrap_or(LEAST_CHANGE), settings.floor);
    let near = |a: f64, b: f64| (axis.place(a) - axis.place(b)).abs() <= least(b).max(3.0 * noise);
    let level = present_level(past, near);
    let middle = median(level.iter().take(BASELINE_RUNS).map(|run| run.value).collect())?;
    let baseline =
        Baseline::weighted(&level, |value| near(value, middle)).or_else(|| Baseline::weighted(&level, |_| true))?;
    let factor = [3.0, 2.5, 1.75][settings.confirm.min(2) as usize] + 0.5 * (settings.sharing.max(1) as f64).ln();
    let limit = axis.value(axis.place(baseline.value) + least(baseline.value).max(factor * noise));
    Some((Baseline { noise: Some(noise), factor: Some(factor), ..baseline }, limit))
}

/// The level of runs 11 to 30 back and that of the last five, if four of those five are clearly worse.
pub(crate) fn drift(past: &[Past], value: f64, settings: &Settings) -> Option<(f64, f64)> {
    let (axis, noise) = learn(past, settings)?;
    let values: Vec<_> =
        [value].into_iter().chain(present_level(past, |_, _| false).iter().map(|run| run.value)).collect();
    let then = median(values.get(10..values.len().min(30)).filter(|older| older.len() >= LEAST_RUNS)?.to_vec())?;
    let margin = axis.distance(then, 0.05, settings.floor).max(2.0 * noise);
    let worse = values[..5].iter().filter(|&&value| axis.place(value) - axis.place(then) > margin).count();
    (worse >= 4).then_some((then, median(values[..5].to_vec())?))
}

fn learn(past: &[Past], settings: &Settings) -> Option<(Axis, f64)> {
    let values: Vec<_> = past.iter().map(|run| run.value).collect();
    let axis = Axis::new(settings.scale, &values, settings.lower_is_worse);
    let steps: Vec<_> =
        values.windows(2).rev().take(30).map(|pair| (axis.place(pair[1]) - axis.place(pair[0])).abs()).collect();
    let widening = 1.0 + 3.0 / steps.len() as f64;
    let noise = median(steps).filter(|_| past.len() >= LEAST_RUNS)? / 0.954 * widening;
    Some((axis, noise.max(axis.least_noise)))
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}
