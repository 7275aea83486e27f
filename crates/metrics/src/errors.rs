//! Errors counted by cause and step, with one sample of each.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const MAX_GROUPS: usize = 200;
const OTHER_CAUSES: &str = "other causes";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ErrorGroup {
    /// Short, and the same for every error of its kind: `timeout`, `status 503`, `check failed: status == 200`.
    pub cause: String,
    pub scenario: String,
    /// The step's id.
    pub step: String,
    pub count: u64,
    /// The first occurrence, with secrets masked. It holds text from the target.
    pub sample: String,
}

/// Past 200 groups, new ones are counted together as "other causes".
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ErrorGroups(Vec<ErrorGroup>);

impl ErrorGroups {
    /// `sample` is only called for the first error of a group.
    pub fn add(&mut self, cause: &str, scenario: &str, step: &str, count: u64, sample: impl FnOnce() -> String) {
        let known =
            self.0.iter_mut().find(|group| group.step == step && group.cause == cause && group.scenario == scenario);
        if let Some(group) = known {
            group.count += count;
        } else if self.0.len() < MAX_GROUPS || cause == OTHER_CAUSES {
            let [cause, scenario, step] = [cause, scenario, step].map(str::to_owned);
            self.0.push(ErrorGroup { cause, scenario, step, count, sample: sample() });
        } else {
            self.add(OTHER_CAUSES, "", "", count, sample);
        }
    }

    pub fn merge(&mut self, later: &Self) {
        for group in &later.0 {
            self.add(&group.cause, &group.scenario, &group.step, group.count, || group.sample.clone());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn most_frequent_first(&self) -> Vec<ErrorGroup> {
        let mut groups = self.0.clone();
        groups.sort_by_key(|group| std::cmp::Reverse(group.count));
        groups
    }
}
