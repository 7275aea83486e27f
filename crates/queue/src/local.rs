//! Hands messages to the tasks of this process.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::{Semaphore, broadcast};

use crate::Event;

/// A process with no worker, or a busy one, must not hoard wake-ups.
const KEPT_WAKE_UPS: usize = 16;
const KEPT_EVENTS: usize = 1024;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Message {
    Queued { run: String },
    Event(Event),
}

#[derive(Clone)]
pub(crate) struct Local {
    wake_ups: Arc<Semaphore>,
    events: broadcast::Sender<Event>,
}

impl Local {
    pub(crate) fn new() -> Self {
        Self { wake_ups: Arc::new(Semaphore::new(0)), events: broadcast::Sender::new(KEPT_EVENTS) }
    }

    pub(crate) fn deliver(&self, message: Message) {
        match message {
            Message::Queued { .. } if self.wake_ups.available_permits() >= KEPT_WAKE_UPS => {}
            Message::Queued { .. } => self.wake_ups.add_permits(1),
            // It fails only when nobody listens.
            Message::Event(event) => drop(self.events.send(event)),
        }
    }

    pub(crate) async fn woken(&self) {
        self.wake_ups.acquire().await.expect("the semaphore is never closed").forget();
    }

    pub(crate) fn subscribe(&self) -> Subscription {
        Subscription { events: self.events.subscribe(), _keeps_open: self.events.clone() }
    }
}

#[derive(Debug)]
pub struct Subscription {
    events: broadcast::Receiver<Event>,
    _keeps_open: broadcast::Sender<Event>,
}

impl Subscription {
    /// The next event. A listener that falls far behind misses the oldest. Safe to cancel.
    pub async fn next(&mut self) -> Event {
        loop {
            if let Ok(event) = self.events.recv().await {
                return event;
            }
        }
    }

    /// Waits for one event and drops the others.
    pub async fn until(&mut self, wanted: &Event) {
        while self.next().await != *wanted {}
    }
}
