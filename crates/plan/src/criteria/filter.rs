//! Which of a metric's series a criterion reads.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
use utoipa::ToSchema;

use crate::StepOutline;

/// As a filter's `step`, it makes one criterion of each step.
pub const EACH_STEP: &str = "*";

/// Every part that is given must match.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = CriterionFilter)]
pub struct Filter {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    /// A step's id, or `*` to judge each step on its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// A check's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    /// A tag of the step or of its scenario.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    /// A status code such as 200, or a class such as `5xx`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<StatusPattern>,
}

impl Filter {
    pub fn step(id: impl Into<String>) -> Self {
        Self { step: Some(id.into()), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn is_for_each_step(&self) -> bool {
        self.step.as_deref() == Some(EACH_STEP)
    }

    /// Whether the step has the scenario, id and tag that are asked for.
    pub fn admits(&self, step: &StepOutline) -> bool {
        self.scenario.as_ref().is_none_or(|name| *name == step.scenario)
            && self.step.as_ref().is_none_or(|id| id == EACH_STEP || *id == step.id)
            && self.tag.as_ref().is_none_or(|tag| step.tags.contains(tag))
    }
}

/// Nothing for an empty filter, else `{step: login, status: 5xx}`.
impl fmt::Display for Filter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            ("scenario", self.scenario.as_deref()),
            ("step", self.step.as_deref()),
            ("check", self.check.as_deref()),
            ("tag", self.tag.as_deref()),
            ("status", self.status.as_ref().map(|pattern| pattern.0.as_str())),
        ];
        let given: Vec<_> = parts.iter().filter_map(|(key, value)| Some(format!("{key}: {}", (*value)?))).collect();
        if given.is_empty() { Ok(()) } else { write!(out, "{{{}}}", given.join(", ")) }
    }
}

/// Three characters, each a digit or `x` for any digit.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, ToSchema)]
#[schema(example = "5xx")]
pub struct StatusPattern(String);

impl StatusPattern {
    pub fn matches(&self, code: &str) -> bool {
        code.len() == self.0.len() && self.0.bytes().zip(code.bytes()).all(|(want, got)| want == b'x' || want == got)
    }
}

impl FromStr for StatusPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let pattern = text.trim().to_ascii_lowercase();
        match pattern.as_bytes() {
            [b'1'..=b'9', b'0'..=b'9' | b'x', b'0'..=b'9' | b'x'] => Ok(Self(pattern)),
            _ => Err(format!("`{text}` is not a status code such as 200 or a class such as 5xx")),
        }
    }
}

impl<'de> Deserialize<'de> for StatusPattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PatternVisitor)
    }
}

struct PatternVisitor;

impl de::Visitor<'_> for PatternVisitor {
    type Value = StatusPattern;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a status code such as 200 or a class such as 5xx")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<StatusPattern, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, code: u64) -> Result<StatusPattern, E> {
        self.visit_str(&code.to_string())
    }
}

impl JsonSchema for StatusPattern {
    fn schema_name() -> Cow<'static, str> {
        "StatusPattern".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": ["string", "integer"], "pattern": "^[1-9][0-9xX]{2}$" })
    }
}

impl fmt::Display for StatusPattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}
