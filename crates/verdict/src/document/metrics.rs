//! Each metric of a run in a few numbers.

use std::collections::BTreeMap;
use std::time::Duration;

use indexmap::IndexMap;
use loadline_metrics::{Kind, Measurements, Rate, Samples, SeriesSet, TimingSummary, names};
use loadline_plan::criteria::Aggregate;
use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;

/// They are in every run's document, with samples or without.
const HEADLINES: [&str; 6] =
    [names::REQS, names::REQ_FAILED, names::CHECKS, names::ITERATIONS, names::DROPPED_ITERATIONS, names::REQ_DURATION];
const BUCKETS: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum MetricSummary {
    /// `rate` is per second.
    Counter {
        #[serde(serialize_with = "whole_if_it_is")]
        count: f64,
        rate: f64,
    },
    /// `count` of `total` samples were true. With none, `rate` is null.
    Rate {
        count: u64,
        rate: Option<f64>,
        total: u64,
    },
    Gauge {
        value: f64,
        min: f64,
        max: f64,
    },
    Timing(TimingSummary),
}

/// Requests that took at least `from` and less than `to` milliseconds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = DistributionBucket)]
pub struct Bucket {
    pub from: f64,
    pub to: f64,
    pub count: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ProducedMetric {
    pub name: String,
    pub kind: Kind,
    pub custom: bool,
    /// What a criterion may take of it. `p(95)` stands for any percentile.
    pub aggregates: Vec<String>,
    /// The names of its checks, or its status codes.
    pub labels: Vec<String>,
}

/// The metrics that a run produced, by name.
pub fn produced_metrics(measurements: &Measurements) -> Vec<ProducedMetric> {
    let mut found: BTreeMap<&str, (Kind, std::collections::BTreeSet<&str>)> = BTreeMap::new();
    for (key, samples) in measurements.series.iter() {
        found.entry(&key.metric).or_insert((samples.kind(), Default::default())).1.extend(key.label.as_deref());
    }
    let describe = |(name, (kind, labels)): (&str, (Kind, std::collections::BTreeSet<&str>))| {
        let offered =
            Aggregate::all_for(kind).iter().filter(|aggregate| name != names::STATUS || **aggregate != Aggregate::Rate);
        ProducedMetric {
            name: name.to_owned(),
            kind,
            custom: names::kind_of(name).is_none(),
            aggregates: offered.map(Aggregate::to_string).collect(),
            labels: labels.into_iter().map(str::to_owned).collect(),
        }
    };
    found.into_iter().map(describe).collect()
}

impl MetricSummary {
    fn of(samples: &Samples, duration: Duration) -> Self {
        match samples {
            Samples::Counter(count) => Self::Counter { count: *count, rate: per_second(*count, duration) },
            Samples::Rate(rate) => Self::Rate { count: rate.hits, rate: rate.share(), total: rate.total },
            Samples::Gauge(gauge) => Self::Gauge { value: gauge.last, min: gauge.min, max: gauge.max },
            Samples::Timing(timing) => Self::Timing(timing.summary()),
        }
    }

    pub fn count(&self) -> f64 {
        match *self {
            Self::Counter { count, .. } => count,
            Self::Rate { count, .. } | Self::Timing(TimingSummary { count, .. }) => count as f64,
            Self::Gauge { .. } => 0.0,
        }
    }

    pub fn rate(&self) -> Option<f64> {
        match *self {
            Self::Counter { rate, .. } => Some(rate),
            Self::Rate { rate, .. } => rate,
            _ => None,
        }
    }

    pub fn timing(&self) -> Option<&TimingSummary> {
        if let Self::Timing(timing) = self { Some(timing) } else { None }
    }
}

pub(super) fn per_second(count: f64, duration: Duration) -> f64 {
    if duration.is_zero() { 0.0 } else { count / duration.as_secs_f64() }
}

pub(super) fn headlines(series: &SeriesSet, duration: Duration) -> IndexMap<String, MetricSummary> {
    let summarise = |name: &str| {
        let samples = series.total(name).or_else(|| empty(names::kind_of(name)?))?;
        Some((name.to_owned(), MetricSummary::of(&samples, duration)))
    };
    HEADLINES.into_iter().filter_map(summarise).collect()
}

/// The headlines, then the other built-in metrics that have samples, then the custom ones by name.
pub(super) fn summaries(
    series: &SeriesSet,
    duration: Duration,
    declared: &BTreeMap<String, Kind>,
) -> IndexMap<String, MetricSummary> {
    let mut totals: BTreeMap<&str, Samples> = BTreeMap::new();
    for (key, samples) in series.iter().filter(|(key, _)| !HEADLINES.contains(&&*key.metric)) {
        totals.entry(&key.metric).and_modify(|total| total.merge(samples)).or_insert_with(|| samples.clone());
    }
    for (name, samples) in declared.iter().filter_map(|(name, kind)| Some((name, empty(*kind)?))) {
        totals.entry(name).or_insert(samples);
    }
    let built_in: Vec<_> = names::BUILT_IN.iter().filter_map(|(name, _)| totals.remove_entry(name)).collect();
    let others = built_in
        .into_iter()
        .chain(totals)
        .map(|(name, samples)| (name.to_owned(), MetricSummary::of(&samples, duration)));
    headlines(series, duration).into_iter().chain(others).collect()
}

fn empty(kind: Kind) -> Option<Samples> {
    match kind {
        Kind::Counter => Some(Samples::Counter(0.0)),
        Kind::Rate => Some(Samples::Rate(Rate::default())),
        Kind::Timing => Some(Samples::Timing(Default::default())),
        Kind::Gauge => None,
    }
}

/// Buckets of equal ratio, so that a long tail and a narrow peak both show.
pub(super) fn distribution(series: &SeriesSet) -> Vec<Bucket> {
    let timing = series.timing(names::REQ_DURATION);
    let Some((min, max)) = timing.min().zip(timing.max()) else { return Vec::new() };
    let (low, high) = (min.max(0.001), max.max(0.001) * 1.001);
    let edge = |index: usize| low * (high / low).powf(index as f64 / BUCKETS as f64);
    let mut buckets: Vec<_> =
        (0..BUCKETS).map(|index| Bucket { from: edge(index), to: edge(index + 1), count: 0 }).collect();
    for (value, count) in timing.buckets() {
        let index = buckets.partition_point(|bucket| bucket.to <= value).min(BUCKETS - 1);
        buckets[index].count += count;
    }
    buckets
}

/// A count of 900 is written `900`, which readers of JSON take as an integer.
fn whole_if_it_is<S: Serializer>(count: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    let whole = *count as i64;
    if whole as f64 == *count { serializer.serialize_i64(whole) } else { serializer.serialize_f64(*count) }
}
