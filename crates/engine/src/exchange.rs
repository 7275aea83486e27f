//! What any protocol hands back for one request. Checks, extractors, traces and metrics see only this.

use std::time::Duration;

use loadline_expr::Answer;
use loadline_metrics::MessageTrace;
use tokio::time::Instant;

use crate::failure::Failure;

pub(crate) trait Exchange {
    fn failure(&self) -> Option<&Failure>;
    fn status(&self) -> Option<u16>;
    fn stopwatch(&self) -> &Stopwatch;
    /// Bytes sent and received.
    fn traffic(&self) -> (u64, u64);
    /// `None` if there was a failure.
    fn answer(&self) -> Option<Answer<'_>>;
    /// The request, and the response if one came. Secrets are not masked yet.
    fn messages(&self) -> (MessageTrace, Option<MessageTrace>);
}

/// In the order of [`loadline_metrics::names::PHASES`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Connecting,
    Tls,
    Waiting,
    Receiving,
}

/// Gives every moment of a request to exactly one phase, so the phases add up to its duration.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stopwatch {
    pub started: Instant,
    pub spent: [Duration; 4],
    phase: Phase,
    since: Instant,
}

impl Stopwatch {
    pub fn start() -> Self {
        let now = Instant::now();
        Self { started: now, spent: [Duration::ZERO; 4], phase: Phase::Waiting, since: now }
    }

    pub fn enter(&mut self, phase: Phase) {
        if phase != self.phase {
            self.stop();
            self.phase = phase;
        }
    }

    pub fn stop(&mut self) {
        let now = Instant::now();
        self.spent[self.phase as usize] += now - self.since;
        self.since = now;
    }

    pub fn duration(&self) -> Duration {
        self.since - self.started
    }
}

impl Default for Stopwatch {
    fn default() -> Self {
        Self::start()
    }
}
