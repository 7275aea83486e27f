use crate::{Result, Store};

/// Totals over all organisations, for monitoring.
#[derive(Debug, sqlx::FromRow)]
pub struct Counts {
    pub queued_runs: i64,
    pub running_runs: i64,
    pub open_alerts: i64,
}

impl Store {
    pub async fn counts(&self) -> Result<Counts> {
        let select = sqlx::query_as(
            "SELECT (SELECT COUNT(*) FROM runs WHERE status = 'queued') AS queued_runs,
                    (SELECT COUNT(*) FROM runs WHERE status = 'running') AS running_runs,
                    (SELECT COUNT(*) FROM alerts WHERE state = 'open') AS open_alerts",
        );
        Ok(select.fetch_one(&self.pool).await?)
    }
}
