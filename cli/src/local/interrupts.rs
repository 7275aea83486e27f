//! Ctrl-C, and the SIGTERM with which CI cancels a job: the first stops a run gracefully, the second at once.

use std::io;
use std::time::Duration;

use loadline_worker::Control;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::Status;
use super::live::Live;

/// Time for a run that was cut off to be stored and reported.
const LAST_WORDS: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub struct Interrupts {
    /// Holds a run that is led in this process.
    pub control: Control,
    pub first: CancellationToken,
    pub second: CancellationToken,
}

impl Interrupts {
    pub fn watch(live: Live) -> io::Result<Self> {
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let watched = Self::default();
        let Self { control, first, second } = watched.clone();
        tokio::spawn(async move {
            let mut next = async || {
                tokio::select! {
                    _ = interrupt.recv() => {}
                    _ = terminate.recv() => {}
                }
            };
            next().await;
            first.cancel();
            control.stop();
            live.note("Stopping: what is under way may finish. Press Ctrl-C again to stop at once.");
            next().await;
            second.cancel();
            control.abort();
            tokio::select! {
                () = next() => {}
                () = tokio::time::sleep(LAST_WORDS) => {}
            }
            std::process::exit(Status::Interrupted as i32);
        });
        Ok(watched)
    }
}
