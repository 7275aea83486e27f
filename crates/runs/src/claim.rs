//! A worker's hold on a run.

use crate::{Error, Result, Runs, finish, history};
use loadline_plan::{Bundle, RunOptions};
use loadline_store::{Pinned, RunId, RunState, TargetPolicy, Tenant, Writer};
use loadline_verdict::{History, Round, RunStatus, Terms};
use std::time::Duration;

/// All that a worker needs to lead a run.
#[derive(Clone)]
pub struct Claim {
    pub id: RunId,
    pub bundle: Bundle,
    pub options: RunOptions,
    /// As it is now, not as it was when the run was queued.
    pub policy: TargetPolicy,
    pub terms: Terms,
    pub history: History,
    pub(crate) tenant: Tenant,
    number: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heartbeat {
    Continue,
    /// Somebody asked the run to stop. The worker still holds it, and finishes it.
    Stop,
    /// The run is no longer this worker's, which must send nothing more.
    Lost,
}

pub(crate) enum Hold {
    Held,
    /// The lease ran out after the run had started. Its measurements are still welcome.
    Lapsed,
    Gone,
}

impl Claim {
    pub(crate) async fn hold(&self, writer: &mut Writer) -> Result<(RunState, Hold)> {
        let state = writer.run_state(self.id).await?.ok_or(Error::NotFound("run"))?;
        let hold = match state.lease_until.filter(|_| state.claims == self.number) {
            Some(until) if until > writer.now() && state.summary.0.header.status == RunStatus::Running => Hold::Held,
            Some(_) if state.summary.0.header.started_at.is_some() => Hold::Lapsed,
            _ => Hold::Gone,
        };
        Ok((state, hold))
    }
}

impl Runs {
    /// Takes the run that has waited longest, if there is one.
    pub async fn claim(&self, worker: &str, lease: Duration) -> Result<Option<Claim>> {
        while let Some((org, id)) = self.store.next_queued_run().await? {
            if let Some(claim) = self.claim_run(&self.store.tenant(org).await?, id, worker, lease).await? {
                return Ok(Some(claim));
            }
        }
        Ok(None)
    }

    /// Takes that very run, unless it is no longer queued.
    pub async fn claim_run(&self, tenant: &Tenant, id: RunId, worker: &str, lease: Duration) -> Result<Option<Claim>> {
        let mut writer = tenant.write().await?;
        let queued = writer.run_state(id).await?.filter(|state| state.summary.0.header.status == RunStatus::Queued);
        let Some(mut state) = queued else { return Ok(None) };
        state.summary.0.header.status = RunStatus::Running;
        writer.update_run(id, &state.summary.0).await?;
        let number = writer.take_lease(id, worker, lease).await?;
        // Committed first, so that a run which cannot be loaded does not stay at the head of the queue.
        writer.commit().await?;

        let mut reader = tenant.read().await?;
        let Pinned { bundle, limits, options, terms } = reader.pinned(id).await?;
        let (bundle, policy) = (reader.bundle(&bundle).await?.with_limits(limits), reader.target_policy().await?);
        drop(reader);

        let mut writer = tenant.write().await?;
        let history = history::for_judging(&mut writer, &state, &terms).await?;
        writer.commit().await?;
        Ok(Some(Claim { id, bundle, options, policy, terms, history, tenant: tenant.clone(), number }))
    }

    /// Call it before the first request, and send only on [`Heartbeat::Continue`]. After it, the run is never restarted.
    pub async fn started(&self, claim: &Claim, lease: Duration) -> Result<Heartbeat> {
        let mut writer = claim.tenant.write().await?;
        let (mut state, Hold::Held) = claim.hold(&mut writer).await? else { return Ok(Heartbeat::Lost) };
        state.summary.0.header.started_at.get_or_insert(writer.now().0);
        writer.update_run(claim.id, &state.summary.0).await?;
        renew(writer, &state, lease).await
    }

    /// Renews the lease and keeps what was measured. The last of `rounds` is the one in progress.
    pub async fn heartbeat(&self, claim: &Claim, lease: Duration, rounds: &[Round]) -> Result<Heartbeat> {
        let mut writer = claim.tenant.write().await?;
        match claim.hold(&mut writer).await? {
            (state, Hold::Held) => {
                writer.save_rounds(claim.id, rounds).await?;
                renew(writer, &state, lease).await
            }
            (state, Hold::Lapsed) => {
                finish::lose(&mut writer, state, rounds.to_vec()).await?;
                self.commit_finish(writer, claim.id).await?;
                Ok(Heartbeat::Lost)
            }
            (_, Hold::Gone) => Ok(Heartbeat::Lost),
        }
    }
}

async fn renew(mut writer: Writer, state: &RunState, lease: Duration) -> Result<Heartbeat> {
    let until = writer.now() + lease;
    writer.set_lease(state.id, Some(until)).await?;
    writer.commit().await?;
    Ok(if state.stop_asked_at.is_some() { Heartbeat::Stop } else { Heartbeat::Continue })
}
