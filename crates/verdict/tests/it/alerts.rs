//! When an alert opens, speaks again and closes.

use loadline_verdict::AlertEvent::{Accepted, Opened, Recovered, Worsened};
use loadline_verdict::{AlertCause, AlertState, Ending, Round, Verdict};
use serde_json::json;

use crate::baselines::within;
use crate::bench::*;

fn lost() -> Round {
    Round { ending: Ending::WorkerLost, ..steady(&[20.0]) }
}

#[test]
fn one_lasting_shift_is_one_alert_until_it_is_accepted() {
    let mut bench = within("avg<10%").scheduled();
    bench.run_all([20.0, 30.0, 31.0, 29.0, 33.0, 30.0]);
    let alert = &bench.alerts[0];
    assert_eq!(
        (alert.run_id.as_str(), alert.last_run_id.as_str(), alert.runs, alert.criteria.len()),
        ("r2", "r6", 5, 1)
    );
    bench.accept_alert();
    assert_eq!(bench.run_all([30.0]), [Verdict::Passed]);
    assert_eq!(
        (bench.alerts.len(), bench.alerts[0].state, &bench.events[..]),
        (1, AlertState::Accepted, &[Opened, Accepted][..])
    );
    assert_eq!(bench.alerts[0].accept(chrono::DateTime::UNIX_EPOCH), None);
}

#[test]
fn it_speaks_again_once_when_things_get_worse_still_or_something_else_fails() {
    let mut bench = within("avg<10%");
    bench.run_all([20.0, 30.0, 45.0, 45.0, 30.0, 45.0]);
    assert_eq!((&bench.events[..], bench.alerts[0].criteria[0].value), (&[Opened, Worsened][..], Some(45.0)));
    for round in [outage(), steady(&[45.0]), outage()] {
        bench.run(round);
    }
    assert_eq!((bench.alerts.len(), &bench.events[..]), (1, &[Opened, Worsened, Worsened][..]));
}

#[test]
fn it_recovers_when_a_run_passes_and_the_next_failure_opens_another() {
    let mut bench = within("avg<10%");
    bench.run_all([20.0, 30.0, 20.0, 20.0, 30.0]);
    assert_eq!(bench.events, [Opened, Recovered, Opened]);
    assert_eq!((bench.alerts[0].closing_run_id.as_deref(), bench.alerts[1].id.as_str()), (Some("r3"), "a2"));
}

#[test]
fn losing_the_baseline_is_no_recovery() {
    let mut bench = within("avg<10%");
    bench.run_all([20.0, 30.0]);
    bench.history.runs.clear();
    assert_eq!((bench.run_all([30.0, 30.0]), bench.alerts[0].state), (vec![Verdict::Passed; 2], AlertState::Open));
    bench.run_all([21.0]);
    assert_eq!(bench.events, [Opened, Recovered]);
}

#[test]
fn two_inconclusive_scheduled_runs_in_a_row_alert_and_one_does_not() {
    let mut bench = within("avg<10%").scheduled();
    for round in [lost(), steady(&[20.0]), lost()] {
        bench.run(round);
    }
    assert_eq!(bench.events, []);
    bench.run(lost());
    bench.run(lost());
    assert_eq!(bench.alerts[0].cause, AlertCause::Inconclusive);
    assert_eq!(bench.alerts[0].explanation, "Two scheduled runs in a row were inconclusive. A worker was lost.");
    bench.run_all([20.0]);
    assert_eq!(bench.events, [Opened, Recovered]);

    let mut by_hand = within("avg<10%");
    (0..3).for_each(|_| drop(by_hand.run(lost())));
    assert_eq!(by_hand.events, []);
}

#[test]
fn an_inconclusive_run_leaves_an_open_alert_as_it_is() {
    let mut bench = within("avg<10%").scheduled();
    bench.run_all([20.0, 30.0]);
    (0..3).for_each(|_| drop(bench.run(lost())));
    assert_eq!((&bench.events[..], bench.alerts[0].last_run_id.as_str()), (&[Opened][..], "r2"));
}

#[test]
fn auto_accept_closes_the_alert_unless_a_fixed_limit_still_fails() {
    let mut bench = within("avg<10%");
    bench.outline.auto_accept = Some(2);
    let mut limited = bench.clone();
    limited.outline.criteria.extend(criteria(json!([{"metric": "req_duration", "expr": "max<25"}])));
    for bench in [&mut bench, &mut limited] {
        bench.run_all([20.0, 30.0, 30.0, 30.0]);
    }
    assert_eq!((bench.events, limited.events), (vec![Opened, Accepted], vec![Opened]));
}

#[test]
fn an_alert_about_a_fixed_limit_does_not_swallow_a_small_regression() {
    let mut bench = within("avg<10%");
    bench.outline.criteria.extend(criteria(json!([{"metric": "req_duration", "expr": "max<15"}])));
    bench.run_all([20.0, 20.0, 23.0, 23.0]);
    assert_eq!((&bench.events[..], bench.alerts[0].criteria.len()), (&[Opened, Worsened][..], 2));
}
