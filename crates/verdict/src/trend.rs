//! A test's values from run to run, and the baseline that its next run will meet.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use loadline_plan::criteria::CriterionType;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::assess::Assessed;
use crate::baseline::{BASELINE_RUNS, present_level};
use crate::explanation::leading;
use crate::measure::{Measure, Tally};
use crate::probe::Probe;
use crate::record::headline_measures;
use crate::yardstick::Yardsticks;
use crate::{Baseline, History, Marks, Outcome, Standing, Terms, Unit};

const POINTS_IN_A_RUN: usize = 30;
const TRENDS_IN_A_RUN: usize = 6;
/// The view has no criterion to say which runs agree with an accepted one, so it takes those within this ratio.
const SAME_LEVEL: f64 = 1.1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Trend {
    pub subject: String,
    pub metric: String,
    pub unit: Unit,
    /// Earlier runs, oldest first.
    pub points: Vec<TrendPoint>,
    /// In a run's document, that run's own value and outcome.
    pub value: Option<f64>,
    pub outcome: Option<Outcome>,
    pub baseline: Option<Baseline>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrendPoint {
    pub id: String,
    pub finished_at: DateTime<Utc>,
    pub value: f64,
    pub standing: Standing,
    pub excluded: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct BaselineView {
    /// The baseline's name, or the environment's.
    pub name: String,
    /// Newest first.
    pub runs: Vec<ViewedRun>,
    /// Each criterion's own weights and band.
    pub criteria: Vec<Trend>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ViewedRun {
    pub id: String,
    pub finished_at: DateTime<Utc>,
    pub labels: BTreeMap<String, String>,
    pub standing: Standing,
    #[serde(flatten)]
    pub marks: Marks,
    /// In the weighted average, before a criterion sets any aside. It is 0 for a run outside the baseline.
    pub weight: u32,
}

/// The headline values, and that of every criterion that has a baseline. `terms` are those of the latest run.
pub fn trends(terms: &Terms, history: &History) -> Vec<Trend> {
    let mut trends = of_criteria(terms, history, usize::MAX);
    for measure in headline_measures() {
        if !trends.iter().any(|trend| trend.subject == measure.words()) {
            trends.push(Trend::new(history, &measure, measure.words(), usize::MAX));
        }
    }
    trends
}

pub fn baseline_view(terms: &Terms, history: &History) -> BaselineView {
    let past = history.past(&headline_measures()[0].key());
    let level = present_level(&past, |a, b| a.max(b) <= a.min(b) * SAME_LEVEL);
    let level = &level[..level.len().min(BASELINE_RUNS)];
    let runs = history.runs.iter().map(|run| ViewedRun {
        id: run.id.clone(),
        finished_at: run.finished_at,
        labels: run.record.labels.clone(),
        standing: run.record.standing,
        marks: run.marks,
        weight: level.iter().position(|member| member.id == run.id).map_or(0, |age| (level.len() - age) as u32),
    });
    BaselineView {
        name: terms.conditions.place.clone(),
        runs: runs.collect(),
        criteria: of_criteria(terms, history, 0),
    }
}

fn of_criteria(terms: &Terms, history: &History, points: usize) -> Vec<Trend> {
    let probes = terms.probes();
    let yardsticks = Yardsticks::new(terms, history, &probes);
    let trend = |probe: &Probe| {
        let trend = Trend::new(history, &probe.measure, probe.subject(&terms.outline), points);
        // The band of a share or a count depends on how many samples the run will have.
        let is_known = probe.criterion.kind != CriterionType::Regression || trend.unit == Unit::Milliseconds;
        let baseline = yardsticks.of(probe, &Tally::default()).ok().and_then(|yardstick| yardstick.baseline().cloned());
        let unbanded = |baseline| Baseline { limit: None, band: None, noise: None, factor: None, ..baseline };
        Trend { baseline: if is_known { baseline } else { baseline.map(unbanded) }, ..trend }
    };
    probes.iter().filter(|probe| probe.criterion.kind.uses_baseline() && probe.obstacle.is_none()).map(trend).collect()
}

/// For a run's reports: what failed against the baseline, then what was compared with one.
pub(crate) fn of_run(history: &History, assessed: &[Assessed]) -> Vec<Trend> {
    let compared = |one: &&Assessed| {
        one.result.kind.uses_baseline() && one.result.value.is_some() && one.result.outcome != Outcome::NotApplicable
    };
    let mut chosen: Vec<_> = assessed.iter().filter(compared).collect();
    // The reports list the runs and weights of the first, which must be the one that the explanation speaks of.
    let failed: Vec<_> = chosen.iter().copied().filter(|one| one.result.failed()).collect();
    let lead = leading(&failed);
    let is_leading = |one: &Assessed| lead.is_some_and(|lead| std::ptr::eq(lead, one));
    chosen.sort_by_key(|&one| (!is_leading(one), !one.result.failed(), one.probe.is_spread));
    let trends = chosen.into_iter().map(|Assessed { probe, result, .. }| Trend {
        unit: result.unit,
        value: result.value,
        outcome: Some(result.outcome),
        baseline: result.baseline.clone(),
        ..Trend::new(history, &probe.measure, result.subject.clone(), POINTS_IN_A_RUN)
    });
    let says_something = |trend: &Trend| {
        !trend.points.is_empty() && (trend.value != Some(0.0) || trend.points.iter().any(|point| point.value != 0.0))
    };
    trends.filter(says_something).take(TRENDS_IN_A_RUN).collect()
}

impl Trend {
    fn new(history: &History, measure: &Measure, subject: String, most: usize) -> Self {
        let key = measure.key();
        let points = history.remembered().filter_map(|run| {
            Some(TrendPoint {
                id: run.id.clone(),
                finished_at: run.finished_at,
                value: run.record.value(&key)?,
                standing: if run.marks.accepted && run.can_be_pinned() {
                    Standing::Accepted
                } else {
                    run.record.standing
                },
                excluded: run.marks.excluded,
            })
        });
        let mut points: Vec<_> = points.take(most).collect();
        points.reverse();
        let unit = measure.unit(&Tally::default());
        Self { subject, metric: measure.metric.clone(), unit, points, value: None, outcome: None, baseline: None }
    }
}
