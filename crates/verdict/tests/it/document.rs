//! The run document, as other programs read it.

use std::time::Duration;

use loadline_metrics::{Samples, names};
use loadline_verdict::{Run, RunHeader, RunStatus, Terms, Verdict, produced_metrics};
use serde_json::json;

use crate::bench::*;

#[test]
fn it_has_the_published_fields_and_reads_back_as_it_was() {
    let mut bench = Bench::new(1, json!([]));
    bench.defaults.all = criteria(
        json!([{"metric": "req_duration", "expr": "p(95)<10%", "type": "changeFromBaseline", "enforced": true}]),
    );
    bench.run_all([19.0, 20.5]);
    let mut round = with(steady(&[30.0]), key(names::CHECKS, 0).labelled("ok"), rate(20, 20));
    add_requests(&mut round.measurements.warm_up, 0, &[900.0; 5], 0);
    round.measurements.warm_up_duration = Duration::from_secs(2);
    let header = RunHeader { id: "r3".into(), status: RunStatus::Finished, ..RunHeader::default() };
    let run = Run::new(header, &bench.terms(), &[round.clone()], Some(&bench.judge(round)));

    let document = serde_json::to_value(&run).unwrap();
    let expected = [
        ("/id", json!("r3")),
        ("/status", json!("finished")),
        ("/ending", json!("completed")),
        ("/verdict", json!("failed")),
        ("/mode", json!("load")),
        ("/metrics/reqs/count", json!(20)),
        ("/metrics/reqs/rate", json!(2.0)),
        ("/metrics/req_failed/count", json!(0)),
        ("/metrics/checks/count", json!(20)),
        ("/metrics/checks/rate", json!(1.0)),
        ("/metrics/dropped_iterations/count", json!(0)),
        ("/metrics/req_duration/max", json!(30.0)),
        ("/warmUp/metrics/req_duration/max", json!(900.0)),
        ("/criteria/0/type", json!("changeFromBaseline")),
        ("/criteria/0/source", json!("org")),
        ("/criteria/0/outcome", json!("failed")),
        ("/criteria/0/value", json!(30.0)),
        ("/criteria/0/baseline/value", json!(20.0)),
        ("/criteria/0/baseline/change", json!(0.5)),
        (
            "/criteria/0/baseline/runs",
            json!([{"id": "r2", "value": 20.5, "weight": 2}, {"id": "r1", "value": 19.0, "weight": 1}]),
        ),
        ("/criteria/1/source", json!("builtIn")),
        ("/details/firstBad/id", json!("r3")),
        ("/steps/0/checksPassed", json!(20)),
    ];
    for (path, value) in expected {
        assert_eq!(document.pointer(path), Some(&value), "{path}");
    }
    assert_eq!(serde_json::from_value::<Run>(document).unwrap(), run);
    assert_eq!(serde_json::from_str::<Terms>(&serde_json::to_string(&bench.terms()).unwrap()).unwrap(), bench.terms());
}

#[test]
fn a_queued_run_has_no_verdict_and_no_rate_of_errors() {
    let run = Run::new(RunHeader::default(), &Bench::new(1, json!([])).terms(), &[], None);
    assert_eq!((run.verdict, run.ending, run.metrics[names::REQ_FAILED].rate()), (None, None, None));
}

#[test]
fn the_distribution_holds_every_request() {
    for millis in [vec![0.0; 3], vec![20.0], (0..500).map(|index| 1.02f64.powi(index)).collect()] {
        let run = Run::new(
            RunHeader::default(),
            &Bench::new(1, json!([])).terms(),
            &[round_of(std::slice::from_ref(&millis), 0)],
            None,
        );
        assert_eq!(run.distribution.iter().map(|bucket| bucket.count).sum::<u64>(), millis.len() as u64);
    }
}

#[test]
fn produced_metrics_include_custom_ones_and_buckets() {
    let metrics = produced_metrics(&with(steady(&[20.0]), key("orders", 0), Samples::Counter(1.0)).measurements);
    let find = |name| metrics.iter().find(|metric| metric.name == name).unwrap();
    assert_eq!(
        (find("orders").custom, &find("orders").aggregates[..]),
        (true, &["count", "rate", "share"].map(String::from)[..])
    );
    assert_eq!(find("status").labels, ["200", "503"]);
}

#[test]
fn five_thousand_steps_are_judged_and_the_one_that_slowed_is_named() {
    let mut bench = Bench::new(5000, json!([]));
    let mut steps = vec![vec![20.0; 10]; 5000];
    bench.run(round_of(&steps, 0));
    bench.history.runs = vec![bench.history.runs[0].clone(); 5];
    steps[4321] = vec![40.0; 10];
    let judgement = bench.judge(round_of(&steps, 0));
    assert_eq!((judgement.verdict, judgement.details.unwrap().steps[0].id.as_str()), (Verdict::Failed, "s4321"));
}
