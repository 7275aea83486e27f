//! One thread's samples since it last handed them over. Recording takes no lock and hashes nothing.

use std::mem;
use std::time::Duration;

use hdrhistogram::Histogram;
use indexmap::IndexMap;

use crate::timing::{Totals, histogram};
use crate::{Gauge, Kind, Rate, Samples, SeriesKey, SeriesSet, Timing};

/// Series that a test names itself (checks and custom metrics), beyond which new ones only count in the totals.
pub const MAX_SERIES: usize = 10_000;

/// A timing keeps this many samples in a list before it pays for a histogram, so quiet series stay small.
const LISTED_SAMPLES: usize = 2048;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SeriesId(u32);

#[derive(Default)]
pub struct Recorder {
    /// For each series, its measured samples and those of the warm-up.
    series: IndexMap<SeriesKey, [Cell; 2]>,
    named_by_test: usize,
    warming_up: bool,
}

enum Cell {
    Counter(Option<f64>),
    Gauge(Option<Gauge>),
    Rate(Rate),
    Timing(Box<TimingCell>),
}

#[derive(Default)]
struct TimingCell {
    totals: Totals,
    /// Most samples of the connecting and TLS phases are zero.
    zeros: u64,
    listed: Vec<(u64, u64)>,
    overflow: Option<Box<Histogram<u32>>>,
}

impl Recorder {
    /// The series with this key, made on first use.
    pub fn series(&mut self, key: SeriesKey, kind: Kind) -> SeriesId {
        let entry = self.series.entry(key);
        let id = SeriesId(entry.index() as u32);
        entry.or_insert_with(|| [Cell::new(kind), Cell::new(kind)]);
        id
    }

    /// Like [`Self::series`], for names that a test chooses. Past [`MAX_SERIES`] it gives the metric's bare series.
    pub fn limited_series(&mut self, key: SeriesKey, kind: Kind) -> SeriesId {
        if self.series.contains_key(&key) {
            return self.series(key, kind);
        }
        self.named_by_test += 1;
        self.series(if self.named_by_test > MAX_SERIES { SeriesKey::new(key.metric) } else { key }, kind)
    }

    /// Says where the samples that follow belong.
    #[inline]
    pub fn set_warming_up(&mut self, warming_up: bool) {
        self.warming_up = warming_up;
    }

    #[inline]
    pub fn add(&mut self, id: SeriesId, amount: f64) {
        if let Cell::Counter(sum) = self.cell(id) {
            *sum.get_or_insert(0.0) += amount;
        }
    }

    pub fn set(&mut self, id: SeriesId, value: f64) {
        if let Cell::Gauge(gauge) = self.cell(id) {
            gauge.get_or_insert(Gauge::of(value)).merge(&Gauge::of(value));
        }
    }

    #[inline]
    pub fn mark(&mut self, id: SeriesId, hit: bool) {
        if let Cell::Rate(rate) = self.cell(id) {
            rate.hits += u64::from(hit);
            rate.total += 1;
        }
    }

    #[inline]
    pub fn time(&mut self, id: SeriesId, duration: Duration) {
        if let Cell::Timing(timing) = self.cell(id) {
            timing.record(duration.as_secs().saturating_mul(1_000_000) + u64::from(duration.subsec_micros()));
        }
    }

    /// Empties the recorder into its measured series and those of the warm-up.
    pub fn take(&mut self) -> (SeriesSet, SeriesSet) {
        let mut sets = [SeriesSet::default(), SeriesSet::default()];
        for (key, cells) in &mut self.series {
            for (cell, set) in cells.iter_mut().zip(&mut sets) {
                if let Some(samples) = cell.take() {
                    set.add(key.clone(), samples);
                }
            }
        }
        sets.into()
    }

    #[inline]
    fn cell(&mut self, id: SeriesId) -> &mut Cell {
        &mut self.series[id.0 as usize][usize::from(self.warming_up)]
    }
}

impl Cell {
    fn new(kind: Kind) -> Self {
        match kind {
            Kind::Counter => Self::Counter(None),
            Kind::Gauge => Self::Gauge(None),
            Kind::Rate => Self::Rate(Rate::default()),
            Kind::Timing => Self::Timing(Box::default()),
        }
    }

    fn take(&mut self) -> Option<Samples> {
        match self {
            Self::Counter(sum) => sum.take().map(Samples::Counter),
            Self::Gauge(gauge) => gauge.take().map(Samples::Gauge),
            Self::Rate(rate) => (rate.total > 0).then(|| Samples::Rate(mem::take(rate))),
            Self::Timing(timing) => {
                (timing.totals.count > 0).then(|| Samples::Timing(mem::take(&mut **timing).finish()))
            }
        }
    }
}

impl TimingCell {
    #[inline]
    fn record(&mut self, micros: u64) {
        self.totals.add(micros);
        if micros == 0 {
            self.zeros += 1;
        } else if self.listed.len() < LISTED_SAMPLES {
            self.listed.push((micros, 1));
        } else {
            let overflow = self.overflow.get_or_insert_with(|| Box::new(histogram()));
            if overflow.record(micros).is_err() {
                overflow.saturating_record(micros);
            }
        }
    }

    fn finish(self) -> Timing {
        let mut counts = self.listed;
        counts.extend((self.zeros > 0).then_some((0, self.zeros)));
        if let Some(overflow) = self.overflow {
            let buckets = overflow.iter_recorded();
            counts.extend(buckets.map(|bucket| (bucket.value_iterated_to(), u64::from(bucket.count_at_value()))));
        }
        Timing::from_counts(counts, self.totals)
    }
}
