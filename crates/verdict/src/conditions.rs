//! What must agree for two runs of a test to be comparable.

use loadline_plan::{Mode, Outline, RunOptions};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Choices;

/// The history of runs that chose no environment.
const DEFAULT_PLACE: &str = "default";

/// Variables may be secret, so only their hashes are here.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Conditions {
    /// The baseline's name, or else the environment's.
    pub place: String,
    overrides: String,
    pool: String,
    functional: bool,
    steps: String,
    load: String,
    data: String,
    /// The profile, scenarios and scale that the run chose.
    selection: String,
    /// The test's own variables. A change keeps the baseline, and is pointed out.
    variables: Option<String>,
}

impl Conditions {
    pub(crate) fn new(outline: &Outline, options: &RunOptions, choices: &Choices) -> Self {
        let identity = |part: &str| outline.identity.get(part).cloned().unwrap_or_default();
        let is_named = choices.baseline.is_some();
        let place = choices.baseline.as_ref().or(outline.environment.as_ref()).or(options.environment.as_ref());
        let overrides = options.variables.iter().filter(|_| !is_named).flat_map(|(name, value)| [name, value]);
        let mut selection = options.tags.clone();
        selection.sort();
        selection.dedup();
        selection.extend([&outline.profile, &options.scenario].map(|name| name.clone().unwrap_or_default()));
        selection.push(options.scale.unwrap_or(1.0).to_string());
        Self {
            place: place.map_or(DEFAULT_PLACE, String::as_str).to_owned(),
            overrides: digest(overrides),
            pool: choices.pool.clone().unwrap_or_default(),
            functional: outline.mode == Mode::Functional,
            steps: identity("steps"),
            load: identity("load"),
            data: identity("data"),
            selection: digest(selection),
            variables: (!is_named).then(|| identity("variables")),
        }
    }

    pub fn history_key(&self) -> String {
        digest(self.comparable_parts().map(|(_, value)| value))
    }

    pub fn alert_key(&self) -> String {
        digest([self.place.as_str(), &self.overrides, &self.pool, self.mode(), &self.selection])
    }

    /// The names of what makes the two incomparable.
    pub(crate) fn differences(&self, other: &Self) -> Vec<&'static str> {
        let pairs = self.comparable_parts().into_iter().zip(other.comparable_parts());
        pairs.filter(|(ours, theirs)| ours != theirs).map(|((name, _), _)| name).collect()
    }

    pub(crate) fn variables_differ(&self, other: &Self) -> bool {
        matches!((&self.variables, &other.variables), (Some(ours), Some(theirs)) if ours != theirs)
    }

    fn comparable_parts(&self) -> [(&'static str, &str); 7] {
        [
            ("steps", &self.steps),
            ("load", &self.load),
            ("data", &self.data),
            ("environment", &self.place),
            ("variable overrides", &self.overrides),
            ("worker pool", &self.pool),
            ("mode", self.mode()),
        ]
    }

    fn mode(&self) -> &'static str {
        if self.functional { "functional" } else { "load" }
    }
}

fn digest(parts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part.as_ref());
    }
    hex::encode(&hash.finalize()[..16])
}
