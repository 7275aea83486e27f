//! How far back the present level reaches, and how bad its ordinary runs get.

use super::scale::Axis;
use super::{LEAST_RUNS, median};
use crate::baseline::{Past, Role};

/// An improvement is the new level once it has lasted this long. Anything shorter may be luck.
const LASTING: usize = 12;
/// Of the [`LASTING`] runs before an improvement, this many must be clearly worse than all of it but one.
const CLEARLY_WORSE: usize = 9;
/// A value that came and went this often is one of the speeds of the host.
const RECURRING: usize = 3;
/// A host's speeds differ by less than this ratio, or this many tolerances. A wider gap is a regression each time.
const WIDEST_RATIO: f64 = 1.75;
const WIDEST_TOLERANCES: f64 = 3.0;

/// How many runs of `level`, which is newest first, came since the latest lasting improvement.
pub(super) fn since_improvement(level: &[Past], axis: &Axis, tolerance: f64) -> usize {
    let places: Vec<_> = level.iter().map(|run| axis.place(run.value)).collect();
    let starts_improvement = |&age: &usize| {
        let (after, before) = (&places[age - LASTING..age], &places[age..places.len().min(age + LASTING)]);
        if before[0] - after[0].max(after[LASTING - 1]) <= tolerance {
            return false;
        }
        let mut after = after.to_vec();
        after.sort_unstable_by(f64::total_cmp);
        let worse = before.iter().filter(|&&place| place - after[LASTING - 2] > tolerance).count();
        before.len() >= LEAST_RUNS && worse * LASTING >= CLEARLY_WORSE * before.len()
    };
    (LASTING..level.len()).find(starts_improvement).unwrap_or(level.len())
}

/// The worst value at this level, once its odd runs are set aside, or a worse one that keeps coming back.
pub(super) fn ceiling(past: &[Past], level: &[Past], axis: &Axis, tolerance: f64, odd_one_in: usize) -> Option<f64> {
    let mut values: Vec<_> = level.iter().map(|run| run.value).collect();
    values.sort_unstable_by(|a, b| axis.worst_first(*a, *b));
    let ordinary = *values.get(if values.len() < LEAST_RUNS { 0 } else { values.len().div_ceil(odd_one_in) })?;
    let middle = values[values.len() / 2];
    let spells = if level[0].role == Role::Pinned {
        Vec::new()
    } else {
        slow_spells(past, axis, axis.place(middle) + tolerance)
    };
    let recurs = |&value: &f64| {
        spells.iter().filter(|&&other| (axis.place(other) - axis.place(value)).abs() <= tolerance).count() >= RECURRING
    };
    let is_near = |&value: &f64| {
        value.max(middle) < value.min(middle) * WIDEST_RATIO
            || axis.place(value) - axis.place(middle) < WIDEST_TOLERANCES * tolerance
    };
    spells.iter().copied().filter(is_near).filter(recurs).chain([ordinary]).min_by(|a, b| axis.worst_first(*a, *b))
}

/// The median of each spell that has ended, of runs that regressed or lie beyond `threshold`. One odd run that failed nothing is no spell.
fn slow_spells(past: &[Past], axis: &Axis, threshold: f64) -> Vec<f64> {
    let is_slow = |run: &Past| run.role == Role::Regressed || axis.place(run.value) > threshold;
    let ended = &past[..past.iter().rposition(|run| !is_slow(run)).unwrap_or(0)];
    let spells = ended
        .split(|run| !is_slow(run))
        .filter(|spell| spell.len() > 1 || spell.iter().any(|run| run.role == Role::Regressed));
    spells.filter_map(|spell| median(spell.iter().map(|run| run.value).collect())).collect()
}
