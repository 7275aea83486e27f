//! Accepting, excluding, pinning and resetting; trends and previews.

use loadline_verdict::Verdict::{Failed, Passed};
use loadline_verdict::{Choices, NoticeKind, Outcome, Standing, baseline_view, preview, trends};
use serde_json::json;

use crate::baselines::within;
use crate::bench::*;

fn members(bench: &Bench) -> Vec<String> {
    weights(own(&bench.judge(steady(&[20.0])))).into_iter().map(|(id, _)| id.to_owned()).collect()
}

#[test]
fn accepting_restarts_the_baseline_from_the_runs_at_the_latest_level() {
    let mut bench = within("avg<10%");
    assert_eq!(bench.run_all([20.0, 30.0, 30.0, 45.0, 46.0]), [Passed, Failed, Failed, Failed, Failed]);
    bench.accept_alert();
    assert_eq!(members(&bench), ["r5", "r4"]);
    assert_eq!(bench.run_all([46.0, 60.0]), [Passed, Failed]);
}

#[test]
fn auto_accept_takes_the_new_level_after_that_many_runs_in_a_row() {
    let mut bench = within("avg<10%");
    bench.outline.auto_accept = Some(3);
    assert_eq!(bench.run_all([20.0, 30.0, 30.0, 20.0, 30.0, 30.0]), [Passed, Failed, Failed, Passed, Failed, Failed]);
    let third = bench.run(steady(&[30.0]));
    assert_eq!(
        (third.verdict, standing(&third), notices(&third)),
        (Failed, Standing::Accepted, vec![NoticeKind::NewLevel])
    );
    assert_eq!(
        (members(&bench), bench.run_all([30.0])),
        (vec!["r7".to_owned(), "r6".into(), "r5".into()], vec![Passed])
    );
}

#[test]
fn a_run_can_be_accepted_as_it_starts_unless_it_fails_on_errors() {
    let mut bench = within("avg<10%");
    bench.run_all([20.0]);
    bench.choices = Choices { accept: true, ..Choices::default() };
    let refused = bench.run(outage());
    assert_eq!((refused.verdict, notices(&refused)), (Failed, vec![NoticeKind::NotAccepted]));
    assert_eq!((bench.run_all([30.0]), members(&bench)), (vec![Passed], vec!["r3".to_owned()]));
}

#[test]
fn an_excluded_run_counts_for_nothing_and_a_pinned_one_for_everything() {
    let mut bench = within("avg<10%");
    bench.run_all([20.0, 21.0, 22.0]);
    bench.marks("r2").excluded = true;
    assert_eq!(members(&bench), ["r3", "r1"]);
    bench.marks("r1").pinned = true;
    bench.outline.auto_accept = Some(1);
    assert_eq!(bench.run_all([21.9, 22.5, 22.5]), [Passed, Failed, Failed]);
    assert_eq!(members(&bench), ["r1"]);
}

#[test]
fn a_reset_forgets_every_run_so_far() {
    let mut bench = within("avg<10%");
    bench.run_all([20.0, 20.0]);
    bench.marks("r2").reset = true;
    let first = bench.run(steady(&[50.0]));
    assert_eq!(
        (own(&first).outcome, own(&first).reason.as_deref()),
        (Outcome::NoBaseline, Some("the baseline was reset"))
    );
    assert_eq!(members(&bench), ["r3"]);
}

#[test]
fn the_view_and_the_trends_show_what_the_next_run_will_meet() {
    let mut bench = within("avg<10%");
    bench.run_all([18.0, 19.5, 40.0]);
    let view = baseline_view(&bench.terms(), &bench.history);
    assert_eq!(
        view.runs.iter().map(|run| (run.id.as_str(), run.weight)).collect::<Vec<_>>(),
        [("r3", 0), ("r2", 2), ("r1", 1)]
    );
    assert_near(view.criteria[0].baseline.as_ref().unwrap().limit, 20.9);

    let trends = trends(&bench.terms(), &bench.history);
    let points: Vec<_> = trends[0].points.iter().map(|point| (point.value, point.standing)).collect();
    assert_eq!(points, [(18.0, Standing::Joined), (19.5, Standing::Joined), (40.0, Standing::Regressed)]);
    assert_eq!(trends.iter().filter(|trend| trend.subject == "throughput").count(), 1);
}

#[test]
fn a_preview_says_which_past_runs_a_changed_criterion_would_have_failed() {
    let mut bench = Bench::new(1, json!([{"metric": "req_duration", "expr": "max<25"}]));
    bench.run_all([20.0, 30.0, 45.0, 21.0]);
    let verdicts = |changed| {
        let previews = preview(&criteria(changed), bench.stored.clone());
        assert!(previews.iter().all(|run| run.criteria.len() == 1));
        previews.into_iter().rev().map(|run| (run.verdict, run.would_be, run.criteria[0].outcome)).collect::<Vec<_>>()
    };
    let looser = verdicts(json!([{"metric": "req_duration", "expr": "max<40"}]));
    assert_eq!(
        looser.iter().map(|run| (run.0, run.1)).collect::<Vec<_>>(),
        [(Passed, Passed), (Failed, Passed), (Failed, Failed), (Passed, Passed)]
    );
    // The run of 30 ms would have failed, and so stayed out of the baseline of the next.
    let relative = verdicts(json!([{"metric": "req_duration", "expr": "avg<40%", "type": "changeFromBaseline"}]));
    assert_eq!(
        relative.iter().map(|run| run.2).collect::<Vec<_>>(),
        [Outcome::NoBaseline, Outcome::Failed, Outcome::Failed, Outcome::Passed]
    );
}
