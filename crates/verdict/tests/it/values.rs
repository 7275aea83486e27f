//! `value` criteria on every kind of metric, with every filter.

use loadline_metrics::{Gauge, Kind, Samples, SeriesKey, names};
use loadline_plan::{ScenarioOutline, StepOutline};
use loadline_verdict::{Outcome, Round, Verdict};
use serde_json::{Value, json};

use crate::bench::*;

/// Step 0 takes 1 to 100 ms and is tagged. Step 1 takes 200 ms and fails half the time. A second scenario has a step 0 too.
fn judged(criterion: Value) -> loadline_verdict::CriterionResult {
    let mut bench = Bench::new(2, json!([criterion]));
    bench.outline.steps[0].tags = vec!["read".into()];
    bench.outline.steps[0].checks = vec!["has items".into(), "is json".into()];
    bench.outline.steps.push(StepOutline { id: "s0".into(), scenario: "admin".into(), ..StepOutline::default() });
    bench.outline.scenarios.push(ScenarioOutline { name: "admin".into(), tags: vec!["staff".into()] });
    let declared =
        [("orders", Kind::Counter), ("refunds", Kind::Counter), ("queue", Kind::Gauge), ("cached", Kind::Rate)];
    bench.outline.metrics = declared.map(|(name, kind)| (name.to_owned(), kind)).into();

    let mut round = round_of(&[(1..=100).map(f64::from).collect()], 0);
    let series = &mut round.measurements.series;
    add_requests(series, 1, &[200.0; 100], 50);
    series.add(SeriesKey::new(names::REQ_CONNECTING).in_scenario("admin").in_step("s0"), timing([7.0]));
    series.add(key(names::REQ_CONNECTING, 0), timing([3.0]));
    series.add(SeriesKey::new(names::ITERATION_DURATION).in_scenario("admin"), timing([900.0]));
    series.add(SeriesKey::new(names::ITERATION_DURATION).in_scenario(SCENARIO), timing([300.0]));
    series.add(key(names::CHECKS, 0).labelled("has items"), rate(80, 100));
    series.add(key(names::CHECKS, 0).labelled("is json"), rate(100, 100));
    series.add(key("orders", 1), Samples::Counter(50.0));
    series.add(key("queue", 1), Samples::Gauge(Gauge { last: 4.0, min: 1.0, max: 9.0 }));
    series.add(key("cached", 0), rate(30, 40));
    series.add(key("render", 0), timing([5.0, 15.0]));
    own(&bench.judge(round)).clone()
}

#[test]
fn every_aggregate_and_filter_gives_its_value() {
    let first = json!({"step": "s0", "scenario": "main"});
    let cases = [
        ("req_duration", "p(90)", first.clone(), 90.0),
        ("http_req_duration", "p99", first.clone(), 99.0),
        ("req_duration", "med", first.clone(), 50.0),
        ("req_duration", "mean", first.clone(), 50.5),
        ("req_duration", "min", first.clone(), 1.0),
        ("req_duration", "max", first.clone(), 100.0),
        ("req_duration", "stddev", first, 28.866),
        ("req_duration", "count", json!({}), 200.0),
        ("req_duration", "max", json!({"tag": "read"}), 100.0),
        ("req_connecting", "max", json!({"scenario": "main"}), 3.0),
        ("req_connecting", "avg", json!({"step": "s0"}), 5.0),
        ("iteration_duration", "min", json!({"tag": "staff"}), 900.0),
        ("reqs", "count", json!({}), 200.0),
        ("http_reqs", "rate", json!({"step": "s1"}), 10.0),
        ("reqs", "share", json!({"step": "s1"}), 0.5),
        ("req_failed", "rate", json!({}), 0.25),
        ("req_failed", "count", json!({}), 50.0),
        ("checks", "rate", json!({}), 0.9),
        ("checks", "rate", json!({"check": "has items"}), 0.8),
        ("status", "count", json!({"status": 200}), 150.0),
        ("status", "share", json!({"status": "5XX"}), 0.25),
        ("reqs", "share", json!({"status": "5xx", "step": "s1"}), 0.5),
        ("status", "count", json!({"status": 404}), 0.0),
        ("orders", "count", json!({}), 50.0),
        ("orders", "rate", json!({}), 5.0),
        ("orders", "share", json!({}), 0.25),
        ("refunds", "count", json!({}), 0.0),
        ("queue", "value", json!({}), 4.0),
        ("queue", "max", json!({}), 9.0),
        ("cached", "rate", json!({}), 0.75),
        ("render", "avg", json!({}), 10.0),
    ];
    for (metric, aggregate, filter, expected) in cases {
        println!("{metric} {aggregate} {filter}");
        assert_near(
            judged(json!({"metric": metric, "expr": format!("{aggregate}<1e9"), "filter": filter})).value,
            expected,
        );
    }
}

#[test]
fn at_equality_only_the_inclusive_operators_hold() {
    for (operator, holds) in [("<", false), (">", false), ("<=", true), (">=", true), ("==", true), ("!=", false)] {
        for (metric, expr) in
            [("req_failed", "rate{}0.25"), ("req_failed", "rate {} 25%"), ("req_duration", "max{}0.2s")]
        {
            let result = judged(json!({"metric": metric, "expr": expr.replace("{}", operator)}));
            assert_eq!(result.outcome, if holds { Outcome::Passed } else { Outcome::Failed }, "{}", result.expr);
        }
    }
}

#[test]
fn a_rate_or_percentile_with_no_samples_has_no_data_and_the_run_does_not_pass() {
    for (metric, expr) in [("checks", "rate>0.9"), ("req_latency", "p(95)<500"), ("from_a_script", "count<1")] {
        let judgement = Bench::new(1, json!([{"metric": metric, "expr": expr}])).judge(steady(&[20.0]));
        assert_eq!((own(&judgement).outcome, own(&judgement).value), (Outcome::NoData, None));
        assert_eq!(judgement.verdict, Verdict::Inconclusive);
        assert!(judgement.reason.contains("has no value"), "{}", judgement.reason);
    }
}

#[test]
fn a_run_that_measured_nothing_does_not_pass_even_with_every_criterion_disabled() {
    let off = |metric, kind| json!({"metric": metric, "type": kind, "disabled": true});
    let own = json!([off("req_failed", "value"), off("req_failed", "regression"), off("req_duration", "regression")]);
    assert_eq!(Bench::new(1, own).judge(Round::default()).verdict, Verdict::Inconclusive);
}

#[test]
fn a_criterion_for_each_step_is_judged_and_listed_step_by_step() {
    let bench = Bench::new(3, json!([{"metric": "req_duration", "expr": "max<50", "filter": {"step": "*"}}]));
    let judgement = bench.judge(steady(&[20.0, 60.0, 30.0]));
    let outcomes = [0, 1, 2].map(|step| named(&judgement, &format!("req_duration{{step: s{step}}} max<50")).outcome);
    assert_eq!(outcomes, [Outcome::Passed, Outcome::Failed, Outcome::Passed]);
    assert_eq!(judgement.reason, "The max latency in step \"Step 1\" is 60 ms, which breaks max<50.");
}

#[test]
fn a_warm_up_is_left_out_of_criteria_and_baselines() {
    let own_criteria = json!([
        {"metric": "req_duration", "expr": "max<10%", "type": "changeFromBaseline"},
        {"metric": "req_duration", "expr": "max<50"},
    ]);
    let mut bench = Bench::new(1, own_criteria);
    let mut cold = steady(&[20.0]);
    add_requests(&mut cold.measurements.warm_up, 0, &[900.0; 50], 50);
    assert_eq!(bench.run(cold).verdict, Verdict::Passed);
    assert_near(own(&bench.run(steady(&[20.0]))).baseline.as_ref().unwrap().value, 20.0);
}

#[test]
fn a_criterion_on_the_checks_of_each_step_passes_over_a_step_that_has_none() {
    let mut bench = Bench::new(2, json!([{"metric": "checks", "expr": "rate>0.9", "filter": {"step": "*"}}]));
    assert_eq!(bench.judge(steady(&[20.0; 2])).verdict, Verdict::Inconclusive);
    (bench.outline.has_checks, bench.outline.steps[0].checks) = (true, vec!["ok".into()]);
    let judgement = bench.judge(with(steady(&[20.0; 2]), key(names::CHECKS, 0).labelled("ok"), rate(20, 20)));
    let unchecked = named(&judgement, "checks{step: s1} rate>0.9").outcome;
    assert_eq!((judgement.verdict, unchecked), (Verdict::Passed, Outcome::NotApplicable));
}
