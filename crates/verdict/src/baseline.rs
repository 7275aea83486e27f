//! Which earlier runs make a baseline, and their weighted average.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub(crate) const BASELINE_RUNS: usize = 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Baseline {
    /// The sum of value times weight over `runs`, divided by the sum of the weights.
    pub value: f64,
    /// This run against `value`: 0.5 is 50% more. Null when it moved away from a baseline of zero.
    pub change: Option<f64>,
    /// Newest first.
    pub runs: Vec<BaselineRun>,
    /// The value beyond which the criterion fails.
    pub limit: Option<f64>,
    /// `limit` as a change from `value`: the smallest change that the criterion can see.
    pub band: Option<f64>,
    /// For a regression: the worst value among ordinary runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ceiling: Option<f64>,
    /// For a regression: the deviation from run to run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<f64>,
    /// For a regression: how many deviations go into the margin over the ceiling.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub factor: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct BaselineRun {
    pub id: String,
    pub value: f64,
    pub weight: u32,
}

/// An earlier run's value of one measure.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Past<'a> {
    pub id: &'a str,
    pub value: f64,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Joined,
    Regressed,
    Accepted,
    Pinned,
}

/// The runs at the present level, newest first: the pinned one, or else all that joined since the last acceptance.
/// With an accepted run come those that regressed just before it, as far as `same_level` says that they agree with it.
pub(crate) fn present_level<'a>(past: &[Past<'a>], same_level: impl Fn(f64, f64) -> bool) -> Vec<Past<'a>> {
    if let Some(pinned) = past.iter().rfind(|run| run.role == Role::Pinned) {
        return vec![*pinned];
    }
    let mut level = Vec::new();
    let mut runs = past.iter().rev();
    while let Some(run) = runs.next() {
        if run.role != Role::Regressed {
            level.push(*run);
        }
        if run.role == Role::Accepted {
            level.extend(
                runs.take_while(|earlier| earlier.role == Role::Regressed && same_level(earlier.value, run.value)),
            );
            break;
        }
    }
    level
}

impl Baseline {
    /// Of the newest ten of `level`: weight n for the newest of n, down to 1, and 0 for one that `counts` refuses.
    pub(crate) fn weighted(level: &[Past], counts: impl Fn(f64) -> bool) -> Option<Self> {
        let level = &level[..level.len().min(BASELINE_RUNS)];
        let weighted = level.iter().zip((1..=level.len() as u32).rev()).map(|(run, weight)| BaselineRun {
            id: run.id.to_owned(),
            value: run.value,
            weight: if counts(run.value) { weight } else { 0 },
        });
        let runs: Vec<_> = weighted.collect();
        let weights: u32 = runs.iter().map(|run| run.weight).sum();
        let value = runs.iter().map(|run| run.value * f64::from(run.weight)).sum::<f64>() / f64::from(weights);
        let pinned = level.first()?.role == Role::Pinned;
        (weights > 0).then_some(Self {
            value,
            change: None,
            runs,
            limit: None,
            band: None,
            ceiling: None,
            noise: None,
            factor: None,
            pinned,
        })
    }

    pub(crate) fn limited_to(self, limit: f64) -> Self {
        Self { limit: Some(limit), band: finite_change(self.value, limit), ..self }
    }

    pub(crate) fn compared_with(self, value: f64) -> Self {
        Self { change: finite_change(self.value, value), ..self }
    }
}

/// As a fraction of `from`. Any move away from zero is infinite.
pub(crate) fn change(from: f64, to: f64) -> f64 {
    if from == to { 0.0 } else { (to - from) / from.abs() }
}

pub(crate) fn finite_change(from: f64, to: f64) -> Option<f64> {
    Some(change(from, to)).filter(|change| change.is_finite())
}
