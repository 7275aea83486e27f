//! Which past runs a changed criterion would have failed.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use loadline_plan::criteria::{Criterion, CriterionType};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::layers::lay;
use crate::{CriterionResult, EarlierRun, History, Marks, Outcome, Round, Source, Terms, Verdict, judge};

/// A finished run, as it was stored.
#[derive(Debug, Clone)]
pub struct PreviewRun {
    pub id: String,
    pub finished_at: DateTime<Utc>,
    pub terms: Terms,
    pub rounds: Vec<Round>,
    pub marks: Marks,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = CriteriaPreview)]
pub struct Preview {
    pub run_id: String,
    pub finished_at: DateTime<Utc>,
    /// The verdict that it had, and the one that it would have had.
    pub verdict: Verdict,
    pub would_be: Verdict,
    /// How the previewed criteria come out.
    pub criteria: Vec<CriterionResult>,
}

/// Judges one test's runs again, oldest first, with `criteria` laid over their own. The answer is newest first.
pub fn preview(criteria: &[Criterion], runs: impl IntoIterator<Item = PreviewRun>) -> Vec<Preview> {
    let mut histories: HashMap<String, History> = HashMap::new();
    let mut previews = Vec::new();
    for PreviewRun { id, finished_at, mut terms, mut rounds, marks, verdict } in runs {
        if terms.is_functional() {
            continue;
        }
        let before = terms.criteria.clone();
        lay(&mut terms.criteria, criteria, Source::Test);
        if let Some(first) = rounds.first_mut() {
            renumber_readings(first, &Terms { criteria: before, ..terms.clone() }, &terms);
        }
        let history = histories.entry(terms.history_key()).or_default();
        let judgement = judge(&terms, history, &rounds);
        if let Some(record) = judgement.record {
            history.runs.insert(0, EarlierRun { id: id.clone(), finished_at, record, marks });
        }
        let mut results = judgement.criteria;
        results.retain(|result| {
            result.source == Source::Test && criteria.iter().any(|criterion| stems_from(result, criterion))
        });
        for result in results
            .iter_mut()
            .filter(|result| result.kind == CriterionType::ChangeOverWindow && result.outcome == Outcome::NotApplicable)
        {
            result.reason = Some("a finished run keeps no windows to compare".into());
        }
        previews.push(Preview { run_id: id, finished_at, verdict, would_be: judgement.verdict, criteria: results });
    }
    previews.reverse();
    previews
}

fn stems_from(result: &CriterionResult, criterion: &Criterion) -> bool {
    (result.metric.as_str(), &result.expr, result.kind) == (criterion.metric_name(), &criterion.expr, criterion.kind)
        && (result.filter == criterion.filter || criterion.filter.is_for_each_step())
}

/// What a breaking point saw counts only for that very criterion, wherever it now stands in the list.
fn renumber_readings(round: &mut Round, before: &Terms, after: &Terms) {
    let (before, after) = (before.probes(), after.probes());
    let renumber = |probe: &mut usize| {
        let moved = after.iter().position(|new| before.get(*probe).is_some_and(|old| old.criterion == new.criterion));
        moved.inspect(|&position| *probe = position).is_some()
    };
    round.readings.retain_mut(|reading| renumber(&mut reading.probe));
    round.broken.take_if(|broken| !renumber(&mut broken.reading.probe));
}
