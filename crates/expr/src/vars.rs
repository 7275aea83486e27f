//! One VU's variables, and what its built-in values come from.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::SystemTime;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::{Slot, Value};

/// Who a VU is in its run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Identity {
    /// From 1, and unique in the run.
    pub vu: u64,
    /// From 0.
    pub shard: u32,
    pub shards: u32,
    /// The run's. Each VU derives a generator of its own from it.
    pub seed: u64,
}

/// What a VU has set, laid over the starting values that all VUs share.
#[derive(Debug, Clone)]
pub struct Vars {
    initial: Arc<[Option<Value>]>,
    /// Sorted by slot. A VU sets few of a large test's variables.
    own: Vec<(Slot, Option<Value>)>,
    /// What scripts keep under names that they compute, which have no slot.
    pub(crate) unslotted: BTreeMap<String, Value>,
    pub(crate) identity: Identity,
    pub(crate) iteration: u64,
    pub(crate) clock: fn() -> SystemTime,
    rng: Xoshiro256PlusPlus,
}

impl Vars {
    pub fn new(initial: Arc<[Option<Value>]>, identity: Identity, clock: fn() -> SystemTime) -> Self {
        // The odd multiplier keeps (seed, vu) apart from its neighbours, such as (seed + 1, vu - 1).
        let rng = Xoshiro256PlusPlus::seed_from_u64(identity.seed ^ identity.vu.wrapping_mul(0xD6E8_FEB8_6659_FD93));
        Self { initial, own: Vec::new(), unslotted: BTreeMap::new(), identity, iteration: 0, clock, rng }
    }

    pub fn get(&self, slot: Slot) -> Option<&Value> {
        let own = self.position(slot).ok().and_then(|position| self.own[position].1.as_ref());
        own.or_else(|| self.initial.get(slot.index())?.as_ref())
    }

    pub fn set(&mut self, slot: Slot, value: Value) {
        match self.position(slot) {
            Ok(position) => self.own[position].1 = Some(value),
            Err(position) => self.own.insert(position, (slot, Some(value))),
        }
    }

    /// Puts the variable back to its starting value.
    pub fn reset(&mut self, slot: Slot) {
        if let Ok(position) = self.position(slot) {
            self.own[position].1 = None;
        }
    }

    pub fn identity(&self) -> Identity {
        self.identity
    }

    /// From 0.
    pub fn set_iteration(&mut self, iteration: u64) {
        self.iteration = iteration;
    }

    pub fn rng(&mut self) -> &mut Xoshiro256PlusPlus {
        &mut self.rng
    }

    /// Every variable's value, by slot.
    pub fn snapshot(&self) -> Vec<Option<Value>> {
        let mut values = self.initial.to_vec();
        for (slot, value) in self.own.iter().filter(|(_, value)| value.is_some()) {
            values.resize(values.len().max(slot.index() + 1), None);
            values[slot.index()].clone_from(value);
        }
        values
    }

    fn position(&self, slot: Slot) -> Result<usize, usize> {
        self.own.binary_search_by_key(&slot, |(own, _)| *own)
    }
}
