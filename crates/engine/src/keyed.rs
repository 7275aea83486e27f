//! Values that all threads share, each behind a lock of its own, so that one VU fetches what many wait for.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use tokio::sync::Mutex;

/// Past this many keys all are forgotten, so that memory stays flat.
const MAX_KEYS: usize = 100_000;

pub(crate) type Entry<V> = Arc<Mutex<V>>;

#[derive(Default)]
pub(crate) struct Keyed<K, V>(Mutex<HashMap<K, Entry<V>>>);

impl<K: Eq + Hash, V: Default> Keyed<K, V> {
    pub async fn entry(&self, key: K) -> Entry<V> {
        let mut entries = self.0.lock().await;
        if entries.len() >= MAX_KEYS {
            entries.clear();
        }
        entries.entry(key).or_default().clone()
    }
}
