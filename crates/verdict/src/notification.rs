//! What an organisation's channels are told. A [`Notification`] is also the body of a webhook.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Alert, AlertEvent};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub enum EventType {
    #[serde(rename = "alert.opened", alias = "opened")]
    AlertOpened,
    #[serde(rename = "alert.worsened", alias = "worsened")]
    AlertWorsened,
    #[serde(rename = "alert.acknowledged", alias = "acknowledged")]
    AlertAcknowledged,
    /// The alert is still open, and nobody has acknowledged it.
    #[serde(rename = "alert.reminder", alias = "reminder")]
    AlertReminder,
    #[serde(rename = "alert.recovered", alias = "recovered")]
    AlertRecovered,
    #[serde(rename = "alert.accepted", alias = "accepted")]
    AlertAccepted,
    /// Drift, a lost baseline, or a schedule that cannot start its runs.
    #[serde(rename = "notice")]
    Notice,
    /// Somebody tested the channel.
    #[serde(rename = "channel.test")]
    ChannelTest,
}

impl From<AlertEvent> for EventType {
    fn from(event: AlertEvent) -> Self {
        match event {
            AlertEvent::Opened => Self::AlertOpened,
            AlertEvent::Worsened => Self::AlertWorsened,
            AlertEvent::Reminder => Self::AlertReminder,
            AlertEvent::Acknowledged => Self::AlertAcknowledged,
            AlertEvent::Accepted => Self::AlertAccepted,
            AlertEvent::Recovered => Self::AlertRecovered,
        }
    }
}

impl fmt::Display for EventType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Notification {
    #[serde(rename = "type")]
    pub event: EventType,
    /// When it happened, which may be long before it is delivered.
    pub timestamp: DateTime<Utc>,
    pub data: Subject,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum Subject {
    Alert(Box<Alert>),
    Announcement(Announcement),
}

/// Something worth knowing that is no alert: it is said once, and has no state.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Announcement {
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}
