//! Taking notifications out of the outbox, and the log of how that went.

use crate::id::typed_id;
use crate::{ChannelId, Destination, Json, OrgId, Page, Paging, Reader, Result, Store, Timestamp, Vault, Writer};
use loadline_verdict::Notification;
use serde::{Deserialize, Serialize};
use std::time::Duration;
use utoipa::ToSchema;

typed_id!(DeliveryId, "msg");

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    pub at: Timestamp,
    /// The receiver's HTTP or SMTP status, if it gave one.
    pub status: Option<u16>,
    /// Null if the attempt succeeded.
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum DeliveryState {
    Pending,
    Delivered,
    /// Given up.
    Failed,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    /// Also the `webhook-id`, which is the same in every attempt.
    pub id: DeliveryId,
    pub state: DeliveryState,
    #[serde(flatten)]
    pub notification: Notification,
    /// Oldest first.
    pub attempts: Vec<Attempt>,
    pub next_attempt_at: Option<Timestamp>,
}

#[derive(sqlx::FromRow)]
struct Row {
    id: DeliveryId,
    notification: Json<Notification>,
    attempts: Json<Vec<Attempt>>,
    next_attempt_at: Option<Timestamp>,
}

impl From<Row> for Delivery {
    fn from(Row { id, notification: Json(notification), attempts: Json(attempts), next_attempt_at }: Row) -> Self {
        let state = match (next_attempt_at, attempts.last()) {
            (Some(_), _) => DeliveryState::Pending,
            (None, Some(Attempt { error: None, .. })) => DeliveryState::Delivered,
            (None, _) => DeliveryState::Failed,
        };
        Self { id, state, notification, attempts, next_attempt_at }
    }
}

impl Store {
    /// The channels that have something due and that nobody is sending to.
    pub async fn channels_with_due_deliveries(&self) -> Result<Vec<(OrgId, ChannelId)>> {
        let select = sqlx::query_as(
            "SELECT DISTINCT c.org_id, c.id FROM deliveries d JOIN channels c ON c.id = d.channel_id
             WHERE d.next_attempt_at <= $1 AND c.busy_until <= $1",
        );
        Ok(select.bind(self.now().await?).fetch_all(&self.pool).await?)
    }

    pub async fn prune_deliveries(&self, older_than: Duration) -> Result<()> {
        let delete = sqlx::query("DELETE FROM deliveries WHERE next_attempt_at IS NULL AND created_at < $1");
        delete.bind(Timestamp(self.now().await?.0 - older_than)).execute(&self.pool).await?;
        Ok(())
    }
}

impl Reader {
    pub async fn deliveries(&mut self, channel: ChannelId, paging: &Paging) -> Result<Page<Delivery>> {
        let select = self.query_as::<Row>(
            "SELECT * FROM deliveries WHERE org_id = $1 AND channel_id = $2 AND id < $3 ORDER BY id DESC LIMIT $4",
        );
        let rows = select.bind(channel).bind(paging.before()).bind(paging.rows()).fetch_all(self.db()).await?;
        Ok(paging.page(rows, |row| row.id).map(Delivery::from))
    }

    pub async fn delivery(&mut self, id: DeliveryId) -> Result<Option<Delivery>> {
        let select = self.query_as::<Row>("SELECT * FROM deliveries WHERE org_id = $1 AND id = $2");
        Ok(select.bind(id).fetch_optional(self.db()).await?.map(Delivery::from))
    }
}

impl Writer {
    /// The channel's oldest due delivery. Nobody else gets one of this channel until it is recorded or `lease` is over.
    pub async fn claim_delivery(
        &mut self,
        channel: ChannelId,
        lease: Duration,
        vault: &Vault,
    ) -> Result<Option<(Delivery, Destination)>> {
        let select = self.query_as::<Row>(
            "SELECT * FROM deliveries WHERE org_id = $1 AND channel_id = $2 AND next_attempt_at <= $3
             ORDER BY created_at, id LIMIT 1",
        );
        let Some(row) = select.bind(channel).bind(self.now()).fetch_optional(self.db()).await? else { return Ok(None) };
        let update = self.query_as(
            "UPDATE channels SET busy_until = $4 WHERE org_id = $1 AND id = $2 AND busy_until <= $3 RETURNING destination",
        );
        let claimed = update.bind(channel).bind(self.now()).bind(self.now() + lease).fetch_optional(self.db()).await?;
        claimed.map(|(sealed,)| Ok((row.into(), Destination::open(&sealed, vault)?))).transpose()
    }

    /// Saves the attempts and the time of the next one, and frees the channel.
    pub async fn record_delivery(&mut self, channel: ChannelId, delivery: &Delivery) -> Result<()> {
        self.query("UPDATE deliveries SET attempts = $3, next_attempt_at = $4 WHERE org_id = $1 AND id = $2")
            .bind(delivery.id)
            .bind(Json(&delivery.attempts))
            .bind(delivery.next_attempt_at)
            .execute(self.db())
            .await?;
        let update = self.query("UPDATE channels SET busy_until = 0 WHERE org_id = $1 AND id = $2");
        update.bind(channel).execute(self.db()).await?;
        Ok(())
    }
}
