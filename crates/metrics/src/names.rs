//! The built-in metrics. Series about a request carry its scenario and step; those about an
//! iteration carry its scenario.

use crate::Kind;

/// Requests that ended, well or badly.
pub const REQS: &str = "reqs";
/// The share of requests that got no answer, or a status that the step does not expect.
pub const REQ_FAILED: &str = "req_failed";
/// From the start of connecting (or of sending, on an open connection) to the last byte of the answer.
pub const REQ_DURATION: &str = "req_duration";
/// At an arrival rate: `req_duration` plus how long after its planned time the iteration started.
pub const REQ_LATENCY: &str = "req_latency";
/// The four phases add up to `req_duration`. Each has one sample per sample of it, which may be zero.
pub const REQ_CONNECTING: &str = "req_connecting";
pub const REQ_TLS: &str = "req_tls";
pub const REQ_WAITING: &str = "req_waiting";
pub const REQ_RECEIVING: &str = "req_receiving";
/// Answers, labelled with their status code.
pub const STATUS: &str = "status";
/// The share of checks that held, labelled with the check's name.
pub const CHECKS: &str = "checks";
pub const DATA_SENT: &str = "data_sent";
pub const DATA_RECEIVED: &str = "data_received";
/// Iterations that started. With `dropped_iterations` they add up to the planned ones.
pub const ITERATIONS: &str = "iterations";
pub const DROPPED_ITERATIONS: &str = "dropped_iterations";
/// The share of finished iterations in which a request, a check or a script failed.
pub const ITERATION_FAILED: &str = "iteration_failed";
/// A finished iteration's time, less its pauses.
pub const ITERATION_DURATION: &str = "iteration_duration";
/// Requests and iterations that were cut off when the graceful stop ran out. They are not errors.
pub const INTERRUPTED_REQS: &str = "interrupted_reqs";
pub const INTERRUPTED_ITERATIONS: &str = "interrupted_iterations";
/// Scripts that threw, or ran out of time or memory.
pub const SCRIPT_ERRORS: &str = "script_errors";
/// Active VUs, sampled once per interval.
pub const VUS: &str = "vus";
/// VUs that started at least one iteration.
pub const STARTED_VUS: &str = "started_vus";
/// VUs cut off in a request that had hung.
pub const HUNG_VUS: &str = "hung_vus";
/// How long work that was due waited for its thread, beyond the timer's own rounding.
pub const GENERATOR_LAG: &str = "generator_lag";
/// Requests that the generator could not make for lack of descriptors, ports or memory. They count nowhere else.
pub const GENERATOR_ERRORS: &str = "generator_errors";

pub const PHASES: [&str; 4] = [REQ_CONNECTING, REQ_TLS, REQ_WAITING, REQ_RECEIVING];

pub const BUILT_IN: [(&str, Kind); 24] = [
    (REQS, Kind::Counter),
    (REQ_FAILED, Kind::Rate),
    (REQ_DURATION, Kind::Timing),
    (REQ_LATENCY, Kind::Timing),
    (REQ_CONNECTING, Kind::Timing),
    (REQ_TLS, Kind::Timing),
    (REQ_WAITING, Kind::Timing),
    (REQ_RECEIVING, Kind::Timing),
    (STATUS, Kind::Counter),
    (CHECKS, Kind::Rate),
    (DATA_SENT, Kind::Counter),
    (DATA_RECEIVED, Kind::Counter),
    (ITERATIONS, Kind::Counter),
    (DROPPED_ITERATIONS, Kind::Counter),
    (ITERATION_FAILED, Kind::Rate),
    (ITERATION_DURATION, Kind::Timing),
    (INTERRUPTED_REQS, Kind::Counter),
    (INTERRUPTED_ITERATIONS, Kind::Counter),
    (SCRIPT_ERRORS, Kind::Counter),
    (VUS, Kind::Gauge),
    (STARTED_VUS, Kind::Counter),
    (HUNG_VUS, Kind::Counter),
    (GENERATOR_LAG, Kind::Timing),
    (GENERATOR_ERRORS, Kind::Counter),
];

/// The kind of a built-in metric; `None` for any other name.
pub fn kind_of(metric: &str) -> Option<Kind> {
    BUILT_IN.iter().find(|(name, _)| *name == metric).map(|(_, kind)| *kind)
}
