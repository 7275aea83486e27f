//! Sends one notification to a webhook, to Slack or by mail.
//!
//! It knows nothing of storage, routing or retries. Each call is one attempt, over within [`TIMEOUT`].

mod mail;
mod post;
mod slack;
mod webhook;
mod wording;

use std::time::Duration;

pub use loadline_egress::Guard;
pub use mail::{BadMailSettings, Mailer};
pub use slack::send_to_slack;
pub use webhook::{send_webhook, signature};

pub const TIMEOUT: Duration = Duration::from_secs(15);

/// The receiver's HTTP or SMTP status, or why it did not take the notification.
pub type Outcome = Result<u16, Failure>;

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub status: Option<u16>,
    /// Holds neither the URL nor the receiver's body: both may be secret.
    pub message: String,
}

impl Failure {
    pub fn new(message: impl ToString) -> Self {
        Self { status: None, message: message.to_string() }
    }
}

/// The libraries' own timeouts leave out a look-up, or a server that answers a byte at a time.
async fn in_time(attempt: impl Future<Output = Outcome>) -> Outcome {
    let late = |_| Failure::new(format!("no answer within {} s", TIMEOUT.as_secs()));
    tokio::time::timeout(TIMEOUT, attempt).await.map_err(late)?
}
