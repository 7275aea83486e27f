use loadline_metrics::Kind;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::{Outline, ScenarioOutline, StepOutline};

fn shop() -> Outline {
    let step = |id: &str, name: &str, scenario: &str| StepOutline {
        id: id.into(),
        name: name.into(),
        scenario: scenario.into(),
        tags: vec!["read".into()],
        checks: vec!["status == 200".into()],
    };
    Outline {
        scenarios: ["buy", "browse"].map(|name| ScenarioOutline { name: name.into(), tags: vec![] }).into(),
        steps: vec![step("create_order", "Create order", "buy"), step("list", "List", "browse")],
        metrics: [("orders".to_owned(), Kind::Counter)].into(),
        ..Outline::default()
    }
}

fn problems(criterion: Value, test: Option<&Outline>) -> Vec<String> {
    let found = serde_json::from_value::<Criterion>(criterion).unwrap().check(test);
    found
        .into_iter()
        .map(|problem| format!("{}: {} ({})", problem.field, problem.message, problem.help.unwrap_or_default()))
        .collect()
}

#[test]
fn expressions_are_read_as_people_write_them() {
    let cases = [
        ("p(95)<500", Aggregate::Percentile(95.0), Operator::Below, 500.0),
        (" P99.9 <= 1.5 s ", Aggregate::Percentile(99.9), Operator::AtMost, 1500.0),
        ("median<250us", Aggregate::MEDIAN, Operator::Below, 0.25),
        ("rate>-5%", Aggregate::Rate, Operator::Above, -0.05),
        ("mean<+10%", Aggregate::Avg, Operator::Below, 0.1),
        ("count>=1e3", Aggregate::Count, Operator::AtLeast, 1000.0),
        ("rate===1", Aggregate::Rate, Operator::Equal, 1.0),
    ];
    for (text, aggregate, operator, limit) in cases {
        let rule: Rule = text.parse().unwrap();
        assert_eq!(
            (rule.aggregate, rule.bound.map(|bound| (bound.operator, bound.limit))),
            (aggregate, Some((operator, limit)))
        );
    }
}

#[test]
fn a_bad_criterion_is_refused_with_its_field_and_a_fix() {
    let latency = |expr: &str| json!({"metric": "req_duration", "expr": expr});
    let with = |key: &str, value: Value| {
        let mut criterion = latency("p(95)<500");
        criterion[key] = value;
        criterion
    };
    let cases = [
        (latency(""), "expr: `expr` must begin with an aggregate"),
        (latency("p(95)"), "add a limit, as in `p(95)<500`"),
        (latency("p(95)<"), "a limit must follow"),
        (latency("p(101)<5"), "from 0 to 100"),
        (latency("p(95)=<5"), "`=<` is not an operator"),
        (latency("p(95)<fast"), "`fast` is not a limit"),
        (latency("p(95)<NaN"), "`NaN` is not a limit"),
        (latency("p(95)<5 && max<9"), "is not a limit"),
        (latency("rate<5"), "`req_duration` has no `rate`"),
        (latency("p(95)<10%"), "add `type: changeFromBaseline`"),
        (with("type", json!("changeFromBaseline")), "limits a change, in percent"),
        (with("metric", json!("req_duraton")), "did you mean `req_duration`?"),
        (with("metric", json!("basket")), "metric: there is no metric `basket`"),
        (with("window", json!("10s")), "window: `window` is for breaking points"),
        (with("floor", json!(2)), "floor: `floor` is for criteria that judge a change"),
        (with("filter", json!({"step": "Create order"})), "its id is `create_order`"),
        (with("filter", json!({"scenario": "brows"})), "did you mean `browse`?"),
        (with("filter", json!({"tag": "write"})), "filter.tag: this test has no tag"),
        (with("filter", json!({"scenario": "buy", "step": "list"})), "no step matches"),
        (with("filter", json!({"status": 200})), "only `status` and `reqs`"),
        (json!({"metric": "req_failed", "expr": "rate<5"}), "write 5% as `5%` or `0.05`"),
        (json!({"metric": "status", "expr": "share<5", "filter": {"status": "5xx"}}), "write 5% as"),
        (json!({"metric": "reqs", "expr": "share<30", "filter": {"step": "list"}}), "write 5% as"),
        (json!({"metric": "iteration_failed", "expr": "rate<0.1", "filter": {"tag": "read"}}), "a tag of steps only"),
        (json!({"metric": "orders", "expr": "count>5s"}), "is not a time"),
        (json!({"metric": "status", "expr": "count<1"}), "needs a bucket"),
        (json!({"metric": "status", "expr": "rate<0.1", "filter": {"status": "5xx"}}), "use `share` or `count`"),
        (
            json!({"metric": "checks", "expr": "rate>0.9", "filter": {"check": "status = 200"}}),
            "did you mean `status == 200`?",
        ),
        (json!({"metric": "iterations", "expr": "count>0", "filter": {"step": "list"}}), "not for a step"),
        (json!({"metric": "reqs", "expr": "rate>5%", "type": "regression"}), "`rate>-10%` for a fall"),
        (
            json!({"metric": "reqs", "expr": "rate>5", "type": "activeValue", "window": 30}),
            "a bare number is milliseconds",
        ),
        (json!({"metric": "reqs", "disabled": true, "enforced": true}), "cannot go with `enforced`"),
    ];
    for (criterion, expected) in cases {
        let found = problems(criterion.clone(), Some(&shop()));
        assert!(found.len() == 1 && found[0].contains(expected), "{criterion}: {found:?}");
    }
}

#[test]
fn a_metric_that_a_script_or_another_test_may_record_is_taken_unless_it_looks_misspelt() {
    let scripted = Outline { has_scripts: true, ..shop() };
    for test in [None, Some(&scripted)] {
        assert_eq!(problems(json!({"metric": "basket", "expr": "avg<5"}), test), [""; 0]);
        assert_eq!(problems(json!({"metric": "http_req_time", "expr": "avg<5"}), test).len(), 1);
        assert_eq!(problems(json!({"metric": "basket", "expr": "p(95)<10%"}), test).len(), 1);
        assert_eq!(problems(json!({"metric": "chekcs", "expr": "rate>0.5"}), test).len(), 1);
    }
}

#[test]
fn unknown_keys_types_and_statuses_are_refused() {
    for (key, value) in [
        ("break", json!(true)),
        ("type", json!("trend")),
        ("filter", json!({"url": "/"})),
        ("filter", json!({"status": "five"})),
    ] {
        assert!(serde_json::from_value::<Criterion>(json!({"metric": "reqs", "expr": "count>0", key: value})).is_err());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_expression_is_refused_or_has_a_finite_limit(expr in "(p\\(?[0-9]{0,3}\\)?|max|\\PC{0,3})[<>=! ]{0,2}[-0-9.e]{0,6}(ms|%|m|µs|\\PC?)") {
        let criterion = Criterion::new("req_duration", expr);
        prop_assert!(!criterion.check(None).is_empty() || criterion.rule().unwrap().bound.unwrap().limit.is_finite());
    }
}
