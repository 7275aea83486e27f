use crate::bench::{Bench, LEASE, NO_LEASE, round, taking};
use loadline_runs::{Heartbeat, Start};
use loadline_verdict::{Ending, Run, RunStatus, Verdict};
use std::collections::BTreeSet;
use tokio::task::JoinSet;

on_both!(
    racing_workers_claim_each_run_once,
    a_run_that_sent_nothing_is_queued_again_but_not_for_ever,
    a_run_that_sent_traffic_ends_with_what_was_measured,
    a_late_worker_gives_no_verdict_even_before_the_sweep,
    a_stop_reaches_the_worker_that_holds_the_run,
);

fn outcome(run: &Run) -> (Option<Ending>, Option<Verdict>, Option<f64>) {
    let requests = serde_json::to_value(&run.metrics).unwrap()["reqs"]["count"].as_f64();
    (run.ending, run.verdict, requests)
}

fn lost_with(requests: f64) -> (Option<Ending>, Option<Verdict>, Option<f64>) {
    (Some(Ending::WorkerLost), Some(Verdict::Inconclusive), Some(requests))
}

async fn racing_workers_claim_each_run_once(bench: Bench) {
    let mut queued = BTreeSet::new();
    for _ in 0..12 {
        queued.insert(bench.queue(Start::default()).await);
    }
    let mut workers = JoinSet::new();
    for runs in vec![bench.runs.clone(); 6] {
        workers.spawn(async move {
            let mut claimed = Vec::new();
            while let Some(claim) = runs.claim("worker", LEASE).await.unwrap() {
                claimed.push(claim.id);
            }
            claimed
        });
    }
    let mut claimed = workers.join_all().await.concat();
    claimed.sort();
    assert_eq!(claimed, Vec::from_iter(queued));
}

async fn a_run_that_sent_nothing_is_queued_again_but_not_for_ever(bench: Bench) {
    let (runs, id) = (&bench.runs, bench.queue(Start::default()).await);
    let first = runs.claim("first", NO_LEASE).await.unwrap().unwrap();
    runs.sweep().await.unwrap();
    assert_eq!(bench.read(id).await.header.status, RunStatus::Queued);

    let second = runs.claim("second", LEASE).await.unwrap().unwrap();
    assert_eq!(runs.started(&first, LEASE).await.unwrap(), Heartbeat::Lost);
    assert_eq!(runs.finish(&first, vec![taking(20.0)]).await.unwrap().header.status, RunStatus::Running);
    runs.heartbeat(&second, NO_LEASE, &[]).await.unwrap();
    runs.sweep().await.unwrap();

    runs.claim("third", NO_LEASE).await.unwrap().unwrap();
    runs.sweep().await.unwrap();
    assert_eq!(bench.read(id).await.ending, Some(Ending::WorkerLost));
}

async fn a_run_that_sent_traffic_ends_with_what_was_measured(bench: Bench) {
    let (runs, claim) = (&bench.runs, bench.running(Start::default()).await);
    runs.sweep().await.unwrap();
    assert_eq!(runs.heartbeat(&claim, NO_LEASE, &[round(40, 20.0, 0)]).await.unwrap(), Heartbeat::Continue);
    assert_eq!(outcome(&bench.read(claim.id).await), (None, None, Some(40.0)));
    runs.sweep().await.unwrap();
    assert_eq!(outcome(&bench.read(claim.id).await), lost_with(40.0));
    assert!(runs.claim("another", LEASE).await.unwrap().is_none());

    // The worker was only cut off, and comes back.
    assert_eq!(runs.heartbeat(&claim, LEASE, &[round(70, 20.0, 0)]).await.unwrap(), Heartbeat::Lost);
    assert_eq!(outcome(&runs.finish(&claim, vec![round(100, 20.0, 100)]).await.unwrap()), lost_with(100.0));
    assert!(bench.alerts().await.is_empty());
}

async fn a_late_worker_gives_no_verdict_even_before_the_sweep(bench: Bench) {
    let claim = bench.running(Start::default()).await;
    bench.runs.heartbeat(&claim, NO_LEASE, &[]).await.unwrap();
    assert_eq!(outcome(&bench.runs.finish(&claim, vec![taking(20.0)]).await.unwrap()), lost_with(100.0));
}

async fn a_stop_reaches_the_worker_that_holds_the_run(bench: Bench) {
    let runs = &bench.runs;
    bench.queue(Start::default()).await;
    let loading = runs.claim("worker", LEASE).await.unwrap().unwrap();
    assert_eq!(runs.stop(&bench.tenant, loading.id).await.unwrap().ending, Some(Ending::Stopped));
    assert_eq!(runs.started(&loading, LEASE).await.unwrap(), Heartbeat::Lost);

    let sending = bench.running(Start::default()).await;
    assert_eq!(runs.stop(&bench.tenant, sending.id).await.unwrap().header.status, RunStatus::Running);
    assert_eq!(runs.heartbeat(&sending, LEASE, &[]).await.unwrap(), Heartbeat::Stop);
}
