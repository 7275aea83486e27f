//! Runs to show, judged by the real rules.

use std::time::Duration;

use chrono::{DateTime, TimeDelta};
use loadline_metrics::*;
use loadline_plan::{Mode, Outline, RunOptions, StepOutline};
use loadline_verdict::{Choices, Defaults, EarlierRun, History, Marks, Round, Run, RunHeader, RunStatus, Terms, judge};

/// The texts that come from a user or a target.
#[derive(Clone, Copy)]
pub struct Texts<'a> {
    pub test: &'a str,
    pub step: &'a str,
    pub error: &'a str,
}

pub const PLAIN: Texts = Texts { test: "Checkout", step: "Log in", error: "upstream is restarting" };

fn terms(texts: Texts, mode: Mode, commit: &str) -> Terms {
    let step = |(id, name): (&str, &str)| StepOutline {
        id: id.into(),
        name: name.into(),
        scenario: "buy".into(),
        ..StepOutline::default()
    };
    let outline = Outline {
        name: texts.test.into(),
        mode,
        steps: [("login", texts.step), ("order", "Place the order")].map(step).into(),
        criteria: serde_json::from_str(r#"[{"metric": "req_duration", "expr": "p(95)<500"}]"#).unwrap(),
        load: "2 VUs for 12s".into(),
        max_vus: 2,
        warm_up: Duration::from_secs(2),
        ..Outline::default()
    };
    let choices = Choices { labels: [("commit".to_owned(), commit.to_owned())].into(), ..Choices::default() };
    Terms::new(outline, &RunOptions::default(), &Defaults::default(), choices)
}

/// Twelve seconds, in one of which an order fails.
fn round(texts: Texts, login: f64) -> Round {
    let mut collector = Collector::new(Duration::from_secs(2));
    for second in 0..12 {
        let mut interval = Interval {
            start: Duration::from_secs(second),
            end: Duration::from_secs(second + 1),
            vus: 2,
            ..Interval::default()
        };
        for (step, millis, failed) in [("login", login, 0), ("order", 60.0, u64::from(second == 7))] {
            let series = if second < 2 { &mut interval.warm_up } else { &mut interval.series };
            let key = |metric| SeriesKey::new(metric).in_scenario("buy").in_step(step);
            let times = Timing::from_millis((0..10).map(|index| millis + f64::from(index) / 4.0));
            series.add(key(names::REQS), Samples::Counter(10.0));
            series.add(key(names::REQ_FAILED), Samples::Rate(Rate { hits: failed, total: 10 }));
            series.add(key(names::CHECKS).labelled(texts.step), Samples::Rate(Rate { hits: 10, total: 10 }));
            series.add(key(names::REQ_DURATION), Samples::Timing(times.clone()));
            series.add(key(names::REQ_WAITING), Samples::Timing(times));
            series.add(SeriesKey::new(names::ITERATIONS), Samples::Counter(5.0));
            if failed > 0 {
                interval.errors.add("status 503", "buy", step, failed, || texts.error.into());
            }
        }
        collector.add(&interval);
    }
    Round { measurements: collector.measurements(), ..Round::default() }
}

fn finished(terms: &Terms, history: &History, round: Round) -> Run {
    let header = RunHeader { id: "run_now".into(), status: RunStatus::Finished, ..RunHeader::default() };
    let rounds = [round];
    Run::new(header, terms, &rounds, Some(&judge(terms, history, &rounds)))
}

pub fn first(texts: Texts) -> Run {
    finished(&terms(texts, Mode::Load, "a1"), &History::default(), round(texts, 20.0))
}

pub fn regressed(texts: Texts) -> Run {
    let mut history = History::default();
    for (day, login) in [20.0, 20.4, 19.8, 20.1, 20.3, 19.9].into_iter().enumerate() {
        let record = judge(&terms(texts, Mode::Load, texts.test), &history, &[round(texts, login)]).record.unwrap();
        let finished_at = DateTime::UNIX_EPOCH + TimeDelta::days(day as i64);
        history.runs.insert(0, EarlierRun { id: format!("run_{day}"), finished_at, record, marks: Marks::default() });
    }
    finished(&terms(texts, Mode::Load, "b2"), &history, round(texts, 26.0))
}

pub fn unmeasured() -> Run {
    finished(&terms(PLAIN, Mode::Load, "a1"), &History::default(), Round::default())
}

pub fn functional(texts: Texts) -> Run {
    let message = |line: &str, body: &str| MessageTrace {
        line: line.into(),
        headers: vec![("x-note".into(), texts.error.into())],
        body: body.into(),
        body_bytes: 4096,
        truncated: !body.is_empty(),
    };
    let step = |status: u16| StepTrace {
        name: texts.step.into(),
        failed: status != 200,
        status: Some(status),
        duration: Some(12.0),
        request: Some(message("POST http://shop.example/login", "")),
        response: Some(message(&format!("HTTP/1.1 {status}"), texts.error)),
        checks: vec![CheckTrace { name: "status == 200".into(), passed: status == 200, actual: status.to_string() }],
        extracted: vec![ExtractionTrace { variable: "note".into(), found: status == 200, value: texts.error.into() }],
        logs: vec![texts.error.into()],
        ..StepTrace::default()
    };
    let iteration = |scenario: &str, status| IterationTrace {
        phase: Phase::Scenario,
        scenario: scenario.into(),
        failed: status != 200,
        duration: 14.0,
        steps: vec![step(status), StepTrace { name: "Log out".into(), skipped: true, ..StepTrace::default() }],
        variables: vec![("note".into(), texts.error.into())],
    };
    let trace = Some(Trace { iterations: vec![iteration("browse", 200), iteration(texts.test, 503)] });
    finished(&terms(texts, Mode::Functional, "a1"), &History::default(), Round { trace, ..round(texts, 20.0) })
}
