//! The outside's hold on a run that is being led.

use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

#[derive(Debug, Clone, Default)]
pub struct Control {
    pub(crate) stopped: CancellationToken,
    pub(crate) aborted: CancellationToken,
    pub(crate) left: CancellationToken,
    /// When the shard must stop sending, unless it hears otherwise. A local run has no lease.
    pub(crate) lease: watch::Sender<Option<Instant>>,
}

impl Control {
    /// Lets requests under way finish, and runs the teardown.
    pub fn stop(&self) {
        self.stopped.cancel();
    }

    /// Cuts off requests under way, and skips the teardown.
    pub fn abort(&self) {
        self.stopped.cancel();
        self.aborted.cancel();
    }

    /// Stops the run because its worker is going, and not because a person asked.
    pub(crate) fn leave(&self) {
        self.left.cancel();
        self.stop();
    }

    pub(crate) fn renew_lease(&self, until: Instant) {
        self.lease.send_replace(Some(until));
    }
}
