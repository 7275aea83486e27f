//! What one series holds, by kind of metric.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Timing;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = MetricKind)]
pub enum Kind {
    Counter,
    Gauge,
    Rate,
    Timing,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Samples {
    Counter(f64),
    Gauge(Gauge),
    Rate(Rate),
    Timing(Timing),
}

impl Samples {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Counter(_) => Kind::Counter,
            Self::Gauge(_) => Kind::Gauge,
            Self::Rate(_) => Kind::Rate,
            Self::Timing(_) => Kind::Timing,
        }
    }

    /// Adds later samples of the same kind. A metric has one kind, so any other is left out.
    pub fn merge(&mut self, later: &Self) {
        match (self, later) {
            (Self::Counter(sum), Self::Counter(more)) => *sum += more,
            (Self::Gauge(gauge), Self::Gauge(more)) => gauge.merge(more),
            (Self::Rate(rate), Self::Rate(more)) => {
                rate.hits += more.hits;
                rate.total += more.total;
            }
            (Self::Timing(timing), Self::Timing(more)) => timing.merge(more),
            _ => {}
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Gauge {
    pub last: f64,
    pub min: f64,
    pub max: f64,
}

impl Gauge {
    pub fn of(value: f64) -> Self {
        Self { last: value, min: value, max: value }
    }

    pub(crate) fn merge(&mut self, later: &Self) {
        *self = Self { last: later.last, min: self.min.min(later.min), max: self.max.max(later.max) };
    }
}

/// How often something was true.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rate {
    pub hits: u64,
    pub total: u64,
}

impl Rate {
    /// `None` with no samples: nothing measured is not the same as nothing failed.
    pub fn share(&self) -> Option<f64> {
        (self.total > 0).then(|| self.hits as f64 / self.total as f64)
    }
}
