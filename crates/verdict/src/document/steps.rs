//! A run's requests, checks and answers, step by step.

use std::collections::BTreeMap;
use std::time::Duration;

use loadline_metrics::{Rate, Samples, TimingSummary, names};
use loadline_plan::{Outline, StepOutline};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::metrics::per_second;
use crate::measure::{Lookup, Scope};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct StepSummary {
    pub id: String,
    pub name: String,
    pub scenario: String,
    pub reqs: u64,
    /// Requests per second.
    pub rate: f64,
    pub failed: u64,
    pub checks_passed: u64,
    pub checks_failed: u64,
    pub duration: TimingSummary,
    pub statuses: Vec<StatusCount>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct CheckSummary {
    pub name: String,
    pub scenario: String,
    /// The step's id.
    pub step: String,
    pub passed: u64,
    pub failed: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct StatusCount {
    pub status: String,
    pub count: u64,
}

pub(super) fn steps(lookup: &Lookup, outline: &Outline, duration: Duration) -> Vec<StepSummary> {
    let summarise = |(position, step): (usize, &StepOutline)| {
        let scope = Scope::Steps(vec![position]);
        let rate =
            |metric| if let Some(Samples::Rate(rate)) = lookup.merged(metric, &scope) { rate } else { Rate::default() };
        let reqs = if let Some(Samples::Counter(sum)) = lookup.merged(names::REQS, &scope) { sum } else { 0.0 };
        let checks = rate(names::CHECKS);
        StepSummary {
            id: step.id.clone(),
            name: step.name.clone(),
            scenario: step.scenario.clone(),
            reqs: reqs as u64,
            rate: per_second(reqs, duration),
            failed: rate(names::REQ_FAILED).hits,
            checks_passed: checks.hits,
            checks_failed: checks.total - checks.hits,
            duration: match lookup.merged(names::REQ_DURATION, &scope) {
                Some(Samples::Timing(timing)) => timing.summary(),
                _ => TimingSummary::default(),
            },
            statuses: statuses(lookup, &scope),
        }
    };
    outline.steps.iter().enumerate().map(summarise).collect()
}

pub(super) fn checks(lookup: &Lookup) -> Vec<CheckSummary> {
    let checks = lookup.series(names::CHECKS, &Scope::Run).into_iter().filter_map(|(key, samples)| {
        let Samples::Rate(rate) = samples else { return None };
        let [name, scenario, step] =
            [&key.label, &key.scenario, &key.step].map(|part| part.as_deref().unwrap_or_default().to_owned());
        Some(CheckSummary { name, scenario, step, passed: rate.hits, failed: rate.total - rate.hits })
    });
    checks.collect()
}

pub(super) fn statuses(lookup: &Lookup, scope: &Scope) -> Vec<StatusCount> {
    let mut counts: BTreeMap<&str, u64> = BTreeMap::new();
    for (key, samples) in lookup.series(names::STATUS, scope) {
        if let (Some(status), Samples::Counter(count)) = (&key.label, samples) {
            *counts.entry(status).or_default() += *count as u64;
        }
    }
    counts.into_iter().map(|(status, count)| StatusCount { status: status.to_owned(), count }).collect()
}
