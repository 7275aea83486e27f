//! Things that fail nothing, and that a reader should know all the same.

use loadline_metrics::names;
use loadline_plan::criteria::CriterionType;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::assess::Assessed;
use crate::baseline::finite_change;
use crate::explanation::sentence;
use crate::unit::{listed, signed_percent};
use crate::yardstick::{TIMING_FLOOR, Yardsticks};
use crate::{CriterionResult, Ending, History, Record, Round, Standing, Terms, Unit, regression};

const MOST_OF_A_KIND: usize = 5;
/// A time that rose by this much deserves a word, even inside its band.
const LARGE_CHANGE: f64 = 0.2;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Notice {
    #[serde(rename = "type")]
    pub kind: NoticeKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum NoticeKind {
    /// Something changed, so earlier runs are no longer comparable.
    BaselineLost,
    /// The test's variables changed, and earlier runs still count.
    VariablesChanged,
    /// Runs have crept up, each too little to be a regression.
    Drift,
    /// A time rose a lot and passed, because earlier runs were as slow or as uneven.
    WideBand,
    /// The baseline restarts from this run.
    NewLevel,
    /// The run was to be accepted, and cannot be a baseline.
    NotAccepted,
    /// Requests failed, and the criteria let them.
    ToleratedErrors,
    /// Something went wrong outside the measured load.
    Error,
}

pub(crate) fn notices(
    terms: &Terms,
    history: &History,
    round: &Round,
    now: &Record,
    assessed: &[Assessed],
) -> Vec<Notice> {
    let error = round.error.clone().filter(|_| round.ending != Ending::Error);
    let mut notices = vec![(NoticeKind::Error, error)];
    if !terms.is_functional() {
        let is_accepted = now.standing == Standing::Accepted;
        let not_accepted =
            "This run was not accepted: only one that completes without failing on errors or checks can be a baseline.";
        notices.extend([
            (NoticeKind::BaselineLost, lost_baseline(terms, history)),
            (NoticeKind::VariablesChanged, changed_variables(terms, history)),
            (NoticeKind::NewLevel, is_accepted.then(|| "This run's level is the baseline from now on.".into())),
            (NoticeKind::NotAccepted, (terms.accept && !is_accepted).then(|| not_accepted.into())),
            (NoticeKind::ToleratedErrors, tolerated_errors(round, now)),
        ]);
    }
    if now.standing == Standing::Joined {
        let yardsticks = Yardsticks::new(terms, history, &[]);
        let drifts = assessed.iter().filter_map(|one| drift(&yardsticks, history, one));
        notices.extend(drifts.take(MOST_OF_A_KIND).map(|message| (NoticeKind::Drift, Some(message))));
        let hidden = assessed.iter().filter_map(|one| wide_band(&one.result));
        notices.extend(hidden.take(MOST_OF_A_KIND).map(|message| (NoticeKind::WideBand, Some(message))));
    }
    notices.into_iter().filter_map(|(kind, message)| Some(Notice { kind, message: message? })).collect()
}

fn lost_baseline(terms: &Terms, history: &History) -> Option<String> {
    let changed = history.previous.as_ref()?.differences(&terms.conditions);
    (history.runs.is_empty() && !changed.is_empty()).then(|| {
        format!(
            "The {} changed since the last run, so earlier runs are not comparable with this one.",
            listed(&changed)
        )
    })
}

fn changed_variables(terms: &Terms, history: &History) -> Option<String> {
    let message = "The test's variables changed since the last run. If it now has another target, reset the baseline.";
    history.remembered().next()?.record.conditions.variables_differ(&terms.conditions).then(|| message.into())
}

fn tolerated_errors(round: &Round, now: &Record) -> Option<String> {
    let share = round.measurements.series.rate(names::REQ_FAILED).share()?;
    (share >= 0.01 && now.standing == Standing::Joined)
        .then(|| format!("{} of the requests failed, which the criteria tolerate.", Unit::Share.format(share)))
}

fn wide_band(result: &CriterionResult) -> Option<String> {
    let (baseline, value) = (result.baseline.as_ref()?, result.value?);
    let band = baseline.band.filter(|_| baseline.noise.is_some() && result.unit == Unit::Milliseconds)?;
    let is_large = baseline.change? > LARGE_CHANGE && value - baseline.value > TIMING_FLOOR;
    (is_large && band > 0.0 && value <= baseline.limit?).then(|| {
        let visible = signed_percent(band);
        sentence(&format!("{}, but earlier runs vary so much that this test sees only {visible}", result.finding()))
    })
}

fn drift(yardsticks: &Yardsticks, history: &History, one: &Assessed) -> Option<String> {
    let result = &one.result;
    one.yardstick.as_ref().filter(|_| result.kind == CriterionType::Regression)?;
    let settings = yardsticks.settings(&one.probe, result.unit, &one.tally);
    let (from, to) = regression::drift(&history.past(&one.probe.measure.key()), result.value?, &settings)?;
    let change = finite_change(from, to).map(|change| format!(" ({})", signed_percent(change)));
    let [from, to] = [from, to].map(|value| result.unit.format(value));
    Some(format!(
        "The {} has drifted from {from} to {to}{} over the last runs.",
        result.subject,
        change.unwrap_or_default()
    ))
}
