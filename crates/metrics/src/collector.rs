//! Merges a round's intervals as they arrive, in memory that is flat in the round's length.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::timeline::Timeline;
use crate::{ErrorGroups, Gauge, Interval, Point, Samples, SeriesKey, SeriesSet, names};

/// Everything that one round measured.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Measurements {
    /// The time that `series` covers: the load less its warm-up. Rates per second divide by it.
    pub duration: Duration,
    pub series: SeriesSet,
    /// How much of the declared warm-up ran.
    pub warm_up_duration: Duration,
    pub warm_up: SeriesSet,
    pub timeline: Vec<Point>,
    pub errors: ErrorGroups,
}

#[derive(Debug, Default)]
pub struct Collector {
    declared_warm_up: Duration,
    so_far: Measurements,
    timeline: Timeline,
}

impl Collector {
    pub fn new(warm_up: Duration) -> Self {
        Self { declared_warm_up: warm_up, ..Self::default() }
    }

    /// Takes intervals in the order of time.
    pub fn add(&mut self, interval: &Interval) {
        let so_far = &mut self.so_far;
        so_far.warm_up_duration = interval.end.min(self.declared_warm_up);
        so_far.duration = interval.end.saturating_sub(self.declared_warm_up);
        so_far.series.merge(&interval.series);
        so_far.warm_up.merge(&interval.warm_up);
        so_far.errors.merge(&interval.errors);
        let set = if so_far.duration.is_zero() { &mut so_far.warm_up } else { &mut so_far.series };
        set.add(SeriesKey::new(names::VUS), Samples::Gauge(Gauge::of(interval.vus as f64)));
        self.timeline.add(interval);
    }

    /// The measured series so far, without the cost of a copy.
    pub fn series(&self) -> &SeriesSet {
        &self.so_far.series
    }

    pub fn measurements(&self) -> Measurements {
        Measurements { timeline: self.timeline.points(), ..self.so_far.clone() }
    }
}
