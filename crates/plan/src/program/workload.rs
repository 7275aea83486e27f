//! Who runs which scenarios, and when.

use std::time::Duration;

use serde::Serialize;

use crate::Ramp;

/// A population of VUs under one load shape, with the run's `scale` applied.
#[derive(Debug, Clone, PartialEq)]
pub struct Workload {
    /// From the start of the load.
    pub start: Duration,
    pub shape: Shape,
    /// How long iterations under way may go on when the shape ends, or the run is stopped.
    pub graceful_stop: Duration,
    /// Indexes into the program's scenarios, each with its weight (1 or more).
    pub scenarios: Vec<(usize, u32)>,
    pub mix: Mix,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Mix {
    /// A VU keeps one scenario for life; the weights split the population.
    ByWeight,
    /// Each iteration of the population is the next scenario in turn.
    InTurn,
    /// Each VU goes through the scenarios in order, so that a later one can use an earlier one's values.
    InTurnPerVu,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum Shape {
    /// `constant-vus` and `ramping-vus`.
    Vus {
        ramp: Ramp,
        graceful_ramp_down: Duration,
    },
    SharedIterations {
        vus: u64,
        iterations: u64,
        max_duration: Duration,
    },
    PerVuIterations {
        vus: u64,
        iterations: u64,
        max_duration: Duration,
    },
    /// `constant-arrival-rate` and `ramping-arrival-rate`, in iterations per second.
    /// VUs are made as they are needed.
    Arrivals {
        ramp: Ramp,
        max_vus: u64,
    },
}

impl Shape {
    /// The longest that it starts iterations for.
    pub fn duration(&self) -> Duration {
        match self {
            Self::Vus { ramp, .. } | Self::Arrivals { ramp, .. } => ramp.duration(),
            Self::SharedIterations { max_duration, .. } | Self::PerVuIterations { max_duration, .. } => *max_duration,
        }
    }

    pub fn max_vus(&self) -> u64 {
        match self {
            Self::Vus { ramp, .. } => ramp.peak() as u64,
            Self::SharedIterations { vus, .. } | Self::PerVuIterations { vus, .. } => *vus,
            Self::Arrivals { max_vus, .. } => *max_vus,
        }
    }
}
