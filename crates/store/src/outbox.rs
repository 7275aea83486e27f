//! Writing notifications, in the transaction of the change that they tell of.

use crate::{AlertId, ChannelId, DeliveryId, Error, Json, Result, Timestamp, Writer};
use loadline_verdict::{Alert, AlertEvent, AlertState, Announcement, EventType, Notification, Subject};

impl Writer {
    pub async fn enqueue_alert(&mut self, event: AlertEvent, alert: &Alert) -> Result<()> {
        let id: AlertId = alert.id.parse().map_err(|_| Error::Damaged(format!("the alert id {}", alert.id)))?;
        self.forget_reminder(id).await?;
        if alert.state == AlertState::Open {
            self.plan_reminder(id, alert.acknowledged_until.map(Timestamp)).await?;
        }
        // What is still waiting about this alert goes first, so that nobody hears of the recovery before the failure.
        self.query(
            "UPDATE deliveries SET next_attempt_at = $3 WHERE org_id = $1 AND alert_id = $2 AND next_attempt_at > $3",
        )
        .bind(id)
        .bind(self.now())
        .execute(self.db())
        .await?;
        self.enqueue(event.into(), Subject::Alert(Box::new(alert.clone())), Some(&alert.tags)).await
    }

    /// `tags` are the test's, by which channels choose.
    pub async fn enqueue_notice(&mut self, notice: Announcement, tags: &[String]) -> Result<()> {
        self.enqueue(EventType::Notice, Subject::Announcement(notice), Some(tags)).await
    }

    /// For a test whose tags can no longer be read: too many hearing of it is better than nobody.
    pub async fn enqueue_notice_for_any_tag(&mut self, notice: Announcement) -> Result<()> {
        self.enqueue(EventType::Notice, Subject::Announcement(notice), None).await
    }

    pub async fn enqueue_channel_test(&mut self, channel: ChannelId) -> Result<DeliveryId> {
        let message = format!("Notifications of the organisation {} reach this channel.", self.tenant().slug());
        let data = Subject::Announcement(Announcement { message, ..Announcement::default() });
        self.insert_delivery(channel, &Notification { event: EventType::ChannelTest, timestamp: self.now().0, data })
            .await
    }

    async fn enqueue(&mut self, event: EventType, data: Subject, tags: Option<&[String]>) -> Result<()> {
        let notification = Notification { event, timestamp: self.now().0, data };
        for channel in self.all_channels().await? {
            if channel.settings.0.routing.wants(event, tags) {
                self.insert_delivery(channel.id, &notification).await?;
            }
        }
        Ok(())
    }

    async fn insert_delivery(&mut self, channel: ChannelId, notification: &Notification) -> Result<DeliveryId> {
        let id = DeliveryId::generate();
        let alert_id = match &notification.data {
            Subject::Alert(alert) => Some(alert.id.clone()),
            Subject::Announcement(_) => None,
        };
        self.query(
            "INSERT INTO deliveries (org_id, id, channel_id, alert_id, notification, attempts, next_attempt_at, created_at)
             VALUES ($1, $2, $3, $4, $5, '[]', $6, $6)",
        )
        .bind(id)
        .bind(channel)
        .bind(alert_id)
        .bind(Json(notification))
        .bind(self.now())
        .execute(self.db())
        .await?;
        Ok(id)
    }
}
