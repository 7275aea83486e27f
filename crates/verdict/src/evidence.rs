//! Reasons not to trust what a round measured.

use loadline_metrics::{Measurements, Timing, names};

use crate::{Ending, Round, Terms, Unit};

pub(crate) const LAG_PERCENTILE: f64 = 95.0;
const TOLERATED_SHARE: f64 = 0.01;
/// Milliseconds of lag, and the share of the latency, over which the generator is the bottleneck.
const TOLERATED_LAG: f64 = 10.0;
const TOLERATED_LAG_SHARE: f64 = 0.25;
/// This many late wake-ups are a hiccup of the machine. In a short run they would be its p(95).
const HICCUPS: u64 = 3;

/// Why not even a failure can be believed.
pub(crate) fn spoilt(terms: &Terms, round: &Round) -> Option<String> {
    match round.ending {
        Ending::WorkerLost => return Some("a worker was lost".into()),
        Ending::Stopped => return Some("the run was stopped before its end".into()),
        _ => {}
    }
    let Measurements { series, warm_up, .. } = &round.measurements;
    let unsent = series.counter(names::GENERATOR_ERRORS) + warm_up.counter(names::GENERATOR_ERRORS);
    if unsent > 0.0 {
        return Some(format!(
            "the generator ran out of descriptors, ports or memory, and could not make {unsent} requests"
        ));
    }
    let lag = lag_at(&lag(round), LAG_PERCENTILE).filter(|_| !terms.is_functional())?;
    let latency = series.timing(names::REQ_DURATION).percentile(LAG_PERCENTILE)?;
    (lag > TOLERATED_LAG && lag > latency * TOLERATED_LAG_SHARE).then(|| {
        let [lag, latency] = [lag, latency].map(|value| Unit::Milliseconds.format(value));
        format!("the generator was the bottleneck: its own lag was {lag} beside a latency of {latency}, both at p(95)")
    })
}

pub(crate) fn lag(round: &Round) -> Timing {
    round.measurements.series.timing(names::GENERATOR_LAG)
}

pub(crate) fn lag_at(lag: &Timing, percent: f64) -> Option<f64> {
    let highest_rank = lag.count().checked_sub(HICCUPS).filter(|&rank| rank > 0)?;
    lag.percentile(percent.min(100.0 * highest_rank as f64 / lag.count() as f64))
}

/// Why a round that failed nothing has not passed either.
pub(crate) fn gap(round: &Round) -> Option<String> {
    let series = &round.measurements.series;
    let over = |part: f64, whole: f64| (part > whole * TOLERATED_SHARE).then(|| format!("{part} of {whole}"));
    let (dropped, hung) = (series.counter(names::DROPPED_ITERATIONS), series.counter(names::HUNG_VUS));
    let vus = series.counter(names::STARTED_VUS) + round.measurements.warm_up.counter(names::STARTED_VUS);
    if round.ending == Ending::Error {
        Some(format!("the run ended in an error: {}", round.error.as_deref().unwrap_or("no cause was given")))
    } else if round.ending == Ending::BreakingPoint {
        Some("the run ended early, at a breaking point".into())
    } else if let Some(share) = over(dropped, dropped + series.counter(names::ITERATIONS)) {
        Some(format!("{share} planned iterations were dropped, so the planned load was not applied"))
    } else {
        over(hung, vus.max(hung)).map(|share| format!("{share} VUs were cut off in a request that had hung"))
    }
}

/// The share of the VUs' time that went into requests, and not into pauses.
pub(crate) fn busy_share(terms: &Terms, measurements: &Measurements) -> f64 {
    let requests = measurements.series.timing(names::REQ_DURATION);
    let busy = requests.avg().unwrap_or_default() * requests.count() as f64;
    let warm_up = measurements.warm_up_duration.as_secs_f64() * 1000.0;
    let points = measurements.timeline.iter();
    let present: f64 = points.map(|point| point.vus as f64 * (point.end - point.start.max(warm_up)).max(0.0)).sum();
    let at_most = terms.outline.max_vus.max(1) as f64 * measurements.duration.as_secs_f64() * 1000.0;
    busy / if present > 0.0 { present } else { at_most }
}
