//! `changeFromBaseline`: the weighted average, and which runs join it.

use loadline_verdict::{Choices, Ending, NoticeKind, Outcome, Round, Standing, Verdict};
use proptest::prelude::*;
use serde_json::json;

use crate::bench::*;

/// The built-in regression criteria are off, so that this one alone decides.
pub fn within(expr: &str) -> Bench {
    let off = |filter| json!({"metric": "req_duration", "type": "regression", "filter": filter, "disabled": true});
    Bench::new(
        1,
        json!([{"metric": "req_duration", "expr": expr, "type": "changeFromBaseline"}, off(json!({})), off(json!({"step": "*"}))]),
    )
}

#[test]
fn the_first_run_has_no_baseline_and_passes() {
    let judgement = within("avg<10%").judge(steady(&[20.0]));
    let result = own(&judgement);
    assert_eq!((judgement.verdict, result.outcome, result.value), (Verdict::Passed, Outcome::NoBaseline, Some(20.0)));
    assert_eq!(result.reason.as_deref(), Some("there is no earlier comparable run"));
}

#[test]
fn the_newest_of_n_runs_weighs_n_and_only_ten_count() {
    // Earlier run number i takes 100 + i ms.
    for (runs, average) in [(1, 101.0), (2, 305.0 / 3.0), (9, 100.0 + 285.0 / 45.0), (10, 107.0), (11, 108.0)] {
        let mut bench = within("avg<10%");
        bench.run_all((1..=runs).map(|run| 100.0 + f64::from(run)));
        let judgement = bench.judge(steady(&[110.0]));
        let baseline = own(&judgement).baseline.as_ref().unwrap();
        assert!((baseline.value - average).abs() < 1e-9, "{runs}: {}", baseline.value);
        assert_near(baseline.change, 110.0 / average - 1.0);
        let found: Vec<_> = baseline.runs.iter().map(|run| (run.id.clone(), run.value, run.weight)).collect();
        let expected = (1..=runs)
            .rev()
            .zip((1..=runs.min(10)).rev())
            .map(|(run, weight)| (format!("r{run}"), 100.0 + f64::from(run), weight));
        assert_eq!(found, expected.collect::<Vec<_>>());
    }
}

#[test]
fn a_change_of_exactly_the_limit_fails_only_a_strict_operator() {
    assert_eq!(within("avg<10%").run_all([20.0, 22.0])[1], Verdict::Failed);
    assert_eq!(within("avg<=10%").run_all([20.0, 22.0])[1], Verdict::Passed);
}

#[test]
fn a_lower_limit_fails_a_fall() {
    let mut bench = Bench::new(1, json!([{"metric": "reqs", "expr": "rate>-5%", "type": "changeFromBaseline"}]));
    let requests = |count| round_of(&[vec![20.0; count]], 0);
    bench.run(requests(100));
    assert_eq!(
        [96, 200, 95].map(|count| bench.judge(requests(count)).verdict),
        [Verdict::Passed, Verdict::Passed, Verdict::Failed]
    );
    assert_near(own(&bench.judge(requests(95))).baseline.as_ref().unwrap().limit, 9.5);
}

#[test]
fn a_baseline_of_zero_holds_at_zero_and_fails_on_any_rise() {
    let mut bench = Bench::new(1, json!([{"metric": "req_failed", "expr": "rate<10%", "type": "changeFromBaseline"}]));
    bench.run(steady(&[20.0]));
    let same = bench.run(steady(&[20.0]));
    assert_eq!((own(&same).outcome, own(&same).baseline.as_ref().unwrap().change), (Outcome::Passed, Some(0.0)));
    let worse = bench.run(round_of(&[vec![20.0; 1000]], 1));
    assert_eq!((own(&worse).outcome, own(&worse).baseline.as_ref().unwrap().change), (Outcome::Failed, None));
    assert_eq!(worse, serde_json::from_str(&serde_json::to_string(&worse).unwrap()).unwrap());
    assert!(!worse.explanation.contains("inf") && !worse.explanation.contains("NaN"), "{}", worse.explanation);
}

#[test]
fn a_change_under_a_millisecond_counts_as_none_unless_the_floor_is_lowered() {
    assert_eq!(within("avg<10%").run_all([0.2, 0.3, 1.4]), [Verdict::Passed, Verdict::Passed, Verdict::Failed]);
    let mut strict = within("avg<10%");
    strict.outline.criteria[0].floor = Some(0.0);
    assert_eq!(strict.run_all([0.2, 0.3])[1], Verdict::Failed);
}

#[test]
fn a_night_of_fast_errors_fails_and_leaves_the_baseline_as_it_was() {
    let mut bench = within("avg<10%");
    bench.outline.auto_accept = Some(2);
    bench.run_all([20.0; 6]);
    let before = bench.judge(steady(&[20.0]));
    for _ in 0..8 {
        let night = bench.run(outage());
        assert_eq!((night.verdict, standing(&night)), (Verdict::Failed, Standing::Unhealthy));
    }
    bench.accept_alert();
    let after = bench.judge(steady(&[20.0]));
    assert_eq!((after.verdict, &after.criteria), (Verdict::Passed, &before.criteria));
}

#[test]
fn a_run_that_only_broke_a_limit_on_latency_joins_and_one_that_ended_early_does_not() {
    let mut bench = within("avg<10%");
    bench.outline.criteria.extend(criteria(json!([{"metric": "req_duration", "expr": "max<5"}])));
    assert_eq!(bench.run(steady(&[20.0])).verdict, Verdict::Failed);
    for ending in [Ending::Stopped, Ending::WorkerLost, Ending::BreakingPoint, Ending::Error] {
        bench.run(Round { ending, ..steady(&[20.0]) });
    }
    assert_eq!(weights(own(&bench.judge(steady(&[20.0])))), [("r1", 1)]);
}

#[test]
fn a_criterion_added_later_and_a_renamed_step_keep_the_history() {
    let mut bench = Bench::new(2, json!([]));
    bench.run(steady(&[20.0, 40.0]));
    let key = bench.terms().history_key();
    bench.outline.steps[1].id = "renamed".into();
    bench.outline.criteria = criteria(
        json!([{"metric": "req_duration", "expr": "p(97)<10%", "type": "changeFromBaseline", "filter": {"step": "renamed"}}]),
    );
    let renamed = loadline_metrics::SeriesKey::new("req_duration").in_scenario(SCENARIO).in_step("renamed");
    let judgement = bench.run(with(steady(&[20.0]), renamed, timing([60.0; 20])));
    assert_near(own(&judgement).baseline.as_ref().unwrap().change, 0.5);
    assert_eq!(bench.terms().history_key(), key);
}

#[test]
fn whatever_makes_runs_incomparable_is_named_when_the_baseline_is_lost() {
    type Change = fn(&mut Bench);
    let changes: [(&str, Change); 6] = [
        ("steps", |bench| drop(bench.outline.identity.insert("steps".into(), "other".into()))),
        ("load", |bench| drop(bench.outline.identity.insert("load".into(), "other".into()))),
        ("data", |bench| drop(bench.outline.identity.insert("data".into(), "other".into()))),
        ("environment", |bench| bench.outline.environment = Some("staging".into())),
        ("variable overrides", |bench| drop(bench.options.variables.insert("base".into(), "elsewhere".into()))),
        ("worker pool", |bench| bench.choices.pool = Some("eu".into())),
    ];
    for (what, change) in changes {
        let mut bench = within("avg<10%").scheduled();
        let before = bench.terms();
        change(&mut bench);
        assert_ne!(bench.terms().history_key(), before.history_key());
        assert_eq!(bench.terms().alert_key() == before.alert_key(), ["steps", "load", "data"].contains(&what));
        bench.history.previous = Some(before.conditions);
        let judgement = bench.judge(steady(&[20.0]));
        assert_eq!(notices(&judgement), [NoticeKind::BaselineLost]);
        assert!(judgement.notices[0].message.starts_with(&format!("The {what} changed")));
    }
}

#[test]
fn a_change_of_the_tests_own_variables_keeps_the_baseline_and_is_pointed_out() {
    let mut bench = within("avg<10%");
    bench.run_all([20.0]);
    let key = bench.terms().history_key();
    bench.outline.identity.insert("variables".into(), "other".into());
    assert_eq!(
        (bench.terms().history_key(), notices(&bench.judge(steady(&[20.0])))),
        (key, vec![NoticeKind::VariablesChanged])
    );
}

#[test]
fn a_named_baseline_stands_in_for_environment_and_variables() {
    let mut staging = within("avg<10%");
    staging.outline.environment = Some("staging".into());
    let mut preview = within("avg<10%");
    preview.options.variables.insert("base".into(), "a secret address".into());
    assert!(!serde_json::to_string(&preview.terms().conditions).unwrap().contains("secret"));
    preview.choices.baseline = Some("staging".into());
    assert_eq!(preview.terms().history_key(), staging.terms().history_key());
}

#[test]
fn a_run_that_is_only_compared_leaves_no_trace_and_needs_the_baseline_that_it_names() {
    let pull_request = Choices { compare_only: true, baseline: Some("main".into()), ..Choices::default() };
    let mut bench = Bench { choices: pull_request.clone(), ..within("avg<10%") };
    let judgement = bench.run(steady(&[20.0]));
    assert_eq!(
        (judgement.verdict, judgement.reason.as_str()),
        (Verdict::Inconclusive, "The baseline \"main\" has no comparable run.")
    );

    bench.choices.compare_only = false;
    bench.run_all([20.0]);
    bench.choices = pull_request;
    assert_eq!(bench.run_all([20.0, 30.0]), [Verdict::Passed, Verdict::Failed]);
    assert_eq!((bench.history.runs.len(), bench.alerts.len()), (1, 0));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_verdict_can_be_recomputed_from_the_result(values in prop::collection::vec(10.0..40.0f64, 2..20)) {
        let mut bench = within("avg<25%");
        for value in values {
            let judgement = bench.run(steady(&[value]));
            let Some(baseline) = &own(&judgement).baseline else { continue };
            let weighted: f64 = baseline.runs.iter().map(|run| run.value * f64::from(run.weight)).sum();
            let average = weighted / f64::from(baseline.runs.iter().map(|run| run.weight).sum::<u32>());
            prop_assert_eq!(judgement.verdict == Verdict::Passed, own(&judgement).value.unwrap() < average * 1.25);
        }
    }
}
