//! When the channels last heard of each open alert.

use crate::{AlertId, OrgId, Result, Store, Timestamp, Writer};
use std::time::Duration;

impl Store {
    /// The open alerts that are not acknowledged, and of which the channels have heard nothing for `quiet`.
    pub async fn due_reminders(&self, quiet: Duration) -> Result<Vec<(OrgId, AlertId)>> {
        let select =
            sqlx::query_as("SELECT org_id, alert_id FROM reminders WHERE told_at <= $1 AND silent_until <= $2");
        let now = self.now().await?;
        Ok(select.bind(Timestamp(now.0 - quiet)).bind(now).fetch_all(&self.pool).await?)
    }
}

impl Writer {
    /// Says whether the reminder was still due, and so is this writer's to send.
    pub async fn take_reminder(&mut self, alert: AlertId, quiet: Duration) -> Result<bool> {
        let delete = self.query(
            "DELETE FROM reminders WHERE org_id = $1 AND alert_id = $2 AND told_at <= $3 AND silent_until <= $4",
        );
        let delete = delete.bind(alert).bind(Timestamp(self.now().0 - quiet)).bind(self.now());
        Ok(delete.execute(self.db()).await?.rows_affected() > 0)
    }

    pub(crate) async fn plan_reminder(&mut self, alert: AlertId, silent_until: Option<Timestamp>) -> Result<()> {
        let insert =
            self.query("INSERT INTO reminders (org_id, alert_id, told_at, silent_until) VALUES ($1, $2, $3, $4)");
        insert.bind(alert).bind(self.now()).bind(silent_until.unwrap_or(self.now())).execute(self.db()).await?;
        Ok(())
    }

    pub(crate) async fn forget_reminder(&mut self, alert: AlertId) -> Result<()> {
        let delete = self.query("DELETE FROM reminders WHERE org_id = $1 AND alert_id = $2");
        delete.bind(alert).execute(self.db()).await?;
        Ok(())
    }
}
