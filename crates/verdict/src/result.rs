//! How one criterion came out.

use loadline_metrics::names;
use loadline_plan::criteria::{CriterionType, Filter};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::unit::{counted, signed_percent};
use crate::{Baseline, Source, Unit};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CriterionResult {
    pub metric: String,
    pub expr: String,
    #[serde(default, skip_serializing_if = "Filter::is_empty")]
    pub filter: Filter,
    #[serde(rename = "type")]
    pub kind: CriterionType,
    pub source: Source,
    pub outcome: Outcome,
    pub value: Option<f64>,
    pub unit: Unit,
    /// What was measured, in words: `p(95) of req_duration in step "Log in"`.
    pub subject: String,
    /// Why it was not judged, or what else decided it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Baseline>,
    /// For `changeOverWindow`: the value of the window before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous: Option<f64>,
    /// For a regression that the first round showed, when confirming rounds were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confirmation: Option<Confirmation>,
    /// Its value in each confirming round that could vote.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub confirming_values: Vec<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub enforced: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub break_on_fail: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Passed,
    Failed,
    NoData,
    NoBaseline,
    NotApplicable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Confirmation {
    Confirmed,
    /// A confirming round was inside the band, so the criterion passed.
    Refuted,
    /// A confirming round was inconclusive or did not run, so the regression stands.
    Unconfirmed,
}

impl CriterionResult {
    pub fn failed(&self) -> bool {
        self.outcome == Outcome::Failed
    }

    /// As it is written: `req_duration{step: login} p(95)<800`.
    pub fn name(&self) -> String {
        let kind = if self.kind == CriterionType::Value { String::new() } else { format!(" ({})", self.kind.name()) };
        format!("{}{} {}{kind}", self.metric, self.filter, self.expr)
    }

    /// What was found, as a clause with no full stop.
    pub fn finding(&self) -> String {
        let subject = format!("the {}", self.subject);
        let Some(value) = self.value.map(|value| self.unit.format(value)) else {
            return format!("{subject} has no value: {}", self.reason.as_deref().unwrap_or("no samples"));
        };
        let mut finding = match (&self.baseline, self.previous) {
            (Some(baseline), _) => format!("{subject} is {value}, {}", self.comparison(baseline)),
            (None, Some(previous)) => {
                format!("{subject} is {value}, after {} in the window before", self.unit.format(previous))
            }
            (None, None) => format!("{subject} is {value}"),
        };
        if self.failed() && self.kind != CriterionType::Regression {
            finding += &format!(", which breaks {}", self.expr.trim());
        }
        if let Some(reason) = &self.reason {
            finding += &format!(", {reason}");
        }
        finding
    }

    fn comparison(&self, baseline: &Baseline) -> String {
        let change = baseline.change.map_or("a change".into(), signed_percent);
        let runs = match baseline.runs.iter().filter(|run| run.weight > 0).count() {
            _ if baseline.pinned => "the pinned run".into(),
            1 => "the one earlier run".into(),
            count => format!("the weighted average of {}", counted(count, "run")),
        };
        format!("{change} from {} ({runs})", self.unit.format(baseline.value))
    }

    /// It is about errors or checks, and not about a change in them.
    pub(crate) fn is_on_health(&self) -> bool {
        let health = [names::REQ_FAILED, names::ITERATION_FAILED, names::CHECKS, names::SCRIPT_ERRORS];
        !self.kind.uses_baseline() && (health.contains(&self.metric.as_str()) || self.metric == names::STATUS)
    }
}
