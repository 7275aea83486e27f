//! What is kept of a run, for later runs to be judged against.

use std::collections::BTreeMap;

use loadline_metrics::{Samples, names};
use loadline_plan::criteria::Aggregate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::measure::{Lookup, Measure, Scope};
use crate::{Conditions, Round, Terms};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub standing: Standing,
    pub conditions: Conditions,
    pub labels: BTreeMap<String, String>,
    /// By the key of their measure. One that had no data is here too, so that it is not looked for again.
    pub(crate) values: BTreeMap<String, Option<f64>>,
    /// By position in the outline.
    pub(crate) steps: Vec<StepTime>,
}

/// What a run means for the baseline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Standing {
    Joined,
    /// It failed against the baseline. It tells of the noise, and becomes the baseline if it is accepted.
    Regressed,
    /// The baseline restarts from it.
    Accepted,
    /// It failed on errors or checks, so its timings say nothing.
    Unhealthy,
    /// It ended early, or was inconclusive.
    Incomplete,
}

/// A step's requests, their mean duration and the mean of each phase. A tuple, as a test may have thousands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct StepTime(pub u64, pub f32, pub [f32; 4]);

/// The values that a run's criteria need of earlier runs.
#[derive(Debug, Clone)]
pub struct Needs(Vec<(String, Measure)>);

impl Terms {
    pub fn needs(&self) -> Needs {
        let probes = self.probes().into_iter().filter(|probe| probe.criterion.kind.uses_baseline());
        let measures = probes.map(|probe| probe.measure).chain(headline_measures());
        Needs(measures.map(|measure| (measure.key(), measure)).collect())
    }
}

/// Kept of every run whatever its criteria, for trends.
pub(crate) fn headline_measures() -> [Measure; 5] {
    [
        (names::REQ_DURATION, Aggregate::Percentile(95.0)),
        (names::REQ_DURATION, Aggregate::MEDIAN),
        (names::REQ_DURATION, Aggregate::Percentile(99.0)),
        (names::REQS, Aggregate::Rate),
        (names::REQ_FAILED, Aggregate::Rate),
    ]
    .map(|(metric, aggregate)| Measure::new(metric, aggregate, Scope::Run))
}

impl Record {
    pub(crate) fn new(terms: &Terms, round: &Round, standing: Standing) -> Self {
        let lookup = Lookup::of(&round.measurements, &terms.outline);
        let mut record = Self {
            standing,
            conditions: terms.conditions.clone(),
            labels: terms.labels.clone(),
            values: BTreeMap::new(),
            steps: (0..terms.outline.steps.len()).map(|position| step_time(&lookup, position)).collect(),
        };
        record.complete(&terms.needs(), terms, round);
        record
    }

    /// It can be part of a baseline, so it must be in a history however many runs have failed since.
    pub fn is_anchor(&self) -> bool {
        matches!(self.standing, Standing::Joined | Standing::Accepted)
    }

    /// A criterion that was added since its run needs a value that it does not hold.
    pub fn lacks(&self, needs: &Needs) -> bool {
        needs.0.iter().any(|(key, _)| !self.values.contains_key(key))
    }

    /// Adds what it lacks, from the terms and the first round of its own run.
    pub fn complete(&mut self, needs: &Needs, its_terms: &Terms, its_round: &Round) {
        let lookup = Lookup::of(&its_round.measurements, &its_terms.outline);
        for (key, measure) in &needs.0 {
            self.values.entry(key.clone()).or_insert_with(|| lookup.value(measure));
        }
    }

    pub(crate) fn value(&self, key: &str) -> Option<f64> {
        self.values.get(key).copied().flatten()
    }
}

fn step_time(lookup: &Lookup, position: usize) -> StepTime {
    let scope = Scope::Steps(vec![position]);
    let count_and_mean = |metric| match lookup.merged(metric, &scope) {
        Some(Samples::Timing(timing)) => (timing.count(), timing.avg().unwrap_or_default() as f32),
        _ => (0, 0.0),
    };
    let (count, mean) = count_and_mean(names::REQ_DURATION);
    StepTime(count, mean, names::PHASES.map(|phase| count_and_mean(phase).1))
}
