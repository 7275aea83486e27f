//! What was measured in one stretch of a round, usually a second.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{ErrorGroups, SeriesSet};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Interval {
    /// Both count from the start of the load. A sample belongs to the interval in which it ended.
    pub start: Duration,
    pub end: Duration,
    pub series: SeriesSet,
    /// Samples of requests and iterations that began in the warm-up: shown, never judged.
    pub warm_up: SeriesSet,
    pub errors: ErrorGroups,
    /// The most VUs that were active in it.
    pub vus: u64,
}

impl Interval {
    /// Adds what another thread or shard measured over the same stretch.
    pub fn join(&mut self, other: &Self) {
        self.start = self.start.min(other.start);
        self.end = self.end.max(other.end);
        self.series.merge(&other.series);
        self.warm_up.merge(&other.warm_up);
        self.errors.merge(&other.errors);
        self.vus += other.vus;
    }
}
