//! Reminding the channels of alerts that stay open.

use crate::{Error, Result, Runs};
use loadline_queue::Event;
use loadline_store::{AlertId, OrgId};
use loadline_verdict::AlertEvent;
use std::time::Duration;

impl Runs {
    /// Of each open alert that nobody has acknowledged, and of which nothing has been said for `quiet`.
    pub async fn remind(&self, quiet: Duration) -> Result<()> {
        let mut outcome = Ok(());
        for (org, alert) in self.store.due_reminders(quiet).await? {
            outcome = outcome.and(self.remind_of(org, alert, quiet).await);
        }
        outcome
    }

    async fn remind_of(&self, org: OrgId, id: AlertId, quiet: Duration) -> Result<()> {
        let mut writer = self.store.tenant(org).await?.write().await?;
        if !writer.take_reminder(id, quiet).await? {
            return Ok(());
        }
        let alert = writer.alert(id).await?.ok_or(Error::NotFound("alert"))?;
        writer.enqueue_alert(AlertEvent::Reminder, &alert).await?;
        writer.commit().await?;
        self.queue.publish(Event::Outbox).await;
        Ok(())
    }
}
