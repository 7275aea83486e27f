//! All that may be asked of a run that has a history: over REST, in a schedule, or with `--db`.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use crate::{Diagnostic, Mode, RunOptions, Upload};

const MAX_LABELS: usize = 64;
const MAX_TEXT: usize = 1024;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct RunRequest {
    /// One of the test's environments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
    /// Values in place of the test's and the environment's.
    #[serde(deserialize_with = "scalars", skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    /// Runs only the scenarios that have one of these tags.
    #[serde(deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub mode: Mode,
    /// Runs only this scenario.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    /// Multiplies VUs, arrival rates and shared iterations.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
    /// Makes random values and fake data repeat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// What was tested, such as `commit` or `version`. An alert quotes those of the last good and the first bad run.
    #[serde(deserialize_with = "scalars", skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// A run takes one worker, so only 1 is accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workers: Option<u32>,
    /// Needed for a test with steps that modify data.
    #[serde(deserialize_with = "or_default")]
    pub confirm_writes: bool,
    /// Names the history to compare with, in place of environment and variables.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<String>,
    /// Is judged, but joins no baseline and raises no alert.
    #[serde(deserialize_with = "or_default")]
    pub compare_only: bool,
    /// How many more rounds must show a regression before it counts: 1 for a scheduled run, otherwise 0, by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirm: Option<u32>,
    /// Takes this run's level as the baseline. For an editor.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "std::ops::Not::not")]
    pub accept: bool,
    /// Runs this in place of the saved test. Only with `compareOnly`, and for an editor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub definition: Option<Upload>,
}

impl RunRequest {
    /// The part that decides what is sent.
    pub fn options(&self) -> RunOptions {
        let Self { environment, variables, profile, tags, mode, scenario, scale, seed, .. } = self.clone();
        RunOptions { environment, variables, profile, tags, mode, scenario, scale, seed }
    }

    /// What is wrong with it for any test.
    pub fn check(&self) -> Vec<Diagnostic> {
        let unfit = |text: &String| text.trim().is_empty() || text.len() > MAX_TEXT;
        let bad_label = self.labels.iter().any(|(name, value)| unfit(name) || value.len() > MAX_TEXT);
        let mut errors = Vec::new();
        let mut refuse = |wrong: bool, path: &str, message: String| {
            errors.extend(wrong.then(|| Diagnostic::error(path, message)));
        };
        refuse(self.workers.is_some_and(|count| count != 1), "workers", "a run takes exactly one worker".into());
        refuse(self.labels.len() > MAX_LABELS, "labels", format!("a run has at most {MAX_LABELS} labels"));
        refuse(bad_label, "labels", format!("a label needs a name, and name and value have at most {MAX_TEXT} bytes"));
        refuse(self.baseline.as_ref().is_some_and(unfit), "baseline", format!("a name has 1 to {MAX_TEXT} bytes"));
        refuse(
            self.definition.is_some() && !self.compare_only,
            "definition",
            "only a `compareOnly` run brings its own definition; otherwise save the test first".into(),
        );
        errors
    }
}

impl From<RunOptions> for RunRequest {
    fn from(RunOptions { environment, variables, profile, tags, mode, scenario, scale, seed }: RunOptions) -> Self {
        Self { environment, variables, profile, tags, mode, scenario, scale, seed, ..Self::default() }
    }
}

/// A generated client sends null for what it leaves out.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

/// Takes `"smoke"` as `["smoke"]`.
fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected text, or a list of texts")]
    enum Texts {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Option::deserialize(deserializer)? {
        Some(Texts::One(text)) => vec![text],
        Some(Texts::Many(texts)) => texts,
        None => Vec::new(),
    })
}

/// Takes `{"build": 42}` as `{"build": "42"}`.
fn scalars<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected text, a number, true or false")]
    enum Scalar {
        Text(String),
        Number(serde_json::Number),
        Flag(bool),
    }
    let text = |scalar| match scalar {
        Scalar::Text(text) => text,
        Scalar::Number(number) => number.to_string(),
        Scalar::Flag(flag) => flag.to_string(),
    };
    let map: BTreeMap<String, Scalar> = or_default(deserializer)?;
    Ok(map.into_iter().map(|(name, scalar)| (name, text(scalar))).collect())
}
