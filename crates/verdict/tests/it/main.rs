//! Judging, as its callers see it: rounds and histories in, verdicts and alerts out.

mod alerts;
mod backtests;
mod baselines;
mod bench;
mod breaking_points;
mod document;
mod explanations;
mod layers;
mod order;
mod regressions;
mod upkeep;
mod values;
