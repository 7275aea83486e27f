//! A distribution of durations that merges exactly: only the buckets that hold something are kept.

use std::sync::LazyLock;
use std::time::Duration;

use hdrhistogram::Histogram;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const MICROS_PER_MILLI: f64 = 1000.0;

/// Lends its bucket boundaries to timings that never needed a histogram of their own.
static SCALE: LazyLock<Histogram<u32>> = LazyLock::new(histogram);

/// Microseconds to three significant digits, growing to whatever range it meets.
pub(crate) fn histogram() -> Histogram<u32> {
    Histogram::new(3).expect("three digits are within hdrhistogram's range")
}

/// Stored in microseconds, answered in milliseconds. Count, mean, deviation and extremes are exact;
/// percentiles are right to 0.1%.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// Each bucket's lowest value and count, in rising order.
    buckets: Vec<(u64, u64)>,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub count: u64,
    sum: f64,
    squares: f64,
    min: u64,
    max: u64,
}

impl Totals {
    #[inline]
    pub fn add(&mut self, micros: u64) {
        let value = micros as f64;
        self.merge(&Self { count: 1, sum: value, squares: value * value, min: micros, max: micros });
    }

    #[inline]
    fn merge(&mut self, other: &Self) {
        if other.count == 0 {
            return;
        }
        self.min = if self.count == 0 { other.min } else { self.min.min(other.min) };
        self.max = self.max.max(other.max);
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
    }
}

impl Timing {
    pub fn from_millis(values: impl IntoIterator<Item = f64>) -> Self {
        let mut totals = Totals::default();
        let micros = values.into_iter().map(|value| (value * MICROS_PER_MILLI).round() as u64);
        let counted = micros.inspect(|&value| totals.add(value)).map(|value| (value, 1)).collect();
        Self::from_counts(counted, totals)
    }

    pub(crate) fn from_counts(mut buckets: Vec<(u64, u64)>, totals: Totals) -> Self {
        for (value, _) in &mut buckets {
            *value = SCALE.lowest_equivalent(*value);
        }
        fold_buckets(&mut buckets);
        Self { buckets, totals }
    }

    pub fn merge(&mut self, other: &Self) {
        self.buckets.extend_from_slice(&other.buckets);
        fold_buckets(&mut self.buckets);
        self.totals.merge(&other.totals);
    }

    pub fn count(&self) -> u64 {
        self.totals.count
    }

    pub fn min(&self) -> Option<f64> {
        self.in_millis(self.totals.min as f64)
    }

    pub fn max(&self) -> Option<f64> {
        self.in_millis(self.totals.max as f64)
    }

    pub fn avg(&self) -> Option<f64> {
        self.in_millis(self.totals.sum / self.totals.count as f64)
    }

    /// The population's standard deviation.
    pub fn stddev(&self) -> Option<f64> {
        let count = self.totals.count as f64;
        let variance = self.totals.squares / count - (self.totals.sum / count).powi(2);
        self.in_millis(variance.max(0.0).sqrt())
    }

    /// By nearest rank: the smallest sample with at least `percent` of all samples at or below it.
    pub fn percentile(&self, percent: f64) -> Option<f64> {
        // Without the nudge, 99.9% of 1,000 samples would round up to rank 1,000.
        let rank = (percent * self.totals.count as f64 / 100.0 - 1e-9).ceil() as u64;
        if rank <= 1 {
            return self.min();
        }
        if rank >= self.totals.count {
            return self.max();
        }
        let mut seen = 0;
        let (value, _) = self.buckets.iter().find(|(_, count)| {
            seen += count;
            seen >= rank
        })?;
        self.in_millis((*value).max(self.totals.min) as f64)
    }

    /// Each bucket's lowest value in milliseconds, with its count, in rising order.
    pub fn buckets(&self) -> impl Iterator<Item = (f64, u64)> {
        self.buckets.iter().map(|&(value, count)| (value as f64 / MICROS_PER_MILLI, count))
    }

    pub fn summary(&self) -> TimingSummary {
        TimingSummary {
            count: self.count(),
            min: self.min(),
            avg: self.avg(),
            med: self.percentile(50.0),
            p90: self.percentile(90.0),
            p95: self.percentile(95.0),
            p99: self.percentile(99.0),
            max: self.max(),
            stddev: self.stddev(),
        }
    }

    fn in_millis(&self, micros: f64) -> Option<f64> {
        (self.totals.count > 0).then_some(micros / MICROS_PER_MILLI)
    }
}

/// Sorts, and adds up the counts of equal buckets. The stable sort merges two sorted runs in one pass.
fn fold_buckets(buckets: &mut Vec<(u64, u64)>) {
    buckets.sort_by_key(|&(value, _)| value);
    buckets.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        if same {
            kept.1 += next.1;
        }
        same
    });
}

pub(crate) fn millis(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}

/// A timing in milliseconds. With no samples, everything but the count is null.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TimingSummary {
    pub count: u64,
    pub min: Option<f64>,
    pub avg: Option<f64>,
    pub med: Option<f64>,
    pub p90: Option<f64>,
    pub p95: Option<f64>,
    pub p99: Option<f64>,
    pub max: Option<f64>,
    pub stddev: Option<f64>,
}
