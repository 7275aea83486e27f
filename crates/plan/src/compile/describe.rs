//! The load and the pacing, in words and in figures.

use std::time::Duration;

use super::workloads::LONGEST_SINGLE_PASS;
use crate::Span;
use crate::model::{Definition, Pause};
use crate::program::{Mix, Shape, Workload};

const MOST_LISTED: usize = 6;

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn rate(per_second: f64) -> String {
    format!("{} iterations/s", (per_second * 1000.0).round() / 1000.0)
}

fn shape(workload: &Workload) -> String {
    let length = Span(workload.shape.duration());
    let is_flat = |ramp: &crate::Ramp| {
        let mut levels = ramp
            .stages
            .iter()
            .map(|stage| stage.target)
            .chain(ramp.stages.first().filter(|first| !first.duration.is_zero()).map(|_| ramp.start));
        levels.all(|level| level == ramp.peak())
    };
    let is_single_pass = workload.mix == Mix::InTurnPerVu && length.0 == LONGEST_SINGLE_PASS;
    match &workload.shape {
        Shape::Vus { ramp, .. } if is_flat(ramp) => format!("{} for {length}", counted(ramp.peak() as u64, "VU")),
        Shape::Vus { ramp, .. } => format!("up to {} over {length}", counted(ramp.peak() as u64, "VU")),
        Shape::Arrivals { ramp, max_vus } if is_flat(ramp) => {
            format!("{} for {length}, on at most {}", rate(ramp.peak()), counted(*max_vus, "VU"))
        }
        Shape::Arrivals { ramp, max_vus } => {
            format!("up to {} over {length}, on at most {}", rate(ramp.peak()), counted(*max_vus, "VU"))
        }
        Shape::PerVuIterations { iterations: 1, .. } if is_single_pass => "once, by 1 VU".to_owned(),
        Shape::PerVuIterations { .. } if is_single_pass => "each scenario once, by 1 VU".to_owned(),
        Shape::PerVuIterations { vus, iterations, .. } => {
            format!("{}, {} each", counted(*vus, "VU"), counted(*iterations, "iteration"))
        }
        Shape::SharedIterations { vus, iterations, .. } => {
            format!("{} shared by {}", counted(*iterations, "iteration"), counted(*vus, "VU"))
        }
    }
}

pub(super) fn load(workloads: &[Workload], names: &[&str]) -> String {
    let phrases = workloads.iter().take(MOST_LISTED).map(|workload| {
        let mut phrase = shape(workload);
        if !workload.start.is_zero() {
            phrase += &format!(", after {}", Span(workload.start));
        }
        match workload.scenarios[..] {
            [(only, _)] if names.len() > 1 => format!("{}: {phrase}", names[only]),
            _ => phrase,
        }
    });
    let more = workloads.len().checked_sub(MOST_LISTED).filter(|more| *more > 0).map(|more| format!("and {more} more"));
    phrases.chain(more).collect::<Vec<_>>().join("; ")
}

pub(super) fn pacing(definition: &Definition) -> String {
    let count = |has: fn(&crate::model::Step) -> bool| definition.all_steps().filter(|step| has(step)).count() as u64;
    let mut phrase = match definition.options.pacing.filter(|pause| !pause.max.0.is_zero()) {
        Some(Pause { min, max }) if min == max => format!("{min} after each request"),
        Some(Pause { min, max }) => format!("{min}-{max} after each request"),
        None => "no pause after a request".to_owned(),
    };
    for (steps, what) in [
        (count(|step| step.pacing.is_some()), "another pause after"),
        (count(|step| step.think_time.is_some()), "think time in"),
    ] {
        if steps > 0 {
            phrase += &format!("; {what} {}", counted(steps, "step"));
        }
    }
    phrase
}

/// There is none if time ends it.
pub(super) fn iterations(shape: &Shape) -> Option<u64> {
    match shape {
        Shape::Vus { .. } | Shape::Arrivals { .. } => None,
        Shape::SharedIterations { iterations, .. } => Some(*iterations),
        Shape::PerVuIterations { vus, iterations, .. } => Some(vus * iterations),
    }
}

/// When the last of the workloads that open the run has levelled off, or else the first later one.
pub(super) fn levels_off_at(workloads: &[Workload]) -> Option<Duration> {
    let level_at = |workload: &Workload| match &workload.shape {
        Shape::Vus { ramp, .. } | Shape::Arrivals { ramp, .. } => Some(workload.start + ramp.levels_off_at()?),
        _ => Some(workload.start),
    };
    let first = workloads.iter().map(|workload| workload.start).min()?;
    let opening = workloads.iter().filter(|workload| workload.start == first).filter_map(level_at).max();
    opening.or_else(|| workloads.iter().filter_map(level_at).min())
}

/// The most that are planned at one time.
pub(super) fn max_vus(workloads: &[Workload]) -> u64 {
    let changes = workloads.iter().flat_map(|workload| {
        let vus = workload.shape.max_vus() as i64;
        [(workload.start, vus), (workload.start + workload.shape.duration(), -vus)]
    });
    let mut changes: Vec<_> = changes.collect();
    changes.sort_unstable();
    let levels = changes.into_iter().scan(0, |level, (_, change)| {
        *level += change;
        Some(*level)
    });
    levels.max().unwrap_or(0) as u64
}
