//! A round's course over time, in a bounded number of points however long it runs.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::timing::millis;
use crate::{Interval, Timing, TimingSummary, names};

pub const MAX_POINTS: usize = 240;

/// One stretch of a round, warm-up included. Times are milliseconds from the start of the load.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = TimelinePoint)]
pub struct Point {
    pub start: f64,
    pub end: f64,
    pub reqs: u64,
    pub failed: u64,
    /// The most VUs that were active.
    pub vus: u64,
    pub duration: TimingSummary,
}

impl Point {
    pub fn of(interval: &Interval) -> Self {
        Stretch::of(interval).point()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Timeline {
    stretches: Vec<Stretch>,
    /// Each stretch holds 2 to this power of intervals.
    doublings: u32,
}

#[derive(Debug, Clone)]
struct Stretch {
    start: Duration,
    end: Duration,
    intervals: u64,
    reqs: u64,
    failed: u64,
    vus: u64,
    duration: Timing,
}

impl Timeline {
    pub fn add(&mut self, interval: &Interval) {
        let stretch = Stretch::of(interval);
        match self.stretches.last_mut() {
            Some(last) if last.intervals < 1 << self.doublings => last.absorb(&stretch),
            _ => self.stretches.push(stretch),
        }
        if self.stretches.len() > MAX_POINTS {
            self.doublings += 1;
            let width = 1 << self.doublings;
            self.stretches.dedup_by(|next, kept| {
                let has_room = kept.intervals < width;
                if has_room {
                    kept.absorb(next);
                }
                has_room
            });
        }
    }

    pub fn points(&self) -> Vec<Point> {
        // A round ends a moment after a whole second. On its own, that sliver would show a wild rate.
        if let [earlier @ .., before, last] = &self.stretches[..]
            && (last.end - last.start) * 2 < before.end - before.start
        {
            let mut joined = before.clone();
            joined.absorb(last);
            return earlier.iter().chain([&joined]).map(Stretch::point).collect();
        }
        self.stretches.iter().map(Stretch::point).collect()
    }
}

impl Stretch {
    fn of(interval: &Interval) -> Self {
        let Interval { start, end, series, warm_up, vus, .. } = interval;
        let mut duration = series.timing(names::REQ_DURATION);
        duration.merge(&warm_up.timing(names::REQ_DURATION));
        Self {
            start: *start,
            end: *end,
            intervals: 1,
            reqs: (series.counter(names::REQS) + warm_up.counter(names::REQS)) as u64,
            failed: series.rate(names::REQ_FAILED).hits + warm_up.rate(names::REQ_FAILED).hits,
            vus: *vus,
            duration,
        }
    }

    fn absorb(&mut self, later: &Self) {
        self.end = later.end;
        self.intervals += later.intervals;
        self.reqs += later.reqs;
        self.failed += later.failed;
        self.vus = self.vus.max(later.vus);
        self.duration.merge(&later.duration);
    }

    fn point(&self) -> Point {
        let Self { reqs, failed, vus, .. } = *self;
        Point { start: millis(self.start), end: millis(self.end), reqs, failed, vus, duration: self.duration.summary() }
    }
}
