//! Mail through the operator's SMTP server.

use std::fmt::Write;

use lettre::message::{Mailbox, header::ContentType};
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use loadline_verdict::Notification;

use crate::wording::Wording;
use crate::{Failure, Outcome, in_time};

#[derive(Debug, thiserror::Error)]
pub enum BadMailSettings {
    #[error(
        "the SMTP URL is not valid ({0}); write it like smtps://user:password@host or smtp://host:587?tls=required"
    )]
    Url(lettre::transport::smtp::Error),
    #[error("the sender is not valid ({0}); write it like `Loadline <loadline@example.com>`")]
    Sender(lettre::address::AddressError),
}

/// The operator chose the server, so no organisation's target policy applies to it.
#[derive(Clone)]
pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Mailer {
    pub fn new(smtp_url: &str, from: &str) -> Result<Self, BadMailSettings> {
        let transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(smtp_url).map_err(BadMailSettings::Url)?.build();
        Ok(Self { transport, from: from.parse().map_err(BadMailSettings::Sender)? })
    }

    /// `id` becomes the message's id, so that a mail program shows a repeat once.
    pub async fn send(&self, to: &[String], id: &str, notification: &Notification) -> Outcome {
        let wording = Wording::of(notification);
        let mut message = Message::builder()
            .from(self.from.clone())
            .message_id(Some(format!("<{id}@{}>", self.from.email.domain())))
            .subject(format!("[Loadline] {}", wording.title));
        for address in to {
            message = message.to(address.parse().map_err(|error| Failure::new(format!("{address}: {error}")))?);
        }
        // Plain text alone, in which nothing is markup.
        let message = message.header(ContentType::TEXT_PLAIN).body(body(&wording)).map_err(Failure::new)?;
        in_time(async {
            match self.transport.send(message).await {
                Ok(response) => Ok(response.code().into()),
                Err(error) => Err(Failure { status: error.status().map(u16::from), message: error.to_string() }),
            }
        })
        .await
    }
}

fn body(wording: &Wording) -> String {
    let mut body = format!("{}\n\n{}\n", wording.title, wording.summary);
    if !wording.details.is_empty() {
        body.push('\n');
    }
    for line in &wording.details {
        let _ = writeln!(body, "- {line}");
    }
    if let Some(link) = &wording.link {
        let _ = writeln!(body, "\n{link}");
    }
    body
}
