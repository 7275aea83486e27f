//! Criteria as people write them, and what each one means. Judging a run by them is `loadline-verdict`'s job.

mod check;
mod filter;
mod rule;

use std::fmt;
use std::time::Duration;

use loadline_metrics::names;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::check::Problem;
pub use self::filter::{EACH_STEP, Filter, StatusPattern};
pub use self::rule::{Aggregate, Bound, Operator, Rule, Unit};
use crate::Span;

const DEFAULT_WINDOW: Duration = Duration::from_secs(60);

/// Something that must hold for a run to pass.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Criterion {
    /// A built-in metric such as `req_duration`, or a custom one.
    pub metric: String,
    /// What must hold: `p(95)<500`, `rate<0.01`, or for a change `p(95)<10%`. A regression needs only `p(95)`.
    #[serde(default)]
    pub expr: String,
    #[serde(default, skip_serializing_if = "Filter::is_empty")]
    pub filter: Filter,
    #[serde(default, rename = "type")]
    pub kind: CriterionType,
    /// Checks it every second, and stops the run when it is broken.
    #[serde(default, alias = "abortOnFail", skip_serializing_if = "std::ops::Not::not")]
    pub break_on_fail: bool,
    /// The stretch that a breaking point looks at or waits for. One minute by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<Span>,
    /// When a breaking point is first checked. By default, after the opening ramp and one window.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<Span>,
    /// A change smaller than this, in the metric's own unit, counts as none. 1 ms for timings by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub floor: Option<f64>,
    /// No higher layer may replace or disable it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub enforced: bool,
    /// Removes the inherited criterion of the same metric, aggregate, filter and type; with no `expr`, of any aggregate.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub disabled: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum CriterionType {
    /// The whole run.
    #[default]
    Value,
    /// The latest window. Always a breaking point.
    ActiveValue,
    /// The latest window against the one before. Always a breaking point.
    ChangeOverWindow,
    /// The change from the weighted average of up to ten earlier runs.
    ChangeFromBaseline,
    /// A change beyond this test's own noise.
    Regression,
}

impl CriterionType {
    pub fn uses_baseline(self) -> bool {
        matches!(self, Self::ChangeFromBaseline | Self::Regression)
    }

    pub fn uses_window(self) -> bool {
        matches!(self, Self::ActiveValue | Self::ChangeOverWindow)
    }

    pub fn judges_change(self) -> bool {
        self.uses_baseline() || self == Self::ChangeOverWindow
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Value => "value",
            Self::ActiveValue => "activeValue",
            Self::ChangeOverWindow => "changeOverWindow",
            Self::ChangeFromBaseline => "changeFromBaseline",
            Self::Regression => "regression",
        }
    }
}

impl Criterion {
    pub fn new(metric: impl Into<String>, expr: impl Into<String>) -> Self {
        Self { metric: metric.into(), expr: expr.into(), ..Self::default() }
    }

    pub fn of_type(self, kind: CriterionType) -> Self {
        Self { kind, ..self }
    }

    pub fn filtered(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// The metric under the name that it is recorded by.
    pub fn metric_name(&self) -> &str {
        let written = self.metric.trim();
        let name = match written.strip_prefix("http_") {
            Some("req_tls_handshaking") => names::REQ_TLS,
            Some(rest) if rest.starts_with("req") && names::kind_of(rest).is_some() => rest,
            _ => written,
        };
        if name == names::REQS && self.filter.status.is_some() { names::STATUS } else { name }
    }

    /// `expr`, parsed. The error is a sentence for the user.
    pub fn rule(&self) -> Result<Rule, String> {
        self.expr.parse()
    }

    pub fn is_breaking_point(&self) -> bool {
        self.break_on_fail || self.kind.uses_window()
    }

    pub fn window(&self) -> Duration {
        self.window.map_or(DEFAULT_WINDOW, |window| window.0)
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{} {}", self.metric, self.filter, self.expr)?;
        match self.kind {
            CriterionType::Value => Ok(()),
            other => write!(out, " ({})", other.name()),
        }
    }
}

#[cfg(test)]
mod tests;
