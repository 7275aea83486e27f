//! A run's tables.

use std::collections::{HashMap, HashSet};

use loadline_metrics::{TimingSummary, names};
use loadline_plan::criteria::CriterionType;
use loadline_verdict::{
    CriterionResult, MetricSummary, Outcome, Run, Source, Standing, StepSummary, Trend, Unit, signed_percent,
};

use crate::table::{Cell, Table, Tone};
use crate::text::{grouped, shortened};

const SAMPLE_LENGTH: usize = 300;

pub(crate) fn outcome(outcome: Outcome) -> Cell {
    match outcome {
        Outcome::Passed => Cell::toned("✓ passed", Tone::Good),
        Outcome::Failed => Cell::toned("✗ failed", Tone::Bad),
        Outcome::NoData => Cell::toned("? no data", Tone::Doubtful),
        Outcome::NoBaseline => Cell::toned("– no baseline", Tone::Quiet),
        Outcome::NotApplicable => Cell::toned("– not applicable", Tone::Quiet),
    }
}

/// Built-in regression criteria that wait for a baseline are one row, as they all wait for the same reason.
pub(crate) fn criteria(run: &Run) -> Table {
    let is_built_in_regression =
        |result: &CriterionResult| result.source == Source::BuiltIn && result.kind == CriterionType::Regression;
    let waiting =
        run.criteria.iter().find(|result| is_built_in_regression(result) && result.outcome == Outcome::NoBaseline);
    let has_begun = run.criteria.iter().any(|result| is_built_in_regression(result) && result.baseline.is_some());
    let waiting = waiting.filter(|_| !has_begun);
    let is_folded = |result: &CriterionResult| waiting.is_some() && is_built_in_regression(result) && !result.failed();
    let rows = run.criteria.iter().filter(|result| !is_folded(result)).map(criterion);
    let folded = waiting.map(|result| {
        let mut row = criterion(&CriterionResult { value: None, ..result.clone() });
        row[1] = Cell::new("regression of latency, throughput and errors");
        row
    });
    let headings = ["Outcome", "Criterion", "Value>", "Baseline>", "Change>", "Limit>", "Source", "Note"];
    Table::new("Criteria", &headings, rows.chain(folded)).without_empty_columns()
}

fn criterion(result: &CriterionResult) -> Vec<Cell> {
    let amount = |value: Option<f64>| value.map(|value| result.unit.format(value)).unwrap_or_default();
    let baseline = result.baseline.as_ref();
    let source = match result.source {
        Source::BuiltIn => "built in",
        Source::Org if result.enforced => "org, enforced",
        Source::Org => "org",
        Source::Test => "test",
    };
    vec![
        outcome(result.outcome),
        Cell::new(result.name()),
        Cell::toned(amount(result.value), Tone::bad_if(result.failed())),
        Cell::new(amount(baseline.map(|baseline| baseline.value).or(result.previous))),
        Cell::or_empty(baseline.and_then(|baseline| baseline.change).map(signed_percent)),
        Cell::new(amount(baseline.and_then(|baseline| baseline.limit))),
        Cell::toned(source, Tone::Quiet),
        Cell::toned(result.reason.as_deref().unwrap_or_default(), Tone::Quiet),
    ]
}

pub(crate) fn steps(run: &Run) -> Table {
    let has_scenarios = run.steps.iter().any(|step| step.scenario != run.steps[0].scenario);
    let blamed = run.details.iter().flat_map(|details| &details.steps);
    let blamed: HashSet<_> = blamed.map(|step| (&step.scenario, &step.id)).collect();
    let row = |step: &StepSummary| {
        let TimingSummary { avg, med, p95, p99, max, .. } = step.duration;
        let checks = step.checks_passed + step.checks_failed;
        let held = (checks > 0).then(|| Unit::Share.format(step.checks_passed as f64 / checks as f64));
        let counts = [
            Cell::toned(if has_scenarios { &step.scenario } else { "" }, Tone::Quiet),
            Cell::toned(&step.name, Tone::bad_if(blamed.contains(&(&step.scenario, &step.id)))),
            Cell::new(grouped(step.reqs)),
            Cell::toned(grouped(step.failed), Tone::bad_if(step.failed > 0)),
            Cell::toned(held.unwrap_or_default(), Tone::bad_if(step.checks_failed > 0)),
        ];
        counts.into_iter().chain([avg, med, p95, p99, max].map(time)).collect()
    };
    let headings = ["Scenario", "Step", "Requests>", "Failed>", "Checks>", "avg>", "med>", "p(95)>", "p(99)>", "max>"];
    Table::new("Steps", &headings, run.steps.iter().map(row)).without_empty_columns()
}

pub(crate) fn errors(run: &Run) -> Table {
    let step_name = step_names(run);
    let rows = run.errors.iter().map(|group| {
        let [count, cause] = [&grouped(group.count), &group.cause].map(|text| Cell::toned(text, Tone::Bad));
        let sample = Cell::toned(shortened(&group.sample, SAMPLE_LENGTH), Tone::Quiet);
        vec![count, cause, step_name(&group.scenario, &group.step), sample]
    });
    Table::new("Errors", &["Count>", "Cause", "Step", "Sample"], rows).without_empty_columns()
}

pub(crate) fn checks(run: &Run) -> Table {
    let step_name = step_names(run);
    let rows = run.checks.iter().map(|check| {
        let failed = Cell::toned(grouped(check.failed), Tone::bad_if(check.failed > 0));
        vec![Cell::new(&check.name), step_name(&check.scenario, &check.step), Cell::new(grouped(check.passed)), failed]
    });
    Table::new("Checks", &["Check", "Step", "Held>", "Failed>"], rows)
}

pub(crate) fn statuses(run: &Run) -> Table {
    let all: u64 = run.statuses.iter().map(|bucket| bucket.count).sum();
    let rows = run.statuses.iter().map(|bucket| {
        [&bucket.status, &grouped(bucket.count), &Unit::Share.format(bucket.count as f64 / all.max(1) as f64)]
            .map(Cell::new)
            .into()
    });
    Table::new("Statuses", &["Status", "Answers>", "Share>"], rows)
}

/// Every timing that has a sample above zero.
pub(crate) fn timings(run: &Run) -> Table {
    let rows = run.metrics.iter().filter_map(|(name, summary)| {
        let TimingSummary { min, avg, med, p90, p95, p99, max, .. } =
            *summary.timing().filter(|timing| timing.max > Some(0.0))?;
        let tone = if name == names::GENERATOR_LAG { Tone::Quiet } else { Tone::Plain };
        Some([Cell::toned(name, tone)].into_iter().chain([min, avg, med, p90, p95, p99, max].map(time)).collect())
    });
    Table::new("Timings", &["Metric", "min>", "avg>", "med>", "p(90)>", "p(95)>", "p(99)>", "max>"], rows)
}

/// The test's own counters, gauges and rates.
pub(crate) fn custom_metrics(run: &Run) -> Table {
    let custom = run.metrics.iter().filter(|(name, _)| names::kind_of(name).is_none());
    let rows = custom.filter_map(|(name, summary)| {
        let number = |value| Unit::Number.format(value);
        let (value, detail) = match *summary {
            MetricSummary::Counter { count, rate } => (number(count), Unit::PerSecond.format(rate)),
            MetricSummary::Rate { count, rate, total } => (
                rate.map_or("no samples".into(), |rate| Unit::Share.format(rate)),
                format!("{} of {}", grouped(count), grouped(total)),
            ),
            MetricSummary::Gauge { value, min, max } => {
                (number(value), format!("from {} to {}", number(min), number(max)))
            }
            MetricSummary::Timing(_) => return None,
        };
        Some(vec![Cell::new(name), Cell::new(value), Cell::toned(detail, Tone::Quiet)])
    });
    Table::new("Custom metrics", &["Metric", "Value>", "Detail"], rows)
}

/// The latest runs of a trend, newest first, each with its weight in the baseline.
pub(crate) fn earlier_runs(trend: &Trend, most: usize) -> Table {
    let members = trend.baseline.iter().flat_map(|baseline| &baseline.runs);
    let row = |id: &str, value: f64| {
        let point = trend.points.iter().find(|point| point.id == id);
        let standing = match point.map(|point| (point.excluded, point.standing)) {
            Some((true, _)) => Cell::toned("excluded", Tone::Quiet),
            Some((_, Standing::Regressed)) => Cell::toned("regressed", Tone::Bad),
            Some((_, Standing::Accepted)) => Cell::new("accepted"),
            Some((_, Standing::Unhealthy)) => Cell::toned("failed on errors", Tone::Quiet),
            Some((_, Standing::Incomplete)) => Cell::toned("incomplete", Tone::Quiet),
            Some((_, Standing::Joined)) | None => Cell::default(),
        };
        let weight = members.clone().find(|member| member.id == id).map(|member| member.weight.to_string());
        let finished = point.map(|point| point.finished_at.format("%Y-%m-%d %H:%M").to_string());
        vec![
            Cell::new(id),
            Cell::or_empty(finished),
            Cell::new(trend.unit.format(value)),
            Cell::or_empty(weight),
            standing,
        ]
    };
    let latest = trend.points.iter().rev().take(most);
    let older = members.clone().filter(|member| latest.clone().all(|point| point.id != member.id));
    let rows = latest
        .clone()
        .map(|point| row(&point.id, point.value))
        .chain(older.map(|member| row(&member.id, member.value)));
    Table::new("Earlier runs", &["Run", "Finished (UTC)", "Value>", "Weight>", "Note"], rows).without_empty_columns()
}

/// The baseline and the band, as a phrase.
pub(crate) fn band(trend: &Trend) -> String {
    let Some(baseline) = &trend.baseline else { return "no baseline yet".into() };
    let width = baseline.band.map(|band| format!(" ({})", signed_percent(band))).unwrap_or_default();
    let limit = baseline.limit.map(|limit| format!(", limit {}{width}", trend.unit.format(limit))).unwrap_or_default();
    format!("baseline {}{limit}", trend.unit.format(baseline.value))
}

fn time(millis: Option<f64>) -> Cell {
    Cell::or_empty(millis.map(|millis| Unit::Milliseconds.format(millis)))
}

/// Setup, teardown and the requests of scripts are not among the steps, and go by their scenario and id.
fn step_names(run: &Run) -> impl Fn(&str, &str) -> Cell {
    let names: HashMap<_, _> =
        run.steps.iter().map(|step| ((step.scenario.clone(), step.id.clone()), &step.name)).collect();
    move |scenario, id| match names.get(&(scenario.to_owned(), id.to_owned())) {
        Some(name) => Cell::new(name),
        None => Cell::new([scenario, id].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")),
    }
}
