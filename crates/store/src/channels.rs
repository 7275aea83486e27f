//! Where an organisation's notifications go.

use crate::id::typed_id;
use crate::{Error, Json, Name, Page, Paging, Reader, Result, Sealed, Timestamp, Vault, Writer};
use loadline_verdict::EventType;
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

typed_id!(ChannelId, "channel");

/// All that sending needs. It is stored encrypted, and only [`Address`] is ever shown.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Destination {
    Webhook { url: Url, secret: Vec<u8> },
    Slack { url: Url },
    Email { to: Vec<String> },
}

impl Destination {
    /// With a new signing secret.
    pub fn webhook(url: Url) -> Self {
        Self::Webhook { url, secret: crate::vault::random::<32>().to_vec() }
    }

    fn address(&self) -> Address {
        let origin = |url: &Url| url.origin().ascii_serialization();
        match self {
            Self::Webhook { url, .. } => Address::Webhook { url: origin(url) + url.path() },
            Self::Slack { url } => Address::Slack { url: origin(url) },
            Self::Email { to } => Address::Email { to: to.clone() },
        }
    }

    pub(crate) fn open(sealed: &Sealed, vault: &Vault) -> Result<Self> {
        serde_json::from_slice(&vault.open(sealed)?).map_err(|_| Error::Damaged("a channel's destination".into()))
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Address {
    Webhook {
        /// Without its credentials and query.
        url: String,
    },
    Slack {
        /// Without its path, which is the secret.
        url: String,
    },
    Email {
        to: Vec<String>,
    },
}

/// Which notifications a channel gets.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Routing {
    /// Only these events. Empty means all.
    pub events: Vec<EventType>,
    /// Only tests with one of these tags. Empty means all.
    pub tags: Vec<String>,
}

impl Routing {
    pub(crate) fn wants(&self, event: EventType, test_tags: Option<&[String]>) -> bool {
        (self.events.is_empty() || self.events.contains(&event))
            && (self.tags.is_empty() || test_tags.is_none_or(|tags| self.tags.iter().any(|tag| tags.contains(tag))))
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ChannelSettings {
    pub name: Option<Name>,
    #[serde(flatten)]
    pub address: Address,
    #[serde(flatten)]
    pub routing: Routing,
}

#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct Channel {
    pub id: ChannelId,
    #[serde(flatten)]
    #[schema(value_type = ChannelSettings)]
    pub settings: Json<ChannelSettings>,
    pub created_at: Timestamp,
}

impl Reader {
    pub async fn channels(&mut self, paging: &Paging) -> Result<Page<Channel>> {
        let select = self.query_as("SELECT * FROM channels WHERE org_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3");
        let channels = select.bind(paging.before()).bind(paging.rows()).fetch_all(self.db()).await?;
        Ok(paging.page(channels, |channel: &Channel| channel.id))
    }

    pub async fn all_channels(&mut self) -> Result<Vec<Channel>> {
        Ok(self.query_as("SELECT * FROM channels WHERE org_id = $1").fetch_all(self.db()).await?)
    }

    pub async fn channel(&mut self, id: ChannelId) -> Result<Option<Channel>> {
        let select = self.query_as("SELECT * FROM channels WHERE org_id = $1 AND id = $2");
        Ok(select.bind(id).fetch_optional(self.db()).await?)
    }
}

impl Writer {
    pub async fn create_channel(
        &mut self,
        name: Option<Name>,
        destination: &Destination,
        routing: Routing,
        vault: &Vault,
    ) -> Result<Channel> {
        let settings = Json(ChannelSettings { name, address: destination.address(), routing });
        let channel = Channel { id: ChannelId::generate(), settings, created_at: self.now() };
        self.query("INSERT INTO channels (org_id, id, settings, destination, created_at) VALUES ($1, $2, $3, $4, $5)")
            .bind(channel.id)
            .bind(&channel.settings)
            .bind(vault.seal(&serde_json::to_vec(destination).expect("a destination is plain data")))
            .bind(channel.created_at)
            .execute(self.db())
            .await?;
        Ok(channel)
    }

    pub async fn update_channel(&mut self, channel: &Channel) -> Result<()> {
        let update = self.query("UPDATE channels SET settings = $3 WHERE org_id = $1 AND id = $2");
        update.bind(channel.id).bind(&channel.settings).execute(self.db()).await?;
        Ok(())
    }

    /// Its deliveries go with it.
    pub async fn delete_channel(&mut self, id: ChannelId) -> Result<()> {
        self.query("DELETE FROM channels WHERE org_id = $1 AND id = $2").bind(id).execute(self.db()).await?;
        Ok(())
    }
}
