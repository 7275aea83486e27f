//! An alert's life: it opens once, speaks again only with something new to say, and is accepted or recovers.

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::baseline::change;
use crate::{CriterionResult, Details, Judgement, Outcome, Standing, Terms, Verdict};

/// A value is worse still when it has moved on by this much, and by as much as its band.
const FURTHER_CHANGE: f64 = 0.2;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Alert {
    pub id: String,
    pub test: String,
    /// The baseline's name, or the environment's.
    pub baseline: String,
    /// The test's tags.
    pub tags: Vec<String>,
    pub state: AlertState,
    pub cause: AlertCause,
    /// The run that opened it, and that run's address.
    pub run_id: String,
    pub url: String,
    /// The latest run that failed under it, which is the one to accept.
    pub last_run_id: String,
    /// How many runs have failed under it.
    pub runs: u32,
    /// What had failed when it opened or last got worse.
    pub criteria: Vec<CriterionResult>,
    pub explanation: String,
    pub details: Option<Details>,
    /// It recovers when a run passes, and is within these limits of the baseline that it opened with.
    pub limits: Vec<RecoveryLimit>,
    pub opened_at: DateTime<Utc>,
    pub acknowledged_until: Option<DateTime<Utc>>,
    pub closed_at: Option<DateTime<Utc>>,
    /// The run that recovered, or that was accepted by itself.
    pub closing_run_id: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum AlertState {
    Open,
    Accepted,
    Recovered,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum AlertCause {
    Failed,
    /// Two scheduled runs in a row were inconclusive.
    Inconclusive,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RecoveryLimit {
    pub criterion: String,
    pub baseline: f64,
    pub limit: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub enum AlertEvent {
    #[serde(rename = "alert.opened", alias = "opened")]
    Opened,
    #[serde(rename = "alert.worsened", alias = "worsened")]
    Worsened,
    #[serde(rename = "alert.reminder", alias = "reminder")]
    Reminder,
    #[serde(rename = "alert.acknowledged", alias = "acknowledged")]
    Acknowledged,
    #[serde(rename = "alert.accepted", alias = "accepted")]
    Accepted,
    #[serde(rename = "alert.recovered", alias = "recovered")]
    Recovered,
}

impl AlertEvent {
    pub fn name(self) -> &'static str {
        match self {
            Self::Opened => "alert.opened",
            Self::Worsened => "alert.worsened",
            Self::Reminder => "alert.reminder",
            Self::Acknowledged => "alert.acknowledged",
            Self::Accepted => "alert.accepted",
            Self::Recovered => "alert.recovered",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct FinishedRun<'a> {
    pub id: &'a str,
    pub test: &'a str,
    pub url: &'a str,
    pub at: DateTime<Utc>,
    pub terms: &'a Terms,
    pub judgement: &'a Judgement,
    /// The verdict of the scheduled run before it with the same alert key.
    pub previous_scheduled: Option<Verdict>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct AlertUpdate {
    pub alert: Alert,
    /// What to tell the channels. Often nothing.
    pub events: Vec<AlertEvent>,
}

/// What a run does to the alert that is open for its test and alert key. `None` if there is nothing to store.
pub fn follow_alert(open: Option<Alert>, run: &FinishedRun, new_id: impl FnOnce() -> String) -> Option<AlertUpdate> {
    let silent_twice = run.terms.scheduled && run.previous_scheduled == Some(Verdict::Inconclusive);
    let cause = match run.judgement.verdict {
        _ if run.terms.compare_only => return None,
        Verdict::Passed => None,
        Verdict::Failed => Some(AlertCause::Failed),
        Verdict::Inconclusive => Some(silent_twice.then_some(AlertCause::Inconclusive)?),
    };
    let is_new_level = run.judgement.record.as_ref().is_some_and(|record| record.standing == Standing::Accepted);
    let (mut alert, event) = match (open, cause) {
        (None, None) => return None,
        (None, Some(cause)) => (Alert::open(new_id(), cause, run), Some(AlertEvent::Opened)),
        (Some(mut alert), Some(cause)) => {
            let event = alert.go_on(cause, run);
            (alert, event)
        }
        (Some(alert), None) => (alert, None),
    };
    let mut events = Vec::from_iter(event);
    // A limit on a value still fails at the new level, so its alert stays open.
    if is_new_level && failures(run).all(|result| result.kind.uses_baseline()) {
        events.extend(alert.accept(run.at));
    } else if cause.is_none() {
        alert.is_recovered_by(run).then_some(())?;
        (alert.state, alert.closed_at) = (AlertState::Recovered, Some(run.at));
        events.push(AlertEvent::Recovered);
    }
    alert.closing_run_id = alert.closed_at.map(|_| run.id.to_owned());
    Some(AlertUpdate { alert, events })
}

impl Alert {
    /// `None` if it is no longer open. The caller marks [`Self::last_run_id`] as accepted.
    pub fn accept(&mut self, now: DateTime<Utc>) -> Option<AlertEvent> {
        (self.state == AlertState::Open).then(|| {
            (self.state, self.closed_at) = (AlertState::Accepted, Some(now));
            AlertEvent::Accepted
        })
    }

    /// Silences reminders and keeps the baseline. `None` if it is no longer open.
    pub fn acknowledge(&mut self, until: DateTime<Utc>) -> Option<AlertEvent> {
        (self.state == AlertState::Open).then(|| {
            self.acknowledged_until = Some(until);
            AlertEvent::Acknowledged
        })
    }

    /// A change from the baseline stopped its runs, so none of them shows the whole of the new level.
    pub fn is_on_baseline_break(&self) -> bool {
        self.criteria.iter().any(|result| result.failed() && result.break_on_fail && result.kind.uses_baseline())
    }

    fn open(id: String, cause: AlertCause, run: &FinishedRun) -> Self {
        let mut alert = Self {
            id,
            test: run.test.to_owned(),
            baseline: run.terms.conditions.place.clone(),
            tags: run.terms.outline.tags.clone(),
            state: AlertState::Open,
            cause,
            run_id: run.id.to_owned(),
            url: run.url.to_owned(),
            last_run_id: run.id.to_owned(),
            runs: 1,
            criteria: Vec::new(),
            explanation: String::new(),
            details: None,
            limits: Vec::new(),
            opened_at: run.at,
            acknowledged_until: None,
            closed_at: None,
            closing_run_id: None,
        };
        alert.tell_of(cause, run);
        alert
    }

    fn go_on(&mut self, cause: AlertCause, run: &FinishedRun) -> Option<AlertEvent> {
        self.runs += 1;
        self.tags.clone_from(&run.terms.outline.tags);
        if cause == AlertCause::Failed {
            run.id.clone_into(&mut self.last_run_id);
            let told: HashMap<_, _> = self.criteria.iter().map(|told| (told.name(), told)).collect();
            let is_change = |result: &CriterionResult| result.baseline.is_some();
            let is_first_change = failures(run).any(is_change) && !self.criteria.iter().any(is_change);
            let has_news =
                is_first_change || failures(run).any(|result| is_news(result, told.get(&result.name()).copied()));
            if self.cause == AlertCause::Inconclusive || has_news {
                self.tell_of(cause, run);
                return Some(AlertEvent::Worsened);
            }
        }
        None
    }

    fn tell_of(&mut self, cause: AlertCause, run: &FinishedRun) {
        let judgement = run.judgement;
        self.cause = cause;
        self.details = judgement.details.clone().map(|details| details.of_run(run.id));
        if cause == AlertCause::Inconclusive {
            self.explanation = format!("Two scheduled runs in a row were inconclusive. {}", judgement.explanation);
            self.criteria =
                judgement.criteria.iter().filter(|result| result.outcome == Outcome::NoData).cloned().collect();
            return;
        }
        self.explanation.clone_from(&judgement.explanation);
        // What it has told of once stays told, so that a criterion that comes and goes is not news each time.
        let failing: HashSet<_> = failures(run).map(CriterionResult::name).collect();
        self.criteria.retain(|told| told.failed() && !failing.contains(&told.name()));
        self.criteria.splice(..0, failures(run).cloned());

        let kept: HashSet<_> = self.limits.iter().map(|kept| kept.criterion.clone()).collect();
        let limits = failures(run).filter_map(|result| {
            let baseline = result.baseline.as_ref()?;
            Some(RecoveryLimit { criterion: result.name(), baseline: baseline.value, limit: baseline.limit? })
        });
        self.limits.extend(limits.filter(|limit| !kept.contains(&limit.criterion)));
    }

    fn is_recovered_by(&self, run: &FinishedRun) -> bool {
        let values: HashMap<_, _> = run.judgement.criteria.iter().map(|result| (result.name(), result.value)).collect();
        self.limits.iter().all(|RecoveryLimit { criterion, baseline, limit }| {
            let value = values.get(criterion).copied().flatten();
            value.is_none_or(|value| if limit < baseline { value >= *limit } else { value <= *limit })
        })
    }
}

fn failures<'a>(run: &FinishedRun<'a>) -> impl Iterator<Item = &'a CriterionResult> + use<'a> {
    run.judgement.criteria.iter().filter(|result| result.failed())
}

/// A limit on a value is news when it first fails; a change, when it has clearly gone beyond what was told.
fn is_news(result: &CriterionResult, told: Option<&CriterionResult>) -> bool {
    let (Some(baseline), Some(value)) = (&result.baseline, result.value) else { return told.is_none() };
    let since = told.and_then(|told| told.value).unwrap_or(baseline.value);
    let worse = (value - baseline.value).signum();
    let band = (baseline.limit.unwrap_or(baseline.value) - baseline.value).abs();
    (value - since) * worse > band && change(since, value) * worse > FURTHER_CHANGE
}
