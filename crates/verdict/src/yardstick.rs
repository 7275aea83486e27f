//! What a criterion's value is held against, once the history is known.

use loadline_plan::criteria::{Aggregate, Bound, CriterionType};

use crate::baseline::{Past, change, present_level};
use crate::measure::Tally;
use crate::probe::Probe;
use crate::regression::{self, Scale, Settings};
use crate::unit::counted;
use crate::{Baseline, History, Source, Terms, Unit};

/// Changes smaller than these mean nothing to anyone, however large they are in percent.
pub(crate) const TIMING_FLOOR: f64 = 1.0;
const SHARE_FLOOR: f64 = 0.001;

#[derive(Debug, Clone)]
pub(crate) enum Yardstick {
    Limit(Bound),
    Change { baseline: Baseline, tolerance: Tolerance },
    Band { baseline: Baseline, limit: f64, lower_is_worse: bool },
}

/// A limit on a relative change, with the absolute change below which it counts as none.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tolerance {
    bound: Bound,
    floor: f64,
}

impl Tolerance {
    pub fn of(probe: &Probe, unit: Unit) -> Option<Self> {
        let default = if unit == Unit::Milliseconds { TIMING_FLOOR } else { 0.0 };
        Some(Self { bound: probe.bound?, floor: probe.criterion.floor.unwrap_or(default) })
    }

    pub fn holds(&self, from: f64, to: f64) -> bool {
        self.bound.holds(change(from, to)) || (to - from).abs() < self.floor && self.bound.holds(0.0)
    }

    fn limit(&self, from: f64) -> Option<f64> {
        let allowed = from.abs() * self.bound.limit;
        let floor = if self.bound.holds(0.0) { self.floor } else { f64::NEG_INFINITY };
        let operator = self.bound.operator;
        let upper = operator.is_upper_limit().then(|| from + allowed.max(floor));
        upper.or(operator.is_lower_limit().then(|| from + allowed.min(-floor)))
    }
}

impl Yardstick {
    pub fn holds(&self, value: f64) -> bool {
        match self {
            Self::Limit(bound) => bound.holds(value),
            Self::Change { baseline, tolerance } => tolerance.holds(baseline.value, value),
            Self::Band { limit, lower_is_worse: true, .. } => value >= *limit,
            Self::Band { limit, .. } => value <= *limit,
        }
    }

    pub fn baseline(&self) -> Option<&Baseline> {
        match self {
            Self::Limit(_) => None,
            Self::Change { baseline, .. } | Self::Band { baseline, .. } => Some(baseline),
        }
    }
}

pub(crate) struct Yardsticks<'a> {
    terms: &'a Terms,
    history: &'a History,
    /// The built-in regression criteria, which share one budget of false alarms.
    sharing: usize,
}

impl<'a> Yardsticks<'a> {
    pub fn new(terms: &'a Terms, history: &'a History, probes: &[Probe]) -> Self {
        let regressions = probes.iter().filter(|probe| probe.criterion.kind == CriterionType::Regression);
        Self { terms, history, sharing: regressions.count() }
    }

    /// `tally` is this run's, or empty before there is one. The error says why there is no baseline.
    pub fn of(&self, probe: &Probe, tally: &Tally) -> Result<Yardstick, String> {
        let unit = probe.measure.unit(tally);
        let past = || self.history.past(&probe.measure.key());
        match (probe.criterion.kind, Tolerance::of(probe, unit)) {
            (CriterionType::Regression, _) => self.band(probe, &past(), unit, tally),
            (CriterionType::ChangeFromBaseline, Some(tolerance)) => {
                let level = present_level(&past(), |a, b| tolerance.holds(a, b) && tolerance.holds(b, a));
                let mut baseline = Baseline::weighted(&level, |_| true).ok_or_else(|| self.lack_of_runs())?;
                if let Some(limit) = tolerance.limit(baseline.value) {
                    baseline = baseline.limited_to(limit);
                }
                Ok(Yardstick::Change { baseline, tolerance })
            }
            _ => probe.bound.map(Yardstick::Limit).ok_or_else(|| "the criterion has no limit".into()),
        }
    }

    pub fn settings(&self, probe: &Probe, unit: Unit, tally: &Tally) -> Settings {
        let (scale, floor) = match unit {
            Unit::Share => (Scale::Share { samples: tally.size() }, SHARE_FLOOR),
            Unit::Milliseconds => (Scale::Ratio, TIMING_FLOOR),
            // Work done is paced, where errors and the like come by chance.
            _ if probe.lower_is_worse() => (Scale::Ratio, 0.0),
            Unit::PerSecond => (Scale::Count { per: tally.duration().as_secs_f64().max(1.0) }, 0.0),
            Unit::Number if probe.measure.aggregate == Aggregate::Count => (Scale::Count { per: 1.0 }, 0.0),
            Unit::Number => (Scale::Ratio, 0.0),
        };
        Settings {
            scale,
            lower_is_worse: probe.lower_is_worse(),
            floor: probe.criterion.floor.unwrap_or(floor),
            least_change: probe.bound.map(|bound| bound.limit.abs()),
            confirm: self.terms.confirm,
            sharing: self.sharing,
        }
    }

    fn band(&self, probe: &Probe, past: &[Past], unit: Unit, tally: &Tally) -> Result<Yardstick, String> {
        let settings = self.settings(probe, unit, tally);
        let Some((baseline, mut limit)) = regression::band(past, &settings) else {
            return Err(match past.len() {
                have if have == 0 || have >= regression::LEAST_RUNS => self.lack_of_runs(),
                have => {
                    format!("it takes {} earlier runs to learn the noise, and there are {have}", regression::LEAST_RUNS)
                }
            });
        };
        if probe.source == Source::BuiltIn && probe.is_throughput() {
            limit = limit.min(self.least_telling_throughput(baseline.value, tally));
        }
        Ok(Yardstick::Band { baseline: baseline.limited_to(limit), limit, lower_is_worse: settings.lower_is_worse })
    }

    /// Throughput has a floor too. Each request must take a timing's floor longer, and each VU must lose more than
    /// the one request that the end of the run may or may not cut off.
    fn least_telling_throughput(&self, baseline: f64, tally: &Tally) -> f64 {
        let vus = self.terms.outline.max_vus.max(1) as f64;
        let slower = vus / (vus / baseline + TIMING_FLOOR / 1000.0);
        slower.min(baseline - vus / tally.duration().as_secs_f64().max(1.0)).max(0.0)
    }

    fn lack_of_runs(&self) -> String {
        match self.history.remembered().count() {
            0 if self.history.runs.is_empty() => "there is no earlier comparable run".into(),
            0 => "the baseline was reset".into(),
            count => format!(
                "of {} before this one, none gave it a value that could join a baseline",
                counted(count, "comparable run")
            ),
        }
    }
}
