//! Judges each criterion of a run on its own.

use loadline_metrics::{Samples, names};
use loadline_plan::criteria::{Aggregate, CriterionType};

use crate::measure::{Lookup, Measure, Scope, Tally};
use crate::probe::{Obstacle, Probe};
use crate::yardstick::{Yardstick, Yardsticks};
use crate::{Confirmation, CriterionResult, Ending, History, Outcome, Round, Source, Terms, Unit, evidence};

/// A step needs this many requests for a built-in regression criterion of its own.
const LEAST_STEP_SAMPLES: u64 = 10;
/// Below this share of their time in requests, it is the VUs' pauses that set the throughput.
const LEAST_BUSY_SHARE: f64 = 0.5;

pub(crate) struct Assessed {
    pub probe: Probe,
    pub tally: Tally,
    pub yardstick: Option<Yardstick>,
    pub result: CriterionResult,
}

/// Every criterion against one round, before any confirmation.
pub(crate) fn assess(terms: &Terms, history: &History, round: &Round) -> Vec<Assessed> {
    let probes = terms.probes();
    let assessor = Assessor {
        terms,
        history,
        round,
        lookup: Lookup::of(&round.measurements, &terms.outline),
        yardsticks: Yardsticks::new(terms, history, &probes),
    };
    probes.into_iter().enumerate().filter_map(|(index, probe)| assessor.assess(index, probe)).collect()
}

/// Lets the confirming rounds vote on each regression. A round that cannot be trusted is `None`.
pub(crate) fn confirm(terms: &Terms, assessed: &mut [Assessed], rounds: &[Option<&Round>]) {
    let lookups: Vec<_> =
        rounds.iter().flatten().map(|round| Lookup::of(&round.measurements, &terms.outline)).collect();
    for Assessed { probe, yardstick, result, .. } in assessed.iter_mut().filter(|one| one.is_regression()) {
        result.confirming_values = lookups.iter().filter_map(|lookup| lookup.value(&probe.measure)).collect();
        let refuting =
            result.confirming_values.iter().find(|&&value| yardstick.as_ref().is_some_and(|band| band.holds(value)));
        let (confirmation, reason) = if let Some(&value) = refuting {
            result.outcome = Outcome::Passed;
            (Confirmation::Refuted, format!("refuted by a confirming round at {}", result.unit.format(value)))
        } else if result.confirming_values.len() < terms.confirm as usize {
            (Confirmation::Unconfirmed, "unconfirmed, as a confirming round was inconclusive or did not run".into())
        } else {
            let values: Vec<_> = result.confirming_values.iter().map(|&value| result.unit.format(value)).collect();
            (Confirmation::Confirmed, format!("confirmed at {}", values.join(", ")))
        };
        (result.confirmation, result.reason) = (Some(confirmation), Some(reason));
    }
}

impl Assessed {
    pub fn is_regression(&self) -> bool {
        self.result.failed() && self.result.kind == CriterionType::Regression
    }

    /// It is a time that would have held without the generator's own lag in it.
    pub fn is_explained_by(&self, lag: &loadline_metrics::Timing) -> bool {
        let (Some(Samples::Timing(timing)), Some(yardstick), Some(value)) =
            (&self.tally.samples, &self.yardstick, self.result.value)
        else {
            return false;
        };
        // A request waits for the generator several times, so even a median holds more than the median lag.
        let lag = match self.probe.measure.aggregate {
            Aggregate::Percentile(percent) => evidence::lag_at(lag, percent.max(evidence::LAG_PERCENTILE)),
            Aggregate::Avg => evidence::lag_at(lag, evidence::LAG_PERCENTILE),
            Aggregate::Max => lag.max(),
            _ => None,
        };
        // Under a millisecond is any machine's lag, and no request could have beaten the fastest one.
        let without_lag =
            lag.filter(|&lag| lag >= 1.0).zip(timing.min()).map(|(lag, fastest)| (value - lag).max(fastest));
        self.probe.measure.metric.starts_with("req_") && without_lag.is_some_and(|value| yardstick.holds(value))
    }
}

struct Assessor<'a> {
    terms: &'a Terms,
    history: &'a History,
    round: &'a Round,
    lookup: Lookup<'a>,
    yardsticks: Yardsticks<'a>,
}

impl Assessor<'_> {
    fn assess(&self, index: usize, probe: Probe) -> Option<Assessed> {
        let tally = self.lookup.tally(&probe.measure);
        if probe.is_spread && probe.source == Source::BuiltIn && !self.has_enough_samples(&probe, &tally) {
            return None;
        }
        let mut result = self.blank(&probe, &tally);
        let yardstick = self.yardsticks.of(&probe, &tally);
        (result.outcome, result.reason) = self.decide(index, &probe, &yardstick, &mut result);
        let yardstick = yardstick.ok().filter(|_| matches!(result.outcome, Outcome::Passed | Outcome::Failed));
        let baseline = yardstick.as_ref().and_then(Yardstick::baseline);
        result.baseline = baseline.zip(result.value).map(|(baseline, value)| baseline.clone().compared_with(value));
        Some(Assessed { probe, tally, yardstick, result })
    }

    fn decide(
        &self,
        index: usize,
        probe: &Probe,
        yardstick: &Result<Yardstick, String>,
        result: &mut CriterionResult,
    ) -> (Outcome, Option<String>) {
        let kind = probe.criterion.kind;
        if let Some(broken) = self.round.broken.as_ref().filter(|broken| broken.reading.probe == index) {
            (result.value, result.previous) = (Some(broken.reading.value), broken.reading.previous);
            let [at, rate] = [Unit::Milliseconds.format(broken.at), Unit::Number.format(broken.rate)];
            return (
                Outcome::Failed,
                Some(format!("broken after {at}, at {} VUs and {rate} requests a second", broken.vus)),
            );
        }
        if let Some((outcome, reason)) = self.impediment(probe, result.value.is_some()) {
            return (outcome, Some(reason));
        }
        if let Some(reading) = self.round.readings.iter().find(|reading| reading.probe == index && kind.uses_window()) {
            (result.value, result.previous) = (Some(reading.value), reading.previous);
            // Another criterion may have stopped the run at the very check that this one failed too.
            return (if reading.held { Outcome::Passed } else { Outcome::Failed }, None);
        }
        let Some(value) = result.value else {
            let hint =
                if probe.measure.kind.is_none() { "no script recorded it with this aggregate" } else { "no samples" };
            return (Outcome::NoData, Some(hint.into()));
        };
        match yardstick {
            _ if kind == CriterionType::ChangeOverWindow => {
                (Outcome::NotApplicable, Some("the run had no two windows with samples to compare".into()))
            }
            _ if kind.uses_baseline() && self.round.ending != Ending::Completed => {
                (Outcome::NotApplicable, Some("a run that ended early is not comparable with whole ones".into()))
            }
            Err(reason) if kind.uses_baseline() => (Outcome::NoBaseline, Some(reason.clone())),
            Err(reason) => (Outcome::NoData, Some(reason.clone())),
            Ok(yardstick) => {
                let remark = kind.uses_window().then(|| "judged once, over the whole run".into());
                (if yardstick.holds(value) { Outcome::Passed } else { Outcome::Failed }, remark)
            }
        }
    }

    /// What keeps a criterion from being judged at all.
    fn impediment(&self, probe: &Probe, has_value: bool) -> Option<(Outcome, String)> {
        let is_built_in_throughput = probe.source == Source::BuiltIn && probe.is_throughput();
        let reason = match &probe.obstacle {
            Some(Obstacle::Unreadable(message)) => return Some((Outcome::NoData, message.clone())),
            Some(Obstacle::SelectsNothing) => "its filter selects nothing in this run",
            None if !has_value && probe.source != Source::Test && !self.can_produce(&probe.measure) => {
                "this test does not produce it"
            }
            None if !has_value
                && probe.is_spread
                && probe.measure.metric == names::CHECKS
                && self.has_checks_only_elsewhere(probe) =>
            {
                "this step has no such check"
            }
            None if is_built_in_throughput && self.terms.outline.fixed_throughput => "the plan sets the throughput",
            None if is_built_in_throughput && self.round.measurements.duration.as_secs() == 0 => {
                "a run of under a second has no steady throughput"
            }
            None if is_built_in_throughput
                && evidence::busy_share(self.terms, &self.round.measurements) < LEAST_BUSY_SHARE =>
            {
                "pauses set the throughput"
            }
            None => return None,
        };
        Some((Outcome::NotApplicable, reason.into()))
    }

    fn has_checks_only_elsewhere(&self, probe: &Probe) -> bool {
        !self.can_produce(&probe.measure) && self.can_produce(&Measure { scope: Scope::Run, ..probe.measure.clone() })
    }

    fn can_produce(&self, measure: &Measure) -> bool {
        let outline = &self.terms.outline;
        let has_check = |position: &usize| {
            let checks = &outline.steps[*position].checks;
            measure.check.as_ref().map_or(!checks.is_empty(), |name| checks.contains(name))
        };
        match (measure.metric.as_str(), &measure.scope) {
            (names::CHECKS, Scope::Run) if measure.check.is_none() => outline.has_checks,
            (names::CHECKS, Scope::Steps(positions)) => positions.iter().any(has_check),
            (names::CHECKS, Scope::ExceptSteps(positions)) => (0..outline.steps.len())
                .any(|position| has_check(&position) && positions.binary_search(&position).is_err()),
            (names::CHECKS, Scope::Scenarios(positions)) => (0..outline.steps.len()).filter(has_check).any(|step| {
                positions.iter().any(|&position| outline.scenarios[position].name == outline.steps[step].scenario)
            }),
            (names::CHECKS, Scope::Run) => (0..outline.steps.len()).any(|position| has_check(&position)),
            (names::REQ_LATENCY, _) => outline.uses_arrival_rate,

            (metric, _) if metric.starts_with("req") && measure.kind.is_some() => {
                // Steps may make checks, or in a functional test run scripts, and send no request.
                let series = &self.round.measurements.series;
                let requests = series.counter(names::REQS) + series.counter(names::INTERRUPTED_REQS);
                let did_other_work =
                    series.rate(names::CHECKS).total > 0 || self.terms.is_functional() && outline.has_scripts;
                !outline.steps.is_empty() && (requests > 0.0 || !did_other_work)
            }
            _ => measure.kind.is_some_and(|kind| measure.aggregate.suits(kind)),
        }
    }

    /// A step that became so slow that it has few samples now is still judged.
    fn has_enough_samples(&self, probe: &Probe, tally: &Tally) -> bool {
        let latest = self.history.telling().find(|(run, _)| run.record.is_anchor());
        let before = latest.and_then(|(run, _)| run.record.steps.get(probe.measure.step()?)).map_or(0, |time| time.0);
        tally.size() > 0.0 && before.max(tally.size() as u64) >= LEAST_STEP_SAMPLES
    }

    fn blank(&self, probe: &Probe, tally: &Tally) -> CriterionResult {
        let criterion = &probe.criterion;
        CriterionResult {
            metric: criterion.metric_name().to_owned(),
            expr: criterion.expr.clone(),
            filter: criterion.filter.clone(),
            kind: criterion.kind,
            source: probe.source,
            outcome: Outcome::NoData,
            value: probe.measure.value(tally).filter(|_| probe.obstacle.is_none()),
            unit: probe.measure.unit(tally),
            subject: probe.subject(&self.terms.outline),
            reason: None,
            baseline: None,
            previous: None,
            confirmation: None,
            confirming_values: Vec::new(),
            enforced: criterion.enforced,
            break_on_fail: criterion.is_breaking_point(),
        }
    }
}
