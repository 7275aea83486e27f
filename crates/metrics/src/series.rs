//! Named series, and sums over any selection of them.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{Gauge, Rate, Samples, Timing};

/// Never holds a URL, so a step is one series however many addresses it calls.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SeriesKey {
    pub metric: Arc<str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<Arc<str>>,
    /// The step's id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<Arc<str>>,
    /// A check's name, or a status code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<Arc<str>>,
}

impl SeriesKey {
    pub fn new(metric: impl Into<Arc<str>>) -> Self {
        Self { metric: metric.into(), scenario: None, step: None, label: None }
    }

    pub fn in_scenario(self, scenario: impl Into<Arc<str>>) -> Self {
        Self { scenario: Some(scenario.into()), ..self }
    }

    pub fn in_step(self, step: impl Into<Arc<str>>) -> Self {
        Self { step: Some(step.into()), ..self }
    }

    pub fn labelled(self, label: impl Into<Arc<str>>) -> Self {
        Self { label: Some(label.into()), ..self }
    }
}

/// Each sample is in exactly one series; totals are sums over series.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SeriesSet(#[serde(with = "indexmap::map::serde_seq")] IndexMap<SeriesKey, Samples>);

impl SeriesSet {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&SeriesKey, &Samples)> {
        self.0.iter()
    }

    pub fn get(&self, key: &SeriesKey) -> Option<&Samples> {
        self.0.get(key)
    }

    pub fn add(&mut self, key: SeriesKey, samples: Samples) {
        self.0.entry(key).and_modify(|kept| kept.merge(&samples)).or_insert(samples);
    }

    pub fn merge(&mut self, later: &Self) {
        for (key, samples) in later.iter() {
            match self.0.get_mut(key) {
                Some(kept) => kept.merge(samples),
                None => drop(self.0.insert(key.clone(), samples.clone())),
            }
        }
    }

    /// The merged samples of a metric's series that `wanted` accepts; `None` if there are none.
    pub fn select(&self, metric: &str, wanted: impl Fn(&SeriesKey) -> bool) -> Option<Samples> {
        let mut found = self.iter().filter(|(key, _)| *key.metric == *metric && wanted(key));
        let mut merged = found.next()?.1.clone();
        found.for_each(|(_, samples)| merged.merge(samples));
        Some(merged)
    }

    pub fn total(&self, metric: &str) -> Option<Samples> {
        self.select(metric, |_| true)
    }

    pub fn counter(&self, metric: &str) -> f64 {
        if let Some(Samples::Counter(sum)) = self.total(metric) { sum } else { 0.0 }
    }

    pub fn rate(&self, metric: &str) -> Rate {
        if let Some(Samples::Rate(rate)) = self.total(metric) { rate } else { Rate::default() }
    }

    pub fn timing(&self, metric: &str) -> Timing {
        if let Some(Samples::Timing(timing)) = self.total(metric) { timing } else { Timing::default() }
    }

    pub fn gauge(&self, metric: &str) -> Option<Gauge> {
        if let Some(Samples::Gauge(gauge)) = self.total(metric) { Some(gauge) } else { None }
    }
}
