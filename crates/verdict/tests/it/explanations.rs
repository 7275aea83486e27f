//! What a failure says of itself.

use loadline_metrics::names;
use loadline_verdict::{Phase, Unit, signed_percent};
use serde_json::json;

use crate::bench::*;

#[test]
fn a_regression_says_how_much_against_what_where_and_since_when() {
    let mut bench = Bench::new(3, json!([])).scheduled();
    let mut run = |commit: &str, first_step| {
        bench.choices.labels = [("commit".to_owned(), commit.to_owned())].into();
        bench.run(steady(&[first_step, 30.0, 60.0]))
    };
    ["a", "b", "c", "d", "e", "good"].into_iter().for_each(|commit| drop(run(commit, 20.0)));
    assert!(run("bad", 25.0).explanation.ends_with("the first bad one is this one (commit=bad)."));
    assert_eq!(
        run("later", 25.0).explanation,
        "The median latency in step \"Step 0\" is 25 ms, +25% from 20 ms (the weighted average of 6 runs), confirmed at 25 ms. \
         The smallest change that this test can see in it is +5.7%. \
         Step \"Step 0\" (mean 20 ms to 25 ms) accounts for 100% of the added time, most of it in waiting for the answer. \
         The last good run was r6 (commit=good); the first bad one is r7 (commit=bad)."
    );
    assert_eq!(bench.alerts[0].details.as_ref().unwrap().first_bad.id.as_deref(), Some("r7"));
}

#[test]
fn a_change_in_the_whole_run_is_traced_to_its_steps_and_phase() {
    let mut bench = Bench::new(3, json!([{"metric": "req_duration", "expr": "avg<10%", "type": "changeFromBaseline"}]));
    bench.run(steady(&[20.0, 30.0, 60.0]));
    let mut slower = steady(&[21.0, 30.0, 60.0]);
    let series = &mut slower.measurements.series;
    // Half of step 1's requests now shake hands for 38 ms.
    series.add(key(names::REQ_DURATION, 1), timing([68.0; 20]));
    series.add(key(names::REQ_TLS, 1), timing([[0.0; 20], [38.0; 20]].concat()));
    let details = bench.judge(slower).details.unwrap();
    assert_eq!((details.steps.len(), details.steps[0].id.as_str(), details.steps[0].after), (1, "s1", 49.0));
    assert_near(details.steps[0].share, 760.0 / 780.0);
    assert_eq!(details.phase.unwrap().name, Phase::Tls);
}

#[test]
fn errors_come_before_the_speed_of_a_failing_target() {
    let mut bench = Bench::new(1, json!([]));
    bench.run_all([20.0; 6]);
    let mut night = outage();
    night.measurements.errors.add("status 503", SCENARIO, "s0", 200, String::new);
    assert_eq!(
        bench.judge(night).explanation,
        "The error rate is 100%, which breaks rate<0.01; 1 more of the criteria failed. \
         The most frequent error is \"status 503\" in step \"Step 0\" (200 of them). \
         The last good run was r6; the first bad one is this one."
    );
}

#[test]
fn values_are_written_to_three_digits_and_a_flaw_never_rounds_away() {
    let written = [
        Unit::Milliseconds.format(0.2344),
        Unit::Milliseconds.format(1250.0),
        Unit::PerSecond.format(12345.6),
        Unit::Share.format(0.999_999),
        Unit::Share.format(0.000_001),
        Unit::Number.format(100.0),
        signed_percent(-0.034),
        signed_percent(-0.000_01),
    ];
    assert_eq!(written, ["0.234 ms", "1.25 s", "12346/s", "99.99%", "0.0001%", "100", "-3.4%", "0%"]);
}

#[test]
fn the_first_trend_of_a_run_is_the_one_that_its_explanation_speaks_of() {
    let mut bench = Bench::new(2, json!([]));
    (0..5).for_each(|_| drop(bench.run(steady(&[20.0, 25.0]))));
    let judgement = bench.judge(steady(&[40.0, 25.0]));
    assert_eq!(judgement.history[0].subject, "median latency in step \"Step 0\"");
    assert_eq!(judgement.history[0].subject, judgement.details.unwrap().subject);
}
