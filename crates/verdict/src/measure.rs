//! One number out of a run's series: a metric, a selection of its series, and an aggregate.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use loadline_metrics::{Kind, Measurements, Samples, SeriesKey, SeriesSet, names};
use loadline_plan::Outline;
use loadline_plan::criteria::{Aggregate, StatusPattern};

use crate::Unit;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Measure {
    pub metric: String,
    pub aggregate: Aggregate,
    /// Unknown for a metric that only a script names.
    pub kind: Option<Kind>,
    pub scope: Scope,
    pub check: Option<String>,
    pub status: Option<StatusPattern>,
}

/// Steps and scenarios go by their position in the outline, which survives a change of name.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Scope {
    Run,
    Scenarios(Vec<usize>),
    Steps(Vec<usize>),
    ExceptSteps(Vec<usize>),
}

/// A measure's samples over some stretch of time.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tally {
    pub samples: Option<Samples>,
    /// What a counter is a share of.
    whole: f64,
    duration: Duration,
}

/// A set of series, indexed so that thousands of steps can each be looked up.
pub(crate) struct Lookup<'a> {
    outline: &'a Outline,
    duration: Duration,
    by_metric: HashMap<&'a str, Vec<Series<'a>>>,
    by_step: HashMap<(&'a str, &'a str), Vec<Series<'a>>>,
}

type Series<'a> = (&'a SeriesKey, &'a Samples);

impl<'a> Lookup<'a> {
    pub fn of(measurements: &'a Measurements, outline: &'a Outline) -> Self {
        Self::new(&measurements.series, measurements.duration, outline)
    }

    pub fn new(set: &'a SeriesSet, duration: Duration, outline: &'a Outline) -> Self {
        let mut lookup = Self { outline, duration, by_metric: HashMap::new(), by_step: HashMap::new() };
        for series @ (key, _) in set.iter() {
            lookup.by_metric.entry(&key.metric).or_default().push(series);
            if let Some(step) = &key.step {
                lookup.by_step.entry((&key.metric, step)).or_default().push(series);
            }
        }
        lookup
    }

    pub fn series(&self, metric: &str, scope: &Scope) -> Vec<Series<'a>> {
        let all = self.by_metric.get(metric).into_iter().flatten().copied();
        match scope {
            Scope::Run => all.collect(),
            Scope::Scenarios(positions) => {
                let scenarios = positions.iter().filter_map(|&position| self.outline.scenarios.get(position));
                let wanted: HashSet<_> = scenarios.map(|scenario| Some(scenario.name.as_str())).collect();
                all.filter(|(key, _)| wanted.contains(&key.scenario.as_deref())).collect()
            }
            Scope::Steps(positions) => {
                let mut found = Vec::new();
                for step in positions.iter().filter_map(|&position| self.outline.steps.get(position)) {
                    let same_id = self.by_step.get(&(metric, step.id.as_str())).into_iter().flatten();
                    found.extend(same_id.filter(|(key, _)| key.scenario.as_deref() == Some(&step.scenario)));
                }
                found
            }
            Scope::ExceptSteps(positions) => {
                let left_out = self.series(metric, &Scope::Steps(positions.clone()));
                let left_out: HashSet<_> = left_out.into_iter().map(|(key, _)| key).collect();
                all.filter(|(key, _)| !left_out.contains(key)).collect()
            }
        }
    }

    pub fn merged(&self, metric: &str, scope: &Scope) -> Option<Samples> {
        merge(self.series(metric, scope))
    }

    pub fn tally(&self, measure: &Measure) -> Tally {
        let mut series = self.series(&measure.metric, &measure.scope);
        series.retain(|(key, _)| measure.admits(key.label.as_deref().unwrap_or_default()));
        let whole = if measure.metric == names::STATUS { names::STATUS } else { names::REQS };
        // Some of the requests are a share of all of them, not of themselves.
        let scope = if measure.metric == names::REQS { &Scope::Run } else { &measure.scope };
        let whole = match measure.aggregate {
            Aggregate::Share => sum(self.merged(whole, scope).as_ref()),
            _ => 0.0,
        };
        Tally { samples: merge(series), whole, duration: self.duration }
    }

    pub fn value(&self, measure: &Measure) -> Option<f64> {
        measure.value(&self.tally(measure))
    }
}

impl Tally {
    pub fn add(&mut self, later: &Self) {
        match (&mut self.samples, &later.samples) {
            (Some(samples), Some(more)) => samples.merge(more),
            (samples @ None, more) => samples.clone_from(more),
            (Some(_), None) => {}
        }
        self.whole += later.whole;
        self.duration += later.duration;
    }

    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// How many observations the value rests on.
    pub fn size(&self) -> f64 {
        match &self.samples {
            Some(Samples::Rate(rate)) => rate.total as f64,
            Some(Samples::Timing(timing)) => timing.count() as f64,
            _ => self.whole,
        }
    }
}

impl Measure {
    pub fn new(metric: &str, aggregate: Aggregate, scope: Scope) -> Self {
        Self { metric: metric.into(), aggregate, kind: names::kind_of(metric), scope, check: None, status: None }
    }

    /// Names its value in a run's record.
    pub fn key(&self) -> String {
        let scope = match &self.scope {
            Scope::Run => String::new(),
            Scope::Scenarios(positions) => format!(" scenarios {positions:?}"),
            Scope::Steps(positions) => format!(" steps {positions:?}"),
            Scope::ExceptSteps(positions) => format!(" except {positions:?}"),
        };
        let label = self.check.clone().or(self.status.as_ref().map(StatusPattern::to_string));
        format!(
            "{} {}{scope}{}",
            self.metric,
            self.aggregate,
            label.map(|label| format!(" {label}")).unwrap_or_default()
        )
    }

    pub fn words(&self) -> String {
        match (self.metric.as_str(), self.aggregate) {
            (names::REQS, Aggregate::Rate) => "throughput".into(),
            (names::REQ_FAILED, Aggregate::Rate) => "error rate".into(),
            (names::CHECKS, Aggregate::Rate) => "share of checks that held".into(),
            (names::ITERATION_FAILED, Aggregate::Rate) => "share of failed iterations".into(),
            (names::STATUS, aggregate) => format!("{aggregate} of answers"),
            (names::REQ_DURATION, Aggregate::MEDIAN) => "median latency".into(),
            (names::REQ_DURATION, aggregate) if aggregate != Aggregate::Count => format!("{aggregate} latency"),
            (metric, aggregate) => format!("{aggregate} of {metric}"),
        }
    }

    /// `None` with no samples, but for a counter: one that was never added to is zero.
    pub fn value(&self, tally: &Tally) -> Option<f64> {
        let zero = (self.kind == Some(Kind::Counter) && !tally.duration.is_zero()).then_some(Samples::Counter(0.0));
        let value = match (tally.samples.as_ref().or(zero.as_ref())?, self.aggregate) {
            (Samples::Counter(sum), Aggregate::Count) => Some(*sum),
            (Samples::Counter(sum), Aggregate::Rate) => Some(sum / tally.duration.as_secs_f64()),
            (Samples::Counter(sum), Aggregate::Share) => Some(sum / tally.whole),
            (Samples::Gauge(gauge), Aggregate::Value) => Some(gauge.last),
            (Samples::Gauge(gauge), Aggregate::Min) => Some(gauge.min),
            (Samples::Gauge(gauge), Aggregate::Max) => Some(gauge.max),
            (Samples::Rate(rate), Aggregate::Rate | Aggregate::Share) => rate.share(),
            (Samples::Rate(rate), Aggregate::Count) => Some(rate.hits as f64),
            (Samples::Timing(timing), Aggregate::Percentile(percent)) => timing.percentile(percent),
            (Samples::Timing(timing), Aggregate::Avg) => timing.avg(),
            (Samples::Timing(timing), Aggregate::Min) => timing.min(),
            (Samples::Timing(timing), Aggregate::Max) => timing.max(),
            (Samples::Timing(timing), Aggregate::Stddev) => timing.stddev(),
            (Samples::Timing(timing), Aggregate::Count) => Some(timing.count() as f64),
            _ => None,
        };
        value.filter(|value| value.is_finite())
    }

    pub fn unit(&self, tally: &Tally) -> Unit {
        match (self.kind.or(tally.samples.as_ref().map(Samples::kind)), self.aggregate) {
            (_, Aggregate::Count) => Unit::Number,
            (_, Aggregate::Share) | (Some(Kind::Rate), _) => Unit::Share,
            (Some(Kind::Counter), _) => Unit::PerSecond,
            (Some(Kind::Timing), _) | (_, Aggregate::Percentile(_)) => Unit::Milliseconds,
            _ => Unit::Number,
        }
    }

    /// The step's position, if it is about one step alone.
    pub fn step(&self) -> Option<usize> {
        match &self.scope {
            Scope::Steps(positions) if positions.len() == 1 => Some(positions[0]),
            _ => None,
        }
    }

    fn admits(&self, label: &str) -> bool {
        self.check.as_ref().is_none_or(|name| name == label)
            && self.status.as_ref().is_none_or(|pattern| pattern.matches(label))
    }
}

fn merge(series: Vec<Series<'_>>) -> Option<Samples> {
    let mut samples = series.into_iter().map(|(_, samples)| samples);
    let mut merged = samples.next()?.clone();
    samples.for_each(|more| merged.merge(more));
    Some(merged)
}

fn sum(samples: Option<&Samples>) -> f64 {
    if let Some(Samples::Counter(sum)) = samples { *sum } else { 0.0 }
}
