//! Turns what one thread's VUs do into samples. A step's series are looked up once, when it first runs.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use loadline_metrics::{ErrorGroups, Interval, Kind, Recorder, SeriesId, SeriesKey, names};
use loadline_plan::program::{Program, Scenario, Step};
use tokio::time::Instant;

use crate::exchange::Exchange;
use crate::failure::Cause;

/// A request that is cut off had hung if it has waited this long, and twice as long as its step's slowest answer.
const SHORTEST_HANG: Duration = Duration::from_secs(1);
/// Scripts may name their own requests, and make up metrics. Each kind of name is limited to this many.
const MAX_SCRIPT_NAMES: usize = 1000;

/// Where a sample comes from.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub scenario: &'a Arc<str>,
    pub step: &'a Arc<str>,
    pub index: usize,
}

impl Place<'_> {
    pub fn key(&self, metric: &str) -> SeriesKey {
        SeriesKey::new(metric).in_scenario(self.scenario.clone()).in_step(self.step.clone())
    }
}

pub(crate) struct Meter {
    pub errors: ErrorGroups,
    recorder: Recorder,
    warm_up_end: Instant,
    /// By [`Place::index`].
    requests: Vec<Option<Box<RequestSeries>>>,
    checks: Vec<Vec<SeriesId>>,
    iterations: Vec<Option<[SeriesId; 3]>>,
    script_places: HashMap<(usize, String), (Arc<str>, usize)>,
    custom_kinds: HashMap<Arc<str>, Kind>,
    max_custom: usize,
}

struct RequestSeries {
    count: SeriesId,
    failed: SeriesId,
    duration: SeriesId,
    latency: SeriesId,
    phases: [SeriesId; 4],
    sent: SeriesId,
    received: SeriesId,
    statuses: Vec<(u16, SeriesId)>,
    slowest_answer: Duration,
}

fn built_in(recorder: &mut Recorder, key: SeriesKey) -> SeriesId {
    let kind = names::kind_of(&key.metric).expect("a built-in metric");
    recorder.series(key, kind)
}

impl RequestSeries {
    #[cold]
    fn new(recorder: &mut Recorder, place: Place) -> Box<Self> {
        let mut series = |metric| built_in(recorder, place.key(metric));
        Box::new(Self {
            count: series(names::REQS),
            failed: series(names::REQ_FAILED),
            duration: series(names::REQ_DURATION),
            latency: series(names::REQ_LATENCY),
            phases: names::PHASES.map(&mut series),
            sent: series(names::DATA_SENT),
            received: series(names::DATA_RECEIVED),
            statuses: Vec::new(),
            slowest_answer: Duration::ZERO,
        })
    }

    fn status(&mut self, recorder: &mut Recorder, place: Place, status: u16) -> SeriesId {
        self.statuses.iter().find(|(known, _)| *known == status).map(|&(_, id)| id).unwrap_or_else(|| {
            let id = built_in(recorder, place.key(names::STATUS).labelled(status.to_string()));
            self.statuses.push((status, id));
            id
        })
    }
}

impl Meter {
    pub fn new(program: &Program, start: Instant) -> Self {
        Self {
            errors: ErrorGroups::default(),
            recorder: Recorder::default(),
            warm_up_end: start + program.warm_up,
            requests: (0..program.step_count).map(|_| None).collect(),
            checks: vec![Vec::new(); program.step_count],
            iterations: vec![None; program.scenarios.len()],
            script_places: HashMap::new(),
            custom_kinds: program.metrics.iter().cloned().collect(),
            max_custom: program.metrics.len() + MAX_SCRIPT_NAMES,
        }
    }

    /// What has been measured since the last call.
    pub fn take(&mut self) -> Interval {
        let (series, warm_up) = self.recorder.take();
        Interval { series, warm_up, errors: std::mem::take(&mut self.errors), ..Interval::default() }
    }

    /// The samples that follow are of something that began at `started`, which decides if they are the warm-up's.
    pub fn since(&mut self, started: Instant) -> &mut Self {
        self.recorder.set_warming_up(started < self.warm_up_end);
        self
    }

    /// `lateness` is that of the iteration, if it had a planned start.
    pub fn request(&mut self, place: Place, exchange: &impl Exchange, failed: bool, lateness: Option<Duration>) {
        let cause = exchange.failure().map(|failure| failure.cause);
        let recorder = &mut self.recorder;
        let series = self.requests[place.index].get_or_insert_with(|| RequestSeries::new(recorder, place));
        let (stopwatch, (sent, received)) = (exchange.stopwatch(), exchange.traffic());
        recorder.add(series.count, 1.0);
        recorder.mark(series.failed, failed);
        recorder.add(series.sent, sent as f64);
        recorder.add(series.received, received as f64);
        if let Some(status) = exchange.status() {
            let id = series.status(recorder, place, status);
            recorder.add(id, 1.0);
            series.slowest_answer = series.slowest_answer.max(stopwatch.duration());
        }
        // A refusal would make a dead server look fast. Leaving out a timeout would do the same for a slow one.
        if matches!(cause, None | Some(Cause::Timeout)) {
            recorder.time(series.duration, stopwatch.duration());
            series.phases.into_iter().zip(stopwatch.spent).for_each(|(id, spent)| recorder.time(id, spent));
            if let Some(lateness) = lateness {
                recorder.time(series.latency, stopwatch.duration() + lateness);
            }
        }
    }

    /// Counts a request that was cut off, and answers whether it had hung.
    pub fn interrupted_request(&mut self, place: Place, waited: Duration) -> bool {
        self.count(place.key(names::INTERRUPTED_REQS), 1);
        let slowest = self.requests[place.index].as_ref().map_or(Duration::ZERO, |series| series.slowest_answer);
        waited >= SHORTEST_HANG.max(slowest * 2)
    }

    /// A step's checks come in order, so each has its series by its position.
    pub fn check(&mut self, place: Place, position: usize, name: &str, passed: bool) {
        let known = &mut self.checks[place.index];
        if position == known.len() {
            known.push(self.recorder.limited_series(place.key(names::CHECKS).labelled(name), Kind::Rate));
        }
        self.recorder.mark(known[position], passed);
    }

    pub fn named_check(&mut self, place: Place, name: &str, passed: bool) {
        let id = self.recorder.limited_series(place.key(names::CHECKS).labelled(name), Kind::Rate);
        self.recorder.mark(id, passed);
    }

    /// The step id and the index for the requests that a step's script sends under this name.
    pub fn script_place(&mut self, step: &Step, name: &str) -> (Arc<str>, usize) {
        let mut key = (step.index, name.to_owned());
        if self.script_places.len() >= MAX_SCRIPT_NAMES && !self.script_places.contains_key(&key) {
            key.1 = "other".into();
        }
        let place = self.script_places.entry(key).or_insert_with_key(|(_, name)| {
            self.requests.push(None);
            (format!("{}/{name}", step.id).into(), self.requests.len() - 1)
        });
        place.clone()
    }

    /// A timing is in milliseconds, and a rate's hit is anything but zero.
    pub fn custom(&mut self, place: Place, metric: &str, kind: Kind, value: f64) -> Result<(), String> {
        match self.custom_kinds.get(metric) {
            Some(&known) if known == kind => {}
            Some(known) => return Err(format!("the metric {metric} is a {known:?}, not a {kind:?}")),
            None if names::kind_of(metric).is_some() => return Err(format!("the metric {metric} is built in")),
            None if self.custom_kinds.len() >= self.max_custom => {
                return Err(format!("scripts may name {MAX_SCRIPT_NAMES} metrics, and {metric} is one more"));
            }
            None => drop(self.custom_kinds.insert(metric.into(), kind)),
        }
        let unfit = || format!("the metric {metric} cannot take the value {value}");
        let id = self.recorder.limited_series(place.key(metric), kind);
        match kind {
            _ if !value.is_finite() || value.abs() > 1e100 => return Err(unfit()),
            Kind::Counter => self.recorder.add(id, value),
            Kind::Gauge => self.recorder.set(id, value),
            Kind::Rate => self.recorder.mark(id, value != 0.0),
            Kind::Timing if !(0.0..1e15).contains(&value) => return Err(unfit()),
            Kind::Timing => self.recorder.time(id, Duration::from_micros((value * 1000.0).round() as u64)),
        }
        Ok(())
    }

    pub fn iteration_started(&mut self, index: usize, scenario: &Scenario) {
        let [count, ..] = self.iteration_series(index, scenario);
        self.recorder.add(count, 1.0);
    }

    pub fn iteration_ended(&mut self, index: usize, scenario: &Scenario, duration: Duration, has_failed: bool) {
        let [_, failed, time] = self.iteration_series(index, scenario);
        self.recorder.mark(failed, has_failed);
        self.recorder.time(time, duration);
    }

    pub fn lag(&mut self, due: Instant, lag: Duration) {
        let id = built_in(&mut self.recorder, SeriesKey::new(names::GENERATOR_LAG));
        self.since(due).recorder.time(id, lag);
    }

    /// For built-in counters that are off the usual path.
    pub fn count(&mut self, key: SeriesKey, amount: u64) {
        let id = built_in(&mut self.recorder, key);
        self.recorder.add(id, amount as f64);
    }

    fn iteration_series(&mut self, index: usize, scenario: &Scenario) -> [SeriesId; 3] {
        *self.iterations[index].get_or_insert_with(|| {
            [names::ITERATIONS, names::ITERATION_FAILED, names::ITERATION_DURATION]
                .map(|metric| built_in(&mut self.recorder, SeriesKey::new(metric).in_scenario(scenario.name.clone())))
        })
    }
}
