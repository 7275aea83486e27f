//! The `regression` rule: a run is suspect when it is clearly worse than this test's ordinary runs have been.
//!
//! Real noise is skewed, rounded or has two speeds, so no multiple of a deviation around an average fits it. The band
//! therefore starts from a rank, the worst ordinary run, and the deviation only adds a margin to that.

mod level;
mod noise;
mod scale;

use self::scale::Axis;
pub(crate) use self::scale::Scale;
use crate::Baseline;
use crate::baseline::{BASELINE_RUNS, Past, present_level};

pub(crate) const LEAST_RUNS: usize = 5;
/// A change from the baseline that is smaller than this is never a regression.
const LEAST_CHANGE: f64 = 0.03;
/// The margin over the ceiling is this share of it, plus some deviations.
const LEAST_MARGIN: f64 = 0.02;
const LEAST_DRIFT: f64 = 0.05;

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

impl Settings {
    /// How many deviations go into the margin: more with few runs to go by, and with many criteria to be wrong about.
    fn factor(&self, runs: usize) -> f64 {
        12.0 / (runs + 2) as f64 + self.crowding() * if self.confirm == 0 { 0.9 } else { 0.6 }
    }

    /// One run in this many is not ordinary. Three rounds in a row are seldom all in the worst third by chance.
    fn odd_one_in(&self) -> usize {
        if self.confirm >= 2 { 3 } else { 10 }
    }

    fn least_change(&self) -> f64 {
        self.least_change.unwrap_or(LEAST_CHANGE * (1.0 + 0.5 * self.crowding()))
    }

    fn crowding(&self) -> f64 {
        (self.sharing.max(1) as f64).ln()
    }
}

/// What the earlier runs have shown.
struct Learnt<'a> {
    axis: Axis,
    noise: f64,
    /// The runs at the present level, newest first.
    level: Vec<Past<'a>>,
}

/// The baseline, and the value beyond which a run is suspect. `past` is oldest first.
pub(crate) fn band(past: &[Past], settings: &Settings) -> Option<(Baseline, f64)> {
    let learnt = Learnt::from(past, settings)?;
    let Learnt { axis, noise, ref level } = learnt;
    let middle = median(level.iter().take(BASELINE_RUNS).map(|run| run.value).collect())?;
    let tolerance = tolerance(&axis, noise, middle, settings);
    let is_typical = |value| (axis.place(value) - axis.place(middle)).abs() <= tolerance;
    let baseline = Baseline::weighted(level, is_typical).or_else(|| Baseline::weighted(level, |_| true))?;

    let ceiling = level::ceiling(past, level, &axis, tolerance, settings.odd_one_in())?;
    let factor = settings.factor(level.len());
    let from_ceiling = axis.place(ceiling) + axis.distance(ceiling, LEAST_MARGIN, 0.0) + axis.bounded(factor * noise);
    let least = axis.distance(baseline.value, settings.least_change(), settings.floor).max(axis.chance);
    let from_baseline = axis.place(baseline.value) + least;
    let from_rounding =
        noise::rounding_step(level).map(|step| axis.place(middle) + axis.distance(middle, 0.0, 1.01 * step));
    let limit = axis.value(from_ceiling.max(from_baseline).max(from_rounding.unwrap_or(f64::MIN)));
    Some((Baseline { ceiling: Some(ceiling), noise: Some(noise), factor: Some(factor), ..baseline }, limit))
}

/// The level of the runs 11 to 30 back and that of the last five, if four of those five are clearly worse.
pub(crate) fn drift(past: &[Past], value: f64, settings: &Settings) -> Option<(f64, f64)> {
    let Learnt { axis, noise, level } = Learnt::from(past, settings)?;
    let values: Vec<_> = [value].into_iter().chain(level.iter().map(|run| run.value)).take(30).collect();
    let then = median(values.get(10..).filter(|older| older.len() >= LEAST_RUNS)?.to_vec())?;
    let margin = axis.distance(then, LEAST_DRIFT, settings.floor).max(2.0 * noise).max(axis.chance);
    let worse = values[..5].iter().filter(|&&value| axis.place(value) - axis.place(then) > margin).count();
    (worse >= 4).then_some((then, median(values[..5].to_vec())?))
}

impl<'a> Learnt<'a> {
    fn from(past: &[Past<'a>], settings: &Settings) -> Option<Self> {
        if past.len() < LEAST_RUNS {
            return None;
        }
        let recent = &past[past.len().saturating_sub(crate::History::RECENT)..];
        let axis = Axis::new(settings.scale, past.iter().map(|run| run.value), settings.lower_is_worse);
        let noise = noise::deviation(recent, &axis, settings.floor);
        let tolerance = |value| tolerance(&axis, noise, value, settings);
        let mut level = present_level(past, |a, b| (axis.place(a) - axis.place(b)).abs() <= tolerance(b));
        level.truncate(crate::History::RECENT);
        level.truncate(level::since_improvement(&level, &axis, tolerance(level.first()?.value)));
        Some(Self { axis, noise, level })
    }
}

/// How far from `value` another may lie and still be at the same level.
fn tolerance(axis: &Axis, noise: f64, value: f64, settings: &Settings) -> f64 {
    axis.distance(value, LEAST_CHANGE, settings.floor).max(3.0 * noise).max(axis.chance)
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}
