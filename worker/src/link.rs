//! The leader's end of the line to a shard.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::time::Duration;

use loadline_engine::Outcome;
use loadline_metrics::Interval;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::task::JoinSet;
use tokio::time::Instant;

use crate::shard::{self, Assignment, Order, Report, Task, at};
use crate::{ChildCommand, Control, Job, child};

/// After a breaking point, requests under way get this long. The target is suffering, so it is short.
const BREAK_GRACE: Duration = Duration::from_millis(500);
/// A shard that has not ended this long after an abort is given up.
const ABORT_GRACE: Duration = Duration::from_secs(10);

#[derive(Debug, Clone)]
pub enum Launcher {
    InProcess,
    Child(ChildCommand),
}

/// The shard is gone, for this reason.
pub(crate) struct Lost(pub String);

/// Dropping it ends the shard.
pub(crate) struct Link {
    orders: UnboundedSender<Order>,
    reports: UnboundedReceiver<Report>,
    /// A child's supervisor, which says why the child ended.
    supervisor: JoinSet<anyhow::Result<String>>,
}

impl Link {
    pub fn open(job: &Job, launcher: &Launcher) -> Self {
        let ((orders, order_receiver), (report_sender, reports)) =
            (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let assign = |threads| Assignment {
            bundle: job.bundle.clone(),
            options: job.options.clone(),
            guard: job.guard.clone(),
            threads,
        };
        let mut supervisor = JoinSet::new();
        match launcher {
            Launcher::InProcess => {
                let cores = std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
                tokio::spawn(shard::serve(assign(cores), order_receiver, report_sender));
            }
            Launcher::Child(command) => {
                supervisor.spawn(child::supervise(
                    command.clone(),
                    assign(command.cores),
                    order_receiver,
                    report_sender,
                ));
            }
        }
        Self { orders, reports, supervisor }
    }

    /// Has the shard perform a task. `observe` sees each interval, and may break the task off.
    pub async fn perform(
        &mut self,
        task: Task,
        control: &Control,
        mut observe: impl FnMut(Interval) -> ControlFlow<()>,
    ) -> Result<Outcome, Lost> {
        // Setup and teardown run to their end, or the one would leave things that the other cannot find.
        let mut heeds_stop = matches!(task, Task::Load(_));
        let (mut abort_at, mut give_up_at) = (None, None);
        let mut lease = control.lease.subscribe();
        self.pass_on_lease(control);
        self.order(Order::Begin(task));
        loop {
            let abort = async { control.aborted.run_until_cancelled(at(abort_at)).await };
            tokio::select! {
                report = self.reports.recv() => match report {
                    Some(Report::Interval(interval)) => {
                        if observe(interval).is_break() && abort_at.is_none() {
                            self.order(Order::Stop);
                            abort_at = Some(Instant::now() + BREAK_GRACE);
                        }
                    }
                    Some(Report::Done(outcome)) => return Ok(outcome),
                    None => return Err(self.why_lost().await),
                },
                () = control.stopped.cancelled(), if heeds_stop => {
                    heeds_stop = false;
                    self.order(Order::Stop);
                }
                _ = abort, if give_up_at.is_none() => {
                    give_up_at = Some(Instant::now() + ABORT_GRACE);
                    self.order(Order::Abort);
                }
                () = at(give_up_at) => return Err(Lost("the shard did not stop when it was told to".into())),
                _ = lease.changed() => self.pass_on_lease(control),
            }
        }
    }

    fn pass_on_lease(&self, control: &Control) {
        if let Some(until) = *control.lease.borrow() {
            self.order(Order::Lease(until.saturating_duration_since(Instant::now())));
        }
    }

    /// A shard that cannot take an order has ended, which the end of its reports shows.
    fn order(&self, order: Order) {
        let _ = self.orders.send(order);
    }

    async fn why_lost(&mut self) -> Lost {
        Lost(match self.supervisor.join_next().await {
            Some(Ok(ending)) => ending.unwrap_or_else(|error| format!("the shard failed: {error:#}")),
            _ => "the shard ended before its work did".into(),
        })
    }
}
