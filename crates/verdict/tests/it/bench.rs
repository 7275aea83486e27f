//! Made-up rounds, and a stand-in for the service that keeps their history and alerts.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use loadline_metrics::{Measurements, Rate, Samples, SeriesKey, SeriesSet, Timing, names};
use loadline_plan::criteria::Criterion;
use loadline_plan::{Outline, RunOptions, ScenarioOutline, StepOutline};
use loadline_verdict::*;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

pub const SCENARIO: &str = "main";

pub fn criteria(list: Value) -> Vec<Criterion> {
    serde_json::from_value(list).unwrap()
}

/// Steps `s0`, `s1` and so on, named `Step 0`, `Step 1`.
pub fn outline(steps: usize, own: Value) -> Outline {
    let step = |index| StepOutline {
        id: format!("s{index}"),
        name: format!("Step {index}"),
        scenario: SCENARIO.into(),
        ..StepOutline::default()
    };
    Outline {
        name: "shop".into(),
        scenarios: vec![ScenarioOutline { name: SCENARIO.into(), ..ScenarioOutline::default() }],
        steps: (0..steps).map(step).collect(),
        criteria: criteria(own),
        max_vus: 1,
        levels_off_at: Some(Duration::ZERO),
        ..Outline::default()
    }
}

pub fn key(metric: &str, step: usize) -> SeriesKey {
    SeriesKey::new(metric).in_scenario(SCENARIO).in_step(format!("s{step}"))
}

pub fn rate(hits: u64, total: u64) -> Samples {
    Samples::Rate(Rate { hits, total })
}

pub fn timing(millis: impl IntoIterator<Item = f64>) -> Samples {
    Samples::Timing(Timing::from_millis(millis))
}

/// Adds a step's requests, of which `failed` were answered with 503. All their time is spent waiting.
pub fn add_requests(series: &mut SeriesSet, step: usize, millis: &[f64], failed: u64) {
    let count = millis.len() as u64;
    series.add(key(names::REQS, step), Samples::Counter(count as f64));
    series.add(key(names::REQ_FAILED, step), rate(failed, count));
    series.add(key(names::REQ_DURATION, step), timing(millis.iter().copied()));
    series.add(key(names::REQ_WAITING, step), timing(millis.iter().copied()));
    for (status, answers) in [("200", count - failed), ("503", failed)] {
        series.add(key(names::STATUS, step).labelled(status), Samples::Counter(answers as f64));
    }
}

/// Ten seconds with these requests in each step.
pub fn round_of(steps: &[Vec<f64>], failed: u64) -> Round {
    let mut measurements = Measurements { duration: Duration::from_secs(10), ..Measurements::default() };
    for (step, millis) in steps.iter().enumerate() {
        add_requests(&mut measurements.series, step, millis, failed);
    }
    Round { measurements, ..Round::default() }
}

/// Twenty requests in each step, all of which take its time.
pub fn steady(steps: &[f64]) -> Round {
    round_of(&steps.iter().map(|&millis| vec![millis; 20]).collect::<Vec<_>>(), 0)
}

pub fn outage() -> Round {
    round_of(&[vec![1.0; 200]], 200)
}

pub fn with(mut round: Round, key: SeriesKey, samples: Samples) -> Round {
    round.measurements.series.add(key, samples);
    round
}

pub struct Dice(StdRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(StdRng::seed_from_u64(seed))
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.random_bool(probability)
    }

    /// A factor near 1, whose logarithm is normal with this deviation.
    pub fn noise(&mut self, deviation: f64) -> f64 {
        let (a, b): (f64, f64) = (self.0.random(), self.0.random());
        (deviation * (-2.0 * (1.0 - a).ln()).sqrt() * (std::f64::consts::TAU * b).cos()).exp()
    }

    /// One VU with no pauses. The whole run is off by about 1%, each step by another 1%, and each request by 5%.
    pub fn round(&mut self, steps: &[f64]) -> Round {
        let machine = self.noise(0.01);
        let requests = steps.iter().map(|millis| {
            let level = millis * machine * self.noise(0.01);
            (0..30).map(|_| level * self.noise(0.05)).collect::<Vec<_>>()
        });
        let requests: Vec<_> = requests.collect();
        let mut round = round_of(&requests, 0);
        round.measurements.duration = Duration::from_secs_f64(requests.iter().flatten().sum::<f64>() / 1000.0);
        round
    }
}

#[derive(Clone, Default)]
pub struct Bench {
    pub outline: Outline,
    pub options: RunOptions,
    pub defaults: Defaults,
    pub choices: Choices,
    pub history: History,
    pub alerts: Vec<Alert>,
    pub events: Vec<AlertEvent>,
    /// The terms and rounds of every run.
    pub stored: Vec<PreviewRun>,
}

impl Bench {
    pub fn new(steps: usize, own: Value) -> Self {
        Self { outline: outline(steps, own), ..Self::default() }
    }

    pub fn scheduled(mut self) -> Self {
        self.choices.scheduled = true;
        self
    }

    pub fn terms(&self) -> Terms {
        Terms::new(self.outline.clone(), &self.options, &self.defaults, self.choices.clone())
    }

    /// Judges without keeping anything.
    pub fn judge(&self, round: Round) -> Judgement {
        judge(&self.terms(), &self.history, &[round])
    }

    pub fn run(&mut self, round: Round) -> Judgement {
        self.run_with(|| round.clone())
    }

    pub fn run_all(&mut self, millis: impl IntoIterator<Item = f64>) -> Vec<Verdict> {
        millis.into_iter().map(|millis| self.run(steady(&[millis])).verdict).collect()
    }

    /// Runs are named `r1`, `r2` and so on, and come a day apart.
    pub fn run_with(&mut self, mut next: impl FnMut() -> Round) -> Judgement {
        let terms = self.terms();
        let needs = terms.needs();
        for run in self.history.runs.iter_mut().filter(|run| run.record.lacks(&needs)) {
            let stored = self.stored.iter().find(|stored| stored.id == run.id).unwrap();
            run.record.complete(&needs, &stored.terms, &stored.rounds[0]);
        }
        let mut rounds = vec![next()];
        while next_round(&terms, &self.history, &rounds).is_some() {
            rounds.push(next());
        }
        let judgement = judge(&terms, &self.history, &rounds);
        let (id, at) = (format!("r{}", self.stored.len() + 1), self.now());
        if let Some(record) = judgement.record.clone() {
            self.history
                .runs
                .insert(0, EarlierRun { id: id.clone(), finished_at: at, record, marks: Marks::default() });
        }
        let previous_scheduled = self.stored.iter().rfind(|run| run.terms.scheduled).map(|run| run.verdict);
        let finished = FinishedRun {
            id: &id,
            test: "shop",
            url: "",
            at,
            terms: &terms,
            judgement: &judgement,
            previous_scheduled,
        };
        let open = self.alerts.last().filter(|alert| alert.state == AlertState::Open).cloned();
        if let Some(update) = follow_alert(open, &finished, || format!("a{}", self.alerts.len() + 1)) {
            self.alerts.retain(|alert| alert.id != update.alert.id);
            self.alerts.push(update.alert);
            self.events.extend(update.events);
        }
        self.stored.push(PreviewRun {
            id,
            finished_at: at,
            terms,
            rounds,
            marks: Marks::default(),
            verdict: judgement.verdict,
        });
        judgement
    }

    pub fn now(&self) -> DateTime<Utc> {
        DateTime::UNIX_EPOCH + TimeDelta::days(self.stored.len() as i64)
    }

    pub fn marks(&mut self, id: &str) -> &mut Marks {
        &mut self.history.runs.iter_mut().find(|run| run.id == id).unwrap().marks
    }

    pub fn accept_alert(&mut self) {
        let now = self.now();
        let alert = self.alerts.last_mut().unwrap();
        self.events.extend(alert.accept(now));
        let id = alert.last_run_id.clone();
        self.marks(&id).accepted = true;
    }
}

/// The result of the test's first own criterion.
pub fn own(judgement: &Judgement) -> &CriterionResult {
    judgement.criteria.iter().find(|result| result.source == Source::Test).unwrap()
}

pub fn named<'a>(judgement: &'a Judgement, name: &str) -> &'a CriterionResult {
    let names: Vec<_> = judgement.criteria.iter().map(CriterionResult::name).collect();
    let position = names.iter().position(|known| known == name).unwrap_or_else(|| panic!("no `{name}` in {names:?}"));
    &judgement.criteria[position]
}

pub fn weights(result: &CriterionResult) -> Vec<(&str, u32)> {
    result.baseline.as_ref().unwrap().runs.iter().map(|run| (run.id.as_str(), run.weight)).collect()
}

pub fn standing(judgement: &Judgement) -> Standing {
    judgement.record.as_ref().unwrap().standing
}

pub fn notices(judgement: &Judgement) -> Vec<NoticeKind> {
    judgement.notices.iter().map(|notice| notice.kind).collect()
}

/// Percentiles are right to 0.1%.
#[track_caller]
pub fn assert_near(found: impl Into<Option<f64>>, expected: f64) {
    let found = found.into().expect("a value");
    assert!((found - expected).abs() <= expected.abs() * 0.002 + 1e-9, "{found} is not {expected}");
}
