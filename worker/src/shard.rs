//! A shard: an engine that takes orders from the leader. It runs in a child process, or for a local run in a task.

use std::num::NonZero;
use std::pin::pin;
use std::time::Duration;

use loadline_engine::{Engine, Guard, Handover, Outcome, Signals};
use loadline_metrics::Interval;
use loadline_plan::{Bundle, RunOptions};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::time::{Instant, sleep_until};

#[derive(Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub bundle: Bundle,
    pub options: RunOptions,
    pub guard: Guard,
    pub threads: NonZero<usize>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Order {
    /// Each is answered by one [`Report::Done`].
    Begin(Task),
    /// These two act on the task under way.
    Stop,
    Abort,
    /// The shard may send for this much longer.
    Lease(Duration),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Task {
    Setup,
    Load(Handover),
    Teardown(Handover),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Report {
    Interval(Interval),
    Done(Outcome),
}

/// Ends, and stops sending, when the leader goes or the lease runs out.
pub(crate) async fn serve(assignment: Assignment, orders: UnboundedReceiver<Order>, reports: UnboundedSender<Report>) {
    let engine = tokio::spawn(loadline_runs::off_the_runtime(|| prepare(assignment))).await;
    let mut engine = engine.unwrap_or_else(|crash| Err(format!("the test could not be prepared: {crash}")));
    let mut leader = Leader { orders, lease: None };
    while let Some(order) = leader.next_order().await {
        let Order::Begin(task) = order else { continue };
        let signals = Signals::default();
        let mut work = pin!(perform(&mut engine, task, &signals, &reports));
        let outcome = loop {
            tokio::select! {
                outcome = &mut work => break outcome,
                order = leader.next_order() => match order {
                    Some(Order::Stop) => signals.stop.cancel(),
                    Some(Order::Abort) => signals.abort.cancel(),
                    Some(Order::Begin(_) | Order::Lease(_)) => {}
                    None => {
                        signals.abort.cancel();
                        work.await;
                        return;
                    }
                },
            }
        };
        let _ = reports.send(Report::Done(outcome));
    }
}

fn prepare(Assignment { bundle, options, guard, threads }: Assignment) -> Result<Engine, String> {
    let compiled = loadline_plan::compile(&bundle, &options);
    let compiled = compiled.map_err(|errors| errors.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))?;
    Engine::new(compiled.program, guard, threads).map_err(|error| error.to_string())
}

async fn perform(
    engine: &mut Result<Engine, String>,
    task: Task,
    signals: &Signals,
    reports: &UnboundedSender<Report>,
) -> Outcome {
    match (engine, task) {
        (Err(error), _) => Outcome { error: Some(error.clone()), ..Outcome::default() },
        (Ok(engine), Task::Setup) => engine.setup(signals).await,
        (Ok(engine), Task::Load(handover)) => {
            engine.load(handover, signals, |interval| drop(reports.send(Report::Interval(interval)))).await
        }
        (Ok(engine), Task::Teardown(handover)) => engine.teardown(handover, signals).await,
    }
}

struct Leader {
    orders: UnboundedReceiver<Order>,
    lease: Option<Instant>,
}

impl Leader {
    /// `None` once the leader has gone or the lease has run out.
    async fn next_order(&mut self) -> Option<Order> {
        let order = tokio::select! {
            biased;
            order = self.orders.recv() => order?,
            () = at(self.lease) => return None,
        };
        if let Order::Lease(left) = order {
            self.lease = Some(Instant::now() + left);
        }
        Some(order)
    }
}

/// Waits for the time, or for ever if there is none.
pub(crate) async fn at(time: Option<Instant>) {
    match time {
        Some(time) => sleep_until(time).await,
        None => std::future::pending().await,
    }
}
