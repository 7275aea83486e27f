//! The scheduler role: due schedules, the sweep, the outbox and reminders.
//!
//! It keeps no state and decides nothing about a run. Every job claims its work in the database,
//! so any number of schedulers may run, and one may die at any moment.

mod clock;
mod outbox;
mod retry;

use std::net::SocketAddr;
use std::time::Duration;

use loadline_notify::Mailer;
use loadline_queue::{Event, Queue};
use loadline_runs::Runs;
use loadline_store::{Store, Vault};
use tokio_util::sync::CancellationToken;

use clock::Clock;
use outbox::Outbox;

const EVERY_SECOND: &str = "* * * * * *";
const EVERY_HOUR: &str = "0 0 * * * *";
const DELIVERY_LOG_LENGTH: Duration = Duration::from_secs(30 * 24 * 3600);

pub struct Settings {
    /// Those of the database and Redis, which no webhook may reach.
    pub service_addresses: Vec<SocketAddr>,
    pub mailer: Option<Mailer>,
    /// How long an open alert stays quiet between reminders.
    pub remind_after: Duration,
}

/// Works until `shutdown`. An error of a job is logged, and the job comes round again.
pub async fn run(
    runs: Runs,
    store: Store,
    queue: Queue,
    vault: Vault,
    settings: Settings,
    shutdown: CancellationToken,
) -> anyhow::Result<()> {
    let Settings { service_addresses, mailer, remind_after } = settings;
    let outbox = Outbox::new(store.clone(), vault, mailer, service_addresses, shutdown.clone());
    let clock = Clock::start(shutdown.clone()).await?;
    let mut events = queue.subscribe();
    let deliver_at_once = async {
        while shutdown.run_until_cancelled(events.until(&Event::Outbox)).await.is_some() {
            clock::report("the outbox", outbox.dispatch().await);
        }
        Ok(())
    };
    tokio::try_join!(
        clock.repeat("the schedules", EVERY_SECOND, || runs.fire_due_schedules()),
        clock.repeat("the sweep", EVERY_SECOND, || runs.sweep()),
        clock.repeat("the reminders", EVERY_SECOND, || runs.remind(remind_after)),
        clock.repeat("the outbox", EVERY_SECOND, || outbox.dispatch()),
        clock.repeat("pruning the delivery log", EVERY_HOUR, || store.prune_deliveries(DELIVERY_LOG_LENGTH)),
        deliver_at_once,
    )?;
    outbox.settle().await;
    Ok(clock.stop().await?)
}
