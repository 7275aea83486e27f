//! Workers, the sweep and people act in a seeded, random order.

use crate::bench::{Bench, LEASE, NO_LEASE, taking};
use loadline_runs::{Heartbeat, Start};
use loadline_verdict::{Ending, RunStatus};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use std::collections::HashMap;

on_both!(in_any_order_a_run_sends_under_one_claim_and_its_verdict_stands);

async fn in_any_order_a_run_sends_under_one_claim_and_its_verdict_stands(bench: Bench) {
    let (runs, mut random) = (&bench.runs, StdRng::seed_from_u64(7));
    let (mut ids, mut claims) = (Vec::new(), Vec::new());
    let (mut senders, mut outcomes) = (HashMap::new(), HashMap::new());
    for _ in 0..400 {
        let lease = if random.random_bool(0.3) { NO_LEASE } else { LEASE };
        // One of the latest claims, stale or not.
        let number = claims.len().saturating_sub(random.random_range(1..=3));
        match (random.random_range(0..10), claims.get(number).cloned()) {
            (0 | 1, _) | (_, None) => match runs.claim("worker", lease).await.unwrap() {
                Some(claim) => claims.push(claim),
                None => ids.push(bench.queue(Start::default()).await),
            },
            (2..=4, Some(claim)) => {
                if runs.started(&claim, lease).await.unwrap() != Heartbeat::Lost {
                    assert_eq!(*senders.entry(claim.id).or_insert(number), number);
                }
            }
            (5, Some(claim)) => _ = runs.heartbeat(&claim, lease, &[taking(20.0)]).await.unwrap(),
            (6, Some(claim)) => drop(runs.finish(&claim, vec![taking(20.0)]).await.unwrap()),
            (7, Some(claim)) => drop(runs.stop(&bench.tenant, claim.id).await.unwrap()),
            _ => runs.sweep().await.unwrap(),
        }
        for &id in ids.iter().rev().take(4) {
            let run = bench.read(id).await;
            assert!(run.header.status != RunStatus::Queued || !senders.contains_key(&id));
            let outcome = (run.ending, run.verdict, run.header.finished_at);
            if run.header.status == RunStatus::Finished || outcomes.contains_key(&id) {
                assert_eq!(*outcomes.entry(id).or_insert(outcome), outcome);
            }
        }
    }
    for ending in [Ending::Completed, Ending::Stopped, Ending::WorkerLost] {
        assert!(outcomes.values().any(|outcome| outcome.0 == Some(ending)), "no run ended as {ending:?}");
    }
}
