//! The worker role of the service: claims queued runs while it has a free slot.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use loadline_engine::Guard;
use loadline_queue::{Event, Queue};
use loadline_runs::{Claim, Runs};
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::{ChildCommand, Control, Launcher, Tenure};

/// A wake-up can be lost, so the database is asked this often anyway.
const POLL: Duration = Duration::from_secs(1);
/// At a shutdown, how long runs have to finish their requests and teardown.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(10);

pub struct Settings {
    pub lease: Duration,
    pub child: ChildCommand,
    /// How many runs it leads at once.
    pub slots: usize,
    /// Those of the database and Redis, which no run may reach.
    pub service_addresses: Vec<SocketAddr>,
}

struct Worker {
    runs: Runs,
    queue: Queue,
    settings: Settings,
    shutdown: CancellationToken,
}

/// Returns after `shutdown`, when its runs have ended and are stored.
pub async fn work(runs: Runs, queue: Queue, settings: Settings, shutdown: CancellationToken) {
    let name = format!("{}-{}", rustix::system::uname().nodename().to_string_lossy(), std::process::id());
    let worker = Arc::new(Worker { runs, queue, settings, shutdown });
    let mut leading = JoinSet::new();
    while !worker.shutdown.is_cancelled() {
        let has_slot = leading.len() < worker.settings.slots;
        if has_slot {
            match worker.runs.claim(&name, worker.settings.lease).await {
                Ok(Some(claim)) => {
                    leading.spawn(worker.clone().lead(claim));
                    continue;
                }
                Ok(None) => {}
                Err(error) => tracing::warn!("no run could be claimed: {error}"),
            }
        }
        tokio::select! {
            _ = worker.queue.wait(POLL), if has_slot => {}
            Some(_) = leading.join_next() => {}
            () = worker.shutdown.cancelled() => {}
        }
    }
    while leading.join_next().await.is_some() {}
}

impl Worker {
    async fn lead(self: Arc<Self>, claim: Claim) {
        let (control, mut events) = (Control::default(), self.queue.subscribe());
        let tenure = Tenure { runs: &self.runs, claim: &claim, lease: self.settings.lease, control: &control };
        let guard = Guard::new(&claim.policy, self.settings.service_addresses.clone());
        let launcher = Launcher::Child(self.settings.child.clone());
        let on_request = async {
            events.until(&Event::Stop { run: claim.id.to_string() }).await;
            control.stop();
        };
        let on_shutdown = async {
            self.shutdown.cancelled().await;
            control.leave();
            sleep(SHUTDOWN_GRACE).await;
            control.abort();
        };
        let served = tokio::select! {
            served = tenure.serve(guard, &launcher, |_| {}) => served,
            (.., never) = async { tokio::join!(on_request, on_shutdown, std::future::pending()) } => never,
        };
        if let Err(error) = served {
            tracing::error!(run = %claim.id, "the run is left to the sweep: {error}");
        }
    }
}
