//! All that a run is judged by, pinned when it starts.

use std::collections::BTreeMap;

use loadline_plan::{Mode, Outline, RunOptions};
use serde::{Deserialize, Serialize};

use crate::{Conditions, Defaults, EffectiveCriterion, effective_criteria};

const MAX_CONFIRMATIONS: u32 = 5;

/// What the one who starts a run chooses about its judging.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Choices {
    /// Names the history in place of the environment and variables.
    pub baseline: Option<String>,
    pub compare_only: bool,
    /// Confirming rounds. By default a scheduled run has one, and any other has none.
    pub confirm: Option<u32>,
    /// Takes this run's level as the baseline.
    pub accept: bool,
    pub scheduled: bool,
    pub labels: BTreeMap<String, String>,
    pub pool: Option<String>,
}

impl Choices {
    /// The field at fault, and what is wrong with it.
    pub fn check(&self) -> Result<(), (&'static str, String)> {
        if self.confirm.is_some_and(|rounds| rounds > MAX_CONFIRMATIONS) {
            Err(("confirm", format!("a run takes at most {MAX_CONFIRMATIONS} confirming rounds")))
        } else if self.baseline.as_ref().is_some_and(|name| name.trim().is_empty()) {
            Err(("baseline", "a baseline's name cannot be empty".into()))
        } else if self.accept && self.compare_only {
            Err(("accept", "a run that is only compared joins no baseline, so it cannot be accepted".into()))
        } else {
            Ok(())
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Terms {
    pub outline: Outline,
    pub criteria: Vec<EffectiveCriterion>,
    pub conditions: Conditions,
    pub baseline: Option<String>,
    pub compare_only: bool,
    pub confirm: u32,
    pub accept: bool,
    pub scheduled: bool,
    pub labels: BTreeMap<String, String>,
}

impl Terms {
    pub fn new(outline: Outline, options: &RunOptions, defaults: &Defaults, choices: Choices) -> Self {
        Self {
            criteria: effective_criteria(&outline, defaults),
            conditions: Conditions::new(&outline, options, &choices),
            outline,
            confirm: choices.confirm.unwrap_or(choices.scheduled.into()),
            baseline: choices.baseline,
            compare_only: choices.compare_only,
            accept: choices.accept,
            scheduled: choices.scheduled,
            labels: choices.labels,
        }
    }

    /// The same for those runs of a test that are comparable.
    pub fn history_key(&self) -> String {
        self.conditions.history_key()
    }

    /// The same for those runs of a test that share an alert. Unlike the history, an alert outlives an edit of the test.
    pub fn alert_key(&self) -> String {
        self.conditions.alert_key()
    }

    pub(crate) fn is_functional(&self) -> bool {
        self.outline.mode == Mode::Functional
    }
}
