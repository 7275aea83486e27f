//! The scheduler's own periodic jobs.

use std::fmt::Display;
use std::sync::Arc;

use tokio::sync::Notify;
use tokio_cron_scheduler::{Job, JobScheduler, JobSchedulerError};
use tokio_util::sync::CancellationToken;

pub(crate) struct Clock {
    scheduler: JobScheduler,
    shutdown: CancellationToken,
}

impl Clock {
    pub(crate) async fn start(shutdown: CancellationToken) -> Result<Self, JobSchedulerError> {
        let scheduler = JobScheduler::new().await?;
        scheduler.start().await?;
        Ok(Self { scheduler, shutdown })
    }

    /// Does `job` now and at each time of `cron`, until shutdown.
    pub(crate) async fn repeat<T, E: Display, Pass: Future<Output = Result<T, E>>>(
        &self,
        name: &str,
        cron: &str,
        job: impl Fn() -> Pass,
    ) -> Result<(), JobSchedulerError> {
        // The library would start a pass beside an unfinished one, so a tick only rings a bell.
        let bell = Arc::new(Notify::new());
        let ringer = bell.clone();
        self.scheduler.add(Job::new(cron, move |_, _| ringer.notify_one())?).await?;
        loop {
            report(name, job().await);
            if self.shutdown.run_until_cancelled(bell.notified()).await.is_none() {
                return Ok(());
            }
        }
    }

    pub(crate) async fn stop(mut self) -> Result<(), JobSchedulerError> {
        self.scheduler.shutdown().await
    }
}

pub(crate) fn report<T>(job: &str, outcome: Result<T, impl Display>) {
    if let Err(error) = outcome {
        tracing::warn!("{job}: {error}");
    }
}
