//! The verdict on a run, and whether it needs another round first.

use loadline_metrics::Trace;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::assess::{Assessed, assess, confirm};
use crate::unit::counted;
use crate::{
    CriterionResult, Details, Ending, History, Notice, Outcome, Record, Round, RoundKind, Standing, Terms, Trend,
};
use crate::{evidence, explanation, notice, trend};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    Passed,
    Failed,
    Inconclusive,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Judgement {
    pub verdict: Verdict,
    /// One sentence on what decided it.
    pub reason: String,
    pub criteria: Vec<CriterionResult>,
    /// The reason, and for a change from the baseline all that is known of it.
    pub explanation: String,
    pub details: Option<Details>,
    pub notices: Vec<Notice>,
    /// The earlier runs and the band of the criteria that matter most.
    pub history: Vec<Trend>,
    /// What to add to the history. There is none for a functional run, or one that is only compared.
    pub record: Option<Record>,
}

/// A regression is run again until a round refutes it, a round is inconclusive, or it has all its confirmations.
pub fn next_round(terms: &Terms, history: &History, rounds: &[Round]) -> Option<RoundKind> {
    let wanted = !terms.accept && rounds.len() <= terms.confirm as usize;
    let undecided = wanted
        && rounds.iter().all(|round| can_vote(terms, round))
        && assess_all(terms, history, rounds.first()?, &rounds[1..]).iter().any(Assessed::is_regression);
    undecided.then_some(RoundKind::Confirmation)
}

pub fn judge(terms: &Terms, history: &History, rounds: &[Round]) -> Judgement {
    let never_ran = Round { ending: Ending::Error, error: Some("it never started".into()), ..Round::default() };
    let (first, confirming) = rounds.split_first().unwrap_or((&never_ran, &[]));
    let mut assessed = assess_all(terms, history, first, confirming);
    let (mut verdict, mut reason) = decide(terms, history, first, &assessed);
    let standing = standing(terms, history, first, &assessed, verdict);
    if terms.accept && standing == Standing::Accepted {
        assessed.iter_mut().filter(|one| one.result.failed() && one.result.kind.uses_baseline()).for_each(|one| {
            (one.result.outcome, one.result.reason) = (Outcome::Passed, Some("accepted as the new level".into()));
        });
        (verdict, reason) = decide(terms, history, first, &assessed);
    }

    let record = Record::new(terms, first, standing);
    let reason = explanation::sentence(&reason);
    let details = explanation::details(terms, history, &record, &assessed).filter(|_| verdict == Verdict::Failed);
    Judgement {
        verdict,
        explanation: explanation::text(terms, &reason, details.as_ref(), first, standing),
        reason,
        details,
        notices: notice::notices(terms, history, first, &record, &assessed),
        history: trend::of_run(history, &assessed),
        criteria: assessed.into_iter().map(|one| one.result).collect(),
        record: (!terms.compare_only && !terms.is_functional()).then_some(record),
    }
}

fn assess_all(terms: &Terms, history: &History, first: &Round, confirming: &[Round]) -> Vec<Assessed> {
    let mut assessed = assess(terms, history, first);
    if terms.confirm > 0 && !terms.accept {
        let votes: Vec<_> = confirming.iter().map(|round| can_vote(terms, round).then_some(round)).collect();
        confirm(terms, &mut assessed, &votes);
    }
    assessed
}

/// A round of quick errors has a low latency, which refutes nothing.
fn can_vote(terms: &Terms, round: &Round) -> bool {
    round.ending == Ending::Completed
        && evidence::spoilt(terms, round).is_none()
        && evidence::gap(round).is_none()
        && !assess(terms, &History::default(), round).iter().any(|one| one.result.failed() && one.result.is_on_health())
}

/// The first line that applies decides.
fn decide(terms: &Terms, history: &History, round: &Round, assessed: &[Assessed]) -> (Verdict, String) {
    let with = |outcome| assessed.iter().filter(move |one| one.result.outcome == outcome);
    let failed: Vec<_> = with(Outcome::Failed).collect();
    if let Some(doubt) = evidence::spoilt(terms, round).or_else(|| lag_explains(round, &failed)) {
        return (Verdict::Inconclusive, doubt);
    }
    if let Some(failure) = round.trace.as_ref().filter(|_| terms.is_functional()).and_then(failed_scenarios) {
        return (Verdict::Failed, failure);
    }
    if let Some(first) = explanation::leading(&failed) {
        let others = failed.len() - 1;
        let more = if others > 0 { format!("; {others} more of the criteria failed") } else { String::new() };
        return (Verdict::Failed, first.result.finding() + &more);
    }
    let no_data = || with(Outcome::NoData).next().map(|one| one.result.finding());
    let empty_baseline = terms
        .baseline
        .as_ref()
        .filter(|_| terms.compare_only && !terms.is_functional() && history.telling().next().is_none());
    let no_comparison = || empty_baseline.map(|name| format!("the baseline \"{name}\" has no comparable run"));
    let no_samples = || round.measurements.series.is_empty().then(|| "nothing was measured".into());
    if let Some(gap) = evidence::gap(round).or_else(no_data).or_else(no_comparison).or_else(no_samples) {
        return (Verdict::Inconclusive, gap);
    }
    let unjudged = match with(Outcome::NoBaseline).count() {
        0 => String::new(),
        count => format!("; {count} had no baseline yet"),
    };
    let held = with(Outcome::Passed).count();
    (Verdict::Passed, format!("{held} {} held{unjudged}", if held == 1 { "criterion" } else { "criteria" }))
}

fn lag_explains(round: &Round, failed: &[&Assessed]) -> Option<String> {
    let lag = evidence::lag(round);
    // Throughput follows from the latency, so it is no failure of its own beside one.
    let mut own = failed.iter().filter(|one| !one.probe.is_throughput()).peekable();
    let first = own.peek()?.result.finding();
    own.all(|one| one.is_explained_by(&lag))
        .then(|| format!("the generator was the bottleneck: its own lag is enough to explain why {first}"))
}

fn failed_scenarios(trace: &Trace) -> Option<String> {
    let failed: Vec<_> = trace.iterations.iter().filter(|iteration| iteration.failed).collect();
    let first = failed.first()?;
    let place = first.steps.iter().find(|step| step.failed).map(|step| format!(" at step \"{}\"", step.name));
    let more = (failed.len() > 1).then(|| format!(", and so did {}", counted(failed.len() - 1, "other")));
    Some(format!("\"{}\" failed{}{}", first.scenario, place.unwrap_or_default(), more.unwrap_or_default()))
}

fn standing(terms: &Terms, history: &History, round: &Round, assessed: &[Assessed], verdict: Verdict) -> Standing {
    let failed = || assessed.iter().map(|one| &one.result).filter(|result| result.failed());
    let regressed = failed().any(|result| result.kind.uses_baseline());
    let in_a_row = history.regressed_streak().count() + 1;
    let auto_accepts = terms.outline.auto_accept.is_some_and(|runs| runs > 0 && in_a_row >= runs as usize);
    if verdict == Verdict::Inconclusive {
        Standing::Incomplete
    } else if failed().any(CriterionResult::is_on_health) {
        Standing::Unhealthy
    } else if round.ending != Ending::Completed || !regressed && evidence::gap(round).is_some() {
        Standing::Incomplete
    } else if terms.accept || regressed && auto_accepts && !history.is_pinned() && !terms.compare_only {
        Standing::Accepted
    } else if regressed {
        Standing::Regressed
    } else {
        Standing::Joined
    }
}
