//! Breaking points, second by second.

use std::time::Duration;

use loadline_metrics::{Collector, Interval};
use loadline_verdict::{Break, BreakingPoints, Ending, Judgement, Outcome, Round, Standing, Verdict};
use serde_json::{Value, json};

use crate::bench::*;

/// Plays up to `seconds` with one more VU each second. `second` gives a second's latency and how many of its ten requests fail.
fn play(bench: &Bench, seconds: u64, second: impl Fn(u64) -> (f64, u64)) -> (Option<Break>, Judgement) {
    let mut points = BreakingPoints::new(&bench.terms(), &bench.history);
    let mut collector = Collector::new(bench.outline.warm_up);
    let broken = (0..seconds).find_map(|at| {
        let (start, end) = (Duration::from_secs(at), Duration::from_secs(at + 1));
        let mut interval = Interval { start, end, vus: at + 1, ..Interval::default() };
        let (millis, failed) = second(at);
        let series = if start < bench.outline.warm_up { &mut interval.warm_up } else { &mut interval.series };
        add_requests(series, 0, &[millis; 10], failed);
        collector.add(&interval);
        points.observe(&interval)
    });
    let ending = if broken.is_some() { Ending::BreakingPoint } else { Ending::Completed };
    let round = Round {
        ending,
        measurements: collector.measurements(),
        broken: broken.clone(),
        readings: points.readings(),
        ..Round::default()
    };
    (broken, bench.judge(round))
}

fn second_of(played: (Option<Break>, Judgement)) -> Option<f64> {
    assert_eq!(played.0.is_some(), own(&played.1).failed());
    played.0.map(|broken| broken.at / 1000.0)
}

fn active_errors(options: Value) -> Bench {
    let mut criterion = json!({"metric": "req_failed", "expr": "rate<0.05", "type": "activeValue"});
    criterion.as_object_mut().unwrap().extend(options.as_object().unwrap().clone());
    Bench::new(1, json!([criterion]))
}

#[test]
fn total_failure_after_a_long_healthy_phase_breaks_within_one_window_and_says_at_what_load() {
    let (broken, judgement) = play(&active_errors(json!({})), 4000, |at| (20.0, if at < 1800 { 0 } else { 10 }));
    let broken = broken.unwrap();
    assert_eq!((broken.at, broken.vus, broken.rate, broken.reading.value), (1_803_000.0, 1803, 10.0, 0.05));
    assert_eq!(judgement.verdict, Verdict::Failed);
    assert!(judgement.reason.contains("at 1803 VUs and 10 requests a second"), "{}", judgement.reason);
}

#[test]
fn an_early_blip_does_not_fail_a_whole_run_criterion_whose_final_value_holds() {
    for break_on_fail in [false, true] {
        let bench = Bench::new(1, json!([{"metric": "req_failed", "expr": "rate<0.05", "breakOnFail": break_on_fail}]));
        let (broken, judgement) = play(&bench, 100, |at| (20.0, if at < 2 { 10 } else { 0 }));
        assert_eq!((broken, judgement.verdict, own(&judgement).value), (None, Verdict::Passed, Some(0.02)));
    }
}

#[test]
fn checks_begin_after_the_ramp_or_one_window_or_when_told() {
    let first_check = |levels_off_at: Option<u64>, warm_up, options| {
        let mut bench = active_errors(options);
        (bench.outline.levels_off_at, bench.outline.warm_up) =
            (levels_off_at.map(Duration::from_secs), Duration::from_secs(warm_up));
        second_of(play(&bench, 200, |_| (20.0, 10)))
    };
    assert_eq!(first_check(Some(0), 0, json!({})), Some(60.0));
    assert_eq!(first_check(Some(90), 0, json!({})), Some(90.0));
    assert_eq!(first_check(None, 0, json!({"window": "5s"})), Some(5.0));
    assert_eq!(first_check(Some(90), 0, json!({"after": "2s"})), Some(2.0));
    assert_eq!(first_check(Some(0), 10, json!({"window": 5000})), Some(15.0));
}

#[test]
fn a_failure_that_has_left_the_window_before_the_first_check_breaks_nothing() {
    let bench = active_errors(json!({"window": "3s", "after": "10s"}));
    let (broken, judgement) = play(&bench, 20, |at| (20.0, if at < 7 { 10 } else { 0 }));
    assert_eq!((broken, own(&judgement).outcome, own(&judgement).value), (None, Outcome::Passed, Some(0.0)));
}

#[test]
fn a_long_window_moves_in_slices() {
    let bench = active_errors(json!({"window": "10m"}));
    let broken_at = second_of(play(&bench, 2000, |at| (20.0, if at < 1500 { 0 } else { 10 }))).unwrap();
    assert!((1530.0..=1532.0).contains(&broken_at), "{broken_at}");
}

#[test]
fn change_over_window_compares_the_latest_window_with_the_one_before() {
    let bench = Bench::new(
        1,
        json!([{"metric": "req_duration", "expr": "avg<50%", "type": "changeOverWindow", "window": "4s"}]),
    );
    let (broken, judgement) = play(&bench, 60, |at| (if at < 20 { 20.0 } else { 40.0 }, 0));
    assert_eq!(
        (broken.unwrap().at, own(&judgement).value, own(&judgement).previous),
        (22_000.0, Some(30.0), Some(20.0))
    );
    assert_eq!(second_of(play(&bench, 60, |at| (20.0 + at as f64, 0))), None);
    assert_eq!(second_of(play(&bench, 60, |at| (if at < 20 { 0.2 } else { 0.9 }, 0))), None);
}

#[test]
fn a_run_too_short_for_the_window_is_judged_once_and_whole() {
    let (broken, judgement) = play(&active_errors(json!({})), 10, |at| (20.0, if at == 0 { 10 } else { 0 }));
    assert_eq!((broken, own(&judgement).outcome, own(&judgement).value), (None, Outcome::Failed, Some(0.1)));
    let bench = Bench::new(1, json!([{"metric": "req_duration", "expr": "med<50%", "type": "changeOverWindow"}]));
    let (_, judgement) = play(&bench, 100, |_| (20.0, 0));
    assert_eq!((judgement.verdict, own(&judgement).outcome), (Verdict::Passed, Outcome::NotApplicable));
}

#[test]
fn a_gauge_and_a_baseline_can_be_breaking_points() {
    let crowd = Bench::new(1, json!([{"metric": "vus", "expr": "value<8", "type": "activeValue", "window": "3s"}]));
    assert_eq!(second_of(play(&crowd, 20, |_| (20.0, 0))), Some(8.0));
    let criterion = json!({"metric": "req_duration", "expr": "avg<50%", "type": "changeFromBaseline", "breakOnFail": true, "after": "3s"});
    let mut bench = Bench::new(1, json!([criterion]));
    assert_eq!(second_of(play(&bench, 20, |_| (40.0, 0))), None);
    bench.run_all([20.0]);
    assert_eq!(second_of(play(&bench, 20, |_| (40.0, 0))), Some(3.0));
}

#[test]
fn a_target_that_stops_answering_breaks_a_limit_on_throughput_but_the_end_of_the_load_does_not() {
    let mut bench = Bench::new(
        1,
        json!([{"metric": "reqs", "expr": "rate>5", "type": "activeValue", "window": "1s", "after": "0s"}]),
    );
    let silence = Interval { start: Duration::from_secs(10), end: Duration::from_secs(11), ..Interval::default() };
    assert!(BreakingPoints::new(&bench.terms(), &bench.history).observe(&silence).is_some());
    bench.outline.planned_duration = Some(Duration::from_secs(10));
    assert!(BreakingPoints::new(&bench.terms(), &bench.history).observe(&silence).is_none());
}

#[test]
fn a_count_that_may_yet_be_reached_breaks_nothing_unless_it_is_due() {
    let counting = |expr: &str, key: &str| {
        let bench = Bench::new(1, json!([{"metric": "reqs", "expr": expr, "breakOnFail": true, key: "2s"}]));
        let (broken, judgement) = play(&bench, 20, |_| (20.0, 0));
        (broken.map(|broken| broken.at / 1000.0), judgement.verdict)
    };
    assert_eq!(counting("count>150", "window"), (None, Verdict::Passed));
    assert_eq!(counting("count==200", "window"), (None, Verdict::Passed));
    assert_eq!(counting("count>250", "window"), (None, Verdict::Failed));
    assert_eq!(counting("count>150", "after"), (Some(2.0), Verdict::Failed));
    assert_eq!(counting("count<50", "window"), (Some(5.0), Verdict::Failed));

    let criterion = json!({"metric": "reqs", "expr": "count>-5%", "type": "changeFromBaseline", "breakOnFail": true, "after": "1s"});
    let mut bench = Bench::new(1, json!([criterion]));
    bench.run_all([20.0]);
    assert_eq!(second_of(play(&bench, 2, |_| (20.0, 0))), None);
}

#[test]
fn a_run_that_is_to_be_accepted_is_not_broken_by_the_old_baseline() {
    let criterion = json!({"metric": "req_duration", "expr": "avg<50%", "type": "changeFromBaseline", "breakOnFail": true, "after": "3s"});
    let mut bench = Bench::new(1, json!([criterion]));
    bench.run_all([20.0]);
    bench.choices.accept = true;
    let (broken, judgement) = play(&bench, 20, |_| (40.0, 0));
    assert_eq!((broken, standing(&judgement)), (None, Standing::Accepted));
}
