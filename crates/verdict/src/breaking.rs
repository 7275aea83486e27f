//! Watches a round's breaking points as it runs, in memory that is flat in its length.

use std::collections::VecDeque;
use std::time::Duration;

use loadline_metrics::{Gauge, Interval, Samples, SeriesKey, SeriesSet, names};
use loadline_plan::criteria::{Aggregate, CriterionType, Operator};

use crate::measure::{Lookup, Measure, Scope, Tally};
use crate::probe::Probe;
use crate::yardstick::{Tolerance, Yardsticks};
use crate::{Break, History, Reading, Terms, Unit};

/// A long window is kept in this many slices, and so moves in steps of a sixtieth of its length.
const SLICES: u32 = 60;
/// The load at a break is the request rate over this long.
const LOAD_WINDOW: Duration = Duration::from_secs(3);
/// Intervals end on a timer, so one that is due at a whole second may end just short of it.
const SLACK: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub struct BreakingPoints {
    terms: Terms,
    history: History,
    probes: Vec<Probe>,
    watches: Vec<Watch>,
    requests: Window,
    broken: bool,
}

#[derive(Debug)]
struct Watch {
    probe: usize,
    from: Duration,
    whole: Tally,
    window: Window,
    reading: Option<Reading>,
}

#[derive(Debug)]
struct Window {
    length: Duration,
    /// Newest first, reaching well over two windows back.
    slices: VecDeque<Tally>,
}

impl BreakingPoints {
    pub fn new(terms: &Terms, history: &History) -> Self {
        let probes = terms.probes();
        let watched = || probes.iter().enumerate().filter(|(_, probe)| can_break(terms, probe));
        let watches = watched().map(|(index, probe)| {
            let window = probe.criterion.window();
            let settled =
                terms.outline.levels_off_at.unwrap_or_default().max(terms.outline.warm_up.saturating_add(window));
            let from = probe.criterion.after.map_or(settled, |after| after.0);
            Watch { probe: index, from, whole: Tally::default(), window: Window::new(window), reading: None }
        });
        let needs_history = watched().any(|(_, probe)| probe.criterion.kind.uses_baseline());
        Self {
            terms: terms.clone(),
            history: if needs_history { history.clone() } else { History::default() },
            watches: watches.collect(),
            probes,
            requests: Window::new(LOAD_WINDOW),
            broken: false,
        }
    }

    /// Takes intervals in the order of time, and answers once: with the first criterion that is broken.
    pub fn observe(&mut self, interval: &Interval) -> Option<Break> {
        let outline = &self.terms.outline;
        let length = interval.end.saturating_sub(interval.start.max(outline.warm_up));
        if self.broken || self.watches.is_empty() || length.is_zero() {
            return None;
        }
        let mut vus = SeriesSet::default();
        vus.add(SeriesKey::new(names::VUS), Samples::Gauge(Gauge::of(interval.vus as f64)));
        let [series, vus] = [&interval.series, &vus].map(|set| Lookup::new(set, length, outline));
        let throughput = Measure::new(names::REQS, Aggregate::Rate, Scope::Run);
        self.requests.add(series.tally(&throughput));

        let yardsticks = Yardsticks::new(&self.terms, &self.history, &self.probes);
        let winding_down = outline.planned_duration.is_some_and(|planned| interval.end + SLACK >= planned);
        for watch in &mut self.watches {
            let probe = &self.probes[watch.probe];
            let tally = if probe.measure.metric == names::VUS { &vus } else { &series }.tally(&probe.measure);
            // When the planned load is over there is less of everything, and that breaks nothing.
            let is_amount = !matches!(probe.measure.unit(&tally), Unit::Milliseconds | Unit::Share);
            if probe.criterion.kind.uses_window() {
                watch.window.add(tally)
            } else {
                watch.whole.add(&tally)
            }
            if interval.end + SLACK >= watch.from && !(winding_down && is_amount && probe.lower_is_worse()) {
                watch.reading = watch.read(probe, &yardsticks).or(watch.reading);
            }
        }

        let reading = self.watches.iter().find_map(|watch| watch.reading.filter(|reading| !reading.held))?;
        self.broken = true;
        Some(Break {
            criterion: self.probes[reading.probe].criterion.to_string(),
            reading,
            at: interval.end.as_secs_f64() * 1000.0,
            vus: interval.vus,
            rate: throughput.value(&self.requests.latest_two().0).unwrap_or_default(),
        })
    }

    /// For the round: the last that each breaking point saw.
    pub fn readings(&self) -> Vec<Reading> {
        self.watches.iter().filter_map(|watch| watch.reading).collect()
    }
}

/// A breaking point that cannot break the run is still judged at its end.
fn can_break(terms: &Terms, probe: &Probe) -> bool {
    let criterion = &probe.criterion;
    let uses_baseline = criterion.kind.uses_baseline();
    // A count that is still short may yet be reached, unless `after` says by when it is due.
    let wants_more = probe.lower_is_worse()
        || probe.bound.is_some_and(|bound| bound.operator == Operator::Equal && bound.limit > 0.0);
    let may_be_reached = probe.measure.aggregate == Aggregate::Count
        && wants_more
        && !criterion.kind.uses_window()
        && (uses_baseline || criterion.after.is_none());
    // Only a whole run can become the baseline.
    let is_to_be_accepted = uses_baseline && terms.accept;
    criterion.is_breaking_point() && probe.obstacle.is_none() && !may_be_reached && !is_to_be_accepted
}

impl Watch {
    fn read(&self, probe: &Probe, yardsticks: &Yardsticks) -> Option<Reading> {
        let (latest, before) = self.window.latest_two();
        let tally = if probe.criterion.kind.uses_window() { &latest } else { &self.whole };
        let value = probe.measure.value(tally)?;
        let (previous, held) = if probe.criterion.kind == CriterionType::ChangeOverWindow {
            let previous = probe.measure.value(&before).filter(|_| self.window.is_filled_by(&before))?;
            (Some(previous), Tolerance::of(probe, probe.measure.unit(tally))?.holds(previous, value))
        } else {
            (None, yardsticks.of(probe, tally).ok()?.holds(value))
        };
        Some(Reading { probe: self.probe, value, previous, held })
    }
}

impl Window {
    fn new(length: Duration) -> Self {
        Self { length, slices: VecDeque::new() }
    }

    fn add(&mut self, tally: Tally) {
        match self.slices.front_mut() {
            Some(newest) if newest.duration() + SLACK < self.length / SLICES => newest.add(&tally),
            _ => self.slices.push_front(tally),
        }
        let mut reach = Duration::ZERO;
        self.slices.retain(|slice| {
            let is_needed = reach / 3 < self.length;
            reach += slice.duration();
            is_needed
        });
    }

    /// The latest window, and the one before it.
    fn latest_two(&self) -> (Tally, Tally) {
        let mut slices = self.slices.iter();
        let mut take_window = || {
            let mut taken = Vec::new();
            let mut length = Duration::ZERO;
            while length + SLACK < self.length
                && let Some(slice) = slices.next()
            {
                length += slice.duration();
                taken.push(slice);
            }
            // Oldest first, as a gauge keeps the last value that it is given.
            let mut sum = Tally::default();
            taken.into_iter().rev().for_each(|slice| sum.add(slice));
            sum
        };
        (take_window(), take_window())
    }

    fn is_filled_by(&self, tally: &Tally) -> bool {
        tally.duration() + SLACK >= self.length
    }
}
