//! Replays the `regression` rule over one series of values.

use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::baseline::{Past, Role};
use crate::regression::{self, Scale, Settings};

/// There is nobody to ask, so a new level is taken after this many regressions in a row.
const AUTO_ACCEPT: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BacktestRun {
    pub index: usize,
    pub value: f64,
    pub outcome: Outcome,
    pub baseline: Option<f64>,
    pub limit: Option<f64>,
    /// It failed with too few rows after it to confirm that.
    pub unconfirmed: bool,
    pub drift: bool,
}

/// Higher is worse. The values after a run stand in for its confirming rounds.
pub fn backtest(values: &[f64], confirm: u32) -> Vec<BacktestRun> {
    let mut past: Vec<Past> = Vec::new();
    let mut runs = Vec::with_capacity(values.len());
    for (index, &value) in values.iter().enumerate() {
        let recent = &past[past.len().saturating_sub(crate::History::RECENT)..];
        let settings = settings(recent, confirm);
        let band = regression::band(recent, &settings);
        let votes = &values[index..values.len().min(index + 1 + confirm as usize)];
        let outcome = match band {
            None => Outcome::NoBaseline,
            Some((_, limit)) if votes.iter().all(|&vote| vote > limit) => Outcome::Failed,
            Some(_) => Outcome::Passed,
        };
        let failed = outcome == Outcome::Failed;
        runs.push(BacktestRun {
            index,
            value,
            outcome,
            baseline: band.as_ref().map(|(baseline, _)| baseline.value),
            limit: band.map(|(_, limit)| limit),
            unconfirmed: failed && votes.len() <= confirm as usize,
            drift: !failed && regression::drift(recent, value, &settings).is_some(),
        });
        let in_a_row = 1 + past.iter().rev().take_while(|run| run.role == Role::Regressed).count();
        let role = match failed {
            false => Role::Joined,
            true if in_a_row >= AUTO_ACCEPT => Role::Accepted,
            true => Role::Regressed,
        };
        past.push(Past { id: "", value, role });
    }
    runs
}

/// Values have no unit here, so there is no floor. Whole numbers that can be zero are taken as counts.
fn settings(past: &[Past], confirm: u32) -> Settings {
    let are_counts =
        past.iter().any(|run| run.value == 0.0) && past.iter().all(|run| run.value >= 0.0 && run.value.fract() == 0.0);
    let scale = if are_counts { Scale::Count { per: 1.0 } } else { Scale::Ratio };
    Settings { scale, lower_is_worse: false, floor: 0.0, least_change: None, confirm, sharing: 1 }
}
