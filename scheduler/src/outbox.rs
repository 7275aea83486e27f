//! Delivers the outbox. Each channel has a task of its own, so a slow one holds up no other.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use loadline_notify::{Failure, Guard, Mailer, Outcome, TIMEOUT, send_to_slack, send_webhook};
use loadline_store::{Attempt, ChannelId, Delivery, Destination, OrgId, Result, Store, Timestamp, Vault};
use loadline_verdict::EventType;
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::{clock, retry};

/// After this long, a scheduler that died in an attempt no longer blocks the channel.
const LEASE: Duration = TIMEOUT.saturating_add(Duration::from_secs(5));

pub(crate) struct Outbox {
    courier: Arc<Courier>,
    tasks: Mutex<JoinSet<()>>,
}

struct Courier {
    store: Store,
    vault: Vault,
    mailer: Option<Mailer>,
    service_addresses: Vec<SocketAddr>,
    shutdown: CancellationToken,
}

impl Outbox {
    pub(crate) fn new(
        store: Store,
        vault: Vault,
        mailer: Option<Mailer>,
        service_addresses: Vec<SocketAddr>,
        shutdown: CancellationToken,
    ) -> Self {
        let courier = Courier { store, vault, mailer, service_addresses, shutdown };
        Self { courier: Arc::new(courier), tasks: Mutex::default() }
    }

    /// Starts on all that is due, without waiting for it.
    pub(crate) async fn dispatch(&self) -> Result<()> {
        let mut tasks = self.tasks.lock().await;
        while tasks.try_join_next().is_some() {}
        for (org, channel) in self.courier.store.channels_with_due_deliveries().await? {
            let courier = self.courier.clone();
            tasks.spawn(async move { clock::report("a delivery", courier.drain(org, channel).await) });
        }
        Ok(())
    }

    /// After shutdown, lets the attempts in hand be recorded.
    pub(crate) async fn settle(self) {
        let mut tasks = self.tasks.into_inner();
        while tasks.join_next().await.is_some() {}
    }
}

impl Courier {
    async fn drain(&self, org: OrgId, channel: ChannelId) -> Result<()> {
        let tenant = self.store.tenant(org).await?;
        while !self.shutdown.is_cancelled() {
            let mut writer = tenant.write().await?;
            let Some((mut delivery, destination)) = writer.claim_delivery(channel, LEASE, &self.vault).await? else {
                break;
            };
            let guard = Guard::new(&writer.target_policy().await?, self.service_addresses.clone());
            let started = writer.now();
            writer.commit().await?;

            let outcome = tokio::select! {
                outcome = self.send(&guard, &destination, &delivery) => outcome,
                () = self.grace_is_over() => Err(Failure::new("the service shut down before the answer came")),
            };
            if let Err(failure) = &outcome {
                tracing::warn!(org = %tenant.slug(), %channel, "a notification was not delivered: {failure}");
            }

            let mut writer = tenant.write().await?;
            note(&mut delivery, outcome, started, writer.now());
            writer.record_delivery(channel, &delivery).await?;
            writer.commit().await?;
        }
        Ok(())
    }

    async fn send(&self, guard: &Guard, destination: &Destination, delivery: &Delivery) -> Outcome {
        let (id, notification) = (&delivery.id.to_string(), &delivery.notification);
        match (destination, &self.mailer) {
            (Destination::Webhook { url, secret }, _) => send_webhook(guard, url, secret, id, notification).await,
            (Destination::Slack { url }, _) => send_to_slack(guard, url, notification).await,
            (Destination::Email { to }, Some(mailer)) => mailer.send(to, id, notification).await,
            (Destination::Email { .. }, None) => {
                Err(Failure::new("the service has no mail server: give it --smtp-url"))
            }
        }
    }

    async fn grace_is_over(&self) {
        self.shutdown.cancelled().await;
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
}

fn note(delivery: &mut Delivery, outcome: Outcome, started: Timestamp, now: Timestamp) {
    // Whoever tests a channel is waiting for the answer.
    let may_retry = outcome.is_err() && delivery.notification.event != EventType::ChannelTest;
    delivery.attempts.push(match outcome {
        Ok(status) => Attempt { at: started, status: Some(status), error: None },
        Err(Failure { status, message }) => Attempt { at: started, status, error: Some(message) },
    });
    let age = (now.0 - delivery.attempts[0].at.0).to_std().unwrap_or_default();
    let pause = retry::pause(delivery.attempts.len(), age).filter(|_| may_retry);
    delivery.next_attempt_at = pause.map(|pause| now + pause);
}
