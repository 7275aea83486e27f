//! The run document: what the API answers and `run --json` prints, and all that a report is made from.

mod metrics;
mod steps;

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use indexmap::IndexMap;
use loadline_metrics::{ErrorGroup, Measurements, Point, Trace};
use loadline_plan::Mode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::metrics::{Bucket, MetricSummary, ProducedMetric, produced_metrics};
pub use self::steps::{CheckSummary, StatusCount, StepSummary};
use crate::measure::{Lookup, Scope};
use crate::{
    Break, CriterionResult, Details, Ending, Judgement, Notice, Round, RoundKind, Standing, Terms, Trend, Verdict,
};

/// What only the keeper of a run knows about it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunHeader {
    pub id: String,
    pub test: String,
    pub status: RunStatus,
    /// The test's version, on a service.
    pub version: Option<i64>,
    /// The schedule that started it.
    pub schedule: Option<String>,
    pub url: Option<String>,
    pub created_at: DateTime<Utc>,
    pub started_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum RunStatus {
    #[default]
    Queued,
    Running,
    Finished,
}

/// Times are milliseconds. The measurements are those of the first round, without its warm-up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    #[serde(flatten)]
    pub header: RunHeader,
    pub ending: Option<Ending>,
    pub verdict: Option<Verdict>,
    /// One sentence on what decided the verdict.
    pub reason: Option<String>,
    /// The reason, followed by what else is known of a failure.
    pub explanation: Option<String>,
    pub details: Option<Details>,
    pub notices: Vec<Notice>,
    /// The name in the test's definition.
    pub name: String,
    pub mode: Mode,
    pub environment: Option<String>,
    pub profile: Option<String>,
    /// The planned load, in words.
    pub load: String,
    pub labels: BTreeMap<String, String>,
    /// The baseline that the run named.
    pub baseline: Option<String>,
    pub compare_only: bool,
    pub confirm: u32,
    /// What it means for the baseline of later runs.
    pub standing: Option<Standing>,
    pub duration: f64,
    pub metrics: IndexMap<String, MetricSummary>,
    pub criteria: Vec<CriterionResult>,
    pub breaking_point: Option<Break>,
    pub error: Option<String>,
    pub steps: Vec<StepSummary>,
    pub checks: Vec<CheckSummary>,
    pub statuses: Vec<StatusCount>,
    /// The most frequent first.
    pub errors: Vec<ErrorGroup>,
    pub warm_up: Option<WarmUp>,
    pub timeline: Vec<Point>,
    /// Of `req_duration`.
    pub distribution: Vec<Bucket>,
    pub rounds: Vec<RoundSummary>,
    pub history: Vec<Trend>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
}

/// Shown, and never judged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct WarmUp {
    pub duration: f64,
    pub metrics: IndexMap<String, MetricSummary>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RoundSummary {
    pub kind: RoundKind,
    /// Null while it runs.
    pub ending: Option<Ending>,
    pub duration: f64,
    pub metrics: IndexMap<String, MetricSummary>,
    pub error: Option<String>,
}

impl Run {
    /// Before there is a judgement, `rounds` is what has been measured so far.
    pub fn new(header: RunHeader, terms: &Terms, rounds: &[Round], judgement: Option<&Judgement>) -> Self {
        let outline = &terms.outline;
        let nothing = Round { ending: Ending::Error, ..Round::default() };
        let first = rounds.first().unwrap_or(&nothing);
        let Measurements { duration, series, warm_up_duration, warm_up, timeline, errors } = &first.measurements;
        let lookup = Lookup::of(&first.measurements, outline);
        let summarise = |(index, round): (usize, &Round)| RoundSummary {
            kind: if index == 0 { RoundKind::First } else { RoundKind::Confirmation },
            ending: (judgement.is_some() || index + 1 < rounds.len()).then_some(round.ending),
            duration: millis(round.measurements.duration),
            metrics: metrics::headlines(&round.measurements.series, round.measurements.duration),
            error: round.error.clone(),
        };
        Self {
            ending: judgement.map(|_| first.ending),
            verdict: judgement.map(|judgement| judgement.verdict),
            reason: judgement.map(|judgement| judgement.reason.clone()),
            explanation: judgement.map(|judgement| judgement.explanation.clone()),
            details: judgement.and_then(|judgement| Some(judgement.details.clone()?.of_run(&header.id))),
            notices: judgement.map(|judgement| judgement.notices.clone()).unwrap_or_default(),
            name: outline.name.clone(),
            mode: outline.mode,
            environment: outline.environment.clone(),
            profile: outline.profile.clone(),
            load: outline.load.clone(),
            labels: terms.labels.clone(),
            baseline: terms.baseline.clone(),
            compare_only: terms.compare_only,
            confirm: terms.confirm,
            standing: judgement.and_then(|judgement| Some(judgement.record.as_ref()?.standing)),
            duration: millis(*duration),
            metrics: metrics::summaries(series, *duration, &outline.metrics),
            criteria: judgement.map(|judgement| judgement.criteria.clone()).unwrap_or_default(),
            breaking_point: first.broken.clone(),
            error: first.error.clone(),
            steps: if rounds.is_empty() { Vec::new() } else { steps::steps(&lookup, outline, *duration) },
            checks: steps::checks(&lookup),
            statuses: steps::statuses(&lookup, &Scope::Run),
            errors: errors.most_frequent_first(),
            warm_up: (!warm_up_duration.is_zero()).then(|| WarmUp {
                duration: millis(*warm_up_duration),
                metrics: metrics::headlines(warm_up, *warm_up_duration),
            }),
            timeline: timeline.clone(),
            distribution: metrics::distribution(series),
            rounds: rounds.iter().enumerate().map(summarise).collect(),
            history: judgement.map(|judgement| judgement.history.clone()).unwrap_or_default(),
            trace: first.trace.clone(),
            header,
        }
    }

    /// Without the parts that grow with a run's length or its steps, for a list of runs.
    pub fn brief(mut self) -> Self {
        self.criteria
            .retain(|result| result.failed() || result.source != crate::Source::BuiltIn || result.filter.is_empty());
        Self {
            steps: vec![],
            checks: vec![],
            timeline: vec![],
            distribution: vec![],
            history: vec![],
            trace: None,
            ..self
        }
    }
}

fn millis(duration: std::time::Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}
