//! One execution of a test's load, as its leader hands it over.

use loadline_metrics::{Measurements, Trace};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Round {
    pub ending: Ending,
    pub measurements: Measurements,
    pub broken: Option<Break>,
    /// What the breaking points saw last.
    pub readings: Vec<Reading>,
    /// Why it could not start or go on, or what went wrong in its teardown.
    pub error: Option<String>,
    pub trace: Option<Trace>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Ending {
    #[default]
    Completed,
    /// By a person.
    Stopped,
    BreakingPoint,
    WorkerLost,
    Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum RoundKind {
    First,
    /// It votes on a regression, and joins no history.
    Confirmation,
}

/// A breaking point that was broken, and the load at that moment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Break {
    pub criterion: String,
    #[serde(flatten)]
    pub reading: Reading,
    /// Milliseconds from the start of the load.
    pub at: f64,
    pub vus: u64,
    /// Requests per second, over the last few seconds.
    pub rate: f64,
}

/// What a breaking point saw when it was checked.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Reading {
    /// Tells the run's criteria apart.
    pub probe: usize,
    pub value: f64,
    /// For `changeOverWindow`, the value of the window before.
    pub previous: Option<f64>,
    pub held: bool,
}
