//! The step-by-step record of a try or a functional test. Secrets are masked before anything is put here.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Trace {
    pub iterations: Vec<IterationTrace>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = TracePhase)]
pub enum Phase {
    Setup,
    Scenario,
    Teardown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct IterationTrace {
    pub phase: Phase,
    /// The scenario's name, or `setup` or `teardown`.
    pub scenario: String,
    /// A request, a check or a script failed.
    pub failed: bool,
    /// Milliseconds.
    pub duration: f64,
    pub steps: Vec<StepTrace>,
    /// Names and values when the iteration ended.
    pub variables: Vec<(String, String)>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StepTrace {
    pub id: String,
    pub name: String,
    /// Its condition did not hold.
    pub skipped: bool,
    pub failed: bool,
    pub error: Option<String>,
    pub status: Option<u16>,
    /// Milliseconds.
    pub duration: Option<f64>,
    pub request: Option<MessageTrace>,
    pub response: Option<MessageTrace>,
    pub checks: Vec<CheckTrace>,
    pub extracted: Vec<ExtractionTrace>,
    /// What its scripts logged.
    pub logs: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MessageTrace {
    /// `GET http://shop.example/cart`, or `HTTP/1.1 200`.
    pub line: String,
    pub headers: Vec<(String, String)>,
    /// The body's start, as text.
    pub body: String,
    pub body_bytes: u64,
    pub truncated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct CheckTrace {
    pub name: String,
    pub passed: bool,
    pub actual: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ExtractionTrace {
    pub variable: String,
    pub found: bool,
    /// What the variable holds now: the value found, or its fall-back.
    pub value: String,
}
