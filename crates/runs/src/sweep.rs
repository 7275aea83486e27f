//! Clearing up after workers that died.

use crate::{Result, Runs, finish};
use loadline_store::{OrgId, RunId};
use loadline_verdict::RunStatus;

/// A run that kills every worker that loads it must not go round for ever.
const MAX_CLAIMS: i64 = 3;

impl Runs {
    /// Of the runs whose leases have run out, queues again those that sent nothing, and ends the others as `workerLost`.
    pub async fn sweep(&self) -> Result<()> {
        let mut outcome = Ok(());
        for (org, id) in self.store.runs_with_expired_leases().await? {
            // One damaged run must not keep the others running.
            outcome = outcome.and(self.sweep_run(org, id).await);
        }
        outcome
    }

    async fn sweep_run(&self, org: OrgId, id: RunId) -> Result<()> {
        let mut writer = self.store.tenant(org).await?.write().await?;
        let Some(mut state) = writer.run_state(id).await? else { return Ok(()) };
        let header = &mut state.summary.0.header;
        if header.status != RunStatus::Running || state.lease_until > Some(writer.now()) {
            return Ok(());
        }
        if header.started_at.is_some() || state.claims >= MAX_CLAIMS {
            tracing::warn!(run = %id, "its worker is lost");
            finish::lose(&mut writer, state, Vec::new()).await?;
            return self.commit_finish(writer, id).await;
        }
        header.status = RunStatus::Queued;
        writer.update_run(id, &state.summary.0).await?;
        writer.set_lease(id, None).await?;
        writer.commit().await?;
        self.queue.wake(&id.to_string()).await;
        Ok(())
    }
}
