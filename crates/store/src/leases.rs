//! Which worker holds a run's shards, and until when.

use crate::{Json, Name, OrgId, Result, RunId, Store, Timestamp, Writer};
use loadline_verdict::Run;
use std::time::Duration;

/// A run as its organisation's writer sees it. The lease is that of shard 0, which leads.
#[derive(Debug, sqlx::FromRow)]
pub struct RunState {
    pub id: RunId,
    pub test: Name,
    pub summary: Json<Run>,
    pub stop_asked_at: Option<Timestamp>,
    /// How often it has been claimed, and so which claim is the current one.
    pub claims: i64,
    pub lease_until: Option<Timestamp>,
}

impl Store {
    /// The run that has waited longest.
    pub async fn next_queued_run(&self) -> Result<Option<(OrgId, RunId)>> {
        let select = sqlx::query_as("SELECT org_id, id FROM runs WHERE status = 'queued' ORDER BY id LIMIT 1");
        Ok(select.fetch_optional(&self.pool).await?)
    }

    pub async fn runs_with_expired_leases(&self) -> Result<Vec<(OrgId, RunId)>> {
        let select = sqlx::query_as(
            "SELECT org_id, id FROM runs WHERE status = 'running'
             AND EXISTS (SELECT 1 FROM shards WHERE run_id = runs.id AND lease_until <= $1)",
        );
        Ok(select.bind(self.now().await?).fetch_all(&self.pool).await?)
    }
}

impl Writer {
    pub async fn run_state(&mut self, id: RunId) -> Result<Option<RunState>> {
        let select = self.query_as(
            "SELECT r.id, r.test, r.summary, r.stop_asked_at, r.claims, s.lease_until
             FROM runs r JOIN shards s ON s.run_id = r.id AND s.number = 0 WHERE r.org_id = $1 AND r.id = $2",
        );
        Ok(select.bind(id).fetch_optional(self.db()).await?)
    }

    /// Gives all of a run's shards to `worker`, and answers the claim's number.
    pub async fn take_lease(&mut self, id: RunId, worker: &str, lease: Duration) -> Result<i64> {
        let update = self.query("UPDATE shards SET worker = $3, lease_until = $4 WHERE org_id = $1 AND run_id = $2");
        update.bind(id).bind(worker).bind(self.now() + lease).execute(self.db()).await?;
        let count = self.query_as("UPDATE runs SET claims = claims + 1 WHERE org_id = $1 AND id = $2 RETURNING claims");
        let (claims,) = count.bind(id).fetch_one(self.db()).await?;
        Ok(claims)
    }

    /// `None` ends the lease.
    pub async fn set_lease(&mut self, id: RunId, until: Option<Timestamp>) -> Result<()> {
        let update = self.query("UPDATE shards SET lease_until = $3 WHERE org_id = $1 AND run_id = $2");
        update.bind(id).bind(until).execute(self.db()).await?;
        Ok(())
    }

    pub async fn ask_to_stop(&mut self, id: RunId) -> Result<()> {
        let update = self.query("UPDATE runs SET stop_asked_at = $3 WHERE org_id = $1 AND id = $2");
        update.bind(id).bind(self.now()).execute(self.db()).await?;
        Ok(())
    }
}
