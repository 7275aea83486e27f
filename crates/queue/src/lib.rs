//! The queue that wakes workers, and live events: on Redis Streams, or in process.
//!
//! It knows nothing of runs but their ids. The database holds the truth, so all that passes here
//! is a hint to look there sooner. A hint may be lost or repeated: whoever waits for one also
//! looks on a timer, and sending one never fails.

mod local;
mod streams;

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use local::Subscription;
use local::{Local, Message};
use streams::Streams;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Event {
    /// The run has its verdict.
    Finished { run: String },
    /// Somebody asked the run to stop.
    Stop { run: String },
    /// The outbox has something new to deliver.
    Outbox,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the Redis URL is not valid (write it like redis://host:6379): {0}")]
    Url(String),
    #[error("cannot reach Redis at {address}: {cause}")]
    Unreachable { address: String, cause: String },
}

#[derive(Clone)]
pub struct Queue {
    local: Local,
    streams: Option<Arc<Streams>>,
}

impl Queue {
    pub fn in_process() -> Self {
        Self { local: Local::new(), streams: None }
    }

    /// Fails if Redis is not there now. Later outages are ridden out.
    pub async fn redis(url: &str) -> Result<Self, Error> {
        let local = Local::new();
        let streams = Streams::connect(url, local.clone()).await?;
        Ok(Self { local, streams: Some(Arc::new(streams)) })
    }

    /// Tells the workers that a run is queued. Every process hears it, and the database picks one.
    pub async fn wake(&self, run: &str) {
        self.send(Message::Queued { run: run.to_owned() }).await;
    }

    /// Waits for a run to be queued, and says whether one was. A wake-up that came while nobody
    /// waited is kept. Safe to cancel.
    pub async fn wait(&self, timeout: Duration) -> bool {
        tokio::time::timeout(timeout, self.local.woken()).await.is_ok()
    }

    pub async fn publish(&self, event: Event) {
        self.send(Message::Event(event)).await;
    }

    /// The events of all processes from now on. Subscribe first and read the database second.
    pub fn subscribe(&self) -> Subscription {
        self.local.subscribe()
    }

    /// Whether other processes can be reached, for a readiness probe.
    pub async fn ping(&self) -> Result<(), Error> {
        match &self.streams {
            Some(streams) => streams.ping().await,
            None => Ok(()),
        }
    }

    async fn send(&self, message: Message) {
        if let Some(streams) = &self.streams {
            match streams.add(&message).await {
                Ok(()) => return,
                Err(error) => tracing::warn!("{error}; other processes will find the change in the database"),
            }
        }
        self.local.deliver(message);
    }
}

impl std::fmt::Debug for Queue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.streams.is_some() { "Queue(Redis)" } else { "Queue(in process)" })
    }
}
