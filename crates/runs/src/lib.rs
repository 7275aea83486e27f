//! A run's life: start, claim, stop and finish, with the baselines and alerts that follow from it.
//!
//! Only this crate changes a run's state. It sends no load and holds no rule of judging: those are `verdict`'s.

use loadline_queue::Queue;
use loadline_store::Store;

/// The kind of default criteria that apply to every test.
pub const ALL_KINDS: &str = "all";

#[derive(Clone)]
pub struct Runs {
    pub store: Store,
    pub queue: Queue,
}
