use crate::bench::{Bench, EVERYTHING, round, shop, taking};
use loadline_runs::Start;
use loadline_verdict::{AlertCause, Ending, History, NoticeKind, Round, Run, Verdict};
use tokio::task::JoinSet;

on_both!(
    runs_that_finish_at_once_are_judged_one_after_the_other,
    runs_that_fail_at_once_open_one_alert,
    finishing_twice_counts_once,
    no_length_of_outage_pushes_the_baseline_out,
    two_inconclusive_scheduled_runs_in_a_row_alert,
    a_drift_is_told_once,
);

fn baseline_runs(run: &Run) -> Vec<String> {
    let result = run.criteria.iter().find(|result| result.expr == "med<10%").unwrap();
    result.baseline.iter().flat_map(|baseline| &baseline.runs).map(|run| run.id.clone()).collect()
}

async fn finish_at_once(bench: &Bench, count: usize, millis: f64) -> Vec<Run> {
    let mut claims = Vec::new();
    for _ in 0..count {
        claims.push((bench.runs.clone(), bench.running(Start::default()).await));
    }
    let finishes =
        claims.into_iter().map(|(runs, claim)| async move { runs.finish(&claim, vec![taking(millis)]).await.unwrap() });
    finishes.collect::<JoinSet<_>>().join_all().await
}

async fn runs_that_finish_at_once_are_judged_one_after_the_other(bench: Bench) {
    let mut seen: Vec<_> = finish_at_once(&bench, 6, 20.0).await.iter().map(|run| baseline_runs(run).len()).collect();
    seen.sort_unstable();
    assert_eq!(seen, [0, 1, 2, 3, 4, 5]);
}

async fn runs_that_fail_at_once_open_one_alert(bench: Bench) {
    bench.run(taking(20.0)).await;
    assert!(finish_at_once(&bench, 6, 40.0).await.iter().all(|run| run.verdict == Some(Verdict::Failed)));
    let [alert] = bench.alerts().await.try_into().unwrap();
    assert_eq!(alert.runs, 6);
}

async fn finishing_twice_counts_once(bench: Bench) {
    let claim = bench.running(Start::default()).await;
    let first = bench.runs.finish(&claim, vec![round(100, 20.0, 100)]).await.unwrap();
    assert_eq!(bench.runs.finish(&claim, vec![taking(20.0)]).await.unwrap(), first);
    assert_eq!(bench.alerts().await[0].runs, 1);
}

async fn no_length_of_outage_pushes_the_baseline_out(bench: Bench) {
    let good = bench.run(taking(20.0)).await;
    for _ in 0..=History::RECENT {
        bench.run(round(100, 1.0, 100)).await;
    }
    assert_eq!(baseline_runs(&bench.run(taking(20.0)).await), [good.header.id]);
    assert_eq!(bench.alerts().await.len(), 1);
}

async fn two_inconclusive_scheduled_runs_in_a_row_alert(bench: Bench) {
    let lose = async |schedule: Option<&str>| {
        let claim =
            bench.running(Start { schedule: schedule.map(|name| name.parse().unwrap()), ..Start::default() }).await;
        bench.runs.finish(&claim, vec![Round { ending: Ending::WorkerLost, ..Round::default() }]).await.unwrap();
    };
    lose(None).await;
    lose(Some("nightly")).await;
    assert!(bench.alerts().await.is_empty());
    lose(Some("nightly")).await;
    assert_eq!(bench.alerts().await[0].cause, AlertCause::Inconclusive);
}

async fn a_drift_is_told_once(bench: Bench) {
    let mut drifting = Vec::new();
    for night in 0..45 {
        let run = bench.run(taking(200.0 * 1.004_f64.powi(night))).await;
        assert_eq!(run.verdict, Some(Verdict::Passed), "{:?}", run.reason);
        drifting.extend(run.notices.iter().any(|notice| notice.kind == NoticeKind::Drift).then_some(run.header.id));
    }
    let told = bench.tenant.read().await.unwrap().notices(Some(&shop()), &EVERYTHING).await.unwrap().items;
    assert!(drifting.len() > 1 && !told.is_empty());
    assert!(told.iter().all(|notice| notice.run_id.to_string() == drifting[0]), "{told:?}");
}
