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
/// How long a shard may be silent under load, go on with setup or teardown after a stop, or go on after an abort.
/// One that takes longer is stuck, most likely in a script.
const PATIENCE: Duration = Duration::from_secs(30);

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
    patience: Duration,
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
        Self { orders, reports, supervisor, patience: PATIENCE }
    }

    /// Has the shard perform a task. `observe` sees each interval, and may break the task off.
    pub async fn perform(
        &mut self,
        task: Task,
        control: &Control,
        mut observe: impl FnMut(Interval) -> ControlFlow<()>,
    ) -> Result<Outcome, Lost> {
        let is_load = matches!(task, Task::Load(_));
        let patience = self.patience;
        let silence_ends = || is_load.then(|| Instant::now() + patience);
        let (mut is_stopping, mut abort_at, mut give_up_at, mut stuck_at) = (false, None, None, silence_ends());
        let mut lease = control.lease.subscribe();
        self.pass_on_lease(control);
        self.order(Order::Begin(task));
        loop {
            let abort = async { control.aborted.run_until_cancelled(at(abort_at)).await };
            tokio::select! {
                report = self.reports.recv() => match report {
                    Some(Report::Interval(interval)) => {
                        stuck_at = silence_ends();
                        if observe(interval).is_break() && abort_at.is_none() {
                            self.order(Order::Stop);
                            abort_at = Some(Instant::now() + BREAK_GRACE);
                        }
                    }
                    Some(Report::Done(outcome)) => return Ok(outcome),
                    None => return Err(self.why_lost().await),
                },
                () = control.stopped.cancelled(), if !is_stopping => {
                    is_stopping = true;
                    if is_load {
                        self.order(Order::Stop);
                    } else {
                        // Half a setup would leave things that teardown cannot find.
                        abort_at = Some(Instant::now() + patience);
                    }
                }
                _ = abort, if give_up_at.is_none() => {
                    give_up_at = Some(Instant::now() + patience);
                    self.order(Order::Abort);
                }
                () = at(give_up_at) => return Err(Lost("the shard did not stop when it was told to".into())),
                () = at(stuck_at) => return Err(Lost(format!("the shard reported nothing for {patience:?}"))),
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

#[cfg(test)]
mod tests {
    use super::*;

    /// A link to a shard that takes orders and never reports.
    fn mute_shard() -> (Link, UnboundedReceiver<Order>, UnboundedSender<Report>) {
        let ((orders, taken), (unused, reports)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        (Link { orders, reports, supervisor: JoinSet::new(), patience: Duration::from_millis(20) }, taken, unused)
    }

    #[tokio::test]
    async fn a_shard_that_falls_silent_under_load_is_given_up() {
        let (mut link, _orders, _reports) = mute_shard();
        let lost =
            link.perform(Task::Load(Default::default()), &Control::default(), |_| ControlFlow::Continue(())).await;
        assert!(lost.is_err_and(|Lost(reason)| reason.contains("reported nothing")));
    }

    #[tokio::test]
    async fn a_setup_that_outlasts_a_stop_is_aborted_and_then_given_up() {
        let ((mut link, mut orders, _reports), control) = (mute_shard(), Control::default());
        control.stop();
        assert!(link.perform(Task::Setup, &control, |_| ControlFlow::Continue(())).await.is_err());
        assert!(matches!([orders.try_recv(), orders.try_recv()], [Ok(Order::Begin(_)), Ok(Order::Abort)]));
    }
}
