//! The earlier runs that a run is compared with, and what people have said about them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::baseline::{Past, Role};
use crate::{Conditions, Record, Standing};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct History {
    /// Comparable runs, newest first: the latest [`Self::RECENT`], the latest [`Self::ANCHORS`] that are an anchor
    /// or are marked accepted or reset, and the pinned one. So no length of outage pushes the baseline out.
    pub runs: Vec<EarlierRun>,
    /// Those of the run that came before this one on its schedule, comparable or not.
    pub previous: Option<Conditions>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EarlierRun {
    pub id: String,
    pub finished_at: DateTime<Utc>,
    pub record: Record,
    pub marks: Marks,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Marks {
    /// It counts for nothing.
    pub excluded: bool,
    /// It alone is the baseline.
    pub pinned: bool,
    /// The baseline restarts from its level.
    pub accepted: bool,
    /// It and all runs before it are forgotten.
    pub reset: bool,
}

impl History {
    pub const RECENT: usize = 64;
    pub const ANCHORS: usize = 30;

    /// The runs since the last reset, newest first. A run that was pinned counts even from before it.
    pub(crate) fn remembered(&self) -> impl DoubleEndedIterator<Item = &EarlierRun> {
        let since_reset = self.runs.iter().position(|run| run.marks.reset).unwrap_or(self.runs.len());
        self.runs
            .iter()
            .enumerate()
            .filter(move |(age, run)| *age < since_reset || run.marks.pinned)
            .map(|(_, run)| run)
    }

    /// The runs whose values say something of the target, newest first.
    pub(crate) fn telling(&self) -> impl DoubleEndedIterator<Item = (&EarlierRun, Role)> {
        self.remembered().filter_map(|run| Some((run, run.role()?)))
    }

    /// Their values of one measure, oldest first.
    pub(crate) fn past(&self, key: &str) -> Vec<Past<'_>> {
        let runs = self.telling().rev();
        runs.filter_map(|(run, role)| Some(Past { id: &run.id, value: run.record.value(key)?, role })).collect()
    }

    /// The latest runs that regressed one after the other, newest first.
    pub(crate) fn regressed_streak(&self) -> impl Iterator<Item = &EarlierRun> {
        self.telling().take_while(|(_, role)| *role == Role::Regressed).map(|(run, _)| run)
    }

    pub(crate) fn is_pinned(&self) -> bool {
        self.telling().any(|(_, role)| role == Role::Pinned)
    }
}

impl EarlierRun {
    /// Only a run that completed in good health can stand for the target's level.
    pub fn can_be_pinned(&self) -> bool {
        !matches!(self.record.standing, Standing::Unhealthy | Standing::Incomplete)
    }

    fn role(&self) -> Option<Role> {
        match self.record.standing {
            _ if self.marks.excluded || !self.can_be_pinned() => None,
            _ if self.marks.pinned => Some(Role::Pinned),
            _ if self.marks.accepted => Some(Role::Accepted),
            Standing::Accepted => Some(Role::Accepted),
            Standing::Regressed => Some(Role::Regressed),
            _ => Some(Role::Joined),
        }
    }
}
