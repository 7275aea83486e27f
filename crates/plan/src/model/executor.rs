//! Load shapes, under the names that k6 gives them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Located, mappings};
use crate::Span;

mappings! {
    /// How much load, for how long.
    pub struct Executor {
        /// Unless given, it follows from the other keys.
        #[serde(rename = "type", alias = "executor")]
        pub kind: Option<Located<ExecutorType>>,
        /// 1 unless given.
        pub vus: Option<u64>,
        pub duration: Option<Located<Span>>,
        /// In all, or for each VU: 1 unless given.
        pub iterations: Option<u64>,
        /// When iterations that are left stop being started: 10m unless given.
        pub max_duration: Option<Located<Span>>,
        /// 1 unless given.
        #[serde(rename = "startVUs", alias = "startVus")]
        pub start_vus: Option<u64>,
        pub stages: Vec<Located<Stage>>,
        /// How long a VU that is no longer wanted may take to end its iteration: 30s unless given.
        pub graceful_ramp_down: Option<Span>,
        /// Iterations to start in each `timeUnit`.
        pub rate: Option<f64>,
        /// 0 unless given.
        pub start_rate: Option<f64>,
        /// 1s unless given.
        pub time_unit: Option<Located<Span>>,
        /// VUs are made as they are needed, so this only stands in for `maxVUs`.
        #[serde(rename = "preAllocatedVUs", alias = "preAllocatedVus")]
        pub pre_allocated_vus: Option<u64>,
        /// Iterations that would need more VUs are dropped. Unless given: `preAllocatedVUs`, or else 1000.
        #[serde(rename = "maxVUs", alias = "maxVus")]
        pub max_vus: Option<u64>,
        /// How long after the start of the load it starts.
        pub start_time: Option<Span>,
        /// How long iterations under way may go on at the end: 30s unless given.
        pub graceful_stop: Option<Span>,
    }

    /// Moves evenly to `target` over `duration`.
    #[schemars(extend("required" = ["duration", "target"]))]
    pub struct Stage {
        pub duration: Option<Located<Span>>,
        /// VUs, or iterations in each `timeUnit`.
        pub target: Option<f64>,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ExecutorType {
    ConstantVus,
    RampingVus,
    SharedIterations,
    PerVuIterations,
    ConstantArrivalRate,
    RampingArrivalRate,
}

impl ExecutorType {
    pub fn name(self) -> &'static str {
        match self {
            Self::ConstantVus => "constant-vus",
            Self::RampingVus => "ramping-vus",
            Self::SharedIterations => "shared-iterations",
            Self::PerVuIterations => "per-vu-iterations",
            Self::ConstantArrivalRate => "constant-arrival-rate",
            Self::RampingArrivalRate => "ramping-arrival-rate",
        }
    }
}

impl Executor {
    /// The type that is given, or the one that its keys belong to.
    pub fn kind(&self) -> ExecutorType {
        let has_rate = self.rate.or(self.start_rate).is_some() || self.time_unit.is_some();
        let is_open = has_rate || self.max_vus.or(self.pre_allocated_vus).is_some();
        match (&self.kind, is_open, self.stages.is_empty()) {
            (Some(kind), ..) => kind.value,
            (None, true, true) => ExecutorType::ConstantArrivalRate,
            (None, true, false) => ExecutorType::RampingArrivalRate,
            (None, false, false) => ExecutorType::RampingVus,
            (None, false, true) if self.iterations.is_some() => ExecutorType::SharedIterations,
            (None, false, true) => ExecutorType::ConstantVus,
        }
    }
}
