//! How far back the present level reaches, and how bad its ordinary runs get.

use super::LEAST_RUNS;
use super::scale::Axis;
use crate::baseline::{Past, Role};

/// An improvement is the new level once it has lasted this long. Anything shorter may be luck.
const LASTING: usize = 12;
/// Of the [`LASTING`] runs before an improvement, this many must be clearly worse than all of it but one.
const CLEARLY_WORSE: usize = 9;
/// A value that came and went this often is one of the speeds of the host.
const RECURRING: usize = 3;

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

/// The worst value at this level, once the worst tenth of its runs is set aside, or a worse one that keeps coming back.
pub(super) fn ceiling(past: &[Past], level: &[Past], axis: &Axis, tolerance: f64) -> Option<f64> {
    let mut values: Vec<_> = level.iter().map(|run| run.value).collect();
    values.sort_unstable_by(|a, b| axis.worst_first(*a, *b));
    let ordinary = *values.get(if values.len() < LEAST_RUNS { 0 } else { values.len().div_ceil(10) })?;
    let streaks = if level[0].role == Role::Pinned { Vec::new() } else { ended_streaks(past, level.len()) };
    let recurs = |&value: &f64| {
        streaks.iter().filter(|&&other| (axis.place(other) - axis.place(value)).abs() <= tolerance).count() >= RECURRING
    };
    streaks.iter().copied().filter(recurs).chain([ordinary]).min_by(|a, b| axis.worst_first(*a, *b))
}

/// The last value of each streak of regressions that lies between two of the level's `runs`.
fn ended_streaks(past: &[Past], runs: usize) -> Vec<f64> {
    let mut joined = 0;
    let within_level = past.windows(2).rev().take_while(|pair| {
        joined += usize::from(pair[1].role != Role::Regressed);
        joined < runs && pair[1].role != Role::Accepted
    });
    let ended = within_level.filter(|pair| pair[0].role == Role::Regressed && pair[1].role == Role::Joined);
    ended.map(|pair| pair[0].value).collect()
}
