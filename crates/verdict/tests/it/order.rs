//! Which line of the verdict order decides.

use loadline_metrics::{IterationTrace, Phase, Samples, SeriesKey, Trace, names};
use loadline_plan::Mode;
use loadline_verdict::{Ending, History, Round, Standing, Verdict, judge};
use serde_json::json;

use crate::bench::*;

fn under_50_ms() -> Bench {
    Bench::new(1, json!([{"metric": "req_duration", "expr": "p(95)<50"}]))
}

fn counting(round: Round, counts: &[(&str, f64)]) -> Round {
    counts.iter().fold(round, |round, &(metric, count)| with(round, SeriesKey::new(metric), Samples::Counter(count)))
}

fn lagging(round: Round, millis: f64) -> Round {
    with(round, SeriesKey::new(names::GENERATOR_LAG), timing([millis; 100]))
}

#[track_caller]
fn assert_inconclusive(round: Round, because: &str) {
    let judgement = under_50_ms().judge(round);
    assert_eq!((judgement.verdict, standing(&judgement)), (Verdict::Inconclusive, Standing::Incomplete));
    assert!(judgement.reason.contains(because), "{}", judgement.reason);
}

#[test]
fn a_lost_worker_a_stop_or_an_exhausted_generator_outranks_a_failure() {
    assert_inconclusive(Round { ending: Ending::WorkerLost, ..steady(&[90.0]) }, "A worker was lost.");
    assert_inconclusive(Round { ending: Ending::Stopped, ..steady(&[90.0]) }, "stopped");
    assert_inconclusive(counting(steady(&[90.0]), &[(names::GENERATOR_ERRORS, 1.0)]), "descriptors");
}

#[test]
fn lag_counts_when_it_is_over_ten_milliseconds_and_a_quarter_of_the_latency() {
    assert_inconclusive(lagging(steady(&[40.0]), 11.0), "bottleneck");
    assert_eq!(under_50_ms().judge(lagging(steady(&[48.0]), 11.0)).verdict, Verdict::Passed);
    assert_eq!(under_50_ms().judge(lagging(steady(&[2.0]), 9.0)).verdict, Verdict::Passed);
}

#[test]
fn lag_that_explains_a_failure_makes_it_inconclusive() {
    let spread = || round_of(&[[vec![45.0; 10], vec![53.0; 10]].concat()], 0);
    assert_inconclusive(lagging(spread(), 5.0), "enough to explain");
    assert_eq!(under_50_ms().judge(lagging(spread(), 2.0)).verdict, Verdict::Failed);
    // Even the fastest request was too slow.
    assert_eq!(under_50_ms().judge(lagging(steady(&[53.0]), 5.0)).verdict, Verdict::Failed);
}

#[test]
fn lag_in_a_tenth_of_the_generators_wake_ups_can_explain_a_median() {
    let bench = Bench::new(1, json!([{"metric": "req_duration", "expr": "med<50"}]));
    let round = round_of(&[[vec![45.0; 5], vec![53.0; 15]].concat()], 0);
    let lag = timing([vec![0.0; 90], vec![5.0; 10]].concat());
    assert_eq!(bench.judge(with(round, SeriesKey::new(names::GENERATOR_LAG), lag)).verdict, Verdict::Inconclusive);
}

#[test]
fn a_hiccup_in_a_short_run_is_no_bottleneck() {
    let late = |times: usize, on_time: usize| {
        let lag = timing([vec![15.0; times], vec![0.0; on_time]].concat());
        under_50_ms().judge(with(steady(&[2.0]), SeriesKey::new(names::GENERATOR_LAG), lag)).verdict
    };
    assert_eq!([late(1, 0), late(3, 10), late(4, 10)], [Verdict::Passed, Verdict::Passed, Verdict::Inconclusive]);
}

#[test]
fn a_run_of_under_a_second_is_not_judged_on_its_throughput() {
    let mut brief = steady(&[20.0]);
    brief.measurements.duration = std::time::Duration::from_millis(400);
    let judgement = under_50_ms().judge(brief);
    assert_eq!(named(&judgement, "reqs rate (regression)").outcome, loadline_verdict::Outcome::NotApplicable);
}

#[test]
fn a_failure_outranks_missing_evidence() {
    let dropped = [(names::ITERATIONS, 50.0), (names::DROPPED_ITERATIONS, 50.0)];
    assert_eq!(under_50_ms().judge(counting(steady(&[90.0]), &dropped)).verdict, Verdict::Failed);
    assert_inconclusive(counting(steady(&[20.0]), &dropped), "50 of 100 planned iterations were dropped");
}

#[test]
fn one_percent_of_dropped_iterations_or_hung_vus_is_tolerated_and_no_more() {
    let one_percent = [
        (names::ITERATIONS, 99.0),
        (names::DROPPED_ITERATIONS, 1.0),
        (names::STARTED_VUS, 100.0),
        (names::HUNG_VUS, 1.0),
    ];
    assert_eq!(under_50_ms().judge(counting(steady(&[20.0]), &one_percent)).verdict, Verdict::Passed);
    assert_inconclusive(
        counting(steady(&[20.0]), &[(names::STARTED_VUS, 100.0), (names::HUNG_VUS, 2.0)]),
        "2 of 100 VUs",
    );
}

#[test]
fn a_run_that_ended_in_an_error_or_never_started_says_so() {
    let error = Some("setup failed: status 401".to_owned());
    assert_inconclusive(Round { ending: Ending::Error, error: error.clone(), ..Round::default() }, "status 401");
    assert_inconclusive(Round { ending: Ending::Error, error, ..steady(&[20.0]) }, "status 401");
    assert_eq!(judge(&under_50_ms().terms(), &History::default(), &[]).verdict, Verdict::Inconclusive);
}

#[test]
fn a_first_run_passes_and_says_that_it_has_no_baseline() {
    let judgement = under_50_ms().judge(steady(&[20.0]));
    assert_eq!(
        (judgement.verdict, judgement.reason.as_str()),
        (Verdict::Passed, "2 criteria held; 3 had no baseline yet.")
    );
}

#[test]
fn a_functional_run_ignores_load_criteria_and_fails_on_any_failure() {
    let mut bench = Bench::new(
        1,
        json!([{"metric": "req_duration", "expr": "max<1"}, {"metric": "req_failed", "expr": "rate<0.9"}]),
    );
    bench.outline.mode = Mode::Functional;
    let finished = |round| with(round, SeriesKey::new(names::ITERATION_FAILED), rate(0, 1));
    let judgement = bench.judge(lagging(finished(steady(&[20.0])), 50.0));
    assert_eq!((judgement.verdict, judgement.record), (Verdict::Passed, None));
    assert_eq!(bench.judge(finished(round_of(&[vec![20.0; 1000]], 1))).verdict, Verdict::Failed);
    assert_eq!(
        bench.judge(with(finished(steady(&[20.0])), key(names::CHECKS, 0), rate(999, 1000))).verdict,
        Verdict::Failed
    );

    bench.outline.has_scripts = true;
    assert_eq!(bench.judge(finished(round_of(&[], 0))).verdict, Verdict::Passed);

    let setup = IterationTrace {
        phase: Phase::Setup,
        scenario: "setup".into(),
        failed: true,
        duration: 1.0,
        steps: vec![],
        variables: vec![],
    };
    let judgement = bench.judge(Round {
        ending: Ending::Error,
        trace: Some(Trace { iterations: vec![setup] }),
        ..Round::default()
    });
    assert_eq!((judgement.verdict, judgement.reason.as_str()), (Verdict::Failed, "\"setup\" failed."));
}
