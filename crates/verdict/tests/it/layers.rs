//! Built-in criteria, the organisation's and the test's, one over the other.

use loadline_metrics::{Samples, names};
use loadline_verdict::{Defaults, NoticeKind, Outcome, Source, Verdict, effective_criteria, templates};
use serde_json::{Value, json};

use crate::bench::*;

/// The effective `value` criteria.
fn effective(all: Value, kind: Value, own: Value) -> Vec<(String, Source)> {
    let layered = effective_criteria(&outline(2, own), &Defaults { all: criteria(all), kind: criteria(kind) });
    let values = layered.into_iter().filter(|one| !one.criterion.kind.uses_baseline());
    values.map(|one| (one.criterion.to_string(), one.source)).collect()
}

fn on_latency(all: Value, kind: Value, own: Value) -> Vec<(String, Source)> {
    effective(all, kind, own).into_iter().filter(|(name, _)| name.contains("req_duration")).collect()
}

fn latency(expr: &str) -> Value {
    json!([{"metric": "req_duration", "expr": expr}])
}

#[test]
fn the_kind_replaces_all_and_the_test_replaces_both() {
    assert_eq!(
        on_latency(latency("p(95)<100"), latency("p(95)<200"), json!([])),
        [("req_duration p(95)<200".into(), Source::Org)]
    );
    let own = json!([{"metric": "http_req_duration", "expr": "p95 <= 300"}]);
    assert_eq!(
        on_latency(latency("p(95)<100"), latency("p(95)<200"), own),
        [("http_req_duration p95 <= 300".into(), Source::Test)]
    );
    assert_eq!(on_latency(latency("med<100"), json!([]), latency("p(50)<200")).len(), 1);
}

#[test]
fn another_aggregate_filter_or_type_replaces_nothing() {
    let own = json!([
        {"metric": "req_duration", "expr": "p(99)<900"},
        {"metric": "req_duration", "expr": "p(95)<900", "filter": {"step": "s0"}},
        {"metric": "req_duration", "expr": "p(95)<900", "type": "activeValue"},
    ]);
    assert_eq!(on_latency(latency("p(95)<100"), json!([]), own).len(), 4);
}

#[test]
fn two_limits_in_one_layer_both_stay() {
    let range = json!([{"metric": "req_duration", "expr": "avg>5"}, {"metric": "req_duration", "expr": "avg<50"}]);
    assert_eq!(on_latency(json!([]), json!([]), range).len(), 2);
}

#[test]
fn a_disabled_criterion_removes_the_inherited_one_unless_that_is_enforced() {
    for expr in ["p(95)", "p(95)<1", ""] {
        let off = json!([{"metric": "req_duration", "expr": expr, "disabled": true}]);
        assert_eq!(on_latency(latency("p(95)<100"), json!([]), off.clone()), []);
        let enforced = json!([{"metric": "req_duration", "expr": "p(95)<100", "enforced": true}]);
        assert_eq!(on_latency(enforced, off.clone(), off), [("req_duration p(95)<100".into(), Source::Org)]);
    }
}

#[test]
fn an_enforced_criterion_fails_a_test_that_asks_for_less() {
    let mut bench = Bench::new(1, json!([{"metric": "req_failed", "expr": "rate<0.5"}]));
    bench.defaults.all = criteria(json!([{"metric": "req_failed", "expr": "rate<0.05", "enforced": true}]));
    let judgement = bench.judge(round_of(&[vec![20.0; 100]], 10));
    assert_eq!((judgement.verdict, own(&judgement).outcome), (Verdict::Failed, Outcome::Passed));
}

#[test]
fn a_tests_own_tolerance_of_failure_replaces_both_built_in_limits() {
    let built_in =
        [("req_failed rate<0.01".to_owned(), Source::BuiltIn), ("checks rate>0.99".to_owned(), Source::BuiltIn)];
    assert_eq!(effective(json!([]), json!([]), json!([])), built_in);
    for metric in ["req_failed", "iteration_failed"] {
        let own = json!([{"metric": metric, "expr": "rate<0.2"}]);
        assert_eq!(effective(json!([]), json!([]), own), [(format!("{metric} rate<0.2"), Source::Test)]);
    }
    let org = json!([{"metric": "req_failed", "expr": "rate<0.2"}]);
    assert_eq!(
        effective(org, json!([]), json!([])),
        [("req_failed rate<0.2".into(), Source::Org), built_in[1].clone()]
    );
}

#[test]
fn tolerating_failure_in_one_step_does_not_excuse_the_others() {
    let bench = Bench::new(2, json!([{"metric": "req_failed", "expr": "rate<=1", "filter": {"step": "s0"}}]));
    let failing_in = |step: usize| {
        let mut round = steady(&[20.0, 20.0]);
        add_requests(&mut round.measurements.series, step, &[20.0; 20], 20);
        bench.judge(round)
    };
    assert_eq!((failing_in(0).verdict, notices(&failing_in(0))), (Verdict::Passed, vec![NoticeKind::ToleratedErrors]));
    assert_eq!(failing_in(1).verdict, Verdict::Failed);
}

#[test]
fn one_step_can_be_taken_out_of_the_built_in_regression() {
    let off = json!([{"metric": "req_duration", "type": "regression", "filter": {"step": "s1"}, "disabled": true}]);
    let judgement = Bench::new(3, off).judge(steady(&[20.0; 3]));
    let steps: Vec<_> = judgement.criteria.iter().filter_map(|result| result.filter.step.as_deref()).collect();
    assert_eq!(steps, ["s0", "s2"]);
}

#[test]
fn an_inherited_criterion_that_the_test_cannot_produce_is_not_applicable() {
    let mut bench = Bench::new(1, json!([]));
    bench.defaults.all = criteria(json!([
        {"metric": "checks", "expr": "rate==1"},
        {"metric": "basket_size", "expr": "count>0"},
        {"metric": "req_latency", "expr": "p(95)<1"},
        {"metric": "req_duration", "expr": "max<1", "filter": {"step": "login"}},
    ]));
    let judgement = bench.judge(steady(&[20.0]));
    let inherited: Vec<_> =
        judgement.criteria.iter().filter(|result| result.source == Source::Org).map(|result| result.outcome).collect();
    assert_eq!((judgement.verdict, inherited), (Verdict::Passed, vec![Outcome::NotApplicable; 4]));

    bench.outline.has_checks = true;
    assert_eq!(bench.judge(steady(&[20.0])).verdict, Verdict::Inconclusive);
}

#[test]
fn a_test_that_only_makes_checks_is_not_held_to_its_requests() {
    let checked = with(round_of(&[], 0), key(names::CHECKS, 0), rate(5, 5));
    assert_eq!(Bench::new(1, json!([])).judge(checked).verdict, Verdict::Passed);
    let unsent = with(round_of(&[], 0), key(names::ITERATIONS, 0), Samples::Counter(5.0));
    assert_eq!(Bench::new(1, json!([])).judge(unsent).verdict, Verdict::Inconclusive);
}

#[test]
fn a_script_that_throws_fails_the_run() {
    let mut bench = Bench::new(1, json!([]));
    bench.outline.has_scripts = true;
    assert_eq!(bench.judge(steady(&[20.0])).verdict, Verdict::Passed);
    assert_eq!(
        bench.judge(with(steady(&[20.0]), key(names::SCRIPT_ERRORS, 0), Samples::Counter(1.0))).verdict,
        Verdict::Failed
    );
}

#[test]
fn every_template_and_built_in_criterion_is_valid() {
    let test = outline(2, json!([]));
    let built_in = effective_criteria(&test, &Defaults::default()).into_iter().map(|one| one.criterion);
    for criterion in templates().into_iter().map(|template| template.criterion).chain(built_in) {
        assert_eq!((criterion.check(None), criterion.check(Some(&test))), (vec![], vec![]), "{criterion}");
    }
}

#[test]
fn a_test_that_limits_only_the_change_in_its_errors_still_fails_when_every_request_does() {
    for kind in ["regression", "changeFromBaseline", "changeOverWindow"] {
        let bench = Bench::new(1, json!([{"metric": "req_failed", "expr": "rate<10%", "type": kind}]));
        assert_eq!(bench.judge(round_of(&[vec![20.0; 20]], 5)).verdict, Verdict::Passed);
        assert_eq!(bench.judge(outage()).verdict, Verdict::Failed);
    }
}
