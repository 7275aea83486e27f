//! A run's life: start, claim, stop and finish, with the baselines and alerts that follow from it.
//!
//! Only this crate changes a run's state. It sends no load and holds no rule of judging: those are `verdict`'s.
//! Each change is one transaction of the run's organisation, and the queue is told after it has committed.

mod alerts;
mod baselines;
mod blocking;
mod claim;
mod error;
mod finish;
mod history;
mod reminders;
mod schedules;
mod start;
mod stop;
mod sweep;
mod timetable;
mod wait;

pub use baselines::{Mark, Selection};
pub use blocking::off_the_runtime;
pub use claim::{Claim, Heartbeat};
pub use error::{Error, Result};
pub use schedules::NewSchedule;
pub use start::{ALL_KINDS, Start};

use loadline_plan::Limits;
use loadline_queue::Queue;
use loadline_store::Store;

#[derive(Clone)]
pub struct Runs {
    store: Store,
    queue: Queue,
    public_url: Option<String>,
    limits: Limits,
}

impl Runs {
    /// `public_url` is where people reach the service, for the links in runs and alerts.
    /// Without one they use what an API has announced in the database. A local history has neither.
    pub fn new(store: Store, queue: Queue, public_url: Option<&str>) -> Self {
        Self { store, queue, public_url: public_url.map(str::to_owned), limits: Limits::default() }
    }

    /// The limits that tests are read under. A run takes them along to its worker.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }
}
