use crate::{Error, Result, Runs};
use loadline_queue::Event;
use loadline_store::{RunId, Tenant};
use loadline_verdict::{Run, RunStatus};
use std::{pin::pin, time::Duration};

/// The event brings the news at once. This is for when it is lost.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

impl Runs {
    /// The run, as soon as it is finished or `patience` ends.
    pub async fn wait(&self, tenant: &Tenant, id: RunId, patience: impl Future) -> Result<Run> {
        let (mut events, finished) = (self.queue.subscribe(), Event::Finished { run: id.to_string() });
        let mut patience = pin!(patience);
        loop {
            let summary = tenant.read().await?.run_summary(id).await?.ok_or(Error::NotFound("run"))?;
            if summary.header.status == RunStatus::Finished {
                break;
            }
            tokio::select! {
                _ = &mut patience => break,
                _ = tokio::time::timeout(LOOK_AGAIN, events.until(&finished)) => {}
            }
        }
        tenant.read().await?.run(id).await?.ok_or(Error::NotFound("run"))
    }
}
